"""How likely a bag of sememes is as a new sense, by its size, its sememes and its spelling."""

from collections.abc import Callable, Hashable
from functools import cached_property

import numpy as np
from scipy.special import gammaln

from lexground.runtime.arrays import Floats, Ints
from lexground.solvers.senses.tagging import TokenTable, bag_matrix
from lexground.statistical.glosses.cues import coded
from lexground.statistical.glosses.model import Groups, log_lift, paired
from lexground.statistical.glosses.sinkhorn import OptionTable

# The weight of all new senses together, against 1 for each token of an old one.
_NOVELTY = 0.1
_LEAST_VARIANCE = 0.03


def size_scores(tokens: TokenTable, sizes: Ints) -> Floats:
    """Return the log probability, but for a constant, that a new sense has each size.

    The mean and variance are read off the lengths of sentences and meanings. In glosses the two
    are equal, and a sense then has exactly one sememe unless the data force another size.
    """
    tokens = tokens.origin[0] if tokens.origin else tokens
    lengths, totals = np.diff(tokens.starts), tokens.corpus.B.sum(axis=1)
    mean = totals.sum() / len(tokens)
    variance = max(np.mean((totals - mean * lengths) ** 2 / lengths.clip(min=1)), _LEAST_VARIANCE)
    away = abs(sizes - mean)
    scores: Floats = -(away.clip(max=1) ** 2) / (2 * variance) - (away - 1).clip(min=0)
    return scores


class Novelty:
    """Weighs each option as a new sense. Option o is of the sense numbered `sense[o]`."""

    def __init__(self, options: OptionTable, sense: Ints) -> None:
        self._options, self._sense, tokens = options, sense, options.tokens
        example = np.zeros(sense.max() + 1, dtype=np.int64)
        example[sense] = np.arange(len(sense))
        self._morpheme, self._bag = tokens.morpheme[options.token[example]], options.bag[example]
        self._bags = bag_matrix(options.bags, len(tokens.corpus.sememes))
        sizes = self._bags.sum(axis=1)
        total = np.logaddexp.reduce(size_scores(tokens, np.unique(sizes)))
        self._by_size = size_scores(tokens, sizes) - total + gammaln(sizes + 1)

    def weights(self, chances: Floats, *, spelling: bool) -> Floats:
        present = np.bincount(self._sense, chances).clip(max=1)
        popularity = self._bags.T @ np.bincount(self._bag, present, len(self._options.bags)) + 1
        by_bag = self._by_size + self._bags @ np.log(popularity / popularity.sum())
        weights: Floats = _NOVELTY * np.exp(by_bag.clip(-600, 0))[self._bag]
        # Names go with names, short with short and an ending with an ending, if other senses agree.
        for left, right, both in self._shapes if spelling else ():
            expected = left.others(present) * right.others(present) / (present.sum() + 1)
            weights *= np.exp(log_lift(both.others(present), expected))
        return weights[self._sense]

    @cached_property
    def _shapes(self) -> list[tuple[Groups, Groups, Groups]]:
        """For each shape, group the senses by that of the morpheme, of the bag and of both."""
        corpus = self._options.tokens.corpus
        written = [" ".join([corpus.sememes[z] for z in bag[:3]]) for bag in self._options.bags]

        def groups(shape: Callable[[str], Hashable]) -> tuple[Groups, Groups, Groups]:
            left = coded(map(shape, corpus.morphemes))[1][self._morpheme]
            right = coded(map(shape, written))[1][self._bag]
            return Groups(left), Groups(right), Groups(paired(left, right))

        return list(map(groups, (_case, _length, _opening, _ending)))


def _case(symbol: str) -> int:
    return symbol.istitle() + 2 * symbol.isupper() + 3 * symbol.islower()


def _length(symbol: str) -> int:
    return ((len(symbol) + 1) ** 2).bit_length()


def _opening(symbol: str) -> str:
    return symbol[:3].casefold()


def _ending(symbol: str) -> str:
    return symbol[-2:]
