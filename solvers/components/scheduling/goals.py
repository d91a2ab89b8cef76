"""Taking the knowledge of one system from one goal to the next."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from math import prod
from typing import TypeVar

from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import InvariantError
from lexground.solvers.components.reduction import ReducedPart, Reduction, reduce
from lexground.solvers.components.scheduling.counts import PartCounter
from lexground.solvers.components.scheduling.tight_bounds import PartSearch
from lexground.solvers.system import Goal, Knowledge, prevailing

Value = TypeVar("Value")


def advance(known: Knowledge, goal: Goal, deadline: Deadline) -> Knowledge:
    """Reach each goal in turn up to `goal`, and stop at the first that is out of reach."""
    for stage in list(Goal)[:goal]:
        if not known.reaches(stage):
            try:
                known = _reach(known, stage, deadline)
            except Undecided as stop:
                known = replace(known, cause=stop.cause)
            if not known.reaches(stage):
                break
    return known


def per_part(parts: Sequence[ReducedPart], make: Callable[[ReducedPart], Value]) -> list[Value]:
    """Return what `make` gives for each part, calling it once for parts that are equal."""
    made: dict[object, Value] = {}
    values = []
    for part in parts:
        if (key := (part.system, part.widths)) not in made:
            made[key] = make(part)
        values.append(made[key])
    return values


def _reach(known: Knowledge, stage: Goal, deadline: Deadline) -> Knowledge:
    deadline.check()
    # The points must not depend on how far an earlier attempt got with the bounds.
    # And bounds that one equation implies would only add factors to its series.
    afresh = stage <= Goal.UNIQUENESS or (stage is Goal.COUNT and len(known.system.equations) == 1)
    reduction = reduce(Knowledge.blank(known.system) if afresh else known, deadline)
    if reduction is None:
        return _refuted(known)
    if stage is Goal.COUNT:
        return _counted(known, reduction, deadline)
    searches = per_part(reduction.parts, lambda part: PartSearch(part, deadline))
    tight, cause = False, Cause.TIME
    try:
        if stage is Goal.BOUNDS:
            _tighten(reduction, searches)
            tight = True
        else:
            _search(searches, stage)
    except Undecided as stop:
        cause = stop.cause
    if any(search.count == 0 for search in set(searches)):
        return _refuted(known)
    return replace(_gathered(known, reduction, searches, tight), cause=cause)


def _refuted(known: Knowledge) -> Knowledge:
    if known.points:
        raise InvariantError("a component was refuted although it has a solution")
    return replace(known, tight=True, count=0)


def _search(searches: Sequence[PartSearch], stage: Goal) -> None:
    for search in searches:
        search.find_one()
        if not search.found:
            return
    if stage is Goal.UNIQUENESS and all(len(search.expansions) < 2 for search in searches):
        for search in searches:
            search.find_two()
            if len(search.expansions) > 1:
                return


def _tighten(reduction: Reduction, searches: Sequence[PartSearch]) -> None:
    first_auxiliary = len(reduction.system.upper) - reduction.system.auxiliary
    wanted: dict[PartSearch, set[int]] = {}
    for part, search in zip(reduction.parts, searches, strict=True):
        columns = [k for k, twins in enumerate(part.twins) if min(twins) < first_auxiliary]
        wanted.setdefault(search, set()).update(columns)
    for search, these in wanted.items():
        search.tighten(sorted(these))


def _gathered(
    known: Knowledge, reduction: Reduction, searches: Sequence[PartSearch], tight: bool
) -> Knowledge:
    """Add to the knowledge what the searches of its parts have shown."""
    lower, upper = list(reduction.lower), list(reduction.upper)
    for part, search in zip(reduction.parts, searches, strict=True):
        for j, (low, high) in zip(chain(*part.twins), search.twin_bounds(), strict=True):
            lower[j], upper[j] = lower[j] + low, lower[j] + high
    points = known.points
    if len(points) < 2 and all(search.expansions for search in searches):
        points = tuple(map(reduction.lift, _two_choices(searches)))
    counts = {search: search.count for search in set(searches)}
    floor = prod(max(len(search.found), len(search.expansions)) for search in searches)
    return Knowledge(
        known.system,
        points,
        tuple(map(max, known.lower, lower)),
        tuple(map(min, known.upper, upper)),
        tight or all(search.complete for search in searches),
        max(known.at_least, floor),
        None if None in counts.values() else floor,
    )


def _two_choices(searches: Sequence[PartSearch]) -> Iterator[list[tuple[int, ...]]]:
    """Yield an expansion of each part, and then, if any has a second, the same with that one."""
    first = [search.expansions[0] for search in searches]
    yield first
    for k, search in enumerate(searches):
        if len(search.expansions) > 1:
            yield [*first[:k], search.expansions[1], *first[k + 1 :]]
            return


def _counted(known: Knowledge, reduction: Reduction, deadline: Deadline) -> Knowledge:
    def tally(part: ReducedPart) -> tuple[int, Cause | None]:
        counter = PartCounter(part, deadline)
        try:
            return counter.count(sampling=False).count, None
        except Undecided as stop:
            return counter.at_least, stop.cause

    tallies = per_part(reduction.parts, tally)
    count = prod(number for number, _ in tallies)
    if cause := prevailing(cause for _, cause in tallies):
        return replace(known, at_least=max(known.at_least, count), cause=cause)
    if count < known.at_least:
        raise InvariantError("a component has more solutions than were counted")
    return replace(known, at_least=count, count=count)
