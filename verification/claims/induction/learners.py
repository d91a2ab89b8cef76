"""The learners that can be proved about, as states of the logic and steps between them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from lexground.formal.learners.algorithm2 import Algorithm2Literal
from lexground.formal.learners.bounds import BoundsLearner, BoundsTable
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.verification.claims.induction import smt
from lexground.verification.claims.induction.smt import TRUE, Binder, Formulas, call
from lexground.verification.claims.induction.translate import value_of
from lexground.verification.claims.induction.values import (
    NO_MEANING,
    Atom,
    BeliefOf,
    Listed,
    MapValue,
    MeaningValue,
    MethodValue,
    PlainObject,
    Pointwise,
    Range,
    SentenceValue,
    SymbolicValue,
    Untranslatable,
)
from lexground.verification.claims.quantifiers import maps
from lexground.verification.crosscheck.snapshot import Snapshot


class LearnerModel(ABC):
    """`declarations` give a learner in any state, on the morphemes that are `known`."""

    declarations: tuple[str, ...]

    def __init__(self, formulas: Formulas, kind: type) -> None:
        self._formulas, self._plain = formulas, kind()

    @abstractmethod
    def start(self) -> SymbolicValue:
        """Return the learner that has heard nothing."""

    @abstractmethod
    def before(self) -> SymbolicValue:
        """Return the learner in any state."""

    @abstractmethod
    def after(self, s: SentenceValue, m: MeaningValue) -> tuple[SymbolicValue, list[str]]:
        """Return that learner after one more datum, with the commands that define it."""

    def _learner(self, keeps: Any, **attributes: SymbolicValue) -> SymbolicValue:
        return PlainObject(
            self._plain, {"belief": MethodValue(lambda _: BeliefOf(keeps)), **attributes}
        )


def model_of(formulas: Formulas, kind: type) -> LearnerModel:
    return _Lex(formulas, kind) if kind is Algorithm2Literal else _Bounds(formulas, kind)


def _known(w: str) -> str:
    return call("known", w)


def _known_with(s: SentenceValue) -> Pointwise:
    return lambda w: smt.disjunction([_known(w), smt.positive(s.count(w))])


def _none(w: str) -> str:
    return smt.FALSE


class _Bounds(LearnerModel):
    """`BoundsLearner.observe`, around the subclass's own `update`."""

    declarations = ("(declare-const necessary Map)", "(declare-const possible Map)")

    def __init__(self, formulas: Formulas, kind: type) -> None:
        constructor = Snapshot(kind.__init__)  # type: ignore[misc]
        super().__init__(formulas, kind)
        if unseen := constructor.changed() or next(iter(constructor.unseen), None):
            raise Untranslatable(f"a constructor that uses {unseen}")
        learner = self._plain
        for name in ("observe", "belief", "__getattribute__", "__setattr__"):
            if getattr(kind, name) is not getattr(BoundsLearner, name) or name in vars(learner):
                raise Untranslatable(f"a learner with its own {name}(); write only update()")
        tables = [vars(learner).get(name) for name in ("necessary", "possible")]
        if (
            any(type(t) is not BoundsTable or t for t in tables)
            or tables[0] is tables[1]
            or "update" in vars(learner)
        ):
            raise Untranslatable(
                "a learner that does not start as BoundsLearner.__init__ leaves it"
            )

    def start(self) -> SymbolicValue:
        return self._state(_none, "necessary", "possible")

    def before(self) -> SymbolicValue:
        return self._state(_known, "necessary", "possible")

    def after(self, s: SentenceValue, m: MeaningValue) -> tuple[SymbolicValue, list[str]]:
        has, w = _known_with(s), self._formulas.variable("Morpheme")
        spoken = smt.positive(s.count(w))
        admitted = self._state(has, "necessary_admitted", "possible_admitted")
        with self._formulas.within(Binder(((w, "Morpheme"),), spoken)):
            rule = type(self._plain).update
            bounds = value_of(self._formulas, rule, admitted, Atom(w, "Morpheme"), s, m)
        match bounds:
            case Listed((MeaningValue() as least, MeaningValue() as most)):
                pass
            case _:
                raise Untranslatable("an update() that does not return two meanings")
        admitting, updating = [], []
        for name, first, updated in (("necessary", NO_MEANING, least), ("possible", m, most)):
            old = MapValue(has, name).at(w)
            given = MapValue(has, f"{name}_admitted").at(w)
            admitting += _defined(f"{name}_admitted", w, first.unless(_known(w), old))
            updating += _defined(f"{name}_after", w, given.unless(spoken, updated))
        return self._state(has, "necessary_after", "possible_after"), admitting + updating

    def _state(self, has: Pointwise, *names: str) -> SymbolicValue:
        formulas = self._formulas
        necessary, possible = (MapValue(has, name) for name in names)

        def keeps(mu: MapValue) -> str:
            w = formulas.variable("Morpheme")
            least, meant, most = (each.at(w) for each in (necessary, mu, possible))
            within = [least.compare(formulas, "<=", meant), meant.compare(formulas, "<=", most)]
            # Bounds that cross leave no map, whatever morphemes it has.
            sane = smt.implication(smt.negation(mu.has(w)), least.compare(formulas, "<=", most))
            kept = [smt.implication(mu.has(w), smt.conjunction(within)), sane]
            return Binder(((w, "Morpheme"),), has(w)).every(smt.conjunction(kept))

        return self._learner(keeps, necessary=necessary, possible=possible)


def _defined(name: str, w: str, meaning: Any) -> list[str]:
    """Return the commands that name the map which gives each morpheme w this meaning."""
    cell = call("at", name, w, "z")
    equation = f"(! {call('=', cell, meaning.count('z'))} :pattern ({cell}))"
    definition = smt.quantified("forall", [(w, "Morpheme"), ("z", "Sememe")], equation)
    return [f"(declare-const {name} Map)", call("assert", definition)]


def is_a_join(nu: MeaningMap, lex: Iterable[MeaningMap], s: Multiset, m: Multiset) -> bool:
    """Say whether ν is h ∨ g, for some h in Lex and some g in H: one step of Algorithm 2."""
    return any(all(nu[w] == h[w] for w in h) for h in lex) and any(
        g(s) == m and all(nu[w] == g[w] for w in g) for g in maps(s)
    )


class _Lex(LearnerModel):
    """Algorithm 2. A map is `in_lex` if Lex has its restriction to the morphemes heard."""

    declarations = (
        "(declare-fun in_lex (Map) Bool)",
        "(assert (forall ((f Map) (g Map)) (! (=> (and (in_lex f)\n"
        "  (forall ((w Morpheme) (z Sememe)) (=> (known w) (= (at f w z) (at g w z)))))\n"
        "  (in_lex g)) :pattern ((in_lex f) (in_lex g)))))",
    )

    def start(self) -> SymbolicValue:
        return self._state(_none, lambda h: TRUE)

    def before(self) -> SymbolicValue:
        return self._state(_known, lambda h: call("in_lex", h))

    def after(self, s: SentenceValue, m: MeaningValue) -> tuple[SymbolicValue, list[str]]:
        formulas, has = self._formulas, _known_with(s)
        lex, nu = self._lex(_known, lambda h: call("in_lex", h)), formulas.variable("Map")
        with formulas.within(Binder(((nu, "Map"),), TRUE)):
            joined = value_of(formulas, is_a_join, MapValue(has, nu), lex, s, m).truth(formulas)
        definition = f"(define-fun in_lex_after (({nu} Map)) Bool {joined})"
        return self._state(has, lambda h: call("in_lex_after", h)), [definition]

    def _lex(self, has: Pointwise, among: Pointwise) -> Range:
        def member(h: str) -> str:
            return smt.conjunction([call("is_map", h), among(h)])

        return Range("Map", member, lambda h: MapValue(has, h))

    def _state(self, has: Pointwise, among: Pointwise) -> SymbolicValue:
        formulas = self._formulas

        def keeps(mu: MapValue) -> str:
            h, w = formulas.variable("Map"), formulas.variable("Morpheme")
            if mu.has(w) == TRUE:
                return among(mu.term)
            return Binder(((h, "Map"),), among(h)).some(MapValue(has, h).agrees(formulas, mu))

        return self._learner(keeps, lex=self._lex(has, among))
