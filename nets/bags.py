"""Commands as bags of terms, weighted by tf-idf: words, pairs of words, and runs of letters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from scipy.sparse import csr_array

from lexground.nets.episodes import Command
from lexground.nets.situations import Floats
from lexground.runtime.arrays import owners, starts_of

_RUN_LENGTHS = range(2, 6)


@dataclass(frozen=True, eq=False)
class TfIdf:
    """The terms of the training commands, and the inverse document frequency of each.

    `idf` has one entry more than `terms`, which serves for every term that training lacked.
    """

    terms: tuple[str, ...]
    idf: Floats

    @classmethod
    def of(cls, commands: Sequence[Command]) -> "TfIdf":
        columns: dict[str, int] = {}
        used = np.concatenate([counts.indices for counts in _count(commands, columns)])
        frequencies = np.bincount(used, minlength=len(columns) + 1)
        idf = 1 + np.log((1 + len(commands)) / (1 + frequencies))
        return cls(tuple(columns), idf.astype(np.float32))

    def vectors(self, commands: Sequence[Command]) -> csr_array:
        """Return a unit row for each command, in which the words and the letters weigh the same.

        New terms get columns after those of `terms`, since a speaker may say them again.
        """
        columns = {term: column for column, term in enumerate(self.terms)}
        words, letters = _count(commands, columns)
        for part in words, letters:
            idf = self.idf[np.minimum(part.indices, len(self.terms))]
            weights, rows = (1 + np.log(part.data)) * idf, owners(part.indptr)
            lengths = np.sqrt(2 * np.bincount(rows, weights**2))
            part.data = (weights / lengths[rows]).astype(np.float32)
        return words + letters


def _count(commands: Sequence[Command], columns: dict[str, int]) -> tuple[csr_array, csr_array]:
    """Count each command's words and pairs, and its runs of letters. `columns` gains new terms."""
    said = [[word.casefold() for word in command.words] for command in commands]
    spellings: dict[str, int] = {}
    spelt = _tally(said, spellings)
    runs = _tally(map(_runs, spellings), columns)
    words = _tally(([*each, *map(" ".join, pairwise(each))] for each in said), columns)
    runs.resize(len(spellings), len(columns))
    return words, spelt @ runs


def _runs(word: str) -> list[str]:
    # Spaces mark the word's ends, and one more in front keeps a run apart from every word.
    marked = f" {word} "
    return [f" {marked[i : i + n]}" for n in _RUN_LENGTHS for i in range(len(marked) - n + 1)]


def _tally(bags: Iterable[Sequence[str]], columns: dict[str, int]) -> csr_array:
    rows = [[columns.setdefault(term, len(columns)) for term in bag] for bag in bags]
    used, starts = np.fromiter(chain(*rows), np.int64), starts_of(np.array(list(map(len, rows))))
    counts = csr_array((np.ones(len(used), np.float32), used, starts), (len(rows), len(columns)))
    counts.sum_duplicates()
    return counts
