"""Glosses for a morpheme that training lacks: those of lookalikes, or words of the translation."""

import math
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from heapq import nsmallest
from typing import NamedTuple

from lexground.formal.interlinear import Record
from lexground.statistical.glosses.cues import stem, stems, words_of

# So many neighbours are compared on each side, in alphabetical order from each end.
_NEIGHBOURS = 2
# So many unexplained words of the translation are offered, those nearest in place.
_NEAREST_WORDS = 12
_LEAST_LIKENESS = 0.5
_LETTERS_COMPARED = 40


class Grounds(NamedTuple):
    """What speaks for giving a gloss to an unseen morpheme."""

    offered: float = 1
    # It is the gloss of a form that is spelt alike, or but for case and accents.
    likeness: float = 0
    same_letters: float = 0
    # It is the form itself, as for a loan or a number.
    copied: float = 0
    copied_without_letters: float = 0
    translated: float = 0
    # It comes from a word of the translation that no other morpheme accounts for.
    unexplained: float = 0
    verbatim: float = 0
    in_use: float = 0
    same_case: float = 0
    distance: float = 0
    log_rivals: float = 0
    log_frequency: float = 0
    log_glossing_rate: float = 0
    log_length: float = 0


# What each ground weighs, until a text's own unseen morphemes show otherwise.
USUAL_WEIGHTS = Grounds(
    offered=-5,
    likeness=2.5,
    same_letters=2,
    copied=1,
    copied_without_letters=4,
    translated=1,
    unexplained=1,
    verbatim=1,
    in_use=0.5,
    same_case=1,
    distance=-2,
    log_rivals=-0.5,
    log_frequency=-0.5,
    log_glossing_rate=0.7,
    log_length=0.5,
)


class Usage(NamedTuple):
    """How often a form has a gloss, and a stem is in a translation, and then in a gloss too."""

    pairs: Counter[tuple[str, str]]
    translated: Counter[str]
    glossed: Counter[str]

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Usage":
        usage = cls(Counter(), Counter(), Counter())
        for record in records:
            usage.pairs.update(record.pairs())
            if record.translation and record.glossed:
                translated = set(map(stem, words_of(record.translation)))
                usage.translated.update(translated)
                usage.glossed.update(translated & set().union(*map(stems, record.meaning)))
        return usage

    @classmethod
    def total(cls, usages: Iterable["Usage"]) -> "Usage":
        whole = cls.of([])
        for usage in usages:
            whole.pairs.update(usage.pairs)
            whole.translated.update(usage.translated)
            whole.glossed.update(usage.glossed)
        return whole

    def without(self, other: "Usage") -> "Usage":
        return Usage(
            self.pairs - other.pairs,
            self.translated - other.translated,
            self.glossed - other.glossed,
        )


class Proposer:
    """Offers glosses to the morphemes that a usage lacks."""

    def __init__(self, usage: Usage) -> None:
        self._usage, self._by_stem = usage, dict[frozenset[str], str]()
        self._glosses: dict[str, list[str]] = {}
        for (form, gloss), _ in usage.pairs.most_common():
            self._glosses.setdefault(form, []).append(gloss)
            self._by_stem.setdefault(stems(gloss), gloss)
        self._orders = {
            step: sorted((_letters(form)[::step], form) for form in self._glosses)
            for step in (1, -1)
        }

    def offers(self, record: Record, places: Iterable[int]) -> Iterator[dict[str, Grounds]]:
        """Yield the glosses that the morpheme at each of these places might have."""
        forms, words = record.sentence, words_of(record.translation)
        translated = set(map(stem, words))
        glosses = (gloss for form in set(forms) for gloss in self._glosses.get(form, ()))
        unexplained = translated.difference(*map(stems, glosses))
        free = [(at, word) for at, word in enumerate(words) if stem(word) in unexplained]
        for place in places:
            form, found = forms[place], defaultdict[str, dict[str, float]](dict)
            for likeness, other in sorted(self._lookalikes(form)):
                found[self._glosses[other][0]].update(likeness=likeness, same_letters=likeness == 1)
            found[form].update(copied=1, copied_without_letters=not any(map(str.isalpha, form)))
            here = (place + 0.5) / len(forms)
            near = [(abs((at + 0.5) / len(words) - here), at, word) for at, word in free]
            for distance, at, word in reversed(nsmallest(_NEAREST_WORDS, near)):
                # The capital that opens a sentence says nothing of its word.
                for gloss, grounds in self._from_word(word if at else word.lower(), form):
                    found[gloss].update(grounds, distance=distance, log_rivals=math.log(len(free)))
            yield {
                gloss: Grounds(translated=not translated.isdisjoint(stems(gloss)), **grounds)
                for gloss, grounds in found.items()
            }

    def _lookalikes(self, form: str) -> Iterator[tuple[float, str]]:
        for step, order in self._orders.items():
            letters = _letters(form)[::step]
            at = bisect_left(order, (letters, form))
            for other_letters, other in order[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]:
                likeness = SequenceMatcher(None, letters, other_letters).ratio()
                if likeness >= _LEAST_LIKENESS:
                    yield likeness, other

    def _from_word(self, word: str, form: str) -> Iterator[tuple[str, dict[str, float]]]:
        """Yield a word of the translation, and the gloss in use that begins as it does."""
        key = stem(word)
        in_use, seen = self._by_stem.get(frozenset([key])), self._usage.translated[key] + 1
        for gloss in dict.fromkeys([word, in_use or word]):
            grounds = {
                "unexplained": 1,
                "verbatim": gloss == word,
                "in_use": gloss == in_use,
                "same_case": gloss.istitle() == form.istitle(),
                "log_frequency": math.log(seen),
                "log_glossing_rate": math.log((self._usage.glossed[key] + 0.5) / seen),
                "log_length": math.log(len(gloss)),
            }
            yield gloss, grounds


@lru_cache(maxsize=1 << 16)
def _letters(form: str) -> str:
    bare = "".join(filter(str.isalpha, unicodedata.normalize("NFD", form.casefold())))
    return (bare or form)[:_LETTERS_COMPARED]
