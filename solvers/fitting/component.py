"""All that is asked of one component: its least cost, and where its cheapest points lie."""

from collections.abc import Generator, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from math import prod

import numpy as np

from lexground.runtime.arrays import Ints
from lexground.runtime.deadline import Deadline
from lexground.solvers.components import portfolio
from lexground.solvers.fitting.branch_and_bound import BranchAndBound
from lexground.solvers.fitting.regression import MAX_MAGNITUDE, Region, Regression
from lexground.solvers.system import Equation, Goal, Knowledge, System

# A search may need this many pauses before its bound first moves.
_WARM_UP_PAUSES = 200
# Up to this many points times rows and unknowns, trying every point is quicker than a search.
_ENUMERABLE = 1 << 16
# So long the exact methods get, once warm-up has neither found a perfect fit nor ruled it out.
_EXACT_SECONDS = 3


class RegressionSearch:
    """A search that can be stopped at any pause.

    Once known, `hull` holds every cheapest point. Once `complete`, the tree's point is the
    smallest of them.
    """

    def __init__(self, problem: Regression, point: Ints, bound: int, deadline: Deadline) -> None:
        self._problem = problem.merged()
        self._deadline = deadline
        self.tree = BranchAndBound(self._problem, point, bound, deadline)
        self.hull: Region | None = None
        self.complete = False
        self._achieved = 0

    @property
    def progress(self) -> tuple[int, int, int]:
        """A value that changes whenever the search gets somewhere."""
        return self.tree.cost, self.tree.bound, self._achieved

    def search(self) -> Iterator[None]:
        tree = self.tree
        if enumerable(self._problem):
            points, costs = every_point(self._problem)
            tree.cost = tree.bound = int(costs.min())
            cheapest = points[costs == tree.cost]
            tree.point, self.hull = cheapest[0], Region(cheapest.min(axis=0), cheapest.max(axis=0))
            self.complete = True
            return
        for pauses, _ in enumerate(tree.minimise()):
            self._achieved = min(pauses, _WARM_UP_PAUSES)
            if pauses == _WARM_UP_PAUSES and self._fit_exactly():
                break
            yield
        self.hull = yield from tree.hull(tree.frontier, tree.cost)
        inside, free, _, _ = self._problem.within(self.hull)
        for places, part in inside.components():
            point = (tree.point - self.hull.lower)[free[places]]
            smallest = yield from self._smallest(part, point)
            if smallest is None:
                return
            tree.point[free[places]] += smallest - point
            self._achieved += 1
        self.complete = True

    def _fit_exactly(self) -> bool:
        """Ask the methods of `solve` for a point that costs nothing. Say whether the tree has one.

        They win on dense equations with large counts, whose relaxations all cost nothing.
        """
        problem, tree = self._problem, self.tree
        if tree.bound > 0 or (problem.slope < 0).any():
            return False
        columns, coefficients = problem.columns.tolist(), problem.coefficients.tolist()
        rows = zip(pairwise(problem.starts.tolist()), problem.target.tolist(), strict=True)
        system = System(
            tuple(Equation(tuple(columns[a:b]), tuple(coefficients[a:b]), t) for (a, b), t in rows),
            tuple(np.where(problem.slope, 0, problem.upper).tolist()),
        )
        deadline = self._deadline.within(_EXACT_SECONDS)
        [known] = portfolio.solve([Knowledge.blank(system)], Goal.UNIQUENESS, deadline)
        if not known.points:
            return False
        tree.point, tree.cost, tree.bound = np.array(known.points[0]), 0, 0
        tree.frontier = [Region(np.array(known.lower), np.array(known.upper))]
        return True

    def _smallest(self, part: Regression, point: Ints) -> Generator[None, None, Ints | None]:
        """Return the smallest point that is as cheap as this one; None if that could overflow.

        A unit of cost weighs more than the whole size, so cost comes first.
        """
        if enumerable(part):
            points, costs = every_point(part)
            smallest: Ints = points[costs.argmin()]
            return smallest
        size = int(point.sum())
        if (size + 2) * (part.magnitude + 1) > MAX_MAGNITUDE:
            return None
        weighted = replace(part, weight=(size + 1) * part.weight, slope=(size + 1) * part.slope + 1)
        tree = BranchAndBound(weighted, point, weighted.cost(point) - size, self._deadline)
        yield from tree.minimise()
        return tree.point


def enumerable(problem: Regression) -> bool:
    size = len(problem) + len(problem.target)
    return len(problem) < 16 and prod((problem.upper + 1).tolist()) * size <= _ENUMERABLE


def every_point(problem: Regression) -> tuple[Ints, Ints]:
    """Return every point, the smallest first, and the cost of each."""
    points = _grid(tuple(problem.upper.tolist()))
    dense = np.zeros((len(problem), len(problem.target)), dtype=np.int64)
    dense[problem.columns, problem.rows] = problem.coefficients
    return points, points @ problem.slope + abs(points @ dense - problem.target) @ problem.weight


@lru_cache(maxsize=128)
def _grid(upper: tuple[int, ...]) -> Ints:
    """Return every point, the smallest first, and among equals those that use early unknowns."""
    points: Ints = np.indices([most + 1 for most in upper]).reshape(len(upper), -1).T[::-1]
    return points[np.argsort(points.sum(axis=1), kind="stable")]
