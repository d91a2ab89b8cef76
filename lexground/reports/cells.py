"""Cells that are more than a string on a page. A terminal has the `str` of each.

A search takes a row to be about its plain cells, and about what is marked in a `Quote` or in
`Glossed`. The rest of those two is only an example, which mentions its words.
"""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass

from lexground.reports.wording import printable


@dataclass(frozen=True)
class Quote:
    """Some of the user's symbols, of which those in `marked` matter."""

    symbols: Sequence[str]
    marked: Container[str] = ()
    separator: str = " "
    brackets: tuple[str, str] = ("", "")

    def __str__(self) -> str:
        return self.separator.join(self.symbols).join(self.brackets)


@dataclass(frozen=True)
class Glossed:
    """Words side by side, with each morpheme above its gloss.

    A terminal has `brief` or, without that, the two tiers on two lines.
    """

    words: Sequence[Sequence[tuple[str, str]]]
    is_marked: Callable[[str, str], bool]
    brief: str = ""

    def __str__(self) -> str:
        return self.brief


@dataclass(frozen=True)
class Stack:
    """Cells one above another or, in a terminal, with `separator` between them."""

    cells: Sequence[object]
    separator: str = " | "

    def __str__(self) -> str:
        return self.separator.join(map(str, self.cells))


@dataclass(frozen=True)
class Link:
    """A cell that, when it is clicked, finds the rows that have these `cells`, by heading."""

    text: str
    cells: Mapping[str, str]

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Keywords:
    """Words that are not shown but find the row, such as what the picture's legend calls it."""

    words: Iterable[str]

    def __str__(self) -> str:
        return ""


def spelt(cell: object) -> str:
    """Return a cell as plain text that is safe to print."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return f"{cell:z.3f}"
    return "" if cell is None else printable(str(cell))
