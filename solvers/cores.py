"""Cutting a sufficient set of data down until none can be spared."""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from itertools import pairwise

from lexground.formal.corpus import Corpus, Datum
from lexground.formal.lexicon import NO_PRIOR, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import EMPTY, Multiset
from lexground.runtime.deadline import Deadline, Undecided
from lexground.runtime.errors import InvariantError
from lexground.solvers.factors import Core

_FIRST_PREFIX = 16
_WORTH_ROTATING = 16
# So many suspects may be a chain, in which one test without one datum shows that all are needed.
_LONG = 256


def minimise(
    data: Sequence[int],
    suffice: Callable[[list[int]], bool],
    deadline: Deadline,
    needed: Container[int] = (),
) -> Core:
    """Return a minimal subset of `data` with a property that all of `data` has, and supersets keep.

    Early data are preferred, and k of n take O(k log n) tests. `suffice` may add to `needed` the
    data that it learns cannot be spared. Out of time, the result is the last set that sufficed.
    """
    kept: list[int] = []
    rest = list(data)
    try:
        deadline.check()
        size = _FIRST_PREFIX
        while not suffice(rest[:size]):
            if size >= len(rest):
                raise InvariantError("the data behind a verdict do not bear it out")
            size *= 4
        del rest[size:]
        step, tried_one = len(rest) // 4, False
        while rest:
            deadline.check()
            step = min(max(1, step), len(rest))
            if learnt := [datum for datum in rest if datum in needed]:
                # With these out of the way, the spare data between them can go in long steps.
                kept, rest = kept + learnt, [datum for datum in rest if datum not in needed]
            elif suffice(rest[:-step] + kept):
                del rest[-step:]
                step *= 2
            elif step == 1:
                kept.append(rest.pop())
            elif tried_one or len(rest) < _LONG:
                step //= 2
            else:
                step, tried_one = 1, True
    except Undecided:
        return Core(sorted(rest + kept), minimal=False)
    return Core(sorted(kept), minimal=True)


class Rotation:
    """Model rotation (Marques-Silva & Lynce 2011), which keeps long chains of data linear.

    A datum is `needed` if some map that escapes the verdict fails it alone. Mending it through one
    morpheme often breaks just one other datum, which is then needed too. Maps are on `sememes`,
    keep to the prior, and never change at `pinned`.
    """

    def __init__(
        self, corpus: Corpus, sememes: Sequence[str], prior: Prior = NO_PRIOR, pinned: str = ""
    ) -> None:
        self._corpus, self._sememes, self._prior, self._pinned = corpus, sememes, prior, pinned
        self._data: dict[int, tuple[Multiset, Datum]] = {}
        self.sufficient: list[int] = []
        self.needed: set[int] = set()

    def escaped(
        self, data: list[int], witness: Callable[[], Mapping[str, Multiset]], deadline: Deadline
    ) -> None:
        """Learn from a map that fits part of the latest `sufficient` data, and escapes."""
        if len(self.sufficient) <= _WORTH_ROTATING:
            return
        self._read(self.sufficient)
        mu, failing = defaultdict(Multiset, witness()), list[int]()
        for datum in set(self.sufficient).difference(data):
            sentence, allowed = self._data[datum]
            if not allowed.allows(_meaning(mu, sentence)):
                if failing:
                    return
                failing.append(datum)
        if not (failing and self._prior.allows(MeaningMap(mu), self._corpus.ignored)):
            return
        having = defaultdict(list)
        for datum in self.sufficient:
            for morpheme in self._data[datum][0]:
                having[morpheme].append(datum)
        broken: int | None = failing[0]
        while broken is not None and not deadline.expired:
            self.needed.add(broken)
            broken = self._mend(mu, broken, having)

    def _read(self, data: list[int]) -> None:
        # Sufficient sets only shrink, so the first that is read holds all the others.
        if not self._data:
            part = self._corpus.take(data).over(self._sememes)
            meanings, offsets = part.meanings.bags(), pairwise(part.offsets.tolist())
            allowed = (Datum((), tuple(meanings[a:b]), scene=part.scene) for a, b in offsets)
            pairs = zip(part.sentences.bags(), allowed, strict=True)
            self._data = dict(zip(data, pairs, strict=True))

    def _mend(
        self, mu: dict[str, Multiset], datum: int, having: dict[str, list[int]]
    ) -> int | None:
        """Change one morpheme so that the map fits a datum; return its one other datum."""
        sentence, allowed = self._data[datum]
        for w, copies in sentence.items():
            if w == self._pinned or len(having[w]) != 2:
                continue
            if (other := sum(having[w]) - datum) in self.needed:
                continue
            rest = _meaning(mu, sentence.without([w]))
            for meaning in allowed.meanings:
                new = Multiset({z: (n - rest[z]) // copies for z, n in meaning.items()})
                if allowed.allows(rest + new * copies) and self._may_become(w, mu[w], new):
                    mu[w] = new
                    return other
        return None

    def _may_become(self, morpheme: str, old: Multiset, new: Multiset) -> bool:
        prior = self._prior
        if "exclusive" in prior.assume and new.keys() - old.keys():
            return False
        alone = Prior(prior.known, prior.assume - {"exclusive"})
        return not prior or alone.allows(MeaningMap({morpheme: new}), self._corpus.ignored)


def _meaning(mu: Mapping[str, Multiset], sentence: Multiset) -> Multiset:
    return sum((mu[w] * copies for w, copies in sentence.items() if mu[w]), EMPTY)
