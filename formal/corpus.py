"""Data and corpora: sentences with their meanings."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, TypeVar, overload

import numpy as np
from scipy.sparse import coo_array, csr_array, issparse

from lexground.formal.interlinear import UNITS, Record, Tokens, Unit, in_spelling_of
from lexground.formal.meaning_map import BagLike, MeaningMap
from lexground.formal.multiset import Multiset
from lexground.formal.sequences import Packer, Sequences, normalise
from lexground.runtime.arrays import Ints, gather, starts_of
from lexground.runtime.errors import InputError
from lexground.runtime.result import Row

# From a file's records with guessed glosses, to that file with its gaps filled.
Fill = Callable[[Sequence[Record]], bytes]
_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Datum:
    """One sentence with its candidate meanings: usually one, and none in a sentence set.

    With `scene`, the candidate is what was in view. Each morpheme then means some part of it, and
    two may name the same part.
    """

    sentence: tuple[str, ...]
    meanings: tuple[Multiset, ...]
    line: int = field(default=0, compare=False)
    scene: bool = False

    @cached_property
    def bag(self) -> Multiset:
        """The sentence with its order forgotten."""
        return Multiset(self.sentence)

    @property
    def meaning(self) -> Multiset:
        """The meaning, for code that cannot handle referential uncertainty."""
        if len(self.meanings) != 1:
            raise InputError(
                f"line {self.line} has {len(self.meanings)} candidate meanings, "
                "and this needs exactly one"
            )
        return self.meanings[0]

    def allows(self, meaning: Multiset) -> bool:
        """Say whether the sentence may have this meaning or, in a scene, name these sememes."""
        return any(meaning <= m for m in self.meanings) if self.scene else meaning in self.meanings

    def fits(self, mu: MeaningMap) -> bool:
        """Say whether a map, which must have all the sentence's morphemes, fits this datum."""
        return self.allows(mu.named(self.bag) if self.scene else mu(self.bag))


@dataclass(frozen=True)
class Source:
    """The file that a corpus was read from. `text[n - 1]` is its line n, as the user wrote it.

    `notes` are the decisions made in reading it. With `verbatim`, each datum is just its line.
    For interlinear text, `fill` returns the file with the missing glosses filled in.
    `caveats` are sentences on the decisions that could make an answer mislead, for its first line.
    """

    name: str
    format: str
    sha256: str
    text: Sequence[str] = field(repr=False)
    notes: tuple[str, ...] = ()
    verbatim: bool = True
    fill: Fill | None = field(default=None, repr=False)
    caveats: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Sequence[Datum]):
    """A sequence of data. Every morpheme occurs in some sentence.

    Datum i has row i of `sentences`, and rows `offsets[i]:offsets[i + 1]` of `meanings` as its
    candidates. So without referential uncertainty, the maps that fit are the X with A X = B.
    `forms` holds the logical forms that the meanings were read from, if there were any.
    Once sememes are `ignored`, `unabridged` holds the meanings as they were before, row for row.

    Interlinear text keeps all its `records`, glossed or not. Datum i is a piece of record
    `record_of[i]`, no smaller than `unit`, and has that record's line: so lines may repeat.
    """

    sentences: Sequences
    meanings: Sequences
    offsets: Ints
    lines: Ints
    scene: bool = False
    ignored: tuple[str, ...] = ()
    source: Source | None = None
    categories: tuple[str, ...] | None = None
    forms: tuple[str, ...] | None = None
    unabridged: Sequences | None = None
    records: tuple[Record, ...] = ()
    record_of: Ints = field(default_factory=lambda: np.zeros(0, dtype=np.int64))
    unit: Unit = "line"

    @classmethod
    def from_candidates(
        cls, data: Iterable[tuple[BagLike, Iterable[BagLike]]], *, scene: bool = False
    ) -> "Corpus":
        """Build a corpus from sentences, each with its candidate meanings."""
        sentences, meanings = Packer(), Packer()
        candidates: list[int] = []
        for sentence, alternatives in _pairs(data, "(sentence, candidate meanings) pairs"):
            sentences.add(sentence)
            candidates.append(0)
            for meaning in _items(alternatives, "a list of candidate meanings for each sentence"):
                meanings.add(meaning)
                candidates[-1] += 1
        if any(candidates) and not all(candidates):
            raise InputError(
                f"datum {candidates.index(0) + 1} has no candidate meaning, though others have; "
                "give it one, which may be empty"
            )
        offsets = starts_of(np.array(candidates, dtype=np.int64))
        return cls(sentences.pack(), meanings.pack(), offsets, np.arange(1, len(offsets)), scene)

    @classmethod
    def from_pairs(
        cls, pairs: Iterable[tuple[BagLike, BagLike]], *, scene: bool = False
    ) -> "Corpus":
        """Build a corpus from (sentence, meaning) pairs, each side a string, a list or counts.

        As in a file, a `|` that stands alone in a string separates candidate meanings.
        """
        pairs = _pairs(pairs, '(sentence, meaning) pairs, as in [("the dog", "DEF DOG")]')
        data = ((s, split_candidates(m) if isinstance(m, str) else [m]) for s, m in pairs)
        return cls.from_candidates(data, scene=scene)

    @classmethod
    def from_sentences(cls, sentences: Iterable[BagLike]) -> "Corpus":
        """Build a sentence set."""
        sentences = _items(sentences, 'a list of sentences, as in ["the dog", "a cat"]')
        return cls.from_candidates((sentence, ()) for sentence in sentences)

    @classmethod
    def from_data(cls, data: Iterable[Datum]) -> "Corpus":
        """Build a corpus from data, numbering their lines afresh."""
        data = _instances(data, Datum)
        pairs = ((datum.sentence, datum.meanings) for datum in data)
        return cls.from_candidates(pairs, scene=any(datum.scene for datum in data))

    @classmethod
    def from_records(cls, records: Iterable[Record], unit: Unit = "morpheme") -> "Corpus":
        """Build a corpus from the glossed parts of interlinear records, in pieces of this unit.

        If nothing is glossed, the records are a sentence set.
        """
        if unit not in UNITS:
            raise InputError(f"there is no unit {unit!r}; choose from {', '.join(UNITS)}")
        records = _instances(records, Record)
        sentences: list[Tokens] = []
        meanings: list[Tokens] = []
        sizes = []
        for record in records:
            upper, lower = record.pieces(unit)
            before = len(sentences)
            sentences += upper
            meanings += lower
            sizes.append(len(sentences) - before)
        if not sentences:
            sentences, sizes, unit = [r.sentence for r in records], [1] * len(records), "line"
        return replace(_of_records(records, sentences, meanings, sizes), unit=unit)

    @classmethod
    def from_matrices(
        cls,
        A: Any,
        B: Any = None,
        *,
        morphemes: Sequence[str] | None = None,
        sememes: Sequence[str] | None = None,
    ) -> "Corpus":
        """Build a corpus from dense or sparse counts. A vector B is one sememe.

        Columns are named w0, w1, … and s0, s1, … unless names are given.
        """
        sentences = _from_matrix(A, "A", morphemes, "w")
        size = len(sentences)
        unused = np.setdiff1d(np.arange(len(sentences.symbols)), sentences.codes)
        if len(unused):
            raise InputError(
                f"column {unused[0]} of A is zero, so that morpheme could mean anything; remove it"
            )
        lines = np.arange(1, size + 1)
        if B is None:
            return cls(sentences, Sequences.of([]), np.zeros(size + 1, dtype=np.int64), lines)
        meanings = _from_matrix(B, "B", sememes, "s")
        if len(meanings) != size:
            raise InputError(f"A has {size} rows and B has {len(meanings)}; they must match")
        return cls(sentences, meanings, np.arange(size + 1), lines)

    @property
    def morphemes(self) -> tuple[str, ...]:
        return self.sentences.symbols

    @property
    def sememes(self) -> tuple[str, ...]:
        return self.meanings.symbols

    @property
    def A(self) -> csr_array:
        """The sentences × morphemes counts."""
        return self.sentences.matrix

    @property
    def B(self) -> csr_array:
        """The candidate meanings × sememes counts: a row for each datum unless `uncertain`."""
        return self.meanings.matrix

    @property
    def has_meanings(self) -> bool:
        return len(self.meanings) >= len(self)

    @property
    def uncertain(self) -> bool:
        """Whether some datum has several candidate meanings."""
        return len(self.meanings) > len(self)

    @property
    def aligned(self) -> bool:
        """Whether the data are pieces of sentences, as the tiers of interlinear text align them."""
        return self.unit != "line"

    @property
    def noun(self) -> str:
        """What a report calls one datum."""
        if not self.aligned:
            return "sentence"
        return "glossed morpheme" if len(self.sentences.codes) == len(self) else "glossed unit"

    @property
    def name(self) -> str:
        """What a message calls this corpus."""
        return self.source.name if self.source else "the corpus"

    def __len__(self) -> int:
        return len(self.sentences)

    @overload
    def __getitem__(self, index: int) -> Datum: ...

    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...

    def __getitem__(self, index: int | slice) -> "Datum | Corpus":
        if isinstance(index, slice):
            return self.take(np.arange(*index.indices(len(self))))
        if not isinstance(index, int | np.integer):
            raise InputError(f"got {_kind(index)}; pass a number or a slice, or use take(indices)")
        index = range(len(self))[index]
        line = int(self.lines[index])
        return Datum(self.sentences.tokens(index), self.candidates(index), line, self.scene)

    def __iter__(self) -> Iterator[Datum]:
        bags, candidates = self.meanings.each_bag(), np.diff(self.offsets).tolist()
        for index, (line, count) in enumerate(zip(self.lines.tolist(), candidates, strict=True)):
            meanings = _distinct(tuple(islice(bags, count)))
            yield Datum(self.sentences.tokens(index), meanings, line, self.scene)

    def __repr__(self) -> str:
        return (
            f"<Corpus: {len(self)} data, {len(self.morphemes)} morphemes, "
            f"{len(self.sememes)} sememes>"
        )

    def rows(self) -> list[Row]:
        """Return a row for each datum, ready for `pandas.DataFrame`."""
        return [
            {
                "line": datum.line,
                "sentence": " ".join(datum.sentence),
                "meaning": " | ".join(" ".join(m.elements()) for m in datum.meanings)
                if datum.meanings
                else None,
            }
            for datum in self
        ]

    def candidates(self, index: int) -> tuple[Multiset, ...]:
        """Return a datum's distinct candidate meanings."""
        rows = range(self.offsets[index], self.offsets[index + 1])
        return _distinct(tuple(map(self.meanings.bag, rows)))

    def take(self, indices: Sequence[int] | Ints) -> "Corpus":
        """Return the chosen data with their line numbers, over just the symbols that they use.

        The records of interlinear text are left behind, since they hold more than those data.
        """
        chosen = np.asarray(indices, dtype=np.int64)
        rows, lengths = gather(self.offsets, chosen)
        return replace(
            self,
            sentences=self.sentences.take(chosen),
            meanings=self.meanings.take(rows),
            offsets=starts_of(lengths),
            lines=self.lines[chosen],
            categories=self.categories and tuple(self.categories[i] for i in chosen),
            forms=self.forms and tuple(self.forms[i] for i in chosen),
            unabridged=None if self.unabridged is None else self.unabridged.take(rows),
            records=(),
            record_of=self.record_of[:0],
        )

    def by_record(self, vocabulary: Iterable[str] = ()) -> "Corpus":
        """Return interlinear text with each record as one datum, its unglossed morphemes included.

        A meaning is whole only if its record is `glossed`. The morphemes are spelt as those of
        `vocabulary` are, which come from another file.
        """
        if not self.records:
            return self
        records = in_spelling_of(self.records, set(vocabulary))
        meanings = [record.meaning for record in records] if self.has_meanings else []
        whole = _of_records(records, [r.sentence for r in records], meanings, [1] * len(records))
        return replace(whole, source=self.source, scene=self.scene).ignoring(self.ignored)

    def ignoring(self, sememes: Iterable[str]) -> "Corpus":
        """Return the corpus with these sememes left out of every meaning."""
        ignored = dict.fromkeys([*self.ignored, *map(normalise, sememes)])
        rest = [z for z in self.sememes if z not in ignored]
        unabridged = self.meanings if self.unabridged is None else self.unabridged
        return replace(self.over(rest), ignored=tuple(ignored), unabridged=unabridged)

    def over(self, sememes: Sequence[str]) -> "Corpus":
        """Return the corpus as if these were the only sememes. Some may occur in no meaning."""
        return replace(self, meanings=self.meanings.over(sememes))

    def fits(self, mu: MeaningMap) -> bool:
        """Say whether μ gives every sentence a meaning that its datum allows."""
        meaning = mu.named if self.scene else mu
        return all(w in mu for w in self.morphemes) and all(
            Datum((), self.candidates(i), scene=self.scene).allows(meaning(self.sentences.bag(i)))
            for i in range(len(self))
        )

    def require_meanings(self, purpose: str, *, certain: bool = False) -> None:
        """Refuse an empty corpus or a sentence set; with `certain`, candidates and scenes too."""
        if not len(self):
            raise InputError(f"{self.name} has no data; {purpose} needs at least one sentence")
        if self.records and not self.has_meanings:
            notes = f" ({'; '.join(self.source.notes)})" if self.source else ""
            raise InputError(
                f"{self.name} has no glossed morpheme{notes}, and so no meanings, which {purpose} "
                "needs; name the tier of glosses with --meaning-column, or use check"
            )
        if not self.has_meanings:
            raise InputError(
                f"{self.name} has sentences but no meanings, which {purpose} needs; "
                "write each line as morphemes<TAB>sememes, or use check on a sentence set"
            )
        if certain and (self.uncertain or self.scene):
            raise InputError(
                f"{self.name} has candidate meanings or scenes; "
                f"{purpose} needs exactly one meaning for each sentence"
            )


def _items(given: Any, wanted: str) -> Iterable[Any]:
    """Return a collection. Text, a mapping or a table would yield the wrong items."""
    if isinstance(given, list | tuple):
        return given
    if not isinstance(given, Iterable):
        raise InputError(f"got {_kind(given)}; pass {wanted}")
    if isinstance(given, str | bytes | Mapping) or hasattr(given, "columns"):
        raise InputError(
            f"got {_kind(given)}; pass {wanted} (a dict has items(), "
            "and lexground.read takes a path or a DataFrame)"
        )
    return given


def _pairs(given: Any, wanted: str) -> Iterator[Any]:
    for item in _items(given, wanted):
        if isinstance(item, str | dict) or not hasattr(item, "__len__") or len(item) != 2:
            raise InputError(f"got {_kind(item)} that is no pair; pass {wanted}")
        yield item


def _instances(given: Any, kind: type[_Item]) -> tuple[_Item, ...]:
    items = tuple(_items(given, wanted := f"a list of {kind.__name__} objects"))
    for item in items:
        if not isinstance(item, kind):
            raise InputError(f"got {_kind(item)} among the items; pass {wanted}")
    return items


def _distinct(bags: tuple[Multiset, ...]) -> tuple[Multiset, ...]:
    return tuple(dict.fromkeys(bags)) if len(bags) > 1 else bags


def _kind(value: object) -> str:
    return f"a value of type {type(value).__name__}"


def _of_records(
    records: tuple[Record, ...], sentences: list[Tokens], meanings: list[Tokens], sizes: list[int]
) -> Corpus:
    """Return the corpus in which record k has the next `sizes[k]` data."""
    record_of = np.repeat(np.arange(len(records)), np.array(sizes, dtype=np.int64))
    lines = np.array([record.line for record in records], dtype=np.int64)[record_of]
    offsets = np.arange(len(sentences) + 1) * bool(meanings)
    return Corpus(
        _packed(sentences), _packed(meanings), offsets, lines, records=records, record_of=record_of
    )


def _packed(rows: list[Tokens]) -> Sequences:
    """Pack many short rows as one long row, which is faster, and then cut it."""
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    return replace(Sequences.of([chain.from_iterable(rows)]), starts=starts_of(lengths))


def split_candidates(side: str) -> list[list[str]]:
    """Split the right-hand side of a native line into its candidate meanings."""
    if "|" not in side:
        return [side.split()]
    candidates: list[list[str]] = [[]]
    for token in side.split():
        if token == "|":
            candidates.append([])
        else:
            candidates[-1].append(token)
    return candidates


def _from_matrix(counts: Any, label: str, names: Sequence[str] | None, prefix: str) -> Sequences:
    if not issparse(counts):
        try:
            counts = np.asarray(counts)
        except ValueError as error:
            raise InputError(f"the rows of {label} differ in length; pass a matrix") from error
        counts = counts[:, None] if counts.ndim == 1 else counts
    if counts.ndim != 2 or counts.dtype.kind not in "biuf":
        raise InputError(f"{label} must be a matrix of whole numbers from 0 to 10^18")
    entries = coo_array(counts)
    values = entries.data
    # Past 2^53 a float may already differ from the number that was meant.
    largest = 2**53 - 1 if values.dtype.kind == "f" else 10**18
    if not ((values >= 0) & (values % 1 == 0)).all() or values.max(initial=0).item() > largest:
        raise InputError(f"{label} must hold whole numbers from 0 to {largest:,}")
    if np.bincount(entries.row, values.astype(float)).max(initial=0) > 10**18:
        raise InputError(f"a row of {label} has more than the limit of 10^18 tokens")
    matrix = csr_array((values.astype(np.int64), entries.coords), shape=entries.shape)
    matrix.eliminate_zeros()
    width = matrix.shape[1]
    symbols = Sequences.of([[f"{prefix}{j}" for j in range(width)] if names is None else names])
    if not len(symbols.symbols) == len(symbols.codes) == width:
        raise InputError(f"{label} has {width} columns; give as many different names")
    starts, codes = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
    return Sequences(symbols.symbols, starts, codes, matrix.data)
