"""Each morpheme's commonest gloss, and the likely slips of an interlinear text."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import Tokens
from lexground.formal.lexicon import Lexicon
from lexground.formal.multiset import Multiset
from lexground.statistical.glosses.concordance import RARE, Concordance, Unaligned
from lexground.statistical.glosses.judge import Diagnosis, Kind, SlipJudge
from lexground.statistical.glosses.rivals import RivalGlosses

# Only tiers that do not line up are certain, and so they come first.
_NEARLY_CERTAIN = 0.9999


@dataclass(frozen=True, slots=True)
class Slip:
    """Some `morphemes` and their `glosses` as written, with a guess at what went wrong.

    `guess` is what was probably meant: the form if that is mistyped, and otherwise the glosses.
    It is None if the text offers nothing. `suspicion` estimates the chance that this is a slip.

    `line` has the morphemes, and `line_to_edit` the mistake. They are in `corpus.records[record]`,
    which has this `place` and `translation`. Of two spellings, the second is in `other_record`.
    """

    line: int
    kind: Kind
    morphemes: tuple[str, ...]
    glosses: tuple[str, ...]
    guess: tuple[str, ...] | None
    suspicion: float
    line_to_edit: int
    record: int
    place: str
    translation: str
    other_record: int | None = None

    @property
    def morpheme(self) -> str:
        """The morpheme that this slip is listed under."""
        meant = self.guess if self.kind == "mistyped form" else None
        return "".join((meant or self.morphemes)[:1])


class Proofread(NamedTuple):
    """The commonest glosses, from which `cost` tokens differ. Others do as well for the `tied`.

    The `slips` come likeliest first.
    """

    lexicon: dict[str, Multiset]
    cost: int
    tied: list[str]
    slips: list[Slip]


def proofread(corpus: Corpus, text: Concordance, known: Lexicon) -> Proofread:
    """Give each morpheme the commonest gloss that `known` allows, and list the likely slips.

    A morpheme that lines up nowhere gets its likeliest gloss as a tie, or else no entry.
    """
    reader = _Proofreader(corpus, text)
    lexicon, cost, tied, slips = reader.aligned(known) if len(text) else ({}, 0, [], [])
    for w in corpus.morphemes:
        if w in known and w not in lexicon and known[w].fixed:
            lexicon[w] = known[w].necessary.without(corpus.ignored)
    for slip, paired in [reader.realigned(part, lexicon) for part in text.unaligned]:
        slips.append(slip)
        for w, gloss in paired:
            if w not in lexicon and w not in known:
                lexicon[w] = Multiset([gloss]).without(corpus.ignored)
                tied.append(w)
    return Proofread(lexicon, cost, tied, sorted(slips, key=lambda s: (-s.suspicion, s.line)))


def allows(known: Lexicon, ignored: Iterable[str]) -> Callable[[str, str], bool]:
    """Return a test of whether a lexicon lets a morpheme have a gloss."""
    silent, entry_of = {*known.uncovered, *ignored}, cache(known.get)

    def test(morpheme: str, gloss: str) -> bool:
        if not (entry := entry_of(morpheme)):
            return True
        meaning = Multiset([gloss] if gloss else []).without(silent)
        return entry.necessary.without(silent) <= meaning <= entry.possible

    return test


class _Proofreader:
    def __init__(self, corpus: Corpus, text: Concordance) -> None:
        self._corpus, self._text = corpus, text
        loose = [t for first, part, _ in text.unaligned for t in range(first, first + len(part))]
        rare = text.at[text.count[text.pair] <= RARE]
        self._rivals = RivalGlosses(text, np.concatenate([rare, np.array(loose, dtype=np.int64)]))

    def aligned(self, known: Lexicon) -> Proofread:
        """Proofread the words that line up."""
        text, ignored = self._text, self._corpus.ignored
        forms, glosses = text.morphemes, text.glosses
        barred = np.zeros(len(text.count), dtype=bool)
        if known:
            names = (map(t.symbols.__getitem__, t.of_pair.tolist()) for t in (forms, glosses))
            barred = ~np.array(list(map(allows(known, ignored), *names)))
        judge = SlipJudge(text, self._rivals, barred)
        usual = judge.usual
        meanings = map(text.meanings.__getitem__, glosses.of_pair[usual].tolist())
        lexicon = dict(zip(forms.symbols, meanings, strict=True))
        for w in np.flatnonzero(barred[usual]).tolist():
            lexicon[forms.symbols[w]] = known[forms.symbols[w]].necessary.without(ignored)
        as_common = (text.count == text.count[usual][forms.of_pair]) & ~barred
        tied = np.flatnonzero(np.bincount(forms.of_pair, as_common) > 1)
        slips = map(self._slip, judge.explanations(lexicon))
        return Proofread(
            lexicon,
            len(text) - int(text.count[usual] @ ~barred[usual]),
            [forms.symbols[w] for w in tied.tolist()],
            [slip for slip in slips if all(slip.glosses)],
        )

    def _slip(self, found: Diagnosis) -> Slip:
        text, tokens, other = self._text, [*range(found.first, found.end)], None
        morphemes, glosses = (tier.spelt(tokens) for tier in (text.morphemes, text.glosses))
        if found.kind == "two spellings":
            tokens, other = [found.first, found.twins[0]], int(text.record[found.twins[0]])
            morphemes, glosses = (
                tuple(dict.fromkeys(tier.spelt(tokens))) for tier in (text.morphemes, text.glosses)
            )
        chance = min(round(found.suspicion, 4), _NEARLY_CERTAIN)
        at = int(text.at[found.first])
        slip = self._located(at, found.kind, morphemes, glosses, found.guess, chance)
        return replace(slip, other_record=other)

    def realigned(
        self, part: Unaligned, lexicon: Mapping[str, Multiset]
    ) -> tuple[Slip, list[tuple[str, str]]]:
        """Put one gap where it leaves the likeliest pairs. Return the slip, and the pairs."""
        first, morphemes, glosses = part
        gap, rivals = len(morphemes) - len(glosses), self._rivals

        def support(place: int, gloss: str) -> float:
            if weight := rivals.of(first + place).get(gloss):
                return math.log1p(weight)
            return -1 if morphemes[place] in lexicon else 0

        places = range(len(morphemes))
        before = list(zip(places, glosses, strict=False))
        after = list(zip(places[max(gap, 0) :], glosses[max(-gap, 0) :], strict=True))
        gains = (support(*a) - support(*b) for a, b in zip(before, after, strict=True))
        cut = max(enumerate(accumulate(gains, initial=0.0)), key=lambda each: each[::-1])[0]
        paired = [(morphemes[place], g) for place, g in before[:cut] + after[cut:] if g]
        if gap > 0:
            bare, guess = morphemes[cut : cut + gap], None
            if all(w in lexicon for w in bare):
                best = map(rivals.best.get, range(first + cut, first + cut + gap))
                guess = tuple(g or ".".join(lexicon[w]) for w, g in zip(bare, best, strict=True))
            return self._located(first + cut, "dropped gloss", bare, (), guess, 1.0), paired
        if gap < 0:
            at = max(cut - 1, 0)
            kept = (before[at][1],) if cut else glosses[-gap:][:1]
            beside, written = morphemes[at:][:1], glosses[at:][: 1 - gap]
            return self._located(first + at, "extra gloss", beside, written, kept, 1.0), paired
        return self._located(first, "word boundary", morphemes, glosses, None, 1.0), paired

    def _located(
        self,
        token: int,
        kind: Kind,
        morphemes: Tokens,
        glosses: Tokens,
        guess: Tokens | None,
        suspicion: float,
    ) -> Slip:
        """Return a slip that starts at a token of the running text."""
        running = self._text.running
        number = int(running.line[token])
        record = self._corpus.records[number]
        word = running.word[token] - running.word[running.line_starts[number]]
        upper, lower = record.lines[word] if record.lines else (record.line, record.line)
        in_form = kind == "mistyped form" or (kind == "two spellings" and len(morphemes) > 1)
        where = upper if in_form else lower, number, record.place, record.translation
        return Slip(upper, kind, morphemes, glosses, guess, suspicion, *where)
