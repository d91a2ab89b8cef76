"""How likely each option is, given what all the other tokens seem to mean.

Each morpheme draws its tokens' meanings from a Dirichlet process: a sense in proportion to its use
by other tokens, and a new one rarely.
"""

from functools import cached_property

import numpy as np
from scipy.special import gammaln

from lexground.runtime.arrays import Floats, Ints
from lexground.solvers.senses.tagging import TokenTable, bag_matrix
from lexground.statistical.glosses.cues import Cue, classes, context, others, shapes, spelling
from lexground.statistical.glosses.sinkhorn import OptionTable

# The weight of all new senses together, against 1 for each token of an old one.
_NOVELTY = 0.1
# The cues overlap, so each counts for less than it would alone.
_TRUST = 0.6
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


class SenseModel:
    """Scores a fixed set of options. Every count leaves out the token that is being scored."""

    def __init__(self, options: OptionTable) -> None:
        self._options, tokens = options, options.tokens
        self._sense = classes(tokens.morpheme[options.token], options.bag)
        self._example = np.empty(self._sense.max() + 1, dtype=np.int64)
        self._example[self._sense] = np.arange(len(self._sense))
        self._bags = bag_matrix(options.bags, len(tokens.corpus.sememes))
        sizes = self._bags.sum(axis=1)
        total = np.logaddexp.reduce(size_scores(tokens, np.unique(sizes)))
        self._by_size = size_scores(tokens, sizes) - total + gammaln(sizes + 1)

    def scores(self, chances: Floats, *, cues: bool) -> Floats:
        """Return each option's log weight. Cues mislead until most tokens are right."""
        present = np.bincount(self._sense, chances).clip(max=1)
        bag = self._options.bag[self._example]
        popularity = self._bags.T @ np.bincount(bag, present, len(self._options.bags)) + 1
        by_bag = self._by_size + self._bags @ np.log(popularity / popularity.sum())
        novelty = _NOVELTY * np.exp(by_bag.clip(-600, 0))[bag]
        if cues:
            novelty *= spelling(self._shapes, present)
        scores: Floats = np.log(others(self._sense, chances) + novelty[self._sense])
        if cues:
            scores += _TRUST * sum(cue.evidence(chances) for cue in self._context)
        return scores

    @cached_property
    def _shapes(self) -> list[tuple[Ints, Ints]]:
        options = self._options
        return shapes(options, options.token[self._example], options.bag[self._example])

    @cached_property
    def _context(self) -> list[Cue]:
        return list(context(self._options, self._sense))
