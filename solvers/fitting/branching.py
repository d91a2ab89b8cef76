"""Where to cut a box: by pseudo-costs (Bénichou et al.), which are learnt as the search goes.

Floating point only chooses the cut. Whichever it chooses, the two parts cover the box.
"""

from typing import NamedTuple

import numpy as np

from lexground.runtime.arrays import Floats
from lexground.solvers.fitting.regression import Region, Regression
from lexground.solvers.fitting.simplex import Basis

_INTEGRAL = 1e-6
# The first guess at an unknown's pseudo-cost counts as this many observations.
_GUESS_WEIGHT = 0.5


class Cut(NamedTuple):
    """A relaxation of this `value` had `unknown` this `far` outside the part below or `above`."""

    unknown: int
    above: int
    far: float
    value: float


class Subproblem(NamedTuple):
    """A box to search, the cut that made it, if that has anything to teach, and a start."""

    box: Region
    cut: Cut | None = None
    start: Basis = None


class PseudoCosts:
    """How much the relaxation has risen, on average, for each unit that an unknown was moved."""

    def __init__(self, problem: Regression) -> None:
        self._problem = problem
        self._rises, self._tries = np.zeros((2, 2, len(problem)))

    def learn(self, cut: Cut | None, value: float) -> None:
        """Record the value of the relaxation in a part."""
        if cut is not None:
            self._rises[cut.above, cut.unknown] += max(value - cut.value, 0) / cut.far
            self._tries[cut.above, cut.unknown] += 1

    def split(self, box: Region, real: Floats, value: float) -> list[Subproblem]:
        """Cut the box where both parts promise to rise most. The nearer part comes last."""
        fraction = np.where(abs(real - np.rint(real)) > _INTEGRAL, real % 1, 0)
        if not fraction.any():
            return _halves(box, real)
        down, up = self._estimates()
        unknown = int((down * fraction * up * (1 - fraction)).argmax())
        cut, far = int(real[unknown]), fraction[unknown]
        below, above = _sides(box, unknown, cut)
        parts = [
            Subproblem(below, Cut(unknown, 0, far, value)),
            Subproblem(above, Cut(unknown, 1, 1 - far, value)),
        ]
        return parts if far > 0.5 else parts[::-1]

    def _estimates(self) -> Floats:
        """Guess from the number of an unknown's rows, most of whose changes cancel each other."""
        guess = np.sqrt(self._problem.reach + 1)
        guess *= (self._rises.sum() + _INTEGRAL) / ((self._tries * guess).sum() + _INTEGRAL)
        estimates: Floats = (self._rises + _GUESS_WEIGHT * guess) / (self._tries + _GUESS_WEIGHT)
        return estimates


def _halves(box: Region, real: Floats) -> list[Subproblem]:
    unknown = int((box.upper - box.lower).argmax())
    least, most = box.lower[unknown], box.upper[unknown]
    if least == most:
        return [Subproblem(box)]
    cut = (least + most) // 2
    parts = list(map(Subproblem, _sides(box, unknown, cut)))
    return parts if real[unknown] > cut + 0.5 else parts[::-1]


def _sides(box: Region, unknown: int, cut: int) -> tuple[Region, Region]:
    least, most = box.lower[unknown], box.upper[unknown]
    return box.narrowed(unknown, least, cut), box.narrowed(unknown, cut + 1, most)
