"""Shapes that once overran their timeout. None of these tests reads the wall clock."""

import tracemalloc
from collections import Counter
from math import prod

import pytest

import lexground
from lexground import Corpus
from lexground.formal.lexicon import NO_PRIOR
from lexground.runtime.deadline import Cause, Deadline
from lexground.solvers import engine
from lexground.solvers.components.counting import component_caching, frontier
from lexground.solvers.components.scheduling import counts
from lexground.solvers.fitting.best import best_fit
from lexground.solvers.fitting.known import KnownCounts
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.presolve import filter, redundancy
from lexground.solvers.presolve.equations import encode


def long_line(size):
    return Corpus.from_pairs([([f"w{i}" for i in range(size)], [f"S{i}" for i in range(size)])])


def chain(size, *, first="X", link="X"):
    return [("w0", first), *((f"w{i} w{i + 1}", link) for i in range(size))]


def test_sememes_with_one_column_are_solved_once(monkeypatch):
    encoded = []
    monkeypatch.setattr(engine, "encode", lambda c, *rest: encoded.append(c) or encode(c, *rest))
    result = lexground.solve(long_line(300), sample=1, timeout=None)
    assert [len(corpus.sememes) for corpus in encoded] == [1]
    assert result.count == 300**300 and result.samples[0] in result
    assert len(result.lexicon["w7"].possible) == 300


@pytest.mark.parametrize(("size", "backend"), [(15_000, "default"), (1500, "sat")])
def test_too_many_pairs_are_refused_with_the_limit(size, backend):
    with pytest.raises(lexground.InputError, match=f"{size**2:,} pairs, past the limit of 2"):
        lexground.solve(long_line(size), backend=backend)


def test_the_clock_is_read_while_unknowns_are_built(monkeypatch):
    monkeypatch.setattr(filter, "BATCH", 1000)
    monkeypatch.setattr(engine, "presolve", None)
    made = lexground.generate(sentences=30, morphemes=3000, sememes=1000, length=(20, 40))
    found = equivalence_class(made.corpus, Deadline.after(0))
    assert (found.status, found.cause) == ("undecided", Cause.TIME)
    assert set(found.undecided) == set(made.corpus.sememes)
    assert all(made.lexicon[w] <= entry.possible for w, entry in found.lexicon.items())


def test_a_count_that_runs_out_of_memory_says_so(monkeypatch):
    for module in counts, component_caching, frontier:
        monkeypatch.setattr(module, "MEMORY", 10**4)
    rows = [[f"c{i}{j}" for j in range(5)] for i in range(5)]
    corpus = Corpus.from_pairs((line, {"X": 200}) for line in [*rows, *zip(*rows, strict=True)])
    found = equivalence_class(corpus, Deadline())
    assert (found.status, found.count, found.cause) == ("ambiguous", None, Cause.MEMORY)


def test_most_data_of_a_large_corpus_need_no_equation():
    made = lexground.generate(sentences=5000, morphemes=200, sememes=50)
    equations = encode(made.corpus, NO_PRIOR)
    assert equations.fitted.mean() > 0.9
    assert list(lexground.solve(made.corpus)) == [made.lexicon]


def test_one_wrong_line_among_many_that_fit_is_found():
    made = lexground.generate(sentences=5000, morphemes=200, sememes=50, noise=1 / 5000)
    conflicts = lexground.solve(made.corpus).conflicts
    assert conflicts and all(c.minimal and made.corrupted[0] in c.lines for c in conflicts)


def test_a_refuted_sememe_needs_no_more_equations():
    corpus = lexground.generate(sentences=20_000, morphemes=100, sememes=200, noise=0.01).corpus
    assert len(set(encode(corpus, NO_PRIOR).datum)) < len(corpus) / 10
    result = lexground.solve(corpus, timeout=None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(redundancy, "_OCCURRENCES", corpus.A.nnz + 1)
        whole = lexground.solve(corpus, timeout=None)
    assert result.conflicts and result.additive_sememes == whole.additive_sememes != ()
    assert dict(result.lexicon) == dict(whole.lexicon)


def test_fit_sets_up_with_few_copies_of_the_corpus():
    corpus = lexground.generate(sentences=50_000, noise=0.02).corpus
    size = sum(side.data.nbytes + side.indices.nbytes for side in (corpus.A, corpus.B))
    known = KnownCounts.of(NO_PRIOR.known, corpus)
    tracemalloc.start()
    try:
        best_fit(corpus.A, corpus.B, Deadline.after(0), known)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 2.5 * size


def test_a_chain_that_ends_wrongly_is_one_minimal_conflict():
    [conflict] = lexground.solve(Corpus.from_pairs([*chain(401), ("w401", "X")])).conflicts
    assert conflict.minimal and len(conflict.lines) == 403


def test_lines_with_hundreds_of_candidates_are_counted():
    lines = [[(f"S{i}", f"T{i * k % 97}") for i in range(300)] for k in range(3)]
    corpus = Corpus.from_candidates((f"a b w{k}", line) for k, line in enumerate(lines))
    # Choose what a and b mean together, and a candidate with it in each line. The rest is w's.
    holding = [Counter(m for s, t in line for m in [(), (s,), (t,), (s, t)]) for line in lines]
    expected = sum(2 ** len(m) * prod(line[m] for line in holding) for m in holding[0])
    result = lexground.solve(corpus, sample=2, timeout=None)
    assert result.complete and result.count == expected


def test_samples_under_a_large_total_are_among_its_few_maps():
    corpus = Corpus.from_pairs([({"a": 3042, "b": 2423, "c": 92}, {"X": 222_793})])
    expected = {
        (a, b, rest // 92)
        for a in range(74)
        for b in range(92)
        if (rest := 222_793 - 3042 * a - 2423 * b) >= 0 and not rest % 92
    }
    result = lexground.solve(corpus, sample=20, timeout=None)
    drawn = {tuple(mu[w]["X"] for w in "abc") for mu in result.samples}
    assert result.count == len(expected) and drawn <= expected and len(drawn) > 10


def test_past_the_deadline_only_so_many_conflicts_get_their_lines():
    corpus = Corpus.from_pairs((f"w{i} w{i}", f"S{i}") for i in range(500))
    found = equivalence_class(corpus, Deadline.after(0))
    assert [conflict.lines for conflict in found.conflicts[:2]] == [(1,), (2,)]
    assert len(found.conflicts) == 500 and not found.conflicts[-1].lines
    assert found.cause is Cause.TIME
