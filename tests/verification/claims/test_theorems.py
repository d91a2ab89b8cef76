"""Proofs for every size fail for mutants, convince a second solver, and cover what runs."""

import operator
import random
import re
from functools import reduce
from pathlib import Path

import pytest
import z3

import lexground
from lexground.claims import (
    Algorithm1,
    Algorithm2Literal,
    BoundsLearner,
    Claim,
    MeaningMap,
    Multiset,
    Sentence,
    SentenceSet,
    Text,
    assume,
    datum,
    maps,
    prove,
    theorem,
)
from lexground.formal.learners.siskind import Siskind
from lexground.runtime.deadline import NEVER
from lexground.runtime.scripts import run_script
from lexground.runtime.sweep import Sweep
from lexground.verification.claims import theorems
from lexground.verification.claims.induction import prover, sums
from lexground.verification.claims.induction.learners import is_a_join
from lexground.verification.claims.induction.obligations import CONCLUSION, START, STEP, obligations
from lexground.verification.claims.quantifiers import judging
from lexground.verification.claims.search import search_scope

THEOREMS = {name: value for name, value in vars(theorems).items() if isinstance(value, Claim)}
EXAMPLE = Path(__file__).parents[3] / "examples" / "claim_sound.py"


@pytest.fixture
def quickly(monkeypatch):
    """Give up on a proof, and on the search for a counterexample, sooner."""
    monkeypatch.setattr(prover, "EFFORTS", prover.EFFORTS[:1])
    monkeypatch.setattr("lexground.verification.claims.induction.settle._CASES_WIDER", 800)
    monkeypatch.setattr("lexground.verification.claims.induction.settle._SYMBOLIC_CASES", 3)


@pytest.fixture(scope="module")
def proofs():
    return {found.name: found for found in prove(THEOREMS.values()).claims}


def test_the_papers_theorems_have_no_bound(proofs):
    assert {found.outcome for found in proofs.values()} == {"proved"}
    assert {most for found in proofs.values() for _, most in found.scope.values()} == {None}
    assert {"theorem_1", "theorem_2", "theorem_3", "corollary_1", "siskind_is_sound"} <= {*proofs}


def cvc5_answers(script):
    cvc5 = pytest.importorskip("cvc5")
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    solver.setOption("incremental", "true")
    solver.setOption("tlimit-per", "60000")
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "proof")
    answers = []
    while not (command := parser.nextCommand()).isNull():
        answers += command.invoke(solver, symbols).split()[:1]
    return answers


@pytest.mark.parametrize("name", THEOREMS)
def test_cvc5_confirms_each_saved_proof(proofs, name):
    script = proofs[name].proof.smtlib
    if name != "theorem_1":
        # Each file starts with the same proofs of the lemmas.
        lemmas = sums.script([], [])
        assert lemmas in script
        script = script.replace(lemmas, lemmas.replace("\n(check-sat)", ""))
    assert cvc5_answers(script) == ["unsat"] * script.count("\n(check-sat)")


def test_a_users_proof_is_saved_for_either_solver(cli):
    run = cli("prove", EXAMPLE, "--smtlib", "proofs", "--json")
    assert run.exit == 0, run.out
    script = Path(run.json["saved"]["remainder_is_sound"]).read_text(encoding="utf-8")
    unsat = ["unsat"] * script.count("\n(check-sat)")
    assert cvc5_answers(script) == unsat
    context = z3.Context()
    assert z3.Z3_eval_smtlib2_string(context.ref(), script).split() == unsat
    assert len(EXAMPLE.read_text().splitlines()) < 20


def test_a_step_assumes_only_what_comes_before_it():
    known = set(sums.AXIOMS)
    for lemma in sums.LEMMAS:
        assert known.issuperset(lemma.uses)
        known.add(lemma.name)


def unsatisfiable(query):
    return prover._unsatisfiable(query, 0, prover.EFFORTS[0], NEVER)


def test_the_model_satisfies_the_axioms_and_no_others():
    model = sums.HAS_A_MODEL
    assert all(axiom in model.goal for axiom in sums.AXIOMS.values())
    assert prover._first_proved("", [model], [10**7], NEVER)
    wrong = model._replace(goal=model.goal.replace("(ite (= v w) 1 0)", "(ite (= v w) 2 0)"))
    solver = z3.Solver(ctx=z3.Context())
    solver.from_string(wrong.commands())
    assert solver.check() == z3.sat


@pytest.mark.parametrize("lemma", sums.LEMMAS, ids=lambda lemma: lemma.name)
def test_a_lemma_that_is_made_too_strong_fails(lemma):
    *head, last = re.split(r"(?=\((?:<=|>=|=) )", lemma.formula)
    stronger = "".join(head) + {"<": "(< ", ">": "(> ", "=": "(distinct "}[last[1]]
    wrong = lemma._replace(formula=stronger + last.split(" ", 1)[1])
    assert not all(unsatisfiable(sums.THEORY + step.commands()) for step in wrong.obligations())


@pytest.mark.slow
@pytest.mark.parametrize("name", THEOREMS)
def test_no_step_rests_on_a_contradiction(name):
    for step in obligations(THEOREMS[name]):
        for facts in sums.SELECTIONS:
            absurd = step._replace(given=(*sums.using(facts), *step.given), goal="false")
            assert not unsatisfiable(sums.THEORY + absurd.commands())


FORGETS = ("self.possible[w] & meaning", "meaning")
IGNORES_COPIES = ("(P(s) - least) // s[w]", "(P(s) - least) // (s[w] + 1)")
USES_POSSIBLE = ("(most - N(s))", "(most - P(s))")
MUTANTS = {
    "theorem_1": [FORGETS, ("== mu) == is_what", "== mu) != is_what")],
    "theorem_1_if": [FORGETS, (" and all(s in heard for s in T)", "")],
    "theorem_1_only_if": [
        ("and learner.possible == mu", "and learner.possible != mu"),
        ("all(s in S for s in heard) and learner", "learner"),
    ],
    "theorem_2": [("assume(all(is_what", "assume(any(is_what"), ("if v != w", "if v == w")],
    "theorem_3": [
        ("== mu.equivalent(nu, heard)", "== (mu == nu)"),
        ("(nu in learner.belief()) == mu.", "(mu in learner.belief()) == mu."),
    ],
    "theorem_3_in_the_limit": [
        (" and s in heard)", ")"),
        ("    assume(all(s in S for s in heard))\n    if", "    if"),
    ],
    "corollary_1": [
        ("assume(all(other == mu", "assume(any(other == mu"),
        ("== (nu == mu)", "== (nu != mu)"),
    ],
    "corollary_1_only_if": [
        ("all(s in S for s in heard) and nu not", "nu not"),
        ("return any(mu(s) != nu(s)", "return all(mu(s) != nu(s)"),
    ],
    "siskind_is_sound": [IGNORES_COPIES, USES_POSSIBLE],
    "siskind_rule_1_is_sound": [
        ("return N(s) <= mu(s) <= P(s)", "return P(s) <= mu(s)"),
        ("P[w] for w in s))\n    return N(s)", "P[w] for w in s if s[w] > 1))\n    return N(s)"),
    ],
    "siskind_rules_2_to_4_are_sound": [
        IGNORES_COPIES,
        ("if least <= mu(s) <= most", "if least <= most"),
    ],
}


@pytest.mark.parametrize(
    ("name", "mutation"), [(name, each) for name in THEOREMS for each in MUTANTS[name]]
)
def test_the_proof_fails_for_a_mutant(name, mutation, tmp_path):
    source = Path(theorems.__file__).read_text(encoding="utf-8")
    assert source.count(mutation[0]) == 1
    script = run_script(source.replace(*mutation).encode(), str(tmp_path / "mutant.py"))
    mutant = getattr(script, name)
    assert prover.attempt(mutant, NEVER, prover.EFFORTS[:1]).failed
    # It fails because it is false, and not for want of effort.
    plain = mutant.within(morphemes=2, sentences=2, length=2, sememes=1, symmetry=False)
    with Sweep() as sweep:
        assert search_scope(plain, sweep, 0, lambda _: None).witness


def test_the_proof_fails_for_a_mutant_of_the_join(monkeypatch):
    def forgets_lex(nu, lex, s, m):
        return any(g(s) == m and all(nu[w] == g[w] for w in g) for g in maps(s))

    monkeypatch.setattr("lexground.verification.claims.induction.learners.is_a_join", forgets_lex)
    assert prover.attempt(theorems.theorem_3, NEVER, prover.EFFORTS[:1]).failed == STEP


def random_language(rng, words=4, atoms="XYZ", most=3):
    names = [f"w{i + 1}" for i in range(words)]
    mu = MeaningMap({w: {z: rng.randint(0, most) for z in atoms} for w in names})
    return mu, [Multiset(rng.choices(names, k=rng.randint(1, 5))) for _ in range(8)]


def test_the_rules_that_are_proved_are_those_that_the_learners_run():
    rng = random.Random(0)
    for _ in range(150):
        mu, sentences = random_language(rng)
        learners = Algorithm1(), theorems.Algorithm1Rule(), Siskind(), theorems.SiskindRules()
        for heard in Text.of(sentences, mu):
            for learner in learners:
                learner.observe(heard)
            first, rule, siskind, rules = (dict(each.belief().entries) for each in learners)
            assert first == rule and siskind == rules


def test_siskind_runs_the_proved_rules_on_candidates():
    rng = random.Random(0)
    for _ in range(150):
        mu, sentences = random_language(rng, most=2)
        learner, N, P = Siskind(), MeaningMap({}), MeaningMap({})
        for s in sentences:
            candidates = {mu(s), *(mu(rng.choice(sentences)) for _ in range(2))}
            learner.observe(datum(s, *candidates))
            new = [w for w in s if w not in P]
            N = N.amended(dict.fromkeys(new, ""))
            P = P.amended(dict.fromkeys(new, reduce(operator.or_, candidates)))
            left = [m for m in candidates if N(s) <= m <= P(s)]
            least, most = reduce(operator.and_, left), reduce(operator.or_, left)
            bounds = {w: theorems.narrowed(w, s, least, most, N, P) for w in s}
            N, P = (old.amended({w: bounds[w][i] for w in s}) for i, old in enumerate((N, P)))
            entries = learner.belief().entries
            assert {w: (e.necessary, e.possible) for w, e in entries.items()} == {
                w: (N[w], P[w]) for w in P
            }


def test_the_join_that_is_proved_is_the_one_that_algorithm_2_runs():
    rng = random.Random(0)
    with judging(theorems.theorem_3.within(sememes=1, multiplicity=3), NEVER):
        for _ in range(15):
            learner, heard = Algorithm2Literal(), set()
            for _ in range(3):
                s = Multiset(rng.choices(["w1", "w2", "w3"], k=rng.randint(1, 3)))
                m, before = Multiset({"s1": rng.randint(0, 3)}), learner.lex
                learner.observe(datum(s, m))
                heard.update(s)
                assert set(learner.lex) == {nu for nu in maps(heard) if is_a_join(nu, before, s, m)}


def soundness(kind):
    @theorem
    def sound(learner: kind, mu: MeaningMap):
        return mu in learner.belief()

    return sound


class Lone(BoundsLearner):
    def update(self, w, sentence, meaning):
        if all(v == w for v in sentence):
            whole = meaning // sentence[w]
            return whole, whole
        return self.necessary[w], self.possible[w] & meaning


class ByCounts(BoundsLearner):
    slack = 1

    def most(self, n, copies):
        return n // copies + self.slack if copies > 1 else n

    def update(self, w, sentence, meaning):
        P = self.possible[w]
        return Multiset(), Multiset({z: min(P[z], self.most(meaning[z], sentence[w])) for z in P})


class OnceTheOthersAreKnown(BoundsLearner):
    def update(self, w, sentence, meaning):
        others = sentence - Multiset([w])
        if sentence[w] == 1 and all(self.necessary[v] == self.possible[v] for v in others):
            rest = meaning - self.necessary(others)
            return rest, rest
        return self.necessary[w], self.possible[w]


class TakesOneToken(BoundsLearner):
    def update(self, w, sentence, meaning):
        least = meaning if sentence.size == 1 else self.necessary[w]
        return least, self.possible[w]


@pytest.mark.parametrize(
    "kind",
    [Lone, ByCounts, TakesOneToken, pytest.param(OnceTheOthersAreKnown, marks=pytest.mark.slow)],
)
def test_a_sound_rule_needs_no_invariant_and_runs_on_corpora(kind):
    assert prove(soundness(kind)).claims[0].outcome == "proved"
    learner = kind()
    for heard in lexground.Corpus.from_pairs([("a", "X"), ("a b", "X Y")]):
        learner.observe(heard)
    assert MeaningMap({"a": "X", "b": "Y"}) in learner.belief()


class ForgetsRepeats(BoundsLearner):
    def update(self, w, sentence, meaning):
        return meaning - self.possible(sentence.without([w])), self.possible[w]


class CapsItsCounts(BoundsLearner):
    def update(self, w, sentence, meaning):
        return Multiset(), Multiset({z: min(meaning[z], 100) for z in meaning})


@pytest.mark.parametrize(("kind", "copies"), [(ForgetsRepeats, 1), (CapsItsCounts, 101)])
def test_an_unsound_rule_gets_a_counterexample(kind, copies, quickly):
    found = prove(soundness(kind)).claims[0]
    assert found.outcome == "refuted" and found.witness["mu"]["w1"].size == copies


class SlipsOnLongSentences(BoundsLearner):
    def update(self, w, sentence, meaning):
        return Multiset(), Multiset() if sentence.size > 1000 else meaning


class DividesByZeroLate(BoundsLearner):
    def update(self, w, sentence, meaning):
        return Multiset() // (1000 - sentence[w]), meaning


@pytest.mark.parametrize("kind", [SlipsOnLongSentences, DividesByZeroLate])
def test_a_fault_beyond_every_small_case_is_not_proved(kind, quickly):
    assert prover.attempt(soundness(kind), NEVER, prover.EFFORTS).failed == STEP


class Loops(BoundsLearner):
    def update(self, w, sentence, meaning):
        for _ in sentence:
            pass
        return Multiset(), meaning


class Counts(BoundsLearner):
    heard = 0

    def update(self, w, sentence, meaning):
        self.heard += 1
        return Multiset(), meaning


class Overrides(Lone):
    def observe(self, datum):
        super().observe(datum)


class LooksAtNames(BoundsLearner):
    def update(self, w, sentence, meaning):
        return Multiset(), Multiset() if w == "the" else meaning


class StartsAhead(Lone):
    def __init__(self):
        super().__init__()
        self.observe(datum("the", ""))


class IsBornAtRandom(ByCounts):
    def __init__(self):
        super().__init__()
        self.slack = -1 if random.random() < 1e-9 else 0


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        (Loops, r"a loop.*test_theorems.py, line \d+"),
        (Counts, "self.heard"),
        (Overrides, r"its own observe\(\)"),
        (LooksAtNames, "comparing a symbol with a str"),
        (StartsAhead, "does not start as"),
        (IsBornAtRandom, "random"),
    ],
)
def test_what_has_no_exact_reading_is_refused_with_its_cause(kind, cause):
    assert re.search(cause, prover.attempt(soundness(kind), NEVER).obstacle)


def test_source_that_is_not_the_running_code_is_refused(tmp_path):
    source, name = EXAMPLE.read_text(), str(tmp_path / "rule.py")
    running = run_script(source.replace("& most", "& least").encode(), name)
    run_script(source.encode(), name)
    assert "has changed" in prover.attempt(running.remainder_is_sound, NEVER).obstacle


def nothing_is_necessary(learner: theorems.Algorithm1Rule, mu: MeaningMap):
    return all(not learner.necessary[w] for w in learner.necessary)


def bounds_never_cross(learner: Lone, mu: MeaningMap):
    return all(learner.necessary[w] <= learner.possible[w] for w in learner.possible)


def test_an_invariant_carries_a_claim_that_is_not_inductive(quickly):
    assert prove(theorem(nothing_is_necessary)).claims[0].outcome == "proved"
    alone = prove(theorem(bounds_never_cross)).claims[0]
    assert (alone.outcome, alone.failed_step) == ("undecided", STEP)
    assert "strengthen the invariant" in alone.reason
    assert any(line.startswith("next sentence = ") for line in alone.failing_text)


def test_the_right_invariant_proves_it():
    helped = theorem(bounds_never_cross, invariant=soundness(Lone))
    assert prove(helped).claims[0].proof.steps == (START, STEP, CONCLUSION)


@pytest.mark.parametrize(
    ("invariant", "step", "why"),
    [
        (lambda heard: bool(heard), START, "false of a new learner"),
        (
            lambda learner: not any(learner.necessary[w] for w in learner.possible),
            STEP,
            "this text",
        ),
        (lambda learner: True, CONCLUSION, "the statement does not"),
    ],
)
def test_a_wrong_invariant_is_shown_with_the_step_that_fails(invariant, step, why, quickly):
    wrong = theorem(bounds_never_cross, invariant=invariant, morphemes=1, sentences=1)
    found = prove(wrong).claims[0]
    assert (found.outcome, found.failed_step) == ("undecided", step) and why in found.reason


def test_premises_that_nothing_meets_prove_nothing(quickly):
    @theorem(morphemes=2)
    def absurd(s: Sentence):
        assume(s.size < 0)
        return False

    assert prove(absurd).claims[0].outcome == "vacuous"


def test_a_case_that_fails_only_within_an_inner_bound_refutes_nothing(quickly):
    @theorem(morphemes=1, sentences=1)
    def something_is_greater(S: SentenceSet, mu: MeaningMap):
        return any(all(mu[w] != nu[w] and mu[w] <= nu[w] for w in mu) for nu in maps(mu))

    assert prove(something_is_greater).claims[0].outcome == "undecided"


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 40))]
)
def test_what_is_proved_of_random_formulas_is_true_on_plain_values(seed, tmp_path):
    rng = random.Random(seed)

    def bag(depth):
        if not depth:
            return rng.choice(["mu[w]", "nu[w]", "mu(s)", "mu(s.without([w]))", "mu(s + s)"])
        sign = rng.choice(["+", "-", "&", "|", "*", "//"])
        right = rng.choice(["2", "s[w]"]) if sign in "*//" else bag(depth - 1)
        return f"({bag(depth - 1)} {sign} {right})"

    laws = [f"{bag(rng.randrange(2))} <= {bag(rng.randrange(3))}" for _ in range(4)]
    source = "from lexground.claims import *\n" + "".join(
        f"@theorem\ndef law{i}(s: Sentence, mu: MeaningMap, nu: MeaningMap):\n"
        f"    return all({law} for w in s)\n"
        for i, law in enumerate(laws)
    )
    script = run_script(source.encode(), str(tmp_path / "laws.py"))
    for i in range(len(laws)):
        law, cases = getattr(script, f"law{i}"), []
        for _ in range(100):
            (mu, (s, *_)), (nu, _) = random_language(rng, 2), random_language(rng, 2)
            cases.append(law.function(s, mu, nu))
        if not prover.attempt(law, NEVER, [15_000]).failed:
            assert all(cases), laws[i]
