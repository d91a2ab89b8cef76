"""The fewest lines to drop so that a map fits the rest.

MaxSAT sees a line's demand on a sememe only after one of its own models has broken it. What it has
seen is a relaxation, so its bound holds for the whole corpus.
"""

from collections import Counter
from functools import cache
from itertools import pairwise
from random import Random

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.corpus import Corpus
from lexground.runtime.arrays import Mask
from lexground.runtime.deadline import Deadline, Undecided
from lexground.solvers.fitting.best import Best, best_fit, rough_fit
from lexground.solvers.fitting.known import KnownCounts
from lexground.solvers.fitting.maxsat import MaxSat
from lexground.solvers.fitting.patience import Patience
from lexground.solvers.plain.problem import Sum

# So many broken demands on each sememe are stated after each model.
_BATCH = 5
# A new unknown at once meets so many lines that forbid it, which saves rounds.
_WITNESSES = 3
_TOLERANCES = (3, 2, 1, 1)
# Fractions of the time left. Two steps give MaxSAT its start, and it leaves enough to refit.
_FOR_FIRST_MAP, _FOR_TRIMMING, _FOR_MAXSAT = 0.3, 0.4, 0.9


def fewest_lines(
    corpus: Corpus, known: KnownCounts, seed: int, deadline: Deadline
) -> tuple[Best, int]:
    """Return the map that fails the fewest lines found, and a lower bound on their number.

    Its ties are those among the maps that fit the other lines. Its costs are of those lines too.
    """
    start = best_fit(corpus.A, corpus.B, deadline.share(_FOR_FIRST_MAP), known)
    if not start.costs.any():
        return start, 0
    if deadline.expired:
        return _refit(corpus, known, start.X, deadline), int(start.bounds.any())
    search = _LazyMaxSat(
        corpus,
        known,
        _trimmed(corpus, known, start.X, deadline.share(_FOR_TRIMMING)),
        seed,
        deadline.share(_FOR_MAXSAT),
    )
    cause = None
    try:
        search.run()
    except Undecided as stop:
        cause = stop.cause
    bound = max(search.maxsat.bound, int(start.bounds.any()))
    best = _refit(corpus, known, search.X, deadline)
    if failed(corpus, best.X).sum() > bound:
        best = best._replace(cause=cause)
    return best, bound


def failed(corpus: Corpus, X: csr_array) -> Mask:
    """Mark the lines to which X gives a wrong meaning."""
    wrong: Mask = np.diff((corpus.A @ X - corpus.B).indptr) > 0
    return wrong


def _trimmed(corpus: Corpus, known: KnownCounts, X: csr_array, deadline: Deadline) -> csr_array:
    """Return a map that fails no more lines, by fitting again without the worst of them."""
    best, ignored = X, 0
    for tolerance in _TOLERANCES:
        near = np.flatnonzero(abs(corpus.A @ X - corpus.B).sum(axis=1) <= tolerance)
        if len(corpus) - len(near) != ignored:
            X = rough_fit(corpus.A[near], corpus.B[near], deadline, known)
            best = min(best, X, key=lambda candidate: failed(corpus, candidate).sum())
            ignored = len(corpus) - len(near)
    return best


class _LazyMaxSat:
    """Looks for a map that fails fewer lines than X."""

    def __init__(
        self, corpus: Corpus, known: KnownCounts, X: csr_array, seed: int, deadline: Deadline
    ) -> None:
        self.X, self.maxsat = X, MaxSat(deadline)
        self._corpus, self._deadline, self._rng = corpus, deadline, Random(seed)
        self._fewest = int(failed(corpus, X).sum())
        self._start, self._known = X.todok(), known
        self._least, self._most = known.least.todok(), (known.least + known.spare).todok()
        self._lines = corpus.A.T.tolil().rows
        self._sentences, self._meanings = _rows(corpus.A), _rows(corpus.B)
        self._unknowns: dict[tuple[int, int], int | None] = {}
        self._wishes: dict[int, int] = {}
        self._stated: set[tuple[int, int]] = set()
        self._together = cache(self._count_together)

    def run(self) -> None:
        patience, X = Patience(self._deadline), self.X
        while True:
            if not self._state_broken(X):
                self.maxsat.tighten()
            values = self.maxsat.solve(self._fewest, patience)
            if values is None:
                return
            X = self._map(values)
            if (count := int(failed(self._corpus, X).sum())) < self._fewest:
                self.X, self._fewest = X, count
                patience.renew()

    def _state_broken(self, X: csr_array) -> bool:
        """State some of the demands that X breaks. Say whether any was new."""
        before = len(self._stated)
        for sememe, lines in enumerate(_rows((self._corpus.A @ X - self._corpus.B).T.tocsr())):
            new = [line for line in lines if (line, sememe) not in self._stated]
            for line in self._some(new, _BATCH) if before else new:
                self._state(line, sememe)
        return len(self._stated) > before

    def _state(self, line: int, sememe: int) -> None:
        total = self._meanings[line].get(sememe, 0)
        pairs = ((self._unknown(w, sememe), n) for w, n in self._sentences[line].items())
        terms = tuple((j, copies) for j, copies in pairs if j is not None)
        if total:
            self._demand(line, Sum(terms, total, total))
        else:
            for j, _ in terms:
                self._demand(line, Sum(((j, 1),), 0, 0))
        self._stated.add((line, sememe))

    def _demand(self, line: int, demand: Sum) -> None:
        if line not in self._wishes:
            self._wishes[line] = self.maxsat.wish()
        self.maxsat.require_if(self._wishes[line], ((demand,),))

    def _unknown(self, w: int, z: int) -> int | None:
        if (w, z) not in self._unknowns:
            self._unknowns[w, z] = self._declare(w, z)
        return self._unknowns[w, z]

    def _declare(self, w: int, z: int) -> int | None:
        """Return a new unknown, or None if the count can be taken as 0.

        It can if any other count fails every line of w, or more lines than the best map does.
        """
        lines = self._lines[w]
        limited = self._known.morphemes[w] and self._known.sememes[z]
        least = int(self._least.get((w, z), 0)) if limited else 0
        if not least and len(lines) - self._together(w)[z] > self._fewest:
            return None
        most = max(self._meanings[i].get(z, 0) // self._sentences[i][w] for i in lines)
        if limited:
            most = max(least, min(most, int(self._most.get((w, z), 0))))
        if not most:
            return None
        unknown = self.maxsat.unknown(most, min(most, int(self._start.get((w, z), 0))))
        if limited:
            self.maxsat.require(((Sum(((unknown, 1),), least, most),),))
        for line in self._some([i for i in lines if z not in self._meanings[i]], _WITNESSES):
            self._demand(line, Sum(((unknown, 1),), 0, 0))
        return unknown

    def _count_together(self, w: int) -> Counter[int]:
        return Counter(z for line in self._lines[w] for z in self._meanings[line])

    def _some(self, lines: list[int], most: int) -> list[int]:
        return self._rng.sample(lines, min(most, len(lines)))

    def _map(self, values: list[int]) -> csr_array:
        counts = dict(self._start.items())
        counts.update((pair, 0 if j is None else values[j]) for pair, j in self._unknowns.items())
        pairs = np.array(list(counts), dtype=np.int64).reshape(-1, 2).T
        return csr_array((list(counts.values()), tuple(pairs)), self.X.shape, dtype=np.int64)


def _rows(matrix: csr_array) -> list[dict[int, int]]:
    entries = list(zip(matrix.indices.tolist(), matrix.data.tolist(), strict=True))
    return [dict(entries[a:b]) for a, b in pairwise(matrix.indptr.tolist())]


def _refit(corpus: Corpus, known: KnownCounts, X: csr_array, deadline: Deadline) -> Best:
    """Return the smallest map that fits the lines that X fits, or X if the time runs out."""
    kept = np.flatnonzero(~failed(corpus, X))
    best = best_fit(corpus.A[kept], corpus.B[kept], deadline, known)
    return best.giving_way_to(X, best.bounds) if best.costs.any() else best
