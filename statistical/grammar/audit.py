"""The structural audit: what a derivation uses that training never showed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from lexground.formal.terms import role_name
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.rules import (
    CONTROLLER,
    FILLER_ROLE,
    HEAD,
    ROOT_ROLE,
    SLOTS,
    Constant,
    Derivation,
    Kind,
    Part,
)

# Something that a derivation does, as its kind and then its particulars. Stored grammars hold these
# as they are worded, so a change of wording needs a new version of that format.
Fact = tuple[str, ...]


class Need(StrEnum):
    """The kinds of step beyond training."""

    RULE = "word in a new rule"
    ROLE = "word in a new slot"
    SLOT = "phrase in a new slot"
    GAP = "new gap site"
    DEEPER = "greater depth"
    BETWEEN = "skipped depth"


BY_CONTROLLER = "a controller"
_DEPTH = "depth"


def sorts(counts: Counts) -> dict[str, str]:
    """Number the categories so that those which fill one role, or take one, agree."""
    sharing: dict[tuple[str, str], set[str]] = defaultdict(set)
    for _, parent, slot, child in counts.links:
        sharing["is", child.category].add(child.category)
        if parent.label:
            sharing["fills", slot.name].add(child.category)
            sharing["takes", slot.name].add(parent.category)
    groups: list[set[str]] = []
    for found in sharing.values():
        joined = found.union(*(group for group in groups if group & found))
        groups = [group for group in groups if not group & found] + [joined]
    return {
        c: str(number) for number, group in enumerate(sorted(groups, key=min), 1) for c in group
    }


def facts(derivation: Derivation, sort_of: Mapping[str, str]) -> set[Fact]:
    """Return what a derivation shows, whatever its words.

    Depth is counted for each kind of nesting: the two sorts, and the kind of slot.
    """
    phrases, parents, slots = derivation
    outlines = [_outline(phrase.parts, phrase.head.constants) for phrase in phrases]
    found: set[Fact] = set()
    # For each phrase: its slot, its sort, and the depths on the path to it.
    above: list[tuple[str, str, dict[Fact, int]]] = [("", "", {})]
    deepest: dict[Fact, int] = {}
    for number in range(1, len(phrases)):
        slot, own = slots[number], outlines[number]
        sort = sort_of.get(phrases[number].head.category, "")
        if not parents[number]:
            above.append((f"the {slot.name[1:-1]}", sort, {}))
        else:
            context, outer, depths = above[parents[number]]
            kind = "controlled" if own.controlled else "argument"
            nesting = (outer, sort, "relative" if slot.kind is Kind.BINDER else kind)
            depths = {**depths, nesting: depths.get(nesting, 0) + 1}
            deepest[nesting] = max(deepest.get(nesting, 0), depths[nesting])
            above.append((role_name(slot.name), sort, depths))
            if own.roles:
                # Where a sort holds its own kind, what lies above is a matter of depth.
                within = "any phrase" if outer == sort else context
                found.add((Need.SLOT, own.roles, outlines[parents[number]].sides[slot], within))
        if own.controlled:
            found.add((Need.GAP, own.controlled, BY_CONTROLLER))
        if own.gap:
            *path, top = derivation.path_to_binder(number)
            filler = "a modified head" if parents[top] else "a moved phrase"
            found.add((Need.GAP, f"{own.gap} of {own.core}", filler))
            found.update((Need.GAP, f"inside {role_name(slots[n].name)}", filler) for n in path)
    return found | {(_DEPTH, *nesting, str(depth)) for nesting, depth in deepest.items()}


class _Outline(NamedTuple):
    """A rule without its outer markers, its roles, each slot with its side, and what is empty."""

    core: str
    roles: str
    sides: dict[Part, str]
    gap: str
    controlled: str


@lru_cache(maxsize=1 << 12)
def _outline(parts: tuple[Part, ...], constants: tuple[Constant, ...]) -> _Outline:
    inner = [at for at, part in enumerate(parts) if part.kind is not Kind.MARKER] or [0]
    slots = {part: at for at, part in enumerate(parts) if part.kind in SLOTS}
    sides = {part: role_name(part.name) for part in slots}
    controlled = [role_name(c.role) for c in constants if c.label.startswith(CONTROLLER)]
    roles = ", ".join(sorted([*sides.values(), *controlled]))
    gap = "".join(role for part, role in sides.items() if part.kind is Kind.GAP)
    if HEAD in parts:
        for part, at in slots.items():
            sides[part] += " before its head" if at < parts.index(HEAD) else " after its head"
    core = " ".join(map(str, parts[inner[0] : inner[-1] + 1]))
    return _Outline(core, roles, sides, gap, ", ".join(controlled))


class Audit:
    """Compares derivations with what training showed."""

    def __init__(self, counts: Counts, sort_of: Mapping[str, str], shown: frozenset[Fact]) -> None:
        self._sort_of, self._shown = sort_of, shown
        self._rules = {(p.head.label, _outline(p.parts, ()).core) for p in counts.phrases}
        self._roles = {(link.slot.name, link.child.label) for link in counts.links}
        self._deepest: dict[Fact, int] = defaultdict(int)
        for fact in shown:
            if fact[0] == _DEPTH and fact[-1].isdecimal():
                self._deepest[fact[1:-1]] = max(self._deepest[fact[1:-1]], int(fact[-1]))
        uses: Counter[tuple[str, str]] = Counter()
        for phrase, count in counts.phrases.items():
            uses[sort_of.get(phrase.head.category, ""), phrase.head.label] += count
        self._typical = dict(sorted(uses, key=lambda use: (uses[use], use)))

    def needs(self, derivation: Derivation) -> tuple[str, ...]:
        """Return each step beyond training, as its kind, a colon and the particulars."""
        return tuple(dict.fromkeys([*self._of_words(derivation), *self._of_structure(derivation)]))

    def _of_words(self, derivation: Derivation) -> Iterator[str]:
        for phrase in derivation.phrases[1:]:
            own, label = _outline(phrase.parts, ()), phrase.head.label
            if own.roles and (label, own.core) not in self._rules:
                yield f"{Need.RULE}: {label} in {own.core}"
        for phrase, (_, role) in zip(derivation.phrases[1:], derivation.slots[1:], strict=True):
            if role != ROOT_ROLE and (role, phrase.head.label) not in self._roles:
                place = "a moved phrase" if role == FILLER_ROLE else role_name(role)
                yield f"{Need.ROLE}: {phrase.head.label} as {place}"

    def _of_structure(self, derivation: Derivation) -> Iterator[str]:
        for kind, *about in sorted(facts(derivation, self._sort_of) - self._shown):
            if kind == Need.SLOT:
                yield f"{kind}: a phrase with ({about[0]}) as {about[1]}, within {about[2]}"
            elif kind == Need.GAP:
                yield f"{kind}: {about[0]}, filled by {about[1]}"
            # One phrase in another of a new sort is a new slot, and not yet a matter of depth.
            elif about[-1] != "1":
                depth, most = int(about[-1]), self._deepest[tuple(about[:-1])]
                outer, inner = (self._typical.get(sort, sort) for sort in about[:2])
                yield (
                    f"{Need.DEEPER if depth > most else Need.BETWEEN}: {depth} of phrases like "
                    f"{inner} in phrases like {outer}, where training has up to {most}"
                )
