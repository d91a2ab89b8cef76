"""The ceiling in one pass, where each datum has one whole meaning and nothing is assumed.

Sememes are then independent, so a morpheme is open just while some *rival* moves it: a map that
fits the data so far, and differs from μ in one sememe. Each open morpheme watches one rival, as a
clause watches its literals in a SAT solver, and looks for another only when a datum refutes it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from lexground.formal.corpus import Datum
from lexground.formal.meaning_map import MeaningMap
from lexground.runtime.deadline import Deadline
from lexground.solvers.components import portfolio
from lexground.solvers.system import Equation, System

# The search for a rival frees this many morphemes at first, and then this many times more.
_GROWTH = 4
_REMEMBERED = 4096


@dataclass(frozen=True, eq=False)
class _Rival:
    """What each morpheme gains or loses of one sememe."""

    steps: dict[str, int]


class _Remainder(NamedTuple):
    """The open morphemes of a datum, and what its settled counts leave of its meaning."""

    morphemes: dict[str, int]
    meaning: dict[str, int]


def first_fixed(
    text: Iterable[Datum], mu: MeaningMap, wanted: Collection[str], deadline: Deadline
) -> Iterator[tuple[str, int]]:
    """Yield each wanted morpheme with the length of the shortest prefix that fixes it.

    μ must fit the text. May raise `Undecided`.
    """
    prefix = _Prefix(mu, deadline)
    watched: dict[str, _Rival] = {}
    moving: dict[str, dict[_Rival, None]] = defaultdict(dict)
    for length, datum in enumerate(text, 1):
        deadline.check()
        heard = prefix.add(datum)
        doubted = dict.fromkeys(heard)
        for old in dict.fromkeys(each for w in heard for each in moving[w]):
            if sum(step * heard.get(w, 0) for w, step in old.steps.items()):
                for w in old.steps:
                    del moving[w][old]
                    if watched.get(w) is old:
                        del watched[w]
                        doubted[w] = None
        for w in doubted:
            if w in watched or w not in wanted:
                continue
            if rival := prefix.rival(w):
                for v in rival.steps:
                    watched.setdefault(v, rival)
                    moving[v][rival] = None
            else:
                prefix.fix(w)
                yield w, length


class _Prefix:
    """The data so far, less the morphemes and the single counts that they are known to fix."""

    def __init__(self, mu: MeaningMap, deadline: Deadline) -> None:
        self._mu = mu
        # Columns are numbered outwards from one morpheme, so the same few systems keep coming.
        self._find = lru_cache(_REMEMBERED)(partial(portfolio.find, deadline=deadline))
        self._fixed: set[str] = set()
        self._settled: dict[str, set[str]] = defaultdict(set)
        self._data: dict[str, list[_Remainder]] = defaultdict(list)

    def add(self, datum: Datum) -> dict[str, int]:
        """Hear a datum, and return its open morphemes."""
        unfixed = [w for w in datum.sentence if w not in self._fixed]
        if not unfixed:
            return {}
        morphemes = Counter(unfixed)
        remainder = _Remainder(dict(morphemes), {})
        for w, copies in morphemes.items():
            self._data[w].append(remainder)
            for z, count in self._mu[w].items():
                if z not in self._settled[w]:
                    remainder.meaning[z] = remainder.meaning.get(z, 0) + copies * count
        return morphemes

    def fix(self, w: str) -> None:
        self._fixed.add(w)
        for z in self._mu[w]:
            self._settle(w, z)
        for morphemes, _ in self._data.pop(w):
            del morphemes[w]

    def rival(self, w: str) -> _Rival | None:
        """Return a rival that moves w, or None if there is none."""
        data = self._data[w]
        if any(len(morphemes) == 1 for morphemes, _ in data):
            return None
        # Two morphemes that always go together can trade a sememe, and that needs no solver.
        for v in data[-1].morphemes:
            alike = v != w and len(self._data[v]) == len(data) and (self._mu[w] or self._mu[v])
            if alike and all(morphemes.get(v) == morphemes[w] for morphemes, _ in data):
                return _Rival({w: -1, v: 1} if self._mu[w] else {w: 1, v: -1})
        for z in data[-1].meaning:
            if self._most(w, z):
                if rival := self._rival_in(w, z):
                    return rival
                self._settle(w, z)
        return None

    def _settle(self, w: str, z: str) -> None:
        if z not in self._settled[w] and (count := self._mu[w][z]):
            for morphemes, meaning in self._data[w]:
                meaning[z] -= morphemes[w] * count
        self._settled[w].add(z)

    def _most(self, w: str, z: str) -> int:
        """Return how many copies of z each datum with w has room for, or 0 if that is settled."""
        data = self._data[w]
        if z in self._settled[w] or any(z not in meaning for _, meaning in data):
            return 0
        return min(meaning[z] // morphemes[w] for morphemes, meaning in data)

    def _rival_in(self, w: str, z: str) -> _Rival | None:
        """Free ever more of the morphemes near w that might have z, until w can move."""
        most, reached, size = {w: self._most(w, z)}, [w], _GROWTH
        data: dict[int, _Remainder] = {}
        for done, v in enumerate(reached, 1):
            for remainder in self._data[v]:
                data[id(remainder)] = remainder
                for u in remainder.morphemes:
                    if u not in most:
                        most[u] = self._most(u, z)
                        if most[u]:
                            reached.append(u)
            if done in (size, len(reached)):
                rival = self._moved(z, {u: most[u] for u in reached[:done]}, data.values())
                if rival or done == len(reached):
                    return rival
                size *= _GROWTH
        return None

    def _moved(self, z: str, most: dict[str, int], data: Iterable[_Remainder]) -> _Rival | None:
        """Return a change of these morphemes that moves the first, and that these data allow."""
        if len(most) == 1:
            return None
        column, point = {w: j for j, w in enumerate(most)}, [self._mu[w][z] for w in most]
        equations: dict[Equation, None] = {}
        for morphemes, _ in data:
            terms = sorted((column[w], copies) for w, copies in morphemes.items() if w in column)
            columns, coefficients = zip(*terms, strict=True)
            total = sum(copies * point[j] for j, copies in terms)
            equations[Equation(columns, coefficients, total)] = None
        system = System(tuple(equations), tuple(most.values()))
        for sign in 1, -1:
            if 0 <= point[0] + sign <= system.upper[0]:
                beyond = system.beyond([(0, sign)], sign * point[0] + 1)
                if found := self._find(beyond):
                    steps = zip(most, found, point, strict=False)
                    return _Rival({w: new - old for w, new, old in steps if new != old})
        return None
