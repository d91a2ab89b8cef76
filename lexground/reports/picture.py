"""A figure as a picture: a title, notes and a legend, above panels that draw themselves."""

import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, cast

from matplotlib.artist import Artist
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.transforms import Affine2DBase, ScaledTranslation, Transform

from lexground.reports.figure import LINE, POINTS, Figure, Panel, inches
from lexground.reports.fonts import fallbacks
from lexground.reports.images import render
from lexground.reports.palette import MUTED, Fill
from lexground.reports.wording import printable

# In inches.
_MARGIN, _NARROWEST = 0.12, 5.6
_TITLE_SCALE = 1.3


class Picture(Canvas):
    """A figure that shows itself in a notebook, and notes missing glyphs without warning."""

    def draw(self, renderer: Any) -> None:
        with _quietly():
            super().draw(renderer)

    def get_tightbbox(self, *arguments: Any, **options: Any) -> Any:
        with _quietly():
            return super().get_tightbbox(*arguments, **options)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with _quietly():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        return render(self, "png", dpi=100)


@contextmanager
def _quietly() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing|Matplotlib currently does not sup")
        yield


def picture(section: Figure) -> Picture:
    """Return a matplotlib figure that needs neither pyplot nor a display."""
    title, panels = section.title, [panel for panel in section.panels if panel]
    figure = Picture(dpi=130, layout="constrained")
    width, height, handles = _arrange(figure, panels, section.across) if panels else (0, 0, [])
    width = max(width, _NARROWEST)
    notes = [printable(note) for note in section.notes if note]
    keys = {str(handle.get_label()): handle for handle in handles if handle.get_label()}
    drawn = (text.get_text() for text in figure.findobj(Text))
    families, missing = fallbacks([printable(title), *notes, *keys, *drawn])
    if missing:
        notes.append("Boxes stand for characters that no font known to matplotlib has.")
    top = _write(figure, [printable(title)], _MARGIN, width, _TITLE_SCALE, "black")
    top = _write(figure, notes, top, width, 1, MUTED)
    top = _legend(figure, keys, top, width)
    figure.set_size_inches(width, top + height + _MARGIN)
    below = 0, 0, 1, 1 - top / figure.get_figheight()
    figure.set_layout_engine("constrained", rect=below, w_pad=_MARGIN, h_pad=_MARGIN / 2)
    figure.set_label(" ".join([printable(title), *notes]))
    for text in figure.findobj(Text):
        text.set(parse_math=False, usetex=False, fontfamily=[*text.get_fontfamily(), *families])
    return figure


def _arrange(
    figure: Canvas, panels: Sequence[Panel], across: int
) -> tuple[float, float, list[Artist]]:
    """Draw the panels, and return the width and height that they need, and their legend."""
    sizes = [panel.size() for panel in panels]
    across = min(across, len(panels))
    rows = [sizes[start : start + across] for start in range(0, len(sizes), across)]
    columns = [sizes[start::across] for start in range(across)]
    widths = [max(size.width for size in column) for column in columns]
    heights = [max(size.height for size in row) for row in rows]
    places = figure.add_gridspec(len(rows), across, width_ratios=widths, height_ratios=heights)
    handles: list[Artist] = []
    for place, panel in enumerate(panels):
        axes = figure.add_subplot(places[place])
        axes.tick_params(labelsize=POINTS)
        axes.spines[["top", "right"]].set_visible(False)
        keys = panel.draw(axes)
        handles += [Patch(**key.style()) if isinstance(key, Fill) else key for key in keys]
        for text in axes.title, axes.xaxis.label, axes.yaxis.label:
            text.set_fontsize(POINTS)
    width = (
        sum(widths) + sum(max(size.beside for size in column) + 0.2 for column in columns) + _MARGIN
    )
    height = sum(heights) + sum(max(size.above for size in row) + 0.2 for row in rows)
    return width, height, handles


def _corner(figure: Canvas) -> Transform:
    """Return a transform that counts inches from the top left corner."""
    return figure.dpi_scale_trans + ScaledTranslation(0, 1, cast(Affine2DBase, figure.transFigure))


def _write(
    figure: Canvas, paragraphs: list[str], top: float, width: float, scale: float, colour: str
) -> float:
    """Write wrapped text, and return how far down it ends."""
    for paragraph in paragraphs:
        letter = scale * inches([paragraph]) / len(paragraph)
        lines = textwrap.wrap(paragraph, int((width - 2 * _MARGIN) / letter))
        style = {"size": POINTS * scale, "color": colour, "va": "top", "linespacing": 1.3}
        figure.text(_MARGIN, -top, "\n".join(lines), style, transform=_corner(figure))
        top += len(lines) * LINE * scale + 0.03
    return top


def _legend(figure: Canvas, keys: dict[str, Artist], top: float, width: float) -> float:
    """Add the legend in as few rows as fit, and return how far down it ends."""
    if not keys:
        return top
    labels = list(keys)
    for rows in range(1, len(labels) + 1):
        columns = [labels[start : start + rows] for start in range(0, len(labels), rows)]
        if sum(inches(column) + 0.55 for column in columns) < width:
            break
    legend = figure.legend(
        list(keys.values()),
        # Matplotlib drops a label that starts with an underscore, so these are set afterwards.
        ["key"] * len(labels),
        loc="upper left",
        bbox_to_anchor=(_MARGIN, -top - 0.04),
        bbox_transform=_corner(figure),
        ncols=len(columns),
        fontsize=POINTS,
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        columnspacing=1.3,
        handleheight=1.1,
        handletextpad=0.5,
    )
    for text, name in zip(legend.get_texts(), labels, strict=True):
        text.set_text(name)
    return top + math.ceil(len(labels) / len(columns)) * 0.21 + 0.08
