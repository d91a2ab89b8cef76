"""A new learner, and a proof that it is sound at every size. Run: lexground prove claim_sound.py"""

from lexground.claims import BoundsLearner, MeaningMap, theorem


class Remainder(BoundsLearner):
    """A morpheme must supply what the others cannot, and cannot have what they need."""

    def update(self, w, sentence, meaning):
        others = sentence.without([w])
        least = (meaning - self.possible(others)) // sentence[w]
        most = (meaning - self.necessary(others)) // sentence[w]
        return self.necessary[w] | least, self.possible[w] & most


@theorem
def remainder_is_sound(learner: Remainder, mu: MeaningMap):
    return mu in learner.belief()
