"""Meaning maps and S-equivalence (section 2 of the paper)."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping, ValuesView
from dataclasses import dataclass
from functools import reduce
from operator import or_

from lexground.formal.multiset import EMPTY, Multiset

# A bag as users write it: symbols between spaces, a list of symbols, or counts.
BagLike = str | Iterable[str] | Mapping[str, int]


class MeaningMap(Mapping[str, Multiset]):
    """A map μ from morphemes to meanings. Calling it gives μ*, its extension to sentences.

    >>> print(MeaningMap({"dog": "DOG", "s": "PL"})("dog s"))
    {DOG, PL}
    """

    __slots__ = ("_meanings",)

    def __init__(self, meanings: Mapping[str, BagLike]) -> None:
        self._meanings = {
            w: m if isinstance(m, Multiset) else Multiset(m) for w, m in meanings.items()
        }

    @classmethod
    def blank(cls, morphemes: Iterable[str]) -> "MeaningMap":
        """Return the map that gives each of these morphemes the empty meaning."""
        mu = cls({})
        mu._meanings = dict.fromkeys(morphemes, EMPTY)
        return mu

    def __getitem__(self, morpheme: str) -> Multiset:
        return self._meanings[morpheme]

    def __iter__(self) -> Iterator[str]:
        return iter(self._meanings)

    def __len__(self) -> int:
        return len(self._meanings)

    # Mapping's own versions of these go through `__getitem__`, which searches spend most time in.
    def __contains__(self, morpheme: object) -> bool:
        return morpheme in self._meanings

    def items(self) -> ItemsView[str, Multiset]:
        return self._meanings.items()

    def values(self) -> ValuesView[Multiset]:
        return self._meanings.values()

    def __hash__(self) -> int:
        return hash(frozenset(self._meanings.items()))

    def __repr__(self) -> str:
        return f"MeaningMap({self._meanings!r})"

    def __str__(self) -> str:
        return "; ".join(f"{w} -> {m}" for w, m in self.items())

    def __call__(self, sentence: BagLike) -> Multiset:
        total: dict[str, int] = {}
        bag = sentence if isinstance(sentence, Multiset) else Multiset(sentence)
        for morpheme, copies in bag.items():
            for sememe, count in self._meanings[morpheme].items():
                total[sememe] = total.get(sememe, 0) + copies * count
        return Multiset(total)

    def named(self, sentence: BagLike) -> Multiset:
        """Return what a sentence names in a scene, where an object named twice counts once.

        >>> print(MeaningMap({"dog": "DOG", "pups": "DOG DOG"}).named("dog dog dog pups"))
        {DOG, DOG}
        """
        return reduce(or_, (self._meanings[morpheme] for morpheme in Multiset(sentence)), EMPTY)

    def amended(self, meanings: Mapping[str, BagLike]) -> "MeaningMap":
        """Return the map with these meanings in place of its own."""
        mu = MeaningMap(meanings)
        mu._meanings = self._meanings | mu._meanings
        return mu

    def without(self, sememes: Iterable[str]) -> "MeaningMap":
        """Return the map with these sememes left out of every meaning."""
        dropped = set(sememes)
        return MeaningMap({w: meaning.without(dropped) for w, meaning in self.items()})

    def equivalent(self, other: "MeaningMap", sentences: Iterable[BagLike]) -> bool:
        """Say whether μ ≈ ν over S: the two maps give each of `sentences` the same meaning."""
        return all(self(s) == other(s) for s in map(Multiset, sentences))


@dataclass(frozen=True, slots=True)
class Confusion:
    """Two different maps that the data cannot tell apart."""

    first: MeaningMap
    second: MeaningMap
