"""Siskind's (1996) four inference rules, extended from sets of sememes to counts.

An unknown is the count of one sememe in one morpheme. Its lower bound says how many copies are
necessary, and its upper bound how many are possible.
"""

from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from lexground.formal.corpus import Datum
from lexground.formal.learners.protocol import present
from lexground.formal.lexicon import Entry
from lexground.formal.multiset import Multiset

# The (unknown, copies) pairs of a sum Σ copies · unknown.
Sum = tuple[tuple[int, int], ...]
# One bound for each unknown, or for some.
Counts = list[int] | dict[int, int]
# An unknown with its new lower and upper bounds.
Change = tuple[int, int, int]


class Constraint(NamedTuple):
    """The sums equal one of the `candidates`, place by place; in a `scene`, they are within one.

    In a scene, each sum is also at least `floor`. No unknown occurs twice.
    """

    sums: tuple[Sum, ...]
    candidates: tuple[tuple[int, ...], ...]
    scene: bool = False
    floor: int = 0

    @property
    def unknowns(self) -> list[int]:
        return [u for terms in self.sums for u, _ in terms]

    def split(self) -> Iterator["Constraint"]:
        """Yield independent parts: one for each sum on which the candidates agree, and the rest."""
        disputed = []
        for place, totals in enumerate(zip(*self.candidates, strict=True)):
            if len(set(totals)) == 1:
                yield Constraint((self.sums[place],), (totals[:1],), self.scene, self.floor)
            else:
                disputed.append(place)
        if disputed:
            candidates = tuple(tuple(totals[i] for i in disputed) for totals in self.candidates)
            yield self._replace(sums=tuple(self.sums[i] for i in disputed), candidates=candidates)


MET, BROKEN = Constraint((), ((),)), Constraint((), ())


def infer(
    constraint: Constraint, lower: Counts, upper: Counts
) -> tuple[list[tuple[int, ...]], list[Change]]:
    """Apply the rules once. Return the candidates that remain, and the bounds that follow.

    Rule 1 drops a candidate that lacks something necessary or has something impossible. A morpheme
    cannot have what the remaining candidates lack (rule 2) or what the other morphemes need
    (rule 4), and it must supply what they all have and the others cannot (rule 3).
    """
    sums, candidates, scene, floor = constraint
    spans = [_span(terms, lower, upper) for terms in sums]
    kept = []
    for totals in candidates:
        for total, (least, most) in zip(totals, spans, strict=True):
            if total < least or (floor if scene else total) > most:
                break
        else:
            kept.append(totals)
    if not kept:
        return [], []
    highest = lowest = kept[0]
    if len(kept) > 1:
        highest, lowest = tuple(map(max, *kept)), tuple(map(min, *kept))
    changes = []
    for place, (least, most) in enumerate(spans):
        rise, fall = highest[place] - least, most - (floor if scene else lowest[place])
        room = min(rise, fall)
        for u, copies in sums[place]:
            low, high = lower[u], upper[u]
            if (high - low) * copies > room:
                low, high = max(low, high - fall // copies), min(high, low + rise // copies)
                if low > high:
                    return [], []
                changes.append((u, low, high))
    return kept, changes


def _span(terms: Sum, lower: Counts, upper: Counts) -> tuple[int, int]:
    least = most = 0
    for u, copies in terms:
        least += copies * lower[u]
        most += copies * upper[u]
    return least, most


class SiskindTable:
    """What is necessary and what is possible for each morpheme heard so far."""

    def __init__(self) -> None:
        self.lower: list[int] = []
        self.upper: list[int] = []
        self.names: list[tuple[str, str]] = []
        # For each morpheme, the unknown of each sememe that is still possible.
        self.unknowns: dict[str, dict[str, int]] = {}
        self._entries: dict[str, Entry] = {}
        self._stale: dict[str, None] = {}

    def admit_sparingly(self, datum: Datum) -> None:
        """Admit a datum's new morphemes with no more than the others leave, which is rule 4.

        On a long text most morphemes are fixed, so that most unknowns need never be made.
        """
        new = [w for w in dict.fromkeys(datum.sentence) if w not in self.unknowns]
        if not new or datum.scene:
            return
        left = dict(present(datum))
        for w in datum.sentence:
            for z, u in self.unknowns.get(w, {}).items():
                left[z] = left.get(z, 0) - self.lower[u]
        for w in new:
            self._admit(w, Multiset(left))

    def constraint(self, datum: Datum) -> Constraint:
        """Return what a datum demands of the unknowns that are not yet fixed."""
        lower, upper, unknowns = self.lower, self.upper, self.unknowns
        given: dict[str, int] = {}
        sums: dict[str, dict[int, int]] = {}
        for w in datum.sentence:
            if w not in unknowns:
                self._admit(w, present(datum))
        if datum.scene:
            return self._within(datum)
        for w in datum.sentence:
            for z, u in unknowns[w].items():
                if lower[u] == upper[u]:
                    given[z] = given.get(z, 0) + lower[u]
                else:
                    copies = sums.setdefault(z, {})
                    copies[u] = copies.get(u, 0) + 1
        if not sums:
            return MET if given in datum.meanings else BROKEN
        candidates = (
            tuple(m[z] - given.get(z, 0) for z in sums)
            for m in datum.meanings
            if all(n <= m[z] for z, n in given.items())
            and all(z in sums or given.get(z) == n for z, n in m.items())
        )
        terms = tuple(tuple(copies.items()) for copies in sums.values())
        return Constraint(terms, tuple(dict.fromkeys(candidates)))

    def _within(self, datum: Datum) -> Constraint:
        """Return the demand that each morpheme, taken alone, names only what is in view."""
        pairs = [pair for w in datum.bag for pair in self.unknowns[w].items()]
        scenes = [m for m in datum.meanings if all(self.lower[u] <= m[z] for z, u in pairs)]
        unfixed = [(z, u) for z, u in pairs if self.lower[u] < self.upper[u]]
        candidates = dict.fromkeys(tuple(m[z] for z, _ in unfixed) for m in scenes)
        return Constraint(tuple(((u, 1),) for _, u in unfixed), tuple(candidates), scene=True)

    def update(self, changes: Iterable[Change]) -> None:
        for u, self.lower[u], self.upper[u] in changes:
            w, z = self.names[u]
            self._stale[w] = None
            if not self.upper[u]:
                self.unknowns[w].pop(z, None)

    def refresh(self) -> dict[str, Entry]:
        """Rebuild and return the entries that have changed since they were last built."""
        fresh = {}
        for w in self._stale:
            unknowns = self.unknowns[w].items()
            fresh[w] = Entry(
                Multiset({z: self.lower[u] for z, u in unknowns}),
                Multiset({z: self.upper[u] for z, u in unknowns}),
            )
        self._stale.clear()
        self._entries |= fresh
        return fresh

    def entries(self) -> dict[str, Entry]:
        self.refresh()
        return dict(self._entries)

    def state(self) -> Hashable:
        return frozenset(self.entries().items())

    def _admit(self, morpheme: str, possible: Multiset) -> None:
        self.unknowns[morpheme] = {z: u for u, z in enumerate(possible, len(self.names))}
        self.names += [(morpheme, z) for z in possible]
        self.lower += [0] * len(possible)
        self.upper += possible.values()
        self._stale[morpheme] = None
