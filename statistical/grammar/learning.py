"""Learning a grammar from sentences whose nodes are on their tokens.

Each node gives a rule of MERGE. Categories come by unification, as in Kanazawa's rigid grammars.
A rule with a gap is traced to the whole rule that it comes from, so that what training shows of
one gap holds for every slot.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from lexground.formal.terms import Term
from lexground.runtime.deadline import Deadline
from lexground.statistical.grammar.audit import facts
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.frames import Framed, RuleFrame
from lexground.statistical.grammar.markers import Owners
from lexground.statistical.grammar.rules import (
    FILLER_ROLE,
    ROOT_ROLE,
    SLOTS,
    Gap,
    Kind,
    Phrase,
    Rule,
    RulePart,
)

_LINES_KEPT = 3
# Added to a label's frequency, so that a rare one does not draw a free marker by chance.
_DOUBT = 5
# With this many rules for each frame, markers are too varied to be listed rule by rule.
_RULES_PER_FRAME_OF_FREE_MARKERS = 4


class Example(NamedTuple):
    """A training line. `words` has each node's word, which is empty if it is silent or a copy."""

    line: int
    tokens: tuple[str, ...]
    tree: Term
    words: tuple[str, ...]
    phrases: Framed


def learn(
    examples: Sequence[Example],
    citations: Mapping[tuple[str, str], int],
    owners: Owners,
    deadline: Deadline,
    *,
    abridged: bool,
) -> Counts:
    """Return the grammar that derives these examples."""
    groups: dict[Framed, list[Example]] = defaultdict(list)
    for example in examples:
        groups[example.phrases].append(example)
    spoken = {phrases: owners.rules(phrases) for phrases in deadline.checking(groups)}
    free_markers = _free_markers(groups, spoken)
    if free_markers:
        spoken = {phrases: [frame.rule for frame in phrases.frames] for phrases in groups}
    arguments = _arguments(groups)
    label_categories, role_categories = _categories(groups, arguments)
    whole = _WholeRules(spoken, groups)
    numbers: dict[Rule, int] = {}
    seen: dict[int, list[Example]] = defaultdict(list)
    uses: Counter[tuple[str, str, int]] = Counter()
    gaps: Counter[tuple[int, Gap]] = Counter()
    shown = set()
    for frames, group in deadline.checking(groups.items()):
        phrases = whole.phrases(frames, spoken[frames])
        for categories, members in _by_top_categories(group, label_categories).items():
            phrases[0] = phrases[0]._replace(rule=_categorised(phrases[0].rule, categories))
            shown.update(facts(phrases, role_categories))
            for node, phrase in zip(frames.nodes, phrases, strict=True):
                rule = numbers.setdefault(phrase.rule, len(numbers))
                seen[rule] += members[:_LINES_KEPT]
                for gap in phrase.gaps:
                    gaps[rule, gap] += len(members)
                if node < 0:
                    uses["", "", rule] += len(members)
                    continue
                for example in members:
                    uses[example.words[node], example.tree.labels[node], rule] += 1
    firsts = [sorted({e.line: e.tokens for e in seen[rule]}.items()) for rule in numbers.values()]
    return Counts(
        rules=tuple(numbers),
        lines=tuple(tuple(line for line, _ in first[:_LINES_KEPT]) for first in firsts),
        examples=tuple(" ".join(first[0][1]) for first in firsts),
        uses=dict(uses),
        arguments=dict(arguments),
        gaps=dict(gaps),
        citations=dict(citations),
        free_markers=free_markers,
        label_categories=label_categories,
        role_categories=role_categories,
        shown=frozenset(shown),
        abridged=abridged,
    )


def _free_markers(
    groups: Mapping[Framed, list[Example]], spoken: Mapping[Framed, list[Rule]]
) -> dict[tuple[str, str], int]:
    """If markers follow no pattern, give each to the nearby label that it most often goes with."""
    rules = {rule for rules in spoken.values() for rule in rules}
    frames = {frame.rule for phrases in groups for frame in phrases.frames}
    if len(rules) < _RULES_PER_FRAME_OF_FREE_MARKERS * len(frames):
        return {}
    frequency = Counter(z for group in groups.values() for e in group for z in e.tree.labels)
    choices = [
        (word, sorted({example.tree.labels[max(phrases.nodes[p], 0)] for p in run.phrases}))
        for phrases, group in groups.items()
        for run in phrases.runs
        for word in run.markers
        for example in group
    ]
    near = Counter((label, word) for word, labels in choices for label in labels)
    return dict(
        Counter(
            (max(labels, key=lambda label: near[label, word] / (frequency[label] + _DOUBT)), word)
            for word, labels in choices
        )
    )


def _top_nodes(phrases: Framed) -> dict[str, int]:
    """Return the nodes of the root and of any filler, by their roles."""
    parts = phrases.frames[0].rule.parts
    below = zip(phrases.nodes, phrases.parents, phrases.slots, strict=True)
    return {parts[slot].name: node for node, parent, slot in below if parent == 0}


def _arguments(groups: Mapping[Framed, list[Example]]) -> Counter[tuple[str, str, str]]:
    edges = []
    for phrases, group in groups.items():
        top = _top_nodes(phrases).items()
        for example in group:
            labels, _, parents, roles = example.tree[:4]
            edges += [("", role, labels[node]) for role, node in top]
            edges += zip(map(labels.__getitem__, parents[1:]), roles[1:], labels[1:], strict=True)
    return Counter(edges)


def _categories(
    groups: Mapping[Framed, list[Example]], arguments: Mapping[tuple[str, str, str], int]
) -> tuple[dict[str, str], dict[str, str]]:
    """Unify labels that fill one role, or that take the same roles. The commonest class is 1."""
    links: dict[object, set[object]] = defaultdict(set)
    frequency: Counter[str] = Counter()
    for (head, role, label), count in arguments.items():
        frequency[label] += count
        if head:
            links[(role,)].add(label)
    for phrases, group in groups.items():
        for node, (rule, gaps) in zip(phrases.nodes[1:], phrases.frames[1:], strict=True):
            roles = [part.name for part in rule.parts if part.name] + [role for role, _ in gaps]
            keys: list[object] = [frozenset(roles)] if roles else []
            # Being the root is no role, since a lone noun may be one. But roots with a role in
            # common are alike.
            keys += [(ROOT_ROLE, role) for role in roles if node == 0]
            for key in keys:
                links[key].update([example.tree.labels[node] for example in group])
    for link, labels in list(links.items()):
        for member in labels:
            links[member].add(link)
    categories: dict[object, str] = {}
    number = 0
    for label in sorted(frequency, key=lambda label: (-frequency[label], label)):
        number += label not in categories
        reached: list[object] = [label]
        for member in reached:
            if member not in categories:
                categories[member] = str(number)
                reached += links[member]
    of_roles = {role: categories[(role,)] for head, role, _ in arguments if head}
    return {label: categories[label] for label in frequency}, of_roles


def _by_top_categories(
    group: list[Example], categories: Mapping[str, str]
) -> dict[tuple[str, str], list[Example]]:
    filler = _top_nodes(group[0].phrases).get(FILLER_ROLE, 0)
    parts = defaultdict(list)
    for example in group:
        labels = example.tree.labels
        parts[categories[labels[0]], categories[labels[filler]]].append(example)
    return parts


def _categorised(sentence: Rule, categories: tuple[str, str]) -> Rule:
    parts = (
        RulePart(kind, name, categories[name != ROOT_ROLE] if kind in SLOTS else "")
        for kind, name, _ in sentence.parts
    )
    return Rule(tuple(parts))


class _WholeRules:
    """Traces each rule that is spoken with gaps to the commonest whole rule that gives it."""

    def __init__(
        self, spoken: Mapping[Framed, list[Rule]], groups: Mapping[Framed, list[Example]]
    ) -> None:
        frequency: Counter[Rule] = Counter()
        for phrases, rules in spoken.items():
            for frame, rule in zip(phrases.frames, rules, strict=True):
                if not frame.gaps:
                    frequency[rule] += len(groups[phrases])
        self._by_roles = defaultdict(list)
        for rule, _ in frequency.most_common():
            self._by_roles[_roles(rule)].append(rule)
        self._traced: dict[RuleFrame, tuple[Rule, tuple[Gap, ...], list[int]]] = {}

    def phrases(self, frames: Framed, rules: list[Rule]) -> list[Phrase]:
        traced = [
            self._trace(RuleFrame(r, f.gaps)) for r, f in zip(rules, frames.frames, strict=True)
        ]
        phrases = [
            Phrase(rule, gaps, parent, traced[parent][2][slot] if parent >= 0 else 0)
            for (rule, gaps, _), parent, slot in zip(
                traced, frames.parents, frames.slots, strict=True
            )
        ]
        return _carrying(phrases) if len(phrases[0].rule.slots()) > 1 else phrases

    def _trace(self, spoken: RuleFrame) -> tuple[Rule, tuple[Gap, ...], list[int]]:
        """Return the whole rule, its gaps, and the places of its other slots."""
        if spoken not in self._traced:
            rule, gaps = min(
                self._sources(spoken),
                key=lambda source: sum(gap.before + gap.after for gap in source[1]),
                default=None,
            ) or _extended(spoken)
            empty = {gap.slot for gap in gaps}
            self._traced[spoken] = rule, gaps, [at for at in rule.slots() if at not in empty]
        return self._traced[spoken]

    def _sources(self, spoken: RuleFrame) -> Iterable[tuple[Rule, tuple[Gap, ...]]]:
        for rule in self._by_roles[_roles(_extended(spoken)[0])] if spoken.gaps else ():
            choices = (
                [
                    Gap(at, controlled, before, after)
                    for at, part in enumerate(rule.parts)
                    if part == (Kind.ARGUMENT, role, "")
                    for before in range(rule.markers_beside(at, -1) + 1)
                    for after in range(rule.markers_beside(at, 1) + 1)
                ]
                for role, controlled in spoken.gaps
            )
            for gaps in product(*choices):
                left = tuple(rule.parts[at] for at in rule.without(gaps))
                if rule._replace(parts=left) == spoken.rule:
                    yield rule, gaps


def _roles(rule: Rule) -> tuple[str, ...]:
    return tuple(sorted(rule.parts[at].name for at in rule.slots()))


def _extended(spoken: RuleFrame) -> tuple[Rule, tuple[Gap, ...]]:
    """Return a rule with a slot for each of its gaps, where nothing shows their order."""
    rule, gaps = spoken
    parts = (*rule.parts, *(RulePart(Kind.UNSPOKEN, role) for role, _ in gaps))
    places = enumerate(gaps, len(rule.parts))
    return rule._replace(parts=parts), tuple(Gap(at, controlled) for at, (_, controlled) in places)


def _carrying(phrases: list[Phrase]) -> list[Phrase]:
    """Give the filler's gap those markers that it lost, if they stand beside the filler."""
    # The filler's gap is the one that no relative clause holds.
    free = [True]
    for number, (rule, gaps, parent, slot) in enumerate(phrases[1:], 1):
        free.append(free[parent] and phrases[parent].rule.parts[slot].kind is not Kind.RELATIVE)
        for gap in gaps:
            if free[number] and not gap.controlled and gap.before + gap.after:
                parts = phrases[0].rule.parts
                at = next(at for at, part in enumerate(parts) if part.kind is Kind.FILLER)
                start, end = max(at - gap.before, 0), at + gap.after + 1
                lost = [*rule.parts[gap.slot - gap.before : gap.slot + gap.after + 1]]
                lost[gap.before] = parts[at]
                if [*parts[start:end]] != lost:
                    return phrases
                carried = tuple(g._replace(carried=g is gap) for g in gaps)
                phrases[number] = Phrase(rule, carried, parent, slot)
                sentence = Rule((*parts[:start], parts[at], *parts[end:]))
                return [phrases[0]._replace(rule=sentence)] + [
                    p._replace(slot=sentence.parts.index(parts[p.slot])) if p.parent == 0 else p
                    for p in phrases[1:]
                ]
    return phrases
