"""A linear support vector machine: each piece against the rest, with the squared hinge loss.

The objective is that of LIBLINEAR (Fan et al. 2008), and so is the method, Newton's with conjugate
gradients. Unless choices are masked, the machine has the network's pointers as outputs too.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from lexground.nets.bags import TfIdf
from lexground.nets.episodes import Episodes, commands_of
from lexground.nets.situations import POINTERS, Floats, Situations, point, point_back
from lexground.runtime.deadline import Deadline

# The cost of a violated margin, usually called C, for rows of unit length.
COST = 0.5
# Stop when the gradient is this short, as a share of the square root of the number of commands.
_TOLERANCE = 0.01


@dataclass(frozen=True, eq=False)
class WordSvm:
    """A machine on bags of terms. `weights` has a row for each term, and a last one of biases."""

    bags: TfIdf
    weights: Floats

    @classmethod
    def train(
        cls, episodes: Episodes, pieces: tuple[str, ...], masked: bool, deadline: Deadline
    ) -> "WordSvm":
        commands = commands_of(episodes)
        bags, situations = TfIdf.of(commands), Situations.of(episodes, pieces)
        return cls(bags, fit(bags.vectors(commands), situations, masked, deadline))

    def scores(self, vectors: csr_array, situations: Situations) -> Floats:
        """Return each piece's score, given rows from `bags.vectors`."""
        return margins(vectors[:, : len(self.bags.terms)], self.weights, situations.pointers)


def margins(design: csr_array, weights: Floats, pointers: Floats) -> Floats:
    """Return each piece's score for each row of `design`."""
    outputs = design @ weights[:-1] + weights[-1]
    return point(outputs[:, None], pointers[:, : weights.shape[1] - pointers.shape[2]])[:, 0]


def fit(design: csr_array, situations: Situations, masked: bool, deadline: Deadline) -> Floats:
    """Return the weights that minimise |w|² / 2 + `COST` × the squared violations of margins."""
    pointers = situations.pointers[:, : 0 if masked else POINTERS]
    signs = 2 * situations.targets - 1
    shape = design.shape[1] + 1, signs.shape[1] + pointers.shape[1]
    violated = np.ones(signs.shape, bool)

    def forth(flat: Floats) -> Floats:
        deadline.check()
        return margins(design, flat.reshape(shape).astype(np.float32), pointers)

    def back(errors: Floats) -> Floats:
        at_outputs = point_back(2 * COST * errors[:, None], pointers)[:, 0]
        return np.vstack([design.T @ at_outputs, at_outputs.sum(axis=0)]).ravel()

    def loss(flat: Floats) -> tuple[float, Floats]:
        shortfalls = np.maximum(1 - signs * forth(flat), 0)
        violated[:] = shortfalls > 0
        value = flat @ flat / 2 + COST * np.square(shortfalls).sum(dtype=float)
        return value, flat - back(signs * shortfalls)

    def curvature(flat: Floats, direction: Floats) -> Floats:
        # The violations are those of the last point tried. If it was refused, they are near enough.
        return direction + back(violated * forth(direction))

    start = np.zeros(shape).ravel()
    options = {"gtol": _TOLERANCE * len(signs) ** 0.5, "initial_trust_radius": 100.0}
    found = minimize(loss, start, jac=True, hessp=curvature, method="trust-ncg", options=options)
    weights: Floats = found.x.reshape(shape).astype(np.float32)
    return weights
