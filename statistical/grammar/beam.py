"""The cheapest derivations in a forest, given the words: a beam search from the leaves up."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from operator import itemgetter
from typing import Any

from lexground.runtime.deadline import Deadline
from lexground.statistical.grammar.chart import Chart, Forest
from lexground.statistical.grammar.costs import BIT, Costs, distance
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.productions import ANY_WORD, Production, Symbol, productions
from lexground.statistical.grammar.rules import Derivation, Kind, Phrase, Rule

# A node keeps this many meanings for each label and in all, within a margin of the best.
MOST_READINGS = 3
_BEAM = 8
_MARGIN = 16 * BIT
_FORESTS_KEPT = 4096
_LONGEST_KEPT = 30

# A cost, a hash of the meaning, the head's label and place (-1 if silent), and the production with
# the entries in its slots. A head alone has no production. These are plain tuples for speed.
Entry = tuple[int, int, str, int, Production | None, tuple[Any, ...]]


class BeamSearch:
    """Finds the best derivations of sentences under one set of productions."""

    def __init__(self, counts: Counts, costs: Costs, deadline: Deadline, *, bold: bool) -> None:
        self._counts, self._costs = counts, costs
        ways = list(deadline.checking(productions(counts, bold=bold)))
        self._chart = Chart(deadline.checking(ways))
        self._plans = {id(way): _plan(way, counts.rules) for way in ways if way.rule is not None}
        self._kept = lru_cache(_FORESTS_KEPT)(self._forest)
        self._deadline = Deadline()
        self._heads: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        allowed = _allowed_categories(counts, bold=bold)
        for word, labels in counts.lexicon().items():
            for label in labels:
                for category in allowed[counts.label_categories.get(label)]:
                    self._heads[word][category].append(label)
        self._roles = [
            frozenset(p.name for p in rule.parts if p.kind is not Kind.MARKER and p.name)
            for rule in counts.rules
        ]
        self._takers = defaultdict(set)
        for _, label, rule in counts.uses:
            self._takers[self._roles[rule]].add(label)
        self._token = lru_cache(None)(self._symbols)

    def derivations(
        self, words: Sequence[str], deadline: Deadline
    ) -> tuple[list[tuple[int, Derivation]], int]:
        """Return the best with their costs, and where the chart stuck. May raise `Undecided`."""
        self._deadline = deadline
        forests = self._kept if len(words) <= _LONGEST_KEPT else self._forest
        steps, stuck = forests(tuple(map(self._token, words)))
        cells: dict[int, list[Entry]] = {}
        entries: list[Entry] = []
        for node, edges in steps:
            entries = cells.get(node, [])[:]
            for ways, children in edges:
                for way in ways:
                    self._combine(way, children, cells, words, entries)
            if len(entries) > 1:
                deadline.check()
                entries = self._pruned(entries)
            cells[node] = entries
        return [(entry[0], self._derivation(entry, words)) for entry in entries], stuck

    def _symbols(self, word: str) -> int:
        heads = [Symbol(Kind.HEAD, category) for category in self._heads.get(word, ())]
        return self._chart.token([*heads, Symbol(Kind.MARKER, word), ANY_WORD])

    def _forest(self, tokens: tuple[int, ...]) -> Forest:
        return self._chart.forest(tokens, self._deadline)

    def _combine(
        self,
        way: Production,
        children: tuple[int, ...],
        cells: dict[int, list[Entry]],
        words: Sequence[str],
        entries: list[Entry],
    ) -> None:
        """Add to `entries` each way to make a phrase of these children."""
        costs = self._costs
        if way.rule is None:
            child, word = children[way.places[0]], words[~children[1 - way.places[0]]]
            for entry in cells[child] if child >= 0 else self._alone(words, ~child, way):
                entries.append((entry[0] + costs.marker(entry[2], word), *entry[1:]))
            return
        at, heads, slots, roles, meaning = self._plans[id(way)]
        if at >= 0:
            child = children[at]
            heads = cells[child] if child >= 0 else self._alone(words, ~child, way)
        options: list[Sequence[Entry]] = [cells.get(children[slot], ()) for slot in slots]
        if self._counts.free_markers:
            heads, options = self._attested(way.rule, heads, roles, options)
        for spent, _, label, place, _, _ in heads:
            spent += way.cost + costs.head(words[place] if place >= 0 else "", label, way.rule)
            for arguments in product(*options):
                total, mixed = spent, meaning
                for role, argument in zip(roles, arguments):  # noqa: B905
                    total += argument[0] + costs.argument(label, role, argument[2])
                    if place >= 0 <= argument[3]:
                        total += distance(place - argument[3])
                    mixed += hash((role, argument[1]))
                entries.append((total, hash((label, mixed)), label, place, way, arguments))

    def _attested(
        self, rule: int, heads: list[Entry], roles: list[str], options: list[Sequence[Entry]]
    ) -> tuple[list[Entry], list[Sequence[Entry]]]:
        """Where any word may be a marker, nearly anything parses, so less is left to analogy.

        A head takes only roles that it has taken, and a silent head only labels that it has had.
        """
        if label := self._counts.rules[rule].silent:
            seen = self._counts.arguments
            return heads, [
                [entry for entry in option if (label, role, entry[2]) in seen]
                for role, option in zip(roles, options, strict=True)
            ]
        return [head for head in heads if head[2] in self._takers[self._roles[rule]]], options

    def _alone(self, words: Sequence[str], place: int, way: Production) -> list[Entry]:
        labels = self._heads[words[place]][way.left.name]
        return [(0, hash(label), label, place, None, ()) for label in labels]

    def _pruned(self, entries: list[Entry]) -> list[Entry]:
        """Keep the cheapest entry of each meaning, for the best few meanings."""
        prior = self._costs.label
        ranked = [(entry[0] + prior(entry[2]), entry) for entry in entries]
        ranked.sort(key=itemgetter(0))
        kept: dict[int, Entry] = {}
        labels: Counter[str] = Counter()
        for rank, entry in ranked:
            if rank > ranked[0][0] + _MARGIN or len(kept) == _BEAM:
                break
            if entry[1] not in kept and labels.get(entry[2], 0) < MOST_READINGS:
                kept[entry[1]] = entry
                labels[entry[2]] += 1
        return list(kept.values())

    def _derivation(self, sentence: Entry, tokens: Sequence[str]) -> Derivation:
        phrases: list[Phrase] = []
        labels, words = [], []
        stack: list[tuple[Any, int, int]] = [(sentence, -1, 0)]
        while stack:
            (_, _, label, place, way, arguments), parent, slot = stack.pop()
            slots = self._plans[id(way)][2]
            for at in reversed(range(len(slots))):
                stack.append((arguments[at], len(phrases), way.places[slots[at]]))
            phrases.append(Phrase(self._counts.rules[way.rule], way.gaps, parent, slot))
            labels.append(label)
            words.append(tokens[place] if place >= 0 else "")
        return Derivation(tuple(phrases), tuple(labels), tuple(words))


def _allowed_categories(counts: Counts, *, bold: bool) -> dict[str | None, set[str]]:
    """Return what a label of each category may head. One that training only cites has none.

    If `bold`, categories that share a rule, such as nouns of two roles, stand in for each other.
    """
    every = set(counts.label_categories.values())
    allowed: dict[str | None, set[str]] = {None: every, **{name: {name} for name in every}}
    users = defaultdict(set)
    for word, label, rule in counts.uses if bold else ():
        if word:
            users[rule].add(counts.label_categories[label])
    for categories in users.values():
        for name in categories:
            allowed[name] |= categories
    return allowed


def _plan(
    way: Production, rules: Sequence[Rule]
) -> tuple[int, list[Entry], list[int], list[str], int]:
    """Return the place of the head or else the silent one, the slots, their roles, and a hash.

    The hash covers all that the production adds to the meaning besides its head and its slots.
    """
    rule = rules[way.rule or 0]
    kinds = [symbol.kind for symbol in way.right]
    slots = [at for at, kind in enumerate(kinds) if kind is Kind.ARGUMENT]
    gaps = frozenset((rule.parts[gap.slot].name, gap.controlled) for gap in way.gaps)
    links = frozenset(part for part in rule.parts if part.link)
    return (
        kinds.index(Kind.HEAD) if Kind.HEAD in kinds else -1,
        [(0, 0, rule.silent, -1, None, ())],
        slots,
        [rule.parts[way.places[at]].name for at in slots],
        hash((rule.definite, gaps, links)),
    )
