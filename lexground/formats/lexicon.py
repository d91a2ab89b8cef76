"""Lexicon files: what lexground writes, what `solve --json` prints, and what people type."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from lexground.formal.lexicon import Entry, Known, Lexicon
from lexground.formal.multiset import Multiset
from lexground.formal.sequences import MAX_TOKENS_SPELT_OUT, Sequences, normalise
from lexground.formats.cells import listed
from lexground.formats.foreign import refuse_foreign
from lexground.formats.forms import first_list
from lexground.formats.frames import Frame
from lexground.formats.jsonl import is_json, json_values
from lexground.formats.tables import Sheet, heading, read_table
from lexground.formats.text import TextFile, read_text
from lexground.formats.toolbox import has_markers
from lexground.runtime.errors import InputError
from lexground.runtime.files import PathLike, write_text

# Version 2 adds the mark `partial`, and version 3 a slack with margins. The lowest that holds a
# lexicon is written.
VERSIONS = ("1", "2", "3")

_COLUMNS = ("morpheme", "necessary", "possible", "uncovered", "version")
_MORPHEME = ("morpheme", "morphemes", "word", "words", "form", "lexeme")
_MEANING = ("meaning", "meanings", "sememe", "sememes", "gloss", "object", "referent")
# Between spaces these are separators that the writer meant, and no sememes.
_SEPARATORS = {"|", "=", ":", "->", "=>", "→", "|||", "-"}
# An apostrophe stops a spreadsheet from running a cell such as the suffix `-s` as a formula.
_NEEDS_APOSTROPHE = re.compile(r"^(?=['=+\-@\s])")
_GUARDED = re.compile(r"^'(?=[=+\-@])")


def write_lexicon(path: PathLike, lexicon: Known) -> None:
    """Write a lexicon or a meaning map as JSON, or as a table if the name ends in .tsv or .csv."""
    whole = lexicon if isinstance(lexicon, Lexicon) else Lexicon.of(lexicon)
    delimiter = {".tsv": "\t", ".csv": ","}.get(Path(path).suffix.lower())
    if delimiter:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(_rows(whole, path))
        # Marked or escaped, what is written here reads back whatever `--encoding` a corpus needs.
        write_text(path, "\ufeff" + buffer.getvalue())
        return
    encode = json.dumps
    bounds = (
        isinstance(lexicon, Lexicon) or whole.margins or not all(e.fixed for e in whole.values())
    )
    entries = (
        f"  {encode(w)}: {encode(_spelt_out(whole, w) if bounds else whole[w].necessary)}"
        for w in whole
    )
    about = f'"version": {_version(whole)}, "uncovered": {encode(whole.uncovered)}'
    if whole.slack is not None:
        about += f', "slack": {whole.slack}'
    write_text(path, f'{{{about}, "lexicon": {{\n' + ",\n".join(entries) + "\n}}\n")


def _version(lexicon: Lexicon) -> str:
    return "3" if lexicon.slack is not None else "2" if lexicon.partial else "1"


def _spelt_out(lexicon: Lexicon, morpheme: str) -> dict[str, Any]:
    entry = lexicon[morpheme]
    spelt: dict[str, Any] = {"necessary": entry.necessary, "possible": entry.possible}
    if entry.partial:
        spelt["partial"] = True
    if morpheme in lexicon.margins:
        spelt["margin"] = lexicon.margins[morpheme]
    return spelt


def _rows(lexicon: Lexicon, path: PathLike) -> list[Sequence[str]]:
    """Return the table. Its last row has no morpheme, and holds what is true of the whole."""
    sememes = [*lexicon.possible.symbols, *lexicon.uncovered]
    if (
        any(z.split() != [z] for z in sememes)
        or any(" ".join(w.split()) != w or not w for w in lexicon)
        or lexicon.possible.counts.sum(dtype=float) > MAX_TOKENS_SPELT_OUT
    ):
        raise InputError(
            f"will not write {path}: a table cannot hold this lexicon's symbols or counts; "
            "use a name that ends in .json"
        )
    rows = [
        [w, " ".join(entry.necessary.elements()), " ".join(entry.possible.elements()), "", ""]
        for w, entry in lexicon.items()
    ]
    rows.append(["", "", "", " ".join(lexicon.uncovered), _version(lexicon)])
    rows.insert(0, list(_COLUMNS))
    more = []
    if lexicon.partial:
        more.append(["partial", *("yes" if w in lexicon.partial else "" for w in lexicon), ""])
    if lexicon.slack is not None:
        more.append(["margin", *(str(lexicon.margins.get(w, "")) for w in lexicon), ""])
        more.append(["slack", *([""] * len(lexicon)), str(lexicon.slack)])
    rows = [[*row, *cells] for row, *cells in zip(rows, *more, strict=True)]
    return [[_NEEDS_APOSTROPHE.sub("'", cell) for cell in row] for row in rows]


def read_lexicon(path: PathLike | Frame, *, encoding: str | None = None) -> Lexicon:
    """Read a lexicon from JSON, or from a table or DataFrame of morphemes and their sememes."""
    text = read_text(path, encoding)
    if text.grid:
        return _from_table(read_table(text, _is_header))
    sample = text.sample()
    if not sample:
        raise InputError(f"{text.name} has no entries; write a line such as: dogs<TAB>DOG PL")
    if is_json(text):
        return _from_json(text)
    refuse_foreign(text.name, sample, corpus=False)
    if has_markers(text):
        raise InputError(
            f"{text.name} has Toolbox's markers, and is not read as a lexicon; "
            "save its forms and glosses as a table of two columns"
        )
    # A tab at the end gives an empty meaning, unless it only trails a row of a CSV file.
    tabbed = any("\t" in (line.strip() if re.search(".[,;]", line) else line) for line in sample)
    if not tabbed and not any(re.search("[,;]", line) for line in sample):
        return _from_spaced(text)
    written = text.lines[0].startswith("\t".join(_COLUMNS))
    format = "tsv" if written else None if tabbed else "csv"
    return _from_table(read_table(text, _is_header, format=format))


def _from_table(table: Sheet) -> Lexicon:
    if not len(table):
        raise InputError(f"{table.text.name} has headings but no entries; add a row")
    if table.header and table.header[:3] == ("morpheme", "sense", "meaning"):
        return _from_senses(table)
    return _from_typed(table) if table.find("necessary") is None else _from_written(table)


def _is_header(row: Sequence[str]) -> bool:
    titles = set(map(heading, row))
    return not titles.isdisjoint(_MORPHEME) and not titles.isdisjoint([*_MEANING, "necessary"])


def _from_spaced(text: TextFile) -> Lexicon:
    """Read lines that each hold a morpheme and then its sememes, with only spaces between."""
    rows = [(line, row.split()) for line, row in text.numbered()]
    if _is_header(rows[0][1]) and heading(rows[0][1][0]) in _MORPHEME:
        del rows[0]
    elif _may_have_title(rows):
        raise text.error(
            rows[0][0],
            "this may be a title and no entry; remove it, or put a tab after each morpheme",
        )
    first = first_list([" ".join(row[1:]) for _, row in rows])
    for place, (line, row) in enumerate(rows):
        marked = row[0].endswith(":") or not _SEPARATORS.isdisjoint(row[1:])
        if len(row) < 2 or marked or place == first or _is_header(row):
            raise text.error(
                line,
                "this is not a morpheme and then just its sememes, as in: dogs DOG PL; "
                "write it so, or put a tab after the morpheme on every line",
            )
    return _lexicon(text, [(line, row[0], row[1:], row[1:], False) for line, row in rows], ())


def _may_have_title(rows: list[tuple[int, list[str]]]) -> bool:
    """Say whether the first of these numbered rows stands apart from the rest as a title would."""
    lines, ((first, *words), *rest) = zip(*rows, strict=True)
    if not rest:
        return False
    prose = [word for word in words if word != word.upper() and word.lower() != first.lower()]
    sememes = {z for row in rest for z in row[1:]}
    above_the_only_gap = lines[1] > lines[0] + 1 and lines[-1] - lines[1] == len(rest) - 1
    announced = first.startswith("#") or _is_header(rest[0]) or "lexicon" in map(heading, prose)
    alone_in_case = all(z == z.upper() for z in sememes) or (
        first.istitle() and not any(row[0].istitle() for row in rest)
    )
    return above_the_only_gap or announced or (alone_in_case and not sememes.issuperset(prose))


def _from_typed(table: Sheet) -> Lexicon:
    form, gloss = (
        next((i for i in map(table.find, names) if i is not None), None)
        for names in (_MORPHEME, _MEANING)
    )
    if not table.header:
        table.require_at_most(2)
    elif None in (form, gloss) and len(table.header) != 2:
        raise InputError(
            f"{table.text.name} has the headings {', '.join(table.header)}; "
            "name one column morpheme and another meaning"
        )
    form = int(gloss == 0) if form is None else form
    morphemes = table.column(form)
    meanings = list(
        listed(table.spans(1 - form if gloss is None else gloss), table.lines, table.text)
    )
    if (row := first_list([m for m in meanings if isinstance(m, str)])) is not None:
        raise table.text.error(
            table.lines[row],
            "this meaning may be a list; separate sememes by spaces alone, as in DOG PL, "
            "or write the lexicon as JSON if its commas and braces are parts of sememes",
        )
    entries = []
    for line, morpheme, meaning in zip(table.lines.tolist(), morphemes, meanings, strict=True):
        if len(morpheme.split()) != 1 or (isinstance(meaning, str) and "|" in meaning.split()):
            raise table.text.error(line, "write one morpheme and its one meaning: dogs<TAB>DOG PL")
        entries.append((line, morpheme, meaning, meaning, False))
    lexicon = _lexicon(table.text, entries, ())
    # A blank cell may be one that is not yet filled in.
    if blank := meanings.count(""):
        verb = "has" if blank == 1 else "have"
        caveat = (
            f"In {table.text.name}, {blank:,} of {len(table):,} entries {verb} an empty meaning."
        )
        return replace(lexicon, caveats=(caveat,))
    return lexicon


def _from_senses(table: Sheet) -> Lexicon:
    """Read the table of `senses --csv`, whose meanings are printed as in `{DOG, PL, X×5}`."""
    rows = []
    for line, morpheme, cell in zip(
        table.lines.tolist(), table.column(0), table.column(2), strict=True
    ):
        meaning = Counter[str]()
        for part in cell.removeprefix("{").removesuffix("}").split(", "):
            repeated = re.fullmatch(r"(.+)×(\d{1,18})", part)
            meaning.update({repeated[1]: int(repeated[2])} if repeated else part.split())
        counts = dict(meaning)
        rows.append((line, _GUARDED.sub("", morpheme), counts, counts, False))
    return _lexicon(table.text, rows, ())


def _from_written(table: Sheet) -> Lexicon:
    def column(name: str) -> list[str]:
        place = table.find(name)
        if place is None and name in _COLUMNS[:3]:
            raise InputError(f"{table.text.name} has no column named {name!r}; add it")
        # Editors strip the tabs that end a line, but never the commas.
        optional = table.delimiter == "\t" or name not in _COLUMNS[:3]
        cells = [] if place is None else table.column(place, optional=optional)
        return [cell.removeprefix("'") for cell in cells]

    if table.find("fixed") is not None:
        raise InputError(
            f"{table.text.name} is a table from --csv, which is no lexicon; "
            "write the lexicon with solve --output"
        )
    for version in filter(None, column("version")):
        _require_version(table.text, version.removesuffix(".0"))
    partial = map(bool, column("partial") or [""] * len(table))
    rows = zip(table.lines.tolist(), *map(column, _COLUMNS[:3]), partial, strict=True)
    entries = [row for row in rows if any(row[1:])]
    lexicon = _lexicon(table.text, entries, " ".join(column("uncovered")).split())
    slack = next(filter(None, column("slack")), None)
    margins = dict(zip(column("morpheme"), column("margin"), strict=False))
    return _with_margins(table.text, lexicon, slack, margins)


def _from_json(text: TextFile) -> Lexicon:
    values = list(json_values(text))
    if len(values) != 1 or not isinstance(document := values[0][1], dict):
        raise text.error(1, 'a lexicon is one JSON object, such as {"dogs": ["DOG", "PL"]}')
    entries, uncovered, partial = document, [], set()
    if _holds_lexicon(document):
        _require_version(text, str(document.get("version", VERSIONS[0])))
        entries, uncovered = document["lexicon"], _uncovered(text, document)
        partial = set(_names(text, document, "partial_morphemes"))
    line = values[0][0]
    slack = document.get("slack") if entries is not document else None
    margins = {}
    if slack is not None:
        # A morpheme that could have any sememe is as good as unknown.
        entries = {w: e for w, e in entries.items() if _field(e, "possible") is not None}
        margins = {w: _field(e, "margin") for w, e in entries.items()}
    rows = [(line, w, *_bounds(e, w in partial)) for w, e in entries.items()]
    return _with_margins(text, _lexicon(text, rows, uncovered), slack, margins)


def _field(entry: Any, key: str) -> Any:
    return entry.get(key, "") if isinstance(entry, dict) else ""


def _with_margins(text: TextFile, lexicon: Lexicon, slack: Any, margins: dict[str, Any]) -> Lexicon:
    def whole(cell: Any) -> int:
        if not (digits := str(cell).removesuffix(".0")).isdecimal() or len(digits) > 9:
            raise InputError(
                f"{text.name} has {cell!r} for a slack or margin; write a whole number"
            )
        return int(digits)

    if slack is None:
        return lexicon
    given = {normalise(w): whole(cell) for w, cell in margins.items() if cell not in ("", None)}
    return replace(lexicon, slack=whole(slack), margins=given)


def _holds_lexicon(document: dict[str, Any]) -> bool:
    """Tell a document with a key `lexicon` from a plain map with a morpheme `lexicon`."""
    inner = document.get("lexicon")
    if not isinstance(inner, dict) or any(isinstance(value, int) for value in inner.values()):
        return False
    return bool(inner) or "version" in document or "status" in document


def _bounds(entry: Any, partial: bool) -> tuple[Any, Any, bool]:
    paired = isinstance(entry, dict) and entry.keys() >= {"necessary", "possible"}
    if paired and not isinstance(entry["necessary"], int):
        return entry["necessary"], entry["possible"], bool(entry.get("partial", partial))
    return entry, entry, partial


def _uncovered(text: TextFile, document: dict[str, Any]) -> list[str]:
    """Return the sememes that the entries are silent on, and so must not be taken to deny."""
    conflicts = document.get("conflicts", [])
    if not isinstance(conflicts, list):
        conflicts = [conflicts]
    in_conflict = [z for conflict in conflicts for z in _names(text, conflict, "sememes")]
    names = [*_names(text, document, "uncovered"), *_names(text, document, "ignored_sememes")]
    return list(dict.fromkeys(names + in_conflict))


def _names(text: TextFile, document: Any, key: str) -> tuple[str, ...]:
    try:
        return Sequences.of([document.get(key, [])]).symbols
    except (InputError, AttributeError) as error:
        raise InputError(
            f"{text.name} does not list {key} as text; write it again with solve --output"
        ) from error


def _require_version(text: TextFile, version: str) -> None:
    if version not in VERSIONS:
        raise InputError(
            f"{text.name} is a lexicon of version {version}, and this lexground reads up to "
            f"version {VERSIONS[-1]}; upgrade lexground"
        )


def _lexicon(text: TextFile, rows: Iterable[tuple[Any, ...]], uncovered: Iterable[str]) -> Lexicon:
    """Return the lexicon whose rows are a line, a morpheme, and the three fields of its entry.

    A morpheme on several rows must have what all of them give it, and may have what any does.
    """
    entries: dict[str, Entry] = {}
    for line, morpheme, necessary, possible, partial in rows:
        try:
            least, greatest = _bag(necessary), _bag(possible)
        except InputError as error:
            raise text.error(line, f"in the entry for {morpheme!r}: {error}") from error
        if not morpheme:
            raise text.error(line, "an entry has no morpheme; write it, or remove the entry")
        if not least <= greatest:
            raise text.error(line, f"{morpheme!r} has a necessary sememe that is not possible")
        if earlier := entries.get(normalise(morpheme)):
            least, greatest = least & earlier.necessary, greatest | earlier.possible
            partial |= earlier.partial
        entries[normalise(morpheme)] = Entry(least, greatest, partial=partial)
    return Lexicon.of(entries, uncovered)


def _bag(meaning: str | list[str] | Mapping[str, int]) -> Multiset:
    """Return a meaning from a file, checked and normalised."""
    if isinstance(meaning, str):
        return Multiset(normalise(meaning))
    if isinstance(meaning, dict) and all(
        type(n) is int and n > 0 and z and normalise(z) == z for z, n in meaning.items()
    ):
        return Multiset(meaning)
    return Sequences.of([meaning]).bag(0)
