"""What a corpus's reader must be told, because its file could have been meant in another way."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.sequences import Sequences
from lexground.formats.tables import Sheet
from lexground.runtime.arrays import Ints, Mask, owners

# What pandas, Excel and databases write for a missing value. Any of them may also be a symbol.
_MISSING = ("NA", "nan", "NaN", "N/A", "#N/A", "None", "NULL")
# Marks that may be letters, or else punctuation or a judgement; and marks that cannot be seen.
_DOUBTFUL = re.compile(r"^[*‘]+|[?!]+$|[?!]*’$|[\u200b\u200e\u200f\u2060\ufeff]")


def without_missing(table: Sheet, columns: Sequence[int]) -> tuple[Sheet, tuple[str, ...]]:
    """Leave out the rows in which R marks one of these columns as missing, and say so.

    R quotes all text but its `NA`. Where nothing is quoted, `NA` may as well be a symbol.
    """
    if not (len(table) and (table.header or table.quoted)):
        return table, ()
    cells = [table.spans(column, optional=True) for column in columns]
    found = {word: np.unique(np.concatenate([c.where(word) for c in cells])) for word in _MISSING}
    name, raw, rows = table.text.name, table.text.raw, found["NA"]
    first = next(filter(None, table.header or table.row(0)))
    by_r = len(rows) and table.quoted and f'"{first}"'.encode() in raw and b'"NA"' not in raw
    if not by_r:
        return table, tuple(
            f"In {name}, {word} is read as a symbol and not as missing, as on line {line}."
            for word, places in found.items()
            for line in table.lines[places[:1]]
        )
    line = table.lines[rows[0]]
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
    if len(corpus) < 2:
        return ()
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


def marked_twins(corpus: Corpus, name: str) -> tuple[str, ...]:
    """Note morphemes such as `vel?`, which is kept apart from `vel` and yet glossed as it is."""
    bare = {w: _DOUBTFUL.sub("", w) for w in corpus.morphemes}
    twins = {w: v for w, v in bare.items() if v != w and v in bare}
    if not (twins and corpus.aligned):
        return ()
    glosses = defaultdict(set)
    for record in corpus.records:
        for morpheme, gloss in record.pairs():
            glosses[morpheme].add(gloss)
    alike = [w for w, v in twins.items() if glosses[w] & glosses[v]]
    if not alike:
        return ()
    others = f", as are {len(alike) - 1:,} more such" if alike[1:] else ""
    pair = f"{alike[0]!r} and {twins[alike[0]]!r}"
    return (f"In {name}, {pair} are glossed alike but read as two morphemes{others}.",)
