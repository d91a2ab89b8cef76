"""`fit` on corpora with known answers, and through the command line."""

import time
from pathlib import Path

import pytest

from benchmarks import accuracy
from benchmarks.peers import best_fit
from lexground import Corpus, InputError, fit, generate, read, read_lexicon
from lexground.runtime.deadline import NEVER, Deadline
from lexground.solvers.fitting import simplex
from lexground.solvers.fitting.patience import Patience

GLOSSED = Path(__file__).resolve().parents[2] / "examples" / "glossed.tsv"


def test_slips_come_before_a_homonym():
    assert [misfit.line for misfit in fit(read(GLOSSED)).misfits] == [10, 7, 18, 19]


def test_a_tie_in_cost_is_marked_and_goes_to_the_smaller_map():
    result = fit(Corpus.from_pairs([("a", "X"), ("a", ""), ("b", "Y")]))
    assert (result.lexicon, result.tied) == ({"a": {}, "b": {"Y": 1}}, ("a",))
    assert result.distance == 0.5


def test_fewest_lines_is_not_fewest_tokens():
    corpus = Corpus.from_pairs([("a a a", "X X X"), ("a", ""), ("a", "")])
    assert [misfit.line for misfit in fit(corpus).misfits] == [2, 3]
    assert [misfit.line for misfit in fit(corpus, set_aside=True).misfits] == [1]


def test_agrees_with_highs_when_the_simplex_is_paused(monkeypatch):
    monkeypatch.setattr(simplex, "_SLICE_SECONDS", 1e-6)
    corpus = generate(sentences=80, morphemes=40, sememes=6, noise=0.3, homonymy=0.2).corpus
    result = fit(corpus, timeout=None)
    assert result.cost == result.lower_bound == best_fit.highs(corpus)


def test_noise_is_found_and_the_map_recovered():
    morphemes, lines = accuracy.noise(sentences=10_000, morphemes=3000, sememes=800, seed=7)
    assert morphemes >= 0.99 and lines >= 0.95


def test_noisy_candidates_give_up_the_map_but_no_proof():
    made = generate(sentences=400, morphemes=40, sememes=30, candidates=3, noise=0.05)
    result = fit(made.corpus, timeout=None)
    assert result.lexicon == made.lexicon
    assert (result.optimal, result.cause) == (False, "effort")
    assert {misfit.line for misfit in result.misfits} <= set(made.corrupted)


def test_what_is_known_or_ignored_shows_in_the_headline(cli):
    Path("known.tsv").write_text("ler\tPL\n")
    headline = cli("fit", GLOSSED, "--known", "known.tsv", "--ignore", "face").out.splitlines()[0]
    assert headline.startswith(
        "Optimal, given 1 known morpheme, on 91.8% of sememe tokens (ignoring face): cost 5,"
    )


def test_set_aside_drops_just_the_corrupted_lines():
    made = generate(sentences=600, morphemes=30, noise=0.02)
    result = fit(made.corpus, set_aside=True)
    assert result.optimal
    assert sorted(misfit.line for misfit in result.misfits) == list(made.corrupted)


def test_patience_lasts_a_quarter_of_the_budget_from_the_last_progress(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 0)
    patience = Patience(Deadline(100))
    assert patience.deadline == Deadline(25)
    monkeypatch.setattr(time, "time", lambda: 90)
    patience.renew()
    assert patience.deadline == Deadline(100)


@pytest.mark.parametrize(
    ("pairs", "options", "cause"),
    [
        ([("a", "X | Y")], {"set_aside": True}, "exactly one meaning"),
        ([("a", {"X": 10**12})], {}, "the limit of fit"),
        ([("a", "X")], {"known": {"a": {"X": 10**12}}}, "the limit of fit"),
        ([("a", "X")], {"assume": ["single"]}, "only with --scene"),
    ],
)
def test_refusals(pairs, options, cause):
    with pytest.raises(InputError, match=cause):
        fit(Corpus.from_pairs(pairs), **options)


def test_command(cli):
    run = cli("fit", GLOSSED, "--json", "--output", "map.json", "--kept", "k.tsv", "--csv", "m.csv")
    assert (run.exit, run.json["cost"], run.json["lower_bound"]) == (0, 7, 7)
    assert run.json["lexicon"]["ler"] == read_lexicon("map.json")["ler"].necessary == {"PL": 1}
    assert len(read("k.tsv")) == 15
    assert (
        Path("m.csv").read_text("utf-8").splitlines()[1].startswith("10,köy de,{vilage},{village}")
    )


def test_lines_set_aside_are_not_said_to_be_the_only_choice(cli):
    assert "Another choice of as many lines" in cli("fit", GLOSSED, "--set-aside").out


def test_a_gap_is_undecided(cli):
    run = cli("fit", GLOSSED, "--timeout", 0)
    assert run.exit == 3
    assert run.out.startswith("Best found, not proved optimal")


@pytest.mark.figures
def test_geoquery(shared):
    result, f_score = accuracy.geoquery()
    assert result.cost == result.lower_bound == 568
    assert round(f_score, 2) == 0.87


@pytest.mark.figures
def test_cogs(shared):
    result = fit(read(shared / "cogs/train.pairs.tsv"), timeout=None)
    proved = {item.sememe: item.cost for item in result.sememes if item.cost == item.lower_bound}
    assert proved == {"agent": 5694, "theme": 2001, "xcomp": 19}


def test_misfits_behave_as_a_tuple():
    misfits = fit(read(GLOSSED)).misfits
    listed = tuple(misfits)
    assert (misfits == listed, misfits[-1], misfits[1:3]) == (True, listed[3], listed[1:3])
    with pytest.raises(IndexError):
        misfits[4]


def test_a_ranking_that_is_cut_short_says_so(monkeypatch):
    # The search has all the time it needs, and leaves none.
    monkeypatch.setattr("lexground.verification.fit.Deadline.share", lambda *_: NEVER)
    result = fit(read(GLOSSED), timeout=0)
    assert (result.optimal, result.cause, len(result.misfits)) == (True, "time", 4)
