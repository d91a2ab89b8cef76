"""The oracle's ceiling: the datum at which logic first fixes each morpheme.

Whether a prefix fixes a morpheme is nearly always settled close to it. Take the data that hold some
morphemes near it. If these alone fix it, so does the prefix. If it can vary while all other
morphemes keep their meanings in one map that fits, the prefix leaves it open. That fails under
`exclusive`, which ties distant morphemes.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from lexground.formal.corpus import Corpus, Datum
from lexground.formal.learners.factored.learner import Algorithm2
from lexground.formal.lexicon import Entry, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.workers import Progress, no_progress
from lexground.solvers.components import portfolio
from lexground.solvers.equivalence import EquivalenceClass
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.presolve.bounds import presolve
from lexground.solvers.presolve.equations import encode
from lexground.solvers.presolve.split import components
from lexground.solvers.system import Goal
from lexground.verification.learning.matching import matched_at
from lexground.verification.learning.runs import ordered
from lexground.verification.learning.scoring import Ceiling, Truth

# A sentence's free morphemes, and what its candidates leave for them.
Remainder = tuple[Multiset, tuple[Multiset, ...]]

_HOPEFUL_RADIUS = 2


@dataclass(frozen=True)
class CeilingSearch:
    """Finds, for an order of a corpus, the shortest prefix that fixes each of `morphemes`.

    μ fits the corpus and the prior, which together fix these morphemes. The `unknown` ones are left
    out of the answer, but are settled too, since that keeps the search for the others small.
    """

    corpus: Corpus
    prior: Prior
    mu: MeaningMap
    morphemes: tuple[str, ...]
    unknown: frozenset[str]
    seed: int

    @classmethod
    def of(cls, oracle: EquivalenceClass, logic: Truth, seed: int) -> "CeilingSearch | None":
        """Return the search for what the oracle has fixed, or None if it has not finished."""
        if not oracle.tight:
            return None
        fixed = tuple(w for w, e in logic.entries.items() if e.fixed)
        return cls(
            oracle.covered, oracle.prior, oracle.map_at(oracle.first), fixed, logic.unknown, seed
        )

    def __call__(self, order: int, deadline: Deadline, progress: Progress = no_progress) -> Ceiling:
        """Return the ceiling of one order. May raise `Undecided`."""
        found, ceiling = self._search(ordered(self.corpus, self.seed, order), deadline), {}
        for done, (w, length) in enumerate(found, 1):
            progress(done, len(self.morphemes))
            if w not in self.unknown:
                ceiling[w] = length
        return ceiling

    def _search(self, text: Corpus, deadline: Deadline) -> Iterator[tuple[str, int]]:
        """Choose the quickest method that the prior allows."""
        known, assume = self.prior.known, self.prior.assume
        if not known.uncovered:
            if "exclusive" not in assume and all(entry.fixed for entry in known.values()):
                return self._locally(text, deadline)
            if self.prior.one_to_one and not text.uncertain:
                return matched_at(text, self.mu, known, self.morphemes, deadline)
        return self._by_halving(text, deadline)

    def _locally(self, corpus: Corpus, deadline: Deadline) -> Iterator[tuple[str, int]]:
        text = list(corpus)
        given = {w: self.mu[w] for w in self.prior.known if w in self.mu}
        prefixes = _Prefixes(text, self.mu, given, self.prior.assume, deadline)
        guesses = _guesses(text, given, self.prior.assume, deadline)
        for w in sorted(self.morphemes, key=lambda w: (guesses.get(w, len(text)), w)):
            yield w, prefixes.settle(w, guesses.get(w, len(text)))

    def _by_halving(self, text: Corpus, deadline: Deadline) -> Iterator[tuple[str, int]]:
        """Ask the oracle about whole prefixes, which is slow but suits any prior."""
        fixed: dict[str, Multiset] = {}

        def between(short: int, long: int, new: list[str]) -> Iterator[tuple[str, int]]:
            if not new or long == short + 1:
                fixed.update((w, self.mu[w]) for w in new)
                yield from ((w, long) for w in new)
                return
            middle = (short + long) // 2
            lexicon = self._entailed(text, middle, fixed, deadline)
            early = {w: None for w in new if w in lexicon and lexicon[w].fixed}
            yield from between(short, middle, list(early))
            yield from between(middle, long, [w for w in new if w not in early])

        return between(0, len(text), list(self.morphemes))

    def _entailed(
        self, text: Corpus, length: int, fixed: Mapping[str, Multiset], deadline: Deadline
    ) -> Mapping[str, Entry]:
        """Return what a prefix entails, given the meanings that a shorter one has `fixed`."""
        prior, data = self.prior, np.arange(length)
        if not prior.known.uncovered:
            # A datum whose morphemes are all fixed has nothing more to say.
            prior = Prior.of({**prior.known, **fixed}, prior.assume)
            unfixed = np.array([w not in fixed for w in text.morphemes], dtype=np.int64)
            data = np.flatnonzero(text.A[:length] @ unfixed)
        if not len(data):
            return {}
        prefix = text.take(data)
        found = equivalence_class(prefix, deadline, prior=prior, goal=Goal.BOUNDS, explain=False)
        if not found.tight:
            raise Undecided("a prefix was not settled", found.cause or Cause.TIME)
        return found.lexicon


def _guesses(
    text: Sequence[Datum], given: Mapping[str, Multiset], assume: Iterable[str], deadline: Deadline
) -> dict[str, int]:
    """Return when propagation fixes each morpheme. This says where to look, and proves nothing."""
    learner, guesses = Algorithm2(assume=assume), dict[str, int]()
    lessons = [Datum((w,), (meaning,)) for w, meaning in given.items()]
    for length, datum in enumerate([*lessons, *text], 1 - len(lessons)):
        deadline.check()
        learner.observe(datum)
        guesses |= {w: length for w, entry in learner.table.refresh().items() if entry.fixed}
    return guesses


class _Prefixes:
    def __init__(
        self,
        text: Sequence[Datum],
        mu: MeaningMap,
        given: Iterable[str],
        assume: Iterable[str],
        deadline: Deadline,
    ) -> None:
        self._prior = Prior.of(None, assume)
        self._text, self._mu, self._deadline = text, mu, deadline
        self._fixed_at = dict.fromkeys(given, 0)
        self._solved: dict[tuple[tuple[Remainder, ...], Multiset], bool] = {}
        self._places: dict[str, list[int]] = defaultdict(list)
        for place, datum in enumerate(text):
            for w in datum.bag:
                self._places[w].append(place)

    def settle(self, w: str, guess: int) -> int:
        """Return the length of the shortest prefix that fixes w, galloping back from a guess."""
        unheard, enough, step = self._places[w][0], len(self._text), 1
        if w in self._fixed_at:
            return unheard + 1
        if unheard < guess < enough and self._fixes(w, guess, expected=True):
            enough = guess
        while enough - step > unheard and self._fixes(w, enough - step):
            enough, step = enough - step, step * 2
        between = range(max(enough - step, unheard) + 1, enough)
        found = bisect_left(between, True, key=partial(self._fixes, w))
        self._fixed_at[w] = between.start + found
        return self._fixed_at[w]

    def _fixes(self, w: str, length: int, *, expected: bool = False) -> bool:
        """Say whether a prefix fixes w, looking ever further from it.

        At first it looks only for proof of the `expected` answer.
        """
        near, radius = {w}, 0
        while True:
            self._deadline.check()
            data = self._data_with(near, length)
            around = {v for d in data for v in d.bag if self._fixed_at.get(v, length + 1) > length}
            if around == near:
                return not self._varies(w, data, near)
            either = radius >= _HOPEFUL_RADIUS
            if (either or not expected) and self._varies(w, data, near):
                return False
            if (either or expected) and not self._varies(w, data, around):
                return True
            near, radius = around, radius + 1

    def _data_with(self, morphemes: Iterable[str], length: int) -> list[Datum]:
        runs = (self._places[w] for w in morphemes)
        places = {place for run in runs for place in run[: bisect_left(run, length)]}
        return [self._text[place] for place in sorted(places)]

    def _varies(self, w: str, data: list[Datum], free: Container[str]) -> bool:
        """Say whether some map fits the data, differs from μ at w, and only at `free` morphemes."""
        remainders: dict[Remainder, None] = {}
        for datum in data:
            bag, meanings = remainder = self._remainder(datum, free)
            alone = bag.keys() == {w} and len(meanings) == 1 and not datum.scene
            if alone or (w in bag and not any(meanings)):
                return False
            remainders[remainder] = None
        # Two morphemes that always go together can trade meanings, or with nothing assumed a
        # single sememe, and that needs no solver.
        for v in next(bag for bag, _ in remainders if w in bag).keys() - {w}:
            can_trade = self._mu[w] != self._mu[v] or (self._mu[w] and not self._prior)
            if can_trade and all(bag[v] == bag[w] for bag, _ in remainders):
                return True
        question = renamed, meaning = _renamed(remainders, w, self._mu[w])
        if question not in self._solved:
            corpus = Corpus.from_candidates(renamed, scene=data[0].scene)
            self._solved[question] = any(
                _escapes(corpus, self._prior, "0", meaning, self._deadline)
            )
        return self._solved[question]

    def _remainder(self, datum: Datum, free: Container[str]) -> Remainder:
        bag = Multiset({w: copies for w, copies in datum.bag.items() if w in free})
        if datum.scene:
            return bag, datum.meanings
        given = self._mu(datum.bag - bag)
        return bag, tuple(m - given for m in datum.meanings if given <= m)


def _renamed(
    remainders: Iterable[Remainder], w: str, meaning: Multiset
) -> tuple[tuple[Remainder, ...], Multiset]:
    """Number the symbols as they appear, with w as 0, so that like questions are solved once."""
    morphemes, sememes = {w: "0"}, dict[str, str]()

    def numbered(bag: Multiset, names: dict[str, str]) -> Multiset:
        return Multiset({names.setdefault(s, str(len(names))): n for s, n in bag.items()})

    meaning = numbered(meaning, sememes)
    return tuple(
        (numbered(bag, morphemes), tuple(numbered(m, sememes) for m in meanings))
        for bag, meanings in remainders
    ), meaning


def _escapes(
    corpus: Corpus, prior: Prior, w: str, meaning: Multiset, deadline: Deadline
) -> Iterator[bool]:
    """Yield, for each way that w might leave a meaning that fits, whether it can."""
    state = presolve(encode(corpus, prior), deadline)
    unknowns = state.equations.unknowns
    mine = np.flatnonzero(unknowns.morpheme == corpus.sentences.index[w])
    loose = set(mine[state.lower[mine] < state.upper[mine]].tolist())
    for system, columns, _, _ in components(state) if loose else ():
        for j, u in enumerate(columns):
            if u in loose:
                value = meaning[corpus.sememes[unknowns.sememe[u]]] - int(state.lower[u])
                for sign in (1, -1):
                    if 0 <= value + sign <= system.upper[j]:
                        beyond = system.beyond([(j, sign)], sign * value + 1)
                        yield portfolio.find(beyond, deadline) is not None
