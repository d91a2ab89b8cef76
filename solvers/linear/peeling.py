"""Pivots that need no arithmetic: the last entry left in a row or a column.

This is the first step of LaMacchia and Odlyzko's structured Gaussian elimination. It wins where
many morphemes are rare.
"""

import numpy as np
from scipy.sparse import csr_array

from lexground.runtime.arrays import Ints, gather

_ONE = 2**32
# A thinner wave, such as a chain makes, is quicker one pivot at a time.
_WIDE = 24


class Peeler:
    """Strikes out rows of a matrix, and finds the columns that have one entry left.

    A column's state sums 2^32 + i over its remaining rows i: it counts them, and names the last.
    """

    def __init__(self, matrix: csr_array) -> None:
        self._starts, self._columns = matrix.indptr, matrix.indices
        self._state = np.zeros(matrix.shape[1], dtype=np.int64)
        weights = (_ONE + np.arange(matrix.shape[0])).repeat(np.diff(matrix.indptr))
        np.add.at(self._state, matrix.indices, weights)
        self._slots = np.zeros(matrix.shape[0], dtype=np.int64)

    @property
    def counts(self) -> Ints:
        """The entries left in each column; it may overstate a count that is more than 1."""
        return self._state >> 32

    def strike(self, rows: Ints) -> Ints:
        """Strike out these rows, and return the columns that they touch."""
        positions, lengths = gather(self._starts, rows)
        columns: Ints = self._columns[positions]
        np.subtract.at(self._state, columns, (_ONE + rows).repeat(lengths))
        return columns

    def wave(self, columns: Ints) -> tuple[Ints, Ints]:
        """Return the rows that are the last in one of `columns`, each with one such column."""
        columns = columns[self._state[columns] >> 32 == 1]
        rows, places = self._state[columns] - _ONE, np.arange(len(columns))
        self._slots[rows] = places
        chosen = self._slots[rows] == places
        return rows[chosen], columns[chosen]

    def finish(self, queue: list[int]) -> tuple[Ints, Ints]:
        """Strike out the last row of one column after another, starting from those in `queue`."""
        state, starts, columns = self._state.data, self._starts.data, self._columns.data
        rows, pivots = [], []
        for pivot in queue:
            if weight := state[pivot]:
                rows.append(row := weight - _ONE)
                pivots.append(pivot)
                # As in a wave, the last column is the pivot, which leaves the first morpheme free.
                for column in reversed(columns[starts[row] : starts[row + 1]]):
                    state[column] = left = state[column] - weight
                    if left >> 32 == 1:
                        queue.append(column)
        return np.array(rows, dtype=np.int64), np.array(pivots, dtype=np.int64)


def peel(A: csr_array) -> tuple[Ints, Ints]:
    """Return rows, each with a column that no row holds but it and those before it.

    Such a row is independent of all later ones, so it adds exactly 1 to the rank.
    """
    peeler, waves = Peeler(A), []
    rows, pivots = peeler.wave(np.arange(A.shape[1]))
    while len(rows) >= _WIDE:
        waves.append((rows, pivots))
        rows, pivots = peeler.wave(peeler.strike(rows))
    waves.append(peeler.finish(pivots.tolist()))
    return np.concatenate([w[0] for w in waves]), np.concatenate([w[1] for w in waves])
