"""Premises and searches inside a claim. Searches take its bounds, and are noted for its report."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from types import FrameType
from typing import Any, Generic, TypeVar

from lexground.formal.corpus import Datum
from lexground.formal.learners import algorithm2, partitions
from lexground.formal.meaning_map import BagLike, MeaningMap
from lexground.formal.multiset import Multiset
from lexground.runtime.deadline import Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.verification.claims.claim import Claim, InnerBounds, Unmet, truth
from lexground.verification.claims.rewriting import install
from lexground.verification.claims.strict import Mistake, made
from lexground.verification.claims.things import sememe_names
from lexground.verification.crosscheck.every_text import decide
from lexground.verification.crosscheck.every_text.alphabet import Bounds
from lexground.verification.crosscheck.failure import CRASH, STATE, Failure
from lexground.verification.learning.lookup import LearnerLike

Item = TypeVar("Item")


@dataclass
class InnerSearches:
    """What a claim searched for itself: `maps` and `meanings`, and `texts` of every length.

    `failure` is the last text on which a learner went wrong. A search was `trusting` if it took a
    learner's `state()` on trust. `stopped` is what ended one without an answer. `mistakes` has
    the first that the claim made, whether or not it caught it.
    """

    maps: set[InnerBounds] = field(default_factory=set)
    texts: set[str] = field(default_factory=set)
    failure: Failure | None = None
    trusting: bool = False
    stopped: Exception | None = None
    mistakes: list[Mistake] = field(default_factory=list)


_judging: ContextVar[tuple[Claim | None, Deadline, InnerSearches]] = ContextVar("judging")


@contextmanager
def judging(claim: Claim | None, deadline: Deadline) -> Iterator[InnerSearches]:
    """Let inner searches take this claim's bounds, and yield the notes that they make."""
    if claim and claim.rewritten is not None:
        install(claim.function, claim.rewritten)
    token = _judging.set((claim, deadline, notes := InnerSearches()))
    noting = made.set(notes.mistakes)
    try:
        yield notes
    finally:
        made.reset(noting)
        _judging.reset(token)


def _context() -> tuple[Claim | None, Deadline, InnerSearches]:
    return _judging.get(None) or (None, Deadline(), InnerSearches())


class Repeatable(Generic[Item]):
    """A set whose items are made lazily, and afresh each time that they are gone through."""

    def __init__(self, items: Callable[[], Iterator[Item]]) -> None:
        self._items = items

    def __iter__(self) -> Iterator[Item]:
        return self._items()

    def __bool__(self) -> bool:
        return any(True for _ in self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Repeatable | Set):
            raise TypeError(
                f"a set of maps cannot be compared with a {type(other).__name__}; "
                "compare it with a set, or make it a list"
            )
        return frozenset(self) == frozenset(other)

    def __hash__(self) -> int:
        return hash(frozenset(self))


class _InnerMap(MeaningMap):
    __slots__ = ()


class _InnerMeaning(Multiset):
    __slots__ = ()


def assume(premise: object) -> None:
    """State a premise: a case in which it is false is neither for nor against the claim."""
    if premise is True or truth(premise, "assume was given"):
        return
    claim, _, notes = _context()
    if (
        claim
        and (notes.maps or claim.listed)
        and (name := _inner_variable(sys._getframe(1), claim))
    ):
        raise InputError(
            f"assume() would drop the whole case, and not just {name}, which comes from an inner "
            "search; choose among those with `if`, or make it a parameter of the claim"
        )
    raise Unmet


def _inner_variable(frame: FrameType | None, claim: Claim) -> str | None:
    """Name a variable of the claim, or of a function that it is in, that an inner search gave."""
    while frame:
        for name, value in frame.f_locals.items():
            if type(value) in (_InnerMap, _InnerMeaning):
                return name
        frame = None if frame.f_code is claim.function.__code__ else frame.f_back
    return None


def hypotheses(datum: Datum) -> Repeatable[MeaningMap]:
    """Return H: each map on the sentence's morphemes that gives it a meaning the datum allows."""
    return Repeatable(partial(partitions.hypotheses, datum))


def joins(lex: Iterable[MeaningMap], H: Iterable[MeaningMap]) -> Repeatable[MeaningMap]:
    """Return T: h ∨ g for each h in Lex and g in H that agree. Each set has a single domain."""
    return Repeatable(partial(algorithm2.joins, list(lex), list(H)))


def meanings(*, sememes: int | None = None, multiplicity: int | None = None) -> list[Multiset]:
    """Return every meaning with at most `multiplicity` copies of each of `sememes` sememes.

    Inside a claim, a bound that is left out is the claim's own. Outside one, it is 1.
    """
    claim, _, notes = _context()
    scope = claim and claim.scope
    if sememes is None:
        sememes = scope.sememes[-1] if scope else 1
    if multiplicity is None:
        multiplicity = scope.multiplicity if scope else 1
    if multiplicity is None or not isinstance(multiplicity, int):
        raise InputError(
            "maps() and meanings() cannot list meanings of any size; "
            "give them multiplicity=N, or make the map a parameter of the claim"
        )
    notes.maps.add((int(sememes), int(multiplicity)))
    names = sememe_names(sememes)
    counts = product(range(multiplicity + 1), repeat=sememes)
    return [_InnerMeaning(dict(zip(names, row, strict=True))) for row in counts]


def maps(
    morphemes: Iterable[str], *, sememes: int | None = None, multiplicity: int | None = None
) -> Repeatable[MeaningMap]:
    """Return every map from `morphemes` to those `meanings`, for a quantifier inside a claim."""
    options = [Multiset(m) for m in meanings(sememes=sememes, multiplicity=multiplicity)]
    return Repeatable(partial(_maps, tuple(morphemes), options))


def _maps(words: tuple[str, ...], options: list[Multiset]) -> Iterator[MeaningMap]:
    for row in product(options, repeat=len(words)):
        yield _InnerMap(dict(zip(words, row, strict=True)))


def on_every_text(
    learner: LearnerLike,
    property: str = "exact",
    *,
    recurring: bool = True,
    scene: bool = False,
    trust_state: bool = False,
) -> bool:
    """Say whether a learner has one of `crosscheck`'s properties on texts of every length.

    Each datum keeps to the bounds that the claim states, and otherwise to those of
    `crosscheck --every-text`. Without `recurring`, a datum need occur only once. With
    `trust_state`, the learner's `state()` is taken on trust, and the claim at best `holds`.
    """
    claim, deadline, notes = _context()
    given: dict[str, Any] = {}
    for name in ("morphemes", "sememes", "length", "multiplicity", "candidates"):
        if claim and name in claim.options:
            if (bound := getattr(claim.scope, name)) is None:
                raise InputError(f"on_every_text needs a bound on {name}; give the claim one")
            given[name] = bound[-1] if isinstance(bound, range) else bound
    if claim:
        length = claim.scope.length if "length" in given else None
        given |= {"repeats": claim.scope.repeats, "shortest": length[0] if length else 1}
    bounds = Bounds(**given, scene=scene)
    recur = ", whose data all recur for ever" if recurring and property == "convergent" else ""
    notes.texts.add(f"texts of any length over {bounds}{recur}")
    search = partial(decide.every_text, learner, property, bounds, recurring=recurring)
    return _holds(partial(search, trust_state=trust_state, deadline=deadline), notes)


def identifies(
    learner: LearnerLike,
    language: Iterable[Datum],
    mu: Mapping[str, BagLike] | None = None,
    *,
    trust_state: bool = False,
) -> bool:
    """Say whether a learner converges on every text in which all these data recur for ever.

    It must settle on `mu` or, without one, on each meaning that the data fix.
    """
    _, deadline, notes = _context()
    notes.texts.add("every endless text in which each datum of the language recurs")
    search = partial(decide.identifies, learner, language, mu)
    return _holds(partial(search, trust_state=trust_state, deadline=deadline), notes)


def _holds(search: Callable[[], decide.EveryText], notes: InnerSearches) -> bool:
    try:
        found = search()
        if found.cause:
            covered = (
                f"texts of up to {found.covered} data are covered, but " if found.covered else ""
            )
            raise Undecided(covered + found.obstacle(), found.cause)
        if found.failure and found.failure.property in (CRASH, STATE):
            # Such a learner neither has the property nor lacks it.
            raise InputError(f"the learner {found.failure.reason}")
    except (Undecided, InputError) as error:
        # The claim may catch this, and must not then pass as if the search had ended.
        notes.stopped = error
        raise
    if found.trusted:
        notes.trusting = True
        notes.texts.add("trusting that the learner's state() leaves nothing out")
    notes.failure = found.failure
    return found.outcome != "refuted"
