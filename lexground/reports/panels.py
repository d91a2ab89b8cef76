"""The kinds of panel that pictures are made of: grids, bars, curves and points."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from lexground.reports.figure import LINE, POINTS, Size, inches, label
from lexground.reports.palette import ALERT, BLANK, LIGHT, MUTED, Fill, stroke

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_CELL, _BAR, _BARS_WIDTH = 0.24, 0.27, 4.6
_CATEGORIES_SHOWN = 30
_MARKERS_ON_A_CURVE = 5


class Cell(NamedTuple):
    """A painted area, with any text that is written on it."""

    fill: Fill
    text: str = ""


def counted(fill: Fill, copies: int, none: Fill = BLANK) -> Cell:
    """Return the cell for some copies of a symbol, with their number if there are several."""
    return Cell(fill if copies else none, brief(copies) if copies > 1 else "")


def brief(count: int) -> str:
    """Return a count in few enough letters for a cell."""
    return str(count) if count < 10**4 else f"{Decimal(count):.1e}".replace("+", "")


@dataclass(frozen=True)
class Grid:
    """A table of painted cells. `legend` orders the fills, and only those in use are listed."""

    rows: Sequence[str]
    columns: Sequence[str]
    cells: Sequence[Sequence[Cell]]
    legend: Sequence[Fill]
    title: str = ""

    def __bool__(self) -> bool:
        return bool(self.rows and self.columns)

    def _cell_width(self) -> float:
        return max(_CELL, inches(cell.text for row in self.cells for cell in row) + 0.04)

    def _slots(self) -> int:
        """Return the width in columns. Too few would be stretched out of shape."""
        return max(len(self.columns), 4)

    def _upright(self) -> bool:
        """Say whether there is space to write the columns' names without turning them."""
        return self._slots() * (inches(self._names(self.columns)) + 0.1) <= _BARS_WIDTH

    @staticmethod
    def _names(names: Sequence[str]) -> list[str]:
        return [label(name, 28) for name in names]

    def size(self) -> Size:
        longest, upright = inches(self._names(self.columns)), self._upright()
        width = self._slots() * max(self._cell_width(), longest + 0.1 if upright else 0)
        above = (LINE if upright else longest) + _title_height(self.title)
        return Size(width, _CELL * len(self.rows), inches(self._names(self.rows)), above)

    def draw(self, axes: Axes) -> Sequence[Fill]:
        from matplotlib.collections import PolyCollection

        squares: dict[Fill, list[Any]] = {}
        corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
        for y, row in enumerate(self.cells):
            for x, (fill, text) in enumerate(row):
                squares.setdefault(fill, []).append(np.add(corners, (x, y)))
                _inscribe(axes, x, y, text, fill)
        for fill, shapes in squares.items():
            axes.add_collection(PolyCollection(shapes, clip_on=False, **fill.style()))
        turn = 0 if self._upright() else 90
        axes.set_xticks(range(len(self.columns)), self._names(self.columns), rotation=turn)
        axes.set_yticks(range(len(self.rows)), self._names(self.rows))
        axes.set(xlim=(-0.5, self._slots() - 0.5), ylim=(len(self.rows) - 0.5, -0.5))
        axes.set_frame_on(False)
        axes.set_title(self.title, loc="left", size=POINTS)
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        return [fill for fill in self.legend if fill in squares]


@dataclass(frozen=True)
class Areas:
    """A grid with a black square in each cell, whose area is a share. It has space for `rows`."""

    grid: Grid
    shares: Sequence[Sequence[float]]
    rows: int

    def size(self) -> Size:
        beside, above = (inches(map(label, names)) for names in (self.grid.rows, self.grid.columns))
        return Size(0.3 * len(self.grid.columns), 0.3 * self.rows, beside, above)

    def draw(self, axes: Axes) -> Sequence[Fill]:
        keys = self.grid.draw(axes)
        sides = 0.85 * np.sqrt(self.shares)
        row, column = np.nonzero(sides > 0.03)
        side = sides[row, column]
        axes.bar(column, side, width=side, bottom=row - side / 2, color="black")
        axes.set(ylim=(self.rows - 0.5, -0.5), aspect="equal", anchor="NW")
        axes.tick_params(axis="x", labelrotation=90)
        return keys


class Bar(NamedTuple):
    """One bar: its name, the length of each part, and a remark at its end."""

    name: str
    parts: Sequence[tuple[Cell, float]]
    remark: str = ""


@dataclass(frozen=True)
class Bars:
    """Bars in parts, the first on top. With `shares`, each is stretched to the full width."""

    bars: Sequence[Bar]
    legend: Sequence[Fill] = ()
    title: str = ""
    shares: bool = False

    def __bool__(self) -> bool:
        return bool(self.bars)

    def _names(self) -> list[str]:
        return [label(bar.name, 48) for bar in self.bars]

    def _remarks(self) -> list[str]:
        return [label(bar.remark, 48) for bar in self.bars]

    def size(self) -> Size:
        width = _BARS_WIDTH + inches(self._remarks())
        above = _title_height(self.title)
        return Size(width, _BAR * len(self.bars), inches(self._names()), above)

    def draw(self, axes: Axes) -> Sequence[Fill]:
        totals = [sum(length for _, length in bar.parts) for bar in self.bars]
        used = set()
        for y, (bar, remark) in enumerate(zip(self.bars, self._remarks(), strict=True)):
            whole, left = (totals[y] if self.shares else max(totals)) or 1, 0.0
            for (fill, text), length in bar.parts:
                if length > 0:
                    part, text = length / whole, label(text, 60)
                    axes.barh(y, part, 0.78, left, clip_on=False, **fill.style())
                    if inches([text]) + 0.04 < part * _BARS_WIDTH:
                        _inscribe(axes, left + part / 2, y, text, fill)
                    left += part
                    used.add(fill)
            axes.text(left + 0.012, y, remark, size=POINTS, color=MUTED, va="center")
        axes.set_yticks(range(len(self.bars)), self._names())
        axes.set(xlim=(0, self.size().width / _BARS_WIDTH), ylim=(len(self.bars) - 0.5, -0.5))
        axes.set(frame_on=False, xticks=[])
        axes.set_title(self.title, loc="left", size=POINTS)
        axes.tick_params(length=0)
        return [fill for fill in self.legend if fill in used]


def tally(name: str, counts: Mapping[Fill, int]) -> Bar:
    """Return a bar with each count written on its part, and their sum at the end."""
    parts = [(Cell(fill, f"{count:,}"), count) for fill, count in counts.items()]
    return Bar(name, parts, f"of {sum(counts.values()):,}")


def count_outcomes(
    fills: Iterable[Fill], outcomes: Iterable[tuple[str, Fill]]
) -> tuple[dict[Fill, int], dict[str, dict[Fill, int]]]:
    """Count outcomes in all and in each category, in the order of `fills`, for `by_category`."""
    none = dict.fromkeys(fills, 0)
    whole = none.copy()
    categories: dict[str, dict[Fill, int]] = defaultdict(none.copy)
    for category, fill in outcomes:
        whole[fill] += 1
        categories[category][fill] += 1
    return whole, categories


def by_category(
    whole: Mapping[Fill, int], categories: Mapping[str, Mapping[Fill, int]], noun: str
) -> tuple[Bars, str]:
    """Return bars of shares for the whole and its categories, and a note if some are left out.

    The first fill is the good outcome, and the categories with the least of it come first. With no
    categories to compare, each outcome has a bar of its own.
    """
    if len(categories) < 2:
        total = sum(whole.values())
        parts = (Bar(f.label, [(Cell(f), n)], f"{n:,} of {total:,}") for f, n in whole.items() if n)
        return Bars(list(parts) or [tally("all", whole)]), ""
    good = next(iter(whole))
    # A part may be too thin to write on, so the legend has the totals.
    named = {fill: fill.means(f"{fill.label}: {count:,}") for fill, count in whole.items()}
    names = sorted(
        categories, key=lambda c: categories[c][good] / (sum(categories[c].values()) or 1)
    )
    shown = [("all", whole), *((name, categories[name]) for name in names[:_CATEGORIES_SHOWN])]
    bars = [tally(name, {named[f]: n for f, n in counts.items()}) for name, counts in shown]
    note = f"Showing the {_CATEGORIES_SHOWN} of {len(names):,} {noun} that fare worst."
    return Bars(bars, list(named.values()), shares=True), note if len(
        names
    ) > _CATEGORIES_SHOWN else ""


@dataclass(frozen=True)
class Curves:
    """The mean of each named set of runs, with their range shaded. A `ceiling` is a grey band."""

    title: str
    xlabel: str
    xs: Sequence[int]
    runs: Mapping[str, Sequence[Sequence[Any]]]
    ceiling: Mapping[str, Sequence[Sequence[Any]]] = field(default_factory=dict)
    logarithmic: bool = False

    def size(self) -> Size:
        return Size(2.8, 2.5, 0.4, 0.7)

    def draw(self, axes: Axes) -> Sequence[Artist]:
        lines = []
        step = max(1, len(self.xs) // _MARKERS_ON_A_CURVE)
        for number, (name, runs) in enumerate(self.runs.items()):
            # Where curves coincide, their markers take turns or, failing space, nest.
            turn = (number * step // len(self.runs), step)
            size = 12 - 7 * (number + 1) / len(self.runs) if step < len(self.runs) else 5
            marks = {"markevery": turn, "markersize": size, "markerfacecolor": "white"}
            lines.append(self._band(axes, name, runs, **stroke(number), **marks))
        for name, runs in self.ceiling.items():
            lines.append(
                self._band(
                    axes, name, runs, color="#b4b9c0", linewidth=6, zorder=1, solid_capstyle="butt"
                )
            )
        if self.logarithmic:
            axes.set_yscale("symlog", linthresh=1)
        elif all(isinstance(runs[0][-1], int) for runs in self.runs.values()):
            axes.locator_params(axis="y", integer=True)
        axes.yaxis.set_major_formatter("{x:,g}")
        axes.set(title=self.title, xlabel=self.xlabel, ylim=(0, max(1, axes.get_ylim()[1])))
        axes.locator_params(axis="x", integer=True, nbins=4)
        return lines

    def _band(self, axes: Axes, name: str, runs: Sequence[Sequence[Any]], **style: Any) -> Artist:
        ys = np.array(runs, dtype=float)
        (line,) = axes.plot(self.xs, ys.mean(axis=0), label=label(name, 60), clip_on=False, **style)
        low, high = ys.min(axis=0), ys.max(axis=0)
        axes.fill_between(self.xs, low, high, color=style["color"], alpha=0.1, linewidth=0)
        return line


@dataclass(frozen=True)
class Scatter:
    """Pairs of shares about the diagonal: a named set of small points, and one of large ones."""

    title: str
    xlabel: str
    ylabel: str
    points: Mapping[str, Sequence[tuple[float, float]]]

    def size(self) -> Size:
        return Size(2.5, 2.5, 0.55, 1.0)

    def draw(self, axes: Axes) -> Sequence[Artist]:
        axes.plot([0, 1], [0, 1], color="0.6", linewidth=0.8, zorder=0)
        styles = (9, LIGHT.face, "none"), (24, ALERT.face, "black")
        for (name, points), (size, face, edge) in zip(self.points.items(), styles, strict=False):
            xs, ys = [x for x, _ in points], [y for _, y in points]
            axes.scatter(xs, ys, size, facecolors=face, edgecolors=edge, linewidths=0.6, label=name)
        axes.set(title=self.title, xlabel=self.xlabel, ylabel=self.ylabel)
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03))
        return list(axes.collections)


def _title_height(title: str) -> float:
    return 1.5 * LINE if title else 0


def _inscribe(axes: Axes, x: float, y: float, text: str, fill: Fill) -> None:
    if text:
        # Hatching would run through the text.
        patch = {"facecolor": fill.face, "linewidth": 0, "pad": 1} if fill.hatch else None
        axes.text(x, y, text, size=8, color=fill.ink, ha="center", va="center_baseline", bbox=patch)
