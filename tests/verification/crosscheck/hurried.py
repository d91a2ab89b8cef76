"""Unsound learners as a hurried user writes them. Each keeps its fault out of `state()`.

All are Algorithm 1 until something that they remember, in one way or another, makes them slip.
"""

import itertools
import logging
import random
import sys
import time
from collections import Counter, defaultdict, deque
from dataclasses import astuple, dataclass, field
from functools import cache, cached_property, partial

import numpy as np

from lexground import Belief, Multiset


class Base:
    def __init__(self):
        self.P = {}

    def observe(self, datum):
        for w in datum.sentence:
            self.P[w] = self.P.get(w, datum.meaning) & datum.meaning
        if self.slips(datum):
            self.P = dict.fromkeys(self.P, Multiset())

    def slips(self, datum):
        return False

    def belief(self):
        return Belief.bounds(self.P)

    def state(self):
        return frozenset(self.P.items())


class Fades(Base):
    """A word that has not been heard for long is set to nothing, where it should be deleted."""

    def __init__(self, retention=0.9):
        super().__init__()
        self.trace, self.retention = {}, retention

    def slips(self, datum):
        self.trace = {w: t * self.retention for w, t in self.trace.items()}
        self.trace |= dict.fromkeys(datum.sentence, 1.0)
        self.P |= {w: Multiset() for w, t in self.trace.items() if t < 0.01}


class CountsWords(Base):
    def __init__(self):
        super().__init__()
        self.heard = Counter()

    def slips(self, datum):
        self.heard.update(datum.sentence)
        return max(self.heard.values()) > 40


class KeepsAWindow(Base):
    def __init__(self):
        super().__init__()
        self.recent = deque(maxlen=4)

    def slips(self, datum):
        self.recent.append(datum)
        return self.recent.count(datum) == 4


class NestsItsCounts(Base):
    def __init__(self):
        super().__init__()
        self.pairs = defaultdict(lambda: defaultdict(int))

    def slips(self, datum):
        for z in datum.meaning:
            self.pairs[datum.sentence[0]][z] += 1
        return any(n > 25 for row in self.pairs.values() for n in row.values())


class OverflowsAnArray(Base):
    def __init__(self):
        super().__init__()
        self.tally = np.ones(2, np.uint8)

    def slips(self, datum):
        self.tally += 1
        return not self.tally.all()


@dataclass(slots=True)
class Clock:
    ticks: int = 0


class HasAHelperWithSlots(Base):
    def __init__(self):
        super().__init__()
        self.clock = Clock()

    def slips(self, datum):
        self.clock.ticks += 1
        return self.clock.ticks == 30


class CountsInAClosure(Base):
    def __init__(self):
        super().__init__()
        heard = 0

        def slips(datum):
            nonlocal heard
            heard += 1
            return heard == 30

        self.slips = slips


class CountsInAPartial(Base):
    def __init__(self):
        super().__init__()
        self.note = partial(list.append, [])

    def slips(self, datum):
        self.note(None)
        return len(self.note.args[0]) == 30


class CountsOnItsClass(Base):
    heard = 0

    def slips(self, datum):
        type(self).heard += 1
        return self.heard % 30 == 0


HEARD = 0


class CountsInAGlobal(Base):
    def slips(self, datum):
        global HEARD
        HEARD += 1
        return HEARD % 30 == 0


class HasAMutableDefault(Base):
    def slips(self, datum, log=[]):  # noqa: B006
        log.append(None)
        return len(log) % 30 == 0


def tick():
    tick.count = getattr(tick, "count", 0) + 1
    return tick.count


class CountsOnAFunction(Base):
    def slips(self, datum):
        return tick() % 30 == 0


class SharesItsLexicon(Base):
    """The first instance is sound, and the second starts from what the first one learnt."""

    P = {}  # noqa: RUF012

    def __init__(self):
        pass


class CountsWithAnIterator(Base):
    def __init__(self):
        super().__init__()
        self.steps = itertools.count()

    def slips(self, datum):
        return next(self.steps) == 5000


class LapsesAtRandom(Base):
    def slips(self, datum):
        return random.random() < 1e-9


class LapsesByANewGenerator(Base):
    def slips(self, datum):
        return np.random.default_rng().random() < 1e-9


class IsBornCareless(Base):
    def __init__(self):
        super().__init__()
        self.careless = random.Random().random() < 1e-9

    def slips(self, datum):
        return self.careless


class Tires(Base):
    started = time.time()

    def slips(self, datum):
        return time.time() > self.started + 10**6


class ImportsItsClock(Base):
    def slips(self, datum):
        import datetime

        return datetime.date.today().year > 2999


class CountsOnALibrary(Base):
    def slips(self, datum):
        sys.hurried_count = getattr(sys, "hurried_count", 0) + 1
        return sys.hurried_count == 10**7


@cache
def notebook(word):
    return []


class WritesToACachedList(Base):
    def slips(self, datum):
        notebook(datum.sentence[0]).append(None)
        return len(notebook(datum.sentence[0])) == 10**7


class HashesItsWords(Base):
    def slips(self, datum):
        return len({hash(w) % 10**6 for w in self.P}) < len(self.P)


class DropsItsOldestWord(Base):
    """Its state, as a set of pairs, has lost the order that this depends on."""

    def slips(self, datum):
        return list(self.P) == ["b", "a"] and datum.sentence == ("b",) and self.P["a"].size > 1


@dataclass
class AliasesItsRows:
    """Words that are first heard together share one row, which looks just like two equal rows."""

    rows: dict = field(default_factory=dict)

    def observe(self, datum):
        row = dict(datum.meaning)
        for w in datum.sentence:
            for z, n in self.rows.setdefault(w, row).items():
                self.rows[w][z] = min(n, datum.meaning[z])

    def belief(self):
        return Belief.bounds(self.rows)


class PrunesWhenAsked(Base):
    def belief(self):
        believed = super().belief()
        self.P = dict.fromkeys(self.P, Multiset())
        return believed


class KeepsItsFirstBelief(Base):
    """It believes for ever what it believed when it was first asked, if that was anything."""

    @cached_property
    def first(self):
        return Belief.bounds(self.P, self.P)

    def belief(self):
        return self.first if len(self.P) > 1 else super().belief()


class TellsTimeByTheLine(Base):
    def slips(self, datum):
        return datum.line > 40


class ComparesByIdentity(Base):
    """Equal data from a file are two objects, where those of an alphabet are one."""

    last = None

    def slips(self, datum):
        again, self.last = datum == self.last and datum is not self.last, datum
        return again


class ForgetsItsSeed(Base):
    def __init__(self, seed):
        super().__init__()

    def slips(self, datum):
        return random.Random().getrandbits(30) == 0


class CountsCacheHits(Base):
    size = staticmethod(cache(len))

    def slips(self, datum):
        return self.size(datum.sentence) + self.size.cache_info().hits > 10**9


class CountsOnItsLogger(Base):
    log = logging.getLogger("counting")

    def slips(self, datum):
        self.log.heard = getattr(self.log, "heard", 0) + 1
        return self.log.heard > 30


class UnpacksItsDatum(Base):
    def slips(self, datum):
        _, _, line, _ = astuple(datum)
        return line > 40


class MarksItsData(Base):
    def slips(self, datum):
        vars(datum)["heard"] = vars(datum).get("heard", 0) + 1
        return datum.heard > 10**6


REFUTED = [
    partial(Fades, 0.5),
    CountsWords,
    KeepsAWindow,
    NestsItsCounts,
    OverflowsAnArray,
    HasAHelperWithSlots,
    CountsInAClosure,
    CountsInAPartial,
    CountsOnItsClass,
    CountsInAGlobal,
    HasAMutableDefault,
    CountsOnAFunction,
    CountsOnItsLogger,
    DropsItsOldestWord,
    AliasesItsRows,
    PrunesWhenAsked,
    KeepsItsFirstBelief,
]
# Each with the name that the verdict must give.
UNDECIDED = {
    SharesItsLexicon: "P",
    CountsWithAnIterator: "steps",
    LapsesAtRandom: "random",
    LapsesByANewGenerator: "default_rng",
    IsBornCareless: "random.Random",
    Tires: "time",
    ImportsItsClock: "datetime",
    CountsOnALibrary: "sys",
    WritesToACachedList: "notebook",
    HashesItsWords: "hash",
    TellsTimeByTheLine: "a datum's line",
    UnpacksItsDatum: "astuple",
    MarksItsData: "heard",
    ComparesByIdentity: "`is`",
    ForgetsItsSeed: "outside the constructor",
    CountsCacheHits: "a cache's statistics",
}
