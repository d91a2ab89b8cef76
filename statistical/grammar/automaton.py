"""The model as the chart needs it: for each state of a phrase, the steps worth taking from it.

States are built when first reached. A step is kept if it costs at most `limit` more than its word
or its head would cost anywhere, so a narrow limit leaves little to search.
"""

from collections.abc import Iterator
from functools import cached_property
from math import inf
from typing import NamedTuple

from lexground.statistical.grammar.habits import Habits
from lexground.statistical.grammar.inventory import Inventory, LexicalItem
from lexground.statistical.grammar.model import (
    ANYWHERE,
    MARKER,
    STOP,
    DerivationModel,
    Progress,
    Turn,
    cost_of,
)
from lexground.statistical.grammar.rules import (
    FILLER_ROLE,
    OPERATOR,
    Attachment,
    Head,
    Kind,
    Part,
)

# An automaton is built afresh once it has so many states, which bounds its memory.
MOST_STATES = 150_000
_MOST_SILENT_HEADS = 16
# Two steps may pass the limit by this much: a frame, since the markers that bear it out come later,
# and a head in a role that its category is known to fill.
_ALLOWANCE = 6.0
_MOST_WRAPPERS_IN_A_ROW = 6
_MOST_CHAINS, _MOST_CHAINS_KEPT = 16, 3


# The cost of some wrappers, and the place below them: the two heads above, and the slot.
_Way = tuple[float, tuple[LexicalItem, ...], tuple[Head | None, Head, Part]]


class Descent(NamedTuple):
    """The wrappers between a slot and a phrase, from the top down."""

    cost: float
    wrappers: tuple[LexicalItem, ...]


class Slot:
    """One slot of one head, and what it costs to fill it."""

    def __init__(self, automaton: "Automaton", head: Head, part: Part) -> None:
        self._automaton, self.head, self.part = automaton, head, part
        self.binds = part.kind is Kind.BINDER
        self.holds_filler = part.name == FILLER_ROLE
        self.chains: dict[Head, list[Descent]] = {}
        self._gaps: dict[str, float] = {}

    def fill(self, child: Head) -> list[Descent]:
        """Return the best ways down to a head, less the prior that it has already paid."""
        automaton = self._automaton
        prior, found = automaton.inventory.prior(child), []
        ways = self._ways_down
        # The likeliest ways down are blind to the child, whose own wrapper may be none of theirs.
        if usual := automaton.habits.usual_wrappers.get(child.label):
            listed = {wrappers for _, wrappers, _ in ways}
            ways = ways + [
                self._down((cost, wrappers, place), usual)
                for cost, wrappers, place in ways
                if place[1].label != usual.head.label and (*wrappers, usual) not in listed
            ]
        for cost, wrappers, place in ways:
            if not wrappers or automaton.habits.may_wrap(place[1].label, child):
                total = cost + automaton.link(Attachment(*place, child)) - prior
                known = (place[2].name, child.category) in automaton.habits.fillers
                if total <= automaton.limit + (_ALLOWANCE if known else 0):
                    found.append(Descent(total, wrappers))
        self.chains[child] = sorted(found)[:_MOST_CHAINS_KEPT]
        return self.chains[child]

    @cached_property
    def _ways_down(self) -> list[_Way]:
        automaton = self._automaton
        ways: list[_Way] = []
        waiting: list[_Way] = [(0.0, (), (None, self.head, self.part))]
        while waiting and len(ways) < _MOST_CHAINS:
            ways.append(min(waiting, key=lambda way: way[0]))
            waiting.remove(ways[-1])
            _, wrappers, place = ways[-1]
            if len(wrappers) < _MOST_WRAPPERS_IN_A_ROW:
                for entry in automaton.habits.wrappers_under.get(
                    place[1].label if wrappers else place[1].category, ()
                ):
                    if (way := self._down(ways[-1], entry))[0] <= automaton.limit:
                        waiting.append(way)
        return ways

    def _down(self, way: _Way, entry: LexicalItem) -> _Way:
        cost, wrappers, place = way
        cost += entry.cost + self._automaton.link(Attachment(*place, entry.head))
        return cost, (*wrappers, entry), (place[1], entry.head, entry.frame[0])

    def bind(self, role: str) -> float:
        """Return how much the head surprises as the filler of a gap in this role."""
        if (cost := self._gaps.get(role)) is None:
            cost = self._gaps[role] = self._automaton.fit(self.head, role) if self.head.label else 0
        return cost


class State:
    """A phrase that has been spoken so far. Each step is its cost, with the state that follows."""

    __slots__ = (
        "_automaton",
        "_marker",
        "entry",
        "gaps",
        "last",
        "markers",
        "operator",
        "slots",
        "stage",
        "stop",
    )

    def __init__(
        self, automaton: "Automaton", entry: LexicalItem, stage: Progress, last: Part
    ) -> None:
        self._automaton, self.entry, self.stage, self.last = automaton, entry, stage, last
        self.markers: dict[str, tuple[float, State] | None] = {}

    def __getattr__(self, name: str) -> object:
        self._expand()
        return object.__getattribute__(self, name)

    def _expand(self) -> None:
        automaton, entry, stage = self._automaton, self.entry, self.stage
        model, limit, situation = automaton.model, automaton.limit, (stage, self.last)
        self.slots: list[tuple[float, Slot, State]] = []
        self.gaps: list[tuple[float, Part, State]] = []
        in_place = entry.word and not entry.scope
        for part in stage.remaining:
            for more in (False, True) if part.name in automaton.habits.repeated else (False,):
                if (cost := model.symbol.cost(situation, Turn(part, more))) > limit:
                    continue
                remaining = tuple(slot for slot in stage.remaining if more or slot != part)
                after = automaton.state(entry, stage._replace(remaining=remaining), part)
                self.slots.append((cost, automaton.slot(entry.head, part), after))
                if automaton.habits.has_gaps and in_place and part.kind is Kind.ARGUMENT:
                    cost += model.gap_cost(part.name, right=stage.right)
                    self.gaps.append((cost, Part(Kind.GAP, part.name), after))
        # A silent head speaks only between its slots.
        inside = (
            not stage.silent
            or not entry.head.label
            or (stage.remaining and self.last.kind is not Kind.HEAD)
        )
        self._marker = model.symbol.cost(situation, MARKER) if inside else inf
        self.operator: tuple[float, State] | None = None
        if (
            inside
            and automaton.habits.has_operators
            and (cost := model.symbol.cost(situation, OPERATOR)) <= limit
        ):
            self.operator = cost, automaton.state(entry, stage, OPERATOR)
        self.stop: tuple[float, State | None] | None = None
        if (cost := model.symbol.cost(situation, STOP)) <= limit:
            if stage.right and entry.word:
                left = automaton.state(
                    entry, stage._replace(right=False), Part(Kind.HEAD, entry.word)
                )
                self.stop = cost, left
            elif not stage.remaining:
                self.stop = cost, None

    def goes_on(self, word: str) -> bool:
        """Say whether any step is open, if only this word, or none, may join the phrase."""
        return bool(self.stop or self.slots or (word and (self.operator or self.marker(word))))

    def marker(self, word: str) -> tuple[float, "State"] | None:
        automaton, found = self._automaton, None
        if (cost := self._marker + automaton.marking(word)) <= automaton.limit:
            cost += automaton.model.marker.cost((self.stage, self.last), word)
            if cost <= automaton.limit:
                found = cost, automaton.state(self.entry, self.stage, Part(Kind.MARKER, word))
        self.markers[word] = found
        return found


class Operator:
    """A word that was spoken inside its own argument, and has yet to take its place in the term.

    If it has another argument, its phrase then grows from the state `after`.
    """

    __slots__ = ("after", "entry", "slot")

    def __init__(self, entry: LexicalItem, slot: Slot, after: State | None) -> None:
        self.entry, self.slot, self.after = entry, slot, after


class Starts(NamedTuple):
    """The phrases that a word may head, and the operators that it may be, with their costs.

    It `joins` if it may be a marker or an operator in another's phrase.
    """

    heads: list[tuple[float, State]]
    operators: list[tuple[float, Operator]]
    joins: bool


class Automaton:
    """The states of a grammar within one `limit`."""

    def __init__(
        self, model: DerivationModel, inventory: Inventory, habits: Habits, limit: float
    ) -> None:
        self.model, self.inventory, self.habits, self.limit = model, inventory, habits, limit
        self._states: dict[tuple[LexicalItem, Progress, Part], State] = {}
        self._slots: dict[tuple[Head, Part], Slot] = {}
        self._links: dict[Attachment, float] = {}
        self._heads_between: dict[tuple[str | None, ...], list[tuple[float, State]]] = {}
        self._markings: dict[str, float] = {}
        self._starts: dict[str, Starts] = {}
        self.sentences = [(entry.cost, self._first(entry)) for entry in inventory.sentences]
        silent = [(e.cost + inventory.prior(e.head), self._first(e)) for e in inventory.silent]
        self.silent = sorted(silent, key=lambda start: start[0])[:_MOST_SILENT_HEADS]

    @property
    def size(self) -> int:
        return len(self._states) + len(self._links) // 4

    def state(self, entry: LexicalItem, stage: Progress, last: Part) -> State:
        if (found := self._states.get(key := (entry, stage, last))) is None:
            found = self._states[key] = State(self, entry, stage, last)
        return found

    def slot(self, head: Head, part: Part) -> Slot:
        if (found := self._slots.get((head, part))) is None:
            found = self._slots[head, part] = Slot(self, head, part)
        return found

    def link(self, link: Attachment) -> float:
        if (cost := self._links.get(link)) is None:
            cost = self._links[link] = cost_of(self.model.link_events(link))
        return cost

    def fit(self, head: Head, role: str) -> float:
        """Return how much more a label costs in a role than anywhere."""
        events = self.model.slot_events((None, Head("", ""), Part(Kind.ARGUMENT, role)), head)
        anywhere = self.model.slot_events(ANYWHERE, head)
        return cost_of(events[:2]) - cost_of(anywhere[:2])

    def starts(self, word: str) -> Starts:
        if (found := self._starts.get(word)) is None:
            heads, operators = [], []
            usual = self.inventory.words.surprise(word)
            for entry in self.inventory.entries(word, usual + self.limit + _ALLOWANCE):
                cost = entry.cost + self.inventory.prior(entry.head) - usual
                if entry.scope:
                    slot = self.slot(entry.head, entry.frame[-1])
                    after = self._first(entry) if len(entry.frame) > 1 else None
                    operators.append((cost, Operator(entry, slot, after)))
                else:
                    heads.append((cost, self._first(entry)))
            joins = bool(operators) or self._may_mark(word.casefold())
            found = self._starts[word] = Starts(heads, operators, joins)
        return found

    def heads_between(
        self, left: str | None, word: str, right: str | None
    ) -> list[tuple[float, State]]:
        """Return a word's phrases that can go on both ways.

        On each side one word may join a phrase, or none if that is empty, or any if it is None.
        """
        if (found := self._heads_between.get((left, word, right))) is None:
            found = self._heads_between[left, word, right] = [
                (cost, state)
                for cost, state in self.starts(word).heads
                if right is None or state.goes_on(right)
                if left is None or any(turned.goes_on(left) for turned in self._turned(state))
            ]
        return found

    def _turned(self, first: State) -> Iterator[State]:
        """Yield a phrase as it turns left, with all the slots that it may have there, and none."""
        leftward = tuple(slot for slot in first.stage.frame if slot in self.habits.leftward)
        for remaining in (leftward, ()):
            stage = first.stage._replace(remaining=remaining, right=False)
            yield self.state(first.entry, stage, first.last)

    def marking(self, word: str) -> float:
        """Return what a word costs as a marker, beside the choices of its phrase."""
        if (cost := self._markings.get(word)) is None:
            words = self.inventory.words
            cost = self._markings[word] = words.charge(word) - words.surprise(word)
        return cost

    def _may_mark(self, word: str) -> bool:
        """A word that was never a marker is likeliest as one where nothing else is known."""
        cost = self.marking(word) + self.model.marker.cost(None, word)
        return word in self.habits.markers or cost <= self.limit

    def _first(self, entry: LexicalItem) -> State:
        remaining = entry.frame[:-1] if entry.scope else entry.frame
        stage = Progress(entry.head, entry.frame, not entry.word, remaining, right=True)
        return self.state(entry, stage, Part(Kind.HEAD, entry.word))
