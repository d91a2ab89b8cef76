"""Each morpheme's margin, by a loop over warm-started HiGHS programs on one thread.

It has lexground's first filter and merges equal lines. It skips a count whose reduced cost rules
out a rival, or whose morpheme already has as near a one, and it uses each rival for all morphemes.
It branches only when a relaxation is fractional and within reach. It trusts floating point.
"""

import numpy as np
from scipy.sparse import eye_array, hstack

from benchmarks.peers.best_fit import problems

TINY = 1e-6


class Program:
    def __init__(self, M, target, weight, slope, most):
        import highspy

        self.size, self.most, identity = M.shape[1], most, eye_array(M.shape[0])
        matrix, model = hstack([M, identity, -identity], format="csc"), highspy.HighsLp()
        model.num_row_, model.num_col_ = matrix.shape
        model.col_cost_ = np.concatenate([slope, weight, weight])
        model.col_lower_ = np.zeros(matrix.shape[1])
        model.col_upper_ = np.repeat([most, np.inf], [self.size, 2 * len(target)])
        model.row_lower_ = model.row_upper_ = target
        entries = model.a_matrix_
        entries.start_, entries.index_, entries.value_ = matrix.indptr, matrix.indices, matrix.data
        model.integrality_ = [
            highspy.HighsVarType(int(j < self.size)) for j in range(matrix.shape[1])
        ]
        self.optimal = highspy.HighsModelStatus.kOptimal
        self.highs = highspy.Highs()
        for option in ("output_flag", False), ("mip_rel_gap", 0.0), ("threads", 1):
            self.highs.setOptionValue(*option)
        self.highs.passModel(model)

    def solve(self, ceiling=np.inf, *, relaxed):
        self.highs.setOptionValue("solve_relaxation", relaxed)
        self.highs.setOptionValue("objective_bound", ceiling + 0.01)
        self.highs.run()
        cost = self.highs.getObjectiveValue()
        if self.highs.getModelStatus() != self.optimal or cost > ceiling + TINY:
            return None, None
        return cost, np.array(self.highs.getSolution().col_value[: self.size])

    def least(self, ceiling=np.inf):
        cost, x = self.solve(ceiling, relaxed=True)
        if x is not None and abs(x - x.round()).max() > TINY:
            cost, x = self.solve(ceiling, relaxed=False)
        return (None, None) if x is None else (round(cost), x.round())


def highs(corpus, slack):
    margins = np.minimum(corpus.A.sum(axis=0), slack + 1)
    for M, target, weight, slope, most, likely in problems(corpus, slack):
        if not len(likely):
            continue
        program = Program(M, target, weight, slope, most + slack)
        floor, _ = program.solve(relaxed=True)
        reduced = program.highs.getSolution().col_dual
        cost, x = program.least()
        for j, w in enumerate(likely):
            for low, high in (0, x[j] - 1), (x[j] + 1, program.most):
                ceiling = cost + margins[w] - 1
                if low <= high and margins[w] and floor + reduced[j] * low <= ceiling + TINY:
                    program.highs.changeColBounds(j, low, high)
                    rival_cost, rival = program.least(ceiling)
                    program.highs.changeColBounds(j, 0, program.most)
                    if rival is not None:
                        moved = likely[rival != x]
                        margins[moved] = np.minimum(margins[moved], rival_cost - cost)
    return margins.tolist()
