"""What is demanded of a learner on one text, given the oracle's answers. It calls no solver."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import islice, permutations
from operator import and_, or_
from random import Random
from typing import NamedTuple

from lexground.formal.corpus import Datum
from lexground.formal.learners.protocol import Belief, Learner, belief_of
from lexground.formal.lexicon import Entry, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import EMPTY, Multiset
from lexground.runtime.errors import InputError
from lexground.verification.crosscheck.failure import CRASH, raising
from lexground.verification.crosscheck.sandbox import Pulse
from lexground.verification.crosscheck.wording import spell_entry
from lexground.verification.learning.lookup import Recipe

# The learner refuses all data with several candidates, which it may.
DECLINED = "declined"

MAPS_COMPARED = 64
# A learner is not convergent once this many repetitions of a text bring it no closer.
REPETITIONS = 20
# A learner that guesses may build up its strengths in small steps.
REPETITIONS_OF_GUESSERS = 500

_UNCERTAIN = Datum(("a",), (EMPTY, Multiset("X")), 1)


class OracleAnswer(NamedTuple):
    """The oracle on one prefix: its first maps, whether they are all, and tight bounds."""

    maps: tuple[MeaningMap, ...]
    complete: bool
    lexicon: Mapping[str, Entry]

    @classmethod
    def listing(cls, maps: Sequence[MeaningMap]) -> "OracleAnswer":
        """Return the answer for a class whose maps are all known."""
        options = {w: {mu[w] for mu in maps} for w in (maps[0] if maps else ())}
        lexicon = {w: Entry(reduce(and_, ms), reduce(or_, ms)) for w, ms in options.items()}
        return cls(tuple(maps), True, lexicon)

    def fixed(self) -> dict[str, Multiset]:
        return {w: entry.possible for w, entry in self.lexicon.items() if entry.fixed}


class Examination(NamedTuple):
    """A text, the oracle's answers by length of prefix, and the properties to test.

    If `curious`, the learner is asked for its belief even where there is no answer to compare.
    """

    text: Sequence[Datum]
    answers: Mapping[int, OracleAnswer]
    properties: tuple[str, ...]
    seed: int
    curious: bool = False


class Fault(NamedTuple):
    """A property that fails on the prefix of this length."""

    property: str
    length: int
    reason: str


class _Declined(Exception):
    pass


def faults(recipe: Recipe, pulse: Pulse, case: Examination) -> dict[str, Fault]:
    """Return the first fault of each kind that a learner has on a text."""
    found = {}
    try:
        for fault in _faults(recipe, pulse, case):
            found[fault.property] = fault
    except _Declined:
        found[DECLINED] = Fault(DECLINED, 0, "")
    except (Exception, SystemExit) as error:
        found[CRASH] = Fault(CRASH, len(case.text), raising(error))
    return found


def guesses(recipe: Recipe, pulse: Pulse, scene: bool) -> bool:
    """Say whether the learner's belief is a guess, once it has heard one plain datum."""
    # A learner that crashes here does so on the first texts too, and is reported there.
    with suppress(Exception, SystemExit):
        plain = Datum(("a",), (Multiset("X"),), 1, scene)
        return _taught(recipe(), pulse, (plain,)).guessing
    return False


def _faults(recipe: Recipe, pulse: Pulse, case: Examination) -> Iterator[Fault]:
    text, wanted, learner = case.text, set(case.properties), recipe(case.seed)
    heard: dict[str, None] = {}
    open_data: dict[Datum, None] = {}
    compared: tuple[object, object] = None, None
    for length, datum in enumerate(text, 1):
        heard |= dict.fromkeys(datum.sentence)
        _observe(recipe, learner, datum)
        pulse()
        open_data[datum] = None
        answer = case.answers.get(length)
        # Where no map fits, any belief is sound.
        if answer and not answer.maps and "exact" not in wanted and length < len(text):
            answer = None
        if answer or case.curious:
            belief = belief_of(learner)
        # Most data of a long text change neither the belief nor the answer.
        if not answer or (belief is compared[0] and answer is compared[1]):
            continue
        compared = belief, answer
        unsound = wanted & {"sound", "exact"} and dropped(belief, answer)
        fixed = answer.fixed()
        open_data = {d: None for d in open_data if not d.bag.keys() <= fixed.keys()}
        fitting = partial(fits, fixed, open_data, recipe.prior)
        inexact = "exact" in wanted and (unsound or kept(belief, answer, heard, fitting))
        for name, reason in (("sound", unsound), ("exact", inexact)):
            if reason and name in wanted:
                wanted.remove(name)
                yield Fault(name, length, str(reason))
    if "order-independent" in wanted and (reason := _order(recipe, pulse, case, belief)):
        yield Fault("order-independent", len(text), reason)
    if "convergent" in wanted and (reason := _convergence(learner, pulse, case, belief.guessing)):
        yield Fault("convergent", len(text), reason)


def _observe(recipe: Recipe, learner: Learner, datum: Datum) -> None:
    """Teach one datum. A refusal is excused only if the simplest uncertain datum gets one too."""
    try:
        learner.observe(datum)
    except InputError:
        if len(datum.meanings) > 1:
            try:
                recipe().observe(_UNCERTAIN)
            except InputError as error:
                raise _Declined from error
        raise


def _taught(learner: Learner, pulse: Pulse, text: Iterable[Datum]) -> Belief:
    for datum in text:
        learner.observe(datum)
        pulse()
    return belief_of(learner)


def dropped(belief: Belief, answer: OracleAnswer) -> str | None:
    """Say how the belief lacks a map that fits, if it does."""
    for mu in answer.maps:
        if mu not in belief:
            return f"drops a map that fits: {mu}"
    for w, true in answer.lexicon.items():
        if w in belief.entries and not _within(true, belief.entries[w]):
            return f"drops a map that fits: {_contrast(w, belief, true)}"
    return None


def kept(
    belief: Belief,
    answer: OracleAnswer,
    heard: Collection[str],
    judge: Callable[[MeaningMap], bool] = lambda mu: False,
) -> str | None:
    """Say how the belief holds a map that does not fit, if it does.

    `judge` says whether a map fits that an incomplete answer does not list.
    """
    fitting, seen = set(answer.maps), set()
    for h in belief:
        if silent := [w for w in heard if w not in h]:
            return f"lets {silent[0]} mean anything"
        mu = h if len(h) == len(heard) else MeaningMap({w: h[w] for w in heard})
        if mu not in fitting and (answer.complete or not judge(mu)):
            return f"keeps a map that does not fit: {mu}"
        seen.add(mu)
        if len(seen) > len(fitting):
            break
    for w, true in answer.lexicon.items() if belief.tight else ():
        if w not in belief.entries:
            return f"lets {w} mean anything"
        if not _within(belief.entries[w], true):
            return f"keeps a map that does not fit: {_contrast(w, belief, true)}"
    return None


def unlearned(belief: Belief, meanings: Mapping[str, Multiset]) -> list[str]:
    """Return the morphemes that the belief does not conjecture to have these meanings.

    A learner that guesses has no way to say "nothing" but to make no guess.
    """
    silence = EMPTY if belief.guessing else None
    return [w for w, meaning in meanings.items() if belief.conjecture.get(w, silence) != meaning]


def fits(
    fixed: Mapping[str, Multiset], open_data: Iterable[Datum], prior: Prior, mu: MeaningMap
) -> bool:
    """Say whether μ fits a consistent prefix, given its data that have a morpheme not `fixed`."""
    return (
        all(mu[w] == meaning for w, meaning in fixed.items())
        and all(datum.fits(mu) for datum in open_data)
        and (not prior or prior.allows(mu))
    )


def _contrast(w: str, belief: Belief, true: Entry) -> str:
    return f"it gives {w} {spell_entry(belief.entries[w])}, and logic {spell_entry(true)}"


def _within(inner: Entry, outer: Entry) -> bool:
    return inner == outer or (
        outer.necessary <= inner.necessary and inner.possible <= outer.possible
    )


def _order(recipe: Recipe, pulse: Pulse, case: Examination, belief: Belief) -> str | None:
    """Compare the last belief with that on other orders: all of up to three data, or else two."""
    places = range(len(case.text))
    if len(places) <= 3:
        orders = list(permutations(places))[1:]
    else:
        orders = [tuple(reversed(places)), tuple(Random(case.seed).sample(places, len(places)))]
    for order in orders:
        other = _taught(recipe(case.seed), pulse, (case.text[i] for i in order))
        if difference := _difference(belief, other):
            which = ", ".join(str(i + 1) for i in order) if len(order) <= 8 else "of a shuffle"
            return f"{difference} after the same data in the order {which}"
    return None


def _difference(belief: Belief, other: Belief) -> str | None:
    if not (belief.tight and other.tight):
        return None
    if belief.empty != other.empty:
        return "has no map left" if other.empty else "has no map left, but has one"
    for w in {**belief.entries, **other.entries}:
        first, second = belief.entries.get(w), other.entries.get(w)
        if first != second:
            return f"gives {w} {spell_entry(first)}, but {spell_entry(second)}"
    for one, another in ((belief, other), (other, belief)):
        for mu in islice(one, MAPS_COMPARED):
            if mu not in another:
                return f"{'keeps' if one is other else 'drops'} the map {mu} only"
    return None


def _convergence(learner: Learner, pulse: Pulse, case: Examination, guessing: bool) -> str | None:
    """Repeat the text until the conjecture is right twice running on all that the text fixes."""
    fixed = case.answers[len(case.text)].fixed()
    allowed = REPETITIONS_OF_GUESSERS if guessing else REPETITIONS
    fewest, stalled, settled = len(fixed) + 1, 0, 0
    while fixed and settled < 2:
        missing = unlearned(_taught(learner, pulse, case.text), fixed)
        settled = 0 if missing else settled + 1
        fewest, stalled = (len(missing), 0) if len(missing) < fewest else (fewest, stalled + 1)
        if missing and stalled >= allowed:
            w = missing[0]
            return f"has not settled on {w} -> {fixed[w]} after {allowed} more repetitions"
    return None
