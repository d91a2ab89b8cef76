"""`compare`: set learners against people's accuracy on the same test items."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from statistics import correlation, fmean
from typing import Any, NamedTuple

import numpy as np

from lexground.formal.lexicon import Known, Prior
from lexground.runtime.arrays import Floats
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import Result, Row
from lexground.runtime.sweep import Sweep
from lexground.runtime.workers import Progress, no_progress
from lexground.statistical.responses.estimation import Estimator
from lexground.statistical.responses.items import Item, Items
from lexground.statistical.responses.simulation import (
    LabCondition,
    conditions_of,
    require_repeatable,
    simulate,
)
from lexground.verification.learning.lookup import LearnerLike, Recipe, find_learner, find_learners

IDEAL = "ideal"
# The built-in learners that report strengths.
DEFAULT_LEARNERS = (
    "noisy-observer",
    "kachergis",
    "rescorla-wagner",
    "cooccurrence",
    "bayesian-decay",
    "fazly",
    "propose-but-verify",
    "pursuit",
    IDEAL,
)
DEFAULT_ASSUMPTIONS = ("one-to-one",)
DEFAULT_SEEDS = 200
# Counting maps can take for ever, and must not keep the other learners' results from the user.
SECONDS_TO_COUNT = 10

Predictions = tuple[float | None, ...]


@dataclass(frozen=True)
class HeldOut:
    """Conditions that were held out together, and the parameters fitted without them."""

    conditions: tuple[str, ...]
    parameters: Mapping[str, float]


@dataclass(frozen=True)
class Agreement:
    """One learner's chance of being right on each item, and how near that is to people's accuracy.

    A prediction is None where the learner has no answer; `rmse` and Pearson's `r` are over the
    `answered` items. Those of the `parameters` that are named in `fitted` were fitted to all
    conditions. If there are `folds`, the predictions come from their parameters instead.
    """

    learner: str
    parameters: Mapping[str, Any]
    rmse: float | None
    r: float | None
    answered: int
    fitted: tuple[str, ...]
    folds: tuple[HeldOut, ...] = field(repr=False)
    predictions: Predictions = field(repr=False)


@dataclass(frozen=True)
class ConditionMeans:
    """The mean accuracy in one condition: of people, the ideal observer and each learner."""

    condition: str
    items: int
    people: float
    ideal: float | None
    learners: Mapping[str, float | None]


@dataclass(frozen=True)
class Comparison(Result):
    """Learners against people, item by item.

    `noise_floor` is the error that a perfect model would still have, because few people took each
    test. `ideal` is the ideal observer's accuracy on each item, given what it may `assume`; it is
    None where no map fits, and in the `uncounted` conditions, whose maps it could not count in
    time. `unseen` lists what a test names but its trials lack. Unless `complete`, some learners
    are missing, for the `cause` given.
    """

    complete: bool
    cause: Cause | None
    fit: bool
    folds: int | None
    noise_floor: float | None
    assume: tuple[str, ...]
    unseen: tuple[str, ...]
    uncounted: tuple[str, ...]
    learners: tuple[Agreement, ...]
    conditions: tuple[ConditionMeans, ...] = field(repr=False)
    items: tuple[Item, ...] = field(repr=False)
    ideal: Predictions = field(repr=False)

    def rows(self) -> list[Row]:
        return [
            {
                "learner": agreement.learner,
                "condition": item.condition,
                "morpheme": item.morpheme,
                "sememe": item.sememe,
                "choices": " ".join(item.choices),
                "subjects": item.subjects,
                "accuracy": item.accuracy,
                "prediction": prediction,
                "ideal": ideal,
            }
            for agreement in self.learners
            for item, prediction, ideal in zip(
                self.items, agreement.predictions, self.ideal, strict=True
            )
        ]


def compare(
    items: Items,
    learners: LearnerLike | Iterable[LearnerLike] = DEFAULT_LEARNERS,
    *,
    fit: bool = False,
    folds: int | None = None,
    seeds: int = DEFAULT_SEEDS,
    known: Known | None = None,
    assume: Iterable[str] = DEFAULT_ASSUMPTIONS,
    timeout: float | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress = no_progress,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Comparison:
    """Train each learner on each condition's trials, and predict people's accuracy on its items.

    With `fit`, one set of parameters is fitted to all conditions. With `folds`, which implies it,
    the conditions are dealt into that many groups, and each is predicted from a fit to the others.
    A learner that takes a seed stands for `seeds` subjects in each condition.
    """
    conditions = conditions_of(items)
    if seeds < 1:
        raise InputError(f"seeds is {seeds}; give 1 or more")
    if folds is not None and not 2 <= folds <= len(conditions):
        raise InputError(
            f"folds is {folds}; give a number from 2 to that of the conditions, {len(conditions)}"
        )
    deadline, prior = Deadline.after(timeout), Prior.of(known, assume)
    asked = find_learners(learners)
    recipes = {r.name: r.given(prior, deadline) for r in asked if r.name != IDEAL}
    observer = find_learner(IDEAL).given(prior, deadline)
    fit = fit or folds is not None
    study = _Study(conditions, seeds, seed)
    free = [recipe for recipe in recipes.values() if fit and recipe.ranges]
    held_out = _dealt(len(conditions), folds, seed) if folds else []
    agreements: dict[str, Agreement] = {}
    ideal: list[float | None] = [None] * len(items.items)
    uncounted, cause = dict.fromkeys(condition.name for condition in conditions), None
    try:
        with Sweep(executor, deadline, progress, checkpoint) as sweep:
            samples = study.sampled(free, sweep)
            plans = {
                name: study.plan(recipe, samples.get(name), held_out)
                for name, recipe in recipes.items()
            }
            tasks = [task for plan in plans.values() for task in plan]
            outcomes = sweep.map(study.perform, tasks, _Outcome)
            for name, plan in plans.items():
                agreements[name] = study.agreement(
                    items.items, plan, [next(outcomes) for _ in plan]
                )
            observed = sweep.map(partial(_ideally, observer), conditions)
            for condition, chances in zip(conditions, observed, strict=True):
                if chances is not None:
                    del uncounted[condition.name]
                    for place, chance in zip(condition.places, chances, strict=True):
                        ideal[place] = chance
            agreements[IDEAL] = _agreement(observer, items.items, tuple(ideal))
    except Undecided as undecided:
        cause = undecided.cause
    found = tuple(agreements[recipe.name] for recipe in asked if recipe.name in agreements)
    return Comparison(
        complete=cause is None,
        cause=cause,
        fit=fit,
        folds=folds,
        noise_floor=_noise_floor(items.items),
        assume=tuple(sorted(prior.assume)),
        unseen=tuple(dict.fromkeys(name for c in conditions for name in c.unseen())),
        uncounted=tuple(uncounted),
        learners=found,
        conditions=tuple(_means(condition, ideal, found) for condition in conditions),
        items=items.items,
        ideal=tuple(ideal),
    )


class _Task(NamedTuple):
    """Fit to the conditions `seen`, from `start` if there is one, and predict those `tested`."""

    recipe: Recipe
    start: tuple[float, ...] | None
    seen: tuple[int, ...]
    tested: tuple[int, ...]


class _Outcome(NamedTuple):
    parameters: dict[str, float]
    predictions: Predictions


@dataclass(frozen=True)
class _Study:
    """What all tasks share."""

    conditions: Sequence[LabCondition]
    runs: int
    seed: int

    def sampled(self, recipes: Sequence[Recipe], sweep: Sweep) -> dict[str, tuple[Floats, Floats]]:
        """Return each learner's sample of points, with its conditions × points squared errors."""
        groups = {r.name: [(r, g.tolist()) for g in self._estimator(r).sample()] for r in recipes}
        tasks = [task for group in groups.values() for task in group]
        errors = iter(list(sweep.map(self._errors, tasks)))
        return {
            name: (np.vstack([p for _, p in group]), np.hstack([next(errors) for _ in group]))
            for name, group in groups.items()
        }

    def plan(
        self, recipe: Recipe, sample: tuple[Floats, Floats] | None, held_out: list[tuple[int, ...]]
    ) -> list[_Task]:
        """Return a learner's tasks: one on all conditions, then one for each fold."""
        every = tuple(range(len(self.conditions)))
        if sample is None:
            return [_Task(recipe, None, (), every)]
        points, errors = sample

        def task(seen: tuple[int, ...], tested: tuple[int, ...]) -> _Task:
            start = points[errors[list(seen)].sum(axis=0).argmin()]
            return _Task(recipe, tuple(start.tolist()), seen, tested)

        rest = (task(tuple(sorted({*every} - {*fold})), fold) for fold in held_out)
        return [task(every, () if held_out else every), *rest]

    def perform(self, task: _Task) -> _Outcome:
        parameters = {}
        require_repeatable(task.recipe, [self.conditions[c] for c in task.tested])
        if task.start:
            seen = [self.conditions[c] for c in task.seen]
            parameters = self._estimator(task.recipe).refined(np.array(task.start), seen)
        if not (tested := [self.conditions[c] for c in task.tested]):
            return _Outcome(parameters, ())
        sets = {name: np.array([value]) for name, value in parameters.items()}
        chances = simulate(task.recipe, tested, sets, self.runs, self.seed)
        return _Outcome(parameters, _predictions(chances))

    def agreement(
        self, items: Sequence[Item], plan: Sequence[_Task], outcomes: Sequence[_Outcome]
    ) -> Agreement:
        """Put a learner's predictions in the order of the items, and score them."""
        predictions: dict[int, float | None] = {}
        folds = []
        for task, outcome in zip(plan, outcomes, strict=True):
            tested = [self.conditions[c] for c in task.tested]
            places = (place for condition in tested for place in condition.places)
            predictions.update(zip(places, outcome.predictions, strict=True))
            folds.append(HeldOut(tuple(condition.name for condition in tested), outcome.parameters))
        scored = _agreement(plan[0].recipe, items, tuple(map(predictions.get, range(len(items)))))
        fitted = outcomes[0].parameters
        parameters = {**scored.parameters, **fitted}
        return replace(scored, parameters=parameters, fitted=tuple(fitted), folds=tuple(folds[1:]))

    def _estimator(self, recipe: Recipe) -> Estimator:
        return Estimator(recipe, self.runs, self.seed)

    def _errors(self, task: tuple[Recipe, list[list[float]]]) -> Any:
        return self._estimator(task[0]).errors(np.array(task[1]), self.conditions).tolist()


def _ideally(observer: Recipe, condition: LabCondition) -> Predictions | None:
    """Return the ideal observer's accuracy on each item, or None if it cannot count the maps."""
    hurried = replace(observer, deadline=observer.deadline.within(SECONDS_TO_COUNT))
    try:
        return _predictions(simulate(hurried, [condition], {}, 1, 0))
    except Undecided:
        observer.deadline.check()
        return None


def _predictions(chances: Floats) -> Predictions:
    return tuple(None if math.isnan(p) else p for p in chances[..., 0].mean(axis=0).tolist())


def _agreement(recipe: Recipe, items: Sequence[Item], predictions: Predictions) -> Agreement:
    """Score a learner's predictions, as they would stand with nothing fitted."""
    pairs = [(p, i.accuracy) for p, i in zip(predictions, items, strict=True) if p is not None]
    return Agreement(
        learner=recipe.name,
        parameters=recipe.settings,
        rmse=math.sqrt(fmean((p - q) ** 2 for p, q in pairs)) if pairs else None,
        r=_correlation(np.array(pairs)),
        answered=len(pairs),
        fitted=(),
        folds=(),
        predictions=predictions,
    )


def _dealt(conditions: int, folds: int, seed: int) -> list[tuple[int, ...]]:
    shuffled = Random(seed).sample(range(conditions), conditions)
    return [tuple(sorted(shuffled[fold::folds])) for fold in range(folds)]


def _correlation(pairs: Floats) -> float | None:
    """Return Pearson's r, or None if one side does not vary by more than rounding would."""
    if not len(pairs) or np.ptp(pairs, axis=0).min() < 1e-12:
        return None
    return correlation(*pairs.T.tolist())


def _noise_floor(items: Sequence[Item]) -> float | None:
    """Return the root mean square of the items' binomial standard errors, if each has one."""
    variances = [
        item.accuracy * (1 - item.accuracy) / (item.subjects - 1)
        for item in items
        if item.subjects and item.subjects > 1
    ]
    return math.sqrt(fmean(variances)) if len(variances) == len(items) else None


def _means(
    condition: LabCondition, ideal: Sequence[float | None], found: Sequence[Agreement]
) -> ConditionMeans:
    def mean(predictions: Sequence[float | None]) -> float | None:
        answered = [p for place in condition.places if (p := predictions[place]) is not None]
        return fmean(answered) if answered else None

    return ConditionMeans(
        condition.name,
        len(condition.items),
        fmean(condition.accuracies),
        mean(ideal),
        {agreement.learner: mean(agreement.predictions) for agreement in found},
    )
