"""`grammar-version-1-free.json` is what version 0.2.0 learned from `questions(0, 200)`."""

import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest

import lexground
from lexground import InputError

FREE = Path(__file__).with_name("grammar-version-1-free.json")


def questions(seed, number):
    """Yield questions that open in many ways, and in which a relation is at times left unsaid."""
    rng = Random(seed)
    openings = ["what is", "tell me", "please show", "find", "can you name", "i want", "list", ""]
    for _ in range(number):
        thing, name = rng.choice(["book", "film", "song"]), rng.choice(["ann", "bob", "eve", "max"])
        relation = rng.choice(["by", "about", "for"])
        words = [thing, "" if relation == "by" and rng.random() < 0.3 else relation, name]
        term = f"{thing}({relation}({name}))"
        for label in ("newest", "price"):
            if rng.random() < 0.4:
                words = [label, rng.choice(["", "", "um", "like"]), *words]
                term = f"{label}({term})"
        words = [rng.choice(openings), rng.choice(["the", "a", "some", ""]), *words]
        words.append(rng.choice(["", "", "now", "please", "thanks"]))
        yield " ".join(filter(None, words)), f"answer({term})"


@pytest.fixture(scope="module")
def grammar():
    return lexground.read_grammar(FREE)


def test_free_markers_parse_as_well_as_they_did(grammar):
    """Version 0.2.0 read all of these rightly."""
    found = [(grammar.parse(sentence), term) for sentence, term in questions(1, 100)]
    assert all(parsed.term.replace(" ", "") == term for parsed, term in found)
    assert any(parsed.status == "parsed" for parsed, _ in found)


def test_many_rules_that_were_used_once_make_a_language_irregular(tmp_path):
    stored = {**json.loads(FREE.read_text()), "free_markers": []}
    (tmp_path / "1.json").write_text(json.dumps(stored))
    assert lexground.read_grammar(tmp_path / "1.json").cues is None
    for word in "abcdefghijk":
        stored["uses"].append(["ann", "ann", len(stored["rules"]), 1])
        parts = [["marker", word, ""], ["head", "", ""]]
        stored["rules"].append({**stored["rules"][0], "parts": parts})
    (tmp_path / "1.json").write_text(json.dumps(stored))
    assert lexground.read_grammar(tmp_path / "1.json").cues.terms


def test_each_word_is_heard_as_often_as_it_was(grammar):
    stored, heard = json.loads(FREE.read_text()), Counter()
    for word, _, _, count in stored["uses"]:
        heard[word] += count if word else 0
    for _, word, count in stored["free_markers"]:
        heard[word] += count
    assert grammar.counts.words() == +heard


def test_sampled_terms_join_labels_only_as_training_did(grammar):
    joined = {
        (term.labels[parent], role, label)
        for term in grammar.cues.terms
        for label, parent, role in zip(term.labels, term.parents, term.roles, strict=True)
        if parent >= 0
    }
    assert joined == {tuple(row[:3]) for row in json.loads(FREE.read_text())["arguments"] if row[0]}


def test_the_migration_is_the_same_each_time_and_can_be_stored(grammar, tmp_path):
    lexground.write_grammar(tmp_path / "2.json", grammar)
    assert lexground.read_grammar(tmp_path / "2.json") == lexground.read_grammar(FREE)


@pytest.mark.parametrize(
    "change",
    [
        {"learned": 0},
        {"arguments": []},
        {"arguments": [["", "(root)", "newest", 1], ["newest", "(1)", "newest", 10**12]]},
        {"free_markers": [["nothing", "um", 10**4]], "learned": 1},
    ],
)
def test_sampling_ends_whatever_the_counts(tmp_path, change):
    (tmp_path / "1.json").write_text(json.dumps({**json.loads(FREE.read_text()), **change}))
    terms = lexground.read_grammar(tmp_path / "1.json").cues.terms
    assert all(len(term.labels) <= 50 for term in terms)


def test_markers_without_phrases_are_refused(tmp_path):
    (tmp_path / "1.json").write_text(json.dumps({**json.loads(FREE.read_text()), "uses": []}))
    with pytest.raises(InputError, match="damaged"):
        lexground.read_grammar(tmp_path / "1.json")
