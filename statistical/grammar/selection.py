"""Selectional restrictions: how oddly a term joins its labels, by the terms of training."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from math import log

from lexground.formal.terms import Term

# An argument of no likeness to those that a slot has had is so many times rarer there.
_RAREST = 20
_WEIGHT_OF_LIKENESS, _WEIGHT_OF_GRANDPARENT = 3.1, 1.1

# A label and one of its roles. The root's slot is empty.
_Slot = tuple[str, str]


class Selection:
    """The labels that each slot has had. Labels that filled the same slots are alike."""

    def __init__(self, terms: Mapping[Term, int]) -> None:
        self._fillers: dict[_Slot, set[str]] = defaultdict(set)
        self._slots: dict[str, set[_Slot]] = defaultdict(set)
        self._under: dict[tuple[str, _Slot], Counter[str]] = defaultdict(Counter)
        for term, count in terms.items():
            for above, slot, label in _nodes(term):
                self._fillers[slot].add(label)
                self._slots[label].add(slot)
                self._under[above, slot][label] += count
        self._pairs = sum(map(len, self._fillers.values()))
        self._costs: dict[tuple[str, _Slot, str], float] = {}

    def oddness(self, term: Term) -> float:
        """Return a cost for each label that stands where it never did. A likely one is negative."""
        for node in (nodes := list(_nodes(term))):
            if node not in self._costs:
                self._costs[node] = self._cost(*node)
        return sum(map(self._costs.__getitem__, nodes))

    def _cost(self, above: str, slot: _Slot, label: str) -> float:
        if slot not in self._fillers or label not in self._slots:
            return 0
        if label not in self._fillers[slot]:
            return -_WEIGHT_OF_LIKENESS * log(1 / _RAREST + self._likeness(slot, label))
        if label in (seen := self._under.get((above, slot), Counter())):
            return 0
        # The Good-Turing chance of a new label here.
        once = sum(count == 1 for count in seen.values())
        return -_WEIGHT_OF_GRANDPARENT * log((once + 0.5) / (seen.total() + 1))

    def _likeness(self, slot: _Slot, label: str) -> float:
        """Return how much likelier than usual a random walk makes a label.

        It goes from the slot to one of its labels, to a slot of that one, and to a label there.
        """
        own, slots = self._fillers[slot], self._slots[label]
        chance = sum(
            1 / (len(own) * len(self._slots[shared]) * len(self._fillers[other]))
            for other in sorted(slots)
            for shared in sorted(self._fillers[other] & own)
        )
        return chance * self._pairs / len(slots)


def _nodes(term: Term) -> Iterator[tuple[str, _Slot, str]]:
    """Yield each node's grandparent, slot and label."""
    labels, parents = (*term.labels, ""), (*term.parents, -1)
    for label, parent, role in zip(term.labels, term.parents, term.roles, strict=True):
        yield labels[parents[parent]], (labels[parent], role), label
