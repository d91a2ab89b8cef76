"""How well the words and the labels of a reading account for each other, wherever they stand.

A derivation ties a marker only to its own phrase, and a silent head to no word. This is IBM Model 1
(Brown et al. 1993), read in both directions.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexground.formal.terms import Term
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.spelling import likeness

_ROUNDS = 6
# Each word and each label has so much of a count to spare, which keeps the rare ones modest.
_SPARE = 0.3
_LEAST_COUNT = 0.01
_LEAST_CHANCE_OF_A_WORD, _LEAST_CHANCE_OF_A_LABEL, _CHANCE_IF_ALIKE = 1e-4, 1e-3, 0.5
# A label with this chance costs nothing. Else a term would lose only for having more labels.
_AMPLE_CHANCE = 0.3
_WEIGHT_OF_WORDS, _WEIGHT_OF_LABELS = 0.8, 0.5


@dataclass(frozen=True)
class Translation:
    """By word and then by label, how often the label brought the word. The empty label is none."""

    counts: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    def costs(self, tokens: Sequence[str], terms: Sequence[Term]) -> list[float]:
        """Return what each term costs for words that no label brings, and for the converse."""
        if not self.counts:
            return [0.0] * len(terms)
        words = Counter(token.casefold() for token in tokens)
        labels = {label for term in terms for label in term.labels}
        unheard = {label: self._unheard(label, words) for label in labels}
        return [
            _WEIGHT_OF_WORDS * sum(n * self._unmeant(word, term) for word, n in words.items())
            + _WEIGHT_OF_LABELS * sum(map(unheard.__getitem__, term.labels))
            for term in terms
        ]

    def _unmeant(self, word: str, term: Term) -> float:
        counts, labels = self.counts.get(word, {}), ("", *term.labels)
        chance = sum(counts[z] / self._by_label[z] for z in labels if z in counts) / len(labels)
        return -log(_LEAST_CHANCE_OF_A_WORD + chance)

    def _unheard(self, label: str, words: Mapping[str, int]) -> float:
        chance = max(
            self.counts.get(word, {}).get(label, 0) / self._by_word.get(word, _SPARE)
            + (_CHANCE_IF_ALIKE if likeness(word, label) else 0)
            for word in words
        )
        return -log(min((_LEAST_CHANCE_OF_A_LABEL + chance) / _AMPLE_CHANCE, 1))

    @cached_property
    def _by_word(self) -> dict[str, float]:
        return {word: _SPARE + sum(own.values()) for word, own in self.counts.items()}

    @cached_property
    def _by_label(self) -> dict[str, float]:
        totals: dict[str, float] = defaultdict(lambda: _SPARE)
        for own in self.counts.values():
            for label, count in own.items():
                totals[label] += count
        return totals


def learn_translation(lines: Sequence[TrainingLine]) -> Translation:
    """Share each token among the labels of its line, by EM."""
    entries: dict[tuple[str, str], int] = {}
    labels: dict[str, int] = {}
    tokens = [(word.casefold(), ("", *line.term.labels)) for line in lines for word in line.tokens]
    entry = np.fromiter(
        (entries.setdefault((word, z), len(entries)) for word, own in tokens for z in own), int
    )
    token = np.arange(len(tokens)).repeat([len(own) for _, own in tokens])
    label = np.fromiter((labels.setdefault(z, len(labels)) for _, z in entries), int)
    counts: NDArray[Any] = np.zeros(len(entries))
    chances = np.ones(len(entries))
    for _ in range(_ROUNDS):
        shares = chances[entry]
        counts = np.bincount(entry, shares / np.bincount(token, shares)[token])
        chances = counts / (np.bincount(label, counts)[label] + _SPARE)
    kept: dict[str, dict[str, float]] = defaultdict(dict)
    for (word, z), count in zip(entries, counts.tolist(), strict=True):
        if count >= _LEAST_COUNT:
            kept[word][z] = round(count, 2)
    return Translation(dict(kept))
