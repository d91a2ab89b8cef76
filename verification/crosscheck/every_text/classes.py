"""The class of maps that fit a text, as a machine that reads one datum at a time.

Classes are listed by trying every meaning against the definition of fitting, so a proof over
every text rests on no solver, and on no inference that a learner might share.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import product
from math import prod

from lexground.formal.corpus import Datum
from lexground.formal.learners.protocol import present
from lexground.formal.lexicon import Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import EMPTY, Multiset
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
        self._extensions, self._completions = cache(self._extend), cache(self._complete)

    def _after(self, c: int) -> list[int]:
        """Return the class that each datum leads to from this one."""
        if c == EMPTY_CLASS:
            return [EMPTY_CLASS] * len(self._data)
        self._tick()
        following = []
        for extended in zip(*map(self._extensions, self._classes[c]), strict=True):
            members = frozenset[int]().union(*extended)
            following.append(self._class_numbers.setdefault(members, len(self._classes)))
            if following[-1] == len(self._classes):
                self._classes.append(members)
        return following

    def maps(self, c: int) -> list[MeaningMap]:
        return [self._maps[i] for i in sorted(self._classes[c])]

    def _answer(self, c: int) -> OracleAnswer:
        return OracleAnswer.listing(self.maps(c))

    def _extend(self, i: int) -> list[tuple[int, ...]]:
        """Return, for each datum, the maps that agree with map i, cover its morphemes and fit."""
        self._tick()
        h, extensions = self._maps[i], []
        for d, datum in enumerate(self._data):
            completions = self._completions(d, *map(h.get, datum.bag))
            extensions.append(tuple(self._amended(i, completions)))
        return extensions

    def _amended(self, i: int, completions: Sequence[dict[str, Multiset]]) -> Iterator[int]:
        for added in completions:
            if not added:
                yield i
                continue
            self._tick()
            mu = self._maps[i].amended(added)
            if not self._prior or self._prior.allows(mu):
                if mu not in self._map_numbers:
                    _require_room(len(self._maps))
                    self._map_numbers[mu] = len(self._maps)
                    self._maps.append(mu)
                yield self._map_numbers[mu]

    def _complete(self, d: int, *given: Multiset | None) -> list[dict[str, Multiset]]:
        """Return each way to fit datum d by giving meanings to the morphemes that have none."""
        datum = self._data[d]
        old = {w: m for w, m in zip(datum.bag, given, strict=True) if m is not None}
        new = [w for w in datum.bag if w not in old]
        most = present(datum) if new else EMPTY
        _require_room(prod(n + 1 for n in most.values()) ** len(new))
        counts = product(*(range(n + 1) for n in most.values()))
        parts = [Multiset(dict(zip(most, part, strict=True))) for part in counts]
        fitting = []
        for meanings in product(parts, repeat=len(new)):
            self._tick()
            added = dict(zip(new, meanings, strict=True))
            if datum.fits(MeaningMap(old | added)):
                fitting.append(added)
        return fitting


def _require_room(maps: int) -> None:
    if maps > _MOST_MAPS:
        raise Undecided("the data allow too many maps to list", Cause.MEMORY)
