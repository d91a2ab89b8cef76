"""Fitting a learner's parameters to what people did.

A Sobol sample of the ranges finds where to start. One pass over it serves any number of targets,
so folds share it without seeing what they hold out. From its best points the fit descends. The
loss of a random learner is too rough for that, so a quadratic is fitted to its losses near the best
point and minimised instead (response surfaces; Box & Wilson 1951).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from lexground.formal.learners.recipe import Recipe
from lexground.runtime.arrays import Floats
from lexground.runtime.errors import InputError
from lexground.statistical.responses.descent import Quadratic, descended
from lexground.statistical.responses.likelihood import LAPSES, Observed, losses
from lexground.statistical.responses.simulation import LabCondition, simulate, vectorised

# Points are in the unit cube, a row for each parameter set. Sobol's counts are powers of 2.
_POINTS, _MOST_POINTS = 64, 1024
_POINTS_IN_A_TASK = 8
# A range whose ends are this many times apart is searched on a logarithmic scale.
_WIDE = 100
_STEP = 1e-6
_STARTS_IF_VECTORISED, _APART = 3, 0.4
# The surface pools many points, so a point needs only this many answers for each run of a final
# prediction. With many items, that is few runs; but a logarithm needs more of them than a square.
_ANSWERS_PER_RUN = 12
_LEAST_RUNS_FOR_A_LIKELIHOOD = 12
_BLOCKS = 4
_NEAR_AN_END = 2e-3
# The variance of a point that could be anywhere in its range. The data determine a parameter if
# they at least halve its standard deviation.
_UNIFORM = 1 / 12


class Estimate(NamedTuple):
    """The best `point`, and which parameters are at an end of their range or not determined."""

    point: Floats
    at_limit: tuple[str, ...]
    undetermined: tuple[str, ...]


@dataclass(frozen=True)
class Estimator:
    """Fits the parameters that a learner gives ranges for, but for those that the user has set."""

    recipe: Recipe
    runs: int
    seed: int

    def sample(self) -> list[Floats]:
        """Return points spread over the ranges, in groups that are worth a task each."""
        from scipy.stats import qmc

        dimensions = len(self.recipe.ranges)
        sobol = qmc.Sobol(dimensions, seed=self.seed)
        count = min(_POINTS * 2 ** (dimensions - 1), _MOST_POINTS)
        if vectorised(self.recipe):
            return [sobol.random(min(2 * count, _MOST_POINTS))]
        # A random learner's sample also carries its surfaces.
        count = count if self.recipe.seeded else _POINTS
        return np.split(sobol.random(count), count // _POINTS_IN_A_TASK)

    def parameters(self, points: Floats) -> dict[str, Floats]:
        parameters = {}
        for (name, (least, most)), x in zip(self.recipe.ranges.items(), points.T, strict=True):
            wide = least > 0 and most >= _WIDE * least
            values = least * (most / least) ** x if wide else least + (most - least) * x
            parameters[name] = np.clip(values, least, most)
        return parameters

    def lapse(self, target: Observed) -> float | None:
        """Return the rate of lapses, or None if it is to be fitted."""
        return self.recipe.lapse if target.by_likelihood else self.recipe.lapse or 0.0

    def screened(
        self, points: Floats, conditions: Sequence[LabCondition], targets: Sequence[Observed]
    ) -> Floats:
        """Return the targets × points losses, which are infinite where the learner fails."""
        lapse, items = self.lapse(targets[0]), sum(len(c.items) for c in conditions)
        lapses = LAPSES if lapse is None else [lapse]
        least = _LEAST_RUNS_FOR_A_LIKELIHOOD if targets[0].by_likelihood else _BLOCKS
        runs = max(least, min(self.runs, self.runs * _ANSWERS_PER_RUN // items))
        total = np.zeros((len(lapses), len(targets), len(points)))
        failed, start = np.zeros(len(points), bool), 0
        for condition in conditions:
            rows = slice(start, start := start + len(condition.outcomes))
            parts = [target[rows] for target in targets]
            chances = self._apart(points, condition, -(-runs // _BLOCKS) * _BLOCKS)
            failed |= np.isinf(chances).any(axis=(0, 1))
            chances[..., failed] = 0
            total += (loss := losses(parts, chances.mean(axis=0), lapses))
            # The noise of few runs would favour parameters that make a learner regular. How the
            # loss grows without some of the runs shows what to take off (Quenouille's jackknife).
            for block in range(_BLOCKS if self.recipe.seeded else 0):
                rest = chances[np.arange(len(chances)) % _BLOCKS != block].mean(axis=0)
                total -= (losses(parts, rest, lapses) - loss) * (_BLOCKS - 1) / _BLOCKS
        return np.where(failed, np.inf, total.min(axis=0))

    def _apart(self, points: Floats, condition: LabCondition, runs: int) -> Floats:
        """Give each point of a random learner its own runs, whose noise a surface averages."""
        if not self.recipe.seeded:
            return self.chances(points, [condition], runs)
        own = (replace(self, seed=self.seed + int(point[0] * 2**32)) for point in points)
        each = [e.chances(x[None], [condition], runs) for e, x in zip(own, points, strict=True)]
        return np.concatenate(each, axis=2)

    def chances(self, points: Floats, conditions: Sequence[LabCondition], runs: int) -> Floats:
        # The final predictions use the run's own seed, and so cannot profit from a lucky fit.
        sets = self.parameters(points)
        return simulate(self.recipe, conditions, sets, runs, ~self.seed, forgiving=True)

    def refined(
        self,
        points: Floats,
        screened: Floats,
        conditions: Sequence[LabCondition],
        targets: Sequence[Observed],
    ) -> list[Estimate]:
        """Return each target's best fit, given its row of the points' `screened` losses."""
        if np.isinf(screened).all():
            # Where the learner can, it raises its own error here.
            simulate(self.recipe, conditions, self.parameters(points[:1]), 1, ~self.seed)
            raise InputError(f"{self.recipe.name} fails on some trials whatever its parameters")
        if self.recipe.seeded:
            # Screening leaves the squares of people's accuracies out of the loss.
            whole = screened + [[target.weights @ target.shares**2] for target in targets]
            found = [_on_a_surface(points, row) for row in whole]
        else:
            count = _STARTS_IF_VECTORISED if vectorised(self.recipe) else 1
            starts = [_best_apart(points, row, count) for row in screened]
            found = descended(starts, partial(self._linearised, conditions, targets))
        return list(map(self._estimate, found, targets))

    def _linearised(
        self,
        conditions: Sequence[LabCondition],
        targets: Sequence[Observed],
        problems: Sequence[int],
        points: Floats,
    ) -> list[Quadratic]:
        """Approximate each loss from its residuals' Jacobian, all of which one pass gives."""
        dimensions, steps = points.shape[1], np.where(points < 0.5, _STEP, -_STEP)
        shifted = points[:, None] + np.eye(dimensions + 1, dimensions, -1) * steps[:, None]
        (chances,) = self.chances(np.vstack(list(shifted)), conditions, 1)
        found = []
        for k, block in enumerate(np.hsplit(chances, len(points))):
            seen = (target := targets[problems[k]]).weights > 0
            failed = np.isinf(block[seen]).any(axis=0)
            residuals = target[seen].residuals(np.where(failed, 0, block[seen]), self.lapse(target))
            here = residuals[:, 0]
            slopes = np.where(failed[1:], 0, residuals[:, 1:] - here[:, None]) / steps[k]
            loss = np.inf if failed[0] else float(here @ here)
            found.append(Quadratic(points[k], loss, here @ slopes, slopes.T @ slopes))
        return found

    def _estimate(self, found: Quadratic, target: Observed) -> Estimate:
        point, loss, _, curvature = found
        freedom = max(int(np.count_nonzero(target.weights)) - len(point), 1)
        variance = 1 if target.by_likelihood else max(loss / freedom, _STEP**2)
        left = np.linalg.pinv(curvature / variance + np.eye(len(point)) / _UNIFORM, 0).diagonal()
        names = np.array(list(self.recipe.ranges))
        at_limit = np.minimum(point, 1 - point) < _NEAR_AN_END
        undetermined = (left > _UNIFORM / 4) & ~at_limit
        return Estimate(point, tuple(names[at_limit].tolist()), tuple(names[undetermined].tolist()))


def _best_apart(points: Floats, screened: Floats, count: int) -> Floats:
    """Return the best point, and then the best that are far from those before."""
    chosen: list[Floats] = []
    while len(chosen) < count and np.isfinite(screened).any():
        chosen.append(points[screened.argmin()])
        screened = np.where(np.abs(points - chosen[-1]).max(axis=1) < _APART, np.inf, screened)
    return np.array(chosen)


def _on_a_surface(points: Floats, screened: Floats) -> Quadratic:
    """Return the lowest point of a quadratic through the losses near the best point."""
    from scipy.optimize import minimize

    points, screened = points[np.isfinite(screened)], screened[np.isfinite(screened)]
    best, dimensions = points[screened.argmin()], points.shape[1]
    count = max(_POINTS // 2, 4 * dimensions**2)
    near = np.abs(points - best).max(axis=1).argsort()[:count]

    def terms(x: Floats) -> Floats:
        extended = np.hstack([np.ones((len(x), 1)), x - best])
        return (extended[:, :, None] * extended[:, None]).reshape(len(x), -1)

    # Of all solutions this is the shortest, which makes the matrix of the form symmetric.
    form = np.linalg.lstsq(terms(points[near]), screened[near])[0]
    # The sample stops just short of the ends of the ranges, where the best point may lie.
    margin = dimensions / len(points) * 2
    low, high = points[near].min(axis=0) - margin, points[near].max(axis=0) + margin
    bounds = list(zip(low.clip(0, 1), high.clip(0, 1), strict=True))
    lowest = minimize(lambda x: terms(x[None])[0] @ form, best, bounds=bounds)
    values, vectors = np.linalg.eigh(form.reshape(dimensions + 1, -1)[1:, 1:])
    return Quadratic(lowest.x, lowest.fun, lowest.jac / 2, vectors * values.clip(0) @ vectors.T)
