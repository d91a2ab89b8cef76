import json
from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random

import pytest

import lexground
from lexground import InputError
from lexground.commands.parse import sections
from lexground.reports import text
from lexground.runtime.deadline import Deadline
from lexground.statistical.grammar.cues import learn_cues
from lexground.statistical.grammar.lines import TrainingLine, sentences_of, terms_of

EXAMPLES = Path(__file__).parents[2] / "examples"
TRAIN, TEST = EXAMPLES / "grammar-train.tsv", EXAMPLES / "grammar-test.tsv"
VERSION_1 = Path(__file__).with_name("grammar-version-1.json")
VERSION_2 = Path(__file__).with_name("grammar-version-2.json")


def test_a_stored_grammar_stands_in_for_its_corpus(cli):
    learned = cli("parse", TRAIN, TEST, "--output", "grammar.json", "--json").json
    stored = cli("parse", "grammar.json", TEST, "--json").json
    assert {**stored, "read": None} == {**learned, "read": None}
    assert cli("parse", "grammar.json").out.startswith("Induced from 14 lines")
    assert cli("parse", "grammar.json", "--output", "grammar.json").exit == 2


def test_version_1_opens():
    parsed = lexground.read_grammar(VERSION_1).parse("the dog that ran slept .")
    assert parsed.term == "sleep ( agent = * dog ( nmod = run ( agent = * dog ) ) )"
    items = lexground.parse(VERSION_1, TEST).items
    assert all(item.correct for item in items)
    assert items[0].needs == ()


def test_version_2_opens():
    grammar = lexground.read_grammar(VERSION_2)
    assert grammar.cues.weights
    assert grammar.parse("cat sings ?").term == "Q ( sing ( cat ) )"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text.replace('"version": 1', '"version": 4'), "version 4"),
        (lambda text: text[: len(text) // 2], "not a whole grammar"),
        (lambda text: text.replace('"uses"', '"used"'), "'uses' is missing"),
        (lambda text: text.replace('"marker"', '"mark"'), "damaged"),
    ],
)
def test_a_damaged_grammar_is_refused(cli, tmp_path, change, message):
    (tmp_path / "grammar.json").write_text(change(VERSION_1.read_text()))
    run = cli("parse", "grammar.json", TEST)
    assert run.exit == 2
    assert message in run.err


def with_cues(grammar):
    corpus = lexground.read(TRAIN)
    lines = map(TrainingLine, count(), sentences_of(corpus), terms_of(corpus, {}))
    return replace(grammar, cues=learn_cues(list(lines), Deadline()))


def test_cues_are_stored_whole(tmp_path):
    grammar = with_cues(lexground.parse(TRAIN).grammar)
    lexground.write_grammar(tmp_path / "grammar.json", grammar)
    assert grammar.cues.weights
    assert grammar.cues.translation.counts
    assert lexground.read_grammar(tmp_path / "grammar.json") == grammar


@pytest.mark.parametrize("version", [1, 3])
def test_any_change_to_a_grammar_is_refused_or_harmless(tmp_path, version):
    lexground.write_grammar(tmp_path / "3.json", with_cues(lexground.parse(TRAIN).grammar))
    stored = (VERSION_1 if version == 1 else tmp_path / "3.json").read_text()
    rng, test, outcomes = Random(0), lexground.read(TEST), set()
    values = [
        None,
        True,
        0,
        1,
        2,
        7,
        10**30,
        "",
        "1",
        "agent",
        "ann",
        "head",
        "relative",
        "root",
        [],
    ]
    for _ in range(25):
        holder = document = json.loads(stored)
        key = rng.choice(list(document))
        while holder[key] and isinstance(holder[key], list | dict) and rng.random() < 0.9:
            holder = holder[key]
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = rng.choice([v for v in values if type(v) is type(holder[key])] or values)
        (tmp_path / "grammar.json").write_text(json.dumps(document))
        try:
            grammar = lexground.read_grammar(tmp_path / "grammar.json")
        except InputError:
            outcomes.add("refused")
            continue
        assert all(
            list(text.lines(sections(lexground.parse(grammar, given)))) for given in (None, test)
        )
        outcomes.add("read")
    assert outcomes == {"refused", "read"}
