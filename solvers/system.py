"""A small system of equations in Python's own integers, and what is proved about it."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from operator import gt, mul
from typing import NamedTuple

from lexground.runtime.deadline import Cause
from lexground.runtime.errors import InvariantError

Point = tuple[int, ...]


class Equation(NamedTuple):
    """Σ coefficients[j] · x[columns[j]] = total. Columns are distinct; no coefficient is 0."""

    columns: tuple[int, ...]
    coefficients: tuple[int, ...]
    total: int

    def value(self, point: Sequence[int]) -> int:
        """Return the left-hand side at a point."""
        total: int = sum(map(mul, self.coefficients, map(point.__getitem__, self.columns)))
        return total


class System(NamedTuple):
    """Equations over the integers x with 0 <= x[j] <= upper[j].

    Coefficients are positive in a plain corpus. Candidate meanings and assumptions bring negative
    ones, and `auxiliary` last columns (selectors and slacks) whose values follow from the others.
    So solutions and maps correspond one to one.
    """

    equations: tuple[Equation, ...]
    upper: tuple[int, ...]
    auxiliary: int = 0

    def holds(self, point: Sequence[int]) -> bool:
        """Say whether a point is a solution."""
        upper = self.upper
        if len(point) != len(upper) or min(point, default=0) < 0 or any(map(gt, point, upper)):
            return False
        return all(equation.value(point) == equation.total for equation in self.equations)

    def checked(self, point: Point) -> Point:
        """Return a point that a method claims is a solution, unless it is not."""
        if not self.holds(point):
            raise InvariantError("a solution of a component fails its own equations")
        return point

    def beyond(self, terms: Iterable[tuple[int, int]], bound: int) -> "System":
        """Return the system that also demands Σ a · x[j] >= bound, over the (j, a) in `terms`.

        It has one more auxiliary column, for the surplus.
        """
        columns, coefficients = zip(*terms, (len(self.upper), -1), strict=True)
        most = sum(a * self.upper[j] for j, a in zip(columns, coefficients, strict=True) if a > 0)
        equations = (*self.equations, Equation(columns, coefficients, bound))
        return System(equations, (*self.upper, max(0, most - bound)), self.auxiliary + 1)


class Goal(IntEnum):
    """How much to find out. Each goal includes those before it, and is usually harder."""

    FEASIBILITY = 1
    UNIQUENESS = 2
    BOUNDS = 3
    COUNT = 4


@dataclass(frozen=True, slots=True)
class Knowledge:
    """What is proved about the solutions of one system.

    `points` holds up to two different solutions, each checked. `lower` and `upper` bound every
    solution; when `tight`, each bound of a column that is not auxiliary is attained. There are
    `at_least` solutions, and exactly `count` unless that is None. A count of 0 is a refutation.
    `cause` is what stopped the latest attempt, if it fell short of its goal.
    """

    system: System
    points: tuple[Point, ...]
    lower: Point
    upper: Point
    tight: bool = False
    at_least: int = 0
    count: int | None = None
    cause: Cause = Cause.TIME

    @classmethod
    def blank(cls, system: System) -> "Knowledge":
        """Return the knowledge that proves nothing yet."""
        return cls(system, (), (0,) * len(system.upper), system.upper)

    def reaches(self, goal: Goal) -> bool:
        """Say whether all that `goal` asks is proved."""
        settled = (
            bool(self.points),
            len(self.points) > 1 or self.count == 1,
            self.tight,
            self.count is not None,
        )
        return self.count == 0 or all(settled[:goal])


@contextmanager
def without_collection() -> Iterator[None]:
    """Pause the cycle collector, which would walk a large system's many lists again and again."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled and not gc.get_freeze_count():
            # This makes what is new old. Else the collector would at once walk it all, three times.
            gc.freeze()
            gc.unfreeze()
        if enabled:
            gc.enable()


def prevailing(causes: Iterable[Cause | None]) -> Cause | None:
    """Return the cause to report of several: if possible, one that more time would not cure."""
    curable = Cause.TIME, Cause.STALLED
    return min(filter(None, causes), key=lambda cause: cause in curable, default=None)
