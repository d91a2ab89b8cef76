"""One kind of choice, drawn from counts in ever broader contexts.

The counts are interpolated as by a Pitman-Yor process with one table for each type (Teh 2006). How
far each breadth of context is trusted is learned from the corpus, by leaving out each count.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import astuple, dataclass
from itertools import product
from math import log
from typing import Any

import numpy as np

_STRENGTHS = (0.02, 0.15, 0.5, 2.0, 8.0, 32.0, 200.0, 5000.0)
_DISCOUNTS = (0.02, 0.15, 0.4, 0.7, 0.9)
_MOST_LEFT_OUT = 1500
_OWN = -1


@dataclass(slots=True)
class _Trust:
    """How much one breadth of context leaves to the broader ones."""

    strength: float = 0.5
    discount: float = 0.7


class _Row:
    """What was chosen in one context. The `chain` of a situation holds its broader rows."""

    __slots__ = ("chain", "counts", "level", "total", "trust")

    def __init__(self, level: int, trust: _Trust) -> None:
        self.level, self.trust, self.total = level, trust, 0
        self.counts: dict[Hashable, int] = {}
        self.chain: list[_Row] = []

    def add(self, outcome: Hashable, times: int) -> None:
        self.total += times
        if count := self.counts.get(outcome, 0) + times:
            self.counts[outcome] = count
        else:
            del self.counts[outcome]


class Distribution:
    """`contexts` gives the broader views of a situation, the broadest first.

    A broader context counts an outcome once for each situation that shows it. Beyond the broadest
    lies the `prior`, which gives the chance of an outcome in a situation.
    """

    def __init__(
        self, contexts: Callable[[Any], tuple[Hashable, ...]], prior: Callable[[Any, Any], float]
    ) -> None:
        self._contexts, self._prior = contexts, prior
        self._situations: dict[Hashable, _Row] = {}
        self._broader: dict[Hashable, _Row] = {}
        self._trust: dict[int, _Trust] = defaultdict(_Trust)

    def count(self, situation: Hashable, outcome: Hashable, times: int) -> None:
        """Count an outcome, or with negative `times` forget it."""
        own = self._situations.get(situation) or self._row(situation)
        before = own.counts.get(outcome, 0)
        own.add(outcome, times)
        if not before or not before + times:
            for row in own.chain:
                row.add(outcome, 1 if times > 0 else -1)

    def chance(self, situation: Hashable, outcome: Hashable) -> float:
        own = self._situations.get(situation)
        # Most situations that are asked about were never counted, and need no row of their own.
        rows = own.chain if own else map(self._broader.get, enumerate(self._contexts(situation)))
        chance = self._prior(situation, outcome)
        for row in (*rows, own):
            if row and row.total:
                counts, trust = row.counts, row.trust
                chance *= trust.strength + trust.discount * len(counts)
                if outcome in counts:
                    chance += counts[outcome] - trust.discount
                chance /= row.total + trust.strength
        return chance

    def cost(self, situation: Hashable, outcome: Hashable) -> float:
        return -log(self.chance(situation, outcome))

    def _row(self, situation: Hashable) -> _Row:
        own = self._situations[situation] = _Row(_OWN, self._trust[_OWN])
        for key in enumerate(self._contexts(situation)):
            if (row := self._broader.get(key)) is None:
                row = self._broader[key] = _Row(key[0], self._trust[key[0]])
            own.chain.append(row)
        return own

    def fit(self) -> None:
        """Set the trust in each breadth of context, so as best to predict each count left out."""
        seen = [(s, own, o) for s, own in self._situations.items() for o in own.counts]
        if not seen:
            return
        seen = seen[:: len(seen) // _MOST_LEFT_OUT + 1]
        levels = [*range(len(self._trust) - 1), _OWN]
        # For each level and each count left out: what remains of it, the total, and the types.
        left = np.zeros((len(levels), 3, len(seen)))
        for at, (_, own, outcome) in enumerate(seen):
            only = own.counts[outcome] == 1
            for row in (*own.chain, own):
                gone = only or row is own
                count = row.counts[outcome] - gone
                left[row.level, :, at] = count, row.total - gone, len(row.counts) - (not count)
        weights = np.array([own.counts[outcome] for _, own, outcome in seen])
        priors = np.array([self._prior(situation, outcome) for situation, _, outcome in seen])
        grid = np.array(list(product(_STRENGTHS, _DISCOUNTS)))
        # A small corpus shows little, and then the usual values win.
        usual = _Trust()
        doubt = (
            np.log(grid[:, 0] / usual.strength) ** 2 / 8 + 4 * (grid[:, 1] - usual.discount) ** 2
        )
        for tuned in 2 * levels[::-1]:
            chances = priors
            for level in levels:
                tried = grid if level == tuned else np.array([astuple(self._trust[level])])
                strength, discount = tried[:, :1], tried[:, 1:]
                count, total, types = left[level]
                chances = np.maximum(count - discount, 0) + (strength + discount * types) * chances
                chances /= total + strength
            best = grid[np.argmax((np.log(chances) * weights).sum(axis=1) - doubt)]
            self._trust[tuned].strength, self._trust[tuned].discount = best.tolist()
