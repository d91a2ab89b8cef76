"""What a corpus's reader must be told, because its file could have been meant in another way."""

from collections.abc import Sequence

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.sequences import Sequences
from lexground.formats.tables import Sheet
from lexground.runtime.arrays import Ints, Mask, owners


def without_missing(table: Sheet, columns: Sequence[int]) -> tuple[Sheet, tuple[str, ...]]:
    """Leave out the rows in which R marks one of these columns as missing, and say so.

    R quotes all text but its `NA`. Where nothing is quoted, `NA` may as well be a symbol.
    """
    rows = np.unique(np.concatenate([table.spans(column).where("NA") for column in columns]))
    if not (len(rows) and (table.header or table.quoted)):
        return table, ()
    name, raw, line = table.text.name, table.text.raw, table.lines[rows[0]]
    first = next(filter(None, table.header or table.row(0)))
    if not table.quoted or f'"{first}"'.encode() not in raw or b'"NA"' in raw:
        return table, (f"In {name}, NA is read as a symbol and not as missing, as on line {line}.",)
    if len(rows) == len(table):
        raise table.text.error(line, "every row has R's NA for a missing value; fill some in")
    verb = "is" if len(rows) == 1 else "are"
    caveat = f"In {name}, {len(rows):,} of {len(table):,} lines {verb} left out for an NA."
    return table.take(np.delete(np.arange(len(table)), rows)), (caveat,)


def empty_meanings(corpus: Corpus) -> tuple[str, ...]:
    """Count the lines with nothing beside the sentence, which may be lines not yet filled in."""
    sizes = np.diff(corpus.meanings.starts[corpus.offsets])
    empty = int(np.count_nonzero(sizes == 0))
    if not (empty and corpus.has_meanings):
        return ()
    verb = "has" if empty == 1 else "have"
    return (f"In {corpus.name}, {empty:,} of {len(corpus):,} lines {verb} an empty meaning.",)


def lone_first_line(corpus: Corpus) -> tuple[str, ...]:
    """Note a first line that may be a header, since it is unlike most in sharing no symbol."""
    sides = (corpus.sentences, np.arange(len(corpus) + 1)), (corpus.meanings, corpus.offsets)
    for side, offsets in sides:
        first = side.starts[offsets[1]]
        if np.isin(side.codes[first:], side.codes[:first], kind="table").any():
            return ()
    sharing = np.logical_or(*(_sharing(side, offsets) for side, offsets in sides))
    if 2 * sharing.sum() < len(corpus):
        return ()
    return (f"line {corpus.lines[0]} read as data, though it shares no symbol with the rest",)


def _sharing(side: Sequences, offsets: Ints) -> Mask:
    """Mark the data that have a symbol which occurs more than once."""
    sharing = np.zeros(len(offsets) - 1, dtype=bool)
    sharing[owners(side.starts[offsets])[np.bincount(side.codes)[side.codes] > 1]] = True
    return sharing
