"""A trained network's answer to each command."""

from dataclasses import dataclass

from lexground.nets.episodes import Episodes, commands_of
from lexground.nets.listening import listen
from lexground.nets.network import Network
from lexground.runtime.deadline import Cause, Deadline
from lexground.runtime.result import Result, Row


@dataclass(frozen=True)
class Choice:
    """The piece chosen for one command, and the `belief` in it.

    `beliefs` has the belief in every piece, and `unknown` the words that training never met.
    """

    line: int
    command: str
    choice: str
    belief: float
    target: str | None
    correct: bool | None
    unknown: tuple[str, ...]
    beliefs: dict[str, float]


@dataclass(frozen=True)
class Choices(Result):
    """Choices in the order of the file. `accuracy` is over the commands that have a target.

    If the status is `undecided`, `cause` says why.
    """

    status: str
    accuracy: float | None = None
    items: tuple[Choice, ...] = ()
    cause: Cause | None = None

    def rows(self) -> list[Row]:
        """Return a row for each command, with a column `belief_PIECE` for each piece."""
        return list(map(_row, self.items))


def _row(item: Choice) -> Row:
    row = {**vars(item), "unknown": " ".join(item.unknown)}
    del row["beliefs"]
    return row | {f"belief_{piece}": belief for piece, belief in item.beliefs.items()}


def choose(
    network: Network, episodes: Episodes, deadline: Deadline, *, adapt: bool, seed: int
) -> Choices:
    shares = listen(network, episodes, deadline, adapt=adapt, seed=seed)
    best = zip(shares.argmax(axis=1).tolist(), shares.tolist(), strict=True)
    items = [
        Choice(
            command.line,
            " ".join(command.words),
            network.pieces[piece],
            beliefs[piece],
            command.target,
            correct=network.pieces[piece] == command.target if command.target else None,
            unknown=tuple(word for word in command.words if word not in network.rows),
            beliefs=dict(zip(network.pieces, beliefs, strict=True)),
        )
        for command, (piece, beliefs) in zip(commands_of(episodes), best, strict=True)
    ]
    judged = [item.correct for item in items if item.correct is not None]
    accuracy = sum(judged) / len(judged) if judged else None
    return Choices("done", accuracy, tuple(sorted(items, key=lambda item: item.line)))
