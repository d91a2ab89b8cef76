"""The exact rank of a sparse integer matrix, with independent rows and a checked kernel.

Rows that hold a column alone are peeled off. Most of the rest, the core, becomes a triangle, solved
modulo a prime, and the small parts that remain are eliminated over ℚ.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from lexground.runtime.arrays import Ints
from lexground.runtime.deadline import Deadline
from lexground.runtime.errors import InvariantError
from lexground.solvers.linear import parity, schur
from lexground.solvers.linear.general_solution import GeneralSolution, terms
from lexground.solvers.linear.inactivation import Triangle, triangulate
from lexground.solvers.linear.kernel import FEW_ENTRIES, Kernel
from lexground.solvers.linear.peeling import peel
from lexground.solvers.linear.substitution import kernel_through
from lexground.solvers.sparse import first_equal_rows

# Up to this many parameters, a large prime is as quick as 2, and always gives an answer.
_NARROW = 200


@dataclass(frozen=True, eq=False)
class Elimination:
    """A largest set of independent rows of A, each with a pivot column.

    Gaussian elimination in this order meets no zero pivot and little fill. `free` are the columns
    that are no pivot.
    """

    A: csr_array
    rows: Ints
    pivots: Ints
    free: Ints
    _solve: Callable[[Deadline], Kernel] = field(repr=False)

    @property
    def rank(self) -> int:
        return len(self.rows)

    def kernel(self, deadline: Deadline) -> Kernel:
        """Return a basis of the kernel, checked against every row of A in integers."""
        kernel = self._solve(deadline)
        if len(kernel) != len(self.free) or (len(kernel) and kernel.broken(self.A, deadline).any()):
            raise InvariantError("a kernel vector does not send every sentence to zero")
        return kernel


def eliminate(A: csr_array, deadline: Deadline) -> Elimination:
    """Find the rank over ℚ of an int64 matrix with no repeated entry and no stored zero.

    This and `kernel` raise `Undecided` at the deadline, or where the kernel is too large to hold.
    """
    deadline.check()
    width = A.shape[1]
    distinct = np.flatnonzero(first_equal_rows(A) == np.arange(A.shape[0]))
    peeled, outer = peel(A if len(distinct) == A.shape[0] else A[distinct])
    rest = np.delete(distinct, peeled)
    core = _eliminate_core(A[rest], deadline)
    rows, pivots = np.append(distinct[peeled], rest[core.rows]), np.append(outer, core.pivots)
    free = np.delete(np.arange(width), pivots)

    def solve(deadline: Deadline) -> Kernel:
        solution = GeneralSolution(core.solve(), deadline)
        solution.release([j for j in free.tolist() if j not in solution.forms])
        if len(outer) and solution.forms:
            return kernel_through(solution, A[distinct[peeled[::-1]]], outer[::-1])
        return Kernel.of(solution, width)

    return Elimination(A, rows, pivots, free, solve)


def _eliminate_core(A: csr_array, deadline: Deadline) -> schur.Block:
    solution, rows, pivots = GeneralSolution({}, deadline), [], []
    left, unknown = np.arange(A.shape[0]), A.indices
    if A.nnz > FEW_ENTRIES:
        triangle, block = _closed_part(A, deadline)
        if triangle.closed.all():
            return block
        solution.forms, rows, pivots = block.solve(), [block.rows], [block.pivots]
        left, unknown = np.flatnonzero(~triangle.closed), triangle.unknown
    solution.release(unknown.tolist())
    order = left[np.argsort(np.diff(A.indptr)[left], kind="stable")]
    removed = solution.impose(terms(A, order.tolist()))
    rows.append(order[list(removed)])
    pivots.append(np.array(list(removed.values()), dtype=np.int64))
    forms = {column: form for column, form in solution.forms.items() if form}
    return schur.Block(np.concatenate(rows), np.concatenate(pivots), forms.copy)


def _closed_part(A: csr_array, deadline: Deadline) -> tuple[Triangle, schur.Block]:
    triangle = triangulate(A, parity.max_parameters(A), deadline)
    width = len(triangle.parameters)
    if width > _NARROW and (block := parity.solve_block(A, triangle, deadline)):
        return triangle, block
    if width > schur.max_parameters(A):
        triangle = triangulate(A, schur.max_parameters(A), deadline)
    return triangle, schur.solve_block(A, triangle, deadline)
