"""Putting each step of a theorem's proof to Z3."""

from collections.abc import Sequence
from dataclasses import dataclass

from lexground.runtime.deadline import Deadline, Undecided
from lexground.runtime.errors import InvariantError
from lexground.solvers.calls import load_z3, z3_check
from lexground.verification.claims.claim import Claim
from lexground.verification.claims.induction import sums
from lexground.verification.claims.induction.obligations import obligations
from lexground.verification.claims.induction.smt import Obligation
from lexground.verification.claims.induction.values import Untranslatable

# Z3's own measure of work, so that no outcome depends on the machine. With quantifiers it either
# succeeds soon or wanders off, so it starts again with another seed and a larger allowance.
EFFORTS = (60_000, 120_000, 250_000, 600_000)
# Nonlinear arithmetic can take long without counting as work.
_SECONDS_A_QUERY = 30


@dataclass(frozen=True)
class ProofAttempt:
    """The `steps` that were proved, with the whole proof as `smtlib` if none `failed`.

    If there was no attempt, `obstacle` says why.
    """

    steps: tuple[str, ...] = ()
    smtlib: str | None = None
    failed: str | None = None
    obstacle: str | None = None


# A theorem's invariant, and every lemma, is often proved again for the next theorem.
_answers: dict[tuple[str, int, int], bool] = {}


def attempt(claim: Claim, deadline: Deadline, efforts: Sequence[int] = EFFORTS) -> ProofAttempt:
    """Prove the lemmas, and from them each step of a theorem."""
    try:
        steps = obligations(claim)
    except Untranslatable as error:
        return ProofAttempt(obstacle=f"a proof for every size cannot follow {error}")
    _prove_lemmas(deadline)
    done: list[Obligation] = []
    for step in steps:
        variants = [
            step._replace(given=(*sums.using(facts), *step.given)) for facts in sums.SELECTIONS
        ]
        if (proved := _first_proved(sums.THEORY, variants, efforts, deadline)) is None:
            return ProofAttempt(tuple(each.name for each in done), failed=step.name)
        done.append(proved)
    remarks = [
        f"A proof of {claim.name} for every size, written by lexground.",
        claim.statement,
        "Each (check-sat) must answer unsat. Run it with: z3 FILE",
        "or with: cvc5 --incremental FILE",
    ]
    if claim.induction and claim.induction.left:
        remarks.append(f"Not proved here: {claim.induction.left}.")
    return ProofAttempt(tuple(each.name for each in done), sums.script(filter(None, remarks), done))


def _prove_lemmas(deadline: Deadline) -> None:
    steps = [(sums.THEORY, step) for lemma in sums.LEMMAS for step in lemma.obligations()]
    for theory, step in [("", sums.HAS_A_MODEL), *steps]:
        if not _first_proved(theory, [step], [10 * effort for effort in EFFORTS], deadline):
            raise InvariantError(f"Z3 did not prove that {step.name}")


def _first_proved(
    theory: str, variants: Sequence[Obligation], efforts: Sequence[int], deadline: Deadline
) -> Obligation | None:
    queries = {f"{theory}\n{variant.commands()}": variant for variant in variants}
    for seed, effort in enumerate(efforts):
        for query, variant in queries.items():
            if _unsatisfiable(query, seed, effort, deadline):
                return variant
    return None


def _unsatisfiable(query: str, seed: int, effort: int, deadline: Deadline) -> bool:
    z3, key = load_z3(), (query, seed, effort)
    if key not in _answers:
        # A context of its own makes the answer independent of all earlier queries.
        solver = z3.SimpleSolver(ctx=z3.Context())
        solver.from_string(query)
        solver.set(rlimit=effort, random_seed=seed)
        try:
            _answers[key] = not z3_check(solver, deadline.within(_SECONDS_A_QUERY))
        except Undecided:
            deadline.check()
            _answers[key] = False
    return _answers[key]
