"""The section that is drawn. Describing one needs no matplotlib."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, Protocol

from lexground.reports.palette import Fill
from lexground.reports.wording import clip, printable

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

POINTS = 9
# In inches: an average letter, and a line of text.
LETTER, LINE = 0.072, 0.175


@dataclass(frozen=True)
class Figure:
    """A question, notes that keep the picture true when it is shown alone, and `panels`.

    The panels stand in rows of `across`. Those with nothing in them are left out.
    """

    title: str
    notes: Sequence[str] = ()
    panels: Sequence["Panel"] = ()
    across: int = 1

    def noting(self, *notes: str) -> "Figure":
        return replace(self, notes=[*self.notes, *notes])


class Size(NamedTuple):
    """A panel's plotting area, and what its labels add to that, in inches."""

    width: float
    height: float
    beside: float
    above: float


class Panel(Protocol):
    def size(self) -> Size: ...

    def draw(self, axes: "Axes") -> Sequence["Fill | Artist"]:
        """Draw, and return the labelled fills and artists that belong in the legend."""


def label(text: object, width: int = 24) -> str:
    """Return a user's text as a short label."""
    return clip(printable(str(text)), width)


def inches(labels: Iterable[str]) -> float:
    """Return about how long the longest of some labels is."""

    def letters(text: str) -> float:
        wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
        return len(text) + 0.8 * wide + 0.25 * sum(map(str.isupper, text))

    return LETTER * max(map(letters, labels), default=0)
