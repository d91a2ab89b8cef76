"""The best derivation of an outline: each run of markers, shared among the phrases that meet there.

The model forgets the markers at each head and slot, so runs are independent, and this is exact.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import inf, log
from typing import NamedTuple

from lexground.statistical.grammar.model import MARKER, DerivationModel, Step, cost_of, steps
from lexground.statistical.grammar.placement import Outline
from lexground.statistical.grammar.rules import Attachment, Derivation, Kind, Part, Phrase, frame_of

# A longer run of markers is not shared, but goes to one phrase whole.
_LONGEST_SHARED_RUN = 12


class Junction(NamedTuple):
    """A place for markers: before part `at` of phrase `number`, where `step` would come next."""

    order: tuple[int, int, int]
    number: int
    at: int
    step: Step


Run = tuple[tuple[Part, ...], list[Junction]]


def runs(outline: Outline, words: Sequence[str]) -> tuple[list[Run], list[Step]]:
    """Return the markers between each two heads with their junctions, and the steps at no junction.

    A silent head has markers only between its slots.
    """
    junctions: dict[int, list[Junction]] = defaultdict(list)
    openers, closed = [], []
    for number, (phrase, spans) in enumerate(
        zip(outline.derivation.phrases, outline.spans, strict=True)
    ):
        spoken = {at: span for at, span in enumerate(spans) if span}
        first, last = min(spoken, default=0), max(spoken, default=0)
        for step in steps(phrase):
            at = step.at if step.stage.right else step.at + 1
            if number and not phrase.word and not first < at <= last:
                closed.append(step)
            elif at > first:
                order = (1, 0, at) if at <= last else (0, -number, at)
                junctions[(spoken.get(at - 1) or spoken[at - 2])[1] + 1].append(
                    Junction(order, number, at, step)
                )
            else:
                end = spoken[first][0] if spoken else len(words)
                openers.append((end, Junction((2, number, at), number, at, step)))
    starts = sorted({0, *junctions})
    ends = [start - 1 for start in starts[1:]] + [len(words)]
    start_of = dict(zip(ends, starts, strict=True))
    for end, junction in openers:
        junctions[start_of[end]].append(junction)
    return [
        (tuple(Part(Kind.MARKER, w.casefold()) for w in words[start:end]), sorted(junctions[start]))
        for end, start in start_of.items()
    ], closed


def with_markers(outline: Outline, found: list[Run], shares: list[list[int]]) -> Derivation:
    """Return the derivation in which each junction has its share of its run."""
    phrases = list(outline.derivation.phrases)
    taken = []
    for (markers, junctions), sizes in zip(found, shares, strict=True):
        start = 0
        for junction, size in zip(junctions, sizes, strict=True):
            if size:
                taken.append((junction.number, junction.at, markers[start : start + size]))
            start += size
    for number, at, markers in sorted(taken, reverse=True):
        head, word, parts, scope = phrases[number]
        phrases[number] = Phrase(head, word, (*parts[:at], *markers, *parts[at:]), scope)
    return outline.derivation._replace(phrases=tuple(phrases))


def share(
    markers: tuple[Part, ...], at: Sequence[Step], piece: Callable[[Step, tuple[Part, ...]], float]
) -> tuple[float, list[int]]:
    """Return the cheapest way to cut a run into a piece for each junction."""
    size = len(markers)
    if not size:
        return sum(piece(step, ()) for step in at), [0] * len(at)
    cuts = range(size + 1) if size <= _LONGEST_SHARED_RUN else (0, size)
    best: dict[int, tuple[float, list[int]]] = {0: (0.0, [])}
    for left, step in enumerate(at, 1 - len(at)):
        best = {
            end: min(
                (cost + piece(step, markers[start:end]), [*sizes, end - start])
                for start, (cost, sizes) in best.items()
                if start <= end
            )
            for end in (cuts if left else (size,))
        }
    return best[size]


class Scorer:
    """The least cost of an outline. It remembers costs, so the model must not change meanwhile."""

    def __init__(self, model: DerivationModel) -> None:
        self._model = model
        self._costs: dict[object, float] = {}
        self._shared: dict[object, tuple[float, list[int]]] = {}
        self._next: dict[object, float] = {}

    def best(
        self, outline: Outline, words: Sequence[str], bound: float = inf
    ) -> tuple[float, list[Run], list[list[int]]]:
        """Return the cost, the runs and their shares. It stops once the cost passes `bound`."""
        total = sum(map(self._link, outline.derivation.links()))
        total += sum(map(self._head, outline.derivation.phrases))
        found, closed = runs(outline, words)
        total += sum(self._model.symbol.cost(step[:2], step.symbol) for step in closed)
        shares = []
        for markers, junctions in found:
            if total >= bound:
                break
            key = markers, tuple(junction.step for junction in junctions)
            if (known := self._shared.get(key)) is None:
                known = self._shared[key] = share(*key, self._piece)
            total += known[0]
            shares.append(known[1])
        return total, found, shares

    def _link(self, link: Attachment) -> float:
        if (cost := self._costs.get(link)) is None:
            cost = self._costs[link] = cost_of(self._model.link_events(link))
        return cost

    def _head(self, phrase: Phrase) -> float:
        if (cost := self._costs.get(phrase)) is None:
            head, word, parts, scope = phrase
            cost = cost_of(self._model.head_events(head, frame_of(parts), word, scope))
            self._costs[phrase] = cost
        return cost

    def _piece(self, step: Step, markers: tuple[Part, ...]) -> float:
        stage, last, symbol, _ = step
        model, total = self._model, 0.0
        for marker in markers if stage.right else reversed(markers):
            if (cost := self._next.get(key := (stage, last, marker))) is None:
                situation = stage, last
                cost = self._next[key] = -log(
                    model.symbol.chance(situation, MARKER)
                    * model.marker.chance(situation, marker.name)
                )
            total += cost
            last = marker
        if (cost := self._next.get((stage, last, symbol))) is None:
            cost = self._next[stage, last, symbol] = model.symbol.cost((stage, last), symbol)
        return total + cost
