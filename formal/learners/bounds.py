"""Learners that are given by one rule, which narrows what a morpheme must and may mean."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from lexground.formal.corpus import Datum
from lexground.formal.learners.protocol import Belief
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import EMPTY, Multiset
from lexground.runtime.errors import InputError


class BoundsTable(MeaningMap):
    """A map that its learner changes in place, so that a datum costs no more than its length."""

    __slots__ = ()

    def assign(self, meanings: Mapping[str, Multiset]) -> None:
        self._meanings.update(meanings)


class BoundsLearner(ABC):
    """A learner that keeps, for each morpheme heard, what is `necessary` and what is `possible`.

    A subclass writes `update`. The same method runs on corpora and is proved by `@theorem`.

    >>> class Intersect(BoundsLearner):
    ...     def update(self, w, sentence, meaning):
    ...         return self.necessary[w], self.possible[w] & meaning
    >>> learner = Intersect()
    >>> learner.observe(Datum(("dog", "s"), (Multiset("DOG PL"),)))
    >>> learner.observe(Datum(("dog",), (Multiset("DOG"),)))
    >>> print(learner.possible)
    dog -> {DOG}; s -> {DOG, PL}
    """

    def __init__(self) -> None:
        self.necessary, self.possible = BoundsTable({}), BoundsTable({})

    @abstractmethod
    def update(self, w: str, sentence: Multiset, meaning: Multiset) -> tuple[Multiset, Multiset]:
        """Return what is necessary and what is possible for one morpheme of a sentence.

        Every morpheme of the sentence is updated from the same old bounds. One that is new starts
        with nothing necessary, and with the sentence's whole meaning possible.
        """

    def observe(self, datum: Datum) -> None:
        if datum.scene:
            raise InputError("a BoundsLearner needs each sentence's own meaning, and not a scene")
        sentence, meaning = datum.bag, datum.meaning
        new = [w for w in sentence if w not in self.possible]
        self.necessary.assign(dict.fromkeys(new, EMPTY))
        self.possible.assign(dict.fromkeys(new, meaning))
        bounds = {w: _checked(self.update(w, sentence, meaning)) for w in sentence}
        self.necessary.assign({w: least for w, (least, _) in bounds.items()})
        self.possible.assign({w: most for w, (_, most) in bounds.items()})

    def belief(self) -> Belief:
        return Belief.bounds(self.possible, self.necessary)


def _checked(bounds: object) -> tuple[Multiset, Multiset]:
    match bounds:
        case (least, most) if isinstance(least, Multiset) and isinstance(most, Multiset):
            return least, most
    raise TypeError("update() must return two Multisets: what is necessary, and what is possible")
