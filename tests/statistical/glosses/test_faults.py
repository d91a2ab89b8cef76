"""Small interlinear files on which a guess, a slip or a written file is easily wrong."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from lexground import fit, predict, read, senses

FAULTS = Path(__file__).parent / "faults"


def written(cli, train, test):
    run = cli("predict", FAULTS / train, FAULTS / test, "--fit", "--output", "out")
    assert run.exit == 0
    return Path("out").read_bytes()


def test_a_word_is_glossed_as_it_is_in_training(cli):
    assert written(cli, "context-train.txt", "context-new.txt") == b"\\m vel-ka\n\\g fall-PST\n"


def test_whole_words_are_cut_as_they_are_in_training(cli):
    (item,) = predict(read(FAULTS / "train.txt"), read(FAULTS / "unsegmented.txt"), fit=True).items
    assert item.morphemes == ("toka", "mi", "vel", "du")
    assert item.glosses == ("stone", "PL", "fall", "PST")
    # The cut is a guess, on which no exact answer may rest.
    assert (item.status, item.meaning) == ("unseen", None)
    tiers = b"\\t tokami veldu\n\\m toka-mi vel-du\n\\g stone-PL fall-PST\n"
    assert written(cli, "train.txt", "unsegmented.txt") == tiers


def test_glosses_stand_under_their_morphemes(cli):
    tiers = (FAULTS / "columns-train.txt").read_bytes().replace(b"\r\n", b"\n")
    expected = tiers.replace(b"ref 1", b"ref 2").replace(b"\n", b"\r\n")
    assert written(cli, "columns-train.txt", "columns-new.txt") == expected


def test_flex_cannot_import_a_guess_as_approved(cli):
    before, after = (FAULTS / "fill.flextext").read_bytes(), written(cli, *["fill.flextext"] * 2)
    old, new = ElementTree.fromstring(after).iter("morphemes")
    assert (old.attrib, new.attrib) == ({}, {"analysisStatus": "guess"})
    assert [item.text for item in new.iter("item")] == ["ka", "stone"]
    assert after.replace(ElementTree.tostring(new), b"") == before


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("where.flextext", 'text "Stones", segment 1.7: mistyped gloss: toka is glossed stnoe'),
        ("wrapped-slip.txt", "\\ref a.3, edit line 20: mistyped gloss: toka is glossed stnoe"),
        ("shifted.txt", "line 25: shifted glosses: toka vel zuno pira is glossed fall bird sing"),
        ("both-ways.txt", "two spellings: zunu or zuno is glossed bird; the other is at line 10"),
    ],
)
def test_one_mistake_is_one_entry_where_its_owner_finds_it(cli, name, entry):
    assert len(fit(read(FAULTS / name)).slips) == 1
    assert entry in cli("fit", FAULTS / name).out


def test_a_gloss_that_repeats_its_form_is_a_slip_however_often():
    slips = fit(read(FAULTS / "own-form.txt")).slips
    found = [(slip.line_to_edit, slip.kind, slip.guess) for slip in slips]
    assert found == [(line, "copied form", ("stone",)) for line in (32, 35, 38)]


def test_a_question_mark_is_no_gloss():
    result = fit(read(FAULTS / "query.flextext"))
    assert (result.slips, result.lexicon["-mi"]) == ([], {"PL": 1})


def test_unapproved_guesses_do_not_vote():
    result = senses(read(FAULTS / "guessed.flextext"))
    assert (result.senses, result.left_out) == ({"toka": ({"stone": 1},)}, 3)


@pytest.mark.parametrize("name", ["train.txt", "context-train.txt"])
def test_a_texts_own_dictionary_is_a_lexicon_that_it_agrees_with(cli, name):
    cli("senses", FAULTS / name, "--csv", "d.csv")
    run = cli("fit", FAULTS / name, "--known", "d.csv", "--json")
    kinds = [slip["kind"] for misfit in run.json["misfits"] for slip in misfit["slips"]]
    assert run.exit == 0 and "against the known lexicon" not in kinds


def test_a_lift_lexicon_is_refused_by_its_name(cli):
    run = cli("fit", FAULTS / "train.txt", "--known", FAULTS / "lexicon.lift")
    assert (run.exit, "LIFT" in run.err) == (2, True)
