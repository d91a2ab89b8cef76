"""Claims: functions over typed things, with a scope and an expected outcome."""

import ast
import inspect
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import islice, product
from math import factorial, prod
from types import CodeType
from typing import Any, Unpack

import numpy as np

from lexground.formal.meaning_map import MeaningMap
from lexground.runtime.errors import InputError
from lexground.runtime.scripts import definition_of, is_users
from lexground.verification.claims.scope import Scope, ScopeOptions
from lexground.verification.claims.things import (
    CandidateText,
    SceneText,
    Sentence,
    SentenceList,
    SentenceSet,
    Text,
)

Predicate = Callable[..., object]
# The most sememes, and the most copies of one, that an inner search covered.
InnerBounds = tuple[int, int]

KINDS = (Sentence, SentenceSet, SentenceList, Text, CandidateText, SceneText, MeaningMap)
_MOST_ORDERS = factorial(8)


class Outcome(StrEnum):
    """How a claim came out."""

    PROVED = "proved"
    HOLDS = "holds"
    REFUTED = "refuted"
    FOUND = "found"
    ABSENT = "absent"
    VACUOUS = "vacuous"
    UNDECIDED = "undecided"

    def meets(self, expected: str) -> bool:
        return self == expected or (self, expected) == (Outcome.PROVED, Outcome.HOLDS)


class Unmet(BaseException):
    """A premise is false. It is no `Exception`, so that a claim's own handlers let it through."""


class OrderMatters(Exception):
    """A claim's verdict on a set rests on its order, or may. The message says how."""


@dataclass(frozen=True)
class TheoremParts:
    """What makes a claim a theorem, which is proved for every size.

    `learner` has the name and class of the parameter that is taught, if there is one. `left` says
    what step of a published proof the theorem does not cover.
    """

    learner: tuple[str, type] | None
    invariant: Predicate | None
    left: str | None

    def text(self, claim: "Claim") -> str:
        """Return the parameter that holds the sentences which the learner has heard."""
        return next(name for name, kind in claim.parameters.items() if kind is SentenceList)

    def language(self, claim: "Claim") -> str:
        """Return the parameter that holds the map which gives them their meanings."""
        return next(name for name, kind in claim.parameters.items() if kind is MeaningMap)


@dataclass(frozen=True, eq=False)
class Claim:
    """A predicate that is true of every case in a scope or, if `existential`, of some case.

    `listed` has the bounds of the maps and meanings that its script listed beforehand. If it
    cannot be judged as it was meant, `flaw` says why. `caller`, if there is one, is given the claim
    and a case, and calls the function. `rewritten` has the code to run in place of the user's.
    """

    function: Predicate
    name: str
    parameters: dict[str, type]
    options: ScopeOptions
    existential: bool
    listed: tuple[InnerBounds, ...] = ()
    flaw: str | None = None
    induction: TheoremParts | None = None
    caller: Callable[["Claim", Sequence[Any]], object] | None = None
    rewritten: Mapping[CodeType, CodeType] | None = None

    def __post_init__(self) -> None:
        outcomes = ["found", "absent"] if self.existential else ["holds", "refuted"]
        on_texts = {"on_every_text", "identifies"}.intersection(self.function.__code__.co_names)
        outcomes += (
            ["proved"]
            if (self.symbolic or on_texts or self.induction) and not self.existential
            else []
        )
        if self.expected not in ("vacuous", *outcomes):
            raise InputError(
                f"{self.name} cannot come out {self.expected!r} in its scope; "
                f"expect {', '.join(outcomes)} or vacuous"
            )

    def within(self, **options: Unpack[ScopeOptions]) -> "Claim":
        """Return the same claim with some bounds, or its expected outcome, changed."""
        return replace(self, options={**self.options, **options})

    @property
    def expected(self) -> str:
        usual = "found" if self.existential else "proved" if self.induction else "holds"
        return self.options.get("expect", usual)

    @cached_property
    def scope(self) -> Scope:
        return Scope.of(self.options)

    @cached_property
    def sentence_kinds(self) -> tuple[type, ...]:
        """The kinds of the parameters that hold sentences."""
        return tuple(kind for kind in self.parameters.values() if kind is not MeaningMap)

    @cached_property
    def maps(self) -> int:
        """How many parameters are meaning maps."""
        return len(self.parameters) - len(self.sentence_kinds)

    def meanings_each(self, kind: type) -> int:
        """Return how many meanings come with each sentence of a parameter of this kind."""
        return self.scope.candidates if kind is CandidateText else int(issubclass(kind, Text))

    @property
    def statement(self) -> str:
        return summary(self.function)

    @property
    def has_meanings(self) -> bool:
        return bool(self.maps) or any(map(self.meanings_each, self.sentence_kinds))

    @property
    def symbolic(self) -> bool:
        """Whether some count has no bound, so that only a solver can cover the scope."""
        return (self.scope.length is None and bool(self.sentence_kinds)) or (
            self.scope.multiplicity is None and self.has_meanings
        )

    @cached_property
    def sets(self) -> tuple[int, ...]:
        """The places of the parameters that are sets."""
        return tuple(i for i, kind in enumerate(self.parameters.values()) if kind is SentenceSet)

    @property
    def module(self) -> str | None:
        """The user's module that defines the claim; None for one of lexground's own."""
        module = self.function.__module__ or "__main__"
        return None if module.startswith("lexground.") else module

    def judge(self, arguments: list[Any]) -> bool | None:
        """Return the predicate's value on a case, or None if a premise is false.

        The value is False if it is so in any order of the sets, and `arguments` is left in that
        order. A predicate that never goes through a set needs only one.
        """
        value = self.judge_as_given(arguments)
        for place in self.sets:
            if arguments[place].order_seen:
                return self._in_other_orders(arguments, value)
        return value

    def judge_as_given(self, arguments: Sequence[Any]) -> bool | None:
        try:
            value = self.caller(self, arguments) if self.caller else self.function(*arguments)
        except Unmet:
            return None
        except AssertionError as error:
            if self.existential or not self._is_own(error):
                raise
            return False
        if value is None and self._only_asserts:
            return True
        if value is None:
            raise TypeError(
                "it returned None; return True or False on every path, "
                "and leave a case out with assume()"
            )
        return value is True or truth(value, "it returned")

    def _in_other_orders(self, arguments: list[Any], first: bool | None) -> bool | None:
        if first is False and not self.existential:
            return False
        sets = [arguments[place] for place in self.sets]
        if prod(factorial(len(each)) for each in sets) > _MOST_ORDERS:
            raise OrderMatters(
                f"it goes through sets that have more than {_MOST_ORDERS:,} orders; "
                "go through S.sorted() instead, or lower sentences"
            )
        values = {first}
        for orders in islice(product(*([S, *S.other_orders()] for S in sets)), 1, None):
            for place, S in zip(self.sets, orders, strict=True):
                arguments[place] = S
            values.add(self.judge_as_given(arguments))
            if False in values and not self.existential:
                return False
        if self.existential and True in values and len(values) > 1:
            raise OrderMatters(
                "it is true of a set in one order and not in another; "
                "make that parameter a SentenceList"
            )
        return next((value for value in (True, False) if value in values), None)

    def _is_own(self, error: AssertionError) -> bool:
        """Say whether an assertion is in the user's code. One in a library is a crash."""
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        return frame.f_globals is self.function.__globals__ or is_users(frame.f_globals)

    @cached_property
    def _only_asserts(self) -> bool:
        """Whether the function returns nothing only by reaching the `assert` that ends it."""
        node = definition_of(self.function)
        if not isinstance(node, ast.FunctionDef) or (sys.flags.optimize and not self.rewritten):
            return False
        code, known = self.function.__code__, self.rewritten
        if known is not None and code not in (*known, *known.values()):
            # The file has changed since it was loaded, and says nothing of this code.
            return False
        last: ast.stmt = node
        while isinstance(last, ast.FunctionDef | ast.For | ast.While | ast.If | ast.With):
            last = last.body[-1]
        return isinstance(last, ast.Assert) and not _may_return_none(node)


def _may_return_none(node: ast.AST) -> bool:
    if isinstance(node, ast.Return):
        return not (isinstance(node.value, ast.Constant) and isinstance(node.value.value, bool))
    parts = (part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.FunctionDef))
    return any(map(_may_return_none, parts))


def summary(documented: object) -> str:
    """Return the first paragraph of a docstring."""
    return " ".join(inspect.cleandoc(documented.__doc__ or "").split("\n\n")[0].split())


def truth(value: object, source: str) -> bool:
    # A forgotten `return`, or a generator in place of `all(…)`, must not count as an answer.
    if value is True or value is False or isinstance(value, np.bool_):
        return bool(value)
    raise TypeError(f"{source} {type(value).__name__}, where True or False is needed")
