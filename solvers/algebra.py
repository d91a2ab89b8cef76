"""Exact elimination on a small system, by FLINT: modulo small primes, and in Hermite's form.

Searches use it to refute a system or to solve it over all integers, and certificates to find the
sums of equations that show as much. FLINT cannot be interrupted, so each call has a limit of size.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from math import lcm
from typing import Any

from lexground.solvers.system import Equation, System

# Within these sizes a call takes well under a second.
_MOST_RESIDUES = 10**6
_MOST_BITS = 100_000
_PRIMES = (2, 3, 5)
LARGE_PRIME = 2**31 - 1

Rows = list[list[Any]]


def homogeneous(system: System) -> Any:
    """Return the matrix [-b | A], whose kernel vectors that begin with 1 are the solutions."""
    from flint import fmpz_mat

    matrix = fmpz_mat(len(system.equations), len(system.upper) + 1)
    for e, (columns, coefficients, total) in enumerate(system.equations):
        matrix[e, 0] = -total
        for j, a in zip(columns, coefficients, strict=True):
            matrix[e, j + 1] = a
    return matrix


def hermite_basis(rows: Rows) -> Any:
    """Return a basis of the lattice that integer rows generate: Hermite's form, less its zeros."""
    from flint import fmpz_mat

    return fmpz_mat([row for row in fmpz_mat(rows).hnf().tolist() if any(row)])


def wrong_residue(system: System) -> list[int] | None:
    """Return a y with y A ≡ 0 and y b ≢ 0 modulo a small prime. None proves nothing."""
    height, width = len(system.equations), len(system.upper)
    if height * width > _MOST_RESIDUES:
        return None
    from flint import nmod_mat

    # Such a y solves y [-b | A] = (1, 0, …, 0). Add that row, and read y off an echelon form.
    unit = Equation((), (), -1)
    beside = homogeneous(system._replace(equations=(*system.equations, unit))).transpose()
    for prime in _PRIMES:
        reduced, rank = nmod_mat(beside, prime).rref()
        y, pivot = [0] * (height + 1), 0
        for row in range(rank):
            while not int(reduced[row, pivot]):
                pivot += 1
            y[pivot] = int(reduced[row, height])
        if not y.pop():
            return y
    return None


def sole_residues(
    shape: tuple[int, int], entries: Iterable[Sequence[int]], totals: Sequence[int]
) -> list[list[int]] | None:
    """Return the solutions of A x ≡ b modulo `LARGE_PRIME`, or None if there are several.

    A has these (row, column, coefficient) entries.
    """
    from flint import nmod_mat

    height, width = shape
    beside = nmod_mat(height, width + 1, LARGE_PRIME)
    for e, j, a in chain(entries, ((e, width, b) for e, b in enumerate(totals))):
        beside[e, j] = a
    reduced, rank = beside.rref()
    if rank and not any(int(reduced[rank - 1, j]) for j in range(rank - 1, width)):
        return []
    return [[int(reduced[j, width]) for j in range(width)]] if rank == width else None


def exact_sums(system: System) -> Iterator[list[int]]:
    """Yield multipliers y whose equations y A x = y b are worth having, if the system is small.

    If A x = b has no solution in integers, the first is a proof: the coefficients of y A have a
    common factor that y b lacks. Otherwise each solves for one unknown, as Gauss-Jordan does.
    """
    if y := wrong_residue(system):
        yield y
    height, width = len(system.equations), len(system.upper)
    bits = max(a.bit_length() for equation in system.equations for a in equation.coefficients)
    if height * max(height, width) * (4 + bits) > _MOST_BITS:
        return

    def total(y: list[Any]) -> Any:
        return sum(a * equation.total for a, equation in zip(y, system.equations, strict=True))

    matrix = homogeneous(system)
    solving, vanishing = _gauss_jordan([row[1:] for row in matrix.tolist()])
    yield from _whole(y for y in vanishing if total(y))
    # Solving for b's coordinates in a basis of the lattice of A's columns makes y A whole, so a
    # fraction in y b is a contradiction.
    basis = hermite_basis(matrix.transpose().tolist()[1:])
    coordinates, _ = _gauss_jordan(basis.transpose().tolist())
    yield from _whole(y for y in coordinates if total(y).denominator != 1)
    yield from _whole(solving)


def _gauss_jordan(A: Rows) -> tuple[Rows, Rows]:
    """Return the y that give the rows of A's reduced echelon form, and those with y A = 0."""
    from flint import fmpq_mat

    width = len(A[0])
    beside = [[*row, *(int(i == k) for k in range(len(A)))] for i, row in enumerate(A)]
    reduced = fmpq_mat(beside).rref()[0].tolist()
    rank = sum(any(row[:width]) for row in reduced)
    return [row[width:] for row in reduced[:rank]], [row[width:] for row in reduced[rank:]]


def _whole(rows: Iterable[list[Any]]) -> Iterator[list[int]]:
    for row in rows:
        scale = lcm(*(int(a.denominator) for a in row))
        yield [int(a * scale) for a in row]
