"""Saved results of tasks, each bound to the question and the code that produced it.

The file is JSON Lines: a header, then a line for each result. Lines are only ever appended, so an
interruption can spoil the last one at most, and a spoilt or stale line is just computed again.
"""

import hashlib
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from lexground.runtime.errors import InputError
from lexground.runtime.scripts import INSTALLED, is_users, is_users_file

FORMAT = "lexground checkpoint"
VERSION = 1

_STARTED = time.time()
_LAYERS = ("runtime", "formal", "solvers", "statistical", "verification")
# What the system says of itself changes all the time.
_NOT_INPUT = ("/proc/", "/sys/", "/dev/")

_read: ContextVar[dict[str, str] | None] = ContextVar("read", default=None)


class Checkpoint:
    """A file of results by key. Results are JSON text."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        try:
            lines = self._path.read_bytes().splitlines() if self._path.exists() else []
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from error
        if lines:
            self._check_header(lines[0])
        else:
            self._append(json.dumps({"format": FORMAT, "version": VERSION}))
        # The files that were read so far. A task may rest on what an earlier one read and kept.
        self.read: dict[str, str] = {}
        digest_now = cache(_file_digest)
        self._results: dict[str, str] = {
            record["key"]: record["result"]
            for record in filter(None, map(_intact, lines[1:]))
            if all(digest_now(name) == digest for name, digest in record["sources"].items())
        }

    def recall(self, key: str) -> str | None:
        return self._results.get(key)

    def record(self, key: str, result: str, files: dict[str, str]) -> None:
        """Save a result, with the digests of the files that were loaded or read to compute it."""
        self.read |= {
            name: "edited" if self.read.get(name, d) != d else d for name, d in files.items()
        }
        record = {"key": key, "result": result, "sources": self.read}
        self._append("\n" + json.dumps({**record, "check": _checksum(record)}))

    def _append(self, text: str) -> None:
        try:
            with self._path.open("ab") as file:
                file.write(text.encode())
        except OSError as error:
            raise InputError(f"cannot write {self._path}: {error.strerror}") from error

    def _check_header(self, line: bytes) -> None:
        header = _parse(line)
        if header.get("format") != FORMAT:
            raise InputError(f"{self._path} is not a checkpoint, so it is left alone; name another")
        if header.get("version") != VERSION:
            raise InputError(
                f"{self._path} is a checkpoint of version {header.get('version')}, and this "
                f"lexground reads version {VERSION}; upgrade, or name another file"
            )


@contextmanager
def noting_reads(files: dict[str, str]) -> Iterator[None]:
    """Add to `files` the digest of each of the user's files that this thread opens to read."""
    _listen()
    token = _read.set(files)
    try:
        yield
    finally:
        _read.reset(token)


@cache
def _listen() -> None:
    # The hook must import nothing, since importing opens files.
    _own_folders()
    is_users_file("")
    sys.addaudithook(_note_read)


def _note_read(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or (files := _read.get()) is None:
        return
    path, _, flags = arguments
    if isinstance(path, int) or flags & (os.O_WRONLY | os.O_RDWR):
        return
    name = os.fsdecode(path)
    whole = os.path.abspath(name)
    ours = whole.startswith((*_NOT_INPUT, *_own_folders())) or whole.endswith(".pyc")
    if name not in files and is_users_file(whole) and not ours:
        # Taking the digest opens the file again.
        files[name] = ""
        files[name] = _file_digest(name)


def sources() -> dict[str, str]:
    """Return the digest of each loaded module that is the user's."""
    modules = [vars(m) for m in list(sys.modules.values()) if isinstance(m, ModuleType)]
    return {m["__file__"]: _digest_as_loaded(m["__file__"]) for m in modules if is_users(m)}


def _file_digest(name: str | Path) -> str:
    path = Path(name)
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
    except OSError:
        return ""


_first_digest = cache(_file_digest)


def _digest_as_loaded(name: str) -> str:
    # A process keeps running the code that it loaded, which an edited file no longer shows.
    edited = os.path.isfile(name) and os.path.getmtime(name) >= _STARTED
    return "edited" if edited else _first_digest(name)


@cache
def own_code() -> str:
    """Return a digest of lexground, Python and the installed libraries, which any change alters."""
    own = (file for folder in _own_folders()[1:] for file in sorted(Path(folder).rglob("*.py")))
    # A package's RECORD has a digest of each of its files.
    libraries = [folder for folder in sys.path if Path(folder).name in INSTALLED]
    records = (file for folder in libraries for file in sorted(Path(folder).glob("*/RECORD")))
    return _checksum([sys.version, *map(_file_digest, [*own, *records])])


@cache
def _own_folders() -> tuple[str, ...]:
    # In a clone the layers are not inside one folder, so each is asked where it is.
    packages = ["lexground", *(f"lexground.{layer}" for layer in _LAYERS)]
    return tuple(import_module(package).__path__[0] + os.sep for package in packages)


def _checksum(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _parse(line: bytes) -> dict[str, Any]:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _intact(line: bytes) -> dict[str, Any] | None:
    record = _parse(line)
    return record if record.pop("check", None) == _checksum(record) else None
