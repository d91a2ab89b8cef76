"""Fitting a learner's parameters to people's accuracy, by least squares.

A Sobol sample of the ranges finds where to start. It is scored on each condition apart, so all
folds share it without seeing what they hold out. From the best point a trust-region method
descends. The error of a random learner is too rough for that, so a smooth surface is fitted to
its errors near that point and minimised instead (response surfaces; Box & Wilson 1951).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lexground.formal.learners.recipe import Recipe
from lexground.runtime.arrays import Floats
from lexground.statistical.responses.simulation import LabCondition, simulate, vectorised

# Points are in the unit cube, a row for each parameter set. Sobol's counts are powers of 2.
_POINTS, _POINTS_IF_VECTORISED = 64, 1024
_POINTS_IN_A_TASK = 8
# A range whose ends are this many times apart is searched on a logarithmic scale.
_WIDE = 100
_STEP = 1e-6
_MOST_STEPS = 40
_TOLERANCE = 1e-6
# How far from the best point the response surface reaches, on each side.
_REACH = 0.25
# The surface pools many points, so a point needs only this many answers for each run of a final
# prediction. With many items, that is few runs.
_ANSWERS_PER_RUN = 12


@dataclass(frozen=True)
class Estimator:
    """Fits the parameters that a learner gives ranges for, but for those that the user has set."""

    recipe: Recipe
    runs: int
    seed: int

    def sample(self) -> list[Floats]:
        """Return points spread over the ranges, in groups that are worth a task each."""
        if vectorised(self.recipe):
            return [self._sobol(_POINTS_IF_VECTORISED)]
        return np.split(self._sobol(_POINTS), _POINTS // _POINTS_IN_A_TASK)

    def errors(self, points: Floats, conditions: Sequence[LabCondition]) -> Floats:
        """Return the conditions × points sums of squared errors."""
        residuals = self._residuals(points, conditions)
        squares = residuals.mean(axis=0) ** 2
        if len(residuals) > 1:
            # Otherwise the noise of few runs would favour parameters that make a learner regular.
            squares -= residuals.var(axis=0, ddof=1) / len(residuals)
        starts = np.cumsum([0, *(len(condition.items) for condition in conditions[:-1])])
        return np.add.reduceat(squares, starts)

    def refined(self, start: Floats, conditions: Sequence[LabCondition]) -> dict[str, float]:
        """Return the parameters that fit these conditions best, near a point of the sample."""
        search = self._on_a_surface if self.recipe.seeded else self._by_descent
        best = self._parameters(search(start, conditions)[None])
        return {name: float(values[0]) for name, values in best.items()}

    def _by_descent(self, start: Floats, conditions: Sequence[LabCondition]) -> Floats:
        from scipy.optimize import least_squares

        @lru_cache(maxsize=1)
        def linearised(*point: float) -> tuple[Floats, Floats]:
            """Return the residuals and their Jacobian, which one pass gives together."""
            steps = np.where(np.array(point) < 0.5, _STEP, -_STEP)
            points = point + np.vstack([np.zeros(len(point)), np.diag(steps)])
            (residuals,) = self._residuals(points, conditions)
            return residuals[:, 0], (residuals[:, 1:] - residuals[:, :1]) / steps

        if not linearised(*start)[1].any():
            return start
        found: Floats = least_squares(
            lambda point: linearised(*point)[0],
            start,
            lambda point: linearised(*point)[1],
            bounds=(0, 1),
            ftol=_TOLERANCE,
            max_nfev=_MOST_STEPS,
        ).x
        return found

    def _on_a_surface(self, start: Floats, conditions: Sequence[LabCondition]) -> Floats:
        from scipy.interpolate import RBFInterpolator
        from scipy.optimize import minimize

        low, high = np.maximum(start - _REACH, 0), np.minimum(start + _REACH, 1)
        near = self._sobol(max(_POINTS // 2, 2 ** math.ceil(math.log2(4 * len(start) ** 2))))
        errors = self.errors(low + near * (high - low), conditions).sum(axis=0)
        surface = RBFInterpolator(near, errors, smoothing=1, degree=2)
        bounds = [(0, 1)] * len(start)
        lowest = minimize(lambda x: surface([x])[0], near[errors.argmin()], bounds=bounds)
        found: Floats = low + lowest.x * (high - low)
        return found

    def _residuals(self, points: Floats, conditions: Sequence[LabCondition]) -> Floats:
        people = np.concatenate([condition.accuracies for condition in conditions])
        runs = max(2, min(self.runs, round(self.runs * _ANSWERS_PER_RUN / len(people))))
        # The final predictions use the run's own seed, and so cannot profit from a lucky fit.
        chances = simulate(self.recipe, conditions, self._parameters(points), runs, ~self.seed)
        # An item with no answer counts as the greatest error, lest the fit prefer not to answer.
        return np.nan_to_num(chances - people[:, None], nan=1.0)

    def _parameters(self, points: Floats) -> dict[str, Floats]:
        parameters = {}
        for (name, (least, most)), x in zip(self.recipe.ranges.items(), points.T, strict=True):
            wide = least > 0 and most >= _WIDE * least
            values = least * (most / least) ** x if wide else least + (most - least) * x
            parameters[name] = np.clip(values, least, most)
        return parameters

    def _sobol(self, count: int) -> Floats:
        from scipy.stats import qmc

        points: Floats = qmc.Sobol(len(self.recipe.ranges), seed=self.seed).random(count)
        return points
