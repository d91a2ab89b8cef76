"""From a corpus of terms to a grammar: ground the labels, place the nodes, learn the rules."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from math import log2
from typing import NamedTuple

from lexground.formal.sequences import Sequences
from lexground.runtime.deadline import Deadline
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.frames import SILENT, Framed, Placed, at_an_edge, framed
from lexground.statistical.grammar.grounding import NEARLY_ALWAYS, WordLinks, ground
from lexground.statistical.grammar.learning import Example, learn
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.markers import Owners
from lexground.statistical.grammar.mismatches import MatchedLines, match
from lexground.statistical.grammar.movement import moving_labels
from lexground.statistical.grammar.placement import (
    MOST_TRIES,
    Placement,
    placements,
)
from lexground.statistical.grammar.rules import Rule

# Rival maps are compared for the commonest labels, on a sample of lines with and without each.
_LABELS_COMPARED = 4
_LINES_COMPARED = 120
# What an unseen rule counts as, if its frame has been seen. Otherwise it counts as the square.
_UNSEEN = 0.01


class _Option(NamedTuple):
    placement: Placement
    phrases: Framed


def induce(lines: Sequence[TrainingLine], deadline: Deadline) -> "Induction":
    """Place the lines under the map that gives the shortest grammar. May raise `Undecided`."""
    links, unsettled = _best_map(lines, deadline)
    matched = match(lines, links, deadline)
    wrong = matched.surely_wrong
    if 0 < len(wrong) < len(lines):
        # Wrong lines can outvote the few that show a rare word, so ground again without them.
        lines = [line for line in lines if line.number not in wrong]
        links, unsettled = _best_map(lines, deadline)
        matched = match(lines, links, deadline)
    induction = Induction(matched, deadline)
    induction.set_aside |= wrong
    for line in lines if unsettled else ():
        if not unsettled.isdisjoint(line.tree.labels):
            induction.attested.pop(line.number, None)
    return induction


def _best_map(lines: Sequence[TrainingLine], deadline: Deadline) -> tuple[WordLinks, set[str]]:
    """Return the links that give the shortest grammar, and the labels that others fit as well."""
    sentences = Sequences.of(deadline.checking(line.tokens for line in lines))
    labels = Sequences.of(deadline.checking(line.tree.labels for line in lines))
    trees = (line.tree for line in deadline.checking(lines))
    heads = {tree.labels[node] for tree in trees for node in tree.parents[1:]}
    grounding = ground(sentences, labels, heads, deadline)
    unsettled = set(grounding.rivals)
    for label, rivals in islice(grounding.rivals.items(), _LABELS_COMPARED):
        having = [line for line in deadline.checking(lines) if label in line.tree.labels]
        sample = list({line.number: line for line in _spread(having) + _spread(lines)}.values())
        choices = [grounding.choosing(label, words) for words in rivals]
        tried = (match(sample, choice.links, deadline) for choice in choices)
        lengths = [Induction(matched, deadline).length() for matched in tried]
        grounding = choices[lengths.index(min(lengths))]
        if lengths.count(min(lengths)) == 1:
            unsettled.remove(label)
    return grounding.links, unsettled


def _spread(lines: Sequence[TrainingLine]) -> list[TrainingLine]:
    return list(lines[:: 1 + len(lines) // _LINES_COMPARED])


class Induction:
    """Lines placed under one map. Those with one placement teach the rules that place the rest.

    `attested` has the placement of each line that no other placement explains as well, and whose
    rules the lines with one placement show. `set_aside` has the reason for each line with none.
    """

    def __init__(self, matched: MatchedLines, deadline: Deadline) -> None:
        lines, links, supplies, wrong, _ = matched
        self.attested: dict[int, Placement] = {}
        self._lines, self._links, self._deadline = lines, links, deadline
        self._framed = cache(framed)
        self._citations: Counter[tuple[str, str]] = Counter()
        self._examples: list[Example] = []
        # By how many the controllers that are repeated without their modifiers outnumber the whole.
        self._abridged = 0
        timely = deadline.checking
        self.set_aside = dict(wrong)
        tries = []
        for line, supply in timely(zip(lines, supplies, strict=True)):
            if line.number in self.set_aside:
                continue
            if len(line.tokens) == len(line.tree.labels) == 1 and not line.tree.definite[0]:
                self._citations[line.tokens[0], line.tree.labels[0]] += 1
            else:
                tries.append((line, list(islice(placements(line.tree, supply), MOST_TRIES + 1))))
        single = [(line, ways[0]) for line, ways in tries if len(ways) == 1 and ways[0]]
        self._bare = _bare_sides(timely(single))
        unmoved = [(line, way, self._frame(line, way, 0)) for line, way in timely(single)]
        self._moving = moving_labels(unmoved, deadline)
        several = self._accept_the_plain(tries, {line.number: found for line, _, found in unmoved})
        frequency = Counter(example.phrases for example in self._examples)
        self._owners = Owners(frequency, deadline)
        self._choose(several, frequency)

    def _accept_the_plain(
        self,
        tries: list[tuple[TrainingLine, list[Placement | None]]],
        in_place: dict[int, Framed | None],
    ) -> list[tuple[TrainingLine, list[_Option]]]:
        """Accept the lines that have one placement, and return the options of the others."""
        several = []
        for line, ways in self._deadline.checking(tries):
            phrases = in_place.get(line.number)
            if phrases and ways[0] and self._moving.isdisjoint(line.tree.labels):
                options = [_Option(ways[0], phrases)]
            elif len(ways) > MOST_TRIES:
                self.set_aside[line.number] = "its repeated words can be placed in too many ways"
                continue
            else:
                options = self._options(line, [way for way in ways if way])
                if not options and (options := self._with_a_word_as_marker(line, ways)):
                    several.append((line, options))
                    continue
            if not options:
                self.set_aside[line.number] = "its phrases cross, or are wholly silent"
            elif len(ways) == 1:
                self._accept(line, options[0], attested=True)
            else:
                several.append((line, options))
        return several

    def counts(self) -> Counts:
        """Return the grammar of the lines that are placed."""
        abridged = self._abridged > 0
        return learn(
            self._examples, self._citations, self._owners, self._deadline, abridged=abridged
        )

    def length(self) -> int:
        """Return the symbols that it takes to write the rules, the words, and the other lines."""
        counts = self.counts()
        entries = {(word, label) for word, label, _ in counts.uses}
        rest = sum(len(line.tokens) for line in self._lines if line.number in self.set_aside)
        rules = sum(1 + len(rule.parts) for rule in counts.rules)
        return rules + 2 * (len(entries) + len(counts.free_markers)) + rest

    def _frame(self, line: TrainingLine, placement: Placement, moved: int) -> Framed | None:
        (labels, definite, parents, roles), (places, originals) = line.tree[:4], placement
        markers = list(line.tokens)
        silent = [""] * len(labels)
        for node, place in enumerate(places):
            if place != SILENT:
                markers[place] = ""
            elif all(node != copy for copy, _ in originals):
                silent[node] = labels[node]
        bare = tuple([self._bare.get(label, 0) for label in labels])
        placed = Placed(
            parents, roles, definite, places, (*markers,), (*silent,), originals, moved, bare
        )
        return self._framed(placed)

    def _options(self, line: TrainingLine, ways: list[Placement]) -> list[_Option]:
        """Return the placements that give whole phrases, if need be with one moved to an edge."""
        labels = line.tree.labels
        moved = next((node for node, z in enumerate(labels) if node and z in self._moving), 0)
        attempts: list[Iterable[tuple[Placement, int]]] = [
            ((way, moved) for way in ways if moved in at_an_edge(line.tree.parents, way.places)),
            ((way, 0) for way in ways),
            ((way, node) for way in ways for node in at_an_edge(line.tree.parents, way.places)),
        ]
        for attempt in attempts[not moved :]:
            options = (
                _Option(way, phrases)
                for way, node in self._deadline.checking(attempt)
                if (phrases := self._frame(line, way, node))
            )
            if found := list(options):
                return found
        return []

    def _with_a_word_as_marker(
        self, line: TrainingLine, ways: list[Placement | None]
    ) -> list[_Option]:
        """Return the options once one doubtful link is undone, the weakest that helps."""
        links = {
            (self._links[line.tokens[place]][label], place)
            for way in ways
            for place, label in zip(way.places if way else (), line.tree.labels, strict=False)
            if place != SILENT
        }
        for _, dropped in sorted(link for link in links if link[0] < NEARLY_ALWAYS):
            fewer = [
                way._replace(places=tuple(SILENT if at == dropped else at for at in way.places))
                for way in ways
                if way
            ]
            if options := self._options(line, list(dict.fromkeys(fewer))):
                return options
        return []

    def _accept(self, line: TrainingLine, option: _Option, *, attested: bool) -> None:
        tokens = (*line.tokens, "")
        words = tuple([tokens[place] for place in option.placement.places])
        self._examples.append(Example(*line, words, option.phrases))
        parents = line.tree.parents
        for copy, original in option.placement.originals:
            if parents[original] == parents[parents[copy]] and original in parents:
                self._abridged += -1 if copy in parents else 1
        if attested:
            self.attested[line.number] = option.placement

    def _choose(
        self, several: list[tuple[TrainingLine, list[_Option]]], frequency: Counter[Framed]
    ) -> None:
        """Give each line the placement whose rules are commonest."""
        rules: Counter[tuple[Rule, object]] = Counter()
        for phrases, count in self._deadline.checking(frequency.items() if several else ()):
            for rule, frame in zip(self._owners.rules(phrases), phrases.frames, strict=True):
                rules[rule, frame.gaps] += count
        frames = {frame for phrases in frequency for frame in phrases.frames}
        scores: dict[Framed, tuple[float, bool]] = {}
        for line, options in self._deadline.checking(several):
            for _, phrases in options:
                if phrases not in scores:
                    seen = [
                        rules[rule, frame.gaps] or _UNSEEN ** (1 + (frame not in frames))
                        for rule, frame in zip(
                            self._owners.rules(phrases), phrases.frames, strict=True
                        )
                    ]
                    scores[phrases] = round(sum(map(log2, seen)), 6), min(seen) >= 1
            best = max(scores[option.phrases] for option in options)
            first, *others = (option for option in options if scores[option.phrases] == best)
            # A word's meaning must not rest on a frame that nothing else shows.
            guess = not frames.issuperset(first.phrases.frames) and any(
                _swaps_words(line, first.placement, option.placement) for option in options
            )
            if not guess and all(_same_phrases(first.phrases, other.phrases) for other in others):
                self._accept(line, first, attested=best[1] and not others)
            else:
                self.set_aside[line.number] = "nothing shows which word is which node"


def _bare_sides(placed: Iterable[tuple[TrainingLine, Placement]]) -> dict[str, int]:
    """Return for each label whether it is often without a marker before it (1) and after (2)."""
    seen = []
    for (_, tokens, tree), (places, _) in placed:
        heads = {*places, -1, len(tokens)}
        seen += [
            (label, at - 1 in heads, at + 1 in heads)
            for label, at in zip(tree.labels, places, strict=True)
            if at != SILENT
        ]
    sides: dict[str, Counter[int]] = defaultdict(Counter)
    for (label, before, after), count in Counter(seen).items():
        sides[label].update({0: count, 1: count * before, 2: count * after})
    often = 1 - NEARLY_ALWAYS
    return {z: sum(s for s in (1, 2) if n[s] > often * n[0]) for z, n in sides.items()}


def _swaps_words(line: TrainingLine, first: Placement, second: Placement) -> bool:
    """Say whether two placements give some word different labels."""
    one, other = (
        {
            line.tokens[at]: z
            for at, z in zip(p.places, line.tree.labels, strict=True)
            if at != SILENT
        }
        for p in (first, second)
    )
    return any(other.get(word, label) != label for word, label in one.items())


def _same_phrases(first: Framed, second: Framed) -> bool:
    return (first.nodes, first.frames) == (second.nodes, second.frames)
