"""How far an experiment sets one learner apart from another, and with how many subjects it shows.

Subjects learn as the `truth` does, with the parameters that it was given. The `rival` may take any
parameters in its ranges, and any rate of lapses, to mimic them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexground.formal.learners.recipe import Recipe
from lexground.runtime.arrays import Floats, Ints
from lexground.runtime.errors import InputError
from lexground.statistical.responses.answers import Answers
from lexground.statistical.responses.baselines import BASELINES, predictors, regressed, spread
from lexground.statistical.responses.estimation import Estimator
from lexground.statistical.responses.items import Items
from lexground.statistical.responses.likelihood import LAPSES, Observed, lapsed, log_chances
from lexground.statistical.responses.resampling import Errors
from lexground.statistical.responses.simulation import simulate, vectorised

EXPERIMENTS = 400
# The data are then 20 times likelier under one learner, allowing for the number of parameters.
CLEAR_AIC = 6
# The runs of a random learner at each point of a fit, on each design that is tried, and when the
# chosen one is measured. With fewer, a search finds the designs on which the runs are noisiest.
_FEW_RUNS, _RUNS, _MANY_RUNS = 24, 120, 600
# How many of the rival's best points so far each design is tried against.
_MIMICS, _MIMICS_IF_VECTORISED = 2, 48
# A simulated experiment is fitted by the best of many points. Those of a sample of the ranges are
# joined by copies of it that are shrunk by these factors, around the best fit to the truth itself.
_SHRUNK = (0.5, 0.15)
_POINTS_IF_RANDOM = 3
_CANDIDATES = 1500


@dataclass
class Contest:
    """Scores designs quickly, against the points at which the rival mimicked earlier ones best."""

    truth: Recipe
    rival: Recipe
    seed: int
    _mimics: list[Floats] = field(default_factory=list)

    @property
    def passes(self) -> int:
        """How many times a learner goes through the trials to score one design."""
        rivals = _RUNS if self.rival.seeded else 1 if vectorised(self.rival) else _MIMICS
        return rivals + (_RUNS if self.truth.seeded else 1)

    def refit(self, items: Items) -> None:
        """Let the rival adapt to this design."""
        if self.rival.ranges:
            answers = _expected(items)
            chances = _subjects(self.truth, answers, _RUNS, self.seed).mean(axis=0)
            best = _best_fit(Estimator(self.rival, _FEW_RUNS, self.seed), answers, chances)
            # It must be able to follow a small change of the design.
            steps = np.vstack([np.eye(len(best)), -np.eye(len(best))]) * _SHRUNK[-1] / 2
            near = list((best + steps).clip(0, 1)) if vectorised(self.rival) else []
            kept = _MIMICS_IF_VECTORISED if vectorised(self.rival) else _MIMICS
            self._mimics = [best, *near, *self._mimics][: 1 if self.rival.seeded else kept]

    def gap(self, items: Items, *, afresh: bool = False) -> float:
        """Return the truth's lead in log-likelihood, in standard deviations for one subject.

        It is the least of those over the rival's best mimic and over the baselines. If `afresh`,
        a random learner makes more runs, and not those that the designs were tried with.
        """
        answers = _expected(items)
        runs, seed = (_MANY_RUNS, self.seed + 2) if afresh else (_RUNS, self.seed)
        truth = _subjects(self.truth, answers, runs, seed).mean(axis=0)
        points = np.array(self._mimics) if self._mimics else np.empty((1, 0))
        mimics = _candidates(Estimator(self.rival, runs, seed), points, answers)
        others = [mimics[:, (truth @ log_chances(mimics)).argmax()]]
        rows, ones = predictors(answers), np.ones(len(answers.right))
        for width in BASELINES.values():
            accuracy, _ = regressed(rows[:, :width], ones, truth[answers.right], rows[:, :width])
            others.append(spread(answers, accuracy))
        # An answer that is ruled out counts for little, since any real fit allows for lapses.
        ratios = np.log(lapsed(np.array([truth, *others]), answers.guess, LAPSES[1]))
        gaps = []
        for ratio in ratios[0] - ratios[1:]:
            means = np.bincount(answers.item, truth * ratio)
            variance = max(truth @ ratio**2 - means @ means, 1e-12)
            gaps.append(float(means.sum() / np.sqrt(variance)))
        return min(gaps)


class Power(NamedTuple):
    """For each number of subjects, the share of simulated experiments with each of two outcomes.

    The learners are told `apart` if, with both fitted, the truth has the lower AIC by more than 6.
    That it is the `winner` of `compare` takes more: its lead must hold from subject to subject, and
    over the baselines too.
    """

    apart: dict[int, float]
    winner: dict[int, float]


def power(truth: Recipe, rival: Recipe, items: Items, sizes: Sequence[int], seed: int) -> Power:
    """Simulate experiments with each number of subjects, and analyse them as `compare` would.

    The subjects take the conditions of `items` in turn. If the truth has a rate of lapses, each
    subject has one of its own, with that mean.
    """
    answers, rng = _expected(items), np.random.default_rng(seed % 2**64)
    runs = _subjects(replace(truth, lapse=0.0), answers, _MANY_RUNS, seed)
    average = lapsed(runs.mean(axis=0), answers.guess, truth.lapse or 0.0)
    # In the analysis, nobody knows the truth's parameters.
    free = {k: v for k, v in truth.parameters.items() if k not in _declared(truth)}
    models = [replace(truth, parameters=free, lapse=None), rival]
    tables = [_Table.of(recipe, answers, average, seed) for recipe in models]
    rows, found = predictors(answers), Power({}, {})
    for size in sizes:
        apart = wins = 0
        for _ in truth.deadline.checking(range(EXPERIMENTS)):
            chosen, units = _experiment(answers, runs, truth.lapse or 0.0, size, rng)
            own, other = (table.errors(chosen) for table in tables)
            apart += 2 * float((other.charged - own.charged).sum()) > CLEAR_AIC
            wins += own.leads(other, units) and all(
                own.leads(errors, units) for errors in _baselines(answers, rows, chosen)
            )
        found.apart[size], found.winner[size] = apart / EXPERIMENTS, wins / EXPERIMENTS
    return found


@dataclass(frozen=True)
class _Table:
    """The outcomes × candidates log-chances of a learner with so many free `parameters`."""

    logs: NDArray[np.float32]
    parameters: int

    @classmethod
    def of(cls, recipe: Recipe, answers: Answers, truth: Floats, seed: int) -> "_Table":
        points = np.empty((1, 0))
        if recipe.ranges:
            estimator = Estimator(recipe, _FEW_RUNS, seed)
            best, sample = _best_fit(estimator, answers, truth), np.vstack(estimator.sample())
            wide = [] if recipe.seeded else [sample]
            sample = sample[: _POINTS_IF_RANDOM if recipe.seeded else len(sample) // 2]
            near = [(best + (sample - 0.5) * factor).clip(0, 1) for factor in _SHRUNK]
            points = np.vstack([best, *near, *wide])
        logs = log_chances(_candidates(Estimator(recipe, _MANY_RUNS, seed), points, answers))
        # Those that fit the truth worst would be the best fit to no experiment.
        kept = np.argsort(-truth @ logs)[:_CANDIDATES]
        return cls(logs[:, kept].astype(np.float32), len(recipe.ranges) + (recipe.lapse is None))

    def errors(self, chosen: Ints) -> Errors:
        counts = np.bincount(chosen, minlength=len(self.logs)).astype(np.float32)
        best = self.logs[chosen, (counts @ self.logs).argmax()].astype(float)
        return Errors.of(-best, self.parameters, by_likelihood=True)


def _declared(recipe: Recipe) -> set[str]:
    return set(getattr(recipe.definition, "ranges", ()))


def _expected(items: Items) -> Answers:
    return Answers.of(items, every_choice=True)


def _subjects(recipe: Recipe, answers: Answers, runs: int, seed: int) -> Floats:
    """Return the runs × outcomes chances of the learner as it was given."""
    chances = simulate(recipe, answers.conditions, {}, runs, seed)[..., 0]
    if np.isnan(chances).any():
        raise InputError(f"{recipe.name} has no map left after such trials; name another learner")
    return lapsed(chances, answers.guess, recipe.lapse or 0.0)


def _best_fit(estimator: Estimator, answers: Answers, truth: Floats) -> Floats:
    target = Observed(np.ones(len(truth)), truth, answers.guess, by_likelihood=True)
    points = np.vstack(estimator.sample())
    screened = estimator.screened(points, answers.conditions, [target])
    return estimator.refined(points, screened, answers.conditions, [target])[0].point


def _candidates(estimator: Estimator, points: Floats, answers: Answers) -> Floats:
    """Return the outcomes × candidates chances: a column for each point and rate of lapses."""
    chances = estimator.chances(points, answers.conditions, estimator.runs).mean(axis=0)
    chances = np.nan_to_num(chances, posinf=0)
    lapses = LAPSES if estimator.recipe.lapse is None else [estimator.recipe.lapse]
    return np.hstack([lapsed(chances, answers.guess[:, None], lapse) for lapse in lapses])


def _experiment(
    answers: Answers, runs: Floats, lapse: float, size: int, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Return the outcomes that so many subjects choose, and the subject who chose each."""
    count = len(answers.conditions)
    outcomes = np.arange(len(answers.item)).reshape(count, len(answers.right) // count, -1)
    own = outcomes[np.arange(size) % count]
    rates = rng.beta(2 * lapse, 2 * (1 - lapse), size) if 0 < lapse < 1 else np.full(size, lapse)
    chances = runs[rng.integers(len(runs), size=size)[:, None, None], own]
    passed = lapsed(chances, answers.guess[own], rates[:, None, None]).cumsum(axis=2)[..., :-1]
    places = (passed < rng.random(own.shape[:2])[..., None]).sum(axis=2)
    return (own[..., 0] + places).ravel(), np.arange(size).repeat(own.shape[1])


def _baselines(answers: Answers, rows: Floats, chosen: Ints) -> Iterator[Errors]:
    items = answers.item[chosen]
    asked = np.bincount(items, minlength=len(rows)).astype(float)
    right = np.bincount(items, chosen == answers.right[items], len(rows)) / asked.clip(1)
    for width in BASELINES.values():
        accuracy, parameters = regressed(rows[:, :width], asked, right, rows[:, :width])
        yield Errors.of(-log_chances(spread(answers, accuracy)[chosen]), parameters, True)
