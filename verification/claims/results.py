"""What `prove` returns."""

from dataclasses import dataclass, field
from typing import Any

from lexground.formal.corpus import Corpus
from lexground.formal.meaning_map import MeaningMap
from lexground.runtime.deadline import Cause
from lexground.runtime.result import HIDDEN, Row, YesOrNo
from lexground.verification.claims.claim import Outcome
from lexground.verification.claims.things import Sentence, SentenceList, Text


@dataclass(frozen=True)
class Proof:
    """A proof for every size: the `steps` that Z3 proved from the lemmas about sums.

    `about` names the learner and the invariant, if there are any. `left` is what a larger argument
    still needs. `smtlib` is the whole proof, with those of the lemmas, for any SMT solver.
    """

    steps: tuple[str, ...]
    about: dict[str, str]
    left: str | None
    smtlib: str = field(repr=False, metadata=HIDDEN)


@dataclass(frozen=True)
class ClaimResult:
    """The outcome of one claim, and exactly what it rests on.

    `scope` gives the least and greatest of each bound that the claim has, with None for no bound.
    `inner_scopes` gives the bounds of each search by `maps` or `meanings` inside the claim, `texts`
    those of each search of every text, and `unmet` the sizes at which no case met the premises.
    It is `trusting` if one of those took a learner's `state()` on trust.
    The search judged `cases`, of which `met` met the premises; a symbolic case is a choice of all
    that stayed bounded. Cases may be counted `up_to_renaming` and yet judged under `every_naming`.
    An unfinished search gives the size that it `reached`. `witness` holds the arguments of the
    counterexample or example, and `failing_text` shows where a learner went wrong on it.
    A theorem has a `proof`, or else a `failed_step`, with a case that shows why in `failing_text`.
    """

    name: str
    outcome: Outcome
    expected: Outcome
    as_expected: bool
    statement: str
    engine: str
    scope: dict[str, tuple[int, int | None]]
    inner_scopes: tuple[dict[str, int], ...]
    texts: tuple[str, ...]
    trusting: bool
    repeats: bool | None
    up_to_renaming: bool
    every_naming: bool
    cases: int
    met: int
    unmet: dict[str, tuple[int, ...]]
    reached: dict[str, int] | None
    witness: dict[str, Any] | None
    failing_text: tuple[str, ...]
    smallest: bool | None
    reason: str | None
    cause: Cause | None
    proof: Proof | None = None
    failed_step: str | None = None

    def __str__(self) -> str:
        witness = [f"{name} = {thing}" for name, thing in (self.witness or {}).items()]
        head = f"{self.name}: {self.outcome} (expected {self.expected})"
        return "\n".join([head, *witness, *self.failing_text, *filter(None, [self.reason])])

    def corpora(self) -> dict[str, Corpus]:
        """Return the witness as corpora, by name.

        The first, under the claim's name, has its texts and its sentences as its first map reads
        them. If there are several arguments, each follows as `claim.argument`. A map by itself is
        the corpus in which each morpheme is a sentence.
        """
        if not self.witness:
            return {}
        things = self.witness.items() if len(self.witness) > 1 else ()
        return {
            self.name: _corpus(list(self.witness.values())),
            **{f"{self.name}.{name}": _corpus([thing]) for name, thing in things},
        }


@dataclass(frozen=True)
class Findings(YesOrNo):
    """The outcome of each claim. `as_expected` says whether each came out as it was meant to."""

    claims: tuple[ClaimResult, ...]
    as_expected: bool

    def rows(self) -> list[Row]:
        columns = ("name", "outcome", "expected", "engine", "cases", "met", "reason")
        return [{column: getattr(finding, column) for column in columns} for finding in self.claims]


def _corpus(things: list[Any]) -> Corpus:
    if texts := [thing for thing in things if isinstance(thing, Text)]:
        return texts[0].corpus
    mu = next((thing for thing in things if isinstance(thing, MeaningMap)), None)
    sentences = SentenceList(
        sentence
        for thing in things
        if not isinstance(thing, MeaningMap)
        for sentence in ([thing] if isinstance(thing, Sentence) else thing)
    )
    return sentences.corpus if mu is None else Text.of(sentences or mu, mu).corpus
