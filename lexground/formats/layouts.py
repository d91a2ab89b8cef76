"""Telling which format a file is in, and handing it to that format's reader."""

import re
from dataclasses import dataclass, field, replace

from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import Unit
from lexground.formal.notations import NOTATIONS
from lexground.formats.cells import listed, merged, shared_sememe
from lexground.formats.cldf import is_cldf, read_glossed_table
from lexground.formats.columns import Columns, choose_columns, refuse_half_a_header
from lexground.formats.doubts import without_missing
from lexground.formats.flextext import is_flextext, read_flextext
from lexground.formats.foreign import refuse_foreign
from lexground.formats.forms import detect_forms, read_forms
from lexground.formats.frames import FRAME
from lexground.formats.interlinear import GlossedFile, glossed_corpus
from lexground.formats.jsonl import as_table, is_json, read_json
from lexground.formats.packing import Spelt, pack
from lexground.formats.published import READERS, evident_format
from lexground.formats.spans import Spans
from lexground.formats.tables import Sheet, heading, read_table
from lexground.formats.text import TextFile
from lexground.formats.toolbox import has_markers, read_toolbox
from lexground.formats.treebanks import is_treebank, read_treebank
from lexground.formats.trial_logs import trial_log
from lexground.runtime.errors import InputError

# These say what the cells of a table mean. The others say how a file is laid out.
CELL_FORMATS = ("bags", *NOTATIONS, "igt", "cldf")
FORMATS = ("native", "tsv", "csv", "bars", "jsonl", *CELL_FORMATS, "flextext", "conllu", *READERS)

_CLDF_KEY = re.compile(rb'"Analyzed_Word"\s*:')
_TIERS = {"sentence_column", "meaning_column"}
_COLUMNS = _TIERS | {"category_column"}
# The options that each reader heeds, of those that not all do.
_HEEDED = {
    "native": _COLUMNS,
    "table": _COLUMNS | {"delimiter"},
    "glossed table": _TIERS | {"delimiter", "unit", "language"},
    "glossed json": _TIERS | {"unit", "language"},
    "toolbox": _TIERS | {"unit", "record_marker"},
    "flextext": _TIERS | {"unit"},
    "jsonl": _COLUMNS,
    "trial list": _TIERS | {"delimiter"},
    "conllu": _TIERS,
}
OPTIONAL = frozenset().union(*_HEEDED.values())


@dataclass(frozen=True)
class Layout:
    """What the user said about how a file is laid out."""

    format: str | None = None
    delimiter: str | None = None
    columns: Columns = field(default_factory=Columns)
    record_marker: str | None = None
    language: str | None = None
    unit: Unit = "morpheme"


def corpus_in(text: TextFile, layout: Layout) -> tuple[Corpus, set[str]]:
    """Return the corpus in a text, and the options that its reader heeds."""
    reader, found = _found(text, layout)
    heeded = _HEEDED.get(reader, set()) - ({"delimiter"} if text.grid else set())
    if isinstance(found, GlossedFile):
        return glossed_corpus(found, text, layout.unit), heeded
    if layout.format in NOTATIONS and reader != "sem":
        found = read_forms(_as_strings(found), text, layout.format)
    elif layout.format != "bags" and reader in ("table", "jsonl") and _may_be_forms(found):
        found = detect_forms(_as_strings(found), text)
    return pack(found, text), heeded


def _may_be_forms(spelt: Spelt) -> bool:
    """Look for brackets and commas in the bytes, which spares a large file its strings."""
    return not isinstance(spelt.meanings, Spans) or spelt.meanings.holds(b"([{,")


def _as_strings(spelt: Spelt) -> Spelt:
    """Make each meaning a string once, since logical forms are gone through many times."""
    return replace(spelt, meanings=list(spelt.meanings)) if spelt.meanings else spelt


def _found(text: TextFile, layout: Layout) -> tuple[str, Spelt | GlossedFile]:
    """Return the name of the reader for a text, and what that reader finds."""
    format, columns = layout.format, layout.columns
    reader = _reader(text, layout)
    plain = reader in ("table", "jsonl") and format in (None, "csv", "tsv", "jsonl")
    if plain and columns.category is None and (log := trial_log(text, columns, layout.delimiter)):
        return "trial list", log.study()
    if columns.further:
        raise InputError(f"only a table of trials has several columns of words, not {text.name}")
    match reader:
        case "flextext":
            return reader, read_flextext(text, columns)
        case "toolbox":
            return reader, read_toolbox(text, columns, layout.record_marker, layout.unit)
        case "conllu":
            return reader, read_treebank(text, columns)
        case "jsonl":
            return reader, read_json(text, columns)
        case "glossed json":
            table = read_table(as_table(text), columns.is_header)
            return reader, read_glossed_table(table, columns, layout.language, layout.unit)
        case _ if reader in READERS:
            return reader, READERS[reader](text)
    table = read_table(text, columns.is_header, format=format, delimiter=layout.delimiter)
    if format != "native" and not text.grid:
        refuse_half_a_header(table)
    if format in ("igt", "cldf") or (format in (None, "csv", "tsv") and is_cldf(table)):
        return "glossed table", read_glossed_table(table, columns, layout.language, layout.unit)
    # A data frame's lists are lists, whatever the format says of brackets in text.
    literal = format in ("native", "bags", *NOTATIONS) and text.name != FRAME
    return reader, _in_table(table, columns, literal=literal)


def _reader(text: TextFile, layout: Layout) -> str:
    format = layout.format
    if format is not None and format not in CELL_FORMATS:
        if text.grid and format != "native":
            raise InputError(f"--format {format} does not apply to {text.name}; remove it")
        return "table" if format in ("tsv", "csv", "bars") else format
    if text.grid:
        return "table"
    if format in (None, "igt") and is_flextext(text):
        return "flextext"
    if is_json(text):
        glossed = format in ("igt", "cldf") or (not format and _CLDF_KEY.search(text.raw))
        return "glossed json" if glossed else "jsonl"
    refuse_foreign(text.name, text.sample())
    if format in (None, "igt") and has_markers(text):
        return "toolbox"
    if format == "terms" and evident_format(text, trials=False) == "sem":
        return "sem"
    if format is not None:
        return "table"
    # Lines of numbers are a table if the user speaks of columns.
    trials = not (layout.columns.chosen or layout.delimiter)
    return "conllu" if is_treebank(text) else evident_format(text, trials=trials) or "table"


def _in_table(table: Sheet, columns: Columns, *, literal: bool) -> Spelt:
    places = choose_columns(table, columns)
    table, caveats = without_missing(table, (places.sentence, *places.meanings))
    cells = [table.spans(place) for place in (places.sentence, *places.meanings)]
    sentences, *meanings = cells if literal else [listed(c, table.lines, table.text) for c in cells]
    notes = places.notes
    if any(not isinstance(column, Spans) for column in (sentences, *meanings)):
        notes += ("cells read as lists",)
    elif table.header and "gloss" in map(heading, table.header) and cells[-1].holds(b"-="):
        notes += ("not split at hyphens, as --format igt would",)
    if meanings[1:] and (shared := shared_sememe(meanings)):
        caveats += (f"A sememe that two columns share, such as {shared}, is read as one.",)
    return Spelt(
        table.format if notes or places.category else "native",
        table.lines,
        sentences,
        merged(meanings, table.lines, table.text) if meanings[1:] else next(iter(meanings), None),
        None if places.category is None else table.column(places.category, optional=True),
        notes=notes,
        caveats=caveats,
        headless=not table.header,
    )
