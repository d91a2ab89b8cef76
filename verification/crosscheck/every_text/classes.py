"""The class of maps that fit a text, as a machine that reads one datum at a time.

Classes are listed by trying every meaning against the definition of fitting, so a proof over
every text rests on no solver, and on no inference that a learner might share.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from math import prod

from lexground.formal.corpus import Datum
from lexground.formal.learners.protocol import present
from lexground.formal.lexicon import Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.runtime.deadline import Cause, Undecided
from lexground.verification.crosscheck.properties import OracleAnswer

# The class with no map, and that of the empty text, whose one map says nothing.
EMPTY_CLASS, START = 0, 1

_MOST_MAPS = 200_000


class Classes:
    """Maps and classes are numbered as they are met, and data by their place in `data`."""

    def __init__(self, data: Sequence[Datum], prior: Prior, tick: Callable[[], None]) -> None:
        self._data, self._prior, self._tick = data, prior, tick
        self._maps = [MeaningMap({})]
        self._map_numbers = {self._maps[0]: 0}
        self._classes = [frozenset[int](), frozenset([0])]
        self._class_numbers = {members: c for c, members in enumerate(self._classes)}
        self.after, self.answer = cache(self._after), cache(self._answer)
        self._extensions = cache(self._extend)
        self._meaning = cache(lambda i, sentence: self._maps[i](sentence))

    def _after(self, c: int) -> list[int]:
        """Return the class that each datum leads to from this one."""
        following = []
        for d in range(len(self._data)):
            self._tick()
            members = frozenset(j for i in self._classes[c] for j in self._extensions(i, d))
            following.append(self._class_numbers.setdefault(members, len(self._classes)))
            if following[-1] == len(self._classes):
                self._classes.append(members)
        return following

    def _answer(self, c: int) -> OracleAnswer:
        return OracleAnswer.listing([self._maps[i] for i in sorted(self._classes[c])])

    def _extend(self, i: int, d: int) -> tuple[int, ...]:
        """Return the maps that agree with map i, cover the morphemes of datum d, and fit it."""
        h, datum = self._maps[i], self._data[d]
        new = [w for w in datum.bag if w not in h]
        if not new:
            fits = datum.fits(h) if datum.scene else datum.allows(self._meaning(i, datum.sentence))
            return (i,) if fits else ()
        most = present(datum)
        if len(self._maps) + prod(n + 1 for n in most.values()) ** len(new) > _MOST_MAPS:
            raise Undecided("the data allow too many maps to list", Cause.MEMORY)
        counts = product(*(range(n + 1) for n in most.values()))
        parts = [Multiset(dict(zip(most, part, strict=True))) for part in counts]
        fitting = []
        for meanings in product(parts, repeat=len(new)):
            self._tick()
            mu = h.amended(dict(zip(new, meanings, strict=True)))
            if datum.fits(mu) and (not self._prior or self._prior.allows(mu)):
                fitting.append(self._map_numbers.setdefault(mu, len(self._maps)))
                if fitting[-1] == len(self._maps):
                    self._maps.append(mu)
        return tuple(fitting)
