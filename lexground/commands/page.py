"""`--report`: a command's answer as a page, with what a methods section needs."""

import argparse
import hashlib
import os
import platform
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from lexground.commands.answer import Answer
from lexground.commands.figures import figure_of
from lexground.commands.glossary import GLOSSARY
from lexground.commands.options import Input, paths
from lexground.formal.corpus import Corpus
from lexground.reports.page import page
from lexground.reports.sections import Prose
from lexground.runtime.errors import MissingExtra, import_extra
from lexground.runtime.files import write_text

_PACKAGES = ("lexground", "numpy", "scipy", "python-sat", "z3-solver", "python-flint", "highspy")


def write_page(
    arguments: argparse.Namespace,
    words: Sequence[str],
    answer: Answer,
    corpora: Mapping[str, Corpus],
) -> Answer:
    """Write the page, and return the answer with its sections still to be read."""
    sections = list(answer.sections)
    if figure := figure_of(answer.result):
        try:
            import_extra("matplotlib.figure", "plot")
            sections.append(figure.noting(*answer.caveats))
        except MissingExtra as error:
            sections.append(Prose([f"The page has no picture: {error}"]))
    answer = replace(answer, sections=sections)
    folders = [str(value) for value in vars(arguments).values() if isinstance(value, Path)]
    shareable = _without_folders([*(path for _, path in paths(arguments)), *folders])
    inputs = [(role, path) for role, path in paths(arguments) if isinstance(path, Input)]
    names = [path for role, path in inputs if role in corpora] or [path for _, path in inputs[:1]]
    title = f"lexground {arguments.command}" + (f": {', '.join(names)}" if names else "")
    was_read = answer.extra.get("read", [])
    versions = [f"{name} {version(name)}" for name in _PACKAGES]
    methods = [
        ("command", shlex.join(["lexground", *map(shareable, words)])),
        *((role, shareable(line)) for role, line in _hashes(arguments, inputs, corpora)),
        *(("reading", shareable(line)) for line in was_read),
        ("versions", ", ".join([*versions, f"Python {platform.python_version()}"])),
    ]
    report = [section for section in answer.report() if section != Prose(was_read)]
    write_text(arguments.report, page(title, report, methods, GLOSSARY, shareable))
    return answer


def _without_folders(files: Iterable[str]) -> Callable[[str], str]:
    """Return a function that takes the folders off these paths, since a page gets passed on.

    Files of the same name keep the folders that they do not share.
    """
    spellings = {
        spelling: Path(os.path.abspath(file))
        for file in files
        if Path(file).name
        for spelling in (file, str(Path(file)))
    }
    namesakes = defaultdict(list)
    for path in spellings.values():
        namesakes[path.name].append(path.parent)
    names = {
        spelling: os.path.relpath(path, os.path.commonpath(namesakes[path.name]))
        for spelling, path in spellings.items()
    }
    longest_first = sorted(spellings, key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, longest_first)))
    return lambda text: pattern.sub(lambda found: names[found[0]], text)


def _hashes(
    arguments: argparse.Namespace, inputs: list[tuple[str, Input]], corpora: Mapping[str, Corpus]
) -> Iterator[tuple[str, str]]:
    for role, path in inputs:
        digest = None
        # A corpus that was read from two files has one hash for both.
        if role in corpora and (source := corpora[role].source) and not arguments.meanings_file:
            digest = source.sha256
        elif os.path.isfile(path):
            digest = hashlib.sha256(Path(path).read_bytes()).hexdigest()
        yield role.replace("_", " "), path + (f", SHA-256 {digest}" if digest else "")
