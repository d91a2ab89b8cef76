"""Every way to derive a string of categories, as a packed forest: a left-corner chart parser.

A phrase is built only where something to its left can use it and the next token can follow it.
That keeps time near linear for recursion on either side and in the centre.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.statistical.grammar.productions import START, Production, Symbol

# About a gigabyte.
_MOST_STEPS = 4_000_000
# A silent head may hold a silent head, up to this depth.
_SILENT_DEPTH = 3

# Productions that share their two sides, and what their right side matched: a node of the forest
# by its number, or the token at place i as ~i.
Hyperedge = tuple[list[Production], tuple[int, ...]]


class Forest(NamedTuple):
    """The edges of the useful nodes, children first. The sentence is last, if there is one.

    A node may come more than once. `stuck` is the first token that no derivation can take.
    """

    steps: list[tuple[int, list[Hyperedge]]]
    stuck: int


class _Prefix:
    """A node of the trie of right sides. Sets of symbols are the bits of an integer."""

    __slots__ = ("ahead", "complete", "following", "lefts")

    def __init__(self) -> None:
        self.following: dict[int, _Prefix] = {}
        self.complete: dict[int, list[Production]] = {}
        self.lefts = 0
        self.ahead: dict[int, _Ahead] = {}


# What a prefix allows before some token: symbols that it completes, with their bits, and symbols
# that it may go on with, each with the longer prefix and the symbols that can start it.
_Ahead = tuple[list[tuple[int, int, list[Production]]], list[tuple[int, _Prefix, int]]]
# For each symbol, the prefixes that it would extend: each with its start and its children.
_Awaited = dict[int, list[tuple[_Prefix, int, tuple[int, ...]]]]
_END = 1


class Chart:
    """A parser for some productions. A token is given as the set of symbols that it can be."""

    def __init__(self, productions: Iterable[Production]) -> None:
        self._numbers: dict[Symbol | None, int] = {None: 0, START: 1}
        self._root = _Prefix()
        sides = set()
        for production in productions:
            left, *right = (
                self._numbers.setdefault(symbol, len(self._numbers))
                for symbol in (production.left, *production.right)
            )
            prefix = self._root
            for symbol in right:
                prefix = prefix.following.get(symbol) or prefix.following.setdefault(
                    symbol, _Prefix()
                )
                prefix.lefts |= 1 << left
            prefix.complete.setdefault(left, []).append(production)
            sides.add((left, *right))
        size = len(self._numbers)
        self._first = _closed([1 << s for s in range(size)], {side[:2] for side in sides})
        follow = [0] * size
        follow[1] = _END
        for symbol, after in {pair for s in sides for pair in pairwise(s[1:])}:
            follow[symbol] |= self._first[after]
        self._follow = _closed(follow, {(side[-1], side[0]) for side in sides})
        self._members: dict[int, list[int]] = {}

    def token(self, symbols: Iterable[Symbol]) -> int:
        members = sorted({self._numbers[s] for s in symbols if s in self._numbers})
        bits = sum(1 << member for member in members)
        self._members[bits] = members
        return bits

    def forest(self, tokens: Sequence[int], deadline: Deadline) -> Forest:
        """Return the forest of a sentence. May raise `Undecided`."""
        starts = self._root.following
        # For each place, the prefixes that await each symbol, and the symbols that may start there.
        waiting: list[_Awaited] = [{}]
        wanted = [self._first[1]]
        edges: list[list[Hyperedge]] = []
        spans: list[tuple[int, int]] = []
        found: dict[tuple[int, int], int] = {}
        steps, checked = 0, 0
        for end, (token, ahead) in enumerate(zip(tokens, [*tokens[1:], _END], strict=True), 1):
            awaited: _Awaited = {}
            found, wants = {}, 0
            agenda = [(symbol, end - 1, -end) for symbol in self._members[token]]
            for symbol, middle, node in agenda:
                extended = waiting[middle].get(symbol, ())
                if symbol in starts:
                    extended = [*extended, (starts[symbol], middle, ())]
                steps += len(extended)
                for prefix, start, children in extended:
                    useful = wanted[start]
                    if not prefix.lefts & useful:
                        continue
                    complete, following = prefix.ahead.get(ahead) or self._ahead(prefix, ahead)
                    children += (node,)
                    for left, bit, productions in complete:
                        if not useful & bit:
                            continue
                        if (left, start) in found:
                            edges[found[left, start]].append((productions, children))
                        else:
                            found[left, start] = len(edges)
                            agenda.append((left, start, len(edges)))
                            edges.append([(productions, children)])
                            spans.append((end, -start))
                    for next_symbol, longer, first in following:
                        if longer.lefts & useful:
                            awaited.setdefault(next_symbol, []).append((longer, start, children))
                            wants |= first
                if steps > checked:
                    checked = _check(steps, deadline)
            if not wants and end < len(tokens):
                return Forest([], end if token & wanted[-1] else end - 1)
            waiting.append(awaited)
            wanted.append(wants)
        if (1, 0) not in found:
            return Forest([], len(tokens) if tokens[-1] & wanted[-2] else len(tokens) - 1)
        return Forest(_in_order(found[1, 0], edges, spans), len(tokens))

    def _ahead(self, prefix: _Prefix, token: int) -> _Ahead:
        prefix.ahead[token] = (
            [(s, 1 << s, ways) for s, ways in prefix.complete.items() if self._follow[s] & token],
            [(s, p, self._first[s]) for s, p in prefix.following.items() if self._first[s] & token],
        )
        return prefix.ahead[token]


def _check(steps: int, deadline: Deadline) -> int:
    """Raise `Undecided` past a limit, or return the step at which to look again."""
    deadline.check()
    if steps > _MOST_STEPS:
        raise Undecided(Cause.MEMORY.advice, Cause.MEMORY)
    return steps + 10_000


def _closed(sets: list[int], inclusions: Iterable[tuple[int, ...]]) -> list[int]:
    """Return the least sets from these on, in which each pair's first includes its second."""
    supersets = defaultdict(list)
    for larger, smaller in inclusions:
        supersets[smaller].append(larger)
    grown = set(supersets)
    while grown:
        smaller = grown.pop()
        for larger in supersets[smaller]:
            if sets[smaller] & ~sets[larger]:
                sets[larger] |= sets[smaller]
                grown.add(larger)
    return sets


def _in_order(
    sentence: int, edges: list[list[Hyperedge]], spans: list[tuple[int, int]]
) -> list[tuple[int, list[Hyperedge]]]:
    """Return the nodes that the sentence uses. Edges within one span may cycle, so they repeat."""
    useful, seen = [sentence], {sentence}
    steps = []
    for node in useful:
        within: list[Hyperedge] = []
        others: list[Hyperedge] = []
        for edge in edges[node]:
            for child in edge[1]:
                if child >= 0 and child not in seen:
                    seen.add(child)
                    useful.append(child)
            if len(edge[1]) == 1 and edge[1][0] >= 0:
                within.append(edge)
            else:
                others.append(edge)
        if node != sentence:
            steps.append((spans[node], 0, node, others))
            if within:
                steps += [(spans[node], turn + 1, node, within) for turn in range(_SILENT_DEPTH)]
    steps.sort()
    return [*(step[2:] for step in steps), (sentence, edges[sentence])]
