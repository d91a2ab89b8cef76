"""`@claim`, `@example` and `@theorem`, which make a claim that pytest can also run."""

import inspect
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Unpack, get_type_hints, overload

from lexground.formal.learners.algorithm2 import Algorithm2Literal
from lexground.formal.learners.bounds import BoundsLearner
from lexground.formal.meaning_map import MeaningMap
from lexground.runtime.errors import InputError
from lexground.runtime.sweep import Sweep
from lexground.verification.claims.claim import KINDS, Claim, Predicate, TheoremParts
from lexground.verification.claims.induction.replay import after_the_text
from lexground.verification.claims.scope import ScopeOptions
from lexground.verification.claims.settle import check_size, settle
from lexground.verification.claims.things import Sentence, SentenceList, SentenceSet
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
        parameters = _parameters(function, KINDS)
        return _noted(ClaimTest(function, function.__name__, parameters, options, self.existential))


claim = _Decorator(existential=False)
"""Claim that a predicate is true of every case in a scope."""

example = _Decorator(existential=True)
"""Search a scope for the smallest case of which a predicate is true."""


@overload
def theorem(
    function: Predicate,
    /,
    *,
    invariant: Predicate | Claim | None = None,
    left: str | None = None,
    **options: Unpack[ScopeOptions],
) -> Claim: ...
@overload
def theorem(
    *,
    invariant: Predicate | Claim | None = None,
    left: str | None = None,
    **options: Unpack[ScopeOptions],
) -> Callable[[Predicate], Claim]: ...
def theorem(
    function: Predicate | None = None,
    /,
    *,
    invariant: Predicate | Claim | None = None,
    left: str | None = None,
    **options: Unpack[ScopeOptions],
) -> Claim | Callable[[Predicate], Claim]:
    """Claim that a predicate is true for any number of morphemes, sememes, tokens and data.

    One parameter may be a learner, annotated with its class. It has heard the sentences of the
    first `SentenceList`, with the meanings that the first map gives them. `invariant` is a
    predicate of some of the same parameters; by default it is the statement itself. `left` says
    what a larger argument still needs. Any bounds say where to look for a counterexample.
    """
    if function is None:
        return partial(theorem, invariant=invariant, left=left, **options)
    parameters = _parameters(function, (Sentence, SentenceSet, SentenceList, MeaningMap), True)
    invariant = invariant.function if isinstance(invariant, Claim) else invariant
    learners = [(name, kind) for name, kind in parameters.items() if _can_be_proved(kind)]
    kinds, name = list(parameters.values()), function.__name__
    if len(learners) > 1 or (
        learners and (MeaningMap not in kinds or kinds.count(SentenceList) > 1)
    ):
        raise InputError(
            f"{name} may have one learner, with a MeaningMap for it to learn "
            "and at most one SentenceList, which holds what it has heard"
        )
    if learners and SentenceList not in kinds:
        parameters["heard" if "heard" not in parameters else "heard_so_far"] = SentenceList
    if invariant is not None and not (
        learners
        and inspect.isfunction(invariant)
        and inspect.signature(invariant).parameters.keys() <= parameters.keys()
    ):
        raise InputError(
            f"the invariant of {name} must be a function of its learner and of some of its other "
            "parameters, under the same names"
        )
    searched = {name: kind for name, kind in parameters.items() if not _can_be_proved(kind)}
    induction = TheoremParts(learners[0] if learners else None, invariant, left)
    caller = after_the_text if learners else None
    return _noted(
        ClaimTest(function, name, searched, options, False, induction=induction, caller=caller)
    )


def _can_be_proved(kind: object) -> bool:
    return kind is Algorithm2Literal or (isinstance(kind, type) and issubclass(kind, BoundsLearner))


def _noted(made: Claim) -> Claim:
    defined.get({})[made] = outer_variables(made.function)
    return made


def _parameters(
    function: Predicate, kinds: Sequence[type], learners: bool = False
) -> dict[str, type]:
    if not inspect.isfunction(function):
        raise InputError(f"a claim is a function, not {function!r}; give bounds by keyword")
    hints = get_type_hints(function)
    parameters = inspect.signature(function).parameters
    for name, parameter in parameters.items():
        allowed = hints.get(name) in kinds or (learners and _can_be_proved(hints.get(name)))
        if not allowed or parameter.kind > parameter.POSITIONAL_OR_KEYWORD:
            names = ["Sentence" if kind is Sentence else kind.__name__ for kind in kinds]
            *others, last = [*names, "a subclass of BoundsLearner"] if learners else names
            raise InputError(
                f"{function.__name__} cannot range over {name!r}; make it a plain parameter "
                f"annotated with {', '.join(others)} or {last}"
            )
    return {name: hints[name] for name in parameters}
