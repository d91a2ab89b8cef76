"""The probability of a derivation: the one objective of learning and of parsing.

A derivation is made from the top down, as in Collins 1997. Each slot chooses the category, the
label and the constants of its head. The head chooses its frame, and whether it is silent, spoken in
place or spoken lower down; then its word. Then it speaks the parts to its right, and those to its
left, each from the inside out, until it chooses to stop.

Every choice is drawn from counts in ever broader contexts, interpolated as by a Pitman-Yor process
with one table for each type (Teh 2006). So a filler, a silent head and a phrase of several words
are all just likely or unlikely. A cost is the negative natural logarithm of a probability.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from functools import lru_cache
from math import log
from typing import Any, NamedTuple

from lexground.statistical.grammar.distribution import Distribution
from lexground.statistical.grammar.rules import (
    HEAD,
    SLOTS,
    Attachment,
    Constant,
    Frame,
    Head,
    Kind,
    Part,
    Phrase,
    frame_of,
    roles_of,
    slot_of,
)
from lexground.statistical.grammar.spelling import Likeness, likeness

# The chance of one word or label among all that there might be.
NOVELTY = 1e-3
# MOVE may leave its gap in any slot, however seldom training shows it there.
_LEAST_CHANCE_OF_A_GAP_SITE = 0.05

# How many times rarer in one slot than anywhere a label or a category can be.
_RAREST_LABEL, _RAREST_CATEGORY = 200, 2000

SILENT = -1
STOP, MARKER = "stop", "marker"


class Progress(NamedTuple):
    """How far a phrase has been spoken: on which side of its head, and which slots remain."""

    head: Head
    frame: Frame
    silent: bool
    remaining: Frame
    right: bool


class Turn(NamedTuple):
    """A slot as the next part. If `more`, the same slot comes again, as in a list."""

    slot: Part
    more: bool


# What comes next in a phrase: STOP, MARKER, OPERATOR or a slot's turn.
Symbol = str | Part | Turn


class _CategoryDistribution(Distribution):
    """Any category may fill any slot, however many lines show none of it there."""

    def chance(self, situation: Hashable, outcome: Hashable) -> float:
        anywhere = super().chance(ANYWHERE, outcome)
        return max(super().chance(situation, outcome), anywhere / _RAREST_CATEGORY)


class _LabelDistribution(Distribution):
    """A label that was seldom used can be only so much rarer in one slot than anywhere.

    Else a slot that has long had no new label would refuse a word that was heard only once.
    """

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._uses: Counter[Hashable] = Counter()

    def count(self, situation: Hashable, outcome: Hashable, times: int) -> None:
        super().count(situation, outcome, times)
        self._uses[outcome] += times

    def chance(self, situation: Any, outcome: Hashable) -> float:
        anywhere = super().chance((ANYWHERE, situation[1]), outcome)
        uses = self._uses[outcome]
        rarer = min(max(uses + 1, uses**2 / 4), _RAREST_LABEL)
        return max(super().chance(situation, outcome), anywhere / rarer)


Event = tuple[Distribution, Hashable, Hashable]


class DerivationModel:
    """The choices of a derivation. `alike` is the share of entries with each degree of likeness."""

    def __init__(self, alike: Mapping[Likeness, float]) -> None:
        self._alike = alike
        self._unlike = NOVELTY * (1 - sum(alike.values()))
        self.category = _CategoryDistribution(_category_contexts, lambda *_: 0.05)
        self.label = _LabelDistribution(_label_contexts, lambda *_: NOVELTY)
        self.constants = Distribution(_constants_contexts, _chance_of_constants)
        self.roles = Distribution(
            lambda label: ((), label[0]), lambda _, roles: 0.3 * 0.1 ** len(roles)
        )
        self.frame = Distribution(_frame_contexts, lambda *_: 0.5)
        self.manner = Distribution(_manner_contexts, lambda _, scope: 0.05 if scope > 0 else 0.4)
        self.word = Distribution(_word_contexts, self._chance_of_word)
        self.symbol = Distribution(_symbol_contexts, _chance_of_symbol)
        self.marker = Distribution(_marker_contexts, lambda *_: NOVELTY)
        self.gap = Distribution(lambda _: (), lambda *_: 0.1)

    def fit(self) -> None:
        for choice in vars(self).values():
            if isinstance(choice, Distribution):
                choice.fit()

    def _chance_of_word(self, situation: tuple[Head, Frame], word: str) -> float:
        return self._unlike + self._alike.get(likeness(word, situation[0].label), 0)

    def link_events(self, link: Attachment) -> list[Event]:
        return self.slot_events(link[:3], link.child)

    def slot_events(self, place: "Place", head: Head) -> list[Event]:
        """Return the choices by which a slot gets its head."""
        label, category, definite, constants = head
        _, parent, slot = place
        under = parent and (slot, parent.category, parent.label)
        return [
            (self.category, place, category),
            (self.label, (place, category), label),
            (self.constants, (under, category, label), (definite, constants)),
        ]

    def head_events(self, head: Head, frame: Frame, word: str, scope: int) -> list[Event]:
        """Return the choices of a head's frame, and of how it is spoken."""
        binders = tuple(slot.name for slot in frame if slot.kind is Kind.BINDER)
        events: list[Event] = [
            (self.roles, (head.category, head.label), roles_of(frame, head.constants)),
            (self.frame, (head, tuple(slot.name for slot in frame)), binders),
        ]
        if head.label:
            events.append((self.manner, (head, frame), scope if word else SILENT))
        else:
            events.append((self.constants, (None, head.category, ""), head[2:]))
        if word:
            events.append((self.word, (head, frame), word))
        return events

    def phrase_events(self, phrase: Phrase) -> list[Event]:
        head, word, parts, scope = phrase
        events = self.head_events(head, frame_of(parts), word, scope)
        for stage, last, symbol, at in steps(phrase):
            events.append((self.symbol, (stage, last), symbol))
            if symbol == MARKER:
                events.append((self.marker, (stage, last), parts[at].name))
            elif symbol != STOP and parts[at].kind is Kind.GAP:
                events.append((self.gap, (), (parts[at].name, stage.right)))
        return events

    def gap_cost(self, role: str, *, right: bool) -> float:
        return -log(max(self.gap.chance((), (role, right)), _LEAST_CHANCE_OF_A_GAP_SITE))

    def count(self, phrases: Mapping[Phrase, int], links: Mapping[Attachment, int]) -> None:
        """Count phrases and links, or forget those whose counts are negative."""
        for phrase, times in phrases.items():
            for choice, situation, outcome in self.phrase_events(phrase):
                choice.count(situation, outcome, times)
        for link, times in links.items():
            for choice, situation, outcome in self.link_events(link):
                choice.count(situation, outcome, times)


def cost_of(events: list[Event]) -> float:
    return sum(choice.cost(situation, outcome) for choice, situation, outcome in events)


def shares_alike(entries: set[tuple[str, str]]) -> dict[Likeness, float]:
    """Return the share of these words, each with its label, that have each degree of likeness."""
    found = Counter(likeness(word, label) for word, label in entries)
    return {degree: found[degree] / (len(entries) + 1) for degree in Likeness if degree}


class Step(NamedTuple):
    """The choice of part `at` of a phrase, after the part `last`. A stop is one past the end."""

    stage: Progress
    last: Part
    symbol: Symbol
    at: int


@lru_cache(maxsize=1 << 14)
def steps(phrase: Phrase) -> tuple[Step, ...]:
    """Return the steps that speak a phrase. A silent head has only a right side.

    An operator's phrase grows from the argument in which its word is spoken, if it has another.
    """
    if phrase.is_wrapper or (phrase.scope and len(phrase.parts) == 1):
        return ()
    return tuple(_steps(*phrase))


def _steps(head: Head, word: str, parts: tuple[Part, ...], scope: int) -> Iterator[Step]:
    frame = frame_of(parts)
    remaining = frame[:-1] if scope else frame
    to_come = [slot_of(part) for part in parts if slot_of(part) in remaining]
    middle = parts.index(frame[-1] if scope else HEAD) if word else -1
    sides = [(True, range(middle + 1, len(parts)))]
    if word:
        sides.append((False, range(middle - 1, -1, -1)))
    for right, places in sides:
        stage, last = Progress(head, frame, not word, remaining, right), Part(Kind.HEAD, word)
        for at in places:
            part = slot_of(parts[at])
            if part.kind in SLOTS:
                to_come.remove(part)
                yield Step(stage, last, Turn(part, part in to_come), at)
                remaining = tuple(slot for slot in remaining if slot in to_come)
                stage = Progress(head, frame, not word, remaining, right)
            else:
                yield Step(stage, last, MARKER if part.kind is Kind.MARKER else part, at)
            last = part
        yield Step(stage, last, STOP, places.stop)


Place = tuple[Head | None, Head | None, Part | None]
# The place of a phrase whose slot is not known.
ANYWHERE: Place = (None, None, None)


def _category_contexts(place: Place) -> tuple[Hashable, ...]:
    above, parent, slot = place
    if parent is None:
        return ((),)
    contexts = (), slot, (parent.category, slot), (parent.label, slot)
    return (*contexts, (parent, slot)) if above else contexts


def _label_contexts(situation: tuple[Place, str]) -> tuple[Hashable, ...]:
    (above, parent, slot), category = situation
    if parent is None:
        return (category,)
    contexts = category, (category, slot), (category, slot, parent.label)
    return (*contexts, (category, slot, parent)) if above else contexts


def _constants_contexts(
    situation: tuple[tuple[Part, str, str] | None, str, str],
) -> tuple[Hashable, ...]:
    under, category, label = situation
    contexts = (), category, (category, label)
    return (*contexts, under[:2], (category, under[:2])) if under else contexts


def _chance_of_constants(_: object, outcome: tuple[bool, tuple[Constant, ...]]) -> float:
    chance, unseen = 0.25, list(outcome[1])
    while unseen:
        chance *= 0.02
        unseen += unseen.pop().arguments
    return max(chance, 1e-100)


def _frame_contexts(situation: tuple[Head, tuple[str, ...]]) -> tuple[Hashable, ...]:
    head, slots = situation
    return (), slots, (head.category, slots)


def _manner_contexts(situation: tuple[Head, Frame]) -> tuple[Hashable, ...]:
    head, frame = situation
    return min(len(frame), 2), (head.category, frame), (head.label, frame)


def _word_contexts(situation: tuple[Head, Frame]) -> tuple[Hashable, ...]:
    return (situation[0].label,)


def _symbol_contexts(situation: tuple[Progress, Part]) -> tuple[Hashable, ...]:
    (head, frame, silent, remaining, right), spoken = situation
    last = HEAD if spoken.kind is Kind.HEAD else spoken
    side = (silent, right, remaining)
    return (
        (silent, right, bool(remaining), last.kind),
        (side, head.definite, last.kind),
        (side, head.definite, last, frame),
        (side, head.definite, last, frame, head.category),
        (side, head, last.kind, frame),
    )


def _chance_of_symbol(_: object, symbol: Symbol) -> float:
    rare = symbol.more if isinstance(symbol, Turn) else isinstance(symbol, Part)
    return 0.03 if rare else 0.3


def _marker_contexts(situation: tuple[Progress, Part] | None) -> tuple[Hashable, ...]:
    if situation is None:
        return ((),)
    (head, frame, silent, remaining, right), spoken = situation
    last = HEAD if spoken.kind is Kind.HEAD else spoken
    side = (silent, right, remaining)
    return (
        (),
        (side, head.definite),
        (side, head.definite, last, frame, head.category),
        (head.label, head.definite, frame, right),
        (head.label, head.definite, frame, right, spoken),
    )
