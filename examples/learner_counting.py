"""A learner that keeps every map that fits, but overlooks its 500th datum."""

from lexground import Belief, MeaningMap
from lexground.claims import hypotheses, joins


class Counting:
    def __init__(self):
        self.maps, self.heard = [MeaningMap({})], 0

    def observe(self, datum):
        self.heard += 1
        if self.heard != 500:
            self.maps = list(joins(self.maps, list(hypotheses(datum))))

    def belief(self):
        return Belief.maps(self.maps)
