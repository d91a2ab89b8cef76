"""What all the words of a sentence together say of its term, which no one phrase can see.

For each common feature of terms there is a logistic regression on the words, their pairs and runs
of their letters. These rescore the grammar's readings, as in a product of experts (Hinton 2002).
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit

from lexground.formal.terms import Term
from lexground.runtime.deadline import Deadline
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.translation import Translation, learn_translation

_MOST_CUES, _MOST_FEATURES, _MOST_LINES = 2500, 300, 5000
_STEPS, _RATE, _PENALTY = 40, 0.5, 0.3
_LEAST_WEIGHT = 0.1
# A run of so many letters is a cue, which inflected forms and compounds share.
_RUN = 5

_Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Cues:
    """The terms of training, and by cue and then by feature, the change in its log odds."""

    terms: Counter[Term] = field(default_factory=Counter)
    weights: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    translation: Translation = field(default_factory=Translation)

    def supports(self, words: Sequence[str], terms: Sequence[Term]) -> list[float]:
        """Return how much likelier the words make each term, as log odds."""
        shifts, columns = self._shifts(words).tolist(), self._columns
        return [sum(shifts[columns[f]] for f in _features(t) if f in columns) for t in terms]

    def surprise(self, words: Sequence[str], term: Term) -> float:
        """Return the cost, by the regressions, of the features that a term has and lacks."""
        odds = self._shifts(words) + self._known[2]
        odds[[self._columns[f] for f in _features(term) if f in self._columns]] *= -1
        return float(np.logaddexp(0, odds).sum())

    def recalled(self, words: Sequence[str], most: int) -> list[Term]:
        """Return the terms of training that the regressions find likeliest for these words."""
        terms, features, usual = self._known
        odds = features @ (self._shifts(words) + usual)
        return [terms[at] for at in np.argsort(-odds, kind="stable")[:most]]

    def _shifts(self, words: Sequence[str]) -> _Floats:
        rows = [self._rows[cue] for cue in _cues(words) if cue in self._rows]
        return sum(rows, np.zeros(len(self._columns)))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {f: at for at, f in enumerate(sorted(set().union(*self.weights.values())))}

    @cached_property
    def _rows(self) -> dict[str, _Floats]:
        rows = {cue: np.zeros(len(self._columns)) for cue in self.weights}
        for cue, weights in self.weights.items():
            rows[cue][[self._columns[f] for f in weights]] = list(weights.values())
        return rows

    @cached_property
    def _known(self) -> tuple[list[Term], csr_array, _Floats]:
        terms = sorted(self.terms)
        features = _matrix([_features(term) for term in terms], self._columns)
        counts = np.array([self.terms[term] for term in terms])
        return terms, features, _log_odds(features.T @ counts, counts.sum())


def learn_cues(lines: Sequence[TrainingLine], deadline: Deadline) -> Cues:
    """Fit all the regressions at once, by AdaGrad with a penalty on squared weights."""
    terms = Counter(line.term._replace(copies=()) for line in lines)
    lines = lines[:: len(lines) // _MOST_LINES + 1]
    heard, meant = [_cues(x.tokens) for x in lines], [_features(x.term) for x in lines]
    cues, features = _commonest(heard, _MOST_CUES), _commonest(meant, _MOST_FEATURES)
    x, y = _matrix(heard, cues), _matrix(meant, features).toarray()
    usual = _log_odds(y.sum(axis=0), len(lines)).astype(np.float32)
    weights = np.zeros((len(cues), len(features)), np.float32)
    squares = np.full_like(weights, 0.1)
    for _ in range(_STEPS):
        deadline.check()
        slope = x.T @ (expit(x @ weights + usual) - y) + _PENALTY * weights
        squares += slope**2
        weights -= _RATE * slope / np.sqrt(squares)
    names = list(features)
    kept = (
        {names[at]: round(float(row[at]), 2) for at in np.flatnonzero(abs(row) > _LEAST_WEIGHT)}
        for row in weights
    )
    return Cues(terms, dict(zip(cues, kept, strict=True)), learn_translation(lines))


def _log_odds(counts: _Floats, total: int) -> _Floats:
    return np.log((counts + 1) / (total - counts + 1))


def _cues(tokens: Sequence[str]) -> list[str]:
    words = [token.casefold() for token in tokens]
    runs = [f"{word[at : at + _RUN]} …" for word in words for at in range(len(word) - _RUN + 1)]
    return sorted({"", *words, *runs, *map(" ".join, pairwise(["", *words, ""]))})


def _features(term: Term) -> list[str]:
    """Return each label, once for each time that it comes, and each label with its head's."""
    labels, _, parents, roles, _ = term
    counted = [f"{label} {n}" for label, count in Counter(labels).items() for n in range(count)]
    below = zip(labels[1:], parents[1:], roles[1:], strict=True)
    return sorted({*counted, *(f"{labels[parent]} {role} {z}" for z, parent, role in below)})


def _commonest(rows: Iterable[Iterable[str]], most: int) -> dict[str, int]:
    """Number the commonest names that come more than once."""
    counted = Counter(name for row in rows for name in row).most_common(most)
    return {name: at for at, (name, count) in enumerate(counted) if count > 1}


def _matrix(rows: Sequence[Iterable[str]], columns: Mapping[str, int]) -> csr_array:
    cells = [(at, columns[name]) for at, row in enumerate(rows) for name in row if name in columns]
    places = tuple(np.array(cells, dtype=np.int64).reshape(-1, 2).T)
    return csr_array((np.ones(len(cells), np.float32), places), shape=(len(rows), len(columns)))
