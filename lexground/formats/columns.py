"""Which columns of a table hold the sentences, their meanings and their categories."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lexground.formats.forms import are_forms
from lexground.formats.tables import Sheet, heading
from lexground.runtime.errors import InputError

Column = str | int | None

# A role's own name is preferred to its other headings, and so is CLDF's name for the morphemes.
_HEADINGS = {
    "sentence": "sentences morpheme morphemes word words utterance nl input source src text "
    "command commands question form phrase analyzed_word primary_text",
    "meaning": "meanings sememe sememes semantics mr lf logical_form funql output target tgt "
    "gloss glosses actions scene objects",
    "category": "type distribution generalization_type",
    "label": "id index line speaker split language_id translation translated_text note notes "
    "comment comments",
}
_ROLES = {name: role for role, names in _HEADINGS.items() for name in [role, *names.split()]}
_PREFERRED = {"sentence", "analyzed_word", "meaning", "category"}
# These are seldom a whole sentence or meaning.
_TELLING = {"sentence", "utterance", "meaning", "morphemes", "sememes", "logical_form", "funql"}
_TELLING |= {"sentences", "meanings", "word", "words", "gloss", "analyzed_word"}
# These often head a citation or the title of a story.
_DOUBTFUL = {"source", "text"}


@dataclass(frozen=True)
class Places:
    """The positions of the columns that are read, from 0. `notes` tell the user of them."""

    sentence: int
    meanings: tuple[int, ...]
    category: int | None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Columns:
    """The columns that the user chose, by heading or by number from 1.

    The sentence goes on in the `further` columns, as a trial's words do in a file for PsychoPy.
    """

    sentence: Column = None
    meanings: tuple[str | int, ...] = ()
    category: Column = None
    further: tuple[str, ...] = ()

    @property
    def chosen(self) -> list[tuple[str, str]]:
        """Each chosen column after its role."""
        meanings = (("meaning", column) for column in self.meanings)
        sentences = (("sentence", column) for column in (self.sentence, *self.further))
        pairs = [*sentences, *meanings, ("category", self.category)]
        return [(role, str(column)) for role, column in pairs if column is not None]

    def one_meaning(self) -> Column:
        """Return the tier that is chosen for the glosses of interlinear text."""
        if len(self.meanings) > 1:
            raise InputError("interlinear text has one tier of glosses; give --meaning-column once")
        return self.meanings[0] if self.meanings else None

    def refuse_numbered(self, labels: Sequence[str], name: str) -> None:
        """Refuse numbers that pandas would take for a frame's labels, and a file for places."""
        chosen = [column for _, column in self.chosen]
        if all(column in labels for column in chosen) and any(
            column.isdecimal() and column != str(labels.index(column) + 1) for column in chosen
        ):
            raise InputError(
                f"{name} has numbers for labels, so a chosen column could be a label or a place "
                "counted from 1; rename the columns to sentence and meaning"
            )

    def is_header(self, row: Sequence[str]) -> bool:
        """Say whether a row has the chosen headings, or else known headings for two roles."""
        titles = set(map(heading, row))
        named = {heading(column) for _, column in self.chosen if not column.isdecimal()}
        if named and named <= titles:
            return True
        roles = {_ROLES[title] for title in titles & _ROLES.keys()}
        return len(roles) > 1 or (titles in ({"sentence"}, {"sentences"}) and len(row) == 1)

    def locate(self, header: Sequence[str], name: str) -> dict[str, list[int]]:
        """Return the positions of each role that is chosen, or that the header names."""
        titles = list(map(heading, header))
        places: dict[str, list[int]] = {}
        for role, column in self.chosen:
            places.setdefault(role, []).append(place_of(role, column, header, name))
        taken = [place for found in places.values() for place in found]
        if len(set(taken)) < len(taken):
            raise InputError("one column is chosen twice; choose different columns")
        for role in ("sentence", "meaning", "category"):
            found = [i for i, t in enumerate(titles) if _ROLES.get(t) == role and i not in taken]
            found = [i for i in found if titles[i] in _PREFERRED] or found
            if role in places or not found:
                continue
            if len(found) == 1:
                places[role] = found
            elif role != "category":
                raise _two_ways(role, found[:2], header, name)
        if self.sentence is None and {"sentence", "meaning"} <= places.keys():
            first, used = places["sentence"][0], {i for found in places.values() for i in found}
            rivals = [i for i, t in enumerate(titles) if _is_unknown(t) and i not in used]
            if rivals and titles[first] in _DOUBTFUL and "target" not in titles:
                raise _two_ways("sentence", [first, rivals[0]], header, name)
        return places


def _is_unknown(title: str) -> bool:
    """Say whether a heading could be anything. pandas calls a saved index `Unnamed: 0`."""
    return title not in ("", *_ROLES) and not title.startswith("unnamed:")


def _headings(header: Sequence[str]) -> str:
    return f"; its headings are {', '.join(filter(None, header[:40]))}" if any(header) else ""


def _two_ways(role: str, places: list[int], header: Sequence[str], name: str) -> InputError:
    return InputError(
        f"{name} could have the {role} in {header[places[0]]!r} or in {header[places[1]]!r}"
        f"{_headings(header)}; say which with --{role}-column"
    )


def place_of(role: str, column: str, header: Sequence[str], name: str) -> int:
    """Return the position of a column that is chosen by its heading, or by its number from 1."""
    if column.isdecimal() and 0 < len(column.lstrip("0")) < 10:
        return int(column) - 1
    titles = list(map(heading, header))
    if titles.count(heading(column)) != 1:
        raise InputError(
            f"{name} has no single column named {column!r}{_headings(header)}; give "
            f"--{role}-column a name from the header, or a number counted from 1"
        )
    return titles.index(heading(column))


def refuse_half_a_header(table: Sheet) -> None:
    """Refuse a first row such as `sentence,parse`, which may be a header or a datum."""
    if len(table) and not table.header and table.reach[0] > 1:
        titles = set(map(heading, table.row(0)))
        # `sentence<TAB>SENTENCE` is a word with its sememe.
        if len(titles) > 1 and titles & _TELLING:
            raise table.text.error(
                table.lines[0],
                f"this line may be a header ({', '.join(table.row(0)[:40])}); "
                "if so, name its columns with --sentence-column and "
                "--meaning-column, and if not, use --format native or add a header",
            )


def choose_columns(table: Sheet, columns: Columns) -> Places:
    """Return the columns to read: those chosen, those that the header names, or the only ones."""
    places = columns.locate(table.header or (), table.text.name)
    if not len(table):
        return Places(0, (), None)
    for role, found in places.items():
        if max(found) >= max(table.widths.max(), len(table.header or ())):
            raise InputError(f"{table.text.name} has no column {max(found) + 1} to hold the {role}")
    used = _used_columns(table)
    places = _complete(places, used, table, columns)
    category = places["category"][0] if "category" in places else None
    chosen = Places(places["sentence"][0], tuple(places.get("meaning", ())), category, table.notes)
    plain = len(used) <= sum(map(len, places.values())) and not chosen.sentence
    if plain and not table.header and table.delimiter == "\t":
        return chosen
    notes = (*table.notes, *([] if table.header else ["no header"]))
    return replace(chosen, notes=notes + layout_notes(places, used, table.header or ()))


def layout_notes(
    places: dict[str, list[int]], used: Iterable[int], header: Sequence[str]
) -> tuple[str, ...]:
    """Return notes on the columns that are read, and on the other `used` ones."""

    def named(found: list[int]) -> list[str]:
        return [f'"{header[i]}"' if header[i:] and header[i] else f"column {i + 1}" for i in found]

    roles = (role for role in ("sentence", "meaning", "category") if role in places)
    read = ", ".join(f"{role} in {' and '.join(named(places[role]))}" for role in roles)
    unread = [i for i in used if all(i not in found for found in places.values())]
    more = f" and {len(unread) - 8:,} more" if len(unread) > 8 else ""
    return (read, f"not read: {', '.join(named(unread[:8]))}{more}") if unread else (read,)


def _complete(
    places: dict[str, list[int]], used: list[int], table: Sheet, columns: Columns
) -> dict[str, list[int]]:
    """Give the sentence and the meaning the columns that are left, if that leaves no choice."""
    left = [i for i in used if all(i not in found for found in places.values())]
    missing = [role for role in ("sentence", "meaning") if role not in places]
    if table.header:
        left = [i for i in left if _is_unknown(heading(table.header[i]))]
    elif len(missing) == 2 and left == [0, 1, 2] and are_forms(table.column(1, optional=True)):
        return {"sentence": [0], "meaning": [1], "category": [2]}
    elif left == [0] and len(missing) == 2 and table.widths.min() > 1:
        left = [0, 1]
    only_sentences = missing == ["meaning"] and columns.sentence is not None
    if (len(left) > len(missing) and only_sentences) or not missing:
        return places
    if len(left) > len(missing) or (not left and "sentence" in missing):
        raise table.text.error(
            table.lines[table.reach.argmax()],
            f"cannot tell which columns to read{_headings(table.header or ())}; remove any stray "
            "one, or choose them by name or number, as in --sentence-column 1 --meaning-column 2",
        )
    return places | {role: [place] for role, place in zip(missing, left, strict=False)}


def _used_columns(table: Sheet) -> list[int]:
    """Return the columns that hold anything. Without a header, a stray delimiter is refused."""
    if not table.header and table.widths.min() < table.widths.max():
        # A rare line with two columns is stray; a commoner one shows that the others lack a tab.
        least = 1 if 4 * (table.widths > 1).sum() < len(table) else 2
        table.require_at_most(max(least, int(np.median(table.reach))))
    used = table.used_columns()
    return used if used != [1] else [0, 1]
