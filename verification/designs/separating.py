"""`design --separate`: a study and a test on which one learner cannot mimic another.

From an ordinary design, the search moves trials, words and foils, and keeps a move if the demands
still hold and the learners are further apart. The rival is refitted now and then, lest the search
win against stale parameters. This is the only part of `design` that estimates.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from random import Random
from typing import NamedTuple

from lexground.formal.corpus import Corpus
from lexground.formal.learners.recipe import Recipe
from lexground.runtime.deadline import Deadline, Undecided
from lexground.statistical.responses.items import Item, Items
from lexground.statistical.responses.power import Contest, Power, power
from lexground.verification.designs.demands import Arrangement, Demands, is_met
from lexground.verification.designs.foils import Hardness, any_trade, foils_for
from lexground.verification.designs.study import Study
from lexground.verification.designs.subjects import Subject, Trial, presented, tested

SIZES = (10, 20, 40, 80)
# The search ends after so many designs, or after a learner has gone through so many sets of trials.
_MOST_DESIGNS, _MOST_PASSES = 1200, 24_000
# A small design has few neighbours, so it gets only this many tries for each word that is spoken.
_DESIGNS_A_TOKEN = 12
_REFITS, _REFITS_IF_RANDOM = 8, 2
_ORDERS, _ORDERS_IF_RANDOM = 4, 2
# With this lead for one subject, the fewest of `SIZES` nearly always tell the learners apart.
_ENOUGH = 1.8
# Frequencies that were not demanded stay within this factor of their mean.
_SKEW = 2
_TRIES = 200
# How much less even the foils may become than those of an ordinary design.
_UNEVEN = 0.01


class Separated(NamedTuple):
    """The best design found. Unless `finished`, the time ran out before the search's own end."""

    study: Study
    finished: bool


@dataclass(frozen=True)
class Separation:
    """Subjects learn as `truth` does, and `rival` is to be ruled out by a test of `choices`."""

    truth: Recipe
    rival: Recipe
    choices: int
    seed: int

    def search(
        self, demands: Demands, works: Callable[[Study], bool], deadline: Deadline, start: Study
    ) -> Separated:
        """Improve on a design that meets the demands and `works`, until the deadline at most."""
        rng = Random(self.seed)
        truth, rival = (replace(recipe, deadline=deadline) for recipe in (self.truth, self.rival))
        contest = Contest(truth, rival, self.seed)
        study = replace(start, foils=foils_for(start, self.choices, rng, self.truth.deadline))
        allowed, tokens = _imbalance(study, demands), sum(map(len, study.spoken))
        steps = min(_MOST_DESIGNS, _DESIGNS_A_TOKEN * tokens, _MOST_PASSES // contest.passes)
        rounds = _REFITS_IF_RANDOM if self.rival.seeded else _REFITS
        best, widest = study, -1.0
        with suppress(Undecided):
            for left in range(rounds, -1, -1):
                contest.refit(items := self._items(study))
                # Only a lead over a rival that has just been refitted is real.
                if (gap := contest.gap(items, afresh=True)) > widest:
                    best, widest = study, gap
                if not left or gap >= _ENOUGH:
                    return Separated(best, True)
                gap = contest.gap(items)
                for _ in range(max(1, steps // rounds)):
                    moved = _neighbour(study, demands, allowed, rng)
                    wider = contest.gap(self._items(moved))
                    if wider > gap and works(moved):
                        study, gap = moved, wider
        return Separated(best, False)

    @property
    def orders(self) -> int:
        """How many of an ordinary design's orders stand for all, in measuring its power."""
        return _ORDERS_IF_RANDOM if self.truth.seeded or self.rival.seeded else _ORDERS

    def power(self, subjects: int | None, listed: Sequence[Subject]) -> Power:
        """Return the power when subjects get these lists in turn. The search used other seeds."""
        lists = [(*subject.study, *subject.test) for subject in listed]
        sizes = sorted({*SIZES, max(subjects or SIZES[0], 2)})
        return power(self.truth, self.rival, _as_items(lists), sizes, self.seed + 1)

    def _items(self, study: Study) -> Items:
        # A learner must not be able to tell a word's object from its place in a trial.
        rng = Random(self.seed)
        return _as_items([[*presented(study, rng), *tested(study, study.foils or [], rng)]])


def _as_items(lists: Iterable[Sequence[Trial]]) -> Items:
    items, corpora = list[Item](), {}
    for name, trials in ((str(k), trials) for k, trials in enumerate(lists)):
        corpora[name] = Corpus.from_pairs((t.words, t.objects) for t in trials if not t.answer)
        items += [Item(name, t.words[0], t.answer, 0, t.objects) for t in trials if t.answer]
    return Items(tuple(items), corpora)


def _imbalance(study: Study, demands: Demands) -> float:
    """Return how far the foils favour some of the frequencies that the experiment compares."""
    if not (demands.frequencies and study.foils) or len(study.foils[0]) == len(study.objects) - 1:
        return 0
    hardness = Hardness(study)
    return hardness.imbalance(hardness.totals(study.foils))


def _neighbour(study: Study, demands: Demands, imbalance: float, rng: Random) -> Study:
    """Return a design one move away that meets the demands, or this one if none turns up."""
    moves = [_trial_moved, _words_traded, _foils_traded]
    if not demands.counts:
        moves.append(_word_replaced)
    for _ in range(_TRIES):
        moved = rng.choice(moves)(study, rng)
        if (
            moved
            and is_met(demands, moved.spoken)
            and _imbalance(moved, demands) <= imbalance + _UNEVEN
        ):
            return moved
    return study


def _trial_moved(study: Study, rng: Random) -> Study | None:
    order = list(range(len(study.spoken)))
    first, second = rng.randrange(len(order)), rng.randrange(len(order))
    if rng.random() < 0.5:
        order.insert(second, order.pop(first))
    else:
        order[first], order[second] = second, first
    spoken, unnamed = ([rows[t] for t in order] for rows in (study.spoken, study.distractors))
    return replace(study, spoken=spoken, distractors=unnamed) if first != second else None


def _words_traded(study: Study, rng: Random) -> Study | None:
    spoken = study.spoken
    t, u = rng.randrange(len(spoken)), rng.randrange(len(spoken))
    i, j = rng.randrange(len(spoken[t])), rng.randrange(len(spoken[u]))
    if spoken[t][i] in spoken[u] + study.distractors[u]:
        return None
    if spoken[u][j] in spoken[t] + study.distractors[t]:
        return None
    return replace(study, spoken=_traded(spoken, (t, i), (u, j)))


def _word_replaced(study: Study, rng: Random) -> Study | None:
    heard, spoken = Counter(chain.from_iterable(study.spoken)), [r.copy() for r in study.spoken]
    t, w = rng.randrange(len(spoken)), rng.randrange(len(study.words))
    place, mean = rng.randrange(len(spoken[t])), heard.total() / len(study.words)
    if heard[spoken[t][place]] - 1 < mean / _SKEW or heard[w] + 1 > mean * _SKEW:
        return None
    if w in spoken[t] + study.distractors[t]:
        return None
    spoken[t][place] = w
    return replace(study, spoken=spoken)


def _foils_traded(study: Study, rng: Random) -> Study | None:
    if study.foils and (trade := any_trade(study.foils, rng)):
        return replace(study, foils=_traded(study.foils, *trade))
    return None


def _traded(rows: Arrangement, first: tuple[int, int], second: tuple[int, int]) -> Arrangement:
    (t, i), (u, j), rows = first, second, [row.copy() for row in rows]
    rows[t][i], rows[u][j] = rows[u][j], rows[t][i]
    return rows
