"""What was set aside shows wherever an answer does, and interlinear text keeps its records."""

import json
from pathlib import Path
from random import Random

import pytest

import lexground
from lexground import Corpus, Entry, InputError, Lexicon, Multiset
from tests.brute import random_corpus

CLASH = (
    "the dog barks\tDOG BARK\nthe dog sleeps\tDOG SLEEP\nthe cat sleeps\tCAT SLEEP\n"
    "a cat purrs\tCAT PURR\nthe dog purrs\tDOG BARK\n"
)
GLOSSED = (
    "\\m toka-mi vel\n\\g stone-PL fall\n\n\\m toka\n\\g stone\n\n\\m toka vel\n\\g rock fall\n"
)


@pytest.fixture
def clash(tmp_path):
    (tmp_path / "clash.tsv").write_text(CLASH)
    return "clash.tsv"


def test_coverage_counts_tokens_and_finds_the_morphemes_beside_them():
    for seed in range(150):
        rng = Random(seed)
        corpus = random_corpus(rng, sememes=3, noise=0.3, candidates=rng.choice([1, 2]))
        result = lexground.solve(corpus.ignoring(corpus.sememes[: rng.randint(0, 1)]))
        tokens = [z for bag in corpus.meanings.bags() for z in bag.elements()]
        kept = [z for z in tokens if z in result.additive_sememes]
        assert result.covered == (len(kept) / len(tokens) if tokens else 1)
        beside = {
            w
            for datum in corpus
            for w in datum.sentence
            if any(meaning.without(result.additive_sememes) for meaning in datum.meanings)
        }
        assert set(result.partial_morphemes) == beside
        assert not any(result.lexicon[w].fixed for w in beside)


def test_a_morpheme_beside_a_conflict_is_never_empty_or_fixed(cli, clash):
    run = cli("solve", clash, "--list", 1, "--csv", "rows.csv", "--report", "page.html")
    assert "80.0%" in run.out.splitlines()[0] and "Fixed (3 of 7" in run.out
    assert "barks -> ?  (occurs with BARK)" in run.out and "dog -> {DOG} + ?" in run.out
    rows = Path("rows.csv").read_text()
    assert "barks,?,?,False" in rows and "dog,{DOG},{DOG} + ?,False" in rows
    assert "{}" not in run.out + rows and "<td>{}" not in Path("page.html").read_text()


@pytest.mark.parametrize("name", ["l.json", "l.tsv", "l.csv", "printed.json"])
def test_a_stored_lexicon_marks_partial_entries(cli, clash, name):
    printed = cli("solve", clash, "--output", name, "--json").out
    if name == "printed.json":
        Path(name).write_text(printed)
    lexicon = lexground.read_lexicon(name)
    assert lexicon.partial == {"the", "dog", "barks", "purrs"} and lexicon.uncovered == ("BARK",)
    assert [w for w, entry in lexicon.items() if entry.fixed] == ["sleeps", "cat", "a"]


@pytest.mark.parametrize("name", ["l.json", "l.tsv", "l.csv"])
def test_only_a_lexicon_with_partial_entries_is_of_version_2(cli, clash, name):
    cli("solve", clash, "--output", name)
    mark = {"l.json": '"version": 2', "l.tsv": "\tBARK\t2\t", "l.csv": ",BARK,2,"}[name]
    assert mark in Path(name).read_text("utf-8")


@pytest.mark.parametrize("suffix", ["json", "tsv", "csv"])
def test_lexicons_of_the_first_release_open_whole_and_are_still_written(tmp_path, suffix):
    stored = Path(__file__).with_name("lexicons") / f"version-1.{suffix}"
    lexicon = lexground.read_lexicon(stored)
    assert dict(lexicon) == {
        "-s": Entry(Multiset("PL"), Multiset("PL PL")),
        "the": Entry(Multiset(), Multiset()),
        "köpek": Entry(Multiset("DOG"), Multiset("DOG")),
    }
    assert lexicon.uncovered == ("Q",)
    lexground.write_lexicon(tmp_path / stored.name, lexicon)
    assert (tmp_path / stored.name).read_text("utf-8") == stored.read_text("utf-8")


def test_partial_entries_that_are_copied_out_do_not_deny_what_was_set_aside(cli, clash):
    entries = dict(lexground.solve(lexground.read(clash)).lexicon)
    result = lexground.solve(Corpus.from_pairs([("dog barks", "DOG BARK")]), known=entries)
    assert result.count == 2
    train, test = Corpus.from_pairs([("cat", "CAT")]), Corpus.from_sentences(["cat barks"])
    assert lexground.predict(train, test, known=entries).items[0].status == "unseen"
    assert Lexicon.of({**entries, "barks": "BARK"}).uncovered == ()


def test_the_shares_of_a_partial_morpheme_are_marked(cli, clash):
    rows = lexground.solve(lexground.read(clash), shares=True).rows()
    assert [row["shares"] for row in rows[:4]] == ["?", "DOG 1/1, ?", "?", "SLEEP 1/1"]


@pytest.mark.parametrize("cell", ["", "NA", "nan"])
def test_a_column_of_meanings_that_was_never_filled_in_is_not_scored(cli, clash, cell):
    Path("test.csv").write_text(f"sentence,meaning\ncat sleeps,{cell}\na cat,{cell}\n")
    run = cli("predict", clash, "test.csv", "--fit", "--json", "--certificate", "c.json")
    assert [(i["status"], i["correct"]) for i in run.json["items"]] == [("determined", None)] * 2
    assert (run.json["covered"], run.json["tally"]["scored"]) == (0.8, 0)
    assert run.json["guess_score"] is None
    assert cli("verify", "c.json", clash, "test.csv").exit == 0


def test_a_sememe_of_training_is_no_missing_value(tmp_path):
    (tmp_path / "who.tsv").write_text("who\t?\n")
    corpus = lexground.read(tmp_path / "who.tsv")
    assert lexground.predict(corpus, corpus).items[0].correct


@pytest.mark.parametrize(
    "text",
    [
        "Gold lexicon\ndog dog\ncat cat\n",
        "gold lexicon\ndog dog\ncat cat\n",
        "the right answers\ndog DOG\ncat CAT\n",
        "Table 1\n\ndog DOG\ncat CAT\n",
        "Exported from my study\ndog o1\ncat o2\n",
        "# ANSWERS\ndog DOG\n",
        "STUDY 2\nword meaning\ndog DOG\n",
    ],
)
def test_a_title_above_a_lexicon_with_only_spaces_is_no_entry(tmp_path, text):
    (tmp_path / "gold.txt").write_text(text)
    with pytest.raises(InputError, match="line 1: this may be a title"):
        lexground.read_lexicon(tmp_path / "gold.txt")


@pytest.mark.parametrize("text", ["Ann ann\nruns run", "Ann ANN F\nruns RUN", "a x\n\nb y\n\nc z"])
def test_a_first_entry_is_no_title(tmp_path, text):
    (tmp_path / "gold.txt").write_text(text)
    assert text.split()[0] in lexground.read_lexicon(tmp_path / "gold.txt")


@pytest.mark.parametrize("head", ["", "\n", "Word Meaning\n"])
def test_a_lexicon_with_only_spaces(tmp_path, head):
    (tmp_path / "gold.txt").write_text(f"{head}dog DOG\ncats  CAT PL\n")
    expected = Lexicon.of({"dog": "DOG", "cats": "CAT PL"})
    assert lexground.read_lexicon(tmp_path / "gold.txt") == expected


@pytest.mark.parametrize("meanings", [["DOG", "CAT PL"], [["DOG"], ["CAT", "PL"]]])
def test_a_data_frame_is_a_lexicon(meanings):
    frame = pytest.importorskip("pandas").DataFrame({"word": ["dog", "cats"], "meaning": meanings})
    assert lexground.read_lexicon(frame) == Lexicon.of({"dog": "DOG", "cats": "CAT PL"})


@pytest.mark.parametrize("line", ["cat", "cat = CAT", "cat: CAT", "word meaning"])
def test_spaces_that_may_mean_something_else_are_refused(tmp_path, line):
    (tmp_path / "gold.txt").write_text(f"dog DOG\nowl OWL\n{line}\n")
    with pytest.raises(InputError, match="line 3: this is not a morpheme and then"):
        lexground.read_lexicon(tmp_path / "gold.txt")


@pytest.mark.parametrize("call", [["barks"], ["barks", "--not"], ["dog"], ["cat"]], ids=str)
def test_why_leads_with_what_is_covered(cli, clash, call):
    out = cli("why", clash, *call).out
    assert "80.0%" in out.splitlines()[0] and "{}" not in out
    document = cli("why", "--json", clash, *call).json
    assert (document["covered"], document["partial"]) == (0.8, call != ["cat"])


def test_a_headline_names_what_was_ignored_and_assumed(cli, clash):
    headline = cli("solve", clash, "--ignore", "BARK", "--assume", "single").out.splitlines()[0]
    assert headline.startswith("Unique") and "80.0%" in headline and "assumed" in headline


def test_nothing_is_claimed_where_nothing_is_left(cli):
    Path("train.tsv").write_text("mip zor\tASK ONE\nmip zor\tTELL TWO\nblen\tBLEN\n")
    Path("test.tsv").write_text("mip zor\tASK TWO TWO\n")
    assert cli("predict", "train.tsv", "test.tsv").out.startswith("Nothing is claimed")
    document = cli("predict", "train.tsv", "test.tsv", "--json").json
    [item], tally = document["items"], document["tally"]
    assert (item["status"], item["meaning"], item["correct"]) == ("uncovered", None, None)
    assert (document["covered"], tally["determined"], tally["correct"]) == (0, 0, 0)


def test_an_empty_meaning_within_a_scene_is_not_called_right(cli):
    Path("scenes.tsv").write_text("the\tDOG\nthe\tCAT\n")
    lines = cli("predict", "scenes.tsv", "scenes.tsv", "--scene").out.splitlines()
    assert "2 of them as meaning nothing" in lines[0] and lines[1].startswith("Within their scenes")


def test_predict_measures_coverage_on_the_test_meanings_if_it_can():
    train = Corpus.from_pairs([("a", "A X"), ("a", "A")])
    assert lexground.predict(train, Corpus.from_pairs([("a", "A X X X")])).covered == 1 / 4
    assert lexground.predict(train, Corpus.from_sentences(["a"])).covered == 2 / 3


def test_an_unglossed_test_file_is_glossed_and_not_scored(cli):
    Path("train.txt").write_text("\\m toka-mi\n\\g stone-PL\n\n\\m toka\n\\g stone\n")
    Path("test.txt").write_text("\\t tokami\n\\m toka-mi\n\\g \n\\l stones\n")
    document = cli("predict", "train.txt", "test.txt", "--fit", "--json", "--output", "o.txt").json
    [item] = document["items"]
    assert (item["line"], item["glosses"], item["correct"]) == (2, ["stone", "PL"], None)
    assert document["tally"]["correct"] is document["guess_score"] is None
    assert Path("o.txt").read_text() == "\\t tokami\n\\m toka-mi\n\\g stone-PL\n\\l stones\n"
    out = cli("predict", "train.txt", "test.txt", "--fit").out
    assert out.splitlines()[0] == (
        "Guessed, not proved: a gloss for 2 of 2 (100%) test tokens; "
        "in training held out, 2 of 2 (100%) such guesses were right."
    )
    assert cli("predict", "train.txt", "test.txt", "--output", "o.txt").exit == 2


def test_a_partly_glossed_test_file_is_scored_where_it_is_glossed(cli):
    Path("train.txt").write_text(GLOSSED)
    unglossed = "\\m zuno-mi vel\n\\g\n\n\\m vel\n\\g\n"
    Path("test.txt").write_text(f"\\m vel toka\n\\g fall rock\n\n{unglossed}")
    run = cli("predict", "train.txt", "test.txt", "--fit", "--json")
    assert [(i["line"], i["glosses"], i["correct"]) for i in run.json["items"]] == [
        (1, ["fall", "stone"], True),
        (4, [None, "PL", "fall"], None),
        (7, ["fall"], None),
    ]
    assert run.json["gloss_score"] == {"tokens": 2, "right": 1}
    assert (run.json["tally"]["determined"], run.json["tally"]["scored"]) == (2, 1)


def test_evidence_from_interlinear_text_names_its_records(cli):
    Path("text.txt").write_text(GLOSSED)
    out = cli("solve", "text.txt").out
    assert "toka is glossed in two ways" in out and "line 7: toka  ->  rock  (in toka vel)" in out
    assert json.loads(cli("why", "text.txt", "mi", "--json").out)["lines"] == [1]
    assert "line 1: mi  ->  PL  (in toka-mi vel)\nNone" in cli("why", "text.txt", "mi").out
