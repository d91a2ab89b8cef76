"""Glossing new text: each token's likeliest gloss in its context, with a confidence.

Training is cut into passages, and each is glossed from the others just as the new text is glossed
from all. That trial shows how far to trust each cue, and how often such guesses are right.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, groupby, pairwise
from typing import NamedTuple

import numpy as np

from lexground.formal.interlinear import Record
from lexground.runtime.arrays import Floats, Ints, Mask
from lexground.statistical.glosses.concordance import Concordance
from lexground.statistical.glosses.cues import at_both_levels, lengths, stem, stems, words_of
from lexground.statistical.glosses.model import USUAL_TRUST, Cue, SenseModel
from lexground.statistical.glosses.trust import held_out
from lexground.statistical.glosses.unseen import USUAL_WEIGHTS, Grounds, Proposer, Usage

_PASSAGES = 10
# All of training is counted, but about so many of its tokens are enough for the trial.
_TRIAL_TOKENS = 20_000
# For a morpheme that training lacks, a gap serves a linguist better than a long shot.
_LEAST_CONFIDENCE = 0.2

# Whether a form may have a gloss.
Allowed = Callable[[str, str], bool]


class TokenGuess(NamedTuple):
    """A token's `gloss`, and the estimated chance that it is right."""

    gloss: str
    confidence: float


class Glossing(NamedTuple):
    """A guess or None for each token of each new record, and the same for a trial on training.

    The `trial` has each token's guess beside the gloss that training gives it.
    """

    guesses: list[list[TokenGuess | None]]
    trial: list[tuple[TokenGuess | None, str]]


class _Feature(NamedTuple):
    """A number for each option, and its weight until the trial shows a better one."""

    values: Floats | Mask
    usual: float


def gloss(
    train: Sequence[Record], new: Sequence[Record], allowed: Allowed | None = None
) -> Glossing:
    """Guess at every token of the `new` records, without reading any gloss that they have."""
    blank = [
        replace(r, glosses=tuple(("",) * len(word) for word in r.morphemes), unit="morpheme")
        for r in new
    ]
    glosser = _Glosser([*train, *blank], len(train), allowed)
    text, found = glosser.text, dict(glosser.seen())
    found |= glosser.unseen([t for t in np.flatnonzero(glosser.asked).tolist() if t not in found])
    starts = text.running.line_starts[len(train) :].tolist()
    tried = np.flatnonzero(glosser.asked[text.at]).tolist()
    trial = zip(map(found.get, text.at[tried].tolist()), text.glosses.spelt(tried), strict=True)
    return Glossing([list(map(found.get, range(a, b))) for a, b in pairwise(starts)], list(trial))


class _Glosser:
    """The training records and then the new ones, as one text. The `asked` tokens get a guess."""

    def __init__(self, records: Sequence[Record], trained: int, allowed: Allowed | None) -> None:
        self._records, self._allowed = records, allowed
        self.text = text = Concordance.of(records)
        number, glossed = np.arange(len(records)), np.unique(text.record)
        rank = np.searchsorted(glossed, number)
        self._passage = np.where(
            number < trained, rank * _PASSAGES // (len(glossed) + 1), _PASSAGES
        )
        self._part = self._passage[text.running.line]
        self._is_new = self._part == _PASSAGES
        tried = (rank % (len(text) // _TRIAL_TOKENS + 1) == 0)[text.running.line]
        self.asked: Mask = self._is_new | (tried & (text.written >= 0))
        # Trust in a cue that the new text lacks would be misplaced.
        self._has_translations = any(r.translation for r in records[trained:])
        self._has_words = any(len(word) > 1 for r in records[trained:] for word in r.morphemes)

    def seen(self) -> Iterator[tuple[int, TokenGuess]]:
        """Guess at the tokens whose morphemes are glossed outside their own passage."""
        text, names = self.text, self.text.glosses.symbols
        token, gloss = text.options(np.flatnonzero(self.asked))
        right = text.written[token] == gloss
        model = SenseModel(text.running.morpheme, token, gloss, text.written >= 0, self._part)
        uses = model.senses.others(right.astype(float))
        offered = (uses > 0) & self.asked[token]
        if self._allowed:
            for row in np.flatnonzero(offered & self._is_new[token]).tolist():
                form = text.morphemes.symbols[text.form[token[row]]]
                offered[row] = self._allowed(form, names[gloss[row]])
        lifts = model.evidence(map(model.association, self._cues()), right.astype(float))
        token, gloss, uses, right = token[offered], gloss[offered], uses[offered], right[offered]
        features = [
            _Feature(np.log(uses), 1),
            *self._in_translation(token, gloss),
            *(_Feature(lift[offered], USUAL_TRUST) for lift in lifts),
        ]
        # A morpheme is the readier for another gloss, the more it has once (Good & Turing).
        once = np.log1p(np.bincount(token, uses == 1)[token])
        features += [_Feature(np.ones_like(once), 3), _Feature(once, -1)]
        for row, chance in self._best(features, token, right):
            yield int(token[row]), TokenGuess(names[gloss[row]], chance)

    def _cues(self) -> Iterator[Cue]:
        running = self.text.running
        yield from at_both_levels(running.in_line())
        if self._has_words:
            yield from at_both_levels(running.in_word())
        yield running.nearby()
        if self._has_translations:
            yield running.translated([words_of(r.translation) for r in self._records])

    def _in_translation(self, token: Ints, gloss: Ints) -> list[_Feature]:
        """Return the share of each gloss's words that its translation has, and that it lacks."""
        if not self._has_translations:
            return []
        wanted = list(map(stems, self.text.glosses.symbols))
        present, absent = np.zeros((2, len(token)))
        rows = np.flatnonzero(lengths(wanted)[gloss])
        options = zip(self.text.running.line[token[rows]].tolist(), rows.tolist(), strict=True)
        for line, group in groupby(options, lambda option: option[0]):
            if found := set(map(stem, words_of(self._records[line].translation))):
                for _, row in group:
                    present[row] = len(wanted[gloss[row]] & found) / len(wanted[gloss[row]])
                    absent[row] = 1 - present[row]
        return [_Feature(present, 1), _Feature(absent, -0.5)]

    def unseen(self, tokens: list[int]) -> Iterator[tuple[int, TokenGuess]]:
        """Guess at tokens whose morphemes have no gloss to offer."""
        names, rows = [*self.text.glosses.symbols, None], list[tuple[int, str, Grounds, bool]]()
        for token, offers in self._offers(tokens):
            written = names[self.text.written[token]]
            rows += [(token, name, grounds, name == written) for name, grounds in offers.items()]
        if not rows:
            return
        owner, glosses, grounds, right = zip(*rows, strict=True)
        columns = np.array(grounds, dtype=float).T
        features = list(map(_Feature, columns, USUAL_WEIGHTS))
        for row, chance in self._best(features, np.array(owner), np.array(right)):
            if chance >= _LEAST_CONFIDENCE:
                yield owner[row], TokenGuess(glosses[row], chance)

    def _offers(self, tokens: list[int]) -> Iterator[tuple[int, dict[str, Grounds]]]:
        running, records = self.text.running, self._records
        usages = [Usage.of(compress(records, self._passage == p)) for p in range(_PASSAGES + 1)]
        whole = Usage.total(usages)
        for part, in_part in groupby(tokens, lambda token: int(self._part[token])):
            proposer = Proposer(whole.without(usages[part]))
            for line, group in groupby(in_part, lambda token: int(running.line[token])):
                in_line = list(group)
                places = [token - running.line_starts[line] for token in in_line]
                yield from zip(in_line, proposer.offers(records[line], places), strict=True)

    def _best(
        self, features: list[_Feature], token: Ints, right: Mask
    ) -> Iterator[tuple[int, float]]:
        """Return each token's likeliest option, with its chance.

        Each token may also have some other gloss, which is an option whose features are all 0.
        """
        tokens, run = np.unique(token, return_inverse=True)
        values = np.zeros((len(token) + len(tokens), len(features)))
        for column, feature in enumerate(features):
            values[: len(token), column] = feature.values
        right = np.concatenate([right, np.bincount(run, right, len(tokens)) == 0])
        owner = np.concatenate([run, np.arange(len(tokens))])
        # Odd passages are judged with weights from the even, and the reverse.
        is_new, usual = self._is_new[tokens], np.array([f.usual for f in features], dtype=float)
        fold = np.where(is_new, 2, self._part[tokens] % 2)[owner]
        chances = held_out(values, owner, right & ~is_new[owner], fold, usual)[: len(token)]
        order = np.lexsort((-chances, run))
        best = order[np.diff(run[order], prepend=-1) > 0]
        return zip(best.tolist(), chances[best].tolist(), strict=True)
