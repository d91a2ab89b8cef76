"""Data as a file spells them, and their packing into a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lexground.formal.corpus import Corpus, Source, split_candidates
from lexground.formal.sequences import Packer, Sequences, normalise
from lexground.formats.cells import Candidates
from lexground.formats.doubts import empty_meanings, lone_first_line
from lexground.formats.spans import Spans
from lexground.formats.text import TextFile
from lexground.formats.tokens import tokenise
from lexground.runtime.arrays import Ints, starts_of
from lexground.runtime.errors import InputError


@dataclass(frozen=True)
class Spelt:
    """One column for each part of a datum. Sentences and meanings are strings, lists or counts.

    `notes`, `verbatim` and `caveats` are as in `Source`. With `headless`, the first datum stands
    where a header could.
    """

    format: str
    lines: Sequence[int] | Ints
    sentences: Sequence[Any]
    meanings: Sequence[Any] | None = None
    categories: Sequence[str] | None = None
    forms: Sequence[str] | None = None
    notes: tuple[str, ...] = ()
    verbatim: bool = True
    caveats: tuple[str, ...] = ()
    headless: bool = False


def all_strings(column: Iterable[object]) -> bool:
    return isinstance(column, Spans) or set(map(type, column)) <= {str}


def pack(spelt: Spelt, text: TextFile) -> Corpus:
    """Return the corpus that a file spells."""
    lines = np.asarray(spelt.lines, dtype=np.int64)
    if not len(lines):
        raise InputError(f"{text.name} has no data; write a line such as: the dog<TAB>DEF DOG")
    sentences = _pack_side(spelt.sentences, lines, text, candidates=False)[0]
    for row in np.flatnonzero(np.diff(sentences.starts) == 0).tolist():
        if isinstance(spelt.sentences[row], str):
            raise text.error(lines[row], "the sentence is empty; write it, or remove the line")
    meanings, offsets = Sequences.of([]), np.zeros(len(lines) + 1, dtype=np.int64)
    if spelt.meanings is not None:
        meanings, offsets = _pack_side(spelt.meanings, lines, text, candidates=True)
    corpus = Corpus(
        sentences,
        meanings,
        offsets,
        lines,
        source=(source := Source(text.name, spelt.format, text.sha256, text)),
        categories=None if spelt.categories is None else tuple(map(normalise, spelt.categories)),
        forms=None if spelt.forms is None else tuple(spelt.forms),
    )
    notes = spelt.notes + (lone_first_line(corpus) if spelt.headless else ())
    caveats = spelt.caveats + empty_meanings(corpus)
    source = replace(source, notes=notes, verbatim=spelt.verbatim, caveats=caveats)
    return replace(corpus, source=source)


def _pack_side(
    column: Sequence[Any], lines: Ints, text: TextFile, *, candidates: bool
) -> tuple[Sequences, Ints]:
    """Return a column's rows, and where each datum's rows start."""
    if all_strings(column):
        strings = column if isinstance(column, Spans) else Spans.of(column)
        return tokenise(strings, ("|",) if candidates else ())
    packer, sizes = Packer(), []
    for line, cell in zip(lines.tolist(), column, strict=True):
        rows = cell if candidates and isinstance(cell, Candidates) else [cell]
        if candidates and isinstance(cell, str):
            rows = split_candidates(cell)
        sizes.append(len(rows))
        try:
            for row in rows:
                packer.add(row)
        except InputError as error:
            raise text.error(line, str(error)) from error
    return packer.pack(), starts_of(np.array(sizes, dtype=np.int64))
