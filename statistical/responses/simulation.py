"""A learner as a subject: it sees a condition's trials, and then takes the test."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from random import Random

import numpy as np

from lexground.formal.corpus import Corpus, Datum
from lexground.formal.learners.associative import MAX_PAIRS, Associative
from lexground.formal.learners.protocol import Learner, belief_of
from lexground.formal.learners.recipe import Recipe
from lexground.runtime.arrays import Floats
from lexground.runtime.errors import InputError
from lexground.statistical.responses.items import Item, Items

# For each parameter that varies, its value in each parameter set.
ParameterSets = Mapping[str, Floats]


@dataclass(frozen=True)
class LabCondition:
    """The trials and the test items of one condition, and the items' `places` among all items."""

    name: str
    trials: Corpus
    items: tuple[Item, ...]
    places: tuple[int, ...]

    @cached_property
    def text(self) -> list[Datum]:
        return list(self.trials)

    @cached_property
    def accuracies(self) -> Floats:
        return np.array([item.accuracy for item in self.items])

    def choices(self, item: Item) -> tuple[str, ...]:
        return item.choices or self.trials.sememes

    def unseen(self) -> Iterator[str]:
        """Yield the morphemes and choices of the test that no trial shows."""
        for item in self.items:
            if item.morpheme not in self.trials.sentences.index:
                yield item.morpheme
            yield from (z for z in item.choices if z not in self.trials.meanings.index)

    def __reduce__(self) -> tuple[type["LabCondition"], tuple[object, ...]]:
        # What has been cached must not change a checkpoint's key.
        return LabCondition, (self.name, replace(self.trials, source=None), self.items, self.places)


def conditions_of(items: Items) -> list[LabCondition]:
    """Return the conditions. A trial is a scene, unless it lists candidate meanings."""
    return [
        LabCondition(
            name,
            replace(items.trials[name], scene=not items.trials[name].uncertain),
            tuple(items.items[place] for place in places),
            tuple(places),
        )
        for name, places in items.places().items()
    ]


def vectorised(recipe: Recipe) -> bool:
    """Say whether one learner of this kind can stand for many parameter sets."""
    return getattr(recipe.definition, "belief", None) is Associative.belief


def simulate(
    recipe: Recipe, conditions: Sequence[LabCondition], sets: ParameterSets, runs: int, seed: int
) -> Floats:
    """Return the chance of a right answer, as an array of runs × items × parameter sets.

    Only a learner that takes a seed makes more than one run. Where a learner has no map left, the
    chance is NaN.
    """
    with recipe.blamed():
        chances = [
            [_run(recipe, condition, sets, s) for s in _seeds(recipe, condition, runs, seed)]
            for condition in conditions
        ]
    return np.concatenate(chances, axis=1)


def require_repeatable(recipe: Recipe, conditions: Sequence[LabCondition]) -> None:
    """Refuse a random learner that takes no seed, since its one run would stand for all people."""
    if conditions and not (recipe.seeded or recipe.built_in):
        first, second = (simulate(recipe, conditions, {}, 1, 0) for _ in range(2))
        if not np.allclose(first, second, equal_nan=True):
            raise InputError(
                f"{recipe.name} answers differently when it is run twice; draw its random choices "
                "from a constructor parameter seed, and share no state between its instances"
            )


def _seeds(recipe: Recipe, condition: LabCondition, runs: int, seed: int) -> list[int]:
    """Return a seed for each run. Conditions have subjects of their own, so theirs differ."""
    rng = Random(f"{condition.name} {seed}")
    return [rng.getrandbits(32) for _ in range(runs if recipe.seeded else 1)]


def _run(recipe: Recipe, condition: LabCondition, sets: ParameterSets, seed: int) -> Floats:
    """Return the items × parameter sets chances of one run."""
    size = max(map(len, sets.values()), default=1)
    pairs = len(condition.trials.morphemes) * len(condition.trials.sememes)
    # A learner's arrays are copied as it answers, so keep well within the limit.
    step = max(1, MAX_PAIRS // 10 // max(pairs, 1)) if (together := vectorised(recipe)) else 1
    columns = []
    for i in range(0, size, step):
        recipe.deadline.check()
        values = {k: v[i : i + step] if together else float(v[i]) for k, v in sets.items()}
        learner = recipe.trained(condition.text, seed, **values)
        if together and isinstance(learner, Associative):
            shape = len(condition.items), min(step, size - i)
            columns.append(np.broadcast_to(_tested_together(learner, condition), shape))
        else:
            columns.append(_tested(learner, condition)[:, None])
    return np.hstack(columns)


def _tested(learner: Learner, condition: LabCondition) -> Floats:
    chances = np.full(len(condition.items), np.nan)
    if not (belief := belief_of(learner)).empty:
        for i, item in enumerate(condition.items):
            choices = condition.choices(item)
            chance = belief.choice(item.morpheme, choices)[choices.index(item.sememe)]
            chances[i] = chance * choices.count(item.sememe)
    return chances


def _tested_together(learner: Associative, condition: LabCondition) -> Floats:
    """Apply Luce's rule, as `Belief.choice` does, for all parameter sets at once."""
    answers = learner.answers()
    # The last row and column stand for what no trial showed.
    strengths = np.zeros((answers.shape[0] + 1, answers.shape[1] + 1, answers.shape[2]))
    strengths[:-1, :-1] = answers
    shown = np.zeros((len(condition.items), strengths.shape[1]))
    for row, item in zip(shown, condition.items, strict=True):
        np.add.at(row, [learner.sememes.get(z, -1) for z in condition.choices(item)], 1)
    w = [learner.morphemes.get(item.morpheme, -1) for item in condition.items]
    z = [learner.sememes.get(item.sememe, -1) for item in condition.items]
    copies = np.array([[condition.choices(item).count(item.sememe)] for item in condition.items])
    total = np.einsum("iz,izp->ip", shown, strengths[w])
    chances = np.broadcast_to(copies / shown.sum(axis=1, keepdims=True), total.shape).copy()
    np.divide(strengths[w, z] * copies, total, out=chances, where=total > 0)
    return chances
