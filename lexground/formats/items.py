"""A table of test items with people's accuracy, and the files of trials that it names."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lexground.formal.corpus import Corpus
from lexground.formal.sequences import normalise
from lexground.formats.cells import listed
from lexground.formats.frames import Frame
from lexground.formats.reading import read
from lexground.formats.tables import Table, heading, read_table
from lexground.formats.text import read_text
from lexground.runtime.errors import InputError
from lexground.runtime.files import PathLike
from lexground.statistical.responses.items import Item, Items

_REQUIRED = ("trials", "morpheme", "sememe", "accuracy")
_OPTIONAL = ("condition", "choices", "subjects")
# What R writes for an empty cell.
_MISSING = ("", "NA")


def read_items(path: PathLike | Frame, *, encoding: str | None = None) -> Items:
    """Read test items from a table, and the trials of each condition from the file that it names.

    The columns are `trials`, `morpheme`, `sememe` (the right answer) and `accuracy`, and if wanted
    `condition`, `choices` and `subjects`. The path in `trials` starts from the table's folder or,
    for a data frame, from the current one.
    """
    text = read_text(path, encoding)
    folder = Path(path).parent if isinstance(path, str | os.PathLike) else Path()
    table = read_table(text, _is_header)
    columns = [_column(table, name) for name in (*_REQUIRED, *_OPTIONAL)]
    files: dict[str, str] = {}
    trials: dict[str, Corpus] = {}
    items = []
    for line, *cells in zip(table.lines.tolist(), *columns, strict=True):
        file, morpheme, sememe, accuracy, condition, choices, subjects = cells
        condition = condition if table.find("condition") is not None else file
        try:
            if "" in (filled := [*cells[: len(_REQUIRED)], condition]):
                raise InputError(
                    f"{[*_REQUIRED, 'condition'][filled.index('')]} is empty; fill it in"
                )
            if files.setdefault(condition, file) != file:
                raise InputError(
                    f"condition {condition!r} has the trials {files[condition]} and {file}; "
                    "give each order of trials a condition of its own"
                )
            if condition not in trials:
                trials[condition] = read(folder / file, encoding=encoding, scene=True)
            item = Item(
                condition,
                normalise(morpheme),
                normalise(sememe),
                _share(accuracy),
                _choices(choices),
                None if subjects in _MISSING else _whole(subjects),
            )
            if problem := item.problem(trials[condition]):
                raise InputError(problem)
        except InputError as error:
            raise text.error(line, str(error)) from error
        items.append(item)
    return Items(tuple(items), trials)


def _is_header(row: Sequence[str]) -> bool:
    return len({*_REQUIRED, *_OPTIONAL}.intersection(map(heading, row))) > 1


def _column(table: Table, name: str) -> Sequence[Any]:
    if (index := table.find(name)) is not None:
        cells = table.spans(index, optional=True)
        return listed(cells, table.lines, table.text) if name == "choices" else cells
    if name in _OPTIONAL:
        return [""] * len(table)
    raise InputError(
        f"{table.text.name} has no column {name!r}; head its columns {', '.join(_REQUIRED)}, "
        f"and if wanted {', '.join(_OPTIONAL)}"
    )


def _choices(cell: Any) -> tuple[str, ...]:
    if cell in _MISSING:
        return ()
    if not all(isinstance(choice, str) for choice in cell):
        raise InputError("the choices are nested lists; give one list of sememes")
    return tuple(map(normalise, cell.split() if isinstance(cell, str) else cell))


def _share(cell: str) -> float:
    # No share reaches a thousand, so a comma can only be a decimal mark.
    try:
        return float(cell.removesuffix("%").replace(",", ".")) / (100 if "%" in cell else 1)
    except ValueError:
        raise InputError(f"the accuracy is {cell!r}; give a share from 0 to 1") from None


def _whole(cell: str) -> int:
    # pandas writes 25.0 in a column that has an empty cell.
    if not (digits := cell.removesuffix(".0")).isdecimal() or len(digits) > 18:
        raise InputError(f"subjects is {cell!r}; give a whole number in plain digits, or nothing")
    return int(digits)
