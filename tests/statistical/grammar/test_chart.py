"""The chart against brute force: every term, every placement and every owner of each marker."""

from collections import Counter
from itertools import combinations_with_replacement, permutations, product
from math import exp, inf, log
from random import Random

import pytest

from lexground.formal.notations import read_term
from lexground.runtime.deadline import Deadline
from lexground.statistical.grammar import chart
from lexground.statistical.grammar.automaton import Automaton
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.habits import Habits
from lexground.statistical.grammar.inventory import Inventory
from lexground.statistical.grammar.learning import learn
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.model import DerivationModel, cost_of
from lexground.statistical.grammar.placement import Notation, Placement, Placer
from lexground.statistical.grammar.readings import derivations
from lexground.statistical.grammar.rules import OPERATOR, Kind, frame_of
from lexground.statistical.grammar.scoring import Scorer, runs, with_markers

NOUNS, VERBS = ["ann", "bob", "cy"], ["see", "hit"]
# Markers, two word orders, operators that are spoken inside an argument, and a silent wrapper.
ROWS = [
    row
    for a, b in permutations(NOUNS, 2)
    for v in VERBS
    for row in [
        (f"{a} {v} {b}", f"{v}({a}, name({b}))"),
        (f"{b} by {v} {a}", f"{v}({a}, name({b}))"),
        (f"{a} not {v} {b}", f"not({v}({a}, name({b})))"),
        (f"um {a} {v}", f"{v}({a})"),
        (f"cy {a} if {v}", f"if(cy, {v}({a}))"),
    ]
]


@pytest.fixture(scope="module")
def learned():
    lines = [TrainingLine(n, tuple(s.split()), read_term(f)) for n, (s, f) in enumerate(ROWS)]
    counts = Counts.of(entry.derivation for entry in learn(lines, (), Deadline()))
    model = DerivationModel({})
    model.count(counts.phrases, counts.links)
    return counts, model, Notation({p.head.label: p.head.category for p in counts.phrases}, (), ())


def cost(model, derivation):
    events = [event for phrase in derivation.phrases for event in model.phrase_events(phrase)]
    return cost_of(events + [e for link in derivation.links() for e in model.link_events(link)])


def forms(labels):
    """Yield each term over some of these labels, each used once, with `name` on top or not."""
    for at, label in enumerate(labels):
        rest = labels[:at] + labels[at + 1 :]
        found = [label] + [f"{label}({below})" for below in forms(rest)]
        for chosen in product([0, 1], repeat=len(rest)):
            sides = [[z for z, c in zip(rest, chosen, strict=True) if c == s] for s in (0, 1)]
            found += [f"{label}({x}, {y})" for x, y in product(*map(forms, sides))]
        for form in found:
            yield from (form, f"name({form})")


def every_sharing(outline, words):
    found, _ = runs(outline, words)
    owners = [combinations_with_replacement(range(len(j)), len(m)) for m, j in found]
    for chosen in product(*owners):
        shares = [
            [c.count(at) for at in range(len(j))] for c, (_, j) in zip(chosen, found, strict=True)
        ]
        yield with_markers(outline, found, shares)


def every_outline(words, notation):
    for form in set(forms([word for word in words if word in notation.categories])):
        term = read_term(form)
        tokens = tuple(words.index(z) if z in words else -1 for z in term.labels)
        if outline := Placer(TrainingLine(0, words, term), notation).outline(Placement(tokens)):
            yield term, outline


def has_operator_at_an_edge(phrase):
    inner = [part for part in phrase.parts if part.kind is not Kind.MARKER]
    return OPERATOR in (inner[0], inner[-1])


def wraps(link):
    return "name" in (link.parent.label, link.child.label)


def sentences(count):
    rng = Random(0)
    for _ in range(count):
        words = [rng.choice(VERBS), *rng.sample([*NOUNS, "not"], 2), *rng.sample(["by", "um"], 1)]
        yield tuple(rng.sample(words, len(words)))


CHOSEN = ["ann not see um", "bob ann if see", "bob um cy if hit", "ann if see by bob"]


@pytest.mark.parametrize(
    "words", [*(tuple(s.split()) for s in CHOSEN), *sentences(8)], ids=" ".join
)
def test_the_chart_finds_the_best_derivation(learned, monkeypatch, words):
    counts, model, notation = learned
    monkeypatch.setattr(chart, "_BEAM", 10**6)
    monkeypatch.setattr("lexground.statistical.grammar.inventory._FOREIGN", 0)
    inventory = Inventory(counts, model)

    def charged(derivation):
        spoken = {p.word: p.head.label for p in derivation.phrases}
        charges = (inventory.words.charge(word, spoken.get(word, "")) for word in words)
        return cost(model, derivation) + sum(charges)

    offered = {e[1:] for word in words for e in inventory.entries(word, inf)}
    offered |= {entry[1:] for entry in inventory.wrappers + inventory.sentences}
    scored = [
        (charged(derivation), term)
        for term, outline in every_outline(words, notation)
        if all(
            (p.head, frame_of(p.parts), p.word, p.scope) in offered
            for p in outline.derivation.phrases
        )
        if all(link in counts.links for link in outline.derivation.links() if wraps(link))
        for derivation in every_sharing(outline, words)
    ]
    whole = chart.Chart(
        Automaton(model, inventory, Habits(counts, inventory), 1000), words, Deadline()
    ).whole
    usual = sum(map(inventory.words.surprise, words))
    least = min(found for found, _ in scored)
    total, best = next(derivations(whole))
    if any(map(has_operator_at_an_edge, best.phrases)):
        # A placement would leave this operator in place, so the chart has more derivations.
        assert whole[0] + usual == pytest.approx(charged(best))
        assert whole[0] + usual < least
        return
    assert whole[0] + usual == pytest.approx(least)
    chances = Counter()
    for found, term in scored:
        chances[term] += exp(-found)
    term, chance = chances.most_common(1)[0]
    assert best.term(abridged=False) == term
    assert total + usual == pytest.approx(-log(chance), abs=0.05)


@pytest.mark.parametrize("words", [("um", "by", "ann", "by", "um", "see", "by", "bob", "um")])
def test_the_markers_are_shared_at_least_cost(learned, words):
    _, model, notation = learned
    for _, outline in list(every_outline(words, notation))[:40]:
        least = min(cost(model, derivation) for derivation in every_sharing(outline, words))
        assert Scorer(model).best(outline, words)[0] == pytest.approx(least)
