"""`fit` against trying every map."""

from itertools import count, product
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from lexground import Corpus, Multiset, fit
from lexground.formal.lexicon import Entry, Lexicon, Prior
from lexground.runtime import deadline
from lexground.solvers.fitting import branch_and_bound, component, pairs, reduced_costs, simplex
from lexground.solvers.fitting.known import KnownCounts
from tests.brute import random_corpus


def columns(corpus):
    """Yield, for each sememe, every column of X worth trying and its residual in each line."""
    A = corpus.A.toarray()
    for b in corpus.B.toarray().T:
        points = np.array(list(product(range(b.max() + 2), repeat=A.shape[1])))
        yield points, points @ A.T - b


def by_brute_force(corpus):
    cost, size, tied = 0, 0, set()
    for points, residuals in columns(corpus):
        costs = abs(residuals).sum(axis=1)
        cheapest = points[costs == costs.min()]
        cost, size = cost + costs.min(), size + cheapest.sum(axis=1).min()
        tied |= {corpus.morphemes[w] for w in np.flatnonzero(np.ptp(cheapest, axis=0))}
    return cost, size, tied


def corpora(number):
    rng = Random(number)
    for _ in range(number):
        yield random_corpus(rng, morphemes=5, data=9, noise=rng.choice([0.1, 0.5, 1]))


def assert_best(corpus):
    result = fit(corpus, timeout=None)
    size = sum(meaning.size for meaning in result.lexicon.values())
    assert (result.cost, size, set(result.tied)) == by_brute_force(corpus)
    assert result.optimal and result.complete and result.lower_bound == result.cost
    faults = {
        d.line: (d.meaning - given, given - d.meaning)
        for d in corpus
        if (given := result.lexicon(d.sentence)) != d.meaning
    }
    assert {m.line: (m.missing, m.extra) for m in result.misfits} == faults


@pytest.mark.parametrize("block", [1, 1 << 19])
def test_fit_equals_brute_force(block, monkeypatch):
    monkeypatch.setattr(pairs, "_BLOCK_PAIRS", block)
    for corpus in corpora(100):
        assert_best(corpus)


def test_a_long_line_is_one_small_problem():
    corpus = Corpus.from_pairs([([f"w{i}" for i in range(3000)], [f"s{i}" for i in range(3000)])])
    encoder = pairs.Pairs(corpus.A, corpus.B, KnownCounts.of(Lexicon.of({}), corpus))
    assert [len(encoder.encode(block)[1]) for block in encoder.blocks] == [1]
    result = fit(corpus, timeout=None)
    assert (result.cost, len(result.tied)) == (0, 3000)


def every_map(corpus):
    """Return each X with counts up to 3, and its residuals on every candidate."""
    shape = len(corpus.morphemes), len(corpus.sememes)
    maps = np.array(list(product(range(4), repeat=shape[0] * shape[1])), dtype=int)
    maps = maps.reshape(len(maps), *shape)
    return maps, corpus.A.toarray().repeat(np.diff(corpus.offsets), 0) @ maps - corpus.B.toarray()


@pytest.mark.parametrize(("candidates", "set_aside"), [(1, False), (1, True), (3, False)])
def test_candidates_and_known_meanings_equal_brute_force(candidates, set_aside):
    rng = Random(candidates)
    for _ in range(40):
        corpus = random_corpus(rng, morphemes=3, data=6, candidates=candidates, noise=0.7)
        if corpus.B.data.max(initial=0) > 3:
            continue
        maps, residuals = every_map(corpus)
        known, allowed = {}, np.ones(len(maps), dtype=bool)
        for w in range(rng.randint(0, min(2, len(corpus.morphemes)))):
            ends = [sorted(rng.choices(range(3), k=2)) for _ in corpus.sememes]
            least, most = np.array(ends, dtype=int).reshape(-1, 2).T
            bags = (dict(zip(corpus.sememes, n.tolist(), strict=True)) for n in (least, most))
            known[corpus.morphemes[w]] = Entry(*map(Multiset, bags))
            allowed &= ((least <= maps[:, w]) & (maps[:, w] <= most)).all(axis=1)
        costs = np.minimum.reduceat(
            abs(residuals[allowed]).sum(axis=2), corpus.offsets[:-1], axis=1
        )
        result = fit(corpus, known=known, set_aside=set_aside, timeout=None)
        assert result.cost == result.lower_bound == (costs > 0 if set_aside else costs).sum(1).min()
        assert Prior.of(known, ()).allows(result.lexicon)
        assert result.kept().fits(result.lexicon)


@pytest.fixture
def search_only(monkeypatch):
    monkeypatch.setattr(component, "_ENUMERABLE", 0)
    monkeypatch.setattr(reduced_costs, "_STEPS", ())


def test_branch_and_bound_equals_brute_force(search_only):
    for corpus in corpora(80):
        assert_best(corpus)


def test_the_exact_methods_may_take_over_a_search(search_only, monkeypatch):
    ask, answers = component.RegressionSearch._fit_exactly, []

    def recorded(search):
        answers.append(ask(search))
        return answers[-1]

    monkeypatch.setattr(component, "_WARM_UP_PAUSES", 0)
    monkeypatch.setattr(component.RegressionSearch, "_fit_exactly", recorded)
    rng = Random(0)
    for _ in range(60):
        assert_best(random_corpus(rng, morphemes=5, data=4, noise=rng.choice([0, 0.2])))
    assert answers.count(True) > 10 and False in answers


def test_fit_finds_the_one_map_of_dense_lines_with_large_counts(shared):
    result = fit(shared / "stress/mult_nullity5_195_200.jsonl")
    assert (result.cost, result.complete, result.tied) == (0, True, ())


def test_wrong_floating_point_answers_change_no_result(search_only, monkeypatch):
    rng, solve = np.random.default_rng(0), simplex.Simplex.solve

    def misled(self, box, *others):
        _, multipliers = yield from solve(self, box, *others)
        return rng.uniform(*box), multipliers + rng.normal(size=len(multipliers))

    monkeypatch.setattr(simplex.Simplex, "solve", misled)
    for corpus in corpora(25):
        assert_best(corpus)


def test_set_aside_equals_brute_force():
    for corpus in corpora(50):
        failures = {frozenset()}
        for _, residuals in columns(corpus):
            own = {frozenset(np.flatnonzero(row)) for row in np.unique(residuals != 0, axis=0)}
            failures = {a | b for a in failures for b in own}
        result = fit(corpus, set_aside=True, timeout=None)
        assert result.cost == result.lower_bound == min(map(len, failures))
        assert len(result.kept()) == len(corpus) - result.cost
        assert result.kept().fits(result.lexicon)


def test_large_counts_are_exact():
    corpus = Corpus.from_matrices([[2, 0], [3, 5], [0, 7]], [2_000_001, 3_000_035, 49])
    result = fit(corpus)
    assert (result.cost, result.optimal) == (1, True)
    assert result.lexicon == {"w0": {"s0": 1_000_000}, "w1": {"s0": 7}}


def test_narrowing_at_each_node_equals_brute_force(search_only, monkeypatch):
    monkeypatch.setattr(branch_and_bound, "_LARGE", 0)
    monkeypatch.setattr(branch_and_bound, "_ROUGH_STEPS", 10)
    for corpus in corpora(40):
        assert_best(corpus)


@pytest.mark.parametrize("set_aside", [False, True])
def test_the_bounds_hold_wherever_the_time_runs_out(set_aside, monkeypatch):
    monkeypatch.setattr(reduced_costs, "_STEPS", (2,))
    # Each reading of this clock takes a second.
    monkeypatch.setattr(deadline, "time", SimpleNamespace(time=count().__next__))
    for corpus in corpora(8):
        least = fit(corpus, set_aside=set_aside, timeout=None)
        for timeout in range(0, 40, 3):
            hurried = fit(corpus, set_aside=set_aside, timeout=timeout)
            assert hurried.lower_bound <= least.cost <= hurried.cost
            assert hurried.optimal == (hurried.lower_bound == hurried.cost)
            assert set_aside or hurried.tied == least.tied or not hurried.complete


@pytest.mark.parametrize("cells", [1, 1 << 20])
def test_suspicion_follows_its_definition(cells, monkeypatch):
    monkeypatch.setattr("lexground.verification.misfits._TABLE_CELLS", cells)
    for corpus in corpora(20):
        misfits = fit(corpus).misfits
        faults = {m.line: {*product("-", m.missing), *product("+", m.extra)} for m in misfits}
        lines = {w: [d.line for d in corpus if w in d.sentence] for w in corpus.morphemes}
        for misfit in misfits:
            own = [lines[w] for w in corpus[misfit.line - 1].sentence]
            habits = (
                max(sum(fault in faults.get(i, ()) for i in its) / (len(its) + 1) for its in own)
                for fault in faults[misfit.line]
            )
            assert misfit.suspicion == pytest.approx(1 - min(habits), abs=1e-4)
