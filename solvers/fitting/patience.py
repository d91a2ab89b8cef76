"""Ending searches before their deadline, once they have stalled."""

import time
from collections.abc import Iterator, Sequence
from typing import Protocol

from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.turns import Contender, take_turns

_SHARE = 0.25
_TURN_NANOSECONDS = 50_000_000


class Patience:
    """`deadline` falls a quarter of the budget after the last progress, or when the budget ends."""

    def __init__(self, budget: Deadline) -> None:
        self._budget = budget
        self._seconds = _SHARE * budget.remaining
        self.renew()

    def renew(self) -> None:
        """Record progress."""
        self.deadline = self._budget.within(self._seconds)

    @property
    def cause(self) -> Cause:
        """Why a search that kept to `deadline` was stopped."""
        return Cause.STALLED if self.deadline.expired and not self._budget.expired else Cause.TIME


class Pausing(Protocol):
    """A search that pauses often. Its `progress` changes whenever it gets somewhere."""

    complete: bool

    @property
    def progress(self) -> object: ...

    def search(self) -> Iterator[None]: ...


def finish(searches: Sequence[Pausing], deadline: Deadline) -> Cause | None:
    """Share the time among searches, until none has progressed for long. Say what stopped any."""
    patience = Patience(deadline)

    def turns(search: Pausing) -> Iterator[int]:
        start, before = time.monotonic_ns(), search.progress
        for _ in search.search():
            if (spent := time.monotonic_ns() - start) > _TURN_NANOSECONDS or deadline.expired:
                if search.progress != before:
                    patience.renew()
                yield spent
                start, before = time.monotonic_ns(), search.progress
        patience.renew()

    try:
        for _ in take_turns([Contender[int](turns(search)) for search in searches], deadline):
            patience.deadline.check()
    except Undecided:
        return patience.cause
    return None if all(search.complete for search in searches) else Cause.EFFORT
