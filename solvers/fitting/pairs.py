"""From a corpus to regressions over the (morpheme, sememe) pairs that a best map can use."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from lexground.formal.corpus import Corpus
from lexground.runtime.arrays import Ints, Mask, gather, run_sums, starts_of
from lexground.runtime.errors import InputError
from lexground.solvers.fitting.known import KnownCounts
from lexground.solvers.fitting.lookup import cells
from lexground.solvers.fitting.regression import Regression, totals
from lexground.solvers.sparse import first_equal_rows

# Every cost is then at most a few times the product of the two sides, which int64 holds.
MAX_TOKENS = 10**9
MAX_PAIRS = 10**8
# The clock is read between blocks, so this many pairs bound both the memory and the overrun.
_BLOCK_PAIRS = 1 << 19


class SememeBlock(NamedTuple):
    """Unknown u of a regression counts `sememe[u]` in `morpheme[u]`.

    On its block of sememes, a map costs `constant` more than its point.
    """

    morpheme: Ints
    sememe: Ints
    constant: int


class Pairs:
    """The problem of fitting A X to B, in `blocks` of sememes, whose costs are independent.

    Morphemes with the same columns of A and `asked` are one unknown, and sememes with the same
    column of B are one problem. Only the first of each kind, its *twin*, is encoded. Unknowns count
    what is added to the known meanings. Where those alone oversupply a line, no map can do better,
    and each sememe pays that `surplus`.
    """

    def __init__(
        self, A: csr_array, B: csr_array, known: KnownCounts, asked: csr_array | None = None
    ) -> None:
        self.A, self.B, self.known = A, B, known
        lacking, self.surplus = known.lacking(A, B)
        self.by_morpheme, self._by_sememe = A.T.tocsr(), lacking.T.tocsr()
        self.frequency = A.sum(axis=0)
        unlike_others = ~known.sememes | (known.spare.sum(axis=0) > 0)
        uses = self.by_morpheme if asked is None else vstack([A, asked]).T.tocsr()
        self.morpheme_twin = first_equal_rows(uses, _apart(known.morphemes))
        self.sememe_twin = first_equal_rows(self._by_sememe, _apart(unlike_others))
        self._A, repeated = A, self.morpheme_twin != np.arange(A.shape[1])
        if repeated.any():
            self._A = A.copy()
            self._A.data[repeated[A.indices]] = 0
            self._A.eliminate_zeros()
        sememes = np.unique(self.sememe_twin)
        pairs = run_sums(np.diff(self._A.indptr)[self._by_sememe.indices], self._by_sememe.indptr)
        self.blocks = blocks(sememes, pairs[sememes])

    def rare(self, slack: int) -> Mask:
        """Mark the morphemes that can take any sememe at all for no more than `slack`."""
        rare: Mask = (self.frequency <= slack) & ~self.known.morphemes
        return rare

    def near(self, sememes: Ints, slack: int) -> Mask:
        """Mark the morphemes that might have one of these sememes, within `slack` of the best."""
        marks = np.zeros(len(self.morpheme_twin), dtype=bool)
        for block in self.blocks:
            if len(some := np.intersect1d(block, sememes)):
                marks[self._likely(some, slack)[1]] = True
        return marks[self.morpheme_twin]

    def _likely(self, sememes: Ints, slack: int) -> tuple[Ints, Ints, Ints]:
        """Return the pairs worth a count: their places in `sememes`, morphemes and known limits.

        Taking z from w saves one for each token of w in a line without z, and costs at most one
        for each other. A morpheme that is not known and never meets z is left out even if it is
        rare: z is then no better for it than a sememe that the corpus lacks.
        """
        inside = self._by_sememe[sememes].sign() @ self._A
        inside.data = (self.frequency[inside.indices] - 2 * inside.data <= slack).astype(np.int64)
        inside.eliminate_zeros()
        rare = np.flatnonzero((self.frequency <= slack) & self.known.morphemes)
        likely = (inside + self.known.room(rare, sememes)).sorted_indices().tocoo()
        place, morpheme = likely.row, likely.col.astype(np.int64)
        most = self.known.most_added(morpheme, sememes[place])
        return place[most > 0], morpheme[most > 0], most[most > 0]

    def encode(self, sememes: Ints, slack: int = 0) -> tuple[SememeBlock, Regression]:
        """Return a regression that holds the maps within `slack` of the best, on these sememes.

        It has a row for each line with one of them. A line without z pays for every z that it is
        given, which is linear: the slope.
        """
        targets, by_morpheme = self._by_sememe[sememes], self.by_morpheme
        place, morpheme, most = self._likely(sememes, slack)

        positions, lengths = gather(by_morpheme.indptr.astype(np.int64), morpheme)
        columns = np.repeat(np.arange(len(morpheme)), lengths)
        rows = cells(targets, place[columns], by_morpheme.indices[positions])
        found = np.flatnonzero(rows >= 0)
        found = found[np.argsort(rows[found], kind="stable")]
        rows, columns = rows[found], columns[found]
        coefficients = by_morpheme.data[positions[found]]

        # With this many, w alone supplies all its lines, so one more costs each of its tokens.
        upper = np.zeros_like(morpheme)
        np.maximum.at(upper, columns, -(-targets.data[rows] // coefficients))
        lengths = np.bincount(rows, minlength=targets.nnz)
        target = targets.data[lengths > 0]
        slope = self.frequency[morpheme] - totals(columns, coefficients, len(morpheme))
        starts, weight = starts_of(lengths[lengths > 0]), np.ones_like(target)
        heard = self.frequency[morpheme]
        upper = np.minimum(upper + np.where(heard, slack // np.maximum(heard, 1), 1), most)
        problem = Regression(starts, columns, coefficients, target, weight, slope, upper)
        unsupplied = int(targets.data[lengths == 0].sum())
        return SememeBlock(morpheme, sememes[place], unsupplied), problem

    def matrix(self, parts: list[tuple[SememeBlock, Ints]]) -> csr_array:
        """Return the X that is made of a point of each regression."""
        none = np.zeros((3, 0), dtype=np.int64)
        chosen = (np.array([x, r.morpheme, r.sememe])[:, x > 0] for r, x in parts)
        counts, morpheme, sememe = np.hstack([none, *chosen])
        shape = len(self.morpheme_twin), len(self.sememe_twin)
        added = csr_array((counts, (morpheme, sememe)), shape)[:, self.sememe_twin]
        return self.known.least + added.sorted_indices()


def blocks(items: Ints, pairs: Ints) -> list[Ints]:
    """Cut items into runs with a bounded number of pairs, given the number that each one has."""
    if not len(items):
        return []
    return np.split(items, np.flatnonzero(np.diff(np.cumsum(pairs) // _BLOCK_PAIRS)) + 1)


def _apart(unlike_others: Mask) -> Ints:
    """Label each marked item by itself, and all the rest alike."""
    return np.where(unlike_others, np.arange(len(unlike_others)), -1)


def check_size(corpus: Corpus, known: KnownCounts) -> None:
    """Refuse a corpus that is too large."""
    A, B = corpus.A, corpus.B
    frequency = np.bincount(A.indices, A.data, A.shape[1])
    supplied = frequency @ known.least.astype(float).sum(axis=1)
    if max(A.data.sum(dtype=float), B.data.sum(dtype=float), supplied) > MAX_TOKENS:
        raise InputError(
            f"{corpus.name} has more than {MAX_TOKENS:,} morpheme or sememe tokens, "
            "the limit of fit; use fewer lines or smaller counts"
        )
    pairs = float(np.diff(A.indptr).astype(float) @ np.diff(B.indptr[corpus.offsets]))
    if pairs > MAX_PAIRS:
        raise InputError(
            f"the lines of {corpus.name} pair a morpheme with a sememe more than {MAX_PAIRS:,} "
            "times, the limit of fit; use fewer or shorter lines"
        )
