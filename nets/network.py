"""The simple recurrent network (Elman 1990), as St. John wired it to the puzzle.

After word w the hidden layer is h = f(words[w] + [previous h, situation, 1] @ hidden), and the
outputs are output @ h + bias. Several members, which differ in their seeds, lie in the same arrays.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lexground.nets.episodes import Episodes, always_available, commands_of
from lexground.nets.memory import Memory
from lexground.nets.situations import POINTERS, Floats, Situations
from lexground.runtime.arrays import Ints, starts_of
from lexground.runtime.errors import InputError

MOST_MEMBERS = 100
UNKNOWN = 0
_STEM_LETTERS = 4


class Regime(StrEnum):
    PAPER = "paper"
    MODERN = "modern"

    @property
    def units(self) -> int:
        """The size of the hidden layer."""
        return 40 if self is Regime.PAPER else 128

    def features(self, word: str) -> tuple[str, ...]:
        """Return the input units that a word turns on. A stem lets new forms be understood."""
        # The space keeps a stem apart from every word.
        return (word,) if self is Regime.PAPER else (word, f"{word[:_STEM_LETTERS]} …")

    def vocabulary(self, episodes: Episodes) -> tuple[str, ...]:
        words = dict.fromkeys(word for c in commands_of(episodes) for word in c.words)
        return tuple(dict.fromkeys(unit for word in words for unit in self.features(word)))


class Weights(NamedTuple):
    """The parameters, or a gradient. Row `UNKNOWN` of `words` stays zero."""

    words: Floats  # (1 + vocabulary) × members × units
    hidden: Floats  # members × (units + situation + 1) × units
    output: Floats  # members × outputs × units
    bias: Floats  # members × outputs


@dataclass(frozen=True)
class Encoded:
    """Episodes as arrays. Command c has words `starts[c]:starts[c + 1]` of `tokens`."""

    tokens: Ints
    starts: Ints
    episode_starts: Ints
    inputs: Floats
    pointers: Floats
    situations: Situations

    def __len__(self) -> int:
        return len(self.inputs)


@dataclass(frozen=True, eq=False)
class Network:
    """Weights, with the names of their units. If `masked`, only available pieces are chosen.

    A modern network that was trained on several speakers has a `memory`, which its members share.
    """

    regime: Regime
    vocabulary: tuple[str, ...] = field(repr=False)
    pieces: tuple[str, ...]
    masked: bool
    weights: Weights = field(repr=False)
    memory: Memory | None = field(default=None, repr=False)

    @classmethod
    def untrained(
        cls, regime: Regime, episodes: Episodes, pieces: tuple[str, ...], members: int, seed: int
    ) -> "Network":
        """Return a network sized for these episodes. Member i is drawn from (seed, i) alone."""
        if not 0 < members <= MOST_MEMBERS:
            raise InputError(f"cannot train {members} seeds at once; give 1 to {MOST_MEMBERS}")
        vocabulary, masked = regime.vocabulary(episodes), always_available(episodes)
        sizes = shapes(regime, len(vocabulary), len(pieces), masked, members=1)
        drawn = [_draw(regime, sizes, np.random.default_rng([seed, i])) for i in range(members)]
        return cls(regime, vocabulary, pieces, masked, join(drawn))

    @property
    def members(self) -> int:
        return len(self.weights.bias)

    @cached_property
    def rows(self) -> dict[str, int]:
        """The row of `weights.words` for each input unit."""
        return {unit: row for row, unit in enumerate(self.vocabulary, start=1)}

    def select(self, members: Sequence[int] | Ints) -> "Network":
        """Return a copy of some members."""
        words, *others = self.weights
        chosen = (array.take(members, axis=0) for array in others)
        return replace(self, weights=Weights(words.take(members, axis=1), *chosen))

    def over(self, episodes: Episodes) -> "Network":
        """Return a copy with just these episodes' words. New ones have no effect until learnt."""
        vocabulary = self.regime.vocabulary(episodes)
        rows = [UNKNOWN, *(self.rows.get(unit, UNKNOWN) for unit in vocabulary)]
        words, *others = self.weights
        weights = Weights(words[rows], *(array.copy() for array in others))
        return replace(self, vocabulary=vocabulary, weights=weights)

    def encode(self, episodes: Episodes) -> Encoded:
        commands = commands_of(episodes)
        spellings: dict[str, int] = {}
        codes = [spellings.setdefault(w, len(spellings)) for c in commands for w in c.words]
        units = [[self.rows.get(u, UNKNOWN) for u in self.regime.features(w)] for w in spellings]
        situations = Situations.of(episodes, self.pieces)
        seen = situations.pointers[:, : _sets_seen(self.regime)].reshape(len(commands), -1)
        return Encoded(
            tokens=np.array(units)[codes],
            starts=starts_of(np.array([len(c.words) for c in commands])),
            episode_starts=starts_of(np.array([len(e.commands) for e in episodes])),
            inputs=np.hstack([seen, np.ones((len(commands), 1), np.float32)]),
            pointers=situations.pointers[:, : _sets_scored(self.regime, self.masked)],
            situations=situations,
        )


def shapes(
    regime: Regime, vocabulary: int, pieces: int, masked: bool, members: int
) -> list[tuple[int, ...]]:
    """Return the shape of each array of `Weights`."""
    inputs = regime.units + _sets_seen(regime) * pieces + 1
    outputs = pieces + _sets_scored(regime, masked)
    return [
        (1 + vocabulary, members, regime.units),
        (members, inputs, regime.units),
        (members, outputs, regime.units),
        (members, outputs),
    ]


def join(parts: Sequence[Weights]) -> Weights:
    """Return the members of several networks side by side."""
    words, *others = zip(*parts, strict=True)
    return Weights(np.concatenate(words, axis=1), *map(np.concatenate, others))


def _sets_seen(regime: Regime) -> int:
    # The paper's network sees the available pieces, and must remember for itself which left last.
    return 1 if regime is Regime.PAPER else POINTERS


def _sets_scored(regime: Regime, masked: bool) -> int:
    return 0 if regime is Regime.PAPER or masked else POINTERS


def _draw(regime: Regime, sizes: list[tuple[int, ...]], rng: np.random.Generator) -> Weights:
    # Nothing trains the paper's network to remember, so its first weights must be wide enough to.
    reaches = (2.0, 1.0, 1.0, 1.0) if regime is Regime.PAPER else (0.17, 0.075, 0.17, 0.0)
    drawn = (rng.uniform(-r, r, size) for r, size in zip(reaches, sizes, strict=True))
    weights = Weights(*(array.astype(np.float32) for array in drawn))
    weights.words[UNKNOWN] = 0
    if regime is Regime.MODERN:
        weights.hidden[:, regime.units :] = 0
    return weights
