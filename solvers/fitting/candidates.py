"""The best map when each line has candidate meanings, and pays only for the nearest of them.

Choosing candidates and fitting a map alternate, as in hard EM. This wins when most morphemes recur.
Where it leaves a cost, the oracle looks for a map with none, and on a small corpus a depth-first
branch and bound over the choices finds the least.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Prior
from lexground.runtime.arrays import Ints, owners
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.solvers.fitting.best import Best, best_fit, rough_fit
from lexground.solvers.fitting.known import KnownCounts, as_matrix
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.sparse import positive_part
from lexground.solvers.system import Goal

# A morpheme with fewer lines than this can absorb any wrong choice, so at first it has no say.
_LEAST_LINES = (3, 3, 3, 2, 2, 1)
# Branch and bound is tried on so many lines with a choice, and for so many steps.
_SMALL, _STEPS = 40, 1000
# Fractions of the time left. Each step leaves enough for the next, and for the last fit.
_FOR_ALTERNATING, _FOR_ORACLE, _FOR_BRANCHING = 0.5, 0.25, 0.5


class Chosen(NamedTuple):
    """The best fit to the chosen `rows` of B. No choice and no map cost less than `bound`."""

    rows: Ints
    best: Best
    bound: int


def best_choice(
    corpus: Corpus,
    prior: Prior,
    known: KnownCounts,
    start: Callable[[csr_array, Deadline], csr_array],
    deadline: Deadline,
) -> Chosen:
    """Return the cheapest choice of candidates found, with its map.

    The search begins at the map that `start` guesses, given a scene for each line.
    """
    search = _Choices(corpus, known)
    search.alternate(start, deadline.share(_FOR_ALTERNATING))
    if search.cost:
        search.ask_oracle(prior, deadline.share(_FOR_ORACLE))
    cause = Cause.EFFORT
    if search.bound < search.cost and len(search.open) <= _SMALL:
        try:
            search.branch(deadline.share(_FOR_BRANCHING))
        except Undecided as stop:
            cause = stop.cause
    rows = search.nearest(search.X)[0]
    best = best_fit(corpus.A, corpus.B[rows], deadline, known)
    if best.costs.sum() > search.cost:
        costs = abs(corpus.A @ search.X - corpus.B[rows]).sum(axis=0)
        best = best.giving_way_to(search.X, costs)
    if best.costs.sum() > search.bound:
        best = best._replace(cause=best.cause or cause)
    return Chosen(rows, best, search.bound)


class _Choices:
    """Holds the cheapest X found, its `cost` at the nearest candidates, and a `bound` on all."""

    def __init__(self, corpus: Corpus, known: KnownCounts) -> None:
        self._corpus, self._known, self._line = corpus, known, owners(corpus.offsets)
        self.open = np.flatnonzero(np.diff(corpus.offsets) > 1)
        self.X, self.cost, self.bound = known.least, self.nearest(known.least)[1], 0

    def nearest(self, X: csr_array, *, partial: bool = False) -> tuple[Ints, int]:
        """Return each line's nearest candidate, and their cost.

        A `partial` map is expected to miss sememes, so its extra tokens count first.
        """
        residual = (self._corpus.A @ X)[self._line] - self._corpus.B
        distance = abs(residual).sum(axis=1)
        first = positive_part(residual).sum(axis=1) if partial else distance
        rows = np.lexsort((distance, first, self._line))[self._corpus.offsets[:-1]]
        return rows, int(distance[rows].sum())

    def offer(self, X: csr_array) -> None:
        if (cost := self.nearest(X)[1]) < self.cost:
            self.X, self.cost = X, cost

    def alternate(
        self, start: Callable[[csr_array, Deadline], csr_array], deadline: Deadline
    ) -> None:
        """Start by taking all of a line's candidates together as a scene."""
        A, B, size = self._corpus.A, self._corpus.B, len(self._line)
        together = csr_array((np.ones(size, dtype=np.int64), np.arange(size), self._corpus.offsets))
        X = start(together @ B, deadline)
        lines, before = np.bincount(A.indices), None
        for least in _LEAST_LINES:
            trusted = (lines >= least) | self._known.morphemes
            rows = self.nearest((X * trusted[:, None]).tocsr(), partial=least > 1)[0]
            if before is None or (rows != before).any():
                X, before = rough_fit(A, B[rows], deadline, self._known), rows
                self.offer(X)
            if deadline.expired or not self.cost:
                return

    def ask_oracle(self, prior: Prior, deadline: Deadline) -> None:
        corpus = self._corpus
        # The oracle refuses some corpora that are small enough for this search.
        with suppress(Undecided, InputError):
            maps = equivalence_class(
                corpus, deadline, prior=prior, goal=Goal.FEASIBILITY, explain=False
            )
            if maps.conflicts:
                self.bound = 1
            elif maps.feasible:
                self.offer(as_matrix(maps.map_at(maps.first), corpus))

    def branch(self, deadline: Deadline) -> None:
        """Find the least cost, or raise `Undecided`. The lines chosen so far bound the whole."""
        corpus = self._corpus
        nearest = self.nearest(self.X)[0]
        wrong = abs(corpus.A @ self.X - corpus.B[nearest]).sum(axis=1)
        order = self.open[np.argsort(-wrong[self.open], kind="stable")]
        certain = np.delete(corpus.offsets[:-1], self.open)
        stack = [certain]
        for _ in range(_STEPS):
            rows = stack.pop()
            best = best_fit(corpus.A[self._line[rows]], corpus.B[rows], deadline, self._known)
            deadline.check()
            self.offer(best.X)
            depth, bound = len(rows) - len(certain), int(best.bounds.sum())
            if not depth:
                self.bound = max(self.bound, bound)
            if bound < self.cost:
                if depth == len(order):
                    raise Undecided(cause=best.cause or Cause.TIME)
                line = order[depth]
                stack += [np.append(rows, row) for row in range(*corpus.offsets[line : line + 2])]
            if not stack or self.bound == self.cost:
                self.bound = self.cost
                return
        raise Undecided(cause=Cause.EFFORT)
