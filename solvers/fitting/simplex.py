"""The linear relaxation of a regression, kept warm in HiGHS. Its answers are only suggestions."""

from collections.abc import Generator
from typing import Any

import numpy as np
from scipy.sparse import eye_array, hstack

from lexground.runtime.arrays import Floats
from lexground.runtime.deadline import Deadline
from lexground.solvers.calls import highs_run
from lexground.solvers.fitting.regression import Region, Regression

_SLICE_SECONDS = 0.1
_CLEARLY_ABOVE = 0.01

# One of HiGHS's, which is imported only on first use.
Basis = Any


class Simplex:
    """Minimises slope · x + weight · (M x - target + 2 u), where M x + u >= target and u >= 0.

    Here u is what each row lacks. A new box leaves an earlier basis dual feasible, so the dual
    simplex method restarts from it, and can stop as soon as its bound passes a ceiling.
    """

    def __init__(self, problem: Regression) -> None:
        import highspy

        size, weight, target = len(problem), problem.weight, problem.target
        matrix = hstack([problem.matrix, eye_array(len(target))], format="csc")
        model = highspy.HighsLp()
        model.num_row_, model.num_col_ = matrix.shape
        model.col_cost_ = np.concatenate([problem.slope + problem.transpose @ weight, 2.0 * weight])
        model.offset_ = -float(weight @ target)
        model.col_lower_ = np.zeros(matrix.shape[1])
        model.col_upper_ = np.concatenate([problem.upper, target], dtype=float)
        model.row_lower_, model.row_upper_ = target.astype(float), np.full(len(target), np.inf)
        entries = model.a_matrix_
        entries.start_, entries.index_, entries.value_ = matrix.indptr, matrix.indices, matrix.data
        self._unknowns, self._weight = np.arange(size, dtype=np.int32), weight
        self._unfinished = highspy.HighsModelStatus.kTimeLimit
        self._highs = highspy.Highs()
        self._highs.setOptionValue("output_flag", False)
        self._highs.setOptionValue("presolve", "off")
        self._highs.passModel(model)
        self._saved: Basis = None

    def save(self) -> Basis:
        """Return the basis of the last box, which is the best start for each of its parts."""
        self._saved = self._highs.getBasis()
        return self._saved

    def solve(
        self, box: Region, start: Basis, ceiling: int, deadline: Deadline
    ) -> Generator[None, None, tuple[Floats, Floats]]:
        """Return a real point in the box and its multipliers, pausing after each slice of work."""
        highs, size = self._highs, len(self._unknowns)
        # To be given the basis that it has already would cost HiGHS its factors and weights.
        if start is not None and start is not self._saved:
            highs.setBasis(start)
        self._saved = None
        highs.changeColsBounds(size, self._unknowns, *np.array(box, dtype=float))
        highs.setOptionValue("objective_bound", ceiling + _CLEARLY_ABOVE)
        # The limit is on the total time of all runs.
        highs.setOptionValue("time_limit", highs.getRunTime() + _SLICE_SECONDS)
        highs.run()
        yield
        # A restart has a cost of its own, so the slices grow until it no longer matters.
        seconds = _SLICE_SECONDS
        while highs.getModelStatus() == self._unfinished:
            seconds *= 3
            highs.setOptionValue("time_limit", highs.getRunTime() + seconds)
            highs_run(highs, deadline)
            yield
        solution = highs.getSolution()
        point = np.nan_to_num(solution.col_value[:size])
        return point.clip(*box), np.array(solution.row_dual) - self._weight
