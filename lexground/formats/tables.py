"""Delimited tables as people save them: with quotes, title rows, empty rows and spare columns."""

import csv
import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from lexground.formats.dialects import (
    BARS,
    DELIMITERS,
    TOP_ROWS,
    IsHeader,
    find_delimiter,
    hinted_delimiter,
    tabs_are_quoted,
    with_doubled_quotes,
)
from lexground.formats.spans import Spans
from lexground.formats.text import CellGrid, TextFile, counted
from lexground.runtime.arrays import Ints, gather, starts_of
from lexground.runtime.errors import InputError

# The formats that have only one delimiter.
_DECLARED = {"tsv": "\t", "bars": BARS}


@dataclass(frozen=True, eq=False)
class Sheet:
    """Row i starts on line `lines[i]`, and has the stripped `cells[starts[i]:starts[i + 1]]`.

    `written` has the same cells unstripped. `reach[i]` counts a row's cells up to the last that is
    not empty. Columns are numbered from 0. `notes` are the decisions that the user should hear of.
    """

    text: TextFile
    delimiter: str
    cells: Spans
    written: Spans
    starts: Ints
    lines: Ints
    reach: Ints
    header: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()
    quoted: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def format(self) -> str:
        return next((name for name, mark in _DECLARED.items() if mark == self.delimiter), "csv")

    @property
    def widths(self) -> Ints:
        return np.diff(self.starts)

    def row(self, index: int) -> list[str]:
        return list(self.cells[self.starts[index] : self.starts[index + 1]])

    def find(self, name: str) -> int | None:
        """Return the column with this heading, whatever its case and spacing."""
        found = [i for i, title in enumerate(self.header or ()) if heading(title) == heading(name)]
        if len(found) > 1:
            raise InputError(f"{self.text.name} has two columns named {name!r}; rename one")
        return found[0] if found else None

    def column(self, index: int, *, optional: bool = False) -> list[str]:
        """Return a column's cells. A row that ends before it is refused, unless `optional`."""
        return list(self.spans(index, optional=optional))

    def spans(self, index: int, *, optional: bool = False) -> Spans:
        """Return the same as `column`, without an object for each cell."""
        present = self.widths > index
        if not optional and not present.all():
            mark = DELIMITERS[self.delimiter][:-1]
            raise self.text.error(
                self.lines[present.argmin()],
                f"no {mark} before column {index + 1}, which other lines have; "
                f"add the {mark}, even if nothing follows it, or remove the line",
            )
        cells = self.cells[np.where(present, self.starts[:-1] + index, 0)]
        return replace(cells, lasts=np.where(present, cells.lasts, cells.firsts))

    def as_written(self, index: int) -> list[str]:
        """Return a column's cells with the white space around them. A missing cell is empty."""
        return replace(self, cells=self.written).column(index, optional=True)

    def used_columns(self) -> list[int]:
        """Return the columns that hold anything."""
        places = np.arange(len(self.cells)) - np.repeat(self.starts[:-1], self.widths)
        used: list[int] = np.flatnonzero(np.bincount(places[self.cells.filled])).tolist()
        return used

    def require_at_most(self, columns: int) -> None:
        """Refuse a row that has something beyond its first `columns` cells."""
        if (long := self.reach > columns).any():
            raise self.text.error(
                self.lines[long.argmax()],
                f"{self.reach[long.argmax()]} columns, where {columns} are expected; remove the "
                f"extra {DELIMITERS[self.delimiter]}, or put the cell that holds them in quotes",
            )

    def take(self, rows: Ints, *notes: str) -> "Sheet":
        """Return the chosen rows, which are in order, with further notes."""
        table = replace(self, notes=(*self.notes, *notes))
        if len(rows) == len(self):
            return table
        positions, widths = gather(self.starts, rows)
        cells, written = self.cells[positions], self.written[positions]
        lines, reach, starts = self.lines[rows], self.reach[rows], starts_of(widths)
        return replace(table, cells=cells, written=written, starts=starts, lines=lines, reach=reach)


def heading(title: str) -> str:
    """Return the one spelling of a column's name: `Logical Form` is `logical_form`."""
    return re.sub(r"[\s_-]+", "_", title.strip("# ").casefold())


def read_table(
    text: TextFile, is_header: IsHeader, *, format: str | None = None, delimiter: str | None = None
) -> Sheet:
    """Return the rows that hold data, under the first row that `is_header`, if there is one.

    `format` is `csv`, `tsv`, or None to go by the extension and the content. With `native`, every
    line that is not blank is a row, split at tabs.
    """
    if text.grid:
        return _without_blanks(_of_grid(text, text.grid))
    if format == "native":
        return _without_blanks(_split(text, "\t"))
    delimiter = "\t" if delimiter in ("tab", r"\t") else delimiter
    if delimiter is not None and delimiter not in DELIMITERS:
        raise InputError(
            f"the delimiter is {delimiter!r}; give a comma, a semicolon, a tab, | or |||"
        )
    if delimiter not in (None, _DECLARED.get(format or "", delimiter)):
        raise InputError(f"--format {format} has a delimiter of its own; remove --delimiter")
    if (doubled := with_doubled_quotes(text)) is not text:
        table = read_table(doubled, is_header, format=format, delimiter=delimiter)
        return replace(
            table, text=text, notes=(*table.notes, r"\" read as a quote, as R writes it")
        )
    hint = hinted_delimiter(text)
    is_csv = format == "csv" or text.suffix == ".csv"
    declared = delimiter or hint or _DECLARED.get(format or "")
    delimiter = declared or find_delimiter(text, is_header, csv=is_csv)
    notes = [f"separated by {DELIMITERS[delimiter]}"] if delimiter != "\t" else []
    if delimiter == BARS:
        table = _split(text, delimiter)
    elif delimiter != "\t":
        table = _split_quoted(text, delimiter)
    elif tabs_are_quoted(text, tsv=format == "tsv" or is_csv):
        table, notes = _split_quoted(text, delimiter), ["quotes around cells removed"]
    else:
        table = _split(text, delimiter)
    table = table.take(np.arange(1 if hint else 0, len(table)), *notes)
    saved = _pandas_header(table)
    body = _below_header(table, lambda row: row == saved or is_header(row))
    return _without_blanks(_below_title(table) if body is None else body)


def _of_grid(text: TextFile, grid: CellGrid) -> Sheet:
    rows = np.arange(len(text.lines) + 1)
    table = _table(text, "\t", grid.cells, rows * grid.width, rows[1:])
    return replace(table, header=grid.header, notes=grid.notes)


def _split(text: TextFile, delimiter: str) -> Sheet:
    raw = text.raw
    if delimiter != "\t":
        raw = raw.replace(b"\t", b" ").replace(f" {delimiter} ".encode(), b"\t")
        raw = raw.replace(delimiter.encode(), b"\t")
    cells = Spans.split(raw, b"\t\n")
    starts = np.append(0, np.flatnonzero(cells.octets[cells.lasts] == ord("\n")) + 1)
    return _table(text, delimiter, cells, starts, np.arange(1, len(starts)))


def _split_quoted(text: TextFile, delimiter: str) -> Sheet:
    padding = " \t".replace(delimiter.strip(" "), "")
    lines = (line.rstrip(padding) + "\n" for line in text)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    widths, firsts = array("q"), array("q", [1])

    def cells() -> Iterator[str]:
        for row in reader:
            yield from row or [""]
            widths.append(len(row) or 1)
            firsts.append(reader.line_num + 1)

    try:
        spans = Spans.of(cells())
    except csv.Error as error:
        raise text.error(
            firsts[-1],
            f"a cell is not closed, or is too long ({error}); "
            'end a quoted cell with ", and write each quote inside it as ""',
        ) from error
    table = _table(text, delimiter, spans, starts_of(np.array(widths)), np.array(firsts)[:-1])
    return replace(table, quoted=True)


def _table(text: TextFile, delimiter: str, cells: Spans, starts: Ints, lines: Ints) -> Sheet:
    written, cells = cells, cells.stripped()
    # After each cell, the number of cells up to the last that is not empty.
    ends = np.maximum.accumulate(np.arange(1, len(cells) + 1) * cells.filled)
    reach = np.maximum(ends[starts[1:] - 1] - starts[:-1], 0)
    return Sheet(text, delimiter, cells, written, starts, lines, reach)


def _without_blanks(table: Sheet) -> Sheet:
    return table.take(np.flatnonzero(table.reach))


def _pandas_header(table: Sheet) -> tuple[str, ...] | None:
    """Return a first row that leaves room for an index of numbers, or numbers columns of text."""
    if len(table) < 2 or table.reach[0] < 2:
        return None
    top = tuple(table.row(0)[: table.reach[0]])
    below = [table.row(i)[0] for i in range(1, min(len(table), TOP_ROWS)) if table.reach[i]]
    numbered = all(map(str.isdecimal, below))
    counting = top == tuple(map(str, range(len(top))))
    return top if (not top[0] if numbered else counting) else None


def _below_header(table: Sheet, is_header: IsHeader) -> Sheet | None:
    """Return the rows below the header. What stands above it must not look like data."""
    top = np.flatnonzero(table.reach)[:TOP_ROWS].tolist()
    for place, index in enumerate(top):
        header = tuple(table.row(index)[: table.reach[index]])
        if not is_header(header):
            continue
        filled = [sum(map(bool, table.row(above))) for above in top[:place]]
        set_apart = not table.reach[index - 1] and len(header) > 1
        if filled and not set_apart and len(header) <= min(2, max(filled)):
            continue
        below = np.arange(index + 1, len(table))
        # Tables that were joined with `cat` repeat their header.
        repeats = below[table.reach[below] == len(header)]
        for column, title in enumerate(header):
            repeats = repeats[table.cells[table.starts[repeats] + column].where(title)]
        notes = [*counted(place, "title row", "skipped"), f"header on line {table.lines[index]}"]
        notes += counted(len(repeats), "repeat of the header", "skipped", "repeats of the header")
        body = table.take(np.delete(below, repeats - index - 1), *notes)
        if _has_row_names(body, header):
            header, body = ("", *header), replace(body, notes=(*body.notes, "row names skipped"))
        body.require_at_most(len(header))
        return replace(body, header=header)
    return None


def _has_row_names(body: Sheet, header: tuple[str, ...]) -> bool:
    """Say whether each row starts with a name for which the header has no cell, as R writes it."""
    if body.reach.max(initial=0) != len(header) + 1:
        return False
    body = _without_blanks(body)
    names = body.column(0)
    named = all(map(str.isdecimal, names)) or body.text.lines[body.lines[0] - 1].startswith('"')
    return named and body.widths.min() > len(header) and len(set(names)) == len(names)


def _below_title(table: Sheet) -> Sheet:
    """Return the rows below a title: single cells, set apart by an empty row or marked with `#`."""
    if not (table.reach > 1).any():
        return table
    top = np.flatnonzero(table.reach[: (table.reach > 1).argmax()])
    if not 0 < len(top) < TOP_ROWS:
        return table
    # Where a row has two cells, `um<TAB>` is a datum with an empty meaning.
    padded = table.widths[top] == 2
    title = top[: padded.argmax()] if padded.any() else top
    marked = all(table.row(index)[0].startswith("#") for index in title)
    if len(title) and (marked or not table.reach[title[-1] + 1]):
        return table.take(
            np.arange(title[-1] + 1, len(table)), *counted(len(title), "title row", "skipped")
        )
    # A spreadsheet pads a title, and the empty row below it, to the width of the table.
    if padded.all() and ((table.widths == 2) & (table.reach == 0))[top + 1].any():
        raise table.text.error(
            table.lines[top[0]],
            "this may be a title, or data with an empty second column; remove it if it is a "
            "title, or remove the empty row below it if it is not",
        )
    return table
