"""Good maps without proof: Chambolle & Pock's first-order method, then local search.

A step costs two sparse products, so this wins on problems too large for the simplex method.
"""

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from lexground.runtime.arrays import Floats, Ints, gather
from lexground.runtime.deadline import Deadline
from lexground.solvers.fitting.regression import Region, Regression

_ROUNDS = 100


def relax(
    problem: Regression, box: Region, start: tuple[Ints, Floats], steps: int, deadline: Deadline
) -> tuple[Floats, Floats]:
    """Return an approximate real optimum in the box and its multipliers, from a guess at both.

    This is the primal-dual method of Chambolle and Pock, with diagonal step sizes. Its iterates
    circle the optimum, so the second half of them are averaged.
    """
    matrix, transpose = problem.matrix.astype(float), problem.transpose.astype(float)
    primal_step = 1 / np.maximum(transpose @ problem.weight, 1)
    dual_step = problem.weight / matrix.sum(axis=1)
    x, y = start[0].clip(*box).astype(float), start[1].copy()
    mean_x, mean_y = x.copy(), y.copy()
    for step in range(steps):
        if deadline.expired:
            break
        before, x = x, (x + primal_step * (transpose @ y - problem.slope)).clip(*box)
        y += dual_step * (problem.target - matrix @ (2 * x - before))
        y = np.minimum(np.maximum(y, -problem.weight), problem.weight)
        weight = 1 / max(1, step + 1 - steps // 2)
        mean_x += weight * (x - mean_x)
        mean_y += weight * (y - mean_y)
    return mean_x, mean_y


def descend(problem: Regression, start: Ints, box: Region, deadline: Deadline) -> Ints:
    """Return a point of the box that is cheaper than `start`, or as cheap and no larger."""
    point, widest = start.copy(), int((box.upper - box.lower).max(initial=0))
    # Long strides come first only where the counts are large.
    for power in reversed(range(max(1, widest.bit_length() - 3))):
        for _ in range(_ROUNDS):
            if deadline.expired or not (moves := _moves(problem, point, box, 1 << power)).any():
                break
            point += moves
    return point


def _moves(problem: Regression, point: Ints, box: Region, stride: int) -> Ints:
    """Return each improving step that is the best in all of its rows, so that no two interact."""
    residual = problem.residual(point)[problem.rows]
    up = np.where(point + stride <= box.upper, 2 * problem.change(residual, stride) + 1, 0)
    down = np.where(point - stride >= box.lower, 2 * problem.change(residual, -stride) - 1, 0)
    change = np.minimum(up, down)
    movers = np.flatnonzero(change < 0)
    rank = np.full(len(problem), len(movers))
    rank[movers[np.argsort(change[movers], kind="stable")]] = np.arange(len(movers))
    ranks = rank[problem.columns]
    beaten = ranks > np.minimum.reduceat(ranks, problem.starts[:-1])[problem.rows]
    change[problem.columns[beaten]] = 0
    moves: Ints = np.where(up < down, stride, -stride) * (change < 0)
    return moves


def neighbours(problem: Regression, point: Ints) -> tuple[csr_array, Ints]:
    """Return the moves that add a unit, remove one or hand one over in a row, with their costs."""
    residual = problem.residual(point)[problem.rows]
    adding, removing = problem.change(residual, 1), problem.change(residual, -1)
    takers, givers = np.flatnonzero(point < problem.upper), np.flatnonzero(point)
    # Where a giver and a taker share a row, their steps partly cancel.
    giving = np.flatnonzero(point[problem.columns])
    taking, lengths = gather(problem.starts, problem.rows[giving])
    giving = giving.repeat(lengths)
    able = (giving != taking) & (point < problem.upper)[problem.columns[taking]]
    giving, taking = giving[able], taking[able]
    before, less, more = (
        residual[giving],
        problem.coefficients[giving],
        problem.coefficients[taking],
    )
    together = abs(before - less + more) + abs(before) - abs(before - less) - abs(before + more)
    cells = problem.columns[giving], problem.columns[taking]
    swaps = csr_array(
        (problem.weight[problem.rows[giving]] * together, cells), (len(problem),) * 2
    ).tocoo()
    unit = eye_array(len(problem), dtype=np.int64, format="csr")
    moves = vstack([unit[takers], -unit[givers], unit[swaps.col] - unit[swaps.row]], format="csr")
    swapping = removing[swaps.row] + adding[swaps.col] + swaps.data
    return moves, np.concatenate([adding[takers], removing[givers], swapping])
