"""The phrases of a sentence whose nodes are on its tokens, before any marker has an owner.

A *frame* is a rule without its markers. A *site* is a place in a frame where markers may stand.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lexground.statistical.grammar.rules import FILLER_ROLE, ROOT_ROLE, SLOTS, Kind, Rule, RulePart

SILENT = -1
# Sharing out a run of markers takes time in the square of its length.
_LONGEST_RUN = 20


class Placed(NamedTuple):
    """A tree on a sentence, with all that no rule depends on forgotten.

    `places` gives each node's token, or `SILENT`. `markers` has an empty word where a node is,
    and `silent` has an empty label where a token is. `originals` pairs each copy with the node
    that it repeats. `moved` is the node whose phrase stands at one edge, or 0. `bare` says for
    each node whether its label is ever spoken without a marker before it (1) and after it (2).
    """

    parents: tuple[int, ...]
    roles: tuple[str, ...]
    definite: tuple[bool, ...]
    places: tuple[int, ...]
    markers: tuple[str, ...]
    silent: tuple[str, ...]
    originals: tuple[tuple[int, int], ...]
    moved: int
    bare: tuple[int, ...]


class RuleFrame(NamedTuple):
    """A rule without markers, and each role that is a gap with whether it is controlled."""

    rule: Rule
    gaps: tuple[tuple[str, bool], ...]


class Site(NamedTuple):
    """The place before part `at` of a frame. `bare` is what `Placed.bare` says of that side.

    In a sentence's frame, `moved` is the role that its filler has left.
    """

    frame: RuleFrame
    at: int
    bare: bool
    moved: str


class MarkerRun(NamedTuple):
    """The markers between two heads, and the sites there in order, with the phrase of each."""

    markers: tuple[str, ...]
    sites: tuple[Site, ...]
    phrases: tuple[int, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Framed:
    """For each phrase: its node, frame, parent, and place among that one's slots."""

    nodes: tuple[int, ...]
    frames: tuple[RuleFrame, ...]
    parents: tuple[int, ...]
    slots: tuple[int, ...]
    runs: tuple[MarkerRun, ...]


def framed(placed: Placed) -> Framed | None:
    """Return the phrases, or None if they cross or need more than MERGE and MOVE allow."""
    spans = _spans(placed)
    if spans is None or (found := _frames(placed, spans)) is None:
        return None
    frames, members = found
    nodes, parents, slots = [-1], [-1], [0]
    runs: list[MarkerRun] = []
    sites: list[Site] = []
    owners: list[int] = []
    start = 0
    stack = [(0, 0, 0)]
    while stack:
        phrase, at, slot = stack.pop()
        node = nodes[phrase]
        parts = frames[node].rule.parts
        before = at < len(members[node]) and parts[at].kind is Kind.HEAD
        after = at > 0 and parts[at - 1].kind is Kind.HEAD
        bare = (before or after) and bool(placed.bare[node] & (1 if before else 2))
        sites.append(Site(frames[node], at, bare, "" if phrase else placed.roles[placed.moved]))
        owners.append(phrase)
        if at == len(members[node]):
            continue
        stack.append((phrase, at + 1, slot + (parts[at].kind in SLOTS)))
        if before:
            runs.append(
                MarkerRun(placed.markers[start : placed.places[node]], (*sites,), (*owners,))
            )
            start, sites, owners = placed.places[node] + 1, [], []
        else:
            stack.append((len(nodes), 0, 0))
            nodes.append(members[node][at])
            parents.append(phrase)
            slots.append(slot)
    runs.append(MarkerRun(placed.markers[start:], (*sites,), (*owners,)))
    if any(len(run.markers) > _LONGEST_RUN for run in runs):
        return None
    return Framed((*nodes,), tuple(frames[n] for n in nodes), (*parents,), (*slots,), (*runs,))


def at_an_edge(parents: Sequence[int], places: Sequence[int]) -> Iterator[int]:
    """Yield the nodes, bar the root, whose phrases hold the first or the last head."""
    spoken = sorted(place for place in places if place != SILENT)
    for place in spoken[:: max(1, len(spoken) - 1)]:
        node = places.index(place)
        while node:
            yield node
            node = parents[node]


def _spans(placed: Placed) -> list[int] | None:
    """Return where each node's phrase starts among the heads, or None if some phrase is broken."""
    ranks = {place: rank for rank, place in enumerate(sorted(set(placed.places) - {SILENT}))}
    first = [ranks.get(place, len(ranks)) for place in placed.places]
    last = [ranks.get(place, SILENT) for place in placed.places]
    size = [int(place != SILENT) for place in placed.places]
    for node in reversed(range(len(first))):
        if not size[node]:
            first[node] = SILENT
        elif last[node] - first[node] >= size[node]:
            return None
        elif node and node != placed.moved:
            parent = placed.parents[node]
            first[parent] = min(first[parent], first[node])
            last[parent] = max(last[parent], last[node])
            size[parent] += size[node]
    return first if size[0] else None


def _frames(
    placed: Placed, spans: list[int]
) -> tuple[dict[int, RuleFrame], dict[int, list[int]]] | None:
    """Return each node's frame, and the nodes of its spoken parts. The sentence is node -1."""
    if (movement := _movement(placed)) is None:
        return None
    gaps, binding = movement
    parents, roles, places, moved = placed.parents, placed.roles, placed.places, placed.moved
    ranks = {place: rank for rank, place in enumerate(sorted(set(places) - {SILENT}))}
    sentence = [(spans[0], 0, RulePart(Kind.REMNANT if moved else Kind.ROOT, ROOT_ROLE))]
    spoken = {
        -1: sentence + [(spans[moved], moved, RulePart(Kind.FILLER, FILLER_ROLE))] * bool(moved)
    }
    constants: dict[int, list[RulePart]] = {}
    absent: dict[int, list[tuple[str, bool]]] = {}
    for node, parent in enumerate(parents):
        if node and parent not in spoken:
            continue
        if node in gaps:
            absent.setdefault(parent, []).append((roles[node], gaps[node]))
            if node != moved:
                continue
        elif spans[node] == SILENT:
            if node in parents or placed.definite[node]:
                return None
            part = RulePart(Kind.CONSTANT, roles[node], placed.silent[node])
            constants.setdefault(parent, []).append(part)
            continue
        elif node:
            part = binding.get(node) or RulePart(Kind.ARGUMENT, roles[node])
            spoken[parent].append((spans[node], node, part))
        spoken[node] = (
            [(ranks[places[node]], node, RulePart(Kind.HEAD))] if places[node] >= 0 else []
        )
    frames, members = {}, {}
    for node, items in spoken.items():
        items.sort()
        parts = (*(part for _, _, part in items), *sorted(constants.get(node, ())))
        rule = Rule(parts, placed.definite[node], placed.silent[node]) if node >= 0 else Rule(parts)
        frames[node] = RuleFrame(rule, tuple(sorted(absent.get(node, ()))))
        members[node] = [member for _, member, _ in items]
    return frames, members


def _movement(placed: Placed) -> tuple[dict[int, bool], dict[int, RulePart]] | None:
    """Return whether each gap is controlled, and the slots that bind gaps.

    A phrase may hold one controlled gap of its own, and one other at any depth.
    """
    parents, roles = placed.parents, placed.roles
    gaps: dict[int, bool] = {}
    binding: dict[int, RulePart] = {}
    holding: set[int] = set()
    for copy, original in [*placed.originals, *[(placed.moved, -1)] * bool(placed.moved)]:
        holder = parents[copy]
        if copy in gaps:
            return None
        gaps[copy] = original > 0 and parents[original] == parents[holder] and original != holder
        part = RulePart(Kind.CONTROLLED, roles[holder], roles[original])
        if not gaps[copy]:
            path = [holder]
            while parents[path[-1]] != original:
                path.append(parents[path[-1]])
            if not holding.isdisjoint(path) or (placed.moved and placed.moved in path):
                return None
            holding.update(path)
            holder, part = path[-1], RulePart(Kind.RELATIVE, roles[path[-1]])
        if holder in binding or (gaps[copy] and holder == placed.moved):
            return None
        binding[holder] = part
    return gaps, binding
