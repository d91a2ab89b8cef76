"""One learner on one order of a corpus."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from lexground.formal.corpus import Corpus, Datum
from lexground.formal.learners.protocol import Belief, Bounded, Learner, belief_of
from lexground.formal.lexicon import Entry
from lexground.formal.meaning_map import MeaningMap
from lexground.runtime.deadline import Deadline
from lexground.runtime.result import HIDDEN
from lexground.verification.learning.lookup import Recipe
from lexground.verification.learning.scoring import (
    Ceiling,
    Score,
    Scorecard,
    Threshold,
    Truth,
    Verdict,
    spaced,
)

MAPS_TRACED = 12


@dataclass(frozen=True)
class TraceStep:
    """A datum and Lex after it. `maps` is None for bounds, and for a Lex too long to list."""

    datum: Datum
    maps: tuple[MeaningMap, ...] | None
    changed: Mapping[str, Entry]


@dataclass(frozen=True)
class Run:
    """A learner's scores along one order, and its last verdicts and conjecture.

    `empty` says that it ended with no map at all. Unless `tight`, it ran out of effort at some
    point of the curve, and may have reported less than it could know. `thresholds` matches its
    last strengths with the gold lexicon, if there is one.
    """

    learner: str
    order: int
    seed: int | None
    empty: bool
    tight: bool
    curve: tuple[Score, ...] = field(repr=False)
    thresholds: tuple[Threshold, ...] = field(repr=False)
    verdicts: Mapping[str, Verdict] = field(repr=False)
    conjecture: MeaningMap = field(repr=False)
    trace: tuple[TraceStep, ...] = field(repr=False)
    replay: Callable[[], Learner] | None = field(
        default=None, repr=False, compare=False, metadata=HIDDEN
    )

    @cached_property
    def trained(self) -> Learner:
        """The learner after the last datum.

        The run may have been made in another process, so it is repeated here, with the same seed.
        """
        assert self.replay, "learn gives each run its replay"
        return self.replay()


class RunPlan(NamedTuple):
    """What differs from run to run. A learner that takes no seed has None."""

    recipe: Recipe
    order: int
    seed: int | None
    ceiling: Ceiling | None


@dataclass(frozen=True)
class Experiment:
    """What all runs share. Calling it makes one run."""

    corpus: Corpus
    truth: Truth
    prefixes: int
    trace: bool
    seed: int
    deadline: Deadline

    def __call__(self, plan: RunPlan) -> Run:
        with plan.recipe.blamed():
            return self._run(plan)

    def _run(self, plan: RunPlan) -> Run:
        learner = plan.recipe(plan.seed or 0)
        scored = set(spaced(len(self.corpus), self.prefixes))
        card = Scorecard(self.truth, plan.ceiling)
        curve, steps, tight, belief = [], [], True, Belief.guess({})
        for length, datum in enumerate(ordered(self.corpus, self.seed, plan.order), 1):
            self.deadline.check()
            learner.observe(datum)
            traced = self.trace and length <= self.prefixes
            if traced or length in scored:
                before, belief = belief, belief_of(learner)
                tight &= belief.tight
                if traced:
                    steps.append(_step(datum, before, belief))
                if length in scored:
                    curve.append(card.score(belief, length))
        return Run(
            plan.recipe.name,
            plan.order,
            plan.seed,
            belief.empty,
            tight,
            tuple(curve),
            self.truth.thresholds(belief.strengths) if self.truth.gold else (),
            card.verdicts,
            MeaningMap(belief.conjecture),
            tuple(steps),
        )


def ordered(corpus: Corpus, seed: int, order: int) -> Corpus:
    """Return the data as they stand for order 0, and shuffled for any other."""
    if not order:
        return corpus
    return corpus.take(np.random.default_rng([seed, order]).permutation(len(corpus)))


def replayed(recipe: Recipe, corpus: Corpus, seed: int, run: Run) -> Learner:
    """Return the learner of a run, trained afresh. `seed` is that of the shuffles."""
    return recipe.trained(ordered(corpus, seed, run.order), run.seed or 0)


def _step(datum: Datum, before: Belief, belief: Belief) -> TraceStep:
    maps = None
    if belief.tight and not isinstance(belief, Bounded):
        first = tuple(islice(belief, MAPS_TRACED + 1))
        maps = first if len(first) <= MAPS_TRACED else None
    changed = {w: entry for w, entry in belief.entries.items() if entry != before.entries.get(w)}
    return TraceStep(datum, maps, changed)
