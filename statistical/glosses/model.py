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

from lexground.runtime.arrays import Floats, Ints, Mask, gather, owners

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
    """The members that have equal keys, which are not negative. Each group has a `number`."""

    def __init__(self, keys: Ints, part: Ints | None = None) -> None:
        if part is None:
            self.number, self._within = numbered(keys), None
        else:
            order = np.argsort(keys * (part.max(initial=0) + 1) + part)
            new_key = np.diff(keys[order], prepend=-1) != 0
            new_part = new_key | (np.diff(part[order], prepend=-1) != 0)
            self.number, self._within = np.empty((2, len(keys)), dtype=np.int64)
            self.number[order], self._within[order] = new_key.cumsum(), new_part.cumsum()

    def others(self, weights: Floats) -> Floats:
        """Return the weight of each member's group, without the member or without its part."""
        own = weights if self._within is None else _totals(self._within, weights)
        rest: Floats = np.maximum(_totals(self.number, weights) - own, 0)
        return rest


def numbered(keys: Ints) -> Ints:
    """Number the distinct keys."""
    return np.unique(keys, return_inverse=True)[1]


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
    a `part`, such as a passage, then none is judged by its own part.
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

    def associations(self, cues: Iterable[Cue]) -> Iterator[Association]:
        """Yield each cue, counted. One who needs them only once need not keep them all."""
        tokens = np.arange(len(self._morpheme))
        scopes = {False: self._morpheme, True: np.zeros_like(tokens)}
        sizes = {
            general: self._groups(scope, tokens).others(self._counted).clip(min=1)
            for general, scope in scopes.items()
        }
        for cue in cues:
            holder = owners(cue.starts)
            alike = self._groups(paired(scopes[cue.general][holder], cue.value), holder)
            rate = alike.others(self._counted[holder]) / sizes[cue.general][holder]
            entry, lengths = gather(cue.starts, self._token)
            option = np.arange(len(lengths)).repeat(lengths)
            kind = (self.meanings if cue.general else self.senses).number[option]
            together = self._groups(paired(kind, cue.value[entry]), holder[entry])
            yield Association(cue.general, option, together, rate[entry])

    def evidence(self, associations: Iterable[Association], chances: Floats) -> Iterator[Floats]:
        """Yield each cue's log lift for every option, if the options have these chances."""
        uses = {False: self.senses.others(chances), True: self.meanings.others(chances)}
        for general, option, together, rate in associations:
            lifts = log_lift(together.others(chances[option]), uses[general][option] * rate)
            yield np.bincount(option, lifts, len(chances)).astype(float, copy=False)

    def _groups(self, keys: Ints, token: Ints) -> Groups:
        return Groups(keys, None if self._part is None else self._part[token])
