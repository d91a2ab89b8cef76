"""How badly some chances fit what people did: the deviance of responses, or squared error.

One answer that a learner rules out would make its likelihood 0. So a fit to responses lets people
lapse: at some rate they guess evenly among the choices (as in Wichmann & Hill 2001).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lexground.runtime.arrays import Floats, Mask

# In a fit, an answer that a learner rules out has this chance, so that the loss stays finite.
LEAST_CHANCE = 1e-12
# The rates that are tried while many parameter sets are screened.
LAPSES = (0.0, 0.01, 0.03, 0.07, 0.13, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_BISECTIONS = 44


def lapsed(chances: Floats, guess: Floats, lapse: float | Floats) -> Floats:
    """Return the chances of someone who guesses at this rate."""
    return chances + lapse * (guess - chances)


def log_chances(chances: Floats) -> Floats:
    return np.log(np.maximum(chances, LEAST_CHANCE))


@dataclass(frozen=True)
class Observed:
    """What one fit aims at: each outcome's share among `weights` answers, and `guess`'s chance.

    With `by_likelihood`, the outcomes are all the choices, and the loss is the deviance. Otherwise
    they are the right answers, and it is the sum of squared errors. A weight of 0 holds one out.
    """

    weights: Floats
    shares: Floats
    guess: Floats
    by_likelihood: bool

    def within(self, kept: Mask) -> "Observed":
        """Return this with all other outcomes held out."""
        return replace(self, weights=self.weights * kept)

    def __getitem__(self, rows: Mask | slice) -> "Observed":
        return Observed(self.weights[rows], self.shares[rows], self.guess[rows], self.by_likelihood)

    def best_lapse(self, chances: Floats) -> Floats:
        """Return the likeliest rate for each column of chances. The likelihood is concave in it."""
        counts = self.weights * self.shares
        chances = np.nan_to_num(chances[counts > 0], posinf=0)
        gains, counts = self.guess[counts > 0, None] - chances, counts[counts > 0]
        low, width = np.zeros(chances.shape[1]), 1.0
        for _ in range(_BISECTIONS):
            width /= 2
            low += width * (counts @ (gains / (chances + (low + width) * gains)) > 0)
        return low

    def residuals(self, chances: Floats, lapse: float | None) -> Floats:
        """Return terms whose squares add up to the loss. A `lapse` of None is the likeliest one."""
        rate = self.best_lapse(chances) if lapse is None else lapse
        chances = lapsed(self._answered(chances), self.guess[:, None], rate)
        weights, shares = self.weights[:, None], self.shares[:, None]
        if not self.by_likelihood:
            return np.sqrt(weights) * (chances - shares)
        # An item's chances add up to 1, so these Poisson deviances sum to the multinomial one.
        terms = shares * (log_chances(shares) - log_chances(chances)) - shares + chances
        residuals: Floats = np.sign(chances - shares) * np.sqrt(2 * weights * np.maximum(terms, 0))
        return residuals

    def _answered(self, chances: Floats) -> Floats:
        """Count no answer as the worst one, lest a fit prefer not to answer."""
        return np.where(np.isnan(chances), 0 if self.by_likelihood else -1, chances)


def losses(targets: Sequence[Observed], chances: Floats, lapses: Sequence[float]) -> Floats:
    """Return the lapses × targets × parameter sets losses, less a constant for each target."""
    weights = np.array([target.weights for target in targets])
    counts = weights * [target.shares for target in targets]
    first, found = targets[0], []
    used = (counts if first.by_likelihood else weights).any(axis=0)
    answered = first._answered(chances[used])
    for lapse in lapses:
        mixed = lapsed(answered, first.guess[used, None], lapse)
        if first.by_likelihood:
            found.append(-2 * counts[:, used] @ log_chances(mixed))
        else:
            found.append(weights[:, used] @ mixed**2 - 2 * counts[:, used] @ mixed)
    return np.array(found)
