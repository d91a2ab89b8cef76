"""`senses` against trying every way to share out each line, and on corpora with a known answer."""

from itertools import count, product
from random import Random
from types import SimpleNamespace

import pytest

from lexground import Corpus, InputError, Multiset, generate, senses, solve
from lexground.runtime.deadline import Deadline
from lexground.solvers.senses.slots import fewest
from lexground.solvers.senses.tagging import TokenTable
from lexground.statistical.glosses import settling
from lexground.statistical.glosses.likeliest import likeliest
from lexground.verification.fewest_senses import lower_bound
from tests.brute import random_corpus

BANK = [("river bank", "RIVER SHORE"), ("river", "RIVER"), ("the bank", "FIRM"), ("the", "")]


def by_brute_force(corpus):
    lexicons = {frozenset()}
    for datum in corpus:
        sememes, ways = datum.meaning.elements(), set()
        for owners in product(range(len(datum.sentence)), repeat=len(sememes)):
            shares = [
                Multiset([z for z, owner in zip(sememes, owners, strict=True) if owner == token])
                for token in range(len(datum.sentence))
            ]
            ways.add(frozenset(zip(datum.sentence, shares, strict=True)))
        lexicons = {lexicon | way for lexicon in lexicons for way in ways}
    return min(map(len, lexicons))


def corpora(number):
    rng = Random(number)
    for _ in range(number):
        corpus = random_corpus(rng, morphemes=3, data=5, noise=rng.choice([0.3, 1]))
        if corpus.B.sum() <= 10:
            yield corpus


def assert_adds_up(result, corpus):
    used = set()
    for datum, tagged in zip(corpus, result.tokens, strict=True):
        assert sum(tagged.meanings, Multiset()) == datum.meaning
        used.update(zip(datum.sentence, tagged.meanings, strict=True))
    assert used == {(w, m) for w, meanings in result.senses.items() for m in meanings}
    assert result.total == len(used)


def test_senses_equals_brute_force():
    for corpus in corpora(40):
        result = senses(corpus, timeout=None)
        assert_adds_up(result, corpus)
        assert result.total == result.lower_bound == by_brute_force(corpus)


def test_exact_search_reaches_the_fewest_from_a_poor_guess():
    for corpus in corpora(90):
        tokens, least = TokenTable.of(corpus), by_brute_force(corpus)
        tagging, bound, _ = fewest(tokens, likeliest(tokens, 0, Deadline(0))[0], 0, Deadline())
        assert tokens.adds_up(tagging)
        assert lower_bound(tokens, Deadline()) <= least == bound == tokens.count(tagging)


def test_settling_sure_tokens_first_keeps_every_line_adding_up(monkeypatch):
    monkeypatch.setattr(settling, "_LARGE", 0)
    monkeypatch.setattr(settling, "_LEAST_LINES", 1)
    for corpus in corpora(25):
        assert_adds_up(senses(corpus, likeliest=True, timeout=None), corpus)


def test_inference_is_not_begun_on_a_line_too_long_for_the_time(monkeypatch):
    monkeypatch.setattr("lexground.runtime.deadline.time", SimpleNamespace(time=lambda: 0))
    monkeypatch.setattr("lexground.statistical.glosses.likeliest.first_options", None)
    corpus = Corpus.from_pairs([([f"w{i}" for i in range(3000)], [f"s{i}" for i in range(3000)])])
    assert senses(corpus, likeliest=True, timeout=3).total == 3000


def test_without_time_every_line_still_adds_up():
    corpus = generate(sentences=50, homonymy=0.3).corpus
    result = senses(corpus, timeout=0)
    assert_adds_up(result, corpus)
    assert not result.optimal


def test_the_bound_holds_wherever_the_time_runs_out(monkeypatch):
    # Each reading of this clock takes a second.
    monkeypatch.setattr("lexground.runtime.deadline.time", SimpleNamespace(time=count().__next__))
    monkeypatch.setattr("lexground.statistical.glosses.sinkhorn._BLOCK", 7)
    for corpus in corpora(6):
        least = by_brute_force(corpus)
        for power in range(12):
            result = senses(corpus, timeout=2**power)
            assert_adds_up(result, corpus)
            assert result.lower_bound <= least <= result.total


@pytest.mark.parametrize("sentences", [8, 100])
def test_the_order_of_sememes_changes_nothing(sentences):
    made = generate(sentences=sentences, morphemes=12, length=(2, 8), homonymy=0.3, seed=1)
    rng = Random(0)

    def answer():
        bags = [(datum.sentence, datum.meaning.elements()) for datum in made.corpus]
        corpus = Corpus.from_pairs((s, rng.sample(m, len(m))) for s, m in bags)
        return senses(corpus, timeout=None).to_json()

    assert answer() == answer()


def test_a_map_that_fits_needs_no_second_sense():
    result = senses(generate(sentences=60).corpus)
    assert result.optimal and result.total == len(result.senses)


def test_the_disambiguated_corpus_fits_a_map_and_takes_no_used_name():
    corpus = Corpus.from_pairs(
        [*BANK, ("bank_1 bank", "X FIRM"), ("bank_1", "X"), ("bank", "FIRM")]
    )
    lexicon = solve(senses(corpus).disambiguated()).lexicon
    meanings = {w: str(entry.necessary) for w, entry in lexicon.items() if "bank" in w}
    assert meanings == {"bank__1": "{FIRM}", "bank__2": "{SHORE}", "bank_1": "{X}"}


def test_a_corpus_without_sememes():
    assert senses(Corpus.from_pairs([("a b", "")]), likeliest=True).senses == {
        "a": ({},),
        "b": ({},),
    }


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        ([("a", "X"), ("", "Y")], "line 2: no morpheme"),
        ([("a", "X | Y")], "exactly one meaning"),
        ([("a", {"X": 10**12})], "the limit of senses"),
    ],
)
def test_refusals(pairs, cause):
    with pytest.raises(InputError, match=cause):
        senses(Corpus.from_pairs(pairs))


def test_command(cli, tmp_path):
    (tmp_path / "c.tsv").write_text("".join(f"{s}\t{m}\n" for s, m in BANK))
    run = cli("senses", "c.tsv", "--json", "--output", "out.tsv")
    assert (run.exit, run.json["total"]) == (0, 4)
    assert run.json["tokens"][0] == {"line": 1, "meanings": [{"RIVER": 1}, {"SHORE": 1}]}
    assert cli("solve", "out.tsv", "--json").json["status"] == "unique"
    assert cli("senses", "c.tsv", "--timeout", 0).exit == 3
