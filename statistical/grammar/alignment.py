"""Which word speaks which label, if word order is left out of the model.

Each node of a term is silent or speaks one token, and every other token is a marker. The rates are
estimated by EM, with belief propagation for the matchings of each line (Bayati, Shah & Sharma
2008). A line's own counts are left out of its rates, so that no rare label collects stray words.
"""

from collections import Counter
from collections.abc import Container, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexground.formal.terms import BOUND, PLACEHOLDER
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.spelling import Likeness, likeness, pieces

_Floats = NDArray[Any]

_ROUNDS = 12
# Fewer rounds will do once no chance changes by this much.
_SETTLED = 0.01
_MESSAGES_PER_ROUND = 2
_MOST_PAIRS = 10_000_000
# A pairing that is less likely than this is never tried.
LEAST_CHANCE = 0.05
# A word that predicts a label only in part is doubted by this power.
_CAUTION = 1.5
# And by up to this much more if the label's arguments foretell it, so that it needs no word.
_CAUTION_IF_FORETOLD = 8.0
_SHARE_OF_REPEATS_SPOKEN = 0.3
# The odds, before it is read, that a line's term is the meaning of its sentence.
_ODDS_OF_A_GOOD_LINE = 1000


class Pairing(NamedTuple):
    """The chance that a token, counted from 0, speaks the label of a node."""

    chance: float
    node: int
    token: int


def align(
    lines: Sequence[TrainingLine], silent: Container[str], deadline: Deadline
) -> list[list[Pairing] | None]:
    """Return each line's likely pairings, or None if its term seems to be another sentence's.

    No word speaks a placeholder, a bound variable or one of the `silent` labels.
    """
    pairs = _Pairs(lines, silent)
    chances, good = pairs.first_guess(), np.ones(len(lines), bool)
    to_node = np.ones(len(chances))
    for finished in range(_ROUNDS):
        deadline.check()
        odds, unpaired = pairs.odds(chances, good)
        for _ in range(_MESSAGES_PER_ROUND):
            offers = odds * to_node
            to_token = 1 / (1 + np.maximum(pairs.by_node(offers)[pairs.node] - offers, 0))
            offers = odds * to_token
            total = pairs.by_token(offers)
            to_node = 1 / (1 + np.maximum(total[pairs.token] - offers, 0))
        before, chances = chances, offers / (1 + total[pairs.token])
        if 2 * finished >= _ROUNDS:
            paired = np.bincount(pairs.line, chances * np.log(odds / (chances + 1e-9)), len(lines))
            was_good, good = good, unpaired + paired > -np.log(_ODDS_OF_A_GOOD_LINE)
            if (good == was_good).all() and abs(chances - before).max() < _SETTLED:
                break
    # Which of two nodes with one label a token speaks is for word order to say.
    chances = np.bincount(pairs.first_alike, chances, len(chances))[pairs.first_alike]
    found: list[list[Pairing]] = [[] for _ in lines]
    kept = np.flatnonzero(chances > LEAST_CHANCE)
    line = pairs.line[kept]
    columns = (
        chances[kept].round(6),
        pairs.node[kept] - pairs.first_node[line],
        pairs.token[kept] - pairs.first_token[line],
    )
    for row, pairing in zip(
        line.tolist(), map(Pairing, *(c.tolist() for c in columns)), strict=True
    ):
        found[row].append(pairing)
    return [pairings if is_good else None for pairings, is_good in zip(found, good, strict=True)]


class _Pairs:
    """Every pair of a token and a node of one line, as arrays. An entry is a word with a label."""

    def __init__(self, lines: Sequence[TrainingLine], silent: Container[str]) -> None:
        words: dict[str, int] = {}
        labels: dict[str, int] = {}
        self._word = np.array([words.setdefault(w, len(words)) for x in lines for w in x.tokens])
        self._label = np.array(
            [labels.setdefault(z, len(labels)) for line in lines for z in line.term.labels]
        )
        tokens = np.array([len(line.tokens) for line in lines])
        nodes = np.array([len(line.term.labels) for line in lines])
        sizes, rows = tokens * nodes, np.arange(len(lines))
        if sizes.sum() > _MOST_PAIRS:
            raise Undecided(Cause.MEMORY.advice, Cause.MEMORY)
        self.first_token, self.first_node = tokens.cumsum() - tokens, nodes.cumsum() - nodes
        self._line_of_token, self._line_of_node = rows.repeat(tokens), rows.repeat(nodes)
        self.line = rows.repeat(sizes)
        within = np.arange(len(self.line)) - (sizes.cumsum() - sizes)[self.line]
        self.token = self.first_token[self.line] + within // nodes[self.line]
        self.node = self.first_node[self.line] + within % nodes[self.line]
        first = np.array(
            [x.term.labels.index(z) - n for x in lines for n, z in enumerate(x.term.labels)]
        )
        # The same token's pair with the first node of that label.
        self.first_alike = np.arange(len(self.line)) + first[self.node]
        self._is_first = first == 0
        entries, self._entry = np.unique(
            self._word[self.token] * len(labels) + self._label[self.node], return_inverse=True
        )
        self._word_of, self._label_of = np.divmod(entries, len(labels))
        spelt, named = list(words), list(labels)
        self._likeness = np.array(
            [
                likeness(spelt[w], named[z])
                for w, z in zip(self._word_of.tolist(), self._label_of.tolist(), strict=True)
            ]
        )
        self._is_punctuation = np.array([not pieces(word) for word in spelt])
        speakable = np.array(
            [z != PLACEHOLDER and not z.startswith(BOUND) and z not in silent for z in named]
        )
        # A repeated leaf is a copy, unless its word is repeated too.
        is_leaf = np.array(
            [
                x.term.parents[n + 1 : n + 2] != (n,)
                for x in lines
                for n in range(len(x.term.labels))
            ]
        )
        _, word_in_line, times = np.unique(
            self._line_of_token * len(words) + self._word, return_inverse=True, return_counts=True
        )
        may_be_own = (self._is_first | ~is_leaf)[self.node] | (times[word_in_line] > 1)[self.token]
        self._possible = speakable[self._label][self.node] & may_be_own
        self._frequency = np.bincount(self._word) / len(self._word)
        self._support = self._evidence(_foretold(lines, named))

    def by_token(self, values: _Floats) -> _Floats:
        return np.bincount(self.token, values, len(self._word))

    def by_node(self, values: _Floats) -> _Floats:
        return np.bincount(self.node, values, len(self._label))

    def _evidence(self, foretold: _Floats) -> _Floats:
        """Return how far each entry's word predicts its label (Allan's ΔP), or is spelt like it.

        Without this, a label that nearly every line has would take any common word.
        """
        usually = np.bincount(self._label, self._is_first)[self._label_of] / len(self.first_node)
        together = np.bincount(self._entry, self._is_first[self.node])
        with_word = together / (np.bincount(self._word)[self._word_of] + 0.2)
        predicted = (with_word - usually) / (1.1 - usually)
        common = np.bincount(self._word)[self._word_of] / (len(self.first_node) + 20)
        caution = _CAUTION + np.minimum(common, 0.15)
        caution += _CAUTION_IF_FORETOLD * (foretold[self._label_of] > 0.85)
        return np.asarray(predicted.clip(0.01) ** caution * (1.05 - usually) ** 2 + self._likeness)

    def first_guess(self) -> _Floats:
        """Share each token among the nodes by the evidence alone."""
        # Where a question word and the question mark fit alike, the word speaks the label.
        weight = self._support**2 / (1 + 9 * self._is_punctuation[self._word_of])
        weights = weight[self._entry] * (self._possible & self._is_first[self.node])
        rivals = np.maximum(self.by_token(weights)[self.token], self.by_node(weights)[self.node])
        return np.asarray(weights / (rivals + 0.1))

    def odds(self, chances: _Floats, good: _Floats) -> tuple[_Floats, _Floats]:
        """Return the odds of each pair against a silent node and a marker, given the other lines.

        With them comes the log odds of each line, if none of it is paired, against random words.
        """
        own = chances * good[self.line]
        at_token = self.by_token(own)
        # A repeated node may be a copy, and then says nothing of how its label is spoken.
        own *= self._is_first[self.node]
        at_node = self.by_node(own)
        present = (good[self._line_of_node] & self._is_first).astype(float)
        heard = good[self._line_of_token]
        spoken = np.bincount(self._label, at_node)[self._label] - at_node
        uses = np.bincount(self._label, present)
        usually = (np.bincount(self._label, at_node) + 0.5) / (uses + 1)
        rate = (spoken + usually.mean()) / (uses[self._label] - present + 1)
        rate = (rate * np.where(self._is_first, 1, _SHARE_OF_REPEATS_SPOKEN)).clip(1e-4, 1 - 1e-4)
        unused = np.maximum(heard - at_token, 0)
        marked = np.bincount(self._word, unused)
        new_marker = (np.minimum(marked, 1).sum() + 1) / 4 / len(marked)
        # A Poisson rate for each marker, in proportion to the length of the line.
        marker = (np.maximum(marked[self._word] - unused, 0) + new_marker) / (heard.sum() + 1)
        entries = np.bincount(self._entry, own)
        alike = np.bincount(self._likeness, np.minimum(entries, 1), len(Likeness))
        shares = alike / (alike.sum() + 1)
        shares[Likeness.NONE] = 0
        prior = shares[self._likeness] + self._frequency[self._word_of] * (1 - shares.sum())
        others = np.maximum(entries[self._entry] - own[self.first_alike], 0)
        word = (others + prior[self._entry]) / (spoken[self.node] + 1)
        odds = (rate / (1 - rate))[self.node] * (self._possible + 1e-12) * word / marker[self.token]
        odds *= np.minimum(self._support, 1)[self._entry]
        unpaired = np.bincount(self._line_of_node, np.log(1 - rate), len(good))
        unpaired += np.bincount(
            self._line_of_token, np.log(marker / self._frequency[self._word]), len(good)
        )
        return odds, unpaired


def _foretold(lines: Sequence[TrainingLine], labels: Sequence[str]) -> _Floats:
    """Return how surely, by the other lines, each label's first argument has it for a head."""
    terms = [line.term for line in lines]
    uses = Counter(label for term in terms for label in term.labels)
    pairs = Counter(
        (t.labels[node - 1], t.labels[node])
        for t in terms
        for node in range(1, len(t.labels))
        if t.parents[node] == node - 1
    )
    sums = dict.fromkeys(labels, 0.0)
    for (label, argument), count in pairs.items():
        sums[label] += count * (count - 1) / uses[argument]
    return np.array([sums[label] / uses[label] for label in labels])
