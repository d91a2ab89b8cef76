"""All that a grammar keeps of its training corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lexground.statistical.grammar.rules import Attachment, Derivation, Kind, Phrase


@dataclass(frozen=True)
class Counts:
    """How often training used each phrase, and each head in each slot."""

    phrases: Counter[Phrase] = field(default_factory=Counter)
    links: Counter[Attachment] = field(default_factory=Counter)
    # By word and label: lines of one word and one label, which teach nothing of its use.
    citations: Counter[tuple[str, str]] = field(default_factory=Counter)

    @classmethod
    def of(cls, derivations: Iterable[Derivation], *, cite: bool = True) -> "Counts":
        """Count derivations. Without `cite`, a citation counts as a sentence."""
        counts = cls()
        for derivation in derivations:
            if cite and is_citation(derivation):
                counts.citations[derivation.phrases[1].word, derivation.phrases[1].head.label] += 1
            else:
                counts.phrases.update(derivation.phrases)
                counts.links.update(derivation.links())
        return counts

    def without(self, other: "Counts") -> "Counts":
        return Counts(
            self.phrases - other.phrases, self.links - other.links, self.citations - other.citations
        )

    def senses(self) -> Iterator[tuple[str, str, int]]:
        """Yield words with the labels that they speak, and how often. A pair may come again."""
        yield from ((p.word, p.head.label, count) for p, count in self.phrases.items() if p.word)
        yield from ((word, label, count) for (word, label), count in self.citations.items())

    def entries(self) -> set[tuple[str, str]]:
        """Return each word with each label that it speaks."""
        return {(word, label) for word, label, _ in self.senses()}

    def words(self) -> Counter[str]:
        """Return how often each word was heard, in lower case."""
        heard: Counter[str] = Counter()
        for word, _, count in self.senses():
            heard[word.casefold()] += count
        for phrase, count in self.phrases.items():
            for kind, name in phrase.parts:
                if kind is Kind.MARKER:
                    heard[name] += count
        return heard


def is_citation(derivation: Derivation) -> bool:
    phrases = derivation.phrases
    alone = len(phrases) == 2 and len(phrases[0].parts) == len(phrases[1].parts) == 1
    return alone and not phrases[1].head.constants
