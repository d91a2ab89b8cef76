"""A proof on every text derives the learner's state, and trusts nothing that it cannot see."""

import inspect
import logging
import math
from collections import Counter, namedtuple
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import islice
from operator import itemgetter
from random import Random
from typing import NamedTuple

import numpy as np
import pytest

from lexground import Belief, InputError, Multiset, crosscheck
from lexground.claims import claim, on_every_text, prove
from lexground.formal.learners.factored.learner import Algorithm2
from lexground.formal.lexicon import Prior
from lexground.runtime.deadline import Deadline
from lexground.verification.crosscheck.every_text import decide
from lexground.verification.crosscheck.every_text.alphabet import Bounds
from lexground.verification.crosscheck.every_text.decide import Exploration, every_text
from lexground.verification.crosscheck.every_text.machine import Machine
from lexground.verification.crosscheck.snapshot import Snapshot
from lexground.verification.learning.lookup import LEARNERS, find_learner
from tests.verification.crosscheck import hurried, planted
from tests.verification.crosscheck.hurried import Base

SMALL = Bounds(morphemes=2, sememes=1)


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr(decide, "_STEPS_TO_SHORTEN", 100)
    monkeypatch.setattr(decide, "_STEPS_TO_REFUTE", 1500)


@pytest.mark.parametrize("learner", hurried.REFUTED)
def test_a_fault_that_state_leaves_out_is_refuted(learner):
    found = every_text(learner, "sound", SMALL)
    assert found.outcome == "refuted" and found.failure.property in ("sound", "state")


@pytest.mark.parametrize(("learner", "name"), hurried.UNDECIDED.items())
def test_what_cannot_be_seen_into_is_undecided_and_named(learner, name):
    found = every_text(learner, "sound", SMALL)
    assert (found.outcome, found.cause) == ("undecided", "opaque") and name in found.obstacle()


@pytest.mark.parametrize(("retention", "length"), [(0.9, 45), (0.8, 22), (0.7, 14), (0.5, 8)])
def test_a_fading_trace_is_refuted_where_it_fades(retention, length):
    failure = every_text(partial(hurried.Fades, retention), "sound", SMALL).failure
    assert len(failure.text) == length


def test_a_claim_refutes_it_too():
    def sound():
        return on_every_text(partial(hurried.Fades, retention=0.5), "sound")

    assert prove(claim(sound, morphemes=2, sememes=1)).claims[0].outcome == "refuted"


@pytest.mark.slow
def test_so_does_the_command(cli):
    call = ["--every-text", "--morphemes", 2, "--sememes", 1, "--require", "sound"]
    run = cli("crosscheck", f"{hurried.__file__}:Fades:retention=0.5", *call)
    assert run.exit == 1 and "it is not sound" in run.out


def test_a_class_that_names_no_module_is_still_looked_into():
    names = {"Base": Base, "Multiset": Multiset}
    exec(inspect.getsource(hurried.CountsOnItsClass), names)
    assert every_text(names["CountsOnItsClass"], "sound", SMALL).outcome != "proved"


def test_shared_state_is_left_as_it_was_found():
    every_text(hurried.CountsInAGlobal, "sound", SMALL)
    assert hurried.HEARD == 0


class Mode(Enum):
    STRICT = 1


class Note(NamedTuple):
    size: int


@dataclass(frozen=True)
class Settings:
    mode: Mode = Mode.STRICT
    share: Fraction = Fraction(1, 2)


@cache
def meet(first, second):
    return first & second


@lru_cache(maxsize=4)
def words(datum):
    return tuple(sorted(Counter(datum.sentence).items(), key=itemgetter(0)))


class Ordinary(Base):
    """Sound, and written with everything that a proof should see through."""

    log, settings = logging.getLogger(__name__), Settings()
    Pair = namedtuple("Pair", "w copies")

    def __init__(self):
        super().__init__()
        self.last, self.seen, self.flags = Note(0), set(), np.zeros(2)

    @property
    def limit(self):
        return math.inf if self.settings.mode is Mode.STRICT else 0

    def observe(self, datum):
        self.log.debug("heard %s", datum)
        assert len(datum.sentence) < self.limit
        for w, _ in map(self.Pair._make, words(datum)):
            self.P[w] = meet(self.P.get(w, datum.meaning), datum.meaning)
            self.seen.add(w)
        self.last, self.flags[0] = Note(len(self.P)), np.sum([len(self.seen)])


class CachesItsBelief(Base):
    believed = None

    def slips(self, datum):
        self.believed = None

    def belief(self):
        self.believed = self.believed or super().belief()
        return self.believed


class DrawsOnce(Base):
    def __init__(self, seed):
        super().__init__()
        self.rate = Random(seed).random()


@pytest.mark.parametrize("learner", [Base, Ordinary, CachesItsBelief, DrawsOnce, planted.Rules])
def test_a_sound_learner_is_proved_with_no_state(learner):
    found = every_text(learner, "sound", SMALL)
    assert (found.outcome, found.unseen) == ("proved", ())


def test_a_subclass_of_a_built_in_learner_does_not_inherit_trust():
    class Late(Algorithm2):
        heard = 0

        def observe(self, datum):
            self.heard += 1
            if self.heard != 30:
                super().observe(datum)

    assert len(every_text(Late, "exact", Bounds(1, 1)).failure.text) == 30


class Counts(Base):
    heard = 0

    def slips(self, datum):
        self.heard += 1


def test_a_learner_that_keeps_its_assumptions_is_proved():
    class Assumes(Base):
        def __init__(self, assume):
            super().__init__()
            self.prior = Prior.of(None, assume)

    recipe = find_learner(Assumes).given(Prior.of(None, ["single"]))
    assert Exploration(recipe, SMALL, 0).decide("sound", Deadline()).outcome == "proved"


def test_a_state_that_grows_for_ever_is_named():
    found = Exploration(find_learner(Counts), SMALL, 0).decide("sound", Deadline(), steps=2000)
    assert (found.outcome, found.growing) == ("undecided", ("heard",)) and found.covered >= 3


def test_a_trusted_state_at_best_holds(cli):
    assert every_text(Counts, "sound", SMALL, trust_state=True).outcome == "holds"
    call = ["--every-text", "--trust-state", "--morphemes", 1, "--require", "sound"]
    run = cli("crosscheck", f"{hurried.__file__}:Fades", *call)
    assert run.exit == 0 and run.out.startswith("Holds") and "proved" not in run.out.lower()
    assert "state()" in run.out.splitlines()[0]


class HidesEverything(Base):
    def state(self):
        return 0


class Unhashable(Base):
    def state(self):
        return self.P


def test_a_trusted_state_must_exist_and_fit_the_beliefs():
    assert every_text(HidesEverything, "sound", trust_state=True).failure.property == "state"
    assert "must be hashable" in every_text(Unhashable, trust_state=True).failure.reason
    with pytest.raises(InputError, match=r"state\(\)"):
        every_text(planted.Rules, trust_state=True)
    with pytest.raises(InputError, match="trust-state"):
        crosscheck(Base, trust_state=True)


DECLARING = [name for name in LEARNERS if hasattr(find_learner(name).definition, "state")]
SETTINGS = [
    (SMALL, ()),
    (Bounds(2, 1, scene=True), ()),
    (Bounds(2, 1, candidates=2), ()),
    (Bounds(3, 2), ()),
    *((Bounds(3, 2), [each]) for each in ("one-to-one", "exclusive", "nonempty", "single")),
    (Bounds(3, 2, scene=True), ["one-to-one"]),
]


@pytest.mark.parametrize(
    ("bounds", "assume", "states"),
    [
        (SMALL, (), 40),
        *(pytest.param(*each, 300, marks=pytest.mark.slow) for each in SETTINGS),
    ],
)
@pytest.mark.parametrize("name", DECLARING)
def test_a_built_in_state_agrees_with_the_derived_one(name, bounds, assume, states):
    """Derived states that declare the same state believe the same, and go on to do so."""
    bounded = {"skip-large": ":n=2", "keep-first": ":n=2", "skip-unknown": ":n=1"}
    recipe = find_learner(name + bounded.get(name, "")).given(Prior.of(None, assume))
    data = bounds.data()
    machine = Machine(recipe, 0, data, lambda *_: None, trust_state=False)
    machine.declared = False
    machine.start()

    @cache
    def declared(q):
        return recipe.trained(machine.text(machine.path(q))).state()

    behaviours, reached = {}, [0]
    for q in islice(reached, states):
        following = [machine.after(q, d) for d in range(len(data))]
        reached += sorted(set(following) - set(reached))
        behaviour = machine.value(q), list(map(declared, following))
        assert behaviours.setdefault(declared(q), behaviour) == behaviour
    assert len(behaviours) < len(reached) and not machine.unseen


def test_keys_tell_order_aliasing_and_types_apart():
    row = []
    things = [{"a": 1, "b": 2}, {"b": 2, "a": 1}, [row, row], [[], []], [1], [1.0], [True], (1,)]
    assert len({Snapshot(thing).key for thing in things}) == len(things)
    assert Snapshot([{"a": Multiset("X")}]).key == Snapshot([{"a": Multiset("X")}]).key


def test_restoring_undoes_every_change_in_place():
    learner = Ordinary()
    learner.rng, learner.believed = Random(0), Belief.bounds({"a": "X"})
    before = Snapshot(learner)
    learner.observe(SMALL.data()[1])
    learner.rng.random()
    del learner.believed
    assert Snapshot(learner).key != before.key and before.changed()
    before.restore()
    assert Snapshot(learner).key == before.key and not before.changed()
