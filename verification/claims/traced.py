"""Counts and bags that run a claim on one case and learn which other cases run the same way.

Each count has a value and a Z3 term. A comparison returns the value's plain True or False, and
adds to the trace the condition under which it does so. Any use that has no term, such as hashing,
adds the condition that the count has just this value. So Python never branches on a term, and a
claim has one verdict on all the cases that meet its trace (concolic execution).
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import z3

from lexground.formal.meaning_map import BagLike, MeaningMap
from lexground.formal.multiset import Multiset

Operation = Callable[[Any, Any], Any]


@dataclass
class PathCondition:
    """The conditions of one run. Once it is over, its counts are constants, say in a cache."""

    conditions: list[Any] = field(default_factory=list)
    pinned: bool = False
    over: bool = False

    def decide(self, condition: Any, value: bool) -> bool:
        self.conditions.append(condition if value else z3.Not(condition))
        return value


class Count:
    """An integer with a term. It is no subclass of int, which C code would read unseen."""

    __slots__ = ("_term", "_trace", "_value")

    def __init__(self, value: int, term: Any, trace: PathCondition) -> None:
        self._value, self._term, self._trace = value, term, trace

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Make `isinstance` answer as it would on plain values."""
        return int

    def __bool__(self) -> bool:
        return bool(_apply(operator.ne, self, 0))

    def __neg__(self) -> Any:
        return _apply(operator.sub, 0, self)

    def __abs__(self) -> Any:
        return _most(self, -self)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return int, (_pin(self),)

    def __getattr__(self, name: str) -> Any:
        getattr(0, name)
        return getattr(_pin(self), name)


def _trace_of(*numbers: Any) -> PathCondition | None:
    return next((n._trace for n in numbers if type(n) is Count and not n._trace.over), None)


def _value(number: Any) -> Any:
    return number._value if type(number) is Count else number


def _term(number: Any) -> Any:
    return number._term if _trace_of(number) else int(_value(number))


def _pin(number: Any) -> Any:
    """Return a plain value, and narrow the trace to the cases that have it."""
    if trace := _trace_of(number):
        trace.pinned = trace.decide(number._term == number._value, True)
    return _value(number)


def _apply(operation: Operation, left: Any, right: Any) -> Any:
    # Building terms is most of the cost of a run, and most sums start with 0 + 1 · x.
    if type(left) is int and (operation, left) in ((operator.add, 0), (operator.mul, 1)):
        return right
    trace = _trace_of(left, right)
    if trace and isinstance(left, int) and isinstance(right, int):
        a, b = _value(left), _value(right)
        if operation in _COMPARISONS:
            return trace.decide(operation(_term(left), _term(right)), operation(a, b))
        if operation in _TERMS:
            return Count(operation(a, b), _TERMS[operation](_term(left), _term(right)), trace)
        # Z3 and Python agree on division by a positive number.
        if operation in _DIVISIONS and _trace_of(left) and _pin(right) > 0:
            return Count(operation(a, b), _DIVISIONS[operation](_term(left), int(b)), trace)
    return operation(_pin(left), _pin(right))


def _least(left: Any, right: Any) -> Any:
    return _apply(min, left, right)


def _most(left: Any, right: Any) -> Any:
    return _apply(max, left, right)


_COMPARISONS = (operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge)
_TERMS: dict[Operation, Operation] = {
    **{operation: operation for operation in (operator.add, operator.sub, operator.mul)},
    min: lambda a, b: z3.If(a <= b, a, b),
    max: lambda a, b: z3.If(a >= b, a, b),
}
_DIVISIONS = {operator.floordiv: operator.truediv, operator.mod: operator.mod}


def _define_operators() -> None:
    def binary(name: str, operation: Operation) -> None:
        setattr(Count, f"__{name}__", lambda self, other: _apply(operation, self, other))
        if operation not in _COMPARISONS:
            setattr(Count, f"__r{name}__", lambda self, other: _apply(operation, other, self))

    def pinning(name: str) -> None:
        setattr(Count, name, lambda self, *rest: getattr(_pin(self), name)(*rest))

    names = "eq ne lt le gt ge add sub mul floordiv mod truediv pow lshift rshift and or xor"
    for name in names.split():
        binary(name, getattr(operator, f"__{name}__"))
    binary("divmod", divmod)
    names = "index int float hash repr str format pos invert round trunc floor ceil"
    for name in names.split():
        pinning(f"__{name}__")


_define_operators()


class Bag:
    """A multiset of such counts, any of which may be 0. Only listing it asks which are."""

    __slots__ = ("_counts",)

    def __init__(self, counts: Mapping[str, Any]) -> None:
        self._counts = counts

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return Multiset

    @property
    def size(self) -> Any:
        return sum(self._counts.values())

    def __getitem__(self, symbol: str) -> Any:
        return self._counts.get(symbol, 0)

    def __contains__(self, symbol: str) -> bool:
        return bool(self[symbol] > 0)

    def __bool__(self) -> bool:
        return bool(self.size > 0)

    def __add__(self, other: Any) -> Any:
        return _combine(operator.add, self, other)

    def __sub__(self, other: Any) -> Any:
        return _combine(lambda a, b: _most(a - b, 0), self, other)

    def __and__(self, other: Any) -> Any:
        return _combine(_least, self, other)

    def __or__(self, other: Any) -> Any:
        return _combine(_most, self, other)

    def __mul__(self, copies: Any) -> "Bag":
        copies = _most(copies, 0)
        return Bag({z: n * copies for z, n in self._counts.items()})

    def __floordiv__(self, copies: Any) -> "Bag":
        return Bag({z: _most(n // copies, 0) for z, n in self._counts.items()})

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Multiset):
            return _all(operator.eq, self, other)
        return self._listed() == other

    def __le__(self, other: Any) -> bool:
        return _all(operator.le, self, other)

    def __ge__(self, other: Any) -> bool:
        return _all(operator.le, other, self)

    def __iter__(self) -> Iterator[str]:
        return iter(self._listed())

    def __reversed__(self) -> Iterator[str]:
        return reversed(self._listed())

    def __len__(self) -> int:
        return len(self._listed())

    def __hash__(self) -> int:
        return hash(self._listed())

    def __repr__(self) -> str:
        return repr(self._listed())

    def __str__(self) -> str:
        return str(self._listed())

    def __reduce_ex__(self, protocol: object) -> Any:
        return self._listed().__reduce__()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._listed(), name)

    def _listed(self) -> Multiset:
        return Multiset(self._counts)


# A `match` statement looks at the real type.
Mapping.register(Bag)


def _counts(bag: Any) -> Mapping[str, Any]:
    counts: Mapping[str, Any] = bag._counts if type(bag) is Bag else bag
    return counts


def _pairs(left: Any, right: Any) -> dict[str, tuple[Any, Any]]:
    first, second = _counts(left), _counts(right)
    return {z: (first.get(z, 0), second.get(z, 0)) for z in (*first, *second)}


def _combine(operation: Operation, left: Any, right: Any) -> Bag:
    return Bag({z: operation(*pair) for z, pair in _pairs(left, right).items()})


def _all(comparison: Operation, left: Any, right: Any) -> bool:
    """Compare two bags count by count, as one decision."""
    pairs = _pairs(left, right).values()
    value = all(comparison(_value(a), _value(b)) for a, b in pairs)
    if trace := _trace_of(*(count for pair in pairs for count in pair)):
        first, *others = (comparison(_term(a), _term(b)) for a, b in pairs)
        trace.decide(z3.And(first, *others) if others else first, value)
    return value


class TracedMap(MeaningMap):
    """A meaning map that sums bags without asking which counts are 0."""

    def __call__(self, sentence: BagLike) -> Any:
        total = Bag({})
        for w, copies in _counts(sentence if type(sentence) is Bag else Multiset(sentence)).items():
            total += Bag({z: copies * n for z, n in _counts(self[w]).items()})
        return total

    def named(self, sentence: BagLike) -> Any:
        return reduce(operator.or_, map(self.__getitem__, Multiset(sentence)), Bag({}))

    def equivalent(self, other: MeaningMap, sentences: Any) -> bool:
        return all(self(s) == other(s) for s in sentences)
