"""The network: training speed beside PyTorch and JAX, and each `srn` command at three sizes.

Every contender starts from the same weights and trains on the same number of words, so the ratio of
times is the ratio of words a second.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.job import SEED, Job
from benchmarks.peers import jax_network, torch_network
from lexground import srn
from lexground.nets import modern, paper
from lexground.nets.forward import choices
from lexground.nets.network import Network, Regime
from lexground.runtime.deadline import Deadline

_RATE = 0.01
_WORDS = 1_379
_COMMAND = "the small block that is on the left of the big blue block"


def _untrained(regime, speakers, members, epochs, folder, seed):
    episodes = srn.corpus(speakers=speakers, seed=seed)
    network = Network.untrained(regime, episodes, srn.BLOCKS, members, seed)
    return network, network.encode(episodes), epochs, seed


def _distance_moved(before, after):
    """The same updates in the same order agree on this, up to rounding."""
    return round(float(np.linalg.norm(after - before)), 1)


def _paper_ours(compiled, given):
    start, data, epochs, seed = given
    network = start.select(range(start.members))
    step = paper.fastest(10**9) if compiled else paper.hear
    paper.run_epochs(network, data, [_RATE] * epochs, np.random.default_rng(seed), Deadline(), step)
    return _distance_moved(start.weights.output, network.weights.output)


def _paper_peer(peer, given):
    start, data, epochs, seed = given
    rng = np.random.default_rng(seed)
    orders = [rng.permutation(len(data)) for _ in range(epochs)]
    return _distance_moved(start.weights.output, peer(start.weights, data, orders, _RATE))


def _learnt(network, data):
    """Each contender draws its own noise, so they agree only on having learnt the task."""
    first = choices(network.select([0]), data, Deadline())[:, 0]
    return bool(np.mean(first == data.situations.answers) > 0.9)


def _modern_ours(given):
    start, data, epochs, seed = given
    network = start.select(range(start.members))
    modern.learn(network, data, epochs, np.random.default_rng(seed), Deadline())
    return _learnt(network, data)


def _modern_peer(peer, given):
    start, data, epochs, seed = given
    return _learnt(replace(start, weights=peer(start.weights, data, epochs, seed)), data)


def _paper_job(compiled, members, epochs, peers):
    return Job(
        f"srn paper regime, {'Numba' if compiled else 'NumPy'}",
        f"{members} × {epochs * _WORDS:,} words",
        partial(_untrained, Regime.PAPER, 0, members, epochs),
        partial(_paper_ours, compiled),
        {name: partial(_paper_peer, peer) for name, peer in peers.items()},
        warm_up=partial(_untrained, Regime.PAPER, 0, members, 1),
    )


def _modern_job(speakers, epochs):
    prepare = partial(_untrained, Regime.MODERN, speakers, srn.MEMBERS, epochs)
    peers = {"PyTorch": torch_network.modern_batched, "JAX": jax_network.modern_batched}
    return Job(
        "srn modern regime",
        f"{srn.MEMBERS} × {epochs} epochs × {speakers} speakers",
        prepare,
        _modern_ours,
        {name: partial(_modern_peer, peer) for name, peer in peers.items()},
        # The whole run, so that JAX has compiled every shape.
        warm_up=prepare,
    )


def _files(speakers, folder, seed):
    episodes = srn.corpus(speakers=speakers, seed=seed)
    network = srn.train(srn.corpus(speakers=5, seed=seed), epochs=1).network
    srn.write(episodes, folder / "episodes.tsv")
    srn.save(network, folder / "network.npz")
    return episodes, network


def _command_jobs(action, sizes, ours, *arguments):
    return [
        Job(
            f"srn {action}",
            f"{speakers:,} speakers",
            partial(_files, speakers),
            ours,
            command=["srn", action, *arguments],
        )
        for speakers in sizes
    ]


def _train(given):
    return srn.train(given[0]).training_accuracy


def _evaluate(given):
    return srn.evaluate(given[0], seeds=1).accuracy


def _predict(given):
    return srn.predict(given[1], given[0]).accuracy


def _trace(repeats, given):
    return srn.trace(given[1], _COMMAND.split() * repeats).choice


def _seed(folder, seed):
    return seed


def _reproduce(epochs, seed):
    return srn.reproduce(seeds=1, epochs=epochs, seed=seed).status


JOBS = [
    _paper_job(False, 1, 20, {"PyTorch": torch_network.paper_by_hand}),
    _paper_job(True, 1, 200, {"JAX": jax_network.paper_scanned}),
    _paper_job(True, 10, 40, {"JAX": jax_network.paper_scanned}),
    _modern_job(100, 3),
    *_command_jobs("train", (4, 40, 400), _train, "episodes.tsv", "--output", "trained.npz"),
    *_command_jobs("evaluate", (5, 20, 200), _evaluate, "episodes.tsv", "--seeds", "1"),
    *_command_jobs("predict", (10, 100, 1000), _predict, "network.npz", "episodes.tsv"),
    *(
        Job(
            "srn trace",
            f"{13 * repeats} words",
            partial(_files, 1),
            partial(_trace, repeats),
            command=["srn", "trace", "network.npz", *_COMMAND.split() * repeats],
        )
        for repeats in (1, 7, 70)
    ),
    *(
        Job(
            "srn reproduce",
            f"1 seed, {epochs} epochs",
            _seed,
            partial(_reproduce, epochs),
            command=["srn", "reproduce", "--seeds", "1", "--epochs", str(epochs), "--seed", SEED],
        )
        for epochs in (1, 20, 200)
    ),
]
