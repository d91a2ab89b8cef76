import random
from math import gcd

import pytest

from lexground.solvers.algebra import LARGE_PRIME, exact_sums, sole_residues
from lexground.solvers.system import Equation, System


def is_contradiction(system, y):
    combined = [0] * len(system.upper)
    for weight, (columns, coefficients, _) in zip(y, system.equations, strict=True):
        for j, a in zip(columns, coefficients, strict=True):
            combined[j] += weight * a
    total = sum(weight * e.total for weight, e in zip(y, system.equations, strict=True))
    return gcd(*combined, total) != gcd(*combined)


@pytest.mark.parametrize(("modulus", "nodes"), [(2, 300), (3, 200), (4, 12), (7, 12), (10**9, 6)])
@pytest.mark.parametrize("leak", [0, 1])
def test_a_flow_that_leaks_modulo_a_number_is_refuted(modulus, nodes, leak):
    edges = [(v, (v + step) % nodes) for v in range(nodes) for step in (1, 2)]
    rng, equations = random.Random(0), []
    for v in range(nodes):
        terms = {j: 1 if v == edge[0] else -1 for j, edge in enumerate(edges) if v in edge}
        terms[len(edges) + v] = modulus
        total = modulus * rng.randint(0, 3) + (leak * (modulus // 2) if v == 0 else 0)
        equations.append(Equation(tuple(terms), tuple(terms.values()), total))
    system = System(tuple(equations), (5,) * (len(edges) + nodes))
    assert any(is_contradiction(system, y) for y in exact_sums(system)) == leak


@pytest.mark.parametrize(
    ("rows", "totals", "expected"),
    [
        ([[1, 1], [1, -1], [2, 0]], [5, -1, 4], [[2, 3]]),
        ([[1, 1], [1, -1], [2, 0]], [5, -1, 5], []),
        ([[1, 1], [2, 2]], [1, 3], []),
        ([[1, 1], [2, 2]], [1, 2], None),
        ([[2]], [1], [[(LARGE_PRIME + 1) // 2]]),
    ],
)
def test_elimination_modulo_the_large_prime_tells_none_one_and_several(rows, totals, expected):
    entries = [(e, j, a) for e, row in enumerate(rows) for j, a in enumerate(row)]
    assert sole_residues((len(rows), len(rows[0])), entries, totals) == expected
