"""The things that a claim ranges over, beside meaning maps."""

from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from itertools import islice, permutations
from typing import Self

from lexground.formal.corpus import Corpus, Datum
from lexground.formal.meaning_map import BagLike, MeaningMap
from lexground.formal.multiset import Multiset

# The model ignores word order, so a sentence is a bag of morphemes.
Sentence = Multiset


class _Sentences(Iterable[Sentence]):
    @cached_property
    def morphemes(self) -> tuple[str, ...]:
        """The morphemes that occur."""
        return tuple(sorted(set().union(*self)))

    @property
    def corpus(self) -> Corpus:
        """The same sentences, for `lexground.check` and the other commands."""
        return Corpus.from_sentences(self)


class SentenceList(tuple[Sentence, ...], _Sentences):
    """Sentences in an order of presentation, in which one may come again."""

    def __new__(cls, sentences: Iterable[BagLike] = ()) -> Self:
        return super().__new__(cls, map(_bag, sentences))

    def __contains__(self, sentence: object) -> bool:
        return super().__contains__(Multiset(sentence) if isinstance(sentence, str) else sentence)

    def __str__(self) -> str:
        return ", ".join(map(_spell, self))


class SentenceSet(Set[Sentence], _Sentences):
    """The paper's S: different sentences, in no order.

    A claim that goes through its set is judged in every order. `sorted()` gives just one.

    >>> S = SentenceSet(["a b", "b a", "a"])
    >>> len(S), "a" in S, S.morphemes, str(S.sorted())
    (2, True, ('a', 'b'), 'a, a b')
    """

    # Whether something has gone through the set, and so may depend on its order.
    order_seen = False
    _order_counts = _in_order = False

    def __init__(self, sentences: Iterable[BagLike] = ()) -> None:
        # Comparing, unlike hashing, leaves symbolic counts open.
        self._sentences: list[Sentence] = []
        for sentence in map(_bag, sentences):
            if sentence not in self._sentences:
                self._sentences.append(sentence)

    @classmethod
    def of_distinct(
        cls, sentences: list[Sentence], morphemes: tuple[str, ...] | None, in_order: bool = False
    ) -> Self:
        """Wrap sentences that are known to differ and, if given, to use just these morphemes."""
        self = cls.__new__(cls)
        self._sentences, self._in_order = sentences, in_order
        if morphemes:
            self.morphemes = morphemes
        return self

    @cached_property
    def morphemes(self) -> tuple[str, ...]:
        """The morphemes that occur."""
        return tuple(sorted(set().union(*self._sentences)))

    def sorted(self) -> SentenceList:
        """Return the sentences in one fixed order: the shortest first, and then by their names."""
        listed = self._sentences if self._in_order else sorted(self._sentences, key=_shortest_first)
        return tuple.__new__(SentenceList, listed)

    def other_orders(self) -> Iterator["SentenceSet"]:
        """Yield the set in each other order. No two hash alike, lest a cache confuse them."""
        for order in islice(permutations(self._sentences), 1, None):
            other = self.of_distinct(list(order), self.morphemes)
            other._order_counts = True
            yield other

    def __iter__(self) -> Iterator[Sentence]:
        self.order_seen = True
        return iter(self._sentences)

    def __len__(self) -> int:
        return len(self._sentences)

    def __contains__(self, sentence: object) -> bool:
        return (Multiset(sentence) if isinstance(sentence, str) else sentence) in self._sentences

    def __getstate__(self) -> dict[str, object]:
        # A copy may be gone through in its place.
        self.order_seen = True
        return vars(self)

    def __hash__(self) -> int:
        # A cache may answer with what came of going through it in an earlier case.
        self.order_seen = True
        return hash((tuple if self._order_counts else frozenset)(self._sentences))

    def __repr__(self) -> str:
        return f"SentenceSet({list(map(_spell, self))})"

    def __str__(self) -> str:
        return "{" + ", ".join(map(_spell, self)) + "}"

    def tolist(self) -> list[dict[str, int]]:
        """Return each sentence's counts."""
        return list(map(dict, self))


class Text(tuple[Datum, ...]):
    """Data in an order of presentation. No map need fit them."""

    @classmethod
    def of(cls, sentences: Iterable[BagLike], mu: MeaningMap) -> Self:
        """Return the text that pairs each sentence with what μ says it means."""
        return cls(datum(s, mu(s)) for s in map(_bag, sentences))

    @property
    def sentences(self) -> SentenceList:
        return SentenceList(d.bag for d in self)

    @property
    def corpus(self) -> Corpus:
        """The same data, for `lexground.solve` and the other commands."""
        return Corpus.from_data(self)

    def __str__(self) -> str:
        return "; ".join(
            f"{_spell(d.bag)} -> {'part of ' if d.scene else ''}{' | '.join(map(str, d.meanings))}"
            for d in self
        )

    @classmethod
    def dealt(cls, sentences: list[Sentence], meanings: Sequence[Multiset], each: int) -> Self:
        """Return the text that gives each sentence the next `each` meanings, without repeats."""
        data = []
        for place, sentence in enumerate(sentences):
            # Comparing, unlike hashing, leaves symbolic counts open.
            given = meanings[place * each : (place + 1) * each]
            distinct = [m for i, m in enumerate(given) if m not in given[:i]]
            data.append(datum(sentence, *distinct, scene=cls is SceneText))
        return cls(data)

    def allows(self, mu: MeaningMap) -> bool:
        """Say whether μ gives every sentence a meaning that its datum allows."""
        return all(d.fits(mu) for d in self)


class CandidateText(Text):
    """A text in which each sentence comes with one or more candidate meanings (section 4)."""


class SceneText(Text):
    """A text in which each sentence comes with a scene, and each morpheme means some part of it."""


def datum(sentence: BagLike, *meanings: BagLike, scene: bool = False) -> Datum:
    """Return a sentence with its meaning, with several candidates, or with a scene."""
    return Datum(tuple(_bag(sentence).elements()), tuple(map(_bag, meanings)), scene=scene)


def morpheme_names(count: int) -> tuple[str, ...]:
    return tuple(f"w{i + 1}" for i in range(count))


def sememe_names(count: int) -> tuple[str, ...]:
    return tuple(f"s{i + 1}" for i in range(count))


def _bag(symbols: BagLike) -> Multiset:
    return symbols if isinstance(symbols, Multiset) else Multiset(symbols)


def _shortest_first(sentence: Sentence) -> tuple[int, list[tuple[str, int]]]:
    return sentence.size, sorted((w, -copies) for w, copies in sentence.items())


def _spell(sentence: Sentence) -> str:
    return " ".join(" ".join([w] * n) if n < 5 else f"{w}×{n}" for w, n in sentence.items())
