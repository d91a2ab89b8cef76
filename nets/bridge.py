"""Between the two papers: what the network believes, beside what the words so far determine."""

from dataclasses import dataclass

import numpy as np

from lexground.nets.episodes import Command, Episode
from lexground.nets.forward import beliefs, log_beliefs
from lexground.nets.network import Network
from lexground.nets.puzzle import BLOCKS, allowed, referents
from lexground.nets.situations import Floats
from lexground.runtime.deadline import Cause, Deadline
from lexground.runtime.result import Result, Row


@dataclass(frozen=True)
class WordHeard:
    """The belief after one word, and the blocks that the words so far allow.

    `allowed` is None off the puzzle, or once the words have left its grammar. `agreement` is the
    share of belief that lies on the allowed blocks.
    """

    word: str
    known: bool
    belief: dict[str, float]
    allowed: tuple[str, ...] | None
    agreement: float | None


@dataclass(frozen=True)
class Trace(Result):
    """A command word by word. `chance` is the `agreement` that guessing would get."""

    status: str
    choice: str | None = None
    agreement: float | None = None
    chance: float | None = None
    steps: tuple[WordHeard, ...] = ()
    cause: Cause | None = None

    def rows(self) -> list[Row]:
        return [
            {
                "position": position,
                "word": step.word,
                "piece": piece,
                "belief": belief,
                "allowed": None if step.allowed is None else piece in step.allowed,
            }
            for position, step in enumerate(self.steps, start=1)
            for piece, belief in step.belief.items()
        ]


def follow(network: Network, command: Command, deadline: Deadline) -> Trace:
    """Return the belief after each word of a speaker's first command."""
    shares = _word_by_word(network, command, deadline)
    on_puzzle = set(network.pieces) == set(BLOCKS)
    steps = []
    for heard, (word, row) in enumerate(zip(command.words, shares.tolist(), strict=True), start=1):
        belief = dict(zip(network.pieces, row, strict=True))
        exact = _exact(command, heard) if on_puzzle else None
        agreement = sum(belief[block] for block in exact) if exact else None
        steps.append(WordHeard(word, word in network.rows, belief, exact, agreement))
    choice = network.pieces[shares[-1].argmax()]
    judged = [(s.agreement, len(s.allowed) / len(command.available)) for s in steps if s.allowed]
    agreement, chance = np.array(judged).mean(axis=0).tolist() if judged else (None, None)
    return Trace("done", choice, agreement, chance, tuple(steps))


def _word_by_word(network: Network, command: Command, deadline: Deadline) -> Floats:
    data, at = network.encode([Episode("", (command,))]), np.arange(len(command.words))
    if not network.memory:
        mean: Floats = beliefs(network, data, at, deadline).mean(axis=1)
        return mean
    # Each beginning has a speaker of its own, so that none is remembered by the next.
    begun = [Episode(str(i), (Command(command.words[: i + 1], command.available),)) for i in at]
    logs = log_beliefs(network, data, at, deadline)
    return network.memory.believe(logs, begun, network.pieces, network.masked, False, deadline)


def _exact(command: Command, heard: int) -> tuple[str, ...] | None:
    """Return what the first words allow. Once a command is whole, nothing more can follow."""
    whole = referents(command.words, command.available) if heard == len(command.words) else ()
    return whole or allowed(command.words[:heard], command.available) or None
