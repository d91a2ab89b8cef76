"""Trial lists, and the logs that jsPsych and PsychoPy save after running them.

Such a file has a row for each screen, of which only some are trials of study or test. A trial's
stimuli are in `words` and `objects`, or in `word1`, `word2`, … and `object1`, `object2`, ….
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from lexground.formats.cells import listed
from lexground.formats.columns import Columns, layout_notes
from lexground.formats.jsonl import is_json, json_values
from lexground.formats.packing import Spelt
from lexground.formats.spans import Spans
from lexground.formats.tables import heading, read_table
from lexground.formats.text import TextFile, counted
from lexground.runtime.errors import InputError

# The headings by which jsPsych, PsychoPy and `design` give themselves away.
_MARK = re.compile(r"\b(trial_type|trial_number)\b|\.thisN\b", re.IGNORECASE)
_TOP_LINES = 30
_STEMS = {"sentence": "word", "meaning": "object"}
# How JavaScript, Python and R write an empty cell.
_NOTHING = ("", "null", "None", "NA", "[]")
_PSYCHOPY_RESPONSES = (".keys", ".clicked_name")
# pandas writes 1.0 in a column that has an empty cell.
_POSITION = re.compile(r"(?:num_|object)?(\d{1,4})(?:\.0)?")


class LoggedTrial(NamedTuple):
    """A trial, as its cells spell it. It stands in one or more `rows`, the first on `line`."""

    line: int
    rows: list[int]
    words: Any
    objects: Any
    test: bool


@dataclass(frozen=True)
class TrialLog:
    """A file's `cells` by column, and the trials of each subject. `notes` tell of the columns."""

    text: TextFile
    cells: dict[str, list[str]]
    subjects: dict[str, list[LoggedTrial]]
    notes: tuple[str, ...]

    def value(self, trial: LoggedTrial, column: str) -> str | None:
        return _value(self.cells, trial.rows, column)

    def study(self, subject: str | None = None) -> Spelt:
        """Return the study trials of a subject, or of the first. Each has a pairing of its own."""
        subject = next(iter(self.subjects), "") if subject is None else subject
        trials = self.subjects.get(subject, [])
        if not (study := [trial for trial in trials if not trial.test]):
            raise InputError(f"{self.text.name} has no study trials; name the file that has them")
        notes = self.notes + counted(len(trials) - len(study), "test trial", "skipped")
        if len(self.subjects) > 1:
            notes += (f"only subject {subject}, of {len(self.subjects):,}",)
        lines, _, words, objects, _ = zip(*study, strict=True)
        return Spelt("trial list", lines, words, objects, notes=notes, verbatim=False)

    def response(self, trial: LoggedTrial) -> str | None:
        """Return the object that was chosen in a test, or None if there was no response."""
        named = [name for name in self.cells if name.endswith(_PSYCHOPY_RESPONSES)]
        columns = ["response"] if "response" in self.cells else named
        objects = symbols(trial.objects)
        # A screen of feedback may follow the one that was answered.
        for row in trial.rows:
            given = {v for column in columns if (v := _value(self.cells, [row], column))}
            if len(given) > 1:
                raise InputError("there are two responses; save the chosen object as `response`")
            if given:
                plugin = _value(self.cells, [row], "trial_type") or ""
                return _chosen(given.pop(), objects, plugin, keyed=columns is named)
        return None


def _chosen(response: str, objects: list[str], plugin: str, *, keyed: bool) -> str:
    """jsPsych counts its buttons from 0. Keys, and PsychoPy's components, count from 1."""
    buttons = plugin.endswith("button-response")
    if response in objects and not (buttons and response.isdecimal()):
        return response
    position = _POSITION.fullmatch(response.strip("[]'"))
    if position and (buttons or keyed or plugin.endswith("keyboard-response")):
        place = int(position[1]) if buttons else int(position[1]) - 1
        if 0 <= place < len(objects):
            return objects[place]
    raise InputError(
        f"cannot tell which of {', '.join(objects)} the response {response!r} means; "
        "save the chosen object as `response`"
    )


def symbols(cell: Any) -> list[str]:
    return cell.split() if isinstance(cell, str) else list(cell)


def trial_log(text: TextFile, columns: Columns, delimiter: str | None = None) -> TrialLog | None:
    """Return the trials in a text, or None if it is no list or log of them.

    Any table is read as one if several columns are chosen for the sentence.
    """
    top = (text.grid.header or ()) if text.grid else text.sample()[:_TOP_LINES]
    if not (columns.further or any(_MARK.search(line[:100_000]) for line in top)):
        return None
    lines, cells = _json_cells(text) if is_json(text) else _table_cells(text, columns, delimiter)
    _spread_timeline_variables(cells)
    chosen = {role: [heading(c) for r, c in columns.chosen if r == role] for role in _STEMS}
    names = {role: chosen[role] or _usual(stem, cells) for role, stem in _STEMS.items()}
    if not all(found and set(found) <= cells.keys() for found in names.values()):
        if columns.further:
            raise InputError(
                f"{text.name} has the headings {', '.join(list(cells)[:40])}; give some of those "
                "to each --sentence-column and --meaning-column"
            )
        return None
    words, objects = (_stimuli(names[role], cells, lines, text) for role in _STEMS)
    subjects: dict[str, list[LoggedTrial]] = {}
    for subject, rows in _trials(cells, [row for row in range(len(lines)) if words[row]]):
        phase, answer = _value(cells, rows, "phase"), _value(cells, rows, "answer")
        if phase and answer and phase.casefold() not in ("study", "test"):
            raise text.error(
                lines[rows[0]],
                f"a trial with an answer has the phase {phase!r}; call it study or test",
            )
        test = phase.casefold() == "test" if phase else bool(answer)
        shown: Any = next((objects[row] for row in rows if objects[row]), [])
        trial = LoggedTrial(lines[rows[0]], rows, words[rows[0]], shown, test)
        subjects.setdefault(subject, []).append(trial)
    header = list(cells)
    notes = layout_notes({r: list(map(header.index, names[r])) for r in names}, (), header)
    notes += counted(sum(not row for row in words), "row", "without words skipped")
    return TrialLog(text, cells, subjects, notes)


def _usual(stem: str, cells: dict[str, list[str]]) -> list[str]:
    if f"{stem}s" in cells:
        return [f"{stem}s"]
    numbered = (name for name in cells if re.fullmatch(rf"{stem}\d+", name))
    return sorted(numbered, key=lambda name: (len(name), name))


def _stimuli(
    names: list[str], cells: dict[str, list[str]], lines: list[int], text: TextFile
) -> Sequence[Any]:
    """Return each row's words or objects. Of several columns, each holds one."""
    columns = [["" if cell in _NOTHING else cell for cell in cells[name]] for name in names]
    if len(names) == 1 and not names[0][-1].isdecimal():
        return list(listed(Spans.of(columns[0]), np.array(lines), text))
    return [list(filter(None, row)) for row in zip(*columns, strict=True)]


def _trials(cells: dict[str, list[str]], rows: list[int]) -> Iterator[tuple[str, list[int]]]:
    """Yield each trial's subject and rows. Neighbours with one number are screens of one trial."""
    owners = dict(zip(rows, _owners(cells, rows), strict=True))

    def trial(row: int) -> tuple[str, object]:
        number = _value(cells, [row], "trial_number")
        return owners[row], (number, _value(cells, [row], "phase")) if number else row

    return ((subject, list(screens)) for (subject, _), screens in groupby(rows, trial))


def _owners(cells: dict[str, list[str]], rows: list[int]) -> Iterator[str]:
    """Yield the name of whoever saw each row.

    `subject` only numbers a list, which several people may have run. jsPsych counts each person's
    screens afresh, so without a `participant`, someone else begins where that count falls.
    """
    runs, last = Counter[str](), dict[str, int]()
    for row in rows:
        if participant := _value(cells, [row], "participant"):
            yield participant
            continue
        subject, screen = (_value(cells, [row], name) or "" for name in ("subject", "trial_index"))
        if re.fullmatch(r"\d{1,9}", screen):
            runs[subject] += int(screen) < last.get(subject, 0)
            last[subject] = int(screen)
        yield f"{subject} (run {runs[subject] + 1})".strip() if runs[subject] else subject


def _value(cells: dict[str, list[str]], rows: list[int], column: str) -> str | None:
    found = (cells[column][row] for row in rows) if column in cells else ()
    return next((cell for cell in found if cell not in _NOTHING), None)


def _json_cells(text: TextFile) -> tuple[list[int], dict[str, list[str]]]:
    numbered = [(line, row) for line, row in json_values(text) if isinstance(row, dict)]
    lines = [line for line, _ in numbered]
    keys = dict.fromkeys(key for _, row in numbered for key in row)
    cells = {heading(key): [_spelt(row.get(key)) for _, row in numbered] for key in keys}
    # jsPsych saves everything on one line.
    return lines if len(set(lines)) == len(lines) else list(range(1, len(lines) + 1)), cells


def _table_cells(
    text: TextFile, columns: Columns, delimiter: str | None
) -> tuple[list[int], dict[str, list[str]]]:
    def is_header(row: Sequence[str]) -> bool:
        return any(map(_MARK.search, row)) or columns.is_header(row)

    table = read_table(text, is_header, delimiter=delimiter)
    titles = enumerate(map(heading, table.header or ()))
    return table.lines.tolist(), {
        name: table.column(i, optional=True) for i, name in titles if name
    }


def _spread_timeline_variables(cells: dict[str, list[str]]) -> None:
    """Give a column to each variable that jsPsych's `save_timeline_variables` has put in one."""
    saved = cells.pop("timeline_variables", [])
    for row, cell in enumerate(saved):
        try:
            variables = dict(json.loads(cell))
        except (TypeError, ValueError, RecursionError):
            continue
        for key, value in variables.items():
            if (name := heading(str(key))) not in cells:
                cells[name] = [""] * len(saved)
            cells[name][row] = cells[name][row] or _spelt(value)


def _spelt(value: object) -> str:
    """Return a value as jsPsych writes it in a table."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
