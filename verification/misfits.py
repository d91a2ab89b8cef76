"""The lines that a map fails, ranked by how much each looks like an isolated slip."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.corpus import Corpus
from lexground.formal.multiset import Multiset
from lexground.formal.sequences import rows_of
from lexground.runtime.arrays import Floats, gather, owners, starts_of
from lexground.runtime.deadline import Deadline
from lexground.solvers.fitting.pairs import blocks
from lexground.solvers.sparse import positive_part
from lexground.statistical.glosses.slips import Slip

# Faults are counted against morphemes in tables of this size.
_TABLE_CELLS = 1 << 20


@dataclass(frozen=True, slots=True)
class Misfit:
    """A line to which the map gives a wrong meaning or, in aligned text, a line with `slips`.

    `missing` is what the line has and the map does not supply; `extra` is the reverse. `suspicion`
    is near 1 for an isolated slip, and lower when some morpheme often fails in the same way.
    """

    line: int
    missing: Multiset
    extra: Multiset
    suspicion: float
    slips: tuple[Slip, ...] = field(default=(), repr=False)


class Ranking(NamedTuple):
    """The misfits, the most suspicious first, and the datum of each. Not all may be `ranked`."""

    misfits: tuple[Misfit, ...]
    data: tuple[int, ...]
    ranked: bool


def misfits_of(corpus: Corpus, residual: csr_array, deadline: Deadline) -> Ranking:
    """Return a misfit for each line on which A X - B is not zero."""
    data = np.flatnonzero(np.diff(residual.indptr))
    suspicion, ranked = _suspicion(corpus, residual, deadline)
    suspicion = suspicion.round(4)
    data = data[np.argsort(-suspicion[data], kind="stable")]
    sides = (positive_part(sign * residual[data]) for sign in (-1, 1))
    missing, extra = (rows_of(side, corpus.sememes).bags() for side in sides)
    misfits = map(Misfit, corpus.lines[data].tolist(), missing, extra, suspicion[data].tolist())
    return Ranking(tuple(misfits), tuple(data.tolist()), ranked)


def _suspicion(corpus: Corpus, residual: csr_array, deadline: Deadline) -> tuple[Floats, bool]:
    """Return the suspicion of each line's worst fault, and whether all were reached in time.

    A fault is a sememe that is missing, or extra. Its suspicion is 1 - k / (n + 1), for the line's
    morpheme that makes this least, where k of that morpheme's n lines have the fault.
    """
    A, width = corpus.A, len(corpus.morphemes)
    lines_with, suspicion = np.bincount(A.indices), np.zeros(len(corpus))
    step = max(1, _TABLE_CELLS // max(1, width))
    kinds = 2 * residual.indices + (residual.data > 0)
    marks = np.ones(residual.nnz, dtype=bool), kinds, residual.indptr
    faults = csr_array(marks, (len(corpus), 2 * residual.shape[1])).T.tocsr()
    # The rarest faults come first: they are the most suspicious, and the quickest to count.
    order = np.argsort(np.diff(faults.indptr), kind="stable")
    order = order[np.diff(faults.indptr)[order] > 0]
    runs = blocks(order, (faults @ np.diff(A.indptr))[order])
    for some in (run[i : i + step] for run in runs for i in range(0, len(run), step)):
        if deadline.expired:
            return suspicion, False
        fault, line = faults[some].nonzero()
        positions, lengths = gather(A.indptr, line)
        morphemes, usual = A.indices[positions], np.zeros(len(line))
        cells = fault.repeat(lengths) * width + morphemes
        rates = np.bincount(cells)[cells] / (lines_with[morphemes] + 1)
        np.maximum.at(usual, owners(starts_of(lengths)), rates)
        np.maximum.at(suspicion, line, 1 - usual)
    return suspicion, True
