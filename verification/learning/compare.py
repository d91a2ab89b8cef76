"""`compare`: set learners against what people did in the same tests."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import correlation, fmean

import numpy as np

from lexground.formal.learners.recipe import Recipe
from lexground.formal.lexicon import Known, Prior
from lexground.runtime.arrays import Floats
from lexground.runtime.deadline import Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.sweep import Sweep
from lexground.runtime.workers import Progress, no_progress
from lexground.statistical.responses.answers import Answers, trials_key, twins
from lexground.statistical.responses.fitting import Fitter, ParameterFit
from lexground.statistical.responses.items import Item, Items
from lexground.statistical.responses.recovery import Recovery, recovery_of
from lexground.statistical.responses.resampling import Standing
from lexground.statistical.responses.simulation import LabCondition, require_repeatable, simulate
from lexground.statistical.responses.validation import Account, Validation
from lexground.verification.learning.comparison import (
    Agreement,
    Comparison,
    ConditionMeans,
    Finding,
    HeldOut,
    Predictions,
)
from lexground.verification.learning.lookup import LearnerLike, find_learner, find_learners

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


def compare(
    items: Items,
    learners: LearnerLike | Iterable[LearnerLike] = DEFAULT_LEARNERS,
    *,
    fit: bool = False,
    folds: int | None = None,
    test: Items | None = None,
    recover: int = 0,
    seeds: int = DEFAULT_SEEDS,
    known: Known | None = None,
    assume: Iterable[str] = DEFAULT_ASSUMPTIONS,
    timeout: float | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress = no_progress,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Comparison:
    """Train each learner on each condition's trials, and predict people's answers in its tests.

    With `fit`, one set of parameters is fitted to all conditions of a group. Three options imply
    it. `folds` deals the conditions into that many sets, and predicts each from a fit to the
    others. `test` is another table on which to score the fit. `recover` has each fitted learner
    stand in for people so many times. A learner that takes a seed stands for `seeds` subjects in
    each condition.
    """
    validation = Validation(Answers.of(items), Answers.of(test) if test else None, folds, seed)
    _require_sense(validation, seeds, recover)
    deadline, prior = Deadline.after(timeout), Prior.of(known, assume)
    fit = fit or folds is not None or test is not None or recover > 0
    asked = [recipe.given(prior, deadline) for recipe in find_learners(learners)]
    observer = find_learner(IDEAL).given(prior, deadline)
    work = _Work(validation, fit, seeds, seed)
    recoveries: list[Recovery] = []
    cause = None
    try:
        with Sweep(executor, deadline, progress, checkpoint) as sweep:
            work.run([recipe for recipe in asked if recipe.name != IDEAL], sweep)
            work.observe(observer, sweep)
            work.run([recipe for recipe in asked if recipe.name == IDEAL], sweep)
            for recovery in work.recoveries(asked, recover, sweep) if recover else ():
                recoveries.append(recovery)
    except Undecided as undecided:
        cause = undecided.cause
    done, table = [recipe for recipe in asked if recipe.name in work.fits], test or items
    accounts = {recipe.name: validation.account(work.fits[recipe.name]) for recipe in done}
    by_likelihood = fit and bool(items.responses) and bool(table.responses)
    standing = validation.standing(accounts, by_likelihood)
    unfitted = not fit and any(recipe.ranges for recipe in asked)
    verdict = "undecided" if len(done) < len(asked) else _finding(standing, unfitted)
    found = tuple(work.agreement(recipe, accounts[recipe.name]) for recipe in done)
    scored, ideal = validation.samplings[0], work.ideal()
    return Comparison(
        complete=cause is None,
        cause=cause,
        verdict=verdict,
        winner=standing.winner if verdict == "winner" else None,
        tied=standing.tied,
        above_baselines=standing.above_baselines,
        ranking=standing.ranking,
        by_likelihood=by_likelihood,
        resampled=scored.sampled,
        units=int(scored.units.max()) + 1,
        responses=len(table.responses),
        fit=fit,
        folds=folds and min(folds, int(twins(validation.conditions).max()) + 1),
        test=test is not None,
        in_both=_in_both(validation),
        noise_floor=_noise_floor(table.items),
        assume=tuple(sorted(prior.assume)),
        unseen=tuple(dict.fromkeys(name for c in validation.conditions for name in c.unseen())),
        uncounted=work.uncounted(),
        notes=items.notes + (test.notes if test else ()),
        learners=found,
        baselines=tuple(_agreement(*pair, validation) for pair in validation.baselines.items()),
        recovery=tuple(recoveries),
        conditions=tuple(_means(table.items, ideal, found)),
        items=table.items,
        ideal=ideal,
    )


def _require_sense(validation: Validation, seeds: int, recover: int) -> None:
    if seeds < 1:
        raise InputError(f"seeds is {seeds}; give 1 or more")
    if recover < 0 or recover == 1:
        raise InputError(f"recover is {recover}; give 2 or more simulations")
    if recover and validation.train.subjects is None:
        raise InputError("--recover needs to know how many people answered; fill in subjects")
    if validation.test and validation.folds is not None:
        raise InputError("--folds and --test are two ways to hold data out; choose one")


def _finding(standing: Standing, unfitted: bool) -> Finding:
    if not standing.above_baselines:
        return "baseline"
    if unfitted:
        return "unfitted"
    return "winner" if standing.winner else "tie"


@dataclass
class _Work:
    """What is finished so far, which outlasts a deadline.

    `fixed` has the chances of all outcomes for each learner that has no range to search, and
    `counted` the ideal observer's for each condition, by its position.
    """

    validation: Validation
    fit: bool
    runs: int
    seed: int
    fits: dict[str, list[ParameterFit]] = field(default_factory=dict)
    fixed: dict[str, Floats] = field(default_factory=dict)
    counted: dict[int, list[float]] = field(default_factory=dict)

    def run(self, recipes: Sequence[Recipe], sweep: Sweep) -> None:
        conditions, requests = self.validation.conditions, self.validation.requests
        if not self.fit:
            recipes = [replace(recipe, lapse=recipe.lapse or 0.0) for recipe in recipes]
        fitter = Fitter(conditions, len(self.validation.train.conditions), self.runs, self.seed)
        free = [recipe for recipe in recipes if self.fit and recipe.ranges]
        plain = [recipe for recipe in recipes if not (self.fit and recipe.ranges)]
        unknown = [recipe for recipe in plain if recipe.name not in self.fixed]
        given = sweep.map(partial(_as_given, conditions, self.runs, self.seed), unknown)
        for recipe in plain:
            if recipe.name not in self.fixed:
                self.fixed[recipe.name] = np.array(next(given))
            ((_, self.fits[recipe.name]),) = fitter.fits([recipe], self.fixed, requests, sweep)
        for recipe, fits in fitter.fits(free, {}, requests, sweep):
            self.fits[recipe.name] = fits

    def recoveries(self, recipes: Sequence[Recipe], runs: int, sweep: Sweep) -> Iterator[Recovery]:
        """Simulate each learner that answers every item."""
        train = self.validation.train
        fitter = Fitter(train.conditions, len(train.conditions), self.runs, self.seed)
        for recipe in recipes:
            chances = self.validation.account(fits := self.fits[recipe.name]).fitted
            if not np.isnan(chances).any():
                yield recovery_of(
                    recipe.name,
                    fits[: len(train.groups)],
                    chances,
                    answers=train,
                    recipes=recipes,
                    fixed=self.fixed,
                    fitter=fitter,
                    runs=runs,
                    sweep=sweep,
                )

    def observe(self, observer: Recipe, sweep: Sweep) -> None:
        conditions = self.validation.conditions
        for c, chances in enumerate(sweep.map(partial(_ideally, observer), conditions)):
            if chances is not None:
                self.counted[c] = chances
        self.fixed[IDEAL] = self._observed()

    def _observed(self) -> Floats:
        conditions = enumerate(self.validation.conditions)
        return np.concatenate([self.counted.get(c, each.guess * np.nan) for c, each in conditions])

    def ideal(self) -> Predictions:
        scored = self.validation.scored
        return _predictions(self._observed()[-len(scored.item) :], scored)

    def uncounted(self) -> tuple[str, ...]:
        conditions = enumerate(self.validation.conditions)
        return tuple(dict.fromkeys(each.name for c, each in conditions if c not in self.counted))

    def agreement(self, recipe: Recipe, account: Account) -> Agreement:
        """Add to a learner's scores what was fitted."""
        validation, fits = self.validation, self.fits[recipe.name]
        groups, conditions = validation.train.groups, validation.conditions
        wholes, fitted = fits[: len(groups)], fits[0].parameters
        settings = recipe.settings | ({"lapse": recipe.lapse} if recipe.lapse else {})
        by_group = {str(g): fit.parameters for g, fit in zip(groups, wholes, strict=True)}
        folds = (
            HeldOut(tuple(dict.fromkeys(conditions[c].name for c in tested)), fit.parameters, group)
            for (group, _, tested), fit in zip(
                validation.held_out, fits[len(groups) :], strict=True
            )
        )
        if len(groups) > 1:
            settings = {name: value for name, value in settings.items() if name not in fitted}
        return replace(
            _agreement(recipe.name, account, validation),
            parameters=settings if len(groups) > 1 else settings | fitted,
            fitted=tuple(fitted),
            at_limit=tuple(p for p in fitted if any(p in fit.at_limit for fit in wholes)),
            undetermined=tuple(p for p in fitted if any(p in fit.undetermined for fit in wholes)),
            skipped=fits[0].skipped,
            groups=by_group if fitted and len(groups) > 1 else {},
            folds=tuple(folds) if fitted else (),
        )


def _as_given(conditions: Sequence[LabCondition], runs: int, seed: int, recipe: Recipe) -> object:
    require_repeatable(recipe, conditions, {})
    return simulate(recipe, conditions, {}, runs, seed)[..., 0].mean(axis=0).tolist()


def _ideally(observer: Recipe, condition: LabCondition) -> object:
    """Return the ideal observer's chance of each outcome, or None if it cannot count the maps."""
    hurried = replace(observer, deadline=observer.deadline.within(SECONDS_TO_COUNT))
    try:
        return _as_given([condition], 1, 0, hurried)
    except Undecided:
        observer.deadline.check()
        return None


def _predictions(chances: Floats, answers: Answers) -> Predictions:
    return tuple(None if math.isnan(p) else p for p in chances[answers.right].tolist())


def _agreement(name: str, account: Account, validation: Validation) -> Agreement:
    scored, train = validation.scored, validation.train
    predictions = _predictions(account.scored, scored)
    pairs = _answered(predictions, scored.accuracy.tolist())
    aic = bic = None
    if train.subjects is not None and (best := train.log_likelihood(account.fitted)) is not None:
        aic = 2 * account.parameters - 2 * best
        bic = math.log(train.subjects.sum(dtype=float)) * account.parameters - 2 * best
    return Agreement(
        learner=name,
        rmse=_rmse(pairs),
        interval=validation.interval(account),
        r=_correlation(np.array(pairs)),
        answered=len(pairs),
        log_likelihood=scored.log_likelihood(account.scored),
        aic=aic,
        bic=bic,
        predictions=predictions,
    )


def _answered(
    predictions: Iterable[float | None], people: Iterable[float]
) -> list[tuple[float, float]]:
    return [(p, q) for p, q in zip(predictions, people, strict=True) if p is not None]


def _rmse(pairs: Sequence[tuple[float, float]]) -> float | None:
    return math.sqrt(fmean((p - q) ** 2 for p, q in pairs)) if pairs else None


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


def _in_both(validation: Validation) -> tuple[str, ...]:
    if not validation.test:
        return ()
    fitted = set(map(trials_key, validation.train.conditions))
    return tuple(
        dict.fromkeys(c.name for c in validation.test.conditions if trials_key(c) in fitted)
    )


def _means(
    items: Sequence[Item], ideal: Predictions, found: Sequence[Agreement]
) -> Iterator[ConditionMeans]:
    cells: dict[tuple[str, str | None, int | None], list[int]] = {}
    for place, item in enumerate(items):
        cells.setdefault((item.condition, item.group, item.after), []).append(place)
    for cell, places in cells.items():
        people = [items[place].accuracy for place in places]
        pairs = {a.learner: _answered((a.predictions[i] for i in places), people) for a in found}
        yield ConditionMeans(
            *cell,
            len(places),
            fmean(people),
            _mean(_answered((ideal[place] for place in places), people)),
            {name: _mean(answered) for name, answered in pairs.items()},
            {name: _rmse(answered) for name, answered in pairs.items()},
        )


def _mean(pairs: Sequence[tuple[float, float]]) -> float | None:
    return fmean(p for p, _ in pairs) if pairs else None
