"""Reduced-cost fixing (as in Crowder, Johnson & Padberg), with bounds evaluated in integers.

Take any multipliers with |y[i]| <= weight[i], and let r = slope - y M. Then every x has
cost(x) >= y · target + r · x. Floating point suggests y, and a poor suggestion can only weaken the
bound. This wins where errors are sparse: it then fixes most unknowns before any search.
"""

from typing import NamedTuple

import numpy as np

from lexground.runtime.arrays import Floats, Ints
from lexground.runtime.deadline import Deadline
from lexground.solvers.fitting.descent import descend, relax
from lexground.solvers.fitting.regression import MAX_MAGNITUDE, Region, Regression

# Each round works on what the last left, so it can afford more steps of the relaxation.
_STEPS = (30, 60, 120, 240)
_WORTH_REPEATING = 0.05


class DualBound(NamedTuple):
    """The terms of the inequality, times `scale`: y · target for each row, and r."""

    scale: int
    by_row: Ints
    reduced: Ints

    @classmethod
    def of(cls, problem: Regression, multipliers: Floats) -> "DualBound":
        scale = min(1 << 40, MAX_MAGNITUDE // (problem.magnitude + 1))
        limit = scale * problem.weight
        y = np.rint(np.nan_to_num(multipliers).clip(-problem.weight, problem.weight) * scale)
        exact = y.astype(np.int64).clip(-limit, limit)
        return cls(scale, exact * problem.target, scale * problem.slope - problem.transpose @ exact)

    def by_unknown(self, box: Region) -> Ints:
        """Return the least value of each term of r · x."""
        return self.reduced * np.where(self.reduced > 0, box.lower, box.upper)

    def floor(self, box: Region) -> int:
        """Return the bound on the cost of every point of the box, times `scale`."""
        return int(self.by_row.sum() + self.by_unknown(box).sum())

    def tighten(self, box: Region, slack: Ints | int) -> Region:
        """Return the part of the box in which no term exceeds its least by more than `slack`."""
        reach = slack // np.maximum(abs(self.reduced), 1)
        return Region(
            np.where(self.reduced < 0, np.maximum(box.lower, box.upper - reach), box.lower),
            np.where(self.reduced > 0, np.minimum(box.upper, box.lower + reach), box.upper),
        )


class Narrowed(NamedTuple):
    """Each point that is cheap enough is `base` plus a point of `problem` in the places `unknowns`.

    It costs `constant` more than that point. `point` is the best found for `problem`, and
    `multipliers` bound the cost of each of its components.
    """

    base: Ints
    unknowns: Ints
    constant: int
    problem: Regression
    point: Ints
    multipliers: Floats

    @classmethod
    def of(cls, problem: Regression, point: Ints, multipliers: Floats) -> "Narrowed":
        """Return a problem from which nothing is dropped yet."""
        return cls(np.zeros_like(point), np.arange(len(problem)), 0, problem, point, multipliers)

    def whole(self, point: Ints) -> Ints:
        """Return a point of `problem` as a point of the problem before narrowing."""
        whole = self.base.copy()
        whole[self.unknowns] += point
        return whole

    def within(self, box: Region) -> "Narrowed":
        """Return what is left if every point that is cheap enough lies in the box."""
        problem, free, rows, omitted = self.problem.within(box)
        point = (self.point.clip(*box) - box.lower)[free]
        base, constant = self.whole(box.lower), self.constant + omitted
        return Narrowed(base, self.unknowns[free], constant, problem, point, self.multipliers[rows])

    def bounds(self) -> Ints:
        """Return a lower bound on the cost of each component."""
        certificate = DualBound.of(self.problem, self.multipliers)
        return -(-_floors(self.problem, certificate) // certificate.scale)


def narrow(
    problem: Regression, deadline: Deadline, cheapest: Ints | None = None, slack: int = 0
) -> Narrowed:
    """Drop the values that provably cost more than `slack` above the least.

    If no `cheapest` point is given, a good one is found on the way.
    """
    point = np.zeros_like(problem.upper) if cheapest is None else cheapest
    left = Narrowed.of(problem, point, np.zeros(len(problem.target)))
    for steps in _STEPS:
        left = undominated(left, slack, deadline)
        problem, point = left.problem, left.point
        if not len(problem) or deadline.expired:
            break
        real, multipliers = relax(problem, problem.box, (point, left.multipliers), steps, deadline)
        component = problem.partition.of_unknown
        if cheapest is None:
            found = descend(problem, np.rint(real).astype(np.int64), problem.box, deadline)
            point = np.where(
                (problem.costs(found) <= problem.costs(point))[component], found, point
            )
        certificate = DualBound.of(problem, multipliers)
        gaps = (problem.costs(point) + slack) * certificate.scale - _floors(problem, certificate)
        box = certificate.tighten(problem.box, gaps[component])
        left = left._replace(point=point, multipliers=multipliers).within(box)
    return left


def undominated(left: Narrowed, slack: int, deadline: Deadline) -> Narrowed:
    """Drop each end of a range from which a step saves more than `slack`, whatever the others are.

    Costs are convex, so a step down saves least when the others are lowest, and a step up when
    they are highest. This is persistency, as in pseudo-Boolean optimisation.
    """
    while len(problem := left.problem) and not deadline.expired:
        lower, upper = np.zeros_like(problem.upper), problem.upper.copy()
        lowest, highest = -problem.target[problem.rows], problem.residual(upper)[problem.rows]
        for power in reversed(range(int(upper.max()).bit_length())):
            stride = 1 << power
            high, low = upper - stride + 1, lower + stride - 1
            down = problem.change(lowest + problem.coefficients * high[problem.columns], -1)
            short = problem.coefficients * (problem.upper - low)[problem.columns]
            up = problem.change(highest - short, 1)
            upper -= stride * ((high > 0) & (down < -slack))
            lower += stride * ((low < problem.upper) & (up < -slack))
        left = left.within(Region(lower, upper))
        if len(left.problem) > (1 - _WORTH_REPEATING) * len(problem):
            break
    return left


def _floors(problem: Regression, certificate: DualBound) -> Ints:
    return problem.partition.add(certificate.by_unknown(problem.box), certificate.by_row)
