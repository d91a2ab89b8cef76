"""The network as one listener: its members' mean belief, joined with its memory if it has one."""

from collections import defaultdict

import numpy as np

from lexground.nets import modern, paper
from lexground.nets.episodes import Episode, Episodes
from lexground.nets.forward import beliefs, last_words, log_beliefs
from lexground.nets.network import Network, Regime
from lexground.nets.situations import Floats
from lexground.nets.training import shuffler
from lexground.runtime.deadline import Deadline

_ADAPTING_EPOCHS = 8


def listen(
    network: Network, episodes: Episodes, deadline: Deadline, *, adapt: bool, seed: int
) -> Floats:
    """Return the belief after each command. The network is left as it was.

    Only with `adapt` is any target read, and then only once its whole episode has been answered.
    """
    if adapt and not network.memory:
        return _retraining(network, episodes, deadline, seed)
    data = network.encode(episodes)
    if not network.memory:
        mean: Floats = beliefs(network, data, last_words(data), deadline).mean(axis=1)
        return mean
    logs = log_beliefs(network, data, last_words(data), deadline)
    return network.memory.believe(logs, episodes, network.pieces, network.masked, adapt, deadline)


def _retraining(network: Network, episodes: Episodes, deadline: Deadline, seed: int) -> Floats:
    """Give each speaker a copy of the network, to train on each episode whose targets are known."""
    played = defaultdict(list)
    for position, episode in enumerate(episodes):
        played[episode.speaker].append(position)
    heard = {}
    for positions in played.values():
        partner = network.over([episodes[position] for position in positions])
        for position in positions:
            episode = episodes[position]
            heard[position] = listen(partner, [episode], deadline, adapt=False, seed=seed)
            if position != positions[-1] and all(c.target for c in episode.commands):
                _learn(partner, episode, deadline, seed)
    return np.concatenate([heard[position] for position in range(len(episodes))])


def _learn(network: Network, episode: Episode, deadline: Deadline, seed: int) -> None:
    data, rng = network.encode([episode]), shuffler(seed)
    if network.regime is Regime.PAPER:
        paper.learn(network, data, _ADAPTING_EPOCHS, rng, deadline)
    else:
        modern.learn(network, data, _ADAPTING_EPOCHS, rng, deadline, rates=modern.ADAPTING_RATES)
