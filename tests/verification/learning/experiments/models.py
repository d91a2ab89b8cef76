import math
from collections import Counter, defaultdict
from typing import ClassVar

from lexground import Belief


class Power:
    """The best power lies above this range."""

    ranges: ClassVar = {"power": (0, 1)}

    def __init__(self, power=0.5):
        self.power, self.counts = power, defaultdict(Counter)

    def observe(self, datum):
        for word in datum.sentence:
            self.counts[word].update(datum.meaning)

    def strength(self, count):
        return count**self.power

    def belief(self):
        return Belief.graded(
            {w: {o: self.strength(n) for o, n in row.items()} for w, row in self.counts.items()}
        )


class Wide(Power):
    ranges: ClassVar = {"power": (0, 8)}


class Unused(Power):
    """`spare` changes nothing."""

    ranges: ClassVar = {"power": (0, 8), "spare": (0, 1)}

    def __init__(self, power=0.5, spare=0.5):
        super().__init__(power)


class NanCorner(Wide):
    """Undefined in a corner of its range, far from the best fit."""

    def strength(self, count):
        return float("nan") if self.power > 7 else count**self.power


class Overflow(Power):
    ranges: ClassVar = {"power": (0, 1000)}

    def strength(self, count):
        return math.exp(self.power * count)
