"""One case of a claim as counts, and what a search of some cases reports."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.runtime.deadline import Deadline, Undecided
from lexground.runtime.scripts import describe, file_of
from lexground.verification.claims.claim import Claim, InnerBounds, OrderMatters
from lexground.verification.claims.quantifiers import judging
from lexground.verification.claims.things import (
    SentenceList,
    SentenceSet,
    Text,
    morpheme_names,
    sememe_names,
)

Counts = Sequence[int]

# Cases are ordered by morphemes, sentences, sememes, sentence tokens, then meaning tokens.
Size = list[int]


class Case(NamedTuple):
    """The counts of a claim's arguments.

    `groups` has the sentences of each parameter that holds any. `meanings` has a row for each
    morpheme of each map, and then one for each meaning of each datum.
    """

    morphemes: int
    sememes: int
    groups: Sequence[Sequence[Counts]]
    meanings: Sequence[Counts]

    @property
    def size(self) -> Size:
        sentences = [sentence for group in self.groups for sentence in group]
        tokens = [sum(map(sum, rows)) for rows in (sentences, self.meanings)]
        return [self.morphemes, len(sentences), self.sememes, *tokens]

    def in_order_of(self, arguments: Sequence[Any]) -> "Case":
        """Return the same case, with its sets in the order that they have among the arguments."""
        names = morpheme_names(self.morphemes)
        holders = (thing for thing in arguments if not isinstance(thing, MeaningMap))
        groups = [
            [[s[w] for w in names] for s in thing] if isinstance(thing, SentenceSet) else group
            for thing, group in zip(holders, self.groups, strict=True)
        ]
        return self._replace(groups=groups)

    def arguments(self, claim: Claim) -> list[Any]:
        groups = [list(map(sentence_of, map(tuple, group))) for group in self.groups]
        meanings = list(map(meaning_of, map(tuple, self.meanings)))
        return assemble(claim, morpheme_names(self.morphemes), groups, meanings)


@dataclass
class Searched:
    """What a search of some cases found. No case that comes later is smaller than `floor`.

    All the cases have the same `sizes`. `inner` and `texts` have the bounds of the searches that
    the claim made itself, and `trusting` says that one took a `state()` on trust.
    `witness` is a counterexample or an example. `fault` says why the search
    cannot go on.
    """

    floor: Size
    sizes: list[tuple[str, int]]
    cases: int = 0
    met: int = 0
    inner: list[InnerBounds] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    trusting: bool = False
    witness: Case | None = None
    fault: str | None = None
    asymmetric: bool = False


class BrokenCase(Exception):
    """A claim cannot be judged on some case. The message says why."""


@contextmanager
def recording(
    claim: Claim, floor: Size, sizes: list[tuple[str, int]], deadline: Deadline
) -> Iterator[Searched]:
    """Yield the record of a batch, which then takes in its inner searches and any `BrokenCase`."""
    searched = Searched(floor, sizes)
    with judging(claim, deadline) as inner:
        try:
            yield searched
        except BrokenCase as fault:
            searched.fault = str(fault)
    searched.inner, searched.texts = sorted(inner.maps), sorted(inner.texts)
    searched.trusting = inner.trusting
    if inner.stopped and not searched.fault:
        searched.witness, searched.fault = None, f"an inner search gave no answer: {inner.stopped}"
    if inner.mistakes and not searched.fault:
        searched.witness, searched.fault = None, raised(inner.mistakes[0], claim)


@lru_cache(maxsize=2**16)
def sentence_of(counts: tuple[int, ...]) -> Multiset:
    return Multiset(dict(zip(morpheme_names(len(counts)), counts, strict=True)))


@lru_cache(maxsize=2**16)
def meaning_of(counts: tuple[int, ...]) -> Multiset:
    return Multiset(dict(zip(sememe_names(len(counts)), counts, strict=True)))


def argument_columns(
    claim: Claim,
    morphemes: tuple[str, ...],
    groups: Sequence[Sequence[list[Multiset]]],
    meanings: Sequence[Multiset],
    make_map: Callable[[dict[str, Multiset]], MeaningMap] = MeaningMap,
    in_order: bool = False,
) -> list[Iterable[Any]]:
    """Return each parameter's value in several cases, which differ only in their sentences.

    `groups[i]` has the sentences of the ith parameter that holds any, case by case. Going by
    columns keeps Python's loop out of the work that is done for each case. If `in_order`, each
    set is known to be listed as its `sorted()` would list it.
    """
    cases = len(groups[0]) if groups else 1
    sentences, of_maps, used = iter(groups), iter(meanings), claim.maps * len(morphemes)
    columns: list[Iterable[Any]] = []
    for kind in claim.parameters.values():
        if kind is MeaningMap:
            columns.append(repeat(make_map(dict(zip(morphemes, of_maps, strict=False))), cases))
            continue
        column = next(sentences)
        if kind is SentenceSet:
            known = morphemes if len(groups) == 1 else None
            columns.append(map(SentenceSet.of_distinct, column, repeat(known), repeat(in_order)))
        elif kind is SentenceList:
            columns.append(map(SentenceList, column))
        elif issubclass(kind, Text):
            each = claim.meanings_each(kind)
            columns.append(map(kind.dealt, column, repeat(meanings[used:]), repeat(each)))
            used += each * len(column[0])
        else:
            columns.append(group[0] for group in column)
    return columns


def assemble(
    claim: Claim,
    morphemes: tuple[str, ...],
    groups: Iterable[list[Multiset]],
    meanings: Sequence[Multiset],
    make_map: Callable[[dict[str, Multiset]], MeaningMap] = MeaningMap,
) -> list[Any]:
    """Return a claim's arguments, from bags laid out as in a `Case`."""
    columns = argument_columns(claim, morphemes, [[g] for g in groups], meanings, make_map)
    return [next(iter(column)) for column in columns]


def verdict(claim: Claim, arguments: list[Any]) -> bool | None:
    """Judge a case of plain values. Whatever the claim raises becomes a `BrokenCase`."""
    try:
        return claim.judge(arguments)
    except Undecided:
        raise
    except (Exception, SystemExit) as error:
        case = "; ".join(map("{} = {}".format, claim.parameters, arguments))
        reason = str(error) if isinstance(error, OrderMatters) else raised(error, claim)
        raise BrokenCase(f"{reason}, on {case}" if case else reason) from error


def raised(error: BaseException, claim: Claim) -> str:
    """Say what a claim raised, and at which line of its file."""
    code = claim.function.__code__
    return describe(error, file_of(code, claim.function.__globals__), code.co_firstlineno)


def renamed(claim: Claim, case: Case, rng: random.Random) -> Case:
    """Return the case under a random renaming."""
    morphemes, sememes = (rng.sample(range(n), n) for n in (case.morphemes, case.sememes))
    groups = [[[sentence[w] for w in morphemes] for sentence in group] for group in case.groups]
    for kind, group in zip(claim.sentence_kinds, groups, strict=True):
        if kind is SentenceSet:
            # The order in which the search would list this set.
            group.sort(key=lambda sentence: (-sum(sentence), sentence), reverse=True)
    mapped = claim.maps * case.morphemes
    order = [start + w for start in range(0, mapped, case.morphemes) for w in morphemes]
    rows = [*map(case.meanings.__getitem__, order), *case.meanings[mapped:]]
    return case._replace(groups=groups, meanings=[[row[z] for z in sememes] for row in rows])
