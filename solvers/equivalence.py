"""The S-equivalence class of a corpus, kept as a product of factors."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse, islice
from random import Random
from typing import Literal

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Lexicon, Prior
from lexground.formal.meaning_map import BagLike, MeaningMap
from lexground.formal.sequences import Sequences
from lexground.runtime.arrays import Ints, joined
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.result import HIDDEN
from lexground.solvers.assembly import Assembly, Choice
from lexground.solvers.components import portfolio
from lexground.solvers.components.listing import lazy_product
from lexground.solvers.factors import Factor, Factoring
from lexground.solvers.system import Point, System, prevailing
from lexground.solvers.ties import ties

Status = Literal["unique", "ambiguous", "inconsistent", "undecided"]


@dataclass(frozen=True, slots=True)
class Conflict:
    """Lines that no map fits together, on one sememe or, if that is None, on several at once.

    When `minimal`, the rest fit as soon as any one line is dropped; it is false only when the time
    ran out, and if that was long before, there may be no `lines` at all. `sememes` are all those
    that are set aside because of this conflict. With `given_prior`, "fit" includes what is known or
    assumed; without, the data fail by themselves. `data` has the positions in the corpus of the
    data on those lines that take part.
    """

    sememe: str | None
    lines: tuple[int, ...]
    minimal: bool
    sememes: tuple[str, ...]
    given_prior: bool
    data: tuple[int, ...] = field(default=(), repr=False, compare=False, metadata=HIDDEN)


@dataclass(frozen=True, eq=False, repr=False)
class EquivalenceClass:
    """The maps that fit a corpus and a prior, on the sememes that no conflict sets aside.

    `factoring` is numbered by the morphemes and sememes of `corpus`.
    """

    corpus: Corpus
    prior: Prior
    factoring: Factoring
    conflicts: tuple[Conflict, ...]

    @property
    def status(self) -> Status:
        factors = self.factoring.factors
        if self.conflicts:
            return "inconsistent"
        if self.additive_count == 1:
            return "unique"
        several = any(len(factor.points) > 1 or factor.at_least > 1 for factor in factors)
        return "ambiguous" if several and self.feasible else "undecided"

    @property
    def count(self) -> int | None:
        """The number of maps that fit on every sememe, or None if it is not known."""
        return 0 if self.conflicts else self.additive_count

    @cached_property
    def additive_count(self) -> int | None:
        counts = [factor.count for factor in self.factoring.factors if factor.count is not None]
        return _product(counts) if len(counts) == len(self.factoring.factors) else None

    @property
    def at_least(self) -> int:
        """A proved lower bound on `additive_count`."""
        return _product([max(f.at_least, len(f.points)) for f in self.factoring.factors])

    @cached_property
    def feasible(self) -> bool:
        """Whether a map is known on the sememes that are not set aside, whatever the conflicts."""
        return all(factor.points for factor in self.factoring.factors)

    def require_map(self) -> None:
        """Raise `Undecided` unless a map is known."""
        if not self.feasible:
            raise Undecided("no map was found", self.cause or Cause.TIME)

    @property
    def tight(self) -> bool:
        return self.feasible and all(factor.tight for factor in self.factoring.factors)

    @cached_property
    def cause(self) -> Cause | None:
        """Why the goal was not reached or a conflict is not minimal; None if all is decided."""
        factors = self.factoring.factors
        # What hides the status matters more than what hides a count.
        blocking = [factor for factor in factors if not factor.points] or factors
        explained = any(conflict.lines for conflict in self.conflicts)
        unfinished = explained and not all(conflict.minimal for conflict in self.conflicts)
        return prevailing([*(f.cause for f in blocking), Cause.TIME if unfinished else None])

    @cached_property
    def set_aside(self) -> tuple[str, ...]:
        """The sememes that are ignored or in conflict."""
        in_conflict = [z for conflict in self.conflicts for z in conflict.sememes]
        return tuple(dict.fromkeys([*in_conflict, *self.corpus.ignored]))

    @property
    def contradicted(self) -> tuple[str, ...]:
        """The sememes on which the data contradict the prior."""
        return tuple(z for c in self.conflicts if c.given_prior for z in c.sememes)

    @cached_property
    def undecided(self) -> tuple[str, ...]:
        """The sememes for which neither a map nor a conflict was found in time."""
        if self.feasible:
            return ()
        factors = self.factoring.factors
        unknowns = joined(factor.unknowns for factor in factors if not factor.points)
        tie = ties(self.corpus, self.prior)
        stuck = np.bincount(tie[self.factoring.sememe[unknowns]], minlength=len(tie))[tie]
        sememes = tuple(self.corpus.sememes[z] for z in np.flatnonzero(stuck))
        if stuck.all():
            return sememes
        # An engine that stopped early may not have looked at the others either.
        points = [f.points[0] if f.points else (0,) * len(f.unknowns) for f in factors]
        others = Assembly(self.factoring, self.corpus.sememes, self.covered.ignoring(sememes))
        return sememes if others.fits(points) else self.covered.sememes

    @property
    def vacuous(self) -> bool:
        """Whether there are sememes, but every one is set aside or undecided."""
        return bool(self.set_aside or self.undecided) and not self.additive

    @cached_property
    def additive(self) -> tuple[str, ...]:
        others = {*self.set_aside, *self.undecided}
        return tuple(filterfalse(others.__contains__, self.corpus.sememes))

    @cached_property
    def lexicon(self) -> Lexicon:
        necessary, possible = map(self._meanings, (self.factoring.lower, self.factoring.upper))
        return Lexicon(self.corpus.sentences.index, necessary, possible, self.set_aside)

    def __contains__(self, mu: Mapping[str, BagLike]) -> bool:
        morphemes = self.corpus.morphemes
        if not all(w in mu for w in morphemes):
            return False
        mu = MeaningMap({w: mu[w] for w in morphemes}).without(self.set_aside)
        return self.covered.fits(mu) and self.prior.allows(mu, self.set_aside)

    def maps(self, deadline: Deadline) -> Iterator[MeaningMap]:
        """Yield each map once. May raise `Undecided`."""
        return self._assembly.maps(_choices(self.factoring.factors, deadline))

    def sample(self, size: int, seed: int, deadline: Deadline) -> Iterator[MeaningMap]:
        """Yield independent, exactly uniform draws. May raise `Undecided`."""
        return self._assembly.maps(islice(_draws(self.factoring.factors, seed, deadline), size))

    @property
    def first(self) -> Choice:
        """The first point of each factor, for a class that is `feasible`."""
        return [factor.points[0] for factor in self.factoring.factors]

    def values_at(self, choice: Choice) -> Ints:
        """Return every unknown's value, given a point in each factor, checked against the data."""
        values: Ints = self._assembly.checked([choice])[0]
        return values

    def map_at(self, choice: Choice) -> MeaningMap:
        """Return the map with a given point in each factor."""
        return next(self._assembly.maps([choice]))

    @cached_property
    def _assembly(self) -> Assembly:
        return Assembly(self.factoring, self.corpus.sememes, self.covered)

    @cached_property
    def covered(self) -> Corpus:
        """The corpus without the sememes that are set aside."""
        return self.corpus.ignoring(self.set_aside) if self.conflicts else self.corpus

    def _meanings(self, values: Ints) -> Sequences:
        morpheme, sememe = self.factoring.morpheme, self.factoring.sememe
        if not values.all():
            had = np.flatnonzero(values)
            morpheme, sememe, values = morpheme[had], sememe[had], values[had]
        if (morpheme[1:] < morpheme[:-1]).any():
            order = np.argsort(morpheme, kind="stable")
            morpheme, sememe, values = morpheme[order], sememe[order], values[order]
        starts = morpheme.searchsorted(np.arange(len(self.corpus.morphemes) + 1))
        return Sequences(self.corpus.sememes, starts, sememe, values)


def _product(counts: Sequence[int]) -> int:
    return math.prod(count**times for count, times in sorted(Counter(counts).items()))


def _choices(factors: Sequence[Factor], deadline: Deadline) -> Iterator[Choice]:
    for choice in lazy_product([_points(factor, deadline) for factor in factors]):
        yield choice
        deadline.check()


def _draws(factors: Sequence[Factor], seed: int, deadline: Deadline) -> Iterator[Choice]:
    rng, shared = Random(seed), dict[System, Callable[[Random], Point]]()
    samplers = [_sampler(factor, shared, deadline) for factor in factors]
    while True:
        deadline.check()
        yield [draw(rng) for draw in samplers]


def _points(factor: Factor, deadline: Deadline) -> Iterator[Point]:
    yield from factor.points
    if factor.count == len(factor.points):
        return
    if factor.system is None:
        raise Undecided("not every map could be listed", factor.cause or Cause.TIME)
    yield from (p for p in portfolio.points(factor.system, deadline) if p not in factor.points)


def _sampler(
    factor: Factor, shared: dict[System, Callable[[Random], Point]], deadline: Deadline
) -> Callable[[Random], Point]:
    if factor.count == len(factor.points):
        return lambda rng: rng.choice(factor.points)
    if factor.system is None or not factor.points:
        raise Undecided("the maps could not be counted", factor.cause or Cause.TIME)
    if factor.system not in shared:
        shared[factor.system] = portfolio.sampler(factor.system, deadline)
    return shared[factor.system]
