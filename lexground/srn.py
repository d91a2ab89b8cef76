"""St. John's puzzle task and simple recurrent network: reproduce the paper, or use your own data.

A result's `status` is `done`, or `undecided` if the timeout came first or a worker died.
Its `cause` then says which.
"""

import random
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass

from lexground.arguments import accepting
from lexground.formats.episodes import read_episodes as read
from lexground.formats.episodes import tokens, write_episodes
from lexground.formats.weights import load_network as load
from lexground.formats.weights import save_network
from lexground.nets import puzzle
from lexground.nets.artificial import artificial_corpus
from lexground.nets.bridge import Trace, follow
from lexground.nets.episodes import Command, Episode, Episodes, pieces_of, require_targets
from lexground.nets.evaluation import Evaluation, cross_validate
from lexground.nets.network import Network, Regime
from lexground.nets.prediction import Choices, choose
from lexground.nets.puzzle import BLOCKS
from lexground.nets.simulation_one import SimulationOne, simulation_one
from lexground.nets.simulation_two import DEFAULT_ORDER, SimulationTwo, simulation_two
from lexground.nets.speakers import check_order, simulated_speakers
from lexground.nets.training import Training, TrainingPlan
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import Result, Row
from lexground.runtime.threads import one_thread
from lexground.runtime.workers import Progress, no_progress

__all__ = [
    "BLOCKS",
    "Command",
    "Episode",
    "Network",
    "allowed",
    "corpus",
    "evaluate",
    "load",
    "predict",
    "read",
    "referents",
    "reproduce",
    "save",
    "trace",
    "train",
    "write",
]

MEMBERS = 5
REPRODUCED_SEEDS = 10

write = accepting(write_episodes)
save = accepting(save_network)


@dataclass(frozen=True)
class Reproduction(Result):
    """The paper's simulations. One that was not asked for, or did not finish, is None."""

    status: str
    simulation_1: SimulationOne | None = None
    simulation_2: SimulationTwo | None = None
    cause: Cause | None = None

    def rows(self) -> list[Row]:
        """Return Simulation 1's runs or, without it, Simulation 2's conditions."""
        if self.simulation_1:
            return list(map(asdict, self.simulation_1.runs))
        return [c.row() for c in self.simulation_2.conditions] if self.simulation_2 else []


@accepting
def corpus(*, speakers: int = 0, order: float = DEFAULT_ORDER, seed: int = 0) -> list[Episode]:
    """Return the 138 commands of the artificial corpus, or else simulated speakers' episodes."""
    if not speakers:
        return artificial_corpus()
    return simulated_speakers(speakers, order, random.Random(seed))


@accepting
def train(
    episodes: Episodes,
    *,
    regime: str = Regime.MODERN,
    seeds: int = MEMBERS,
    epochs: int | None = None,
    seed: int = 0,
    timeout: float | None = None,
    progress: Progress = no_progress,
) -> Training:
    """Train `seeds` networks side by side, to answer as one."""
    deadline, recipe = Deadline.after(timeout), TrainingPlan.of(regime, seeds, epochs, seed)
    require_targets(episodes, "training")
    epochs = recipe.epochs_for(episodes)
    try:
        with one_thread():
            network = recipe.train(episodes, pieces_of(episodes), deadline, progress)
            accuracy = choose(network, episodes, deadline, adapt=False, seed=seed).accuracy
    except Undecided as error:
        return Training("undecided", recipe.regime, seeds, epochs, cause=error.cause)
    masked, remembers = network.masked, network.memory is not None
    return Training("done", recipe.regime, seeds, epochs, masked, accuracy, network, remembers)


@accepting
def evaluate(
    episodes: Episodes,
    *,
    adapt: bool = False,
    regime: str = Regime.MODERN,
    seeds: int = MEMBERS,
    epochs: int | None = None,
    seed: int = 0,
    timeout: float | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Score the network and its baselines on speakers held out, in five folds.

    With `adapt`, the network and the bag of words get the targets of a speaker's finished episodes.
    """
    deadline, recipe = Deadline.after(timeout), TrainingPlan.of(regime, seeds, epochs, seed)
    require_targets(episodes, "evaluation")
    with one_thread():
        return cross_validate(episodes, recipe, adapt, deadline, progress)


@accepting
def predict(
    network: Network,
    episodes: Episodes,
    *,
    adapt: bool = False,
    seed: int = 0,
    timeout: float | None = None,
) -> Choices:
    """Choose a piece for each command, given what its speaker said earlier in `episodes`.

    With `adapt`, the targets of their finished episodes count too. The network is left as it was.
    """
    if not episodes:
        raise InputError("there are no commands; prediction needs at least one")
    try:
        with one_thread():
            return choose(network, episodes, Deadline.after(timeout), adapt=adapt, seed=seed)
    except Undecided as error:
        return Choices("undecided", cause=error.cause)


@accepting
def trace(
    network: Network,
    command: str | Sequence[str],
    *,
    available: str | Sequence[str] | None = None,
    timeout: float | None = None,
) -> Trace:
    """Return the belief after each word and, on the puzzle, the blocks that the words allow."""
    pieces = network.pieces if available is None else tuple(dict.fromkeys(_symbols(available)))
    try:
        return follow(network, Command(_symbols(command), pieces), Deadline.after(timeout))
    except Undecided as error:
        return Trace("undecided", cause=error.cause)


@accepting
def reproduce(
    *,
    simulations: Collection[int] = (1, 2),
    seeds: int = REPRODUCED_SEEDS,
    order: float = DEFAULT_ORDER,
    epochs: int | None = None,
    seed: int = 0,
    timeout: float | None = None,
    progress: Progress = no_progress,
) -> Reproduction:
    """Run the paper's simulations, the second on simulated speakers.

    `epochs` replaces the paper regime's limit of 3,500 in the first, and its 400 in the second.
    """
    if not simulations or not {1, 2}.issuperset(simulations):
        raise InputError("the paper has simulations 1 and 2; ask for either or both")
    check_order(order)
    deadline, recipe = Deadline.after(timeout), TrainingPlan.of(Regime.PAPER, seeds, epochs, seed)
    first = second = None
    try:
        with one_thread():
            if 1 in simulations:
                first = simulation_one(recipe, deadline, progress)
            if 2 in simulations:
                second = simulation_two(recipe, order, deadline, progress)
    except Undecided as error:
        return Reproduction("undecided", first, second, error.cause)
    return Reproduction("done", first, second)


def referents(command: str | Sequence[str], remaining: Collection[str] = BLOCKS) -> tuple[str, ...]:
    """Return the blocks that a whole command fits: none if it is outside the puzzle's grammar."""
    return puzzle.referents(_symbols(command), remaining)


def allowed(prefix: str | Sequence[str], remaining: Collection[str] = BLOCKS) -> tuple[str, ...]:
    """Return the blocks that some command starting with these words picks out."""
    return puzzle.allowed(_symbols(prefix), remaining)


def _symbols(symbols: str | Sequence[str]) -> tuple[str, ...]:
    return tokens(symbols if isinstance(symbols, str) else " ".join(symbols))
