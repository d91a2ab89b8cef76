"""Compiling a claim's code again, so that it goes through the checks of `strict`.

pytest rewrites a test's asserts in the same way. The new code is put in place only in the claim's
own processes.
"""

import ast
import linecache
import os
from collections.abc import Mapping
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from lexground.runtime.scripts import file_of
from lexground.verification.claims import strict
from lexground.verification.claims.checks import STRICT, with_checks
from lexground.verification.crosscheck.code import home_of, is_library, nested
from lexground.verification.crosscheck.snapshot import Snapshot


def rewrite(claimed: Any) -> dict[CodeType, CodeType]:
    """Return new code for a claim's function and its helpers, wherever the source is at hand."""
    return {f.__code__: new for f in _users_functions(claimed) if (new := _rewritten(f))}


def install(claimed: Any, rewritten: Mapping[CodeType, CodeType]) -> None:
    """Make those functions run their new code, for as long as this process lasts."""
    if any(claimed.__code__ is code for code in rewritten.values()):
        return
    for function in _users_functions(claimed):
        if function.__code__ in rewritten:
            function.__globals__[STRICT] = strict
            function.__code__ = rewritten[function.__code__]


def _users_functions(claimed: Any) -> list[FunctionType]:
    """Return those that a claim can reach. A learner's are left out: its beliefs are checked."""
    reached = [value for value, _ in Snapshot(claimed).reached]
    learners = [value for value in reached if isinstance(value, type) and hasattr(value, "observe")]
    theirs = {id(value) for value, _ in Snapshot(learners).reached}
    others = (value for value in reached if type(value) is FunctionType and value is not claimed)
    return [claimed, *(f for f in others if id(f) not in theirs and not is_library(home_of(f)))]


def _rewritten(function: FunctionType) -> CodeType | None:
    filename = file_of(function.__code__, function.__globals__)
    if new := _from_source(function, filename):
        return new
    # The lines that Python remembers may be from before the module was reloaded.
    linecache.checkcache(filename)
    return _from_source(function, filename)


def _from_source(function: FunctionType, filename: str) -> CodeType | None:
    code = function.__code__
    source = "".join(linecache.getlines(filename, function.__globals__))
    try:
        old = _like(code, _compiled(source, filename))
        new = _like(code, _compiled_strictly(source, filename))
    except SyntaxError:
        return None
    if code in old and len(old) == len(new):
        return new[old.index(code)]
    # A notebook and pytest compile in their own ways. Otherwise the file has been changed.
    differently = not os.path.isfile(filename) or "@pytest_ar" in function.__globals__
    return new[0] if differently and len(new) == 1 else None


def _like(code: CodeType, module: CodeType) -> list[CodeType]:
    def outline(code: CodeType) -> object:
        parameters = code.co_varnames[: code.co_argcount]
        return code.co_qualname, code.co_firstlineno, code.co_freevars, parameters

    return [each for each in nested(module) if outline(each) == outline(code)]


@lru_cache(maxsize=16)
def _compiled(source: str, filename: str) -> CodeType:
    return compile(source, filename, "exec", dont_inherit=True)


@lru_cache(maxsize=16)
def _compiled_strictly(source: str, filename: str) -> CodeType:
    tree = with_checks(ast.parse(source))
    # Asserts are a claim's verdicts, so they stay even under `python -O`.
    return compile(tree, filename, "exec", dont_inherit=True, optimize=0)
