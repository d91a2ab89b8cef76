"""A lexicon for noisy scenes, by minimum description length (Rissanen). It proves nothing.

The map that gives every morpheme no meaning fits every scene, so a meaning has to earn its place.
It does so by the size principle (Tenenbaum): if a morpheme is said almost only where its meaning
is in view, then the rarer that meaning, the fewer bits it takes to say where the morpheme occurs.
A sememe is added while it saves more bits than it takes to write down.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Prior
from lexground.runtime.arrays import Floats, Ints, Mask, owners
from lexground.runtime.deadline import Cause, Deadline
from lexground.solvers.fitting.known import KnownCounts
from lexground.solvers.fitting.lookup import entries
from lexground.solvers.fitting.pairs import blocks
from lexground.solvers.sparse import first_equal_rows

# How often a morpheme is said although its meaning is out of view.
_ABSENT = 0.1
# Savings are counted in whole parts of a bit, so that ties are exact.
_PARTS_OF_A_BIT = 1024


class Guess(NamedTuple):
    """X, the bits that each morpheme's meaning saves, and where another saves as many."""

    X: csr_array
    bits: Floats
    tied: Mask
    cause: Cause | None


class _Additions(NamedTuple):
    """Giving `sememe[i]` to `morpheme[i]` would save `saving[i]` more parts of a bit."""

    morpheme: Ints
    sememe: Ints
    saving: Ints

    def only(self, kept: Mask) -> "_Additions":
        return _Additions(*(column[kept] for column in self))

    def greatest(self, morphemes: int) -> Ints:
        """Return each morpheme's greatest saving."""
        greatest = np.full(morphemes, np.iinfo(np.int64).min)
        np.maximum.at(greatest, self.morpheme, self.saving)
        return greatest


def shortest_description(
    corpus: Corpus, scenes: csr_array, prior: Prior, known: KnownCounts, deadline: Deadline
) -> Guess:
    """Give morphemes one sememe after another, each time the one that saves the most."""
    episodes, X = _Episodes(corpus.A, scenes), known.least
    morphemes, sememes = X.shape
    bits, tied = np.zeros(morphemes), np.zeros(morphemes, dtype=bool)
    exclusive = "exclusive" in prior.assume
    reserved = prior.reserved(corpus.sentences.index)
    free = np.array([z not in reserved for z in corpus.sememes], dtype=bool)
    growing, charge = np.arange(morphemes), 0
    while len(growing) and sememes:
        empty = np.diff(X.indptr) == 0
        needy = empty & ("nonempty" in prior.assume)
        if "single" in prior.assume:
            growing = growing[empty[growing]]
        if exclusive:
            free[X.indices] = False
        found = [np.zeros((3, 0), dtype=np.int64)]
        for block in blocks(growing, episodes.pairs[growing]):
            if deadline.expired:
                break
            new = episodes.additions(block, X)
            new = new.only(needy[new.morpheme] | (new.saving > _parts(np.log2(sememes))))
            new = new.only(free[new.sememe] & (known.most_added(new.morpheme, new.sememe) > 0))
            if not exclusive:
                new = new.only(new.saving == new.greatest(morphemes)[new.morpheme])
            found.append(np.array(new))
        new = _Additions(*np.hstack(found))
        charge = charge or _charge(new.greatest(morphemes), sememes)
        new = new.only(needy[new.morpheme] | (new.saving > charge))
        chosen = _matched(new, needy, charge, sememes) if exclusive else _first(new)
        rivals = new.only(new.saving == chosen.greatest(morphemes)[new.morpheme])
        tied |= np.bincount(rivals.morpheme, minlength=morphemes) > 1
        bits[chosen.morpheme] += chosen.saving / _PARTS_OF_A_BIT
        X, growing = X + _ones(chosen.morpheme, chosen.sememe, X), chosen.morpheme
    if "nonempty" in prior.assume:
        # Nothing speaks for any sememe of these, and yet each must have one.
        left = np.flatnonzero((np.diff(X.indptr) == 0) & ~known.morphemes)
        free[X.indices] &= not exclusive
        unused = np.flatnonzero(free)
        unused = unused[: len(left)] if exclusive else unused[:1].repeat(len(left))
        X, tied[left] = X + _ones(left[: len(unused)], unused, X), True
    return Guess(X, bits, tied, Cause.TIME if deadline.expired else None)


class _Episodes:
    """The runs of consecutive lines that have one scene.

    People repeat themselves while the scene lasts, so n lines of an episode are not n independent
    sightings of a morpheme. They count as log2(1 + n).
    """

    def __init__(self, A: csr_array, scenes: csr_array) -> None:
        lines, present = np.arange(A.shape[0]), scenes.sign()
        opens = np.append(True, np.diff((present[1:] != present[:-1]).indptr) > 0)
        episode = csr_array((np.ones(len(lines)), (lines, np.cumsum(opens) - 1)))
        self._said = A.sign().T.tocsr() @ episode
        self._said.data = np.log2(1 + self._said.data)
        self._talk = self._said.sum(axis=0)
        # A last sememe that is always in view stands for the empty meaning, and for adding nothing.
        always = csr_array(np.ones((opens.sum(), 1), dtype=np.int64))
        self._in_view = hstack([present[opens], always], format="csr")
        self._views = self._in_view.T.tocsr()
        self.pairs: Ints = self._said.sign().astype(np.int64) @ np.diff(self._in_view.indptr)

    def additions(self, morphemes: Ints, X: csr_array) -> _Additions:
        """Return each sememe that is in view together with a morpheme and its meaning so far."""
        meanings, nothing = X[morphemes].sign(), X.shape[1]
        empty = csr_array((np.diff(meanings.indptr) == 0).astype(np.int64)[:, None])
        meanings = hstack([meanings, empty], format="csr")
        distinct, kind = np.unique(first_equal_rows(meanings), return_inverse=True)
        shown = meanings[distinct] @ self._views
        shown.data = shown.data == np.diff(meanings.indptr)[distinct][owners(shown.indptr)]
        shown.eliminate_zeros()
        talk = (shown * self._talk).tocsr() @ self._in_view / self._talk.sum()
        said = self._said[morphemes]
        times, row = said.sum(axis=1), owners(said.indptr)
        said.data = said.data * entries(shown, kind[row], said.indices)
        hits = (said @ self._in_view).tocoo()
        chance = entries(talk, kind[hits.row], hits.col).clip(max=1 - _ABSENT)
        misses = times[hits.row] - hits.data
        bits = hits.data * np.log2((1 - _ABSENT) / chance) + misses * np.log2(
            _ABSENT / (1 - chance)
        )
        so_far = np.bincount(hits.row, bits * (hits.col == nothing), len(morphemes))
        new = _Additions(morphemes[hits.row], hits.col, _parts(bits - so_far[hits.row]))
        return new.only((hits.col != nothing) & (entries(meanings, hits.row, hits.col) == 0))


def _charge(savings: Ints, sememes: int) -> int:
    """Return what one more pair takes to write down, given how many are worth it.

    One must say that this morpheme is among those that have a meaning, and which sememe it has.
    """
    chosen, before = len(savings), 0
    while chosen != before:
        charge = int(_parts(np.log2(sememes * max(1, len(savings) / chosen - 1))))
        before, chosen = chosen, max(1, int((savings > charge).sum()))
    return charge


def _first(new: _Additions) -> _Additions:
    return new.only(np.diff(new.morpheme, prepend=-1) != 0)


def _matched(new: _Additions, needy: Mask, charge: int, sememes: int) -> _Additions:
    """Return the additions that save the most in all, with no morpheme or sememe in two."""
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    if not len(new.saving):
        return new
    morphemes, row = np.unique(new.morpheme, return_inverse=True)
    # Each morpheme also has a column of its own, which stands for going without.
    own = np.arange(len(morphemes))
    without = np.where(needy[morphemes], -2 * abs(new.saving).sum() - 1, charge)
    savings = np.append(new.saving, without)
    costs = csr_array(
        (savings.max() + 1.0 - savings, (np.append(row, own), np.append(new.sememe, sememes + own)))
    )
    costs.indices, costs.indptr = costs.indices.astype(np.int32), costs.indptr.astype(np.int32)
    return new.only(min_weight_full_bipartite_matching(costs)[1][row] == new.sememe)


def _ones(morpheme: Ints, sememe: Ints, like: csr_array) -> csr_array:
    return csr_array((np.ones_like(morpheme), (morpheme, sememe)), like.shape)


def _parts(bits: Floats) -> Ints:
    return np.rint(bits * _PARTS_OF_A_BIT).astype(np.int64)
