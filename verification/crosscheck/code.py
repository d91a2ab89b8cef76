"""What a function's code names, and which libraries give the same answer on every call."""

import dis
import sys
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import NamedTuple

from lexground.runtime.scripts import is_users

HEAP_TYPE, IMMUTABLE_TYPE = 1 << 9, 1 << 8
# What these return depends on their arguments alone. Printing and logging return nothing.
_PURE_LIBRARIES = """
    __future__ abc array bisect builtins cmath collections contextlib copy copyreg dataclasses
    decimal enum fractions functools heapq itertools json lexground logging math numbers numpy
    operator pprint pytest re reprlib statistics string sympy textwrap types typing warnings
    scipy.linalg scipy.optimize scipy.sparse scipy.special
"""
# The exceptions among them, which read the world outside, or reach what the code does not name.
_IMPURE = """
    builtins.__import__ builtins.eval builtins.exec builtins.globals builtins.hash builtins.id
    builtins.input dataclasses.asdict dataclasses.astuple numpy.fromfile numpy.genfromtxt
    numpy.load numpy.loadtxt numpy.memmap numpy.random
"""


class CodeNames(NamedTuple):
    """The global variables, the attributes and the imports of some code and all that is in it."""

    variables: tuple[str, ...]
    attributes: tuple[str, ...]
    imports: tuple[str, ...]


@cache
def names_in(code: CodeType) -> CodeNames:
    variables, attributes, imports = [], [], []
    for instruction in (i for inner in nested(code) for i in dis.get_instructions(inner)):
        if instruction.opname == "IMPORT_NAME":
            imports.append(instruction.argval)
        elif instruction.opname.endswith(("_GLOBAL", "LOAD_NAME")):
            variables.append(instruction.argval)
        elif instruction.opcode in dis.hasname:
            attributes.append(instruction.argval)
    return CodeNames(*(tuple(dict.fromkeys(names)) for names in (variables, attributes, imports)))


@cache
def compared_by_identity(code: CodeType) -> tuple[str | None, ...]:
    """Return, for each `is` in some code, the global that its right side starts from, or None.

    Comparisons with None, True and False are left out, as are those that Python itself writes.
    """
    found = []
    for inner in () if "__create_fn__" in code.co_qualname else nested(code):
        steps = [i for i in dis.get_instructions(inner) if i.opname != "EXTENDED_ARG"]
        for place in (p for p, step in enumerate(steps) if step.opname == "IS_OP"):
            start = next(i for i in reversed(steps[:place]) if i.opname != "LOAD_ATTR")
            if start.opname == "LOAD_GLOBAL":
                found.append(start.argval)
            elif not (start.opname == "LOAD_CONST" and isinstance(start.argval, bool | None)):
                found.append(None)
    return tuple(found)


def nested(code: CodeType) -> Iterator[CodeType]:
    """Yield some code, and that of each function or generator inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


def is_library(module: str | None) -> bool:
    """Say whether a module is Python's, lexground's or an installed one, and so not the user's."""
    loaded = sys.modules.get(module or "builtins")
    return isinstance(loaded, ModuleType) and module != "__main__" and not is_users(vars(loaded))


def home_of(definition: FunctionType | type) -> str:
    """Name the module that a function or a class was defined in.

    What `exec` or `make_dataclass` makes may name no module, or one of Python's. It is the user's.
    """
    if isinstance(definition, FunctionType):
        return definition.__globals__.get("__name__") or "__main__"
    in_python = definition.__flags__ & HEAP_TYPE and not definition.__flags__ & IMMUTABLE_TYPE
    module, outermost = definition.__module__, definition.__qualname__.partition(".")[0]
    if in_python and is_library(module) and not hasattr(sys.modules[module], outermost):
        return "__main__"
    return module


@cache
def is_pure(module: str | None, name: str = "") -> bool:
    """Say whether a library, or something in it, is known to keep no state and to read none."""
    # The native half of a module has its name after an underscore.
    path = f"{(module or 'builtins').lstrip('_')}.{name}."

    def within(listed: str) -> bool:
        return path.startswith(tuple(f"{each}." for each in listed.split()))

    return within(_PURE_LIBRARIES) and not within(_IMPURE)
