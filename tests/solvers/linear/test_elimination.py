"""The sparse elimination against FLINT's dense one, on shapes that take each of its paths."""

from itertools import islice

import numpy as np
import pytest
from flint import fmpz_mat
from scipy.sparse import block_diag, csr_array, diags_array

from lexground import generate
from lexground.runtime.deadline import Deadline, Undecided
from lexground.solvers.linear import (
    elimination,
    general_solution,
    modular,
    schur,
    substitution,
)
from lexground.solvers.linear import kernel as kernels
from lexground.solvers.linear.elimination import eliminate
from lexground.solvers.linear.modular import primes

NEVER = Deadline()
PRIMES = list(islice(primes(), 3))


def zipf(rng):
    sizes = {"sentences": int(rng.integers(20, 200)), "morphemes": int(rng.integers(5, 200))}
    corpus = generate(**sizes, zipf=rng.choice([0, 1]), seed=int(rng.integers(1000))).corpus
    return corpus.A.toarray()


def evenly_mixed(rng):
    length = [(3, 12), (4, 4), (5, 5)][rng.integers(3)]
    sizes = {"sentences": int(rng.integers(110, 500)), "morphemes": 120, "length": length}
    return generate(**sizes, zipf=0, seed=int(rng.integers(1000))).corpus.A.toarray()


def staircase(rng):
    """Return rows that all peel off, in a chain whose kernel may outgrow int64."""
    entries = rng.choice([1, 1, 1, 1, rng.choice([1, 2, 10**6])], size=(200, 230))
    band = sum(np.eye(200, 230, k, int) for k in (0, 1, rng.integers(2, 31)))
    return entries * band


def tiny(rng):
    shape = rng.integers(1, 8, size=2)
    return rng.integers(-2, 4, size=shape) * (rng.random(shape) < 0.5)


def low_rank(rng):
    inner = rng.integers(1, 50)
    return rng.integers(3, size=(rng.integers(30, 60), inner)) @ rng.integers(3, size=(inner, 50))


def slots(rng):
    return np.hstack([np.eye(n, dtype=int)[rng.integers(n, size=200)] for n in (3, 20, 60, 90)])


def blocks_with_common_words(rng):
    blocks = block_diag([csr_array(tiny(rng)) for _ in range(40)]).toarray()
    return np.hstack([blocks, rng.integers(2, size=(len(blocks), 3))])


def repeated_rows(rng):
    rows = zipf(rng)
    return np.vstack([rows, rows, 2 * rows[:50]])


def multiples_of_the_primes(rng):
    rows = zipf(rng)
    return rows * rng.choice([1, PRIMES[0], PRIMES[0] * PRIMES[1]], size=rows.shape)


def singular_modulo_the_primes(rng):
    rows = low_rank(rng)
    rows[rng.integers(len(rows), size=3), rng.integers(50, size=3)] += np.prod(PRIMES)
    return rows


def huge_counts(rng):
    shape = rng.integers(20, 36, size=2)
    return rng.integers(10**18, size=shape) * (rng.random(shape) < 0.8)


def singular_modulo_2(rng):
    """Return sparse rows with many even counts, whose columns must be halved."""
    shape = rng.integers(6, 16, size=2)
    return rng.choice([1, 1, 2, 4], size=shape) * (rng.random(shape) < 0.25)


def colliding_hashes(rng):
    return rng.integers(2, size=(150, 8)) * 2**62


SHAPES = [
    zipf,
    staircase,
    evenly_mixed,
    tiny,
    low_rank,
    slots,
    blocks_with_common_words,
    repeated_rows,
    multiples_of_the_primes,
    singular_modulo_the_primes,
    singular_modulo_2,
    huge_counts,
    colliding_hashes,
]


@pytest.mark.parametrize("seeds", [range(5), pytest.param(range(5, 60), marks=pytest.mark.slow)])
@pytest.mark.parametrize("shape", SHAPES)
def test_rank_rows_and_kernel_agree_with_flint(shape, seeds, monkeypatch):
    for seed in seeds:
        # Tight limits take the paths that otherwise only huge matrices reach.
        monkeypatch.setattr(schur, "MAX_WIDTH", [6000, 6000, 34, 6000, 0][seed % 5])
        monkeypatch.setattr(elimination, "_NARROW", [0, 200, 0][seed % 3])
        monkeypatch.setattr(schur, "_ROWS_AT_ONCE", [1024, 1024, 30][seed % 3])
        monkeypatch.setattr(kernels, "_FEW_PRODUCTS", [400_000, 0, 0][seed % 3])
        monkeypatch.setattr(modular, "_SLICE", [256, 20][seed % 2])
        monkeypatch.setattr(kernels, "_PRODUCTS_AT_ONCE", [2**24, 100][seed % 2])
        monkeypatch.setattr(substitution, "_FEW_ROWS", [0, 0, 0, 150][seed % 4])
        dense = shape(np.random.default_rng(seed))
        exact = fmpz_mat(dense.tolist())
        found = eliminate(csr_array(dense), NEVER)
        assert found.rank == exact.rank()
        for size in {found.rank, found.rank // 2} - {0}:
            minor = dense[found.rows[:size]][:, found.pivots[:size]]
            assert fmpz_mat(minor.tolist()).rank() == size
        kernel, width = found.kernel(NEVER), dense.shape[1]
        assert len(kernel) == width - found.rank
        for i, vector in enumerate(map(kernel.vector, range(len(kernel)))):
            assert (exact * fmpz_mat([[vector.get(j, 0)] for j in range(width)])).is_zero()
            assert [j for j in found.free if j in vector] == [kernel.free[i]]
            assert vector[kernel.free[i]] > 0
            assert np.gcd.reduce(np.array([0, *vector.values()], dtype=object)) == 1


def test_an_evenly_mixed_set_has_full_rank_though_it_is_too_wide_for_a_large_prime(monkeypatch):
    monkeypatch.setattr(schur, "MAX_WIDTH", 0)
    monkeypatch.setattr(general_solution, "_MEMORY_BUDGET", 10**6)
    A = generate(sentences=9000, morphemes=3000, zipf=0).corpus.A
    found = eliminate(A, NEVER)
    assert len(set(found.rows)) == len(set(found.pivots)) == found.rank == 3000


def doubling_chain(length):
    return csr_array(np.eye(length, length + 1, dtype=int) + 2 * np.eye(length, length + 1, 1, int))


def test_a_kernel_may_have_huge_entries():
    vector = eliminate(doubling_chain(300), NEVER).kernel(NEVER).vector(0)
    assert [abs(vector[j]) for j in range(301)] == [2 ** (300 - j) for j in range(301)]


def test_a_kernel_past_the_memory_budget_is_undecided(monkeypatch):
    monkeypatch.setattr(general_solution, "_MEMORY_BUDGET", 1000)
    found = eliminate(doubling_chain(300), NEVER)
    assert found.rank == 300
    with pytest.raises(Undecided):
        found.kernel(NEVER)


@pytest.mark.parametrize("length", [5, 300, 200_000])
def test_the_check_finds_the_row_that_a_vector_breaks(length):
    A = diags_array([1, 1], offsets=[0, 1], shape=(length, length + 1), dtype=int).tocsr()
    kernel = eliminate(A, NEVER).kernel(NEVER)
    A[3, 3] = 2
    assert np.flatnonzero(kernel.broken(A, NEVER)).tolist() == [3]
