"""No claim passes by what another left behind, by one order of a set, or by an old checkpoint."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lexground
from lexground.claims import (
    UNBOUNDED,
    Algorithm1,
    Belief,
    MeaningMap,
    Multiset,
    Sentence,
    SentenceSet,
    Text,
    assume,
    claim,
    exactly,
    maps,
    on_every_text,
    prove,
)
from lexground.runtime import isolation

HERE = Path(__file__).parent


def finding(function, **options):
    return prove(claim(function, **options)).claims[0]


def test_no_hurried_claim_passes():
    found = {each.name: each for each in prove(HERE / "hurried_claims.py").claims}
    passed = {name for name, each in found.items() if each.as_expected}
    assert passed == {name for name in found if name.startswith("true")}
    assert len(found) - len(passed) >= 30
    undecided = {name: each.reason for name, each in found.items() if each.outcome == "undecided"}
    causes = {
        "no_sentence_has_a_pair": "PAIRS is an iterator",
        "some_set_rises": "in one order and not in another",
        "a_premise_in_a_loop": "not just mu",
        "a_premise_on_meanings": "not just m,",
        "forgets_to_return": "nothing reads it",
        "asserts_a_generator": "always true",
        "asserts_a_result": "neither true nor false",
        "made_in_a_loop": "most has changed",
        "a_crash_is_swallowed": "KeyError",
    }
    assert all(causes[name] in reason for name, reason in undecided.items())


def test_claims_are_isolated_where_processes_cannot_fork(cli, monkeypatch):
    monkeypatch.setattr(isolation, "FORKS", False)
    Path("script.py").write_text(
        "from lexground.claims import *\n"
        "KEPT = {}\n"
        "@claim(sememes=1, multiplicity=1)\n"
        "def small(): return KEPT.setdefault(0, len(meanings())) == 2\n"
        "wider = small.within(multiplicity=2)\n"
    )
    assert [each.outcome for each in prove("script.py").claims] == ["holds", "refuted"]


def one_pass(text):
    known = {}
    for d in text:
        new = [w for w in d.sentence if w not in known]
        if len(new) == 1:
            known[new[0]] = d.meaning - MeaningMap(known)([w for w in d.sentence if w in known])
    return known


@pytest.mark.parametrize(
    "options", [{"multiplicity": UNBOUNDED}, {"multiplicity": 2}, {"symmetry": True}], ids=str
)
def test_a_set_is_tried_in_every_order(options):
    def learns(S: SentenceSet, mu: MeaningMap):
        assume(lexground.check(S.corpus).identifiable)
        return MeaningMap(one_pass(Text.of(S, mu))) == mu

    found = finding(learns, morphemes=2, sentences=2, sememes=1, repeats=False, **options)
    assert str(found.witness["S"]) == "{w1 w2, w1}" and "in this order" in found.reason


def test_sorted_gives_one_order_and_too_many_orders_are_undecided():
    def rises(S: SentenceSet):
        return S.sorted()[0].size <= S.sorted()[-1].size

    def goes_through(S: SentenceSet):
        return all(s.size > 0 for s in S)

    options = {"morphemes": 1, "sentences": exactly(9), "length": 9}
    assert finding(rises, **options).outcome == "holds"
    assert "S.sorted()" in finding(goes_through, **options).reason


def test_a_claim_may_be_written_with_assert():
    def positive(s: Sentence):
        for w in s:
            assert s[w] > 0

    def library_fails(s: Sentence):
        lexground.assert_learner("algorithm2", timeout=0)
        return True

    assert finding(positive).outcome == "holds"
    assert finding(library_fails).outcome == "undecided"


def test_a_premise_about_a_whole_inner_search_is_allowed():
    def identifiable(S: SentenceSet):
        M = maps(S.morphemes)
        assume(all(mu == nu for mu in M for nu in M if mu.equivalent(nu, S)))
        return len(S) > 0

    assert finding(identifiable, morphemes=2, sentences=1, sememes=1).outcome == "holds"


def test_an_inner_bound_is_printed_beside_a_counterexample(cli):
    Path("script.py").write_text(
        "import lexground\nfrom lexground.claims import *\n"
        "@claim(morphemes=2, sentences=1, length=3, sememes=1, multiplicity=1)\n"
        "def rank(S: SentenceSet):\n"
        "    M = list(maps(S.morphemes))\n"
        "    distinct = len({tuple(mu(s) for s in S) for mu in M}) == len(M)\n"
        "    return lexground.check(S.corpus).identifiable == distinct\n"
    )
    headline, *rest = cli("prove", "script.py").out.splitlines()
    assert "inner search" in headline and "multiplicity at most 1" in " ".join(rest)


class Subtract:
    """Sound unless a sentence repeats a morpheme."""

    def __init__(self):
        self.known = {}

    def observe(self, datum):
        new = {w for w in datum.sentence if w not in self.known}
        if len(new) == 1:
            known = [w for w in datum.sentence if w in self.known]
            self.known[new.pop()] = datum.meaning - MeaningMap(self.known)(known)

    def belief(self):
        return Belief.bounds(self.known, self.known)


@pytest.mark.parametrize(
    ("options", "outcome"),
    [({}, "refuted"), ({"repeats": False}, "proved"), ({"length": 1}, "proved")],
)
def test_every_text_keeps_to_the_claims_bounds(options, outcome):
    def sound():
        return on_every_text(Subtract, "sound")

    assert finding(sound, morphemes=2, sememes=1, **options).outcome == outcome


def test_every_text_keeps_to_a_least_length():
    class NoLoneWords(Algorithm1):
        def observe(self, datum):
            super().observe(datum)
            self.P |= {w: Multiset() for w in datum.sentence if len(datum.sentence) == 1}

    def sound():
        return on_every_text(NoLoneWords, "sound")

    assert finding(sound, morphemes=2, sememes=1, length=exactly(2)).outcome == "proved"


def test_a_trusted_state_gives_no_proof():
    class Counting(Algorithm1):
        heard = 0

        def observe(self, datum):
            self.heard += 1
            super().observe(datum)

    def sound():
        return on_every_text(Counting, "sound", trust_state=True)

    found = finding(sound, morphemes=1, sememes=1, length=1)
    assert found.outcome == "holds" and "state()" in " ".join(found.texts)


MINE = """
from lexground import Belief
class Mine:
    def __init__(self): self.P = {}
    def observe(self, d):
        print("heard")
        for w in d.sentence:
            self.P[w] = self.P.get(w, d.meaning) & d.meaning
    def belief(self): return Belief.bounds(self.P)
"""


@pytest.mark.parametrize(
    "learner",
    [
        "'mine.py:Mine'",
        pytest.param("runpy.run_path('mine.py')['Mine']", marks=pytest.mark.slow),
        pytest.param("__import__('mine').Mine", marks=pytest.mark.slow),
    ],
)
def test_a_checkpoint_is_bound_to_the_files_that_a_claim_reads(tmp_path, learner):
    (tmp_path / "script.py").write_text(
        "import runpy\nfrom lexground.claims import *\n"
        "@claim(morphemes=1, sememes=1)\n"
        f"def sound(): return on_every_text({learner}, 'sound')\n"
    )

    def call(source):
        if source:
            (tmp_path / "mine.py").write_text(source)
        command = [sys.executable, "-B", "-m", "lexground", "prove", "script.py", "--json"]
        done = subprocess.run(
            [*command, "--checkpoint", "saved"], cwd=tmp_path, capture_output=True, text=True
        )
        return json.loads(done.stdout)["claims"][0]["outcome"], "heard" in done.stderr

    outcomes = [call(MINE), call(None), call(MINE.replace("&", "-"))]
    assert outcomes == [("proved", True), ("proved", False), ("refuted", True)]


def test_a_checkpoint_of_version_1_opens_and_keeps_its_lines(cli):
    stored = HERE / "checkpoint-version-1.jsonl"
    shutil.copy(stored, "saved")
    assert cli("prove", "--only", "example_2", "--checkpoint", "saved").exit == 0
    assert Path("saved").read_text().startswith(stored.read_text())
