"""Cutting a whole word into morphemes as training most often cuts that very word."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from lexground.formal.interlinear import Record, Tokens, unmarked

# The weight of all the analyses that a word has not had yet, against 1 for each token.
_NOVELTY = 0.1


class Segmenter:
    """Knows the analyses of training's words, by their spelling in the running text."""

    def __init__(self, train: Iterable[Record]) -> None:
        self._train = train

    @cached_property
    def _analyses(self) -> dict[str, Counter[Tokens]]:
        words = Counter(
            word
            for record in self._train
            for word in zip(
                record.spelt or ("",) * len(record.morphemes),
                record.morphemes,
                record.analysed or (True,) * len(record.morphemes),
                strict=True,
            )
        )
        by_text, by_morphemes = (defaultdict[str, Counter[Tokens]](Counter) for _ in range(2))
        for (spelt, morphemes, analysed), count in words.items():
            if analysed:
                by_morphemes[_key("".join(map(unmarked, morphemes)))][morphemes] += count
            if analysed and spelt:
                by_text[_key(spelt)][morphemes] += count
        return by_morphemes | by_text

    def cut(self, record: Record) -> tuple[Record, list[float]]:
        """Return the record with the words cut that no one has analysed and that training shows.

        Also return, for each word, the chance that its morphemes are right.
        """
        morphemes, glosses = list(record.morphemes), list(record.glosses)
        chances = [1.0] * len(morphemes)
        if all(record.analysed) or record.unit == "line":
            return record, chances
        for at, word in enumerate(record.morphemes):
            if record.analysed[at] or len(word) > 1:
                continue
            if found := self._analyses.get(_key(word[0])):
                ((cut, count),) = found.most_common(1)
                if not any(glosses[at]):
                    glosses[at] = ("",) * len(cut)
                if len(glosses[at]) == len(cut):
                    morphemes[at], chances[at] = cut, count / (found.total() + _NOVELTY)
        lines_up = list(map(len, morphemes)) == list(map(len, glosses))
        unit = "morpheme" if lines_up else record.unit
        return replace(
            record, morphemes=tuple(morphemes), glosses=tuple(glosses), unit=unit
        ), chances


def _key(word: str) -> str:
    """Return a word without the capital and the punctuation that its sentence gave it."""
    marks = "".join(c for c in word if unicodedata.category(c)[0] == "P" and c not in "'’")
    return (word.strip(marks) or word).casefold()
