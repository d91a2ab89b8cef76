"""`solve`: which meaning maps fit a corpus?"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice
from typing import Any, TypedDict, Unpack, overload

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Known, Lexicon, Prior
from lexground.formal.meaning_map import BagLike, MeaningMap
from lexground.formal.multiset import written
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import COUNT, HIDDEN, Result, Row, digits
from lexground.solvers.equivalence import Conflict, EquivalenceClass, Status
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.shares import Shares, shares_of
from lexground.solvers.system import prevailing
from lexground.verification.coverage import covered, partial_morphemes, unanswered
from lexground.verification.slack.nearly_best import BestMap, refuse_beside_slack
from lexground.verification.slack.solve import SlackSolution, solve_with_slack

# Samples and shares count the maps again, which takes as long as the first count did.
_BEFORE_RECOUNTING = 0.5
# A count that cannot finish must leave time for listing, which is quick.
_BEFORE_LISTING = 0.8


@dataclass(frozen=True)
class Solution(Result):
    """The S-equivalence class of a corpus.

    `count`, iteration and `in` concern the maps that fit on every sememe, so a conflict leaves
    none. `lexicon`, `additive_count`, `at_least`, `maps`, `samples` and `shares` answer for the
    additive sememes, which make up the share `covered` of the sememe tokens. `partial_morphemes`
    occur with some other sememe, so their entries may be only a part of their meanings.
    `complete` is false if anything that was asked for is undecided, and `cause` then says why.
    """

    status: Status
    count: int | None = field(repr=False, metadata=COUNT)
    additive_count: int | None = field(repr=False, metadata=COUNT)
    at_least: int = field(repr=False, metadata=COUNT)
    tight: bool
    complete: bool
    cause: Cause | None
    covered: float
    lexicon: Lexicon
    partial_morphemes: tuple[str, ...] = field(repr=False)
    conflicts: tuple[Conflict, ...]
    additive_sememes: tuple[str, ...] = field(repr=False)
    undecided_sememes: tuple[str, ...]
    ignored_sememes: tuple[str, ...]
    assume: tuple[str, ...]
    maps: tuple[MeaningMap, ...] = field(repr=False)
    samples: tuple[MeaningMap, ...] = field(repr=False)
    shares: Shares | None = field(repr=False, metadata=HIDDEN)
    factored: EquivalenceClass = field(repr=False, compare=False, metadata=HIDDEN)

    def __iter__(self) -> Iterator[MeaningMap]:
        """Yield every map that fits, lazily and with no time limit."""
        return iter(()) if self.conflicts else self.factored.maps(Deadline())

    def __contains__(self, mu: Mapping[str, BagLike]) -> bool:
        return not self.conflicts and mu in self.factored

    def to_json(self) -> dict[str, Any]:
        """Return what `--json` prints, in which every share is "p/q", however long p and q are."""
        rows = (self.shares or {}).items()
        shares = {w: {z: _ratio(share) for z, share in row.items()} for w, row in rows}
        return {**super().to_json(), "shares": None if self.shares is None else shares}

    def rows(self) -> list[Row]:
        """Return a row for each morpheme. `?` stands for sememes that are set aside."""
        rows: list[Row] = [
            {
                "morpheme": w,
                "necessary": written(e.necessary, e.partial and not e.necessary),
                "possible": written(e.possible, e.partial),
                "fixed": e.fixed,
            }
            for w, e in self.lexicon.items()
        ]
        if self.shares is not None:
            for row, (w, shares) in zip(rows, self.shares.items(), strict=True):
                parts = [f"{z} {_ratio(share)}" for z, share in shares.items()]
                row["shares"] = ", ".join([*parts, "?"] if w in self.lexicon.partial else parts)
        return rows


def _ratio(share: Fraction) -> str:
    return f"{digits(share.numerator)}/{digits(share.denominator)}"


class _Options(TypedDict, total=False):
    known: Known | None
    assume: Iterable[str]
    list: int
    sample: int
    shares: bool
    backend: str
    timeout: float | None
    seed: int


@overload
def solve(corpus: Corpus, *, slack: None = None, **options: Unpack[_Options]) -> Solution: ...


@overload
def solve(corpus: Corpus, *, slack: int, **options: Unpack[_Options]) -> SlackSolution: ...


def solve(
    corpus: Corpus,
    *,
    slack: int | None = None,
    known: Known | None = None,
    assume: Iterable[str] = (),
    list: int = 0,
    sample: int = 0,
    shares: bool = False,
    backend: str = "default",
    timeout: float | None = DEFAULT_TIMEOUT,
    seed: int = 0,
) -> Solution | SlackSolution:
    """Find every map μ with μ*(s) = m for each datum ⟨s, m⟩: the solutions of A X = B over ℕ.

    `list` asks for the first so many maps, and `sample` for so many exactly uniform draws.
    `shares` asks for the exact share of the maps in which each morpheme has each sememe.

    With `slack`, the class is every map whose cost is at most that much above the least, and each
    morpheme gets its margin. Of the other options, only `known` and `timeout` then apply.
    """
    corpus.require_meanings("solve")
    if min(list, sample) < 0:
        raise InputError("list and sample must be 0 or more")
    prior, deadline = Prior.of(known, assume), Deadline.after(timeout)
    if slack is not None:
        exact = {"--list": list, "--sample": sample, "--shares": shares}
        refuse_beside_slack({**exact, "--backend": backend != "default"})
        return solve_with_slack(BestMap(corpus, slack, prior, deadline), deadline)
    fraction = _BEFORE_RECOUNTING if sample or shares else _BEFORE_LISTING if list else 1
    found = equivalence_class(corpus, deadline.share(fraction), prior=prior, backend=backend)
    list, sample = (0, 0) if found.vacuous else (list, sample)
    causes: set[Cause] = set()
    maps = _collected(islice(found.maps(deadline), list), causes)
    samples = _collected(islice(found.sample(sample, seed, deadline), sample), causes)
    counted = None
    if shares:
        try:
            counted = shares_of(found, deadline)
        except Undecided as error:
            causes.add(error.cause)
    proved = found.tight and found.additive_count is not None
    if not (proved and all(conflict.minimal for conflict in found.conflicts)):
        causes.add(found.cause or Cause.TIME)
    cause, aside = prevailing(sorted(causes)), unanswered(found)
    partial = partial_morphemes(corpus, aside)
    return Solution(
        status=found.status,
        count=found.count,
        additive_count=found.additive_count,
        at_least=found.at_least,
        tight=found.tight,
        complete=cause is None,
        cause=cause,
        covered=covered(corpus, aside),
        lexicon=replace(found.lexicon, partial=frozenset(partial)),
        partial_morphemes=partial,
        conflicts=found.conflicts,
        additive_sememes=found.additive,
        undecided_sememes=found.undecided,
        ignored_sememes=corpus.ignored,
        assume=tuple(sorted(prior.assume)),
        maps=maps,
        samples=samples,
        shares=counted,
        factored=found,
    )


def _collected(maps: Iterable[MeaningMap], causes: set[Cause]) -> tuple[MeaningMap, ...]:
    """Return the maps that can be had. If that is not all of them, add the reason to `causes`."""
    found = []
    try:
        for mu in maps:
            found.append(mu)
    except Undecided as error:
        causes.add(error.cause)
    return tuple(found)
