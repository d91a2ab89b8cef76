"""No outcome can be mistaken for another."""

import inspect
import json
import operator
import random
import sys
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import z3

from lexground import InputError
from lexground.claims import (
    UNBOUNDED,
    CandidateText,
    MeaningMap,
    Multiset,
    SceneText,
    Sentence,
    SentenceSet,
    Text,
    assume,
    claim,
    exactly,
    example,
    maps,
    prove,
)
from lexground.commands.prove import sections
from lexground.reports import text
from lexground.runtime.deadline import Cause, Undecided
from lexground.verification.claims import search, symbolic
from lexground.verification.claims.results import Findings

ONE_COUNT = {"morphemes": 1, "sememes": exactly(1), "multiplicity": UNBOUNDED}
either_engine = pytest.mark.parametrize("multiplicity", [2, UNBOUNDED])


def finding(function, **options):
    return prove(claim(function, **options)).claims[0]


def of_a_count(predicate):
    def on_map(mu: MeaningMap):
        return predicate(mu["w1"]["s1"])

    return on_map


@either_engine
def test_false_premises_make_a_claim_vacuous(multiplicity):
    def never(mu: MeaningMap):
        try:
            assume(sum(m.size for m in mu.values()) < 0)
        except ValueError:
            return True

    found = finding(never, multiplicity=multiplicity)
    assert (found.outcome, found.met, found.as_expected) == ("vacuous", 0, False)


@either_engine
def test_a_search_for_an_example(multiplicity):
    def collides(S: SentenceSet, mu: MeaningMap):
        assume(all(map(bool, mu.values())))
        return any(mu(s) == mu(t) for s in S for t in S if s.size < t.size)

    sought = example(collides, morphemes=2, length=2, multiplicity=multiplicity)
    found, absent = prove([sought, sought.within(morphemes=1)]).claims
    assert (found.outcome, absent.outcome) == ("found", "absent")
    assert sorted(m.size for m in found.witness["mu"].values()) == [1, 2]
    assert found.as_expected and not absent.as_expected


@either_engine
@pytest.mark.parametrize(
    ("predicate", "cause"),
    [
        (lambda n: 1 // (n - 2) < 5, "ZeroDivisionError"),
        (lambda n: None, "returned None"),
        (lambda n: (x for x in [False]), "returned generator"),
        (lambda n: assume([False]), "assume was given list"),
        (lambda n: sys.exit(0), "SystemExit"),
    ],
)
def test_a_claim_that_raises_or_gives_no_verdict_is_reported(predicate, cause, multiplicity):
    found = finding(of_a_count(predicate), **{**ONE_COUNT, "multiplicity": multiplicity})
    assert found.outcome == "undecided"
    assert cause in found.reason and "test_outcomes.py, line" in found.reason


def test_a_witness_that_does_not_replay_is_withheld(tmp_path):
    def fickle(S: SentenceSet):
        first = not (tmp_path / "judged").exists()
        (tmp_path / "judged").touch()
        return not first

    found = finding(fickle)
    assert (found.outcome, found.witness) == ("undecided", None)


@either_engine
def test_no_time_is_undecided(multiplicity):
    def anything(mu: MeaningMap):
        return True

    result = prove(claim(anything, multiplicity=multiplicity), timeout=0)
    assert result.claims[0].outcome == "undecided" and not result.as_expected


def test_unknown_from_z3_is_undecided(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda *_: z3.unknown)
    found = finding(of_a_count(lambda n: n > 0), **ONE_COUNT)
    assert found.outcome == "undecided" and "unknown" in found.reason


def branches(n):
    if n > 40:
        return n % 7 != 0
    return True


def loops(n):
    while n > 3:
        n -= 3
    return n != 3


def matches(n):
    match n:
        case int(42):
            return False
    return True


@pytest.mark.parametrize(
    ("predicate", "smallest"),
    [
        (branches, 42),
        (loops, 3),
        (matches, 42),
        (lambda n: bool(n - 42), 42),
        (lambda n: (n == 42) is not True, 42),
        (lambda n: not (isinstance(n, int) and n > 41), 42),
        (lambda n: n not in [42, 50], 42),
        (lambda n: max(n, 5) < 42, 42),
        (lambda n: abs(20 - n) < 22, 42),
        (lambda n: -n // 5 > -9, 41),
        (lambda n: n * n != 1764, 42),
        (lambda n: n < 10**30, 10**30),
    ],
)
def test_control_flow_on_a_symbolic_count_finds_the_smallest_counterexample(predicate, smallest):
    found = finding(of_a_count(predicate), **ONE_COUNT)
    assert (found.outcome, found.smallest) == ("refuted", True)
    assert found.witness["mu"] == {"w1": {"s1": smallest}}
    assert type(found.witness["mu"]["w1"]["s1"]) is int


def swallows(n):
    try:
        return json.dumps(n) != "5000"
    except:  # noqa: E722
        return True


@cache
def remembered(n):
    return n + 1


@pytest.mark.parametrize(
    "predicate",
    [
        swallows,
        lambda n: not (n is n + 0 and n > 200),
        lambda n: not (type(n) is int and n == 5000),
        lambda n: n not in {5000},
        lambda n: str(n) != "5000",
        lambda n: f"{n}" != "5000",
        lambda n: len(range(n)) != 5000,
        lambda n: n / 2 != 2500,
        lambda n: Fraction(n, 2) != 2500,
        lambda n: 5000 // n != 1 or n < 5000,
        lambda n: n.bit_length() != 13,
        lambda n: np.array([n]).sum() != 5000,
        lambda n: json.dumps(n) != "5000",
        lambda n: remembered(n) != 5001,
    ],
)
def test_what_z3_cannot_follow_is_never_proved(predicate, monkeypatch):
    monkeypatch.setattr(symbolic, "_MAX_PINNED_RUNS", 5)
    assert finding(of_a_count(predicate), **ONE_COUNT).outcome in ("undecided", "refuted")


@pytest.mark.parametrize("body", ["n is n + 0 and n > 200", "swallows(n)"])
def test_code_with_no_source_is_still_read_for_what_z3_cannot_follow(body):
    names = {"json": json}
    exec(f"{inspect.getsource(swallows)}predicate = lambda n: not ({body})", names)
    assert "can tell symbolic counts" in finding(of_a_count(names["predicate"]), **ONE_COUNT).reason


def test_ties_between_witnesses_go_to_the_first_symbols():
    def light(mu: MeaningMap):
        return mu(list(mu)).size < 50

    found = finding(light, morphemes=exactly(3), sememes=1, multiplicity=UNBOUNDED)
    assert found.witness["mu"] == {"w1": {"s1": 50}, "w2": {}, "w3": {}}


def test_a_premise_can_bound_a_count_that_is_listed():
    def listed(n):
        assume(n < 6)
        return len(range(n)) == n == remembered(n) - 1

    assert finding(of_a_count(listed), **ONE_COUNT).outcome == "proved"


def is_seven(bag):
    match bag:
        case {"s1": 7}:
            return True
    return False


@pytest.mark.parametrize(
    "test",
    [
        is_seven,
        lambda m: Multiset({"s1": 7}) == m,
        lambda m: dict(m) == {"s1": 7},
        lambda m: Counter(m)["s1"] == 7,
        lambda m: m.get("s1") == 7,
        lambda m: Multiset({"s1": 7}) <= m,
        lambda m: not Multiset({"s1": 7}) - m,
        lambda m: (Multiset("s1") + m).size == 8,
    ],
)
def test_symbolic_bags_mix_with_plain_ones(test):
    def never(mu: MeaningMap):
        return not test(mu["w1"])

    assert finding(never, **ONE_COUNT).witness["mu"]["w1"].size == 7


@pytest.mark.parametrize("seed", range(25))
def test_the_engines_agree_on_random_claims(seed):
    rng = random.Random(seed)
    f, g = rng.choices([operator.add, operator.sub, operator.and_, operator.or_], k=2)
    relation = rng.choice([operator.eq, operator.le, operator.ge, lambda a, b: len(a) <= len(b)])
    a, b, c, d = rng.choices(range(3), k=4)

    def law(s: Sentence, mu: MeaningMap):
        assume(s.size <= 2 and all(n <= 2 for m in mu.values() for n in m.values()))
        bags = [mu(s), mu["w1"], mu["w2"] * 2]
        return relation(f(bags[a], bags[b]), g(bags[c], bags[d]))

    def summary(found):
        if not found.witness:
            return found.outcome in ("holds", "proved")
        return found.witness["s"].size, sum(m.size for m in found.witness["mu"].values())

    options = {"morphemes": exactly(2), "sememes": 1}
    bounded = finding(law, length=2, multiplicity=2, **options)
    unbounded = finding(law, length=UNBOUNDED, multiplicity=UNBOUNDED, **options)
    assert summary(bounded) == summary(unbounded) is not False


def test_sentence_counts_can_be_unbounded_too():
    def adds_up(S: SentenceSet, mu: MeaningMap):
        return all(mu(s + t) == mu(s) + mu(t) for s in S for t in S)

    def never_a_multiple(S: SentenceSet):
        return not any(s * 100 == t for s in S for t in S)

    options = {"morphemes": 2, "sentences": 2, "length": UNBOUNDED, "multiplicity": UNBOUNDED}
    proved = finding(adds_up, **options)
    assert proved.outcome == "proved"
    assert [name for name, (_, most) in proved.scope.items() if most] == [
        "morphemes",
        "sentences",
        "sememes",
    ]
    assert finding(never_a_multiple, **options).witness["S"] == SentenceSet(["w1", {"w1": 100}])


def spells_a_name(S: SentenceSet):
    return not (len(S) == 4 and "w4" in S and all(s.size == 3 for s in S if "w4" not in s))


def builds_a_name(S: SentenceSet):
    return SentenceSet([f"w{1} w{1}", f"w{2}"]) != S


def counts_on_the_order_of_morphemes(S: SentenceSet):
    first, *others = S.morphemes
    return all(sum(s[first] for s in S) >= s[w] for s in S for w in others)


def counts_on_the_order_of_sememes(mu: MeaningMap):
    totals = mu(list(mu))
    return [totals[z] for z in sorted(totals)] == sorted(totals.values(), reverse=True)


@pytest.mark.parametrize(
    "function",
    [
        spells_a_name,
        builds_a_name,
        counts_on_the_order_of_morphemes,
        counts_on_the_order_of_sememes,
    ],
)
def test_a_claim_that_looks_at_names_is_searched_under_every_naming(function):
    options = {"morphemes": exactly(4), "sentences": exactly(4), "repeats": False}
    options = options if function is spells_a_name else {}
    found, plain = finding(function, **options), finding(function, symmetry=False, **options)
    assert found.outcome == plain.outcome == "refuted"
    assert found.witness == plain.witness and not found.up_to_renaming


def rare_order(S: SentenceSet):
    sentences = S.sorted()
    return [sum(s[w] for s in sentences) for w in S.morphemes] != [1, 4, 2, 3]


def rare_comparison(S: SentenceSet):
    sentences = S.sorted()
    uses = {sum(s[w] for s in sentences): w for w in S.morphemes}
    one, two, three, four = (uses.get(n, "") for n in (1, 2, 3, 4))
    return not "" < one < four < two < three


def rare_tie_break(S: SentenceSet):
    sentences = S.sorted()
    uses = {w: sum(s[w] for s in sentences) for w in S.morphemes}
    assume(len(set(uses.values())) == len({s.size for s in sentences}) == 5)
    return S.morphemes[1:3] != (min(uses, key=uses.get), max(uses, key=uses.get))


@pytest.mark.parametrize("function", [rare_order, rare_comparison])
def test_a_small_scope_is_confirmed_under_every_naming(function):
    found = finding(function, morphemes=4, sentences=4, repeats=False)
    assert (found.outcome, found.every_naming) == ("refuted", True)


def test_so_is_a_large_one_unless_the_claim_vouches_for_symmetry():
    options = {"morphemes": exactly(5), "sentences": exactly(5), "repeats": False}
    assert finding(rare_tie_break, **options).outcome == "refuted"
    assert not finding(rare_tie_break, symmetry=True, **options).every_naming


def test_the_false_claims_that_once_passed(cli):
    run = cli("prove", Path(__file__).with_name("false_claims.py"))
    assert "no_zigzag: refuted" in run.out and "inner: undecided" in run.out
    assert "give them multiplicity=N" in run.out
    assert "No case met the premises with 1, 2, 4 or 5 morphemes, or with 1 or 2 sen" in run.out
    assert "1 with sizes at which no case met the premises" in run.out.splitlines()[0]


def test_a_witness_is_not_called_smallest_until_every_naming_says_so(monkeypatch):
    def few(S: SentenceSet):
        return len(S) < 3

    assert finding(few, morphemes=exactly(3)).smallest
    monkeypatch.setattr(search, "_CASES_FOR_SMALLEST", 1)
    found = finding(few, morphemes=exactly(3))
    assert (found.outcome, found.smallest) == ("refuted", False)


def test_an_inner_search_takes_the_claims_bounds_or_shows_its_own(cli):
    def alone(S: SentenceSet, mu: MeaningMap):
        assume(all(mu[w].size >= 2 for w in mu))
        return all(nu == mu for nu in maps(S.morphemes, **own) if mu.equivalent(nu, S))

    own, options = {}, {"morphemes": 2, "sentences": 1, "sememes": 1}
    assert finding(alone, multiplicity=3, **options).outcome == "refuted"
    own = {"multiplicity": 1}
    found = finding(alone, multiplicity=UNBOUNDED, **options)
    assert found.inner_scopes == ({"sememes": 1, "multiplicity": 1},)
    lines = list(text.lines(sections(Findings((found,), True), {})))
    assert any("inner search over 1 sememe, multiplicity at most 1" in line for line in lines)


@either_engine
def test_texts_with_candidates_and_scenes(multiplicity):
    def certain(text: CandidateText):
        return all(len(d.meanings) == 1 for d in text)

    def whole(text: SceneText, mu: MeaningMap):
        assume(text.allows(mu))
        return all(mu(d.bag) == d.meaning for d in text)

    options = {"morphemes": 1, "sentences": 1, "sememes": 1, "multiplicity": multiplicity}
    assert set(finding(certain, **options).witness["text"][0].meanings) == {
        Multiset(),
        Multiset("s1"),
    }
    assert finding(certain, candidates=1, **options).as_expected
    assert str(finding(whole, **options).witness["text"]) == "w1 -> part of {s1}"


def test_candidate_texts_are_those_of_brute_force(tmp_path):
    def note(text: CandidateText):
        with (tmp_path / "seen").open("a") as file:
            print(*(m["s1"] for m in text[0].meanings), file=file)
        return True

    finding(note, morphemes=1, sentences=1, sememes=1, candidates=3, multiplicity=3)
    lines = (tmp_path / "seen").read_text().splitlines()
    seen = {frozenset(map(int, line.split())) for line in lines}
    assert seen == {frozenset(c) for n in (1, 2, 3) for c in combinations(range(4), n)}


@pytest.mark.parametrize("error", [ZeroDivisionError(), Undecided("time ran out", Cause.TIME)])
def test_an_unfinished_confirmation_is_undecided(error):
    def fragile(S: SentenceSet):
        if not rare_order(S):
            raise error
        return True

    found = finding(fragile, morphemes=range(4, 6), sentences=5, repeats=False)
    assert found.outcome == "undecided"
    # A claim that breaks under some naming must not be told to skip the namings.
    assert ("symmetry=True" in found.reason) == isinstance(error, Undecided)


@pytest.mark.parametrize("multiplicity", [2, UNBOUNDED])
def test_the_timeout_stops_a_claim_that_never_returns(multiplicity):
    # One native call, which no signal can interrupt.
    stuck = claim(
        of_a_count(lambda n: sum(range(10**15)) > 0), **{**ONE_COUNT, "multiplicity": multiplicity}
    )
    found = prove(stuck, timeout=1.5).claims[0]
    assert (found.outcome, found.cause) == ("undecided", "time")


def test_a_text_need_not_be_consistent():
    def functional(text: Text):
        return all(a.meaning == b.meaning for a in text for b in text if a.bag == b.bag)

    assert sorted(d.meaning.size for d in finding(functional).witness["text"]) == [0, 1]


@pytest.mark.parametrize(
    "options",
    [
        {"morphemes": 0},
        {"morphemes": 9},
        {"morphemes": UNBOUNDED},
        {"morphemes": 8, "length": 30},
        {"length": 2.5},
        {"length": None},
        {"sentences": range(3)},
        {"multiplicity": exactly(2)},
        {"repeats": "no"},
        {"morphs": 2},
        {"expect": "proved"},
        {"expect": "undecided"},
    ],
)
def test_a_bad_scope_is_refused(options):
    def anything(S: SentenceSet):
        return True

    with pytest.raises(InputError):
        finding(anything, **options)


def test_each_parameter_needs_a_type():
    with pytest.raises(InputError, match="cannot range over 'S'"):
        claim(lambda S: True)
