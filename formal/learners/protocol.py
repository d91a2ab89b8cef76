"""What a learner is: it observes one datum at a time, and reports what it believes."""

import math
import reprlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from itertools import chain
from numbers import Real
from operator import and_, or_
from random import Random
from typing import Any, Protocol

from lexground.formal.corpus import Datum
from lexground.formal.lexicon import Entry
from lexground.formal.meaning_map import BagLike, MeaningMap
from lexground.formal.multiset import EMPTY, Multiset
from lexground.runtime.errors import InputError

Meanings = Mapping[str, BagLike]
Strengths = Mapping[str, Mapping[str, float]]


class Learner(Protocol):
    """Any class with these two methods.

    A constructor that takes `seed` is given one. If it takes `assume`, it is given the set of the
    run's assumptions, and if it takes `known`, the `Lexicon` of the meanings known beforehand.
    A class attribute `ranges = {"name": (least, most)}` lists the parameters that may be fitted.
    """

    def observe(self, datum: Datum) -> None:
        """Take in the next datum of the text."""

    def belief(self) -> "Belief":
        """Report what is believed now, without changing it."""


class Belief(ABC):
    """The meaning maps that a learner has not ruled out.

    It is a snapshot, which later data do not change. A morpheme that it does not mention may
    mean anything.
    """

    @staticmethod
    def maps(hypotheses: Iterable[Meanings]) -> "Belief":
        """Believe that one of these maps is true. None at all is a contradiction."""
        return _Listed(tuple(dict.fromkeys(MeaningMap(_counted(h)) for h in hypotheses)))

    @staticmethod
    def guess(meanings: Meanings) -> "Belief":
        """Believe in one map."""
        return _Guessed(MeaningMap(_counted(meanings)))

    @staticmethod
    def bounds(possible: Meanings, necessary: Meanings | None = None) -> "Belief":
        """Believe that each morpheme means all that is necessary, and only what is possible.

        A learner that keeps no `necessary` conjectures all that is possible, as Algorithm 1 does.
        """
        most, least = _counted(possible), _counted(necessary or {})
        if not all(meaning <= most[w] for w, meaning in least.items() if w in most):
            return Belief.maps([])
        return _Between(least, most, greedy=necessary is None)

    @staticmethod
    def graded(strengths: Strengths, guess: Meanings | None = None) -> "Belief":
        """Believe that each morpheme goes with each sememe to some degree, a number from 0 up.

        The conjecture is `guess`. Without one, it is each morpheme's strongest sememe, unless
        several tie.

        >>> print(Belief.graded({"dog": {"DOG": 0.9, "CAT": 0.1}}).conjecture["dog"])
        {DOG}
        """
        positive = {w: _positive(w, row) for w, row in strengths.items()}
        return Graded(_counted(_strongest(positive) if guess is None else guess), lambda: positive)

    @property
    @abstractmethod
    def entries(self) -> Mapping[str, Entry]:
        """The least and greatest count of each sememe in each morpheme; none if `empty`."""

    @abstractmethod
    def __iter__(self) -> Iterator[MeaningMap]:
        """Yield each map once, lazily."""

    @abstractmethod
    def __contains__(self, mu: MeaningMap) -> bool:
        """Say whether μ is kept, judging by the morphemes on which both are defined."""

    @abstractmethod
    def draw(self, rng: Random) -> MeaningMap:
        """Return a map to speak by, which agrees with `conjecture`. There is none if `empty`."""

    @property
    def empty(self) -> bool:
        """Whether every map is ruled out."""
        return next(iter(self), None) is None

    @property
    def tight(self) -> bool:
        """Whether `entries` and `empty` are exact; if not, they err towards keeping too much."""
        return True

    @property
    def guessing(self) -> bool:
        """Whether this is a best guess, which makes no claim to keep every map that fits."""
        return False

    @cached_property
    def conjecture(self) -> Mapping[str, Multiset]:
        """The meaning of each morpheme that the learner would commit to."""
        return {w: entry.possible for w, entry in self.entries.items() if entry.fixed}

    @cached_property
    def strengths(self) -> Strengths:
        """How strongly each morpheme goes with each sememe; pairs with no evidence are left out.

        Unless the belief is graded, every sememe that is still possible has strength 1.
        """
        return {w: dict.fromkeys(entry.possible, 1.0) for w, entry in self.entries.items()}

    def entry(self, morpheme: str) -> Entry | None:
        """Return one morpheme's entry, if it has one."""
        return self.entries.get(morpheme)

    def conjectured(self, morpheme: str) -> Multiset | None:
        """Return one morpheme's meaning in the conjecture, if it has one."""
        return self.conjecture.get(morpheme)

    def changed_since(self, earlier: "Belief") -> set[str]:
        """Return some morphemes, among them all whose entry or conjecture is not as it was."""
        return {*self.entries, *self.conjecture, *earlier.entries, *earlier.conjecture}

    def strength(self, morpheme: str, sememe: str) -> float:
        """Return how strongly one morpheme goes with one sememe."""
        return float(self.strengths.get(morpheme, {}).get(sememe, 0))

    def choice(self, morpheme: str, choices: Sequence[str]) -> list[float]:
        """Return the chance of picking each of `choices` as the morpheme's referent.

        This is Luce's rule: in proportion to strength, and evenly if no choice has any.
        """
        weights = [self.strength(morpheme, z) for z in choices]
        total = sum(weights)
        return [weight / total if total else 1 / len(choices) for weight in weights]


class _Listed(Belief):
    def __init__(self, hypotheses: tuple[MeaningMap, ...]) -> None:
        self._hypotheses = hypotheses

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        first = self._hypotheses[0] if self._hypotheses else ()
        meanings = {w: {h.get(w) for h in self._hypotheses} for w in first}
        return {
            w: Entry(reduce(and_, options), reduce(or_, options))  # type: ignore[arg-type]
            for w, options in meanings.items()
            if None not in options
        }

    @cached_property
    def _lookup(self) -> frozenset[MeaningMap]:
        return frozenset(self._hypotheses)

    def __iter__(self) -> Iterator[MeaningMap]:
        return iter(self._hypotheses)

    def __contains__(self, mu: MeaningMap) -> bool:
        return mu in self._lookup or any(consistent(h, mu) for h in self._hypotheses)

    def draw(self, rng: Random) -> MeaningMap:
        return rng.choice(self._hypotheses)


class _Guessed(_Listed):
    def __init__(self, guess: MeaningMap) -> None:
        super().__init__((guess,))

    @property
    def guessing(self) -> bool:
        return True

    @cached_property
    def conjecture(self) -> Mapping[str, Multiset]:
        return dict(self._hypotheses[0].items())


class Graded(_Guessed):
    """A guess, with strengths that are worked out only if they are asked for.

    In a test, a sememe that a morpheme's strengths leave out has that morpheme's `background`.
    """

    def __init__(
        self,
        guess: Meanings,
        strengths: Callable[[], Strengths],
        background: Callable[[str], float] = lambda _: 0.0,
    ) -> None:
        super().__init__(MeaningMap(guess))
        self._strengths, self._background = strengths, background

    @cached_property
    def strengths(self) -> Strengths:
        return self._strengths()

    def strength(self, morpheme: str, sememe: str) -> float:
        row = self.strengths.get(morpheme, {})
        return row[sememe] if sememe in row else self._background(morpheme)


class Bounded(Belief):
    """Every map within some entries."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self._entries = entries

    @property
    def empty(self) -> bool:
        return False

    @property
    def entries(self) -> Mapping[str, Entry]:
        return self._entries

    def changed_since(self, earlier: Belief) -> set[str]:
        if type(earlier) is not Bounded:
            return super().changed_since(earlier)
        return replaced(earlier.entries, self.entries)

    def __iter__(self) -> Iterator[MeaningMap]:
        entries = self.entries
        counts = {w: dict(entry.necessary) for w, entry in entries.items()}
        wheels = [(w, z) for w, entry in entries.items() for z in entry.possible - entry.necessary]
        while True:
            yield MeaningMap(counts)
            for w, z in wheels:
                if counts[w].get(z, 0) < entries[w].possible[z]:
                    counts[w][z] = counts[w].get(z, 0) + 1
                    break
                counts[w][z] = entries[w].necessary[z]
            else:
                return

    def __contains__(self, mu: MeaningMap) -> bool:
        return all(e.necessary <= mu[w] <= e.possible for w, e in self.entries.items() if w in mu)

    def draw(self, rng: Random) -> MeaningMap:
        drawn = {
            w: {z: rng.randint(entry.necessary[z], most) for z, most in entry.possible.items()}
            for w, entry in self.entries.items()
        }
        return MeaningMap({**drawn, **self.conjecture})


class _Between(Bounded):
    """Bounds whose entries are made only when asked for. If `greedy`, it conjectures the most."""

    def __init__(
        self, least: Mapping[str, Multiset], most: Mapping[str, Multiset], *, greedy: bool
    ) -> None:
        self._least, self._most, self._greedy = least, most, greedy

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        return {w: Entry(self._least.get(w, EMPTY), meaning) for w, meaning in self._most.items()}

    @cached_property
    def conjecture(self) -> Mapping[str, Multiset]:
        if self._greedy:
            return self._most
        return {w: most for w, most in self._most.items() if most == self._least.get(w, EMPTY)}

    def entry(self, morpheme: str) -> Entry | None:
        if morpheme not in self._most:
            return None
        return Entry(self._least.get(morpheme, EMPTY), self._most[morpheme])

    def changed_since(self, earlier: Belief) -> set[str]:
        if not isinstance(earlier, _Between) or earlier._greedy != self._greedy:
            return super().changed_since(earlier)
        return replaced(earlier._least, self._least) | replaced(earlier._most, self._most)


def replaced(before: Mapping[str, object], after: Mapping[str, object]) -> set[str]:
    """Return the morphemes that do not have the very same object in both."""
    return {w for w, value in after.items() if value is not before.get(w)} | before.keys() - after


def smoothed(
    guess: Meanings, scores: Strengths, mass: Mapping[str, float], smoothing: float
) -> Belief:
    """Return the graded belief in which P(z | w) = (score + smoothing) / the mass of w."""
    return Graded(
        guess,
        lambda: {w: {z: (s + smoothing) / mass[w] for z, s in scores[w].items()} for w in scores},
        lambda w: smoothing / mass[w] if scores.get(w) else 0.0,
    )


def _counted(meanings: Meanings) -> dict[str, Multiset]:
    """Return a copy of a learner's map, if each count in it is a whole number."""
    copy: dict[str, Any] = dict(meanings.items())
    # A long text asks for many beliefs, so the usual case is checked without a loop in Python.
    if {*map(type, copy.values())} <= {Multiset}:
        counts = chain.from_iterable(map(dict.values, copy.values()))
        if {*map(type, counts)} <= {int}:
            return copy
    for w, meaning in meanings.items():
        if isinstance(meaning, Mapping) and not all(
            type(n) is int and n > 0 for n in meaning.values()
        ):
            for z, n in meaning.items():
                if not (isinstance(n, Real) and 0 <= float(n) < math.inf and n % 1 == 0):
                    raise InputError(
                        f"the learner's belief gives {w!r} {n} copies of {z!r}; counts are whole "
                        "numbers, 0 or more, and strengths go in Belief.graded"
                    )
            copy[w] = {z: int(n) for z, n in meaning.items()}
    return dict(MeaningMap(copy).items())


def _positive(w: str, row: Mapping[str, float]) -> dict[str, float]:
    """Return those of a morpheme's strengths that are above 0."""
    try:
        if all(0 <= strength < math.inf for strength in row.values()):
            return {z: float(strength) for z, strength in row.items() if strength}
    except (AttributeError, TypeError, ValueError):
        pass
    raise InputError(
        f"the learner's strengths for {w!r} are {reprlib.repr(row)}; "
        "Belief.graded takes {morpheme: {sememe: a finite number, 0 or more}}"
    )


def _strongest(strengths: Strengths) -> Meanings:
    guess = {}
    for w, row in strengths.items():
        most = max(row.values(), default=0)
        # Sums that are equal on paper may differ in their last digits.
        best = [z for z, strength in row.items() if math.isclose(strength, most)]
        if len(best) == 1:
            guess[w] = best
    return guess


def belief_of(learner: Learner) -> Belief:
    """Ask a user's learner for its belief, and check that it gives one."""
    belief = learner.belief()
    if not isinstance(belief, Belief):
        raise TypeError(
            f"belief() returned a {type(belief).__name__}; "
            "return Belief.maps(…), Belief.bounds(…), Belief.guess(…) or Belief.graded(…)"
        )
    return belief


def present(datum: Datum) -> Multiset:
    """Return the union of a datum's candidate meanings."""
    return reduce(or_, datum.meanings)


def consistent(h: Mapping[str, Multiset], g: Mapping[str, Multiset]) -> bool:
    """Say whether h R g: two partial hypotheses agree wherever both are defined."""
    return all(h[w] == g[w] for w in g if w in h)
