"""Reading a corpus from the file or the data frame that a user already has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import UNITS, Unit
from lexground.formats.columns import Column, Columns
from lexground.formats.frames import Frame
from lexground.formats.layouts import FORMATS, OPTIONAL, Layout, corpus_in
from lexground.formats.respelling import MAX_NGRAM, respelt
from lexground.formats.text import paired, read_text
from lexground.runtime.errors import InputError
from lexground.runtime.files import PathLike


def read(
    path: PathLike | Frame,
    *,
    format: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    sentence_column: Column | Sequence[str] = None,
    meaning_column: Column | Sequence[str | int] = None,
    category_column: Column = None,
    meanings_file: PathLike | None = None,
    unit: Unit | None = None,
    record_marker: str | None = None,
    language: str | None = None,
    lowercase: bool = False,
    characters: bool = False,
    ngrams: int = 1,
    ignore: Iterable[str] = (),
    scene: bool = False,
) -> Corpus:
    """Read a corpus or a sentence set from a file, standard input (`-`) or a DataFrame.

    Without `format`, the extension and the content decide. A file that could be read in two ways
    is refused, and so is an option that does not apply to it.

    Columns are headings, JSON keys, the names of tiers, or numbers from 1; the sentence and the
    meaning may each have a list. `meanings_file` holds the meanings of those in `path`, line by
    line. Interlinear text is read in pieces of `unit`: `"morpheme"` (the default), `"word"` or
    `"line"`. `record_marker` starts a Toolbox record, and `language` picks rows of a CLDF table.

    `lowercase`, `characters` and `ngrams` change the morphemes, in that order. `ignore` leaves
    sememes out. With `scene`, a sentence means some part of what stands beside it.
    """
    options = Options(
        format=format,
        encoding=encoding,
        delimiter=delimiter,
        sentence_column=sentence_column,
        meaning_column=meaning_column,
        category_column=category_column,
        unit=unit,
        record_marker=record_marker,
        language=language,
        lowercase=lowercase,
        characters=characters,
        ngrams=ngrams,
        scene=scene,
    )
    [corpus] = read_each([path], [] if meanings_file is None else [meanings_file], options)
    ignored = ignore.split() if isinstance(ignore, str) else list(ignore)
    return corpus.ignoring(ignored) if ignored else corpus


@dataclass(frozen=True)
class Options:
    """The options of `read` that all the corpora of one call share."""

    format: str | None
    encoding: str | None
    delimiter: str | None
    sentence_column: Column | Sequence[str]
    meaning_column: Column | Sequence[str | int]
    category_column: Column
    unit: Unit | None
    record_marker: str | None
    language: str | None
    lowercase: bool
    characters: bool
    ngrams: int
    scene: bool

    def layout(self) -> Layout:
        """Return what the options say of a file's layout, if they are valid and agree."""
        for name, value, choices in (("format", self.format, FORMATS), ("unit", self.unit, UNITS)):
            if value not in (None, *choices):
                raise InputError(f"there is no {name} {value!r}; choose from {', '.join(choices)}")
        if self.ngrams not in range(1, MAX_NGRAM + 1):
            raise InputError(f"--ngrams is {self.ngrams!r}; give a length from 1 to {MAX_NGRAM}")
        unaligned = self.characters or self.ngrams > 1
        if unaligned and self.unit not in (None, "line"):
            raise InputError("characters and runs line up with no gloss; use --unit line")
        first, *further = _each(self.sentence_column) or [None]
        meanings = _each(self.meaning_column)
        columns = Columns(first, meanings, self.category_column, tuple(map(str, further)))
        unit = self.unit or ("line" if unaligned else "morpheme")
        return Layout(self.format, self.delimiter, columns, self.record_marker, self.language, unit)


def _each(chosen: Column | Sequence[str | int]) -> tuple[str, ...]:
    if isinstance(chosen, Iterable) and not isinstance(chosen, str):
        return tuple(map(str, chosen))
    return () if chosen is None else (str(chosen),)


def read_each(
    paths: Sequence[PathLike | Frame], meanings_files: Sequence[PathLike], options: Options
) -> list[Corpus]:
    """Read corpora, the first with files of meanings. Each option must apply to one of them."""
    if len(meanings_files) > len(paths):
        raise InputError("--meanings-file is given more often than there are corpora; remove one")
    layout, corpora = options.layout(), []
    idle = {name for name in (*OPTIONAL, "encoding") if getattr(options, name) is not None}
    # Every format is read line by line unless it is interlinear.
    idle -= {"unit"} if options.unit == "line" else set()
    for path, meanings in zip_longest(paths, meanings_files):
        text = read_text(path, options.encoding)
        if isinstance(path, Frame):
            layout.columns.refuse_numbered(list(map(str, path.columns)), text.name)
        if meanings is not None:
            text = paired(text, read_text(meanings, options.encoding))
        corpus, heeded = corpus_in(text, layout)
        idle -= heeded if meanings is None else heeded & {"unit"}
        idle -= set() if isinstance(path, Frame) else {"encoding"}
        corpus = respelt(corpus, options.lowercase, options.characters, options.ngrams)
        corpora.append(replace(corpus, scene=options.scene))
    if idle:
        read_as = " or ".join(f"{c.name}, read as {c.source.format}" for c in corpora if c.source)
        raise InputError(f"--{min(idle).replace('_', '-')} does not apply to {read_as}; remove it")
    return corpora
