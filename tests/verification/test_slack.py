"""`--slack` as a user meets it. The margins themselves are tested beside their solver."""

import csv
import json
from pathlib import Path

import pytest

import lexground
from benchmarks.jobs.slack import with_ends_marked
from benchmarks.jobs.solve import with_wrong_lines
from lexground import Corpus, InputError, predict, solve, why

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
NOISY = EXAMPLES / "noisy.tsv"


def test_json_has_the_least_cost_and_entries_that_stand_alone(cli):
    run = cli("solve", NOISY, "--slack", 2, "--json")
    found = run.json
    assert (run.exit, found["cost"], found["covered"], found["failed_lines"]) == (0, 2, 1, [3])
    assert found["cost"] == lexground.fit(NOISY).cost
    assert found["lexicon"]["dog"] | {"possible": None} == {
        "necessary": {},
        "possible": None,
        "fixed": False,
        "slack": 2,
        "margin": 2,
        "margin_bounds": [2, 2],
        "heard": 4,
        "best": {"DOG": 1},
        "rival": {},
    }
    assert found["lexicon"]["purrs"]["possible"] is None


def test_the_test_sentences_do_not_choose_among_best_maps(shared):
    train, test = (lexground.read(shared / f"jobs/{part}.tsv") for part in ("train", "test"))
    assert predict(train, test, slack=0).failed_lines == solve(train, slack=0).failed_lines


def test_fit_ties_just_the_morphemes_of_margin_0():
    corpus = lexground.generate(sentences=150, morphemes=200, noise=0.1, seed=1).corpus
    tied = [w for w, entry in solve(corpus, slack=2).lexicon.items() if entry.margin == 0]
    assert tied and tuple(tied) == lexground.fit(corpus).tied


@pytest.mark.parametrize("name", ["lexicon.json", "lexicon.tsv", "lexicon.csv", "printed.json"])
def test_a_stored_lexicon_keeps_its_margins_and_denies_nothing_to_a_rare_word(cli, name):
    run = cli("solve", NOISY, "--slack", 1, "--json", "--output", name)
    if name == "printed.json":
        Path(name).write_text(run.out)
    stored = lexground.read_lexicon(name)
    assert (stored.slack, stored.margins["dog"], "purrs" in stored) == (1, 2, False)
    assert stored["dog"].fixed and stored["dog"].necessary == {"DOG": 1}
    lexground.write_lexicon("again.json", stored)
    assert json.loads(Path("again.json").read_text())["version"] == 3
    assert lexground.read_lexicon("again.json").margins == stored.margins


def test_a_result_s_lexicon_can_be_known():
    known = solve(NOISY, slack=1).lexicon
    result = solve(Corpus.from_pairs([("dog purrs", "DOG HUM")]), known=known)
    assert result.status == "unique" and result.lexicon["purrs"].necessary == {"HUM": 1}


def test_tables_pictures_and_pages_carry_the_slack(cli):
    views = "--plot", "p.svg", "--report", "p.html", "--slack", 1
    for arguments in ("solve", NOISY), ("predict", NOISY, NOISY), ("why", NOISY, "dog"):
        table = () if arguments[0] == "why" else ("--csv", "t.csv")
        assert cli(*arguments, *views, *table).exit == 0
        assert "with slack 1; the best map fits 7 of 8" in Path("p.html").read_text("utf-8")
        assert "slack 1" in Path("p.svg").read_text("utf-8")
        rows = list(csv.DictReader(Path("t.csv").read_text("utf-8-sig").splitlines()))
        assert {row["slack"] for row in rows} == {"1"}
        assert {row["margin"] for row in rows} == {"1", "2"}


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("solve", ["--assume", "single"]),
        ("solve", ["--list", 1]),
        ("solve", ["--sample", 1]),
        ("solve", ["--shares"]),
        ("solve", ["--backend", "z3"]),
        ("solve", ["--certificate", "c.json"]),
        ("solve", ["--ignore", "DOG"]),
        ("solve", ["--scene"]),
        ("why", ["dog", "--not", "CAT"]),
        ("predict", [NOISY, "--fit"]),
        ("predict", [NOISY, "--certificate", "c.json"]),
    ],
)
def test_each_option_that_does_not_apply_is_refused_by_name(cli, command, options):
    run = cli(command, NOISY, *options, "--slack", 1)
    [option] = [each for each in options if str(each).startswith("--")]
    assert run.exit == 2 and option in run.err and "--slack" in run.err


def test_corpora_and_slacks_that_do_not_apply_are_refused():
    with pytest.raises(InputError, match="candidates"):
        solve(Corpus.from_pairs([("a", "X | Y")]), slack=1)
    with pytest.raises(InputError, match="--unit line"):
        solve(EXAMPLES / "interlinear.txt", slack=1)
    assert solve(lexground.read(EXAMPLES / "interlinear.txt", unit="line"), slack=1).complete
    for slack in -1, 101, True:
        with pytest.raises(InputError, match="from 0 to 100"):
            why(NOISY, "dog", slack=slack)


def test_conflicts_point_to_the_slack_only_where_it_applies(cli):
    assert "--slack 1" in cli("solve", NOISY).out
    assert "--slack 1" in cli("predict", NOISY, NOISY).out
    assert "--slack" not in cli("solve", EXAMPLES / "pets.tsv").out
    assert "--slack" not in cli("solve", EXAMPLES / "interlinear.txt").out


def test_out_of_time_nothing_is_fixed_and_both_bounds_are_given(cli):
    run = cli("solve", NOISY, "--slack", 1, "--timeout", 0)
    assert run.exit == 3 and "Fixed: 0 of 7 morphemes, and 6 undecided" in run.out
    entry = solve(NOISY, slack=1, timeout=0).lexicon["dog"]
    assert (entry.margin, entry.margin_bounds, entry.possible) == (None, (0, 2), None)


def test_runs_of_morphemes_are_not_shown_as_part_of_a_sentence():
    corpus = lexground.read(NOISY, ngrams=2)
    assert predict(corpus, corpus, slack=0).rows()[0]["sentence"] == "the dog sleeps"


def test_a_candidate_fit_does_not_claim_to_be_the_smallest_of_all():
    corpus = Corpus.from_pairs([("a b", "X X"), ("b b", "Y Y | X X Y")])
    result = lexground.fit(corpus)
    assert result.optimal and not result.complete and result.cause is None


def test_a_sentence_with_no_covered_sememe_is_wrong_if_it_should_have_one():
    train = Corpus.from_pairs([("a", "X"), ("a", "Y"), ("b", "B")])
    result = predict(train, Corpus.from_pairs([("a", "B"), ("b", "B"), ("a", "X")]))
    assert [item.correct for item in result.items] == [False, True, None]
    assert (result.tally.scored, result.tally.correct) == (2, 1)


def test_a_partial_entry_says_so_in_json():
    lexicon = solve(NOISY).to_json()["lexicon"]
    assert lexicon["the"] == {"necessary": {}, "possible": {}, "partial": True}


@pytest.mark.figures
def test_nearly_every_morpheme_is_fixed_rightly_despite_wrong_lines():
    corpus, truth = with_wrong_lines((10_000, 2000, 1000), seed=0)
    assert round(solve(corpus).covered, 2) == 0.04
    fixed = {w: e.necessary for w, e in solve(corpus, slack=1).lexicon.items() if e.fixed}
    assert (len(fixed), len(corpus.morphemes)) == (1971, 1998)
    assert all(meaning == truth[w] for w, meaning in fixed.items())


# The training lines that the best map fits. Then, for each slack from 0, the test sentences that
# are determined, and those that are right.
GEOQUERY = {
    ("en", 2): (551, [(192, 177), (153, 150), (114, 113), (97, 96)]),
    ("de", 2): (545, [(146, 130), (102, 96), (80, 75), (57, 55)]),
    ("en", 1): (313, [(255, 120), (218, 105), (195, 97), (157, 89)]),
}


@pytest.mark.figures
@pytest.mark.parametrize(("language", "ngrams"), GEOQUERY)
def test_coverage_and_precision_on_geoquery(shared, tmp_path, language, ngrams):
    splits = shared / "geoquery/splits"
    paths = (splits / f"{language}-question.{part}.tsv" for part in ("train", "test"))
    train, test = (with_ends_marked(path, tmp_path / path.name, ngrams) for path in paths)
    result, tallies = predict(train, test, slack=3, timeout=None), []
    # One search gives every smaller slack too, since the margins are exact.
    for slack in range(4):
        firm = [pair for pair in zip(result.items, test, strict=True) if pair[0].margin > slack]
        best = [(item.alternatives or [item.meaning])[0] == datum.meaning for item, datum in firm]
        tallies.append((len(best), sum(best)))
    assert (result.fitted_lines, tallies) == GEOQUERY[language, ngrams]
