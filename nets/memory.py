"""The modern network's second recurrence: from command to command of one speaker.

People settle on their own name for a piece, and use it again. So the network keeps each command
with the belief that it led to, and later commands attend to those like them, as in the neural cache
of Grave, Joulin & Usunier (2017). What it recalls is weighed with what the words say: through the
hidden layer, and through direct connections from the command's bag of terms.

Only adapting replaces a kept belief with the target, once its episode is over. A piece's leaving
`available` is never taken as the answer to an earlier command.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from lexground.nets.cues import weigh
from lexground.nets.episodes import Episodes, commands_of
from lexground.nets.history import Stretch, stretches
from lexground.nets.rehearsals import Machines
from lexground.nets.situations import Floats, Situations
from lexground.nets.svm import WordSvm
from lexground.runtime.arrays import Mask
from lexground.runtime.deadline import Deadline

# Each cue's usual gate: while the memory holds only beliefs, and once it holds targets too.
_USUAL = {
    "log belief from the hidden layer": (0.7, 0.5),
    "the same, if the speaker has played before": (0, 0),
    "score from the direct connections": (1.5, 1.5),
    "available": (0, 0),
    "left last": (0, 0),
    "what the hidden layer made of earlier episodes": (0, 0),
    "what it made of like commands in them": (0, 0),
    "kept from earlier episodes": (0, 0),
    "kept from like commands in them": (0, 0),
    "kept from this episode": (0, 0),
    "kept from like commands in it": (0, 0),
    "kept from the previous command": (0, 0),
    "kept from earlier episodes, by kernel ridge regression": (0, 3),
    "log of what is kept from like commands in earlier episodes": (0.5, 0.5),
}
USUAL_GATES = np.array(list(_USUAL.values()), np.float32).T
# Attention to an episode falls by a factor of e after this many commands for each piece.
_FADING = 2
# What is recalled of a piece is never taken for less than this.
_FAINTEST = 0.01
# The gates change the beliefs that are kept, and those the best gates. This many rounds settle it.
_ROUNDS = 3


class _Heard(NamedTuple):
    """Commands, with all that is known of them before any belief is kept."""

    logs: Floats
    direct: Floats
    situations: Situations
    barred: Floats
    attended: Iterable[tuple[Stretch, Floats]]


class _Recalled(NamedTuple):
    """Each command's cues and belief, and whether the memory held a target by then."""

    cues: Floats
    beliefs: Floats
    told: Mask


@dataclass(frozen=True, eq=False)
class Memory:
    """The direct connections, and two rows of gates: one weight for each cue of `_USUAL`."""

    direct: WordSvm
    gates: Floats

    @classmethod
    def train(
        cls,
        machines: Machines,
        rehearsed: Sequence[Floats],
        pieces: tuple[str, ...],
        masked: bool,
        deadline: Deadline,
    ) -> "Memory":
        """Fit the gates, given a hidden layer's log beliefs in each rehearsal of `machines`."""
        rehearsals = []
        for (_, others, machine), logs in zip(machines.rehearsals, rehearsed, strict=True):
            heard = _hear(machine, logs, others, pieces, masked, deadline)
            rehearsals.append(heard._replace(attended=list(heard.attended)))
        return cls(machines.whole, _fit_gates(rehearsals, deadline))

    def believe(
        self,
        logs: Floats,
        episodes: Episodes,
        pieces: tuple[str, ...],
        masked: bool,
        adapt: bool,
        deadline: Deadline,
    ) -> Floats:
        """Return the belief after each command, given the log beliefs from the hidden layer."""
        heard = _hear(self.direct, logs, episodes, pieces, masked, deadline)
        beliefs = np.empty_like(logs)
        for stretch, recalled in _recall(heard, self.gates, adapt):
            beliefs[stretch.new] = recalled.beliefs
        return beliefs


def _hear(
    direct: WordSvm,
    logs: Floats,
    episodes: Episodes,
    pieces: tuple[str, ...],
    masked: bool,
    deadline: Deadline,
) -> _Heard:
    situations = Situations.of(episodes, pieces)
    vectors = direct.bags.vectors(commands_of(episodes))
    attended = ((s, _attention(s, len(pieces))) for s in stretches(episodes, vectors, deadline))
    scores = direct.scores(vectors, situations)
    return _Heard(logs, scores, situations, situations.barred(masked), attended)


def _attention(stretch: Stretch, pieces: int) -> Floats:
    """Return new commands × ways of attending × commands. None attends to itself or a later one."""
    episodes, similarity = stretch.episodes, stretch.similarity
    places = np.arange(len(episodes))
    lags = places[:, None] - places
    opens, ends = np.searchsorted(episodes, episodes), np.searchsorted(episodes, episodes, "right")
    between = opens[:, None] - ends
    earlier = (between >= 0) * np.exp(-np.abs(between) / (_FADING * pieces))
    this = (lags > 0) & (between < 0)
    # If K + I = L Lᵀ, regression on the first n commands has the weights L[t, :n] L[:n, :n]⁻¹.
    root = cholesky(similarity + np.eye(len(episodes), dtype=np.float32), lower=True)
    regression = solve_triangular(root, (root * (between >= 0)).T, trans="T", lower=True).T
    ways = earlier, earlier * similarity**2, this, this * similarity, this & (lags == 1), regression
    return np.stack([way[stretch.old :] for way in ways], axis=1, dtype=np.float32)


def _recall(heard: _Heard, gates: Floats, adapt: bool) -> Iterator[tuple[Stretch, _Recalled]]:
    """Hear each speaker's commands in turn, keeping each belief for those that follow."""
    believed = np.empty_like(heard.logs)
    for stretch, attention in heard.attended:
        kept, targets = believed[stretch.commands], heard.situations.targets[stretch.commands]
        kept[stretch.old :] = 0
        known = np.logical_and(targets.sum(axis=1), adapt)
        opens = np.searchsorted(stretch.episodes, stretch.episodes[stretch.old :])
        told = np.concatenate([[False], np.logical_or.accumulate(known)])[opens]
        cues, first = _cues_without_beliefs(heard, stretch, attention, opens > 0)
        over = 0
        for row, (command, opened) in enumerate(zip(stretch.new, opens.tolist(), strict=True)):
            if over < opened:
                finished, over = slice(over, opened), opened
                np.copyto(kept[finished], targets[finished], where=known[finished, None])
            reads = np.matmul(attention[row], kept, out=cues[row, first:-1])
            np.log(reads[1] + _FAINTEST, out=cues[row, -1])
            scores = gates[int(told[row])] @ cues[row] + heard.barred[command]
            odds = np.exp(scores - scores.max())
            kept[stretch.old + row] = believed[command] = odds / odds.sum()
        yield stretch, _Recalled(cues.mT, believed[stretch.new], told)


def _cues_without_beliefs(
    heard: _Heard, stretch: Stretch, attention: Floats, familiar: Mask
) -> tuple[Floats, int]:
    """Return new commands × cues × pieces, and the first cue that is left to fill in."""
    logs, new = heard.logs[stretch.new], stretch.new
    impressions = attention[:, :2] @ np.exp(heard.logs[stretch.commands])
    words = np.stack([logs, logs * familiar[:, None], heard.direct[new]], axis=1)
    given = np.concatenate([words, heard.situations.pointers[new], impressions], axis=1)
    return np.pad(given, ((0, 0), (0, len(_USUAL) - given.shape[1]), (0, 0))), given.shape[1]


def _fit_gates(rehearsals: list[_Heard], deadline: Deadline) -> Floats:
    """Fit each row of gates in turn. As in the paper, no error flows back through what is kept."""
    gates = USUAL_GATES.copy()
    for row, adapt in enumerate((False, True)):
        for _ in range(_ROUNDS):
            parts = [part for heard in rehearsals for part in _examples(heard, gates, adapt)]
            cues, barred, targets = map(np.concatenate, zip(*parts, strict=True))
            gates[row] = weigh(cues, barred, targets, USUAL_GATES[row], deadline)
    return gates


def _examples(heard: _Heard, gates: Floats, adapt: bool) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Yield the cues, barred pieces and targets of the commands that one row of gates answers."""
    for stretch, recalled in _recall(heard, gates, adapt):
        gated = recalled.told == adapt
        commands = stretch.new[gated]
        yield recalled.cues[gated], heard.barred[commands], heard.situations.targets[commands]
