"""The mutable parts of Python objects: how to read each kind, and how to write it back."""

import logging
import pickle
import types
from array import array
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterator
from functools import cache
from random import Random
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from lexground.verification.crosscheck.code import HEAP_TYPE, IMMUTABLE_TYPE, names_in

_ABSENT = object()
# Python's own notes on a class or a module, some of which it writes on first use.
_BOOKKEEPING = frozenset(
    """__annotations__ __annotate_func__ __annotations_cache__ __builtins__ __dataclass_fields__
    __dataclass_params__ __loader__ __orig_bases__ __parameters__ __slotnames__ __spec__
    __warningregistry__ _abc_impl""".split()  # noqa: SIM905
)


class PartKind(NamedTuple):
    """How to read some mutable part of an object, and how to write it back.

    If `named`, what is read is the names of some variables and then their values. If `native`,
    it is made of new objects at each reading.
    """

    read: Callable[[Any], tuple[Any, ...]]
    write: Callable[[Any, tuple[Any, ...]], object]
    named: bool = False
    native: bool = False


def pairs(contents: tuple[Any, ...]) -> Iterator[tuple[Any, Any]]:
    half = len(contents) // 2
    return zip(contents[:half], contents[half:], strict=True)


def _read_dict(mapping: Any) -> tuple[Any, ...]:
    return (*dict.keys(mapping), *dict.values(mapping))


def _write_dict(mapping: Any, contents: tuple[Any, ...]) -> None:
    dict.clear(mapping)
    if contents:
        dict.update(mapping, zip(contents, contents[len(contents) // 2 :]))  # noqa: B905


def _read_ordered(mapping: Any) -> tuple[Any, ...]:
    return (*OrderedDict.keys(mapping), *OrderedDict.values(mapping))


def _write_ordered(mapping: Any, contents: tuple[Any, ...]) -> None:
    # Its `update` would call a subclass's own `__setitem__`.
    OrderedDict.clear(mapping)
    for key, value in pairs(contents):
        OrderedDict.__setitem__(mapping, key, value)


def _collection(base: Any, fill: Callable[..., object]) -> PartKind:
    def write(collection: Any, contents: tuple[Any, ...]) -> None:
        base.clear(collection)
        fill(collection, contents)

    return PartKind(lambda collection: tuple(base.__iter__(collection)), write)


def _variables(listed: Callable[[Any], dict[str, Any]], assign: Any, delete: Any) -> PartKind:
    def read(holder: Any) -> tuple[Any, ...]:
        found = listed(holder)
        return (*found, *found.values())

    def write(holder: Any, contents: tuple[Any, ...]) -> None:
        now, then = listed(holder), dict(pairs(contents))
        for name in now.keys() - then.keys():
            delete(holder, name)
        for name, value in then.items():
            if now.get(name, _ABSENT) is not value:
                assign(holder, name, value)

    return PartKind(read, write, named=True)


def slots_of(value: Any) -> dict[str, Any]:
    found = {}
    kind: Any = type(value)
    for name, slot in layout(kind).slots:
        try:
            found[name] = slot.__get__(value)
        except AttributeError:
            continue
    return found


def _cells_of(function: FunctionType) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells if cell != types.CellType()}


def _cell(function: Any, name: str) -> Any:
    return function.__closure__[function.__code__.co_freevars.index(name)]


def globals_of(function: FunctionType) -> dict[str, Any]:
    module = function.__globals__
    return {name: module[name] for name in names_in(function.__code__).variables if name in module}


def outer_variables(function: Any) -> dict[str, Any]:
    """Return the global and enclosing variables that a function names."""
    return globals_of(function) | _cells_of(function)


def _generator_state(generator: Any) -> tuple[bytes]:
    if isinstance(generator, Random):
        return (pickle.dumps(generator.getstate()),)
    if isinstance(generator, np.random.RandomState):
        return (pickle.dumps(generator.get_state(legacy=False)),)
    return (pickle.dumps(generator.bit_generator.state),)


def _rewind(generator: Any, contents: tuple[Any, ...]) -> None:
    state = pickle.loads(contents[0])
    if isinstance(generator, Random):
        generator.setstate(state)
    elif isinstance(generator, np.random.RandomState):
        generator.set_state(state)
    else:
        generator.bit_generator.state = state


def _refill(cells: Any, contents: tuple[Any, ...]) -> None:
    if cells.flags.writeable:
        cells[...] = np.frombuffer(contents[0], cells.dtype).reshape(cells.shape)


def _refill_list(cells: Any, contents: tuple[Any, ...]) -> None:
    cells[:] = array(cells.typecode, contents)


ATTRIBUTES = PartKind(_read_dict, _write_dict, named=True)
SLOTS = _variables(slots_of, object.__setattr__, object.__delattr__)
NAMESPACE = _variables(
    lambda holder: {k: v for k, v in vars(holder).items() if k not in _BOOKKEEPING},
    setattr,
    delattr,
)
_OF_ANY_LOGGER = frozenset([*vars(logging.Logger("")), "manager"])
LOGGER = _variables(
    lambda logger: {k: v for k, v in vars(logger).items() if k not in _OF_ANY_LOGGER},
    setattr,
    delattr,
)
GLOBALS = _variables(
    globals_of,
    lambda function, name, value: function.__globals__.update({name: value}),
    lambda function, name: function.__globals__.pop(name),
)
CLOSURE = _variables(
    _cells_of,
    lambda function, name, value: setattr(_cell(function, name), "cell_contents", value),
    lambda function, name: delattr(_cell(function, name), "cell_contents"),
)
GENERATOR = PartKind(_generator_state, _rewind, native=True)
ARRAY = PartKind(lambda cells: (cells.tobytes(),), _refill, native=True)
CONTAINERS: dict[type, PartKind | None] = {
    object: None,
    types.SimpleNamespace: None,
    dict: PartKind(_read_dict, _write_dict),
    defaultdict: PartKind(_read_dict, _write_dict),
    OrderedDict: PartKind(_read_ordered, _write_ordered),
    list: _collection(list, list.extend),
    deque: _collection(deque, deque.extend),
    set: _collection(set, set.update),
    bytearray: _collection(bytearray, bytearray.extend),
    array: PartKind(tuple, _refill_list, native=True),
}


class _Layout(NamedTuple):
    """Where the instances of a class keep things: in a `native` base class, and in `slots`."""

    native: type
    slots: tuple[tuple[str, Any], ...]


@cache
def layout(kind: type) -> _Layout:
    native = next(
        base
        for base in kind.__mro__
        if not base.__flags__ & HEAP_TYPE or base.__flags__ & IMMUTABLE_TYPE
    )
    slots = (
        (name, slot)
        for base in kind.__mro__
        if "__slots__" in vars(base)
        for name, slot in vars(base).items()
        if isinstance(slot, types.MemberDescriptorType)
    )
    return _Layout(native, tuple(slots))
