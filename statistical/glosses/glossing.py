"""Glossing new text: each token's likeliest gloss in its context, with a confidence.

Training is cut into passages, and each is glossed from the others just as the new text is glossed
from all. That shows how far to trust each cue, and how often such guesses are right.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, compress, groupby, pairwise
from typing import NamedTuple

import numpy as np

from lexground.formal.interlinear import Record
from lexground.runtime.arrays import Floats, Ints, Mask
from lexground.statistical.glosses.concordance import Concordance
from lexground.statistical.glosses.cues import at_both_levels, lengths, stem, stems, words_of
from lexground.statistical.glosses.model import USUAL_TRUST as USUAL_TRUST_IN_A_CUE
from lexground.statistical.glosses.model import Cue, SenseModel
from lexground.statistical.glosses.trust import held_out
from lexground.statistical.glosses.unseen import USUAL_TRUST, Grounds, Proposer, Usage

_PASSAGES = 10
# All of training is counted, but about so many of its tokens are enough to be glossed as a trial.
_TRIAL_TOKENS = 30_000
# For a morpheme that training lacks, a gap serves a linguist better than a long shot.
_LEAST_CONFIDENCE = 0.2

# Whether a form may have a gloss.
Allowed = Callable[[str, str], bool]


class Guess(NamedTuple):
    """A token's `gloss`, and the estimated chance that it is right."""

    gloss: str
    confidence: float


class Glossing(NamedTuple):
    """A guess or None for each token of each new record, and the same for a trial on training.

    The `trial` has each token's guess beside the gloss that training gives it.
    """

    guesses: list[list[Guess | None]]
    trial: list[tuple[Guess | None, str]]


def gloss(
    train: Sequence[Record], new: Sequence[Record], allowed: Allowed | None = None
) -> Glossing:
    """Guess at every token of the `new` records, without reading any gloss that they have."""
    blank = [
        replace(r, glosses=tuple(("",) * len(word) for word in r.morphemes), unit="morpheme")
        for r in new
    ]
    task = _Task([*train, *blank], len(train), allowed)
    found = dict(chain(task.seen(), task.unseen()))
    starts = task.text.running.line_starts[len(train) :].tolist()
    glosses = task.text.glosses.symbols
    tried = np.flatnonzero(task.asked & (task.text.written >= 0))
    return Glossing(
        [list(map(found.get, range(a, b))) for a, b in pairwise(starts)],
        [
            (found.get(t), glosses[g])
            for t, g in zip(tried.tolist(), task.text.written[tried], strict=True)
        ],
    )


class _Task:
    """The training records and then the new ones, as one text. The `asked` tokens get a guess."""

    def __init__(self, records: Sequence[Record], trained: int, allowed: Allowed | None) -> None:
        self._records, self._allowed = records, allowed
        self.text = text = Concordance.of(records)
        running, number = text.running, np.arange(len(records))
        glossed = np.unique(text.record)
        passage = np.searchsorted(glossed, number) * _PASSAGES // (len(glossed) + 1)
        self._passage = np.where(number < trained, passage, _PASSAGES)
        self._part = self._passage[running.line]
        self._is_new = self._part == _PASSAGES
        tried = running.line % (len(text) // _TRIAL_TOKENS + 1) == 0
        self.asked = self._is_new | (tried & (self.text.written >= 0))
        self._has_sense = np.zeros(len(running), dtype=bool)

    def seen(self) -> Iterator[tuple[int, Guess]]:
        """Guess at the tokens of morphemes that are glossed outside their own passage."""
        text = self.text
        token, gloss = text.options(np.flatnonzero(self.asked), other=True)
        names, other = text.glosses.symbols, len(text.glosses.symbols)
        right = self.text.written[token] == gloss
        model = SenseModel(text.running.morpheme, token, gloss, self.text.written >= 0, self._part)
        uses = model.senses.others(right.astype(float))
        offered = (uses > 0) & self.asked[token]
        self._has_sense[token[offered]] = True
        if self._allowed:
            for row in np.flatnonzero(offered & self._is_new[token]).tolist():
                form = text.morphemes.symbols[text.form[token[row]]]
                offered[row] = self._allowed(form, names[gloss[row]])
        # Each token may also have some other gloss, the more readily if it has many rare ones.
        is_other = (gloss == other) & (np.bincount(token, offered) > 0)[token]
        rare = np.bincount(token, offered & (uses == 1))[token]
        rows = np.flatnonzero(offered | is_other)
        columns = [
            (np.log(uses.clip(min=1))[rows], 1.0),
            (is_other[rows], -3.0),
            ((is_other * np.log1p(rare))[rows], 1.0),
            *self._translated(token[rows], gloss[rows]),
        ]
        lifts = model.evidence(model.associations(self._cues()), right.astype(float))
        columns += [(lift[rows], USUAL_TRUST_IN_A_CUE) for lift in lifts]
        right |= is_other & (np.bincount(token, offered & right) == 0)[token]
        features, usual = np.array([c for c, _ in columns]).T, np.array([u for _, u in columns])
        for row, chance in self._best(features, token[rows], right[rows], is_other[rows], usual):
            yield int(token[rows[row]]), Guess(names[gloss[rows[row]]], chance)

    def _cues(self) -> Iterator[Cue]:
        """Yield the cues that the new text has. Trust in one that it lacks would be misplaced."""
        running, text = self.text.running, self.text
        yield from at_both_levels(running.in_line())
        if (np.diff(running.word_starts) > 1)[running.word[self._is_new]].any():
            yield from at_both_levels(running.in_word())
        several = np.append(np.bincount(text.morphemes.of_pair) > 1, False)[text.form]
        yield running.nearby(several)
        if self._is_translated:
            yield running.translated([words_of(r.translation) for r in self._records], several)

    @cached_property
    def _is_translated(self) -> bool:
        return any(r.translation for r in compress(self._records, self._passage == _PASSAGES))

    def _translated(self, token: Ints, gloss: Ints) -> list[tuple[Floats, float]]:
        """Return the share of each gloss's words that its translation has, and that it lacks."""
        if not self._is_translated:
            return []
        wanted = [*map(stems, self.text.glosses.symbols), frozenset()]
        present, absent = np.zeros((2, len(token)))
        rows = np.flatnonzero(lengths(wanted)[gloss])
        options = zip(self.text.running.line[token[rows]].tolist(), rows.tolist(), strict=True)
        for line, group in groupby(options, lambda option: option[0]):
            if found := set(map(stem, words_of(self._records[line].translation))):
                for _, row in group:
                    present[row] = len(wanted[gloss[row]] & found) / len(wanted[gloss[row]])
                    absent[row] = 1 - present[row]
        return [(present, 1.0), (absent, -0.5)]

    def unseen(self) -> Iterator[tuple[int, Guess]]:
        """Guess at the tokens to which `seen` found no gloss to offer."""
        offers = list(self._offers())
        names = [*self.text.glosses.symbols, None]
        rows = [
            (token, gloss, grounds, gloss == names[self.text.written[token]])
            for token, found in offers
            for gloss, grounds in found.items()
        ]
        rows += [
            (token, "", Grounds(offered=0), names[self.text.written[token]] not in {*found, None})
            for token, found in offers
        ]
        if not rows:
            return
        rows.sort(key=lambda row: row[0])
        tokens, glosses, grounds, right = zip(*rows, strict=True)
        features, usual = np.array(grounds, dtype=float), np.array(USUAL_TRUST, dtype=float)
        is_other = features[:, 0] == 0
        for row, chance in self._best(features, np.array(tokens), np.array(right), is_other, usual):
            if chance >= _LEAST_CONFIDENCE:
                yield tokens[row], Guess(glosses[row], chance)

    def _offers(self) -> Iterator[tuple[int, dict[str, Grounds]]]:
        running, records = self.text.running, self._records
        wanting = np.flatnonzero(self.asked & ~self._has_sense)
        whole = Usage.of(records)
        for part in np.unique(self._part[wanting]).tolist():
            own = Usage.of(compress(records, self._passage == part))
            proposer = Proposer(whole.without(own))
            in_part = wanting[self._part[wanting] == part].tolist()
            for line, group in groupby(in_part, lambda token: int(running.line[token])):
                tokens, record = list(group), records[line]
                places = [token - running.line_starts[line] for token in tokens]
                yield from zip(tokens, proposer.offers(record, places), strict=True)

    def _best(
        self, features: Floats, token: Ints, right: Mask, is_other: Mask, usual: Floats
    ) -> Iterator[tuple[int, float]]:
        """Return each token's likeliest row that names a gloss, with its chance."""
        fold = np.where(self._is_new, 2, self._part % 2)[token]
        chances = held_out(features, token, right & ~self._is_new[token], fold, usual)
        order = np.lexsort((-chances, is_other, token))
        best = order[np.diff(token[order], prepend=-1) > 0]
        return zip(best.tolist(), chances[best].tolist(), strict=True)
