"""What each word may bring to a derivation: its heads, with their frames."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log
from typing import NamedTuple

from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.model import ANYWHERE, DerivationModel, cost_of
from lexground.statistical.grammar.rules import (
    FARTHEST_SCOPE,
    Constant,
    Frame,
    Head,
    frame_of,
    roles_of,
)
from lexground.statistical.grammar.spelling import pieces, spelt_as
from lexground.statistical.grammar.words import Words

# Any label may try so many of the commonest patterns, beside those of its category.
_COMMON_PATTERNS = 24
# The more a label was used, the less it takes roles that its whole category lacks.
_FOREIGN = 3.0
_MOST_ENTRIES, _MOST_ENTRIES_OF_A_SENSE = 24, 10


class LexicalItem(NamedTuple):
    """One use of a word. Its `cost` is that of its frame, its manner and its word."""

    cost: float
    head: Head
    frame: Frame
    word: str
    scope: int


class _Pattern(NamedTuple):
    """A use of a label, apart from which label it is."""

    definite: bool
    constants: tuple[Constant, ...]
    frame: Frame


class Inventory:
    """The entries of any word, and the silent heads."""

    def __init__(self, counts: Counts, model: DerivationModel) -> None:
        self._model = model
        self.words = Words(counts)
        # By category, its patterns, and whether each has roles that none of its labels has had.
        self._patterns: dict[str, dict[_Pattern, bool]] = defaultdict(dict)
        self._uses: Counter[str] = Counter()
        self._scoping = {(p.head.category, frame_of(p.parts)) for p in counts.phrases if p.scope}
        uses: Counter[_Pattern] = Counter()
        silent = set()
        for phrase, count in counts.phrases.items():
            head, frame = phrase.head, frame_of(phrase.parts)
            if head.label:
                pattern = _Pattern(head.definite, head.constants, frame)
                self._patterns[head.category][pattern] = False
                self._uses[head.label] += count
                uses[pattern] += count
            if not phrase.word:
                silent.add((head, frame, phrase.is_wrapper))
        common = sorted(uses, key=lambda pattern: (-uses[pattern], pattern))[:_COMMON_PATTERNS]
        for patterns in self._patterns.values():
            marks = {pattern.definite for pattern in patterns}
            roles = {roles_of(pattern.frame, pattern.constants) for pattern in patterns}
            for p in common:
                foreign = roles_of(p.frame, p.constants) not in roles
                patterns.update({p._replace(definite=mark): foreign for mark in marks})
        self.wrappers = [self._entry(h, f, "", 0) for h, f, wraps in sorted(silent) if wraps]
        others = [self._entry(h, f, "", 0) for h, f, wraps in sorted(silent) if not wraps]
        self.silent = [entry for entry in others if entry.head.label and len(entry.frame) > 1]
        self.sentences = [entry for entry in others if not entry.head.label]
        self._priors: dict[Head, float] = {}

    def prior(self, head: Head) -> float:
        """Return the cost of a head whose slot is not yet known."""
        if (cost := self._priors.get(head)) is None:
            cost = cost_of(self._model.slot_events(ANYWHERE, head))
            self._priors[head] = cost
        return cost

    def entries(self, word: str, most: float) -> list[LexicalItem]:
        """Return a word's entries that cost at most so much with their priors, the best first."""
        found: list[tuple[float, LexicalItem]] = []
        for label, category, charge in self._senses(word):
            own = []
            for (definite, constants, frame), foreign in self._patterns[category].items():
                extra = charge + (_FOREIGN * log(1 + self._uses[label]) if foreign else 0)
                head = Head(label, category, definite, constants)
                if self.prior(head) + extra > most:
                    continue
                scopes = [0]
                if (category, frame) in self._scoping:
                    scopes += range(1, FARTHEST_SCOPE + 1)
                for scope in scopes:
                    entry = self._entry(head, frame, word, scope, extra)
                    if (cost := entry.cost + self.prior(head)) <= most:
                        own.append((cost, entry))
            found += sorted(own)[:_MOST_ENTRIES_OF_A_SENSE]
        for kin, inflection in self.words.kin(word).items():
            extra = inflection + self.words.surprise(word) - self.words.surprise(kin)
            borrowed = (e._replace(cost=e.cost + extra) for e in self.entries(kin, most - extra))
            found += [(entry.cost + self.prior(entry.head), entry) for entry in borrowed]
        return [entry for _, entry in sorted(found)[:_MOST_ENTRIES]]

    def _entry(
        self, head: Head, frame: Frame, word: str, scope: int, extra: float = 0
    ) -> LexicalItem:
        cost = cost_of(self._model.head_events(head, frame, word, scope))
        return LexicalItem(cost + extra, head, frame, word, scope)

    def _senses(self, word: str) -> Iterator[tuple[str, str, float]]:
        for label, known, charge in self.words.senses(word):
            for category in [known] if known else self._categories_by_spelling(label):
                yield label, category, charge

    def _categories_by_spelling(self, label: str) -> list[str]:
        """A label that was only cited may be of any category that spells its labels so."""
        stems = pieces(label)
        alike = [c for c in self._patterns if any(spelt_as(c, stem) == label for stem in stems)]
        return alike or list(self._patterns)
