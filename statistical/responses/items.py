"""What people did: the trials of each condition, and their accuracy on each test item."""

from collections.abc import Mapping
from dataclasses import dataclass

from lexground.formal.corpus import Corpus
from lexground.runtime.errors import InputError


@dataclass(frozen=True)
class Item:
    """A test trial: hear `morpheme`, and pick `sememe` from among `choices`.

    With no choices, they are all the sememes of the condition's trials. `accuracy` is the share of
    the `subjects` who were right.
    """

    condition: str
    morpheme: str
    sememe: str
    accuracy: float
    choices: tuple[str, ...] = ()
    subjects: int | None = None

    def problem(self, trials: Corpus) -> str | None:
        """Return what is wrong with this item as a test of these trials, with the remedy."""
        if not 0 <= self.accuracy <= 1:
            return f"the accuracy is {self.accuracy:g}; give a share from 0 to 1"
        if self.subjects is not None and self.subjects < 1:
            return f"there are {self.subjects} subjects; give 1 or more, or no number"
        if self.choices and self.sememe not in self.choices:
            return f"the right answer {self.sememe!r} is not among the choices; add it"
        if not self.choices and self.sememe not in trials.meanings.index:
            return (
                f"no trial shows the right answer {self.sememe!r}; spell it as {trials.name} does"
            )
        return None


@dataclass(frozen=True, repr=False)
class Items:
    """Test items, with the `trials` that people saw in each condition, in the order seen."""

    items: tuple[Item, ...]
    trials: Mapping[str, Corpus]

    def __post_init__(self) -> None:
        if not self.items:
            raise InputError("there is no test item to compare with; give at least one")
        for number, item in enumerate(self.items, 1):
            if item.condition not in self.trials:
                raise InputError(f"item {number}: condition {item.condition!r} has no trials")
            if problem := item.problem(self.trials[item.condition]):
                raise InputError(f"item {number}: {problem}")
        for condition, places in self.places().items():
            trials, tested = self.trials[condition], [self.items[i].morpheme for i in places]
            trials.require_meanings("compare")
            if set(tested).isdisjoint(trials.morphemes):
                raise InputError(
                    f"condition {condition!r} tests no morpheme of its trials: it has "
                    f"{tested[0]!r}, and {trials.name} has others; spell them alike"
                )

    def __repr__(self) -> str:
        return f"<Items: {len(self.items)} in {len(self.places())} conditions>"

    def places(self) -> dict[str, list[int]]:
        """Return the positions of each condition's items."""
        places: dict[str, list[int]] = {}
        for place, item in enumerate(self.items):
            places.setdefault(item.condition, []).append(place)
        return places
