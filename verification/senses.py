"""`senses`: several meanings for a morpheme (bank₁, bank₂), and one of them for each token."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from operator import attrgetter
from typing import TypeVar

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.multiset import Multiset
from lexground.formal.sequences import Sequences
from lexground.runtime.arrays import Ints, owners, starts_of
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline
from lexground.runtime.errors import InputError, InvariantError
from lexground.runtime.result import HIDDEN, Result, Row
from lexground.solvers.senses.tagging import Tagging, TokenTable
from lexground.statistical.glosses.concordance import Concordance, keeps_alignment
from lexground.verification.fewest_senses import find_senses

Value = TypeVar("Value")

MAX_PAIRS = 2 * 10**7
# Checking and listing every token's sense takes the rest of the time.
_FOR_SEARCHING = 0.9


@dataclass(frozen=True, slots=True)
class Tagged:
    """The meaning of each token of a line, in order. They add up to the line's meaning.

    In interlinear text, a token that has no gloss under it has None.
    """

    line: int
    meanings: tuple[Multiset | None, ...]


@dataclass(frozen=True)
class Senses(Result):
    """A lexicon of `total` senses that fits every line. None has fewer than `lower_bound`.

    Each morpheme's senses come commonest first. `uses` has their numbers of tokens, and `examples`
    the first line of each. If `aligned`, they are read off the tiers of an interlinear text,
    and `left_out` counts the morphemes that have no gloss under them.
    """

    optimal: bool
    total: int
    lower_bound: int
    cause: Cause | None
    aligned: bool
    left_out: int
    senses: Mapping[str, tuple[Multiset, ...]] = field(repr=False)
    uses: Mapping[str, tuple[int, ...]] = field(repr=False)
    examples: Mapping[str, tuple[int, ...]] = field(repr=False)
    tokens: tuple[Tagged, ...] = field(repr=False)
    corpus: Corpus = field(repr=False, compare=False, metadata=HIDDEN)

    def disambiguated(self) -> Corpus:
        """Return the corpus with `bank_1`, `bank_2`, … for each morpheme that has several senses.

        More underscores are used if the corpus already has such a name.
        """
        several = {w: meanings for w, meanings in self.senses.items() if len(meanings) > 1}
        for width in count(1):
            names: dict[tuple[str, Multiset | None], str] = {
                (w, meaning): f"{w}{'_' * width}{rank}"
                for w, meanings in several.items()
                for rank, meaning in enumerate(meanings, 1)
            }
            if self.senses.keys().isdisjoint(names.values()):
                break
        corpus = self.corpus
        sentences = map(corpus.sentences.tokens, range(len(corpus)))
        if self.aligned:
            sentences = map(attrgetter("sentence"), corpus.records)
        lines = [
            [sense for sense in zip(sentence, tagged.meanings, strict=True) if sense[1] is not None]
            for sentence, tagged in zip(sentences, self.tokens, strict=True)
        ]
        renamed = [[names.get(sense, sense[0]) for sense in line] for line in lines]
        if not self.aligned:
            return replace(corpus, sentences=Sequences.of(renamed), source=None, records=())
        meanings = ([z for _, meaning in line for z in meaning or ()] for line in lines)
        return Corpus.from_pairs(pair for pair in zip(renamed, meanings, strict=True) if pair[0])

    def rows(self) -> list[Row]:
        return [
            {"morpheme": w, "sense": rank, "meaning": str(meaning), "tokens": uses, "example": line}
            for w, meanings in self.senses.items()
            for rank, (meaning, uses, line) in enumerate(
                zip(meanings, self.uses[w], self.examples[w], strict=True), 1
            )
        ]


def senses(
    corpus: Corpus,
    *,
    likeliest: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    seed: int = 0,
) -> Senses:
    """Give each token a meaning so that every line adds up, with as few senses as can be found.

    With `likeliest`, keep the statistical answer even where exact search could find fewer senses.
    Interlinear text needs no search: its senses are the glosses that stand under each morpheme.
    """
    deadline = Deadline.after(timeout)
    corpus.require_meanings("senses", certain=True)
    if keeps_alignment(corpus):
        return _dictionary(corpus)
    _check(corpus)
    # Sememes are coded in order of first appearance, which would leak their order within lines.
    tokens = TokenTable.of(corpus.over(sorted(corpus.sememes)))
    tagging: Tagging = []
    bound, cause = 0, None
    if len(tokens):
        searching = deadline.share(_FOR_SEARCHING)
        tagging, bound, cause = find_senses(tokens, seed, searching, keep_likeliest=likeliest)
    codes = {bag: code for code, bag in enumerate(dict.fromkeys(tagging))}
    meanings = [Multiset([tokens.corpus.sememes[z] for z in bag]) for bag in codes]
    meaning = np.fromiter(map(codes.__getitem__, tagging), dtype=np.int64)
    result = _tabulated(
        corpus, corpus.morphemes, meanings, tokens.morpheme, meaning, tokens.starts, corpus.lines
    )
    if not tokens.adds_up(tagging) or result.total < bound:
        raise InvariantError("the senses do not add up, or are fewer than the lower bound")
    optimal = result.total == bound
    return replace(result, optimal=optimal, lower_bound=bound, cause=None if optimal else cause)


def _check(corpus: Corpus) -> None:
    lengths, sizes = corpus.A.sum(axis=1), corpus.B.sum(axis=1)
    if len(mute := corpus.lines[(lengths == 0) & (sizes > 0)]):
        raise InputError(
            f"{corpus.name}, line {mute[0]}: no morpheme can carry this meaning; "
            "add the sentence or remove the line"
        )
    if lengths @ (sizes + 1.0) > MAX_PAIRS:
        raise InputError(
            f"the lines of {corpus.name} pair a morpheme token with a sememe token more than "
            f"{MAX_PAIRS:,} times, the limit of senses; use fewer or shorter lines"
        )


def _dictionary(corpus: Corpus) -> Senses:
    text, records = Concordance.of(corpus.records, corpus.ignored), corpus.records
    morpheme, gloss, starts = text.form, text.written, text.running.line_starts
    lines = np.array([record.line for record in records])
    return _tabulated(corpus, text.morphemes.symbols, text.meanings, morpheme, gloss, starts, lines)


def _tabulated(
    corpus: Corpus,
    morphemes: Sequence[str],
    meanings: Sequence[Multiset],
    morpheme: Ints,
    meaning: Ints,
    starts: Ints,
    lines: Ints,
) -> Senses:
    """Return the senses of tokens, given by their codes, as if no others would do.

    `lines[i]` has the tokens `starts[i]:starts[i + 1]`. A token whose meaning is -1 is left out.
    """
    glossed = np.flatnonzero(meaning >= 0)
    keys = (morpheme * len(meanings) + meaning)[glossed]
    _, first, uses = np.unique(keys, return_index=True, return_counts=True)
    first = glossed[first]
    order = np.lexsort((first, -uses, morpheme[first]))
    first, uses = first[order], uses[order]
    ends = starts_of(np.bincount(morpheme[first], minlength=len(morphemes))).tolist()

    def by_morpheme(values: list[Value]) -> dict[str, tuple[Value, ...]]:
        return {w: tuple(values[a:b]) for w, (a, b) in zip(morphemes, pairwise(ends), strict=True)}

    of_token = list(map([*meanings, None].__getitem__, meaning.tolist()))
    spans = zip(lines.tolist(), pairwise(starts.tolist()), strict=True)
    return Senses(
        optimal=True,
        total=len(first),
        lower_bound=len(first),
        cause=None,
        aligned=keeps_alignment(corpus),
        left_out=len(meaning) - len(glossed),
        senses=by_morpheme([meanings[code] for code in meaning[first].tolist()]),
        uses=by_morpheme(uses.tolist()),
        examples=by_morpheme(lines[owners(starts)[first]].tolist()),
        tokens=tuple(Tagged(line, tuple(of_token[a:b])) for line, (a, b) in spans),
        corpus=corpus,
    )
