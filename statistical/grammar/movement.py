"""Finding the labels that move to an edge of the sentence, such as question words."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from lexground.runtime.deadline import Deadline
from lexground.statistical.grammar.frames import Framed
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.placement import Placement


def moving_labels(
    placed: Sequence[tuple[TrainingLine, Placement, Framed | None]], deadline: Deadline
) -> set[str]:
    """Return the labels that only ever stand at one edge, in an order that no other label takes.

    Each line comes with the phrases that it has if nothing has moved.
    """
    inner: tuple[set[str], set[str]] = set(), set()
    labels = set()
    for line, (places, _), _ in deadline.checking(placed):
        spoken = sorted((at, z) for at, z in zip(places, line.tree.labels, strict=True) if at >= 0)
        order = [label for _, label in spoken]
        labels.update(order)
        inner[0].update(order[1:])
        inner[1].update(order[:-1])
    at_edges = labels - (inner[0] & inner[1])
    doubtful = defaultdict(list)
    plain = {phrases for line, _, phrases in placed if at_edges.isdisjoint(line.tree.labels[1:])}
    usual = {frame.rule for phrases in plain if phrases for frame in phrases.frames}
    for line, _, phrases in deadline.checking(placed):
        if phrases and phrases not in plain:
            edges = {
                parent: line.tree.labels[node]
                for node, parent in zip(phrases.nodes, phrases.parents, strict=True)
                if parent > 0 and line.tree.labels[node] in at_edges
            }
            for number, (rule, _) in enumerate(phrases.frames):
                if number in edges:
                    doubtful[rule].append(edges[number])
                else:
                    usual.add(rule)
    orders = {rule.parts for rule in usual}
    roles = {frozenset(parts) for parts in orders}
    displaced = Counter(
        label
        for rule, found in doubtful.items()
        if rule.parts not in orders and frozenset(rule.parts) in roles
        for label in found
    )
    # One line may be chance.
    return {label for label, lines in displaced.items() if lines > 1}
