"""What must be shown for a theorem to hold at every size.

A theorem about a learner is proved by induction on its text. An invariant must hold at the start,
survive each datum, and give the statement. Each step also shows that no code raises an exception.
"""

from collections.abc import Mapping
from dataclasses import replace

from lexground.formal.meaning_map import MeaningMap
from lexground.verification.claims.claim import Claim
from lexground.verification.claims.induction import smt
from lexground.verification.claims.induction.learners import model_of
from lexground.verification.claims.induction.smt import TRUE, Binder, Formulas, Obligation, call
from lexground.verification.claims.induction.translate import formula_of
from lexground.verification.claims.induction.values import (
    Atom,
    MapValue,
    MeaningValue,
    Range,
    SentenceValue,
    SymbolicValue,
)
from lexground.verification.claims.things import Sentence, SentenceList

START = "the invariant holds before any datum"
STEP = "each datum keeps the invariant"
CONCLUSION = "the invariant gives the statement"
STATEMENT = "the statement is true"

_HEARD = (
    "(declare-fun heard (Sentence) Bool)",
    "(declare-fun known (Morpheme) Bool)",
    "(assert (forall ((w Morpheme))\n"
    "  (= (known w) (exists ((s Sentence)) (and (heard s) (> (copies s w) 0))))))",
    "(assert (forall ((s Sentence) (w Morpheme))\n"
    "  (=> (and (heard s) (> (copies s w) 0)) (known w))))",
)


def obligations(claim: Claim) -> list[Obligation]:
    """Return the steps of a theorem's proof, beyond the lemmas. It may raise `Untranslatable`."""
    assert claim.induction
    formulas, induction = Formulas(), claim.induction
    given: list[str] = []
    values: dict[str, SymbolicValue] = {}
    for place, (name, kind) in enumerate(claim.parameters.items()):
        # A user's name could be one of SMT-LIB's, or not be ASCII.
        term = f"the_{name}" if name.isascii() else f"the_{place}"
        if induction.learner and kind is SentenceList:
            values[name] = replace(_sentences("heard"), morphemes=lambda w: call("known", w))
        else:
            values[name] = _declared(formulas, term, kind, given)

    def proving(function: object, at: Mapping[str, SymbolicValue]) -> str:
        formula = formula_of(formulas, function, at)
        return smt.conjunction([formulas.requirements(), formula])

    if not induction.learner:
        case = _is_a_case(formulas, values)
        return [Obligation(STATEMENT, (*given, *case), proving(claim.function, values))]

    (learner, kind), text, mu = induction.learner, induction.text(claim), induction.language(claim)
    model, invariant = model_of(formulas, kind), induction.invariant or claim.function
    given += [*_HEARD, *model.declarations]
    nothing = Range("Sentence", lambda s: smt.FALSE, SentenceValue.named)
    start = proving(invariant, {**values, learner: model.start(), text: nothing})
    before = {**values, learner: model.before()}
    assumed = (*given, call("assert", proving(invariant, before)))

    datum: list[str] = []
    sentence = _declared(formulas, "sentence", Sentence, datum)
    meaning = values[mu].apply(formulas, sentence)
    assert isinstance(sentence, SentenceValue) and isinstance(meaning, MeaningValue)
    taught, definitions = model.after(sentence, meaning)
    longer = _sentences("heard", "sentence")
    step = proving(invariant, {**values, learner: taught, text: longer})
    steps = [
        Obligation(START, tuple(given), start),
        Obligation(STEP, (*assumed, *datum, *definitions), step),
    ]
    if induction.invariant:
        case = _is_a_case(formulas, values)
        steps.append(Obligation(CONCLUSION, (*assumed, *case), proving(claim.function, before)))
    return steps


def _declared(formulas: Formulas, term: str, kind: type, commands: list[str]) -> SymbolicValue:
    """Return any value of a kind, and add the commands that declare it."""
    if kind is MeaningMap:
        commands += [f"(declare-const {term} Map)", f"(assert (is_map {term}))"]
        return MapValue(lambda w: TRUE, term)
    if kind is Sentence:
        sentence = SentenceValue.named(term)
        commands += [f"(declare-const {term} Sentence)", call("assert", sentence.truth(formulas))]
        return sentence
    commands.append(f"(declare-fun {term} (Sentence) Bool)")
    return _sentences(term)


def _sentences(predicate: str, *also: str) -> Range:
    return Range("Sentence", lambda s: call(predicate, s), SentenceValue.named, also)


def _is_a_case(formulas: Formulas, values: Mapping[str, SymbolicValue]) -> list[str]:
    """Return what is so of every case: no set is empty, and each morpheme occurs in a sentence."""
    sets = [value for value in values.values() if isinstance(value, Range)]
    spoken = [
        *(value for value in values.values() if isinstance(value, SentenceValue)),
        *(value.attribute(formulas, "morphemes") for value in sets),
    ]
    facts = [value.truth(formulas) for value in sets]
    if spoken:
        w = formulas.variable("Morpheme")
        occurs = smt.disjunction(each.contains(formulas, Atom(w, "Morpheme")) for each in spoken)
        facts.append(Binder(((w, "Morpheme"),), TRUE).every(occurs))
    return [call("assert", fact) for fact in facts]
