"""All that can be reached from an object, as a value that can be compared and put back.

The walk follows containers, attributes, classes, closures and the globals that code names. Two
snapshots have equal keys only if they hold the same values in the same order, with the same
aliasing. Whatever the walk cannot see into is named, and never passed over.
"""

import builtins
import gc
import logging
import operator
import re
import sys
import types
from array import array
from collections import defaultdict, deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cache, partial
from importlib import import_module
from random import Random, SystemRandom
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np

from lexground.formal.corpus import Datum
from lexground.formal.lexicon import Lexicon, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.verification.crosscheck import parts
from lexground.verification.crosscheck.code import (
    compared_by_identity,
    home_of,
    is_library,
    is_pure,
    names_in,
)

_CACHE = type(cache(abs))
# Equal values of these types are the same value. That is not so of 1, 1.0 and True.
_PLAIN = frozenset([str, int, bytes, type(None)])
_SPELT = frozenset([bool, float, complex, range, Decimal, Fraction, type(...)])
_CONSTANT = (Lexicon, Enum, re.Pattern, np.dtype, types.CodeType)
_DESCRIPTORS = (
    types.MemberDescriptorType,
    types.GetSetDescriptorType,
    types.MethodDescriptorType,
    types.WrapperDescriptorType,
    type(parts.PartKind.named),
)
# Native objects that only ever refer to the same other objects.
_WRAPPERS: tuple[type, ...] = (
    types.MethodType,
    types.MethodWrapperType,
    types.MappingProxyType,
    types.GenericAlias,
    types.UnionType,
    *(type({}.keys()), type({}.values()), type({}.items())),
    *(property, staticmethod, classmethod, partial, slice),
    *(operator.itemgetter, operator.attrgetter, operator.methodcaller),
)
_SETTINGS: dict[type, list[str]] = {
    defaultdict: ["default_factory"],
    deque: ["maxlen"],
    array: ["typecode"],
}
_GENERATORS = (Random, np.random.Generator, np.random.RandomState)
_SEEDABLE = (*_GENERATORS, np.random.default_rng)
# Attributes that tell what no snapshot holds: the place of a datum in its file, and a cache's past.
_TELLING = {"line": "a datum's line", "cache_info": "a cache's statistics"}


class Snapshot:
    """What `root` could reach when this was taken, apart from all that `shared` holds.

    `unseen` names what could not be seen into. With `seeded`, a constructor may make generators.
    The library `own` is looked into like the user's code.
    """

    def __init__(
        self,
        root: object,
        shared: "Snapshot | None" = None,
        *,
        seeded: bool = False,
        own: str | None = None,
    ) -> None:
        self.unseen: dict[str, None] = {}
        self._root = root
        self._seeded: bool = shared._seeded if shared else seeded
        self._own: str | None = shared._own if shared else own
        self._shared: dict[int, int] = shared._numbers if shared else {}
        self._numbers: dict[int, int] = {}
        # Each object with the name of the variable that led to it. Holding it keeps its identity.
        self.reached: list[tuple[Any, str]] = []
        self._parts: list[tuple[parts.PartKind, Any, tuple[Any, ...], str]] = []
        self._tokens: list[Hashable] = []
        self._spelt = 0
        self._refer([root], "")
        for value, name in self.reached:
            try:
                self._look_into(value, name)
            except RecursionError:
                self._blind("tuples nested too deeply", name)
        self.key = tuple(self._tokens)

    @property
    def size(self) -> int:
        """About how many references it holds."""
        return self._spelt + sum(len(contents) + 1 for _, _, contents, _ in self._parts)

    def together_with(self, other: object) -> "Snapshot":
        """Return a snapshot of this one's root as it is now, and of another."""
        return Snapshot((self._root, other), seeded=self._seeded, own=self._own)

    def forget_key(self) -> None:
        """Keep only what `restore` needs."""
        self.key, self._tokens, self._numbers, self.reached, self._spelt = (), [], {}, [], 0

    def restore(self) -> None:
        """Put every object back as it was, in place."""
        for kind, holder, contents, _ in self._parts:
            kind.write(holder, contents)

    def changed(self) -> str | None:
        """Return the name of something that is no longer as it was."""
        for kind, holder, then, name in self._parts:
            now = kind.read(holder)
            if len(now) == len(then) and all(map(operator.is_, now, then)):
                continue
            if kind.named:
                old, new = ({k: id(v) for k, v in parts.pairs(each)} for each in (then, now))
                return next((k for k in old | new if old.get(k) != new.get(k)), name)
            if not (kind.native and now == then):
                return name
        return None

    def mutable_caches(self) -> list[str]:
        """Name each `functools.cache` whose arguments or results can change, and so are state."""
        caches = ((name, value) for value, name in self.reached if type(value) is _CACHE)
        return [name for name, value in caches if not self._holds_only_values(value)]

    def _holds_only_values(self, function: Any) -> bool:
        held = [
            r for r in gc.get_referents(function) if r is not vars(function) and not callable(r)
        ]
        tables = [r for r in held if type(r) is dict]
        held = [r for r in held if type(r) is not dict]
        for table in tables:
            # A bounded cache keeps links in its table, and refers to the results itself.
            held += [*table, *table.values()] if function.cache_info().maxsize is None else table
        reached = Snapshot(tuple(held), self).reached
        return len(tables) == 1 and all(type(v) is object or callable(v) for v, _ in reached)

    def _token(self, value: Any, name: str) -> Hashable:
        """Return an immutable value spelt out, or the number of an object."""
        kind: Any = type(value)
        if kind in _PLAIN:
            return value  # type: ignore[no-any-return]
        self._spelt += 1
        if kind is Multiset:
            return Multiset, *value, *value.values()
        if kind is MeaningMap:
            return MeaningMap, *[(w, *m, *m.values()) for w, m in value.items()]
        if kind is tuple or kind is frozenset:
            return kind, *[self._token(item, name) for item in value]
        if kind in _SPELT or isinstance(value, np.generic):
            return kind, repr(value)
        if kind is Datum:
            return Datum, value.sentence, self._token(value.meanings, name), value.line, value.scene
        if id(value) in self._shared:
            return "shared", self._shared[id(value)]
        if _is_record(kind):
            fields = value if isinstance(value, tuple) else parts.slots_of(value).values()
            return self._token(kind, name), *[self._token(item, name) for item in fields]
        if id(value) not in self._numbers:
            self._numbers[id(value)] = len(self.reached)
            self.reached.append((value, name))
        return "own", self._numbers[id(value)]

    def _refer(self, values: Iterable[Any], name: str) -> None:
        self._tokens.append(tuple([self._token(value, name) for value in values]))

    def _keep(self, kind: parts.PartKind, holder: Any, name: str) -> None:
        contents = kind.read(holder)
        self._parts.append((kind, holder, contents, name))
        if kind.named:
            self._tokens.append(tuple([(k, self._token(v, k)) for k, v in parts.pairs(contents)]))
        else:
            self._refer(contents, name)

    def _look_into(self, value: Any, name: str) -> None:
        kind: Any = type(value)
        if kind in (dict, list, set):
            self._tokens.append(kind)
            self._keep(parts.CONTAINERS[kind], value, name)  # type: ignore[arg-type]
        elif kind is FunctionType:
            self._function(value, name)
        elif isinstance(value, type | ModuleType):
            self._namespace(value, name)
        elif kind is object or isinstance(value, (*_CONSTANT, *_DESCRIPTORS)):
            self._tokens.append(id(value))
        elif kind is Prior:
            # Each learner makes its own, and with it an empty lexicon if it was given none.
            self._refer([*sorted(value.assume), value.known or value.known.uncovered], name)
        elif isinstance(value, logging.Logger):
            self._tokens.append(id(value))
            self._keep(parts.LOGGER, value, name)
        elif isinstance(value, _WRAPPERS):
            self._refer([kind, *gc.get_referents(value)], name)
        elif kind is _CACHE:
            self._refer([value.__wrapped__], name)
        elif isinstance(value, _GENERATORS) and not isinstance(value, SystemRandom):
            self._keep(parts.GENERATOR, value, name)
        elif kind is BuiltinFunctionType and not isinstance(value.__self__, ModuleType | None):
            self._refer([value.__name__, value.__self__], name)
        elif kind is np.ndarray and not value.dtype.hasobject:
            self._refer([value.shape, value.strides, value.dtype.str, value.base], name)
            self._keep(parts.ARRAY, value, name)
        elif parts.layout(kind).native in (*parts.CONTAINERS, tuple, frozenset, str, int, float):
            self._instance(value, name)
        elif callable(value) and hasattr(value, "__name__"):
            self._library(value, getattr(value, "__module__", None) or kind.__module__)
        elif isinstance(value, BaseException) or kind.__module__ == "typing":
            self._tokens.append(id(value))
        else:
            self._blind(f"an object of type {kind.__name__}", name)

    def _instance(self, value: Any, name: str) -> None:
        kind: Any = type(value)
        native, slots = parts.layout(kind)
        if kind.__module__ == "typing":
            self._tokens.append(id(value))
            return
        if self._is_library(kind.__module__) and not is_pure(kind.__module__):
            self._blind(f"an object of type {kind.__name__}", name)
            return
        self._refer([kind, *(getattr(value, k) for k in _SETTINGS.get(native, ()))], name)
        if native in (tuple, frozenset, str, int, float):
            self._refer([native(value)], name)
        elif container := parts.CONTAINERS[native]:
            self._keep(container, value, name)
        if slots:
            self._keep(parts.SLOTS, value, name)
        if kind.__dictoffset__:
            self._keep(parts.ATTRIBUTES, vars(value), name)

    def _namespace(self, value: Any, name: str) -> None:
        module = home_of(value) if isinstance(value, type) else value.__name__
        if self._is_library(module):
            self._library(value, module)
            return
        self._tokens.append(id(value))
        self._keep(parts.NAMESPACE, value, name)
        if isinstance(value, type):
            self._refer([type(value), *value.__bases__], name)

    def _function(self, function: Any, name: str) -> None:
        self._refer([function.__code__, function.__defaults__, function.__kwdefaults__], name)
        self._keep(parts.CLOSURE, function, name)
        if self._is_library(home := home_of(function)):
            self._library(function, home)
            return
        self._keep(parts.ATTRIBUTES, vars(function), name)
        self._keep(parts.GLOBALS, function, name)
        names, named = names_in(function.__code__), parts.globals_of(function)
        native = (vars(builtins).get(k) for k in names.variables if k not in named)
        # The hash of a string differs from process to process, which is harmless in `__hash__`.
        harmless = hash if function.__name__ == "__hash__" else None
        self._refer([f for f in native if type(f) is BuiltinFunctionType and f is not harmless], "")
        modules = [*named.values(), *self._imported(names.imports)]
        for module in modules:
            if isinstance(module, ModuleType):
                self._refer([module], module.__name__)
                self._attributes_of(module, names.attributes, {module})
        for what in _beyond_snapshots(function, vars(builtins) | named, self._seeded):
            self._blind(what, function.__qualname__)

    def _imported(self, imports: Sequence[str]) -> Iterator[ModuleType]:
        """Yield the modules that a function imports as it runs."""
        for name in imports:
            try:
                yield import_module(name)
            except Exception:
                self._blind("an import", name)

    def _attributes_of(self, module: ModuleType, names: Sequence[str], seen: set[Any]) -> None:
        """Follow those attributes of a library that some code names."""
        for name in names if self._is_library(module.__name__) else ():
            value = vars(module).get(name, sys.modules.get(f"{module.__name__}.{name}"))
            if value is None:
                continue
            self._refer([value], f"{module.__name__}.{name}")
            if isinstance(value, ModuleType) and value not in seen:
                self._attributes_of(value, names, seen | {value})

    def _library(self, value: Any, module: str | None) -> None:
        self._tokens.append(id(getattr(value, "__code__", value)))
        if isinstance(value, ModuleType):
            # What code takes from a package is judged where it is named.
            pure = module in ("random", "numpy.random", "scipy") or is_pure(module)
            if module in ("random", "numpy.random"):
                self._refer([value.random.__self__], f"the global generator of {module}")
        else:
            seedable = self._seeded and any(value is each for each in _SEEDABLE)
            pure = seedable or is_pure(module, value.__name__)
        if not pure:
            dotted = module if isinstance(value, ModuleType) else f"{module}.{value.__name__}"
            self.unseen[str(dotted).removeprefix("builtins.").lstrip("_")] = None

    def _is_library(self, module: str | None) -> bool:
        return is_library(module) and (module or "builtins").partition(".")[0] != self._own

    def _blind(self, what: str, name: str) -> None:
        self._tokens.append(what)
        self.unseen[f"{name} ({what})" if name else what] = None


def _beyond_snapshots(function: Any, outer: dict[str, Any], seeded: bool) -> Iterator[str]:
    """Yield the ways in which a function could act differently in two states with equal keys."""
    code = function.__code__
    names = names_in(code)
    yield from (f"which reads {_TELLING[name]}" for name in names.attributes if name in _TELLING)
    # A key spells values out, so it has no record of which of them are one object.
    roots = [outer.get(name or "") for name in compared_by_identity(code)]
    unique = all(type(root) is object or isinstance(root, type | Enum) for root in roots)
    if not unique and function.__name__ != "__eq__":
        yield "which uses `is` where == would do"
    # Two new learners are compared, which shows whether a constructor used its seed.
    if seeded and function.__name__ not in ("__init__", "__post_init__"):
        used = [outer.get(name) for name in names.variables]
        for maker in _SEEDABLE:
            if maker.__name__ in names.attributes or any(value is maker for value in used):
                yield "which makes a random generator outside the constructor"


@cache
def _is_record(kind: type) -> bool:
    """Say whether instances are immutable: named tuples, and frozen dataclasses with slots."""
    frozen = getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
    return not kind.__dictoffset__ and (issubclass(kind, tuple) or frozen)
