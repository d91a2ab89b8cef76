"""Terms: meanings with predicate-argument structure (section 3 of the paper)."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

DEFINITE = "*"
# An argument that only holds a place, as in `city(austin, _)`.
PLACEHOLDER = "_"
# The label of `lambda $0.body`, whose arguments are the variable and the body.
LAMBDA = "lambda."
# A bound variable is named by its binder's distance among those of its type, and then the type:
# `$^0:e` introduces a variable, and `$^1:e` is the nearest one of type e (de Bruijn 1972).
BOUND = "$^"
_BOUND = re.compile(r"\$\^(\d+)(.*)")


class Edge(NamedTuple):
    """Node `dependent` is an argument of node `head`."""

    head: int
    dependent: int
    role: str


class Term(NamedTuple):
    """Labelled nodes in the order written. A root's parent is -1.

    The role of an argument that has no name is its `position`. A node with two heads is repeated,
    and `copies` pairs each repeat with the node that it stands for.
    """

    labels: tuple[str, ...] = ()
    definite: tuple[bool, ...] = ()
    parents: tuple[int, ...] = ()
    roles: tuple[str, ...] = ()
    copies: tuple[tuple[int, int], ...] = ()

    def children(self) -> list[list[int]]:
        below: list[list[int]] = [[] for _ in self.labels]
        for node, parent in enumerate(self.parents):
            if parent >= 0:
                below[parent].append(node)
        return below

    @property
    def is_whole(self) -> bool:
        """Whether the term has one root. A form of COGS may be in several pieces."""
        return self.parents.count(-1) == 1

    def nodes(self) -> list[int]:
        """Return the nodes that a word may speak: no copy, placeholder or bound variable."""
        copies, heads = dict(self.copies), set(self.parents)
        hidden: set[int] = set()
        for node, (label, parent) in enumerate(zip(self.labels, self.parents, strict=True)):
            empty = label == PLACEHOLDER or label.startswith(BOUND)
            if node in copies or parent in hidden or (empty and node and node not in heads):
                hidden.add(node)
        return [node for node in range(len(self.labels)) if node not in hidden]

    def edges(self) -> list[Edge]:
        """Return the edges between `nodes`. One that leads to a copy ends at its original."""
        nodes, copies = set(self.nodes()), dict(self.copies)
        edges = []
        for node, (head, role) in enumerate(zip(self.parents, self.roles, strict=True)):
            original = node
            while original in copies:
                original = copies[original]
            if head in nodes and original in nodes:
                edges.append(Edge(head, original, role))
        return edges

    def sememes(self) -> list[str]:
        """Return the term with its structure forgotten: each label, definite mark and role."""
        bag = []
        for node in self.nodes():
            if self.definite[node]:
                bag.append(DEFINITE)
            bag.append(self.labels[node])
        return bag + [role for _, _, role in self.edges() if is_named(role)]

    def shapes(self, numbers: dict[object, int], unordered: Container[str] = ()) -> list[int]:
        """Number the subterms so that equal ones agree, up to the order of named arguments.

        The arguments of `unordered` labels may come in any order too. Terms that share `numbers`
        can be compared.
        """
        below: list[list[tuple[str, int]]] = [[] for _ in self.labels]
        shapes = [0] * len(below)
        for node in reversed(range(len(below))):
            key = (self.labels[node], self.definite[node], *sorted(below[node]))
            shapes[node] = numbers.setdefault(key, len(numbers))
            if (parent := self.parents[node]) >= 0:
                role = self.roles[node]
                if self.labels[parent] in unordered and not is_named(role):
                    role = ""
                below[parent].append((role, shapes[node]))
        return shapes

    def same_as(self, other: "Term", unordered: Container[str] = ()) -> bool:
        """Say whether two whole terms are equal, in the sense of `shapes`."""
        numbers: dict[object, int] = {}
        return (
            self[:4] == other[:4]
            or self.shapes(numbers, unordered)[0] == other.shapes(numbers, unordered)[0]
        )

    def written(self, spellings: Mapping[str, str], *, lists: bool = False) -> str:
        """Return `f ( role = * a , b )`, or with `lists` the s-expression `( f a b )`."""
        names = self._with_variables_named()
        words: list[str] = []
        path: list[int] = []

        def close(down_to: int) -> None:
            while path and path[-1] != down_to:
                if self.labels[path.pop()] != LAMBDA:
                    words.append(")")

        for node, (parent, role) in enumerate(zip(self.parents, self.roles, strict=True)):
            close(parent)
            if node and not lists:
                if parent != node - 1:
                    words.append("." if self.labels[parent] == LAMBDA else ",")
                if is_named(role):
                    words += [spellings.get(role, role), "="]
            name = [spellings.get(names[node], names[node])]
            if self.definite[node]:
                name.insert(0, DEFINITE)
            if self.parents[node + 1 : node + 2] == (node,):
                path.append(node)
                if names[node] == LAMBDA:
                    name = ["lambda"]
                else:
                    name = ["(", *name] if lists else [*name, "("]
            words += name
        close(-1)
        return " ".join(words)

    @property
    def is_closed(self) -> bool:
        """Whether each bound variable has its binder above it."""
        return all(binder is not None for _, binder, _ in self._variables())

    def _with_variables_named(self) -> list[str]:
        """Return the labels, with `$0`, `$1` and so on for the bound variables."""
        names = list(self.labels)
        fresh = (name for number in count() if (name := f"${number}") not in self.labels)
        own: dict[int | None, str] = {}
        for node, binder, kind in self._variables():
            own[node] = own.get(binder) or next(fresh)
            names[node] = own[node] + kind if binder == node else own[node]
        return names

    def _variables(self) -> Iterator[tuple[int, int | None, str]]:
        """Yield each bound variable's node, the node that introduces it, if any, and its type."""
        introduced: dict[tuple[int, str], list[int]] = defaultdict(list)
        for node, label in enumerate(self.labels):
            if label[0] == "$" and (variable := _BOUND.fullmatch(label)):
                distance, kind, above = int(variable[1]), variable[2], self.parents[node]
                if not distance:
                    introduced[above, kind].append(node)
                    yield node, node, kind
                    continue
                in_scope: list[int] = []
                while above >= 0:
                    in_scope += reversed(introduced[above, kind])
                    above = self.parents[above]
                yield node, in_scope[distance - 1] if distance <= len(in_scope) else None, kind


def depths(parents: Sequence[int]) -> list[int]:
    """Return how far below a root each node is. Parents come before their children."""
    found: list[int] = []
    for parent in parents:
        found.append(found[parent] + 1 if parent >= 0 else 0)
    return found


def position(number: int) -> str:
    """Return the role of an unnamed argument. No named role can hold a bracket."""
    return f"({number})"


def is_named(role: str) -> bool:
    return not role.startswith("(")


def role_name(role: str) -> str:
    """Return what a report calls a role: its name, or else `arg1`, `arg2` and so on."""
    return role if is_named(role) else f"arg{role[1:-1]}"


def repeated_arguments(tree: Term, *, abridged: bool = False) -> Iterator[tuple[int, int]]:
    """Yield each node that repeats an argument of its head's head, with that argument.

    With `abridged`, a leaf may repeat the argument's label and leave out what is below it.
    """
    numbers: dict[object, int] = {}
    shapes, parents = tree.shapes(numbers), tree.parents
    argument: dict[tuple[int, int], int] = {}
    for node in reversed(range(len(shapes))):
        if abridged and (leaf := (tree.labels[node], tree.definite[node])) in numbers:
            argument.setdefault((parents[node], numbers[leaf]), node)
        argument[parents[node], shapes[node]] = node
    for node, parent in enumerate(parents):
        if parent > 0 and argument.get(key := (parents[parent], shapes[node]), parent) != parent:
            yield node, argument[key]


def repeated_heads(tree: Term) -> Iterator[tuple[int, list[int]]]:
    """Yield each leaf that repeats a head two or more steps above it.

    With it come those arguments of such heads that hold the leaf, the nearest first.
    """
    labels, definite, parents = tree[:3]
    heads = set(parents)
    repeatable = {labels[head] for head in heads if head >= 0}
    for leaf, label in enumerate(labels):
        if label in repeatable and leaf not in heads:
            node, holders = parents[leaf], []
            while node > 0:
                if labels[parents[node]] == label and definite[parents[node]] == definite[leaf]:
                    holders.append(node)
                node = parents[node]
            if holders:
                yield leaf, holders
