"""Counts, shares and lists as a report writes them."""

import math
from collections.abc import Collection, Sized
from itertools import islice

from lexground.runtime.result import digits

_LONGEST_COUNT = 30
# Scripts such as Persian and Devanagari spell words with the two joiners.
_JOINERS = "\u200c\u200d"


def printable(line: str) -> str:
    """Return a line with control characters spelt out, so that data cannot steer a terminal."""
    if line.isprintable():
        return line
    return "".join(c if c.isprintable() or c in _JOINERS else ascii(c)[1:-1] for c in line)


def plural(count: int, noun: str, nouns: str = "") -> str:
    """Return a count with its noun: `1 map`, `4,096 maps`."""
    return f"{number(count)} {noun if count == 1 else nouns or noun + 's'}"


def number(count: int) -> str:
    """Return a count in full if it is short, and otherwise cut, with its length."""
    text = digits(count)
    if len(text) <= _LONGEST_COUNT:
        return f"{count:,}"
    return f"{text[:12]}… ({len(text):,} digits)"


def listing(names: Collection[object], *, most: int = 8) -> str:
    """Return the first names on one line, with a count of the rest."""
    shown = ", ".join(map(str, islice(names, most)))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def clip(text: str, width: int = 160) -> str:
    """Return text cut to a width, with a mark where it was cut."""
    return text if len(text) <= width else text[: width - 1] + "…"


def percent(share: float) -> str:
    """Return a share rounded down, so that only the whole is 100%."""
    if share in (0, 1):
        return f"{share:.0%}"
    return f"{min(999, math.floor(round(share * 1000, 6))) / 10}%"


def span(least: int, most: int) -> str:
    """Return a range of counts, or the one count that it holds."""
    return f"{least:,} to {most:,}" if least < most else f"{most:,}"


def clauses(*parts: str) -> str:
    """Return the parts that are not empty, each after a comma, to go on with a sentence."""
    return "".join(f", {part}" for part in parts if part)


def sentence(*parts: str) -> str:
    """Return the parts that are not empty as one sentence."""
    text = ", ".join(filter(None, parts))
    return f"{text[0].upper()}{text[1:]}."


def showing(shown: Sized, total: int, noun: str, which: str = "the first") -> str:
    """Say that only a part is drawn, if that is so."""
    return f"Showing {which} {len(shown):,} of {total:,} {noun}." if len(shown) < total else ""
