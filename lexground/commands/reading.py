"""The options that say how to read a corpus, and the report of what was read."""

import argparse
import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial

import numpy as np

from lexground.commands.answer import Answer
from lexground.commands.options import Input, positive
from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import UNITS
from lexground.formal.multiset import Multiset
from lexground.formal.sequences import normalise
from lexground.formats.layouts import FORMATS
from lexground.formats.reading import Options, read_each
from lexground.reports.sections import Prose
from lexground.reports.wording import clip, listing, plural
from lexground.runtime.errors import InputError
from lexground.runtime.result import Result

_PREVIEWED = 5


class _Once(argparse.Action):
    """Store a value. A second one would silently replace it, and so is refused."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        value: object,
        option: str | None = None,
    ) -> None:
        if getattr(namespace, self.dest) not in (self.default, value):
            parser.error(f"{option} is given twice; it takes one value, for every corpus")
        setattr(namespace, self.dest, value)


def add_corpora(parser: argparse.ArgumentParser, *, optional: bool = False, **files: str) -> None:
    """Add a positional file for each name in `files`, with its help, and the reading options.

    The command's `run` then gets each corpus that was given, under its name.
    """
    for name, purpose in files.items():
        nargs = "?" if optional else None
        parser.add_argument(name, type=Input, nargs=nargs, metavar="FILE", help=purpose)
    parser.set_defaults(corpora=tuple(files))
    add = parser.add_argument_group("reading a corpus").add_argument
    add("--preview", action="store_true", help="show the first data as tokenised, and stop")
    once = partial(add, action=_Once)
    formats = f"{', '.join(FORMATS)} (default: by extension and content)"
    once("--format", choices=FORMATS, metavar="NAME", help=formats)
    once("--encoding", metavar="NAME", help="such as windows-1252 (default: UTF-8, or the BOM's)")
    once("--delimiter", metavar="MARK", help="what separates a table's columns: , ; tab | or |||")
    column = "a heading, a tier, or a number from 1; headings may be repeated"
    add("--sentence-column", action="append", metavar="COLUMN", help=column)
    add("--meaning-column", action="append", metavar="COLUMN", help="likewise; may be repeated")
    once("--category-column", metavar="COLUMN", help="a heading, or a number from 1")
    add(
        "--meanings-file",
        type=Input,
        action="append",
        metavar="FILE",
        help="the meanings, line by line; repeat it for a second corpus",
    )
    once(
        "--unit",
        choices=UNITS,
        help="a datum of interlinear text (default: the smallest that lines up)",
    )
    once("--record-marker", metavar="MARKER", help="what starts a Toolbox record, such as ref")
    once("--language", metavar="ID", help="the Language_ID to read from a CLDF table")
    add("--lowercase", action="store_true", help="put the morphemes in lower case")
    add("--characters", action="store_true", help="take each character as a morpheme")
    once("--ngrams", type=positive, default=1, metavar="N", help="add runs of 2 to N morphemes")
    add(
        "--ignore", nargs="+", action="extend", default=[], metavar="SEMEME", help="leave these out"
    )
    add("--scene", action="store_true", help="each morpheme means some part of what is beside it")


def read_corpora(arguments: argparse.Namespace) -> dict[str, Corpus]:
    """Read each corpus that the command was given."""
    given = vars(arguments)
    names = [name for name in given.get("corpora", ()) if given[name] is not None]
    if not names:
        return {}
    options = Options(**{option.name: given[option.name] for option in fields(Options)})
    found = read_each([given[name] for name in names], arguments.meanings_file or [], options)
    corpora = dict(zip(names, found, strict=True))
    if not arguments.ignore:
        return corpora
    _require_sememes(arguments.ignore, {z for corpus in corpora.values() for z in corpus.sememes})
    return {name: corpus.ignoring(arguments.ignore) for name, corpus in corpora.items()}


def _require_sememes(names: list[str], sememes: set[str]) -> None:
    for name in map(normalise, names):
        if name not in sememes:
            spellings = {z.casefold(): z for z in sorted(sememes)}
            close = difflib.get_close_matches(name.casefold(), spellings, n=1)
            remedy = (
                f"did you mean {spellings[close[0]]!r}?" if close else "see them with --preview"
            )
            raise InputError(f"--ignore names {name!r}, which is not among the sememes; {remedy}")


def with_reading(
    answer: Answer, corpora: Mapping[str, Corpus], others: Sequence[str] = ()
) -> Answer:
    """Add to an answer how its corpora were read. `others` are caveats on its other files."""
    if not corpora:
        return answer
    was_read = [describe(corpus) for corpus in corpora.values()]
    doubts = (caveat for c in corpora.values() if c.source for caveat in c.source.caveats)
    caveats = list(dict.fromkeys([*answer.caveats, *doubts, *others]))
    return replace(answer, caveats=caveats).adding(Prose(was_read), read=was_read, caveats=caveats)


def describe(corpus: Corpus) -> str:
    """Say in one line what was read, with every decision that was made on the way."""
    data = plural(len(corpus), corpus.noun)
    if corpus.aligned:
        data += f" in {plural(len(np.unique(corpus.record_of)), 'record')}"
    sizes = [
        data,
        plural(len(corpus.morphemes), "distinct morpheme" if corpus.aligned else "morpheme"),
    ]
    sizes.append(plural(len(corpus.sememes), "sememe") if corpus.has_meanings else "no meanings")
    notes = list(corpus.source.notes if corpus.source else ())
    if corpus.uncertain:
        notes.append(plural(len(corpus.meanings), "candidate meaning"))
    if corpus.scene:
        notes.append("meanings are scenes")
    if corpus.ignored:
        notes.append(f"ignoring {listing(corpus.ignored)}")
    format = f" as {corpus.source.format}" if corpus.source else ""
    return f"Read {corpus.name}{format}: {'; '.join([', '.join(sizes), *notes])}."


@dataclass(frozen=True)
class Tokenised:
    """A datum as it was read."""

    file: str
    line: int
    sentence: tuple[str, ...]
    meanings: tuple[Multiset, ...]
    category: str | None


@dataclass(frozen=True)
class Preview(Result):
    preview: tuple[Tokenised, ...]


def preview(corpora: dict[str, Corpus]) -> Answer:
    """Show the first data of each corpus as tokenised."""
    data = tuple(
        Tokenised(
            corpus.name,
            d.line,
            d.sentence,
            d.meanings,
            (corpus.categories and corpus.categories[i]) or None,
        )
        for corpus in corpora.values()
        for i, d in enumerate(corpus[:_PREVIEWED])
    )
    return Answer(Preview(data), [Prose([line for datum in data for line in _show(datum)])])


def _show(datum: Tokenised) -> Iterator[str]:
    yield f"{datum.file}, line {datum.line}" + (f" ({datum.category})" if datum.category else "")
    yield clip("  " + " · ".join(datum.sentence))
    if datum.meanings:
        yield clip("  " + " | ".join(map(str, datum.meanings)))
