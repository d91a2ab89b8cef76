"""The structural audit: what a derivation uses that training never showed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from lexground.formal.terms import Term, role_name
from lexground.statistical.grammar.counts import Counts, Fact
from lexground.statistical.grammar.rules import (
    FILLER_ROLE,
    OF_SENTENCES,
    Derivation,
    Kind,
    Phrase,
    Rule,
    binder,
)


class Need(StrEnum):
    """The kinds of step beyond training."""

    RULE = "word in a new rule"
    ROLE = "word in a new slot"
    SLOT = "phrase in a new slot"
    GAP = "new gap site"
    DEEPER = "greater depth"
    BETWEEN = "skipped depth"


AS_MOVED = "as a moved phrase"
_DEPTH = "depth"
_BINDERS = {
    Kind.RELATIVE: "a modified head",
    Kind.REMNANT: "a moved phrase",
    Kind.CONTROLLED: "a controller",
}


def facts(phrases: Sequence[Phrase], categories: Mapping[str, str]) -> set[Fact]:
    """Return what a derivation shows, whatever its words. `categories` are those of the roles.

    Depth is counted for each kind of nesting: the two categories, and the kind of slot.
    """
    found: set[Fact] = set()
    # For each phrase: its slot, its category, and the depths on the path to it.
    above: list[tuple[str, str, dict[Fact, int]]] = [("", "", {})]
    deepest: dict[Fact, int] = {}
    for number in range(1, len(phrases)):
        rule, gaps, parent, slot = phrases[number]
        kind, role, link = phrases[parent].rule.parts[slot]
        if kind in OF_SENTENCES:
            above.append((f"the {role[1:-1]}", link, {}))
        else:
            context, category, depths = above[parent]
            nesting = (category, categories[role], kind)
            depths = {**depths, nesting: depths.get(nesting, 0) + 1}
            deepest[nesting] = max(deepest.get(nesting, 0), depths[nesting])
            above.append((role_name(role), categories[role], depths))
            if takes := _outline(rule).roles:
                # Where a category holds its own kind, what lies above is a matter of depth.
                within = "any phrase" if category == categories[role] else context
                found.add((Need.SLOT, takes, _outline(phrases[parent].rule).sides[slot], within))
        for gap in gaps:
            path = (
                [phrases[parent].rule.parts[slot]] if gap.controlled else binder(phrases, number)[0]
            )
            filler = _BINDERS[path[-1].kind]
            site = f"{role_name(rule.parts[gap.slot].name)} of {_outline(rule).core}"
            found.add((Need.GAP, site, filler))
            found.update((Need.GAP, f"inside {role_name(p.name)}", filler) for p in path[:-1])
    return found | {(_DEPTH, *nesting, str(depth)) for nesting, depth in deepest.items()}


class _Outline(NamedTuple):
    """A rule without its outer markers, its roles, and each part's role with its side."""

    core: str
    roles: str
    sides: list[str]


@lru_cache(maxsize=1 << 12)
def _outline(rule: Rule) -> _Outline:
    inner = [at for at, part in enumerate(rule.parts) if part.kind is not Kind.MARKER]
    head = next((at for at in inner if rule.parts[at].kind is Kind.HEAD), None)
    sides = [
        role_name(part.name)
        + ("" if head is None else (" after", " before")[at < head] + " its head")
        for at, part in enumerate(rule.parts)
    ]
    roles = ", ".join(sorted(role_name(rule.parts[at].name) for at in rule.slots()))
    return _Outline(" ".join(map(str, rule.parts[inner[0] : inner[-1] + 1])), roles, sides)


class Audit:
    """Compares derivations with what training showed."""

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        self._rules = {(label, _outline(counts.rules[rule]).core) for _, label, rule in counts.uses}
        self._roles = {(role, label) for _, role, label in counts.arguments}
        self._deepest: dict[Fact, int] = defaultdict(int)
        for fact in counts.shown:
            if fact[0] == _DEPTH and fact[-1].isdecimal():
                self._deepest[fact[1:-1]] = max(self._deepest[fact[1:-1]], int(fact[-1]))

    def needs(self, derivation: Derivation, tree: Term) -> tuple[str, ...]:
        """Return each step beyond training, as its kind, a colon and the particulars."""
        if len(derivation.phrases) == 1:
            return ()
        needs = [*self._of_words(derivation, tree), *self._of_structure(derivation.phrases)]
        return tuple(dict.fromkeys(needs))

    def _of_words(self, derivation: Derivation, tree: Term) -> Iterator[str]:
        for label, phrase in zip(derivation.labels[1:], derivation.phrases[1:], strict=True):
            rule, roles, _ = _outline(phrase.rule)
            if roles and (label, rule) not in self._rules:
                yield f"{Need.RULE}: {label} in {rule}"
        for role, label in zip(tree.roles[1:], tree.labels[1:], strict=True):
            if (role, label) not in self._roles:
                yield f"{Need.ROLE}: {label} as {role_name(role)}"
        if (moved := derivation.moved()) and (FILLER_ROLE, moved) not in self._roles:
            yield f"{Need.ROLE}: {moved} {AS_MOVED}"

    def _of_structure(self, phrases: Sequence[Phrase]) -> Iterator[str]:
        new = facts(phrases, self._counts.role_categories) - self._counts.shown
        for kind, *about in sorted(new):
            if kind == Need.SLOT:
                yield f"{kind}: a phrase with ({about[0]}) as {about[1]}, within {about[2]}"
            elif kind == Need.GAP:
                yield f"{kind}: {about[0]}, filled by {about[1]}"
            else:
                depth, most = int(about[-1]), self._deepest[tuple(about[:-1])]
                yield (
                    f"{Need.DEEPER if depth > most else Need.BETWEEN}: {depth} of category "
                    f"{about[1]} in category {about[0]}, where training has up to {most}"
                )
