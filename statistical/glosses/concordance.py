"""Every place where a morpheme stands over a gloss, and how often each such pair occurs."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import Record, Tokens
from lexground.formal.multiset import Multiset
from lexground.runtime.arrays import Floats, Ints, Mask, ranges, starts_of
from lexground.statistical.glosses.cues import RunningText, coded

# A pair with more tokens than this is established.
RARE = 2
# A morpheme's rarer glosses are not considered for any token.
_MOST_SENSES = 24


def keeps_alignment(corpus: Corpus) -> bool:
    """Say whether a corpus is interlinear text that was read morpheme by morpheme."""
    return corpus.unit == "morpheme" and bool(corpus.records) and not corpus.scene


class Unaligned(NamedTuple):
    """Words whose two tiers do not line up, from token `first` of the running text."""

    first: int
    morphemes: Tokens
    glosses: Tokens


class Tier(NamedTuple):
    """Token t of the tier is `symbols[code[t]]`, and pair p has the symbol `of_pair[p]`."""

    symbols: Sequence[str]
    code: Ints
    of_pair: Ints

    def spelt(self, tokens: list[int]) -> Tokens:
        return tuple(self.symbols[code] for code in self.code[tokens].tolist())


@dataclass(frozen=True, eq=False)
class Concordance:
    """The glossed morphemes of the words that line up, as tokens in the order of the file.

    Token t is token `at[t]` of the `running` text, which has the other morphemes too. It is one of
    the `count[pair[t]]` tokens of its pair. An ignored gloss is the empty string.
    """

    morphemes: Tier
    glosses: Tier
    pair: Ints
    count: Ints
    running: RunningText
    at: Ints
    unaligned: list[Unaligned]

    @classmethod
    def of(cls, records: Sequence[Record], ignored: Container[str] = ()) -> "Concordance":
        running, morphemes = RunningText.of([record.morphemes for record in records])
        glosses, gloss = coded(chain.from_iterable(map(aligned_glosses, records)))
        unaligned = [
            part
            for record, first in zip(records, running.line_starts.tolist(), strict=False)
            if record.unit != "morpheme"
            for part in _unaligned(record, first)
        ]
        at = np.flatnonzero(np.array(list(map(bool, glosses)), dtype=bool)[gloss])
        morphemes, morpheme = _used(morphemes, running.morpheme[at])
        glosses, gloss = _used(["" if g in ignored else g for g in glosses], gloss[at])
        keys, pair, count = np.unique(
            morpheme * len(glosses) + gloss, return_inverse=True, return_counts=True
        )
        of_pair = np.divmod(keys, max(1, len(glosses)))
        tiers = Tier(morphemes, morpheme, of_pair[0]), Tier(glosses, gloss, of_pair[1])
        return cls(*tiers, pair, count, running, at, unaligned)

    def __len__(self) -> int:
        return len(self.pair)

    @cached_property
    def record(self) -> Ints:
        return self.running.line[self.at]

    @cached_property
    def word(self) -> Ints:
        return self.running.word[self.at]

    @cached_property
    def meanings(self) -> list[Multiset]:
        """Each gloss as a meaning."""
        return [Multiset({gloss: 1} if gloss else {}) for gloss in self.glosses.symbols]

    @cached_property
    def follows(self) -> Mask:
        """Whether each token comes straight after the one before it. A last entry says no."""
        adjacent = (np.diff(self.record) == 0) & (np.diff(self.at) == 1)
        return np.concatenate([[False], adjacent, [False]])

    @cached_property
    def written(self) -> Ints:
        """The gloss of each token of the running text, or -1."""
        written = np.full(len(self.running), -1)
        written[self.at] = self.glosses.code
        return written

    @cached_property
    def form(self) -> Ints:
        """The morpheme of each token of the running text, or -1 if that is glossed nowhere."""
        codes = np.full(len(self.running), -1)
        codes[self.running.morpheme[self.at]] = self.morphemes.code
        return codes[self.running.morpheme]

    def options(self, asked: Ints) -> tuple[Ints, Ints]:
        """Return the tokens of the running text and glosses for them, as the model takes them.

        Each has the gloss that is written, and the `asked` have their morphemes' glosses too.
        """
        asked, width = asked[self.form[asked] >= 0], max(len(self.glosses.symbols), 1)
        order = np.lexsort((-self.count, self.morphemes.of_pair))
        starts = starts_of(np.bincount(self.morphemes.of_pair))
        sizes = np.diff(starts)[self.form[asked]].clip(max=_MOST_SENSES)
        senses = self.glosses.of_pair[order[ranges(starts[self.form[asked]], sizes)]]
        keys = [self.at * width + self.glosses.code, asked.repeat(sizes) * width + senses]
        return np.divmod(np.unique(np.concatenate(keys)), width)

    def commonest(self, tier: Tier, barred: Mask | bool = False, doubt: Floats | int = 0) -> Ints:
        """Return each symbol's commonest pair: not `barred` if possible, and of least `doubt`."""
        order = np.lexsort(np.broadcast_arrays(doubt, -self.count, barred, tier.of_pair))
        return order[np.diff(tier.of_pair[order], prepend=-1) > 0]


def aligned_glosses(record: Record) -> Iterable[str]:
    """Return a gloss for each morpheme, which is "" in a word that does not line up."""
    if record.unit == "morpheme":
        return chain.from_iterable(record.glosses)
    if record.unit == "line":
        return [""] * len(record.sentence)
    words = zip(record.morphemes, record.glosses, strict=True)
    return chain.from_iterable(g if len(g) == len(m) else [""] * len(m) for m, g in words)


def _unaligned(record: Record, first: int) -> list[Unaligned]:
    """Return the words that do not line up. A gloss that strays to the next word is one fault."""
    words = [(record.sentence, record.meaning)]
    if record.unit == "word":
        words = list(zip(record.morphemes, record.glosses, strict=True))
    parts: list[Unaligned] = []
    for morphemes, glosses in words:
        if any(glosses) and (record.unit == "line" or len(morphemes) != len(glosses)):
            part = Unaligned(first, morphemes, glosses)
            if parts and _offsets(last := parts[-1], part):
                part = Unaligned(
                    parts.pop().first, last.morphemes + morphemes, last.glosses + glosses
                )
            parts.append(part)
        first += len(morphemes)
    return parts


def _offsets(left: Unaligned, right: Unaligned) -> bool:
    adjacent = left.first + len(left.morphemes) == right.first
    glosses = left.glosses + right.glosses
    return adjacent and all(glosses) and len(left.morphemes + right.morphemes) == len(glosses)


def _used(symbols: list[str], code: Ints) -> tuple[list[str], Ints]:
    """Drop the symbols that no token has, and merge those that are equal."""
    codes: dict[str, int] = {}
    used = zip(symbols, np.bincount(code, minlength=len(symbols)).tolist(), strict=True)
    renumbered = [codes.setdefault(symbol, len(codes)) if n else 0 for symbol, n in used]
    return list(codes), np.array(renumbered, dtype=np.int64)[code]
