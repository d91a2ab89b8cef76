"""Code through which a claim could branch on a symbolic count and leave no trace.

A traced count records every use of its value. Only `type`, `id`, `is`, or catching the error that
it causes in native code, can tell it from a plain count unseen. So a claim that does any of these,
itself or in a function of the user's that it calls, is never `proved`.
"""

import ast
import dis
import linecache
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any

from lexground.runtime.scripts import file_of
from lexground.verification.crosscheck.code import compared_by_identity, home_of, is_library, nested
from lexground.verification.crosscheck.snapshot import Snapshot

_REVEALING = {"type", "id", "TypeError", "AttributeError", "Exception", "BaseException"}


def obstacle(function: Any) -> str | None:
    """Say why a function's runs cannot be traced, if its source shows that."""
    helpers = [
        value
        for value, _ in Snapshot(function).reached
        if isinstance(value, FunctionType) and (value is function or not is_library(home_of(value)))
    ]
    if means := {name for used in helpers for name in _revealing(used)}:
        return f"its use of {min(means)} can tell symbolic counts from plain ones; bound the scope"
    return None


def _revealing(function: FunctionType) -> Iterator[str]:
    codes = list(nested(function.__code__))
    filename = file_of(function.__code__, function.__globals__)
    source = "".join(linecache.getlines(filename, function.__globals__))
    if not source:
        # Typed at a prompt that keeps no source. Its names and instructions are still known.
        yield from _REVEALING.intersection(name for code in codes for name in code.co_names)
        if compared_by_identity(function.__code__):
            yield "`is`"
        if any(map(_catches_all, codes)):
            yield "BaseException"
        return
    lines = {line for code in codes for _, _, line in code.co_lines()}
    yield from (means for line, means in _revealing_lines(source) if line in lines)


def _catches_all(code: CodeType) -> bool:
    steps = (instruction.opname for instruction in dis.get_instructions(code))
    return ("PUSH_EXC_INFO", "POP_TOP") in pairwise(steps)


@lru_cache(maxsize=16)
def _revealing_lines(source: str) -> list[tuple[int, str]]:
    found = []
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Name(id=name) if name in _REVEALING:
                found.append((node.lineno, name))
            case ast.ExceptHandler(type=None):
                found.append((node.lineno, "BaseException"))
            case ast.Compare(ops=operators, comparators=right):
                for operator, other in zip(operators, right, strict=True):
                    if isinstance(operator, ast.Is | ast.IsNot) and not _is_singleton(other):
                        found.append((node.lineno, "`is`"))
    return found


def _is_singleton(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, bool | None)
