"""Time budgets, and the exception that says why a question was left undecided."""

import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from lexground.runtime.errors import InputError, LexgroundError

Item = TypeVar("Item")

DEFAULT_TIMEOUT = 60.0
_GRACE = 0.7


class Cause(StrEnum):
    """Why a question was left undecided. A longer timeout can cure only the first two."""

    TIME = "time"
    STALLED = "stalled"
    MEMORY = "memory"
    EFFORT = "effort"
    SOLVER = "solver"
    WORKER = "worker"
    OPAQUE = "opaque"

    @property
    def advice(self) -> str:
        """The cause and its remedy, as a clause for a report."""
        return {
            Cause.TIME: "the time ran out; allow more with a longer --timeout",
            Cause.STALLED: "the search stalled, so it ended early; a longer --timeout may help",
            Cause.MEMORY: "the exact answer would need more memory than lexground allows itself",
            Cause.EFFORT: "the search reached its fixed limit of steps",
            Cause.SOLVER: "the solver gave up without an answer",
            Cause.WORKER: "a worker process died, perhaps for want of memory",
            Cause.OPAQUE: "part of the learner's state cannot be seen into",
        }[self]


class Undecided(LexgroundError):
    """A search ended before it had an answer, for the `cause` that it carries.

    Inside the solvers this is raised, so that it can never be taken for "no solution".
    Each command's function catches it and returns an undecided result.
    """

    def __init__(self, message: str = Cause.TIME.advice, cause: Cause = Cause.TIME) -> None:
        super().__init__(message)
        self.cause = cause


@dataclass(frozen=True, slots=True)
class Deadline:
    """A moment on the wall clock, which worker processes share."""

    moment: float = math.inf

    @classmethod
    def after(cls, seconds: float | None) -> "Deadline":
        """Return the deadline `seconds` from now; None sets no limit."""
        if seconds is None:
            return cls()
        if not seconds >= 0:
            raise InputError(f"the timeout is {seconds}; give a number of seconds, 0 or more")
        return cls(time.time() + seconds)

    @property
    def remaining(self) -> float:
        """The seconds left, which may be infinite."""
        return max(0.0, self.moment - time.time())

    @property
    def limited(self) -> bool:
        return self.moment < math.inf

    @property
    def expired(self) -> bool:
        return time.time() >= self.moment

    def check(self) -> None:
        """Raise `Undecided` if the moment has passed."""
        if self.expired:
            raise Undecided

    def checking(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield the items, and raise `Undecided` once the moment has passed."""
        for item in items:
            self.check()
            yield item

    def share(self, fraction: float) -> "Deadline":
        """Return the deadline that leaves all but this fraction of the time for later work."""
        return self.within(self.remaining * fraction)

    def with_grace(self) -> "Deadline":
        """Return a slightly later deadline, for a short last step such as saying how far it got."""
        return Deadline(max(self.moment, time.time()) + _GRACE)

    def within(self, seconds: float) -> "Deadline":
        """Return this deadline or the one `seconds` from now, whichever comes first."""
        return Deadline(min(self.moment, time.time() + seconds))


NEVER = Deadline()
