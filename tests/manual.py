"""The figures that the manual states, for the tests that check them."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def lines_of(page, start):
    text = (DOCS / page).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line.startswith(start)]


def percentages(page, start):
    """Return, for each line that starts so, its percentages as shares."""
    found = (re.findall(r"([\d.]+)%", line) for line in lines_of(page, start))
    return [[float(figure) / 100 for figure in figures] for figures in found]
