"""The meanings that a sentence has over a class of maps."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.lexicon import Entry, Lexicon, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.runtime.arrays import joined, starts_of
from lexground.runtime.deadline import Deadline, Undecided
from lexground.runtime.errors import InvariantError
from lexground.solvers.components import portfolio
from lexground.solvers.components.listing import is_tiny
from lexground.solvers.equivalence import EquivalenceClass
from lexground.solvers.factors import Factor
from lexground.solvers.sparse import grouped
from lexground.solvers.system import Equation, Point, System

if TYPE_CHECKING:
    from lexground.solvers.linear.general_solution import GeneralSolution

# One sememe's count in a sentence's meaning within one factor: (column, copies) pairs.
SememeCount = tuple[tuple[int, int], ...]
# The first map, changed to have this point in the factor of this number.
PointChange = tuple[int, Point]

_POINTS_REMEMBERED = 32
# An elimination that cannot finish must leave time for the search that it was to spare.
_FOR_ALGEBRA = 0.5


class Readings:
    """Questions about sentences, for a class from the default engine.

    Factors are independent. So a sentence has one meaning over the class iff, in each factor, its
    count of each sememe is the same at every point, even where its single morphemes are open.
    """

    def __init__(self, found: EquivalenceClass) -> None:
        self._class = found
        factoring = found.factoring
        self._factors = factors = factoring.factors
        # Factors with one system have the same points, so the first of them answers for all.
        firsts: dict[int, int] = {}
        self._first_alike = [firsts.setdefault(id(f.system), n) for n, f in enumerate(factors)]
        self._points = {number: list(factors[number].points) for number in firsts.values()}
        self._constant: set[tuple[int, SememeCount]] = set()
        self._directions: dict[int, GeneralSolution | None] = {}
        self._places: dict[str, list[tuple[int, int, str]]] = {}
        # Each unknown's position among the factors' unknowns, taken end to end.
        self._starts = starts_of(np.array([len(f.unknowns) for f in factors], dtype=np.int64))
        self._position = np.empty(len(factoring.lower), dtype=np.int64)
        self._position[joined(f.unknowns for f in factors)] = np.arange(self._starts[-1])
        # The unknowns that may be open, grouped by morpheme.
        unknowns = np.flatnonzero(factoring.lower < factoring.upper)
        morpheme = factoring.morpheme[unknowns]
        order, self._open_starts = grouped(morpheme, len(found.corpus.morphemes))
        self._open = unknowns[order]

    @cached_property
    def first(self) -> MeaningMap:
        """One map of the class. Raises `Undecided` if none was found."""
        self._class.require_map()
        return self._class.map_at(self._class.first)

    @property
    def open_morphemes(self) -> list[str]:
        """The morphemes that are not yet proved to have one meaning."""
        names = self._class.corpus.morphemes
        return [names[w] for w in np.flatnonzero(np.diff(self._open_starts)).tolist()]

    def change(
        self, sentence: Mapping[str, int], deadline: Deadline, seconds: float = math.inf
    ) -> PointChange | None:
        """Return a change to the first map that changes the sentence's meaning, if any does.

        Known points and linear algebra are tried first. A search gets at most `seconds`.
        """
        self._class.require_map()
        unsettled = []
        for (number, _), terms in self._sums(sentence, deadline).items():
            if (alike := self._first_alike[number], terms) not in self._constant:
                first, *others = self._points[alike]
                value = _value(terms, first)
                for point in others:
                    if _value(terms, point) != value:
                        return number, point
                unsettled.append((number, alike, terms))
        for number, alike, terms in unsettled:
            if (alike, terms) not in self._constant:
                if (found := self._another_value(alike, terms, deadline, seconds)) is not None:
                    if len(self._points[alike]) < _POINTS_REMEMBERED:
                        self._points[alike].append(found)
                    return number, found
                self._constant.add((alike, terms))
        return None

    def changed_map(self, change: PointChange) -> MeaningMap:
        points = list(self._class.first)
        points[change[0]] = change[1]
        return self._class.map_at(points)

    def changed_meaning(self, sentence: Mapping[str, int], *changes: PointChange) -> Multiset:
        """Return the sentence's meaning after some changes, without building the whole map."""
        meaning, points = Counter(self.first(sentence)), dict(changes)
        for (number, sememe), terms in self._sums(sentence, Deadline()).items():
            if number in points:
                first = self._factors[number].points[0]
                meaning[sememe] += _value(terms, points[number]) - _value(terms, first)
        return Multiset(meaning)

    def meanings(self, morpheme: str, most: int, deadline: Deadline) -> Iterator[Multiset]:
        """Yield up to `most` of a morpheme's meanings, each once."""
        columns = defaultdict(list)
        for number, column, _ in self._places_of(morpheme):
            columns[number].append(column)
        choices: list[tuple[PointChange, ...]] = [()]
        yield self.first[morpheme]
        for number, mine in columns.items():
            earlier = list(choices)
            for point in _other_values(self._factors[number], mine, deadline):
                for changes in earlier:
                    if len(choices) >= most:
                        return
                    choices.append((*changes, (number, point)))
                    yield self.changed_meaning({morpheme: 1}, *choices[-1])

    def _another_value(
        self, number: int, terms: SememeCount, deadline: Deadline, seconds: float
    ) -> Point | None:
        """Return a point of a factor at which a sum differs from what it is at the first."""
        factor, directions = self._factors[number], None
        if not is_tiny(_system(factor)):
            directions = self._directions_of(number, deadline)
            if directions and not directions.value(terms):
                return None
            deadline = deadline.within(seconds)
        for side in (terms, _negated(terms)):
            if point := _find(factor, {side: _value(side, factor.points[0]) + 1}, deadline):
                return point
        # What a search has proved constant is one more equation, and spares later searches.
        if directions:
            # An elimination that is interrupted leaves wrong forms, which must not be kept.
            self._directions[number] = None
            directions.impose([terms])
            self._directions[number] = directions
        return None

    def _directions_of(self, number: int, deadline: Deadline) -> "GeneralSolution | None":
        """Return the kernel of a factor's equations, unless it is out of reach.

        Any two points differ by a vector of it. So a sum that is 0 on all of it, which is one in
        the span of the equations, has one value.
        """
        from lexground.solvers.linear.elimination import eliminate

        if number not in self._directions:
            self._directions[number] = None
            system = _system(self._factors[number])
            factoring, unknowns = self._class.factoring, self._factors[number].unknowns
            fixed = np.flatnonzero(factoring.lower[unknowns] == factoring.upper[unknowns])
            rows = [*system.equations, *(Equation((j,), (1,), 0) for j in fixed.tolist())]
            budget = deadline.share(_FOR_ALGEBRA)
            with suppress(Undecided):
                kernel = eliminate(_matrix(rows, len(system.upper)), budget).kernel(budget)
                self._directions[number] = kernel.solution(budget)
        if directions := self._directions[number]:
            directions.deadline = deadline
        return directions

    def _places_of(self, morpheme: str) -> list[tuple[int, int, str]]:
        """Return the factor, column and sememe of each of a morpheme's open unknowns."""
        if morpheme not in self._places:
            corpus = self._class.corpus
            w = corpus.sentences.index[morpheme]
            unknowns = self._open[slice(*self._open_starts[w : w + 2])]
            places = self._position[unknowns]
            numbers = self._starts.searchsorted(places, side="right") - 1
            sememes = self._class.factoring.sememe[unknowns].tolist()
            columns = (places - self._starts[numbers]).tolist()
            names = map(corpus.sememes.__getitem__, sememes)
            self._places[morpheme] = list(zip(numbers.tolist(), columns, names, strict=True))
        return self._places[morpheme]

    def _sums(
        self, sentence: Mapping[str, int], deadline: Deadline
    ) -> dict[tuple[int, str], SememeCount]:
        terms = defaultdict(list)
        for morpheme, copies in sentence.items():
            deadline.check()
            for number, column, sememe in self._places_of(morpheme):
                terms[number, sememe].append((column, copies))
        return {key: tuple(sorted(pairs)) for key, pairs in terms.items()}


def supposing(found: EquivalenceClass, meanings: Mapping[str, Multiset]) -> Prior | None:
    """Return the class's prior with these meanings known too, or None if it knows otherwise."""
    known, corpus = found.prior.known, found.covered
    if not Prior(known).allows(MeaningMap(meanings), found.set_aside):
        return None
    # The new entries speak for every sememe, so the old ones must spell out what they leave open.
    uncovered = corpus.over([z for z in corpus.sememes if z in known.uncovered])
    most = uncovered.B.max(axis=0).toarray().ravel().tolist() if uncovered.sememes else []
    anything = Multiset(dict(zip(uncovered.sememes, most, strict=True)))
    silent = {*found.set_aside, *known.uncovered}
    entries = {
        w: Entry(entry.necessary.without(silent), entry.possible.without(silent) + anything)
        for w, entry in known.items()
    }
    return Prior(Lexicon.of({**entries, **meanings}), found.prior.assume)


def _value(terms: SememeCount, point: Point) -> int:
    return sum(copies * point[column] for column, copies in terms)


def _matrix(rows: Sequence[Equation], width: int) -> csr_array:
    starts = starts_of(np.array([len(row.columns) for row in rows], dtype=np.int64))
    columns = joined(row.columns for row in rows)
    entries = joined(row.coefficients for row in rows)
    return csr_array((entries, columns, starts), (len(rows), width)).sorted_indices()


def _system(factor: Factor) -> System:
    if factor.system is None:
        raise InvariantError("readings need the default engine, which keeps its systems")
    return factor.system


def _find(factor: Factor, demands: Mapping[SememeCount, int], deadline: Deadline) -> Point | None:
    """Return a point of the factor at which each sum is at least its bound."""
    system = _system(factor)
    for terms, bound in demands.items():
        system = system.beyond(terms, bound)
    return portfolio.find(system, deadline)


def _negated(terms: SememeCount) -> SememeCount:
    return tuple((column, -copies) for column, copies in terms)


def _other_values(factor: Factor, columns: list[int], deadline: Deadline) -> Iterator[Point]:
    """Yield a point for each tuple of values of the columns, but that of the first point.

    What is left of a box, once a tuple is taken out, splits by the first column that differs.
    """
    boxes: list[tuple[dict[SememeCount, int], Point]] = [({}, factor.points[0])]
    for box, taken in boxes:
        for column in columns:
            sides = (((column, 1),), ((column, -1),))
            for side in sides:
                part = {**box, side: _value(side, taken) + 1}
                if point := _find(factor, part, deadline):
                    boxes.append((part, point))
                    yield point
            box = {**box, **{side: _value(side, taken) for side in sides}}
