"""The odds that a rare pair of a morpheme and a gloss is a slip, and not a new sense or form.

The model judges each token by all the others. Its novelty, or how readily a morpheme takes a new
gloss and a gloss a new form, comes from their partners seen once (Good & Turing). Each kind of slip
is then weighed by how likely it would be to produce just this token. This wins over ranking pairs
by rarity wherever common morphemes have many rare senses.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import repeat
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.interlinear import unmarked
from lexground.runtime.arrays import Floats, Ints, Mask, starts_of
from lexground.solvers.fitting.lookup import entries
from lexground.statistical.glosses.concordance import RARE, Concordance, Tier
from lexground.statistical.glosses.rivals import RivalGlosses
from lexground.statistical.glosses.spelling import Edit, Spelling, edit, resemble

# Slips of one kind for each token. A short text is taken to have half a slip of each kind more.
_RATE = 2e-4
# Longer shifts for each swap.
_SHIFTS = 0.1
# A pair seen n times is expected this much less than n times more.
_DISCOUNT = 0.4
# A spelling is compared with so many of the commonest that have the same partner.
_COMPARED = 8
# The share of wrong glosses that occur nowhere else.
_WRONG_AND_NEW = 0.05
# How much likelier a new pair is to be right if it resembles its symbols' usual partners.
_RESEMBLANCE = 20


class Typos(NamedTuple):
    """For each suspect, the odds of a typing error, and the symbol that would have been meant."""

    odds: Floats
    meant: Ints


class Displacement(NamedTuple):
    """The tokens from `first` up to `end`, whose glosses each belong `step` places further on."""

    first: int
    end: int
    step: int
    odds: float


class _Novelty(NamedTuple):
    """What the other tokens say of each suspect's symbol on one tier.

    `chance` is the symbol's share of the new pairs to come, or 1 if it has no `others`.
    """

    others: Ints
    chance: Floats


class Odds:
    """The odds of each kind of slip, for the `suspects`: the tokens of rare pairs."""

    def __init__(self, text: Concordance) -> None:
        self._text, self.rate = text, _RATE + 0.5 / len(text)
        self.suspects = np.flatnonzero(text.count[text.pair] <= RARE)
        self._counts = csr_array((text.count, (text.morphemes.of_pair, text.glosses.of_pair)))
        forms, glosses = (self._tokens(tier)[tier.of_pair] > 1 for tier in self._tiers)
        # The pairs seen once, by whether their form and their gloss occur elsewhere.
        self._new_pairs = np.bincount(2 * forms + glosses, text.count == 1, 4).reshape(2, 2) + 0.5
        self._expected = self._expect(self.suspects, self.suspects)

    @property
    def _tiers(self) -> tuple[Tier, Tier]:
        return self._text.morphemes, self._text.glosses

    def wrong_gloss(self, rivals: RivalGlosses) -> Floats:
        """Return the odds that some other gloss took the place of the right one."""
        text, at = self._text, self.suspects
        forms, glosses = (self._novelty(tier, at) for tier in self._tiers)
        source = np.where(forms.others > 0, rivals.weight[at], self._new_pairs[0].sum())
        # A wrong gloss may be any gloss, though common ones come to hand more easily.
        drawn = (glosses.others / len(text) + 1 / len(text.glosses.symbols)) / 2
        drawn = np.where(glosses.others > 0, drawn, _WRONG_AND_NEW)
        # However short the text, nothing in it contradicts the only gloss of a morpheme.
        rate = np.where(forms.others > 0, self.rate, _RATE)
        odds: Floats = rate * source * drawn / (self._expected * rivals.lift_of_written[at])
        return odds / np.where(self._resembles, _RESEMBLANCE, 1)

    def displaced(self, step: int) -> Iterator[Displacement]:
        """Return the runs whose rare glosses belong to the next (1) or the last (-1) morpheme.

        The gloss that is left over goes to the other end, so a run of two is a swap.
        """
        text = self._text
        here = self.suspects[text.follows[self.suspects + (step > 0)]]
        gain = np.zeros(len(text))
        gain[here] = np.log(self._expect(here + step, here) / self._expect(here, here))
        moves = np.zeros(len(text), dtype=bool)
        moves[here] = self._seen(here + step, here) > 0
        moves[here] &= np.all([t.code[here] != t.code[here + step] for t in self._tiers], axis=0)
        edges = np.flatnonzero(np.diff(moves & (gain > 0), prepend=False, append=False))
        first, end = edges[::2] - (step < 0), edges[1::2] + (step > 0)
        bare, spare = (first, end - 1) if step > 0 else (end - 1, first)
        gains = np.diff(np.concatenate([[0], gain.cumsum()])[edges])[::2]
        gains += np.log(self._expect(bare, spare) / self._expect(spare, spare))
        odds = self.rate * np.where(end - first > 2, _SHIFTS, 1) * np.exp(gains.clip(max=100))
        return map(Displacement, first.tolist(), end.tolist(), repeat(step), odds.tolist())

    def copied(self) -> tuple[Ints, float]:
        """Return the tokens glossed by their own form, though it has a gloss, and the odds.

        This is less suspect in a text that often has no other gloss, as for loans and names.
        """
        text, (forms, glosses) = self._text, self._tiers
        pairs = zip(forms.of_pair.tolist(), glosses.of_pair.tolist(), strict=True)
        spelt = [(unmarked(forms.symbols[w]), glosses.symbols[g]) for w, g in pairs]
        copy = np.array([w == g and any(map(str.isalpha, w)) for w, g in spelt])
        alike = np.array([w.casefold() == g.casefold() for w, g in spelt])
        usual = text.commonest(forms, alike)[forms.of_pair]
        suspect = copy & ~alike[usual] & (text.count[usual] >= text.count)
        odds = (suspect.sum() + 0.5) / ((copy & ~suspect).sum() + 0.5)
        return np.flatnonzero(suspect[text.pair]), float(odds)

    def mistyped(self, tier: Tier, other: Tier) -> Typos:
        """Return the odds that the symbol on `tier` is one edit from what was meant."""
        text, names = self._text, tier.symbols
        order = np.lexsort((-text.count, other.of_pair))
        starts = starts_of(np.bincount(other.of_pair)).tolist()
        symbols, counts = tier.of_pair[order].tolist(), text.count[order].tolist()

        def nearest(partner: int, symbol: int, count: int) -> tuple[int, Edit | None]:
            first = starts[partner]
            for rank in range(first, min(starts[partner + 1], first + _COMPARED)):
                rival = symbols[rank]
                if counts[rank] < count:
                    break
                if rival != symbol and (change := edit(names[rival], names[symbol])):
                    return rank, change
            return 0, None

        def described(pairs: Ints) -> Iterator[tuple[int, int, int]]:
            partners, own = other.of_pair[pairs].tolist(), tier.of_pair[pairs].tolist()
            return zip(partners, own, text.count[pairs].tolist(), strict=True)

        second = np.delete(order, starts[:-1])
        spelling = Spelling(
            names, [nearest(*pair)[1] for pair in described(second[text.count[second] > 1])]
        )
        odds, meant = np.zeros(len(self.suspects)), tier.code[self.suspects]
        chosen = np.flatnonzero(np.diff(starts)[other.code[self.suspects]] > 1)
        new = (self._tokens(tier)[meant] == 1).tolist()
        for i, pair in zip(
            chosen.tolist(), described(text.pair[self.suspects[chosen]]), strict=True
        ):
            rank, change = nearest(*pair)
            if change:
                meant[i], right = symbols[rank], names[symbols[rank]]
                rightly: float = _RESEMBLANCE if pair[2] == 1 else 1
                if new[i]:
                    rightly = spelling.as_new_symbol(right, names[pair[1]], change)
                odds[i] = counts[rank] * spelling.as_error(right, change) / rightly
        return Typos(self.rate * odds / self._expected, meant)

    def _expect(self, form_of: Ints, gloss_of: Ints) -> Floats:
        """Return how often the other tokens expect one token's form with another's gloss.

        The chance of a new symbol's spelling is left out, since most comparisons share it.
        """
        morphemes, glosses = self._tiers
        seen = self._seen(form_of, gloss_of)
        form, gloss = self._novelty(morphemes, form_of), self._novelty(glosses, gloss_of)
        new = self._new_pairs[form.others.clip(max=1), gloss.others.clip(max=1)]
        return np.where(
            seen > 0, seen - _DISCOUNT, (new * form.chance * gloss.chance).clip(max=0.5)
        )

    def _seen(self, form_of: Ints, gloss_of: Ints) -> Ints:
        morphemes, glosses = self._tiers
        seen: Ints = entries(self._counts, morphemes.code[form_of], glosses.code[gloss_of])
        seen -= form_of == gloss_of
        return seen

    def _novelty(self, tier: Tier, tokens: Ints) -> _Novelty:
        """A symbol is as ready for a new partner as it has partners, above all those seen once."""
        text, symbol = self._text, tier.code[tokens]
        weights, total = np.where(text.count == 1, 1, 0.4), self._tokens(tier)
        readiness = np.bincount(tier.of_pair, weights) - 0.3
        alone = text.count[text.pair[tokens]] == 1
        others = total[symbol] - 1
        return _Novelty(others, np.where(others, (readiness[symbol] - alone) / readiness.sum(), 1))

    def _tokens(self, tier: Tier) -> Ints:
        return np.bincount(tier.of_pair, self._text.count).astype(np.int64)

    def _usual(self, tier: Tier, other: Tier) -> Ints:
        """Return the commonest partner on `other` of each suspect's symbol on `tier`."""
        return other.of_pair[self._text.commonest(tier)][tier.code[self.suspects]]

    @cached_property
    def _resembles(self) -> Mask:
        """Whether a suspect's gloss is like its form's usual one, or its form like its gloss's."""
        alike = np.zeros(len(self.suspects), dtype=bool)
        for tier, other in self._tiers, self._tiers[::-1]:
            written, usual = other.code[self.suspects], self._usual(tier, other)
            odd, names = np.flatnonzero(written != usual), other.symbols
            pairs = zip(written[odd].tolist(), usual[odd].tolist(), strict=True)
            alike[odd] |= np.array([resemble(names[a], names[b]) for a, b in pairs], dtype=bool)
        return alike
