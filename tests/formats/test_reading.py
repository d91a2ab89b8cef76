import json
import random
import subprocess
import sys

import pytest

import lexground
from lexground import Corpus, InputError, Multiset
from lexground.formats.spans import Spans
from lexground.formats.tokens import tokenise

ODD = ["NA", "null", "007", '"', ",", ";", "#", "(", ")", "IN:", "OUT:", "1", "{", "\\g", "a,b"]


def pairs(*data):
    return list(Corpus.from_pairs(data))


def test_native_lines_candidates_and_empty_meanings(load):
    corpus = load("a b\tX Y\n\n  \num\t\nb\tX | | Y|Z\n")
    assert list(corpus) == pairs(("a b", "X Y"), ("um", ""), ("b", "X | | Y|Z"))
    assert corpus[2].meanings == (Multiset("X"), Multiset(), Multiset(["Y|Z"]))
    assert corpus.lines.tolist() == [1, 4, 5]
    assert corpus.source.text[3] == "um\t"


def test_only_line_ends_end_lines(load):
    corpus = load("a\x0cb\u2028c\u00a0d\tX\ne\tY\n")
    assert corpus[0].sentence == ("a", "b", "c", "d")
    assert corpus.lines.tolist() == [1, 2]


def test_sentence_sets_and_empty_meanings(load):
    assert not load("a b\nc\n").has_meanings
    assert not load("a b\t\nc\n").has_meanings
    empty = load("a b\t\nc\t\n")
    assert list(empty) == pairs(("a b", ""), ("c", ""))
    assert "2 of 2 lines have an empty meaning" in empty.source.caveats[0]


@pytest.mark.parametrize("name", ["s.txt", "s.tsv"])
@pytest.mark.parametrize(
    "text",
    ["yes, it\nno, it\n", "a , b\nc , d\n", "a ; b\nc ; d\n", '" a "\n" b "\n', '"a\nb"\nc\n'],
)
def test_punctuated_sentences_are_no_table(load, text, name):
    assert list(load(text, name)) == list(Corpus.from_sentences(text.splitlines()))


def test_odd_symbols_are_read_as_they_are_or_refused(load):
    rng, refused = random.Random(0), 0
    for _ in range(400):
        data = [
            (" ".join(rng.choices(ODD, k=rng.randint(1, 3))), " ".join(rng.choices(ODD, k=size)))
            for size in rng.choices(range(4), k=rng.randint(1, 4))
        ]
        text = "".join(f"{sentence}\t{meaning}\n" for sentence, meaning in data)
        assert list(load(text, format="native")) == pairs(*data)
        try:
            assert list(load(text)) == pairs(*data), text
        except InputError as error:
            assert "--format" in str(error)
            refused += 1
    assert refused < 12


@pytest.mark.parametrize(
    "data",
    [
        [('"Samur" paper', "X"), ('"hi"', "Y"), ("b", "Z")],
        [('" a , b "', '" X "')],
        [("a", "X"), ("sentence", "meaning")],
        [("question", "QUESTION"), ("a", "X")],
        [("1", "1"), ("2", "2")],
        [("1 2", "3"), ("2 3", "1")],
        [("a", "see ( x1 )"), ("b", "X Y"), ("c", "Y Z")],
        [("# a", "X"), ("b", "Y")],
        [('"I came', "X"), ('I saw"', "Y"), ("b", "Z")],
        [("sentence", "SENTENCE"), ("a", "X")],
        [("1,000", "1000"), ("2,000", "2000")],
        [("a b", "X, Y"), ("a c", "X Y")],
        [("a b", "X be(river)"), ("a c", "X Y"), ("c c", "Y Y")],
    ],
)
def test_native_lines_that_resemble_other_formats(load, data):
    assert list(load("".join(f"{s}\t{m}\n" for s, m in data))) == pairs(*data)


@pytest.mark.parametrize(
    ("text", "name", "options"),
    [
        ("ID,Meaning,Sentence\n1,X Y,a b\n", "c.csv", {}),
        ("sentence,meaning\na b,X Y\n", "c.txt", {}),
        ("word\tgloss\na b\tX Y\n", "c.tsv", {}),
        (",sentence,meaning\n0,a b,X Y\n", "c.csv", {}),
        ("sep=;\nSatz;Sinn\na b;X Y\n", "c.csv", {"sentence_column": "satz"}),
        ("n\tp\tq\n1\tX Y\ta b\n", "c.tsv", {"sentence_column": "q", "meaning_column": "p"}),
        ("1,X Y,a b\n", "c.csv", {"sentence_column": 3, "meaning_column": "2"}),
        ("X Y,a b\n", "c.csv", {"sentence_column": 2}),
        ("a b,X Y\n", "c.txt", {"format": "csv"}),
        ("a b;X Y\n", "c.txt", {"delimiter": ";"}),
        ('"a\nb",X Y\n', "c.csv", {}),
        ('{"q": "a b", "p": "X Y"}', "c", {"sentence_column": "q", "meaning_column": "p"}),
        ('[\n {\n  "sentence": "a b",\n  "meaning": ["X", "Y"]\n }\n]', "c.json", {}),
    ],
)
def test_columns(load, text, name, options):
    assert list(load(text, name, **options)) == pairs(("a b", "X Y"))


def test_a_cell_on_two_lines_keeps_later_lines_true(load):
    corpus = load('sentence,meaning,category\n"a\nb",X,p\nc,Y\n', "c.csv")
    assert (corpus.lines.tolist(), corpus.categories) == ([2, 4], ("p", ""))


def test_json_lines(load):
    data = [
        {"sentence": {"a": 2**60 // 2}, "meaning": {"X": 2**53 + 1}},
        {"sentence": ["New York", "😀"], "meaning": ["|"]},
        {"sentence": "a", "meanings": ["X Y", ["Z"], {}]},
        {"sentence": "a", "meaning": "X | Y"},
    ]
    corpus = load("\n".join(map(json.dumps, data)), "c.jsonl")
    assert (corpus.A[0, 0], corpus.B[0, 0]) == (2**59, 2**53 + 1)
    assert corpus[1] == pairs((["New York", "😀"], ["|"]))[0]
    assert [corpus[2], corpus[3]] == pairs(("a", "X Y | Z |"), ("a", "X | Y"))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "c.tsv", "has no data"),
        ("\n \t\n", "c.csv", "has no data"),
        ("sentence\tmeaning\n", "c.tsv", "has no data"),
        ("a\tX\nb Y\nc\tZ\n", "c.tsv", "line 2: no tab"),
        ("a X\nb\tY\nc\tZ\n", "c.tsv", "line 1: no tab"),
        ("a\tX\nb\tY\tZ\nc\tZ\n", "c.tsv", "line 2: 3 columns"),
        ("a\nb\nc\nd\te\nf\n", "c.txt", "line 4: 2 columns"),
        ("a\tX\n\tY\n", "c.tsv", "line 2: the sentence is empty"),
        ("1\ta\tX\n2\tb\tY\n", "c.tsv", "--sentence-column"),
        ("sentence,meaning\na,X\nb, c,Y\n", "c.csv", "line 3: 3 columns"),
        ("sentence,parse\na,X\n", "c.csv", "line 1: this line may be a header"),
        ("english\tlogical form\na\tX\n", "c.tsv", "line 1: this line may be a header"),
        ("a\t{}\na b\t{X, Y}\n", "c.tsv", "line 1: this meaning may be a list"),
        ("a\tX\nb\tY\na b\tX, Y\n", "c.tsv", "line 3: this meaning may be a list"),
        ("a b\tX,Y\n", "c.tsv", "--format bags"),
        ("text,input,meaning\na,b,X\n", "c.csv", "--sentence-column"),
        ('a,X\n"b,Y\nc,Z\n', "c.csv", "line 2: a cell is not closed"),
        ("a,X\nb,Y\n", "c.txt", "--format csv"),
        ("a,b;X\nc,d;Y\n", "c.csv", "--delimiter"),
        ('"a b"\tX\n"c"\tY\n', "c.tsv", "--format tsv"),
        ("Title\t\n\t\na\tX\n", "c.tsv", "line 1: this may be a title"),
        ("1\t2\n2\t3\n3\t1\n", "c.tsv", "--format trials"),
        ("a\tX\ncafé\tY\n".encode("cp1252"), "c.tsv", "line 2: .*--encoding"),
        ("a\tX\n".encode("utf-16-le"), "c.tsv", "line 1: .*--encoding"),
        ('{"sentence": "a", "meaning": "X"}\n{"sentence": "b"}', "c.jsonl", "line 2: no meaning"),
        ('{"sentence": "a"\n{"sentence": "b"}', "c.jsonl", "line 1: this is not JSON"),
        ('{"sentence": {"a": 1, "a": 2}}', "c.jsonl", "occurs twice"),
        ('{"sentence": {"a": -1}}', "c.jsonl", "line 1: the count"),
        ('{"sentence": {"a": 1' + "0" * 5000 + "}}", "c.jsonl", "line 1"),
        ('{"sentence": "\\ud800"}', "c.jsonl", "half of a character"),
        ('{"sentence": ' + "[" * 100_000, "c.jsonl", "nested too deeply"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_input_names_its_cause(load, content, name, message):
    with pytest.raises(InputError, match=message):
        load(content, name)


def test_a_named_encoding(load):
    assert load("café\tX\n".encode("cp1252"), encoding="windows-1252").morphemes == ("café",)


def test_units(load):
    assert load("The the\tX\n", lowercase=True).A.toarray().tolist() == [[2]]
    assert load("ɛ́a b\tX\n", characters=True)[0].sentence == ("ɛ́", "a", "b")
    runs = load("a b a b\tX\na+b\tY\nb a\tZ\n", ngrams=3)
    assert runs[0].sentence[4:] == ("a b", "b a", "a b", "a b a", "b a b")
    assert [datum.sentence for datum in runs][1:] == [("a+b",), ("b", "a", "b a")]
    with pytest.raises(InputError, match="cannot tell the morpheme"):
        load('{"sentence": ["a b", "a", "b"]}', "c.jsonl", ngrams=2)


def test_tokens_equal_those_of_split():
    rng = random.Random(1)
    words = ["p" * rng.randrange(20) + "".join(rng.choices("abя😀", k=5)) for _ in range(4000)]
    for gaps in ([" ", "  "], [" ", "\t", "\u00a0", "\x1c"]):
        strings = [rng.choice(gaps).join(rng.choices(words, k=i % 9)) for i in range(5000)]
        rows, _ = tokenise(Spans.of(strings))
        assert [list(rows.tokens(row)) for row in range(len(rows))] == list(map(str.split, strings))
        assert len(set(rows.symbols)) == len(rows.symbols)


def test_preview_and_the_line_on_what_was_read(cli, tmp_path):
    (tmp_path / "c.csv").write_text("Pets\n\nsentence;meaning\nThe dog;DEF DOG\n")
    run = cli("solve", "c.csv", "--preview", "--lowercase", "--ignore", "DEF")
    assert "c.csv, line 4\n  the · dog\n  {DOG}\n" in run.out
    for fact in ("as csv", "semicolons", "1 title row", "header on line 3", "ignoring DEF"):
        assert fact in run.out.splitlines()[-1]
    assert cli("solve", "c.csv", "--preview", "--json").json["preview"][0]["line"] == 4


def test_ignore_needs_a_sememe_of_some_corpus(cli, tmp_path):
    (tmp_path / "train.tsv").write_text("a\tDOG\n")
    (tmp_path / "test.tsv").write_text("a\tDOG PL\n")
    assert cli("predict", "train.tsv", "test.tsv", "--ignore", "PL").exit == 0
    run = cli("solve", "train.tsv", "--ignore", "dgo")
    assert (run.exit, "did you mean 'DOG'" in run.err) == (2, True)


def test_standard_input():
    call = [sys.executable, "-m", "lexground", "solve", "-", "--json"]
    run = subprocess.run(call, input="a b\tX\n".encode("utf-16"), capture_output=True, check=True)
    assert json.loads(run.stdout)["count"] == "2"


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        lexground.read(tmp_path / "absent.tsv")


def test_a_symbol_that_spells_a_cldf_heading_is_a_symbol(tmp_path):
    path = tmp_path / "data.jsonl"
    path.write_text('{"sentence": ["Analyzed_Word"], "meaning": ["a-b"]}\n')
    assert lexground.read(path)[0].meaning == {"a-b": 1}
