"""Settling the tokens that the best map leaves in no doubt, so that inference sees only the rest.

This wins on large corpora, where most tokens belong to common morphemes with one sense.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack, vstack

from lexground.formal.corpus import Corpus
from lexground.formal.sequences import Sequences, rows_of
from lexground.runtime.arrays import Ints, Mask, ranges, starts_of
from lexground.solvers.fitting.lookup import entries
from lexground.solvers.senses.tagging import CodedBag, Tagging, TokenTable
from lexground.solvers.sparse import grouped
from lexground.statistical.glosses.novelty import size_scores

# Below this many pairs of a token with a sememe of its line, inference on all of them is quick.
_LARGE = 500_000
_LEAST_LINES = 6
# A morpheme in a larger share of the lines leaves too few others to be compared with.
_MOST_LINES = 0.8
_LEAST_SIZE_SCORE = -3
# A morpheme is in doubt if one fault strikes this many of its lines more than chance would.
_EXCESS_LINES, _EXCESS_SHARE = 1.5, 0.03
# So many settled tokens of each morpheme stay, each as a line, to show inference its usual sense.
_EXAMPLES = 3


class Settled(NamedTuple):
    """The tokens `open` of a corpus are the first tokens of `rest`. The others mean `usual`."""

    usual: list[CodedBag]
    open: Ints
    rest: TokenTable

    def completed(self, tagging: Tagging) -> Tagging:
        """Return the tagging of the whole corpus, given one of `rest`."""
        whole = self.usual.copy()
        for token, bag in zip(self.open.tolist(), tagging, strict=False):
            whole[token] = bag
        return whole


def settle(tokens: TokenTable, X: csr_array) -> Settled:
    """Give reliable morphemes their meanings in X, wherever their lines can supply them."""
    corpus, line, morpheme = tokens.corpus, tokens.line, tokens.morpheme
    usual = tokens.under(X)
    if tokens.pairs_by_line.sum() < _LARGE:
        return Settled(usual, np.arange(len(tokens)), tokens)

    def left(settled: Mask) -> csr_array:
        ones = np.ones(settled.sum(), dtype=np.int64)
        return corpus.B - csr_array((ones, (line[settled], morpheme[settled])), corpus.A.shape) @ X

    # X may give one of two morphemes that go together the meanings of both.
    plausible = size_scores(tokens, X.sum(axis=1)) > _LEAST_SIZE_SCORE
    settled, held = (plausible & _reliable(corpus, X))[morpheme], X[morpheme].tocoo()
    settled[held.row[entries(left(settled), line[held.row], held.col) < 0]] = False
    has_open = np.bincount(line[~settled], minlength=len(corpus)) > 0
    settled &= (has_open | (np.diff(left(settled).indptr) == 0))[line]

    order, firsts = grouped(morpheme[settled], X.shape[0])
    by_morpheme = np.flatnonzero(settled)[order]
    examples = by_morpheme[ranges(firsts[:-1], np.diff(firsts).clip(max=_EXAMPLES))]
    lines, lengths = np.unique(line[~settled], return_counts=True)
    kept = np.concatenate([np.flatnonzero(~settled), examples])
    starts = starts_of(np.concatenate([lengths, np.ones_like(examples)]))
    B = vstack([left(settled)[lines], X[morpheme[examples]]], format="csr")
    rest = Corpus(
        Sequences(corpus.morphemes, starts, morpheme[kept], np.ones_like(kept)),
        rows_of(B, corpus.sememes),
        np.arange(len(starts)),
        np.arange(1, len(starts)),
    )
    table = TokenTable(rest, starts, morpheme[kept], (tokens, kept))
    return Settled(usual, np.flatnonzero(~settled), table)


def _reliable(corpus: Corpus, X: csr_array) -> Mask:
    """Mark the common morphemes whose lines X fails no more often than others, in any one way."""
    residual, present = corpus.A @ X - corpus.B, corpus.A.sign()
    faults = hstack([residual > 0, residual < 0], format="csr").astype(np.int64)
    lines, struck = present.sum(axis=0), (present.T.tocsr() @ faults).tocoo()
    chance = (faults.sum(axis=0) / len(corpus))[struck.col] * lines[struck.row]
    allowed = (
        chance + np.sqrt(chance) + np.maximum(_EXCESS_LINES, _EXCESS_SHARE * lines[struck.row])
    )
    reliable: Mask = (lines >= _LEAST_LINES) & (lines <= _MOST_LINES * len(corpus))
    reliable[struck.row[struck.data > allowed]] = False
    return reliable
