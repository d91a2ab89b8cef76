"""`evolve`: what survives a bottleneck."""

import csv
from concurrent.futures import ThreadPoolExecutor

import pytest

from lexground import Belief, Corpus, InputError, MeaningMap, Multiset, Undecided, evolve
from tests.brute import obeys

CHAIN = Corpus.from_pairs([("a", "X"), ("a b", "X Y"), ("b c", "Y Z")])
PAIRS = Corpus.from_pairs([("a b", "X Y"), ("c d", "Z W")])


def last(result):
    return [chain.generations[-1] for chain in result.chains]


def test_an_identifiable_language_passes_a_wide_bottleneck_unchanged():
    assert all(g.retained == 1 for g in last(evolve(CHAIN, bottleneck=60, generations=5)))


def test_algorithm_1_inflates_meanings_as_its_theorem_says():
    (chain,) = evolve(CHAIN, "algorithm1", bottleneck=60, generations=2, seeds=1).chains
    assert chain.language == MeaningMap({"a": "X", "b": "Y", "c": "Y Y Z"})


def test_algorithm_2_drifts_only_within_the_equivalence_class():
    generations = last(evolve(PAIRS, bottleneck=40, generations=5))
    assert all(g.intelligible == 1 for g in generations)
    assert any(g.retained < 1 for g in generations)


@pytest.mark.parametrize(("gaps", "size"), [("forget", 0), ("invent", 1)])
def test_what_is_never_learned(gaps, size):
    assert {g.size for g in last(evolve(PAIRS, "skip-unknown:n=0", gaps=gaps))} == {size}


def test_the_same_seed_gives_the_same_chains_on_any_executor():
    options = {"learners": ["pursuit", "siskind"], "bottleneck": [2, 5], "generations": 3}
    result = evolve(CHAIN, **options)
    with ThreadPoolExecutor(2) as executor:
        assert evolve(CHAIN, **options, executor=executor) == result
    assert evolve(CHAIN, **options, seed=9).rows() != result.rows()


def test_the_founder_comes_from_a_lexicon_or_the_additive_sememes():
    sentences = Corpus.from_sentences(["a b"])
    assert evolve(sentences, lexicon={"a": "X", "b": ""}).founder["a"] == {"X": 1}
    with pytest.raises(InputError, match="'b'"):
        evolve(sentences, lexicon={"a": "X"})
    noisy = evolve(Corpus.from_pairs([("a", "X N"), ("a", "X")]))
    assert noisy.founder == MeaningMap({"a": "X"}) and noisy.non_additive == ("N",)


def test_the_command_writes_every_generation(cli, tmp_path):
    assert cli("evolve", "--generations", 2, "--seeds", 2, "--csv", "drift.csv").exit == 0
    rows = list(csv.DictReader((tmp_path / "drift.csv").read_text().splitlines()))
    assert [row["generation"] for row in rows] == ["0", "1", "2"] * 2
    assert cli("evolve", "--timeout", 0).exit == 3


def test_the_founder_and_invented_meanings_obey_the_assumptions():
    result = evolve(learners="skip-unknown:n=0", assume="one-to-one", generations=2, seeds=2)
    for language in result.founder, *(chain.language for chain in result.chains):
        assert obeys(language, ["nonempty", "single", "exclusive"])
    with pytest.raises(InputError, match="disagrees"):
        evolve(PAIRS, lexicon={"a": "X", "b": "X", "c": "Z", "d": "W"}, assume="exclusive")
    with pytest.raises(InputError, match="forgotten"):
        evolve(PAIRS, assume="nonempty", gaps="forget")


def test_known_meanings_stop_the_drift():
    result = evolve(PAIRS, known={"a": "Y", "c": "Z"}, bottleneck=40, generations=5)
    assert {chain.language for chain in result.chains} == {
        MeaningMap({"a": "Y", "b": "X", "c": "Z", "d": "W"})
    }


def test_children_see_the_distractors_of_a_scene():
    seen = set()

    class Watcher:
        def observe(self, datum):
            seen.add((datum.scene, datum.meaning))

        def belief(self):
            return Belief.guess({"a": "W"})

    scenes = Corpus.from_pairs([("a", "X Y"), ("a", "X Z")], scene=True)
    evolve(scenes, Watcher, assume="nonempty", generations=2, seeds=1)
    assert seen == {(True, Multiset(m)) for m in ("X Y", "X Z", "W Y", "W Z")}
    with pytest.raises(InputError, match="all mean nothing"):
        evolve(scenes)


def test_a_huge_sweep_starts_at_once():
    def out_of_time():
        raise Undecided

    result = evolve(PAIRS, out_of_time, seeds=10**9)
    assert result.cause == "time" and result.founder and not result.chains
