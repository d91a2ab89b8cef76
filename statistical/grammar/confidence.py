"""How far a reading can be trusted, measured on training lines that a grammar did not count."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import accumulate, chain, tee
from math import exp
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, log_expit

from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.cues import Cues, learn_cues
from lexground.statistical.grammar.learning import Learned
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.parser import Parser, Signs
from lexground.statistical.grammar.precedents import rules_used_once
from lexground.statistical.grammar.rules import as_written

# A reading with this confidence is `parsed`. Most have more, and the confidence of a new kind of
# sentence is too high, so about 98% of them are right.
SURE = 0.95
# A regular language needs fewer lines held out, since it has no noise to measure.
_MOST_HELD_OUT, _MOST_HELD_OUT_IF_REGULAR, _FOLDS = 600, 300, 8
# So many labels in all the lines held out bound the time, where terms are long.
_MOST_LABELS_HELD_OUT = 5000
_LONGEST_HELD_OUT = 60
# With fewer `parsed` lines held out, their precision would say nothing.
_FEWEST_TO_MEASURE = 10
# A language is regular if at most these shares of its lines have a rule of their own, and are
# misread by the grammar alone.
MOST_NEW_IF_REGULAR, _MOST_WRONG_IF_REGULAR = 0.06, 0.03
# For a constant and for each piece of `Signs`: its weight before any line is held out, and the
# spread of that guess. First for a regular language, and then for one that people wrote.
_PRIORS = (
    ((0.0, 2.0), (2.4, 0.6)),
    ((0.6, 0.5), (0.32, 0.07)),
    ((0.3, 0.3), (0.11, 0.05)),
    ((-1.0, 1.5), (-1.0, 0.5)),
    ((-1.0, 1.5), (-0.2, 0.25)),
    ((-15.0, 8.0), (-0.3, 0.1)),
    ((-0.2, 0.2), (-0.2, 0.05)),
    ((0.0, 1.0), (-0.11, 0.06)),
    ((0.0, 1.0), (-1.0, 0.2)),
)
# The same for the log odds of `Calibration.noise`.
_NOISE = ((-12.0, 1.0), (-4.5, 2.0))
# A lead never counts against a reading, and no other sign counts for it. Noise is below a half.
_BOUNDS = ((None, None), (0.0, None), (0.0, None), *7 * [(None, 0.0)])

# The evidence for a line's best reading, and whether that is right.
_Outcome = tuple[Signs, bool]


class Calibration(NamedTuple):
    """A logistic regression of being right on the evidence, under a ceiling.

    `precision` is the share right among the `parsed` lines held out, if there were enough. `noise`
    is the share of lines whose terms no evidence foretells, as where annotators disagree.
    """

    weights: tuple[float, ...]
    precision: float | None = None
    noise: float = 0.0

    @classmethod
    def usual(cls, *, regular: bool) -> "Calibration":
        """Return the calibration before any line is held out."""
        return cls(tuple(prior[not regular][0] for prior in _PRIORS))

    def confidence(self, evidence: Signs) -> float:
        """Return the chance that the best reading is right, at most its share of the readings."""
        odds = sum(w * x for w, x in zip(self.weights, (1, *evidence), strict=True))
        return (1 - self.noise) / (1 + exp(-max(min(odds, evidence.margin), -50)))


def calibrate(
    learned: Sequence[Learned],
    counts: Counts,
    deadline: Deadline,
    *,
    abridged: bool,
    unordered: Container[str],
) -> tuple[Calibration, Cues | None]:
    """Parse some of the lines, each by the other folds, and fit the confidence.

    The cues of all the lines are returned too, unless the language is regular.
    """

    def outcomes_of(
        tried: Sequence[Learned], held: Sequence[Learned], cues: Cues | None
    ) -> Iterator[_Outcome]:
        rest = counts.without(Counts.of((e.derivation for e in held), cite=bool(counts.citations)))
        parser = Parser(rest, cues, abridged=abridged, unordered=unordered)
        yield from _outcomes(parser, (entry.line for entry in tried), unordered, deadline)

    def cues_without(held: Sequence[Learned]) -> Cues:
        numbers = {entry.line.number for entry in held}
        return learn_cues([e.line for e in learned if e.line.number not in numbers], deadline)

    folds = _folds(learned, _MOST_HELD_OUT_IF_REGULAR)
    first, outcomes = tee(outcomes_of(folds[0], folds[0], None))
    # In a small corpus many a line is the only one of its kind, so it is judged on its own lines.
    if len(learned) < _FOLDS * _FEWEST_TO_MEASURE:
        regular = _reads(outcomes_of(learned, [], None), len(learned))
    else:
        few = rules_used_once(counts) <= MOST_NEW_IF_REGULAR * len(learned)
        regular = few and _reads(first, len(folds[0]))
    if regular:
        others = (outcomes_of(held, held, None) for held in folds[1:])
        return _fitted(list(chain(outcomes, *others)), regular=True), None
    folds = _folds(learned, _MOST_HELD_OUT)
    found = [outcome for held in folds for outcome in outcomes_of(held, held, cues_without(held))]
    return _fitted(found, regular=False), cues_without([])


def _folds(learned: Sequence[Learned], most: int) -> list[list[Learned]]:
    labels = sum(len(entry.line.term.labels) for entry in learned)
    affordable = _MOST_LABELS_HELD_OUT * len(learned) // labels + 1
    order = Random(0).sample(learned, min(len(learned), most, affordable))
    size = max(1, len(learned) // _FOLDS)
    return [order[at : at + size] for at in range(0, min(len(order), _FOLDS * size), size)]


def _reads(outcomes: Iterable[_Outcome], size: int) -> bool:
    """Say whether few lines are misread, apart from those with a new word."""
    wrong = (not (right or signs.unseen) for signs, right in outcomes)
    return not any(total > _MOST_WRONG_IF_REGULAR * size for total in accumulate(wrong))


def _fitted(outcomes: list[_Outcome], *, regular: bool) -> Calibration:
    calibration = _likeliest(outcomes, regular)
    sure = [r for e, r in outcomes if not e.unseen and calibration.confidence(e) >= SURE]
    if len(sure) < _FEWEST_TO_MEASURE:
        return calibration
    return calibration._replace(precision=sum(sure) / len(sure))


def _outcomes(
    parser: Parser, lines: Iterable[TrainingLine], unordered: Container[str], deadline: Deadline
) -> Iterator[_Outcome]:
    for _, tokens, term in lines:
        try:
            found = parser.candidates(tokens, deadline) if len(tokens) <= _LONGEST_HELD_OUT else []
        except Undecided as stop:
            # One hard sentence would be undecided in a test too, and must not cost the grammar.
            if stop.cause is Cause.TIME:
                raise
            found = []
        if found:
            right = as_written(found[0].term).same_as(as_written(term), unordered)
            yield parser.evidence(tokens, found), right


def _likeliest(outcomes: list[_Outcome], regular: bool) -> Calibration:
    """Return the likeliest weights and noise, under a normal prior."""
    from scipy.optimize import minimize

    usual, spreads = np.array([prior[not regular] for prior in (*_PRIORS, _NOISE)]).T
    x = np.array([(1, *signs) for signs, _ in outcomes]).reshape(-1, len(_PRIORS))
    right = np.array([right for _, right in outcomes], bool)

    def loss(values: NDArray[np.float64]) -> float:
        odds, noise = x @ values[:-1], values[-1]
        if_right = log_expit(odds) + log_expit(-noise)
        if_wrong = np.logaddexp(log_expit(-odds), log_expit(odds) + log_expit(noise))
        surprise = ((values - usual) / spreads) ** 2 / 2
        return float(surprise.sum() - np.where(right, if_right, if_wrong).sum())

    *weights, noise = minimize(loss, usual, bounds=_BOUNDS).x.round(3).tolist()
    return Calibration(tuple(weights), noise=round(float(expit(noise)), 4))
