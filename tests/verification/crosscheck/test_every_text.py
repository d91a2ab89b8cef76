"""Proofs over every text, against published results, planted bugs and plain enumeration."""

import os
import shlex
import time
from functools import cache, partial
from itertools import combinations, product
from pathlib import Path
from random import Random

import pytest

from lexground import Belief, Corpus, InputError, MeaningMap, crosscheck
from lexground.formal.corpus import Datum
from lexground.runtime.deadline import Deadline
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


def test_the_example_that_overlooks_its_500th_datum_is_refuted():
    learner = f"{Path(__file__).parents[3] / 'examples' / 'learner_counting.py'}:Counting"
    failure = every_text(learner, "exact", Bounds(morphemes=1, sememes=1, length=1)).failure
    assert (failure.property, len(failure.text)) == ("exact", 500)


@pytest.mark.parametrize(
    ("learner", "length"),
    [(planted.SetsOfSememes, 1), (planted.IgnoresContradictions, 1), (planted.Restarts, 2)],
)
def test_a_failure_is_a_shortest_text(learner, length):
    failure = every_text(learner).failure
    assert (failure.property, len(failure.text), failure.minimal) == ("exact", length, True)


def taught(learner, text):
    learner = learner()
    for datum in text:
        learner.observe(datum)
    return learner


def test_out_of_time_is_no_proof(cli):
    run = cli("crosscheck", "algorithm2", "--every-text", "--timeout", 0, "--json")
    assert (run.exit, run.json["every_text"]["outcome"], run.json["cause"]) == (
        3,
        "undecided",
        "time",
    )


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

    assert crosscheck(KilledOnce, every_text=True, trust_state=True, morphemes=1, sememes=1).passed


DATA = [*Corpus.from_pairs([("a", "X"), ("a a", "X X"), ("a", "")])]
BELIEFS = [[{"a": "X"}], [{"a": ""}], [{"a": "X"}, {"a": ""}], []]


class Automaton:
    def __init__(self, moves, beliefs):
        self.moves, self.beliefs, self.q = moves, beliefs, 0

    def observe(self, datum):
        self.q = self.moves[self.q][DATA.index(datum)]

    def belief(self):
        return Belief.maps(BELIEFS[self.beliefs[self.q]])


def texts(data, longest):
    return (text for n in range(1, longest + 1) for text in product(data, repeat=n))


@cache
def fitting(data):
    return all_maps(Corpus.from_data(data))


def test_random_machines_are_judged_as_plain_enumeration_judges_them():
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
