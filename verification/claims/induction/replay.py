"""A theorem, and each step of its induction, as claims that run on plain values.

A search of these finds a counterexample or, failing that, a case that shows why a step fails.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from lexground.formal.learners.bounds import BoundsLearner
from lexground.formal.meaning_map import MeaningMap
from lexground.verification.claims.claim import Claim, Predicate, Unmet
from lexground.verification.claims.induction.obligations import CONCLUSION, START, STEP
from lexground.verification.claims.things import Sentence, SentenceList, Text

# Parameters that no function can have, so that they clash with none of the user's.
_NECESSARY, _POSSIBLE, _NEXT = "learner.necessary", "learner.possible", "next sentence"


class _Moment:
    """A theorem's arguments by name, with a learner that can be taught."""

    def __init__(self, claim: Claim, arguments: Sequence[Any]) -> None:
        assert claim.induction and claim.induction.learner
        self.values = dict(zip(claim.parameters, arguments, strict=True))
        name, kind = claim.induction.learner
        self.learner = self.values[name] = kind()
        self._text, self._mu = (
            claim.induction.text(claim),
            self.values[claim.induction.language(claim)],
        )
        self.invariant = claim.induction.invariant or claim.function

    @property
    def heard(self) -> SentenceList:
        return self.values[self._text]  # type: ignore[no-any-return]

    def teach(self, earlier: Sequence[Sentence], sentences: Sequence[Sentence]) -> "_Moment":
        """Teach some sentences to a learner that has heard the earlier ones."""
        for datum in Text.of(sentences, self._mu):
            self.learner.observe(datum)
        self.values[self._text] = SentenceList([*earlier, *sentences])
        return self

    def suppose(self) -> "_Moment":
        """Put the learner in the case's own state. It is no case unless the invariant holds."""
        heard = self.heard.morphemes
        for table, name in (
            (self.learner.necessary, _NECESSARY),
            (self.learner.possible, _POSSIBLE),
        ):
            if any(meaning for w, meaning in self.values[name].items() if w not in heard):
                raise Unmet
            table.assign({w: self.values[name][w] for w in heard})
        if not self.satisfies(self.invariant):
            raise Unmet
        return self

    def call(self, function: Predicate) -> object:
        names = function.__code__.co_varnames[: function.__code__.co_argcount]
        return function(*map(self.values.__getitem__, names))

    def satisfies(self, function: Predicate) -> object:
        """Return a predicate's value, which is true if one of its premises is false."""
        try:
            return self.call(function)
        except Unmet:
            return True


def after_the_text(claim: Claim, arguments: Sequence[Any]) -> object:
    moment = _Moment(claim, arguments)
    return moment.teach((), moment.heard).call(claim.function)


def _at_the_start(claim: Claim, arguments: Sequence[Any]) -> object:
    moment = _Moment(claim, arguments)
    return moment.teach((), ()).satisfies(moment.invariant)


def _invariant_after_the_text(claim: Claim, arguments: Sequence[Any]) -> object:
    moment = _Moment(claim, arguments)
    return moment.teach((), moment.heard).satisfies(moment.invariant)


def _one_step(claim: Claim, arguments: Sequence[Any]) -> object:
    moment = _Moment(claim, arguments).suppose()
    return moment.teach(moment.heard, [moment.values[_NEXT]]).satisfies(moment.invariant)


def _conclusion(claim: Claim, arguments: Sequence[Any]) -> object:
    return _Moment(claim, arguments).suppose().call(claim.function)


def explanations(claim: Claim, step: str) -> Iterator[tuple[str, Claim, set[str]]]:
    """Yield why a step may fail, a claim whose refutation shows it, and its unused parameters."""
    assert claim.induction
    if not claim.induction.learner:
        return
    if step == START:
        yield (
            "it is false of a new learner",
            replace(claim, caller=_at_the_start),
            {claim.induction.text(claim)},
        )
    if step == STEP and claim.induction.invariant:
        yield "it is false after this text", replace(claim, caller=_invariant_after_the_text), set()
    if not issubclass(claim.induction.learner[1], BoundsLearner):
        return
    state = {**claim.parameters, _NECESSARY: MeaningMap, _POSSIBLE: MeaningMap}
    advice = "so strengthen the invariant if the learner never reaches this state"
    if step == STEP:
        one_step = replace(claim, parameters={**state, _NEXT: Sentence}, caller=_one_step)
        yield f"it holds here and fails after the next sentence, {advice}", one_step, set()
    if step == CONCLUSION:
        conclusion = replace(claim, parameters=state, caller=_conclusion)
        yield f"it holds here and the statement does not, {advice}", conclusion, set()
