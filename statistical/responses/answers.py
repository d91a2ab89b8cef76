"""People's answers as arrays, beside the outcomes whose chances a learner gives."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from lexground.runtime.arrays import Floats, Ints, Mask
from lexground.statistical.responses.items import Items
from lexground.statistical.responses.likelihood import Observed, log_chances
from lexground.statistical.responses.simulation import LabCondition, conditions_of

Sampled = Literal["participants", "conditions", "items"]


@dataclass(frozen=True, eq=False)
class Answers:
    """The outcomes of all `conditions` in a row, and the observations that were made of them.

    Outcome k belongs to condition `condition[k]` and to item `item[k]`, and item i's right answer
    is outcome `right[i]`. An observation is a response, if each one's outcome is given in `chosen`,
    or else an item's accuracy. `units` says to which of the things `sampled` each one belongs.
    """

    conditions: list[LabCondition]
    condition: Ints
    item: Ints
    guess: Floats
    right: Ints
    accuracy: Floats
    subjects: Ints | None
    chosen: Ints | None
    units: Ints
    sampled: Sampled

    @classmethod
    def of(cls, items: Items, *, every_choice: bool = False) -> "Answers":
        conditions = conditions_of(items, every_choice=every_choice or bool(items.responses))
        outcomes = [(c.places[i], z) for c in conditions for i, z, _ in c.outcomes]
        row = {outcome: k for k, outcome in enumerate(outcomes)}
        subjects = [item.subjects for item in items.items]
        chosen = [row[place, choice] for _, place, choice in items.responses]
        return cls(
            conditions,
            np.arange(len(conditions)).repeat([len(c.outcomes) for c in conditions]),
            np.array([place for place, _ in outcomes]),
            np.concatenate([c.guess for c in conditions]),
            np.array([row[place, item.sememe] for place, item in enumerate(items.items)]),
            np.array([item.accuracy for item in items.items]),
            None if None in subjects else np.array(subjects),
            np.array(chosen) if chosen else None,
            *_units(items, conditions),
        )

    @property
    def groups(self) -> list[str | None]:
        return list(dict.fromkeys(condition.group for condition in self.conditions))

    def outcomes_of(self, conditions: Iterable[int]) -> Mask:
        return np.isin(self.condition, list(conditions))

    def observed(self) -> Observed:
        """Return what a fit to all the answers aims at."""
        if self.chosen is None or self.subjects is None:
            return Observed(np.ones(len(self.item)), self.accuracy[self.item], self.guess, False)
        asked = self.subjects[self.item].astype(float)
        shares = np.bincount(self.chosen, minlength=len(self.item)) / asked
        return Observed(asked, shares, self.guess, True)

    def errors(self, chances: Floats, by_likelihood: bool) -> Floats:
        """Return each observation's squared error, or a response's negative log-likelihood."""
        if self.chosen is None:
            return (chances[self.right] - self.accuracy) ** 2
        if by_likelihood:
            return -log_chances(chances[self.chosen])
        right = self.right[self.item[self.chosen]]
        errors: Floats = (chances[right] - (self.chosen == right)) ** 2
        return errors

    def log_likelihood(self, chances: Floats) -> float | None:
        """Return the log of the chance of all the answers, or None if it is 0 or is not known.

        A table of accuracies tells only whether each answer was right.
        """
        from scipy.special import xlogy

        if self.subjects is None:
            return None
        if self.chosen is None:
            p, right = chances[self.right].clip(0, 1), self.accuracy * self.subjects
            total = (xlogy(right, p) + xlogy(self.subjects - right, 1 - p)).sum()
        else:
            total = xlogy(1, chances[self.chosen]).sum()
        return float(total) if np.isfinite(total) else None

    def drawn(self, chances: Floats, rng: np.random.Generator) -> "Answers":
        """Return what the same people might answer, if these were their chances."""
        assert self.subjects is not None, "only answers that were counted can be drawn again"
        if self.chosen is None:
            right = rng.binomial(self.subjects, chances[self.right].clip(0, 1))
            return replace(self, accuracy=right / self.subjects)
        # An item's outcomes are consecutive and add up to 1, so each item has a unit of this line.
        line, asked = np.cumsum(chances), self.item[self.chosen]
        position = np.cumsum(np.diff(self.item, prepend=self.item[0]) != 0)[self.chosen]
        chosen = np.searchsorted(line, position + rng.uniform(1e-9, 1 - 1e-9, len(asked)))
        right = np.bincount(asked, chosen == self.right[asked], len(self.right))
        return replace(self, chosen=chosen, accuracy=right / self.subjects)


def twins(conditions: Sequence[LabCondition]) -> Ints:
    """Number the conditions from 0, alike where they have the same name or the same trials."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    names = _numbered(condition.name for condition in conditions)
    texts = _numbered(map(trials_key, conditions)) + len(conditions)
    links = coo_array((np.ones(len(names)), (names, texts)), (2 * len(names),) * 2)
    return _numbered(connected_components(links, directed=False)[1][names].tolist())


def trials_key(condition: LabCondition) -> Hashable:
    """Return what two conditions share just when they have the same trials in the same order."""
    return tuple((datum.bag, datum.meanings) for datum in condition.text)


def _units(items: Items, conditions: Sequence[LabCondition]) -> tuple[Ints, Sampled]:
    """Return the largest parts of the data that are independent, and of which there are several."""
    if items.responses:
        people = _numbered(response.participant for response in items.responses)
        if people.any():
            return people, "participants"
        return np.array([response.place for response in items.responses]), "items"
    units = np.zeros(len(items.items), np.int64)
    for condition, twin in zip(conditions, twins(conditions), strict=True):
        units[list(condition.places)] = twin
    if units.any():
        return units, "conditions"
    return _numbered(item.morpheme for item in items.items), "items"


def _numbered(keys: Iterable[Hashable]) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])
