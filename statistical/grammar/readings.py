"""The likeliest meanings in a chart, each with its best derivation.

A meaning's cost sums over its derivations, since where a marker belongs does not change it.
"""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count
from math import exp, log1p
from operator import itemgetter
from typing import Any

from lexground.statistical.grammar.automaton import Descent
from lexground.statistical.grammar.chart import Item
from lexground.statistical.grammar.inventory import LexicalItem
from lexground.statistical.grammar.rules import (
    HEAD,
    Constant,
    Derivation,
    Head,
    Kind,
    Part,
    Phrase,
)

# A rival that costs so much more than the best is too unlikely to matter.
SLACK = 9
_MOST_RIVALS = 30

# The edge of one derivation, and in the place of its other edges, the number of its meaning.
_Option = list[Any]


def derivations(whole: Item) -> Iterator[tuple[float, Derivation]]:
    """Yield a sentence's likeliest meanings, the best first, as costs with derivations."""
    edges = _close_edges(whole)
    rivalled = any(len(own) > 1 or (own[0][3] and own[0][1][1][1:]) for own in edges.values())
    for option in _Meanings(whole, edges).of(whole) if rivalled else [whole]:
        yield option[0], _derivation(option)


def _close_edges(whole: Item) -> dict[int, list[Sequence[Any]]]:
    """Return each item's edges that lie on some derivation within the slack of the best."""
    edges: dict[int, list[Sequence[Any]]] = {}
    waiting, order = [(0.0, 0, whole)], count(1)
    while waiting:
        behind, _, item = heappop(waiting)
        if id(item) not in edges:
            own = edges[id(item)] = []
            edge = item
            while edge:
                if (total := behind + edge[0] - item[0]) <= SLACK:
                    own.append(edge)
                    for source in edge[2:4]:
                        if source:
                            heappush(waiting, (total, next(order), source))
                edge = edge[4]
    return edges


class _Meanings:
    """The best options of each item. Equal meanings, whole or in the making, get one number."""

    def __init__(self, whole: Item, edges: dict[int, list[Sequence[Any]]]) -> None:
        self._numbers: dict[object, int] = {}
        self._wrapped: dict[object, int] = {}
        self._options: dict[int, list[_Option]] = {}
        stack = [(whole, False)]
        while stack:
            item, ready = stack.pop()
            if ready:
                found = [option for edge in edges[id(item)] for option in self._extended(edge)]
                self._options[id(item)] = _merged(found) if len(found) > 1 else found
            elif id(item) not in self._options:
                stack.append((item, True))
                stack += [(s, False) for edge in edges[id(item)] for s in edge[2:4] if s]

    def of(self, item: Item) -> list[_Option]:
        return self._options[id(item)]

    def _extended(self, edge: Sequence[Any]) -> Iterator[_Option]:
        """Yield an edge's options. A meaning in the making is a head, a side, and its arguments."""
        cost, step, before, child = edge[:4]
        if before is None:
            yield [cost, step, None, None, (step.head, True, ())]
            return
        for rank, option in enumerate(self.of(before)):
            total = cost - before[0] + option[0]
            head, right, arguments = option[4]
            if child is None:
                if step is None:
                    right = False
                elif step.kind is Kind.GAP:
                    arguments = (*arguments, (step.name, -1))
                yield [total, step, option, None, (head, right, arguments)]
                continue
            slot, chains = step
            for filler in self.of(child)[: _MOST_RIVALS // (rank + 1)]:
                for chain in chains:
                    extra = filler[0] - child[0] + chain.cost - chains[0].cost
                    if total + extra > cost + SLACK:
                        break
                    new = ((slot.part.name, self._under(chain, filler)),)
                    meaning = head, right, arguments + new if right else new + arguments
                    yield [total + extra, (slot, [chain]), option, filler, meaning]

    def _under(self, chain: Descent, filler: _Option) -> int:
        if (number := self._wrapped.get(key := (id(chain), id(filler)))) is None:
            number = self._number(filler[4][0], filler[4][2])
            for entry in reversed(chain.wrappers):
                number = self._number(entry.head, ((entry.frame[0].name, number),))
            self._wrapped[key] = number
        return number

    def _number(self, head: Head | Constant, arguments: tuple[tuple[str, int], ...]) -> int:
        silent = [(c.role, self._number(c, ())) for c in head[3]]
        key = head.label, head.definite, *sorted([*arguments, *silent], key=lambda pair: pair[0])
        return self._numbers.setdefault(key, len(self._numbers))


def _merged(options: list[_Option]) -> list[_Option]:
    best: dict[object, _Option] = {}
    for option in sorted(options, key=itemgetter(0)):
        if (first := best.setdefault(option[4], option)) is not option:
            first[0] -= log1p(exp(first[0] - option[0]))
    return sorted(best.values(), key=itemgetter(0))[:_MOST_RIVALS]


def _derivation(whole: Item) -> Derivation:
    phrases: list[Phrase] = []
    parents, slots = [], []
    stack: list[tuple[Item, Sequence[LexicalItem], int, Part]] = [(whole, (), -1, HEAD)]
    while stack:
        item, wrappers, parent, slot = stack.pop()
        for entry in wrappers:
            parents.append(parent)
            slots.append(slot)
            parent, slot = len(phrases), entry.frame[0]
            phrases.append(Phrase(entry.head, "", entry.frame))
        # The steps come from the last back: the left side from the outside in, then the right.
        sides: list[list[Item]] = []
        while item[2]:
            if item[1] is None:
                sides.append([])
            else:
                sides[-1].append(item)
            item = item[2]
        entry = item[1]
        left = sides[0] if len(sides) > 1 else []
        taken = left + sides[-1][::-1]
        parts = [edge[1][0].part if edge[3] else edge[1] for edge in taken]
        if len(sides) > 1 and not entry.scope:
            parts.insert(len(left), HEAD)
        stack += [
            (edge[3], edge[1][1][0].wrappers, len(phrases), edge[1][0].part)
            for edge in reversed(taken)
            if edge[3]
        ]
        phrases.append(Phrase(entry.head, entry.word, tuple(parts), entry.scope))
        parents.append(parent)
        slots.append(slot)
    return Derivation(tuple(phrases), tuple(parents), tuple(slots))
