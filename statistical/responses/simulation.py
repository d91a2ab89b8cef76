"""A learner as a subject: it sees a condition's trials, and takes each test when people did."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random
from typing import NamedTuple

import numpy as np

from lexground.formal.corpus import Corpus, Datum
from lexground.formal.learners.associative import MAX_PAIRS, Associative
from lexground.formal.learners.protocol import Learner, belief_of
from lexground.formal.learners.recipe import Recipe
from lexground.runtime.arrays import Floats, Ints
from lexground.runtime.deadline import Undecided
from lexground.runtime.errors import InputError
from lexground.statistical.responses.items import Item, Items

# For each parameter that varies, its value in each parameter set.
ParameterSets = Mapping[str, Floats]


class ItemOutcome(NamedTuple):
    """One answer to the `item` at this position in its condition, and a guess's chance of it."""

    item: int
    choice: str
    guess: float


class _Test(NamedTuple):
    """The items that are asked after so many trials, and the `rows` of their outcomes.

    `shown` counts each of the `sememes` among each item's choices. The outcome in `rows[k]` is
    that the item in row `asked[k]` of `shown` is answered with the sememe in column `picked[k]`.
    """

    after: int
    items: list[Item]
    sememes: list[str]
    shown: Floats
    rows: Ints
    asked: Ints
    picked: Ints


@dataclass(frozen=True)
class LabCondition:
    """One order of trials, with one group's test items and their `places` among all items.

    Its outcomes are the right answers or, with `every_choice`, all the answers on offer.
    """

    name: str
    trials: Corpus
    items: tuple[Item, ...]
    places: tuple[int, ...]
    every_choice: bool = False

    @property
    def group(self) -> str | None:
        return self.items[0].group

    @cached_property
    def text(self) -> list[Datum]:
        return list(self.trials)

    def choices(self, item: Item) -> tuple[str, ...]:
        return item.choices or self.trials.sememes

    @cached_property
    def outcomes(self) -> list[ItemOutcome]:
        return [
            ItemOutcome(i, z, copies / len(self.choices(item)))
            for i, item in enumerate(self.items)
            for z, copies in Counter(self.choices(item)).items()
            if self.every_choice or z == item.sememe
        ]

    @cached_property
    def guess(self) -> Floats:
        return np.array([outcome.guess for outcome in self.outcomes])

    @cached_property
    def tests(self) -> list[_Test]:
        times = [len(self.trials) if item.after is None else item.after for item in self.items]
        return [
            self._test(after, [i for i, time in enumerate(times) if time == after])
            for after in sorted(set(times))
        ]

    def _test(self, after: int, positions: list[int]) -> _Test:
        items = [self.items[i] for i in positions]
        sememes = list(dict.fromkeys(z for item in items for z in self.choices(item)))
        column = {z: j for j, z in enumerate(sememes)}
        row = {i: j for j, i in enumerate(positions)}
        shown = [
            np.bincount([column[z] for z in self.choices(item)], minlength=len(sememes))
            for item in items
        ]
        cells = [(k, row[i], column[z]) for k, (i, z, _) in enumerate(self.outcomes) if i in row]
        return _Test(after, items, sememes, np.array(shown, float), *np.array(cells).T)

    def unseen(self) -> Iterator[str]:
        """Yield the morphemes and choices of the test that no trial shows."""
        for item in self.items:
            if item.morpheme not in self.trials.sentences.index:
                yield item.morpheme
            yield from (z for z in item.choices if z not in self.trials.meanings.index)

    def __reduce__(self) -> tuple[type["LabCondition"], tuple[object, ...]]:
        # What has been cached must not change a checkpoint's key.
        trials = replace(self.trials, source=None)
        return LabCondition, (self.name, trials, self.items, self.places, self.every_choice)


def conditions_of(items: Items, *, every_choice: bool = False) -> list[LabCondition]:
    """Return the conditions. A trial is a scene, unless it lists candidate meanings."""
    cells: dict[tuple[str, str, str | None], list[int]] = {}
    for place, item in enumerate(items.items):
        cells.setdefault((item.condition, item.trials, item.group), []).append(place)
    return [
        LabCondition(
            name,
            replace(items.trials[order], scene=not items.trials[order].uncertain),
            tuple(items.items[place] for place in places),
            tuple(places),
            every_choice,
        )
        for (name, order, _), places in cells.items()
    ]


def vectorised(recipe: Recipe) -> bool:
    """Say whether one learner of this kind can stand for many parameter sets."""
    return getattr(recipe.definition, "belief", None) is Associative.belief


def simulate(
    recipe: Recipe,
    conditions: Sequence[LabCondition],
    sets: ParameterSets,
    runs: int,
    seed: int,
    *,
    forgiving: bool = False,
) -> Floats:
    """Return the chance of each outcome, as an array of runs × outcomes × parameter sets.

    Only a learner that takes a seed makes more than one run. Where a learner has no map left, the
    chance is NaN. If `forgiving`, it is infinite for the parameters with which the learner fails.
    """
    with recipe.blamed(), np.errstate(all="ignore" if forgiving else None):
        chances = [
            [
                _Run(recipe, condition, run_seed, forgiving).chances(sets)
                for run_seed in _seeds(recipe, condition, runs, seed)
            ]
            for condition in conditions
        ]
    return np.concatenate(chances, axis=1)


def require_repeatable(
    recipe: Recipe, conditions: Sequence[LabCondition], sets: ParameterSets
) -> None:
    """Refuse a random learner that takes no seed, since its one run would stand for all people."""
    if conditions and not (recipe.seeded or recipe.built_in):
        first, second = (simulate(recipe, conditions, sets, 1, 0) for _ in range(2))
        if not np.allclose(first, second, equal_nan=True):
            raise InputError(
                f"{recipe.name} answers differently when it is run twice; draw its random choices "
                "from a constructor parameter seed, and share no state between its instances"
            )


def _seeds(recipe: Recipe, condition: LabCondition, runs: int, seed: int) -> list[int]:
    """Return a seed for each run. Conditions have subjects of their own, so theirs differ."""
    rng = Random(f"{condition.items[0].trials} {seed}")
    return [rng.getrandbits(32) for _ in range(runs if recipe.seeded else 1)]


class _Run(NamedTuple):
    """One subject in one condition."""

    recipe: Recipe
    condition: LabCondition
    seed: int
    forgiving: bool

    def chances(self, sets: ParameterSets) -> Floats:
        """Return the outcomes × parameter sets chances."""
        size, trials = max(map(len, sets.values()), default=1), self.condition.trials
        pairs = max(1, len(trials.morphemes) * len(trials.sememes))
        # A learner's arrays are copied as it answers, so keep well within the limit.
        step = max(1, MAX_PAIRS // 10 // pairs) if vectorised(self.recipe) else 1
        return np.hstack([self._of(sets, i, min(i + step, size)) for i in range(0, size, step)])

    def _of(self, sets: ParameterSets, first: int, last: int) -> Floats:
        self.recipe.deadline.check()
        together = vectorised(self.recipe)
        values = {k: v[first:last] if together else float(v[first]) for k, v in sets.items()}
        chances, seen = np.empty((len(self.condition.outcomes), last - first)), 0
        try:
            learner = self.recipe(self.seed, **values)
            for test in self.condition.tests:
                for datum in self.condition.text[seen : test.after]:
                    learner.observe(datum)
                seen = test.after
                if together and isinstance(learner, Associative):
                    chances[test.rows] = _tested_together(learner, test, self.forgiving)
                else:
                    chances[test.rows, 0] = _tested(learner, self.condition, test)
        except Exception as error:
            if isinstance(error, Undecided) or not self.forgiving:
                raise
            if last - first == 1:
                return np.full_like(chances, np.inf)
            middle = (first + last) // 2
            return np.hstack([self._of(sets, first, middle), self._of(sets, middle, last)])
        return chances


def _tested(learner: Learner, condition: LabCondition, test: _Test) -> Floats:
    if (belief := belief_of(learner)).empty:
        return np.full(len(test.rows), np.nan)
    answers = []
    for item in test.items:
        choices = condition.choices(item)
        answers.append(dict(zip(choices, belief.choice(item.morpheme, choices), strict=True)))
    cells = zip(test.asked.tolist(), test.picked.tolist(), strict=True)
    chances: Floats = np.array([answers[i][test.sememes[j]] for i, j in cells])
    chances *= test.shown[test.asked, test.picked]
    return chances


def _tested_together(learner: Associative, test: _Test, forgiving: bool) -> Floats:
    """Apply Luce's rule, as `Belief.choice` does, for all parameter sets at once."""
    answers = learner.respond() if forgiving and learner.sememes else learner.answers()
    failed = ~((answers >= 0) & (answers < np.inf)).all(axis=(0, 1))
    # The last row and column stand for what no trial showed.
    padded = np.zeros((answers.shape[0] + 1, answers.shape[1] + 1, answers.shape[2]))
    padded[:-1, :-1] = answers
    w = [learner.morphemes.get(item.morpheme, -1) for item in test.items]
    strengths = padded[np.ix_(w, [learner.sememes.get(z, -1) for z in test.sememes])]
    total = np.einsum("iz,izp->ip", test.shown, strengths)[test.asked]
    copies = test.shown[test.asked, test.picked, None]
    chances = np.broadcast_to(copies / test.shown.sum(axis=1)[test.asked, None], total.shape).copy()
    np.divide(strengths[test.asked, test.picked] * copies, total, out=chances, where=total > 0)
    chances[:, failed] = np.inf
    return chances
