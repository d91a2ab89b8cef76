"""The definition of "this map fits", written down datum by datum.

Unknown x[w, z] counts sememe z in the meaning of morpheme w. A SAT solver needs each to have a
finite range, so it is capped by the meanings of the sentences with w. Nothing else is inferred.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Prior
from lexground.formal.multiset import Multiset
from lexground.runtime.deadline import NEVER, Deadline
from lexground.solvers.plain.problem import Constraint, Problem, Sum


class Bags(NamedTuple):
    """A datum with its word order forgotten."""

    sentence: Multiset
    candidates: tuple[Multiset, ...]

    def disputed(self) -> list[str]:
        """Return the sememes on which the candidates differ."""
        first, *others = self.candidates
        return sorted({z for m in others for z in (*first, *m) if first[z] != m[z]})

    def about(self, sememes: Collection[str]) -> "Bags":
        """Return the datum with all other sememes left out."""
        kept = (Multiset({z: n for z, n in m.items() if z in sememes}) for m in self.candidates)
        return Bags(self.sentence, tuple(kept))


class Origin(NamedTuple):
    """The datum and a sememe that a constraint is about; None where it is about all or none."""

    datum: int | None
    sememe: str | None


def bags_of(corpus: Corpus, deadline: Deadline = NEVER) -> dict[int, Bags]:
    """Return each datum under its position."""
    meanings, sizes = corpus.meanings.each_bag(), np.diff(corpus.offsets).tolist()
    candidates = (tuple(dict.fromkeys(islice(meanings, size))) for size in sizes)
    return dict(enumerate(map(Bags, deadline.checking(corpus.sentences.each_bag()), candidates)))


class Encoding:
    """The unknowns for some data and sememes, and the constraints on them.

    `pairs[j]` is the morpheme and sememe of unknown j; any other pair is capped at 0.
    `capping[w]` lists data that together give morpheme w its caps.
    """

    def __init__(
        self,
        data: Mapping[int, Bags],
        sememes: Collection[str],
        prior: Prior,
        deadline: Deadline = NEVER,
        *,
        scene: bool,
    ) -> None:
        self.data, self.sememes, self.prior, self.scene = data, sememes, prior, scene
        self.capping: dict[str, list[int]] = defaultdict(list)
        self.pairs: list[tuple[str, str]] = []
        self.lower: dict[int, int] = {}
        self.upper: dict[int, int] = {}
        self.origins: list[Origin] = []
        self._unknowns: dict[str, dict[str, int]] = {}
        caps = self._caps(deadline)
        reserved = prior.reserved(caps)
        for w, capped in caps.items():
            deadline.check()
            self._declare(w, {z: cap for z, cap in capped.items() if z not in reserved})

    def problem(self, deadline: Deadline) -> Problem:
        """Return the problem whose solutions are the maps that fit, and fill in `origins`."""
        stated: dict[tuple[Constraint, str | None], Origin] = {}
        for position, datum in self.data.items():
            deadline.check()
            for constraint, sememe in self._demands(datum):
                stated.setdefault((constraint, sememe), Origin(position, sememe))
        for constraint, origin in self._assumptions():
            stated.setdefault((constraint, origin.sememe), origin)
        self.origins = list(stated.values())
        return Problem(self.lower, self.upper, {k: c for k, (c, _) in enumerate(stated)})

    def _caps(self, deadline: Deadline) -> dict[str, dict[str, int]]:
        caps: dict[str, dict[str, int]] = {}
        for position, (sentence, candidates) in self.data.items():
            deadline.check()
            most = candidates[0]
            for other in candidates[1:]:
                most |= other
            for w, times in sentence.items():
                copies = 1 if self.scene else times
                before = caps.get(w, most)
                after = {
                    z: min(n, most[z] // copies) for z, n in before.items() if most[z] >= copies
                }
                if after != caps.get(w):
                    caps[w] = after
                    self.capping[w].append(position)
        return caps

    def _declare(self, w: str, caps: dict[str, int]) -> None:
        ranges = {z: (0, cap) for z, cap in caps.items()}
        if w in self.prior.known:
            entry = self.prior.known[w]
            for z in [*caps, *entry.necessary]:
                if z in self.sememes and z not in self.prior.known.uncovered:
                    ranges[z] = entry.necessary[z], min(entry.possible[z], caps.get(z, 0))
        self._unknowns[w] = {}
        for z, (least, most) in ranges.items():
            if least or most:
                j = self._unknowns[w][z] = len(self.pairs)
                self.pairs.append((w, z))
                self.lower[j], self.upper[j] = least, most

    def _demands(self, datum: Bags) -> Iterator[tuple[Constraint, str]]:
        """Yield what a datum demands of each agreed sememe, and of the disputed ones together."""
        terms: dict[str, list[tuple[int, int]]] = {z: [] for m in datum.candidates for z in m}
        for w, copies in datum.sentence.items():
            for z, j in self._unknowns[w].items():
                terms.setdefault(z, []).append((j, copies))

        def option(meaning: Multiset, sememes: Sequence[str]) -> tuple[Sum, ...]:
            if self.scene:
                return tuple(Sum(((j, 1),), 0, meaning[z]) for z in sememes for j, _ in terms[z])
            stated = (z for z in sememes if terms[z] or meaning[z])
            return tuple(Sum(tuple(terms[z]), meaning[z], meaning[z]) for z in stated)

        disputed = datum.disputed()
        if disputed:
            yield tuple(option(m, disputed) for m in datum.candidates), disputed[0]
        for z in sorted(terms.keys() - set(disputed)):
            if sums := option(datum.candidates[0], [z]):
                yield (sums,), z

    def _assumptions(self) -> Iterator[tuple[Constraint, Origin]]:
        assume = self.prior.assume
        if "nonempty" in assume or "single" in assume:
            for w, unknowns in self._unknowns.items():
                terms = tuple((j, 1) for j in unknowns.values())
                size = Sum(terms, int("nonempty" in assume), 1 if "single" in assume else None)
                yield ((size,),), Origin(self.capping[w][0], None)
        if "exclusive" in assume:
            holders = defaultdict(list)
            for j, (_, z) in enumerate(self.pairs):
                holders[z].append((j, 1))
            for z, held in holders.items():
                yield ((Sum(tuple(held), 0, 1, presence=True),),), Origin(None, z)
