"""Reading files within a limit, and writing them whole or not at all."""

import csv
import io
import os
import shutil
import sys
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lexground.runtime.errors import InputError
from lexground.runtime.result import Row

PathLike = str | os.PathLike[str]

MAX_BYTES = 10**9
# A spreadsheet runs a cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def read_bytes(path: PathLike) -> tuple[str, bytes]:
    """Return the name and the content of a file, or of standard input for `-`."""
    name = "standard input" if path == "-" else str(os.fspath(path))
    try:
        with open(_stdin() if path == "-" else path, "rb", closefd=path != "-") as file:
            too_large = os.fstat(file.fileno()).st_size > MAX_BYTES
            content = b"" if too_large else file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}; check the path") from error
    if too_large or len(content) > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of 1 GB; give a part of it")
    return name, content


def _stdin() -> int:
    if sys.stdin is None:
        raise InputError("cannot read standard input, which is closed; name a file")
    return sys.stdin.fileno()


def open_streams() -> None:
    """Let a closed standard output or error discard what is written. Python makes it None."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115


def check_writable(path: PathLike) -> None:
    """Refuse a path that cannot be written. Call it before long work, to fail early."""
    target = Path(path)
    try:
        misplaced = os.fspath(path) == "-" or target.is_dir() or not target.parent.is_dir()
        with suppress(FileNotFoundError, NotADirectoryError):
            target.stat()
    except (OSError, ValueError) as error:
        raise _unwritable(path, error) from error
    if misplaced:
        raise InputError(f"cannot write {path}: name a file in a folder that exists")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied; name another file")


def write_bytes(path: PathLike, content: bytes) -> None:
    """Replace a plain file atomically, keeping its mode. Anything else is written through."""
    check_writable(path)
    target = Path(path)
    try:
        if (descriptor := _descriptor(target)) is not None:
            # Opening it afresh would empty a log that the shell opened for appending.
            with open(descriptor, "wb", closefd=False) as stream:
                stream.write(content)
        elif target.exists() and not _is_ours_to_replace(target.resolve()):
            target.write_bytes(content)
        else:
            _replace(target.resolve(), content)
    except OSError as error:
        raise _unwritable(path, error) from error


def _descriptor(target: Path) -> int | None:
    """Return the open file that a path such as /dev/stdout or /dev/fd/3 stands for."""
    if not target.exists():
        return None
    named = [int(target.name)] if target.name.isdecimal() and target.parent.name == "fd" else []
    for descriptor in (*named, 1, 2):
        with suppress(OSError):
            if os.path.samestat(target.stat(), os.fstat(descriptor)) and target.stat().st_ino:
                return descriptor
    return None


def _is_ours_to_replace(target: Path) -> bool:
    """Say whether a new file could take its place with no change of owner, and no link broken."""
    if not target.is_file() or not os.access(target.parent, os.W_OK):
        return False
    status = target.stat()
    return status.st_nlink == 1 and (not hasattr(os, "geteuid") or status.st_uid == os.geteuid())


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)
        draft.write_bytes(content)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _unwritable(path: PathLike, error: Exception) -> InputError:
    return InputError(f"cannot write {path}: {getattr(error, 'strerror', None) or error}")


def write_text(path: PathLike, text: str) -> None:
    write_bytes(path, text.encode())


def write_csv(path: PathLike, rows: Sequence[Row]) -> None:
    """Write rows under a header. Text that looks like a formula gets a leading apostrophe."""
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerows(map(_as_text, row) for row in rows[:1])
    writer.writerows(map(_as_text, row.values()) for row in rows)
    write_text(path, buffer.getvalue())


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
