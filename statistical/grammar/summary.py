"""A grammar as a linguist would describe it: its categories, its rules, and what moves."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from lexground.formal.terms import BOUND, role_name
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.grammar import Grammar
from lexground.statistical.grammar.rules import (
    CONTROLLER,
    FILLER_ROLE,
    SIBLING,
    Frame,
    Kind,
    frame_of,
)

SENTENCE = "sentence"
# A marker follows no pattern if it comes with several frames, and with each less often than this.
_SELDOM = 0.2
_Key = TypeVar("_Key", str, tuple[str, str], tuple[str, str, bool])


@dataclass(frozen=True, slots=True)
class Category:
    """Labels that behave alike, the commonest first, and the roles that their phrases fill."""

    name: str
    labels: tuple[str, ...]
    roles: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class RuleInUse:
    """A rule of one category, with the first training lines that use it and the first sentence."""

    category: str
    rule: str
    uses: int
    lines: tuple[int, ...]
    example: str


@dataclass(frozen=True, slots=True)
class GapInUse:
    """A slot that training shows empty."""

    rule: str
    role: str
    controlled: bool
    uses: int


@dataclass(frozen=True, slots=True)
class SetAside:
    """A training line that the grammar was not learned from."""

    line: int
    reason: str


@dataclass(frozen=True, slots=True)
class Summary:
    """A grammar's categories and rules, and the labels and markers that are unlike the rest.

    `fillers` move to an edge, and `operators` may be spoken inside their own argument.
    `free_markers` follow no pattern.
    """

    learned: int
    set_aside: tuple[SetAside, ...]
    categories: tuple[Category, ...]
    rules: tuple[RuleInUse, ...]
    gaps: tuple[GapInUse, ...]
    fillers: tuple[str, ...]
    operators: tuple[str, ...]
    silent: tuple[str, ...]
    free_markers: tuple[str, ...]


def summary(grammar: Grammar) -> Summary:
    """Describe a grammar, with the commonest first in each list."""
    counts = grammar.counts
    uses: Counter[tuple[str, str]] = Counter()
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    gaps: Counter[tuple[str, str, bool]] = Counter()
    for phrase, count in counts.phrases.items():
        head, rule = phrase.head, phrase.rule()
        uses[head.category, rule] += count
        if head.label:
            labels[head.category][head.label] += count
        for kind, role in phrase.parts:
            if kind is Kind.GAP:
                gaps[rule, role_name(role), False] += count
        for constant in head.constants:
            if constant.label.startswith(CONTROLLER):
                gaps[rule, role_name(constant.role), True] += count
    roles = defaultdict(set)
    for link in counts.links:
        if link.parent.label:
            roles[link.child.category].add(role_name(link.slot.name))
    order = _commonest({category: own.total() for category, own in labels.items()})
    names = {SENTENCE: SENTENCE} | {category: str(at) for at, category in enumerate(order, 1)}
    places = {category: at for at, category in enumerate(names)}
    return Summary(
        learned=grammar.learned,
        set_aside=tuple(SetAside(*entry) for entry in grammar.set_aside.items()),
        categories=tuple(
            Category(names[c], tuple(_commonest(labels[c])), tuple(sorted(roles[c]))) for c in order
        ),
        rules=tuple(
            RuleInUse(names[category], rule, uses[category, rule], *grammar.examples[rule])
            for category, rule in sorted(_commonest(uses), key=lambda use: places[use[0]])
        ),
        gaps=tuple(GapInUse(*gap, gaps[gap]) for gap in _commonest(gaps)),
        fillers=tuple(sorted({x.child.label for x in counts.links if x.slot.name == FILLER_ROLE})),
        operators=tuple(sorted({p.head.label for p in counts.phrases if p.scope})),
        silent=tuple(sorted(_silent(counts))),
        free_markers=tuple(sorted(_free_markers(counts))),
    )


def _commonest(counted: Mapping[_Key, int]) -> list[_Key]:
    return sorted(counted, key=lambda key: (-counted[key], key))


def _silent(counts: Counts) -> set[str]:
    found = {phrase.head.label for phrase in counts.phrases if not phrase.word}
    constants = [constant for phrase in counts.phrases for constant in phrase.head.constants]
    for constant in constants:
        found.add(constant.label)
        constants += constant.arguments
    return {
        label for label in found if label and not label.startswith((CONTROLLER, SIBLING, BOUND))
    }


def _free_markers(counts: Counts) -> set[str]:
    frames: Counter[Frame] = Counter()
    beside: dict[str, Counter[Frame]] = defaultdict(Counter)
    for phrase, count in counts.phrases.items():
        frames[frame := frame_of(phrase.parts)] += count
        for kind, word in phrase.parts:
            if kind is Kind.MARKER:
                beside[word][frame] += count
    return {
        word
        for word, found in beside.items()
        if len(found) > 2 and all(n < _SELDOM * frames[frame] for frame, n in found.items())
    }
