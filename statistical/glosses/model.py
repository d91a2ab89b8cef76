"""The one model of which sense a token has. Glossing, `senses` and the slips all ask it.

An *option* gives a token a meaning. Its weight is

    (uses + novelty) × Π lift ** trust.

`uses` counts the other tokens of the morpheme that have this meaning, and `novelty` is the weight
of a sense that none has, as in a Dirichlet process. Each cue, such as the next morpheme, has a
*lift*: how much more often than by chance other tokens have both the cue's value and the meaning.

Every count leaves out the token that is judged, so the model can judge the text that it is made of.
Counts may be fractions, so it can also be made of its own guesses.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lexground.runtime.arrays import Floats, Ints, Mask, gather, owners, starts_of

# Added to the count that was seen and to the count that was expected.
_SMOOTHING = 0.2
# Cues overlap, so each counts for far less than it would alone, unless a text shows otherwise.
USUAL_TRUST = 0.25


class Cue(NamedTuple):
    """Token t has the values `value[starts[t]:starts[t + 1]]`.

    A `general` cue speaks of a meaning, whichever morpheme has it. Others speak of one sense.
    """

    starts: Ints
    value: Ints
    general: bool


class Groups:
    """The members that have equal keys, which are not negative. Each group has a `number`.

    Any `part` of the members is a run of them.
    """

    def __init__(self, keys: Ints, part: Ints | None = None) -> None:
        order, ordered = _sorted(keys)
        first = np.ones(len(keys), dtype=bool)
        first[1:] = ordered[1:] != ordered[:-1]
        self.number: Ints = np.empty_like(order)
        self.number[order] = first.cumsum() - 1
        self._within = None
        if part is not None:
            ordered = part[order]
            first[1:] |= ordered[1:] != ordered[:-1]
            self._within = np.empty_like(order)
            self._within[order] = first.cumsum()

    def others(self, weights: Floats) -> Floats:
        """Return the weight of each member's group, without the member or without its part."""
        own = weights if self._within is None else _totals(self._within, weights)
        rest: Floats = np.maximum(_totals(self.number, weights) - own, 0)
        return rest


def _sorted(keys: Ints) -> tuple[Ints, Ints]:
    """Return the stable order of the keys, and the keys in that order."""
    bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.argsort(keys, kind="stable")
        return order, keys[order]
    # NumPy sorts values several times faster than it sorts their positions.
    packed = np.sort(keys.astype(np.int64, copy=False) << bits | np.arange(len(keys)))
    return packed & (1 << bits) - 1, packed >> bits


def paired(first: Ints, second: Ints) -> Ints:
    """Return a key for each pair."""
    keys: Ints = first * (second.max(initial=0) + 1) + second
    return keys


def log_lift(seen: Floats, expected: Floats) -> Floats:
    ratio: Floats = np.log((seen + _SMOOTHING) / (expected + _SMOOTHING))
    return ratio


def _totals(group: Ints, weights: Floats) -> Floats:
    totals: Floats = np.bincount(group, weights).astype(float, copy=False)[group]
    return totals


class Association(NamedTuple):
    """One cue, counted. Each entry is an `option` with one of its token's values.

    `rate` is the share of comparable tokens that have this value.
    """

    general: bool
    option: Ints
    together: Groups
    rate: Floats


class SenseModel:
    """Judges the options that give each `token` a `meaning`. They are sorted by token.

    Token t is of `morpheme[t]`, and is evidence for others if it is `counted[t]`. If tokens are in
    a `part`, a run such as a passage, then none is judged by its own part.
    """

    def __init__(
        self,
        morpheme: Ints,
        token: Ints,
        meaning: Ints,
        counted: Mask | None = None,
        part: Ints | None = None,
    ) -> None:
        self._morpheme, self._token, self._part = morpheme, token, part
        self._counted = np.ones(len(morpheme)) if counted is None else counted.astype(float)
        self.senses = self._groups(paired(morpheme[token], meaning), token)
        self.meanings = self._groups(meaning, token)
        every = np.arange(len(morpheme))
        self._peers = {
            general: self._groups(scope, every).others(self._counted).clip(min=1)
            for general, scope in ((False, morpheme), (True, np.zeros_like(morpheme)))
        }
        # Where a morpheme's tokens have one option in all, every lift of that sense is 1.
        owner = np.zeros(self.senses.number.max(initial=-1) + 1, dtype=np.int64)
        owner[self.senses.number] = morpheme[token]
        self._has_choice = (np.bincount(owner, minlength=morpheme.max(initial=0) + 1) > 1)[morpheme]

    def association(self, cue: Cue) -> Association:
        """Count a cue. One who needs it only once need not keep it."""
        starts, value, general = cue
        if not general:
            value = value[self._has_choice[owners(starts)]]
            starts = starts_of(np.diff(starts) * self._has_choice)
        entry, lengths = gather(starts, self._token)
        rate = self._rate(owners(starts), value, general)[entry]
        option = np.arange(len(lengths)).repeat(lengths)
        keys = paired((self.meanings if general else self.senses).number[option], value[entry])
        part = None if self._part is None else self._part[self._token][option]
        return Association(general, option, Groups(keys, part), rate)

    def evidence(self, associations: Iterable[Association], chances: Floats) -> Iterator[Floats]:
        """Return each cue's log lift for every option, if the options have these chances."""
        uses = {False: self.senses.others(chances), True: self.meanings.others(chances)}

        def lifts(association: Association) -> Floats:
            general, option, together, rate = association
            each = log_lift(together.others(chances[option]), uses[general][option] * rate)
            return np.bincount(option, each, len(chances)).astype(float, copy=False)

        return map(lifts, associations)

    def _rate(self, holder: Ints, value: Ints, general: bool) -> Floats:
        """Return the share that has each value among the other tokens, or those of its morpheme."""
        keys = value if general else paired(self._morpheme[holder], value)
        alike = self._groups(keys, holder).others(self._counted[holder])
        rate: Floats = alike / self._peers[general][holder]
        return rate

    def _groups(self, keys: Ints, token: Ints) -> Groups:
        return Groups(keys, None if self._part is None else self._part[token])
