"""Bound propagation, as in the presolve of integer programmes (Savelsbergh 1994).

All equations tighten their unknowns at once, in vectorised rounds, and each tightening keeps its
reason. This alone settles most corpora.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexground.runtime.arrays import Exact, Ints, Mask, gather, owners, run_sums, starts_of
from lexground.runtime.deadline import Deadline
from lexground.solvers.presolve.equations import Equations
from lexground.solvers.presolve.filter import BATCH

LOWER, UPPER = 0, 1

# A round costs about as much as this many terms do in scalar code. Narrow frontiers, and
# bounds that creep, are left to the methods for components.
_TERMS_FOR_A_ROUND = 200
_MARKS_FOR_A_TERM = 1000
_FREE_ROUNDS = 12
_MOST_PASSES = 20


class Round(NamedTuple):
    """Equation `reason[p]` tightened bound `bound[p]`, which is 2 · column + side.

    It did so from the bounds before this round.
    """

    bound: Ints
    reason: Ints


class Tightening(NamedTuple):
    """An equation with the least (LOWER) or greatest (UPPER) sum of its terms after `rounds`."""

    equation: int
    side: int
    rounds: int


@dataclass(frozen=True, eq=False)
class Presolved:
    """Bounds on every solution, and for each group that they refute, a sum that misses its total.

    In any other group, every equation whose columns are all fixed holds.
    """

    equations: Equations
    lower: Exact
    upper: Exact
    rounds: list[Round]
    failures: dict[int, Tightening]


def presolve(equations: Equations, deadline: Deadline) -> Presolved:
    """Propagate until the deadline. Only very many terms may raise `Undecided`."""
    matrix = equations.matrix
    upper = equations.upper.astype(np.int64 if _fits_int64(equations) else object)
    state = Presolved(equations, np.zeros_like(upper), upper, [], {})
    if matrix.nnz > BATCH:
        deadline.check()
    by_column = matrix.tocsc()
    active, work = np.arange(matrix.shape[0]), 0
    overhead = _TERMS_FOR_A_ROUND + sum(matrix.shape) // _MARKS_FOR_A_TERM
    while len(active):
        sums = _Sums(state, active)
        sums.record_failures()
        work += len(sums.column)
        if deadline.expired:
            break
        spent = work > _MOST_PASSES * matrix.nnz
        if len(state.rounds) >= _FREE_ROUNDS and (spent or len(sums.column) < overhead):
            break
        state.rounds.append(sums.tighten())
        # Only equations with a changed column can say anything new.
        changed = _distinct(state.rounds[-1].bound // 2, matrix.shape[1])
        touched = by_column.indices[gather(by_column.indptr, changed)[0]]
        active = _distinct(touched, len(equations.totals))
        active = active[~refuted(state, equations.group[active])]
    return state


def refuted(state: Presolved, groups: Ints) -> Mask:
    """Mark the groups that have a failure."""
    failed = np.zeros(max(1, len(state.equations.tie)), dtype=bool)
    failed[list(state.failures)] = True
    return failed[groups]


class _Sums:
    """How far some equations' totals lie from the least and the greatest sums of their terms."""

    def __init__(self, state: Presolved, active: Ints) -> None:
        self.state, self.active = state, active
        matrix = state.equations.matrix
        if len(active) == matrix.shape[0]:
            self.starts, self.column, self.coefficient = matrix.indptr, matrix.indices, matrix.data
        else:
            positions, lengths = gather(matrix.indptr, active)
            self.starts = starts_of(lengths)
            self.column, self.coefficient = matrix.indices[positions], matrix.data[positions]
        self.swing = self.coefficient * (state.upper - state.lower)[self.column]
        least = self.coefficient * state.lower[self.column] + np.minimum(self.swing, 0)
        self.swing = np.abs(self.swing)
        self.deficit = state.equations.totals[active] - run_sums(least, self.starts)
        self.excess = run_sums(self.swing, self.starts) - self.deficit

    def record_failures(self) -> None:
        """For each group that fails, blame its shortest sentence."""
        state, equations = self.state, self.state.equations
        failing = np.flatnonzero((self.deficit < 0) | (self.excess < 0))
        if not len(failing):
            return
        lengths = np.diff(equations.corpus.A.indptr)[equations.datum[self.active[failing]]]
        failing = failing[np.argsort(lengths, kind="stable")]
        groups, firsts = np.unique(equations.group[self.active[failing]], return_index=True)
        for group, row in zip(groups.tolist(), failing[firsts].tolist(), strict=True):
            side = LOWER if self.deficit[row] < 0 else UPPER
            state.failures[group] = Tightening(int(self.active[row]), side, len(state.rounds))

    def tighten(self) -> Round:
        """Cut each term down to what the other terms of its equation leave for it."""
        state, row = self.state, owners(self.starts)
        terms = np.flatnonzero(self.swing > np.minimum(self.deficit, self.excess)[row])
        terms = terms[~refuted(state, state.equations.group[self.active[row[terms]]])]
        row, column, a = row[terms], self.column[terms], self.coefficient[terms]
        deficit, excess = self.deficit[row] // np.abs(a), self.excess[row] // np.abs(a)
        upper = state.lower[column] + np.where(a > 0, deficit, excess)
        lower = state.upper[column] - np.where(a > 0, excess, deficit)

        falls = upper < state.upper[column]
        np.minimum.at(state.upper, column[falls], upper[falls])
        falls &= upper == state.upper[column]
        # Bounds never cross: an equation that would cross them fails in the next round instead.
        rises = (lower > state.lower[column]) & (lower <= state.upper[column])
        np.maximum.at(state.lower, column[rises], lower[rises])
        rises &= lower == state.lower[column]

        bounds = np.concatenate([2 * column[rises] + LOWER, 2 * column[falls] + UPPER])
        rows = np.concatenate([row[rises], row[falls]])
        bounds, firsts = np.unique(bounds, return_index=True)
        return Round(bounds, self.active[rows[firsts]])


def _fits_int64(equations: Equations) -> bool:
    """Say whether no sum of terms can overflow. The margin of 2 covers the floats' rounding."""
    matrix = equations.matrix
    greatest = np.abs(matrix.data) * equations.upper.astype(float)[matrix.indices]
    longest = np.diff(matrix.indptr).max(initial=0)
    return bool(greatest.max(initial=0) * longest + equations.totals.max(initial=0) < 2**62)


def _distinct(values: Ints, limit: int) -> Ints:
    present = np.zeros(limit, dtype=bool)
    present[values] = True
    return np.flatnonzero(present)
