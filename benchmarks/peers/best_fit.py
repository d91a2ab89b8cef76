"""The least cost by HiGHS and by CP-SAT, one sememe at a time, on one thread.

Both get lexground's first filter, and equal lines merged. They prove the cost only: they look
neither for the smallest map nor for ties.
"""

from collections import Counter

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack


def problems(corpus, slack=-1):
    """Yield each sememe's M, target, weight, slope, bound and morphemes, over its own lines."""
    A, B = corpus.A, corpus.B.tocsc()
    frequency = A.sum(axis=0)
    for z in range(B.shape[1]):
        span = slice(B.indptr[z], B.indptr[z + 1])
        lines, counts = A[B.indices[span]], B.data[span]
        inside = lines.sum(axis=0)
        likely = np.flatnonzero((inside > 0) & (frequency - 2 * inside <= slack))
        M = lines[:, likely]
        keys = [
            (M.indices[a:b].tobytes(), M.data[a:b].tobytes(), count)
            for a, b, count in zip(M.indptr, M.indptr[1:], counts, strict=False)
        ]
        rows, weight = list({key: i for i, key in enumerate(keys)}.values()), Counter(keys)
        weights, slope = np.array(list(weight.values())), (frequency - inside)[likely]
        yield M[rows], counts[rows], weights, slope, int(counts.max()), likely


def highs(corpus):
    from scipy.optimize import Bounds, LinearConstraint, milp

    total = 0
    for M, target, weight, slope, most, _ in problems(corpus):
        rows, size = M.shape
        identity = eye_array(rows)
        found = milp(
            np.concatenate([slope, weight, weight]),
            constraints=LinearConstraint(
                csr_array(hstack([M, identity, -identity])), target, target
            ),
            integrality=np.arange(size + 2 * rows) < size,
            bounds=Bounds(0, np.repeat([most, np.inf], [size, 2 * rows])),
            options={"mip_rel_gap": 0},
        )
        total += round(found.fun)
    return total


def cp_sat(corpus):
    from ortools.sat.python import cp_model

    total, solver = 0, cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2
    dot = cp_model.LinearExpr.weighted_sum
    for M, target, weight, slope, most, _ in problems(corpus):
        model = cp_model.CpModel()
        x = [model.new_int_var(0, most, "") for _ in slope]
        errors = []
        for a, b, count in zip(M.indptr, M.indptr[1:], target.tolist(), strict=False):
            copies = M.data[a:b].tolist()
            residual = dot([x[j] for j in M.indices[a:b]], copies) - count
            errors.append(model.new_int_var(0, max(count, most * sum(copies)), ""))
            model.add(errors[-1] >= residual)
            model.add(errors[-1] >= -residual)
        model.minimize(dot([*x, *errors], [*slope.tolist(), *weight.tolist()]))
        if solver.solve(model) != cp_model.OPTIMAL:
            return None
        total += round(solver.objective_value)
    return total
