"""The layouts of published data that are not tables: SCAN, `Sent:` files and trial orders."""

import re
from collections.abc import Callable

from lexground.formats.dialects import TOP_ROWS
from lexground.formats.forms import read_forms
from lexground.formats.packing import Spelt
from lexground.formats.text import TextFile, counted

_SCAN = re.compile(r'"?IN:[^\S\t](?>([^\t]*?)(?<=\s)OUT:)((?:\s[^\t]*?)?)"?')
_SENT_OR_SEM = re.compile(r"(?i)(sent|sem):\s*(.*)|example_end")
# A table whose rows differ in length is often saved with 7 as 7.0.
_NUMBER = re.compile(r'"?(\d{1,9})(?:\.0)?"?')
_TRIAL = re.compile(rf"{_NUMBER.pattern}(?:[\s,;]++{_NUMBER.pattern})*+[,;]*")


def evident_format(text: TextFile, *, trials: bool) -> str | None:
    """Return the layout that most of a file's first lines have, if it is one of these."""
    sample = [line.strip() for line in text.sample()]

    def most(pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.fullmatch(line)) for line in sample) > len(sample)

    if most(_SCAN):
        return "scan"
    if most(_SENT_OR_SEM):
        return "sem"
    return "trials" if trials and most(_TRIAL) and _are_trials(text) else None


def _are_trials(text: TextFile) -> bool:
    """Say whether a file of numbers is evidently a trial order, and no corpus of numerals."""
    rows = _rows(text)
    rows = rows[next(i for i, (_, line) in enumerate(rows) if _TRIAL.fullmatch(line)) :]
    if not all(_TRIAL.fullmatch(line) and not re.search(r"\d +\d", line) for _, line in rows):
        return False
    # Beside a tab, the comma of `1,000` is part of a symbol.
    if sum(any(mark in line for _, line in rows) for mark in "\t,;") > 1:
        return False
    trials = [_numbers(line) for _, line in rows]
    if any(len(set(trial)) < max(2, len(trial)) for trial in trials):
        return False
    if max(map(len, trials)) > 2:
        return True
    # `1<TAB>7` is also a native line. Designs number their pairs from 1, and repeat each.
    numbers = {number for trial in trials for number in trial}
    designed = len(numbers) <= len(trials) and numbers == set(range(1, len(numbers) + 1))
    if not designed or text.suffix != ".txt":
        raise text.error(
            rows[0][0],
            "every line is two numbers; use --format trials if each is a word with its object, "
            "or --format tsv or csv if they are a morpheme and its sememe",
        )
    return True


def _rows(text: TextFile) -> list[tuple[int, str]]:
    """Return the numbered lines, without the empty rows of a spreadsheet."""
    return [(n, line) for n, line in text.numbered() if line.strip('",;\t')]


def _numbers(line: str) -> list[int]:
    return list(map(int, _NUMBER.findall(line)))


def _matches(
    text: TextFile, pattern: re.Pattern[str], example: str
) -> tuple[dict[int, re.Match[str]], tuple[str, ...]]:
    """Return the match on each line, and a note on a title that is set apart above them."""
    matches = {n: pattern.fullmatch(line) for n, line in _rows(text)}
    first = next((n for n, match in matches.items() if match), 1)
    title = [n for n in matches if n < first]
    marked = all(text.lines[n - 1].startswith("#") for n in title)
    if len(title) >= TOP_ROWS or not (marked or first - 1 not in matches):
        title = []
    for n, match in matches.items():
        if not match and n not in title:
            raise text.error(n, f"expected a line such as {example!r}; mend it or remove it")
    return {n: match for n, match in matches.items() if match}, counted(
        len(title), "title row", "skipped"
    )


def _scan(text: TextFile) -> Spelt:
    matches, notes = _matches(text, _SCAN, "IN: jump twice OUT: I_JUMP I_JUMP")
    sentences, meanings = ([match[side] for match in matches.values()] for side in (1, 2))
    return Spelt("scan", list(matches), sentences, meanings, notes=notes)


def _sem(text: TextFile) -> Spelt:
    """Read the pairs of `Sent:` and `Sem:` lines that models of acquisition are trained on."""
    matches, notes = _matches(text, _SENT_OR_SEM, "Sent: more juice ?")
    fields = [(n, match[1].lower(), match[2]) for n, match in matches.items() if match[1]]
    for at, (n, name, _) in enumerate(fields):
        if name != ("sent", "sem")[at % 2] or (name == "sent" and at + 1 == len(fields)):
            raise text.error(n, "each Sent: line needs one Sem: line after it; mend it")
    sentences, forms = fields[::2], fields[1::2]
    lines = [n for n, _, _ in sentences]
    found = Spelt("sem", lines, [s for _, _, s in sentences], [f for _, _, f in forms], notes=notes)
    return read_forms(found, text, "terms")


def _trials(text: TextFile) -> Spelt:
    """Number k on a line shows word `wk` with object `ok`."""
    matches, notes = _matches(text, _TRIAL, "3 7 12")
    trials = [_numbers(match[0]) for match in matches.values()]
    words, objects = ([[f"{kind}{k}" for k in trial] for trial in trials] for kind in "wo")
    return Spelt("trials", list(matches), words, objects, notes=notes)


READERS: dict[str, Callable[[TextFile], Spelt]] = {"scan": _scan, "sem": _sem, "trials": _trials}
