"""Lex as a belief: independent factors, each searched again only when a datum has touched it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from random import Random

from lexground.formal.learners.factored.lazy_join import LazyJoin, Watchers, watch
from lexground.formal.learners.factored.matching import matchable
from lexground.formal.learners.protocol import Belief, Bounded, replaced
from lexground.formal.learners.rules import Constraint, Counts, SiskindTable, infer
from lexground.formal.lexicon import Entry
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset

NO_MAP = Belief.maps([])

_EFFORT_TO_DRAW = 10_000_000


@dataclass(frozen=True, eq=False)
class LexFactor:
    """Open unknowns that constraints connect, with the bounds of all that those mention.

    Unless `tight`, the search ran out of effort, and the bounds may be loose.
    """

    watchers: Watchers
    lower: dict[int, int]
    upper: dict[int, int]
    tight: bool


class Factors:
    """Makes beliefs from a learner's table and constraints, which go on changing.

    The learner adds to `touched` each unknown whose bounds or constraints it changes.
    """

    def __init__(self, table: SiskindTable, watchers: Watchers, effort: int) -> None:
        self._table, self._watchers, self._effort = table, watchers, effort
        self.touched = set(watchers)
        self._factor_of: dict[int, LexFactor] = {}
        self._factors: dict[LexFactor, None] = {}
        self._entries: dict[str, Entry] = {}
        self._belief: Belief | None = None

    def belief(self, *, matchings: bool) -> Belief:
        """Return Lex. With `matchings`, its maps are the matchings of the pairs still possible."""
        table = self._table
        changed = self.touched or len(self._entries) < len(table.unknowns)
        if self._belief is NO_MAP or (self._belief is not None and not changed):
            return self._belief
        affected = self._dissolve()
        for watchers in _connected(self._remaining(affected)):
            if (factor := self._searched(watchers, matchings)) is None:
                self._belief = NO_MAP
                return NO_MAP
            self._factors[factor] = None
            self._factor_of |= dict.fromkeys(watchers, factor)
        new = list(table.unknowns)[len(self._entries) :]
        for w in dict.fromkeys([*new, *(table.names[u][0] for u in affected)]):
            self._update(w)
        self._belief = _Lex(dict(self._entries), list(self._factors), table.names)
        return self._belief

    def _dissolve(self) -> list[int]:
        """Drop the factors that were touched. Return their unknowns and the touched ones."""
        affected, self.touched = self.touched, set()
        for factor in {self._factor_of[u] for u in affected if u in self._factor_of}:
            del self._factors[factor]
            for u in factor.watchers:
                del self._factor_of[u]
                affected.add(u)
        return sorted(affected)

    def _remaining(self, unknowns: list[int]) -> Watchers:
        """Return the constraints on those still open, less the candidates that have dropped out."""
        lower, upper = self._table.lower, self._table.upper
        unknowns = [u for u in unknowns if u in self._watchers]
        if all(len(c.candidates) == 1 for u in unknowns for c in self._watchers[u]):
            return {u: dict(self._watchers[u]) for u in unknowns}
        watchers: Watchers = {}
        for constraint in {c: None for u in unknowns for c in self._watchers[u]}:
            if len(constraint.candidates) > 1 and (left := infer(constraint, lower, upper)[0]):
                watch(watchers, constraint._replace(candidates=tuple(left)).split())
            else:
                watch(watchers, [constraint])
        return {u: watchers.get(u, {}) for u in unknowns}

    def _searched(self, watchers: Watchers, matchings: bool) -> LexFactor | None:
        """Return the factor with its bounds made tight, or None if it has no solution."""
        constraints = {c for watching in watchers.values() for c in watching}
        mentioned = {*watchers, *(u for constraint in constraints for u in constraint.unknowns)}
        lower = {u: self._table.lower[u] for u in mentioned}
        upper = {u: self._table.upper[u] for u in mentioned}
        tight: bool | None = True
        if matchings:
            pairs = [self._table.names[u] for u in watchers]
            if (possible := matchable(pairs)) is None:
                return None
            options = Counter(w for w, _ in compress(pairs, possible))
            for u, (w, _), kept in zip(watchers, pairs, possible, strict=True):
                lower[u], upper[u] = int(kept and options[w] == 1), int(kept)
        elif not _tight_already(watchers, constraints, lower, upper):
            tight = LazyJoin(lower, upper, watchers, self._effort).tighten(list(watchers))
        return None if tight is None else LexFactor(watchers, lower, upper, tight)

    def _update(self, w: str) -> None:
        """Give a morpheme a new entry, unless its bounds are as they were."""
        least, most = {}, {}
        for z, u in self._table.unknowns[w].items():
            bounds = self._factor_of.get(u, self._table)
            if bounds.lower[u]:
                least[z] = bounds.lower[u]
            if bounds.upper[u]:
                most[z] = bounds.upper[u]
        old = self._entries.get(w)
        if old is None or old.necessary != least or old.possible != most:
            self._entries[w] = Entry(Multiset(least), Multiset(most))


class _Lex(Belief):
    """The maps within the entries that meet the constraints of each factor."""

    def __init__(
        self, entries: dict[str, Entry], factors: list[LexFactor], names: Sequence[tuple[str, str]]
    ) -> None:
        self._entries, self._factors, self._names = entries, factors, names

    @property
    def entries(self) -> Mapping[str, Entry]:
        return self._entries

    @property
    def empty(self) -> bool:
        return False

    @cached_property
    def tight(self) -> bool:
        return all(factor.tight for factor in self._factors)

    def conjectured(self, morpheme: str) -> Multiset | None:
        entry = self._entries.get(morpheme)
        return entry.possible if entry is not None and entry.fixed else None

    def changed_since(self, earlier: Belief) -> set[str]:
        if not isinstance(earlier, _Lex):
            return super().changed_since(earlier)
        return replaced(earlier.entries, self.entries)

    def __iter__(self) -> Iterator[MeaningMap]:
        join = self._join()
        return map(self._map, join.solutions(list(join.watchers), lambda _: False))

    def __contains__(self, mu: MeaningMap) -> bool:
        if mu not in Bounded(self._entries):
            return False
        join = self._join()
        for u in join.watchers:
            w, z = self._names[u]
            if w in mu:
                join.lower[u] = join.upper[u] = mu[w][z]
        constraints = {c: None for watching in join.watchers.values() for c in watching}
        return join.propagate(constraints) and all(
            next(join.solutions(list(factor.watchers), lambda _: False), None) is not None
            for factor in self._factors
        )

    def draw(self, rng: Random) -> MeaningMap:
        """Return the first map that a search with random choices finds, which is not uniform."""
        join = self._join()
        for factor in self._factors:
            join.effort = _EFFORT_TO_DRAW
            order = rng.sample(sorted(factor.watchers), len(factor.watchers))
            next(join.solutions(order, lambda _: rng.random() < 0.5))
        return self._map(join.lower)

    def _join(self) -> LazyJoin:
        lower, upper, watchers = dict[int, int](), dict[int, int](), Watchers()
        for factor in self._factors:
            lower |= factor.lower
            upper |= factor.upper
            watchers |= factor.watchers
        return LazyJoin(lower, upper, watchers)

    @cached_property
    def _least(self) -> MeaningMap:
        return MeaningMap({w: entry.necessary for w, entry in self._entries.items()})

    def _map(self, values: Counts) -> MeaningMap:
        counts: dict[str, dict[str, int]] = {}
        for factor in self._factors:
            for u in factor.watchers:
                if values[u] > factor.lower[u]:
                    w, z = self._names[u]
                    counts.setdefault(w, dict(self._least[w]))[z] = values[u]
        return self._least.amended(counts)


def _tight_already(
    watchers: Watchers, constraints: set[Constraint], lower: Counts, upper: Counts
) -> bool:
    """Say whether the shape of a factor shows that it has a solution at each of its bounds."""
    # Within scenes one morpheme can take all that is possible while the others take nothing.
    if all(constraint.scene and not constraint.floor for constraint in constraints):
        return True
    # In a plain sum that the rules cannot narrow, any value of one term can be completed. If such
    # sums form a tree, they can be completed in turn, from any unknown outwards (Freuder 1982).
    if sum(map(len, watchers.values())) >= len(watchers) + len(constraints):
        return False
    for constraint in constraints:
        if len(constraint.candidates) > 1 or len(constraint.sums) > 1:
            return False
        if any(copies > 1 and u in watchers for u, copies in constraint.sums[0]):
            return False
        candidates, changes = infer(constraint, lower, upper)
        if changes or not candidates:
            return False
    return True


def _connected(watchers: Watchers) -> Iterator[Watchers]:
    """Yield the watchers of each group of unknowns that constraints connect."""
    seen: set[int] = set()
    for first in watchers:
        if first in seen:
            continue
        seen.add(first)
        unknowns, constraints = [first], set[Constraint]()
        for u in unknowns:
            for constraint in watchers[u]:
                if constraint not in constraints:
                    constraints.add(constraint)
                    found = [v for v in constraint.unknowns if v in watchers and v not in seen]
                    seen.update(found)
                    unknowns += found
        yield {u: watchers[u] for u in unknowns}
