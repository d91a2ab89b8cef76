"""Settling one claim: choose the engine, add up what it searched, replay its witness."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from io import IOBase
from operator import is_not

from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.sweep import Sweep
from lexground.solvers.calls import load_z3
from lexground.verification.claims import exhaustive
from lexground.verification.claims.case import BrokenCase, Case, Searched, Size, verdict
from lexground.verification.claims.claim import Claim, InnerBounds, Outcome
from lexground.verification.claims.quantifiers import judging
from lexground.verification.claims.renamings import sentences_over
from lexground.verification.claims.results import ClaimResult
from lexground.verification.claims.things import CandidateText, Sentence
from lexground.verification.claims.tracing_obstacles import obstacle
from lexground.verification.crosscheck.snapshot import Snapshot
from lexground.verification.crosscheck.wording import spell_failure

# Once a witness is in hand, this many cases more may go into showing that none is smaller.
_CASES_FOR_SMALLEST = 200_000


@dataclass
class _Search:
    """The state of a search. It is `complete` once no case is left that could change its answer."""

    symmetry: bool
    confirmed: bool = False
    cases: int = 0
    met: int = 0
    sizes_met: set[tuple[str, int]] = field(default_factory=set)
    inner: set[InnerBounds] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    trusting: bool = False
    failing_text: tuple[str, ...] = ()
    floor: Size | None = None
    witness: Case | None = None
    complete: bool = False
    asymmetric: bool = False
    reason: str | None = None
    cause: Cause | None = None

    def add_up(
        self,
        batches: Generator[Searched, None, None],
        count: Callable[[int], None],
        most: float = math.inf,
    ) -> None:
        try:
            with closing(batches):
                for searched in batches:
                    count(searched.cases)
                    if not self._add(searched) or self.cases > most:
                        return
            self.complete = True
        except Undecided as error:
            self.reason, self.cause = str(error), error.cause

    def _add(self, searched: Searched) -> bool:
        """Take in a batch, and say whether to go on."""
        if self.witness and self.witness.size <= searched.floor and not searched.witness:
            self.complete = True
            return False
        self.cases += searched.cases
        self.met += searched.met
        self.sizes_met.update(searched.sizes if searched.met else ())
        self.inner.update(searched.inner)
        self.texts.update(searched.texts)
        self.trusting |= searched.trusting
        self.floor, self.reason = searched.floor, searched.fault
        self.asymmetric = searched.asymmetric
        found = filter(None, (self.witness, searched.witness))
        self.witness = min(found, key=lambda case: case.size, default=None)
        self.complete = self.witness is not None and self.witness.size <= searched.floor
        return not (self.complete or self.asymmetric or self.reason)


def settle(
    claim: Claim, sweep: Sweep, seed: int = 0, count: Callable[[int], None] = lambda cases: None
) -> ClaimResult:
    """Search a claim's scope. `count` is told of each number of cases judged."""
    if flaw := claim.flaw or _spent_on_use(claim):
        search = _Search(symmetry=False, reason=flaw)
    elif claim.symbolic:
        search = _symbolically(claim, sweep, count)
    else:
        search = _exhaustively(claim, sweep, seed, count)
    return _result(claim, search)


def check_size(claim: Claim) -> None:
    """Refuse a scope with more sentences than can be tabulated."""
    scope = claim.scope
    if claim.sentence_kinds and scope.length:
        symmetry = scope.symmetry and not claim.symbolic
        try:
            sentences_over(scope.morphemes[-1], scope.length, scope.repeats, symmetry)
        except InputError as error:
            raise InputError(f"{claim.name}: {error}") from error


def _spent_on_use(claim: Claim) -> str | None:
    """Say so if the claim can reach an iterator, which its first case would use up."""
    for value, name in Snapshot(claim.function).reached if claim.parameters else ():
        if isinstance(value, Iterator) and not isinstance(value, IOBase):
            return f"{name} is an iterator, which one case would use up; make it a list"
    return None


def _exhaustively(claim: Claim, sweep: Sweep, seed: int, count: Callable[[int], None]) -> _Search:
    """Search up to renaming, which refutes soonest, and then under every naming."""

    def run(symmetry: bool, most: float = math.inf) -> _Search:
        search = _Search(symmetry)
        judge = partial(exhaustive.search, claim, symmetry, seed, sweep.deadline)
        batches = exhaustive.batches(claim, symmetry, sweep.deadline)
        search.add_up(sweep.map(judge, batches, Searched, isolating=claim.module), count, most)
        return _replayed(claim, search, sweep)

    search = run(claim.scope.symmetry and bool(claim.parameters))
    if search.asymmetric:
        return _reconciled(search, run(False))
    if not (search.symmetry and search.complete) or claim.scope.vouched:
        return search
    return _reconciled(search, run(False, _CASES_FOR_SMALLEST if search.witness else math.inf))


def _reconciled(search: _Search, every: _Search) -> _Search:
    """Return the search up to renaming if that of `every` naming bears it out."""

    def answer(search: _Search) -> tuple[bool, object]:
        return search.complete, search.witness.size if search.witness else search.sizes_met

    if search.complete and answer(search) == answer(every):
        return replace(
            search,
            confirmed=True,
            inner=search.inner | every.inner,
            texts=search.texts | every.texts,
            trusting=search.trusting or every.trusting,
        )
    if every.complete:
        return replace(every, reason="it depends on the names of symbols, so each naming counts")
    if search.complete and not search.witness and every.cause:
        hint = "up to renaming no case settles it; if names cannot matter, say symmetry=True"
        every.reason = f"{every.reason}; {hint}"
    return replace(every, witness=every.witness or search.witness)


def _symbolically(claim: Claim, sweep: Sweep, count: Callable[[int], None]) -> _Search:
    search = _Search(symmetry=False, reason=obstacle(claim.function))
    if not search.reason:
        load_z3()
        from lexground.verification.claims import symbolic

        judge = partial(symbolic.search, claim, sweep.deadline)
        batches = symbolic.batches(claim, sweep.deadline)
        search.add_up(sweep.map(judge, batches, Searched, isolating=claim.module), count)
    return _replayed(claim, search, sweep)


def _replayed(claim: Claim, search: _Search, sweep: Sweep) -> _Search:
    """Withdraw the witness unless it settles the claim again, alone and on plain values."""
    if search.witness is None:
        return search
    late = sweep.with_grace()

    def replay(witness: Case, as_given: bool) -> tuple[Case, tuple[str, ...]]:
        work = partial(_replay, claim, late.deadline, as_given)
        (replayed,) = late.map(work, [witness], isolating=claim.module)
        return replayed  # type: ignore[no-any-return]

    try:
        witness, search.failing_text = replay(search.witness, as_given=False)
        if witness != search.witness:
            replay(witness, as_given=True)
            search.reason = search.reason or "it fails in this order of the set, and not in all"
    except (BrokenCase, Undecided) as error:
        cause = error.cause if isinstance(error, Undecided) else None
        return replace(search, witness=None, complete=False, reason=str(error), cause=cause)
    return replace(search, witness=witness)


def _replay(
    claim: Claim, deadline: Deadline, as_given: bool, witness: Case
) -> tuple[Case, tuple[str, ...]]:
    """Return a witness in the order that settles the claim, and any text that a learner failed."""
    given = witness.arguments(claim)
    arguments = list(given)
    with judging(claim, deadline) as inner:
        settles = verdict(claim, arguments) is claim.existential
    reordered = not claim.existential and any(map(is_not, given, arguments))
    if not settles or (as_given and reordered):
        raise BrokenCase("it gives two verdicts on one case; make it depend on its arguments alone")
    failing_text = tuple(spell_failure(inner.failure)) if inner.failure else ()
    return witness.in_order_of(arguments) if reordered else witness, failing_text


def _outcome(claim: Claim, search: _Search) -> Outcome:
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


def _result(claim: Claim, search: _Search) -> ClaimResult:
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


def _unmet(claim: Claim, search: _Search) -> dict[str, tuple[int, ...]]:
    """Return the sizes in the scope at which no case met the premises, if all was searched."""
    if search.witness or not (search.complete and search.met):
        return {}
    sizes = {
        name: tuple(n for n in getattr(claim.scope, name) if (name, n) not in search.sizes_met)
        for name in ("morphemes", "sentences", "sememes")
        if name in _bounds(claim)
    }
    return {name: missed for name, missed in sizes.items() if missed}


def _reached(claim: Claim, search: _Search) -> dict[str, int] | None:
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
