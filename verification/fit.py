"""`fit`: the best map for a corpus that no map may fit, and the lines that it fails."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Known, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.formal.sequences import Sequences
from lexground.runtime.arrays import Floats, gather, owners, starts_of
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline
from lexground.runtime.errors import InputError, InvariantError
from lexground.runtime.result import HIDDEN, Result, Row, plain
from lexground.solvers.fitting.best import Best, best_fit
from lexground.solvers.fitting.known import KnownCounts, as_matrix
from lexground.solvers.fitting.pairs import blocks, check_size
from lexground.solvers.fitting.patience import leaving
from lexground.solvers.sparse import positive_part
from lexground.statistical.glosses.concordance import Concordance, keeps_alignment
from lexground.statistical.glosses.slips import Slip, proofread
from lexground.statistical.scenes import Guess, shortest_description

# Faults are counted against morphemes in tables of this size.
_TABLE_CELLS = 1 << 20
# The search ends early enough to rank every line as failed, at about this rate.
_PAIRS_RANKED_A_SECOND = 3 * 10**7
# Ranking gets this long even when no time is left, so that a small corpus is always ranked.
_LEAST_RANKING_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Misfit:
    """A line to which the map gives a wrong meaning or, in aligned text, a line with `slips`.

    `missing` is what the line has and the map does not supply; `extra` is the reverse. `suspicion`
    is near 1 for an isolated slip, and lower when some morpheme often fails in the same way.
    """

    line: int
    missing: Multiset
    extra: Multiset
    suspicion: float
    slips: tuple[Slip, ...] = field(default=(), repr=False)


class _Misfits(Sequence[Misfit]):
    """Misfits that are made when asked for: a million take longer to make than a map to find."""

    def __init__(self, corpus: Corpus, residual: csr_array, deadline: Deadline) -> None:
        data = np.flatnonzero(np.diff(residual.indptr))
        suspicion, self.ranked = _suspicion(corpus, residual, deadline)
        self._suspicion = suspicion[data].round(4)
        self._order = np.argsort(-self._suspicion, kind="stable")
        self._corpus, self._data, self._residual = corpus, data, residual
        self.failed = tuple(data[self._order].tolist())

    def __len__(self) -> int:
        return len(self._data)

    def __getitem__(self, index: Any) -> Any:
        rows = np.atleast_1d(self._order[index])
        residual = self._residual[self._data[rows]]
        faults = (_bags(positive_part(side), self._corpus) for side in (-residual, residual))
        lines = self._corpus.lines[self._data[rows]].tolist()
        misfits = tuple(map(Misfit, lines, *faults, self._suspicion[rows].tolist()))
        return misfits if isinstance(index, slice) else misfits[0]

    def __iter__(self) -> Iterator[Misfit]:
        yield from self[:]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self[:] == tuple(other)

    def __repr__(self) -> str:
        return repr(self[:])

    def tolist(self) -> Any:
        return plain(self[:])


@dataclass(frozen=True, slots=True)
class SememeCost:
    """The missing and extra tokens of one sememe, and the fewest that any map could have."""

    sememe: str
    cost: int
    lower_bound: int


@dataclass(frozen=True, kw_only=True)
class Fit(Result):
    """The best map found. No map has a `cost`, counted in `unit`s, below `lower_bound`.

    Maps of least cost differ on the `tied` morphemes. If `complete`, they differ on no others, and
    `lexicon` is the smallest of them. Both are about the lines kept and the candidates chosen.
    `distance` is the map's missing and extra tokens over `sememe_tokens`.

    When `given` scenes, the map is a guess that is never `optimal`, and `bits` has its evidence.
    """

    given: Literal["meanings", "candidates", "scenes", "glosses"]
    optimal: bool
    cost: int
    lower_bound: int
    unit: Literal["tokens", "lines", "glosses"]
    sememe_tokens: int
    distance: float
    complete: bool
    cause: Cause | None = None
    lexicon: MeaningMap = field(repr=False)
    tied: tuple[str, ...] = field(repr=False)
    misfits: Sequence[Misfit] = field(repr=False)
    sememes: tuple[SememeCost, ...] = field(default=(), repr=False)
    bits: Mapping[str, float] = field(default_factory=dict, repr=False)
    slips_by_morpheme: Mapping[str, list[int]] = field(default_factory=dict, repr=False)
    corpus: Corpus = field(repr=False, compare=False, metadata=HIDDEN)
    prior: Prior = field(repr=False, compare=False, metadata=HIDDEN)
    # The datum of each misfit, unless the text is aligned: several data may share a line.
    failed: tuple[int, ...] = field(default=(), repr=False, compare=False, metadata=HIDDEN)

    @property
    def slips(self) -> list[Slip]:
        """The slips of all lines, the likeliest first."""
        slips = (slip for misfit in self.misfits for slip in misfit.slips)
        return sorted(slips, key=lambda slip: -slip.suspicion)

    def kept(self) -> Corpus:
        """Return the data that the map fits."""
        corpus, failed = self.corpus, np.array(self.failed, dtype=np.int64)
        if self.given == "glosses":
            wrong = abs(corpus.A @ as_matrix(self.lexicon, corpus) - corpus.B).sum(axis=1)
            unknown = corpus.A @ np.array([w not in self.lexicon for w in corpus.morphemes])
            failed = np.flatnonzero(wrong + unknown)
        return corpus.take(np.delete(np.arange(len(corpus)), failed))

    def rows(self) -> list[Row]:
        if self.given == "glosses":
            tiers = {record.line: record.text for record in self.corpus.records}
            return [
                {
                    "line": slip.line,
                    "kind": slip.kind,
                    "morphemes": " ".join(slip.morphemes),
                    "glosses": " ".join(slip.glosses),
                    "guess": None if slip.guess is None else " ".join(slip.guess),
                    "suspicion": slip.suspicion,
                    "sentence": tiers[slip.line][0],
                    "gloss line": tiers[slip.line][1],
                }
                for slip in self.slips
            ]
        return [
            {
                "line": misfit.line,
                "sentence": self.corpus.sentences.spelt(datum),
                "missing": str(misfit.missing),
                "extra": str(misfit.extra),
                "suspicion": misfit.suspicion,
            }
            for misfit, datum in zip(self.misfits, self.failed, strict=True)
        ]


def fit(
    corpus: Corpus,
    *,
    set_aside: bool = False,
    known: Known | None = None,
    assume: Iterable[str] = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    seed: int = 0,
) -> Fit:
    """Find the map with the fewest missing and extra sememe tokens, and among those the smallest.

    With `set_aside`, find the map that fails the fewest lines. Only that search uses the seed.
    A line with candidates pays for the nearest. Aligned text gets each morpheme's commonest gloss,
    and a list of likely slips. Scenes get a guess, which alone can `assume` anything.
    """
    deadline, prior = Deadline.after(timeout), Prior.of(known, assume)
    _check(corpus, prior, set_aside)
    if keeps_alignment(corpus):
        return _fit_glosses(corpus, prior)
    needed = [z for z in prior.known.necessary.symbols if z not in corpus.ignored]
    corpus = corpus.over(tuple(dict.fromkeys([*corpus.sememes, *needed])))
    counts = KnownCounts.of(prior.known, corpus)
    ranking, whole = check_size(corpus, counts) / _PAIRS_RANKED_A_SECOND, deadline
    deadline = leaving(whole, ranking)
    if corpus.scene:
        guess = shortest_description(corpus, corpus.B, prior, counts, deadline)
        return _fit_scenes(corpus, prior, guess, whole)
    B = corpus.B
    if set_aside:
        from lexground.solvers.fitting.set_aside import fewest_lines

        best, bound = fewest_lines(corpus, counts, seed, deadline)
    elif corpus.uncertain:
        from lexground.solvers.fitting.candidates import best_choice

        def start(scenes: csr_array, deadline: Deadline) -> csr_array:
            return shortest_description(corpus, scenes, prior, counts, deadline).X

        rows, best, bound = best_choice(corpus, prior, counts, start, deadline)
        B = B[rows]
    else:
        best = best_fit(corpus.A, B, deadline, counts)
        bound = int(best.bounds.sum())
    residual = corpus.A @ best.X - B
    misfits = _Misfits(corpus, residual, whole)
    wrong, tokens = int(abs(residual.data).sum()), int(B.data.sum())
    cost = len(misfits) if set_aside else wrong
    if cost < bound:
        raise InvariantError("a map costs less than the lower bound")
    cause = best.cause or (None if cost == bound and misfits.ranked else Cause.TIME)
    return Fit(
        given="candidates" if corpus.uncertain else "meanings",
        optimal=cost == bound,
        cost=cost,
        lower_bound=bound,
        unit="lines" if set_aside else "tokens",
        sememe_tokens=tokens,
        distance=wrong / max(tokens, 1),
        complete=cause is None,
        cause=cause,
        lexicon=_map(best.X, corpus),
        tied=tuple(corpus.morphemes[w] for w in np.flatnonzero(best.tied)),
        misfits=misfits,
        sememes=() if corpus.uncertain else _sememe_costs(corpus, best),
        corpus=corpus,
        prior=prior,
        failed=misfits.failed,
    )


def best_map(corpus: Corpus, prior: Prior, deadline: Deadline) -> MeaningMap:
    """Return just the map of `fit`. Only for scenes can it be sought under assumptions."""
    if corpus.aligned or corpus.scene or corpus.uncertain or prior.known:
        assume = prior.assume if corpus.scene else ()
        return fit(corpus, known=prior.known, assume=assume, timeout=deadline.remaining).lexicon
    # `fit` would also rank the lines that fail, which on a large corpus takes most of its time.
    counts = KnownCounts.of(prior.known, corpus)
    check_size(corpus, counts)
    return _map(best_fit(corpus.A, corpus.B, deadline, counts).X, corpus)


def _check(corpus: Corpus, prior: Prior, set_aside: bool) -> None:
    corpus.require_meanings("fit --set-aside" if set_aside else "fit", certain=set_aside)
    if corpus.scene and corpus.uncertain:
        raise InputError(f"{corpus.name} has candidate meanings, which cannot be scenes as well")
    if prior.assume and not corpus.scene:
        raise InputError("fit takes --assume only with --scene; add that, or use solve")


def _fit_scenes(corpus: Corpus, prior: Prior, guess: Guess, deadline: Deadline) -> Fit:
    lexicon = _map(guess.X, corpus)
    if prior and not prior.allows(lexicon, corpus.ignored):
        raise InputError(
            f"fit found no map of the {len(lexicon):,} morphemes and {len(corpus.sememes):,} "
            f"sememes of {corpus.name} that agrees with all that is known and assumed; assume less"
        )
    extra = positive_part(corpus.A @ guess.X - corpus.B)
    misfits = _Misfits(corpus, extra, deadline)
    cost, tokens = int(extra.sum()), int(corpus.B.sum())
    strongest = np.argsort(-guess.bits, kind="stable")
    return Fit(
        given="scenes",
        optimal=False,
        cost=cost,
        lower_bound=0,
        unit="tokens",
        sememe_tokens=tokens,
        distance=cost / max(tokens, 1),
        complete=False,
        cause=guess.cause or (None if misfits.ranked else Cause.TIME),
        lexicon=lexicon,
        tied=tuple(corpus.morphemes[w] for w in np.flatnonzero(guess.tied)),
        misfits=misfits,
        bits={
            corpus.morphemes[w]: round(float(guess.bits[w]), 1)
            for w in strongest[np.diff(guess.X.indptr)[strongest] > 0]
        },
        corpus=corpus,
        prior=prior,
        failed=misfits.failed,
    )


def _fit_glosses(corpus: Corpus, prior: Prior) -> Fit:
    text = Concordance.of(corpus)
    lexicon, cost, tied, slips = proofread(corpus, text, prior.known)
    by_line, by_morpheme = defaultdict(list), defaultdict(list)
    for slip in slips:
        by_line[slip.line].append(slip)
        by_morpheme[slip.morpheme].append(slip.line)
    return Fit(
        given="glosses",
        optimal=True,
        cost=cost,
        lower_bound=cost,
        unit="glosses",
        sememe_tokens=len(text),
        distance=cost / max(len(text), 1),
        complete=True,
        lexicon=MeaningMap(lexicon),
        tied=tuple(tied),
        misfits=tuple(map(_line_with, by_line.values())),
        slips_by_morpheme=dict(by_morpheme),
        corpus=corpus,
        prior=prior,
    )


def _line_with(slips: list[Slip]) -> Misfit:
    """Return a line's slips, with the glosses that mending them would take out and put in."""
    reglossed = [slip for slip in slips if slip.kind not in ("mistyped form", "word boundary")]
    written = Multiset([gloss for slip in reglossed for gloss in slip.glosses])
    meant = Multiset([gloss for slip in reglossed for gloss in slip.guess or ()])
    return Misfit(slips[0].line, written - meant, meant - written, slips[0].suspicion, tuple(slips))


def _suspicion(corpus: Corpus, residual: csr_array, deadline: Deadline) -> tuple[Floats, bool]:
    """Return the suspicion of each line's worst fault, and whether all were reached in time.

    A fault is a sememe that is missing, or extra. Its suspicion is 1 - k / (n + 1), for the line's
    morpheme that makes this least, where k of that morpheme's n lines have the fault.
    """
    deadline = Deadline.after(max(deadline.remaining, _LEAST_RANKING_SECONDS))
    A, width = corpus.A, len(corpus.morphemes)
    lines_with, suspicion = np.bincount(A.indices), np.zeros(len(corpus))
    step = max(1, _TABLE_CELLS // max(1, width))
    kinds = 2 * residual.indices + (residual.data > 0)
    marks = np.ones(residual.nnz, dtype=bool), kinds, residual.indptr
    faults = csr_array(marks, (len(corpus), 2 * residual.shape[1])).T.tocsr()
    # The rarest faults come first: they are the most suspicious, and the quickest to count.
    order = np.argsort(np.diff(faults.indptr), kind="stable")
    order = order[np.diff(faults.indptr)[order] > 0]
    runs = blocks(order, (faults @ np.diff(A.indptr))[order])
    for some in (run[i : i + step] for run in runs for i in range(0, len(run), step)):
        if deadline.expired:
            return suspicion, False
        fault, line = faults[some].nonzero()
        positions, lengths = gather(A.indptr, line)
        morphemes, habit = A.indices[positions], np.zeros(len(line))
        cells = fault.repeat(lengths) * width + morphemes
        rates = np.bincount(cells)[cells] / (lines_with[morphemes] + 1)
        np.maximum.at(habit, owners(starts_of(lengths)), rates)
        np.maximum.at(suspicion, line, 1 - habit)
    return suspicion, True


def _sememe_costs(corpus: Corpus, best: Best) -> tuple[SememeCost, ...]:
    order = np.argsort(-best.costs, kind="stable")[: np.count_nonzero(best.costs)]
    return tuple(
        SememeCost(corpus.sememes[z], int(best.costs[z]), int(best.bounds[z])) for z in order
    )


def _map(X: csr_array, corpus: Corpus) -> MeaningMap:
    return MeaningMap(dict(zip(corpus.morphemes, _bags(X, corpus), strict=True)))


def _bags(counts: csr_array, corpus: Corpus) -> list[Multiset]:
    return Sequences(corpus.sememes, counts.indptr, counts.indices, counts.data).bags()
