"""The likeliest derivation of a sentence with a given term, by hill climbing over placements."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from math import inf

from lexground.statistical.grammar.alignment import Pairing
from lexground.statistical.grammar.placement import NOWHERE, Placement, Placer
from lexground.statistical.grammar.rules import Derivation
from lexground.statistical.grammar.scoring import Scorer, with_markers

# A line of many repeated words has too many neighbours to try them all.
_MOST_TRIES = 40
_NOT_YET = Derivation((), (), ())


@dataclass
class Climb:
    """The best placement so far, its derivation, and the node of each phrase.

    Only the `pairings` are tried, and the tokens that are `sure` keep their labels.
    """

    placer: Placer
    pairings: list[Pairing]
    sure: set[int]
    placement: Placement
    derivation: Derivation = _NOT_YET
    nodes: list[int] = field(default_factory=list)

    def improve(self, scorer: Scorer, movers: Container[str]) -> float:
        """Take each change of placement that makes the derivation likelier, and return its cost."""
        words = self.placer.line.tokens
        best, least = None, inf
        tried: set[Placement] = set()
        for placement in self._neighbours(movers):
            if placement not in tried and len(tried) < _MOST_TRIES:
                tried.add(placement)
                if outline := self.placer.outline(placement):
                    cost, found, shares = scorer.best(outline, words, least)
                    if cost < least - 1e-9:
                        best, least, self.placement = (outline, found, shares), cost, placement
        if best:
            self.derivation, self.nodes = with_markers(*best), best[0].nodes
        return least

    def _neighbours(self, movers: Container[str]) -> Iterator[Placement]:
        """Yield the placement, and then changes to whichever placement is the best by then."""
        yield self.placement
        labels = self.placer.line.term.labels
        yield from self.gap_sites(self.placement)
        for _, node, token in self.pairings:
            tokens, moved, gaps = self.placement
            changed = list(tokens)
            if tokens[node] == token:
                if token in self.sure:
                    continue
                changed[node] = NOWHERE
            elif token in tokens:
                holder = tokens.index(token)
                swap = any(p.node == holder and p.token == tokens[node] for p in self.pairings)
                if token in self.sure and labels[holder] != labels[node]:
                    continue
                changed[holder], changed[node] = tokens[node] if swap else NOWHERE, token
            else:
                changed[node] = token
            placement = Placement(tuple(changed), moved if changed[moved] >= 0 else 0, gaps)
            yield placement
            if self.placement is placement:
                yield from self.gap_sites(placement)
        for node, label in enumerate(labels):
            if node and label in movers:
                moved = 0 if self.placement.moved == node else node
                placement = self.placement._replace(moved=moved)
                yield from self.gap_sites(placement) if moved else [placement]

    def gap_sites(self, start: Placement) -> Iterator[Placement]:
        """Yield a placement with each of its gaps in each place."""
        if not start.moved and not self.placer.possible_copies:
            return
        outline = self.placer.outline(start)
        if outline is None:
            return
        for number in outline.gapped():
            for at in range(len(outline.spans[number])):
                base = self.placement if self.placement[:2] == start[:2] else start
                gaps = dict(base.gaps) | {outline.nodes[number]: at}
                yield base._replace(gaps=tuple(sorted(gap for gap in gaps.items() if gap[1])))
