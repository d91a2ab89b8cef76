"""`check`: does a sentence set identify every map (Corollary 1), and do its meanings leave one?"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import NO_PRIOR, Known, Prior
from lexground.formal.meaning_map import Confusion
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import Row, YesOrNo
from lexground.solvers.linear.elimination import eliminate
from lexground.verification.identifiability.algorithm1_limit import Algorithm1Limit, judged
from lexground.verification.identifiability.assumptions import confounds_given, known_morphemes
from lexground.verification.identifiability.confounds import confounds, named
from lexground.verification.identifiability.symbolic import (
    MAX_MORPHEMES,
    Symbolic,
    solve_symbolically,
)

if TYPE_CHECKING:
    from lexground.solvers.equivalence import Status

# The sentence set gives the exit code, so it gets the larger part of the time. The meanings get
# the rest, and whatever it leaves.
_SENTENCES_SHARE = 0.6


@dataclass(frozen=True)
class Identifiability(YesOrNo):
    """Whether the sentence set identifies every map, and whether its own meanings leave one.

    `groups` splits `undetermined` by what is confounded with what. Adding the sentences of `add`,
    each one morpheme, makes the set identifiable; without assumptions no fewer sentences can.
    `status`, `non_additive`, `contradicted` and `algorithm1` answer for the corpus's own meanings,
    and are None for a sentence set; so is `covered`, the share of sememe tokens not set aside.
    All but `rank` and `symbolic` take for granted `assume`, and a lexicon that fixes `known` of the
    morphemes. What was not proved is None, and `undecided` and `cause` then say why.
    """

    identifiable: bool | None
    sentences: int
    morphemes: int
    rank: int | None = None
    undetermined: tuple[str, ...] | None = field(default=None, repr=False)
    groups: tuple[tuple[str, ...], ...] | None = field(default=None, repr=False)
    witness: Confusion | None = field(default=None, repr=False)
    add: tuple[str, ...] | None = field(default=None, repr=False)
    status: "Status | None" = None
    non_additive: tuple[str, ...] | None = field(default=None, repr=False)
    contradicted: tuple[str, ...] | None = field(default=None, repr=False)
    covered: float | None = field(default=None, repr=False)
    algorithm1: Algorithm1Limit | None = None
    symbolic: Symbolic | None = field(default=None, repr=False)
    assume: tuple[str, ...] = field(default=(), repr=False)
    known: int | None = field(default=None, repr=False)
    undecided: str | None = None
    cause: Cause | None = field(default=None, repr=False)

    def rows(self) -> list[Row]:
        add = set(self.add or ())
        return [
            {"morpheme": w, "group": number, "add_alone": w in add}
            for number, group in enumerate(self.groups or (), 1)
            for w in group
        ]


def check(
    corpus: Corpus,
    *,
    known: Known | None = None,
    assume: Iterable[str] = (),
    symbolic: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    seed: int = 0,
) -> Identifiability:
    """Decide whether any two maps give every sentence the same meaning.

    If the corpus has meanings, also say whether they leave one map, and what Algorithm 1 finds.
    Only maps that agree with `known` and `assume` count. Nothing depends on `seed`.
    """
    if not corpus.morphemes:
        raise InputError(f"{corpus.name} has no morphemes; check needs at least one sentence")
    if symbolic and len(corpus.morphemes) > MAX_MORPHEMES:
        raise InputError(
            f"{corpus.name} has {len(corpus.morphemes):,} morphemes, and a symbolic solution is "
            f"limited to {MAX_MORPHEMES}; check a part of the sentences, or leave out --symbolic"
        )
    prior = Prior.of(known, assume) if known or assume else NO_PRIOR
    deadline = Deadline.after(timeout)
    if not (corpus.has_meanings and corpus.sememes):
        return _of_sentences(corpus, prior, symbolic, deadline)
    result = _of_sentences(corpus, prior, symbolic, deadline.share(_SENTENCES_SHARE))
    return _with_meanings(result, corpus, prior, deadline)


def _of_sentences(
    corpus: Corpus, prior: Prior, symbolic: bool, deadline: Deadline
) -> Identifiability:
    height, width = corpus.A.shape
    # Each answer is noted as soon as it is proved, so that it survives a timeout.
    answers: dict[str, Any] = {"identifiable": False if height < width and not prior else None}
    try:
        elimination = eliminate(corpus.A, deadline)
        answers["rank"] = elimination.rank
        if prior and elimination.rank < width:
            found = confounds_given(corpus, prior, elimination, deadline)
        else:
            add = named(corpus.morphemes, elimination.free)
            answers.update(identifiable=not add, add=add)
            found = confounds(corpus.morphemes, elimination, deadline)
        answers.update(found._asdict(), identifiable=not found.add)
        if symbolic:
            answers["symbolic"] = solve_symbolically(corpus, elimination, deadline)
    except Undecided as error:
        answers.update(undecided=str(error), cause=error.cause)
    known = len(known_morphemes(corpus, prior)) if prior.known else None
    assume = tuple(sorted(prior.assume))
    return Identifiability(sentences=height, morphemes=width, assume=assume, known=known, **answers)


def _with_meanings(
    result: Identifiability, corpus: Corpus, prior: Prior, deadline: Deadline
) -> Identifiability:
    from lexground.solvers.oracle import equivalence_class
    from lexground.solvers.system import Goal
    from lexground.verification.coverage import covered, unanswered

    # In scenes Algorithm 1 is judged by each morpheme's greatest meaning, which needs the bounds.
    goal = Goal.BOUNDS if corpus.scene and "nonempty" not in prior.assume else Goal.UNIQUENESS
    found = equivalence_class(corpus, deadline, prior=prior, goal=goal, explain=False)
    late = found.status == "undecided" or not found.feasible
    if late and not result.undecided:
        result = replace(
            result, undecided="the meanings were not solved", cause=found.cause or Cause.TIME
        )
    return replace(
        result,
        status=found.status,
        non_additive=tuple(z for c in found.conflicts if not c.given_prior for z in c.sememes),
        contradicted=found.contradicted,
        covered=covered(corpus, unanswered(found)),
        algorithm1=judged(found) if found.additive and not late else None,
    )
