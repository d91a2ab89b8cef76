"""Margins: the least rise in cost at which a sentence can mean something else.

Sememes are independent, and so are the components of each. So the nearest rival of the best map
differs from it in one component. Single steps and swaps find most rivals, for all sentences at
once. Branch and bound then finds each one that is left, or proves that there is none.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import block_array, csr_array, eye_array

from lexground.runtime.arrays import Ints, Mask, starts_of
from lexground.runtime.deadline import Deadline
from lexground.solvers.fitting.branch_and_bound import BranchAndBound
from lexground.solvers.fitting.component import enumerable, every_point
from lexground.solvers.fitting.descent import neighbours
from lexground.solvers.fitting.pairs import blocks
from lexground.solvers.fitting.regression import MAX_MAGNITUDE, Regression
from lexground.solvers.sparse import first_equal_rows, holding

# Any weight above the slack is exact. A larger one makes the relaxation stronger.
_TALLY_WEIGHT = 16


class Room(NamedTuple):
    """Where the maps near the best are free to differ from it.

    Unknown u counts `sememe[u]` in `morpheme[u]`, and the best map is at `point`.
    """

    problem: Regression
    point: Ints
    morpheme: Ints
    sememe: Ints


class Change(NamedTuple):
    """From the best map to a rival: each of `morphemes` gains `steps` of one sememe, or loses."""

    sememe: int
    morphemes: Ints
    steps: Ints


class Rivals:
    """Bounds on the margin of each row of `sentences`. None is above `slack` + 1.

    Where `at_most` is `slack` or less, `nearest` has the change that costs that much.
    """

    def __init__(self, sentences: csr_array, slack: int) -> None:
        self.sentences, self.slack = sentences, slack
        self.at_least = np.zeros(sentences.shape[0], dtype=np.int64)
        self.at_most = np.full(sentences.shape[0], slack + 1)
        self.nearest: dict[int, Change] = {}

    @property
    def open(self) -> Mask:
        """Marks the sentences whose margin is not yet known."""
        return self.at_least < self.at_most

    def offer(self, morpheme: Ints, sememe: Ints, moves: csr_array, rises: Ints) -> None:
        """Take note of some rivals. Each row of `moves` has steps in these pairs, at one rise."""
        order = np.argsort(rises, kind="stable")[: np.count_nonzero(rises <= self.slack)]
        uses = np.bincount(self.sentences.indices, minlength=self.sentences.shape[1])
        for some in blocks(order, (abs(moves.sign()) @ uses[morpheme])[order]):
            asked = np.flatnonzero(self.at_most > rises[some[0]])
            changed = self.sentences[asked][:, morpheme] @ moves[some].T
            changed.eliminate_zeros()
            hit = np.diff(changed.indptr) > 0
            first = some[np.minimum.reduceat(changed.indices, changed.indptr[:-1][hit])]
            better = rises[first] < self.at_most[asked[hit]]
            for row, move in zip(asked[hit][better].tolist(), first[better].tolist(), strict=True):
                span = slice(moves.indptr[move], moves.indptr[move + 1])
                unknowns = moves.indices[span]
                change = Change(int(sememe[unknowns[0]]), morpheme[unknowns], moves.data[span])
                self.at_most[row], self.nearest[row] = rises[move], change

    def survey(self, room: Room, level: int, deadline: Deadline) -> list["Probe"]:
        """Find the quick rivals within `level` of the best. Return the searches for the rest."""
        problem, point, morpheme, sememe = room
        self.offer(morpheme, sememe, *neighbours(problem, point))
        in_doubt = np.zeros(self.sentences.shape[1], dtype=bool)
        in_doubt[self.sentences[self.open].indices] = True
        wanted = np.unique(problem.partition.of_unknown[in_doubt[morpheme]])
        probes, listed, rises = [], [], []
        for places, part in problem.components(wanted):
            if deadline.expired or not enumerable(part):
                inside = Room(part, point[places], morpheme[places], sememe[places])
                probes.append(Probe(self, inside, level, deadline))
                continue
            points, costs = every_point(part)
            near = costs <= costs.min() + level
            listed.append((places, points[near] - point[places]))
            rises.append(costs[near] - costs.min())
        if listed:
            self.offer(morpheme, sememe, _stacked(listed, len(problem)), np.concatenate(rises))
        return probes

    def conclude(self, level: int, unsettled: Mask) -> None:
        """Record that no other rival within `level` changes any but the unsettled sentences."""
        self.at_least[~unsettled] = np.minimum(self.at_most[~unsettled], level + 1)


class Probe:
    """The search of one component for rivals within `level` of the best. It pauses often."""

    def __init__(self, rivals: Rivals, room: Room, level: int, deadline: Deadline) -> None:
        self._rivals, self._room, self._level, self._deadline = rivals, room, level, deadline
        self._settled: list[Ints] = []
        self.complete = False

    @property
    def progress(self) -> tuple[int, int]:
        return len(self._room.point), len(self._settled)

    @property
    def unsettled(self) -> Mask:
        """Marks the sentences that this component might still change."""
        sentences = self._rivals.sentences
        inside = np.zeros(sentences.shape[1], dtype=bool)
        inside[self._room.morpheme] = not self.complete
        marks = holding(sentences, inside)
        for rows in self._settled:
            marks[rows] = False
        return marks

    def search(self) -> Iterator[None]:
        rows, counts = self._asked()
        if self._level and (np.diff(counts.indptr) > 1).any():
            # Each sum will need a row of its own, and most vanish once their terms are fixed.
            yield from self._shrink()
            rows, counts = self._asked()
        rivals, room = self._rivals, self._room
        if not len(rows):
            self.complete = True
            return
        distinct, kind = np.unique(first_equal_rows(counts), return_inverse=True)
        tallied = _with_tallies(room.problem.merged(), room.point, counts[distinct], self._level)
        if tallied is None:
            return
        problem, point, watched = tallied
        tree = BranchAndBound(problem, point, problem.cost(point), self._deadline)
        box = yield from tree.hull([problem.box], tree.cost + self._level)
        for unknown in np.unique(watched).tolist():
            mine, value = rows[watched[kind] == unknown], point[unknown]
            for least, most in (box.lower[unknown], value - 1), (value + 1, box.upper[unknown]):
                while least <= most and (asked := mine[rivals.open[mine]]).size:
                    reach = min(self._level, int(rivals.at_most[asked].max()) - 1)
                    side = box.narrowed(unknown, least, most)
                    rival = yield from tree.rival(side, tree.cost + reach)
                    if rival is None:
                        if reach == self._level:
                            (box.lower if most < value else box.upper)[unknown] = value
                        break
                    found = rival[: len(room.point)]
                    rise = room.problem.cost(found) - tree.cost
                    move = csr_array((found - room.point)[None])
                    rivals.offer(room.morpheme, room.sememe, move, np.array([rise]))
            self._settled.append(mine)
        self.complete = True

    def _asked(self) -> tuple[Ints, csr_array]:
        """Return the open sentences that have some of the unknowns, and their counts of these."""
        rows = np.flatnonzero(self._rivals.open)
        counts = self._rivals.sentences[rows][:, self._room.morpheme]
        touched = np.diff(counts.indptr) > 0
        return rows[touched], counts[touched].sorted_indices()

    def _shrink(self) -> Iterator[None]:
        """Drop the unknowns that no point within the level moves."""
        problem, point, morpheme, sememe = self._room
        tree = BranchAndBound(problem.merged(), point, problem.cost(point), self._deadline)
        box = yield from tree.hull([problem.box], tree.cost + self._level)
        smaller, free, _, _ = problem.within(box)
        self._room = Room(smaller, (point - box.lower)[free], morpheme[free], sememe[free])


def _with_tallies(
    problem: Regression, point: Ints, counts: csr_array, level: int
) -> tuple[Regression, Ints, Ints] | None:
    """Return the problem, its point, and an unknown that moves just when each row's sum does.

    A sum of several unknowns gets a new one, tied to it by a row that no rival can afford to
    break. None means that the costs could then overflow.
    """
    several = np.diff(counts.indptr) > 1
    watched = np.where(
        several, len(problem) + np.cumsum(several) - 1, counts.indices[counts.indptr[:-1]]
    )
    if not several.any():
        return problem, point, watched
    sums, weight = counts[several], _TALLY_WEIGHT * (level + 1)
    if (
        problem.magnitude + 4.0 * weight * (sums.astype(float) @ problem.upper).sum()
        > MAX_MAGNITUDE
    ):
        return None
    most = sums @ problem.upper
    rest = eye_array(len(most), dtype=np.int64)
    matrix = block_array([[problem.matrix, None], [sums, rest]], format="csr")
    wider = Regression(
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.int64),
        matrix.data,
        np.concatenate([problem.target, most]),
        np.concatenate([problem.weight, np.full(len(most), weight)]),
        np.concatenate([problem.slope, np.zeros_like(most)]),
        np.concatenate([problem.upper, most]),
    )
    return wider, np.concatenate([point, most - sums @ point]), watched


def _stacked(listed: list[tuple[Ints, Ints]], width: int) -> csr_array:
    """Return, as one matrix, tables of moves that each have their own unknowns as columns."""
    steps = np.concatenate([moves.ravel() for _, moves in listed])
    unknowns = np.concatenate([np.tile(places, len(moves)) for places, moves in listed])
    lengths = np.concatenate([np.full(len(moves), len(places)) for places, moves in listed])
    matrix = csr_array((steps, unknowns, starts_of(lengths)), (len(lengths), width))
    matrix.eliminate_zeros()
    return matrix
