"""Whether asking a learner for its belief can change what it believes later.

The graph follows a learner that is asked only at the end of its text. If `belief()` writes to the
learner, say to a cache, a twin that is also asked at any other moments must believe the same.
"""

from lexground.verification.crosscheck.every_text.graph import NO_EDGE, ProductGraph
from lexground.verification.crosscheck.every_text.machine import ASK, traced_back
from lexground.verification.crosscheck.failure import STATE, Failure


def wrong_when_asked(graph: ProductGraph) -> Failure | None:
    """Return a text after which the belief depends on earlier asking. The graph must be closed."""
    machine = graph.machine
    if not machine.asking_changes():
        return None
    # Each pair has a node of the graph and the twin's state.
    pairs, reached_by, seen = [(0, 0)], [(0, 0)], {(0, 0)}
    for place, (n, twin) in enumerate(pairs):
        graph.require_room(len(pairs))
        if machine.value(twin) != machine.value(graph.nodes[n][0]):
            reason = "believes something else if it was asked for its belief before"
            return Failure(STATE, reason, machine.text(traced_back(reached_by, place)), False)
        for d, following in [(ASK, n), *zip(graph.letters, graph.edges[n], strict=True)]:
            if following != NO_EDGE and (pair := (following, machine.after(twin, d))) not in seen:
                seen.add(pair)
                pairs.append(pair)
                reached_by.append((place, d))
    return None
