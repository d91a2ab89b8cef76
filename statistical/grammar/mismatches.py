"""Finding the lines whose meaning does not seem to be their sentence's.

A *mismatch* is a label without its word, or a word without its label, where other lines nearly
always have both. A label that is often silent, or a word that is often a marker, makes none.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from lexground.runtime.deadline import Deadline
from lexground.statistical.grammar.grounding import NEARLY_ALWAYS, WordLinks
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.placement import Suppliers, suppliers

# Where fewer lines than this have one mismatch, one is enough to set a line aside. Elsewhere, two.
_TIDY = 0.03
# A link that fewer lines show may itself come from wrong lines.
_ENOUGH_WITNESSES = 4


class MatchedLines(NamedTuple):
    """Lines under one map: the tokens that may speak their labels, and why any seems wrong.

    The `surely_wrong` ones have a mismatch that many other lines bear out.
    """

    lines: Sequence[TrainingLine]
    links: WordLinks
    supplies: Sequence[Suppliers]
    wrong: dict[int, str]
    surely_wrong: dict[int, str]


def match(lines: Sequence[TrainingLine], links: WordLinks, deadline: Deadline) -> MatchedLines:
    """Match the words of each line with its labels. May raise `Undecided`."""
    supplies = [
        suppliers(tokens, tree.labels, links) for _, tokens, tree in deadline.checking(lines)
    ]
    return MatchedLines(lines, links, supplies, *_wrong_lines(lines, supplies, links, deadline))


def _wrong_lines(
    lines: Sequence[TrainingLine],
    supplies: Sequence[Suppliers],
    links: WordLinks,
    deadline: Deadline,
) -> tuple[dict[int, str], dict[int, str]]:
    """Return the reason to set each such line aside, and the same for the sure cases."""
    unused, silent = {}, {}
    for (number, tokens, tree), supply in deadline.checking(zip(lines, supplies, strict=True)):
        words = links.keys() & tokens
        used = {at for places in supply.values() for at in places}
        words.difference_update([tokens[at] for at in used])
        labels = set(tree.labels).difference(supply)
        if len(used) < len(supply):
            # Labels compete for a rare word, and all but one go without.
            labels.update(
                sorted(supply, key=lambda z: (links[tokens[supply[z][0]]][z], z))[
                    : len(supply) - len(used)
                ]
            )
        if words or labels:
            unused[number], silent[number] = words, labels
    if not unused:
        return {}, {}
    regular_words = _seldom(unused.values(), (line.tokens for line in deadline.checking(lines)))
    regular_labels = _seldom(
        silent.values(), (line.tree.labels for line in deadline.checking(lines))
    )
    wrong, sure = {}, {}
    found = {
        n: (
            {w: regular_words[w] for w in unused[n] if w in regular_words},
            {z: regular_labels[z] for z in silent[n] if z in regular_labels},
        )
        for n in unused
    }
    sizes = {number: len(words) + len(labels) for number, (words, labels) in found.items()}
    enough = 1 if list(sizes.values()).count(1) < _TIDY * len(lines) else 2
    for number, (lone_words, lone_labels) in found.items():
        if sizes[number] >= enough:
            wrong[number] = _reason(lone_words, lone_labels)
            if max([*lone_words.values(), *lone_labels.values()]) >= _ENOUGH_WITNESSES:
                sure[number] = wrong[number]
    return wrong, sure


def _seldom(alone: Iterable[set[str]], lines: Iterable[Sequence[str]]) -> dict[str, int]:
    """Return the symbols that are alone in some line, and have a partner in nearly every other.

    With each comes the number of those others.
    """
    failures = Counter(symbol for symbols in alone for symbol in symbols)
    totals = Counter(symbol for symbols in lines for symbol in set(symbols))
    paired = {s: totals[s] - n for s, n in failures.items()}
    return {s: n for s, n in paired.items() if n >= max(1, NEARLY_ALWAYS * (totals[s] - 1))}


def _reason(words: Collection[str], labels: Collection[str]) -> str:
    lacks = {"no label for": words, "no word for": labels}
    clauses = (f"{lack} {', '.join(sorted(names))}" for lack, names in lacks.items() if names)
    return "it has " + ", and ".join(clauses)
