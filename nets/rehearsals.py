"""Training on half of the speakers and hearing the others, to find out how far to trust a model.

A model is nearly always right about the commands that trained it, so weights that were fitted on
those would trust it too far. They are fitted on rehearsals, as in stacking (Wolpert 1992).
"""

from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from lexground.nets.episodes import Episode, Episodes, always_available
from lexground.nets.svm import WordSvm
from lexground.runtime.deadline import Deadline

# A few weights gain nothing from hearing more commands than this in each rehearsal.
_ENOUGH = 2_500


class Rehearsal(NamedTuple):
    """A `machine` that knows only the speakers of `training`, and `others` to try it on."""

    training: Episodes
    others: Episodes
    machine: WordSvm


@dataclass(frozen=True)
class Machines:
    """A machine trained on all speakers, and two rehearsals of it unless there is only one speaker.

    The network's memory and the baseline both start from these.
    """

    training: Episodes
    whole: WordSvm
    rehearsals: tuple[Rehearsal, ...]

    @classmethod
    def train(cls, episodes: Episodes, pieces: tuple[str, ...], deadline: Deadline) -> "Machines":
        masked = always_available(episodes)
        rehearsals = tuple(
            Rehearsal(training, _opening(others), WordSvm.train(training, pieces, masked, deadline))
            for training, others in _halves(episodes)
        )
        return cls(episodes, WordSvm.train(episodes, pieces, masked, deadline), rehearsals)


def _halves(episodes: Episodes) -> list[tuple[Episodes, Episodes]]:
    played: dict[str, list[Episode]] = {}
    for episode in episodes:
        played.setdefault(episode.speaker, []).append(episode)
    speakers = [played[speaker] for speaker in sorted(played)]
    first, second = ([e for each in speakers[start::2] for e in each] for start in (0, 1))
    return [(first, second), (second, first)] if second else []


def _opening(episodes: Episodes) -> Episodes:
    before = accumulate((len(episode.commands) for episode in episodes), initial=0)
    return [episode for episode, count in zip(episodes, before, strict=False) if count < _ENOUGH]
