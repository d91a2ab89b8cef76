"""Intervals and verdicts, by leaving out each participant or condition in turn (the jackknife).

Its standard error is read against Student's t, which keeps its level with a handful of units,
where the bootstrap's percentiles do not. On log-likelihoods, the test of a lead is Vuong's (1989).
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from lexground.runtime.arrays import Floats, Ints
from lexground.statistical.responses.answers import Answers

Interval = tuple[float, float]

# Either of two equal learners may lead. The test is only approximate, so each gets less than half
# of the 5% that is promised.
_LEVEL = 0.02
# A smaller lead in the mean error is rounding, however steady it is.
_NEGLIGIBLE = 1e-7


class Standing(NamedTuple):
    """The learners from the least error up, and what the evidence says of them.

    Those that are `tied` are the first, and all that it does not clearly lead.
    """

    ranking: tuple[str, ...]
    tied: tuple[str, ...]
    above_baselines: tuple[str, ...]

    @property
    def winner(self) -> str | None:
        alone = len(self.tied) == 1 and self.tied[0] in self.above_baselines
        return self.tied[0] if alone else None


class Errors(NamedTuple):
    """A model's error on `each` observation, or NaN for no answer, and the same once `charged`."""

    each: Floats
    charged: Floats

    @classmethod
    def of(cls, each: Floats, parameters: int = 0, by_likelihood: bool = False) -> "Errors":
        """Charge for the parameters that were fitted to these data, by Akaike's AIC or his FPE."""
        n = len(each)
        if by_likelihood:
            return cls(each, each + parameters / n)
        return cls(each, each * (n + parameters) / max(n - parameters, 1))

    def leads(self, other: "Errors", *samplings: Ints) -> bool:
        """Say whether these are less than the other's by more than chance would make them.

        Each of `samplings` puts the observations into units, and the lead must hold in each.
        A charge is the same for everyone, so by itself it would pass for a very steady lead.
        """
        return all(
            _is_positive(theirs - own, units)
            for own, theirs in zip(self, other, strict=True)
            for units in samplings
        )


def standing(
    learners: Mapping[str, Errors], baselines: Mapping[str, Errors], *samplings: Ints
) -> Standing:
    """Rank learners. Only one that answers everything can come first, or beat the baselines."""
    missing = {name: int(np.isnan(errors.each).sum()) for name, errors in learners.items()}
    ranking = sorted(learners, key=lambda name: (missing[name], np.nansum(learners[name].charged)))
    whole = [name for name in ranking if not missing[name]]
    above = [
        name
        for name in whole
        if all(learners[name].leads(errors, *samplings) for errors in baselines.values())
    ]
    tied = [
        name
        for name in ranking
        if whole
        and missing[name] < len(learners[name].each)
        and not learners[whole[0]].leads(learners[name], *samplings)
    ]
    return Standing(tuple(ranking), tuple(tied), tuple(above))


def _is_positive(differences: Floats, units: Ints) -> bool:
    known = ~np.isnan(differences)
    sums, sizes = _by_unit(differences[known], units[known])
    if len(sums) < 2 or (mean := sums.sum() / sizes.sum()) < _NEGLIGIBLE:
        return False
    spread = _standard_error((sums.sum() - sums) / (sizes.sum() - sizes))
    return not spread or bool(stdtr(len(sums) - 1, -mean / spread) < _LEVEL)


def rmse_interval(answers: Answers, chances: Floats) -> Interval | None:
    """Return a 95% interval for the root mean square error on the items that are answered."""
    squares = (chances[answers.right] - answers.accuracy) ** 2
    if answers.chosen is None:
        answered = ~np.isnan(squares)
        lost, gone = _by_unit(squares[answered], answers.units[answered])
    else:
        lost, gone = _without_each_unit(answers, chances, squares)
    left = np.count_nonzero(~np.isnan(squares)) - gone
    if len(lost) < 2 or not left.all():
        return None
    # Errors are skewed, and their logarithm much less so.
    without = np.log(np.maximum((np.nansum(squares) - lost) / left, _NEGLIGIBLE**2)) / 2
    reach = min(stdtrit(len(lost) - 1, 0.975) * _standard_error(without), 100)
    rmse = np.sqrt(np.nanmean(squares))
    return float(rmse * np.exp(-reach)), float(min(1, rmse * np.exp(reach)))


def _without_each_unit(answers: Answers, chances: Floats, squares: Floats) -> tuple[Floats, Ints]:
    """Return by how much the sum of squares, and the number of items, fall without each unit."""
    assert answers.chosen is not None and answers.subjects is not None, "there are responses"
    asked = answers.item[answers.chosen]
    pairs, pair = np.unique(answers.units * len(squares) + asked, return_inverse=True)
    unit, item = np.divmod(pairs, len(squares))
    others = answers.subjects[item] - np.bincount(pair)
    right = (answers.accuracy * answers.subjects)[item]
    right -= np.bincount(pair, answers.chosen == answers.right[asked])
    after = (chances[answers.right[item]] - right / np.maximum(others, 1)) ** 2 * (others > 0)
    kept = ~np.isnan(after)
    lost, _ = _by_unit((squares[item] - after)[kept], unit[kept])
    gone, _ = _by_unit((others == 0)[kept].astype(float), unit[kept])
    return lost, gone.astype(np.int64)


def _by_unit(values: Floats, units: Ints) -> tuple[Floats, Ints]:
    """Return the sum and the number of the values of each unit that has any."""
    sizes = np.bincount(units)
    return np.bincount(units, values)[sizes > 0].astype(float), sizes[sizes > 0]


def _standard_error(without_each: Floats) -> float:
    return float(np.sqrt((len(without_each) - 1) * without_each.var()))
