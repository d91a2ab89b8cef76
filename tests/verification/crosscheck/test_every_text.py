"""Proofs over every text, against published results, planted bugs and plain enumeration."""

import os
import shlex
import time
from functools import cache, partial
from itertools import combinations, product
from random import Random

import pytest

from lexground import Belief, Corpus, InputError, MeaningMap, crosscheck
from lexground.commands.crosscheck import sections
from lexground.formal.corpus import Datum
from lexground.runtime.deadline import Cause, Deadline
from lexground.verification.crosscheck.crosscheck import Crosscheck
from lexground.verification.crosscheck.every_text.alphabet import Bounds
from lexground.verification.crosscheck.every_text.decide import Exploration, every_text, identifies
from lexground.verification.crosscheck.failure import PROPERTIES
from lexground.verification.learning.lookup import find_learner
from tests.brute import all_maps
from tests.verification.crosscheck import planted
from tests.verification.crosscheck.planted import Listing, LosesAMap, SkipsOneDatum

SMALL = Bounds(morphemes=2, sememes=1)
MU = MeaningMap({"w1": "A", "w2": "B", "w3": "C", "w4": "D"})
EXAMPLE_1 = [(s, MU(s)) for s in ["w1 w2", "w1 w3", "w1 w4", "w3 w4"]]


@pytest.mark.slow
@pytest.mark.parametrize("learner", ["algorithm2-literal", "algorithm2"])
def test_algorithm_2_is_proved_at_the_default_bounds(cli, learner):
    run = cli("crosscheck", learner, "--every-text", "--json")
    assert run.exit == 0 and run.json["every_text"]["outcome"] == "proved"
    assert all(run.json["properties"].values()) and run.json["bounds"]["morphemes"] == 3


@pytest.mark.parametrize(
    ("learner", "proved"),
    [
        ("algorithm1", {"sound", "order-independent"}),
        pytest.param("algorithm2-literal", set(PROPERTIES), marks=pytest.mark.slow),
        ("algorithm2", set(PROPERTIES)),
        ("skip-unknown:n=1", {"sound"}),
        pytest.param("skip-large:n=2", {"sound", "order-independent"}, marks=pytest.mark.slow),
        pytest.param("keep-first:n=2", {"order-independent"}, marks=pytest.mark.slow),
        pytest.param("siskind", {"sound", "convergent"}, marks=pytest.mark.slow),
    ],
)
def test_what_each_learner_keeps_over_two_morphemes(learner, proved):
    exploration = Exploration(find_learner(learner), SMALL, 0)
    outcomes = {name: exploration.decide(name, Deadline()).outcome for name in PROPERTIES}
    assert outcomes == {name: "proved" if name in proved else "refuted" for name in PROPERTIES}


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"scene": True}, {"candidates": 2}, {"assume": "one-to-one"}])
def test_algorithm_2_is_proved_with_scenes_candidates_and_assumptions(options):
    sememes = 2 if "assume" in options else 1
    assert crosscheck("algorithm2", every_text=True, morphemes=2, sememes=sememes, **options).passed


def test_example_1_defeats_algorithm_1_by_a_loop(cli, tmp_path):
    language = Corpus.from_pairs(EXAMPLE_1)
    assert set(identifies("algorithm1", language, MU).failure.loop) == set(language)
    assert identifies("algorithm2-literal", language, MU).outcome == "proved"
    (tmp_path / "s.tsv").write_text("w1 w2\tA B\nw1 w3\tA C\nw1 w4\tA D\nw3 w4\tC D\n")
    run = cli("crosscheck", "algorithm1", "s.tsv", "--every-text", "--require", "convergent")
    assert run.exit == 1 and "repeated for ever" in run.out
    replay = shlex.split(run.out.partition("To replay it:\n")[2].splitlines()[0])
    assert cli(*replay[1:], "--json").json["failures"][0]["loop"]


def test_a_datum_that_never_recurs_counts_only_on_request():
    assert every_text("siskind", "convergent", SMALL).outcome == "proved"
    failure = every_text("siskind", "convergent", SMALL, recurring=False).failure
    assert set(failure.text) - set(failure.loop)


@pytest.mark.slow
@pytest.mark.parametrize("learner", [SkipsOneDatum, LosesAMap])
def test_a_bug_at_the_500th_datum_is_refuted(learner):
    result = crosscheck(partial(learner, 500), every_text=True, timeout=None)
    assert result.every_text.outcome == "refuted" and len(result.failures[0].text) == 500


@pytest.mark.parametrize(
    ("learner", "length"),
    [(planted.SetsOfSememes, 1), (planted.IgnoresContradictions, 1), (planted.Restarts, 2)],
)
def test_a_failure_is_a_shortest_text(learner, length):
    failure = every_text(learner).failure
    assert (failure.property, len(failure.text), failure.minimal) == ("exact", length, True)


class HidesItsCount(SkipsOneDatum):
    state = Listing.state


class HidesItsLoss(LosesAMap):
    state = Listing.state


class HidesEverything(Listing):
    def state(self):
        return 0


class HidesTheLastDatum(Listing):
    """Loses its maps when one datum comes three times running."""

    recent = ()

    def observe(self, datum):
        self.recent = (*self.recent[-2:], datum)
        super().observe(datum)
        if self.recent == (datum,) * 3:
            self.lex = []


class HidesInAClosure(Listing):
    def __init__(self):
        super().__init__()
        heard = []
        self.late = lambda datum: heard.append(datum) or len(heard) > 20

    def observe(self, datum):
        if not self.late(datum):
            super().observe(datum)


class KeepsOneMapLate(HidesItsCount):
    """The fault shows only if several maps are still left by then."""

    def observe(self, datum):
        self.count += 1
        Listing.observe(self, datum)
        if self.count == self.n:
            del self.lex[1:]


class RefusesLateWords(HidesItsCount):
    def observe(self, datum):
        self.count += 1
        if self.count < self.n or all(w in h for h in self.lex for w in datum.bag):
            Listing.observe(self, datum)


class CountsItsMaps(Listing):
    def state(self):
        return len(self.lex), frozenset(self.lex[0] if self.lex else ())


@pytest.mark.parametrize(
    "learner",
    [
        partial(HidesItsCount, 7),
        partial(KeepsOneMapLate, 500),
        partial(RefusesLateWords, 100),
        *(
            pytest.param(partial(learner, n), marks=pytest.mark.slow)
            for learner in (HidesItsCount, HidesItsLoss, KeepsOneMapLate, RefusesLateWords)
            for n in (1000, 5000)
        ),
        HidesEverything,
        HidesTheLastDatum,
        HidesInAClosure,
        CountsItsMaps,
    ],
)
def test_a_state_that_leaves_something_out_is_exposed(learner):
    found = every_text(learner, "exact", SMALL)
    assert (found.outcome, found.failure.property) == ("refuted", "state")
    ends = [taught(learner, text) for text in (found.failure.text, found.failure.other)]
    assert ends[0].state() != ends[1].state() or set(ends[0].belief()) != set(ends[1].belief())


def test_a_proof_names_the_attributes_that_the_state_leaves_out():
    result = crosscheck(partial(HidesItsCount, 0), every_text=True, morphemes=1, sememes=1)
    assert result.passed and result.every_text.left_out == ("count",)
    assert "leaves out (count) ever matters" in next(sections(result)).headline
    assert every_text(Listing, over=Bounds(1, 1)).left_out == ()


def taught(learner, text):
    learner = learner()
    for datum in text:
        learner.observe(datum)
    return learner


class Counts(SkipsOneDatum):
    def __init__(self):
        super().__init__(n=0)


def test_a_graph_that_never_closes_is_undecided_and_says_how_far_it_got():
    found = Exploration(find_learner(Counts), SMALL, 0).decide("exact", Deadline(), steps=2000)
    assert (found.outcome, found.cause) == ("undecided", Cause.EFFORT) and found.covered >= 3
    result = Crosscheck("L", None, ("exact",), {}, (), every_text=found, cause=found.cause)
    assert "if its state() is complete" in next(sections(result)).headline


def test_out_of_time_is_no_proof(cli):
    run = cli("crosscheck", "algorithm2", "--every-text", "--timeout", 0, "--json")
    assert (run.exit, run.json["every_text"]["outcome"], run.json["cause"]) == (
        3,
        "undecided",
        "time",
    )


def test_a_learner_needs_a_state():
    with pytest.raises(InputError, match=r"state\(\)"):
        crosscheck(planted.Rules, every_text=True)


class Unhashable(Listing):
    def state(self):
        return self.lex


def test_an_exception_is_a_crash():
    assert "state() must be hashable" in every_text(Unhashable).failure.reason


@pytest.mark.slow
def test_a_hang_is_a_crash_with_its_text():
    class Hangs(Listing):
        def observe(self, datum):
            time.sleep(1000 * (datum.sentence == ("b", "a")))
            super().observe(datum)

    (failure,) = crosscheck(Hangs, every_text=True, patience=2).failures
    assert "hangs" in failure.reason and failure.text[-1].sentence == ("b", "a")


def test_a_process_that_is_lost_once_is_no_fault_of_the_learner(tmp_path):
    class KilledOnce(Listing):
        def observe(self, datum):
            if not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os._exit(1)
            super().observe(datum)

    assert crosscheck(KilledOnce, every_text=True, morphemes=1, sememes=1).passed


DATA = [*Corpus.from_pairs([("a", "X"), ("a a", "X X"), ("a", "")])]
BELIEFS = [[{"a": "X"}], [{"a": ""}], [{"a": "X"}, {"a": ""}], []]


class Automaton:
    def __init__(self, moves, beliefs):
        self.moves, self.beliefs, self.q = moves, beliefs, 0

    def observe(self, datum):
        self.q = self.moves[self.q][DATA.index(datum)]

    def belief(self):
        return Belief.maps(BELIEFS[self.beliefs[self.q]])

    def state(self):
        return self.q


def texts(data, longest):
    return (text for n in range(1, longest + 1) for text in product(data, repeat=n))


@cache
def fitting(data):
    return all_maps(Corpus.from_data(data))


def test_random_machines_are_judged_as_plain_enumeration_judges_them(monkeypatch):
    monkeypatch.setattr("lexground.verification.crosscheck.every_text.decide.THOROUGH", {})
    rng, outcomes = Random(0), set()
    for _ in range(60):
        moves = [
            [rng.choice([0, 1, 1, 2]), rng.choice([1, 1, 2]), rng.choice([0, 2, 2])] for _ in "abc"
        ]
        learner = partial(Automaton, moves, [2, *(rng.choice([q, q, q, 2, 3]) for q in (0, 1))])
        belief = cache(lambda text, learner=learner: frozenset(taught(learner, text).belief()))

        def wrong(text, language):
            return belief(text) != fitting(frozenset(language))  # noqa: B023

        unsound = [t for t in texts(DATA, 4) if not fitting(frozenset(t)) <= belief(t)]
        unordered = [
            t for t in texts(DATA, 4) if belief(t) != belief(tuple(sorted(t, key=DATA.index)))
        ]
        # With three states, every cycle is reached within three turns of a loop.
        looping = any(
            wrong(prefix + loop * turns, language)
            for size in (1, 2)
            for language in combinations(DATA, size)
            if fitting(frozenset(language))
            for prefix in [(), *texts(language, 2)]
            for loop in texts(language, 4)
            if set(loop) == set(language)
            for turns in (3, 4, 5)
        )
        for name, failing in (("sound", unsound), ("order-independent", unordered)):
            failure = every_text(learner, name, DATA).failure
            assert (failure and len(failure.text)) == (len(failing[0]) if failing else None)
            outcomes.add((name, bool(failure)))
        failure = every_text(learner, "convergent", DATA).failure
        assert bool(failure) == looping
        assert not failure or (
            set(failure.text) <= set(failure.loop)
            and wrong(failure.text + failure.loop * 7, failure.loop)
        )
        outcomes.add(("convergent", looping))
    assert len(outcomes) == 6


def test_data_without_a_language_are_refused():
    for data in (DATA, [], [Datum(("a",), ())]):
        with pytest.raises(InputError):
            identifies("algorithm1", data)
