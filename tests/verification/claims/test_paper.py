"""The paper's claims come out as the manual says, and each that holds can fail."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

import lexground
from lexground.claims import Algorithm1, Algorithm2Literal, Claim, SentenceSet, hypotheses, prove
from lexground.verification.claims import paper, theorems

CLAIMS = {name: value for name, value in vars(paper).items() if isinstance(value, Claim)}
ALL = {name: value for name, value in vars(theorems).items() if isinstance(value, Claim)} | CLAIMS


class Forgetful1(Algorithm1):
    def observe(self, datum):
        for w in datum.sentence:
            self.P.pop(w, None)
        super().observe(datum)


class Sceptical1(Algorithm1):
    def observe(self, datum):
        self.P.update(dict.fromkeys(datum.sentence, lexground.Multiset()))


class Forgetful2(Algorithm2Literal):
    def observe(self, datum):
        self.lex = list(hypotheses(datum))


class Hasty2(Algorithm2Literal):
    def observe(self, datum):
        super().observe(datum)
        self.lex = self.lex[:1]


def counting_for_rank(corpus):
    return SimpleNamespace(identifiable=len(corpus) >= len(corpus.morphemes))


def check_with_a_false_witness(corpus):
    zero, one = (lexground.MeaningMap(dict.fromkeys(corpus.morphemes, m)) for m in ("", "X"))
    witness = SimpleNamespace(first=zero, second=one)
    return SimpleNamespace(identifiable=lexground.check(corpus).identifiable, witness=witness)


BROKEN = {
    "algorithm_1_needs_lone_morphemes": ("all_occur_alone", lambda S: len(S) >= len(S.morphemes)),
    "lone_morphemes_suffice": ("Algorithm1", Forgetful1),
    "full_rank_identifies": ("check", counting_for_rank),
    "deficient_rank_confuses": ("check", check_with_a_false_witness),
    "example_1_is_identifiable": ("EXAMPLE_1", SentenceSet(["w1 w2", "w1 w3", "w1 w4"])),
    "example_1_defeats_algorithm_1": ("EXAMPLE_1", paper.EXAMPLE_1 | SentenceSet(["w2"])),
    "example_2": ("Algorithm2Literal", Hasty2),
    "example_3": ("Algorithm2Literal", Forgetful2),
    "lex_grows_only_with_new_morphemes": ("Algorithm2Literal", Forgetful2),
    "section_4_every_meaning": ("Algorithm2Literal", Hasty2),
    "section_4_algorithm_2_keeps_what_fits": ("Algorithm2Literal", Hasty2),
    "section_4_scenes_lose_nothing": ("Algorithm1", Sceptical1),
    "algorithm_1_in_the_limit": ("is_what_cooccurs", lambda *_: True),
    "algorithm_2_on_every_text": ("Algorithm2Literal", Hasty2),
    "section_5_skipping_is_sound": ("SKIP_LARGE", paper.KEEP_FIRST),
    "section_5_skip_large_loses": ("count_hypotheses", lambda *_: 0),
    "section_5_skip_unknown_loses": ("within_reach", lambda language, n: list(language)),
    "section_5_keep_first_loses": ("islice", lambda hypotheses, n: hypotheses),
    "section_4_harmless_meanings": ("is_what_cooccurs", lambda *_: True),
}


@pytest.mark.parametrize("name", [n for n, c in CLAIMS.items() if c.expected != "refuted"])
def test_a_broken_variant_of_a_true_claim_is_refuted(name, monkeypatch):
    monkeypatch.setattr(paper, *BROKEN[name])
    assert prove(CLAIMS[name]).claims[0].outcome == "refuted"


@pytest.mark.figures
def test_the_papers_claims_come_out_as_expected(cli):
    run = cli("prove", "--json")
    assert run.exit == 0
    assert {claim["name"]: claim["outcome"] for claim in run.json["claims"]} == {
        name: claim.expected for name, claim in ALL.items()
    }


def test_the_false_claims_of_the_paper_are_refuted_and_saved(cli):
    false = [name for name, claim in CLAIMS.items() if claim.expected == "refuted"]
    run = cli("prove", "--json", "--output", "found", "--only", *false)
    claims = {claim["name"]: claim for claim in run.json["claims"]}
    assert run.exit == 0 and {claim["outcome"] for claim in claims.values()} == {"refuted"}
    h7 = claims["example_3_only_h5_and_h6"]["witness"]["h"]
    assert h7 == {"w1": {}, "w2": {"s1": 1}, "w3": {"s1": 2, "s2": 1}}
    restart = lexground.read("found/printed_algorithm_2_stays_consistent.tsv")
    assert lexground.solve(restart).status == "inconsistent"
    growth = lexground.read("found/lex_decreases_monotonically.tsv")
    assert [lexground.solve(growth.take(range(n))).count for n in (1, 2)] == [1, 2]


def test_the_manual_lists_each_claim_with_its_outcome():
    page = (Path(__file__).parents[3] / "docs" / "mathematics.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `(\w+)` \|.*\| (\w+) \|$", page, re.MULTILINE))
    assert listed == {name: claim.expected for name, claim in ALL.items()}
