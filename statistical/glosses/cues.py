"""Evidence from a token's surroundings and spelling. It settles what counting leaves open."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from lexground.runtime.arrays import Floats, Ints
from lexground.solvers.senses.tagging import TokenTable
from lexground.statistical.glosses.sinkhorn import OptionTable

# The last one switches a cue off.
_SMOOTHINGS = (2.0, 10.0, 50.0, 250.0, 1e9)
# So many tokens' worth of a feature's overall rate smooth its rate beside one morpheme.
_BACK_OFF = 5


class Cue(NamedTuple):
    """For each option: its class, its class with its token's feature, and that feature's rate."""

    alone: Ints
    together: Ints
    usual: Floats

    def evidence(self, chances: Floats) -> Floats:
        """Return log P(feature | class) / P(feature), smoothed as best predicts the features."""
        together = others(self.together, chances) / self.usual
        alone = others(self.alone, chances)
        ratios = (np.log((together + weight) / (alone + weight)) for weight in _SMOOTHINGS)
        return max(ratios, key=lambda ratio: float(chances @ ratio))


def context(options: OptionTable, sense: Ints) -> Iterator[Cue]:
    """Yield what place and neighbours say of a meaning, and next neighbours of a sense."""
    tokens, token = options.tokens, options.token
    whole, places = tokens.origin or (tokens, np.arange(len(tokens)))
    to_end = np.log2(whole.starts[whole.line[places] + 1] - places).astype(np.int64)
    adjacent = [_neighbours(whole, offset)[places] for offset in (1, -1)]
    for feature in *adjacent, *(_neighbours(whole, offset)[places] for offset in (2, -2)), to_end:
        yield Cue(options.bag, classes(options.bag, feature[token]), _rate(feature)[token])
    for feature in adjacent:
        together = others(classes(tokens.morpheme, feature), 1) + _BACK_OFF * _rate(feature)
        usual = together / (others(tokens.morpheme, 1) + _BACK_OFF)
        yield Cue(sense, classes(sense, feature[token]), usual[token])


def shapes(options: OptionTable, token: Ints, bag: Ints) -> list[tuple[Ints, Ints]]:
    """Return the case of these tokens' morphemes and of these bags, and then their lengths."""
    tokens, sememes = options.tokens, options.tokens.corpus.sememes
    written = [" ".join([sememes[z] for z in meaning[:3]]) for meaning in options.bags]
    return [
        (
            _codes(map(shape, tokens.corpus.morphemes))[tokens.morpheme[token]],
            _codes(map(shape, written))[bag],
        )
        for shape in (_case, _length)
    ]


def spelling(sides: list[tuple[Ints, Ints]], weights: Floats) -> Floats:
    """Return how much more often than by chance senses pair such `shapes` on their two sides.

    Names go with names, marks with marks, and short with short, if the other senses say so.
    """
    lift = np.ones(len(weights))
    for left, right in sides:
        expected = others(left, weights) * others(right, weights) / (weights.sum() + 1)
        lift *= (others(left * (right.max() + 1) + right, weights) + 2) / (expected + 2)
    return lift


def classes(first: Ints, second: Ints) -> Ints:
    """Number the distinct pairs."""
    return np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]


def others(group: Ints, weights: Floats | int) -> Floats:
    """Return, for each member, the weight of the rest of its group."""
    weights = np.broadcast_to(weights, group.shape)
    rest: Floats = np.maximum(np.bincount(group, weights)[group] - weights, 0)
    return rest


def _neighbours(tokens: TokenTable, offset: int) -> Ints:
    inside = np.roll(tokens.line, offset) == tokens.line
    return np.where(inside, np.roll(tokens.morpheme, offset) + 1, 0)


def _rate(feature: Ints) -> Floats:
    return np.maximum(others(feature, 1), 1) / len(feature)


def _case(symbol: str) -> int:
    return symbol.istitle() + 2 * symbol.isupper() + 3 * symbol.islower()


def _length(symbol: str) -> int:
    return ((len(symbol) + 1) ** 2).bit_length()


def _codes(shapes: Iterable[int]) -> Ints:
    return np.fromiter(shapes, dtype=np.int64)
