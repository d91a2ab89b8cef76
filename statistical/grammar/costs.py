"""How surprising each choice of a derivation is, in hundredths of a bit.

Costs are whole numbers so that a sum does not depend on its order, and a mirrored language gets
the same readings. Counts are smoothed as by Witten and Bell: a context leaves as much room for
something new as it has had different outcomes.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import cache
from math import log2

from lexground.statistical.grammar.counts import Counts

BIT = 100
# A form may always do what its label does, however often it has been seen to do otherwise.
_LEAST_SHARE_OF_THE_LABEL = 0.1
# What a label has not done, it learns mostly from the labels that share its rules.
_SHARE_OF_SIMILAR_LABELS = 0.8


def cost(chance: float) -> int:
    return round(-BIT * log2(chance))


@cache
def distance(tokens: int) -> int:
    """Return the cost of a dependency this long: other things equal, a phrase attaches nearby."""
    return cost(1 / tokens**2)


class _Outcomes(Counter[Hashable]):
    """What followed one context."""

    def chance(self, outcome: Hashable, otherwise: float) -> float:
        if not self:
            return otherwise
        return (self[outcome] + len(self) * otherwise) / (self.total() + len(self))


class Costs:
    """The costs of a head with its rule, of an argument with its head, and of a free marker."""

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        self._of: dict[Hashable, _Outcomes] = defaultdict(_Outcomes)
        self._labels_of_rule: dict[Hashable, set[str]] = defaultdict(set)
        of = self._of
        for (word, label, rule), count in counts.uses.items():
            of["words", label][word] += count
            of["rules of form", word, label][rule] += count
            if word:
                of["rules", label][rule] += count
                of["rules of category", counts.label_categories[label]][rule] += 1
                self._labels_of_rule[rule].add(label)
        for (word, label), count in counts.citations.items():
            of["words", label][word] += count
            of["labels"][label] += count
        for (head, role, label), count in counts.arguments.items():
            of["labels"][label] += count
            of["roles"][role] += count
            of["roles", label][role] += count
            of["slots", label][head, role] += count
            of["slots"][head, role] += count
        for (label, word), count in counts.free_markers.items():
            of["markers", label][word] += count
            of["markers"][word] += count
        self._arguments = of["labels"].total()
        self.head = cache(self._head)
        self.argument = cache(self._argument)
        self.marker = cache(self._marker)
        self.label = cache(self._label)
        self._alike = cache(self._rules_alike)

    def _label(self, label: str) -> int:
        return cost((self._of["labels"][label] + 1) / (self._arguments + 1))

    def _head(self, word: str, label: str, rule: int) -> int:
        words, own = self._of["words", label], self._of["rules of form", word, label]
        if not word:
            return cost(own[rule] / words.total())
        rules = self._of["rules", label]
        category = self._of["rules of category", self._counts.label_categories.get(label)]
        chance = category.chance(rule, 1 / len(self._counts.rules))
        if rules:
            alike = sum(n * self._alike(other)[rule] for other, n in rules.items()) / rules.total()
            chance += _SHARE_OF_SIMILAR_LABELS * (alike - chance)
        chance = rules.chance(rule, chance)
        chance = max(own.chance(rule, chance), _LEAST_SHARE_OF_THE_LABEL * chance)
        return cost(chance * words[word] / words.total())

    def _rules_alike(self, rule: Hashable) -> dict[Hashable, float]:
        """Return the mean chance of each rule among the labels that have this one."""
        labels, chances = self._labels_of_rule[rule], defaultdict[Hashable, float](float)
        for label in sorted(labels):
            rules = self._of["rules", label]
            total = rules.total() * len(labels)
            for other, count in rules.items():
                chances[other] += count / total
        return chances

    def _argument(self, head: str, role: str, label: str) -> int:
        """By Bayes's rule, so that a common word which never had this role is a real surprise."""
        of = self._of
        of_role = (of["roles"][role] + 1) / (self._arguments + 1)
        of_slot = (of["slots"][head, role] + 1) / (self._arguments + 1)
        chance = of["roles", label].chance(role, of_role) * of_slot / of_role
        chance = of["slots", label].chance((head, role), chance)
        return max(0, cost(chance / of_slot) + self.label(label))

    def _marker(self, label: str, word: str) -> int:
        markers, own = self._of["markers"], self._of["markers", label]
        chance = own.chance(word, markers.chance(word, 1 / (len(self._counts.uses) + 1)))
        another = (own.total() + 1) / (own.total() + self._of["words", label].total() + 2)
        return cost(chance * another)
