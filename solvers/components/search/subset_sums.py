"""Bellman's dynamic programme for subset sums, with each set of sums as the bits of an integer.

It never meets a dead end, so it wins on one equation with a moderate total.
"""

from collections.abc import Iterator, Sequence
from itertools import compress, count

from lexground.runtime.deadline import Deadline
from lexground.runtime.errors import InvariantError
from lexground.solvers.components.counting.counted import MEMORY
from lexground.solvers.components.search.depth_first import Query, Steps
from lexground.solvers.system import Point, System

_LONGEST = 10**6


def suits(system: System) -> bool:
    """Say whether a connected system is one equation whose sets of sums fit in memory."""
    if len(system.equations) != 1:
        return False
    deficit = _deficit(system, Query.whole(system))
    return deficit <= _LONGEST and deficit * len(system.upper) <= MEMORY


def _deficit(system: System, query: Query) -> int:
    """Return how far the total lies above the least sum that the query allows."""
    [(columns, coefficients, total)] = system.equations
    terms = zip(columns, coefficients, strict=True)
    return total - sum([a * (query.lower if a > 0 else query.upper)[j] for j, a in terms])


def _spread(sums: int, a: int, most: int) -> int:
    """Return the set of all s - a · v >= 0, for s among the sums and v from 0 to `most`."""
    covered = 1
    while covered <= most:
        step = min(covered, most + 1 - covered)
        sums |= sums >> a * step
        covered += step
    return sums


class SubsetSums:
    """Finds the solutions of a connected system that `suits`, and meets no dead end."""

    def __init__(self, system: System, deadline: Deadline) -> None:
        self._system, self._deadline = system, deadline
        [(columns, coefficients, _)] = system.equations
        self._signed = [a for _, a in sorted(zip(columns, coefficients, strict=True))]

    def steps(self, query: Query) -> Steps:
        if (deficit := _deficit(self._system, query)) < 0:
            return
        ranges = self._ranges(query)
        goals = self._goals(deficit, ranges)
        yield len(ranges) * (2 + deficit // 2000)

        def choices(j: int, reached: int) -> Iterator[tuple[int, int]]:
            a = abs(self._signed[j])
            digits = f"{goals[j] >> reached:b}"[::-a]
            return compress(zip(ranges[j], count(reached, a)), map("1".__eq__, digits))

        point, stack = [0] * len(ranges), [choices(0, 0)]
        while stack:
            yield 2 + deficit // 200
            if (choice := next(stack[-1], None)) is None:
                stack.pop()
                continue
            point[len(stack) - 1], reached = choice
            if len(stack) == len(ranges):
                yield tuple(point)
            else:
                stack.append(choices(len(stack), reached))

    def extremes(self) -> tuple[Point, Point]:
        """Return the least and the greatest value of each column. There must be a solution."""
        query = Query.whole(self._system)
        deficit, ranges = _deficit(self._system, query), self._ranges(query)
        # Bit s is set when the columns so far can add up to s.
        reached, ends = 1, []
        for a, values, goal in zip(self._signed, ranges, self._goals(deficit, ranges), strict=True):
            a, usable = abs(a), range(len(values))
            first, last = (self._first(reached, a, vs, goal) for vs in (usable, usable[::-1]))
            ends.append(sorted([values[first], values[last]]))
            reached = _spread(reached << a * last, a, last - first) & ((2 << deficit) - 1)
        lower, upper = zip(*ends, strict=True)
        return lower, upper

    def _first(self, reached: int, a: int, candidates: range, goal: int) -> int:
        """Return the first v for which a · v leads from a sum reached to a goal."""
        for v in candidates:
            self._deadline.check()
            if reached & goal >> a * v:
                return v
        raise InvariantError("an equation without solutions was asked for its bounds")

    def _ranges(self, query: Query) -> list[range]:
        """Return each column's values, in the order in which its term grows."""
        ranges = map(range, query.lower, [most + 1 for most in query.upper])
        return [r if a > 0 else r[::-1] for a, r in zip(self._signed, ranges, strict=True)]

    def _goals(self, deficit: int, ranges: Sequence[range]) -> list[int]:
        """Return for each column the sums, up to and with it, that the later ones can complete."""
        goals = [1 << deficit]
        for a, values in zip(self._signed[:0:-1], ranges[:0:-1], strict=True):
            self._deadline.check()
            goals.append(_spread(goals[-1], abs(a), len(values) - 1))
        return goals[::-1]
