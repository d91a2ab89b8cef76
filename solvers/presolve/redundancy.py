"""Leave out the data that others imply, which in a large corpus are nearly all.

A few data for each morpheme give upper bounds U that are mostly its true meaning. A datum that U
fits exactly says only that each of its morphemes is at its bound, and one such datum for each
morpheme says as much. So a single sparse product takes the place of most of the filter's work.
A datum that U cannot supply refutes a sememe, and then no other datum is needed for that sememe.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.corpus import Corpus
from lexground.runtime.arrays import Ints, Mask, gather, owners, starts_of
from lexground.runtime.deadline import Deadline
from lexground.solvers.presolve.filter import (
    BATCH,
    CellTerms,
    Occurrences,
    Unknowns,
    cooccurring,
    first_pairs,
    narrowed,
)
from lexground.solvers.sparse import holding
from lexground.solvers.ties import Cells

# A sememe seldom shows up by chance in this many of a morpheme's shortest meanings.
_PILES = 8
# The product pays for itself from about this many occurrences, for each morpheme and in all.
_REPEATS, _OCCURRENCES = 16, 10_000


class Filtered(NamedTuple):
    """The unknowns, and their terms in some `cells`, which imply the rest.

    `places` numbers those cells among all, unless they are all. The unknowns' upper bounds fit the
    data that are marked in `fitted`, if it is given, on every sememe that is not refuted.
    """

    unknowns: Unknowns
    terms: CellTerms
    cells: Cells
    places: Ints | None = None
    fitted: Mask | None = None


def filtered(corpus: Corpus, cells: Cells, deadline: Deadline) -> Filtered:
    """Run the filter, on as few data as will do. May raise `Undecided`."""
    repetitive = corpus.A.nnz >= max(_OCCURRENCES, _REPEATS * len(corpus.morphemes))
    if corpus.scene:
        # Each morpheme must lie within each of its scenes, which is all that the filter tests.
        pairs = narrowed(Occurrences.of(corpus, cells), cells, deadline)
        return Filtered(pairs, CellTerms(*[pairs.upper[:0]] * 3), cells)
    if corpus.uncertain or not repetitive:
        every = Occurrences.of(corpus, cells)
        return Filtered(*cooccurring(first_pairs(every, cells), every, cells, deadline), cells)

    few = _shortest(corpus)
    pairs = narrowed(few, cells, deadline)
    U = _matrix(pairs, corpus)
    fitted, witnesses = _fitted(corpus, U, deadline)
    kept = ~fitted | _one_for_each_morpheme(fitted, few, corpus)
    kept[witnesses] = True
    data = np.flatnonzero(kept)
    places, _ = gather(cells.starts, data)
    starts = starts_of(np.diff(cells.starts) * kept)
    some = Cells.certain(cells.sememes, starts, cells.sememe[places], cells.most[places])
    # The order of `Occurrences.of`, so that the same data stand as reasons.
    among = Occurrences.among(corpus, data[np.argsort(np.diff(starts)[data], kind="stable")])
    unknowns, terms = cooccurring(pairs, among, some, deadline)
    lowered = np.diff((_matrix(unknowns, corpus) != U).indptr) > 0
    fitted &= ~holding(corpus.A, lowered)
    return Filtered(unknowns, terms, some, places, fitted)


def _shortest(corpus: Corpus) -> Occurrences:
    """Deal the data into piles, and return each morpheme's shortest meaning in each pile.

    That needs no transpose of A. Each occurrence counts as one copy, which only loosens a bound.
    """
    A, data, none = corpus.A, np.arange(len(corpus)), np.iinfo(np.int64).max
    keys, piles = np.diff(corpus.B.indptr) * len(corpus) + data, data % _PILES
    best = np.full(A.shape[1] * _PILES, none)
    for first, last in _blocks(corpus):
        starts = A.indptr[first : last + 1]
        lengths = np.diff(starts)
        places = A.indices[starts[0] : starts[-1]] * _PILES + piles[first:last].repeat(lengths)
        np.minimum.at(best, places, keys[first:last].repeat(lengths))
    table = np.sort(best.reshape(-1, _PILES))
    found = table < none
    datum = table[found] % len(corpus)
    return Occurrences(starts_of(found.sum(axis=1)), datum, np.ones_like(datum))


def _blocks(corpus: Corpus) -> Iterator[tuple[int, int]]:
    """Yield runs of data. Small ones reuse memory, which is quicker than touching fresh pages."""
    step = 1 + BATCH // 4 * len(corpus) // (corpus.A.nnz + corpus.B.nnz)
    return pairwise([*range(0, len(corpus), step), len(corpus)])


def _matrix(unknowns: Unknowns, corpus: Corpus) -> csr_array:
    shape = len(corpus.morphemes), len(corpus.sememes)
    starts = starts_of(np.bincount(unknowns.morpheme, minlength=shape[0]))
    return csr_array((unknowns.upper, unknowns.sememe, starts), shape)


def _fitted(corpus: Corpus, U: csr_array, deadline: Deadline) -> tuple[Mask, Ints]:
    """Mark the data on which A U = B, apart from sememes that U refutes, and return witnesses.

    A datum with more of a sememe than U supplies refutes it, and the witness is the shortest such.
    Where the product might overflow, nothing is marked.
    """
    A, B, none = corpus.A, corpus.B, np.iinfo(np.int64).max
    fitted, lengths = np.zeros(len(corpus), dtype=bool), np.diff(A.indptr)
    witness = np.full(len(corpus.sememes), none)
    if int(A.data.max()) * int(U.data.max(initial=0)) * int(lengths.max()) >= 2**63:
        return fitted, witness[:0]
    for first, last in _blocks(corpus):
        if A.indptr[first] > BATCH:
            deadline.check()
        gap = _rows(A, first, last) @ U - _rows(B, first, last)
        fitted[first:last] = True
        if gap.nnz:
            datum, short = first + owners(gap.indptr), gap.data < 0
            np.minimum.at(
                witness, gap.indices[short], (lengths[datum] * len(corpus) + datum)[short]
            )
            fitted[datum[witness[gap.indices] == none]] = False
    return fitted, witness[witness < none] % len(corpus)


def _rows(matrix: csr_array, first: int, last: int) -> csr_array:
    """Return `matrix[first:last]`, without SciPy's two passes over the entries."""
    starts = matrix.indptr[first : last + 1]
    span = slice(starts[0], starts[-1])
    entries = matrix.data[span], matrix.indices[span], starts - starts[0]
    return csr_array(entries, (last - first, matrix.shape[1]))


def _one_for_each_morpheme(fitted: Mask, few: Occurrences, corpus: Corpus) -> Mask:
    """Mark each morpheme's first fitted datum among the `few`; if none is, mark all its data."""
    none = len(few.datum)
    places = np.where(fitted[few.datum], np.arange(none), none)
    first = np.minimum.reduceat(places, few.starts[:-1])
    marked = holding(corpus.A, first == none)
    marked[few.datum[first[first < none]]] = True
    return marked
