"""What Python's values and operations mean when nothing bounds their size.

Each class stands for one kind of plain value, and has just those operations that have an exact
counterpart in the theory of `sums.py`. Any other raises `Untranslatable`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lexground.verification.claims.induction.smt import (
    TRUE,
    Binder,
    Formulas,
    call,
    conjunction,
    disjunction,
    positive,
    unrestricted,
)

# A term that depends on a morpheme or on a sememe.
Pointwise = Callable[[str], str]


class Untranslatable(Exception):
    """Some code has no exact counterpart in the logic. The message says which."""


class SymbolicValue:
    """The defaults refuse. `noun` names the kind of value in the refusal."""

    noun = "this value"

    def truth(self, formulas: Formulas) -> str:
        """Say whether `bool` of it is true: by default, whether it has a member."""
        return disjunction(binder.some(TRUE) for binder, _ in self.members(formulas))

    def members(self, formulas: Formulas) -> Iterator[tuple[Binder, "SymbolicValue"]]:
        """Yield some ranges of values that together are all its members."""
        raise Untranslatable(f"going through {self.noun}")

    def contains(self, formulas: Formulas, item: "SymbolicValue") -> str:
        ranges = self.members(formulas)
        return disjunction(b.some(member.compare(formulas, "=", item)) for b, member in ranges)

    def compare(self, formulas: Formulas, relation: str, other: "SymbolicValue") -> str:
        raise Untranslatable(f"comparing {self.noun} with {other.noun} in this way")

    def combine(self, formulas: Formulas, sign: str, other: "SymbolicValue") -> "SymbolicValue":
        raise Untranslatable(f"{sign} between {self.noun} and {other.noun}")

    def item(self, formulas: Formulas, key: "SymbolicValue") -> "SymbolicValue":
        raise Untranslatable(f"looking up {key.noun} in {self.noun}")

    def attribute(self, formulas: Formulas, name: str) -> "SymbolicValue":
        raise Untranslatable(f"the attribute {name} of {self.noun}")

    def apply(self, formulas: Formulas, *arguments: "SymbolicValue") -> "SymbolicValue":
        raise Untranslatable(f"calling {self.noun} in this way")

    def unless(self, condition: str, other: "SymbolicValue") -> "SymbolicValue":
        """Return the value that is `other` if the condition holds, and otherwise this one."""
        raise Untranslatable(f"choosing between {self.noun} and {other.noun}")


@dataclass(frozen=True)
class TruthValue(SymbolicValue):
    term: str
    noun = "a truth value"

    def truth(self, formulas: Formulas) -> str:
        return self.term

    def compare(self, formulas: Formulas, relation: str, other: SymbolicValue) -> str:
        if relation == "=" and isinstance(other, TruthValue):
            return call("=", self.term, other.term)
        return super().compare(formulas, relation, other)

    def unless(self, condition: str, other: SymbolicValue) -> SymbolicValue:
        if isinstance(other, TruthValue):
            return TruthValue(call("ite", condition, other.term, self.term))
        return super().unless(condition, other)


@dataclass(frozen=True)
class Integer(SymbolicValue):
    term: str
    noun = "a number"

    def truth(self, formulas: Formulas) -> str:
        return call("distinct", self.term, "0")

    def compare(self, formulas: Formulas, relation: str, other: SymbolicValue) -> str:
        if isinstance(other, Integer):
            return call(relation, self.term, other.term)
        return super().compare(formulas, relation, other)

    def combine(self, formulas: Formulas, sign: str, other: SymbolicValue) -> SymbolicValue:
        if not isinstance(other, Integer) or sign in "&|":
            return super().combine(formulas, sign, other)
        if sign in ("//", "%"):
            # Python and SMT-LIB agree on division by a positive number.
            formulas.require(positive(other.term))
        function = {"//": "quotient", "%": "mod", "min": "least", "max": "most"}.get(sign, sign)
        return Integer(call(function, self.term, other.term))

    def unless(self, condition: str, other: SymbolicValue) -> SymbolicValue:
        if isinstance(other, Integer):
            return Integer(call("ite", condition, other.term, self.term))
        return super().unless(condition, other)


@dataclass(frozen=True)
class Atom(SymbolicValue):
    """A morpheme or a sememe, which has no name to look at."""

    term: str
    sort: str
    noun = "a symbol"

    def compare(self, formulas: Formulas, relation: str, other: SymbolicValue) -> str:
        if relation == "=" and isinstance(other, Atom) and other.sort == self.sort:
            return call("=", self.term, other.term)
        return super().compare(formulas, relation, other)


@dataclass(frozen=True)
class _Bag(SymbolicValue):
    """A multiset, as the count of each symbol of one sort."""

    count: Pointwise
    sort = ""

    def members(self, formulas: Formulas) -> Iterator[tuple[Binder, SymbolicValue]]:
        x = formulas.variable(self.sort)
        yield Binder(((x, self.sort),), positive(self.count(x))), Atom(x, self.sort)

    def contains(self, formulas: Formulas, item: SymbolicValue) -> str:
        return self.item(formulas, item).compare(formulas, ">", Integer("0"))

    def item(self, formulas: Formulas, key: SymbolicValue) -> SymbolicValue:
        if isinstance(key, Atom) and key.sort == self.sort:
            return Integer(self.count(key.term))
        return super().item(formulas, key)

    def compare(self, formulas: Formulas, relation: str, other: SymbolicValue) -> str:
        if isinstance(other, Intersection):
            return other.compare(formulas, relation, self)
        if isinstance(other, _Bag) and other.sort == self.sort and relation in ("=", "<=", ">="):
            x = formulas.variable(self.sort)
            return unrestricted(x, self.sort).every(call(relation, self.count(x), other.count(x)))
        return super().compare(formulas, relation, other)


@dataclass(frozen=True)
class MeaningValue(_Bag):
    noun, sort = "a meaning", "Sememe"

    def combine(self, formulas: Formulas, sign: str, other: SymbolicValue) -> SymbolicValue:
        if isinstance(other, MeaningValue) and sign in _ON_COUNTS:
            return MeaningValue(lambda z: _ON_COUNTS[sign].format(self.count(z), other.count(z)))
        if isinstance(other, Integer) and sign == "*":
            return MeaningValue(lambda z: call("*", self.count(z), call("most", other.term, "0")))
        if isinstance(other, Integer) and sign == "//":
            formulas.require(positive(other.term))
            return MeaningValue(lambda z: call("quotient", self.count(z), other.term))
        return super().combine(formulas, sign, other)

    def unless(self, condition: str, other: SymbolicValue) -> SymbolicValue:
        if isinstance(other, MeaningValue):
            return MeaningValue(lambda z: call("ite", condition, other.count(z), self.count(z)))
        return super().unless(condition, other)


_ON_COUNTS = {
    "+": "(+ {} {})",
    "-": "(most (- {} {}) 0)",
    "&": "(least {} {})",
    "|": "(most {} {})",
}
NO_MEANING = MeaningValue(lambda z: "0")


@dataclass(frozen=True)
class Intersection(SymbolicValue):
    """`reduce(and_, meanings)`, which can be compared with a meaning."""

    meanings: Sequence[tuple[Binder, MeaningValue]]
    noun = "an intersection"

    def compare(self, formulas: Formulas, relation: str, other: SymbolicValue) -> str:
        if relation != "=" or not isinstance(other, MeaningValue):
            return super().compare(formulas, relation, other)
        z = formulas.variable("Sememe")
        within = (b.every(other.compare(formulas, "<=", m)) for b, m in self.meanings)
        attained = (b.some(call("=", other.count(z), m.count(z))) for b, m in self.meanings)
        return conjunction([*within, unrestricted(z, "Sememe").every(disjunction(attained))])


@dataclass(frozen=True)
class SentenceValue(_Bag):
    """`total` gives the count of a sememe under a map. One made from others has no `term`."""

    total: Callable[[str, str], str]
    term: str | None = None
    noun, sort = "a sentence", "Morpheme"

    @classmethod
    def named(cls, s: str) -> "SentenceValue":
        return cls(lambda w: call("copies", s, w), lambda f, z: call("total", f, s, z), s)

    @classmethod
    def lone(cls, w: str) -> "SentenceValue":
        return _Lone(
            lambda v: call("ite", call("=", v, w), "1", "0"),
            lambda f, z: call("at", f, w, z),
            None,
            w,
        )

    def compare(self, formulas: Formulas, relation: str, other: SymbolicValue) -> str:
        if relation == "=" and isinstance(other, SentenceValue) and self.term and other.term:
            return call("=", self.term, other.term)
        return super().compare(formulas, relation, other)

    def combine(self, formulas: Formulas, sign: str, other: SymbolicValue) -> SymbolicValue:
        if sign == "+" and isinstance(other, SentenceValue):
            return self._plus("1", other)
        if sign == "-" and isinstance(other, _Lone):
            return self._plus(call("-", call("least", self.count(other.morpheme), "1")), other)
        return super().combine(formulas, sign, other)

    def attribute(self, formulas: Formulas, name: str) -> SymbolicValue:
        if name == "size":
            return Integer(self.total("ones", "a_sememe"))
        return (
            MethodValue(self._without) if name == "without" else super().attribute(formulas, name)
        )

    def _without(self, formulas: Formulas, *arguments: SymbolicValue) -> SymbolicValue:
        match arguments:
            case (Listed((Atom(w, "Morpheme"),)),):
                return self._plus(call("-", self.count(w)), self.lone(w))
        raise Untranslatable("without() of anything but a list of one morpheme")

    def _plus(self, times: str, other: "SentenceValue") -> "SentenceValue":
        return SentenceValue(
            lambda w: call("+", self.count(w), call("*", times, other.count(w))),
            lambda f, z: call("+", self.total(f, z), call("*", times, other.total(f, z))),
        )


@dataclass(frozen=True)
class _Lone(SentenceValue):
    morpheme: str = ""


@dataclass(frozen=True)
class Vocabulary(SymbolicValue):
    """Some morphemes."""

    has: Pointwise
    noun = "some morphemes"

    def members(self, formulas: Formulas) -> Iterator[tuple[Binder, SymbolicValue]]:
        w = formulas.variable("Morpheme")
        yield Binder(((w, "Morpheme"),), self.has(w)), Atom(w, "Morpheme")

    def contains(self, formulas: Formulas, item: SymbolicValue) -> str:
        return self.has(_morpheme(item))


@dataclass(frozen=True)
class MapValue(Vocabulary):
    """A map of the logic, on the morphemes that it `has`."""

    term: str
    noun = "a map"

    def item(self, formulas: Formulas, key: SymbolicValue) -> MeaningValue:
        formulas.require(self.has(w := _morpheme(key)))
        return self.at(w)

    def at(self, w: str) -> MeaningValue:
        return MeaningValue(lambda z: call("at", self.term, w, z))

    def apply(self, formulas: Formulas, *arguments: SymbolicValue) -> SymbolicValue:
        match arguments:
            case (SentenceValue() as s,):
                for binder, w in s.members(formulas):
                    formulas.require(binder.every(self.contains(formulas, w)))
                return MeaningValue(lambda z: s.total(self.term, z))
        return super().apply(formulas, *arguments)

    def compare(self, formulas: Formulas, relation: str, other: SymbolicValue) -> str:
        if relation != "=" or not isinstance(other, MapValue):
            return super().compare(formulas, relation, other)
        w = formulas.variable("Morpheme")
        same = Binder(((w, "Morpheme"),), TRUE).every(call("=", self.has(w), other.has(w)))
        return conjunction([same, self.agrees(formulas, other)])

    def agrees(self, formulas: Formulas, other: "MapValue") -> str:
        """Say whether two maps agree wherever both are defined."""
        w = formulas.variable("Morpheme")
        both = Binder(((w, "Morpheme"),), conjunction([self.has(w), other.has(w)]))
        return both.every(self.at(w).compare(formulas, "=", other.at(w)))

    def attribute(self, formulas: Formulas, name: str) -> SymbolicValue:
        if name == "equivalent":
            return MethodValue(self._equivalent)
        return super().attribute(formulas, name)

    def _equivalent(self, formulas: Formulas, *arguments: SymbolicValue) -> SymbolicValue:
        if len(arguments) != 2 or not isinstance(other := arguments[0], MapValue):
            raise Untranslatable("equivalent() of anything but a map and some sentences")
        parts = []
        for binder, s in arguments[1].members(formulas):
            with formulas.within(binder):
                same = self.apply(formulas, s).compare(formulas, "=", other.apply(formulas, s))
            parts.append(binder.every(same))
        return TruthValue(conjunction(parts))


@dataclass(frozen=True)
class Range(SymbolicValue):
    """The values `make(x)` for each x of a sort that is `among` them, and `also` some others.

    For sentences, `morphemes` may be a shorter way to say which occur in them.
    """

    sort: str
    among: Pointwise
    make: Callable[[str], SymbolicValue]
    also: tuple[str, ...] = ()
    morphemes: Pointwise | None = None
    noun = "a collection"

    def members(self, formulas: Formulas) -> Iterator[tuple[Binder, SymbolicValue]]:
        x = formulas.variable(self.sort)
        yield Binder(((x, self.sort),), self.among(x)), self.make(x)
        yield from ((Binder((), TRUE), self.make(each)) for each in self.also)

    def contains(self, formulas: Formulas, item: SymbolicValue) -> str:
        if self.sort == "Sentence" and isinstance(item, SentenceValue) and (s := item.term):
            return disjunction([self.among(s), *(call("=", s, each) for each in self.also)])
        return super().contains(formulas, item)

    def attribute(self, formulas: Formulas, name: str) -> SymbolicValue:
        if (self.sort, name) != ("Sentence", "morphemes"):
            return super().attribute(formulas, name)

        def occurs(w: str) -> str:
            ranges = self.members(formulas)
            return disjunction(b.some(s.contains(formulas, Atom(w, "Morpheme"))) for b, s in ranges)

        return Vocabulary(self.morphemes or occurs)


@dataclass(frozen=True)
class Listed(SymbolicValue):
    """A tuple or a list that the code spells out."""

    values: tuple[SymbolicValue, ...]
    noun = "a list"

    def members(self, formulas: Formulas) -> Iterator[tuple[Binder, SymbolicValue]]:
        return ((Binder((), TRUE), value) for value in self.values)

    def unless(self, condition: str, other: SymbolicValue) -> SymbolicValue:
        if isinstance(other, Listed) and len(other.values) == len(self.values):
            pairs = zip(self.values, other.values, strict=True)
            return Listed(tuple(ours.unless(condition, theirs) for ours, theirs in pairs))
        return super().unless(condition, other)


@dataclass(frozen=True)
class MethodValue(SymbolicValue):
    function: Callable[..., SymbolicValue]
    noun = "a method"

    def apply(self, formulas: Formulas, *arguments: SymbolicValue) -> SymbolicValue:
        return self.function(formulas, *arguments)


@dataclass(frozen=True)
class BeliefOf(SymbolicValue):
    """A belief, which can be asked whether it `keeps` a map."""

    keeps: Callable[[MapValue], str]
    noun = "a belief"

    def contains(self, formulas: Formulas, item: SymbolicValue) -> str:
        if isinstance(item, MapValue):
            return self.keeps(item)
        raise Untranslatable(f"looking for {item.noun} in a belief")


@dataclass(frozen=True)
class PlainObject(SymbolicValue):
    """A Python object that the code names. Those `attributes` that vary have symbolic values."""

    plain: Any
    attributes: Mapping[str, SymbolicValue] = field(default_factory=dict)

    @property
    def noun(self) -> str:  # type: ignore[override]
        return getattr(self.plain, "__name__", None) or f"a {type(self.plain).__name__}"


def _morpheme(value: SymbolicValue) -> str:
    if isinstance(value, Atom) and value.sort == "Morpheme":
        return value.term
    raise Untranslatable(f"using {value.noun} as a morpheme")
