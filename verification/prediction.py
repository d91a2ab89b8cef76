"""What `predict` returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import Record
from lexground.runtime.deadline import Cause
from lexground.runtime.result import HIDDEN
from lexground.solvers.equivalence import EquivalenceClass
from lexground.verification.items import GlossScore, GuessScore, HeldOutScore, ScoredItems


@dataclass(frozen=True, kw_only=True)
class Prediction(ScoredItems):
    """What training determines about each test sentence, on all sememes but `ignored_sememes`.

    Those sememes make up the share `covered` of the sememe tokens in the test meanings, or in
    training if there are none. `cause` says why some item is undecided.

    With guesses from interlinear text, `gloss_score` checks them against the test file, and
    `held_out` says how often such guesses were right within training. `glossed` has the test
    records with them, for `write_glossed`, and `glossary` each morpheme's most frequent one.
    """

    covered: float
    cause: Cause | None
    ignored_sememes: tuple[str, ...]
    contradicted_sememes: tuple[str, ...]
    additive_sememes: tuple[str, ...] = field(repr=False)
    assume: tuple[str, ...]
    guess_score: GuessScore | None
    gloss_score: GlossScore | None
    held_out: HeldOutScore | None
    glossary: Mapping[str, str] | None = field(repr=False)
    glossed: tuple[Record, ...] = field(repr=False, metadata=HIDDEN)
    # The test corpus as it was given. `test` has one datum for each item.
    asked: Corpus = field(repr=False, compare=False, metadata=HIDDEN)
    factored: EquivalenceClass = field(repr=False, compare=False, metadata=HIDDEN)
