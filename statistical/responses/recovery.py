"""Whether an experiment could tell learners and parameters apart (Wilson & Collins 2019).

Each fitted learner answers the same tests as people did, many times over. Every learner is then
fitted to each such table, and judged as it would be on real data.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from lexground.formal.learners.recipe import Recipe
from lexground.runtime.arrays import Floats
from lexground.runtime.sweep import Sweep
from lexground.statistical.responses.answers import Answers
from lexground.statistical.responses.fitting import Fitter, ParameterFit
from lexground.statistical.responses.resampling import Interval
from lexground.statistical.responses.validation import Validation

_ENOUGH_RUNS = 20


@dataclass(frozen=True)
class ParameterRecovery:
    """A `parameter` had this `value` in a `group`, and 95% of its estimates fell in `interval`.

    It is `recovered` if they span less than a third of its range, and most fits determine it.
    That is None if it looks so, but the simulations are too few to show how far estimates stray.
    """

    parameter: str
    group: str | None
    value: float
    interval: Interval
    recovered: bool | None


@dataclass(frozen=True)
class Recovery:
    """What came of so many `runs` in which this fitted `learner` stood in for people.

    `best` gives the share of them in which each learner came first, and `winner` the share in
    which it was named the winner.
    """

    learner: str
    runs: int
    best: Mapping[str, float]
    winner: Mapping[str, float]
    parameters: tuple[ParameterRecovery, ...]


def recovery_of(
    source: str,
    fits: Sequence[ParameterFit],
    chances: Floats,
    *,
    answers: Answers,
    recipes: Sequence[Recipe],
    fixed: Mapping[str, Floats],
    fitter: Fitter,
    runs: int,
    sweep: Sweep,
) -> Recovery:
    """Simulate the learner `source`, which has these `fits` to the groups and these `chances`."""
    rng = np.random.default_rng([fitter.seed % 2**64, *source.encode()])
    tables = [Validation(answers.drawn(chances, rng)) for _ in range(runs)]
    requests, groups = list(chain.from_iterable(t.requests for t in tables)), len(fits)
    refits = {r.name: found for r, found in fitter.fits(recipes, fixed, requests, sweep)}
    standings = [
        table.standing(
            {r.name: table.account(refits[r.name][k * groups :][:groups]) for r in recipes},
            by_likelihood=answers.chosen is not None,
        )
        for k, table in enumerate(tables)
    ]
    best, won = Counter(s.ranking[0] for s in standings), Counter(s.winner for s in standings)
    return Recovery(
        source,
        runs,
        {r.name: best[r.name] / runs for r in recipes},
        {r.name: won[r.name] / runs for r in recipes},
        tuple(
            _parameter(place, group, fit, refits[source][g::groups])
            for g, (group, fit) in enumerate(zip(answers.groups, fits, strict=True))
            for place in range(len(fit.parameters))
        ),
    )


def _parameter(
    place: int, group: str | None, truth: ParameterFit, refits: Sequence[ParameterFit]
) -> ParameterRecovery:
    name = list(truth.parameters)[place]
    values = [fit.parameters[name] for fit in refits]
    # The rate of lapses comes last, and is its own place in its range.
    places = [fit.point[place] for fit in refits] if place < len(truth.point) else values
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    narrow = np.ptp(np.quantile(places, [0.025, 0.975])) < 1 / 3
    determined = 2 * sum(name in fit.undetermined for fit in refits) < len(refits)
    recovered: bool | None = bool(narrow) and determined
    if recovered and len(refits) < _ENOUGH_RUNS:
        recovered = None
    return ParameterRecovery(name, group, truth.parameters[name], (low, high), recovered)
