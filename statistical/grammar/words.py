"""Which labels a word may speak, by how training used it and by how it is spelt."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches
from math import log

from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.model import NOVELTY
from lexground.statistical.grammar.spelling import (
    SHORTEST_STEM,
    Coinage,
    Likeness,
    Use,
    likeness,
    pieces,
)

# A word that was heard at most so often may also speak labels that it is only spelt like.
_RARE = 2
_MOST_LABELS_BY_SPELLING = 8
# A rare word of so many letters may stand for so many others, if they have this share of them.
_SHORTEST_WITH_KIN, _MOST_KIN, _KINSHIP = 5, 3, 0.7
_WEIGHT_OF_KINSHIP = 10.0
# What a word's letters say of its use counts as so many hearings of it.
_DOUBT = 0.5
# A word may also speak so many labels of its synonyms. The model charges for a new entry as well,
# which this weight offsets.
_MOST_RELATED, _WEIGHT_OF_RELATED = 3, 10.0


class Words:
    """The words of training, in lower case, and the category of each label that heads a phrase."""

    def __init__(self, counts: Counts) -> None:
        self.heard = counts.words()
        self.categories = {p.head.label: p.head.category for p in counts.phrases if p.head.label}
        self._tokens = self.heard.total() + 1
        self._cited = {word.casefold() for word, _ in counts.citations}
        self._labels: dict[str, Counter[str]] = defaultdict(Counter)
        self._speakers: dict[str, Counter[str]] = defaultdict(Counter)
        for word, label, count in sorted(counts.senses()):
            self._labels[word.casefold()][label] += count
            self._speakers[label][word.casefold()] += count
        self._as_marker = self.heard - Counter({w: z.total() for w, z in self._labels.items()})
        self._by_start: dict[str, list[str]] = defaultdict(list)
        for label in sorted({*self._speakers, *self.categories}):
            for start in {piece[:SHORTEST_STEM] for piece in pieces(label)}:
                self._by_start[start].append(label)
        entries = sorted(counts.entries())
        # The other forms of a word that is spelt like its label are found by their own spelling.
        self._inflected = {w.casefold() for w, z in entries if not likeness(w, z)}
        uses = [(w, z, len(self._speakers[z]) == 1) for w, z in entries]
        uses += [(word, "", False) for word in sorted(self._as_marker)]
        self._coinage = Coinage(
            [(w, z, self.categories[z]) for w, z in entries if z in self.categories],
            [use for use in uses if self._is_rare(use[0])],
        )

    def _is_rare(self, word: str) -> bool:
        return self.heard[word.casefold()] <= _RARE

    def surprise(self, word: str) -> float:
        """Return the cost of a word by its frequency alone, beside which any other is judged."""
        count = self.heard[word.casefold()] or NOVELTY * (len(self.heard) + 1) / 4
        return -log(count / self._tokens)

    def charge(self, word: str, label: str = "") -> float:
        """Return the cost of a word's speaking a known label, or none, by how seldom it does."""
        folded = word.casefold()
        if label:
            return self._charge(word, self._labels[folded][label], Use.KNOWN)
        return self._charge(word, self._as_marker[folded], Use.MARKER)

    def _charge(self, word: str, count: int, use: Use | tuple[str, str]) -> float:
        expected = _DOUBT * self._coinage.chance(word, use)
        return -log((count + expected) / (self.heard[word.casefold()] + _DOUBT))

    def share(self, word: str, label: str) -> float:
        """Return about how often a word speaks a label. Being spelt alike counts as once."""
        folded = word.casefold()
        alike = 1 if likeness(word, label) else 0
        return (self._labels[folded][label] + alike) / (self.heard[folded] + alike or 1)

    def senses(self, word: str) -> Iterator[tuple[str, str | None, float]]:
        """Yield each label that a word may speak, with its category if known, and the charge."""
        labels = known = list(self._labels[word.casefold()])
        if self._is_rare(word) or word.casefold() in self._cited:
            near = self._by_start.get("".join(pieces(word))[:SHORTEST_STEM], [])
            alike = sorted(near, key=lambda z: -likeness(word, z))[:_MOST_LABELS_BY_SPELLING]
            least = Likeness.PIECE if known else Likeness.START
            labels = known + [z for z in alike if z not in known and likeness(word, z) >= least]
        for label in labels:
            yield label, self.categories.get(label), self.charge(word, label)
        related = [pair for pair in self._related(word).most_common() if pair[0] not in labels]
        for label, chance in related[:_MOST_RELATED]:
            yield label, self.categories.get(label), -log(_WEIGHT_OF_RELATED * chance)
        if self._is_rare(word) and not known:
            for label, category, ending in self._coinage.labels(word):
                if label not in self.categories and label not in labels:
                    yield label, category, self._charge(word, 0, (category, ending))

    def _related(self, word: str) -> Counter[str]:
        """Return the chance of each label for a word that stands in for this one.

        So "highest" may mean most, if "greatest" has meant both that and highest.
        """
        folded = word.casefold()
        chances: dict[str, float] = defaultdict(float)
        for label, count in self._labels[folded].items():
            speakers = self._speakers[label]
            share = count / self.heard[folded] / speakers.total()
            for other, times in speakers.items():
                for own, uses in self._labels[other].items():
                    chances[own] += share * times * uses / self.heard[other]
        return Counter(chances)

    def kin(self, word: str) -> dict[str, float]:
        """Return the words of which one without a label seems another form, the nearest first.

        Each comes with the cost of standing for it, which is more if the word may coin a label.
        """
        folded = word.casefold()
        if not self._is_rare(word) or self._labels[folded] or len(word) < _SHORTEST_WITH_KIN:
            return {}
        least_alike = -log(self._coinage.chance(word, Use.KNOWN))
        close = get_close_matches(folded, self._inflected, _MOST_KIN, _KINSHIP)
        shared = {other: SequenceMatcher(None, other, folded).ratio() for other in close}
        return {w: least_alike - _WEIGHT_OF_KINSHIP * (s - _KINSHIP) for w, s in shared.items()}
