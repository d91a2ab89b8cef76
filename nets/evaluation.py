"""Cross-validation by speaker, of the network and of its baselines."""

from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from lexground.nets.baselines import bag_of_words, prior_only
from lexground.nets.episodes import Episodes, commands_of, pieces_of
from lexground.nets.listening import listen
from lexground.nets.rehearsals import Machines
from lexground.nets.significance import sign_flip_test
from lexground.nets.situations import Floats
from lexground.nets.training import TrainingPlan
from lexground.runtime.arrays import Mask
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import Result, Row
from lexground.runtime.workers import Progress, completed, cores, process_pool

_FOLDS = 5
# With fewer words to train on than this, workers take longer to start than they save.
_WORTH_WORKERS = 150_000


@dataclass(frozen=True)
class Fold:
    """Accuracies on the speakers of one fold, after training on the rest.

    `network_only` counts the commands that the network got and the bag of words missed, and
    `bag_only` the reverse. `leads` has the first count less the second for each of `speakers`.
    """

    fold: int
    speakers: tuple[str, ...]
    commands: int
    masked: bool
    accuracy: float
    bag_of_words: float
    prior_only: float
    chance: float
    network_only: int
    bag_only: int
    leads: tuple[int, ...]


@dataclass(frozen=True)
class Evaluation(Result):
    """Accuracies over all commands, each heard by models that never trained on its speaker.

    `p_value` tests the network against the bag of words, with speakers as the independent units.
    If the status is `undecided`, `cause` says why, the totals are None, and `folds` has those that
    finished.
    """

    status: str
    regime: str
    adapt: bool
    folds: tuple[Fold, ...]
    accuracy: float | None = None
    bag_of_words: float | None = None
    prior_only: float | None = None
    chance: float | None = None
    p_value: float | None = None
    cause: Cause | None = None

    def rows(self) -> list[Row]:
        return [
            {**asdict(f), "speakers": " ".join(f.speakers), "leads": " ".join(map(str, f.leads))}
            for f in self.folds
        ]


def folds_of(episodes: Episodes) -> dict[str, int]:
    """Return each speaker's fold: their number modulo 5, or else their place in sorted order."""
    speakers = sorted({episode.speaker for episode in episodes})
    if len(speakers) < 2:
        raise InputError("holding speakers out needs at least two; name them in the speaker column")
    if all(map(str.isdecimal, speakers)):
        # The last digit decides a number's remainder.
        by_number = {speaker: int(speaker[-1]) % _FOLDS for speaker in speakers}
        if len(set(by_number.values())) == min(_FOLDS, len(speakers)):
            return by_number
    return {speaker: place % _FOLDS for place, speaker in enumerate(speakers)}


def cross_validate(
    episodes: Episodes, recipe: TrainingPlan, adapt: bool, deadline: Deadline, progress: Progress
) -> Evaluation:
    numbers = sorted(set(folds_of(episodes).values()))
    words = sum(len(c.words) for c in commands_of(episodes)) * recipe.epochs_for(episodes)
    workers = min(cores(), len(numbers)) if words > _WORTH_WORKERS else 1
    task = partial(hold_out, episodes=episodes, recipe=recipe, adapt=adapt, deadline=deadline)
    done: list[Fold] = []
    try:
        with process_pool(workers) if workers > 1 else nullcontext() as pool:
            for _, fold in completed(task, numbers, pool, deadline):
                done = sorted([*done, fold], key=lambda each: each.fold)
                progress(len(done), len(numbers))
    except Undecided as error:
        return Evaluation("undecided", recipe.regime, adapt, tuple(done), cause=error.cause)
    return _totals(done, recipe, adapt)


def hold_out(
    fold: int, *, episodes: Episodes, recipe: TrainingPlan, adapt: bool, deadline: Deadline
) -> Fold:
    folds, pieces = folds_of(episodes), pieces_of(episodes)
    training = [episode for episode in episodes if folds[episode.speaker] != fold]
    held_out = [episode for episode in episodes if folds[episode.speaker] == fold]
    commands = commands_of(held_out)

    def right(scores: Floats) -> Mask:
        choices = scores.argmax(axis=1)
        return np.array([pieces[k] == c.target for k, c in zip(choices, commands, strict=True)])

    machines = Machines.train(training, pieces, deadline)
    network = recipe.train(training, pieces, deadline, machines=machines)
    ours = right(listen(network, held_out, deadline, adapt=adapt, seed=recipe.seed))
    bag = right(bag_of_words(machines, held_out, pieces, network.masked, adapt, deadline))
    prior = right(prior_only(training, held_out, pieces, network.masked, deadline))
    speakers = [episode.speaker for episode in held_out for _ in episode.commands]
    leads: Counter[str] = Counter()
    for speaker, lead in zip(speakers, (ours.astype(int) - bag).tolist(), strict=True):
        leads[speaker] += lead
    options = [(c.available if network.masked else ()) or pieces for c in commands]
    guesses = [(c.target in o) / len(o) for c, o in zip(commands, options, strict=True)]
    return Fold(
        fold,
        speakers=tuple(leads),
        commands=len(commands),
        masked=network.masked,
        accuracy=float(ours.mean()),
        bag_of_words=float(bag.mean()),
        prior_only=float(prior.mean()),
        chance=float(np.mean(guesses)),
        network_only=int((ours & ~bag).sum()),
        bag_only=int((bag & ~ours).sum()),
        leads=tuple(leads.values()),
    )


def _totals(folds: list[Fold], recipe: TrainingPlan, adapt: bool) -> Evaluation:
    def overall(score: Callable[[Fold], float]) -> float:
        return float(np.average(list(map(score, folds)), weights=[f.commands for f in folds]))

    return Evaluation(
        "done",
        recipe.regime,
        adapt,
        tuple(folds),
        accuracy=overall(lambda fold: fold.accuracy),
        bag_of_words=overall(lambda fold: fold.bag_of_words),
        prior_only=overall(lambda fold: fold.prior_only),
        chance=overall(lambda fold: fold.chance),
        p_value=sign_flip_test([lead for fold in folds for lead in fold.leads]),
    )
