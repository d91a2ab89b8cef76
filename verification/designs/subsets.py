"""Subsets of a corpus that leave the same class: one with nothing to spare, and a smallest."""

from collections.abc import Iterator

import numpy as np

from lexground.runtime.arrays import Ints, Mask
from lexground.solvers.fitting.maxsat import MaxSat
from lexground.solvers.fitting.patience import Patience
from lexground.verification.designs.judge import Judge


def pruned(judge: Judge, kept: Mask, rng: np.random.Generator) -> Iterator[Ints]:
    """Yield `kept` and ever smaller sufficient subsets. If this ends, the last has none to spare.

    Drop many data at once, and take back one from each gap until the rest suffice. A gap that
    only one kept datum can fill shows that datum to be needed.
    """
    needed, batch = np.zeros_like(kept), float(len(kept))
    while True:
        yield np.flatnonzero(kept)
        needed[judge.holders[judge.holders @ kept.astype(np.int64) == 1].indices] = True
        if not len(doubtful := np.flatnonzero(kept & ~needed)):
            return
        size = int(np.clip(batch, 1, len(doubtful)))
        trial = kept.copy()
        trial[rng.choice(doubtful, size, replace=False)] = False
        while (trial != kept).any() and (gaps := judge.gaps(trial)):
            _take_back([gap[kept[gap]] for gap in gaps], trial, kept, needed)
        kept = trial
        settled = len(doubtful) - (kept & ~needed).sum()
        batch = size * (2 if 2 * settled >= size else 0.5)


def _take_back(gaps: list[Ints], trial: Mask, kept: Mask, needed: Mask) -> None:
    votes, dropped = np.bincount(np.concatenate(gaps)), (kept != trial).sum()
    for gap in sorted(gaps, key=len):
        needed[gap] |= len(gap) == 1
        if len(gap) == dropped:
            # The judge could not narrow the gap, and one datum at a time would be slow.
            trial[gap[: 1 + len(gap) // 2]] = True
        elif not trial[gap].any():
            trial[gap[votes[gap].argmax()]] = True


def smaller(judge: Judge, size: int, rng: np.random.Generator) -> Iterator[Ints]:
    """Yield ever smaller subsets with nothing to spare, under `size`. If this ends, none is left.

    This is an implicit hitting-set search: MaxSAT proposes a subset that meets every gap seen so
    far, and the judge either accepts it or adds gaps. Its cores add up the needs of separate parts
    of a design, which one limit on the total would leave a SAT solver to count case by case.
    """
    maxsat, patience = MaxSat(judge.deadline), Patience(judge.deadline)
    data = range(len(judge.corpus))
    kept = np.array([maxsat.bits[maxsat.unknown(1)][0] for _ in data])
    for literal in kept.tolist():
        maxsat.clause([-maxsat.wish(), -literal])
    while (values := maxsat.solve(size, patience)) is not None:
        chosen = np.array(values, dtype=bool)
        if chosen.sum() >= size:
            maxsat.tighten()
            continue
        # A larger subset is likelier to suffice, and leaves narrower gaps if it does not.
        chosen[rng.permutation(np.flatnonzero(~chosen))[: size - 1 - chosen.sum()]] = True
        gaps = judge.gaps(chosen)
        for gap in gaps:
            maxsat.clause(kept[gap].tolist())
        if not gaps:
            *_, rows = pruned(judge, chosen, rng)
            yield rows
            size = len(rows)
        patience.renew()
