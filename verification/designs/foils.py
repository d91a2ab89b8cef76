"""The wrong choices in a test: objects serve about equally often, and favour no frequency.

A foil is tempting if it was shown with the word, the more so the more often, and if it is familiar.
A frequent word has met more objects, so foils that are dealt at random would make its test harder
than a rare word's, and hide an effect of frequency.
"""

from collections import Counter, defaultdict
from itertools import chain
from operator import add
from random import Random

import numpy as np

from lexground.runtime.arrays import Floats
from lexground.runtime.deadline import Deadline
from lexground.verification.designs.demands import Arrangement
from lexground.verification.designs.study import Deck, Study

_TRADES_A_FOIL = 60


class Hardness:
    """How tempting each object is as a foil for each word of a study."""

    def __init__(self, study: Study) -> None:
        shown = list(map(add, study.spoken, study.distractors))
        self._seen = Counter(chain.from_iterable(shown))
        self._usual = self._seen.total() / len(study.objects)
        self._met = defaultdict[int, Counter[int]](Counter)
        for words, objects in zip(study.spoken, shown, strict=True):
            for w in words:
                self._met[w].update(objects)
        heard = Counter(chain.from_iterable(study.spoken))
        frequencies = [heard[w] for w in range(len(study.words))]
        _, self.group, self.sizes = np.unique(frequencies, return_inverse=True, return_counts=True)

    def of(self, w: int, foil: int) -> Floats:
        met = self._met[w][foil]
        return np.array([met, met > 0, self._seen[foil] / self._usual])

    def totals(self, foils: Arrangement) -> Floats:
        """Return the sum of each measure over the foils of the words of each frequency."""
        totals = np.zeros((len(self.sizes), 3))
        for w, row in enumerate(foils):
            totals[self.group[w]] += sum(self.of(w, foil) for foil in row)
        return totals

    def imbalance(self, totals: Floats) -> float:
        """Return the variance between frequencies of a word's measures, added up."""
        gaps = totals / self.sizes[:, None] - totals.sum(axis=0) / self.sizes.sum()
        return float(self.sizes @ (gaps**2).sum(axis=1) / self.sizes.sum())


def foils_for(study: Study, choices: int, rng: Random, deadline: Deadline) -> Arrangement:
    """Deal each word its foils, and let words trade them while that evens out the frequencies."""
    deck, words = Deck(range(len(study.objects)), rng), range(len(study.words))
    dealt = {
        w: deck.deal(choices - 1, (w,)) for w in deadline.checking(rng.sample(words, len(words)))
    }
    foils, hardness = [dealt[w] for w in words], Hardness(study)
    if len(hardness.sizes) == 1 or choices == len(study.objects):
        return foils
    least = hardness.imbalance(totals := hardness.totals(foils))
    for _ in deadline.checking(range(_TRADES_A_FOIL * len(words) * (choices - 1))):
        if not (trade := any_trade(foils, rng)):
            continue
        (w, i), (v, j), changed = *trade, totals.copy()
        changed[hardness.group[w]] += hardness.of(w, foils[v][j]) - hardness.of(w, foils[w][i])
        changed[hardness.group[v]] += hardness.of(v, foils[w][i]) - hardness.of(v, foils[v][j])
        if (imbalance := hardness.imbalance(changed)) <= least:
            foils[w][i], foils[v][j] = foils[v][j], foils[w][i]
            totals, least = changed, imbalance
        # What is left is less than one foil's worth in a frequency.
        if least * len(words) * hardness.sizes.max() < 1 / 2:
            break
    return foils


def any_trade(foils: Arrangement, rng: Random) -> tuple[tuple[int, int], tuple[int, int]] | None:
    """Pick a foil of each of two words, by word and place, if the words can trade them."""
    w, v = rng.randrange(len(foils)), rng.randrange(len(foils))
    i, j = rng.randrange(len(foils[w])), rng.randrange(len(foils[v]))
    if foils[v][j] in (w, *foils[w]) or foils[w][i] in (v, *foils[v]):
        return None
    return (w, i), (v, j)
