"""A tree as a list of nodes, and as lines of text."""

from collections.abc import Sequence
from typing import NamedTuple


class Node(NamedTuple):
    """A node of a tree, with a remark beside it. The root's depth is 0."""

    depth: int
    label: str
    remark: str = ""


def outline(nodes: Sequence[Node]) -> list[str]:
    """Return a line for each node. The nodes come in preorder.

    >>> print(*outline([Node(0, "a"), Node(1, "b"), Node(2, "c"), Node(1, "d", "last")]), sep="\\n")
    a
    ├─ b
    │  └─ c
    └─ d:  last
    """
    lines = []
    # Going backwards, these are the depths at which a sibling is still to come.
    continuing: set[int] = set()
    for depth, label, remark in reversed(nodes):
        margin = ["│  " if above in continuing else "   " for above in range(1, depth)]
        if depth:
            margin.append("├─ " if depth in continuing else "└─ ")
        lines.append("".join(margin) + (f"{label}:  {remark}" if remark else label))
        continuing = {above for above in continuing if above < depth} | {depth}
    return lines[::-1]
