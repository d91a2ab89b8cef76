"""Ordinary interlinear files that are easy to misread."""

from pathlib import Path

import pytest

import lexground
from lexground import InputError

FILES = Path(__file__).parent / "files"


def pairs(corpus):
    return " ".join(":".join(pair) for each in corpus.records for pair in each.pairs())


@pytest.mark.parametrize(
    ("name", "lexicon", "note"),
    [
        ("toolbox-shift.txt", "toka:stone ne:NEG vel:fall.down", "2 lines of glosses matched by"),
        ("toolbox-blank.txt", "toka:stone ne:NEG vel:fall", "1 unglossed morpheme left out"),
        ("toolbox-failword.txt", "toka:stone zubi:bird vel:fall", "1 unglossed morpheme left out"),
        ("cldf-punct.csv", "toka:stone mi:PL vel:fall u:PST", "read without punctuation"),
        ("cldf-ellipsis.csv", "toka:stone mi:PL vel:fall", "2 unglossed morphemes left out"),
        ("cldf-star.csv", "toka:stone mi:PL vel:fall u:PST", "1 row judged ungrammatical"),
        ("cldf-wordaligned.csv", "toka:stone mi:PL vel:fall toka-mi:pebble-heap", "WORD_ALIGNED"),
        ("homograph.flextext", "ka₁:stone ka₂:go", "morphemes in cf-x"),
        ("word-glosses.flextext", "toka:stone vel:fall", "only whole words are glossed"),
        ("two-languages.flextext", "kedi:cat -ler:PL", "glosses in gls-en, not in gls-es"),
        ("query.flextext", "toka:stone -mi:PL", "4 unglossed morphemes left out"),
        ("guessed.flextext", "toka:stone", "3 unapproved guesses read as unglossed"),
        ("spaced-hyphen.txt", "vel:fall -du:PST du:water toka:stone -mi:PL", "morpheme by"),
        ("angle-infix.txt", "toka:stone b:N vel:fall", "morpheme by"),
        ("brackets.txt", "toka:stone vel:fall du:ADD", "or brackets, such as [toka"),
    ],
)
def test_one_map_fits(name, lexicon, note):
    corpus = lexground.read(FILES / name, sentence_column="cf" if "homograph" in name else None)
    assert set(pairs(corpus).split()) == set(lexicon.split())
    assert lexground.solve(corpus).status == "unique"
    assert note in "; ".join(corpus.source.notes)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\\mb toka ne  vel\n\\ge      NEG fall down", "ne:NEG vel:fall.down"),
        ("\\mb    toka  ne vel\n\\gl    stone    fall", "toka:stone vel:fall"),
        ("\\m  toka  ne vel\n\\ge stone    fall down", "toka:stone vel:fall.down"),
        ("\\m toka\tne\tvel\n\\g stone\t\tfall down", "toka:stone vel:fall.down"),
        ("\\_sh v3.0\n\\mb toka vel\n\\ge rock fall down", "toka:rock vel:fall.down"),
        # Single spaces line up by chance, and a line that was retyped has no columns.
        ("\\m ab cd ef\n\\g AB CD", ""),
        ("\\mb tokamina   vel\n\\ge big fall", "tokamina:big vel:fall"),
        ("\\mb a     b   c\n\\ge stone NEGATIVE fall", "a:stone b:NEGATIVE c:fall"),
        ("\\m vel(-du) (a-)ku\n\\g fall(-PST) (3-)go", "vel:fall du:PST a:3 ku:go"),
        ("\\m vel\u2011du\n\\g fall\u2010PST", "vel:fall du:PST"),
        ("\\m ma? vel? ?\n\\g eat fall? ?", "ma?:eat vel:fall ?:?"),
        ("\\m ‘toka k’ vel’ ne\n\\g ‘stone K fall’ NEG.", "toka:stone k’:K vel:fall ne:NEG"),
        ("\\m toka। vel… ne،\n\\g stone। fall NEG،", "toka:stone vel:fall ne:NEG"),
        ("\\m [toka vel]REL\n\\g [stone fall]REL", "toka:stone vel:fall"),
        ("\\m toka-mi Ana-mi\n\\g stone- -PL", "toka:stone mi:PL"),
        ("\\mb toka  -mi vel\n\\ge stone -   fall", "toka:stone vel:fall"),
        ("\\mb zubi-mi    vel\n\\ge ***zubi-mi fall", "vel:fall"),
        ("\\mb toka           vel\n\\ge %2%stone%rock% fall", "vel:fall"),
        ("\\ref 1\n\\mb toka ne\n\n\\mb vel  du\n\\ge fall PST", "vel:fall du:PST"),
        ("\\m [ toka — vel ] !\n\\g stone fall", "toka:stone vel:fall"),
        ("\\m toka vel.\n\\g stone fall .", "toka:stone vel:fall"),
        ("\\t Vel, toka.\n\\g fall stone", "Vel:fall toka:stone"),
        ("\\m a -b c -b a-b\n\\g A -B C -B A-B", "a:A -b:B c:C -b:B a:A -b:B"),
        ("\\m a- b a- c a - b\n\\g A- B A- C A B", "a-:A b:B a-:A c:C a-:A b:B"),
    ],
)
def test_tiers(load, text, expected):
    assert pairs(load(text)) == expected


@pytest.mark.parametrize(
    ("train", "test", "sentence"),
    [
        ("\\m vel -du du\n\\g fall -PST water", "\\m du vel-du\n\\g", "du vel -du"),
        ("\\m vel-du\n\\g fall-PST", "\\m vel -du\n\\g", "vel du"),
        ("\\m a- du a -du\n\\g W- X Y -Z", "\\m a-du\n\\g", "-a- -du-"),
        ("\\m vel ma?\n\\g fall eat", "\\m [vel] ma? vel? vel.\n\\g", "vel ma? vel vel"),
    ],
)
def test_a_test_file_is_spelt_as_training_is(load, train, test, sentence):
    assert load(test).by_record(load(train).morphemes).sentences.spelt(0) == sentence


def test_records_say_where_they_are(load):
    text = "\\ref a.3\n\\tx zuno\n\\mb zuno\n\\ge bird\n\n\\tx tokami\n\\ge stones\n\\ft Birds.\n"
    [record] = load(text).records
    assert (record.place, record.translation) == ("\\ref a.3", "Birds.")
    assert (record.lines, record.analysed) == (((3, 4), (6, 7)), (True, False))
    assert record.spelt == ("zuno", "tokami")
    [record] = lexground.read(FILES / "text.flextext").records
    assert record.place == 'text "Stones", segment 1'
    assert (record.spelt, record.analysed) == (("Tokami", "vel", "zuno"), (True, True, False))
    record = lexground.read(FILES / "cldf-source.csv").records[0]
    assert (record.place, record.translation) == ("ID 1", "The dog runs.")


def test_a_text_with_nothing_but_guesses_says_so(load):
    text = (FILES / "guessed.flextext").read_text("utf-8").replace(">stone<", "><")
    with pytest.raises(InputError, match="3 unapproved guesses"):
        lexground.solve(load(text, "text.flextext"))
