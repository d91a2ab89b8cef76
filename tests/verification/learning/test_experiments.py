"""Small inputs that an experimenter brings to `design`, `check`, `solve` and `compare`."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import lexground

FOR_A_LAB = ["--repair", "--assume", "one-to-one", "--subjects", 1, "--test", 2]


@pytest.fixture(autouse=True)
def _files(tmp_path):
    shutil.copytree(Path(__file__).with_name("experiments"), tmp_path, dirs_exist_ok=True)


def test_no_learner_wins_where_people_are_at_chance(cli):
    assert cli("compare", "chance.csv").out.startswith("No learner beats the baseline")
    found = cli("compare", "chance.csv", "--learner", "cooccurrence", "--fit", "--json").json
    assert (found["winner"], found["verdict"]) == (None, "baseline")


def test_columns_that_are_not_read_are_named(cli):
    assert 'not read: "Choice", "n"' in cli("compare", "misnamed.csv", "--learner", "ideal").out


def test_only_the_trials_of_a_log_are_trials(cli):
    learner = "--learner", "cooccurrence:retention=0.5", "--json"
    logged, clean = (cli("compare", f"items-{n}.csv", *learner).json for n in ("jspsych", "clean"))
    assert logged["learners"] == clean["learners"]


def test_solve_reads_what_jspsych_and_psychopy_save(cli):
    run = cli("solve", "jspsych.json", "--sentence-column", "words", "--meaning-column", "objects")
    assert run.exit == 0 and "2 sentences" in run.out
    words = "--sentence-column", "word1", "--sentence-column", "word2"
    images = "--meaning-column", "image1", "--meaning-column", "image2"
    run = cli("solve", "psychopy.csv", *words, *images)
    assert "3 sentences" in run.out and "mip -> {a.png}" in run.out


def test_a_fit_says_what_became_of_each_parameter(cli):
    names = [f"models.py:{name}" for name in ("Power", "Wide", "NanCorner", "Overflow", "Unused")]
    power, wide, corner, overflow, unused = lexground.compare("items.csv", names, fit=True).learners
    assert (power.at_limit, power.parameters["power"]) == (("power",), pytest.approx(1))
    assert (wide.at_limit, wide.undetermined, wide.skipped) == ((), (), 0)
    assert corner.parameters == pytest.approx(wide.parameters) and corner.skipped == 8
    assert overflow.skipped > 32 and overflow.rmse < 0.05
    assert unused.undetermined == ("spare",)
    out = cli("compare", "items.csv", "--fit", "--learner", *names[::2]).out
    for remark in "end of its range: power", "skipped 8 points", "determined by the data: spare":
        assert remark in out


@pytest.mark.parametrize("seed", range(3))
def test_conditions_with_the_same_trials_share_a_fold(cli, seed):
    call = (
        "compare",
        "twins.csv",
        "--learner",
        "models.py:Wide",
        "--seed",
        seed,
        "--json",
        "--folds",
    )
    for folds in 2, 4:
        (found,) = cli(*call, folds).json["learners"]
        held_out = sorted(fold["conditions"] for fold in found["folds"])
        assert held_out == [["one", "one-again"], ["two", "two-again"]]


def test_names_that_psychopy_would_change_are_refused(cli, tmp_path):
    run = cli("design", "names.tsv", *FOR_A_LAB, "--output", "a.csv")
    assert run.exit == 2 and not (tmp_path / "a.csv").exists()
    assert all(repr(name) in run.err for name in ("-ka", "nan", "NA", "None", "007"))
    assert cli("design", "names.tsv", *FOR_A_LAB, "--output", "a.json").exit == 0
    assert set(lexground.read("a.json").morphemes) == {"nan", "-ka", "lorp", "NA"}


def test_a_pairing_that_the_file_cannot_show_is_a_guess(cli):
    assert "taken from position" in cli("design", "unpaired.tsv", *FOR_A_LAB).out.splitlines()[0]
    assert cli("design", "unpaired.tsv", *FOR_A_LAB, "--json").json["guessed"]


def test_a_design_that_lacks_nothing_needs_no_room_for_more(cli):
    run = cli(
        "design", "pair.txt", "--repair", "--known", "pair.known.tsv", "--assume", "one-to-one"
    )
    assert run.out.startswith("Nothing to add")
    assert "cannot tell" in cli("design", "pair.txt", "--repair").err


@pytest.mark.parametrize("name", ["d.json", "d.csv"])
@pytest.mark.parametrize("subjects", [1, 3])
def test_a_trial_list_reads_back(cli, name, subjects):
    request = "--morphemes", 6, "--length", 2, "--subjects", subjects, "--test", 3, "--json"
    first = cli("design", *request, "--output", name).json["subjects"][0]
    assert cli("check", name).out.startswith("One map fits")
    assert ("only subject 1, of 3" in cli("solve", name).out) == (subjects > 1)
    assert [list(d.sentence) for d in lexground.read(name)] == [t["words"] for t in first["study"]]
    assert "has no responses" in cli("compare", name).err


def test_a_table_of_responses_may_name_the_list_of_all_subjects(cli, tmp_path):
    cli(
        "design",
        "--morphemes",
        6,
        "--length",
        2,
        "--subjects",
        3,
        "--test",
        3,
        "--output",
        "d.json",
    )
    tests = [t for t in json.loads((tmp_path / "d.json").read_text()) if t["answer"]]
    rows = [(t["subject"], "d.json", *t["words"], t["answer"], t["answer"]) for t in tests]
    with (tmp_path / "r.csv").open("w") as file:
        csv.writer(file).writerows(
            [("participant", "trials", "morpheme", "sememe", "response"), *rows]
        )
    assert set(lexground.compare("r.csv", "ideal").ideal) == {1}
