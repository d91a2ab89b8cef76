"""The evidence on the page of `parse`: categories, derivations, readings and the grammar."""

import re
from collections.abc import Collection, Iterator

from lexground.formal.corpus import Corpus
from lexground.reports.pages.evidence import Element, Section, cards, headed, tree
from lexground.reports.parse import NEEDS, RULES_KEY, category_table, gap_notes, special, stuck
from lexground.statistical.grammar.summary import Summary
from lexground.verification.syntax.parse import Parse, ParsedItem

_DERIVATIONS = 50
# A line of `Parse.derivation`: its branch, three letters for each level, a phrase and its rule.
_NODE = re.compile(r"((?:│  |   )*[├└]─ )?(.*?)(?::  (.*))?", re.DOTALL)


def evidence(result: Parse, test: Corpus | None, lines: Collection[int]) -> Iterator[Section]:
    """Yield the sections, with the derivations of `lines` or, without any, of a sample."""
    forms = test.forms if test else None
    pairs = zip(result.items, forms or (), strict=False)
    expected = {item.line: form for item, form in pairs if item.correct is False}
    if len(result.categories) > 1:
        yield headed("Categories", category_table(result.categories))
    yield Section(NEEDS, ["need", "sentences"], list(result.tally.needs.items()))
    chosen = [item for item in result.items if item.line in lines] if lines else _sample(result)
    note = "Beside each phrase are its rule and the first training lines that use it."
    if not lines:
        note += (
            " These are the first sentences of each category and outcome; --tree chooses others."
        )
    yield cards(
        "Derivations", (_derivation(result, item, expected.get(item.line)) for item in chosen), note
    )
    rows = [
        [
            *(item.line, item.category, item.sentence, item.status),
            Element("div", *(Element("div", t) for t in (item.term, *item.alternatives)))
            if item.alternatives
            else item.term,
            f"no: expected {expected[item.line]}" if item.line in expected else item.correct,
            _notes(item),
        ]
        for item in result.items
    ]
    columns = ["line", "category", "sentence", "outcome", "readings, best first", "right", "notes"]
    yield Section("Test sentences", columns, rows)
    if result.summary:
        yield from _grammar(result.summary)


def _notes(item: ParsedItem) -> str:
    unseen = (f"unseen: {word}" for word in item.unseen)
    return "; ".join(filter(None, [*item.needs, stuck(item), *unseen]))


def _sample(result: Parse) -> list[ParsedItem]:
    """Return the first sentence with a reading of each category and outcome, wrong ones first."""
    firsts: dict[object, ParsedItem] = {}
    for item in result.items:
        if item.term:
            firsts.setdefault((item.category, item.status, item.correct), item)
    return sorted(firsts.values(), key=lambda item: item.correct is not False)[:_DERIVATIONS]


def _derivation(result: Parse, item: ParsedItem, expected: str | None) -> Iterator[object]:
    outcome = {True: "right", False: "wrong", None: None}[item.correct]
    facts = [f"Line {item.line}", item.category, item.status, outcome]
    yield f"{', '.join(filter(None, facts))}: {item.sentence}"
    nodes = [node for line in result.derivation(item.line) if (node := _NODE.fullmatch(line))]
    yield tree((len(node[1] or "") // 3, [node[2], Element("small", node[3])]) for node in nodes)
    if item.term:
        yield Element("p", f"Term: {item.term}")
    if expected:
        yield Element("p", f"The test file has: {expected}")
    yield from (Element("p", f"Needs: {need}") for need in item.needs)


def _grammar(summary: Summary) -> Iterator[Section]:
    rules = [[r.category, r.rule, r.uses, r.lines[0], r.example] for r in summary.rules]
    yield Section("Rules", ["category", "rule", "uses", "first line", "example"], rules, RULES_KEY)
    categories = [[c.name, ", ".join(c.roles), ", ".join(c.labels)] for c in summary.categories]
    yield Section("Categories of labels", ["category", "its phrases fill", "labels"], categories)
    gaps = [[gap.role, gap.rule, gap_notes(gap)] for gap in summary.gaps]
    yield Section("What moves, in training", ["role", "rule", "notes"], gaps)
    kinds = [[kind, ", ".join(names)] for kind, names in special(summary).items()]
    yield Section("Special labels and markers", ["kind", "which"], kinds)
    aside = [[line.line, line.reason] for line in summary.set_aside]
    yield Section("Lines set aside from training", ["line", "reason"], aside)
