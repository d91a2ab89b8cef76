"""Tiers that are padded into columns, as Toolbox writes them: a gloss starts below its morpheme."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from lexground.formats.interlinear import Tiers, tab_cells

_TOKEN = re.compile(r"\S+")
# The ways of counting columns are compared on this many lines.
_SAMPLE = 500

Width = Callable[[str], int]


class Line(NamedTuple):
    """A line of one tier. Its content comes after `indent` characters: the marker and a space."""

    number: int
    indent: int
    content: str


def _bytes(character: str) -> int:
    return len(character.encode())


def _shown(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


# Toolbox counts columns in bytes, other programs in characters, and people by eye.
_WIDTHS: tuple[Width, ...] = (_bytes, len, _shown)


@dataclass(frozen=True)
class Padding:
    """How one file is padded. `widths` are the ways to count columns, the likeliest first.

    Single spaces can line up by chance, so they are trusted only in a file that is `columnar`.
    """

    widths: tuple[Width, ...]
    columnar: bool

    @classmethod
    def of(cls, pairs: Sequence[tuple[Line, Line]], *, declared: bool) -> "Padding":
        """Judge a file by its tiers. With `declared`, it says that Toolbox wrote it."""
        long = [pair for pair in pairs if all(" " in line.content.strip() for line in pair)]
        sample = long[:: 1 + len(long) // _SAMPLE]
        spaced = [pair for pair in sample if _has_spare_spaces(*pair)]
        padded = {
            width: sum(_is_padded(*pair, _columns(*pair, width)) for pair in spaced)
            for width in _WIDTHS
        }
        widths = tuple(sorted(_WIDTHS, key=lambda width: -padded[width]))
        return cls(widths, declared or 2 * padded[widths[0]] > len(sample))

    def cells(self, upper: Line, lower: Line) -> list[Tiers] | None:
        """Return each morpheme with what is below it, or None if the order of tokens must do."""
        if not lower.content.strip():
            return None
        cells = tab_cells(upper.content, lower.content)
        if cells is None and (self.columnar or _has_spare_spaces(upper, lower)):
            cells = next(filter(None, (_columns(upper, lower, w) for w in self.widths)), None)
            if not self.columnar and not _is_padded(upper, lower, cells):
                return None
        plain = cells is None or all(len(a.split()) == len(b.split()) for a, b in cells)
        return None if plain else cells


def _has_spare_spaces(upper: Line, lower: Line) -> bool:
    return "  " in upper.content or "  " in lower.content


def _is_padded(upper: Line, lower: Line, cells: list[Tiers] | None) -> bool:
    """Say whether spaces were evidently added to bring two lines into these columns."""
    if cells is None:
        return False
    if "  " in lower.content.rstrip():
        return True
    return "  " in upper.content.strip() and all(gloss for _, gloss in cells)


def _columns(upper: Line, lower: Line, width: Width) -> list[Tiers] | None:
    """Return the cells of two lines, or None if some gloss stands across or off its column."""
    morphemes, glosses = _placed(upper.content, width), _placed(lower.content, width)
    # Toolbox counts from the end of each marker, and people from the start of the line.
    for shift in dict.fromkeys([0, lower.indent - upper.indent]):
        if cells := _below(morphemes, [(a + shift, b + shift, token) for a, b, token in glosses]):
            return cells
    return None


def _placed(content: str, width: Width) -> list[tuple[int, int, str]]:
    """Return each token after the columns at which it starts and ends."""
    tokens = _TOKEN.finditer(content)
    if content.isascii():
        return [(*token.span(), token[0]) for token in tokens]
    column = list(accumulate(map(width, content), initial=0))
    return [(column[token.start()], column[token.end()], token[0]) for token in tokens]


def _below(
    morphemes: list[tuple[int, int, str]], glosses: list[tuple[int, int, str]]
) -> list[Tiers] | None:
    starts = {start: place for place, (start, _, _) in enumerate(morphemes)}
    cells: list[list[str]] = [[] for _ in morphemes]
    place = None
    for (_, before, _), (start, end, gloss) in pairwise([(0, -2, ""), *glosses]):
        # A gloss starts a column, or else is the next word of the gloss before it.
        place = starts.get(start, place if start == before + 1 else None)
        if place is None or any(end >= later for later, _, _ in morphemes[place + 1 : place + 2]):
            return None
        cells[place].append(gloss)
    return [(token, " ".join(cell)) for (_, _, token), cell in zip(morphemes, cells, strict=True)]
