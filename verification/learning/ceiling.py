"""The oracle's ceiling: the datum at which logic first fixes each morpheme.

Whether a prefix fixes a morpheme is nearly always settled close to it. Take the data that hold some
morphemes near it. If these alone fix it, so does the prefix. If it can vary while all other
morphemes keep their meanings in one map that fits, the prefix leaves it open. Morphemes are near
each other if they share a datum or, under `exclusive`, if one's datum shows the other's sememe.

This search serves scenes, candidates and priors. Other corpora take one pass, in `watching.py`.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from lexground.formal.corpus import Corpus, Datum
from lexground.formal.learners.factored.learner import Algorithm2
from lexground.formal.lexicon import Entry, Lexicon, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.runtime.deadline import Deadline
from lexground.runtime.workers import Progress, no_progress
from lexground.solvers.components import portfolio
from lexground.solvers.equivalence import EquivalenceClass
from lexground.solvers.presolve.bounds import presolve
from lexground.solvers.presolve.equations import encode
from lexground.solvers.presolve.split import components
from lexground.verification.learning.runs import ordered
from lexground.verification.learning.scoring import Ceiling, Truth
from lexground.verification.learning.watching import first_fixed

# A sentence's free morphemes, and what its candidates leave for them.
Remainder = tuple[Multiset, tuple[Multiset, ...]]

_HOPEFUL_RADIUS = 2


class _Question(NamedTuple):
    """Can morpheme 0 leave its `meaning`, in a map that fits these data and entries?"""

    remainders: tuple[Remainder, ...]
    known: tuple[tuple[str, Entry], ...]
    meaning: Multiset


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
        text, ceiling = ordered(self.corpus, self.seed, order), {}
        if self.prior or self.corpus.scene or self.corpus.uncertain:
            lengths = self._searched(list(text), deadline)
        else:
            lengths = first_fixed(text, self.mu, set(self.morphemes), deadline)
        for done, (w, length) in enumerate(lengths, 1):
            progress(done, len(self.morphemes))
            if w not in self.unknown:
                ceiling[w] = length
        return ceiling

    def _searched(self, text: list[Datum], deadline: Deadline) -> Iterator[tuple[str, int]]:
        known = _within_the_corpus(self.prior.known, self.corpus)
        prefixes = _Prefixes(text, self.mu, known, self.prior.assume, deadline)
        guesses = _guesses(
            text, {w: self.mu[w] for w in prefixes.given}, self.prior.assume, deadline
        )
        for w in sorted(self.morphemes, key=lambda w: (guesses.get(w, len(text)), w)):
            yield w, prefixes.settle(w, guesses.get(w, len(text)))


def _within_the_corpus(known: Lexicon, corpus: Corpus) -> dict[str, Entry]:
    """Return the entries on the corpus's sememes, with no limit on those that they do not cover."""
    most = int(corpus.B.data.max(initial=0))
    silent = Multiset({z: most for z in known.uncovered if z in corpus.meanings.index})
    others = {*known.uncovered, *known.possible.symbols}.difference(corpus.sememes) | {*silent}
    return {
        w: Entry(e.necessary.without(others), e.possible.without(others) + silent)
        for w, e in known.items()
    }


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
        known: Mapping[str, Entry],
        assume: Iterable[str],
        deadline: Deadline,
    ) -> None:
        self._known, self._assume = known, frozenset(assume)
        self._text, self._mu, self._deadline = text, mu, deadline
        self.given = [w for w, entry in known.items() if entry.fixed and w in mu]
        self._fixed_at = dict.fromkeys(self.given, 0)
        self._solved: dict[_Question, bool] = {}
        self._owner: dict[str, str] = {}
        self._reserved: set[str] = set()
        if "exclusive" in self._assume:
            self._owner = {z: w for w, entry in known.items() for z in entry.necessary}
            self._reserved = set(self._owner)
            self._owner |= {z: w for w, meaning in mu.items() for z in meaning}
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
            around = {v for d in data for v in d.bag}
            owners = {self._owner[z] for z in self._shown(data)}
            around |= {v for v in owners if self._heard(v, length)}
            around = {v for v in around if self._fixed_at.get(v, length + 1) > length}
            varies = partial(self._varies, w, data, length)
            if around == near:
                return not varies(near)
            either = radius >= _HOPEFUL_RADIUS
            if (either or not expected) and varies(near):
                return False
            if (either or expected) and not varies(around):
                return True
            near, radius = around, radius + 1

    def _heard(self, w: str, length: int) -> bool:
        return w in self._places and self._places[w][0] < length

    def _shown(self, data: list[Datum]) -> set[str]:
        """Return the sememes of these data that `exclusive` gives to one morpheme."""
        if not self._owner:
            return set()
        return {z for d in data for meaning in d.meanings for z in meaning if z in self._owner}

    def _data_with(self, morphemes: Iterable[str], length: int) -> list[Datum]:
        runs = (self._places[w] for w in morphemes)
        places = {place for run in runs for place in run[: bisect_left(run, length)]}
        return [self._text[place] for place in sorted(places)]

    def _varies(self, w: str, data: list[Datum], length: int, free: Container[str]) -> bool:
        """Say whether some map fits the data, differs from μ at w, and only at `free` morphemes."""
        taken = {
            z
            for z in self._shown(data)
            if self._owner[z] not in free
            and (z in self._reserved or self._heard(self._owner[z], length))
        }
        remainders: dict[Remainder, None] = {}
        for datum in data:
            bag, meanings = remainder = self._remainder(datum, free, taken)
            alone = bag.keys() == {w} and len(meanings) == 1 and not datum.scene
            if alone or (w in bag and not any(meanings)):
                return False
            remainders[remainder] = None
        # Two morphemes that always go together can trade meanings, or with nothing assumed a
        # single sememe, and that needs no solver.
        for v in next(bag for bag, _ in remainders if w in bag).keys() - {w}:
            can_trade = self._mu[w] != self._mu[v] or (self._mu[w] and not self._assume)
            unbound = w not in self._known and v not in self._known
            if can_trade and unbound and all(bag[v] == bag[w] for bag, _ in remainders):
                return True
        question = _renamed(remainders, w, self._mu[w], self._known)
        if question not in self._solved:
            corpus = Corpus.from_candidates(question.remainders, scene=data[0].scene)
            prior = Prior(Lexicon.of(dict(question.known)), self._assume)
            escapes = _escapes(corpus, prior, "0", question.meaning, self._deadline)
            self._solved[question] = any(escapes)
        return self._solved[question]

    def _remainder(self, datum: Datum, free: Container[str], taken: set[str]) -> Remainder:
        bag = Multiset({w: copies for w, copies in datum.bag.items() if w in free})
        if datum.scene:
            return bag, tuple(scene.without(taken) for scene in datum.meanings)
        given = self._mu(datum.bag - bag)
        left = (m - given for m in datum.meanings if given <= m)
        return bag, tuple(m for m in left if taken.isdisjoint(m))


def _renamed(
    remainders: Iterable[Remainder], w: str, meaning: Multiset, known: Mapping[str, Entry]
) -> _Question:
    """Number the symbols as they appear, with w as 0, so that like questions are solved once."""
    morphemes, sememes = {w: "0"}, dict[str, str]()

    def numbered(bag: Multiset, names: dict[str, str]) -> Multiset:
        return Multiset({names.setdefault(s, str(len(names))): n for s, n in bag.items()})

    meaning = numbered(meaning, sememes)
    data = tuple(
        (numbered(bag, morphemes), tuple(numbered(m, sememes) for m in meanings))
        for bag, meanings in remainders
    )
    entries = tuple(
        (name, Entry(numbered(known[v].necessary, sememes), numbered(known[v].possible, sememes)))
        for v, name in morphemes.items()
        if v in known
    )
    return _Question(data, entries, meaning)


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
