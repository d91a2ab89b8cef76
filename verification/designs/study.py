"""A study in which each word names one object, and the oracle's word on what it teaches."""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count
from operator import add
from random import Random

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Prior
from lexground.formal.sequences import Sequences, ones
from lexground.runtime.arrays import starts_of
from lexground.runtime.deadline import Deadline
from lexground.solvers.system import Goal
from lexground.verification.designs.demands import Arrangement
from lexground.verification.designs.judge import decided


@dataclass(frozen=True)
class Study:
    """Word j names object j. Trial t has the words `spoken[t]`, their objects and `distractors[t]`.

    Any further objects have no name. The learner takes `prior` for granted, and so has the words of
    `known` already. With `scene`, it does not know that every object shown is named.
    If it has `foils` for each word's test, they and the order of the trials are part of the design.
    """

    words: tuple[str, ...]
    objects: tuple[str, ...]
    spoken: Arrangement
    distractors: Arrangement
    prior: Prior
    known: frozenset[int]
    scene: bool
    foils: Arrangement | None = None

    def corpus(self, trials: slice = slice(None)) -> Corpus:
        """Return some trials as data, each word in the place of its object."""
        spoken = self.spoken[trials]
        shown = list(map(add, spoken, self.distractors[trials]))
        rows = np.arange(len(spoken) + 1)
        sentences, meanings = _packed(self.words, spoken), _packed(self.objects, shown)
        return Corpus(sentences, meanings, rows, rows[1:], self.scene)

    def followed_by(self, spoken: Arrangement, distractors: Arrangement) -> "Study":
        return replace(
            self, spoken=self.spoken + spoken, distractors=self.distractors + distractors
        )

    def cut_after(self, trials: int) -> "Study":
        return replace(self, spoken=self.spoken[:trials], distractors=self.distractors[:trials])

    def teaches(self, deadline: Deadline, trials: int | None = None) -> bool:
        """Say whether just one map fits the first so many trials. May raise `Undecided`."""
        prefix = self.corpus(slice(trials))
        return decided(prefix, self.prior, Goal.UNIQUENESS, deadline).count == 1

    def taught_at(self, deadline: Deadline) -> int:
        """Return the first trial after which every word is fixed, as all are after the last."""
        teaches, last = partial(self.teaches, deadline), len(self.spoken)
        first = self._separated_at()
        if first == last or teaches(first):
            return first
        return bisect_left(range(last), True, first + 1, key=teaches)

    def _separated_at(self) -> int:
        """Return the first trial by which the unknown words have all been heard, and apart.

        Until then two of them could trade their objects.
        """
        labels = dict.fromkeys(set(range(len(self.words))) - self.known, 0)
        fresh, sizes = count(1), Counter({0: len(labels) + 1})
        for trial, row in enumerate(self.spoken, 1):
            split: dict[int, int] = {}
            for w in labels.keys() & row:
                old = labels[w]
                labels[w] = split.setdefault(old, next(fresh))
                sizes[labels[w]] += 1
                sizes[old] -= 1
                if not sizes[old]:
                    del sizes[old]
            if len(sizes) > len(labels):
                return trial
        return len(self.spoken)


def _packed(symbols: tuple[str, ...], rows: Arrangement) -> Sequences:
    """Return the rows over the symbols that they use, in order of first sight, as a file has."""
    codes = np.fromiter(chain.from_iterable(rows), np.int64)
    starts = starts_of(np.fromiter(map(len, rows), np.int64))
    used = [symbols[code] for code in dict.fromkeys(codes.tolist())]
    return Sequences(symbols, starts, codes, ones(len(codes))).over(used)


class Deck:
    """Deals numbers at random but evenly, as from a pack that is reshuffled when it runs out."""

    def __init__(self, cards: Sequence[int], rng: Random) -> None:
        self._cards, self._rng, self._left = cards, rng, deque[int]()

    def deal(self, number: int, without: Container[int] = ()) -> list[int]:
        """Return so many different cards, or all that there are. Those passed over stay on top."""
        hand, passed, refilled = dict[int, None](), list[int](), False
        while len(hand) < number and (self._left or not refilled):
            if not self._left:
                self._left.extend(self._rng.sample(self._cards, len(self._cards)))
                refilled = True
            card = self._left.popleft()
            if card in without or card in hand:
                passed.append(card)
            else:
                hand[card] = None
        # A card that is always passed over must not pile up.
        self._left.extendleft(reversed(dict.fromkeys(passed)))
        return list(hand)

    def put_back(self, card: int) -> None:
        self._left.appendleft(card)
