"""The questions that can be put to a system. Tiny systems are listed, and the others reduced."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from lexground.runtime.deadline import Deadline, Undecided
from lexground.runtime.errors import InvariantError
from lexground.solvers.components.listing import every_solution, extremes, is_tiny, lazy_product
from lexground.solvers.components.reduction import ReducedPart, reduce
from lexground.solvers.components.scheduling.counts import PartCounter
from lexground.solvers.components.scheduling.goals import advance, per_part
from lexground.solvers.components.scheduling.race import Race
from lexground.solvers.components.scheduling.time_sharing import schedule
from lexground.solvers.components.search.depth_first import Query
from lexground.solvers.system import Goal, Knowledge, Point, System


def find(system: System, deadline: Deadline) -> Point | None:
    """Return a checked solution, or None if there is provably none. May raise `Undecided`."""
    return next(points(system, deadline), None)


def points(system: System, deadline: Deadline) -> Iterator[Point]:
    """Yield each solution once, lazily and in a fixed order. May raise `Undecided`."""
    deadline.check()
    if is_tiny(system):
        yield from map(system.checked, every_solution(system))
    elif reduction := reduce(Knowledge.blank(system), deadline):
        for expansions in lazy_product([_expansions(part, deadline) for part in reduction.parts]):
            deadline.check()
            yield reduction.lift(expansions)


def _expansions(part: ReducedPart, deadline: Deadline) -> Iterator[Point]:
    if is_tiny(part.system):
        found = every_solution(part.system)
    else:
        found = Race(part.system, deadline).points(Query.whole(part.system))
    return chain.from_iterable(map(part.expansions, found))


def sampler(system: System, deadline: Deadline) -> Callable[[random.Random], Point]:
    """Return a function that draws exactly uniformly from a system that has solutions.

    Preparing it counts them. Both that and a draw may raise `Undecided` at this deadline.
    """
    if is_tiny(system):
        found = list(points(system, deadline))
        return lambda rng: rng.choice(found)
    # Tight bounds often split a system that could not be counted whole.
    known = advance(Knowledge.blank(system), Goal.BOUNDS, deadline)
    deadline.check()
    if not known.points or not (reduction := reduce(known, deadline)):
        raise InvariantError("a component without solutions was asked for a sample")
    tallies = per_part(
        reduction.parts, lambda part: PartCounter(part, deadline).count(sampling=True)
    )
    return lambda rng: reduction.lift([tally.draw(rng) for tally in tallies])


def count(system: System, deadline: Deadline) -> int:
    """Return the number of solutions. May raise `Undecided`."""
    [known] = solve([Knowledge.blank(system)], Goal.COUNT, deadline)
    if known.count is None:
        raise Undecided(known.cause.advice, known.cause)
    return known.count


def solve(known: Sequence[Knowledge], goal: Goal, deadline: Deadline) -> list[Knowledge]:
    """Advance the knowledge of each system to the goal, or as far as time and memory allow."""
    knowledge, larger = list(known), []
    for i, one in enumerate(known):
        if one.count is not None and one.reaches(goal):
            continue
        if is_tiny(one.system) and not deadline.expired:
            knowledge[i] = _listed(one.system)
        elif not one.reaches(goal):
            larger.append(i)
    for i, one in zip(larger, schedule([known[i] for i in larger], goal, deadline), strict=True):
        knowledge[i] = one
    return knowledge


def _listed(system: System) -> Knowledge:
    found = list(every_solution(system))
    if not found:
        return Knowledge(system, (), (0,) * len(system.upper), system.upper, True, 0, 0)
    lower, upper = extremes(found)
    checked = tuple(map(system.checked, found[:2]))
    return Knowledge(system, checked, lower, upper, True, len(found), len(found))
