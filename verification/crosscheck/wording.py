"""Data, entries and failures as a person reads them."""

from collections.abc import Iterator
from itertools import groupby

from lexground.formal.corpus import Datum
from lexground.formal.lexicon import Entry
from lexground.verification.crosscheck.failure import Failure, Text


def spell_datum(datum: Datum) -> str:
    return f"⟨{' '.join(datum.sentence)}, {' | '.join(map(str, datum.meanings))}⟩"


def spell_failure(failure: Failure, most: int = 12) -> Iterator[str]:
    """Yield the lines that show a failure's texts, each cut to `most` lines, and its reason."""
    if not failure.loop or failure.text != failure.loop:
        shortest = failure.minimal or failure.loop or failure.other or not failure.text
        yield "On this text" + ("" if shortest else ", which may not be the smallest,")
        yield from _spell_text(failure.text, most)
    if failure.loop:
        start = "On" if failure.text == failure.loop else "followed by"
        yield f"{start} these data, repeated for ever,"
        yield from _spell_text(failure.loop, most)
    if failure.other:
        yield "and on this one"
        yield from _spell_text(failure.other, most)
    yield f"it {failure.reason}"


def _spell_text(text: Text, most: int) -> Iterator[str]:
    """Yield a line for each run of equal data. A long text loses its middle."""
    runs = [(datum, len(list(run))) for datum, run in groupby(text)]
    lines = [spell_datum(datum) + (f", {n:,} times" if n > 1 else "") for datum, n in runs]
    if len(lines) > most:
        left_out = sum(n for _, n in runs[most - 3 : -2])
        lines[most - 3 : -2] = [f"… {left_out:,} more data …"]
    return (f"  {line}" for line in lines or ["(no data)"])


def spell_entry(entry: Entry | None) -> str:
    if entry is None:
        return "anything"
    if entry.fixed:
        return str(entry.possible)
    least = f"at least {entry.necessary} and " if entry.necessary else ""
    return f"{least}at most {entry.possible}"
