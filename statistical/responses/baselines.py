"""What can be predicted without any theory of learning, and so what a learner has to beat.

`mean` gives every item people's mean accuracy. `regression` is a logistic regression on an item's
chance level, the number of objects in view when its word was heard, and how often that was. Both
spread the wrong answers evenly.
"""

from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean

import numpy as np
from scipy.special import expit, logit

from lexground.formal.learners.protocol import present
from lexground.runtime.arrays import Floats
from lexground.statistical.responses.answers import Answers
from lexground.statistical.responses.simulation import LabCondition

# The columns of `predictors` that each baseline uses.
BASELINES = {"mean": 1, "regression": 4}
# This keeps the coefficients finite where the data are few, or a predictor does not vary.
_RIDGE = 1e-3
_NEWTON_STEPS = 25


def predictors(answers: Answers) -> Floats:
    """Return a row for each item: 1, and its chance level, set size and frequency."""
    rows = np.ones((len(answers.right), 4))
    rows[:, 1] = logit(answers.guess[answers.right].clip(max=0.99))
    for condition in answers.conditions:
        rows[list(condition.places), 2:] = np.log1p(list(_exposures(condition)))
    return rows


def _exposures(condition: LabCondition) -> Iterator[tuple[float, int]]:
    heard = defaultdict(list)
    for trial, datum in enumerate(condition.text):
        for w in datum.bag:
            heard[w].append((trial, len(present(datum))))
    for item in condition.items:
        sizes = [n for trial, n in heard[item.morpheme] if item.after is None or trial < item.after]
        yield fmean(sizes or [0]), len(sizes)


def regressed(seen: Floats, weights: Floats, accuracy: Floats, new: Floats) -> tuple[Floats, int]:
    """Fit accuracy on the rows `seen`; return that of the `new`, and the number of coefficients."""
    centre = np.append(0, np.average(seen[:, 1:], axis=0, weights=weights))
    seen, beta = seen - centre, np.zeros(len(centre))
    ridge = np.diag([_RIDGE**3] + [_RIDGE] * (len(beta) - 1))
    for _ in range(_NEWTON_STEPS):
        p = expit(seen @ beta)
        slope = seen.T @ (weights * (accuracy - p)) - ridge @ beta
        step = np.linalg.solve((seen.T * (weights * p * (1 - p))) @ seen + ridge, slope)
        beta += step
        if np.abs(step).max() < 1e-8:
            break
    return expit((new - centre) @ beta), int(np.linalg.matrix_rank(seen[weights > 0], tol=1e-9))


def spread(answers: Answers, accuracy: Floats) -> Floats:
    """Return the chance of each outcome, if wrong answers are mere guesses."""
    wrong = (1 - accuracy) / np.maximum(1 - answers.guess[answers.right], 1e-12)
    chances = answers.guess * wrong[answers.item]
    chances[answers.right] = np.where(answers.guess[answers.right] < 1, accuracy, 1)
    return chances
