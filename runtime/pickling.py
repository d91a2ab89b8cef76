"""Users' functions as bytes: to send to a worker, or to tell whether they have changed."""

import hashlib
import io
import pickle
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, cached_property, lru_cache
from types import ModuleType
from typing import Any

import cloudpickle

from lexground.runtime.deadline import Deadline
from lexground.runtime.errors import InputError
from lexground.runtime.scripts import is_users

_CACHED = type(cache(abs))


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles by value what a script or notebook defined, even behind `functools.cache`."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED) and not _importable(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


class _Canonical(_Pickler):
    """Leaves out what differs from run to run. Its pickles are only ever hashed."""

    def persistent_id(self, value: Any) -> object:
        if type(value) in (set, frozenset):
            return [type(value).__name__, *sorted(map(fingerprint, value))]
        if type(value) is str:
            # Equal strings would otherwise be written in two ways, by whether they are one object.
            return value.encode(errors="surrogatepass")
        return "deadline" if isinstance(value, Deadline) else None

    def reducer_override(self, value: Any) -> Any:
        kind: Any = type(value)
        if kind.__module__.startswith("lexground.") and (derived := _derived(kind)):
            # What has been worked out so far is no part of the value.
            state = {name: held for name, held in vars(value).items() if name not in derived}
            if kind.__reduce__ is object.__reduce__ and not isinstance(value, tuple | dict):
                return kind, (), state
        reduced = super().reducer_override(value)
        if isinstance(value, type) and reduced is not NotImplemented:
            # A class that is pickled by value gets a random identifier.
            return reduced[0], (value.__qualname__, value.__bases__), *reduced[2:]
        return reduced


def dumps(
    value: object, pickler: type[_Pickler] = _Pickler, *, carrying: ModuleType | None = None
) -> bytes:
    """Return bytes from which `pickle.loads` rebuilds a value in another process.

    What the module `carrying` defines goes by value, since a test module may not be importable.
    """
    stream = io.BytesIO()
    with ExitStack() as cleanup:
        if carrying and is_users(vars(carrying)):
            cloudpickle.register_pickle_by_value(carrying)
            cleanup.callback(cloudpickle.unregister_pickle_by_value, carrying)
        try:
            pickler(stream).dump(value)
        except (pickle.PicklingError, TypeError, ValueError) as error:
            raise InputError(
                f"this work cannot be sent to another process or to a checkpoint ({error}); "
                'move that object into a module, or name a learner as "file.py:Class"'
            ) from error
    return stream.getvalue()


def fingerprint(value: object) -> str:
    """Return a digest of a value that is the same in every process.

    A function counts with the values that it closes over and, if a script or notebook defined it,
    with its code and the globals that it uses. Deadlines do not count.
    """
    return hashlib.sha256(dumps(value, _Canonical)).hexdigest()


@cache
def _derived(kind: type) -> frozenset[str]:
    members = (pair for base in kind.__mro__ for pair in vars(base).items())
    return frozenset(name for name, member in members if isinstance(member, cached_property))


def _importable(module: str) -> bool:
    return module != "__main__" and module in sys.modules


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)
