"""Which kinds of step training takes at all, so that the chart need try no others."""

from collections import Counter, defaultdict

from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.inventory import Inventory, LexicalItem
from lexground.statistical.grammar.rules import FILLER_ROLE, HEAD, OPERATOR, Head, Kind, slot_of


class Habits:
    """What fills slots, what wraps what, what moves, and which parts a phrase may have."""

    def __init__(self, counts: Counts, inventory: Inventory) -> None:
        self._wrapped: dict[str, set[str]] = defaultdict(set)
        for link in counts.links:
            if link.above:
                self._wrapped[link.parent.label].add(link.child.category)
        self.fillers = {(link.slot.name, link.child.category) for link in counts.links}
        self.movers = {link.child.label for link in counts.links if link.slot.name == FILLER_ROLE}
        # By the category of a head with a word, and by the label of a wrapper.
        under = {(x.parent.label if x.above else x.parent.category, x.child) for x in counts.links}
        self.wrappers_under = {
            parent: [entry for entry in inventory.wrappers if (parent, entry.head) in under]
            for parent in {parent for parent, _ in under}
        }
        self.usual_wrappers = _usual_wrappers(counts, inventory)
        shapes = {phrase.parts for phrase in counts.phrases}
        self.has_gaps = any(part.kind is Kind.GAP for parts in shapes for part in parts)
        lefts = (parts[: parts.index(HEAD)] for parts in shapes if HEAD in parts)
        self.leftward = {slot_of(part) for left in lefts for part in left}
        self.binds_leftwards = any(part.kind is Kind.BINDER for part in self.leftward)
        self.markers = {p.name for parts in shapes for p in parts if p.kind is Kind.MARKER}
        self.has_operators = any(OPERATOR in parts for parts in shapes)
        self.repeated = {
            p.name
            for parts in shapes
            for p in parts
            if p.kind is not Kind.MARKER and parts.count(p) > 1
        }

    def may_wrap(self, label: str, child: Head) -> bool:
        """Say whether a wrapper has had a head of this category, or has had several categories."""
        return child.category in self._wrapped[label] or len(self._wrapped[label]) > 1


def _usual_wrappers(counts: Counts, inventory: Inventory) -> dict[str, LexicalItem]:
    """Return the wrapper, if any, that is right above a label in most of its uses."""
    entries = {(entry.head, entry.frame[0]): entry for entry in inventory.wrappers}
    above: dict[str, Counter[LexicalItem | None]] = defaultdict(Counter)
    for link, count in counts.links.items():
        above[link.child.label][entries.get((link.parent, link.slot))] += count
    return {
        label: entry
        for label, own in above.items()
        for entry, count in own.items()
        if entry and 2 * count > own.total()
    }
