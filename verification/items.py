"""The verdicts on test sentences: held in arrays, scored there, and spelt out only on demand."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any, Literal, get_args, overload

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.multiset import EMPTY, Multiset, written
from lexground.formal.sequences import MAX_TOKENS, Sequences, rows_of
from lexground.runtime.arrays import Ints, Mask, owners, starts_of
from lexground.runtime.errors import InputError
from lexground.runtime.result import plain
from lexground.solvers.sparse import first_equal_rows, positive_part

ItemStatus = Literal["determined", "ambiguous", "unseen", "uncovered", "undecided"]
STATUSES: tuple[ItemStatus, ...] = get_args(ItemStatus)
DETERMINED, AMBIGUOUS, UNSEEN, UNCOVERED, UNDECIDED = range(len(STATUSES))


@dataclass(frozen=True, slots=True)
class PredictedItem:
    """The verdict on one test sentence, on the sememes that are covered.

    A `determined` one has a `meaning`. If the test file has one too, it is `correct` or else has
    the `expected` one beside it. An `ambiguous` one has two `alternatives`, and an `unseen` one
    names the morphemes that training lacks. Of an `uncovered` one nothing is known: sememes were
    set aside, and it has no other. A `guess`, like the `glosses` of its tokens, is only that.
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


def written_guess(item: PredictedItem) -> str:
    """Return an item's guess as text, with `?` for what it does not even guess at."""
    return written(item.guess or EMPTY, bool(item.unseen) or not item.guess)


@dataclass(frozen=True, slots=True)
class Tally:
    """The items of each status. Of the `determined`, some are `scored` and of those `correct`."""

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
    """The determined items that differ from the test file in one way, by position and by line.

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


@dataclass(frozen=True, eq=False, repr=False)
class PredictedItems(Sequence[PredictedItem]):
    """An item for each datum of `test`, whose `status` is a position in `STATUSES`.

    `meanings` has a row for each, which counts only where it is determined, and `guesses` likewise
    where `guessed`. The sememes `aside` are left out of the comparison with the test file.
    """

    test: Corpus
    status: Ints
    meanings: Sequences
    alternatives: Mapping[int, tuple[Multiset, ...]]
    unseen: frozenset[str]
    aside: tuple[str, ...]
    guesses: Sequences | None = None
    guessed: Mask = field(default_factory=lambda: np.zeros(0, dtype=bool))
    glossary: Mapping[str, str] | None = None

    def __len__(self) -> int:
        return len(self.status)

    @overload
    def __getitem__(self, index: int) -> PredictedItem: ...

    @overload
    def __getitem__(self, index: slice) -> tuple[PredictedItem, ...]: ...

    def __getitem__(self, index: int | slice) -> PredictedItem | tuple[PredictedItem, ...]:
        if isinstance(index, slice):
            return tuple(map(self.__getitem__, range(len(self))[index]))
        i = range(len(self))[index]
        return self._item(i, self.meanings.bag(i), self.guesses and self.guesses.bag(i))

    def __iter__(self) -> Iterator[PredictedItem]:
        guesses = self.guesses.bags() if self.guesses else [None] * len(self)
        return map(self._item, range(len(self)), self.meanings.bags(), guesses)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self):,} items>"

    def to_json(self) -> list[dict[str, Any]]:
        """Return the items in the types that JSON has."""
        names = [f.name for f in fields(PredictedItem)]
        # `plain` would visit every count, which takes most of the time.
        convert: dict[type, Any] = {Multiset: dict, tuple: plain}
        return [
            {
                name: convert[type(value)](value) if type(value) in convert else value
                for name, value in zip(names, values, strict=True)
            }
            for values in map(attrgetter(*names), self)
        ]

    def _item(self, i: int, meaning: Multiset, guess: Any) -> PredictedItem:
        test, status, glosses = self.test, self.status[i], None
        scored, wrong, nearest, _ = self._comparison
        if self.glossary is not None:
            glosses = tuple(map(self.glossary.get, test.sentences.tokens(i)))
        return PredictedItem(
            int(test.lines[i]),
            STATUSES[status],
            meaning if status == DETERMINED else None,
            not wrong[i] if scored[i] else None,
            self.alternatives.get(i, ()),
            tuple(w for w in test.sentences.bag(i) if w in self.unseen) if status == UNSEEN else (),
            test.categories[i] if test.categories else None,
            guess if self.guesses and self.guessed[i] else None,
            test.meanings.bag(nearest[i]).without(self.aside) if wrong[i] else None,
            glosses,
        )

    @cached_property
    def glossed(self) -> Mask:
        """Marks the items whose whole meaning the test file gives."""
        if self.test.records and self.test.has_meanings:
            return np.array([record.glossed for record in self.test.records])
        return np.full(len(self), self.test.has_meanings)

    @cached_property
    def _comparison(self) -> tuple[Mask, Mask, Ints, Sequences]:
        """Which items are scored, which are wrong, their nearest candidates, and the differences.

        The last has a row for each wrong item, which is negative where a sememe is missing.
        """
        test, scored = self.test, self.glossed & (self.status == DETERMINED)
        if not scored.any():
            return scored, scored, test.offsets, Sequences.of([])
        aside = set(self.aside)
        names = tuple(dict.fromkeys([*self.meanings.symbols, *test.sememes]))
        names = tuple(z for z in names if z not in aside)
        owner = owners(test.offsets)
        gap = self.meanings.over(names).matrix[owner] - test.meanings.over(names).matrix
        if test.scene:
            gap = positive_part(gap)
        distance = abs(gap).sum(axis=1)
        nearest = np.lexsort((distance, owner))[test.offsets[:-1]]
        wrong = scored & (distance[nearest] > 0)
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
