"""Judging a belief against the truth, and against what the data so far entail."""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lexground.formal.learners.protocol import Belief, Strengths
from lexground.formal.lexicon import Entry
from lexground.formal.multiset import EMPTY, Multiset

Verdict = Literal["learned", "lucky", "right", "meaningless", "missed", "wrong", "open"]
# For each morpheme that logic fixes, the length of the shortest prefix that does so.
Ceiling = Mapping[str, int]


@dataclass(frozen=True, slots=True)
class Score:
    """How many morphemes have each verdict after `datum` data, and the match with a gold lexicon.

    `right` is `learned` plus `lucky`. Neither these nor `entailed` count a morpheme that means
    nothing; if the learner knows that, it is `meaningless`. Counts that rest on the ceiling are
    None without it.
    """

    datum: int
    entailed: int | None
    right: int
    learned: int | None
    lucky: int | None
    meaningless: int
    missed: int | None
    wrong: int
    precision: float | None
    recall: float | None
    f: float | None


@dataclass(frozen=True, slots=True)
class Threshold:
    """The match with a gold lexicon of all the pairs that have at least this strength."""

    strength: float
    precision: float
    recall: float
    f: float


@dataclass(frozen=True)
class Truth:
    """What each morpheme of a corpus is known to mean, on the sememes that are not `unjudged`.

    Logic shows that the `meaningless` morphemes mean nothing, and leaves the `unknown` ones only
    unjudged sememes, so that no guess at them counts as right. A morpheme in `gold` is judged on
    all but the `unscored` sememes, which precision and recall leave out too. For `disputed`
    morphemes the corpus rules that meaning out.
    """

    entries: Mapping[str, Entry]
    unjudged: frozenset[str]
    meaningless: frozenset[str] = frozenset()
    unknown: frozenset[str] = frozenset()
    disputed: frozenset[str] = frozenset()
    gold: Mapping[str, Multiset] | None = None
    unscored: frozenset[str] = frozenset()

    def verdict(self, w: str, belief: Belief, *, entailed: bool | None) -> Verdict:
        """Judge a belief that is not empty. `entailed` says whether the data so far fix w."""
        true, guess = self.entries[w], belief.conjectured(w)
        unjudged = self.unscored if self.gold and w in self.gold else self.unjudged
        due = entailed and self._entailable(w)
        judged = w not in self.unknown and true.fixed
        if judged and guess is not None and _less(guess, unjudged) == true.possible:
            if not true.possible:
                return "meaningless"
            if entailed is None:
                return "right"
            return "learned" if due else "lucky"
        entry = belief.entry(w)
        if entry is not None and not _overlap(entry, true, unjudged):
            return "wrong"
        return "missed" if due else "open"

    def thresholds(self, strengths: Strengths) -> tuple[Threshold, ...]:
        """Return the precision-recall curve, from the highest threshold down.

        It has a point for the strength of each gold pair, since between those only precision falls.
        """
        gold = [strengths.get(w, {}).get(z, 0) for w, m in (self.gold or {}).items() for z in m]
        if not any(gold):
            return ()
        pairs = (s for row in strengths.values() for z, s in row.items() if z not in self.unscored)
        claimed, hits = np.sort(np.fromiter(pairs, float)), np.sort(np.array(gold, float))
        levels = np.unique(hits[hits > 0])[::-1]
        counts = ((len(side) - np.searchsorted(side, levels)).tolist() for side in (hits, claimed))
        return tuple(
            Threshold(level, *_match(right, said, len(gold)))
            for level, right, said in zip(levels.tolist(), *counts, strict=True)
        )

    def _entailable(self, w: str) -> bool:
        """Say whether the meaning at which logic fixes w is the whole truth about it."""
        return w not in self.disputed and self.unjudged.isdisjoint(self.entries[w].possible)

    def retrieval(self, belief: Belief) -> tuple[float, float, float] | tuple[None, None, None]:
        """Return precision, recall and F over (morpheme, sememe) pairs, counted with repeats."""
        if self.gold is None:
            return None, None, None
        conjecture = belief.conjecture
        claimed = sum(_less(meaning, self.unscored).size for meaning in conjecture.values())
        wanted = sum(meaning.size for meaning in self.gold.values())
        hits = sum((meaning & conjecture.get(w, EMPTY)).size for w, meaning in self.gold.items())
        return _match(hits, claimed, wanted)


class Scorecard:
    """The `verdicts` along one run. After each prefix it judges again only what has changed."""

    def __init__(self, truth: Truth, ceiling: Ceiling | None) -> None:
        self._truth, self._ceiling = truth, ceiling
        self._awaited = deque(sorted((at, w) for w, at in (ceiling or {}).items()))
        self._entailed: set[str] = set()
        self._belief = Belief.guess({})
        self.verdicts: dict[str, Verdict] = dict.fromkeys(truth.entries, "open")

    def score(self, belief: Belief, length: int) -> Score:
        """Score the belief after a prefix, which is longer than the last."""
        newly = set()
        while self._awaited and self._awaited[0][0] <= length:
            newly.add(self._awaited.popleft()[1])
        self._entailed |= newly
        self._judge(belief, newly)
        n = Counter(self.verdicts.values())
        retrieval = self._truth.retrieval(belief)
        if self._ceiling is None:
            counts = n["right"], None, None, n["meaningless"], None, n["wrong"]
            return Score(length, None, *counts, *retrieval)
        entailed = len(self._entailed - self._truth.meaningless)
        split = n["learned"], n["lucky"], n["meaningless"], n["missed"], n["wrong"]
        return Score(length, entailed, n["learned"] + n["lucky"], *split, *retrieval)

    def _judge(self, belief: Belief, newly_entailed: set[str]) -> None:
        before, self._belief = self._belief, belief
        if belief.empty:
            self.verdicts = dict.fromkeys(self.verdicts, "wrong")
            return
        changed = set(self.verdicts) if before.empty else belief.changed_since(before)
        for w in (changed | newly_entailed) & self.verdicts.keys():
            entailed = None if self._ceiling is None else w in self._entailed
            self.verdicts[w] = self._truth.verdict(w, belief, entailed=entailed)


def _match(hits: int, claimed: int, wanted: int) -> tuple[float, float, float]:
    return hits / max(claimed, 1), hits / max(wanted, 1), 2 * hits / max(claimed + wanted, 1)


def _overlap(entry: Entry, true: Entry, unjudged: frozenset[str]) -> bool:
    """Say whether some meaning lies within both entries; `true` has no `unjudged` sememe."""
    return true.necessary <= entry.possible and _less(entry.necessary, unjudged) <= true.possible


def _less(meaning: Multiset, sememes: frozenset[str]) -> Multiset:
    return meaning if sememes.isdisjoint(meaning) else meaning.without(sememes)


def spaced(total: int, most: int) -> list[int]:
    """Return up to `most` lengths of prefixes: all if that is enough, else closer at the start."""
    if total <= most:
        return list(range(1, total + 1))
    return [i + (total - most) * i * i // (most * most) for i in range(1, most + 1)]
