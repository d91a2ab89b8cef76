"""A user's file as numbered lines of text."""

import codecs
import hashlib
import io
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import webencodings

from lexground.formats.foreign import refuse_binary, refuse_foreign
from lexground.formats.frames import FRAME, Frame, frame_columns
from lexground.formats.spans import Spans
from lexground.runtime.errors import InputError
from lexground.runtime.files import PathLike, read_bytes

# The layout of a file is judged by this many lines, so that judging it costs nothing.
_SAMPLE = 200
_REMEDY = "save it as UTF-8 text, or name its encoding, as in --encoding windows-1252"


@dataclass(frozen=True)
class CellGrid:
    """The cells of a text that came in columns, row after row, and so needs no splitting."""

    cells: Spans
    width: int
    header: tuple[str, ...] | None
    notes: tuple[str, ...]


@dataclass(frozen=True)
class TextFile(Sequence[str]):
    """A sequence of lines. `raw` is the text in UTF-8, with a line feed after each and no NUL.

    `content` is the file as it was saved, in `encoding`, with any byte-order mark.
    """

    name: str
    sha256: str
    raw: bytes = field(repr=False)
    grid: CellGrid | None = None
    content: bytes = field(default=b"", repr=False)
    encoding: str = "utf-8"

    @classmethod
    def of_columns(
        cls,
        name: str,
        columns: Sequence[Sequence[str]],
        header: tuple[str, ...] | None,
        *notes: str,
    ) -> "TextFile":
        """Return the text whose line n is the nth cell of each column, with tabs between them."""
        lines = ("\t".join(row).replace("\n", " ") for row in zip(*columns, strict=True))
        raw = Spans.of(lines).raw.replace(b"\0", b"\n")
        cells = Spans.of(chain.from_iterable(zip(*columns, strict=True)))
        return cls(
            name, hashlib.sha256(raw).hexdigest(), raw, CellGrid(cells, len(columns), header, notes)
        )

    @cached_property
    def lines(self) -> Spans:
        """`lines[n - 1]` is line n, without its line end."""
        return Spans.split(self.raw, b"\n")

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, index: Any) -> Any:
        return self.lines[index]

    def __iter__(self) -> Iterator[str]:
        # Reading in order needs no index of the lines, which a large file is thus spared.
        return (line[:-1].decode() for line in io.BytesIO(self.raw))

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def numbered(self) -> Iterator[tuple[int, str]]:
        """Yield each line that is not blank, stripped, after its number."""
        return ((n, line) for n, line in enumerate(map(str.strip, self), 1) if line)

    def sample(self) -> list[str]:
        """Return the first lines that are not blank, as they were written."""
        return list(islice(filter(str.strip, self), _SAMPLE))

    def error(self, line: int, problem: str) -> InputError:
        """Return the error for a problem on a line. `problem` gives the cause and the remedy."""
        return InputError(f"{self.name}, line {line}: {problem}")


def counted(count: int, noun: str, fate: str, nouns: str = "") -> tuple[str, ...]:
    """Return a note such as `2 title rows skipped`, or none for a count of 0."""
    return (f"{count:,} {noun if count == 1 else nouns or noun + 's'} {fate}",) if count else ()


def read_text(path: PathLike | Frame, encoding: str | None = None) -> TextFile:
    """Read a file, standard input for `-`, or a data frame."""
    if isinstance(path, str | os.PathLike):
        return decode(*read_bytes(path), encoding)
    if not isinstance(path, Frame):
        raise InputError(f"cannot read a {type(path).__name__}; pass a file's path or a DataFrame")
    header, columns, missing = frame_columns(path)
    notes = ("lines are rows, counted from 1", *counted(missing, "missing cell", "read as empty"))
    return TextFile.of_columns(FRAME, columns, header, *notes)


def paired(sentences: TextFile, meanings: TextFile) -> TextFile:
    """Return two parallel files as the columns of one: each sentence beside its meaning."""
    for text in (sentences, meanings):
        refuse_foreign(text.name, text.sample())
        if text.grid or any("\t" in line.strip() for line in text.sample()):
            raise InputError(f"{text.name} has columns of its own; remove --meanings-file")
    # Empty lines at the end are spare, except as the empty meanings of sentences.
    size = sentences.raw.rstrip().count(b"\n") + bool(sentences.raw)
    if len(meanings.lines) < size or any(map(str.strip, meanings.lines[size:])):
        raise InputError(
            f"{sentences.name} has {size:,} lines and {meanings.name} has "
            f"{len(meanings.lines):,}; give each sentence its meaning on the same line"
        )
    columns = [sentences.lines[:size], meanings.lines[:size]]
    return TextFile.of_columns(sentences.name, columns, None, f"meanings from {meanings.name}")


def decode(name: str, content: bytes, encoding: str | None = None) -> TextFile:
    """Return the text of a file with this name and content. Its byte-order mark prevails."""
    refuse_binary(name, content)
    raw, encoding = _as_utf8(name, content, encoding or "utf-8")
    raw = _unified(raw)
    if b"\0" in raw:
        line = raw.count(b"\n", 0, raw.index(b"\0")) + 1
        raise InputError(f"{name}, line {line}: a NUL character, which is not text; {_REMEDY}")
    if raw and not raw.endswith(b"\n"):
        raw += b"\n"
    return TextFile(name, hashlib.sha256(content).hexdigest(), raw, None, content, encoding)


def _as_utf8(name: str, content: bytes, encoding: str) -> tuple[bytes, str]:
    """Return the content in UTF-8, and the encoding that it was in."""
    try:
        # This refuses the codecs that are not for text, such as base64.
        "a".encode(encoding)
        codec = codecs.lookup(encoding)
        # The Web's decoder honours byte-order marks, but takes that of UTF-32 for UTF-16.
        if codec.name.startswith("utf-32"):
            return content.decode(encoding).encode(), codec.name
        fallback = webencodings.Encoding(codec.name, codec)
        string, found = webencodings.decode(content, fallback, errors="strict")
        used: str = found.codec_info.name
        return content if used == "utf-8" else string.encode(), used
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(error.encoding, "replace")
        line = _unified(before.encode(errors="replace")).count(b"\n") + 1
        raise InputError(f"{name}, line {line}: this is not {encoding} text; {_REMEDY}") from error
    except (LookupError, ValueError) as error:
        raise InputError(f"--encoding {encoding} cannot be used; {_REMEDY}") from error


def _unified(raw: bytes) -> bytes:
    """Return text with one kind of line end, and without the byte-order marks that `cat` keeps."""
    if b"\r" in raw:
        raw = raw.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return raw.replace(codecs.BOM_UTF8, b"") if b"\xef" in raw else raw
