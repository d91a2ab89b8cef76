"""Settling a theorem: a proof, or else a counterexample, or else the step that fails and why."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from lexground.runtime.deadline import Cause, Undecided
from lexground.runtime.sweep import Sweep
from lexground.solvers.calls import load_z3
from lexground.verification.claims.claim import Claim
from lexground.verification.claims.induction import prover
from lexground.verification.claims.induction.prover import ProofAttempt
from lexground.verification.claims.induction.replay import explanations
from lexground.verification.claims.scope import UNBOUNDED, ScopeOptions
from lexground.verification.claims.search import ClaimSearch, search_scope

# Even a theorem that Z3 proves runs on these cases, to show that its premises can be met.
_FIRST = ScopeOptions(morphemes=2, sentences=2, length=2, sememes=1, multiplicity=1)
# Without a proof, each of these stretches one or two of the bounds in search of a counterexample.
_WIDER = (
    ScopeOptions(morphemes=2, sentences=2, length=3, sememes=1, multiplicity=3),
    ScopeOptions(morphemes=3, sentences=3, length=2, sememes=1, multiplicity=1),
    ScopeOptions(morphemes=2, sentences=2, length=2, sememes=2, multiplicity=1),
    ScopeOptions(morphemes=2, sentences=2, length=2, sememes=1, multiplicity=UNBOUNDED),
    ScopeOptions(morphemes=1, sentences=2, length=12, sememes=1, multiplicity=2),
)
_FOR_STATES = ScopeOptions(morphemes=2, sentences=1, length=3, sememes=1, multiplicity=2)
_CASES_FIRST, _CASES_WIDER, _SYMBOLIC_CASES = 200, 5000, 50
_NO_REASON = "no small case shows why, so it may be false only of large ones, or be beyond Z3"


class SettledTheorem(NamedTuple):
    """The last `search`, of the theorem as it was then bounded, and the attempt at a proof."""

    searched: Claim
    search: ClaimSearch
    attempt: ProofAttempt


def settle_theorem(claim: Claim, sweep: Sweep, count: Callable[[int], None]) -> SettledTheorem:
    def searched(bounded: Claim, most: float) -> ClaimSearch:
        return search_scope(bounded, sweep, 0, count, most)

    own = bool(claim.options.keys() - {"expect"})
    first = _within(claim, _FIRST, claim.options)
    search = searched(first, _CASES_FIRST)
    if not (search.met or search.complete or search.reason):
        search = searched(first, math.inf)
    if _refutes(search) or (search.reason and not search.witness):
        # Another scope may have a smaller counterexample.
        return SettledTheorem(
            first, replace(search, complete=own and search.complete), ProofAttempt()
        )
    try:
        load_z3()
        work = partial(prover.attempt, claim, sweep.deadline)
        (attempt,) = sweep.map(work, [prover.EFFORTS], ProofAttempt, isolating=claim.module)
    except Undecided as error:
        stopped = replace(_without_witness(search), reason=str(error), cause=error.cause)
        return SettledTheorem(first, stopped, ProofAttempt())
    if attempt.smtlib and search.met:
        return SettledTheorem(first, _without_witness(search, complete=True), attempt)

    for bounded in [first] if own else (_within(claim, scope) for scope in _WIDER):
        most = math.inf if own else _SYMBOLIC_CASES if bounded.symbolic else _CASES_WIDER
        wider = searched(bounded, most)
        if _refutes(wider):
            return SettledTheorem(
                bounded, replace(wider, complete=own and wider.complete), ProofAttempt()
            )
        listable = bounded.scope.multiplicity is not None and not bounded.symbolic
        if wider.cause is Cause.TIME or (wider.reason and listable and not wider.witness):
            return SettledTheorem(bounded, wider, attempt)
        if attempt.smtlib and wider.met:
            return SettledTheorem(bounded, _without_witness(wider, complete=True), attempt)
    if attempt.smtlib:
        return SettledTheorem(first, search, attempt)
    search = replace(_without_witness(search), cause=Cause.SOLVER, reason=attempt.obstacle)
    if attempt.failed:
        why, lines = next(_reasons(claim, attempt.failed, searched), (_NO_REASON, ()))
        search.reason, search.failing_text = f"Z3 did not prove that {attempt.failed}: {why}", lines
    return SettledTheorem(first, search, attempt)


def _refutes(search: ClaimSearch) -> bool:
    """In a theorem `maps()` means all maps, so a case that fails among a few shows nothing."""
    return search.witness is not None and not search.inner


def _without_witness(search: ClaimSearch, complete: bool = False) -> ClaimSearch:
    return replace(search, witness=None, reason=None, floor=None, complete=complete)


def _within(claim: Claim, *scopes: ScopeOptions) -> Claim:
    options = ScopeOptions(expect=claim.expected, symmetry=False)  # type: ignore[typeddict-item]
    for scope in scopes:
        options |= scope
    return replace(claim, options=options)


def _reasons(
    claim: Claim, step: str, searched: Callable[[Claim, float], ClaimSearch]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield why a step fails, with a case of plain values that shows it."""
    for why, failing, unused in explanations(claim, step):
        bounded = _within(
            failing, _FOR_STATES if failing.parameters != claim.parameters else _WIDER[0]
        )
        search = searched(bounded, 4 * _CASES_WIDER)
        if _refutes(search):
            assert search.witness
            case = zip(bounded.parameters, search.witness.arguments(bounded), strict=True)
            yield why, tuple(f"{name} = {value}" for name, value in case if name not in unused)
        elif search.reason and not search.witness:
            yield search.reason, ()
