"""The map with the fewest missing and extra sememe tokens, and among those the smallest."""

from collections.abc import Iterator
from dataclasses import fields
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexground.runtime.arrays import Ints
from lexground.runtime.deadline import Cause, Deadline
from lexground.runtime.errors import InvariantError
from lexground.solvers.fitting.component import RegressionSearch
from lexground.solvers.fitting.known import KnownCounts
from lexground.solvers.fitting.lookup import entries
from lexground.solvers.fitting.pairs import Pairs, SememeBlock
from lexground.solvers.fitting.patience import finish
from lexground.solvers.fitting.reduced_costs import Narrowed, narrow
from lexground.solvers.fitting.regression import Region, totals
from lexground.solvers.fitting.span import Span

# With less time than this a block gains nothing, so a short budget goes to the first blocks.
_LEAST_BLOCK_SECONDS = 0.5


class Best(NamedTuple):
    """A morphemes × sememes matrix X, with the cost of each sememe and a lower bound on it.

    Unless the search was stopped by some `cause`, X is the smallest of the cheapest maps. All of
    those lie in the `span`.
    """

    X: csr_array
    costs: Ints
    bounds: Ints
    cause: Cause | None
    pairs: Pairs
    span: Span

    def giving_way_to(self, X: csr_array, costs: Ints) -> "Best":
        """Return another map in place of one that the search had no time to improve."""
        unproved = Span([], np.zeros_like(self.span.enclosed))
        return Best(X, costs, self.bounds, self.cause or Cause.TIME, self.pairs, unproved)

    def asked_about(self, sentences: csr_array) -> "Best":
        """Return the same map, with a span that keeps apart the twins that these sentences do.

        To search with them apart would let the question choose among maps that tie.
        """
        known, enclosed = self.pairs.known, self.span.enclosed
        pairs = Pairs(self.pairs.A, self.pairs.B, known, sentences)
        added = [X - known.least for X in (self.X, *self.span.bounds(self.pairs))]
        hulls = []
        for sememes in pairs.blocks:
            if len(sememes := sememes[enclosed[sememes]]):
                block, problem = pairs.encode(sememes)
                point, least, most = (entries(X, block.morpheme, block.sememe) for X in added)
                whole = Narrowed.of(problem, point, np.zeros(len(problem.target)))
                hulls.append((block, whole.within(Region(least, most))))
        return self._replace(pairs=pairs, span=Span(hulls, enclosed))


def rough_fit(A: csr_array, B: csr_array, deadline: Deadline, known: KnownCounts) -> csr_array:
    """Return a good X quickly, with no search and no proof."""
    pairs = Pairs(A, B, known)
    return pairs.matrix(
        [(block, each.whole(each.point)) for block, each in _narrow(pairs, deadline)]
    )


def best_fit(A: csr_array, B: csr_array, deadline: Deadline, known: KnownCounts) -> Best:
    """Minimise the sum of |A X - B|. Out of time, return the best X found."""
    pairs = Pairs(A, B, known)
    blocks = list(_narrow(pairs, deadline))
    searches, cause = _search([narrowed for _, narrowed in blocks], deadline)
    gaps, enclosed = np.zeros(B.shape[1], dtype=np.int64), np.zeros(B.shape[1], dtype=bool)
    claimed, points, hulls = [], [], []
    for sememes, (block, narrowed), components in zip(pairs.blocks, blocks, searches, strict=False):
        problem, point, sememe = narrowed.problem, narrowed.point, block.sememe[narrowed.unknowns]
        hull, inside = Region(point.copy(), point.copy()), np.zeros(len(point), dtype=bool)
        least = narrowed.bounds()
        for number, (places, component) in enumerate(components):
            point[places], least[number] = component.tree.point, component.tree.bound
            inside[places] = component.hull is not None
            hull.lower[places], hull.upper[places] = component.hull or (point[places],) * 2
        own = problem.costs(point)
        of_component = np.zeros_like(own)
        of_component[problem.partition.of_unknown] = sememe
        np.add.at(gaps, of_component, own - least)
        claimed.append(block.constant + narrowed.constant + own.sum())
        points.append((block, narrowed.whole(point)))
        enclosed[np.setdiff1d(sememes, sememe[~inside])] = True
        unproved = ~enclosed[sememe]
        hull.lower[unproved] = hull.upper[unproved] = point[unproved]
        hulls.append((block, narrowed.within(hull)))
    X = pairs.matrix(points)
    residual = A @ X - B
    costs = totals(residual.indices, abs(residual.data), B.shape[1])
    bounds = pairs.surplus.copy()
    for sememes, cost in zip(pairs.blocks, claimed, strict=False):
        if (costs - pairs.surplus)[sememes].sum() != cost or gaps[sememes].min() < 0:
            raise InvariantError("the best map does not cost what the search says")
        bounds[sememes] = np.maximum(costs - gaps, pairs.surplus)[sememes]
    cause = cause if len(blocks) == len(pairs.blocks) else Cause.TIME
    bounds = (bounds - pairs.surplus)[pairs.sememe_twin] + pairs.surplus
    return Best(X, costs, bounds, cause, pairs, Span(hulls, enclosed[pairs.sememe_twin]))


def _narrow(pairs: Pairs, deadline: Deadline) -> Iterator[tuple[SememeBlock, Narrowed]]:
    """Yield each block that is reached in time, with most of its unknowns fixed."""
    for done, sememes in enumerate(pairs.blocks):
        if deadline.expired:
            return
        block, problem = pairs.encode(sememes)
        fair = deadline.remaining / (len(pairs.blocks) - done)
        yield block, narrow(problem, deadline.within(max(fair, _LEAST_BLOCK_SECONDS)))


def _search(
    blocks: list[Narrowed], deadline: Deadline
) -> tuple[list[list[tuple[Ints, RegressionSearch]]], Cause | None]:
    """Return, for each block, the unknowns and search of each component reached in time.

    Also return what stopped any from ending. Equal components are searched once.
    """
    distinct: dict[tuple[bytes, ...], RegressionSearch] = {}
    found: list[list[tuple[Ints, RegressionSearch]]] = [[] for _ in blocks]
    for narrowed, components in zip(blocks, found, strict=True):
        parts = narrowed.problem.components()
        for bound in narrowed.bounds().tolist():
            if deadline.expired:
                return found, Cause.TIME
            places, part = next(parts)
            key = tuple(getattr(part, field.name).tobytes() for field in fields(part))
            if key not in distinct:
                distinct[key] = RegressionSearch(part, narrowed.point[places], bound, deadline)
            components.append((places, distinct[key]))
    return found, finish(list(distinct.values()), deadline)
