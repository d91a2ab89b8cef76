"""From a point in each factor to a whole map, checked against the data."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from scipy.sparse import csr_array, hstack

from lexground.formal.corpus import Corpus
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import EMPTY, Multiset
from lexground.runtime.arrays import Ints, joined, owners
from lexground.runtime.errors import InvariantError
from lexground.solvers.factors import Factoring
from lexground.solvers.scenes import named
from lexground.solvers.sparse import holding
from lexground.solvers.system import Point

# A point for each factor, in order.
Choice = Sequence[Point]

_ENTRIES_IN_A_BATCH = 2**16


class Assembly:
    """Builds the maps of a factoring, which is numbered by `sememes`, on those of `corpus`."""

    def __init__(self, factoring: Factoring, sememes: Sequence[str], corpus: Corpus) -> None:
        self._factoring, self._corpus = factoring, corpus
        self._sizes = [len(factor.unknowns) for factor in factoring.factors]
        self._open = joined(factor.unknowns for factor in factoring.factors)
        self._used: Ints | slice = slice(None)
        self._morpheme, self._sememe = factoring.morpheme, factoring.sememe
        if sememes != corpus.sememes:
            index = corpus.meanings.index
            column = np.array([index.get(z, -1) for z in sememes], dtype=np.int64)[factoring.sememe]
            self._used = np.flatnonzero(column >= 0)
            self._morpheme, self._sememe = factoring.morpheme[self._used], column[self._used]

    def maps(self, choices: Iterable[Choice]) -> Iterator[MeaningMap]:
        """Yield the map of each choice. Batches grow with use, so the first maps are lazy."""
        corpus, waiting, done = self._corpus, iter(choices), 0
        most = _ENTRIES_IN_A_BATCH // (corpus.B.nnz + len(corpus.meanings) + len(self._sememe) + 1)
        while batch := list(islice(waiting, 1 + min(done // 8, most))):
            yield from map(self._map, self.checked(batch)[:, self._used])
            done += len(batch)

    def checked(self, choices: Sequence[Choice]) -> Ints:
        """Return a row of the unknowns' values for each choice, having checked that it fits."""
        values = self._values(choices)
        if not self._fit(values[:, self._used]):
            raise InvariantError("a solution does not fit the corpus")
        return values

    def fits(self, choice: Choice) -> bool:
        return self._fit(self._values([choice])[:, self._used])

    def _values(self, choices: Sequence[Choice]) -> Ints:
        factoring = self._factoring
        # Equal factors share their points, so each is converted once.
        distinct = {(id(p), n): p for c in choices for p, n in zip(c, self._sizes, strict=True)}
        converted = {key: array("q", point[: key[1]]) for key, point in distinct.items()}
        chosen = joined(
            converted[id(p), n] for c in choices for p, n in zip(c, self._sizes, strict=True)
        )
        values = np.tile(factoring.lower, (len(choices), 1))
        origin = 0 if factoring.origin is None else factoring.origin[self._open]
        values[:, self._open] = origin + chosen.reshape(len(choices), len(self._open))
        return values

    def _fit(self, values: Ints) -> bool:
        """Check the bounds, and A X against B, for all data and all maps side by side."""
        corpus, factoring, maps = self._corpus, self._factoring, len(values)
        if ((values < factoring.lower[self._used]) | (values > factoring.upper[self._used])).any():
            return False
        A, B, offsets = self._unchecked(values)
        if not A.shape[0]:
            return True
        width = len(corpus.sememes)
        which, unknown = np.nonzero(values)
        places = (self._morpheme[unknown], which * width + self._sememe[unknown])
        X = csr_array((values[which, unknown], places), (len(corpus.morphemes), maps * width))
        # No sentence of a map that fits comes near this size, and below it the product is exact.
        sizes = np.bincount(self._morpheme, values.max(axis=0), len(corpus.morphemes))
        if not corpus.scene and (A @ sizes).max(initial=0) >= 2**62:
            return maps > 1 and all(self._fit(one[None]) for one in values)
        datum, meant = owners(offsets), named(A, X) if corpus.scene else A @ X
        B = hstack([B] * maps, format="csr") if maps > 1 else B
        gap = (meant[datum] if corpus.uncertain else meant) - B
        wrong = gap.data > 0 if corpus.scene else gap.data != 0
        right = np.ones((len(datum), maps), dtype=bool)
        right[owners(gap.indptr)[wrong], gap.indices[wrong] // max(1, width)] = False
        return bool(np.logical_or.reduceat(right, offsets[:-1]).all())

    def _unchecked(self, values: Ints) -> tuple[csr_array, csr_array, Ints]:
        """Return A, B and the offsets, less data that these very meanings were found to fit."""
        corpus, fitted = self._corpus, self._factoring.fitted
        if fitted is None or corpus.uncertain:
            return corpus.A, corpus.B, corpus.offsets
        differs = np.zeros(len(corpus.morphemes), dtype=bool)
        differs[self._morpheme[(values != fitted.values[self._used]).any(axis=0)]] = True
        data = np.flatnonzero(~fitted.data | holding(corpus.A, differs))
        return corpus.A[data], corpus.B[data], np.arange(len(data) + 1)

    def _map(self, values: Ints) -> MeaningMap:
        morphemes, sememes = self._corpus.morphemes, self._corpus.sememes
        had = np.flatnonzero(values)
        counts: dict[str, dict[str, int]] = {}
        for w, z, n in zip(
            *(a[had].tolist() for a in (self._morpheme, self._sememe, values)), strict=True
        ):
            counts.setdefault(morphemes[w], {})[sememes[z]] = n
        return MeaningMap({w: Multiset(counts[w]) if w in counts else EMPTY for w in morphemes})
