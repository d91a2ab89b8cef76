"""From counts to readings: the chart and the cues propose them, and one cost ranks them."""

import gc
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from math import exp, inf, log
from typing import NamedTuple

from lexground.formal.terms import Term, depths
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.statistical.grammar.alignment import LEAST_CHANCE, Pairing
from lexground.statistical.grammar.automaton import MOST_STATES, Automaton
from lexground.statistical.grammar.chart import Chart, Item
from lexground.statistical.grammar.climbing import Climb
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.cues import Cues
from lexground.statistical.grammar.habits import Habits
from lexground.statistical.grammar.inventory import Inventory
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.model import DerivationModel, shares_alike
from lexground.statistical.grammar.outset import first_placement
from lexground.statistical.grammar.placement import Notation, Placer
from lexground.statistical.grammar.precedents import Precedents
from lexground.statistical.grammar.readings import SLACK, derivations
from lexground.statistical.grammar.rules import Derivation, Head, Kind
from lexground.statistical.grammar.scoring import Scorer
from lexground.statistical.grammar.selection import Selection

# The limits of the passes. A regular language needs no step beyond the first, and is fast.
_NARROW, _WIDE, _WIDEST = 5.0, 12.0, 30.0
_MOST_RECALLED = 4
# The chart sums a meaning's derivations. A recalled term has only its best, so it is spared this.
_OTHER_DERIVATIONS = 2.0
# The cues know much the same as the grammar, so they count only in part.
_WEIGHT_OF_CUES = 0.5
# In a regular language, the cost of a phrase that follows no rule of training.
_NEW_RULE = 5.0
# And what a phrase gains for each level by which it attaches lower, as hearers prefer.
_LOW_ATTACHMENT = 0.3


class Candidate(NamedTuple):
    """A meaning of a sentence, with the costs of its derivation and of the reading as a whole.

    They are counted from what the words would cost by their frequency alone.
    """

    term: Term
    derivation: Derivation
    derived: float
    whole: float = 0.0

    @property
    def cost(self) -> float:
        return self.derived + self.whole


class Signs(NamedTuple):
    """What bears on whether the best reading is right."""

    # The log odds of the best reading against all the others, and those by derivations alone.
    margin: float
    derived_margin: float
    unseen: bool
    # The logarithms of one more than these numbers, as `Precedents` counts them.
    strays: float
    new_rules: float
    # What the markers are charged for leaving words unexplained.
    unexplained: float
    oddness: float
    # The logarithm of one more than the term's surprise to the cues.
    misfit: float


class Parser:
    """Finds the readings of sentences. `abridged` is as in `Derivation.term`.

    A language that the grammar reads alone is *regular*, and has no `cues`.
    """

    def __init__(
        self, counts: Counts, cues: Cues | None, *, abridged: bool, unordered: Container[str]
    ) -> None:
        self._cues = cues
        self._abridged, self._unordered = abridged, unordered
        self._model = DerivationModel(shares_alike(counts.entries()))
        self._model.count(counts.phrases, counts.links)
        for (word, label), count in counts.citations.items():
            self._model.word.count((Head(label, ""), ()), word, count)
        self._model.fit()
        self.inventory = Inventory(counts, self._model)
        self._habits = Habits(counts, self.inventory)
        self._selection = Selection(cues.terms if cues else {})
        self._automata: dict[float, Automaton] = {}
        self._charge = lru_cache(maxsize=1 << 12)(self.inventory.words.charge)
        self.precedents = Precedents(counts)

    def candidates(self, words: Sequence[str], deadline: Deadline) -> list[Candidate]:
        """Return the likeliest meanings, the best first."""
        found: list[Candidate] = []
        for limit in (_WIDE, _WIDEST) if self._cues else (_NARROW, _WIDE, _WIDEST):
            try:
                whole = Chart(self._automaton(limit), words, deadline).whole
            except Undecided as stop:
                if stop.cause is not Cause.EFFORT or not found:
                    raise
                break
            found = (self._distinct(whole) if whole else []) or found
            if found and self._suffices(found[0], limit):
                break
        if self._cues:
            terms = [*(c.term for c in found), *self._cues.recalled(words, _MOST_RECALLED)]
            new = [terms[at] for at in self._firsts(terms) if at >= len(found)]
            found += [c for term in new if (c := self._placed(words, term)).cost < inf]
        if len(found) < 2:
            return found
        costs = zip(found, self._costs_of_the_whole(words, found), strict=True)
        return sorted((c._replace(whole=cost) for c, cost in costs), key=lambda c: c.cost)

    def _suffices(self, best: Candidate, limit: float) -> bool:
        """Say whether a reading is too good to lose to one with a step beyond the limit."""
        if limit == _NARROW and self.precedents.new_rules(best.derivation):
            return False
        return best.cost <= limit

    def _costs_of_the_whole(self, words: Sequence[str], found: Sequence[Candidate]) -> list[float]:
        """Return what each reading costs for what no single step of a derivation shows."""
        if self._cues is None:
            return [
                _NEW_RULE * self.precedents.new_rules(c.derivation)
                - _LOW_ATTACHMENT * sum(depths(c.derivation.parents))
                for c in found
            ]
        terms = [candidate.term for candidate in found]
        supports, costs = (
            self._cues.supports(words, terms),
            self._cues.translation.costs(words, terms),
        )
        return [
            self._selection.oddness(term) - _WEIGHT_OF_CUES * support + cost
            for term, support, cost in zip(terms, supports, costs, strict=True)
        ]

    def _distinct(self, whole: Item) -> list[Candidate]:
        found: list[Candidate] = []
        for cost, derivation in derivations(whole):
            term = derivation.term(abridged=self._abridged)
            if term and term.is_closed:
                found.append(Candidate(term, derivation, cost))
        return [found[at] for at in self._firsts([c.term for c in found])] if found[1:] else found

    def _firsts(self, terms: Sequence[Term]) -> Iterable[int]:
        """Return the places of the terms that are not the same as an earlier one."""
        numbers: dict[object, int] = {}
        firsts: dict[int, int] = {}
        for at, term in enumerate(terms):
            firsts.setdefault(term.shapes(numbers, self._unordered)[0], at)
        return firsts.values()

    def _placed(self, words: Sequence[str], term: Term) -> Candidate:
        """Return a term with the derivation that learning would give it for these words."""
        known = self.inventory.words
        categories = {label: known.categories.get(label, "") for label in term.labels}
        notation = Notation(categories, (), self._unordered)
        placer = Placer(TrainingLine(0, tuple(words), term), notation)
        pairings = [
            Pairing(share, node, token)
            for token, word in enumerate(words)
            for node, label in enumerate(term.labels)
            if (share := known.share(word, label)) > LEAST_CHANCE
        ]
        climb = Climb(placer, pairings, set(), first_placement(placer, pairings, may_move=False))
        cost = climb.improve(Scorer(self._model), ()) - _OTHER_DERIVATIONS
        label_at = dict(zip(climb.placement.tokens, term.labels, strict=True))
        for at, word in enumerate(words):
            cost += known.charge(word, label_at.get(at, "")) - known.surprise(word)
        return Candidate(term, climb.derivation, cost)

    def _automaton(self, limit: float) -> Automaton:
        if limit not in self._automata or self._automata[limit].size > MOST_STATES:
            replaced = self._automata.pop(limit, None) is not None
            if replaced:
                gc.collect()
            self._automata[limit] = Automaton(self._model, self.inventory, self._habits, limit)
        return self._automata[limit]

    def unseen(self, words: Sequence[str]) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(w for w in words if w.casefold() not in self.inventory.words.heard)
        )

    def evidence(self, words: Sequence[str], found: Sequence[Candidate]) -> Signs:
        term, derivation = found[0][:2]
        markers = [w for p in derivation.phrases for kind, w in p.parts if kind is Kind.MARKER]
        return Signs(
            margin=_margin([candidate.cost for candidate in found]),
            derived_margin=_margin([candidate.derived for candidate in found]),
            unseen=bool(self.unseen(words)),
            strays=log(1 + len(self.precedents.strays(derivation))),
            new_rules=log(1 + self.precedents.new_rules(derivation)),
            unexplained=sum(map(self._charge, markers)),
            oddness=max(self._selection.oddness(term), 0),
            misfit=log(1 + self._cues.surprise(words, term)) if self._cues else 0,
        )


def _margin(costs: Sequence[float]) -> float:
    """Return the log odds of the first against the others, and against what the search missed."""
    behind = [SLACK, *(cost - costs[0] for cost in costs[1:])]
    nearest = min(behind)
    return nearest - log(sum(exp(nearest - cost) for cost in behind))
