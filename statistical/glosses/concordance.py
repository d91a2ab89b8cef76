"""Every place where a morpheme stands over a gloss, and how often each such pair occurs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import Tokens
from lexground.formal.multiset import Multiset
from lexground.runtime.arrays import Floats, Ints, Mask, owners, starts_of


def keeps_alignment(corpus: Corpus) -> bool:
    """Say whether a corpus is interlinear text that was read morpheme by morpheme."""
    return corpus.unit == "morpheme" and bool(corpus.records) and not corpus.scene


class Unaligned(NamedTuple):
    """A word, or a whole record, whose two tiers do not line up."""

    record: int
    morphemes: Tokens
    glosses: Tokens


class Tier(NamedTuple):
    """Token t of the tier is `symbols[code[t]]`, and pair p has the symbol `of_pair[p]`."""

    symbols: Sequence[str]
    code: Ints
    of_pair: Ints


@dataclass(frozen=True, eq=False)
class Concordance:
    """The glossed morphemes of the words that line up, as tokens in the order of the file.

    Token t is morpheme number `place[t]` of `record[t]`, in the file's word number `word[t]`. It is
    one of the `count[pair[t]]` tokens of its pair. An ignored gloss is the empty string.
    """

    morphemes: Tier
    glosses: Tier
    pair: Ints
    count: Ints
    record: Ints
    word: Ints
    place: Ints
    unaligned: list[Unaligned]

    @classmethod
    def of(cls, corpus: Corpus) -> "Concordance":
        upper = [record.morphemes for record in corpus.records]
        lower = [record.glosses for record in corpus.records]
        unaligned = []
        for number, record in enumerate(corpus.records):
            if record.unit != "morpheme":
                words = list(zip(record.morphemes, record.glosses, strict=False))
                if record.unit == "line":
                    words = [(record.sentence, record.meaning)]
                fits = [record.unit == "word" and len(m) == len(g) for m, g in words]
                pairs = list(zip(words, fits, strict=True))
                unaligned += [
                    Unaligned(number, m, g) for (m, g), fit in pairs if not fit and any(g)
                ]
                upper[number] = tuple(m for m, _ in words)
                lower[number] = tuple(g if fit else ("",) * len(m) for (m, g), fit in pairs)
        word_starts = starts_of(_lengths(chain.from_iterable(upper)))
        record_starts = word_starts[starts_of(_lengths(upper))]
        (morphemes, morpheme), (glosses, gloss) = _coded(upper), _coded(lower)
        at = np.flatnonzero(np.array(list(map(bool, glosses)), dtype=bool)[gloss])
        ignored = set(corpus.ignored)
        morphemes, morpheme = _used(morphemes, morpheme[at])
        glosses, gloss = _used(["" if g in ignored else g for g in glosses], gloss[at])
        keys, pair, count = np.unique(
            morpheme * len(glosses) + gloss, return_inverse=True, return_counts=True
        )
        of_pair = np.divmod(keys, max(1, len(glosses)))
        tiers = Tier(morphemes, morpheme, of_pair[0]), Tier(glosses, gloss, of_pair[1])
        record_of, word = owners(record_starts)[at], owners(word_starts)[at]
        return cls(*tiers, pair, count, record_of, word, at - record_starts[record_of], unaligned)

    def __len__(self) -> int:
        return len(self.pair)

    @cached_property
    def meanings(self) -> list[Multiset]:
        """Each gloss as a meaning."""
        return [Multiset({gloss: 1} if gloss else {}) for gloss in self.glosses.symbols]

    @cached_property
    def follows(self) -> Mask:
        """Whether each token comes straight after the one before it. A last entry says no."""
        adjacent = (np.diff(self.record) == 0) & (np.diff(self.place) == 1)
        return np.concatenate([[False], adjacent, [False]])

    def commonest(self, tier: Tier, barred: Mask | bool = False, doubt: Floats | int = 0) -> Ints:
        """Return each symbol's commonest pair: not `barred` if possible, and of least `doubt`."""
        order = np.lexsort(np.broadcast_arrays(doubt, -self.count, barred, tier.of_pair))
        return order[np.diff(tier.of_pair[order], prepend=-1) > 0]


def _lengths(rows: Iterable[Sequence[object]]) -> Ints:
    return np.fromiter(map(len, rows), dtype=np.int64)


def _coded(tier: list[tuple[Tokens, ...]]) -> tuple[list[str], Ints]:
    tokens = list(chain.from_iterable(chain.from_iterable(tier)))
    codes = {symbol: code for code, symbol in enumerate(dict.fromkeys(tokens))}
    return list(codes), np.fromiter(map(codes.__getitem__, tokens), np.int64, len(tokens))


def _used(symbols: list[str], code: Ints) -> tuple[list[str], Ints]:
    """Drop the symbols that no token has, and merge those that are equal."""
    codes: dict[str, int] = {}
    used = zip(symbols, np.bincount(code, minlength=len(symbols)).tolist(), strict=True)
    renumbered = [codes.setdefault(symbol, len(codes)) if n else 0 for symbol, n in used]
    return list(codes), np.array(renumbered, dtype=np.int64)[code]
