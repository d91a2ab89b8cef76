"""The exhaustive engine meets each renaming class once, smallest first."""

from itertools import combinations, permutations, product

import pytest
from flint import fmpz_mat

from lexground.claims import (
    MeaningMap,
    Multiset,
    Sentence,
    SentenceList,
    SentenceSet,
    Text,
    assume,
    claim,
    exactly,
    prove,
)
from lexground.runtime.deadline import Deadline
from lexground.verification.claims import exhaustive, renamings


def finding(function, **options):
    return prove(claim(function, **options)).claims[0]


@pytest.mark.parametrize(("n", "count"), [(1, 1), (2, 4), (3, 34), (4, 1952)])
def test_sets_that_use_all_morphemes(n, count):
    def anything(S: SentenceSet):
        return True

    assert finding(anything, morphemes=exactly(n), sentences=15, repeats=False).cases == count


@pytest.mark.parametrize(("n", "count"), [(1, 1), (2, 2), (3, 8), (4, 61), (5, 1153)])
def test_identifiable_sets_of_n_sentences(n, count):
    def identifiable(S: SentenceSet):
        morphemes = S.morphemes
        assume(fmpz_mat([[s[w] for w in morphemes] for s in S.sorted()]).rank() == n)
        return True

    found = finding(identifiable, morphemes=exactly(n), sentences=exactly(n), repeats=False)
    assert found.met == count


def one_set(S: SentenceSet): ...
def set_and_map(S: SentenceSet, mu: MeaningMap): ...
def two_maps(mu: MeaningMap, nu: MeaningMap): ...
def two_sets(S: SentenceSet, T: SentenceSet): ...
def text_and_map(text: Text, mu: MeaningMap): ...
def map_sentence_list(mu: MeaningMap, s: Sentence, order: SentenceList): ...


def bags(symbols, most, sizes):
    counts = (c for c in product(range(most + 1), repeat=len(symbols)) if sum(c) in sizes)
    return [Multiset(dict(zip(symbols, c, strict=True))) for c in counts]


def every_case(kinds, n, k, scope):
    """List by brute force the cases that use all of n morphemes and k sememes."""
    words, atoms = [f"w{i + 1}" for i in range(n)], [f"s{i + 1}" for i in range(k)]
    sentences = bags(words, 9 if scope.repeats else 1, scope.length)
    meanings = bags(atoms, scope.multiplicity, range(99))
    data = list(product(sentences, meanings))
    options = {
        Sentence: sentences,
        SentenceSet: [frozenset(c) for m in scope.sentences for c in combinations(sentences, m)],
        SentenceList: [c for m in scope.sentences for c in product(sentences, repeat=m)],
        Text: [c for m in scope.sentences for c in product(data, repeat=m)],
        MeaningMap: [
            frozenset(zip(words, c, strict=True)) for c in product(meanings, repeat=len(words))
        ],
    }
    for case in product(*map(options.get, kinds)):
        spoken = [thing for kind, thing in zip(kinds, case, strict=True) if kind is not MeaningMap]
        if set(atoms) <= symbols(case) and set(words) <= symbols(spoken or case):
            yield case


def symbols(thing):
    return {thing} if isinstance(thing, str) else set().union(*map(symbols, thing))


def rename(thing, names):
    if isinstance(thing, str):
        return names[thing]
    if isinstance(thing, Multiset):
        return Multiset({names[z]: n for z, n in thing.items()})
    return type(thing)(rename(part, names) for part in thing)


def orbit(case):
    words, atoms = ([z for z in symbols(case) if z[0] == letter] for letter in "ws")
    return frozenset(
        rename(case, dict(zip(words + atoms, a + b, strict=True)))
        for a, b in product(permutations(words), permutations(atoms))
    )


def hashable(thing):
    if isinstance(thing, Text):
        return tuple((d.bag, d.meaning) for d in thing)
    if isinstance(thing, MeaningMap):
        return frozenset(thing.items())
    return {SentenceSet: frozenset, SentenceList: tuple, Multiset: Multiset}[type(thing)](thing)


def visited(c, symmetry, monkeypatch):
    seen = []
    monkeypatch.setattr(exhaustive, "SPOT_CHECK", 1)
    monkeypatch.setattr(exhaustive, "verdict", lambda _, case: seen.append(case) or True)
    for batch in exhaustive.batches(c, symmetry, Deadline()):
        exhaustive.search(c, symmetry, 0, Deadline(), batch)
    # With symmetry, each case is followed by its spot check.
    return [tuple(map(hashable, case)) for case in seen[:: 1 + symmetry]]


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (set_and_map, {"morphemes": 3, "sentences": 2, "length": 2, "multiplicity": 1}),
        (two_maps, {"morphemes": 2, "multiplicity": 1}),
        (two_maps, {"morphemes": 3, "sememes": 1}),
        (two_sets, {"morphemes": 3, "sentences": 2, "length": 2}),
        (text_and_map, {"morphemes": 2, "sentences": 2, "length": 1, "multiplicity": 1}),
        (map_sentence_list, {"sentences": 2, "length": exactly(2), "repeats": False, "sememes": 1}),
    ],
)
def test_the_cases_are_those_of_brute_force(function, options, monkeypatch):
    monkeypatch.setattr(exhaustive, "_BATCH", 50)
    c = claim(function, **options)
    sizes = product(c.scope.morphemes, c.scope.sememes if c.has_meanings else [0])
    expected = {x for n, k in sizes for x in every_case([*c.parameters.values()], n, k, c.scope)}
    every = visited(c, False, monkeypatch)
    assert len(every) == len(expected) and set(every) == expected
    classes = list(map(orbit, visited(c, True, monkeypatch)))
    assert sum(map(len, classes)) == len(expected) and set().union(*classes) == expected


def test_sets_beyond_the_sentences_that_masks_cover(monkeypatch):
    c = claim(two_sets, sentences=2, length=2)
    expected = visited(c, True, monkeypatch), visited(claim(one_set), True, monkeypatch)
    monkeypatch.setattr(renamings, "_BITS", 3)
    assert (visited(c, True, monkeypatch), visited(claim(one_set), True, monkeypatch)) == expected


def test_a_set_is_listed_as_sorted_would_list_it():
    def same(S: SentenceSet):
        return S.sorted() == SentenceSet(reversed(S.sorted())).sorted()

    assert finding(same, sentences=2).outcome == "holds"


def test_cases_come_smallest_first(monkeypatch):
    monkeypatch.setattr(exhaustive, "_BATCH", 3)
    cases = visited(claim(set_and_map, sentences=2, length=2, multiplicity=1), True, monkeypatch)

    def size(S, mu):
        atoms = set().union(*(m for _, m in mu))
        return len(mu), len(S), len(atoms), sum(s.size for s in S), sum(m.size for _, m in mu)

    sizes = [size(*case) for case in cases]
    assert sizes == sorted(sizes)


def test_the_smallest_witness_may_share_its_sentences_out_another_way():
    def few(a: SentenceList, b: SentenceList, mu: MeaningMap):
        needed = 2 if len(a) == 2 else 1
        return len(a) + len(b) < 3 or sum(m.size for m in mu.values()) < needed

    found = finding(few)
    assert (len(found.witness["a"]), found.witness["mu"]["w1"].size) == (1, 1) and found.smallest


def test_columns_too_tall_for_64_bits_are_still_compared_exactly():
    def light(a: MeaningMap, b: MeaningMap, c: MeaningMap):
        return sum(m.size for mu in (a, b, c) for m in mu.values()) < 3

    options = {"morphemes": exactly(3), "sememes": 1}
    tall = finding(light, multiplicity=1000, **options)
    assert tall.cases == finding(light, multiplicity=3, **options).cases


def test_running_out_of_memory_is_undecided(monkeypatch):
    def anything(S: SentenceSet):
        return True

    monkeypatch.setattr(renamings, "_MAX_CELLS", 100)
    found = finding(anything)
    assert found.outcome == "undecided" and "memory" in found.reason
