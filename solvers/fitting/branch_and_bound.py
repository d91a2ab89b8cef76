"""Best-first branch and bound (Land & Doig), in which every pruning is confirmed in integers.

It settles what `reduced_costs.py` leaves open, and wins where the relaxation is nearly integral.
A small problem stays warm in the simplex method. A large one is narrowed afresh at each node, and
once a few frequent morphemes are fixed, it shrinks and falls apart into problems of its own.
"""

import heapq
from collections.abc import Generator, Iterator
from functools import cached_property
from itertools import count

import numpy as np

from lexground.runtime.arrays import Floats, Ints
from lexground.runtime.deadline import Deadline
from lexground.solvers.fitting.descent import descend, relax
from lexground.solvers.fitting.reduced_costs import DualBound, Narrowed, undominated
from lexground.solvers.fitting.regression import MAX_MAGNITUDE, Region, Regression
from lexground.solvers.fitting.simplex import Simplex

_INTEGRAL = 1e-6
# With more coefficients than this, narrowing a node again gains more than a warm start.
_LARGE = 15_000
_ROUGH_STEPS = 200
_SHRUNK = 0.7

Node = tuple[Ints, int, list[Region]]


class BranchAndBound:
    """Searches one regression. A search pauses often, so that many can share the time.

    `point` is the best found, and no point costs less than `bound`. After `minimise`, the boxes of
    the `frontier` hold every cheapest point.
    """

    def __init__(self, problem: Regression, point: Ints, bound: int, deadline: Deadline) -> None:
        self.problem, self.point, self.bound = problem, point, bound
        self.cost = problem.cost(point)
        self.frontier: list[Region] = []
        self._deadline = deadline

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
        frontier = [(self.bound, next(order), self.problem.box)]
        while frontier and frontier[0][0] < min(self.cost, ceiling + 1):
            self.bound, _, box = heapq.heappop(frontier)
            point, bound, parts = yield from self._expand(box, min(self.cost, ceiling))
            if (cost := self.problem.cost(point)) < self.cost:
                self.point, self.cost = point, cost
            for part in parts:
                heapq.heappush(frontier, (max(bound, self.bound), next(order), part))
        self.bound = min(self.cost, ceiling + 1)
        self.frontier = [box for bound, _, box in frontier if bound == self.cost]

    def hull(self, boxes: list[Region], ceiling: int) -> Generator[None, None, Region]:
        """Return one box that holds each point of these that costs no more than the ceiling."""
        lower = upper = self.point
        boxes = list(boxes)
        while boxes:
            box = boxes.pop()
            if (box.lower < lower).any() or (box.upper > upper).any():
                point, _, parts = yield from self._expand(box, ceiling, tight=True)
                if self.problem.cost(point) > ceiling:
                    boxes += parts
                    continue
                for part in parts:
                    lower, upper = np.minimum(lower, part.lower), np.maximum(upper, part.upper)
        return Region(lower.copy(), upper.copy())

    def rival(self, box: Region, ceiling: int) -> Generator[None, None, Ints | None]:
        """Return a point of the box that costs no more than the ceiling, or None if none does."""
        stack = [box]
        while stack:
            point, _, parts = yield from self._expand(stack.pop(), ceiling)
            if self.problem.cost(point) <= ceiling:
                return point
            stack += parts
        return None

    def _expand(
        self, box: Region, ceiling: int, *, tight: bool = False
    ) -> Generator[None, None, Node]:
        """Return a good point of the box, a bound on the box, and the parts left to search.

        The parts hold every point of the box that is no dearer than the ceiling, and that is within
        the same slack of the box's cheapest as the ceiling is of the best. Making them `tight`
        takes longer.
        """
        if (box.lower == box.upper).all():
            cost = self.problem.cost(box.lower)
            return box.lower.copy(), cost, [box] if cost <= ceiling else []
        if len(self.problem.columns) > _LARGE:
            return (yield from self._narrowed(box, ceiling, tight))
        real, multipliers = yield from self._simplex.solve(box, ceiling, self._deadline)
        point, bound, kept = _bounded(self.problem, box, real, multipliers, ceiling, self._deadline)
        return point, bound, [] if kept is None else _split(self.problem, kept, real.clip(*kept))

    def _narrowed(self, box: Region, ceiling: int, tight: bool) -> Generator[None, None, Node]:
        slack, deadline = max(0, ceiling - self.cost), self._deadline
        left = undominated(self._root.within(box), slack, deadline)
        problem, room = left.problem, ceiling - left.constant
        start = left.point, left.multipliers
        real, multipliers = relax(problem, problem.box, start, _ROUGH_STEPS, deadline)
        point, bound, kept = _bounded(problem, problem.box, real, multipliers, room, deadline)
        yield
        if kept is None:
            return left.whole(point), left.constant + bound, []
        rest = left._replace(point=point, multipliers=multipliers).within(kept)
        if len(rest.problem.columns) <= _SHRUNK * len(self.problem.columns):
            return (yield from self._solved(rest, ceiling, slack, tight))
        parts = [Region(*map(left.whole, part)) for part in _split(problem, kept, real.clip(*kept))]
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
        return left.whole(point), total, [Region(left.whole(lower), left.whole(upper))]


def _bounded(
    problem: Regression,
    box: Region,
    real: Floats,
    multipliers: Floats,
    ceiling: int,
    deadline: Deadline,
) -> tuple[Ints, int, Region | None]:
    """Return a good point, an exact bound, and what of the box is no dearer than the ceiling."""
    certificate = DualBound.of(problem, multipliers)
    floor, point = certificate.floor(box), np.rint(real).astype(np.int64)
    bound = -(-floor // certificate.scale)
    if bound > ceiling:
        return point, bound, None
    box = certificate.tighten(box, ceiling * certificate.scale - floor)
    point = point.clip(*box)
    if problem.cost(point) > bound:
        point = descend(problem, point, box, deadline)
    return point, bound, box


def _split(problem: Regression, box: Region, real: Floats) -> list[Region]:
    """Cut the box at the fractional unknown that weighs most. The nearer part comes last."""
    doubt = abs(real - np.rint(real))
    score = doubt * (problem.reach + 1) if doubt.max() > _INTEGRAL else box.upper - box.lower
    unknown = int(score.argmax())
    least, most = box.lower[unknown], box.upper[unknown]
    if least == most:
        return [box]
    cut = min(int(real[unknown]), most - 1) if doubt.max() > _INTEGRAL else (least + most) // 2
    parts = [box.narrowed(unknown, least, cut), box.narrowed(unknown, cut + 1, most)]
    return parts if real[unknown] > cut + 0.5 else parts[::-1]
