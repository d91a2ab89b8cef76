"""What people did: a table of accuracies or responses, or the logs of the experiment itself."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lexground.formal.corpus import Corpus
from lexground.formal.sequences import normalise
from lexground.formats.cells import listed
from lexground.formats.columns import Columns
from lexground.formats.frames import Frame
from lexground.formats.layouts import Layout, corpus_in
from lexground.formats.packing import pack
from lexground.formats.tables import Sheet, heading, read_table
from lexground.formats.text import counted, read_text
from lexground.formats.trial_logs import LoggedTrial, TrialLog, symbols, trial_log
from lexground.runtime.errors import InputError
from lexground.runtime.files import PathLike
from lexground.statistical.responses.items import Item, Items

_ASKED = ("trials", "morpheme", "sememe")
_OPTIONAL = ("condition", "choices", "group", "after")
_HEADINGS = {*_ASKED, *_OPTIONAL, "accuracy", "subjects", "participant", "response"}
# What R writes for an empty cell.
_MISSING = ("", "NA")


def read_items(path: PathLike | Frame, *more: PathLike, encoding: str | None = None) -> Items:
    """Read what people did from one or more tables, or from logs of jsPsych or PsychoPy.

    A table has the columns `trials`, `morpheme` and `sememe` (the right answer), and if wanted
    `condition`, `choices`, `group` and `after`. With a row for each item it adds `accuracy` and
    perhaps `subjects`; with a row for each response, `participant` and `response`. The path in
    `trials` starts from the table's folder or, for a data frame, from the current one.
    """
    reading, names = _Reading(encoding), []
    for each in (path, *more):
        text = read_text(each, encoding)
        names.append(text.name)
        if names.count(text.name) > 1:
            raise InputError(f"{text.name} is named twice; give each file once")
        if log := trial_log(text, Columns()):
            reading.add_log(log)
        else:
            folder = Path(each).parent if isinstance(each, str | os.PathLike) else Path()
            reading.add_table(read_table(text, _is_header), folder)
    return reading.result(f"{len(names):,} files" if more else names[0])


@dataclass
class _Reading:
    """What has been read so far. `trials` are under their file's name, or their participant's."""

    encoding: str | None
    items: list[Item] = field(default_factory=list)
    answers: list[tuple[str, Item, str]] = field(default_factory=list)
    trials: dict[str, Corpus] = field(default_factory=dict)
    files: dict[Path, Corpus | TrialLog] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)
    unread: dict[str, None] = field(default_factory=dict)
    unanswered: int = 0

    def add_table(self, table: Sheet, folder: Path) -> None:
        responses = table.find("response") is not None and (
            table.find("accuracy") is None or table.find("participant") is not None
        )
        required = (*_ASKED, *(("participant", "response") if responses else ("accuracy",)))
        optional = _OPTIONAL if responses else (*_OPTIONAL, "subjects")
        columns = {name: _column(table, name) for name in required}
        columns |= {n: _column(table, n) for n in optional if table.find(n) is not None}
        titles = (title for title in table.header or () if title and heading(title) not in columns)
        self.unread |= dict.fromkeys(f'"{title}"' for title in titles)
        for line, *cells in zip(table.lines.tolist(), *columns.values(), strict=True):
            try:
                self._add_row(dict(zip(columns, cells, strict=True)), folder)
            except InputError as error:
                raise table.text.error(line, str(error)) from error

    def _add_row(self, row: dict[str, Any], folder: Path) -> None:
        for name in (*_ASKED, "accuracy", "participant", "condition", "group"):
            if row.get(name) == "":
                raise InputError(f"{name} is empty; fill it in")
        order = self._order(row["trials"], folder, row.get("participant"))
        item = Item(
            row.get("condition", order),
            normalise(row["morpheme"]),
            normalise(row["sememe"]),
            _share(row.get("accuracy", "0")),
            _choices(row.get("choices", "")),
            _whole(row, "subjects"),
            row.get("group"),
            _whole(row, "after"),
            order,
        )
        if problem := item.problem(self.trials[order]):
            raise InputError(problem)
        if "accuracy" in row:
            self.items.append(item)
        else:
            self._add_answer(row["participant"], item, row["response"])

    def _order(self, file: str, folder: Path, participant: str | None) -> str:
        """Read a file of trials, or a participant's part of it, and return the name it is under."""
        if (path := folder / file) not in self.files:
            text = read_text(path, self.encoding)
            self.files[path] = trial_log(text, Columns()) or corpus_in(text, Layout())[0]
        found, subject = self.files[path], None
        # Tables in two folders may give one name to different files.
        order = file if self.paths.setdefault(file, path) == path else str(path)
        if isinstance(found, TrialLog) and len(found.subjects) > 1:
            if participant not in found.subjects:
                raise InputError(
                    f"{file} has the trials of several subjects; give a row for each response, "
                    "with the subject's number as the participant, or a file for each subject"
                )
            order, subject = f"{order}, subject {participant}", participant
        if order not in self.trials:
            corpus = (
                pack(found.study(subject), found.text) if isinstance(found, TrialLog) else found
            )
            self.trials[order] = replace(corpus, scene=True)
        return order

    def _add_answer(self, participant: str, item: Item, response: str | None) -> None:
        choices = item.choices or self.trials[item.trials].meanings.index
        if response and normalise(response) in choices:
            self.answers.append((participant, item, normalise(response)))
        elif response in (None, *_MISSING):
            self.unanswered += 1
        else:
            raise InputError(
                f"the response {response!r} is not among the choices; give the object that was "
                "chosen, or nothing"
            )

    def add_log(self, log: TrialLog) -> None:
        """Add each subject of a log as a participant. Two who ran the same list are still two."""
        if not any(trial.test for trials in log.subjects.values() for trial in trials):
            raise InputError(
                f"{log.text.name} has no test trials; save each trial's phase and answer, or name "
                "this file in the column `trials` of a table of responses"
            )
        for subject, trials in log.subjects.items():
            name = f"{log.text.name}, subject {subject}" if len(log.subjects) > 1 else log.text.name
            self.trials[name] = replace(pack(log.study(subject), log.text), scene=True)
            for trial, after in _tests(trials):
                try:
                    item = _logged_item(log, trial, name, after)
                    if problem := item.problem(self.trials[name]):
                        raise InputError(problem)
                    self._add_answer(
                        log.value(trial, "participant") or name, item, log.response(trial)
                    )
                except InputError as error:
                    raise log.text.error(trial.line, str(error)) from error

    def result(self, name: str) -> Items:
        if self.items and self.answers:
            raise InputError("some files have accuracies and others responses; give one kind")
        if self.unanswered and not self.answers:
            raise InputError(
                f"{name} has no responses; give what was saved after the experiment was run, with "
                "the chosen object, button or key as `response`"
            )
        asked = self.items or [item for _, item, _ in self.answers]
        orders = Counter(c for c, _ in {(item.condition, item.order) for item in asked})

        def named(item: Item) -> Item:
            """The one order of a condition goes by the condition's name."""
            return replace(item, order=None) if orders[item.condition] == 1 else item

        trials = {named(item).trials: self.trials[item.trials] for item in asked}
        if self.answers:
            items = Items.from_responses(((p, named(i), z) for p, i, z in self.answers), trials)
        else:
            items = Items(tuple(map(named, asked)), trials)
        return replace(items, notes=(self._described(name, items),))

    def _described(self, name: str, items: Items) -> str:
        sizes = {
            "response": len(items.responses),
            "participant": len({response.participant for response in items.responses}),
            "group": len({item.group for item in items.items} - {None}),
            "item": len(items.items),
            "condition": len(items.places()),
        }
        parts = (part.strip() for noun, size in sizes.items() for part in counted(size, noun, ""))
        notes = [", ".join(parts), *counted(self.unanswered, "test", "without a response skipped")]
        if not any(item.choices for item in items.items):
            notes.append("every object of the trials is a choice")
        if self.unread:
            notes.append(f"not read: {', '.join(self.unread)}")
        return f"Read {name}: {'; '.join(notes)}."


def _tests(trials: Sequence[LoggedTrial]) -> Iterator[tuple[LoggedTrial, int | None]]:
    """Yield each test with the number of study trials before it, or None if that is all."""
    seen, total = 0, sum(not trial.test for trial in trials)
    for trial in trials:
        if trial.test:
            yield trial, seen if seen < total else None
        else:
            seen += 1


def _logged_item(log: TrialLog, trial: LoggedTrial, order: str, after: int | None) -> Item:
    words, answer = symbols(trial.words), log.value(trial, "answer")
    if len(words) != 1 or answer is None:
        raise InputError("a test needs one word, and its right object as `answer`; save those")
    return Item(
        log.value(trial, "condition") or order,
        normalise(words[0]),
        normalise(answer),
        0,
        _choices(trial.objects),
        group=log.value(trial, "group"),
        after=after,
        order=order,
    )


def _is_header(row: Sequence[str]) -> bool:
    return len(_HEADINGS.intersection(map(heading, row))) > 1


def _column(table: Sheet, name: str) -> Sequence[Any]:
    if (index := table.find(name)) is None:
        raise InputError(
            f"{table.text.name} has no column {name!r}; head its columns {', '.join(_ASKED)}, and "
            "either accuracy, or participant and response. A log of jsPsych or PsychoPy needs the "
            "words, objects, phase and answer of the trial list"
        )
    cells = table.spans(index, optional=True)
    return listed(cells, table.lines, table.text) if name == "choices" else cells


def _choices(cell: Any) -> tuple[str, ...]:
    if cell in _MISSING:
        return ()
    if not all(isinstance(choice, str) for choice in cell):
        raise InputError("the choices are nested lists; give one list of sememes")
    return tuple(map(normalise, symbols(cell)))


def _share(cell: str) -> float:
    # No share reaches a thousand, so a comma can only be a decimal mark.
    try:
        return float(cell.removesuffix("%").replace(",", ".")) / (100 if "%" in cell else 1)
    except ValueError:
        raise InputError(f"the accuracy is {cell!r}; give a share from 0 to 1") from None


def _whole(row: dict[str, Any], name: str) -> int | None:
    if (cell := row.get(name, "")) in _MISSING:
        return None
    # pandas writes 25.0 in a column that has an empty cell.
    if not (digits := cell.removesuffix(".0")).isdecimal() or len(digits) > 18:
        raise InputError(f"{name} is {cell!r}; give a whole number in plain digits, or nothing")
    return int(digits)
