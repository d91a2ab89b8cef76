"""What a listener knows apart from the words, as arrays, and how it bears on the choice."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexground.nets.episodes import Command, Episodes, commands_of, last_to_leave
from lexground.runtime.arrays import Ints
from lexground.runtime.errors import InputError

# float32 in use; the gradient checks run the same code in float64.
Floats = NDArray[np.floating[Any]]

# A score can go to a piece by name, to all that are available, or to the one that left last.
POINTERS = 2


@dataclass(frozen=True)
class Situations:
    """Rows of 0s and 1s, one for each command, with a column for each piece."""

    available: Floats
    last_left: Floats
    targets: Floats

    @classmethod
    def of(cls, episodes: Episodes, pieces: Sequence[str]) -> "Situations":
        commands = commands_of(episodes)
        _refuse_other_pieces(commands, pieces)
        return cls(
            _indicators((c.available for c in commands), pieces),
            _indicators(last_to_leave(episodes), pieces),
            _indicators(([c.target] if c.target else [] for c in commands), pieces),
        )

    @property
    def answers(self) -> Ints:
        """The column of each command's target."""
        columns: Ints = self.targets.argmax(axis=1)
        return columns

    @cached_property
    def pointers(self) -> Floats:
        """The sets that a score can point at: commands × `POINTERS` × pieces."""
        return np.stack([self.available, self.last_left], axis=1)

    def barred(self, masked: bool) -> Floats:
        """Return what to add to scores so that, if `masked`, only available pieces are chosen."""
        nothing = np.zeros_like(self.available)
        return mask(nothing[:, None], self.available)[:, 0] if masked else nothing


def point(outputs: Floats, pointers: Floats) -> Floats:
    """Return each piece's score: its own output, plus that of each set which holds it.

    `outputs` is commands × members × (pieces + sets), and `pointers` commands × sets × pieces.
    """
    _, sets, pieces = pointers.shape
    return outputs[..., :pieces] + outputs[..., pieces:] @ pointers if sets else outputs


def point_back(errors: Floats, pointers: Floats) -> Floats:
    """Return the gradient at the outputs of `point`, given that at its scores."""
    return np.concatenate([errors, errors @ pointers.mT], axis=-1) if pointers.size else errors


def mask(scores: Floats, available: Floats) -> Floats:
    """Rule out pieces that are not available, unless none is."""
    gone = (available == 0) & available.any(axis=-1, keepdims=True)
    return np.where(gone[:, None], -np.inf, scores)


def _indicators(sets: Iterable[Collection[str]], pieces: Sequence[str]) -> Floats:
    column = {piece: index for index, piece in enumerate(pieces)}
    columns = [[column[piece] for piece in members] for members in sets]
    matrix = np.zeros((len(columns), len(pieces)), np.float32)
    rows = np.repeat(np.arange(len(columns)), list(map(len, columns)))
    matrix[rows, [index for row in columns for index in row]] = 1
    return matrix


def _refuse_other_pieces(commands: Sequence[Command], pieces: Sequence[str]) -> None:
    known = {*pieces, None}
    for command in commands:
        for piece in (*command.available, command.target):
            if piece not in known:
                where = f"line {command.line}: " if command.line else ""
                raise InputError(
                    f"{where}the network has no piece {piece!r}; train it on data with that "
                    f"piece, or use its own, which start {' '.join(pieces[:12])}"
                )
