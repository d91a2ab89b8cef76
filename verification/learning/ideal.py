"""The ideal observer, who believes exactly what the data so far let anyone know.

It takes all maps that fit to be equally likely. Unlike every other learner, it uses the oracle.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from random import Random

from lexground.formal.corpus import Corpus, Datum
from lexground.formal.learners.protocol import Belief, Strengths
from lexground.formal.lexicon import Entry, Known, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import CannotAssume
from lexground.solvers.equivalence import EquivalenceClass
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.readings import supposing
from lexground.solvers.shares import shares_of
from lexground.solvers.system import Goal


class Ideal:
    """Believes every map that fits. A pair's strength is the share of those maps that have it.

    It works only when asked for its belief, and raises `Undecided` past the run's `deadline`.
    """

    def __init__(
        self,
        assume: Iterable[str] = (),
        known: Known | None = None,
        deadline: Deadline | None = None,
    ) -> None:
        self._prior, self._deadline = Prior.of(known, assume), deadline or Deadline()
        self._data: dict[Datum, None] = {}
        self._belief: Belief | None = Belief.guess({})

    def observe(self, datum: Datum) -> None:
        belief = self._belief
        if datum in self._data or (belief is not None and belief.empty):
            return
        self._data[datum] = None
        if belief is not None and not _foreseen(belief.entries, datum):
            self._belief = None

    def belief(self) -> Belief:
        if self._belief is None:
            found = _whole_class(Corpus.from_data(list(self._data)), self._prior, self._deadline)
            self._belief = Belief.maps([]) if found is None else _Class(found, self._deadline)
        return self._belief


def _foreseen(entries: Mapping[str, Entry], datum: Datum) -> bool:
    """Say whether a datum's morphemes are all fixed and fit it, so that it rules out no map."""
    if not all(w in entries and entries[w].fixed for w in datum.bag):
        return False
    return datum.fits(MeaningMap({w: entries[w].possible for w in datum.bag}))


def _whole_class(corpus: Corpus, prior: Prior, deadline: Deadline) -> EquivalenceClass | None:
    """Return the maps that fit on every sememe, with tight bounds, or None if there are none."""
    try:
        found = equivalence_class(corpus, deadline, prior=prior, goal=Goal.BOUNDS, explain=False)
    except CannotAssume:
        # No morpheme can be nonempty if there is no sememe, or if the data fail by themselves.
        return None
    if found.conflicts:
        return None
    if not found.tight:
        raise Undecided("the ideal observer could not settle the class", found.cause or Cause.TIME)
    return found


class _Class(Belief):
    def __init__(self, found: EquivalenceClass, deadline: Deadline) -> None:
        self._found, self._deadline = found, deadline

    @property
    def empty(self) -> bool:
        return False

    @cached_property
    def entries(self) -> Mapping[str, Entry]:
        return dict(self._found.lexicon)

    @cached_property
    def strengths(self) -> Strengths:
        shares = shares_of(self._found, self._deadline)
        return {w: {z: float(share) for z, share in row.items()} for w, row in shares.items()}

    def __iter__(self) -> Iterator[MeaningMap]:
        return self._found.maps(Deadline())

    def __contains__(self, mu: MeaningMap) -> bool:
        found = self._found
        shared = {w: mu[w] for w in self.entries if w in mu}
        if len(shared) == len(self.entries):
            return mu in found
        prior = supposing(found, shared)
        return prior is not None and _whole_class(found.corpus, prior, self._deadline) is not None

    def draw(self, rng: Random) -> MeaningMap:
        return next(self._found.sample(1, rng.getrandbits(64), self._deadline))
