"""The relations between one sentence's tokens: those that are certain, and those inferred.

An *analysis* is a map that fits the corpus, with a matching of each token's sememes to the term's.
A node is placed on the token that supplies its label. So a token holds a node in some analysis
just when its morpheme can mean that label, and in every analysis just when no other token's can.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from lexground.formal.terms import Edge, Term, role_name

RelationStatus = Literal["determined", "inferred", "ambiguous", "ungrounded", "undecided"]
Tokens = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Relation:
    """An edge of a term, as a relation between tokens, which are numbered from 1.

    `heads` and `dependents` are the tokens that its ends can be; an end whose label is not
    additive has none. `head` and `dependent` are given only if the relation is `determined`, or
    `inferred`: ambiguous by the meanings of the words, and settled by the learned grammar.
    `displaced` marks a determined relation that crosses a token which its head cannot dominate.
    """

    role: str
    status: RelationStatus
    head: int | None
    dependent: int | None
    heads: Tokens
    dependents: Tokens
    displaced: bool


@dataclass(frozen=True, slots=True)
class Analysis:
    """What is settled about one sentence.

    `labels[i]` are those of the nodes that token i + 1 is sure or inferred to hold. `heads[i]` is
    the head of its highest such node: 0 for the root, None if it is open.
    """

    line: int
    tokens: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    heads: tuple[int | None, ...]
    relations: tuple[Relation, ...]


@dataclass(frozen=True)
class Analyses:
    """A term and a sentence. `suppliers` gives the tokens that can mean each additive label.

    Unless `tight`, these may be too many, and a label without any may be additive after all.
    `inferred` gives the token of each node under the grammar, if it chose.
    """

    term: Term
    tokens: tuple[str, ...]
    suppliers: Mapping[str, Tokens]
    tight: bool
    inferred: Mapping[int, int] = field(default_factory=dict)

    @cached_property
    def places(self) -> dict[int, Tokens]:
        return {node: self.suppliers.get(self.term.labels[node], ()) for node in self.term.nodes()}

    @cached_property
    def anchors(self) -> dict[int, int | None]:
        """The token of each node, where all analyses agree."""
        return {node: p[0] if len(p) == 1 else None for node, p in self.places.items()}

    @cached_property
    def chosen(self) -> dict[int, int | None]:
        """The token of each node, where all analyses agree or the grammar chose one of them."""
        if any(
            self.places[n] and token not in self.places[n] for n, token in self.inferred.items()
        ):
            return self.anchors
        return {
            n: self.inferred.get(n) if len(p) > 1 else self.anchors[n]
            for n, p in self.places.items()
        }

    @cached_property
    def edges(self) -> list[Edge]:
        return self.term.edges()

    def analysis(self, line: int) -> Analysis:
        labels: list[tuple[str, ...]] = [()] * len(self.tokens)
        heads: list[int | None] = [None] * len(self.tokens)
        for node, parent in self._top_down():
            if token := self.chosen[node]:
                if not labels[token - 1]:
                    heads[token - 1] = 0 if parent is None else self.chosen[parent]
                labels[token - 1] += (self.term.labels[node],)
        anchored = sorted(set(filter(None, self.anchors.values())))
        relations = (self._relation(edge, anchored) for edge in self.edges)
        return Analysis(
            line, self.tokens, tuple(labels), tuple(heads), tuple(filter(None, relations))
        )

    def _top_down(self) -> list[tuple[int, int | None]]:
        """Return the nodes breadth first, each with its highest head."""
        dependents = {edge.dependent for edge in self.edges}
        order: list[tuple[int, int | None]] = [
            (node, None) for node in self.places if node not in dependents
        ]
        leaving = defaultdict(list)
        for edge in self.edges:
            leaving[edge.head].append(edge)
        for node, _ in order:
            for edge in leaving[node]:
                if edge.dependent in dependents:
                    dependents.remove(edge.dependent)
                    order.append((edge.dependent, node))
        return order

    def _relation(self, edge: Edge, anchored: Sequence[int]) -> Relation | None:
        """Return an edge's relation, or None if it lies within one token."""
        role = role_name(edge.role)
        ends = self.places[edge.head], self.places[edge.dependent]
        head, dependent = self.anchors[edge.head], self.anchors[edge.dependent]
        if not head or not dependent:
            head, dependent = self.chosen[edge.head], self.chosen[edge.dependent]
            if head and dependent and head != dependent:
                return Relation(role, "inferred", head, dependent, *ends, False)
            status: RelationStatus = "ambiguous" if all(ends) else "ungrounded"
            return Relation(role, status if self.tight else "undecided", None, None, *ends, False)
        if head == dependent:
            return None
        left, right = sorted((head, dependent))
        crossed = anchored[bisect_right(anchored, left) : bisect_left(anchored, right)]
        displaced = bool(crossed) and not self._may_dominate(head).issuperset(crossed)
        return Relation(role, "determined", head, dependent, *ends, displaced)

    def _may_dominate(self, head: int) -> set[int]:
        """Return every token that `head` dominates in some analysis, and perhaps more.

        Any token may hold a node whose label is not additive.
        """
        if not all(self.places.values()):
            return set(range(1, len(self.tokens) + 1))
        reached, queue = {head}, [head]
        for token in queue:
            queue += (found := self._may_govern[token] - reached)
            reached |= found
        return reached

    @cached_property
    def _may_govern(self) -> dict[int, set[int]]:
        """The tokens that each token can be the head of."""
        governed: dict[int, set[int]] = defaultdict(set)
        ends = {(self.places[edge.head], self.places[edge.dependent]) for edge in self.edges}
        for heads, dependents in ends:
            for head in heads:
                governed[head].update(dependents)
        return governed
