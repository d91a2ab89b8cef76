"""A report is a list of sections, which `text` renders for a terminal and `page` for a browser.

A terminal shows the first few items of a section, and a page shows them all. So a section holds
its items and a function that describes one, and nothing is described until it is shown. A section
with no items is left out, and so is a line that is empty.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Generic, Literal, NamedTuple, TypeAlias, TypeVar

from lexground.reports.figure import Figure
from lexground.runtime.outline import Node

Item = TypeVar("Item")

# Each column's heading, with a string, a number, a truth value, None, or one of `cells`.
Cells = Mapping[str, object]


@dataclass(frozen=True)
class Verdict:
    """The first section: a headline that is true by itself, and then what else must be read."""

    headline: str
    notes: Sequence[str] = ()

    def lines(self) -> list[str]:
        return [self.headline, *filter(None, self.notes)]


@dataclass(frozen=True)
class Prose:
    """A paragraph. In a terminal, a blank line comes before any section that is not `joined`."""

    lines: Sequence[str]
    joined: bool = False


@dataclass
class Table(Generic[Item]):
    """A row for each item. Without `row`, the items are the rows.

    A page has the `title`, the `note`, and every column that is not empty throughout. The other
    fields say what a terminal has:

    heading  The line above the rows: by default the title, and with "" none.
    most     How many rows. With None all, and with 0 the table is for the page alone.
    line     Pieces such as "{morpheme} -> {meaning}", which make a row's line from its cells.
             A piece is left out if one of its cells is empty.
    group    A piece under which the lines are gathered.
    excerpt  Whether the page leaves this table out, having the same items in a fuller one.
    columns  Without `line`, the columns to align: by default all, below a `header`.
    """

    title: str
    items: Iterable[Item]
    row: Callable[[Item], Cells] | None = None
    _: KW_ONLY
    note: str = ""
    heading: str | None = None
    most: int | None = 12
    line: Sequence[str] = ()
    group: str = ""
    columns: Sequence[str] = ()
    header: bool = True
    excerpt: bool = False
    joined: bool = False

    def __post_init__(self) -> None:
        self.items = _kept(self.items, self.most)

    def cells(self, item: Any) -> Cells:
        return self.row(item) if self.row else item


@dataclass(frozen=True)
class Tree:
    """Nodes in preorder, for the inside of a card."""

    nodes: Sequence[Node]


class Card(NamedTuple):
    """A heading, and what it introduces. `keywords` are as in the cell of that name."""

    heading: str
    body: Sequence[Prose | Table[Any] | Tree] = ()
    keywords: Sequence[str] = ()


@dataclass
class Cards(Generic[Item]):
    """A card for each item. The fields that `Table` has too mean the same here.

    In a terminal, cards stand `apart` as paragraphs, are `nested` under the heading, or run `flat`.
    """

    title: str
    items: Iterable[Item]
    card: Callable[[Item], Card]
    _: KW_ONLY
    note: str = ""
    heading: str | None = None
    most: int | None = 12
    layout: Literal["apart", "nested", "flat"] = "apart"
    excerpt: bool = False
    joined: bool = False

    def __post_init__(self) -> None:
        self.items = _kept(self.items, self.most)


def _kept(items: Iterable[Item], most: int | None) -> Iterable[Item]:
    """Return items that both renderings can read. Those for a page alone are read just once."""
    return items if most == 0 or isinstance(items, Collection) else list(items)


@dataclass(frozen=True)
class Terms:
    """What a command's own words and notation mean, for the glossary of its page."""

    meanings: Mapping[str, str]


Section: TypeAlias = Verdict | Prose | Table[Any] | Cards[Any] | Figure | Terms
