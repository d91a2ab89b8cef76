"""What `fit` returns, whether it was given meanings, candidates, scenes or glosses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.runtime.deadline import Cause
from lexground.runtime.result import HIDDEN, Result, Row
from lexground.solvers.fitting.known import as_matrix
from lexground.statistical.glosses.slips import Slip
from lexground.verification.misfits import Misfit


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
    `lexicon` is the smallest of them. With candidates, or with lines set aside, both are about the
    choice that was made, and `complete` is false, since another choice may give a smaller map.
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
    misfits: tuple[Misfit, ...] = field(repr=False)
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
            glosses = (z for meaning in self.lexicon.values() for z in meaning)
            wide = corpus.over(tuple(dict.fromkeys([*corpus.sememes, *glosses])))
            wrong = abs(wide.A @ as_matrix(self.lexicon, wide) - wide.B).sum(axis=1)
            unknown = corpus.A @ np.array([w not in self.lexicon for w in corpus.morphemes])
            failed = np.flatnonzero(wrong + unknown)
        return corpus.take(np.delete(np.arange(len(corpus)), failed))

    def rows(self) -> list[Row]:
        if self.given == "glosses":
            tiers = [record.text for record in self.corpus.records]
            return [
                {
                    "line": slip.line,
                    "kind": slip.kind,
                    "morphemes": " ".join(slip.morphemes),
                    "glosses": " ".join(slip.glosses),
                    "guess": None if slip.guess is None else " ".join(slip.guess),
                    "suspicion": slip.suspicion,
                    "sentence": tiers[slip.record][0],
                    "gloss line": tiers[slip.record][1],
                    "translation": slip.translation,
                    "place": slip.place,
                    "line to edit": slip.line_to_edit,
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
