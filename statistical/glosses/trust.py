"""How far to trust each cue: a conditional logit (McFadden), fitted by Newton's method.

Cues overlap, and what tells senses apart differs from one language to the next. So the weights are
those that best predict the glosses of a text, each from the rest.
"""

import numpy as np
from scipy.sparse import csr_array

from lexground.runtime.arrays import Floats, Ints, Mask

# The precision of a normal prior around the usual weights. It decides alone in a very short text.
_PRECISION = 30.0
_MOST_STEPS = 30
_NEGLIGIBLE_NATS = 1


def softmax(scores: Floats, token: Ints) -> Floats:
    """Return probabilities in proportion to exp(score), among the options of each token."""
    highest = np.full(token.max(initial=0) + 1, -np.inf)
    np.maximum.at(highest, token, scores)
    weights = np.exp(scores - highest[token])
    chances: Floats = weights / np.bincount(token, weights)[token]
    return chances


def held_out(features: Floats, token: Ints, right: Mask, fold: Ints, usual: Floats) -> Floats:
    """Return each option's chance, under weights learnt from the options of the other folds.

    Only tokens that have a `right` option are learnt from.
    """
    scores, teaches = np.zeros(len(features)), np.isin(token, token[right])
    for each in np.unique(fold).tolist():
        rows = teaches & (fold != each)
        weights = learnt(features[rows], token[rows], right[rows], usual)
        scores[fold == each] = features[fold == each] @ weights
    return softmax(scores, token)


def learnt(features: Floats, token: Ints, right: Mask, usual: Floats) -> Floats:
    """Return the likeliest weights, given each token's `right` option."""
    if not len(features):
        return usual

    def loss(weights: Floats) -> tuple[float, Floats]:
        chances = softmax(features @ weights, token)
        penalty = _PRECISION / 2 * ((weights - usual) ** 2).sum()
        return penalty - np.log(chances[right].clip(min=1e-300)).sum(), chances

    weights, (least, chances) = usual, loss(usual)
    for _ in range(_MOST_STEPS):
        means = csr_array((chances, (token, np.arange(len(token))))) @ features
        slope = (right - chances) @ features - _PRECISION * (weights - usual)
        curvature = (features.T * chances) @ features - means.T @ means
        step = np.linalg.solve(curvature + _PRECISION * np.eye(len(usual)), slope)
        if slope @ step < _NEGLIGIBLE_NATS:
            break
        while (tried := loss(weights + step))[0] > least:
            step /= 2
        weights, (least, chances) = weights + step, tried
    return weights
