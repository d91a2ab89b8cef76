"""The notations of COGS and SLOG: conjunctions over variables, and the copies in brackets."""

import re
from collections.abc import Container
from typing import NamedTuple

from lexground.formal.sequences import normalise
from lexground.formal.terms import (
    DEFINITE,
    PLACEHOLDER,
    Edge,
    Term,
    is_named,
    repeated_arguments,
    repeated_heads,
)
from lexground.runtime.errors import InputError

# The two roles under which brackets repeat a node: a control verb's complement repeats its
# subject, and a relative clause the noun that it modifies.
_CONTROLLED = "xcomp"
_RELATIVE = "nmod"
# Writing out shared nodes can double a term at each level. Past this size a copy is one node.
_MOST_NODES_WRITTEN = 10_000

_LAMBDA = re.compile(r"\s*LAMBDA\s+(\w+)\s*\.")
_CONJUNCT = re.compile(r"\s*+(\*?)([^(),;]++)\(([^(),;]++)(?:,([^(),;]++))?\)\s*+(?:;|AND\b|\Z)")
_PREDICATE = re.compile(r"[^\s.]++(?:\s*+\.\s*+[^\s.]++)*+")
_VARIABLE = re.compile(r"(x_)?\d+")


class Conjunction(NamedTuple):
    """What a form with variables says. A variable that no predicate names has an empty label."""

    labels: list[str]
    definite: list[bool]
    edges: list[Edge]

    def sememes(self) -> list[str]:
        bag = []
        for label, marked in zip(self.labels, self.definite, strict=True):
            if marked:
                bag.append(DEFINITE)
            if label:
                bag.append(label)
        return bag + [role for _, _, role in self.edges]

    def term(self) -> Term:
        """Return the term, without the bare variables. It may be in several pieces.

        A node with two heads is repeated whole, except within itself, where its label stands
        for it.
        """
        leaving: list[list[Edge]] = [[] for _ in self.labels]
        for edge in self.edges:
            if self.labels[edge.head] and self.labels[edge.dependent]:
                leaving[edge.head].append(edge)
        dependents = {edge.dependent for edges in leaving for edge in edges}
        rows: list[tuple[str, bool, int, str]] = []
        first: dict[int, int] = {}
        copies = []
        for root in sorted(range(len(self.labels)), key=dependents.__contains__):
            stack: list[tuple[int, int, str, tuple[int, ...]]] = []
            if self.labels[root] and root not in first:
                stack.append((root, -1, "", ()))
            while stack:
                node, parent, role, above = stack.pop()
                at = len(rows)
                rows.append((self.labels[node], self.definite[node], parent, role))
                if first.setdefault(node, at) != at:
                    copies.append((at, first[node]))
                    if node in above or at > _MOST_NODES_WRITTEN:
                        continue
                above += (node,)
                stack += [(e.dependent, at, e.role, above) for e in reversed(leaving[node])]
        return Term(*zip(*rows, strict=True))._replace(copies=tuple(copies))


def read_conjunction(form: str) -> Conjunction:
    """Read a form of COGS with variables: original or ReCOGS, with or without LAMBDA.

    Each entity, event and name is one node, however often the form mentions it.

    >>> read_conjunction("* cat ( x _ 1 ) ; see . agent ( x _ 2 , x _ 1 ) AND "
    ...                  "see . theme ( x _ 2 , Emma )").sememes()
    ['*', 'cat', 'see', 'Emma', 'agent', 'theme']
    """
    bound, conjuncts = _conjuncts(normalise(form))
    definite: dict[tuple[str, str], bool] = {}
    links = []
    for star, name, first, second in conjuncts:
        predicate, _, role = name.partition(".") if second else (name, "", "")
        if second and (not role or predicate == "nmod"):
            predicate, role = "", name
        if predicate:
            definite[first, predicate] = definite.get((first, predicate), False) or bool(star)
        if second:
            links.append((first, second, role))
    found = Conjunction([predicate for _, predicate in definite], list(definite.values()), [])
    nodes = {variable: node for node, (variable, _) in enumerate(definite)}
    for argument in (argument for link in links for argument in link[:2]):
        if nodes.setdefault(argument, len(found.labels)) == len(found.labels):
            found.labels.append(
                "" if argument in bound or _VARIABLE.fullmatch(argument) else argument
            )
            found.definite.append(False)
    found.edges.extend(Edge(nodes[head], nodes[to], role) for head, to, role in links)
    return found


def _conjuncts(form: str) -> tuple[set[str], list[list[str]]]:
    """Return the bound variables, and each conjunct's star, name and two arguments, unspaced."""
    bound, conjuncts, at = set(), [], 0
    while binder := _LAMBDA.match(form, at):
        bound.add(binder[1])
        at = binder.end()
    while at < len(form):
        conjunct = _CONJUNCT.match(form, at)
        if not conjunct or not _PREDICATE.fullmatch(conjunct[2].strip()):
            raise InputError(f"no predicate with one or two arguments at character {at + 1}")
        conjuncts.append([part.replace(" ", "") for part in conjunct.groups("")])
        at = conjunct.end()
    return bound, conjuncts


def with_copies(tree: Term, verbs: Container[str] = ()) -> Term:
    """Mark the copies of a term in brackets. A complement or a relative clause has one.

    `verbs` are the labels whose unnamed complements are controlled.
    """
    labels, _, parents, roles, _ = tree
    if len(set(labels)) == len(labels):
        return tree
    originals: dict[int, int] = {}
    served = set()
    if verbs or _CONTROLLED in roles:
        for copy, original in repeated_arguments(tree):
            role, verb = roles[parents[copy]], labels[parents[original]]
            controlled = role == _CONTROLLED or (not is_named(role) and verb in verbs)
            if controlled and parents[copy] not in served and labels[copy] != PLACEHOLDER:
                served.add(parents[copy])
                originals[copy] = original
    if _RELATIVE in roles:
        for copy, holders in repeated_heads(tree):
            clauses = [node for node in holders if roles[node] == _RELATIVE and node not in served]
            if clauses and copy not in originals:
                served.add(clauses[0])
                originals[copy] = parents[clauses[0]]
    return tree._replace(copies=tuple(originals.items()))
