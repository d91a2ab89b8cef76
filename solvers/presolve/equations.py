"""A corpus and a prior as linear equations over bounded naturals, for all sememes at once.

Each cell of B is one equation, whereas a scene only sets upper bounds. Candidates and priors add
auxiliary columns whose values follow from the unknowns', so solutions and maps match one to one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Prior
from lexground.runtime.arrays import Ints, Mask
from lexground.runtime.deadline import NEVER, Deadline
from lexground.runtime.errors import InputError
from lexground.solvers.presolve.filter import BATCH, CellTerms, Occurrences, Unknowns
from lexground.solvers.presolve.redundancy import filtered
from lexground.solvers.ties import Cells, cells_of, ties

NONE = -1


@dataclass(frozen=True, eq=False)
class Equations:
    """`matrix @ x = totals` with `0 <= x <= upper`. The first columns are the `unknowns`.

    The first equations are the `stated` ones of the `cells`, which imply the others. Equation e
    comes from `datum[e]` or else from the prior, perhaps on `morpheme[e]` alone. It concerns the
    sememes z with `tie[z] == group[e]`. The unknowns' upper bounds fit the data marked `fitted`.
    """

    matrix: csr_array
    totals: Ints
    upper: Ints
    datum: Ints
    morpheme: Ints
    group: Ints
    tie: Ints
    unknowns: Unknowns
    cells: Cells
    stated: Ints
    corpus: Corpus
    fitted: Mask | None

    @cached_property
    def occurrences(self) -> Occurrences:
        return Occurrences.of(self.corpus, self.cells)


def encode(corpus: Corpus, prior: Prior, deadline: Deadline = NEVER) -> Equations:
    """Return the equations. Only a large corpus reads the clock, and may raise `Undecided`."""
    every = cells_of(corpus)
    unknowns, terms, cells, places, fitted = filtered(corpus, every, deadline)
    deadline = deadline if len(terms.cell) > BATCH else NEVER
    deadline.check()
    tie = ties(corpus, prior, cells)
    sheet = _Sheet(unknowns)
    informative = _informative(cells, unknowns, terms) & (not corpus.scene)
    stated, kept = np.flatnonzero(informative), np.flatnonzero(informative[terms.cell])
    totals = np.where(cells.varies[stated], 0, cells.most[stated])
    rows = sheet.equations(totals, tie[cells.sememe[stated]], cells.datum[stated])
    row_of = np.empty(len(informative), dtype=np.int64)
    row_of[stated] = rows
    sheet.terms(row_of[terms.cell[kept]], terms.unknown[kept], terms.copies[kept])
    if len(cells.owner):
        _choose_candidates(sheet, cells, row_of, tie)
    if prior.known:
        _known(sheet, corpus, prior, tie)
    if "exclusive" in prior.assume:
        _exclusive(sheet, corpus, prior, tie)
    if prior.assume & {"single", "nonempty"}:
        _meaning_sizes(sheet, len(corpus.morphemes), prior)
    deadline.check()
    stated = stated if places is None else places[stated]
    return Equations(*sheet.finish(), tie, unknowns, every, stated, corpus, fitted)


def _informative(cells: Cells, unknowns: Unknowns, terms: CellTerms) -> Mask:
    """Mark cells that imply the rest, given the upper bounds.

    In most cells of a large corpus the upper bounds add up to just the total. Such a cell says only
    that each of its unknowns is at its bound, and one cell for each unknown says that as well.
    """
    greatest = np.zeros(len(cells.most), dtype=np.int64)
    np.add.at(greatest, terms.cell, terms.copies * unknowns.upper[terms.unknown])
    # No term exceeds its cell's total, so with a small total the sum has not overflowed.
    informative = cells.varies | (cells.most >= 2**31)
    informative |= greatest != cells.most
    full = np.flatnonzero(~informative[terms.cell])
    first = np.full(len(unknowns.upper), len(terms.cell))
    np.minimum.at(first, terms.unknown[full], full)
    informative[terms.cell[first[first < len(terms.cell)]]] = True
    return informative


class _Sheet:
    """Equations and columns under construction, a whole array of them at a time."""

    def __init__(self, unknowns: Unknowns) -> None:
        self.unknowns = unknowns
        self._upper = [unknowns.upper]
        self._equations: list[tuple[Ints, ...]] = []
        self._terms: list[tuple[Ints, ...]] = []

    def columns(self, upper: Ints) -> Ints:
        first = sum(map(len, self._upper))
        self._upper.append(upper)
        return first + np.arange(len(upper))

    def equations(
        self, totals: Ints | int, group: Ints, datum: Ints | int = NONE, morpheme: Ints | int = NONE
    ) -> Ints:
        first = sum(len(block[0]) for block in self._equations)
        self._equations.append(np.broadcast_arrays(totals, datum, morpheme, group))
        return first + np.arange(len(group))

    def terms(self, rows: Ints, columns: Ints, coefficients: Ints | int) -> None:
        self._terms.append(np.broadcast_arrays(rows, columns, coefficients))

    def slacks(self, rows: Ints, upper: Ints | int, sign: int) -> None:
        self.terms(rows, self.columns(np.zeros_like(rows) + upper), sign)

    def finish(self) -> tuple[csr_array, Ints, Ints, Ints, Ints, Ints]:
        totals, datum, morpheme, group = map(np.concatenate, zip(*self._equations, strict=True))
        rows, columns, coefficients = map(np.concatenate, zip(*self._terms, strict=True))
        upper = np.concatenate(self._upper)
        matrix = csr_array((coefficients, (rows, columns)), (len(totals), len(upper)))
        return matrix, totals, upper, datum, morpheme, group


def _choose_candidates(sheet: _Sheet, cells: Cells, row_of: Ints, tie: Ints) -> None:
    """Give each candidate a 0/1 selector: one is chosen, and supplies the cells that vary."""
    selectors = sheet.columns(np.ones_like(cells.owner))
    candidate, cell = cells.candidates.coords
    sheet.terms(row_of[cell], selectors[candidate], -cells.candidates.data)
    data, choice = np.unique(cells.owner, return_inverse=True)
    group = np.zeros_like(data)
    group[choice[candidate]] = tie[cells.sememe[cell]]
    sheet.terms(sheet.equations(1, group, data)[choice], selectors, 1)


def _known(sheet: _Sheet, corpus: Corpus, prior: Prior, tie: Ints) -> None:
    """Demand necessary <= x <= possible, also of a pair that the filter has ruled out."""
    sememes, known = corpus.meanings.index, prior.known
    entries = {w: known[name] for w, name in enumerate(corpus.morphemes) if name in known}
    unknowns = sheet.unknowns
    mine = np.flatnonzero(np.isin(unknowns.morpheme, list(entries)))
    pairs = zip(unknowns.morpheme[mine].tolist(), unknowns.sememe[mine].tolist(), strict=True)
    column = dict(zip(pairs, mine.tolist(), strict=True))
    needed = [(w, sememes[z]) for w, e in entries.items() for z in e.necessary if z in sememes]
    uncovered = set(known.uncovered)
    table = [
        (column.get((w, z), NONE), w, z, entries[w].necessary[name], entries[w].possible[name])
        for w, z in dict.fromkeys([*column, *needed])
        if (name := corpus.sememes[z]) not in uncovered
    ]
    columns, morpheme, sememe, least, most = np.array(table, dtype=np.int64).reshape(-1, 5).T
    rows = sheet.equations(least, tie[sememe], morpheme=morpheme)
    sheet.terms(rows[columns != NONE], columns[columns != NONE], 1)
    sheet.slacks(rows, most - least, -1)


def _exclusive(sheet: _Sheet, corpus: Corpus, prior: Prior, tie: Ints) -> None:
    """Let at most one morpheme have each sememe, through indicators y with y <= x <= upper · y."""
    unknowns = sheet.unknowns
    indicator = np.arange(len(unknowns.upper))
    wide = np.flatnonzero(unknowns.upper > 1)
    upper = unknowns.upper[wide]
    indicator[wide] = sheet.columns(np.ones_like(wide))
    for scale, sign in ((np.ones_like(upper), -1), (upper, 1)):
        rows = sheet.equations(0, tie[unknowns.sememe[wide]])
        sheet.terms(rows, wide, 1)
        sheet.terms(rows, indicator[wide], -scale)
        sheet.slacks(rows, upper, sign)
    reserved = prior.reserved(corpus.sentences.index)
    allowed = np.array([z not in reserved for z in corpus.sememes], dtype=np.int64)
    rows = sheet.equations(allowed, tie)
    sheet.terms(rows[unknowns.sememe], indicator, 1)
    sheet.slacks(rows, 1, 1)


def _meaning_sizes(sheet: _Sheet, morphemes: int, prior: Prior) -> None:
    """Bound the number of sememe tokens in each morpheme's meaning."""
    unknowns = sheet.unknowns
    least = int("nonempty" in prior.assume)
    most = np.ones(morphemes, dtype=np.int64)
    if "single" not in prior.assume:
        if unknowns.upper.sum(dtype=float) >= 2**62:
            raise InputError("the counts are too large for nonempty: their sum must be below 2^62")
        np.add.at(most, unknowns.morpheme, unknowns.upper)
    rows = sheet.equations(least, np.zeros_like(most), morpheme=np.arange(morphemes))
    sheet.terms(rows[unknowns.morpheme], np.arange(len(unknowns.upper)), 1)
    sheet.slacks(rows, most - least, -1)
