"""Exhaustive search: every case of a bounded scope, smallest first, perhaps up to renaming.

The meanings of a case are a matrix with a column for each sememe. Up to renaming sememes that is
a multiset of columns. Of those, a case keeps the least under the renamings that fix its sentences.
"""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, combinations_with_replacement, islice, product

import numpy as np

from lexground.formal.multiset import Multiset
from lexground.runtime.arrays import Mask
from lexground.runtime.deadline import Deadline
from lexground.verification.claims.case import (
    Case,
    Searched,
    argument_columns,
    meaning_of,
    recording,
    renamed,
    sentence_of,
    verdict,
)
from lexground.verification.claims.claim import Claim
from lexground.verification.claims.renamings import Rows, Universe, blocks, compare, vectors
from lexground.verification.claims.strata import Stratum, strata, universe_of
from lexground.verification.claims.things import morpheme_names

Columns = tuple[tuple[int, ...], ...]

_BATCH = 1024
# One case in this many, of each verdict, is judged again under another naming, if the search is up
# to renaming.
SPOT_CHECK = 32


@dataclass(frozen=True)
class CaseBatch:
    """Some rows of a stratum with some matrices of meanings. `start` pairs come before them."""

    stratum: Stratum
    matrices: list[Columns]
    start: int


def batches(claim: Claim, symmetry: bool, deadline: Deadline) -> Iterator[CaseBatch]:
    """Yield the whole scope in batches, so that its cases come in order of size."""
    start = 0
    for stratum in strata(claim, symmetry, deadline):
        assert stratum.rows is not None
        most = claim.scope.multiplicity or 0
        matrices = _matrices(stratum.meaning_rows(claim), stratum.sememes, most, symmetry)
        while some := list(islice(matrices, max(1, _BATCH // len(stratum.rows)))):
            for first in range(0, len(stratum.rows), _BATCH):
                rows = stratum.rows[first : first + _BATCH]
                yield CaseBatch(replace(stratum, rows=rows), some, start)
                start += len(rows) * len(some)


def _matrices(height: int, width: int, most: int, symmetry: bool) -> Iterator[Columns]:
    """Yield the matrices with no zero column, by their sum; with `symmetry`, as multisets."""
    for total in range(width, width * height * most + 1):
        for extra in vectors(width, total - width, height * most - 1):
            sums = [more + 1 for more in extra]
            if not symmetry:
                yield from product(*(vectors(height, n, most) for n in sums))
            elif sums == sorted(sums, reverse=True):
                alike = (
                    combinations_with_replacement(vectors(height, n, most), copies)
                    for n, copies in Counter(sums).items()
                )
                yield from map(tuple, map(chain.from_iterable, product(*alike)))


def search(
    claim: Claim, symmetry: bool, seed: int, deadline: Deadline, batch: CaseBatch
) -> Searched:
    """Judge a batch's cases in order, up to the first that settles the claim."""
    with recording(claim, batch.stratum.floor, batch.stratum.sizes(claim), deadline) as searched:
        _search(claim, symmetry, random.Random(seed + batch.start), deadline, batch, searched)
    return searched


def _search(
    claim: Claim,
    symmetry: bool,
    rng: random.Random,
    deadline: Deadline,
    batch: CaseBatch,
    searched: Searched,
) -> None:
    stratum = batch.stratum
    assert stratum.rows is not None
    space = universe_of(claim, stratum.morphemes, symmetry)
    morphemes, height = morpheme_names(stratum.morphemes), stratum.meaning_rows(claim)
    rows, groups = stratum.rows, _groups(stratum, space)
    limited = deadline.limited
    seen = {True: 0, False: 0, None: 0}

    def case(row: int) -> Case:
        sentences = stratum.groups([space.sentences[u] for u in rows[row]])
        return Case(stratum.morphemes, stratum.sememes, sentences, counts)

    for columns, kept in zip(batch.matrices, _canonical(claim, batch, space), strict=True):
        counts = list(zip(*columns, strict=True)) or [()] * height
        meanings = list(map(meaning_of, counts))
        if not (chosen := np.flatnonzero(kept).tolist()):
            continue
        sentences = [list(map(group.__getitem__, chosen)) for group in groups]
        arguments = argument_columns(claim, morphemes, sentences, meanings, in_order=True)
        for row, *things in zip(chosen, *arguments, strict=True):
            if limited:
                deadline.check()
            value = verdict(claim, things)
            searched.cases += 1
            searched.met += value is not None
            if value is claim.existential:
                witness = searched.witness = case(row)
                # With one group of sentences, no other stratum has cases of the same floor.
                if len(stratum.shape) < 2:
                    searched.floor = witness.size
                return
            if symmetry and seen[value] % SPOT_CHECK == 0:
                other = renamed(claim, case(row), rng)
                if verdict(claim, other.arguments(claim)) is not value:
                    searched.asymmetric = True
                    return
            seen[value] += 1


def _groups(stratum: Stratum, space: Universe) -> list[list[list[Multiset]]]:
    """Return the sentences of each parameter as bags, row by row."""
    assert stratum.rows is not None
    bags = np.empty(len(space.sentences), dtype=object)
    for u in np.unique(stratum.rows):
        bags[u] = sentence_of(space.sentences[u])
    return [np.transpose(part).tolist() for part in stratum.groups([*bags[stratum.rows.T]])]


def _canonical(claim: Claim, batch: CaseBatch, space: Universe) -> Mask:
    """Say of each matrix and row whether no renaming that fixes the row makes the matrix less."""
    stratum, count = batch.stratum, len(space.renamings)
    assert stratum.rows is not None
    if count == 1 or not (claim.maps and stratum.sememes):
        return np.ones((len(batch.matrices), len(stratum.rows)), dtype=bool)
    fixes = np.concatenate(
        [
            compare(space.table[rows], stratum.shape) == 0
            for rows in blocks(stratum.rows, count * stratum.rows.shape[1])
        ]
    )
    useful = fixes.any(axis=0)
    matrices = np.array(batch.matrices)
    places = _places(claim, matrices.shape[2], space.renamings[useful])
    lessens = np.concatenate(
        [
            compare(block @ places, ((stratum.sememes, False),)) < 0
            for block in blocks(matrices, places.shape[1] * stratum.sememes)
        ]
    )
    beaten: Mask = lessens @ fixes[:, useful].T
    return ~beaten


def _places(claim: Claim, height: int, renamings: Rows) -> Rows:
    """Return the place values that read a column as a number, after each renaming."""
    count, morphemes = renamings.shape
    position = np.tile(np.arange(height), (count, 1))
    for start in range(0, claim.maps * morphemes, morphemes):
        position[:, start : start + morphemes] = start + renamings.argsort(axis=1)
    base = (claim.scope.multiplicity or 0) + 1
    values = [base ** (height - 1 - place) for place in range(height)]
    return np.array(values, dtype=np.int64 if base**height < 2**63 else object)[position.T]
