"""A known lexicon as bounds on the matrix X."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Lexicon
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import EMPTY, Multiset
from lexground.formal.sequences import Sequences, rows_of
from lexground.runtime.arrays import Ints, Mask
from lexground.solvers.fitting.lookup import entries
from lexground.solvers.sparse import positive_part

_UNLIMITED = 1 << 62


class KnownCounts(NamedTuple):
    """X is at least `least`, and at most `least + spare` on these morphemes and sememes."""

    least: csr_array
    spare: csr_array
    morphemes: Mask
    sememes: Mask

    @classmethod
    def of(cls, known: Lexicon, corpus: Corpus) -> "KnownCounts":
        shape = len(corpus.morphemes), len(corpus.sememes)
        row = np.array([known.positions.get(w, -1) for w in corpus.morphemes], dtype=np.int64)
        uncovered = set(known.uncovered)
        covered = np.array([z not in uncovered for z in corpus.sememes], dtype=bool)
        listed = np.flatnonzero(row >= 0)

        def counts(side: Sequences) -> csr_array:
            found = side.take(row[listed]).over(corpus.sememes).matrix.tocoo()
            kept = covered[found.col]
            return csr_array((found.data[kept], (listed[found.row[kept]], found.col[kept])), shape)

        least = counts(known.necessary)
        return cls(least, counts(known.possible) - least, row >= 0, covered)

    def lacking(self, A: csr_array, B: csr_array) -> tuple[csr_array, Ints]:
        """Return what the least counts leave of B, and their excess over it in each sememe."""
        if not self.least.nnz:
            return B, np.zeros(B.shape[1], dtype=np.int64)
        left = B - A @ self.least
        return positive_part(left), positive_part(-left).sum(axis=0)

    def room(self, morphemes: Ints, sememes: Ints) -> csr_array:
        """Return a row for each of these sememes, which marks the morphemes that may gain it."""
        place, morpheme = (
            np.arange(len(sememes)).repeat(len(morphemes)),
            np.tile(morphemes, len(sememes)),
        )
        free = self.most_added(morpheme, sememes[place]) > 0
        marks = np.ones(free.sum(), dtype=np.int64), (place[free], morpheme[free])
        return csr_array(marks, (len(sememes), len(self.morphemes)))

    def most_added(self, morpheme: Ints, sememe: Ints) -> Ints:
        """Return how far each of these counts may rise above its least."""
        limited = self.morphemes[morpheme] & self.sememes[sememe]
        return np.where(limited, entries(self.spare, morpheme, sememe), _UNLIMITED)


def as_matrix(mu: Mapping[str, Multiset], corpus: Corpus) -> csr_array:
    """Return a map as the matrix X, with zeros for any morpheme that it lacks."""
    return Sequences.of(mu.get(w, EMPTY) for w in corpus.morphemes).over(corpus.sememes).matrix


def as_map(X: csr_array, corpus: Corpus) -> MeaningMap:
    """Return the matrix X as a map."""
    return MeaningMap(dict(zip(corpus.morphemes, rows_of(X, corpus.sememes).bags(), strict=True)))
