"""Best fit as least absolute deviations over the natural numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexground.runtime.arrays import Ints, Mask, gather, owners, run_sums, starts_of
from lexground.solvers.sparse import linked

# Differences of costs up to this size stay inside int64.
MAX_MAGNITUDE = 1 << 61


class Region(NamedTuple):
    """The integer points with lower <= x <= upper."""

    lower: Ints
    upper: Ints

    def narrowed(self, unknown: int, least: int, most: int) -> "Region":
        lower, upper = self.lower.copy(), self.upper.copy()
        lower[unknown], upper[unknown] = least, most
        return Region(lower, upper)


@dataclass(frozen=True, eq=False)
class Regression:
    """Minimise slope · x + Σ weight[i] · |M[i] · x - target[i]| over integers 0 <= x <= upper.

    Row i of M has `coefficients[p]` > 0 in column `columns[p]`, for p in `starts[i]:starts[i + 1]`.
    No row is empty.
    """

    starts: Ints
    columns: Ints
    coefficients: Ints
    target: Ints
    weight: Ints
    slope: Ints
    upper: Ints

    def __len__(self) -> int:
        return len(self.upper)

    @cached_property
    def rows(self) -> Ints:
        """The row of each coefficient."""
        return owners(self.starts)

    @cached_property
    def matrix(self) -> csr_array:
        shape = len(self.target), len(self)
        return csr_array((self.coefficients, self.columns, self.starts), shape=shape)

    @cached_property
    def transpose(self) -> csr_array:
        return self.matrix.T.tocsr()

    @cached_property
    def reach(self) -> Ints:
        """The most that a step of 1 in each unknown can change the cost."""
        reach: Ints = abs(self.slope) + self.transpose @ self.weight
        return reach

    @cached_property
    def magnitude(self) -> int:
        """A bound on the absolute value of every cost, and of every partial sum of one."""
        return int(self.weight @ self.target) + int(self.reach @ self.upper)

    @property
    def box(self) -> Region:
        return Region(np.zeros_like(self.upper), self.upper)

    def residual(self, point: Ints) -> Ints:
        return run_sums(self.coefficients * point[self.columns], self.starts) - self.target

    def cost(self, point: Ints) -> int:
        return int(self.slope @ point + self.weight @ abs(self.residual(point)))

    def costs(self, point: Ints) -> Ints:
        """Return the cost in each component."""
        return self.partition.add(self.slope * point, self.weight * abs(self.residual(point)))

    def change(self, residual: Ints, step: int) -> Ints:
        """Return the cost of adding `step` to each unknown alone.

        `residual` has, for each coefficient, the residual of its row before the step.
        """
        rise = abs(residual + step * self.coefficients) - abs(residual)
        return step * self.slope + totals(self.columns, self.weight[self.rows] * rise, len(self))

    def within(self, box: Region) -> tuple["Regression", Ints, Mask, int]:
        """Return the problem in x - lower, the unknowns and rows it keeps, and the cost it omits.

        Fixed unknowns go. So do rows whose residual cannot change sign, since they are linear. So
        does the part of a coefficient beyond its row's target, which tightens the relaxation.
        """
        least, most = self.residual(box.lower), self.residual(box.upper)
        bent = (least < 0) & (most > 0)
        sign = np.where(bent, 0, np.where(least >= 0, self.weight, -self.weight))
        free = box.lower < box.upper
        kept = bent[self.rows] & free[self.columns]
        rows, columns = self.rows[kept], self.columns[kept]
        coefficients = np.minimum(self.coefficients[kept], -least[rows])
        beyond = self.weight[rows] * (self.coefficients[kept] - coefficients)
        smaller = Regression(
            starts_of(np.bincount(rows, minlength=len(bent))[bent]),
            (np.cumsum(free) - 1)[columns],
            coefficients,
            -least[bent],
            self.weight[bent],
            (self.slope + self.transpose @ sign + totals(columns, beyond, len(self)))[free],
            (box.upper - box.lower)[free],
        )
        return smaller, np.flatnonzero(free), bent, int(self.slope @ box.lower + sign @ least)

    def merged(self) -> "Regression":
        """Return the same problem with equal rows made one."""
        if len(self.target) < 2:
            return self
        terms = np.column_stack([self.columns, self.coefficients, self.target[self.rows]])
        first: dict[bytes, int] = {}
        spans = enumerate(pairwise(self.starts.tolist()))
        twin = [first.setdefault(terms[a:b].tobytes(), row) for row, (a, b) in spans]
        rows = np.array(list(first.values()), dtype=np.int64)
        positions, lengths = gather(self.starts, rows)
        return Regression(
            starts_of(lengths),
            self.columns[positions],
            self.coefficients[positions],
            self.target[rows],
            totals(np.array(twin, dtype=np.int64), self.weight, len(twin))[rows],
            self.slope,
            self.upper,
        )

    @cached_property
    def partition(self) -> "Partition":
        """The connected components, whose costs are independent."""
        labels = linked(self.rows, self.columns, len(self))
        count = int(labels.max(initial=-1)) + 1
        return Partition(count, labels, labels[self.columns[self.starts[:-1]]])

    def components(self, wanted: Ints | None = None) -> Iterator[tuple[Ints, "Regression"]]:
        """Yield the unknowns and the problem of each component, or of those wanted."""
        count, of_unknown, of_row = self.partition
        unknowns, rows = np.argsort(of_unknown, kind="stable"), np.argsort(of_row, kind="stable")
        across = starts_of(np.bincount(of_unknown, minlength=count)).tolist()
        down = starts_of(np.bincount(of_row, minlength=count)).tolist()
        positions, lengths = gather(self.starts, rows)
        starts, columns = starts_of(lengths), np.argsort(unknowns)[self.columns[positions]]
        for k in range(count) if wanted is None else wanted.tolist():
            (left, right), (top, bottom) = across[k : k + 2], down[k : k + 2]
            span = slice(starts[top], starts[bottom])
            mine, my_rows = unknowns[left:right], rows[top:bottom]
            part = Regression(
                starts[top : bottom + 1] - starts[top],
                columns[span] - left,
                self.coefficients[positions[span]],
                self.target[my_rows],
                self.weight[my_rows],
                self.slope[mine],
                self.upper[mine],
            )
            yield mine, part


class Partition(NamedTuple):
    """The number of components, and the one that holds each unknown and each row."""

    size: int
    of_unknown: Ints
    of_row: Ints

    def add(self, by_unknown: Ints, by_row: Ints) -> Ints:
        """Return each component's total of both kinds of term."""
        return totals(self.of_unknown, by_unknown, self.size) + totals(
            self.of_row, by_row, self.size
        )


def totals(groups: Ints, values: Ints, size: int) -> Ints:
    """Return each group's sum. `np.bincount` would round it to a float."""
    sums = np.zeros(size, dtype=np.int64)
    np.add.at(sums, groups, values)
    return sums
