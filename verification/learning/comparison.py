"""What `compare` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from lexground.runtime.deadline import Cause
from lexground.runtime.result import Result, Row
from lexground.statistical.responses.answers import Sampled
from lexground.statistical.responses.items import Item
from lexground.statistical.responses.recovery import Recovery
from lexground.statistical.responses.resampling import Interval

Predictions = tuple[float | None, ...]
Finding = Literal["winner", "tie", "baseline", "unfitted", "undecided"]


@dataclass(frozen=True)
class HeldOut:
    """A `group`'s conditions that were held out at once, and the parameters fitted without them."""

    conditions: tuple[str, ...]
    parameters: Mapping[str, float]
    group: str | None = None


@dataclass(frozen=True)
class Agreement:
    """One learner's chance of being right on each item, and how near that is to what people did.

    A prediction is None where the learner has no answer. `rmse`, its 95% `interval` and Pearson's
    `r` are over the `answered` items. `log_likelihood` is that of people's answers under the
    predictions; it is None if the learner rules one out, or if the table does not count them.
    `aic` and `bic` are always those of the fit to all the data, even if the predictions come from
    `folds` or are for a test table.

    The `parameters` named in `fitted` were fitted to all conditions. With several `groups`, each
    has its own values of those. Some may be `at_limit` of their range, or `undetermined` by the
    data. The learner failed at `skipped` points of its ranges, which the fit passed over.
    """

    learner: str
    rmse: float | None
    interval: Interval | None
    r: float | None
    answered: int
    log_likelihood: float | None
    aic: float | None
    bic: float | None
    predictions: Predictions = field(repr=False)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    fitted: tuple[str, ...] = ()
    at_limit: tuple[str, ...] = ()
    undetermined: tuple[str, ...] = ()
    skipped: int = 0
    groups: Mapping[str, Mapping[str, float]] = field(default_factory=dict, repr=False)
    folds: tuple[HeldOut, ...] = field(default=(), repr=False)


@dataclass(frozen=True)
class ConditionMeans:
    """The mean accuracy of people, the ideal observer and each learner, and each learner's `rmse`.

    There is one for each condition, `group`, and test `after` so many trials.
    """

    condition: str
    group: str | None
    after: int | None
    items: int
    people: float
    ideal: float | None
    learners: Mapping[str, float | None]
    rmse: Mapping[str, float | None]


@dataclass(frozen=True)
class Comparison(Result):
    """Learners against people, item by item.

    There is a `winner` only if one learner clearly leads every other and both `baselines`, when the
    participants, conditions or items (`resampled`, of which there are `units`) are left out in
    turn; with `folds` of responses, both conditions and participants are. Otherwise the `verdict`
    says why not: a `tie`, none beats the `baseline`, the learners are `unfitted`, or the run is
    `undecided`. `ranking` goes by likelihood if `by_likelihood`, and else by squared error. `tied`
    are its first and all that this does not clearly lead.

    With `test`, the items and scores are those of the test table, whose conditions `in_both` have
    trials that were fitted too. `responses` counts the single answers behind the items, if known.
    `noise_floor` is the error that a perfect model would still have, because few people took each
    test. `ideal` is the ideal observer's accuracy on each item, given what it may `assume`; it is
    None where no map fits, and in the `uncounted` conditions, whose maps it could not count in
    time. `unseen` lists what a test names but its trials lack, and `notes` how the tables were
    read. Unless `complete`, some learners or some of `recovery` are missing, for the `cause` given.
    """

    complete: bool
    cause: Cause | None
    verdict: Finding
    winner: str | None
    tied: tuple[str, ...]
    above_baselines: tuple[str, ...]
    ranking: tuple[str, ...]
    by_likelihood: bool
    resampled: Sampled
    units: int
    responses: int
    fit: bool
    folds: int | None
    test: bool
    in_both: tuple[str, ...]
    noise_floor: float | None
    assume: tuple[str, ...]
    unseen: tuple[str, ...]
    uncounted: tuple[str, ...]
    notes: tuple[str, ...]
    learners: tuple[Agreement, ...]
    baselines: tuple[Agreement, ...] = field(repr=False)
    recovery: tuple[Recovery, ...] = field(repr=False)
    conditions: tuple[ConditionMeans, ...] = field(repr=False)
    items: tuple[Item, ...] = field(repr=False)
    ideal: Predictions = field(repr=False)

    def rows(self) -> list[Row]:
        return [
            {
                "learner": agreement.learner,
                "condition": item.condition,
                "morpheme": item.morpheme,
                "sememe": item.sememe,
                "choices": " ".join(item.choices),
                "subjects": item.subjects,
                "accuracy": item.accuracy,
                "prediction": prediction,
                "ideal": ideal,
                "group": item.group,
                "after": item.after,
                "order": item.order,
            }
            for agreement in self.learners
            for item, prediction, ideal in zip(
                self.items, agreement.predictions, self.ideal, strict=True
            )
        ]
