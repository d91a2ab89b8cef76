"""Least squares in the unit cube by Levenberg and Marquardt's method, for many problems in step.

SciPy solves one problem at a time. A learner's pass over the trials costs little more for a hundred
parameter sets than for one, so folds, starts and simulated tables are best served together.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexground.runtime.arrays import Floats

_MOST_STEPS = 40
_TOLERANCE = 1e-6
# A start is given up if so many more steps as good as its last would not catch up with another.
_PATIENCE = 10


class Quadratic(NamedTuple):
    """A `loss` at a `point`, with half its `gradient` and half its Hessian, the `curvature`."""

    point: Floats
    loss: float
    gradient: Floats
    curvature: Floats


# Given problems by their numbers and a point for each, this describes each loss there. The loss is
# infinite where it is not defined.
Approximate = Callable[[Sequence[int], Floats], list[Quadratic]]


def descended(starts: Sequence[Floats], approximate: Approximate) -> list[Quadratic]:
    """Return the lowest point found for each problem, from each row of its `starts`."""
    problems = [problem for problem, rows in enumerate(starts) for _ in rows]
    going = list(map(_Descent, problems, approximate(problems, np.vstack(starts))))
    best: dict[int, Quadratic] = {}
    for step in range(_MOST_STEPS + 1):
        for descent in going:
            if descent.problem not in best or descent.at.loss < best[descent.problem].loss:
                best[descent.problem] = descent.at
        going = [descent for descent in going if descent.promising(best[descent.problem].loss)]
        if not going or step == _MOST_STEPS:
            break
        points = np.array([descent.proposal() for descent in going])
        for descent, found in zip(
            going, approximate([d.problem for d in going], points), strict=True
        ):
            descent.consider(found)
    return [best[problem] for problem in range(len(starts))]


@dataclass
class _Descent:
    """One start of a problem. `gain` is by how much its last successful step lowered the loss."""

    problem: int
    at: Quadratic
    damping: float = 1e-2
    gain: float = np.inf

    def proposal(self) -> Floats:
        point, _, gradient, curvature = self.at
        # A parameter that is pressed against an end of its range stays there.
        free = np.where(gradient > 0, point > 0, point < 1)
        block, step = curvature[np.ix_(free, free)], np.zeros(len(point))
        damped = block + self.damping * np.trace(block) * np.eye(len(block)) / len(point)
        step[free] = np.linalg.lstsq(damped, -gradient[free])[0]
        return (point + step).clip(0, 1)

    def consider(self, found: Quadratic) -> None:
        if found.loss >= self.at.loss:
            self.damping = max(self.damping * 6, _TOLERANCE)
            return
        step, self.gain = found.point - self.at.point, self.at.loss - found.loss
        foreseen = -step @ (2 * self.at.gradient + self.at.curvature @ step)
        self.damping *= (
            0.1 if self.gain > 0.75 * foreseen else 2 if self.gain < foreseen / 4 else 0.5
        )
        self.at = found

    def promising(self, best: float) -> bool:
        if not np.isfinite(self.at.loss) or self.at.loss - _PATIENCE * self.gain > best:
            return False
        moves = np.abs(self.proposal() - self.at.point).max() > _TOLERANCE
        return bool(moves) and self.gain > _TOLERANCE * self.at.loss
