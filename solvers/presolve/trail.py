"""Reading the presolve's trail backwards: which data lie behind a bound or a failure."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from lexground.runtime.arrays import Ints
from lexground.solvers.presolve.bounds import LOWER, UPPER, Presolved, Tightening
from lexground.solvers.presolve.equations import NONE


class Trail:
    """The reasons of one presolve.

    The co-occurrence filter's reasons, among them the data that lack a sememe, are looked up on
    demand, since most are never asked for.
    """

    def __init__(self, presolved: Presolved) -> None:
        self._presolved = presolved
        self._equations = presolved.equations

    def behind_failure(self, failure: Tightening) -> list[int]:
        """Return data that by themselves, with the prior, lead to the failure."""
        return self._walk([failure], {})

    def behind_equations(self, equations: Iterable[int]) -> list[int]:
        """Return data that yield these equations, and the final bounds of their columns."""
        end = len(self._presolved.rounds)
        data = dict.fromkeys(self._equations.datum[rows := list(equations)].tolist())
        return self._walk([Tightening(e, s, end) for e in rows for s in (LOWER, UPPER)], data)

    def behind_morpheme(self, morpheme: int) -> list[int]:
        """Return data that yield the final bounds on every sememe of a morpheme."""
        data: dict[int, None] = {}
        self._behind_filter(morpheme, NONE, data)
        steps = []
        for column in range(*self._unknown_starts[morpheme : morpheme + 2]):
            for side in (LOWER, UPPER):
                steps += self._reason(column, side, len(self._presolved.rounds), data)
        return self._walk(steps, data)

    def _behind_filter(self, morpheme: int, group: int, data: dict[int, None]) -> None:
        """Add data that have the morpheme, and leave it just its unknowns in a group, or in all."""
        equations = self._equations
        first = int(equations.occurrences.datum[equations.occurrences.starts[morpheme]])
        data[first] = None
        mine = slice(*self._unknown_starts[morpheme : morpheme + 2])
        passed = set(equations.unknowns.sememe[mine].tolist())
        for z in equations.cells.sememe[slice(*equations.cells.starts[first : first + 2])].tolist():
            if z not in passed and group in (NONE, equations.tie[z]):
                data[self._capping_datum(morpheme, z, 0, data)] = None

    def _walk(self, steps: list[Tightening], data: dict[int, None]) -> list[int]:
        equations, matrix = self._equations, self._equations.matrix
        walked: set[Tightening] = set()
        asked: set[tuple[int, int, int]] = set()
        ruled_out: set[tuple[int, int]] = set()
        # The list grows as it is walked: breadth first, so that near reasons come first.
        for step in steps:
            if step in walked:
                continue
            walked.add(step)
            data[int(equations.datum[step.equation])] = None
            if (morpheme := int(equations.morpheme[step.equation])) != NONE:
                self._behind_filter(morpheme, equations.group[step.equation], data)
            span = slice(*matrix.indptr[step.equation : step.equation + 2])
            columns = matrix.indices[span].tolist()
            for column, a in zip(columns, matrix.data[span].tolist(), strict=True):
                bound = (column, step.side ^ (a < 0), step.rounds)
                if bound not in asked:
                    asked.add(bound)
                    steps += self._reason(*bound, data)
            if step.side == UPPER:
                for pair in self._filtered_pairs(step.equation, columns):
                    if pair not in ruled_out:
                        ruled_out.add(pair)
                        data[self._capping_datum(*pair, 0, data)] = None
        data.pop(NONE, None)
        return list(data)

    def _reason(
        self, column: int, side: int, rounds: int, data: dict[int, None]
    ) -> list[Tightening]:
        """Return the step that set a bound. If the filter set it, add its datum instead."""
        matrix, unknowns = self._equations.matrix, self._equations.unknowns
        keys, reasons, span = self._events
        bound = 2 * column + side
        place = int(keys.searchsorted(bound * span + rounds)) - 1
        if place >= 0 and keys[place] // span == bound:
            equation = int(reasons[place])
            row = slice(*matrix.indptr[equation : equation + 2])
            positive = matrix.data[row][matrix.indices[row].searchsorted(column)] > 0
            return [Tightening(equation, side ^ bool(positive), int(keys[place] % span))]
        if side == UPPER and column < len(unknowns.upper):
            pair = int(unknowns.morpheme[column]), int(unknowns.sememe[column])
            data[self._capping_datum(*pair, int(unknowns.upper[column]), data)] = None
        return []

    def _filtered_pairs(self, equation: int, columns: list[int]) -> Iterator[tuple[int, int]]:
        """Yield the (morpheme, sememe) pairs that the filter took out of an equation."""
        equations = self._equations
        if equation < len(equations.stated):
            A, datum = equations.corpus.A, equations.datum[equation]
            unknowns = [j for j in columns if j < len(equations.unknowns.upper)]
            present = set(equations.unknowns.morpheme[unknowns].tolist())
            for morpheme in A.indices[A.indptr[datum] : A.indptr[datum + 1]].tolist():
                if morpheme not in present:
                    yield morpheme, int(equations.cells.sememe[equations.stated[equation]])

    def _capping_datum(self, morpheme: int, sememe: int, cap: int, data: dict[int, None]) -> int:
        """Return a datum that allows the morpheme at most `cap` copies; one in `data` if near."""
        occurrences, keys = self._equations.occurrences, self._cell_keys
        first, last = occurrences.starts[morpheme : morpheme + 2].tolist()
        size, found = 16, list[int]()
        while not found and first < last:
            span = slice(first, min(last, first + size))
            wanted = occurrences.datum[span] * len(self._equations.tie) + sememe
            cell = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
            most = self._equations.cells.most[cell] * (keys[cell] == wanted)
            found = occurrences.datum[span][most // occurrences.copies[span] <= cap].tolist()
            first, size = first + size, 4 * size
        return next((datum for datum in found if datum in data), found[0])

    @cached_property
    def _events(self) -> tuple[Ints, Ints, int]:
        """Every tightening as a sorted key of bound and round, with its equation."""
        rounds = self._presolved.rounds
        span, nothing = len(rounds) + 1, np.zeros(0, dtype=np.int64)
        keys = np.concatenate([nothing, *(r.bound * span + n for n, r in enumerate(rounds))])
        order = np.argsort(keys)
        return keys[order], np.concatenate([nothing, *(r.reason for r in rounds)])[order], span

    @cached_property
    def _cell_keys(self) -> Ints:
        cells = self._equations.cells
        return cells.datum * len(self._equations.tie) + cells.sememe

    @cached_property
    def _unknown_starts(self) -> Ints:
        morphemes = np.arange(len(self._equations.corpus.morphemes) + 1)
        return self._equations.unknowns.morpheme.searchsorted(morphemes)
