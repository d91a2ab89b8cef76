"""Tables as pandas, NumPy and R write them, data frames, and parallel files."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lexground
from lexground import Corpus, InputError
from lexground.formats.spans import Spans


def pairs(*data):
    return list(Corpus.from_pairs(data))


def table(*meanings):
    quoted = (meaning.replace('"', '""') for meaning in meanings)
    return "sentence,meaning\n" + "".join(f'a,"{meaning}"\n' for meaning in quoted)


@pytest.mark.parametrize(
    "cells",
    [
        ["['X', 'Y Z', 'X']", "['X']", "[]"],
        ["['X' 'Y Z'\n 'X']", "['X']", ""],
        ['["X", "Y\\u0020Z", "X"]', '["X"]', "[]"],
        ["('X', 'Y Z', 'X')", "('X',)", "()"],
        ["[np.str_('X'), np.str_('Y Z'), np.str_('X')]", "{'X'}", "set()"],
        ["array(['X', 'Y Z', 'X'], dtype='<U3')", "array(['X'], dtype=object)", "[]"],
        ["{'X': 2.0, 'Y Z': 1}", "Counter({'X': 1, 'Y': nan})", "{}"],
        ['c("X", "Y Z", "X")', "X", "character(0)"],
    ],
)
def test_list_cells(load, cells):
    expected = pairs(("a", ["X", "Y Z", "X"]), ("a", "X"), ("a", ""))
    assert list(load(table(*cells), "c.csv")) == expected


@pytest.mark.parametrize("cells", [["[3, 4]", "[7]"], ["[3. 4.]", "[7.]"], ["c(3, 4)", "7"]])
def test_lists_of_numbers(load, cells):
    assert list(load(table(*cells), "c.csv")) == pairs(("a", "3 4"), ("a", "7"))


def test_brackets_that_are_no_lists(load):
    assert load("[1]\nsee [1]\n", "s.txt").morphemes == ("[1]", "see")
    assert list(load("a\tc(1, 2)\nb\tf(1)\n")) == pairs(("a", "c 1 2"), ("b", "f 1"))
    assert list(load(table("[]", "[]"), "c.csv")) == pairs(("a", ""), ("a", ""))


def test_a_list_of_lists_offers_candidates(load):
    assert list(load(table("[['X', 'Y'], ['Z']]"), "c.csv")) == pairs(("a", "X Y | Z"))


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["['X']", "['X', 'Y'"], "line 3: this cell is no list"),
        (["['X' ... 'Y']"], "cut this list short"),
        (["{'X': 1.5}"], "whole number"),
        (["{'X': 1, 'X': 2}"], "two counts"),
        (["['\\ud800']"], "escapes"),
    ],
)
def test_bad_list_cells(load, cells, message):
    with pytest.raises(InputError, match=message):
        load(table(*cells), "c.csv")


@pytest.mark.parametrize(
    "text",
    [
        '"sentence" "meaning"\n"1" "a b" "X Y"\n"2" "a" "X"\n',
        '"","sentence","meaning"\n"1","a b","X Y"\n"2","a","X"\n',
        "sentence\tmeaning\n1\ta b\tX Y\n2\ta\tX\n",
        "sentence|meaning\na b|X Y\na|X\n",
        "source ||| target\na b|||X Y\na ||| X\n",
        '{"sentence": "a b", "meaning": {"X": 1.0, "Y": 1e0}}\n{"sentence": "a", "meaning": "X"}',
    ],
)
def test_other_programs_tables(load, text):
    assert list(load(text, "c.txt")) == pairs(("a b", "X Y"), ("a", "X"))


def test_a_conflict_in_an_array_on_one_line_names_its_objects(cli, tmp_path):
    data = [{"sentence": "a", "meaning": form} for form in ("f(x)", "f(x)", "f(y)")]
    (tmp_path / "c.json").write_text(json.dumps(data))
    report = cli("solve", "c.json").out
    assert "line 3: a" in report and "line n means the nth object" in report


def test_conllu_plus_without_numbers(load):
    text = "# global.columns = FORM FEATS\na\tX|Y\nb\t_\n\n# text = a\na\tX\n"
    corpus = load(text, "t.txt", meaning_column="feats")
    assert (list(corpus), corpus.lines.tolist()) == (pairs(("a b", "X Y"), ("a", "X")), [2, 5])


def test_several_meaning_columns(load):
    chosen = {"sentence_column": "w", "meaning_column": ["p", "q"]}
    expected = pairs(("a", "X X Y"), ("b", "Z"))
    assert list(load("w\tp\tq\na\tX\t['X', 'Y']\nb\tZ\t[]\n", **chosen)) == expected
    text = '{"w": "a", "p": "X", "q": {"X": 1, "Y": 1}}\n{"w": "b", "p": "Z", "q": null}'
    assert list(load(text, "c.jsonl", **chosen)) == expected
    assert (
        "A sememe that two columns share, such as 1, is read as one."
        in load("w\tp\tq\na\t1\t2\nb\t3\t1\n", **chosen).source.caveats
    )
    with pytest.raises(InputError, match="cannot span columns"):
        load("w\tp\tq\na\tX | Y\tZ\n", **chosen)


def test_parallel_files(cli, load, tmp_path):
    meanings = tmp_path / "meanings.txt"
    meanings.write_text("see(x, y)\n\nsee(x)\n\n\n")
    corpus = load("a b\n\nb\num\n\n", "s.txt", meanings_file=meanings)
    assert list(corpus[:2]) == pairs(("a b", "see x y"), ("b", "see x"))
    assert corpus.lines.tolist() == [1, 3, 4]
    with pytest.raises(InputError, match=r"has 1 lines and .* has 5"):
        load("a b\n", "t.txt", meanings_file=meanings)
    run = cli("solve", "s.txt", "--meanings-file", meanings, "--output", meanings)
    assert (run.exit, "already uses it" in run.err) == (2, True)


def test_data_frames():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame(
        {
            "Sentence": ["a b", ["New York"], np.array(["a"])],
            "meaning": [{"X": 2.0, "Y": np.nan}, "Y Z", None],
            "size": [1, 2, np.nan],
        }
    )
    corpus = lexground.read(frame)
    assert list(corpus) == pairs(("a b", "X X"), (["New York"], "Y Z"), ("a", ""))
    assert corpus.lines.tolist() == [1, 2, 3]
    assert [str(d.meaning) for d in lexground.read(frame, meaning_column="size")] == [
        "{1}",
        "{2}",
        "{}",
    ]
    assert list(lexground.read(pd.DataFrame([("a", "X")]))) == pairs(("a", "X"))
    by_word = pd.DataFrame({"word": ["a-b\tc"], "gloss": ["A-B\tC"]}).set_index("word")
    assert list(lexground.read(by_word, format="igt")) == pairs(*zip("abc", "ABC", strict=True))
    for option in ({"delimiter": ","}, {"encoding": "utf-8"}, {"format": "jsonl"}):
        with pytest.raises(InputError, match="does not apply"):
            lexground.read(frame, **option)
    with pytest.raises(InputError, match="no data"):
        lexground.read(frame[:0])


@pytest.mark.parametrize(
    "encoding", ["cp850", "mac_roman", "utf_16_le", "utf-32", "utf-7", "latin1"]
)
def test_any_encoding_that_python_knows(load, encoding):
    assert load("café\tX\n".encode(encoding), encoding=encoding).morphemes == ("café",)


@pytest.mark.parametrize("encoding", ["base64", "rot13", "klingon"])
def test_a_codec_that_is_no_encoding(load, encoding):
    with pytest.raises(InputError, match="cannot be used"):
        load("a\tX\n", encoding=encoding)


SPACES = "".join(c for c in map(chr, range(0x3001)) if c.isspace())


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(SPACES + "aàя…あ😀", max_size=4)))
def test_spans_behave_as_their_strings(strings):
    spans = Spans.of(strings)
    assert list(spans) == [spans[i] for i in range(len(spans))] == strings
    assert list(spans.stripped()) == [string.strip() for string in strings]
    assert spans.where("a").tolist() == [i for i, string in enumerate(strings) if string == "a"]
    assert list(spans.ending_with(b"a")) == [string for string in strings if string.endswith("a")]
    assert spans[1:].holds(b"a") == ("a" in "".join(strings[1:]))
