"""Which data each fit sees and which it predicts, and what the fits add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from lexground.runtime.arrays import Floats, Ints
from lexground.runtime.errors import InputError
from lexground.statistical.responses.answers import Answers, twins
from lexground.statistical.responses.baselines import BASELINES, predictors, regressed, spread
from lexground.statistical.responses.fitting import FitRequest, ParameterFit
from lexground.statistical.responses.resampling import (
    Errors,
    Interval,
    Standing,
    rmse_interval,
    standing,
)
from lexground.statistical.responses.simulation import LabCondition


class Estimation(NamedTuple):
    """One fit to a `group`'s conditions: to those `seen`, for the sake of those `tested`."""

    group: str | None
    seen: tuple[int, ...]
    tested: tuple[int, ...]


class Account(NamedTuple):
    """A model's chances for the data `fitted` and for those `scored`, with so many `parameters`."""

    fitted: Floats
    scored: Floats
    parameters: int


@dataclass(frozen=True)
class Validation:
    """Each group of `train` is fitted apart, and scored on itself, by `folds`, or on a `test`."""

    train: Answers
    test: Answers | None = None
    folds: int | None = None
    seed: int = 0

    @property
    def scored(self) -> Answers:
        return self.test or self.train

    @cached_property
    def samplings(self) -> list[Answers]:
        """The scored answers, in each way in which they must be resampled.

        A fit that misses a held-out condition misses it for all of its participants alike. So
        however many they are, only more conditions can show that a lead is not luck.
        """
        scored = self.scored
        if self.folds is None or scored.chosen is None:
            return [scored]
        units = twins(scored.conditions)[scored.condition[scored.chosen]]
        return [replace(scored, units=units, sampled="conditions"), scored]

    @cached_property
    def conditions(self) -> list[LabCondition]:
        return self.train.conditions + (self.test.conditions if self.test else [])

    @cached_property
    def wholes(self) -> list[Estimation]:
        """The fit to all of each group. Without groups, it predicts every group of the test."""
        groups, trained = self.train.groups, len(self.train.conditions)
        owners = [c.group if groups != [None] else None for c in self.conditions]
        if strangers := set(owners).difference(groups):
            raise InputError(
                f"the test has the group {min(map(str, strangers))!r}, to which nothing is fitted; "
                "give both tables the same groups"
            )
        members = {g: tuple(c for c, owner in enumerate(owners) if owner == g) for g in groups}
        return [
            Estimation(g, tuple(c for c in own if c < trained), own) for g, own in members.items()
        ]

    @cached_property
    def held_out(self) -> list[Estimation]:
        """Each group's fit without each fold. Conditions with the same trials share a fold."""
        if self.folds is None:
            return []
        twin = twins(self.conditions)
        count, named = int(twin.max()) + 1, len({c.name for c in self.conditions})
        if count == 1:
            raise InputError("--folds needs conditions with different trials; use --fit or --test")
        if not 2 <= self.folds <= named:
            raise InputError(
                f"folds is {self.folds}; give a number from 2 to that of the conditions, {named}"
            )
        fold = np.argsort(Random(self.seed).sample(range(count), count))[twin] % self.folds
        parts = []
        for k in range(min(self.folds, count)):
            for group, own, _ in self.wholes:
                if not (seen := tuple(c for c in own if fold[c] != k)):
                    raise InputError(
                        f"one fold holds all of the group {group!r}, which leaves nothing to fit "
                        "to it; use more folds, or --fit"
                    )
                parts.append(Estimation(group, seen, tuple(c for c in own if fold[c] == k)))
        return [part for part in parts if part.tested]

    @cached_property
    def requests(self) -> list[FitRequest]:
        observed = self.train.observed()
        return [
            FitRequest(observed.within(self.train.outcomes_of(part.seen)), part.tested)
            for part in (*self.wholes, *self.held_out)
        ]

    def account(self, fits: Sequence[ParameterFit]) -> Account:
        """Put together a learner's fit for each of the `requests`."""
        parameters = sum(len(fit.parameters) for fit in fits[: len(self.wholes)])
        return self._account([np.array(fit.chances) for fit in fits], parameters)

    @cached_property
    def baselines(self) -> dict[str, Account]:
        """The baselines, fitted to the same parts as the learners."""
        tables = [self.train, self.test] if self.test else [self.train]
        rows, right, accounts = list(map(predictors, tables)), self.train.right, {}
        for name, width in BASELINES.items():
            parts, ranks = [], []
            for target, tested in self.requests:
                seen = rows[0][:, :width], target.weights[right], target.shares[right]
                fits = [regressed(*seen, new[:, :width]) for new in rows]
                chances = [spread(table, p) for table, (p, _) in zip(tables, fits, strict=True)]
                parts.append(np.concatenate(chances)[np.isin(self._owners, tested)])
                ranks.append(fits[0][1])
            accounts[name] = self._account(parts, sum(ranks[: len(self.wholes)]))
        return accounts

    def standing(self, learners: Mapping[str, Account], by_likelihood: bool) -> Standing:
        """Rank the learners. On the data that were fitted, each pays for its parameters."""

        def errors(accounts: Mapping[str, Account]) -> dict[str, Errors]:
            return {
                name: Errors.of(
                    self.scored.errors(account.scored, by_likelihood),
                    0 if self.test or self.folds else account.parameters,
                    by_likelihood,
                )
                for name, account in accounts.items()
            }

        samplings = (answers.units for answers in self.samplings)
        return standing(errors(learners), errors(self.baselines), *samplings)

    def interval(self, account: Account) -> Interval | None:
        """Return the widest of the `samplings`' intervals for a model's error."""
        found = [rmse_interval(answers, account.scored) for answers in self.samplings]
        if None in found:
            return None
        return max(filter(None, found), key=lambda ends: ends[1] - ends[0])

    @cached_property
    def _owners(self) -> Ints:
        """The condition of each outcome."""
        sizes = [len(condition.outcomes) for condition in self.conditions]
        return np.arange(len(sizes)).repeat(sizes)

    def _account(self, parts: Sequence[Floats], parameters: int) -> Account:
        chances, trained = np.empty((2, len(self._owners))), len(self.train.item)
        for k, (part, request) in enumerate(zip(parts, self.requests, strict=True)):
            chances[int(k >= len(self.wholes)), np.isin(self._owners, request.tested)] = part
        whole, held_out = chances
        scored = whole[trained:] if self.test else held_out if self.folds else whole
        return Account(whole[:trained], scored, parameters)
