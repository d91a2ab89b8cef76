"""Counting the solutions of one part: a series for one equation, and otherwise a race."""

import random
from collections.abc import Callable, Generator, Iterator, Mapping
from functools import cache, partial
from itertools import chain
from math import prod
from typing import TypeVar

from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.turns import Contender, take_turns
from lexground.solvers.components.counting import generating_function, sampling
from lexground.solvers.components.counting.component_caching import count_by_decomposition
from lexground.solvers.components.counting.counted import MEMORY, Counted, Counting, pick
from lexground.solvers.components.counting.frontier import count_by_frontier
from lexground.solvers.components.counting.join import join
from lexground.solvers.components.propagation import Box
from lexground.solvers.components.reduction import ReducedPart
from lexground.solvers.components.scheduling.race import Race
from lexground.solvers.components.search.depth_first import Query
from lexground.solvers.system import Point

Answer = TypeVar("Answer")

# Up to this deficit in a typical equation, branching soon splits a system. Past it, tables win.
_TIGHT = 2
_LONGEST_TABLE = 10**5


def handicaps_of(box: Box) -> tuple[int, int]:
    """Return the weights on the work of counting this system by tables, and by branching."""
    return (8, 1) if sorted(box.deficit)[len(box.deficit) // 2] <= _TIGHT else (1, 8)


def first_answer(
    handicaps: Mapping[Generator[int, None, Answer | None], int], deadline: Deadline
) -> Answer:
    """Let methods take turns, the work of each weighted by its handicap, until one answers."""

    def steps(method: Generator[int, None, Answer | None]) -> Iterator[int | tuple[Answer]]:
        if (answer := (yield from method)) is not None:
            yield (answer,)

    contenders = [Contender(steps(method), each, 1000 * each) for method, each in handicaps.items()]
    for _, step in take_turns(contenders, deadline):
        if isinstance(step, tuple):
            return step[0]
    raise Undecided("no method can count this component within its budget of memory", Cause.MEMORY)


class PartCounter:
    """Counts a part that has a solution. `at_least` rises meanwhile, and survives a timeout."""

    def __init__(self, part: ReducedPart, deadline: Deadline) -> None:
        self._part, self._deadline = part, deadline
        self.at_least = 1

    def count(self, *, sampling: bool) -> Counted:
        """Return the count, whose `draw` works only if `sampling`. May raise `Undecided`."""
        system = self._part.system
        if not system.equations:
            return Counted(system.upper[0] + 1, lambda rng: (rng.randint(0, system.upper[0]),))
        if len(system.equations) == 1:
            try:
                return self._by_series()
            except Undecided:
                self._deadline.check()
        merged = self._race(sampling)
        return Counted(merged.count, partial(self._expand, merged.draw))

    def _by_series(self) -> Counted:
        """A column with a negative coefficient is counted down from its upper bound."""
        [(columns, coefficients, total)] = self._part.system.equations
        by_column = dict(zip(columns, coefficients, strict=True))
        signed = [(by_column[k], u) for k, widths in enumerate(self._part.widths) for u in widths]
        terms = [(abs(a), u) for a, u in signed]
        total -= sum([a * u for a, u in signed if a < 0])

        def draw(rng: random.Random) -> Point:
            values = sampling.draw(terms, total, rng, self._deadline)
            return tuple([x if a > 0 else u - x for x, (a, u) in zip(values, signed, strict=True)])

        return Counted(generating_function.ways(terms, total, self._deadline), draw)

    def _race(self, sampling: bool) -> Counted:
        """Let the methods take turns, the work of each weighted by a handicap for this shape."""
        part, deadline = self._part, self._deadline
        handicaps = {self._by_listing(): 16}
        twinned = {k: part.system.upper[k] for k, widths in enumerate(part.widths) if widths[1:]}
        if max(twinned.values(), default=0) <= _LONGEST_TABLE:
            ways = {
                k: generating_function.series([(1, u) for u in part.widths[k]], most + 1, deadline)
                for k, most in twinned.items()
            }
            box = Box(part.system, deadline)
            if joined := join(box, ways):
                return joined.counted
            for_tables, for_branching = handicaps_of(box)
            handicaps[count_by_frontier(box, ways, sampling)] = for_tables
            if len(box.deficit) > 1:
                handicaps[count_by_decomposition(box, ways)] = for_branching
        return first_answer(handicaps, deadline)

    def _by_listing(self) -> Counting:
        part, deadline = self._part, self._deadline

        @cache
        def splits(k: int, value: int) -> int:
            return generating_function.ways([(1, u) for u in part.widths[k]], value, deadline)

        twinned = [k for k, widths in enumerate(part.widths) if widths[1:]]
        points, weights, count = [], [], 0
        for step in Race(part.system, deadline).steps(Query.whole(part.system)):
            if isinstance(step, int):
                yield step
                continue
            points.append(step)
            weights.append(prod([splits(k, step[k]) for k in twinned]))
            self.at_least = count = count + weights[-1]
            yield len(step) // 8
            if len(points) * (200 + 16 * len(step)) > MEMORY:
                return None
        return Counted(count, lambda rng: points[pick(weights, rng)])

    def _expand(self, draw: Callable[[random.Random], Point], rng: random.Random) -> Point:
        sums = zip(self._part.widths, draw(rng), strict=True)
        splits = [sampling.draw([(1, u) for u in us], x, rng, self._deadline) for us, x in sums]
        return tuple(chain(*splits))
