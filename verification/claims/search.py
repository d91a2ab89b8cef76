"""Searching a claim's scope: choose the engine, add up what it searched, replay its witness."""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from io import IOBase
from operator import is_not

from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.sweep import Sweep
from lexground.solvers.calls import load_z3
from lexground.verification.claims import exhaustive
from lexground.verification.claims.case import BrokenCase, Case, Searched, Size, verdict
from lexground.verification.claims.claim import Claim, InnerBounds
from lexground.verification.claims.quantifiers import judging
from lexground.verification.claims.rewriting import rewrite
from lexground.verification.claims.tracing_obstacles import obstacle
from lexground.verification.crosscheck.snapshot import Snapshot
from lexground.verification.crosscheck.wording import spell_failure

# Once a witness is in hand, this many cases more may go into showing that none is smaller.
_CASES_FOR_SMALLEST = 200_000


@dataclass
class ClaimSearch:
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


def search_scope(
    claim: Claim, sweep: Sweep, seed: int, count: Callable[[int], None], most: float = math.inf
) -> ClaimSearch:
    """Search a claim's scope, or give up after about `most` cases."""
    if flaw := claim.flaw or _spent_on_use(claim):
        return ClaimSearch(symmetry=False, reason=flaw)
    if claim.module:
        claim = replace(claim, rewritten=rewrite(claim.function))
    if claim.symbolic:
        return _symbolically(claim, sweep, count, most)
    return _exhaustively(claim, sweep, seed, count, most)


def _spent_on_use(claim: Claim) -> str | None:
    """Say so if the claim can reach an iterator, which its first case would use up."""
    for value, name in Snapshot(claim.function).reached if claim.parameters else ():
        if isinstance(value, Iterator) and not isinstance(value, IOBase):
            return f"{name} is an iterator, which one case would use up; make it a list"
    return None


def _exhaustively(
    claim: Claim, sweep: Sweep, seed: int, count: Callable[[int], None], most: float
) -> ClaimSearch:
    """Search up to renaming, which refutes soonest, and then under every naming."""

    def run(symmetry: bool, most: float = most) -> ClaimSearch:
        search = ClaimSearch(symmetry)
        judge = partial(exhaustive.search, claim, symmetry, seed, sweep.deadline)
        batches = exhaustive.batches(claim, symmetry, sweep.deadline)
        search.add_up(sweep.map(judge, batches, Searched, isolating=claim.module), count, most)
        return _replayed(claim, search, sweep)

    search = run(claim.scope.symmetry and bool(claim.parameters))
    if search.asymmetric:
        return _reconciled(search, run(False))
    if not (search.symmetry and search.complete) or claim.scope.vouched:
        return search
    return _reconciled(search, run(False, _CASES_FOR_SMALLEST if search.witness else most))


def _reconciled(search: ClaimSearch, every: ClaimSearch) -> ClaimSearch:
    """Return the search up to renaming if that of `every` naming bears it out."""

    def answer(search: ClaimSearch) -> tuple[bool, object]:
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


def _symbolically(
    claim: Claim, sweep: Sweep, count: Callable[[int], None], most: float
) -> ClaimSearch:
    search = ClaimSearch(symmetry=False, reason=obstacle(claim.function))
    if not search.reason:
        load_z3()
        from lexground.verification.claims import symbolic

        judge = partial(symbolic.search, claim, sweep.deadline)
        batches = symbolic.batches(claim, sweep.deadline)
        search.add_up(sweep.map(judge, batches, Searched, isolating=claim.module), count, most)
    return _replayed(claim, search, sweep)


def _replayed(claim: Claim, search: ClaimSearch, sweep: Sweep) -> ClaimSearch:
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
