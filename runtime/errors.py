"""The exceptions that reach users. They share one root."""

import importlib
from types import ModuleType


class LexgroundError(Exception):
    """The root of every exception that lexground raises on purpose."""


class InputError(LexgroundError, ValueError):
    """A bad call or bad input. The message gives the cause and the remedy."""


class CannotAssume(InputError):
    """An assumption is about whole meanings, and only a part of them is in view."""


class MissingExtra(InputError):
    """An optional dependency is not installed."""


class InvariantError(LexgroundError):
    """An answer failed its own check, and so was withheld. This is a fault in lexground."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"this needs {module.partition('.')[0]}, which is not installed. "
            f'In a clone of lexground, run: pip install ".[{extra}]"'
        ) from error
