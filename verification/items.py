"""The verdicts on test sentences: held and scored in arrays, and then spelt out as items."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.corpus import Corpus
from lexground.formal.multiset import EMPTY, Multiset, written
from lexground.formal.sequences import MAX_TOKENS, Sequences, rows_of
from lexground.runtime.arrays import Ints, Mask, owners, starts_of
from lexground.runtime.errors import InputError
from lexground.runtime.result import HIDDEN, Result, Row
from lexground.solvers.sparse import first_equal_rows, positive_part

ItemStatus = Literal["determined", "ambiguous", "unseen", "uncovered", "undecided"]
STATUSES: tuple[ItemStatus, ...] = get_args(ItemStatus)
DETERMINED, AMBIGUOUS, UNSEEN, UNCOVERED, UNDECIDED = range(len(STATUSES))


@dataclass(frozen=True, slots=True)
class PredictedItem:
    """The verdict on one test sentence, on the sememes that are covered.

    A `determined` one has a `meaning`. If the test file has one too, it is `correct` or else has
    the `expected` one beside it. An `ambiguous` one has two `alternatives`, and an `unseen` one
    names the morphemes that training lacks. An `uncovered` one has none of the covered sememes, so
    it is scored only if the test file gives it one. A `guess` is only that.

    So are the `glosses` that interlinear training suggests for the sentence's `morphemes`, among
    which a whole word may have been cut. `confidences` estimates the chance that each is right.
    """

    line: int
    status: ItemStatus
    meaning: Multiset | None = None
    correct: bool | None = None
    alternatives: tuple[Multiset, ...] = ()
    unseen: tuple[str, ...] = ()
    category: str | None = None
    guess: Multiset | None = None
    expected: Multiset | None = None
    glosses: tuple[str | None, ...] | None = None
    confidences: tuple[float | None, ...] | None = None
    morphemes: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class MarginItem(PredictedItem):
    """A verdict under a slack. It is `determined` just when the `margin` exceeds the slack.

    The margin is as in an entry of `solve`, and is None if its `margin_bounds` differ. The
    `alternatives` are the best map's meaning and its nearest rival.
    """

    slack: int
    margin: int | None
    margin_bounds: tuple[int, int]


def written_guess(item: PredictedItem) -> str:
    """Return an item's guess as text, with `?` for what it does not even guess at."""
    partial = bool(item.unseen) if item.glosses is None else None in item.glosses
    return written(item.guess or EMPTY, partial or not item.guess)


@dataclass(frozen=True, slots=True)
class Tally:
    """The items of each status. Some are `scored` against the test file, and some `correct`."""

    total: int
    determined: int
    scored: int
    correct: int | None
    ambiguous: int
    unseen: int
    uncovered: int
    undecided: int


@dataclass(frozen=True, slots=True)
class Mismatch:
    """The items that differ from the test file in one way, by position and by line.

    The test file has the `missing` sememes and the prediction does not; `extra` is the reverse.
    """

    missing: Multiset
    extra: Multiset
    items: tuple[int, ...]
    lines: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class GuessScore:
    """Sememe tokens that the guesses have, that the test meanings have, and that both have."""

    guessed: int
    expected: int
    matched: int
    f: float


@dataclass(frozen=True, slots=True)
class GlossScore:
    """The test file's glossed morpheme `tokens`, and those for which the guess is `right`."""

    tokens: int
    right: int


@dataclass(frozen=True, slots=True)
class HeldOutScore:
    """Training `tokens` that were judged by other passages, those `guessed`, and those `right`."""

    tokens: int
    guessed: int
    right: int


class TokenGuesses(NamedTuple):
    """The fields of an item that interlinear training gives."""

    glosses: tuple[str | None, ...]
    confidences: tuple[float | None, ...]
    morphemes: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Verdicts:
    """A verdict for each datum of `test`, whose `status` is a position in `STATUSES`.

    `meanings` has a row for each, which counts only where it is determined, and `guesses` likewise
    where `guessed`. The sememes `aside` are left out of the comparison with the test file. Under a
    slack, `margins` has a row of two bounds for each.
    """

    test: Corpus
    status: Ints
    meanings: Sequences
    alternatives: Mapping[int, tuple[Multiset, ...]]
    unseen: frozenset[str]
    aside: tuple[str, ...]
    guesses: Sequences | None = None
    guessed: Mask = field(default_factory=lambda: np.zeros(0, dtype=bool))
    token_guesses: Sequence[TokenGuesses] | None = None
    margins: Ints | None = None
    slack: int = 0

    def items(self) -> tuple[PredictedItem, ...]:
        size = len(self.status)
        guesses = self.guesses.bags() if self.guesses else [None] * size
        return tuple(map(self._item, range(size), self.meanings.bags(), guesses))

    def scored(self) -> dict[str, Any]:
        """Return the fields of `ScoredItems`."""
        by_category: dict[str, list[int]] = {}
        for i, name in enumerate(self.test.categories or ()):
            by_category.setdefault(name, []).append(i)
        return {
            "items": self.items(),
            "tally": self.tally(),
            "categories": {
                name: self.tally(np.array(by_category[name])) for name in sorted(by_category)
            },
            "mismatches": self.mismatches(),
            "test": self.test,
            "verdicts": self,
        }

    def _item(self, i: int, meaning: Multiset, guess: Any) -> PredictedItem:
        test, status = self.test, self.status[i]
        scored, wrong, nearest, _ = self._comparison
        kind: Callable[..., PredictedItem] = PredictedItem
        if self.margins is not None:
            low, high = self.margins[i].tolist()
            kind = partial(
                MarginItem,
                slack=self.slack,
                margin=low if low == high else None,
                margin_bounds=(low, high),
            )
        return kind(
            int(test.lines[i]),
            STATUSES[status],
            meaning if status == DETERMINED else None,
            not wrong[i] if scored[i] else None,
            self.alternatives.get(i, ()),
            tuple(w for w in test.sentences.bag(i) if w in self.unseen) if status == UNSEEN else (),
            test.categories[i] if test.categories else None,
            guess if self.guesses and self.guessed[i] else None,
            test.meanings.bag(nearest[i]).without(self.aside) if wrong[i] else None,
            *(self.token_guesses[i] if self.token_guesses else ()),
        )

    @cached_property
    def glossed(self) -> Mask:
        """Marks the items whose whole meaning the test file gives."""
        if self.test.records and self.test.has_meanings:
            return np.array([record.glossed for record in self.test.records])
        return np.full(len(self.status), self.test.has_meanings)

    @cached_property
    def _comparison(self) -> tuple[Mask, Mask, Ints, Sequences]:
        """Which items are scored, which are wrong, their nearest candidates, and the differences.

        The last has a row for each wrong item, which is negative where a sememe is missing.
        """
        test, scored = self.test, self.glossed & np.isin(self.status, (DETERMINED, UNCOVERED))
        if not scored.any():
            return scored, scored, test.offsets, Sequences.of([])
        aside = set(self.aside)
        names = tuple(dict.fromkeys([*self.meanings.symbols, *test.sememes]))
        names = tuple(z for z in names if z not in aside)
        owner = owners(test.offsets)
        ours, theirs = self.meanings.over(names).matrix[owner], test.meanings.over(names).matrix
        if test.scene:
            # Each token of a sentence may name all that is in view.
            gap = positive_part(ours - csr_array(theirs * test.A.sum(axis=1)[owner, None]))
        else:
            gap = ours - theirs
        distance = abs(gap).sum(axis=1)
        nearest = np.lexsort((distance, owner))[test.offsets[:-1]]
        wrong = scored & (distance[nearest] > 0)
        # To have no covered sememe can be wrong, but it is too little to be called right.
        scored &= wrong | (self.status == DETERMINED)
        return scored, wrong, nearest, rows_of(gap[nearest[wrong]], names)

    def tally(self, chosen: Ints | slice = slice(None)) -> Tally:
        """Count the chosen items, or all."""
        counts = np.bincount(self.status[chosen], minlength=len(STATUSES)).tolist()
        scored, wrong = (int(marks[chosen].sum()) for marks in self._comparison[:2])
        return Tally(
            total=sum(counts),
            scored=scored,
            correct=scored - wrong if self.test.has_meanings else None,
            **dict(zip(STATUSES, counts, strict=True)),
        )

    def mismatches(self) -> tuple[Mismatch, ...]:
        """Group the wrong items by how they differ from the test file, the largest group first."""
        _, wrong, _, gaps = self._comparison
        if not len(gaps):
            return ()
        groups: dict[int, list[int]] = {}
        leaders = first_equal_rows(gaps.matrix).tolist()
        for leader, i in zip(leaders, np.flatnonzero(wrong).tolist(), strict=True):
            groups.setdefault(leader, []).append(i)
        ranked = sorted(groups, key=lambda leader: -len(groups[leader]))
        kinds, lines = gaps.matrix[ranked], self.test.lines.tolist()
        missing, extra = (rows_of(positive_part(m), gaps.symbols).bags() for m in (-kinds, kinds))
        return tuple(
            Mismatch(less, more, tuple(groups[leader]), tuple(lines[i] for i in groups[leader]))
            for leader, less, more in zip(ranked, missing, extra, strict=True)
        )

    def guess_score(self) -> GuessScore | None:
        """Compare the guesses, or else the meanings, with those that the test file gives."""
        if self.guesses is None or self.test.uncertain or self.test.scene or not self.glossed.any():
            return None
        names = tuple(dict.fromkeys([*self.guesses.symbols, *self.test.sememes]))
        rows = np.flatnonzero(self.glossed)
        ours, theirs = (m.over(names).matrix[rows] for m in (self.guesses, self.test.meanings))
        guessed, expected, matched = (
            sum(m.sum(axis=1).tolist()) for m in (ours, theirs, ours.minimum(theirs))
        )
        f = 2 * matched / (guessed + expected) if guessed + expected else 1.0
        return GuessScore(guessed, expected, matched, f)


@dataclass(frozen=True, kw_only=True)
class ScoredItems(Result):
    """An item for each test sentence, with their tally in all and in each of the `categories`."""

    items: tuple[PredictedItem, ...] = field(repr=False)
    tally: Tally
    categories: dict[str, Tally] = field(repr=False)
    mismatches: tuple[Mismatch, ...] = field(repr=False)
    test: Corpus = field(repr=False, compare=False, metadata=HIDDEN)
    verdicts: Verdicts = field(repr=False, compare=False, metadata=HIDDEN)

    def rows(self) -> list[Row]:
        """Return a row for each test sentence. `?` stands for what is unknown or set aside."""
        partial = bool(self.verdicts.aside)
        rows: list[Row] = []
        for i, item in enumerate(self.items):
            row: Row = {
                "line": item.line,
                "sentence": self.test.sentences.spelt(i),
                "category": item.category,
                "status": item.status,
                "meaning": None if item.meaning is None else str(item.meaning),
                "partial": partial,
                "correct": item.correct,
                "expected": None if item.expected is None else str(item.expected),
                "alternatives": " or ".join(written(m, partial) for m in item.alternatives),
                "unseen": " ".join(item.unseen),
                "guess": None if item.guess is None else written_guess(item),
            }
            if isinstance(item, MarginItem):
                row["slack"], row["margin"] = item.slack, item.margin
                row["margin at least"], row["margin at most"] = item.margin_bounds
            if item.glosses is not None:
                row["guessed glosses"] = " ".join(gloss or "?" for gloss in item.glosses)
                row["morphemes"] = " ".join(item.morphemes or ())
                chances = ("?" if c is None else f"{c:.2f}" for c in item.confidences or ())
                row["confidences"] = " ".join(chances)
                row["least confidence"] = min((c or 0 for c in item.confidences or ()), default=1)
            rows.append(row)
        return rows


def applied(mu: Mapping[str, Multiset], test: Corpus) -> Sequences:
    """Return each sentence's meaning under a map. A morpheme that it lacks adds nothing."""
    meanings = [mu.get(w, EMPTY) for w in test.morphemes]
    # Packed as one long row and then cut, which is many times faster than a row at a time.
    X = replace(
        Sequences.of([chain.from_iterable(meanings)]),
        starts=starts_of(np.fromiter(map(len, meanings), np.int64)),
        counts=np.fromiter(chain.from_iterable(map(dict.values, meanings)), np.int64),
    )
    sizes = test.A @ X.matrix.sum(axis=1).astype(float)
    if sizes.max() > MAX_TOKENS:
        raise InputError(
            f"{test.name}, line {test.lines[sizes.argmax()]}: the meaning of this sentence would "
            "have more than the limit of 10^18 tokens"
        )
    return rows_of(test.A @ X.matrix, X.symbols)
