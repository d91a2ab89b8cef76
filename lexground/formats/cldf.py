"""Interlinear text in two columns of a table, as in the `examples.csv` of a CLDF data set."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

import numpy as np

from lexground.formal.interlinear import Record, Unit
from lexground.formal.sequences import normalise
from lexground.formats.cells import Candidates, listed
from lexground.formats.columns import Columns, choose_columns
from lexground.formats.doubts import without_missing
from lexground.formats.filling import Filler, with_lines
from lexground.formats.interlinear import (
    Aligner,
    GlossedFile,
    Tiers,
    TierStretch,
    from_cells,
    present,
    tab_cells,
    tabs_overruled,
)
from lexground.formats.pairing import ELLIPSIS
from lexground.formats.spans import Spans
from lexground.formats.tables import Sheet, heading
from lexground.formats.text import counted
from lexground.runtime.errors import InputError

# CLDF separates words by tabs, which many data sets spell as a backslash and a t.
_SPELT_TAB = "\\t"


def is_cldf(table: Sheet) -> bool:
    titles = set(map(heading, table.header or ()))
    return "analyzed_word" in titles or {"primary_text", "gloss"} <= titles


def read_glossed_table(
    table: Sheet, columns: Columns, language: str | None, unit: Unit
) -> GlossedFile:
    """Return each row as a record. A table of several languages needs `language` to choose one."""
    columns.one_meaning()
    table = _grammatical(_in_language(table, language))
    chosen = choose_columns(table, columns)
    table, caveats = without_missing(table, (chosen.sentence, *chosen.meanings))
    place = chosen.meanings[0] if chosen.meanings else None
    upper = _tier(table, chosen.sentence)
    lower = [""] * len(table) if place is None else _tier(table, place)
    segmented = [heading(cell) != "word_aligned" for cell in _column(table, "lgr_conformance")]
    analysed = chosen.sentence != table.find("primary_text")
    rows = zip(
        table.lines.tolist(), upper, lower, _column(table, "primary_text"), segmented, strict=True
    )
    tabbed = any("\t" in cell.strip() for cell in upper)
    stretches = [
        TierStretch(*_tiers(morphemes, glosses, unit, tabbed), (line, line), text, analysed, split)
        for line, morphemes, glosses, text, split in rows
    ]
    aligner = Aligner.of(stretches, unit)
    places = [name and f"ID {name}" for name in _column(table, "id")]
    translations = _column(table, "translated_text", "translation")
    found = [
        aligner.record(stretch.lines[0], [stretch], name, translation)
        for stretch, name, translation in zip(stretches, places, translations, strict=True)
    ]
    records, left_out = present(found)
    unsplit = counted(segmented.count(False), "row", "marked WORD_ALIGNED read in whole words")
    notes = (*chosen.notes, *unsplit, *aligner.notes(), *left_out)
    fill = partial(_filled, table, upper, place, found, segmented)
    name = table.text.name
    caveats += tabs_overruled(zip(table.lines.tolist(), upper, lower, strict=True), name)
    if (metalanguages := sorted(set(_column(table, "meta_language_id")) - {"", "NA"}))[1:]:
        among = ", ".join(metalanguages[:8])
        caveats += (f"In {name}, rows with several Meta_Language_IDs are read together: {among}.",)
    return GlossedFile("cldf" if is_cldf(table) else "igt", records, notes, fill, caveats)


def _column(table: Sheet, *names: str) -> list[str]:
    """Return the cells under the first of these headings, which are empty if there is none."""
    for place in map(table.find, names):
        if place is not None:
            return table.column(place, optional=True)
    return [""] * len(table)


def _grammatical(table: Sheet) -> Sheet:
    """Leave out the rows with a judgement, which is how CLDF marks ungrammatical examples."""
    judgements = _column(table, "grammaticality_judgement", "grammaticality_judgment")
    # R writes an empty cell as NA.
    rows = np.flatnonzero([judgement in ("", "NA") for judgement in judgements])
    return table.take(
        rows, *counted(len(table) - len(rows), "row", "judged ungrammatical left out")
    )


def _tier(table: Sheet, place: int) -> list[str]:
    """Return a column's cells, with tabs between their words if the cells tell words apart."""
    cells = listed(table.spans(place, optional=True), table.lines, table.text)
    if isinstance(cells, Spans):
        return [cell.replace(_SPELT_TAB, "\t") for cell in table.as_written(place)]
    for line, cell in zip(table.lines.tolist(), cells, strict=True):
        if isinstance(cell, dict | Candidates):
            raise table.text.error(line, "a tier is text, or one list of words; write it so")
    return list(map("\t".join, cells))


def _in_language(table: Sheet, language: str | None) -> Sheet:
    languages = [normalise(cell).casefold() for cell in _column(table, "language_id")]
    language = language and normalise(language).casefold()
    counts = Counter(languages)
    if language is None and len(counts.keys() - {""}) < 2:
        return table
    if table.find("language_id") is None:
        raise InputError(f"{table.text.name} has no column Language_ID; remove --language")
    if language not in counts:
        names = ", ".join(f"{name} ({count:,})" for name, count in counts.most_common(12))
        raise InputError(
            f"{table.text.name} has rows in {names}{', …' if len(counts) > 12 else ''}; "
            "choose one language with --language"
        )
    rows = np.flatnonzero([name == language for name in languages])
    return table.take(rows, *counted(len(table) - len(rows), "row", "in other languages left out"))


def _tiers(morphemes: str, glosses: str, unit: Unit, tabbed: bool) -> Tiers:
    """Return two cells with spaces between their words, and only there."""
    cells = tab_cells(morphemes, glosses) if glosses.strip() else None
    if tabbed and len(morphemes.split()) == 1 and "\t" not in glosses.strip():
        # Where tabs separate words, a space in the gloss of a row's one word does not.
        cells = [(morphemes, glosses)]
    if cells is None:
        return morphemes, glosses
    return from_cells(((word, "" if gloss == ELLIPSIS else gloss) for word, gloss in cells), unit)


def _filled(
    table: Sheet,
    upper: list[str],
    lower: int | None,
    records: list[Record | None],
    segmented: list[bool],
    guessed: Sequence[Record],
) -> bytes:
    text, guesses = table.text, iter(guessed)
    if lower is None:
        raise InputError(f"{text.name} has no column of glosses to fill; add an empty one")
    if not isinstance(listed(table.spans(lower, optional=True), table.lines, text), Spans):
        raise InputError(f"{text.name} has lists of glosses; write them as text to fill them")
    if text.grid:
        raise InputError(f"{text.name} did not come as one file; save it as a table first")
    # The glosses are separated as the file separates words.
    between = _SPELT_TAB if _SPELT_TAB.encode() in text.raw else "\t"
    changed: dict[int, str | None] = {}
    for row, (record, glosses) in enumerate(zip(records, _tier(table, lower), strict=True)):
        if record is None:
            continue
        filler = Filler(record, next(guesses), segmented=segmented[row])
        blank = "\t" * upper[row].count("\t")
        if cells := tab_cells(upper[row], glosses if glosses.strip() else blank):
            new = "\t".join(filler.cell(*cell)[1] for cell in cells)
        else:
            new = filler.filled(upper[row], glosses)[1]
        if new.split() != glosses.split():
            changed |= _with_cell(table, row, lower, new.replace("\t", between))
    return with_lines(text, changed)


def _with_cell(table: Sheet, row: int, column: int, new: str) -> dict[int, str | None]:
    """Return the lines of a row with one cell changed. Its other cells keep their quotes."""
    first, cells = int(table.lines[row]), table.written[table.starts[row] : table.starts[row + 1]]
    height = 1 + sum(cell.count("\n") for cell in cells)
    old, mark = "\n".join(table.text[first - 1 : first - 1 + height]), table.delimiter
    old += mark * (column + 1 - len(cells))
    bare = f"(?:(?!{re.escape(mark)}).)*"
    cell = rf' *"(?:[^"]|"")*"{bare}|{bare}' if table.quoted else bare
    found = next(re.finditer(f"(?:(?>{cell}){re.escape(mark)}){{{column}}}({cell})", old))
    if table.quoted and (found[1].lstrip().startswith('"') or any(c in new for c in f'"\n{mark}')):
        new = '"{}"'.format(new.replace('"', '""'))
    elif mark in new:
        raise table.text.error(first, f"a guess holds the delimiter {mark!r}; save the file as CSV")
    edited = old[: found.start(1)] + new + old[found.end(1) :]
    return dict(zip_longest(range(first, first + height), edited.split("\n")))
