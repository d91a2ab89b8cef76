"""A sparse basis of the kernel in integers, and its check against the matrix."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat

import numpy as np
from flint import fmpq, fmpz
from scipy.sparse import csr_array

from lexground.runtime.arrays import Exact, Ints, Mask, owners, starts_of
from lexground.runtime.deadline import Deadline
from lexground.solvers.linear.general_solution import Form, GeneralSolution, terms

# The entries that are not 0, by column.
Vector = dict[int, int]

# Up to this many entries, a loop in Python beats the overhead of SciPy's calls.
FEW_ENTRIES = 400
# Up to this many products, a dense basis is quicker to multiply than a sparse one is to build.
_FEW_PRODUCTS = 400_000
_PRODUCTS_AT_ONCE = 2**24
_MAX_PRODUCTS = 2**26


@dataclass(frozen=True, eq=False)
class Kernel:
    """A basis over ℚ of the v with A v = 0. It need not generate every integer v.

    Vector i has `values[p]` at `columns[p]`, for p in `starts[i]:starts[i + 1]`, with no common
    factor. It is positive at `free[i]`, where all the other vectors are 0.
    """

    width: int
    free: Ints
    starts: Ints
    columns: Ints
    values: Exact

    @classmethod
    def of(cls, solution: GeneralSolution, width: int) -> "Kernel":
        """Return one vector for each parameter of a general solution."""
        forms = solution.forms
        parameters = np.fromiter(chain.from_iterable(forms.values()), np.int64)
        values = np.fromiter(chain.from_iterable(map(dict.values, forms.values())), object)
        columns = np.fromiter(forms, np.int64).repeat(np.fromiter(map(len, forms.values()), int))
        fractional = set(
            parameters[np.fromiter(map(isinstance, values, repeat(fmpq)), bool)].tolist()
        )
        order = np.argsort(parameters, kind="stable")
        sizes = np.bincount(parameters)
        free = sizes.nonzero()[0]
        starts, values = starts_of(sizes[free]), values[order]
        for i, parameter in enumerate(free.tolist()):
            if parameter in fractional or forms[parameter][parameter] != 1:
                span = slice(starts[i], starts[i + 1])
                values[span] = _primitive(values[span], solution)
        return cls(width, free, starts, columns[order], _narrowed(values))

    def __len__(self) -> int:
        return len(self.free)

    @cached_property
    def support(self) -> Ints:
        """The columns at which some vector is not 0."""
        return np.flatnonzero(np.bincount(self.columns))

    def vector(self, i: int) -> Vector:
        """Return the non-zero entries of vector i, by column."""
        span = slice(*self.starts[i : i + 2].tolist())
        return dict(zip(self.columns[span].tolist(), self.values[span].tolist(), strict=True))

    def matrix(self) -> csr_array:
        """Return the vectors as rows, or raise `OverflowError` if they do not fit int64."""
        if self.values.dtype == object:
            raise OverflowError
        return csr_array((self.values, self.columns, self.starts), (len(self), self.width))

    def broken(self, A: csr_array, deadline: Deadline) -> Mask:
        """Mark the rows of A that some vector does not send to 0."""
        if not _fits_int64(A, self.values):
            values = map(self.solution(deadline).value, terms(A, range(A.shape[0])))
            return np.fromiter(map(bool, values), bool)
        if (A.nnz + self.width) * len(self) > _FEW_PRODUCTS:
            return self._broken_in_slices(A, deadline)
        basis = np.zeros((self.width, len(self)), dtype=np.int64)
        basis[self.columns, owners(self.starts)] = self.values
        return np.asarray((A @ basis).any(axis=1))

    def _broken_in_slices(self, A: csr_array, deadline: Deadline) -> Mask:
        basis, marks = self.matrix().T.tocsr(), []
        step = max(1, A.shape[0] // (1 + _multiplications(A, basis) // _PRODUCTS_AT_ONCE))
        for start in range(0, A.shape[0], step):
            deadline.check()
            rows = A if step == A.shape[0] else A[start : start + step]
            marks.append(np.diff((rows @ basis).indptr) > 0)
        return np.concatenate(marks)

    def solution(self, deadline: Deadline) -> GeneralSolution:
        """Return the general solution that the vectors span."""
        forms: dict[int, Form] = {}
        for i, parameter in enumerate(self.free.tolist()):
            deadline.check()
            for column, value in self.vector(i).items():
                forms.setdefault(column, {})[parameter] = value
        return GeneralSolution(forms, deadline)


def product(left: csr_array, right: csr_array, deadline: Deadline) -> csr_array:
    """Multiply, or raise `OverflowError` if the result could outgrow int64 or the memory."""
    deadline.check()
    if not _fits_int64(left, right.data) or _multiplications(left, right) > _MAX_PRODUCTS:
        raise OverflowError
    return left @ right


def _narrowed(values: Exact) -> Exact:
    return values.astype(np.int64) if np.abs(values).max(initial=0) < 2**62 else values


def _fits_int64(matrix: csr_array, values: Exact) -> bool:
    """Say whether the matrix times any vector of these values can be computed in int64."""
    entry, value = (int(np.abs(x).max(initial=0)) for x in (matrix.data, values))
    longest = int((matrix.indptr[1:] - matrix.indptr[:-1]).max(initial=0))
    return values.dtype != object and entry * value * longest < 2**62


def _multiplications(left: csr_array, right: csr_array) -> int:
    """Return the work of a sparse product, which also bounds its size."""
    return int(np.diff(right.indptr)[left.indices].sum())


def _primitive(vector: Exact, solution: GeneralSolution) -> list[int]:
    """Return the least positive multiple of a rational vector that is whole."""
    scale, divisor = fmpz(1), fmpz(0)
    for a in vector:
        solution.deadline.check()
        scale, divisor = scale.lcm(a.denominator), divisor.gcd(a.numerator)
    solution.charge(len(vector), scale)
    whole = []
    for a in vector:
        solution.deadline.check()
        whole.append(int(a.numerator // divisor * (scale // a.denominator)))
    return whole
