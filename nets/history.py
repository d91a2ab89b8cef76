"""What the same speaker said before each command, and how like it that was."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from lexground.nets.episodes import Episodes
from lexground.nets.situations import Floats
from lexground.runtime.arrays import Ints, owners, starts_of
from lexground.runtime.deadline import Deadline

# At least this many of a speaker's commands are remembered. The limit keeps the work linear.
REMEMBERED = 200


@dataclass(frozen=True)
class Stretch:
    """Consecutive commands of one speaker: `old` that are only remembered, and then new ones.

    `commands` are their positions among all commands, `episodes` numbers their episodes, and
    `similarity` has the cosine of each pair.
    """

    commands: Ints
    episodes: Ints
    similarity: Floats
    old: int

    @property
    def new(self) -> Ints:
        return self.commands[self.old :]


def stretches(episodes: Episodes, vectors: csr_array, deadline: Deadline) -> Iterator[Stretch]:
    """Yield each speaker's stretches in order, so that every command is new in just one."""
    numbers = owners(starts_of(np.array([len(episode.commands) for episode in episodes])))
    said: dict[str, list[int]] = {}
    for position, number in enumerate(numbers.tolist()):
        said.setdefault(episodes[number].speaker, []).append(position)
    for positions in said.values():
        for start in range(0, len(positions), REMEMBERED):
            deadline.check()
            old = min(start, REMEMBERED)
            commands = np.array(positions[start - old : start + REMEMBERED])
            yield Stretch(commands, numbers[commands], _cosines(vectors[commands]), old)


def _cosines(rows: csr_array) -> Floats:
    # Without its empty columns, the product takes no longer for a larger vocabulary.
    used, columns = np.unique(rows.indices, return_inverse=True)
    narrow = csr_array((rows.data, columns, rows.indptr), (rows.shape[0], len(used)))
    products: Floats = (narrow @ narrow.T).toarray()
    return products
