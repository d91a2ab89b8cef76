"""The built-in learners treat all morphemes alike, so one node of each orbit is enough."""

from dataclasses import replace
from functools import partial, wraps
from random import Random

import pytest

from lexground.claims import Algorithm1, Algorithm2Literal, Multiset
from lexground.formal.lexicon import Prior
from lexground.runtime.deadline import NEVER
from lexground.verification.crosscheck.every_text.alphabet import Bounds
from lexground.verification.crosscheck.every_text.decide import Exploration, every_text
from lexground.verification.learning.lookup import LEARNERS, find_learner

BOUNDED = ["skip-large", "keep-first", "skip-unknown"]
DECLARING = [
    f"{name}:n=2" if name in BOUNDED else name
    for name in LEARNERS
    if hasattr(find_learner(name).definition, "state")
]
ASSUMPTIONS = [(), ["one-to-one"], ["exclusive"], ["nonempty"], ["single"]]
LARGER = [
    *((Bounds(3, 2), assume) for assume in ASSUMPTIONS),
    (Bounds(3, 1, scene=True), ["one-to-one"]),
    (Bounds(2, 1, candidates=2), ()),
    (Bounds(4, 1, repeats=False), ()),
    (Bounds(6, 1, length=1), ()),
]


@pytest.mark.parametrize(
    ("bounds", "assume"),
    [(Bounds(3, 1), ()), *(pytest.param(*each, marks=pytest.mark.slow) for each in LARGER)],
)
@pytest.mark.parametrize("name", DECLARING)
def test_the_orbits_give_what_the_whole_graph_gives(name, bounds, assume):
    recipe = find_learner(name).given(Prior.of(None, assume))
    quotient, whole = (Exploration(recipe, over, 0) for over in (bounds, bounds.data()))
    for property in ("sound", "exact"):
        found, wanted = quotient.decide(property, NEVER), whole.decide(property, NEVER)
        assert (found.outcome, found.failure) == (wanted.outcome, wanted.failure)
        assert found.failure or found.states == wanted.states


def tiring(learner, datum, observe=Algorithm1.observe):
    observe(learner, datum)
    learner.heard = getattr(learner, "heard", 0) + 1
    if learner.heard == 9:
        learner.P = dict.fromkeys(learner.P, Multiset())


class Tiring(Algorithm1):
    observe = tiring


@wraps(Algorithm1, updated=())
class Disguised(Algorithm1):
    observe = tiring


@pytest.mark.parametrize("learner", [Tiring, Disguised, wraps(Algorithm1)(lambda: Tiring())])
def test_a_wrapper_is_not_taken_for_the_built_in_learner(learner):
    assert every_text(learner, "sound", Bounds(2, 1)).outcome == "refuted"


def test_nor_is_a_patched_one(monkeypatch):
    monkeypatch.setattr(Algorithm1, "observe", tiring)
    assert every_text(Algorithm1, "sound", Bounds(2, 1)).outcome == "refuted"


@pytest.mark.parametrize(
    "learner",
    [
        'algorithm2-literal:known={"c":"X"}',
        partial(Algorithm2Literal, {"c": "X"}),
        partial(Algorithm2Literal, known={"c": "X"}),
        partial(Algorithm2Literal, assume=["nonempty"]),
    ],
)
def test_what_a_learner_alone_is_told_makes_it_unsound(learner):
    assert every_text(learner, "sound", Bounds(3, 1, length=1)).outcome == "refuted"


def test_a_known_morpheme_is_not_renamed():
    recipe, bounds = find_learner('algorithm2-literal:known={"b":"X"}'), Bounds(2, 1)
    found, wanted = (
        Exploration(recipe, over, 0).decide("sound", NEVER) for over in (bounds, bounds.data())
    )
    assert (found.failure, found.states) == (wanted.failure, wanted.states)


class Nameless:
    """A morpheme that can only be told from the others: it has no spelling, order or own hash."""

    __slots__ = ()

    def __hash__(self):
        return 0


@pytest.mark.parametrize("assume", ASSUMPTIONS)
@pytest.mark.parametrize("name", DECLARING)
def test_a_built_in_learner_needs_no_names(name, assume):
    recipe, rng = find_learner(name).given(Prior.of(None, assume)), Random(0)
    for bounds in (Bounds(5, 2), Bounds(4, 2, scene=True), Bounds(4, 1, candidates=2)):
        data, hidden = bounds.data(), {w: Nameless() for w in "abcde"}
        for text in (rng.sample(data, rng.randint(1, 4)) for _ in range(10)):
            blind = [replace(d, sentence=tuple(map(hidden.get, d.sentence))) for d in text]
            seeing, nameless = (recipe.trained(each).belief() for each in (text, blind))
            assert {hidden[w]: entry for w, entry in seeing.entries.items()} == nameless.entries


@pytest.mark.slow
def test_algorithm_2_is_exact_over_four_morphemes():
    found = every_text("algorithm2", "exact", Bounds(morphemes=4))
    # The whole graph has as many.
    assert (found.outcome, found.states) == ("proved", 26_606)
