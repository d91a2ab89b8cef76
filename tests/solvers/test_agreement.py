"""The oracle against brute force, Algorithm 2 and the plain back ends, on seeded random corpora."""

from itertools import count
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings, strategies

import lexground
from lexground import Entry, Lexicon, Multiset
from lexground.formal.learners.algorithm2 import Algorithm2Literal
from lexground.formal.lexicon import ASSUMPTIONS
from lexground.solvers import sparse
from lexground.solvers.oracle import BACKENDS
from lexground.solvers.presolve import bounds as propagation
from lexground.solvers.presolve import equations, filter, redundancy, split, symmetry
from tests.brute import all_maps, obeys, random_corpus

STATUSES = ["inconsistent", "unique", "ambiguous"]


def bounds(maps, corpus):
    def extreme(w, pick):
        return Multiset({z: pick(mu[w][z] for mu in maps) for z in corpus.sememes})

    return {w: Entry(extreme(w, min), extreme(w, max)) for w in corpus.morphemes}


def assert_agrees(result, corpus, fitting=all_maps):
    maps = fitting(corpus)
    assert result.complete
    assert result.count == len(maps)
    assert result.status == STATUSES[min(2, len(maps))]
    listed = list(result)
    assert len(listed) == len(maps) and set(listed) == maps
    assert all(mu in result for mu in listed[:3])
    for conflict in result.conflicts:
        data = [line - 1 for line in conflict.lines]
        subsets = [data, *([i for i in data if i != spared] for spared in data)]
        judge = fitting if conflict.given_prior else all_maps
        fit = [bool(judge(corpus.take(s).over(conflict.sememes))) for s in subsets]
        assert fit == [False] + [True] * len(data)
    if result.additive_sememes:
        rest = corpus.over(result.additive_sememes)
        maps = fitting(rest)
        assert result.additive_count == len(maps)
        assert dict(result.lexicon) == bounds(maps, rest)


KINDS = {"plain": {}, "candidates": {"candidates": 3}, "scenes": {"scene": True, "morphemes": 3}}


def algorithm2(corpus):
    learner = Algorithm2Literal()
    for datum in corpus:
        learner.observe(datum)
    return set(learner.lex)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("backend", "cases"),
    [
        ("default", 200),
        ("z3", 20),
        ("sat", 20),
        *(pytest.param(backend, 2000, marks=pytest.mark.slow) for backend in BACKENDS),
    ],
)
def test_the_class_is_that_of_brute_force_and_of_algorithm_2(backend, kind, cases):
    for seed in range(cases):
        corpus = random_corpus(Random(seed), **{"data": 5, **KINDS[kind]})
        result = lexground.solve(corpus, backend=backend)
        assert_agrees(result, corpus)
        assert algorithm2(corpus) == set(result)
        alone = {z for z in corpus.sememes if not all_maps(corpus.over([z]))}
        assert alone == {c.sememe for c in result.conflicts if c.sememe}


@pytest.mark.parametrize(
    ("backend", "cases"),
    [
        ("default", 150),
        ("z3", 20),
        ("sat", 20),
        *(pytest.param(backend, 500, marks=pytest.mark.slow) for backend in BACKENDS),
    ],
)
def test_priors_select_the_maps_that_obey_them(backend, cases):
    for seed in range(cases):
        rng = Random(seed)
        corpus = random_corpus(rng, **rng.choice(list(KINDS.values())), sememes=3, noise=0.03)
        assume = [name for name in ASSUMPTIONS if rng.random() < 0.4]
        known = random_lexicon(rng, corpus)

        def fitting(part, assume=assume, known=known):
            return {
                mu for mu in all_maps(part) if obeys(mu, assume) and agrees(mu, part, assume, known)
            }

        try:
            result = lexground.solve(corpus, assume=assume, known=known, backend=backend)
        except lexground.InputError as error:
            assert "nonempty" in assume and "nonempty" in str(error)
            assert not corpus.sememes or not all(all_maps(corpus.over([z])) for z in corpus.sememes)
            continue
        assert_agrees(result, corpus, fitting)
        alone = {z for z in corpus.sememes if not all_maps(corpus.over([z]))}
        assert alone == {c.sememe for c in result.conflicts if not c.given_prior}


def treat_as_large(monkeypatch):
    """Send tiny corpora down the paths that are kept for large ones."""
    monkeypatch.setattr(redundancy, "_PILES", 2)
    monkeypatch.setattr(redundancy, "_REPEATS", 0)
    monkeypatch.setattr(redundancy, "_OCCURRENCES", 1)
    monkeypatch.setattr(symmetry, "_PAIRS_IN_A_LINE", 0)
    monkeypatch.setattr(propagation, "_FREE_ROUNDS", 0)
    monkeypatch.setattr(sparse, "_WORTH_COUNTING", 1)
    for module in propagation, equations, filter, redundancy, split:
        monkeypatch.setattr(module, "BATCH", 8)


def with_a_copied_sememe(corpus):
    def copied(meaning):
        return {**meaning, "copy": meaning["s0"]}

    data = [(datum.sentence, list(map(copied, datum.meanings))) for datum in corpus]
    return lexground.Corpus.from_candidates(data, scene=corpus.scene)


@pytest.mark.parametrize("cases", [250, pytest.param(10_000, marks=pytest.mark.slow)])
def test_the_paths_for_large_corpora_agree_with_brute_force(cases, monkeypatch):
    treat_as_large(monkeypatch)
    for seed in range(cases):
        rng = Random(seed)
        kind = rng.choice([{}, {}, {}, *KINDS.values()])
        corpus = random_corpus(rng, **{"data": 8, "noise": 0.05, **kind})
        if rng.random() < 0.4 and not corpus.scene:
            corpus = with_a_copied_sememe(corpus)
        assume = rng.choice([[], [], [], ["exclusive"], ["single"]])

        def fitting(part, assume=assume):
            return {mu for mu in all_maps(part) if obeys(mu, assume)}

        assert_agrees(lexground.solve(corpus, assume=assume), corpus, fitting)


@pytest.mark.parametrize(("backend", "large"), [*((b, False) for b in BACKENDS), ("default", True)])
def test_what_is_said_out_of_time_is_still_true(backend, large, monkeypatch):
    """The clock ticks once each time that it is read, so the search stops at every stage."""
    if large:
        treat_as_large(monkeypatch)
    ticks = count()
    monkeypatch.setattr(
        "lexground.runtime.deadline.time", SimpleNamespace(time=lambda: next(ticks))
    )
    stopped = 0
    for seed in range(400 if backend == "default" else 60):
        rng = Random(seed)
        corpus = random_corpus(rng, **rng.choice(list(KINDS.values())), sememes=3)
        if large and seed % 2:
            corpus = with_a_copied_sememe(random_corpus(rng, scene=corpus.scene, morphemes=3))
        assume = rng.choice([[], [], ["exclusive"], ["single"]])
        options = {"timeout": rng.randrange(40), "list": 2, "sample": 1, "backend": backend}
        result = lexground.solve(corpus, assume=assume, **options)
        stopped += not result.complete
        assert result.status != "undecided" or result.factored.cause == "time"

        def fitting(part, assume=assume):
            return {mu for mu in all_maps(part) if obeys(mu, assume)}

        maps = fitting(corpus)
        assert result.status in ("undecided", STATUSES[min(2, len(maps))])
        assert result.count in (None, len(maps))
        assert all_maps(corpus.over(result.additive_sememes))
        for conflict in result.conflicts:
            assert not fitting(corpus.take([n - 1 for n in conflict.lines]).over(conflict.sememes))
        maps = fitting(corpus.ignoring(result.lexicon.uncovered))
        assert {*result.maps, *result.samples} <= maps and result.at_least <= len(maps)
        assert all(
            e.necessary <= mu[w] <= e.possible for mu in maps for w, e in result.lexicon.items()
        )
    assert stopped > 10


words = strategies.lists(strategies.sampled_from("abcdef"), min_size=1, max_size=2)
lines = strategies.tuples(words, strategies.integers(0, 3).map(lambda n: {"X": n}))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(strategies.lists(lines, min_size=1, max_size=6))
def test_chains_agree_with_brute_force(pairs):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(propagation, "_FREE_ROUNDS", 0)
        corpus = lexground.Corpus.from_pairs(pairs)
        assert_agrees(lexground.solve(corpus, timeout=None), corpus)


def random_lexicon(rng, corpus):
    def some():
        return Multiset([z for z in corpus.sememes if rng.random() < 0.3])

    words = [w for w in [*corpus.morphemes, "absent"] if rng.random() < 0.25]
    entries = {w: Entry(least := some(), least + some()) for w in words}
    return Lexicon.of(entries, some())


def agrees(mu, corpus, assume, known):
    covered = [z for z in corpus.sememes if z not in known.uncovered]
    for w, entry in known.items():
        if w in mu:
            if not all(entry.necessary[z] <= mu[w][z] <= entry.possible[z] for z in covered):
                return False
        elif "exclusive" in assume and any(
            m & entry.necessary.without(known.uncovered) for m in mu.values()
        ):
            return False
    return True
