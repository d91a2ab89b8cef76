"""Searches that take turns, so that a hard one starves no other (Gomes and Selman 2001)."""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from lexground.runtime.deadline import Deadline

Found = TypeVar("Found")


@dataclass(eq=False)
class Contender(Generic[Found]):
    """A search that yields what it finds and, in between, the work that it has done.

    Each unit of work is `charged` at its `handicap`.
    """

    steps: Iterator[int | Found]
    handicap: int = 1
    charged: int = 0


def take_turns(
    contenders: Iterable[Contender[Found]], deadline: Deadline
) -> Iterator[tuple[Contender[Found], int | Found | None]]:
    """Advance whichever has been charged least, and yield its step, or None when it ends.

    The caller may change that one's charge before going on. May raise `Undecided`.
    """
    queue = sorted((each.charged, place, each) for place, each in enumerate(contenders))
    while queue:
        deadline.check()
        _, place, contender = heapq.heappop(queue)
        step = next(contender.steps, None)
        if isinstance(step, int):
            contender.charged += step * contender.handicap
        yield contender, step
        if step is not None:
            heapq.heappush(queue, (contender.charged, place, contender))
