"""Formulas as SMT-LIB text, so that what Z3 proves is just what a referee is given."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

TRUE, FALSE = "true", "false"


class Obligation(NamedTuple):
    """One step of a proof: a `goal` that must follow from some declarations and assertions."""

    name: str
    given: tuple[str, ...]
    goal: str

    def commands(self) -> str:
        """Return the commands that are unsatisfiable if the step is right."""
        return "\n".join([*self.given, f"(assert (not {self.goal}))"])


def call(function: str, *arguments: str) -> str:
    return f"({function} {' '.join(arguments)})"


def numeral(n: int) -> str:
    return str(n) if n >= 0 else call("-", str(-n))


def conjunction(parts: Iterable[str]) -> str:
    return _joined("and", TRUE, parts)


def disjunction(parts: Iterable[str]) -> str:
    return _joined("or", FALSE, parts)


def _joined(connective: str, neutral: str, parts: Iterable[str]) -> str:
    kept = [part for part in parts if part != neutral]
    return call(connective, *kept) if len(kept) > 1 else kept[0] if kept else neutral


def negation(formula: str) -> str:
    return {TRUE: FALSE, FALSE: TRUE}.get(formula, call("not", formula))


def implication(premise: str, conclusion: str) -> str:
    if premise == FALSE or conclusion in (TRUE, premise):
        return TRUE
    return conclusion if premise == TRUE else call("=>", premise, conclusion)


def positive(term: str) -> str:
    return call(">", term, "0")


def quantified(quantifier: str, variables: Sequence[tuple[str, str]], body: str) -> str:
    """Return a formula under `forall` or `exists`. Each variable comes with its sort."""
    if not variables or body in (TRUE, FALSE):
        return body
    return call(quantifier, f"({' '.join(call(*each) for each in variables)})", body)


class Binder(NamedTuple):
    """Some variables, perhaps none, and the condition under which they are in range."""

    variables: tuple[tuple[str, str], ...]
    guard: str

    def every(self, body: str) -> str:
        return quantified("forall", self.variables, implication(self.guard, body))

    def some(self, body: str) -> str:
        if self.guard == FALSE:
            return FALSE
        return quantified("exists", self.variables, conjunction([self.guard, body]))


def unrestricted(variable: str, sort: str) -> Binder:
    """Return the binder of a variable that takes every value of its sort."""
    marker = {"Sememe": "is_sememe", "Map": "is_map"}.get(sort)
    return Binder(((variable, sort),), call(marker, variable) if marker else TRUE)


class Formulas:
    """Fresh names, and the conditions under which Python would not raise an exception.

    A condition is `required` only where its expression is reached: under all the open binders.
    """

    def __init__(self) -> None:
        self._numbers = count(1)
        self._open: list[Binder] = []
        self._required: list[str] = []

    def variable(self, sort: str) -> str:
        letter = {"Morpheme": "w", "Sememe": "z", "Sentence": "s", "Map": "f"}[sort]
        return f"{letter}{next(self._numbers)}"

    @contextmanager
    def within(self, binder: Binder) -> Iterator[None]:
        self._open.append(binder)
        try:
            yield
        finally:
            self._open.pop()

    def require(self, condition: str) -> None:
        if any(binder.guard == condition for binder in self._open):
            return
        for binder in reversed(self._open):
            condition = binder.every(condition)
        self._required.append(condition)

    def requirements(self) -> str:
        """Return all that was required since this was last asked."""
        required, self._required = self._required, []
        return conjunction(dict.fromkeys(required))
