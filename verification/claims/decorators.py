"""`@claim` and `@example`, which make a claim that pytest can also run."""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Unpack, get_type_hints, overload

from lexground.runtime.errors import InputError
from lexground.runtime.sweep import Sweep
from lexground.verification.claims.claim import KINDS, Claim, Predicate
from lexground.verification.claims.scope import ScopeOptions
from lexground.verification.claims.settle import check_size, settle
from lexground.verification.crosscheck.parts import outer_variables

# While a script is read, this collects every claim that it defines, even under a reused name.
# Each comes with the values that its outer variables had at the time.
defined: ContextVar[dict[Claim, dict[str, object]]] = ContextVar("defined")


class ClaimTest(Claim):
    """Calling it settles the claim and asserts the expected outcome, so pytest can run it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        # These make pytest collect the claim, whatever its name, and pass it no fixtures.
        vars(self).update(
            __test__=True,
            __name__=self.name,
            __wrapped__=self.function,
            __signature__=inspect.Signature(),
        )

    def __call__(self) -> None:
        __tracebackhide__ = True
        check_size(self)
        with Sweep() as sweep:
            result = settle(self, sweep)
        if not result.as_expected:
            raise AssertionError(str(result))


@dataclass(frozen=True)
class _Decorator:
    """Makes a claim of a predicate, with or without keywords for its scope."""

    existential: bool

    @overload
    def __call__(self, function: Predicate, /, **options: Unpack[ScopeOptions]) -> Claim: ...
    @overload
    def __call__(self, /, **options: Unpack[ScopeOptions]) -> Callable[[Predicate], Claim]: ...
    def __call__(
        self, function: Predicate | None = None, /, **options: Unpack[ScopeOptions]
    ) -> Claim | Callable[[Predicate], Claim]:
        if function is None:
            return partial(self, **options)
        if not inspect.isfunction(function):
            raise InputError(f"a claim is a function, not {function!r}; give bounds by keyword")
        made = ClaimTest(
            function, function.__name__, _parameters(function), options, self.existential
        )
        defined.get({})[made] = outer_variables(function)
        return made


claim = _Decorator(existential=False)
"""Claim that a predicate is true of every case in a scope."""

example = _Decorator(existential=True)
"""Search a scope for the smallest case of which a predicate is true."""


def _parameters(function: Predicate) -> dict[str, type]:
    hints = get_type_hints(function)
    parameters = inspect.signature(function).parameters
    for name, parameter in parameters.items():
        if hints.get(name) not in KINDS or parameter.kind > parameter.POSITIONAL_OR_KEYWORD:
            raise InputError(
                f"{function.__name__} cannot range over {name!r}; make it a plain parameter "
                "annotated with Sentence, SentenceSet, SentenceList, Text, CandidateText, "
                "SceneText or MeaningMap"
            )
    return {name: hints[name] for name in parameters}
