"""Settling one claim, and saying exactly what its outcome rests on."""

from collections.abc import Callable
from dataclasses import replace

from lexground.runtime.errors import InputError
from lexground.runtime.sweep import Sweep
from lexground.verification.claims.claim import Claim, Outcome, summary
from lexground.verification.claims.induction.settle import SettledTheorem, settle_theorem
from lexground.verification.claims.renamings import sentences_over
from lexground.verification.claims.results import ClaimResult, Proof
from lexground.verification.claims.search import ClaimSearch, search_scope
from lexground.verification.claims.things import CandidateText, Sentence


def settle(
    claim: Claim, sweep: Sweep, seed: int = 0, count: Callable[[int], None] = lambda cases: None
) -> ClaimResult:
    """Search a claim's scope, or prove a theorem. `count` is told of the cases judged."""
    if claim.induction:
        return _of_a_theorem(claim, settle_theorem(claim, sweep, count))
    return _result(claim, search_scope(claim, sweep, seed, count))


def check_size(claim: Claim) -> None:
    """Refuse a scope with more sentences than can be tabulated."""
    scope = claim.scope
    if claim.sentence_kinds and scope.length:
        symmetry = scope.symmetry and not claim.symbolic
        try:
            sentences_over(scope.morphemes[-1], scope.length, scope.repeats, symmetry)
        except InputError as error:
            raise InputError(f"{claim.name}: {error}") from error


def _of_a_theorem(claim: Claim, settled: SettledTheorem) -> ClaimResult:
    searched, search, attempt = settled
    result = replace(_result(searched, search), failed_step=attempt.failed)
    if attempt.smtlib is None or result.outcome is not Outcome.HOLDS:
        return result
    assert claim.induction
    everything: dict[str, tuple[int, int | None]] = {}
    everything |= dict.fromkeys(["morphemes", "sentences", "length"], (1, None))
    everything |= dict.fromkeys(["sememes", "multiplicity"], (0, None))
    return replace(
        result,
        outcome=Outcome.PROVED,
        as_expected=Outcome.PROVED.meets(claim.expected),
        engine="induction",
        scope=everything,
        inner_scopes=(),
        repeats=True,
        unmet={},
        proof=Proof(attempt.steps, _definitions(claim), claim.induction.left, attempt.smtlib),
    )


def _definitions(claim: Claim) -> dict[str, str]:
    """Return the learner and the invariant that a proof is about, each with its description."""
    assert claim.induction
    learner, invariant = claim.induction.learner, claim.induction.invariant
    named = {"learner": learner[1] if learner else None, "invariant": invariant}
    return {
        role: f"{each.__name__}. {summary(each)}".rstrip() for role, each in named.items() if each
    }


def _outcome(claim: Claim, search: ClaimSearch) -> Outcome:
    if search.witness:
        return Outcome.FOUND if claim.existential else Outcome.REFUTED
    if not search.complete:
        return Outcome.UNDECIDED
    if not search.met:
        return Outcome.VACUOUS
    if claim.existential:
        return Outcome.ABSENT
    trusting = search.trusting or (search.symmetry and not search.confirmed)
    return Outcome.PROVED if (claim.symbolic or search.texts) and not trusting else Outcome.HOLDS


def _result(claim: Claim, search: ClaimSearch) -> ClaimResult:
    outcome = _outcome(claim, search)
    arguments = search.witness and search.witness.arguments(claim)
    inner = sorted(search.inner.union(claim.listed))
    return ClaimResult(
        name=claim.name,
        outcome=outcome,
        expected=Outcome(claim.expected),
        as_expected=outcome.meets(claim.expected),
        statement=claim.statement,
        engine="symbolic" if claim.symbolic else "exhaustive",
        scope=_bounds(claim),
        inner_scopes=tuple({"sememes": k, "multiplicity": m} for k, m in inner),
        texts=tuple(sorted(search.texts)),
        trusting=search.trusting,
        repeats=claim.scope.repeats if claim.sentence_kinds else None,
        up_to_renaming=search.symmetry,
        every_naming=search.confirmed or not search.symmetry,
        cases=search.cases,
        met=search.met,
        unmet=_unmet(claim, search),
        reached=_reached(claim, search),
        witness=None if arguments is None else dict(zip(claim.parameters, arguments, strict=True)),
        failing_text=search.failing_text,
        smallest=search.complete if search.witness else None,
        reason=search.reason,
        cause=search.cause if outcome is Outcome.UNDECIDED else None,
    )


def _unmet(claim: Claim, search: ClaimSearch) -> dict[str, tuple[int, ...]]:
    """Return the sizes in the scope at which no case met the premises, if all was searched."""
    if search.witness or not (search.complete and search.met):
        return {}
    sizes = {
        name: tuple(n for n in getattr(claim.scope, name) if (name, n) not in search.sizes_met)
        for name in ("morphemes", "sentences", "sememes")
        if name in _bounds(claim)
    }
    return {name: missed for name, missed in sizes.items() if missed}


def _reached(claim: Claim, search: ClaimSearch) -> dict[str, int] | None:
    if search.complete or search.floor is None:
        return None
    size = zip(("morphemes", "sentences", "sememes"), search.floor, strict=False)
    return {name: count for name, count in size if name in _bounds(claim)}


def _bounds(claim: Claim) -> dict[str, tuple[int, int | None]]:
    """Return the ends of those bounds that limit the claim's parameters."""

    def ends(span: range | None) -> tuple[int, int | None]:
        return (1, None) if span is None else (span[0], span[-1])

    scope = claim.scope
    bounds = {
        "morphemes": (claim.parameters, ends(scope.morphemes)),
        "sentences": (set(claim.sentence_kinds) - {Sentence}, ends(scope.sentences)),
        "length": (claim.sentence_kinds, ends(scope.length)),
        "sememes": (claim.has_meanings, ends(scope.sememes)),
        "multiplicity": (claim.has_meanings, (0, scope.multiplicity)),
        "candidates": (CandidateText in claim.sentence_kinds, (1, scope.candidates)),
    }
    return {name: span for name, (applies, span) in bounds.items() if applies}
