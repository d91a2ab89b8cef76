"""The class of all maps whose cost is at most some *slack* above the least.

Khani, Rinard & Liang (2016) relax the class in the same way. The slack is widened in steps, and
each step asks only about the sentences that the last left unchanged.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, eye_array

from lexground.runtime.arrays import Ints, Mask, owners, run_sums, starts_of
from lexground.runtime.deadline import Cause, Deadline
from lexground.runtime.errors import InvariantError
from lexground.solvers.fitting.best import Best
from lexground.solvers.fitting.lookup import entries
from lexground.solvers.fitting.pairs import blocks
from lexground.solvers.fitting.patience import finish
from lexground.solvers.fitting.reduced_costs import narrow
from lexground.solvers.fitting.regression import totals
from lexground.solvers.fitting.rivals import Change, Rivals
from lexground.solvers.fitting.span import Span
from lexground.solvers.sparse import holding, positive_part

# In a `Change`, this stands for any sememe that the corpus lacks.
NEW_SEMEME = -1
MAX_SLACK = 100


class Margins(NamedTuple):
    """Bounds on each margin, which meet unless some `cause` stopped the search.

    Where `at_most` is within the slack, `nearest` has a rival that costs that much more than the
    best map. Every map of the class lies in the `span`.
    """

    at_least: Ints
    at_most: Ints
    nearest: dict[int, Change]
    cause: Cause | None
    span: Span


def sentence_margins(best: Best, sentences: csr_array, slack: int, deadline: Deadline) -> Margins:
    """Return the margin of each row."""
    best = best.asked_about(sentences)
    return _checked(best, sentences, _margins(best, sentences, slack, deadline))


def morpheme_margins(best: Best, morphemes: Ints, slack: int, deadline: Deadline) -> Margins:
    """Return the margin of each of these morphemes.

    The search sees only the first of some twins. The others can take whatever that one has.
    """
    twin, alone = best.pairs.morpheme_twin, eye_array(best.X.shape[0], dtype=np.int64, format="csr")
    other = np.arange(len(twin))
    np.maximum.at(other, twin, np.arange(len(twin)))
    held = positive_part((best.X * best.span.enclosed).tocsr())
    trading = ((other[twin] != twin) & (np.diff(held.indptr)[twin] > 0))[morphemes]
    firsts, kind = np.unique(twin[morphemes[~trading]], return_inverse=True)
    found = _margins(best, alone[firsts], slack, deadline)
    at_least, at_most = np.zeros((2, len(morphemes)), dtype=np.int64)
    at_least[~trading], at_most[~trading] = found.at_least[kind], found.at_most[kind]
    nearest = {}
    for row, searched in zip(np.flatnonzero(~trading).tolist(), kind.tolist(), strict=True):
        if change := found.nearest.get(searched):
            moved = np.where(change.morphemes == firsts[searched], morphemes[row], change.morphemes)
            nearest[row] = change._replace(morphemes=moved)
    for row in np.flatnonzero(trading).tolist():
        giver = twin[morphemes[row]]
        taker = other[giver] if giver == morphemes[row] else morphemes[row]
        sememe = int(held.indices[held.indptr[giver]])
        nearest[row] = Change(sememe, np.array([giver, taker]), np.array([-1, 1]))
    found = found._replace(at_least=at_least, at_most=at_most, nearest=nearest)
    return _checked(best, alone[morphemes], found)


def tied(best: Best, deadline: Deadline) -> tuple[Mask, Cause | None]:
    """Mark the morphemes on which cheapest maps are known to differ, and say why not all may be."""
    found = morpheme_margins(best, np.arange(best.X.shape[0]), 0, deadline)
    return found.at_most == 0, found.cause


def nearest_rival(
    best: Best, morpheme: int, least: int, deadline: Deadline
) -> tuple[Change | None, int]:
    """Return the cheapest rival found for a morpheme whose margin is `least` or more.

    Also return a lower bound on the margin. The slack doubles until some rival lies within it.
    """
    change, most = _cheapest_step(best, morpheme)
    while least < most and least <= MAX_SLACK and not deadline.expired:
        slack = min(2 * least, most - 1, MAX_SLACK)
        found = morpheme_margins(best, np.array([morpheme]), slack, deadline)
        least = max(least, int(found.at_least[0]))
        if found.nearest or found.cause:
            return found.nearest.get(0, change), least
    return change, least


def _cheapest_step(best: Best, morpheme: int) -> tuple[Change | None, int]:
    """Return the cheapest rival that changes one count of this morpheme alone, and its rise."""
    pairs, w = best.pairs, np.full(best.X.shape[1], morpheme)
    uses, sememes = pairs.by_morpheme[[morpheme]], np.arange(len(w))
    residual = (pairs.A[uses.indices] @ best.X - pairs.B[uses.indices]).tocoo()
    added, heard = entries(best.X - pairs.known.least, w, sememes), int(pairs.frequency[morpheme])
    options = [] if pairs.known.morphemes[morpheme] else [(heard, 1, NEW_SEMEME)]
    for step, able in (-1, added > 0), (1, added < pairs.known.most_added(w, sememes)):
        copies = uses.data[residual.row]
        savings = abs(residual.data) + copies - abs(residual.data + step * copies)
        rises = heard - totals(residual.col, savings, len(w))
        options += [(int(rises[z]), step, z) for z in np.flatnonzero(able).tolist()]
    if not options:
        return None, MAX_SLACK + 1
    rise, step, sememe = min(options)
    return Change(sememe, np.array([morpheme]), np.array([step])), rise


def _margins(best: Best, sentences: csr_array, slack: int, deadline: Deadline) -> Margins:
    rivals, pairs = Rivals(sentences, slack), best.pairs
    rare = np.flatnonzero(pairs.rare(slack))
    singly = eye_array(len(rare), dtype=np.int64, format="csr")
    rivals.offer(rare, np.full(len(rare), NEW_SEMEME), singly, pairs.frequency[rare])
    for level in _levels(slack):
        span = _widened(best, level, deadline) if level else best.span
        probes = [probe for room in span.rooms() for probe in rivals.survey(room, level, deadline)]
        cause = finish(probes, deadline)
        unsettled = holding(sentences, pairs.near(np.flatnonzero(~span.enclosed), level))
        for probe in probes:
            if not probe.complete:
                unsettled |= probe.unsettled
        rivals.conclude(level, unsettled)
    cause = (cause or best.cause or Cause.TIME) if rivals.open.any() else None
    return Margins(rivals.at_least, rivals.at_most, rivals.nearest, cause, span)


def _levels(slack: int) -> Iterator[int]:
    level = 0
    while level < slack:
        yield level
        level = max(1, 2 * level)
    yield slack


def _widened(best: Best, level: int, deadline: Deadline) -> Span:
    """Return the span of the maps within `level` of the best."""
    pairs, narrowed = best.pairs, []
    added, enclosed = best.X - pairs.known.least, np.zeros_like(best.span.enclosed)
    for sememes in pairs.blocks:
        sememes = sememes[best.span.enclosed[sememes]]
        if len(sememes) and not deadline.expired:
            block, problem = pairs.encode(sememes, level)
            point = entries(added, block.morpheme, block.sememe)
            narrowed.append((block, narrow(problem, deadline, point, level)))
            enclosed[sememes] = True
    return Span(narrowed, enclosed[pairs.sememe_twin])


def _checked(best: Best, sentences: csr_array, found: Margins) -> Margins:
    """Return the margins once each rival is seen to be a map that does what is claimed of it."""
    if not found.nearest:
        return found
    pairs, rows = best.pairs, np.array(list(found.nearest))
    sememe, morphemes, steps = zip(*found.nearest.values(), strict=True)
    starts = starts_of(np.array(list(map(len, steps))))
    shape = len(rows), best.X.shape[0]
    moves = csr_array((np.concatenate(steps), np.concatenate(morphemes), starts), shape)
    # A new sememe is looked up in a column past the last, which is empty.
    width = best.X.shape[1] + 1
    z = np.array(sememe) % width
    X, residual = (_widen(m, width) for m in (best.X, pairs.A @ best.X - pairs.B))
    w, of_step = moves.indices, z[owners(starts)]
    added = entries(X - _widen(pairs.known.least, width), w, of_step) + moves.data
    new = of_step == width - 1
    sound = (added >= 0).all() and not pairs.known.morphemes[w[new]].any()
    sound = sound and (added[~new] <= pairs.known.most_added(w[~new], of_step[~new])).all()
    sound = sound and (sentences[rows] * moves).sum(axis=1).all()
    for some in blocks(np.arange(len(rows)), run_sums(pairs.frequency[w], starts)):
        shifts = moves[some] @ pairs.by_morpheme
        before = entries(residual, shifts.indices, z[some][owners(shifts.indptr)])
        rises = run_sums(abs(before + shifts.data) - abs(before), shifts.indptr)
        sound = sound and (rises == found.at_most[rows[some]]).all()
    if not sound:
        raise InvariantError("a rival of the best map is not what the search says")
    return found


def _widen(matrix: csr_array, width: int) -> csr_array:
    return csr_array((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], width))
