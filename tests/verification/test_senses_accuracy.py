"""How many tokens `senses` gets right, and how few senses it needs, beyond exact search."""

import pytest

from benchmarks import accuracy
from lexground import Corpus, read, senses
from tests.manual import percentages


@pytest.mark.parametrize("large", [0, 10**9])
def test_homonyms_with_empty_and_larger_senses(large, monkeypatch):
    monkeypatch.setattr("lexground.statistical.glosses.settling._LARGE", large)
    in_place, _ = accuracy.homonyms(sentences=500, seed=11)
    assert in_place >= 0.97


def test_likeliest_keeps_one_gloss_for_each_morpheme():
    pairs = [(f"a{i} b", f"A{i} B") for i in range(6)] + [(f"a{i}", f"A{i}") for i in range(6)]
    corpus = Corpus.from_pairs([*pairs, ("a0 rare", "Z RARE"), ("a0 a1", "Z A1")])
    assert senses(corpus, likeliest=True).senses["rare"] == ({"RARE": 1},)


@pytest.mark.figures
@pytest.mark.parametrize("language", ["Lezgi", "Nyangbo", "Tsez"])
def test_shuffled_glosses(shared, language):
    _, stated = percentages("senses.md", f"| {language} |")
    ours, (peer, _) = accuracy.glosses(language.lower())
    assert (*ours, peer) == pytest.approx(stated, abs=0.003)


@pytest.mark.slow
def test_a_nearly_additive_corpus_needs_few_senses(shared):
    result = senses(read(shared / "mongolian/words.pairs.tsv"), timeout=None)
    assert 2209 <= result.lower_bound <= result.total <= 2210
