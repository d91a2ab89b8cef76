"""Compiling MERGE and MOVE into a context-free grammar, with slash categories as in GPSG.

Any one slot of any rule may be a gap, or may hold one. A phrase has room for one gap that is filled
from afar, so nothing moves out of a relative clause.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from lexground.statistical.grammar.costs import BIT, cost
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.rules import Gap, Kind, Rule, RulePart

# The costs of steps that training does not show, beyond what its counts imply.
_NEW_SITE = 3 * BIT
_NEW_MANNER = 4 * BIT
_GAP_WITHIN = 3 * BIT
_OTHER_MARKER = 6 * BIT
_MARKER_OUT_OF_PLACE = 8 * BIT


class Slash(NamedTuple):
    """The category of a gap, and the markers that its filler must bring."""

    category: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


class Symbol(NamedTuple):
    """A marker word, a head of some category, or a phrase with what it lacks."""

    kind: Kind
    name: str
    slash: Slash | None = None
    controlled: str = ""


START = Symbol(Kind.ROOT, "")
# Where markers are free, any word may be one.
ANY_WORD = Symbol(Kind.MARKER, "")


class Production(NamedTuple):
    """One way to speak a rule. `places` gives the part of the rule for each symbol on the right.

    Without a rule, it adds any word to a head or a phrase, which is symbol `places[0]`.
    """

    left: Symbol
    right: tuple[Symbol, ...]
    rule: int | None
    places: tuple[int, ...]
    gaps: tuple[Gap, ...] = ()
    cost: int = 0


def productions(counts: Counts, *, bold: bool) -> Iterator[Production]:
    """Yield them all. If `bold`, a phrase with a gap may also lose or move one of its markers."""
    compiler = _Compiler(counts, bold)
    phrases = set()
    for category, number in sorted(compiler.rules):
        for production in compiler.spoken(category, number):
            phrases.add(production.left)
            yield production
    if counts.free_markers:
        categories = sorted(set(counts.label_categories.values()))
        heads = [Symbol(Kind.HEAD, category) for category in categories]
        for symbol in [*heads, *sorted(phrases - {START}, key=repr)]:
            yield Production(symbol, (symbol, ANY_WORD), None, (0,))
            yield Production(symbol, (ANY_WORD, symbol), None, (1,))


class _Compiler:
    def __init__(self, counts: Counts, bold: bool) -> None:
        self.counts, self.bold = counts, bold
        self.rules = {(counts.label_categories.get(z, ""), rule) for _, z, rule in counts.uses}
        self.sites = {(rule, gap.slot, gap.controlled) for rule, gap in counts.gaps}
        self.roles: dict[bool, Counter[str]] = defaultdict(Counter)
        self.manners: dict[bool, set[Gap]] = defaultdict(set)
        for (rule, gap), count in counts.gaps.items():
            self.roles[gap.controlled][counts.rules[rule].parts[gap.slot].name] += count
            self.manners[gap.controlled].add(gap._replace(slot=0))
        gapped = {rule for rule, _ in counts.gaps}
        self.gapped = {category for category, rule in self.rules if rule in gapped}
        self.alternants = _alternants(counts.rules)
        # The categories that something can fill a gap with.
        self.fillers: dict[bool, set[str]] = defaultdict(set)
        for category, number in self.rules:
            for kind, _, link in counts.rules[number].parts:
                if kind in (Kind.RELATIVE, Kind.FILLER):
                    self.fillers[False].add(link or category)
                elif kind is Kind.CONTROLLED:
                    self.fillers[True].add(counts.role_categories[link])
        self.slashes = sorted(
            {
                self._slash(counts.rules[number], gap)
                for category, number in self.rules
                for gap, _ in self._gaps(category, number, controlled=False)
            }
        )

    def spoken(self, category: str, number: int) -> Iterator[Production]:
        for production in self._clauses(category, number) if category else self._sentences(number):
            if production.right:
                yield production
                yield from self._with_other_markers(production)
                if self.bold and production.left.slash and category in self.gapped:
                    yield from _with_a_marker_out_of_place(production)

    def _sentences(self, number: int) -> Iterator[Production]:
        parts = self.counts.rules[number].parts
        filler = next((part.link for part in parts if part.kind is Kind.FILLER), None)
        for slash in [s for s in self.slashes if s.category == filler] if filler else [None]:
            right = []
            for at, (kind, name, link) in enumerate(parts):
                symbols = [Symbol(Kind.ARGUMENT, link, slash if kind is Kind.REMNANT else None)]
                if kind is Kind.MARKER:
                    symbols = _markers([name])
                elif kind is Kind.FILLER and slash:
                    symbols = [*_markers(slash.before), *symbols, *_markers(slash.after)]
                right += [(symbol, at) for symbol in symbols]
            yield Production(START, tuple(s for s, _ in right), number, tuple(a for _, a in right))

    def _clauses(self, category: str, number: int) -> Iterator[Production]:
        rule = self.counts.rules[number]
        unspoken = {at for at, part in enumerate(rule.parts) if part.kind is Kind.UNSPOKEN}
        choices = ([None, *self._gaps(category, number, controlled=c)] for c in (False, True))
        for far, controlled in product(*choices):
            chosen = [choice for choice in (far, controlled) if choice]
            gaps = tuple(gap for gap, _ in chosen)
            empty = {gap.slot for gap in gaps}
            if len(empty) < len(gaps) or not unspoken <= empty:
                continue
            places = [at for at in rule.without(gaps) if rule.parts[at].kind is not Kind.CONSTANT]
            right = [self._symbol(rule.parts[at], category) for at in places]
            left = Symbol(
                Kind.ARGUMENT,
                category,
                far and self._slash(rule, far[0]),
                self._slash(rule, controlled[0]).category if controlled else "",
            )
            plain = Production(left, (*right,), number, (*places,), gaps, sum(c for _, c in chosen))
            yield plain
            for at, symbol in enumerate(right) if not far else ():
                for slash in (
                    self.slashes if symbol.kind is Kind.ARGUMENT and not symbol.slash else ()
                ):
                    yield plain._replace(
                        left=left._replace(slash=slash),
                        right=(*right[:at], symbol._replace(slash=slash), *right[at + 1 :]),
                        cost=plain.cost + _GAP_WITHIN,
                    )

    def _symbol(self, part: RulePart, category: str) -> Symbol:
        if part.kind in (Kind.MARKER, Kind.HEAD):
            return Symbol(part.kind, part.name or category)
        categories = self.counts.role_categories
        return Symbol(
            Kind.ARGUMENT,
            categories[part.name],
            Slash(category) if part.kind is Kind.RELATIVE else None,
            categories[part.link] if part.kind is Kind.CONTROLLED else "",
        )

    def _gaps(self, category: str, number: int, *, controlled: bool) -> list[tuple[Gap, int]]:
        """Return each gap that a rule may have, with its cost."""
        rule, roles = self.counts.rules[number], self.roles[controlled]
        manners = dict.fromkeys(sorted(self.manners[controlled]), 0)
        unseen = [Gap(0, controlled)]
        if self.bold and not controlled and category in self.gapped:
            unseen += [Gap(0, before=1, carried=True), Gap(0, after=1, carried=True)]
        manners |= {manner: _NEW_MANNER for manner in unseen if manner not in manners}
        costs: dict[Gap, int] = {}
        for at, (kind, role, _) in enumerate(rule.parts):
            if kind not in (Kind.ARGUMENT, Kind.UNSPOKEN):
                continue
            if self.counts.role_categories[role] in self.fillers[controlled]:
                site = cost((roles[role] + 1) / (roles.total() + 2))
                site += _NEW_SITE * ((number, at, controlled) not in self.sites)
                for manner, surprise in manners.items():
                    before = min(manner.before, rule.markers_beside(at, -1))
                    after = min(manner.after, rule.markers_beside(at, 1))
                    gap = Gap(at, controlled, before, after, manner.carried and before + after > 0)
                    costs.setdefault(gap, site + surprise)
        return list(costs.items())

    def _slash(self, rule: Rule, gap: Gap) -> Slash:
        category = self.counts.role_categories[rule.parts[gap.slot].name]
        if not gap.carried:
            return Slash(category)
        words = tuple(part.name for part in rule.parts)
        return Slash(
            category, words[gap.slot - gap.before : gap.slot], words[gap.slot + 1 :][: gap.after]
        )

    def _with_other_markers(self, production: Production) -> Iterator[Production]:
        right = production.right
        for at, symbol in enumerate(right):
            for word in self.alternants.get(symbol.name, ()) if symbol.kind is Kind.MARKER else ():
                yield production._replace(
                    right=(*right[:at], Symbol(Kind.MARKER, word), *right[at + 1 :]),
                    cost=production.cost + _OTHER_MARKER,
                )


def _markers(words: Sequence[str]) -> list[Symbol]:
    return [Symbol(Kind.MARKER, word) for word in words]


def _alternants(rules: Sequence[Rule]) -> dict[str, list[str]]:
    """Return for each marker those that stand in its place in a rule that is otherwise the same."""
    words = defaultdict(set)
    for parts, definite, silent in rules:
        for at, part in enumerate(parts):
            if part.kind is Kind.MARKER:
                words[parts[:at], parts[at + 1 :], definite, silent].add(part.name)
    others: dict[str, set[str]] = defaultdict(set)
    for alike in words.values():
        for word in alike:
            others[word] |= alike - {word}
    return {word: sorted(alike) for word, alike in others.items()}


def _with_a_marker_out_of_place(production: Production) -> Iterator[Production]:
    """Yield the production with one marker gone, or at an edge as when an auxiliary inverts."""
    pairs = list(zip(production.right, production.places, strict=True))
    for at, pair in enumerate(pairs):
        if pair[0].kind is Kind.MARKER and (rest := pairs[:at] + pairs[at + 1 :]):
            for order in (rest, [pair, *rest], [*rest, pair]):
                right, places = zip(*order, strict=True)
                surprise = production.cost + _MARKER_OUT_OF_PLACE
                yield production._replace(right=right, places=places, cost=surprise)
