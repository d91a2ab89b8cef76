"""Whether the order of the data ever matters, decided on a closed graph.

Any reordering is a series of swaps of neighbours. So order never matters iff, from every node,
two data in either order lead to nodes that no further text tells apart. Moore's (1956) refinement
of partitions finds those that some text does tell apart, and how long it must be.
"""

from collections.abc import Hashable

import numpy as np

from lexground.verification.crosscheck.every_text.graph import ProductGraph
from lexground.verification.crosscheck.failure import Failure


def wrong_order(graph: ProductGraph) -> Failure | None:
    """Return a shortest text whose last belief depends on its order, if there is one.

    The graph must have its contradictions.
    """
    edges, numbers = np.array(graph.edges), dict[Hashable, int]()
    beliefs = (graph.machine.value(q).maps for q, _ in graph.nodes)
    # Nodes are in one block of `blocks[k]` if no text of up to k data tells them apart.
    blocks = [np.array([numbers.setdefault(maps, len(numbers)) for maps in beliefs])]
    while True:
        graph.machine.tick()
        signatures = np.column_stack([blocks[-1], blocks[-1][edges]])
        finer = np.unique(signatures, axis=0, return_inverse=True)[1].ravel()
        if finer.max() == blocks[-1].max():
            break
        blocks.append(finer)

    best: tuple[int, int, int] | None = None
    for n, depth in enumerate(graph.depths):
        graph.machine.tick()
        if best and depth >= best[0]:
            break
        two = edges[edges[n]]
        if (blocks[-1][two] != blocks[-1][two.T]).any():
            k = next(k for k, block in enumerate(blocks) if (block[two] != block[two.T]).any())
            best = min(best or (depth + k, n, k), (depth + k, n, k))
    if best:
        _, n, k = best
        two = edges[edges[n]]
        a, b = np.argwhere(blocks[k][two] != blocks[k][two.T])[0]
        first, second, suffix = two[a, b], two[b, a], []
        for block in reversed(blocks[:k]):
            suffix.append(int((block[edges[first]] != block[edges[second]]).argmax()))
            first, second = edges[first, suffix[-1]], edges[second, suffix[-1]]
        text, other = (
            graph.machine.text([*graph.path(n), *(graph.letters[k] for k in (*pair, *suffix))])
            for pair in ((a, b), (b, a))
        )
        reason = "ends with different beliefs, though the data are the same"
        return Failure("order-independent", reason, text, minimal=True, other=other)
    return None
