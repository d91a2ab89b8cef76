"""Tables of commands: speaker, episode, step, available, command, target."""

import re
from collections import defaultdict
from collections.abc import Sequence

from lexground.formal.sequences import normalise
from lexground.formats.tables import Sheet, heading, read_table
from lexground.formats.text import TextFile, read_text
from lexground.nets.episodes import Command, Episode, Episodes
from lexground.runtime.errors import InputError
from lexground.runtime.files import PathLike, write_text

COLUMNS = ("speaker", "episode", "step", "available", "command", "target")
# A spreadsheet or a data frame may write 3 as 3.0, 3,00 or 03.
_WHOLE = re.compile(r"(\d{1,18})([.,]0{1,2})?")


def read_episodes(path: PathLike, *, encoding: str | None = None) -> list[Episode]:
    """Read a table of commands, whose rows may stand in any order. `target` may be left out.

    Steps follow their numbers. So do episodes, if all have numbers, and otherwise the file.
    """
    table = read_table(read_text(path, encoding), _is_header)
    steps: dict[tuple[str, str], dict[int, Command]] = defaultdict(dict)
    for line, *cells in zip(table.lines.tolist(), *_columns(table), strict=True):
        speaker, episode, step = _place(table.text, line, *cells[:3])
        if earlier := steps[speaker, episode].get(step):
            raise table.text.error(
                line,
                f"line {earlier.line} is already step {step} of speaker {speaker}'s episode "
                f"{episode}; renumber or remove one of them",
            )
        steps[speaker, episode][step] = _command(table.text, line, *cells[3:])
    if not steps:
        raise InputError(f"{table.text.name} has no commands below its header; add a row for each")
    keys = list(steps)
    if all(_WHOLE.fullmatch(episode) for _, episode in keys):
        keys.sort(key=lambda key: (int(key[1]), key[0]))
    return [Episode(key[0], tuple(c for _, c in sorted(steps[key].items()))) for key in keys]


def write_episodes(episodes: Episodes, path: PathLike) -> None:
    """Write a table, numbering the episodes and their steps from 1."""
    rows = (
        (episode.speaker, number, step, " ".join(c.available), " ".join(c.words), c.target or "")
        for number, episode in enumerate(episodes, start=1)
        for step, c in enumerate(episode.commands, start=1)
    )
    write_text(path, "".join("\t".join(map(str, row)) + "\n" for row in (COLUMNS, *rows)))


def tokens(text: str) -> tuple[str, ...]:
    """Split a command, or a list of pieces, at its spaces."""
    return tuple(normalise(text).split())


def _is_header(row: Sequence[str]) -> bool:
    return len(set(COLUMNS).intersection(map(heading, row))) >= 3


def _columns(table: Sheet) -> list[list[str]]:
    columns = []
    for name in COLUMNS:
        index = table.find(name)
        if index is None and name != "target":
            # A row with only a few of the names is not taken for a header, yet may have this one.
            lack = f"column named {name}" if table.header else "full header"
            raise InputError(
                f"{table.text.name} has no {lack}; start it with the header {', '.join(COLUMNS)}"
            )
        absent = [""] * len(table)
        columns.append(absent if index is None else table.column(index, optional=name == "target"))
    return columns


def _place(
    text: TextFile, line: int, speaker: str, episode: str, step: str
) -> tuple[str, str, int]:
    if not speaker or not episode:
        raise text.error(line, "the speaker or the episode is empty; fill in both on every row")
    if not _WHOLE.fullmatch(step):
        raise text.error(line, f"the step is {step!r}; give a whole number, 0 or more")
    return _label(speaker), _label(episode), int(_label(step))


def _label(cell: str) -> str:
    whole = _WHOLE.fullmatch(cell)
    return str(int(whole[1])) if whole else " ".join(tokens(cell))


def _command(text: TextFile, line: int, available: str, command: str, target: str) -> Command:
    meant = tokens(target)
    if len(meant) > 1:
        raise text.error(line, f"the target is {target!r}; name one piece, without spaces")
    if re.search("[,;]", available):
        raise text.error(line, "the available pieces hold a comma or semicolon; use only spaces")
    pieces = tuple(dict.fromkeys(tokens(available)))
    try:
        return Command(tokens(command), pieces, meant[0] if meant else None, line)
    except InputError as error:
        raise text.error(line, str(error)) from error
