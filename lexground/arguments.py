"""What the public functions accept: a path or a data frame in place of what is read from one.

The functions themselves take corpora and lexicons, since they lie below the readers. Each is
wrapped here once, by its annotations, and a value of the wrong type is refused with what to pass.
"""

import inspect
import os
import warnings
from collections import abc
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from numbers import Integral, Real
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin

from lexground.runtime.errors import InputError

Given = ParamSpec("Given")
Returned = TypeVar("Returned")

# The public reader of each kind of input, in order of preference, and what to call that kind.
_READERS = {
    "Grammar": ("read_training", "a Grammar"),
    "Corpus": ("read", "a Corpus (see Corpus.from_pairs)"),
    "Items": ("read_items", "test items"),
    "Episodes": ("srn.read", "a list of episodes"),
    "Network": ("srn.load", "a Network (the .network of a training)"),
    "Lexicon": ("read_lexicon", "a dict from morphemes to meanings"),
}
_LISTS = (abc.Iterable, abc.Collection, abc.Sequence, list, tuple)
_PLAIN: dict[Any, tuple[Any, str]] = {
    bool: (object, "True or False"),
    int: (Integral, "a whole number"),
    float: (Real, "a number"),
    str: (str, "a string"),
    NoneType: (NoneType, "None"),
    os.PathLike: (os.PathLike, "a path"),
    abc.Callable: (abc.Callable, "a function or a class"),
    abc.Mapping: (abc.Mapping, "a dict"),
    **dict.fromkeys(_LISTS, (abc.Iterable, "a list")),
}


def accepting(function: Callable[Given, Returned]) -> Callable[Given, Returned]:
    """Return the function as it is offered to users."""
    signature = inspect.signature(function)
    kinds = {name: _alternatives(p.annotation) for name, p in signature.parameters.items()}
    readers = {name: _reader(alternatives) for name, alternatives in kinds.items()}

    def accepted(name: str, value: Any) -> Any:
        return _accepted(value, kinds[name], readers[name], f"{function.__name__}: {name}")

    @wraps(function)
    def public(*arguments: Given.args, **keywords: Given.kwargs) -> Returned:
        try:
            call = signature.bind(*arguments, **keywords)
        except TypeError:
            # Python's own message names the function.
            return function(*arguments, **keywords)
        for name, value in call.arguments.items():
            match signature.parameters[name].kind:
                case inspect.Parameter.VAR_POSITIONAL:
                    call.arguments[name] = tuple(accepted(name, item) for item in value)
                case inspect.Parameter.VAR_KEYWORD:
                    pass
                case _:
                    call.arguments[name] = accepted(name, value)
        given = {name: value for name, value in call.arguments.items() if value is not None}
        corpora = [value for value in given.values() if type(value).__name__ == "Corpus"]
        for name, value in given.items():
            if corpora and readers[name] == _READERS["Lexicon"][0]:
                call.arguments[name] = _beside(value, corpora, f"the lexicon `{name}`")
        return function(*call.args, **call.kwargs)

    return public


def _beside(lexicon: Any, corpora: list[Any], name: str) -> Any:
    """Return a lexicon as it is used with these corpora, and warn of entries that narrowly miss."""
    from lexground.formal.lexicon import Prior
    from lexground.formats.known import as_glosses, near_misses

    whole = Prior.of(lexicon, ()).known
    for caveat in near_misses(whole, corpora, name):
        warnings.warn(caveat, stacklevel=3)
    return as_glosses(whole, corpora)


def _alternatives(annotation: Any) -> list[Any]:
    parts = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
    return list(parts)


def _reader(kinds: list[Any]) -> str | None:
    names = list(map(_name, kinds))
    return next((reader for name, (reader, _) in _READERS.items() if name in names), None)


def _accepted(value: Any, kinds: list[Any], reader: str | None, subject: str) -> Any:
    # Weights are the one input that is no table.
    tabular = reader not in (None, _READERS["Network"][0])
    is_frame = tabular and hasattr(value, "columns")
    if reader and (isinstance(value, str | os.PathLike) or is_frame):
        return attrgetter(reader)(import_module("lexground"))(value)
    if any(_fits(value, kind) for kind in kinds):
        return value
    wanted = list(dict.fromkeys(map(_describe, kinds)))
    if reader:
        wanted += ["a path", "a DataFrame"] if tabular else ["a path"]
    raise InputError(f"{subject} must be {' or '.join(wanted)}, not {type(value).__name__}")


def _name(kind: Any) -> str:
    # A lexicon may be any mapping whose values are entries or meanings.
    values = [part for value in get_args(kind)[1:] for part in _alternatives(value)]
    if get_origin(kind) is abc.Mapping and any(_name(part) == "Entry" for part in values):
        return "Lexicon"
    if get_origin(kind) is abc.Sequence and _name(get_args(kind)[0]) == "Episode":
        return "Episodes"
    return str(getattr(kind, "__name__", ""))


def _fits(value: Any, kind: Any) -> bool:
    origin = get_origin(kind) or kind
    if origin in _LISTS and isinstance(value, abc.Sequence) and len(value) and get_args(kind):
        return any(_fits(value[0], item) for item in _alternatives(get_args(kind)[0]))
    if origin in _PLAIN:
        return isinstance(value, _PLAIN[origin][0])
    ours = inspect.isclass(origin) and origin.__module__.startswith("lexground")
    # Whatever else an annotation may say, such as a protocol, is left to the function.
    return not ours or getattr(origin, "_is_protocol", False) or isinstance(value, origin)


def _describe(kind: Any) -> str:
    name, origin = _name(kind), get_origin(kind) or kind
    if name in _READERS:
        return _READERS[name][1]
    if origin in _LISTS and get_args(kind):
        return f"a list in which each item is {_describe(_alternatives(get_args(kind)[0])[0])}"
    return _PLAIN.get(origin, (None, f"a {name}"))[1]
