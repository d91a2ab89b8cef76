import json
import random

import pytest

from lexground import (
    Corpus,
    Entry,
    InputError,
    Lexicon,
    Multiset,
    read,
    read_lexicon,
    write,
    write_lexicon,
)

ODD = ['"', '"a"', "a,b", ";", "|", "f(x)", "1", "2", "sentence", "meaning", "IN:", "OUT:", "-s"]
ODD += ["'", "=1+1", "é", "lexicon", "necessary", "possible", "a b", "\ufeff", "x\ty", "version"]


def test_a_corpus_reads_back_or_is_not_written(tmp_path):
    rng, written = random.Random(0), 0
    for trial in range(400):
        most = rng.choice([0, 1, 1, 2])
        data = [
            (
                rng.choices(ODD, k=rng.randint(1, 2)),
                [
                    rng.choices(ODD, k=rng.randint(0, 2))
                    for _ in range(most and rng.randint(1, most))
                ],
            )
            for _ in range(rng.randint(1, 3))
        ]
        corpus, path = Corpus.from_candidates(data), tmp_path / f"{trial}.tsv"
        try:
            write(path, corpus)
            written += 1
        except InputError as error:
            assert ".jsonl" in str(error) and not path.exists()
            write(path := path.with_suffix(".jsonl"), corpus)
        assert list(read(path)) == list(corpus)
    assert 100 < written < 350


def test_counts_and_categories_read_back(tmp_path, load):
    huge = Corpus.from_pairs([({"a": 10**17}, {"X": 3})])
    write(tmp_path / "c.jsonl", huge)
    assert read(tmp_path / "c.jsonl").A.toarray().tolist() == [[10**17]]
    with pytest.raises(InputError, match=r"\.jsonl"):
        write(tmp_path / "c.tsv", huge)
    for name in ("c.tsv", "c.jsonl"):
        write(tmp_path / name, load("sentence,meaning,category\na,X,p q\nb,,\n", "in.csv"))
        assert read(tmp_path / name).categories == ("p q", "")


@pytest.mark.parametrize("name", ["l.json", "l.tsv", "l.csv", "l"])
def test_a_lexicon_reads_back_whole(tmp_path, name):
    rng = random.Random(1)
    symbols = [s for s in ODD if s not in ("\ufeff", "x\ty")]
    sememes = [s for s in symbols if s != "a b"]
    for _ in range(80):
        entries = {}
        for morpheme in rng.sample(symbols, rng.randint(0, 4)):
            least, more = (Multiset(rng.choices(sememes, k=rng.randint(0, 2))) for _ in "ab")
            entries[morpheme] = Entry(least, least + more)
        lexicon = Lexicon.of(entries, rng.sample(sememes, rng.randint(0, 2)))
        write_lexicon(tmp_path / name, lexicon)
        copy = read_lexicon(tmp_path / name)
        assert (dict(copy), copy.uncovered) == (entries, lexicon.uncovered)
        mu = {w: entry.possible for w, entry in entries.items()}
        write_lexicon(tmp_path / name, mu)
        assert read_lexicon(tmp_path / name) == Lexicon.of(mu)


def test_a_table_holds_no_formula(tmp_path):
    write_lexicon(tmp_path / "l.csv", {"=1+1": "-X"})
    assert "'=1+1,'-X,'-X" in (tmp_path / "l.csv").read_text()


@pytest.mark.parametrize(
    "text",
    [
        "dogs\tDOG PL\nlexicon\t\n",
        "dogs,DOG PL\nlexicon,\n",
        "My words\n\nMeaning;Word\nPL DOG;dogs\n;lexicon\n",
        '{"dogs": "DOG PL", "lexicon": {}}',
        '{"dogs": ["DOG", "PL"], "lexicon": []}',
        '{"cost": 0, "lexicon": {"dogs": {"DOG": 1, "PL": 1}, "lexicon": {}}}',
    ],
)
def test_typed_lexicons(tmp_path, text):
    (tmp_path / "l.txt").write_text(text)
    assert read_lexicon(tmp_path / "l.txt") == Lexicon.of({"dogs": "DOG PL", "lexicon": ""})


def test_a_morpheme_listed_twice_is_bounded_by_its_rows(tmp_path):
    (tmp_path / "l.tsv").write_text("a\tX Y\na\tX Z\n")
    assert read_lexicon(tmp_path / "l.tsv")["a"] == Entry(Multiset("X"), Multiset("X Y Z"))


def test_what_solve_prints_reads_back(cli, tmp_path):
    (tmp_path / "c.tsv").write_text("a b\tX Y Z\na b\tX Z\n")
    (tmp_path / "l.json").write_text(
        json.dumps(cli("solve", "c.tsv", "--json", "--ignore", "Z").json)
    )
    lexicon = read_lexicon(tmp_path / "l.json")
    assert lexicon["a"] == Entry(Multiset(), Multiset("X"))
    assert set(lexicon.uncovered) == {"Y", "Z"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no entries"),
        ('{"version": 4, "lexicon": {}}', "version 4"),
        ("morpheme,necessary,possible,version\na,X,X,4\n", "version 4"),
        ('{"a": {"necessary": "X", "possible": ""}}', "not possible"),
        ('{"a": {"X": -1}}', "whole number"),
        ('{"a": null}', "entry for 'a'"),
        ("a\tX\nthe dog\tY\n", "line 2"),
        ("a\tX | Y\n", "line 1"),
        ("a\t{X}\nb\t{}\n", "line 1: this meaning may be a list"),
        ("morpheme,necessary,possible,fixed\na,{X},{X},True\n", "solve --output"),
    ],
)
def test_bad_lexicons(tmp_path, text, message):
    (tmp_path / "l.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_lexicon(tmp_path / "l.txt")


@pytest.mark.parametrize(
    ("text", "meanings"),
    [("a\t\n,\t\n", {"a": {}, ",": {}}), ("dog,DOG\t\num,\t\n", {"dog": {"DOG": 1}, "um": {}})],
)
def test_a_trailing_tab_in_a_lexicon(tmp_path, text, meanings):
    (tmp_path / "known.tsv").write_text(text)
    lexicon = read_lexicon(tmp_path / "known.tsv")
    assert {w: entry.possible for w, entry in lexicon.items()} == meanings
