"""A design from nothing: the search over sizes and methods, and the proof when there is none."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, islice
from random import Random
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.learners.algorithm1 import Algorithm1
from lexground.formal.learners.factored.learner import Algorithm2
from lexground.formal.learners.recipe import Recipe
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import InputError, InvariantError
from lexground.solvers.linear.elimination import eliminate
from lexground.verification.designs.annealing import annealed, frequencies
from lexground.verification.designs.defeat import Defeat, Opponent
from lexground.verification.designs.demands import (
    MAX_TOKENS,
    Arrangement,
    Demands,
    clash,
    is_met,
    require_within_limit,
)
from lexground.verification.designs.double_lex import exhaustive, is_small
from lexground.verification.designs.patterns import cyclic, hub, odd_cycles
from lexground.verification.designs.study import Deck, Study

# Even frequencies make the better experiment, so they get the first rounds even if not demanded.
_EVEN_ROUNDS = 12
# Where any size may do, one is given up after so many rounds, for a larger one.
_ROUNDS_A_SIZE = 4
_GROWTH = 1.1
_LISTED_A_ROUND = 10
# An arrangement is tried with so many choices of distractors.
_DEALS = 5
# Of so many designs, the one on which a random learner fails most is taken, unless one does first
# on which it nearly always fails.
_CANDIDATES = 8
_NEARLY_ALWAYS = 0.9
# The steps spent on showing that a demand has no part in a clash.
_STEPS_TO_ACQUIT = 30


class Found(NamedTuple):
    study: Study
    defeat: Defeat | None
    smallest: bool


class _Exhausted(Exception):
    """Every arrangement of one size has been listed."""


@dataclass(frozen=True)
class DesignSearch:
    """Looks for trials to fill a `blank` study with, adding so many `distractors` to each."""

    blank: Study
    distractors: int
    opponent: Opponent | None
    rng: Random
    deadline: Deadline

    @property
    def learner(self) -> Recipe | None:
        return self.opponent.learner if self.opponent else None

    def run(self, demands: Demands) -> Found:
        """Meet the demands; if their `trials` is 0, with as few as can be found.

        Raises `InputError` if that is proved impossible, and may raise `Undecided`.
        """
        self._refuse_impossible(demands)
        sizes, complete = _sizes(demands)
        # A plain design of each size nearly always exists, so it is worth waiting for.
        patient = len(sizes) == 1 or (demands.plain and not self.learner)
        reasons, refuted, resume = list[str](), True, 0
        for size in self.deadline.checking(sizes):
            sized = replace(demands, trials=size)
            if counted := clash(sized):
                reasons.append(counted.reason)
                if counted.lasting:
                    complete = True
                    break
            elif size >= resume:
                try:
                    found = self._of_size(sized, None if patient else _ROUNDS_A_SIZE)
                except _Exhausted:
                    reasons.append(self._clashing(sized))
                    continue
                if found:
                    return Found(*found, refuted and demands.trials in (0, _least(demands)))
                refuted, resume = False, math.ceil(size * _GROWTH)
        if not (refuted and complete):
            raise Undecided(Cause.EFFORT.advice, Cause.EFFORT)
        fewer = f"with fewer trials, {reasons[-2].partition(';')[0]}; and " if reasons[1:] else ""
        raise InputError(f"impossible: {fewer}{reasons[-1]}")

    def _of_size(self, demands: Demands, rounds: int | None) -> tuple[Study, Defeat | None] | None:
        candidates: list[tuple[Defeat, Study]] = []
        # An arrangement that failed might have served with other distractors, or in another order.
        by_chance = False
        try:
            for arrangement in self._arrangements(demands, rounds):
                deals = (
                    self._filled(demands, arrangement)
                    for _ in range(_DEALS if self.distractors else 1)
                )
                if not (study := next((e for e in deals if self.works(demands, e)), None)):
                    by_chance |= bool(self.distractors)
                    continue
                if not self.opponent:
                    return study, None
                defeat = self.opponent.screened(study)
                by_chance |= (
                    bool(self.distractors) or self.opponent.learner.source is not Algorithm1
                )
                if defeat.rate or candidates:
                    candidates.append((defeat, study))
                if defeat.rate >= _NEARLY_ALWAYS or len(candidates) == _CANDIDATES:
                    break
        except _Exhausted:
            if not (by_chance or candidates):
                raise
        except Undecided:
            if not candidates:
                raise
        if not (candidates and self.opponent):
            return None
        defeat, study = max(candidates, key=lambda candidate: candidate[0].rate)
        if defeat.runs > 1:
            with suppress(Undecided):
                defeat = self.opponent.measured(study)
        return study, defeat

    def _arrangements(self, demands: Demands, rounds: int | None) -> Iterator[Arrangement]:
        """Yield what each method finds in turn, for so many rounds or until all are listed."""
        n, rng, deadline = demands.morphemes, self.rng, self.deadline
        free, square = not demands.counts, demands.trials == n and not demands.spacing
        even = free or len(set(demands.counts or ())) == 1
        if square and even and demands.length == 2 and n not in (2, 4):
            yield odd_cycles(n)
        if square and free and demands.length == 2 and n > 5:
            # Random pairs seldom have full rank. These do, and the last one defeats Algorithm 1.
            yield [*odd_cycles(n - 1), [0, n - 1]]
        listed = exhaustive(demands, deadline) if is_small(demands) else None
        late = rounds // 2 if rounds else _EVEN_ROUNDS
        for turn in islice(count(), rounds):
            deadline.check()
            uneven = free and turn % 2 == 1 and (self.learner or turn > late)
            if square and even and demands.meet and not uneven:
                yield from filter(None, [cyclic(demands, rng, deadline)])
            skew = rng.randint(1, max(1, min(turn // 4, n - 1))) if uneven and n > 1 else 0
            yield from filter(
                None, [annealed(demands, frequencies(demands, skew, rng), rng, deadline)]
            )
            if turn == 2 * late and square and free and not demands.meet and demands.length < n:
                yield hub(n, demands.length)
            if listed and turn >= late:
                batch = list(islice(listed, _LISTED_A_ROUND))
                yield from filter(None, batch)
                if len(batch) < _LISTED_A_ROUND:
                    raise _Exhausted

    def _filled(self, demands: Demands, arrangement: Arrangement) -> Study:
        if not is_met(demands, arrangement):
            raise InvariantError("an arrangement breaks a demand that it was made to meet")
        order = arrangement if demands.spacing else self.rng.sample(arrangement, len(arrangement))
        deck = Deck(range(demands.morphemes), self.rng)
        unnamed = [deck.deal(self.distractors, row) if self.distractors else [] for row in order]
        return replace(self.blank, spoken=list(map(sorted, order)), distractors=unnamed)

    def works(self, demands: Demands, study: Study) -> bool:
        if not demands.full_rank:
            return study.teaches(self.deadline)
        starts = np.arange(demands.trials + 1) * demands.length
        parts = np.ones(demands.tokens, np.int64), np.ravel(study.spoken), starts
        A = csr_array(parts, (demands.trials, demands.morphemes))
        if demands.known:
            A = A[:, np.delete(np.arange(demands.morphemes), list(demands.known))]
        return eliminate(A, self.deadline).rank == demands.unknown

    def _clashing(self, demands: Demands) -> str:
        """Name the demands that clash, leaving out those that are shown to have no part."""
        relaxations: dict[str, dict[str, Any]] = {
            f"--spacing {demands.spacing}": {"spacing": 0} if demands.spacing else {},
            f"--meet {demands.meet}": {"meet": None} if demands.meet else {},
            "--balanced": {"balanced": False} if demands.balanced else {},
            "--frequencies": {"frequencies": None} if demands.frequencies else {},
        }
        names = [f"--defeat {self.learner.name}"] if self.learner else []
        for name, relaxation in relaxations.items():
            if relaxation and self._is_refuted(relaxed := replace(demands, **relaxation)):
                demands = relaxed
            elif relaxation:
                names.append(name)
        goal = "is identifiable" if demands.full_rank else "teaches every word"
        return (
            f"a search of all designs of {demands.trials} trials with --length {demands.length} "
            f"and --morphemes {demands.morphemes} found none that {goal}"
            f"{' under ' if names else ''}{' and '.join(names)}; relax one of these"
        )

    def _is_refuted(self, demands: Demands) -> bool:
        try:
            for step, arrangement in enumerate(exhaustive(demands, self.deadline)):
                if step == _STEPS_TO_ACQUIT or (
                    arrangement
                    and (
                        self.distractors or self.works(demands, self._filled(demands, arrangement))
                    )
                ):
                    return False
        except Undecided:
            return False
        return True

    def _refuse_impossible(self, demands: Demands) -> None:
        n, length, shown = demands.morphemes, demands.length, demands.length + self.distractors
        if shown > n or (shown == n and demands.unknown > 1):
            plus = f" and --distractors {self.distractors}" if self.distractors else ""
            raise InputError(
                f"impossible: with --length {length}{plus}, a trial shows {shown} of the {n} "
                "--morphemes' meanings, and it must leave some out to tell them apart; "
                "use shorter trials or more morphemes"
            )
        if self.learner and self.learner.source is Algorithm2 and demands.full_rank:
            raise InputError(
                "impossible: Algorithm 2 finds the map of every identifiable set (Theorem 3); "
                "name another learner"
            )
        if not self.learner or self.learner.source is not Algorithm1 or self.distractors:
            return
        equal = demands.balanced or len(set(demands.frequencies or ())) == 1
        extreme = length == 1 or (length == n - 1 and demands.full_rank)
        if length == 1 or ((equal or extreme) and not demands.known):
            remedy = "drop the demand for balance"
            if extreme:
                remedy = "use sentences that hold at least two morphemes and lack at least two"
            raise InputError(
                "impossible: Algorithm 1 fails only on a morpheme that never occurs without some "
                f"other, and if the two are equally frequent nothing tells them apart; {remedy}"
            )


def _least(demands: Demands) -> int:
    """Return a number of trials below which there is plainly no design."""
    return max(-(-demands.morphemes // demands.length), demands.unknown * demands.full_rank)


def _sizes(demands: Demands) -> tuple[range, bool]:
    """Return the numbers of trials to try, and whether no other number could serve."""
    n, length = demands.morphemes, demands.length
    step = n // math.gcd(n, length) if demands.balanced and not demands.trials else 1
    first, limit = -(-(demands.trials or _least(demands)) // step) * step, MAX_TOKENS // length
    require_within_limit(first * length)
    # Without balance, a larger set has a basis that would do. With it, all sentences together do.
    if demands.trials or (demands.plain and not demands.balanced):
        return range(first, first + 1), True
    last = math.comb(n, length) if demands.plain else limit + 1
    return range(first, min(last, limit) + 1, step), last <= limit
