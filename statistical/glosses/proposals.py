"""Which of a line's many sub-bags are worth offering to each token."""

from collections import Counter
from functools import cache
from itertools import combinations, pairwise

import numpy as np

from lexground.runtime.arrays import Floats, Ints, gather, ranges, starts_of
from lexground.runtime.deadline import Deadline
from lexground.solvers.senses.tagging import CodedBag, Tagging, TokenTable, bag_matrix
from lexground.statistical.glosses.sinkhorn import OptionTable

_STEPS = 20
# A sememe may be part of a larger sense if the morpheme supplies it at this rate.
_LIKELY = 0.1
# Every part of a token's likeliest sememes is offered, up to so many of them.
_COMBINED = 5
_LARGEST = 30
# A sense is doubted if it has no more tokens than this.
_DOUBTED = 2


def first_options(tokens: TokenTable, deadline: Deadline) -> tuple[OptionTable, Floats]:
    """Offer nothing, each single sememe, and bags of a morpheme's usual sememes.

    Also return a first score for each option.
    """
    offers = _Offers(tokens, deadline)
    token, cell = tokens.pairs
    rates = _rates(tokens, token, cell, tokens.corpus.B.data, deadline)
    offers.singles(token, cell)
    offers.combinations(token, cell, rates, tokens.corpus.B.data)
    options = offers.options()
    return options, _log_odds(options, rates)


def next_options(tokens: TokenTable, tagging: Tagging, deadline: Deadline) -> OptionTable:
    """Offer the senses in use, and share out afresh what tokens with doubted senses hold."""
    offers, B = _Offers(tokens, deadline), tokens.corpus.B
    senses = list(zip(tokens.morpheme.tolist(), tagging, strict=True))
    uses = Counter(senses)
    offers.senses(sorted(uses))
    doubted = np.array([uses[sense] <= _DOUBTED for sense in senses])
    held = bag_matrix(tagging, B.shape[1])[doubted].tocoo()
    cells = tokens.cells(np.flatnonzero(doubted)[held.row], held.col)
    pool = np.bincount(cells, held.data, B.nnz).astype(np.int64)
    token, cell = tokens.pairs
    offers.singles(token[pool[cell] > 0], cell[pool[cell] > 0])
    chosen = doubted[token] & (pool[cell] > 0)
    token, cell = token[chosen], cell[chosen]
    offers.combinations(token, cell, _rates(tokens, token, cell, pool, deadline), pool)
    return offers.options()


def _rates(tokens: TokenTable, token: Ints, cell: Ints, supply: Ints, deadline: Deadline) -> Floats:
    """Return, for each pair, how many of the cell's sememe a token of that morpheme supplies.

    This is the maximum-likelihood X, by EM, if B is Poisson with mean A X.
    """
    morpheme, B = tokens.morpheme[token], tokens.corpus.B
    keys, pair = np.unique(morpheme * B.shape[1] + B.indices[cell], return_inverse=True)
    frequency = np.bincount(tokens.morpheme[np.unique(token)])[keys // B.shape[1]]
    rates = np.ones(len(keys))
    for _ in range(_STEPS):
        deadline.check()
        shortfall = supply / (np.bincount(cell, rates[pair], B.nnz) + 1e-100)
        rates = rates * np.bincount(pair, shortfall[cell]) / frequency
    return rates[pair]


def _log_odds(options: OptionTable, rates: Floats) -> Floats:
    """Score each option as if its token supplied each sememe independently, at its rate."""
    tokens, uses = options.tokens, options.uses.tocoo()
    token, indptr = options.token[uses.row], tokens.corpus.B.indptr
    first_pair = starts_of(np.diff(indptr)[tokens.line])
    chance = rates[first_pair[token] + uses.col - indptr[tokens.line[token]]].clip(1e-3, 0.9)
    odds = uses.data * np.log(chance / (1 - chance))
    return np.bincount(uses.row, odds, len(options.token)).astype(float)


class _Offers:
    """Collects (token, bag) pairs. Bag 0 is empty and offered to all; bag 1 + z is z alone."""

    def __init__(self, tokens: TokenTable, deadline: Deadline) -> None:
        self._tokens, self._deadline = tokens, deadline
        self._codes: dict[CodedBag, int] = {(): 0}
        self._codes.update({(z,): 1 + z for z in range(len(tokens.corpus.sememes))})
        self._pairs = [(np.arange(len(tokens)), np.zeros(len(tokens), dtype=np.int64))]

    def singles(self, token: Ints, cell: Ints) -> None:
        self._pairs.append((token, 1 + self._tokens.corpus.B.indices[cell]))

    def senses(self, senses: list[tuple[int, CodedBag]]) -> None:
        """Offer each sense to every token of its morpheme. They must be sorted by morpheme."""
        starts = starts_of(np.bincount([w for w, _ in senses]))
        positions, lengths = gather(starts, self._tokens.morpheme)
        codes = np.array([self._code(bag) for _, bag in senses])
        self._pairs.append((np.arange(len(lengths)).repeat(lengths), codes[positions]))

    def combinations(self, token: Ints, cell: Ints, rates: Floats, supply: Ints) -> None:
        # A sense that half of the tokens have may hold twice the rate.
        copies = np.minimum(np.ceil(2 * (rates - _LIKELY)).clip(min=0), supply[cell]).astype(int)
        slot = np.arange(len(cell)).repeat(copies)
        strength = rates[slot] - ranges(np.zeros_like(copies), copies) * 0.7
        slot = slot[np.lexsort((-strength, token[slot]))]
        sememes = self._tokens.corpus.B.indices[cell[slot]].tolist()
        ends = starts_of(np.bincount(token[slot])).tolist()
        parts = cache(self._parts)
        offered = [parts(tuple(sememes[a:b][:_LARGEST])) for a, b in pairwise(ends)]
        owner = np.arange(len(offered)).repeat(list(map(len, offered)))
        self._pairs.append((owner, np.array([c for codes in offered for c in codes], dtype=int)))

    def options(self) -> OptionTable:
        token, bag = map(np.concatenate, zip(*self._pairs, strict=True))
        return OptionTable.of(self._tokens, list(self._codes), token, bag, self._deadline)

    def _parts(self, ranked: tuple[int, ...]) -> list[int]:
        self._deadline.check()
        parts = [p for n in range(2, _COMBINED + 1) for p in combinations(ranked[:_COMBINED], n)]
        parts += [ranked[:n] for n in range(_COMBINED + 1, len(ranked) + 1)]
        return [self._code(tuple(sorted(part))) for part in parts]

    def _code(self, bag: CodedBag) -> int:
        return self._codes.setdefault(bag, len(self._codes))
