"""The graph whose nodes pair a learner's state with a class of maps, and whose edges are data."""

from collections.abc import Iterator, Sequence

from lexground.runtime.deadline import Cause, Undecided
from lexground.verification.crosscheck.every_text.classes import EMPTY_CLASS, START, Classes
from lexground.verification.crosscheck.every_text.machine import Machine, Path, traced_back

# Machine words. An edge takes one, and each reference that a snapshot holds brings some more.
_MOST_WORDS, _WORDS_PER_NODE, _WORDS_PER_REFERENCE = 100_000_000, 500, 20
# A learner that is still reaching new states after so many data most likely counts them.
_LONGEST = 10_000
NO_EDGE = -1

# The numbers of a state and of a class.
Node = tuple[int, int]


class ProductGraph:
    """Every text over the data `letters` is a walk from node 0. Nodes are numbered breadth first.

    `edges[n][k]` is the node that `letters[k]` leads to from n. Unless `contradictions`, texts that
    no map fits are left out, and it is `NO_EDGE`.
    """

    def __init__(
        self, machine: Machine, classes: Classes, letters: Sequence[int], *, contradictions: bool
    ) -> None:
        self.machine, self.classes, self.letters = machine, classes, letters
        self._contradictions = contradictions
        self.nodes = [(0, START)]
        self.edges: list[list[int]] = []
        self.depths = [0]
        self._numbers = {self.nodes[0]: 0}
        self._reached_by = [(0, 0)]

    @property
    def closed(self) -> bool:
        return len(self.edges) == len(self.nodes)

    @property
    def states(self) -> int:
        """How many pairs of a state and a class its nodes stand for."""
        return len(self.nodes)

    def grow(self) -> Iterator[int | None]:
        """Follow one edge at a time until the graph closes. Yield each new node, or else None."""
        while not self.closed:
            n, row = len(self.edges), []
            self.require_room(self.states)
            if self.depths[n] > _LONGEST:
                raise Undecided("the learner's states do not recur", Cause.EFFORT)
            q, c = self.nodes[n]
            following = self.classes.after(c)
            for d in self.letters:
                if following[d] == EMPTY_CLASS and not self._contradictions:
                    row.append(NO_EDGE)
                    continue
                node = self.machine.after(q, d), following[d]
                if node not in self._numbers:
                    self._numbers[node] = self._place(node)
                row.append(self._numbers[node])
                if new := row[-1] == len(self.nodes):
                    self.nodes.append(node)
                    self.depths.append(self.depths[n] + 1)
                    self._reached_by.append((n, d))
                yield row[-1] if new else None
            self.edges.append(row)

    def _place(self, node: Node) -> int:
        """Return the number of a pair that is met for the first time."""
        return len(self.nodes)

    def require_room(self, nodes: int) -> None:
        """Raise `Undecided` if the time is up, or so many nodes and their states are too many."""
        self.machine.tick()
        words = nodes * (len(self.letters) + _WORDS_PER_NODE)
        if words + self.machine.size * _WORDS_PER_REFERENCE > _MOST_WORDS:
            raise Undecided("the graph has too many states to hold", Cause.MEMORY)

    @property
    def covered(self) -> int:
        """The length up to which every text has reached its node."""
        return self.depths[min(len(self.edges), len(self.nodes) - 1)]

    def path(self, n: int) -> Path:
        """Return a shortest text that leads to a node."""
        return traced_back(self._reached_by, n)
