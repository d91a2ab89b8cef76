"""How far a reading can be trusted, measured on training lines that a grammar did not count."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import accumulate
from math import exp
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexground.runtime.deadline import Deadline
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.cues import Cues, learn_cues
from lexground.statistical.grammar.learning import Learned
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.parser import Parser, Signs
from lexground.statistical.grammar.precedents import rules_used_once
from lexground.statistical.grammar.rules import as_written

# A reading with this confidence is `parsed`. Most have more, and the confidence of a new kind of
# sentence is too high, so about 97% of them are right.
SURE = 0.96
_MOST_HELD_OUT, _MOST_FOLDS, _PARTS = 300, 4, 8
_LONGEST_HELD_OUT = 60
# With fewer `parsed` lines held out, their precision would say nothing.
_FEWEST_TO_MEASURE = 10
# A language is regular if at most these shares of its lines have a rule of their own, and are
# misread by the grammar alone.
MOST_NEW_IF_REGULAR, _MOST_WRONG_IF_REGULAR = 0.06, 0.03
# For a constant and for each piece of `Signs`: its weight before any line is held out, the
# spread of that guess, and the bounds that keep its sign.
_PRIOR = (
    (0.0, 2.0, (None, None)),
    (0.6, 0.5, (0.0, None)),
    (0.3, 0.3, (0.0, None)),
    (-1.0, 1.5, (None, 0.0)),
    (-1.0, 1.5, (None, 0.0)),
    (-15.0, 8.0, (None, 0.0)),
    (-0.2, 0.2, (None, 0.0)),
    (-0.3, 0.2, (None, 0.0)),
    (-0.15, 0.05, (None, 0.0)),
)
_USUAL_WEIGHTS, _SPREADS, _BOUNDS = zip(*_PRIOR, strict=True)


class Calibration(NamedTuple):
    """A logistic regression of being right on the evidence.

    `precision` is the share right among the `parsed` lines held out, if there were enough.
    """

    weights: tuple[float, ...] = _USUAL_WEIGHTS
    precision: float | None = None

    def confidence(self, evidence: Signs) -> float:
        """Return the chance that the best reading is right, at most its share of the readings."""
        odds = sum(w * x for w, x in zip(self.weights, (1, *evidence), strict=True))
        return 1 / (1 + exp(-max(min(odds, evidence.margin), -50)))


# For a language that is not regular, when no line can be held out: a lead counts for half.
CAUTIOUS = Calibration(tuple(w / 2 if w > 0 else w for w in _USUAL_WEIGHTS))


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

    def parser_of(held: Sequence[Learned], cues: Cues | None = None) -> Parser:
        rest = counts.without(Counts.of(entry.derivation for entry in held))
        return Parser(rest, cues, abridged=abridged, unordered=unordered)

    order = Random(0).sample(learned, min(len(learned), _MOST_HELD_OUT))
    size = max(1, len(learned) // _PARTS)
    folds = [order[at : at + size] for at in range(0, min(len(order), _MOST_FOLDS * size), size)]
    # In a small corpus many a line is the only one of its kind, so it is judged on its own lines.
    if size < _FEWEST_TO_MEASURE:
        regular = _reads(parser_of([]), learned, unordered, deadline)
    elif regular := rules_used_once(counts) <= MOST_NEW_IF_REGULAR * len(learned):
        regular = _reads(parser_of(folds[0]), folds[0], unordered, deadline)

    def cues_without(held: Sequence[Learned]) -> Cues | None:
        numbers = {entry.line.number for entry in held}
        rest = [entry.line for entry in learned if entry.line.number not in numbers]
        return None if regular else learn_cues(rest, deadline)

    outcomes: list[tuple[Signs, bool]] = []
    for held in folds:
        lines = [entry.line for entry in held]
        outcomes += _outcomes(parser_of(held, cues_without(held)), lines, unordered, deadline)
    return _fitted(outcomes), cues_without([])


def _reads(
    parser: Parser, learned: Sequence[Learned], unordered: Container[str], deadline: Deadline
) -> bool:
    known = [entry.line for entry in learned if not parser.unseen(entry.line.tokens)]
    wrong = (not right for _, right in _outcomes(parser, known, unordered, deadline))
    allowed = int(_MOST_WRONG_IF_REGULAR * len(known))
    return not any(total > allowed for total in accumulate(wrong))


def _fitted(outcomes: list[tuple[Signs, bool]]) -> Calibration:
    calibration = Calibration(_weights(outcomes))
    sure = [r for e, r in outcomes if not e.unseen and calibration.confidence(e) >= SURE]
    if len(sure) < _FEWEST_TO_MEASURE:
        return calibration
    return calibration._replace(precision=sum(sure) / len(sure))


def _outcomes(
    parser: Parser, lines: Iterable[TrainingLine], unordered: Container[str], deadline: Deadline
) -> Iterator[tuple[Signs, bool]]:
    for _, tokens, term in lines:
        if len(tokens) <= _LONGEST_HELD_OUT and (found := parser.candidates(tokens, deadline)):
            yield (
                parser.evidence(tokens, found),
                as_written(found[0].term).same_as(as_written(term), unordered),
            )


def _weights(outcomes: list[tuple[Signs, bool]]) -> tuple[float, ...]:
    """Return the likeliest weights, under a normal prior."""
    from scipy.optimize import minimize

    x = np.array([(1, *evidence) for evidence, _ in outcomes]).reshape(-1, len(_PRIOR))
    x *= np.array([1 if right else -1 for _, right in outcomes])[:, None]

    def loss(weights: NDArray[np.float64]) -> float:
        surprise = ((weights - _USUAL_WEIGHTS) / _SPREADS) ** 2 / 2
        return float(np.logaddexp(0, -x @ weights).sum() + surprise.sum())

    return tuple(minimize(loss, _USUAL_WEIGHTS, bounds=_BOUNDS).x.round(3).tolist())
