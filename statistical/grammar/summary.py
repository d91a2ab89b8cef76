"""A grammar as a linguist would describe it: its categories, its rules, and what moves."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from lexground.formal.terms import role_name
from lexground.statistical.grammar.grammar import Grammar
from lexground.statistical.grammar.rules import FILLER_ROLE, Gap, Kind, Rule

SENTENCE = "sentence"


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
    """A slot that training shows empty. Its `markers` vanish with it, or are `carried` along."""

    rule: str
    role: str
    controlled: bool
    markers: tuple[str, ...]
    carried: bool
    uses: int


@dataclass(frozen=True, slots=True)
class SetAside:
    """A training line that the grammar was not learned from."""

    line: int
    reason: str


@dataclass(frozen=True, slots=True)
class Summary:
    """`fillers` are the labels that move to an edge. `free_markers` may stand anywhere."""

    learned: int
    set_aside: tuple[SetAside, ...]
    categories: tuple[Category, ...]
    rules: tuple[RuleInUse, ...]
    gaps: tuple[GapInUse, ...]
    fillers: tuple[str, ...]
    silent: tuple[str, ...]
    free_markers: tuple[str, ...]


def summary(grammar: Grammar) -> Summary:
    """Describe a grammar, with the commonest first in each list."""
    counts = grammar.counts
    uses: Counter[tuple[str, int]] = Counter()
    frequency: Counter[str] = Counter()
    for (_, label, rule), count in counts.uses.items():
        uses[counts.label_categories.get(label, SENTENCE), rule] += count
        frequency[label] += count
    labels, roles = defaultdict(list), defaultdict(list)
    for label in sorted(counts.label_categories, key=lambda label: (-frequency[label], label)):
        labels[counts.label_categories[label]].append(label)
    for role, category in sorted(counts.role_categories.items()):
        roles[category].append(role_name(role))
    names = sorted(labels, key=lambda name: (len(name), name))
    order = {name: at for at, name in enumerate([SENTENCE, *names])}
    constants = {p.link for rule in counts.rules for p in rule.parts if p.kind is Kind.CONSTANT}
    return Summary(
        learned=grammar.learned,
        set_aside=tuple(SetAside(*entry) for entry in grammar.set_aside.items()),
        categories=tuple(Category(name, (*labels[name],), (*roles[name],)) for name in names),
        rules=tuple(
            RuleInUse(name, str(counts.rules[rule]), n, counts.lines[rule], counts.examples[rule])
            for (name, rule), n in sorted(uses.items(), key=lambda u: (order[u[0][0]], -u[1], u[0]))
        ),
        gaps=tuple(
            _in_use(counts.rules[rule], gap, count)
            for (rule, gap), count in sorted(counts.gaps.items(), key=lambda g: (-g[1], g[0]))
        ),
        fillers=tuple(sorted(label for _, role, label in counts.arguments if role == FILLER_ROLE)),
        silent=tuple(sorted(constants.union(rule.silent for rule in counts.rules) - {""})),
        free_markers=tuple(sorted({word for _, word in counts.free_markers})),
    )


def _in_use(rule: Rule, gap: Gap, count: int) -> GapInUse:
    around = rule.parts[gap.slot - gap.before : gap.slot + gap.after + 1]
    markers = tuple(part.name for part in around if part.kind is Kind.MARKER)
    role = role_name(rule.parts[gap.slot].name)
    return GapInUse(str(rule), role, gap.controlled, markers, gap.carried, count)
