"""Colours that stay apart in greyscale and for colour-blind readers.

Any two fills differ in lightness or in hatching. Whatever is unknown or set aside is hatched,
so that it cannot pass for an empty cell.
"""

from typing import Any, NamedTuple


class Fill(NamedTuple):
    """How an area is painted, the colour of any text on it, and what the legend calls it."""

    face: str
    ink: str = "black"
    hatch: str = ""
    label: str = ""

    def means(self, label: str) -> "Fill":
        return self._replace(label=label)

    def style(self) -> dict[str, Any]:
        return {
            "facecolor": self.face,
            "hatch": self.hatch,
            "edgecolor": "#5a6472" if self.hatch else "#c4cad2",
            "linewidth": 0.5,
            "label": self.label,
        }


DARK = Fill("#173a6a", "white")
MEDIUM = Fill("#6fa8dc", hatch="|||")
LIGHT = Fill("#9cc9ec")
BLANK = Fill("#ffffff")
ALERT = Fill("#d55e00", "white")
ASIDE = Fill("#e2e4e8", hatch="////", label="set aside")
ABSENT = Fill("#cfc7b8", hatch="xxx")
UNDECIDED = Fill("#f7eb8a", hatch="...", label="undecided")

MUTED = "#4d5866"

# Okabe and Ito's colours. The counts differ, so that no two curves share all three features.
_COLOURS = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b4c9a"
_MARKERS = "os^DvPX*<>h"
_DASHES = "-", (0, (5, 2)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5))


def stroke(number: int) -> dict[str, Any]:
    """Return the colour, marker and dashes of one curve among several."""
    return {
        "color": _COLOURS[number % len(_COLOURS)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "linestyle": _DASHES[number % len(_DASHES)],
    }
