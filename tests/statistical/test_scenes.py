"""`fit` on scenes: the stated objective, the assumptions, and names with known meanings."""

from itertools import combinations, groupby
from math import log2
from random import Random

import pytest

from benchmarks import scenes
from lexground import Corpus, InputError, fit, write
from lexground.solvers.fitting import pairs
from tests.brute import obeys, random_corpus


def trials(seed, repeats=1):
    rng = Random(seed)
    shown = [rng.sample(range(12), 3) for _ in range(24 * repeats)]
    data = (([f"w{i}" for i in trial], [f"o{i}" for i in trial]) for trial in shown)
    return Corpus.from_pairs(data, scene=True)


def bits_saved(corpus, w, meaning):
    """The manual's formula, one episode at a time."""
    episodes = [(s, list(data)) for s, data in groupby(corpus, lambda d: set(d.meaning))]

    def weight(morphemes, wanted):
        return sum(
            log2(1 + sum(m in datum.sentence for datum in data))
            for scene, data in episodes
            for m in morphemes
            if wanted <= scene
        )

    chance = weight(corpus.morphemes, set(meaning)) / weight(corpus.morphemes, set())
    hits, chance = weight([w], set(meaning)), min(chance, 0.9)
    return hits * log2(0.9 / chance) + (weight([w], set()) - hits) * log2(0.1 / (1 - chance))


@pytest.mark.parametrize("block", [50, 1 << 19])
def test_bits_follow_their_definition(block, monkeypatch):
    monkeypatch.setattr(pairs, "_BLOCK_PAIRS", block)
    corpus, _ = scenes.talk(0, episodes=30)
    result = fit(corpus)
    assert len(result.bits) > 5
    for w, bits in result.bits.items():
        assert bits == pytest.approx(bits_saved(corpus, w, result.lexicon[w]), abs=0.06)
    wrong = {d.line for d in corpus if not d.fits(result.lexicon)}
    assert {misfit.line for misfit in result.misfits} == wrong


def test_names_are_found_among_other_talk():
    assert scenes.score(*scenes.talk(1, episodes=240))[2] >= 0.75


def test_a_morpheme_gets_two_sememes_only_if_both_tell():
    rng = Random(0)
    views = [rng.sample("ABCDEFGH", 3) for _ in range(400)]
    said = [["the", *["ab"] * ({"A", "B"} <= {*view}), *["c"] * ("C" in view)] for view in views]
    result = fit(Corpus.from_pairs(zip(said, views, strict=True), scene=True))
    assert result.lexicon == {"the": {}, "ab": {"A": 1, "B": 1}, "c": {"C": 1}}


def test_one_to_one_learns_an_experiment():
    lexicon = fit(trials(0), assume=["one-to-one"]).lexicon
    assert lexicon == {f"w{i}": {f"o{i}": 1} for i in range(12)}


def test_what_is_known_holds_and_reserves_its_sememe():
    lexicon = fit(trials(0), known={"w0": "o1", "other": "o2"}, assume=["exclusive"]).lexicon
    assert (lexicon["w0"], lexicon["w1"], lexicon["w2"]) == ({"o1": 1}, {}, {})


def test_assumptions_hold_or_are_refused_for_want_of_sememes():
    rng, names = Random(0), ("nonempty", "single", "exclusive")
    for _ in range(12):
        corpus = random_corpus(rng, morphemes=5, sememes=6, data=12, scene=True)
        for assume in (*combinations(names, 1), *combinations(names, 2), names):
            needed = len(corpus.morphemes) if "exclusive" in assume else 1
            if "nonempty" in assume and needed > len(corpus.sememes):
                with pytest.raises(InputError, match="assume less"):
                    fit(corpus, assume=assume)
            else:
                assert obeys(fit(corpus, assume=assume).lexicon, assume)


def test_the_headline_says_that_it_is_a_guess(cli):
    write("trials.tsv", trials(0))
    run = cli("fit", "trials.tsv", "--scene", "--assume", "single")
    assert (run.exit, run.out.split(":")[0]) == (0, "A guess, not proved, assuming single")
    hurried = cli("fit", "trials.tsv", "--scene", "--timeout", 0)
    assert hurried.exit == 3 and "cut short" in hurried.out.splitlines()[0]


@pytest.mark.figures
def test_rollins(shared):
    assert round(scenes.score(*scenes.rollins())[2], 2) == 0.49
