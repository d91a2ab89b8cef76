"""Users' Python files: running one, and saying where it failed."""

import ast
import linecache
import os
import sys
import sysconfig
import traceback
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from lexground.runtime.errors import InputError

_MODULE = "__lexground_script__"
# The names of the folders that libraries are installed in.
INSTALLED = frozenset(["site-packages", "dist-packages"])


def run_script(source: bytes, filename: str) -> ModuleType:
    """Run a file's text as a module of its own, which may import the files beside it."""
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = filename
    try:
        _register(source, filename)
        exec(compile(source, filename, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {describe(error, filename)}") from error
    finally:
        # Dataclasses look their module up as they are defined. Once it cannot be imported, its
        # functions and classes travel to workers by value.
        del sys.modules[_MODULE]
    return module


def _register(source: bytes, filename: str) -> None:
    """Make a script's neighbours importable, and its lines readable even if it came by a pipe."""
    if (folder := str(Path(filename).resolve().parent)) not in sys.path:
        sys.path.append(folder)
    lines = decode_source(source).splitlines(keepends=True)
    linecache.cache[filename] = (len(source), None, lines, filename)


def describe(error: BaseException, filename: str | None = None, line: int | None = None) -> str:
    """Return an exception on one line, after the last place in users' code that it came through.

    `filename` and `line` stand in if it came through none.
    """
    for frame, number in traceback.walk_tb(error.__traceback__):
        if is_users(frame.f_globals) or frame.f_code.co_filename == filename:
            filename, line = file_of(frame.f_code, frame.f_globals), number
    place = filename and Path(filename).name + (f", line {line}" if line else "")
    return ": ".join(filter(None, [place, type(error).__name__, str(error)]))


def file_of(code: CodeType, module: Mapping[str, Any]) -> str:
    """Return the file that some code came from, which pickling by value leaves in its globals."""
    forgotten = code.co_filename == "<dynamic-code>"
    return str(module.get("__file__", code.co_filename)) if forgotten else code.co_filename


def definition_of(function: Any) -> ast.FunctionDef | ast.Lambda | None:
    """Return a function's syntax tree, if its source is at hand."""
    code = function.__code__
    filename = file_of(code, function.__globals__)
    source = "".join(linecache.getlines(filename, function.__globals__))
    found = [
        node
        for node in _functions_in(source)
        if getattr(node, "name", "<lambda>") == code.co_name
        and min(n.lineno for n in [node, *getattr(node, "decorator_list", ())])
        == code.co_firstlineno
    ]
    return found[0] if len(found) == 1 else None


@lru_cache(maxsize=16)
def _functions_in(source: str) -> list[ast.FunctionDef | ast.Lambda]:
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return []
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda)]


def is_users(module: Mapping[str, Any]) -> bool:
    """Say whether a module, given by its globals, has a file outside lexground and libraries."""
    file, package = module.get("__file__"), str(module.get("__package__")).partition(".")[0]
    return isinstance(file, str) and is_users_file(file) and package != "lexground"


def is_users_file(path: str) -> bool:
    """Say whether a file lies outside Python and its installed libraries."""
    installed = not INSTALLED.isdisjoint(path.split(os.sep))
    return not (installed or path.startswith(_pythons_own()))


@cache
def _pythons_own() -> tuple[str, ...]:
    return tuple(sysconfig.get_path(part) + os.sep for part in ("stdlib", "platstdlib", "scripts"))
