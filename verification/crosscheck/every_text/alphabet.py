"""The data that texts are made of, within bounds."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, islice, permutations, product

from lexground.formal.corpus import Datum
from lexground.formal.lexicon import NO_PRIOR, Prior
from lexground.formal.multiset import Multiset
from lexground.runtime.errors import InputError
from lexground.verification.crosscheck.vocabulary import vocabulary

# Every state is followed by every datum, so a larger alphabet could not close in any useful time.
MOST_DATA = 5000


@dataclass(frozen=True)
class Bounds:
    """The limits on each datum of a text. The text itself may be of any length.

    A sentence has from `shortest` to `length` tokens, and a morpheme twice only if `repeats`. A
    meaning has up to `multiplicity` copies of each sememe for each of those tokens, and a datum has
    up to `candidates` meanings.
    """

    morphemes: int = 3
    sememes: int = 2
    length: int = 2
    multiplicity: int = 1
    candidates: int = 1
    scene: bool = False
    shortest: int = 1
    repeats: bool = True

    def __post_init__(self) -> None:
        sizes = (self.morphemes, self.sememes, self.length, self.multiplicity, self.candidates)
        if not all(isinstance(size, int) and 1 <= size <= MOST_DATA for size in sizes):
            raise InputError(f"each bound must be a whole number from 1 to {MOST_DATA:,}")

    def __str__(self) -> str:
        def count(n: int, noun: str, nouns: str = "") -> str:
            return f"{n} {noun if n == 1 else nouns or noun + 's'}"

        meanings = "one scene" if self.scene else "one meaning"
        if self.candidates > 1:
            meanings = f"up to {self.candidates} candidate meanings"
        least = "up" if self.shortest == 1 else self.shortest
        repeats = "" if self.repeats else " and no repeats"
        return (
            f"{count(self.morphemes, 'morpheme')} and {count(self.sememes, 'sememe')}, with "
            f"sentences of {least} to {count(self.length, 'token')}{repeats}, "
            f"multiplicity {self.multiplicity} and {meanings} each"
        )

    def data(self, prior: Prior = NO_PRIOR) -> tuple[Datum, ...]:
        """Return every datum within the bounds, short ones first, whether or not a map fits it."""
        too_many = InputError(f"these bounds allow more than {MOST_DATA:,} data; lower one of them")
        if (self.length * self.multiplicity + 1) ** self.sememes > MOST_DATA:
            raise too_many
        morphemes, sememes = vocabulary(self.morphemes, self.sememes, prior)

        def meanings(tokens: int) -> list[Multiset]:
            counts = product(range(tokens * self.multiplicity + 1), repeat=len(sememes))
            bags = (Multiset(dict(zip(sememes, reversed(c), strict=True))) for c in counts)
            return sorted(bags, key=lambda m: m.size)

        def sentences(tokens: int) -> Iterable[tuple[str, ...]]:
            if self.repeats:
                return product(morphemes, repeat=tokens)
            return permutations(morphemes, tokens)

        every = (
            Datum(sentence, side, scene=self.scene)
            for tokens in range(self.shortest, self.length + 1)
            for options in [meanings(tokens)]
            for candidates in range(1, min(self.candidates, len(options)) + 1)
            for sentence in sentences(tokens)
            for side in combinations(options, candidates)
        )
        data = tuple(islice(every, MOST_DATA + 1))
        if len(data) > MOST_DATA:
            raise too_many
        return data
