"""Weighing several cues to a piece: McFadden's conditional logit.

Cues are an array of commands × pieces × kinds, and each kind has one weight for all pieces.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from lexground.nets.situations import Floats
from lexground.runtime.deadline import Deadline

# The variance of a Gaussian prior about the usual weights, which matters only for a small corpus.
_VARIANCE = 3.0


def weigh(
    cues: Floats, barred: Floats, targets: Floats, usual: Floats, deadline: Deadline
) -> Floats:
    """Return the likeliest weights. `barred` is added to the scores, to rule pieces out."""
    flat = cues.reshape(-1, len(usual)).astype(float)

    def logs(weights: Floats) -> Floats:
        deadline.check()
        found: Floats = log_softmax((flat @ weights).reshape(targets.shape) + barred, axis=1)
        return found

    def loss(weights: Floats) -> tuple[float, Floats]:
        found, moved = logs(weights), weights - usual
        value = moved @ moved / (2 * _VARIANCE) - found[targets > 0].sum()
        return float(value), moved / _VARIANCE + (np.exp(found) - targets).ravel() @ flat

    def curvature(weights: Floats) -> Floats:
        shares = np.exp(logs(weights))
        means = (shares[:, None] @ cues)[:, 0]
        covariance: Floats = flat.T * shares.ravel() @ flat - means.T @ means
        return covariance + np.eye(len(usual)) / _VARIANCE

    options = {"gtol": 1e-2}
    best = minimize(loss, usual, jac=True, hess=curvature, method="trust-exact", options=options)
    weights: Floats = best.x.astype(np.float32)
    return weights
