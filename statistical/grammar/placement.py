"""Placing a term's nodes on the tokens of its sentence, and the phrases that follow.

Once each node has its token, or none, the phrases and their order are fixed.
"""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from lexground.formal.terms import (
    is_named,
    position,
    repeated_arguments,
    repeated_heads,
)
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.rules import (
    CONTROLLER,
    FARTHEST_SCOPE,
    FILLER_ROLE,
    HEAD,
    MOST_OPERATORS,
    OPERATOR,
    ROOT_ROLE,
    SENTENCE,
    SIBLING,
    Constant,
    Derivation,
    Head,
    Kind,
    Part,
    Phrase,
    frame_of,
    may_take_scope,
    subterms,
)

NOWHERE = -1


class Placement(NamedTuple):
    """Each node's token, the leaf that has moved to an edge (or 0), and where the gaps are.

    `gaps` gives, for a node with a gap, how many of its parts come before that gap.
    """

    tokens: tuple[int, ...]
    moved: int = 0
    gaps: tuple[tuple[int, int], ...] = ()


class Notation(NamedTuple):
    """What a corpus's terms show: each label's category, and the labels that take a list."""

    categories: Mapping[str, str]
    lists: Container[str]
    unordered: Container[str]


class Outline(NamedTuple):
    """A derivation without its markers, with each phrase's node and the span of each part.

    The sentence's node is -1. A gap has no span.
    """

    derivation: Derivation
    nodes: list[int]
    spans: list[list[tuple[int, int] | None]]

    def gapped(self) -> list[int]:
        """Return the numbers of the phrases that have a gap."""
        return [number for number, spans in enumerate(self.spans) if None in spans]


# A part with its first and last token, and the node of the phrase that fills it, or -1.
_Placed = tuple[int, int, Part, int]


class Placer:
    """Builds the outlines of one line."""

    def __init__(self, line: TrainingLine, notation: Notation) -> None:
        self.line, self._notation = line, notation
        self.children = line.term.children()
        self._relatives: list[tuple[int, list[int]]] = []
        self._repeats: dict[int, tuple[str, int]] = {}
        self._latest: tuple[Placement, Outline | None] | None = None
        term = line.term
        if len(set(term.labels)) < len(term.labels):
            # The nearest leaf is the gap, and any below it is controlled by that one.
            self._relatives = sorted(repeated_heads(term), key=lambda r: term.parents[r[0]])
            shapes = term.shapes({})
            for siblings in self.children:
                first = {shapes[node]: node for node in reversed(siblings)}
                self._repeats |= {
                    n: (SIBLING, first[shapes[n]]) for n in siblings if first[shapes[n]] != n
                }
            for copy, original in repeated_arguments(term, abridged=True):
                self._repeats[copy] = CONTROLLER, original

    @cached_property
    def possible_copies(self) -> set[int]:
        """The nodes that repeat another, and so may need no token of their own."""
        found = {leaf for leaf, _ in self._relatives}.union(self._repeats)
        for node, parent in enumerate(self.line.term.parents):
            if parent in found:
                found.add(node)
        return found

    @cached_property
    def _constants(self) -> list[Constant]:
        return subterms(self.line.term)

    def outline(self, placement: Placement) -> Outline | None:
        """Return the phrases of a placement, or None if they cross as no MOVE allows."""
        # Each stage of learning starts from the placement at which the last one ended.
        if self._latest is None or self._latest[0] != placement:
            self._latest = placement, self._outline(placement)
        return self._latest[1]

    def _outline(self, placement: Placement) -> Outline | None:
        tokens, moved, _ = placement
        parents = self.line.term.parents
        first = [token if token >= 0 else len(self.line.tokens) for token in tokens]
        last = list(tokens)
        for node in range(len(tokens) - 1, 0, -1):
            if last[node] >= 0 and node != moved:
                parent = parents[node]
                first[parent] = min(first[parent], first[node])
                last[parent] = max(last[parent], last[node])
        if moved and (first[0] < tokens[moved] < last[0] or not self._can_move(tokens, moved)):
            return None
        gaps, binders = self._gaps(tokens, moved)
        placed: dict[int, list[_Placed]] = {}
        scopes: dict[int, int] = {}
        held: dict[int, int] = defaultdict(int)
        for node in range(len(tokens) - 1, -1, -1):
            if last[node] < 0:
                continue
            parts = placed[node] = self._slots(node, first, last, gaps, binders)
            if len(parts) > 1 and any(a[1] > b[0] for a, b in pairwise(parts)):
                return None
            if (token := tokens[node]) < 0:
                continue
            if not any(start < token < end for start, end, _, _ in parts):
                parts.append((token, token, HEAD, -1))
                parts.sort()
            elif (
                not _is_within_last(token, parts)
                or node in gaps.values()
                or not _lower(node, token, placed, scopes, held)
            ):
                return None
        whole = placed[-1] = []
        if last[0] >= 0:
            whole.append(
                (first[0], last[0], Part(Kind.BINDER if moved else Kind.ARGUMENT, ROOT_ROLE), 0)
            )
        if moved:
            whole.append((first[moved], last[moved], Part(Kind.ARGUMENT, FILLER_ROLE), moved))
            whole.sort()
        return self._assembled(placement, placed, scopes, gaps)

    def _can_move(self, tokens: Sequence[int], node: int) -> bool:
        parent = self.line.term.parents[node]
        return not self.children[node] and tokens[node] >= 0 and tokens[parent] >= 0

    def _gaps(self, tokens: Sequence[int], moved: int) -> tuple[dict[int, int], set[int]]:
        """Return the head of each leaf that is a gap, and the nodes whose slots bind one.

        A phrase holds one gap at most, so none leads out of a relative clause.
        """
        parents = self.line.term.parents
        gaps, binders = {}, set()
        holding: set[int] = set()
        for leaf, tops in [(moved, [0]), *self._relatives] if moved else self._relatives:
            if leaf != moved and (tokens[leaf] >= 0 or tokens[parents[leaf]] < 0):
                continue
            for top in tops:
                path = [parents[leaf]]
                while path[-1] != top:
                    path.append(parents[path[-1]])
                if holding.isdisjoint(path) and (not top or tokens[parents[top]] >= 0):
                    holding.update(path)
                    gaps[leaf] = parents[leaf]
                    binders.add(top)
                    break
        return gaps, binders

    def _slots(
        self, node: int, first: list[int], last: list[int], gaps: Container[int], binders: set[int]
    ) -> list[_Placed]:
        """Return a node's spoken arguments in their order. A list's later items share a slot."""
        below = self.children[node]
        if not below:
            return []
        label, roles = self.line.term.labels[node], self.line.term.roles
        spoken = sorted((c for c in below if last[c] >= 0 and c not in gaps), key=first.__getitem__)
        names = [roles[child] for child in spoken]
        in_turn = label in self._notation.lists and spoken == below
        is_list = in_turn or (label in self._notation.unordered and len(spoken) == len(below))
        if is_list and not any(map(is_named, names)):
            names = [position(min(at, 2)) for at in range(1, len(names) + 1)]
        return [
            (first[c], last[c], Part(Kind.BINDER if c in binders else Kind.ARGUMENT, name), c)
            for c, name in zip(spoken, names, strict=True)
        ]

    def _assembled(
        self,
        placement: Placement,
        placed: dict[int, list[_Placed]],
        scopes: dict[int, int],
        gaps: dict[int, int],
    ) -> Outline:
        labels, definite, _, roles, _ = self.line.term
        gap_of = {head: leaf for leaf, head in gaps.items()}
        rows: list[tuple[Phrase, int, Part]] = []
        nodes, spans = [], []
        stack = [(-1, -1, HEAD)]
        while stack:
            node, parent, slot = stack.pop()
            parts = [part for _, _, part, _ in placed[node]]
            own: list[tuple[int, int] | None] = [entry[:2] for entry in placed[node]]
            if node in gap_of:
                at = min(dict(placement.gaps).get(node, 0), len(parts))
                parts.insert(at, Part(Kind.GAP, roles[gap_of[node]]))
                own.insert(at, None)
            if node < 0:
                head, word = (
                    SENTENCE if parts else SENTENCE._replace(constants=(self._constants[0],)),
                    "",
                )
            else:
                silent = [c for c in self.children[node] if c not in placed and c not in gaps]
                constants = tuple(self._constant(c, placed, gaps) for c in silent) if silent else ()
                label, token = labels[node], placement.tokens[node]
                head = Head(label, self._notation.categories[label], definite[node], constants)
                word = self.line.tokens[token] if token >= 0 else ""
            stack += [(c, len(rows), part) for _, _, part, c in reversed(placed[node]) if c >= 0]
            rows.append((Phrase(head, word, tuple(parts), scopes.get(node, 0)), parent, slot))
            nodes.append(node)
            spans.append(own)
        return Outline(Derivation(*zip(*rows, strict=True)), nodes, spans)

    def _constant(self, node: int, spoken: Container[int], gaps: Container[int]) -> Constant:
        mark, original = self._repeats.get(node, ("", -2))
        if original in spoken or original in gaps:
            roles = self.line.term.roles
            return Constant(roles[node], mark + roles[original])
        return self._constants[node]


def _is_within_last(token: int, parts: list[_Placed]) -> bool:
    """Say whether a token is inside the one argument in which an operator may be spoken."""
    frame = frame_of(tuple(part for _, _, part, _ in parts))
    inside = [part == frame[-1] for start, end, part, _ in parts if start < token < end]
    return inside == [True] and len(frame) == len(parts) and may_take_scope(frame)


def _lower(
    node: int,
    token: int,
    placed: dict[int, list[_Placed]],
    scopes: dict[int, int],
    held: dict[int, int],
) -> bool:
    """Put an operator's word in the lowest phrase that surrounds it, if that is near enough."""
    host, scope = node, 0
    while inner := [child for start, end, _, child in placed[host] if start < token < end]:
        host = inner[0]
        held[host] += 1
        scope += len(placed[host]) > 1
        if held[host] > MOST_OPERATORS or scope > FARTHEST_SCOPE:
            return False
    placed[host].append((token, token, OPERATOR, -1))
    placed[host].sort()
    scopes[node] = scope
    return True
