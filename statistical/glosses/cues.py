"""What a token's surroundings offer as evidence of its sense."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import TypeVar

import numpy as np

from lexground.formal.interlinear import Tokens
from lexground.runtime.arrays import Ints, gather, owners, starts_of
from lexground.statistical.glosses.model import Cue, Groups, paired

Symbol = TypeVar("Symbol", bound=Hashable)

# Agreement reaches across so many morphemes on each side.
_WINDOW = 5
# A longer translation says little about any one morpheme, and costs the square of its length.
_TRANSLATED_WORDS = 60
# Words that begin with so many of the same letters are taken for forms of one word.
_STEM = 4
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True, eq=False)
class RunningText:
    """Token t is of `morpheme[t]`. Words and lines are runs of tokens, given by their starts."""

    morpheme: Ints
    word_starts: Ints
    line_starts: Ints

    @classmethod
    def of(cls, lines: Sequence[Sequence[Tokens]]) -> tuple["RunningText", list[str]]:
        """Return the text of these lines of words, and how each morpheme is spelt."""
        words = list(chain.from_iterable(lines))
        word_starts = starts_of(lengths(words))
        line_starts = word_starts[starts_of(lengths(lines))]
        forms, morpheme = coded(chain.from_iterable(words))
        return cls(morpheme, word_starts, line_starts), forms

    def __len__(self) -> int:
        return len(self.morpheme)

    @cached_property
    def word(self) -> Ints:
        return owners(self.word_starts)

    @cached_property
    def line(self) -> Ints:
        return owners(self.line_starts)

    def in_line(self) -> Iterator[Ints]:
        """Yield, for each token, its neighbours and how far it is from the end of its line."""
        left, right = (beside(self.morpheme, self.line, step) for step in (-1, 1))
        yield from (left, right, Groups(paired(left, right)).number)
        yield from (beside(self.morpheme, self.line, step) for step in (-2, 2))
        last = self.word[self.line_starts[self.line + 1] - 1]
        yield np.log2(last - self.word + 1).astype(np.int64)

    def in_word(self) -> Iterator[Ints]:
        """Yield, for each token, its word and its place there, and the words around it."""
        firsts, lasts = self.word_starts[:-1], self.word_starts[1:] - 1
        tokens, line = self.morpheme.tolist(), self.line[firsts]
        spans = zip(firsts.tolist(), lasts.tolist(), strict=True)
        whole = coded(tuple(tokens[first : last + 1]) for first, last in spans)[1]
        place = np.arange(len(self)) - firsts[self.word]
        yield Groups(paired(whole[self.word], place)).number
        yield 2 * (place == 0) + (place == (lasts - firsts)[self.word])
        yield from (beside(self.morpheme, self.word, step) for step in (-1, 1))
        first, last = self.morpheme[firsts], self.morpheme[lasts]
        yield from (first[self.word], last[self.word])
        around = [
            (whole, -2),
            (whole, -1),
            (last, -1),
            (first, 1),
            (last, 1),
            (whole, 1),
            (whole, 2),
        ]
        yield from (beside(values, line, step)[self.word] for values, step in around)

    def nearby(self) -> Cue:
        """Return the morphemes that are near each token, in no order."""
        steps = [step for step in range(-_WINDOW, _WINDOW + 1) if step]
        near = np.stack([beside(self.morpheme, self.line, step) for step in steps], axis=1)
        kept = near > 0
        return Cue(starts_of(kept.sum(axis=1)), near[kept], general=False)

    def translated(self, translations: Sequence[Sequence[str]]) -> Cue:
        """Return the words in the translation of each token's line."""
        lines = [dict.fromkeys(map(str.casefold, words)) for words in translations]
        value = coded(chain.from_iterable(lines))[1]
        positions, sizes = gather(starts_of(lengths(lines)), self.line)
        return Cue(starts_of(sizes), value[positions], general=False)


def at_both_levels(values: Iterable[Ints]) -> Iterator[Cue]:
    """Yield each array of one value for each token as a cue to senses, and as a general one."""
    for value in values:
        yield from (Cue(np.arange(len(value) + 1), value, general) for general in (False, True))


def beside(values: Ints, run: Ints, step: int) -> Ints:
    """Return 1 + the value that is `step` places on, or 0 where that is outside the run."""
    there = np.arange(len(values)) + step
    inside = (there >= 0) & (there < len(values))
    there[~inside] = 0
    return np.where(inside & (run[there] == run), values[there] + 1, 0)


def words_of(prose: str) -> list[str]:
    return _WORD.findall(prose)[:_TRANSLATED_WORDS]


def stem(word: str) -> str:
    return word.casefold()[:_STEM]


@lru_cache(maxsize=1 << 16)
def stems(gloss: str) -> frozenset[str]:
    """Return how a gloss's words begin. A label such as `PL` is no word."""
    return frozenset(stem(word) for word in words_of(gloss) if not word.isupper())


def coded(tokens: Iterable[Symbol]) -> tuple[list[Symbol], Ints]:
    """Return the distinct symbols in order of appearance, and each token's place among them."""
    tokens = list(tokens)
    codes = {symbol: code for code, symbol in enumerate(dict.fromkeys(tokens))}
    return list(codes), np.fromiter(map(codes.__getitem__, tokens), np.int64, len(tokens))


def lengths(rows: Iterable[Sized]) -> Ints:
    return np.fromiter(map(len, rows), dtype=np.int64)
