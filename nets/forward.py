"""Running the network over many sequences at once, without padding."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit, log_expit, log_softmax, logsumexp, softmax

from lexground.nets.network import Encoded, Network, Regime, Weights
from lexground.nets.situations import Floats, mask, point
from lexground.runtime.arrays import Ints, owners, starts_of
from lexground.runtime.deadline import Deadline

# Modern units are rectified. The ceiling keeps a long command from overflowing them.
CEILING = 20.0
_SEQUENCES_AT_ONCE = 128


@dataclass(frozen=True)
class Packing:
    """Sequences laid out by time: every first word, longest sequence first, then every second…

    Row r holds the word at `positions[r]`, of sequence `order[ranks[r]]`. Each of `steps` pairs
    the rows of one time with the rows of the same sequences one word earlier.
    """

    order: Ints
    lengths: Ints
    ranks: Ints
    positions: Ints
    steps: list[tuple[slice, slice]]

    @classmethod
    def of(cls, starts: Ints, sequences: Ints) -> "Packing":
        lengths = starts[sequences + 1] - starts[sequences]
        longest_first = np.argsort(-lengths, kind="stable")
        order, lengths = sequences[longest_first], lengths[longest_first]
        times, ranks = np.nonzero(np.arange(lengths[0])[:, None] < lengths)
        spans = pairwise(pairwise(starts_of(np.bincount(times)).tolist()))
        steps = [(slice(a, b), slice(before, before + b - a)) for (before, _), (a, b) in spans]
        return cls(order, lengths, ranks, starts[order][ranks] + times, steps)


def each_member(rows: Floats, matrices: Floats) -> Floats:
    """Multiply rows × members (or 1) × m by members × m × n, giving rows × members × n."""
    product = np.empty((len(rows), len(matrices), matrices.shape[2]), matrices.dtype)
    np.matmul(rows.swapaxes(0, 1), matrices, out=product.swapaxes(0, 1))
    return product


def hidden_states(
    regime: Regime, weights: Weights, tokens: Ints, inputs: Floats, packing: Packing
) -> Floats:
    """Return the hidden layer after each packed word, given its units and its situation."""
    activate = _sigmoid if regime is Regime.PAPER else _rectify
    context, situation = np.split(weights.hidden, [weights.hidden.shape[2]], axis=1)
    states = each_member(inputs[:, None], situation)
    for units in tokens.T:
        states += weights.words[units]
    activate(states[: len(packing.order)])
    for now, before in packing.steps:
        state = states[now]
        state += each_member(states[before], context)
        activate(state)
    return states


def running_maxima(states: Floats, packing: Packing) -> Floats:
    """Return the greatest value that each unit has had so far in its sequence."""
    maxima = states.copy()
    for now, before in packing.steps:
        np.maximum(states[now], maxima[before], out=maxima[now])
    return maxima


def read_out(weights: Weights, states: Floats, pointers: Floats) -> Floats:
    """Return each member's score for each piece."""
    return point(each_member(states, weights.output.mT) + weights.bias, pointers)


def scores(network: Network, data: Encoded, at: Ints, deadline: Deadline) -> Floats:
    """Return the scores after the words at these positions: positions × members × pieces."""
    modern = network.regime is Regime.MODERN
    # The paper's context lasts for a whole episode.
    starts = data.starts if modern else data.starts[data.episode_starts]
    commands = owners(data.starts)
    slots = np.full(len(data.tokens), -1)
    slots[at] = np.arange(len(at))
    found = np.empty((len(at), network.members, len(network.pieces)), network.weights.bias.dtype)
    sequences = np.arange(len(starts) - 1)
    for first in sequences[::_SEQUENCES_AT_ONCE]:
        deadline.check()
        packing = Packing.of(starts, sequences[first : first + _SEQUENCES_AT_ONCE])
        words = packing.positions
        tokens, inputs = data.tokens[words], data.inputs[commands[words]]
        states = hidden_states(network.regime, network.weights, tokens, inputs, packing)
        asked = slots[words] >= 0
        read = (running_maxima(states, packing) if modern else states)[asked]
        pointers = data.pointers[commands[words[asked]]]
        found[slots[words[asked]]] = read_out(network.weights, read, pointers)
    return found


def beliefs(network: Network, data: Encoded, at: Ints, deadline: Deadline) -> Floats:
    """Return each member's output activations at these positions, scaled to sum to 1."""
    logs = scores(network, data, at, deadline)
    if network.regime is Regime.PAPER:
        logs = log_expit(logs)
    if network.masked:
        logs = mask(logs, data.situations.available[owners(data.starts)[at]])
    shares: Floats = softmax(logs, axis=-1)
    return shares


def log_beliefs(network: Network, data: Encoded, at: Ints, deadline: Deadline) -> Floats:
    """Return the log of modern members' mean belief at these positions, with no piece ruled out."""
    logs = log_softmax(scores(network, data, at, deadline), axis=-1)
    mean: Floats = logsumexp(logs, axis=1) - np.float32(np.log(network.members))
    return mean


def last_words(data: Encoded) -> Ints:
    return data.starts[1:] - 1


def choices(network: Network, data: Encoded, deadline: Deadline) -> Ints:
    """Return the piece that each member most believes in after each command."""
    best: Ints = beliefs(network, data, last_words(data), deadline).argmax(axis=-1)
    return best


def mastered(network: Network, data: Encoded, deadline: Deadline) -> Ints:
    """Count, for each member, the commands that end with only the right output above one half."""
    final = scores(network, data, last_words(data), deadline)
    activations = expit(final) if network.regime is Regime.PAPER else softmax(final, axis=-1)
    right = (activations > 0.5) == data.situations.targets[:, None]
    counts: Ints = right.all(axis=-1).sum(axis=0)
    return counts


def _sigmoid(state: Floats) -> None:
    expit(state, out=state)


def _rectify(state: Floats) -> None:
    state.clip(0, CEILING, out=state)
