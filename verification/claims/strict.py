"""Python's conditions, comparisons, statements and iterators, as a claim's code gets them.

Python has an answer for a mistake in each. A generator is true, things that cannot be compared
differ, a False that nothing reads is lost, and an iterator that is used up is empty. A claim could
pass by any of these, so here they raise `Mistake`. Whatever does not raise gives what Python gives.
"""

import itertools
import math
import re
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from enum import Enum
from functools import cache, partial
from types import BuiltinFunctionType, FunctionType, GeneratorType, MethodType
from typing import Any, Literal, NoReturn, get_args, get_origin

import numpy as np

from lexground.formal.learners.protocol import Belief
from lexground.formal.multiset import Multiset
from lexground.runtime.result import Result
from lexground.verification.crosscheck.code import home_of, is_library

# The first mistake of a search. The claim may catch it, and its verdict is then worth nothing.
made: ContextVar[list["Mistake"]] = ContextVar("made")


class Mistake(Exception):
    """A claim's code cannot mean what Python would make of it. The message says what to write."""

    def __init__(self, advice: str) -> None:
        super().__init__(advice)
        if not (earlier := made.get([])):
            earlier.append(self)


# A handler of every exception may not be meant for a verdict or a misspelling.
UNCAUGHT = (AssertionError, AttributeError, NameError)

_COLLECTIONS = frozenset([list, tuple, set, frozenset, dict])
_ALWAYS_TRUE = (Iterator, FunctionType, MethodType, BuiltinFunctionType, Belief, Result)
_ITERATORS = frozenset([GeneratorType, map, filter, zip, enumerate, reversed]).union(
    kind for kind in vars(itertools).values() if hasattr(kind, "__next__")
)


def condition(value: Any) -> Any:
    """Return a value whose truth is about to be taken, unless that would ignore what it says."""
    if value is True or value is False:
        return value
    kind: Any = type(value)
    if kind in _COLLECTIONS and any(map(_is_false, value.values() if kind is dict else value)):
        raise Mistake(
            f"this {kind.__name__} is true even though it holds False; "
            "apply all() or any() to its values, or test its len()"
        )
    if _is_always_true(kind):
        raise Mistake(
            f"this {kind.__name__} is always true; "
            "call it, go through it, read a field or compare it with None"
        )
    return value


def conditions(values: Any, function: object) -> Any:
    """Return what `all` or `any` is to go through. Of a dict, that would be only the keys."""
    if function is np.all or function is np.any:
        # NumPy takes an iterator for a single cell.
        return condition(values) if isinstance(values, Iterator) else values
    if function is not all and function is not any:
        return values
    return map(condition, condition(values) if type(values) is dict else values)


def asserted(value: Any) -> Any:
    if isinstance(value, str) and value:
        raise Mistake(f"{value!r} is true whatever it says; compare it with what it should be")
    return condition(value)


def inverted(value: Any) -> Any:
    if isinstance(value, bool):
        raise Mistake("~True and ~False are both true; write `not`")
    return value


def unread(value: object) -> None:
    """Take the value of an expression that stands alone."""
    if _is_false(value):
        raise Mistake("this is False, and nothing reads it; return it, assert it or assign it")
    if value is not None and (type(value) in _ITERATORS or isinstance(value, Exception)):
        raise Mistake(f"this {type(value).__name__} does nothing; loop over it, or raise it")


def refuse(advice: str, value: object = None) -> NoReturn:
    """Raise. A `value` has been worked out first, in case it was meant to raise by itself."""
    raise Mistake(advice)


def refuse_handler() -> NoReturn:
    raise Mistake(f"this handler would hide {sys.exception()!r}; name the exceptions it is for")


def no_verdict(value: object, advice: str) -> object:
    return refuse(advice) if isinstance(value, bool | np.bool_) else value


def returned(value: object) -> object:
    """Take the value of a call of something that seems to return none."""
    if value is None:
        raise Mistake("this call returns nothing, and yet its value is used")
    return value


def _is_false(value: object) -> bool:
    return value is False or value is np.False_


@cache
def _is_always_true(kind: type) -> bool:
    has_a_truth = hasattr(kind, "__bool__") or hasattr(kind, "__len__")
    return issubclass(kind, _ALWAYS_TRUE) and not has_a_truth


def equal(left: Any, right: Any) -> Any:
    answer = left == right
    if answer is False:
        _require_comparable(left, [right])
    return answer


def unequal(left: Any, right: Any) -> Any:
    answer = left != right
    if answer is True:
        _require_comparable(left, [right])
    return answer


def member(item: Any, collection: Any) -> bool:
    answer = item in collection
    if not answer and type(collection) in _COLLECTIONS and not _is_node(item, collection):
        _require_comparable(item, collection)
    return answer


def _is_node(item: object, collection: Iterable[object]) -> bool:
    """Say whether one of the user's own objects is sought among its like, as in a graph search."""
    kind: Any = type(item)
    by_identity = kind.__eq__ is object.__eq__
    return by_identity and kind in map(type, collection) and not is_library(home_of(kind))


def identical(left: Any, right: Any) -> bool:
    if left is not right and isinstance(left, Hashable) and _is_false(left != right):
        raise Mistake("`is` tells two equal values apart; write == or !=")
    return left is right


def ordered(value: Any) -> Any:
    if isinstance(value, float) and math.isnan(value):
        raise Mistake("nan is neither less nor greater than anything; assume() that it is a number")
    return value


def unchanged(left: Any, right: Any) -> Any:
    """Compare a variable with an attribute, of which it may be meant to hold an earlier value."""
    if left is right and isinstance(left, list | set | dict) and not isinstance(left, Hashable):
        raise Mistake(f"this {type(left).__name__} is compared with itself; keep a copy of it")
    return equal(left, right)


def having_symbol(bag: Any, name: str) -> Any:
    """Return what a name is to be looked up in. A bag of a case has only names such as `w1`."""
    if type(bag) is Multiset and bag and name not in bag:
        for pattern in (r"w\d+", r"s\d+"):
            if all(re.fullmatch(pattern, z) for z in bag) and not re.fullmatch(pattern, name):
                raise Mistake(f"{bag} never has {name!r}; morphemes are w1, w2… and sememes s1…")
    return bag


def having_values(holder: Any, field: str, names: tuple[str, ...]) -> Any:
    """Return the holder of a field that is to be compared with some names, such as statuses."""
    hint = getattr(type(holder), "__annotations__", {}).get(field)
    if get_origin(hint) is Literal and (wrong := set(names).difference(get_args(hint))):
        raise Mistake(f"{field} is never {min(wrong)!r}; it is one of {get_args(hint)}")
    return holder


def _require_comparable(left: Any, others: Iterable[Any]) -> None:
    pair = None
    for right in others:
        if not (pair := _incomparable(left, right)):
            return
    if pair:
        names = (repr(v) if isinstance(v, str) else f"this {v.__class__.__name__}" for v in pair)
        alike = type(pair[0]) is type(pair[1])
        advice = "compare their contents, or write `is`" if alike else "compare like with like"
        raise Mistake(f"{' and '.join(names)} differ whatever they hold; {advice}")


def _incomparable(left: Any, right: Any) -> tuple[Any, Any] | None:
    """Return two things, or their first parts, if they would differ whatever they held."""
    # A traced count or bag gives the class of the plain one.
    kind, other = left.__class__, right.__class__
    if kind is other and kind in (list, tuple):
        return _incomparable(left[0], right[0]) if left and right else None
    if (kind is other and kind.__eq__ is not object.__eq__) or _is_mark(left) or _is_mark(right):
        return None
    if dict in (kind, other) and isinstance(left, Mapping) and isinstance(right, Mapping):
        return next((_incomparable(left[key], right[key]) for key in left if key in right), None)
    return (left, right) if left.__eq__(right) is right.__eq__(left) is NotImplemented else None


def _is_mark(value: object) -> bool:
    """Say whether a value is one of a kind, so that to equal it is to be it."""
    return value is None or type(value) is object or isinstance(value, type | Enum)


def held(value: Any) -> Any:
    """Return what a variable is to hold. Through it, an iterator could be gone through twice."""
    return _Once(value) if type(value) in _ITERATORS else value


def released(value: Any) -> Any:
    """Return what `islice` or `tee` is to read. Each may rightly ask again after the end."""
    return value._items if type(value) is _Once else value


class _Once:
    """An iterator that refuses to be asked again once it has ended."""

    def __init__(self, items: Iterator[Any]) -> None:
        self._items, self._ended = items, False

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._items)

    def __iter__(self) -> "_Once":
        return self

    def __next__(self) -> Any:
        if self._ended:
            raise Mistake(f"this {type(self._items).__name__} object is used up; make it a list")
        try:
            return next(self._items)
        except StopIteration:
            self._ended = True
            raise

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_items"), name)


def mapped(function: Any, mapping: object) -> Any:
    """Return what `map` and its like are to call. They take a `StopIteration` for their end."""
    pythons = type(mapping) is type and mapping in _ITERATORS
    return partial(_unstopped, function) if pythons and callable(function) else function


def _unstopped(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except StopIteration as error:
        raise Mistake("StopIteration would end this loop early; give next() a default") from error
