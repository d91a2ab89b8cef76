"""The graph of all texts, up to a renaming of morphemes (Ip and Dill 1996).

The built-in learners use a morpheme's name only to tell it from the others, as the tests check.
Renaming a text within the bounds therefore gives another, and renames the node that it leads to.
So one node of each orbit shows whether a belief is ever wrong. Loops and orders need them all.
"""

from collections.abc import Hashable, Sequence
from functools import cache
from itertools import permutations

from lexground.formal.meaning_map import MeaningMap
from lexground.verification.crosscheck.every_text.classes import Classes
from lexground.verification.crosscheck.every_text.graph import Node, ProductGraph
from lexground.verification.crosscheck.every_text.machine import Machine
from lexground.verification.crosscheck.vocabulary import symbols

# Only so many morphemes are renamed, since each new node is written out under every renaming.
_MOST_RENAMED = 5


class QuotientGraph(ProductGraph):
    """Its nodes are the first of each orbit, and an edge leads to that of its target's orbit."""

    def __init__(
        self, machine: Machine, classes: Classes, letters: Sequence[int], *, contradictions: bool
    ) -> None:
        super().__init__(machine, classes, letters, contradictions=contradictions)
        names = symbols(machine.text(letters))[0][:_MOST_RENAMED]
        self._renamings = [dict(zip(names, order, strict=True)) for order in permutations(names)]
        self._images = cache(self._images_of)
        self._orbit_of: dict[Hashable, int] = {}

    @property
    def states(self) -> int:
        # Node 0 has heard no morpheme, and is alone in its orbit.
        return 1 + len(self._orbit_of)

    def _place(self, node: Node) -> int:
        if (spelt := self._spelt(node)) not in self._orbit_of:
            self._orbit_of |= dict.fromkeys(self._images(spelt), len(self.nodes))
        return self._orbit_of[spelt]

    def _spelt(self, node: Node) -> Hashable:
        q, c = node
        return self.machine.keys[q], frozenset(frozenset(mu.items()) for mu in self.classes.maps(c))

    def _images_of(self, value: Hashable) -> list[Hashable]:
        """Return a value under each renaming."""
        if isinstance(value, str):
            return [renaming.get(value, value) for renaming in self._renamings]
        if isinstance(value, MeaningMap):
            pairs = value.items()
            return [MeaningMap({r.get(w, w): m for w, m in pairs}) for r in self._renamings]
        if isinstance(value, tuple | frozenset) and value:
            kind = frozenset if isinstance(value, frozenset) else tuple
            return list(map(kind, zip(*map(self._images, value), strict=True)))
        return [value] * len(self._renamings)
