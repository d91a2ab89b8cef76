"""Where a file could be meant in two ways, the answer says what was done."""

from pathlib import Path

import pytest

import lexground
from lexground import Corpus

FILES = Path(__file__).parent / "files"
TOOLBOX = Path(__file__).parents[2] / "examples" / "formats" / "toolbox.txt"


def first_line(run):
    return run.out.splitlines()[0]


@pytest.mark.parametrize("command", ["solve", "fit", "check", "senses"])
def test_empty_meanings_show_in_the_first_line(cli, command):
    assert "2 of 4 lines have an empty meaning" in first_line(cli(command, FILES / "blank.csv"))
    assert "2 of 4 lines" in cli(command, FILES / "blank.csv", "--json").json["caveats"][0]


def test_a_first_line_that_stands_alone_is_named(cli, load):
    assert (
        "line 1 read as data, though it shares no symbol" in cli("solve", FILES / "header.tsv").out
    )
    for text in ("a\tX\nb\tY\nc\tZ\n", "a b\tX\nb\tY\nb c\tY\n", "a\tX\n"):
        assert load(text).source.notes == ()


@pytest.mark.parametrize("delimiter", "\t,; ")
def test_what_r_writes(load, delimiter):
    text = (FILES / "r-quotes.tsv").read_text().replace("\t", delimiter)
    corpus = load(text, "r.csv" if delimiter in ",;" else "r.txt")
    pairs = [("the dog s", "DEF DOG PL"), ('the "big" cat', "DEF BIG CAT")]
    assert list(corpus) == list(Corpus.from_pairs(pairs))
    assert "1 of 3 lines is left out for an NA" in corpus.source.caveats[0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\\m toka\tne\tvel\n\\g stone\tfall down", "against the tabs on line 2"),
        ("Analyzed_Word,Gloss\ntoka\tne\tvel,stone\tfall down", "against the tabs on line 2"),
        ("\\m vel? vel\n\\g fall fall", "'vel?' and 'vel' are glossed alike"),
        ("\\m ‘toka vel’ toka vel\n\\g stone fall stone fall", "as are 1 more such"),
        ("\\m *toka toka\n\\g stone stone", "'*toka' and 'toka'"),
        ("\\m \u200etoka toka\n\\g stone stone", "'\\u200etoka' and 'toka'"),
        ("Analyzed_Word,Gloss\ntoka,NA\ntoka,stone", "NA is read as a symbol"),
        ('"Analyzed_Word","Gloss"\n"toka",NA\n"toka","stone"', "left out for an NA"),
        ("Analyzed_Word,Gloss,Meta_Language_ID\na,stone,eng\na,piedra,spa", "together: eng, spa"),
        (
            "sentence,meaning\na,X\nb,#N/A",
            "#N/A is read as a symbol and not as missing, as on line 3",
        ),
    ],
)
def test_what_may_have_been_meant_otherwise_is_a_caveat(load, text, words):
    [caveat] = load(text, "c.txt" if text[0] == "\\" else "c.csv").source.caveats
    assert words in caveat


@pytest.mark.parametrize("text", ["\\m ma? ma\n\\g eat go", "\\m a\t\tb\n\\g LONGER\tB"])
def test_what_is_plain_is_no_caveat(load, text):
    assert not load(text).source.caveats


def test_a_backslash_may_end_a_cell(load):
    assert load('"sentence","meaning"\n"a\\","X"\n', "c.csv").morphemes == ("a\\",)


def test_other_doubts_are_caveats(load):
    corpus = load("sentence,meaning\na,NA\n", "c.csv")
    assert (corpus.sememes, "NA is read as a symbol" in corpus.source.caveats[0]) == (("NA",), True)
    corpus = load("word,a,b\nx,1,1\n", "c.csv", meaning_column=["a", "b"])
    assert "two columns share, such as 1" in corpus.source.caveats[0]


@pytest.mark.parametrize(
    ("lexicon", "words"),
    [
        ((FILES / "no-hyphens.tsv").read_text(), "matches a morpheme: it has 'ler' where the"),
        ("ev\thouse\nKedi\tcat\n", "spells 1 of its entries unlike the corpus"),
        ("ev\thouse\ngel\t\n", "1 of 2 entries has an empty meaning"),
        ("zubi\tbird\n", "No entry of known.tsv matches a morpheme."),
    ],
)
@pytest.mark.parametrize("command", ["fit", "solve"])
def test_entries_that_match_nothing(cli, command, lexicon, words):
    Path("known.tsv").write_text(lexicon)
    assert words in first_line(cli(command, TOOLBOX, "--known", "known.tsv"))


def test_entries_that_narrowly_miss_are_warned_of_in_python():
    with pytest.warns(UserWarning, match="'ler' where the corpus has '-ler'"):
        lexground.solve(TOOLBOX, known=FILES / "no-hyphens.tsv")


def test_a_lexicon_is_glossed_as_the_text_is(cli):
    Path("text.txt").write_text("\\mb vel       -du  ne\n\\ge fall down -PST NEG\n")
    Path("known.tsv").write_text("vel\tfall down\n-du\t-PST\nne\t***\n")
    assert cli("solve", "text.txt", "--known", "known.tsv", "--json").json["status"] == "unique"
    assert lexground.solve("text.txt", known="known.tsv").status == "unique"
    assert lexground.solve("text.txt", known={"-du": "-PL"}).status == "inconsistent"


@pytest.mark.parametrize("command", ["evolve", "verify"])
def test_the_share_covered_shows_in_the_first_line(cli, command):
    Path("c.tsv").write_text("a\tX Y Y\na\tX Y\nb\tZ Y Y Y\nb\tZ Y\nc\tW W\n")
    cli("solve", "c.tsv", "--ignore", "Y", "--certificate", "c.json")
    before, after = (["c.json"], []) if command == "verify" else ([], ["--seeds", "1"])
    assert "46.1% of sememe tokens" in first_line(cli(command, *before, "c.tsv", *after))
    assert cli(command, *before, "c.tsv", *after, "--json").json["covered"] == 6 / 13


def test_lift_is_named(cli):
    run = cli("fit", TOOLBOX, "--known", FILES / "lexicon.lift")
    assert (run.exit, "is a LIFT lexicon" in run.err, "--format" in run.err) == (2, True, False)


def test_the_table_of_senses_is_a_lexicon(cli):
    Path("c.tsv").write_text(f"-a\tX\n-a\tX Y\n'b\t{'Z ' * 30}\nc\t\n")
    cli("senses", "c.tsv", "--csv", "d.csv")
    bounds = {w: (e.necessary, e.possible) for w, e in lexground.read_lexicon("d.csv").items()}
    assert bounds == {
        "-a": ({"X": 1}, {"X": 1, "Y": 1}),
        "'b": ({"Z": 30}, {"Z": 30}),
        "c": ({}, {}),
    }


def test_a_lexicon_that_matches_nothing_brings_no_slip():
    with pytest.warns(UserWarning, match="No entry"):
        assert not lexground.fit(TOOLBOX, known=FILES / "no-hyphens.tsv").slips


def test_evolve_covers_little_of_scan(cli, shared):
    scan = shared / "scan" / "tasks_train_addprim_jump.txt"
    run = cli("evolve", scan, "--seeds", "1", "--generations", "1")
    assert "(0.7% of sememe tokens)" in first_line(run)


def test_guessed_glosses_say_what_was_ignored(cli):
    run = cli("predict", TOOLBOX, TOOLBOX, "--fit", "--ignore", "PL")
    assert "% of sememe tokens (ignoring PL)" in first_line(run)


@pytest.mark.parametrize("words", [["-ler"], ["--", "-hi"]])
def test_why_takes_a_suffix_as_reports_spell_it(cli, words):
    Path("text.txt").write_text("\\mb ev    -ler -hi\n\\ge house -PL  -PL\n")
    assert cli("why", "text.txt", *words).out.startswith(f"Forced: {words[-1]} -> {{PL}}")
