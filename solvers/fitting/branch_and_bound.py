"""Best-first branch and bound (Land & Doig), in which every pruning is confirmed in integers.

It settles what `reduced_costs.py` leaves open, and wins where the relaxation is nearly integral.
A small problem stays warm in the simplex method. A large one is narrowed afresh at each node, and
once a few frequent morphemes are fixed, it shrinks and falls apart into problems of its own.
"""

import heapq
from collections.abc import Generator, Iterator
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from lexground.runtime.arrays import Floats, Ints
from lexground.runtime.deadline import Deadline
from lexground.solvers.fitting.branching import PseudoCosts, Subproblem
from lexground.solvers.fitting.descent import descend, relax
from lexground.solvers.fitting.reduced_costs import DualBound, Narrowed, undominated
from lexground.solvers.fitting.regression import MAX_MAGNITUDE, Region, Regression
from lexground.solvers.fitting.simplex import Simplex

# With more coefficients than this, narrowing a node again gains more than a warm start.
_LARGE = 15_000
_ROUGH_STEPS = 200
_SHRUNK = 0.7

Node = tuple[Ints, int, list[Subproblem]]


class BranchAndBound:
    """Searches one regression. A search pauses often, so that many can share the time.

    `point` is the best found, and no point costs less than `bound`. After `minimise`, the boxes of
    the `frontier` hold every cheapest point.
    """

    def __init__(self, problem: Regression, point: Ints, bound: int, deadline: Deadline) -> None:
        self.problem, self.point, self.bound = problem, point, bound
        self.cost = problem.cost(point)
        self.frontier: list[Region] = []
        self._deadline, self._branching = deadline, PseudoCosts(problem)

    @cached_property
    def _simplex(self) -> Simplex:
        return Simplex(self.problem)

    @cached_property
    def _root(self) -> Narrowed:
        start = self.point, np.zeros(len(self.problem.target))
        _, multipliers = relax(self.problem, self.problem.box, start, _ROUGH_STEPS, self._deadline)
        return Narrowed.of(self.problem, self.point.copy(), multipliers)

    def minimise(self, ceiling: int = MAX_MAGNITUDE) -> Iterator[None]:
        """Improve the point and the bound until they meet, or the bound passes the ceiling."""
        order = count(step=-1)
        frontier = [(self.bound, next(order), Subproblem(self.problem.box))]
        while frontier and frontier[0][0] < min(self.cost, ceiling + 1):
            self.bound, _, part = heapq.heappop(frontier)
            point, bound, parts = yield from self._expand(part, min(self.cost, ceiling))
            if (cost := self.problem.cost(point)) < self.cost:
                self.point, self.cost = point, cost
            for part in parts:
                heapq.heappush(frontier, (max(bound, self.bound), next(order), part))
        self.bound = min(self.cost, ceiling + 1)
        self.frontier = [part.box for bound, _, part in frontier if bound == self.cost]

    def hull(self, boxes: list[Region], ceiling: int) -> Generator[None, None, Region]:
        """Return one box that holds each point of these that costs no more than the ceiling."""
        lower = upper = self.point
        stack = list(map(Subproblem, boxes))
        while stack:
            part = stack.pop()
            if (part.box.lower < lower).any() or (part.box.upper > upper).any():
                point, _, parts = yield from self._expand(part, ceiling, tight=True)
                if self.problem.cost(point) > ceiling:
                    stack += parts
                    continue
                for box, *_ in parts:
                    lower, upper = np.minimum(lower, box.lower), np.maximum(upper, box.upper)
        return Region(lower.copy(), upper.copy())

    def rival(self, box: Region, ceiling: int) -> Generator[None, None, Ints | None]:
        """Return a point of the box that costs no more than the ceiling, or None if none does."""
        stack = [Subproblem(box)]
        while stack:
            point, _, parts = yield from self._expand(stack.pop(), ceiling)
            if self.problem.cost(point) <= ceiling:
                return point
            stack += parts
        return None

    def _expand(
        self, part: Subproblem, ceiling: int, *, tight: bool = False
    ) -> Generator[None, None, Node]:
        """Return a good point of the box, a bound on the box, and the parts left to search.

        The parts hold every point of the box that is no dearer than the ceiling, and that is within
        the same slack of the box's cheapest as the ceiling is of the best. Making them `tight`
        takes longer.
        """
        box = part.box
        if (box.lower == box.upper).all():
            cost = self.problem.cost(box.lower)
            return box.lower.copy(), cost, [Subproblem(box)] if cost <= ceiling else []
        if len(self.problem.columns) > _LARGE:
            return (yield from self._narrowed(part, ceiling, tight))
        real, multipliers = yield from self._simplex.solve(box, part.start, ceiling, self._deadline)
        point, bound, value, kept = _bounded(
            self.problem, box, real, multipliers, ceiling, self._deadline
        )
        self._branching.learn(part.cut, value)
        if kept is None:
            return point, bound, []
        parts, basis = self._branching.split(kept, real.clip(*kept), value), self._simplex.save()
        return point, bound, [part._replace(start=basis) for part in parts]

    def _narrowed(self, part: Subproblem, ceiling: int, tight: bool) -> Generator[None, None, Node]:
        slack, deadline = max(0, ceiling - self.cost), self._deadline
        left = undominated(self._root.within(part.box), slack, deadline)
        problem, room = left.problem, ceiling - left.constant
        start = left.point, left.multipliers
        real, multipliers = relax(problem, problem.box, start, _ROUGH_STEPS, deadline)
        point, bound, value, kept = _bounded(
            problem, problem.box, real, multipliers, room, deadline
        )
        self._branching.learn(part.cut, left.constant + value)
        yield
        if kept is None:
            return left.whole(point), left.constant + bound, []
        rest = left._replace(point=point, multipliers=multipliers).within(kept)
        if len(rest.problem.columns) <= _SHRUNK * len(self.problem.columns):
            return (yield from self._solved(rest, ceiling, slack, tight))
        whole = left.base.astype(float)
        whole[left.unknowns] += real.clip(*kept)
        parts = self._branching.split(Region(*map(left.whole, kept)), whole, left.constant + value)
        return left.whole(point), left.constant + bound, parts

    def _solved(
        self, left: Narrowed, ceiling: int, slack: int, tight: bool
    ) -> Generator[None, None, Node]:
        """Search each component of what is left to the end, or until the ceiling is passed."""
        point, bounds = left.point.copy(), left.bounds().tolist()
        total, trees = left.constant + sum(bounds), []
        for (places, part), bound in zip(left.problem.components(), bounds, strict=True):
            tree = BranchAndBound(part.merged(), point[places], bound, self._deadline)
            yield from tree.minimise(ceiling - total + bound)
            point[places], total = tree.point, total + tree.bound - bound
            if total > ceiling:
                return left.whole(point), total, []
            trees.append((places, tree))
        lower, upper = np.zeros_like(point), left.problem.upper.copy()
        for places, tree in trees if tight else ():
            boxes = [tree.problem.box] if slack else tree.frontier
            lower[places], upper[places] = yield from tree.hull(boxes, tree.cost + slack)
        return left.whole(point), total, [Subproblem(Region(left.whole(lower), left.whole(upper)))]


class _Bounded(NamedTuple):
    """A good point, an exact bound, its value before rounding, and what is within the ceiling."""

    point: Ints
    bound: int
    value: float
    kept: Region | None


def _bounded(
    problem: Regression,
    box: Region,
    real: Floats,
    multipliers: Floats,
    ceiling: int,
    deadline: Deadline,
) -> _Bounded:
    certificate = DualBound.of(problem, multipliers)
    floor, point = certificate.floor(box), np.rint(real).astype(np.int64)
    bound, value = -(-floor // certificate.scale), floor / certificate.scale
    if bound > ceiling:
        return _Bounded(point, bound, value, None)
    box = certificate.tighten(box, ceiling * certificate.scale - floor)
    point = point.clip(*box)
    if problem.cost(point) > bound:
        point = descend(problem, point, box, deadline)
    return _Bounded(point, bound, value, box)
