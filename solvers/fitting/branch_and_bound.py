"""Best-first branch and bound (Land & Doig), in which every pruning is confirmed in integers.

It settles what `reduced_costs.py` leaves open, and wins where the relaxation is nearly integral.
"""

import heapq
from collections.abc import Generator, Iterator
from functools import cached_property
from itertools import count

import numpy as np

from lexground.runtime.arrays import Floats, Ints
from lexground.runtime.deadline import Deadline
from lexground.solvers.fitting.descent import descend, relax
from lexground.solvers.fitting.reduced_costs import DualBound
from lexground.solvers.fitting.regression import Region, Regression
from lexground.solvers.fitting.simplex import Simplex

_INTEGRAL = 1e-6
# With more coefficients than this, the first-order method is much quicker than the simplex.
_LARGE = 50_000
_ROUGH_STEPS = 400
_CLOSE = 0.005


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

    def minimise(self) -> Iterator[None]:
        """Improve the point and the bound until they meet, taking the least bound first."""
        order = count(step=-1)
        frontier = [(self.bound, next(order), self.problem.box)]
        while frontier[0][0] < self.cost:
            self.bound, _, box = heapq.heappop(frontier)
            point, bound, parts = yield from self._expand(box, self.cost)
            if (cost := self.problem.cost(point)) < self.cost:
                self.point, self.cost = point, cost
            for part in parts:
                heapq.heappush(frontier, (max(bound, self.bound), next(order), part))
        self.bound = self.cost
        self.frontier = [box for bound, _, box in frontier if bound == self.cost]

    def hull(self, boxes: list[Region], ceiling: int) -> Generator[None, None, Region]:
        """Return one box that holds each point of these that costs no more than the ceiling."""
        lower = upper = self.point
        boxes = list(boxes)
        while boxes:
            box = boxes.pop()
            if (box.lower < lower).any() or (box.upper > upper).any():
                point, _, parts = yield from self._expand(box, ceiling)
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
        self, box: Region, ceiling: int
    ) -> Generator[None, None, tuple[Ints, int, list[Region]]]:
        """Return a good point of the box, a bound on the box, and the parts left to search.

        The parts hold every point of the box that costs no more than the ceiling.
        """
        if (box.lower == box.upper).all():
            cost = self.problem.cost(box.lower)
            return box.lower.copy(), cost, [box] if cost <= ceiling else []
        real, certificate = yield from self._relaxation(box, ceiling)
        floor = certificate.floor(box)
        bound = -(-floor // certificate.scale)
        point = np.rint(real).astype(np.int64)
        if bound > ceiling:
            return point, bound, []
        box = certificate.tighten(box, ceiling * certificate.scale - floor)
        point = point.clip(*box)
        if self.problem.cost(point) > bound:
            point = descend(self.problem, point, box, self._deadline)
        return point, bound, self._split(box, real.clip(*box))

    def _relaxation(
        self, box: Region, ceiling: int
    ) -> Generator[None, None, tuple[Floats, DualBound]]:
        """Relax the box. In a large problem a rough answer will do, unless it is a close call."""
        if len(self.problem.columns) > _LARGE:
            start = self.point, np.zeros(len(self.problem.target))
            real, multipliers = relax(self.problem, box, start, _ROUGH_STEPS, self._deadline)
            certificate = DualBound.of(self.problem, multipliers)
            yield
            gap = ceiling - certificate.floor(box) / certificate.scale
            if not 0 <= gap <= _CLOSE * (self.problem.weight @ self.problem.target):
                return real.clip(*box), certificate
        real, multipliers = yield from self._simplex.solve(box, ceiling, self._deadline)
        return real, DualBound.of(self.problem, multipliers)

    def _split(self, box: Region, real: Floats) -> list[Region]:
        """Cut the box at the fractional unknown that weighs most. The nearer part comes last."""
        doubt = abs(real - np.rint(real))
        score = (
            doubt * (self.problem.reach + 1) if doubt.max() > _INTEGRAL else box.upper - box.lower
        )
        unknown = int(score.argmax())
        least, most = box.lower[unknown], box.upper[unknown]
        if least == most:
            return [box]
        cut = min(int(real[unknown]), most - 1) if doubt.max() > _INTEGRAL else (least + most) // 2
        parts = [box.narrowed(unknown, least, cut), box.narrowed(unknown, cut + 1, most)]
        return parts if real[unknown] > cut + 0.5 else parts[::-1]
