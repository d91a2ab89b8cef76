"""Many fits of many learners, as the tasks of a sweep."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from lexground.formal.learners.recipe import Recipe
from lexground.runtime.arrays import Floats
from lexground.runtime.sweep import Sweep
from lexground.statistical.responses.estimation import Estimate, Estimator
from lexground.statistical.responses.likelihood import Observed, lapsed
from lexground.statistical.responses.simulation import (
    LabCondition,
    require_repeatable,
    simulate,
    vectorised,
)

_REQUESTS_IN_A_PASS = 12


class FitRequest(NamedTuple):
    """Fit to a `target`, and predict the conditions at the positions `tested`."""

    target: Observed
    tested: tuple[int, ...]


@dataclass(frozen=True)
class ParameterFit:
    """The fitted `parameters`, and the `chances` that they give the outcomes that were asked for.

    `point` is their place in their ranges, from 0 to 1. The learner failed at `skipped` of the
    points that were sampled.
    """

    parameters: dict[str, float]
    chances: tuple[float, ...] = field(repr=False)
    point: tuple[float, ...] = ()
    at_limit: tuple[str, ...] = ()
    undetermined: tuple[str, ...] = ()
    skipped: int = 0


class _Task(NamedTuple):
    recipe: Recipe
    requests: Sequence[FitRequest]
    points: Floats
    screened: Floats


@dataclass(frozen=True)
class Fitter:
    """Fits to the first `trained` of the conditions, whose outcomes are those of each target."""

    conditions: Sequence[LabCondition]
    trained: int
    runs: int
    seed: int

    def fits(
        self,
        recipes: Sequence[Recipe],
        fixed: Mapping[str, Floats],
        requests: Sequence[FitRequest],
        sweep: Sweep,
    ) -> Iterator[tuple[Recipe, list[ParameterFit]]]:
        """Yield each learner with its fit for each request.

        `fixed` has the chances of all outcomes for the learners that have no range to search.
        """
        free = [recipe for recipe in recipes if recipe.name not in fixed]
        for recipe in recipes:
            if recipe.name in fixed:
                chances = np.split(fixed[recipe.name], self._ends())
                yield recipe, [self._fitted(recipe, g, dict(enumerate(chances))) for g in requests]
        samples = [self._estimator(recipe).sample() for recipe in free]
        batches = [(r, points) for r, parts in zip(free, samples, strict=True) for points in parts]
        screen = partial(self._screened, [request.target for request in requests])
        screened = iter(list(sweep.map(screen, batches)))
        tasks = []
        for recipe, parts in zip(free, samples, strict=True):
            rows = np.hstack([next(screened) for _ in parts])
            size = _REQUESTS_IN_A_PASS if vectorised(recipe) else 1
            batch = (slice(first, first + size) for first in range(0, len(requests), size))
            tasks += [_Task(recipe, requests[some], np.vstack(parts), rows[some]) for some in batch]
        done = chain.from_iterable(sweep.map(self._performed, tasks, list[ParameterFit]))
        for recipe in free:
            yield recipe, [next(done) for _ in requests]

    def _estimator(self, recipe: Recipe) -> Estimator:
        return Estimator(recipe, self.runs, self.seed)

    def _ends(self) -> list[int]:
        ends: list[int] = np.cumsum([len(c.outcomes) for c in self.conditions]).tolist()
        return ends

    def _seen(self, target: Observed) -> list[int]:
        return [c for c, end in enumerate(self._ends()[: self.trained]) if target.weights[end - 1]]

    def _screened(self, targets: list[Observed], batch: tuple[Recipe, Floats]) -> object:
        recipe, points = batch
        trained = self.conditions[: self.trained]
        return self._estimator(recipe).screened(points, trained, targets).tolist()

    def _performed(self, task: _Task) -> list[ParameterFit]:
        recipe, requests, points, screened = task
        wanted = np.any([request.target.weights for request in requests], axis=0)
        seen = sorted({c for request in requests for c in self._seen(request.target)})
        conditions, estimator = [self.conditions[c] for c in seen], self._estimator(recipe)
        targets = [request.target[wanted] for request in requests]
        estimates = estimator.refined(points, screened, conditions, targets)
        require_repeatable(recipe, conditions, estimator.parameters(estimates[0].point[None]))
        predicted = map(partial(self._predicted, recipe), requests, estimates)
        return [replace(fit, skipped=int(np.isinf(screened[0]).sum())) for fit in predicted]

    def _predicted(self, recipe: Recipe, request: FitRequest, estimate: Estimate) -> ParameterFit:
        estimator, (target, tested) = self._estimator(recipe), request
        sets, seen = estimator.parameters(estimate.point[None]), self._seen(target)
        chances = {}
        for c in {*tested, *seen} if estimator.lapse(target) is None else tested:
            runs = simulate(
                recipe, [self.conditions[c]], sets, self.runs, self.seed, forgiving=True
            )
            # Where it fails on trials that the fit did not see, it has no answer.
            chances[c] = np.where(np.isinf(runs), np.nan, runs)[..., 0].mean(axis=0)
        lapsing = self._fitted(recipe, request, chances)
        return ParameterFit(
            {name: float(values[0]) for name, values in sets.items()} | lapsing.parameters,
            lapsing.chances,
            tuple(estimate.point.tolist()),
            estimate.at_limit,
            estimate.undetermined,
        )

    def _fitted(
        self, recipe: Recipe, request: FitRequest, chances: Mapping[int, Floats]
    ) -> ParameterFit:
        """Fit the rate of lapses, if it is free, to a learner's own chances in each condition."""
        target, parameters = request.target, {}
        if (lapse := self._estimator(recipe).lapse(target)) is None:
            own = np.concatenate([chances[c] for c in self._seen(target)])
            answered = target[target.weights > 0].within(~np.isnan(own))
            lapse = parameters["lapse"] = float(answered.best_lapse(own[:, None])[0])
        mixed = (lapsed(chances[c], self.conditions[c].guess, lapse) for c in request.tested)
        return ParameterFit(parameters, tuple(p for part in mixed for p in part.tolist()))
