"""The evidence against a learner."""

from dataclasses import dataclass

from lexground.formal.corpus import Datum
from lexground.runtime.scripts import describe

PROPERTIES = ("sound", "exact", "convergent", "order-independent")
# The learner raised, hung or died.
CRASH = "crash"
# The learner's belief depends on more than its text, or than the `state()` that was trusted.
STATE = "state"

Text = tuple[Datum, ...]


@dataclass(frozen=True)
class Failure:
    """A text on which a property fails, or which shows a `crash` or a faulty `state`.

    With a `loop`, the text goes on for ever by repeating it. `other` is a second text that the
    `reason` compares with the first. A failure is `minimal` if no one step makes it simpler or,
    when every text was tried, if none is shorter. `replays` says whether it failed again in a
    fresh process, which is tried only for the first failure on sampled texts.
    """

    property: str
    reason: str
    text: Text
    minimal: bool
    replays: bool | None = None
    loop: Text = ()
    other: Text = ()

    def verdict(self) -> str:
        faults = {CRASH: "crashes", STATE: "depends on more than its state"}
        return faults.get(self.property, f"is not {self.property}")


def raising(error: BaseException) -> str:
    """Return the reason of a crash by an exception."""
    return f"raises an error: {describe(error)}"
