"""Other morphemes than those written: lower case, characters and adjacent runs."""

import unicodedata
from dataclasses import replace
from functools import partial

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.sequences import Sequences, normalise, ones
from lexground.runtime.arrays import gather, owners, starts_of
from lexground.runtime.errors import InputError

MAX_NGRAM = 10


def respelt(corpus: Corpus, lowercase: bool, characters: bool, ngrams: int) -> Corpus:
    """Return the corpus in lower case, then in characters, then with runs, as far as asked."""
    if lowercase:
        before, corpus = len(corpus.morphemes), _in_lower_case(corpus)
        corpus = _noted(corpus, f"lower case made {before:,} spellings {len(corpus.morphemes):,}")
    if characters:
        corpus = _noted(
            _with(corpus, split_characters(corpus.sentences)), "characters as morphemes"
        )
    if ngrams > 1:
        corpus = _with(corpus, add_ngrams(corpus.sentences, ngrams))
        corpus = _noted(corpus, f"runs of up to {ngrams} added as morphemes")
    return corpus


def _noted(corpus: Corpus, note: str) -> Corpus:
    source = corpus.source
    return replace(corpus, source=source and replace(source, notes=(*source.notes, note)))


def _with(corpus: Corpus, sentences: Sequences) -> Corpus:
    """Return the corpus with sentences whose morphemes are not those of its records."""
    source = corpus.source and replace(corpus.source, fill=None)
    return replace(
        corpus, sentences=sentences, source=source, records=(), record_of=corpus.record_of[:0]
    )


def _in_lower_case(corpus: Corpus) -> Corpus:
    records = tuple(record.respelt(partial(map, _lower)) for record in corpus.records)
    return replace(corpus, sentences=corpus.sentences.rename(_lower), records=records)


def _lower(morpheme: str) -> str:
    return normalise(morpheme.lower())


def split_characters(sentences: Sequences) -> Sequences:
    """Return the sentences with each morpheme replaced by its characters."""
    spellings = Sequences.of(map(_characters, sentences.symbols))
    positions, lengths = gather(spellings.starts, sentences.codes)
    counts = sentences.counts.repeat(lengths)
    if counts.sum(dtype=float) > 1e18:
        raise InputError("--characters would pass the limit of 10^18 tokens; use smaller counts")
    starts = starts_of(lengths)[sentences.starts]
    return Sequences(spellings.symbols, starts, spellings.codes[positions], counts)


def _characters(morpheme: str) -> list[str]:
    """Return a morpheme's characters, each with the accents that Unicode cannot compose."""
    cuts = [i for i, c in enumerate(morpheme) if not i or unicodedata.category(c)[0] != "M"]
    pieces = (morpheme[first:last] for first, last in zip(cuts, [*cuts[1:], None], strict=True))
    return [piece for piece in pieces if not piece.isspace()]


def add_ngrams(sentences: Sequences, longest: int) -> Sequences:
    """Return each sentence followed by its runs of 2 to `longest` morphemes.

    A run is named by its morphemes with spaces between, as no morpheme of a text can be.
    """
    if spaced := [w for w in sentences.symbols if " " in w]:
        raise InputError(
            f"--ngrams cannot tell the morpheme {spaced[0]!r} from a run; write it without spaces"
        )
    if (sentences.counts > 1).any():
        raise InputError("--ngrams needs word order; give sentences as text or lists, not counts")
    symbols, size = list(sentences.symbols), len(sentences.symbols)
    row = owners(sentences.starts)
    first, run = np.arange(len(row)), sentences.codes
    rows, codes = [row], [run]
    for extra in range(1, longest):
        fits = first + extra < sentences.starts[row[first] + 1]
        first = first[fits]
        pairs, run = np.unique(
            run[fits] * size + sentences.codes[first + extra], return_inverse=True
        )
        run += len(symbols)
        symbols += [f"{symbols[pair // size]} {symbols[pair % size]}" for pair in pairs.tolist()]
        rows.append(row[first])
        codes.append(run)
    row = np.concatenate(rows)
    ordered = np.concatenate(codes)[np.argsort(row, kind="stable")]
    starts = starts_of(np.bincount(row, minlength=len(sentences)))
    return Sequences(tuple(symbols), starts, ordered, ones(len(ordered)))
