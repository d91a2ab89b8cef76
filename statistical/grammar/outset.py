"""Where the search starts: a first placement and a first derivation for each shape of line.

Nothing here is final, since the sweeps may change it. But they change one line at a time, so what
many lines must agree on has to start out right: which labels move, and whose each marker is.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import product
from math import log

from lexground.statistical.grammar.alignment import Pairing
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.model import Step
from lexground.statistical.grammar.placement import NOWHERE, Outline, Placement, Placer
from lexground.statistical.grammar.rules import HEAD, SLOTS, Derivation, Part, frame_of
from lexground.statistical.grammar.scoring import Run, runs, share, with_markers

# A label that moves stands at an edge in at least this share of its lines.
_MOSTLY = 0.8
# One or two lines in an odd order may be chance.
_FEWEST_DISPLACED = 3
# A token starts out on a node if it speaks some label with this chance.
_LIKELY = 0.4

_Order = tuple[Part, ...]


def first_placement(placer: Placer, pairings: Sequence[Pairing], *, may_move: bool) -> Placement:
    """Take the pairings from the likeliest down, as long as the phrases can be spoken.

    Of two nodes with one label, a token goes to the one whose neighbours are spoken nearer.
    """
    term, copies = placer.line.term, placer.possible_copies
    options: dict[int, list[Pairing]] = defaultdict(list)
    for pairing in pairings:
        options[pairing.token].append(pairing)
    likely = [
        own
        for own in options.values()
        if sum({term.labels[p.node]: p.chance for p in own}.values()) > _LIKELY
    ]
    likely.sort(key=lambda own: -max(own).chance)
    tokens: list[int] = []

    def rank(pairing: Pairing) -> tuple[bool, float, int]:
        near = [term.parents[pairing.node], *placer.children[pairing.node]]
        spoken = [tokens[node] for node in near if node >= 0 and tokens[node] >= 0]
        distance = min((abs(token - pairing.token) for token in spoken), default=len(tokens))
        return pairing.node in copies, -round(pairing.chance, 1), distance

    for careful in (False, True):
        tokens[:] = [NOWHERE] * len(term.labels)
        for own in likely:
            for _, node, token in sorted(own, key=rank) if len(own) > 1 else own:
                if tokens[node] == NOWHERE:
                    tokens[node] = token
                    if not careful or _speakable(placer, tokens, may_move=may_move):
                        break
                    tokens[node] = NOWHERE
        if found := _speakable(placer, tokens, may_move=may_move):
            return found
    return Placement((NOWHERE,) * len(tokens))


def _speakable(placer: Placer, tokens: list[int], *, may_move: bool) -> Placement | None:
    """Return these tokens as a placement, with a leaf at an edge moved if that is needed."""
    leaves = _at_edges(placer, tokens) if may_move else []
    placements = (Placement(tuple(tokens), moved) for moved in (0, *leaves))
    return next(filter(placer.outline, placements), None)


def _at_edges(placer: Placer, tokens: Sequence[int]) -> list[int]:
    spoken = sorted((token, node) for node, token in enumerate(tokens) if token >= 0)
    return [node for _, node in spoken[:1] + spoken[1:][-1:] if node and not placer.children[node]]


def movers(placed: Sequence[tuple[Placer, Placement, list[TrainingLine]]]) -> set[str]:
    """Return the labels that stand at an edge, in an order that labels elsewhere do not take.

    A marker may tell two such orders apart, as it does a question and a passive.
    """
    uses: Counter[str] = Counter()
    at_edge: Counter[tuple[str, bool]] = Counter()
    # By the order of the parent's parts, and by each marker of the line or else none. The order is
    # empty where the leaf can only have moved.
    orders: Counter[tuple[_Order, str]] = Counter()
    edges: dict[tuple[_Order, str], Counter[str]] = defaultdict(Counter)
    for placer, (tokens, moved, _), lines in placed:
        order = _orders(placer, tokens)
        markers = {"", *(w for at, w in enumerate(placer.line.tokens) if at not in tokens)}
        for key in product(order.values(), markers):
            orders[key] += len(lines)
        for line in lines:
            uses.update(z for z, token in zip(line.term.labels, tokens, strict=True) if token >= 0)
        for node in [moved] if moved else _at_edges(placer, tokens):
            labels = Counter(line.term.labels[node] for line in lines)
            for marker in markers:
                edges[order.get(placer.line.term.parents[node], ()), marker].update(labels)
            at_edge.update({(z, tokens[node] == max(tokens)): n for z, n in labels.items()})
    peripheral = {label for (label, _), count in at_edge.items() if count >= _MOSTLY * uses[label]}
    commonest: Counter[object] = Counter()
    for (parts, _), count in orders.items():
        commonest[frame_of(parts)] = max(commonest[frame_of(parts)], count)
    by_order: dict[_Order, Counter[str]] = defaultdict(Counter)
    for (parts, marker), labels in edges.items():
        found = Counter({label: n for label, n in labels.items() if label in peripheral})
        frame = frame_of(parts)
        odd = HEAD in parts and len(frame) > 1 and orders[parts, ""] < commonest[frame]
        if not parts or (odd and found.total() >= _MOSTLY * orders[parts, marker]):
            by_order[parts] |= found
    displaced = sum(by_order.values(), Counter[str]())
    return {z for z, n in displaced.items() if n >= max(_FEWEST_DISPLACED, (1 - _MOSTLY) * uses[z])}


def _orders(placer: Placer, tokens: tuple[int, ...]) -> dict[int, _Order]:
    """Return the order of each node's head and slots, if the phrases need no MOVE."""
    outline = placer.outline(Placement(tokens))
    phrases = zip(outline.nodes, outline.derivation.phrases, strict=True) if outline else ()
    return {
        node: tuple(part for part in phrase.parts if part.kind in SLOTS or part == HEAD)
        for node, phrase in phrases
    }


def with_mover(placer: Placer, placement: Placement, labels: Container[str]) -> Placement:
    """Return a placement in which a leaf at an edge has moved, if its label is one of these."""
    for node in _at_edges(placer, placement.tokens):
        if placer.line.term.labels[node] in labels and placer.outline(
            moved := placement._replace(moved=node)
        ):
            return moved
    return placement


class Company:
    """How often each marker is at hand at each kind of junction, whoever may own it.

    A marker starts with the junction that it accompanies most faithfully. A gap is not heard, so
    only the phrases without one show where its slot is.
    """

    def __init__(self, outlines: Iterable[tuple[Outline, Sequence[str]]]) -> None:
        self._seen: Counter[object] = Counter()
        for outline, words in outlines:
            gapped = outline.gapped()
            for markers, junctions in runs(outline, words)[0]:
                for junction in junctions:
                    if junction.number not in gapped:
                        place, step = _kind(junction.step)
                        self._seen[place] += 1
                        for kind in (step, (step, junction.step.stage.head.category)):
                            self._seen.update([kind, *((kind, marker) for marker in set(markers))])

    def derivation(self, outline: Outline, words: Sequence[str]) -> tuple[float, Derivation]:
        """Return an outline's best derivation by this measure, after its cost."""
        found = runs(outline, words)[0]
        costs, shares = zip(*map(self._shared, found), strict=True)
        return sum(costs), with_markers(outline, found, list(shares))

    def _shared(self, run: Run) -> tuple[float, list[int]]:
        markers, junctions = run
        highest = min(junction.number for junction in junctions)
        # Where two phrases have an equal claim, the higher one wins.
        handicaps = {junction.step: 0.1 * (junction.number > highest) for junction in junctions}

        def cost(at: Step, piece: tuple[Part, ...]) -> float:
            place, step = _kind(at)
            narrow = step, at.stage.head.category
            total = -log((self._seen[step] + 0.1) / (self._seen[place] + 1))
            for marker in piece:
                rate = (self._seen[step, marker] + 0.1) / (self._seen[step] + 1)
                others = max(self._seen[narrow, marker] - 1, 0)
                total += handicaps[at] - log((others + 2 * rate) / (self._seen[narrow] + 1))
            return total

        return share(markers, [junction.step for junction in junctions], cost)


def _kind(step: Step) -> tuple[object, object]:
    """Return where in its frame a step is, without and with what comes next."""
    head, *stage = step.stage
    place = (head.definite, *stage)
    return place, (place, step.symbol)
