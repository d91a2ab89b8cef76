"""How often a learner fails on a study that logic can solve."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from lexground.formal.corpus import Datum
from lexground.formal.learners.protocol import belief_of
from lexground.formal.learners.recipe import Recipe
from lexground.formal.multiset import Multiset
from lexground.runtime.sweep import Sweep
from lexground.verification.designs.study import Study

# How often the learner hears the whole set.
_PASSES = 10
# A random learner is tried briefly on each candidate, and at length on the one that is chosen. The
# long trial has seeds of its own, so that the choice does not flatter its rate.
_FEW_RUNS = 20
_MANY_RUNS = 200
_DATA_IN_MANY_RUNS = 100_000


@dataclass(frozen=True)
class Defeat:
    """In the share `rate` of `runs`, the learner got some morpheme wrong or left it open.

    `rates` gives that share for each morpheme that was ever missed, the likeliest first. A learner
    that is not random has one run.
    """

    rate: float
    runs: int
    rates: dict[str, float] = field(repr=False)


@dataclass(frozen=True)
class Opponent:
    """The learner to defeat, and the sweep that runs it."""

    learner: Recipe
    seed: int
    sweep: Sweep

    def screened(self, study: Study) -> Defeat:
        """Return a first estimate. A learner that takes no seed is random if its runs differ."""
        if not self.learner.seeded:
            first, *others = self._runs(study, [self.seed] * 3)
            if all(first == other for other in others):
                return _summed([first])
        return _summed(self._runs(study, range(self.seed, self.seed + _FEW_RUNS)))

    def measured(self, study: Study) -> Defeat:
        """Return the rates over many seeds that `screened` did not use."""
        runs = max(_FEW_RUNS, min(_MANY_RUNS, _DATA_IN_MANY_RUNS // (_PASSES * len(study.spoken))))
        first = self.seed + _FEW_RUNS
        return _summed(self._runs(study, range(first, first + runs)))

    def _runs(self, study: Study, seeds: Sequence[int]) -> list[list[str]]:
        # They are one task, or else each would get a fresh copy of a generator that they share.
        (runs,) = self.sweep.map(partial(_missed_in_each, self.learner, study), [seeds])
        return list(runs)


def sweep_for(*learners: Recipe | None) -> Sweep:
    """Return a sweep that can kill a user's learner at its deadline.

    That takes worker processes, which the built-in learners can do without, since they never hang.
    """
    own = [learner for learner in learners if learner and not learner.built_in]
    return Sweep(deadline=own[0].deadline) if own else Sweep()


def _summed(runs: list[list[str]]) -> Defeat:
    misses = Counter(w for missed in runs for w in missed).most_common()
    rates = {w: times / len(runs) for w, times in misses}
    return Defeat(sum(map(bool, runs)) / len(runs), len(runs), rates)


def _missed_in_each(recipe: Recipe, study: Study, seeds: Sequence[int]) -> list[list[str]]:
    text = list(study.corpus()) * _PASSES
    return [_missed(recipe, study, text, seed) for seed in seeds]


def _missed(recipe: Recipe, study: Study, text: list[Datum], seed: int) -> list[str]:
    with recipe.blamed():
        learner = recipe(seed)
        for datum in text:
            recipe.deadline.check()
            learner.observe(datum)
        belief = belief_of(learner)
        # A learner that ran out of effort may know more than it reports.
        if not belief.tight:
            return []
        conjecture = belief.conjecture
    pairs = zip(study.words, study.objects, strict=True)
    return [w for w, z in pairs if conjecture.get(w) != Multiset([z])]
