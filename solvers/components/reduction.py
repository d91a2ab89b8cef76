"""A system reduced to independent parts: propagate, drop what is fixed, split, merge twins."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import gcd
from typing import NamedTuple

from lexground.runtime.deadline import Deadline
from lexground.solvers.components.listing import lazy_product
from lexground.solvers.components.propagation import Box
from lexground.solvers.sparse import connected_groups
from lexground.solvers.system import Equation, Knowledge, Point, System, without_collection


class ReducedPart(NamedTuple):
    """A connected system, whose column k is the sum of the columns `twins[k]` of the whole.

    Twins have the same coefficients in every equation. Each counts from its lower bound, and can
    rise above it by its entry in `widths[k]`. An *expansion* gives each twin its rise.
    """

    system: System
    twins: tuple[tuple[int, ...], ...]
    widths: tuple[tuple[int, ...], ...]

    def expansions(self, point: Point) -> Iterator[Point]:
        """Yield each way to divide a solution of the part among the twins."""
        twinned = [k for k, widths in enumerate(self.widths) if len(widths) > 1]
        if not twinned:
            yield point
            return
        rises: list[Point] = [(x,) for x in point]
        for splits in lazy_product([_splits(self.widths[k], point[k]) for k in twinned]):
            for k, split in zip(twinned, splits, strict=True):
                rises[k] = split
            yield tuple(chain.from_iterable(rises))

    def is_divisible(self, point: Point) -> bool:
        """Say whether a solution of the part has more than one expansion."""
        return any(
            len(us) > 1 and 0 < x < sum(us) for us, x in zip(self.widths, point, strict=True)
        )


class Reduction(NamedTuple):
    """The solutions are `lower` plus an expansion of each part. None exceeds `upper`."""

    system: System
    lower: Point
    upper: Point
    parts: Sequence[ReducedPart]

    def lift(self, expansions: Sequence[Point]) -> Point:
        """Return the checked solution that has these expansions of the parts."""
        point = list(self.lower)
        for part, rises in zip(self.parts, expansions, strict=True):
            for j, rise in zip(chain.from_iterable(part.twins), rises, strict=True):
                point[j] += rise
        return self.system.checked(tuple(point))


@without_collection()
def reduce(known: Knowledge, deadline: Deadline) -> Reduction | None:
    """Reduce a system within its known bounds, small parts first. None means no solution."""
    box = Box(known.system, deadline)
    if not box.enter(known.lower, known.upper):
        return None
    parts = []
    for columns in connected_groups(
        range(len(box.upper)),
        lambda j: [e for e, _ in box.occurrences[j]],
        lambda e: known.system.equations[e].columns,
        lambda j: box.lower[j] < box.upper[j],
    ):
        deadline.check()
        if (part := _part(box, columns)) is None:
            return None
        parts.append(part)
    parts.sort(key=lambda part: len(part.twins))
    return Reduction(known.system, tuple(box.lower), tuple(box.upper), parts)


def _part(box: Box, columns: list[int]) -> ReducedPart | None:
    classes: dict[tuple[tuple[int, int], ...], list[int]] = {}
    for j in columns:
        classes.setdefault(tuple(box.occurrences[j]), []).append(j)
    lower, upper = box.lower, box.upper
    widths = tuple(tuple([upper[j] - lower[j] for j in twins]) for twins in classes.values())
    terms: dict[int, dict[int, int]] = {}
    for k, entries in enumerate(classes):
        for e, a in entries:
            terms.setdefault(e, {})[k] = a
    most = list(map(sum, widths))
    equations = []
    for e, row in terms.items():
        total = box.deficit[e] + sum([a * sum(widths[k]) for k, a in row.items() if a < 0])
        divisor = gcd(*row.values())
        if total % divisor:
            return None
        for k, a in row.items():
            most[k] = min(most[k], (box.deficit[e] if a > 0 else box.excess[e]) // abs(a))
        coefficients = tuple([a // divisor for a in row.values()])
        equations.append(Equation(tuple(row), coefficients, total // divisor))
    system = System(tuple(dict.fromkeys(equations)), tuple(most))
    return ReducedPart(system, tuple(map(tuple, classes.values())), widths)


def _splits(widths: Sequence[int], total: int) -> Iterator[Point]:
    """Yield the x with 0 <= x <= widths that sum to `total`, in descending order."""
    split = [0] * len(widths)
    start, rest = 0, total
    while True:
        for k in range(start, len(widths)):
            split[k] = min(widths[k], rest)
            rest -= split[k]
        yield tuple(split)
        # Take one from the last entry that has it and has space after it; then refill.
        space = 0
        for k in reversed(range(len(widths))):
            if split[k] and space:
                break
            space += widths[k] - split[k]
            rest += split[k]
        else:
            return
        split[k] -= 1
        start, rest = k + 1, rest + 1
