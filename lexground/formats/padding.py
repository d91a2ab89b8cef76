"""Tiers that are padded into columns, as Toolbox writes them: a gloss starts below its morpheme."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple

from lexground.formats.filling import Filler
from lexground.formats.interlinear import Tiers, tab_cells

_TOKEN = re.compile(r"\S+")
# The ways of counting columns are compared on this many lines.
_SAMPLE = 500

Width = Callable[[str], int]


class TierLine(NamedTuple):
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

    Single spaces can line up by chance, so they are trusted only in a file that is `columnar`. New
    glosses are padded there, and also where it is `usual` for the file's markers.
    """

    widths: tuple[Width, ...]
    columnar: bool
    usual: bool = False

    @classmethod
    def of(cls, pairs: Sequence[tuple[TierLine, TierLine]], *, declared: bool) -> "Padding":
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

    def cells(self, upper: TierLine, lower: TierLine) -> list[Tiers] | None:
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

    def refilled(
        self, upper: TierLine, lower: TierLine, beside: list[TierLine], filler: Filler
    ) -> tuple[Tiers, dict[TierLine, str]]:
        """Return the morphemes and the glosses as `filler` has them, in columns if they were so.

        Also return the lines that are widened to make room: `upper`, and those `beside` it.
        """
        tabs = lower.content if lower.content.strip() else "\t" * upper.content.count("\t")
        if cells := tab_cells(upper.content, tabs):
            above, below = zip(*starmap(filler.cell, cells), strict=True)
            return ("\t".join(above), "\t".join(below)), {}

        def in_step(width: Width) -> dict[TierLine, int]:
            shifts = {line: _shift(upper, line, width) for line in (upper, lower, *beside)}
            return {line: shift for line, shift in shifts.items() if shift is not None}

        width = max(self.widths, key=lambda w: (lower in in_step(w), len(in_step(w))))
        shifts, cells = in_step(width), _columns(upper, lower, width)
        spaced = any("  " in line.content.strip() for line in shifts)
        by_order = cells and not self.cells(upper, lower) and lower.content.strip()
        if by_order and not all(gloss for _, gloss in cells or ()):
            cells = None
        if not cells or not (self.columnar or self.usual or spaced or self.cells(upper, lower)):
            return filler.filled(upper.content, lower.content), {}
        cells = [_padded(*filler.cell(*cell), width) for cell in cells]
        old = [start for start, _, _ in _placed(upper.content, width)]
        needs = (1 + max(_size(text, width) for text in cell) for cell in cells)
        sizes = map(max, needs, (b - a for a, b in pairwise(old)))
        new = list(accumulate(sizes, initial=old[0]))
        cut, glosses = (list(zip(new, tier, strict=True)) for tier in zip(*cells, strict=True))
        moved = dict(zip(old, new, strict=True))
        widened = {
            line: _widened(line.content, shift, moved, width)
            for line, shift in shifts.items()
            if line is not lower
        }
        return (_laid(cut, 0, width), _laid(glosses, shifts.get(lower, 0), width)), widened


def _shift(upper: TierLine, line: TierLine, width: Width) -> int | None:
    """Return what to add to a line's columns to get those of `upper`, if it keeps to them."""
    morphemes, tokens = _placed(upper.content, width), _placed(line.content, width)
    starts = {start for start, _, _ in morphemes}
    for shift in 0, line.indent - upper.indent:
        shifted = [(a + shift, b + shift, token) for a, b, token in tokens]
        if starts.issuperset(a for a, _, _ in shifted) or _below(morphemes, shifted):
            return shift
    return None


def _widened(content: str, shift: int, moved: dict[int, int], width: Width) -> str:
    """Return a line with the tokens that start its columns moved, and the rest following them."""
    tokens, by = [], 0
    for start, _, token in _placed(content, width):
        by = moved.get(start + shift, start + shift + by) - start - shift
        tokens.append((start + by, token))
    return _laid(tokens, 0, width) + content[len(content.rstrip()) :]


def _padded(morphemes: str, glosses: str, width: Width) -> Tiers:
    """Return a cell in columns of its own, if its word has been cut into morphemes."""
    upper, lower = morphemes.split(), glosses.split()
    if len(upper) != len(lower):
        return morphemes, glosses
    sizes = (1 + max(_size(a, width), _size(b, width)) for a, b in zip(upper, lower, strict=True))
    starts = list(accumulate(sizes, initial=0))
    above, below = (_laid(zip(starts, tier, strict=False), 0, width) for tier in (upper, lower))
    return above, below


def _laid(tokens: Iterable[tuple[int, str]], shift: int, width: Width) -> str:
    pieces, end = [], shift
    for start, token in tokens:
        pieces.append(" " * (start - end) + token)
        end = start + _size(token, width)
    return "".join(pieces)


def _size(text: str, width: Width) -> int:
    return sum(map(width, text))


def _has_spare_spaces(upper: TierLine, lower: TierLine) -> bool:
    return "  " in upper.content or "  " in lower.content


def _is_padded(upper: TierLine, lower: TierLine, cells: list[Tiers] | None) -> bool:
    """Say whether spaces were evidently added to bring two lines into these columns."""
    if cells is None:
        return False
    if "  " in lower.content.rstrip():
        return True
    return "  " in upper.content.strip() and all(gloss for _, gloss in cells)


def _columns(upper: TierLine, lower: TierLine, width: Width) -> list[Tiers] | None:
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
