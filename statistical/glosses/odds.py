"""The odds that a rare pair of a morpheme and a gloss is a slip, and not a new sense or form.

Each token is judged by all the others. How readily a morpheme takes a new gloss, or a gloss a new
form, is estimated from its partners seen once (Good & Turing). Each kind of slip is then weighed
by how likely it would be to produce just this token. This wins over ranking pairs by rarity
wherever common morphemes have many rare senses.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexground.runtime.arrays import Floats, Ints, Mask, starts_of
from lexground.solvers.fitting.lookup import entries
from lexground.statistical.glosses.concordance import Concordance, Tier
from lexground.statistical.glosses.spelling import Edit, Spelling, edit, resemble

# A pair with more tokens than this is established, and never a slip.
RARE = 2
# Slips of one kind for each token. A short text is taken to have half a slip of each kind more.
_RATE = 2e-4
# A pair seen n times is expected this much less than n times more.
_DISCOUNT = 0.4
# A spelling is compared with so many of the commonest that have the same partner.
_COMPARED = 8
# The neighbours on the two sides are not independent, so each counts for less than it would alone.
_TRUST = 0.6
_SMOOTHING = 5
# The share of wrong glosses that occur nowhere else.
_WRONG_AND_NEW = 0.05
# How much likelier a new pair is to be right if it resembles its symbols' usual partners.
_RESEMBLANCE = 20


class Typos(NamedTuple):
    """For each suspect, the odds of a typing error, and the symbol that would have been meant."""

    odds: Floats
    meant: Ints


class _Novelty(NamedTuple):
    """What the other tokens say of each suspect's symbol on one tier.

    `chance` is the symbol's share of the new pairs to come, or 1 if it has no `others`.
    """

    others: Ints
    chance: Floats


class Odds:
    """The odds of each kind of slip, for the `suspects`: the tokens of rare pairs."""

    def __init__(self, text: Concordance) -> None:
        self._text, self._rate = text, _RATE + 0.5 / len(text)
        self.suspects = np.flatnonzero(text.count[text.pair] <= RARE)
        self._counts = csr_array((text.count, (text.morphemes.of_pair, text.glosses.of_pair)))
        forms, glosses = (self._tokens(tier)[tier.of_pair] > 1 for tier in self._tiers)
        # The pairs seen once, by whether their form and their gloss occur elsewhere.
        self._new_pairs = np.bincount(2 * forms + glosses, text.count == 1, 4).reshape(2, 2) + 0.5
        self._expected = self._expect(self.suspects, self.suspects)

    @property
    def _tiers(self) -> tuple[Tier, Tier]:
        return self._text.morphemes, self._text.glosses

    def wrong_gloss(self) -> Floats:
        """Return the odds that some other gloss took the place of the right one."""
        text, at = self._text, self.suspects
        forms, glosses = (self._novelty(tier, at) for tier in self._tiers)
        source = forms.others - (text.count[text.pair[at]] - 1)
        source = np.where(forms.others > 0, source, self._new_pairs[0].sum())
        # A wrong gloss may be any gloss, though common ones come to hand more easily.
        drawn = (glosses.others / len(text) + 1 / len(text.glosses.symbols)) / 2
        drawn = np.where(glosses.others > 0, drawn, _WRONG_AND_NEW)
        written, usual = text.glosses.code[at], self._usual(*self._tiers)
        context = np.where(usual == written, 1, self._context(usual)) / self._context(written)
        odds: Floats = self._rate * source * drawn * context / self._expected
        return odds / np.where(self._resembles, _RESEMBLANCE, 1)

    def swapped(self, step: int) -> Floats:
        """Return the odds that a gloss changed places with the next (1) or the last (-1)."""
        text = self._text
        possible = text.follows[self.suspects + (step > 0)]
        here = self.suspects[possible]
        there, odds = here + step, np.zeros(len(self.suspects))
        exchanged = self._expect(here, there) * self._expect(there, here)
        exchanged *= self._seen(here, there) + self._seen(there, here) > 0
        differ = np.all([tier.code[here] != tier.code[there] for tier in self._tiers], axis=0)
        odds[possible] = (
            differ * exchanged / (self._expected[possible] * self._expect(there, there))
        )
        return self._rate * odds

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
        return Typos(self._rate * odds / self._expected, meant)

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

    def _context(self, gloss: Ints) -> Floats:
        """Return how much better than chance these glosses go with the suspects' neighbours."""
        at, code = self.suspects, self._text.glosses.code
        own, lift = gloss == code[at], np.ones(len(at))
        tokens = self._tokens(self._text.glosses)[gloss] - own
        for neighbour, together in self._neighbours:
            chance = np.bincount(neighbour)[neighbour[at]] / len(code)
            seen = entries(together, gloss, neighbour[at]) - own
            lift *= (seen / chance + _SMOOTHING) / (tokens + _SMOOTHING)
        return lift**_TRUST

    @cached_property
    def _neighbours(self) -> list[tuple[Ints, csr_array]]:
        """For each side, each token's neighbour in its word (or 0), and the counts by gloss."""
        word, code = self._text.word, self._text.glosses.code
        sides = [np.where(np.roll(word, k) == word, np.roll(code, k) + 1, 0) for k in (1, -1)]
        return [(side, csr_array((np.ones_like(code), (code, side)))) for side in sides]
