"""What the network has to beat: linear machines on the situation alone, and on a bag of terms."""

import numpy as np
from scipy.sparse import csr_array

from lexground.nets import svm
from lexground.nets.cues import weigh
from lexground.nets.episodes import Episodes, commands_of
from lexground.nets.history import stretches
from lexground.nets.rehearsals import Machines
from lexground.nets.situations import Floats, Situations
from lexground.runtime.deadline import Deadline

# The usual weight of each cue of `bag_of_words`.
_USUAL = np.array([4, 0, 0, 0, 4], np.float32)


def prior_only(
    training: Episodes, tested: Episodes, pieces: tuple[str, ...], masked: bool, deadline: Deadline
) -> Floats:
    """Return each piece's score from a machine that sees the situation and hears no words."""
    asked = Situations.of(tested, pieces)
    return _expected(Situations.of(training, pieces), asked, masked, deadline) + asked.barred(
        masked
    )


def bag_of_words(
    machines: Machines,
    tested: Episodes,
    pieces: tuple[str, ...],
    masked: bool,
    adapt: bool,
    deadline: Deadline,
) -> Floats:
    """Return each piece's score from a machine on tf-idf, and from the situation.

    With `adapt`, a piece also gains by the command's greatest similarity to one that meant it in
    the speaker's finished episodes. How much each cue counts is fitted on the rehearsals.
    """

    def cues(
        training: Episodes, heard: Episodes, machine: svm.WordSvm
    ) -> tuple[Floats, Floats, Floats]:
        vectors, asked = machine.bags.vectors(commands_of(heard)), Situations.of(heard, pieces)
        kinds = (
            machine.scores(vectors, asked),
            _expected(Situations.of(training, pieces), asked, masked, deadline),
            asked.available,
            asked.last_left,
            _nearest(heard, vectors, asked, deadline) if adapt else np.zeros_like(asked.available),
        )
        return np.stack(kinds, axis=-1), asked.barred(masked), asked.targets

    weights = _USUAL
    if rehearsals := [cues(*rehearsal) for rehearsal in machines.rehearsals]:
        rehearsed, barred, targets = map(np.concatenate, zip(*rehearsals, strict=True))
        weights = weigh(rehearsed, barred, targets, _USUAL, deadline)
    found, barred, _ = cues(machines.training, tested, machines.whole)
    return found @ weights + barred


def _expected(seen: Situations, asked: Situations, masked: bool, deadline: Deadline) -> Floats:
    weights = svm.fit(csr_array(seen.available), seen, masked, deadline)
    return svm.margins(csr_array(asked.available), weights, asked.pointers)


def _nearest(
    episodes: Episodes, vectors: csr_array, situations: Situations, deadline: Deadline
) -> Floats:
    nearest = np.zeros_like(situations.targets)
    for stretch in stretches(episodes, vectors, deadline):
        finished = stretch.episodes[stretch.old :, None] > stretch.episodes
        similarity = stretch.similarity[stretch.old :] * finished
        meant = situations.targets[stretch.commands].argmax(axis=1)
        np.maximum.at(nearest, (stretch.new[:, None], meant), similarity)
    return nearest
