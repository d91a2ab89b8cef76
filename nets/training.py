"""Training in either regime."""

from dataclasses import dataclass, field, replace

import numpy as np

from lexground.nets import modern, paper
from lexground.nets.episodes import Episodes, commands_of
from lexground.nets.forward import last_words, log_beliefs
from lexground.nets.memory import Memory
from lexground.nets.network import Network, Regime
from lexground.nets.rehearsals import Machines
from lexground.runtime.deadline import Cause, Deadline
from lexground.runtime.errors import InputError
from lexground.runtime.result import HIDDEN, Result
from lexground.runtime.workers import Progress, no_progress


@dataclass(frozen=True)
class Training(Result):
    """A trained `network`. Its `training_accuracy` says nothing about new speakers.

    `masked` says that it chooses only available pieces, and `remembers` that it uses what a speaker
    said before. If the status is `undecided`, `cause` says why.
    """

    status: str
    regime: str
    seeds: int
    epochs: int
    masked: bool | None = None
    training_accuracy: float | None = None
    network: Network | None = field(default=None, metadata=HIDDEN, repr=False)
    remembers: bool | None = None
    cause: Cause | None = None


@dataclass(frozen=True)
class TrainingPlan:
    """How to train. With `epochs` None, the regime chooses."""

    regime: Regime
    members: int
    epochs: int | None
    seed: int

    @classmethod
    def of(cls, regime: str, members: int, epochs: int | None, seed: int) -> "TrainingPlan":
        if regime not in tuple(Regime):
            raise InputError(f"there is no regime {regime!r}; choose {' or '.join(Regime)}")
        if epochs is not None and epochs < 1:
            raise InputError(f"cannot train for {epochs} epochs; give 1 or more")
        return cls(Regime(regime), members, epochs, seed)

    def epochs_for(self, episodes: Episodes) -> int:
        if self.regime is Regime.PAPER:
            return self.epochs or paper.EPOCHS
        return self.epochs or modern.default_epochs(len(commands_of(episodes)))

    def train(
        self,
        episodes: Episodes,
        pieces: tuple[str, ...],
        deadline: Deadline,
        progress: Progress = no_progress,
        machines: Machines | None = None,
    ) -> Network:
        """Return a trained network. `machines` saves training those of `episodes` again.

        Only the modern regime has a memory, and its gates need a second speaker to be fitted on.
        """
        plan = replace(self, epochs=self.epochs_for(episodes))
        network = plan._train_weights(episodes, pieces, deadline, progress)
        if self.regime is Regime.PAPER or len({episode.speaker for episode in episodes}) < 2:
            return network
        machines = machines or Machines.train(episodes, pieces, deadline)
        rehearsed = []
        for training, others, _ in machines.rehearsals:
            lone = replace(plan, members=1)._train_weights(training, pieces, deadline)
            data = lone.encode(others)
            rehearsed.append(log_beliefs(lone, data, last_words(data), deadline))
        memory = Memory.train(machines, rehearsed, pieces, network.masked, deadline)
        return replace(network, memory=memory)

    def _train_weights(
        self,
        episodes: Episodes,
        pieces: tuple[str, ...],
        deadline: Deadline,
        progress: Progress = no_progress,
    ) -> Network:
        network = Network.untrained(self.regime, episodes, pieces, self.members, self.seed)
        learn = paper.learn if self.regime is Regime.PAPER else modern.learn
        epochs, rng = self.epochs_for(episodes), shuffler(self.seed)
        learn(network, network.encode(episodes), epochs, rng, deadline, progress)
        return network


def shuffler(seed: int) -> np.random.Generator:
    """Return the source of a run's order and noise, which is apart from that of its weights."""
    return np.random.default_rng(seed).spawn(1)[0]
