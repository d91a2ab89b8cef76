"""Many sequences of symbols, packed in arrays: one side of a corpus."""

import unicodedata
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.meaning_map import BagLike
from lexground.formal.multiset import Multiset
from lexground.runtime.arrays import Ints, gather, starts_of
from lexground.runtime.errors import InputError

# Sums within one sentence or meaning then stay inside int64.
MAX_TOKENS = 10**18
MAX_TOKENS_SPELT_OUT = 10**7


def normalise(symbol: str) -> str:
    """Return the one spelling under which a symbol is known."""
    return unicodedata.normalize("NFC", symbol)


def ones(size: int) -> Ints:
    """Return the counts of tokens that are spelt out. They take no memory, and are read-only."""
    return np.broadcast_to(np.int64(1), size)


@dataclass(frozen=True, eq=False)
class Sequences:
    """Row i has, for each p in `starts[i]:starts[i + 1]`, `counts[p]` copies of `codes[p]`."""

    symbols: tuple[str, ...]
    starts: Ints
    codes: Ints
    counts: Ints

    @classmethod
    def of(cls, rows: Iterable[BagLike]) -> "Sequences":
        packer = Packer()
        for row in rows:
            packer.add(row)
        return packer.pack()

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def matrix(self) -> csr_array:
        """The rows × symbols counts, with sorted columns and no stored zero."""
        shape = (len(self), len(self.symbols))
        matrix = csr_array((self.counts, self.codes, self.starts), shape=shape, copy=True)
        matrix.sum_duplicates()
        return matrix

    @cached_property
    def index(self) -> dict[str, int]:
        """Each symbol's code."""
        return {symbol: code for code, symbol in enumerate(self.symbols)}

    def bag(self, row: int) -> Multiset:
        span = slice(self.matrix.indptr[row], self.matrix.indptr[row + 1])
        symbols = map(self.symbols.__getitem__, self.matrix.indices[span].tolist())
        return Multiset(dict(zip(symbols, self.matrix.data[span].tolist(), strict=True)))

    def bags(self) -> list[Multiset]:
        """Return every row's bag, faster than one at a time."""
        return list(self.each_bag())

    def each_bag(self) -> Iterator[Multiset]:
        """Yield every row's bag in turn."""
        matrix = self.matrix
        symbols = map(self.symbols.__getitem__, matrix.indices.data)
        counts = zip(symbols, matrix.data.data, strict=True)
        return (Multiset(dict(islice(counts, n))) for n in np.diff(matrix.indptr).tolist())

    def tokens(self, row: int) -> tuple[str, ...]:
        span = slice(self.starts[row], self.starts[row + 1])
        counts = self.counts[span]
        if sum(counts.tolist()) > MAX_TOKENS_SPELT_OUT:
            raise InputError(
                f"cannot spell out more than {MAX_TOKENS_SPELT_OUT:,} tokens in a row; "
                "use smaller counts"
            )
        return tuple(map(self.symbols.__getitem__, self.codes[span].repeat(counts).tolist()))

    def shown(self, row: int) -> list[tuple[str, str]]:
        """Return each symbol of a row with its text, which has its count if that is above 1.

        The runs that `--ngrams` adds only repeat the row's other symbols, and are left out.
        """
        span = slice(self.starts[row], self.starts[row + 1])
        symbols = [self.symbols[code] for code in self.codes[span].tolist()]
        present = set(symbols)
        return [
            (symbol, f"{symbol}×{n}" if n > 1 else symbol)
            for symbol, n in zip(symbols, self.counts[span].tolist(), strict=True)
            if " " not in symbol or not present.issuperset(symbol.split(" "))
        ]

    def spelt(self, row: int) -> str:
        """Return a row for a person to read, however large its counts."""
        return " ".join(text for _, text in self.shown(row))

    def take(self, rows: Ints) -> "Sequences":
        """Return the chosen rows, over just the symbols that they use."""
        positions, lengths = gather(self.starts, rows)
        used, codes = np.unique(self.codes[positions], return_inverse=True)
        symbols = tuple(map(self.symbols.__getitem__, used.tolist()))
        return Sequences(symbols, starts_of(lengths), codes, self.counts[positions])

    def over(self, symbols: Sequence[str]) -> "Sequences":
        """Return every row over another vocabulary, without the symbols that it lacks."""
        if symbols == self.symbols:
            return self
        index = {symbol: code for code, symbol in enumerate(symbols)}
        codes = np.array([index.get(s, -1) for s in self.symbols], dtype=np.int64)[self.codes]
        kept = codes >= 0
        starts = starts_of(kept.astype(np.int64))[self.starts]
        return Sequences(tuple(symbols), starts, codes[kept], self.counts[kept])

    def rename(self, name: Callable[[str], str]) -> "Sequences":
        """Return the rows with each symbol renamed; symbols that get one name merge."""
        renamed = Sequences.of([map(name, self.symbols)])
        return Sequences(renamed.symbols, self.starts, renamed.codes[self.codes], self.counts)


def rows_of(matrix: csr_array, symbols: tuple[str, ...]) -> Sequences:
    """Return a matrix's rows as bags of these symbols."""
    matrix.eliminate_zeros()
    starts, codes = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
    return Sequences(symbols, starts, codes, matrix.data)


class _Codes(dict[str, int]):
    """Codes in order of first sight. Each spelling is checked and normalised only once."""

    def __init__(self) -> None:
        self.symbols: dict[str, int] = {}

    def __missing__(self, spelling: str) -> int:
        if not isinstance(spelling, str) or not spelling:
            raise InputError(f"{spelling!r} is not a symbol; write each symbol as non-empty text")
        code = self[spelling] = self.symbols.setdefault(normalise(spelling), len(self.symbols))
        return code


class Packer:
    """Builds `Sequences` a row at a time, so that a large file is never held as tokens."""

    def __init__(self) -> None:
        self._codes = _Codes()
        self._packed = array("q")
        self._starts = array("q", [0])
        self._repeats: dict[int, int] = {}

    def add(self, row: BagLike) -> None:
        if isinstance(row, str):
            row = row.split()
        elif not isinstance(row, list) and isinstance(row, Mapping):
            counts = _checked_counts(row)
            self._repeats.update(enumerate(counts.values(), len(self._packed)))
            row = counts.keys()
        try:
            self._packed.extend(map(self._codes.__getitem__, row))
        except TypeError as error:
            raise InputError(
                "expected a string, a list of symbols, or symbols with counts"
            ) from error
        self._starts.append(len(self._packed))

    def pack(self) -> Sequences:
        counts = ones(len(self._packed))
        if self._repeats:
            counts = counts.copy()
            counts[list(self._repeats)] = list(self._repeats.values())
        codes = np.array(self._packed, dtype=np.int64)
        return Sequences(tuple(self._codes.symbols), np.array(self._starts), codes, counts)


def _checked_counts(row: Mapping[str, float]) -> dict[str, int]:
    for symbol, count in row.items():
        # Past 2^53 a float may already differ from the number that was meant.
        whole = isinstance(count, float) and count.is_integer() and count < 2**53
        if (
            isinstance(count, bool)
            or not (whole or isinstance(count, int | np.integer))
            or count < 0
        ):
            raise InputError(f"the count of {symbol!r} must be a whole number, 0 or more")
    counts = {symbol: int(count) for symbol, count in row.items() if count}
    if sum(counts.values()) > MAX_TOKENS:
        raise InputError("a sentence or meaning has more than the limit of 10^18 tokens")
    return counts
