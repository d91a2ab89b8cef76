"""The co-occurrence filter: a morpheme can have only what all of its sentences' meanings have.

This is the paper's Algorithm 1. It is what keeps the unknowns few: about as many as the sememes in
the lexicon, and not morphemes times sememes. Only rare morphemes in long lines defeat it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.runtime.arrays import Ints, Mask, gather, owners, ranges, starts_of
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.solvers.ties import Cells

# Most pairs fail within a few sentences, so each pass looks this much further than the last.
_GROWTH = 4
# Pairs cost about 200 bytes each on their way through the solver.
MOST_PAIRS = 20_000_000
# NumPy handles this many entries in a few hundredths of a second. Less work ignores the clock.
BATCH = 2**20


@dataclass(frozen=True, eq=False)
class Occurrences:
    """Morpheme w is `copies[p]` times in datum `datum[p]`, for p in `starts[w]:starts[w + 1]`.

    Data with few sememes come first: they rule out the most, and are the easiest to read. In a
    scene a morpheme counts once, since it names the same object each time.
    """

    starts: Ints
    datum: Ints
    copies: Ints

    @classmethod
    def of(cls, corpus: Corpus, cells: Cells) -> "Occurrences":
        # Sixteen bits get NumPy's radix sort.
        sizes = np.minimum(np.diff(cells.starts), 2**16 - 1).astype(np.uint16)
        order = np.argsort(sizes, kind="stable")
        return cls.among(corpus, order)

    @classmethod
    def among(cls, corpus: Corpus, data: Ints) -> "Occurrences":
        """Return the occurrences in just these data, in this order."""
        by_morpheme = corpus.A[data].tocsc()
        copies = np.ones_like(by_morpheme.data) if corpus.scene else by_morpheme.data
        return cls(by_morpheme.indptr, data[by_morpheme.indices], copies)


@dataclass(frozen=True, eq=False)
class Unknowns:
    """The (morpheme, sememe) pairs that pass the filter, sorted, each with its greatest count."""

    morpheme: Ints
    sememe: Ints
    upper: Ints

    def capped(self, upper: Ints) -> "Unknowns":
        """Return the pairs with these greatest counts instead, less those that may have none."""
        kept = upper > 0
        return Unknowns(self.morpheme[kept], self.sememe[kept], upper[kept])


class CellTerms(NamedTuple):
    """The equation of cell `cell[p]` has `copies[p]` times unknown `unknown[p]`."""

    cell: Ints
    unknown: Ints
    copies: Ints


def check_size(corpus: Corpus, limit: int = MOST_PAIRS) -> None:
    """Refuse a corpus on which the filter would start from too many pairs."""
    A = corpus.A
    sizes = np.minimum(np.diff(corpus.B.indptr[corpus.offsets]), len(corpus.sememes))
    pairs = len(corpus.morphemes) * int(sizes.max(initial=0))
    if pairs > BATCH:
        fewest = np.full(len(corpus.morphemes), sizes.max())
        np.minimum.at(fewest, A.indices, sizes.repeat(np.diff(A.indptr)))
        pairs = int(fewest.sum())
    if pairs > limit:
        raise InputError(
            f"{corpus.name} has long lines of rare morphemes: pairing each morpheme with the "
            f"sememes of its shortest meaning gives {pairs:,} pairs, past the limit of "
            f"{limit:,}; split the lines into sentences, or leave out the longest"
        )


def first_pairs(occurrences: Occurrences, cells: Cells) -> Unknowns:
    """Pair each morpheme with the sememes of its first datum."""
    firsts = occurrences.starts[:-1]
    meant = cells.table(cells.most)[occurrences.datum[firsts]]
    lengths, copies = np.diff(meant.indptr), occurrences.copies[firsts]
    repeated = np.flatnonzero(copies > 1)
    meant.data[gather(meant.indptr, repeated)[0]] //= copies[repeated].repeat(lengths[repeated])
    meant.eliminate_zeros()
    return Unknowns(owners(meant.indptr), meant.indices, meant.data)


def narrowed(occurrences: Occurrences, cells: Cells, deadline: Deadline) -> Unknowns:
    """Return the pairs that pass, without their terms. May raise `Undecided`."""
    pairs = first_pairs(occurrences, cells)
    upper = pairs.upper.copy()
    most_at = cells.table(cells.most)

    def look_up(data: Ints, sememes: Ints) -> tuple[Ints, Ints]:
        return data[:0], most_at[data, sememes]

    for _ in _passes(pairs, upper, occurrences, look_up, 1, deadline):
        pass
    return pairs.capped(upper)


def cooccurring(
    pairs: Unknowns, occurrences: Occurrences, cells: Cells, deadline: Deadline
) -> tuple[Unknowns, CellTerms]:
    """Test pairs on all of their morphemes' data. May raise `Undecided`."""
    upper, nothing = pairs.upper.copy(), pairs.upper[:0]
    passes = [CellTerms(nothing, nothing, nothing)]
    # Cells are numbered from 1 here, so that a pair that is no cell looks up as 0.
    cell_at = cells.table(np.arange(1, len(cells.most) + 1, dtype=np.uint32))

    def look_up(data: Ints, sememes: Ints) -> tuple[Ints, Ints]:
        cell = cell_at[data, sememes].astype(np.int64) - 1
        return cell, cells.most[cell] * (cell >= 0)

    for batch in _passes(pairs, upper, occurrences, look_up, 0, deadline):
        passes += [_only(terms, upper[terms.unknown] > 0) for terms in batch]
    cell, unknown, copies = map(np.concatenate, zip(*passes, strict=True))
    if len(cell) > BATCH:
        deadline.check()
    return pairs.capped(upper), CellTerms(cell, (np.cumsum(upper > 0) - 1)[unknown], copies)


def _passes(
    pairs: Unknowns,
    upper: Ints,
    occurrences: Occurrences,
    look_up: Callable[[Ints, Ints], tuple[Ints, Ints]],
    skipped: int,
    deadline: Deadline,
) -> Iterator[list[CellTerms]]:
    """Lower `upper` by each morpheme's data past the `skipped`, and yield each batch's terms.

    For data and sememes, `look_up` gives their cells, if the terms are wanted, and their counts.
    """
    starts = occurrences.starts
    frequency = np.diff(starts)
    work = 0
    for first in range(0, len(upper), BATCH):
        seen, batch = skipped, []
        alive = first + np.flatnonzero(frequency[pairs.morpheme[first : first + BATCH]] > seen)
        while len(alive):
            reach = min(2 if seen < 2 else seen * _GROWTH, seen + 1 + BATCH // len(alive))
            morpheme = pairs.morpheme[alive]
            lengths = np.minimum(frequency[morpheme], reach) - seen
            if (work := work + int(lengths.sum())) > BATCH:
                deadline.check()
            if work > 3 * MOST_PAIRS + 8 * len(occurrences.datum):
                raise Undecided("the equations would not fit in memory", Cause.MEMORY)
            places, unknown = ranges(starts[morpheme] + seen, lengths), alive.repeat(lengths)
            cell, allowed = look_up(occurrences.datum[places], pairs.sememe[unknown])
            copies = occurrences.copies[places]
            # Division is slow, and most morphemes occur once in a sentence.
            repeated = np.flatnonzero(copies > 1)
            allowed[repeated] //= copies[repeated]
            least = np.minimum.reduceat(allowed, starts_of(lengths)[:-1])
            upper[alive] = least = np.minimum(upper[alive], least)
            batch.append(CellTerms(cell, unknown, copies))
            alive, seen = alive[(least > 0) & (frequency[morpheme] > reach)], reach
        yield batch


def _only(terms: CellTerms, kept: Mask) -> CellTerms:
    return terms if kept.all() else CellTerms(*(field[kept] for field in terms))
