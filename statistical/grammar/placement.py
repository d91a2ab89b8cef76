"""Putting the nodes of a tree on the tokens of its sentence.

A node is on a token whose word speaks its label. Where a label has more nodes than tokens, the
others are copies, if they repeat a node that could bind them, and else they are silent.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, combinations, islice, permutations, product
from typing import NamedTuple

from lexground.formal.terms import Term, repeated_arguments, repeated_heads
from lexground.statistical.grammar.frames import SILENT
from lexground.statistical.grammar.grounding import UNTOLD, WordLinks

# A line is not placed if it has more ways than this to match its repeated words.
MOST_TRIES = 200
# The tokens, from 0, that may speak each label.
Suppliers = Mapping[str, Sequence[int]]


class Placement(NamedTuple):
    """Each node's token, or `SILENT`; and each copy with the node that it repeats."""

    places: tuple[int, ...]
    originals: tuple[tuple[int, int], ...]

    def tokens(self, tree: Term) -> list[int]:
        """Return each node's token, where a copy and its parts are on those of the original."""
        tokens, originals, below = list(self.places), dict(self.originals), tree.children()
        for node in range(len(tokens)):
            source = node
            while source in originals:
                source = originals[source]
            tokens[node] = tokens[source]
            if source != node:
                parts = {tree.roles[part]: part for part in below[source]}
                originals |= {part: parts[tree.roles[part]] for part in below[node]}
        return tokens


def suppliers(tokens: Sequence[str], labels: Sequence[str], links: WordLinks) -> Suppliers:
    """Return the tokens that may speak each label. The strongest links choose first."""
    offers = [
        (strength, place, label)
        for place, word in enumerate(tokens)
        if word in links
        for label, strength in links[word].items()
        if label in labels
    ]
    offers.sort(reverse=True)
    found: dict[str, list[int]] = {}
    # The strength at which each token and each label was last taken. Equal links all stay.
    taken: dict[int | str, float] = {}
    for strength, place, label in offers:
        if taken.get(place, strength) != strength:
            continue
        if label not in found:
            found[label] = [place]
        elif taken[label] == strength or (
            strength > UNTOLD and len(found[label]) < labels.count(label)
        ):
            found[label].insert(0, place)
        else:
            continue
        taken[place] = taken[label] = strength
    return found


def placements(tree: Term, supply: Suppliers) -> Iterator[Placement | None]:
    """Yield each way to place a tree, and None for each try that fails, so all are counted."""
    labels = tree.labels
    if len(set(labels)) == len(labels):
        places = [supply[label][0] if label in supply else SILENT for label in labels]
        if len(set(places) - {SILENT}) == sum(map(len, supply.values())):
            yield Placement((*places,), ())
            return
    nodes = defaultdict(list)
    for node, label in enumerate(labels):
        if label in supply:
            nodes[label].append(node)
    # A token that several labels claim is, at a guess, the only one of each.
    claims = Counter(place for places in supply.values() for place in places)
    surplus = {z: len(nodes[z]) - max(1, sum(claims[at] == 1 for at in supply[z])) for z in nodes}
    for originals, copied in _copies(tree, surplus):
        # Labels with the same suppliers share them out.
        spoken: dict[tuple[int, ...], list[int]] = defaultdict(list)
        for label in nodes:
            spoken[tuple(supply[label])] += [node for node in nodes[label] if node not in copied]
        for matching in _matchings([(own, tokens) for tokens, own in spoken.items()]):
            on_tokens = tuple(matching.get(node, SILENT) for node in range(len(labels)))
            distinct = len(set(matching.values())) == len(matching)
            yield Placement(on_tokens, originals) if distinct else None


def _matchings(groups: list[tuple[list[int], Sequence[int]]]) -> Iterator[dict[int, int]]:
    """Yield, lazily, each way to pair as many as possible of each group's nodes and tokens."""
    fixed = {nodes[0]: places[0] for nodes, places in groups if len(nodes) == len(places) == 1}
    choices = [group for group in groups if not len(group[0]) == len(group[1]) == 1]

    def extend(at: int, matching: dict[int, int]) -> Iterator[dict[int, int]]:
        if at == len(choices):
            yield matching
            return
        nodes, places = choices[at]
        for chosen in combinations(nodes, size := min(len(nodes), len(places))):
            for order in permutations(places, size):
                yield from extend(at + 1, matching | dict(zip(chosen, order, strict=True)))

    return extend(0, fixed)


def _copies(
    tree: Term, surplus: Mapping[str, int]
) -> Iterator[tuple[tuple[tuple[int, int], ...], set[int]]]:
    """Yield each choice of copies that takes up the surplus nodes, with all nodes within them."""
    labels, parents = tree.labels, tree.parents
    if max(surplus.values(), default=0) <= 0:
        yield (), set()
        return
    sources = {leaf: parents[holders[0]] for leaf, holders in repeated_heads(tree)}
    sources.update(repeated_arguments(tree, abridged=True))
    left, sure, copied = dict(surplus), [], set()
    optional = defaultdict(list)
    for node, label in enumerate(labels):
        if parents[node] in copied:
            copied.add(node)
        elif node in sources and left.get(label, 0) > 0:
            if node not in parents:
                optional[label].append(node)
                continue
            sure.append(node)
            copied.add(node)
        else:
            continue
        left[label] = left.get(label, 0) - 1
    ways = (combinations(nodes, max(0, min(left[z], len(nodes)))) for z, nodes in optional.items())
    for choice in product(*(islice(way, MOST_TRIES + 1) for way in ways)):
        chosen = sorted(chain(sure, *choice))
        yield tuple((node, sources[node]) for node in chosen), copied.union(chosen)
