"""Sections as the lines of a terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import length_hint
from string import Formatter
from typing import Any

from lexground.reports.cells import Glossed, spelt
from lexground.reports.sections import Card, Cards, Cells, Prose, Section, Table, Tree, Verdict
from lexground.reports.wording import clip
from lexground.runtime.outline import outline

_WIDEST_CELL, _WIDEST_COLUMN, _WIDEST_LINE = 240, 140, 420


def lines(sections: Iterable[Section]) -> Iterator[str]:
    """Yield a report, line by line."""
    started = False
    for section in sections:
        if block := list(_block(section)):
            if started and not getattr(section, "joined", False):
                yield ""
            yield from block
            started = True


def _block(section: Section) -> Iterator[str]:
    match section:
        case Verdict():
            yield from section.lines()
        case Prose():
            yield from filter(None, section.lines)
        case Table() | Cards() if section.most != 0:
            yield from _listed(section)


def _listed(section: Table[Any] | Cards[Any]) -> Iterator[str]:
    shown = list(islice(section.items, section.most))
    heading = f"{section.title}:" if section.heading is None else section.heading
    if shown and heading and section.title:
        yield heading
    yield from _rows(section, shown) if isinstance(section, Table) else _cards(section, shown)
    if rest := length_hint(section.items) - len(shown):
        more = f"… and {rest:,} more (--json has them all)"
        apart = isinstance(section, Cards) and section.layout == "apart"
        yield from ["", more] if apart else _indented([more])


def _indented(block: Iterable[str]) -> Iterator[str]:
    return (clip(f"  {line}", _WIDEST_LINE) for line in block)


def _rows(table: Table[Any], items: list[Any]) -> Iterator[str]:
    rows = list(map(table.cells, items))
    if table.group:
        groups: dict[str, list[str]] = {}
        for row in rows:
            groups.setdefault(_filled([table.group], row), []).extend(_written(table.line, row))
        for heading, members in groups.items():
            yield from _indented([heading, *_indented(members)])
    elif table.line:
        for row in rows:
            yield from _indented(_written(table.line, row))
    elif rows:
        columns = table.columns or list(rows[0])
        cells = [[spelt(row[name]) for name in columns] for row in rows]
        yield from _indented(_aligned([columns, *cells] if table.header else cells))


def _written(pieces: Sequence[str], row: Cells) -> Iterable[str]:
    """Return a row's lines. A glossed cell ends them, with a line for each of its tiers."""
    glossed = next((row[n] for n in _names(pieces[-1]) if isinstance(row[n], Glossed)), None)
    if not isinstance(glossed, Glossed) or glossed.brief:
        return _filled(pieces, row).split("\n")
    pairs = [(_filled(pieces[:-1], row), ""), *(pair for word in glossed.words for pair in word)]
    return _aligned([list(map(spelt, tier)) for tier in zip(*pairs, strict=True)])


def _names(piece: str) -> list[str]:
    return [name for _, name, _, _ in Formatter().parse(piece) if name]


def _filled(pieces: Sequence[str], row: Cells) -> str:
    parts = []
    for piece in pieces:
        cells = {name: clip(spelt(row[name]), _WIDEST_CELL) for name in _names(piece)}
        if all(cells.values()):
            parts.append(piece.format_map(cells))
    return "".join(parts)


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    cells = [[clip(cell, _WIDEST_COLUMN) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _cards(cards: Cards[Any], items: list[Any]) -> Iterator[str]:
    for place, item in enumerate(items):
        if place and cards.layout == "apart":
            yield ""
        block = _card(cards.card(item))
        yield from _indented(block) if cards.layout == "nested" else block


def _card(card: Card) -> Iterator[str]:
    yield clip(card.heading, _WIDEST_LINE)
    for part in card.body:
        match part:
            case Table():
                yield from _block(part)
            case Prose():
                yield from _indented(_block(part))
            case Tree():
                yield from _indented(outline(part.nodes))
