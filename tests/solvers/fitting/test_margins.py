"""Margins against trying every map, and against CP-SAT."""

from itertools import count, product
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from lexground import Corpus, Entry, Multiset, predict, solve, why
from lexground.runtime import deadline
from lexground.solvers.fitting import branch_and_bound, component, pairs, reduced_costs, simplex

FAR = 10**6


def drawn(rng, morphemes=4):
    """Return a noisy corpus that often has twins, some test sentences, and perhaps a lexicon."""
    width, size, sememes = rng.randint(1, morphemes), rng.randint(1, 8), rng.randint(1, 3)
    table = np.array([[rng.choice([0, 0, 1, 1, 1, 2]) for _ in range(width)] for _ in range(size)])
    if rng.random() < 0.3:
        table[:, -1] = table[:, 0]
    table[0] += table.sum(axis=0) == 0
    truth = np.array([[rng.choice([0, 0, 1]) for _ in range(sememes)] for _ in range(width)])
    B, noise = table @ truth, rng.choice([0, 0.2, 0.6])
    B = np.array([[rng.randint(0, 2) if rng.random() < noise else min(b, 3) for b in r] for r in B])
    corpus = Corpus.from_matrices(table, B)
    names = [*corpus.morphemes, *corpus.morphemes, "new"]
    test = Corpus.from_sentences(rng.choices(names, k=rng.randint(1, 4)) for _ in range(5))
    known = {}
    for w in rng.sample(names, rng.choice([0, 0, 1, 2])):
        ends = {z: sorted(rng.choices(range(3), k=2)) for z in [*corpus.sememes, "extra"]}
        known[w] = Entry(*(Multiset({z: e[side] for z, e in ends.items()}) for side in (0, 1)))
    return corpus, test, known


class BruteForce:
    """Every column of X, for each sememe and for one that nothing has, with its rise in cost."""

    def __init__(self, corpus, known, slack):
        self.morphemes, self.slack, self.cost, self.columns = (
            [*corpus.morphemes, "new"],
            slack,
            0,
            {},
        )
        A = np.column_stack([corpus.A.toarray(), np.zeros(len(corpus), dtype=int)])
        for z in [*corpus.sememes, "extra", "OTHER"]:
            b = np.array([datum.meaning[z] for datum in corpus])
            ranges = [
                range(known[w].necessary[z], known[w].possible[z] + 1)
                if w in known
                else range(2 if w == "new" else b.max() + slack + 2)
                for w in self.morphemes
            ]
            points = np.array(list(product(*ranges)))
            costs = abs(points @ A.T - b).sum(axis=1)
            self.cost += costs.min()
            self.columns[z] = points, costs - costs.min()

    def values(self, sentence):
        counts = np.array([Multiset(sentence)[w] for w in self.morphemes])
        return {z: (points @ counts, rises) for z, (points, rises) in self.columns.items()}

    def margin(self, sentence):
        sides = self.values(sentence).values()
        return min(rises[v != v[rises.argmin()]].min(initial=FAR) for v, rises in sides)

    def rise(self, sentence, meaning):
        """Return the least rise in cost at which the sentence has this meaning."""
        return sum(rises[v == meaning[z]].min() for z, (v, rises) in self.values(sentence).items())


def assert_exact(corpus, test, known, slack, timeout=None):
    brute = BruteForce(corpus, known, slack)
    options = {"slack": slack, "known": known, "timeout": timeout}
    solved, predicted = solve(corpus, **options), predict(corpus, test, **options)
    for result in solved, predicted:
        assert result.lower_bound <= brute.cost <= result.cost
        assert result.complete or timeout is not None
        assert result.cost == brute.cost or not result.complete
    for w, entry in solved.lexicon.items():
        margin, (low, high) = min(brute.margin([w]), slack + 1), entry.margin_bounds
        assert low <= margin <= high and entry.margin == (margin if low == high else None)
        assert low == high or not solved.complete
        assert entry.fixed == (low > slack) and (entry.rival is None) == (high > slack)
        for z, (values, rises) in brute.values([w]).items():
            within = values[rises <= slack]
            assert entry.necessary[z] <= within.min()
            assert entry.possible is None or within.max() <= entry.possible[z]
        if entry.fixed:
            assert entry.necessary == entry.possible == entry.best
        elif solved.complete:
            assert entry.rival != entry.best and brute.rise([w], entry.rival) == margin
    for datum, item in zip(test, predicted.items, strict=True):
        margin, (low, high) = min(brute.margin(datum.sentence), slack + 1), item.margin_bounds
        assert low <= margin <= high and item.margin == (margin if low == high else None)
        assert low == high or not predicted.complete
        assert (item.status == "determined") == (low > slack)
        if item.status == "determined":
            assert brute.rise(datum.sentence, item.meaning) == 0
        elif item.status == "ambiguous" and predicted.complete:
            assert [brute.rise(datum.sentence, m) for m in item.alternatives] == [0, margin]


def assert_many(number, seed=0):
    rng = Random(seed)
    for _ in range(number):
        assert_exact(*drawn(rng), slack=rng.randint(0, 3))


@pytest.fixture
def search_only(monkeypatch):
    monkeypatch.setattr(component, "_ENUMERABLE", 0)
    monkeypatch.setattr(reduced_costs, "_STEPS", ())
    monkeypatch.setattr(pairs, "_BLOCK_PAIRS", 1)


def test_margins_equal_brute_force():
    assert_many(60)


def test_branch_and_bound_alone_equals_brute_force(search_only):
    assert_many(30, seed=1)


@pytest.mark.parametrize("number", [15, pytest.param(400, marks=pytest.mark.slow)])
def test_narrowing_at_each_node_equals_brute_force(number, search_only, monkeypatch):
    monkeypatch.setattr(branch_and_bound, "_LARGE", 2)
    monkeypatch.setattr(branch_and_bound, "_ROUGH_STEPS", 10)
    assert_many(number, seed=7)


@pytest.mark.slow
def test_margins_equal_brute_force_on_thousands_of_corpora():
    assert_many(3000, seed=2)


@pytest.mark.slow
def test_branch_and_bound_alone_equals_brute_force_on_hundreds(search_only):
    assert_many(500, seed=3)


def test_wrong_floating_point_answers_change_no_margin(search_only, monkeypatch):
    rng, solve = np.random.default_rng(0), simplex.Simplex.solve

    def misled(self, box, *others):
        _, multipliers = yield from solve(self, box, *others)
        return rng.uniform(*box), multipliers + rng.normal(size=len(multipliers))

    monkeypatch.setattr(simplex.Simplex, "solve", misled)
    cases = Random(4)
    for _ in range(6):
        assert_exact(*drawn(cases, morphemes=3), slack=1)


def test_the_bounds_hold_wherever_the_time_runs_out(search_only, monkeypatch):
    # Each reading of this clock takes a second.
    monkeypatch.setattr(deadline, "time", SimpleNamespace(time=count().__next__))
    rng = Random(5)
    for _ in range(5):
        case = drawn(rng)
        for timeout in 0, 5, 20, 50, 100, 200:
            assert_exact(*case, slack=2, timeout=timeout)


def test_why_gives_the_nearest_rival_and_the_lines_that_it_fails():
    rng = Random(6)
    for _ in range(25):
        corpus, _, known = drawn(rng, morphemes=3)
        w, slack = rng.choice(corpus.morphemes), rng.randint(0, 2)
        result, margin = (
            why(corpus, w, slack=slack, known=known),
            BruteForce(corpus, known, 3).margin([w]),
        )
        assert result.margin == min(margin, slack + 1)
        assert result.status == ("forced" if margin > slack else "open")
        if margin == FAR:
            assert result.rival is None
            continue
        rival, entries = result.rival, solve(corpus, slack=slack, known=known).lexicon
        assert (rival.rise, rival.nearest) == (margin, True)
        best = {v: entry.best for v, entry in entries.items()}
        before, after = (errors(corpus, mu) for mu in (best, {**best, **rival.changes}))
        assert (after - before).sum() == margin
        assert rival.lines == tuple(corpus.lines[after > before])
        assert rival.mended_lines == tuple(corpus.lines[after < before])


def errors(corpus, mu):
    given = (sum((mu[w] for w in datum.sentence), Multiset()) for datum in corpus)
    return np.array(
        [(m - d.meaning).size + (d.meaning - m).size for m, d in zip(given, corpus, strict=True)]
    )


def by_cp_sat(corpus, sentences, slack):
    """Return the least cost, and each margin, from one program for each sentence and sememe."""
    cp_model = pytest.importorskip("ortools.sat.python.cp_model")
    A, total, margins = corpus.A.toarray().tolist(), 0, [slack + 1] * len(sentences)

    def least(b, sentence=None, value=None, ceiling=None):
        model, solver = cp_model.CpModel(), cp_model.CpSolver()
        solver.parameters.num_workers, solver.parameters.linearization_level = 1, 2
        x = [model.new_int_var(0, max(b) + slack + 1, "") for _ in corpus.morphemes]
        wrong = [model.new_int_var(0, 1000, "") for _ in b]
        for row, target, error in zip(A, b, wrong, strict=True):
            given = cp_model.LinearExpr.weighted_sum(x, row)
            model.add(error >= given - target)
            model.add(error >= target - given)
        if sentence:
            model.add(cp_model.LinearExpr.weighted_sum(x, sentence) != value)
            model.add(sum(wrong) <= ceiling)
        model.minimize(sum(wrong))
        if (status := solver.solve(model)) == cp_model.INFEASIBLE:
            return FAR, None
        assert status == cp_model.OPTIMAL
        return round(solver.objective_value), [solver.value(v) for v in x]

    for b in [*corpus.B.toarray().T.tolist(), [0] * len(corpus)]:
        cost, point = least(b)
        total += cost
        for i, sentence in enumerate(sentences):
            if margins[i]:
                rival, _ = least(b, sentence, int(np.dot(sentence, point)), cost + margins[i] - 1)
                margins[i] = min(margins[i], rival - cost)
    return total, margins


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 25))]
)
def test_margins_equal_cp_sat(seed):
    rng = np.random.default_rng(seed)
    width, size = (16, 50) if seed == 0 else rng.choice([(25, 60), (40, 150), (30, 40)])
    weights = 1 / np.arange(1, width + 1)
    A = rng.multinomial(4, weights / weights.sum(), size + 6)
    A = A[:, A[:size].any(axis=0)]
    B = A[:size] @ rng.binomial(1, 0.25, (A.shape[1], 3))
    wrong = rng.random(size) < rng.choice([0.05, 0.2, 0.5])
    B[wrong] = rng.permutation(B)[wrong]
    corpus, test = Corpus.from_matrices(A[:size], B), A[size:][A[size:].any(axis=1)]
    cost, margins = by_cp_sat(corpus, [*np.eye(A.shape[1], dtype=int).tolist(), *test.tolist()], 3)
    sentences = Corpus.from_sentences(
        dict(zip(corpus.morphemes, row, strict=True)) for row in test.tolist()
    )
    solved = solve(corpus, slack=3, timeout=None)
    items = predict(corpus, sentences, slack=3, timeout=None).items
    assert solved.cost == cost
    assert [each.margin for each in (*solved.lexicon.values(), *items)] == margins
