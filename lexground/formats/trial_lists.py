"""Writing subjects' trials for the programs that run experiments.

A `.csv` is a PsychoPy conditions file: a row for each trial, under headings that are valid variable
names. A `.json` is jsPsych's timeline variables: an array with an object for each trial.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from lexground.runtime.errors import InputError
from lexground.runtime.files import write_csv, write_text
from lexground.runtime.result import Row
from lexground.verification.designs.subjects import Subject

# One trial of one subject, under the keys that jsPsych gets.
Variables = dict[str, Any]

# What pandas takes for a missing value, apart from the spellings of NaN.
_MISSING = ("NA", "N/A", "n/a", "<NA>", "#NA", "#N/A", "NULL", "null", "None", "1.#IND", "1.#QNAN")


def is_trial_list(path: str) -> bool:
    return path.lower().endswith((".csv", ".json"))


def files_of(pattern: str, subjects: Sequence[Subject]) -> dict[str, list[Variables]]:
    """Return the trials for each file. `{subject}` and `{phase}` in the name split them up."""
    files = defaultdict(list)
    for trial in (trial for subject in subjects for trial in _variables(subject)):
        path = pattern.replace("{subject}", str(trial["subject"])).replace(
            "{phase}", trial["phase"]
        )
        files[path].append(trial)
    return files


def write_trials(path: str, trials: list[Variables]) -> None:
    """Write a trial list, in the format that the name's ending asks for."""
    if path.lower().endswith(".json"):
        lines = (json.dumps(trial, ensure_ascii=False) for trial in trials)
        write_text(path, "[\n" + ",\n".join(lines) + "\n]\n")
    else:
        write_csv(path, _conditions(trials))


def _variables(subject: Subject) -> Iterator[Variables]:
    for phase, trials in (("study", subject.study), ("test", subject.test)):
        for number, trial in enumerate(trials, 1):
            yield {
                "subject": subject.subject,
                "phase": phase,
                # A new PsychoPy experiment already has a routine called `trial`.
                "trial_number": number,
                "words": trial.words,
                "objects": trial.objects,
                "answer": trial.answer,
            }


def _misread(name: str) -> str | None:
    """Say what PsychoPy, which reads with pandas, would make of a name that it does not keep."""
    if name.startswith("[") and name.endswith("]"):
        return "Python code"
    if name in _MISSING:
        return "an empty cell"
    if name.casefold() in ("true", "false"):
        return "a truth value"
    with suppress(ValueError):
        float(name.replace(",", "."))
        return "a number"
    if name.startswith(("=", "+", "-", "@")):
        return "text with an apostrophe, which keeps a spreadsheet from running it"
    return "two lines" if "\\n" in name else None


def _conditions(trials: list[Variables]) -> list[Row]:
    """Give each word and object a column, since PsychoPy would run a list in a cell as Python."""
    stimuli = {s for trial in trials for s in (*trial["words"], *trial["objects"])}
    if changed := [f"{s!r} as {how}" for s in sorted(stimuli) if (how := _misread(s))]:
        raise InputError(
            f"PsychoPy would read {', '.join(changed[:8])}; rename them, or write a .json file"
        )
    widths = {name: max(len(trial[f"{name}s"]) for trial in trials) for name in ("word", "object")}
    rows = []
    for trial in trials:
        row = {key: trial[key] for key in ("subject", "phase", "trial_number")}
        for name, width in widths.items():
            places = (f"{name}{place}" for place in range(1, width + 1))
            row |= zip_longest(places, trial[f"{name}s"])
        rows.append(row | {"answer": trial["answer"]})
    return rows
