"""Where a derivation says what no training line did, which is a reason to doubt it."""

from collections import Counter
from collections.abc import Iterator

from lexground.statistical.grammar.audit import sorts
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.rules import (
    SLOTS,
    Derivation,
    Head,
    Kind,
    Part,
    Phrase,
    frame_of,
    roles_of,
    slot_of,
)
from lexground.statistical.grammar.spelling import Likeness, likeness


class Precedents:
    """The rules of training, and the company that its markers keep.

    *Particles* are several words of one phrase that each spell a piece of its label: `give_up`.
    """

    def __init__(self, counts: Counts) -> None:
        self._phrases = counts.phrases
        self._sort_of = sorts(counts)
        self._fillers = {self._filler(link.slot, link.child) for link in counts.links}
        self._roles = set(map(_roles, counts.phrases))
        self._rules = {_rule(phrase) for phrase in counts.phrases}
        self._places = {place for phrase in counts.phrases for _, place in _markers(phrase)}
        # The particles that each label always has, and the words that are only ever particles.
        self._required: dict[str, set[str]] = {}
        free = set()
        for phrase in counts.phrases:
            own = _particles(phrase)
            self._required[phrase.head.label] = self._required.get(phrase.head.label, own) & own
            free.update(_words(phrase) - own)
        self._bound = set().union(*self._required.values()) - free

    def new_rules(self, derivation: Derivation) -> int:
        """Return how many phrases follow no rule of training, if particles count as part of one.

        A phrase counts too if its category never had its roles, or its sort never filled its slot.
        """
        phrases, _, slots = derivation
        new = sum(
            not self._has_rule(p) or _roles(p) not in self._roles or self._differs(p)
            for p in phrases
            if p not in self._phrases
        )
        filled = zip(slots[1:], phrases[1:], strict=True)
        return new + sum(self._filler(slot, p.head) not in self._fillers for slot, p in filled)

    def _has_rule(self, phrase: Phrase) -> bool:
        """Say whether training has a phrase's rule with the same gap, or with none.

        A rule with another gap is no precedent, since a case particle may have left with that one.
        """
        whole = phrase._replace(parts=tuple(map(slot_of, phrase.parts)))
        return _rule(phrase) in self._rules or _rule(whole) in self._rules

    def _filler(self, slot: Part, head: Head) -> tuple[str, str | None]:
        return slot.name, self._sort_of.get(head.category)

    def _differs(self, phrase: Phrase) -> bool:
        required, words = self._required.get(phrase.head.label, set()), _words(phrase)
        return not required <= words or not words & self._bound <= _particles(phrase)

    def strays(self, derivation: Derivation) -> list[int]:
        """Return the tokens, from 1, that are markers where training never had them."""
        phrases, parents, _ = derivation
        new = {
            (number, at)
            for number, phrase in enumerate(phrases)
            if phrase not in self._phrases
            for at, place in _markers(phrase)
            if place not in self._places
        }
        if not new:
            return []
        below: list[list[int]] = [[] for _ in phrases]
        for number in range(len(phrases) - 1, 0, -1):
            below[parents[number]].append(number)
        spoken, stack = [], [(0, at) for at in reversed(range(len(phrases[0].parts)))]
        while stack:
            number, at = stack.pop()
            if (kind := phrases[number].parts[at].kind) not in SLOTS:
                spoken.append((number, at))
            elif kind is not Kind.GAP:
                child = below[number].pop()
                stack += [(child, at) for at in reversed(range(len(phrases[child].parts)))]
        return [token for token, part in enumerate(spoken, 1) if part in new]


def rules_used_once(counts: Counts) -> int:
    uses: Counter[object] = Counter()
    for phrase, count in counts.phrases.items():
        uses[_rule(phrase)] += count
    return sum(count == 1 for count in uses.values())


def _rule(phrase: Phrase) -> tuple[object, ...]:
    head, _, parts, scope = phrase
    return not head.label, head.definite, parts, scope


def _roles(phrase: Phrase) -> tuple[str, tuple[str, ...]]:
    return phrase.head.category, roles_of(frame_of(phrase.parts), phrase.head.constants)


def _markers(phrase: Phrase) -> Iterator[tuple[int, object]]:
    """Yield the place of each marker among the parts, and in its frame after the part before it."""
    parts = phrase.parts
    for at, part in enumerate(parts):
        if part.kind is Kind.MARKER:
            yield at, (frame_of(parts), slot_of(parts[at - 1]) if at else None, part)


def _words(phrase: Phrase) -> set[str]:
    return {phrase.word.casefold(), *(name for kind, name in phrase.parts if kind is Kind.MARKER)}


def _particles(phrase: Phrase) -> set[str]:
    spelt = {w for w in _words(phrase) if likeness(w, phrase.head.label) is Likeness.PIECE}
    return spelt if len(spelt) > 1 else set()
