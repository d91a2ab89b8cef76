"""What people did: the trials that they saw, and how they answered each test item."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from lexground.formal.corpus import Corpus
from lexground.runtime.errors import InputError


@dataclass(frozen=True)
class Item:
    """A test trial: hear `morpheme`, and pick `sememe` from among `choices`.

    With no choices, they are all the sememes of the trials. `accuracy` is the share of the
    `subjects` who were right. They belong to one `group`, and took the test `after` so many trials,
    or else at the end. `order` names their trials, if the condition has several orders.
    """

    condition: str
    morpheme: str
    sememe: str
    accuracy: float
    choices: tuple[str, ...] = ()
    subjects: int | None = None
    group: str | None = None
    after: int | None = None
    order: str | None = None

    @property
    def trials(self) -> str:
        """The key of this item's trials in `Items.trials`."""
        return self.order or self.condition

    def problem(self, trials: Corpus) -> str | None:
        """Return what is wrong with this item as a test of these trials, with the remedy."""
        if not 0 <= self.accuracy <= 1:
            return f"the accuracy is {self.accuracy:g}; give a share from 0 to 1"
        if self.subjects is not None and self.subjects < 1:
            return f"there are {self.subjects} subjects; give 1 or more, or no number"
        if self.after is not None and not 0 <= self.after <= len(trials):
            return f"after is {self.after}; give a number of trials from 0 to {len(trials):,}"
        if self.choices and self.sememe not in self.choices:
            return f"the right answer {self.sememe!r} is not among the choices; add it"
        if not self.choices and self.sememe not in trials.meanings.index:
            return (
                f"no trial shows the right answer {self.sememe!r}; spell it as {trials.name} does"
            )
        return None


class Response(NamedTuple):
    """A participant's `choice` on the item at this `place` among the items."""

    participant: str
    place: int
    choice: str


@dataclass(frozen=True, repr=False)
class Items:
    """Test items, with the `trials` that people saw in each condition, in the order seen.

    `responses` are the single answers behind the items' accuracies, if they are known. `notes` are
    the decisions made in reading them.
    """

    items: tuple[Item, ...]
    trials: Mapping[str, Corpus]
    responses: tuple[Response, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def from_responses(
        cls, answers: Iterable[tuple[str, Item, str]], trials: Mapping[str, Corpus]
    ) -> "Items":
        """Pool (participant, item, choice) triples into items, whose accuracy is worked out.

        Items that differ only in the order of their choices are one.
        """
        places: dict[Item, int] = {}
        responses, right = [], Counter[int]()
        for participant, item, choice in answers:
            asked = replace(item, accuracy=0, subjects=None, choices=tuple(sorted(item.choices)))
            place = places.setdefault(asked, len(places))
            responses.append(Response(participant, place, choice))
            right[place] += choice == item.sememe
        asked_of = Counter(response.place for response in responses)
        items = (
            replace(item, accuracy=right[place] / asked_of[place], subjects=asked_of[place])
            for item, place in places.items()
        )
        return cls(tuple(items), trials, tuple(responses))

    def __post_init__(self) -> None:
        if not self.items:
            raise InputError("there is no test item to compare with; give at least one")
        tested: dict[str, list[str]] = {}
        for number, item in enumerate(self.items, 1):
            if item.trials not in self.trials:
                raise InputError(f"item {number}: condition {item.trials!r} has no trials")
            if problem := item.problem(self.trials[item.trials]):
                raise InputError(f"item {number}: {problem}")
            tested.setdefault(item.trials, []).append(item.morpheme)
        for name, morphemes in tested.items():
            trials = self.trials[name]
            trials.require_meanings("compare")
            if set(morphemes).isdisjoint(trials.morphemes):
                raise InputError(
                    f"condition {name!r} tests no morpheme of its trials: it has "
                    f"{morphemes[0]!r}, and {trials.name} has others; spell them alike"
                )
        for participant, place, choice in self.responses:
            item = self.items[place]
            if choice not in (item.choices or self.trials[item.trials].meanings.index):
                raise InputError(f"{participant} chose {choice!r}, which is not among the choices")

    def __repr__(self) -> str:
        return f"<Items: {len(self.items)} in {len(self.places())} conditions>"

    def places(self) -> dict[str, list[int]]:
        """Return the positions of each condition's items."""
        places: dict[str, list[int]] = {}
        for place, item in enumerate(self.items):
            places.setdefault(item.condition, []).append(place)
        return places
