"""`why`: the lines behind a morpheme's meaning."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import partial
from typing import Literal

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Known, Prior
from lexground.formal.meaning_map import BagLike, Confusion, MeaningMap
from lexground.formal.multiset import Multiset, written
from lexground.formal.sequences import Sequences, normalise
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import HIDDEN, Result, Row
from lexground.solvers.cores import Rotation, minimise
from lexground.solvers.engine import data_behind
from lexground.solvers.equivalence import EquivalenceClass
from lexground.solvers.factors import Core
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.readings import Readings, supposing
from lexground.solvers.system import Goal
from lexground.verification.coverage import covered, partial_morphemes, unanswered
from lexground.verification.slack.nearly_best import BestMap, refuse_beside_slack
from lexground.verification.slack.why import SlackExplanation, why_with_slack

MOST_MEANINGS = 64


@dataclass(frozen=True)
class Explanation(Result):
    """What the data say about one morpheme, on all sememes but `ignored_sememes`.

    - `forced`: it has the one meaning in `meanings`, and `lines` suffice to force that.
    - `open`: it may have any of `meanings`, which is all of them if `all_meanings`. The two maps
      of `witness` differ on it.
    - `ruled_out`: `lines` suffice to rule out the meaning that was asked about.
    - `possible`: the map `example` gives it that meaning.

    No line can be spared if `minimal`. There are no lines if the prior alone suffices. The answer
    is about the share `covered` of the sememe tokens. If it is `partial`, the morpheme occurs with
    a sememe that is set aside, and may mean that as well. `cause` says why it is not `complete`.
    """

    morpheme: str
    status: Literal["forced", "open", "ruled_out", "possible", "undecided"]
    ignored_sememes: tuple[str, ...]
    contradicted_sememes: tuple[str, ...]
    covered: float
    partial: bool
    factored: EquivalenceClass = field(repr=False, compare=False, metadata=HIDDEN)
    meanings: tuple[Multiset, ...] = ()
    all_meanings: bool = False
    lines: tuple[int, ...] = ()
    minimal: bool = False
    witness: Confusion | None = field(default=None, repr=False)
    example: MeaningMap | None = field(default=None, repr=False)
    complete: bool = False
    cause: Cause | None = None
    data: tuple[int, ...] = field(default=(), repr=False, compare=False, metadata=HIDDEN)

    def rows(self) -> list[Row]:
        """Return a row for each of `meanings`. `?` stands for sememes that are set aside."""
        meanings = (written(m, self.partial and self.status != "ruled_out") for m in self.meanings)
        return [{"morpheme": self.morpheme, "meaning": meaning} for meaning in meanings]


def why(
    corpus: Corpus,
    morpheme: str,
    *,
    slack: int | None = None,
    not_: BagLike | None = None,
    known: Known | None = None,
    assume: Iterable[str] = (),
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Explanation | SlackExplanation:
    """Explain a morpheme's meaning or, with `not_`, why it does not have that meaning.

    With `slack`, give its margin, its nearest rival meaning and the lines against that rival.
    """
    corpus.require_meanings("why")
    morpheme = normalise(morpheme)
    if morpheme not in corpus.sentences.index:
        near = get_close_matches(morpheme, corpus.morphemes)
        hint = f"did you mean {' or '.join(map(repr, near))}?" if near else "check its spelling"
        raise InputError(f"{corpus.name} has no morpheme {morpheme!r}; {hint}")
    prior, deadline = Prior.of(known, assume), Deadline.after(timeout)
    if slack is not None:
        refuse_beside_slack({"--not": not_ is not None})
        return why_with_slack(BestMap(corpus, slack, prior, deadline), morpheme, deadline)
    found = _some_map(corpus, prior, deadline)
    aside = unanswered(found)
    blank = Explanation(
        morpheme,
        "undecided",
        found.set_aside,
        found.contradicted,
        covered(corpus, aside),
        morpheme in partial_morphemes(corpus, aside),
        found,
    )
    if not found.feasible:
        return replace(blank, cause=found.cause or Cause.TIME)
    if found.vacuous:
        return blank
    try:
        if not_ is None:
            return _meaning(found, blank, deadline)
        return _not(found, blank, Sequences.of([not_]).bag(0), deadline)
    except Undecided as error:
        return replace(blank, cause=error.cause)


def _some_map(corpus: Corpus, prior: Prior, deadline: Deadline) -> EquivalenceClass:
    return equivalence_class(corpus, deadline, prior=prior, goal=Goal.FEASIBILITY, explain=False)


def _meaning(found: EquivalenceClass, blank: Explanation, deadline: Deadline) -> Explanation:
    morpheme, corpus, readings = blank.morpheme, found.covered, Readings(found)
    if change := readings.change({morpheme: 1}, deadline):
        witness = Confusion(readings.first, readings.changed_map(change))
        two = witness.first[morpheme], witness.second[morpheme]
        answer = replace(blank, status="open", meanings=two, witness=witness)
        return _open(readings, answer, deadline)
    rotation = Rotation(corpus, corpus.sememes, found.prior, pinned=morpheme)
    meaning = readings.first[morpheme]

    def force(data: list[int]) -> bool:
        subset = corpus.take(data).over(corpus.sememes)
        if morpheme not in subset.sentences.index:
            return False
        fewer = Readings(_some_map(subset, found.prior, deadline))
        if fewer.first[morpheme] != meaning:
            rotation.escaped(data, lambda: fewer.first, deadline)
        elif change := fewer.change({morpheme: 1}, deadline):
            rotation.escaped(data, partial(fewer.changed_map, change), deadline)
        else:
            rotation.sufficient = data
        return rotation.sufficient is data

    known, aside = found.prior.known, set(found.set_aside)
    entry = known.get(morpheme) if aside.issuperset(known.uncovered) else None
    if entry and entry.necessary.without(aside) == entry.possible.without(aside):
        core = Core((), minimal=True)
    else:
        suspects = data_behind(corpus, found.prior, morpheme, deadline)
        core = minimise(suspects, force, deadline, rotation.needed)
    forced = replace(blank, status="forced", meanings=(meaning,), all_meanings=True)
    return _with_lines(forced, corpus, core)


def _open(readings: Readings, answer: Explanation, deadline: Deadline) -> Explanation:
    """Add the morpheme's other meanings to the two that the witness gives it."""
    meanings = set(answer.meanings)
    try:
        for meaning in readings.meanings(answer.morpheme, MOST_MEANINGS + 1, deadline):
            meanings.add(meaning)
        answer = replace(answer, all_meanings=len(meanings) <= MOST_MEANINGS, complete=True)
    except Undecided as error:
        answer = replace(answer, cause=error.cause)
    in_order = sorted(meanings, key=lambda meaning: (meaning.size, str(meaning)))
    return replace(answer, meanings=tuple(in_order[:MOST_MEANINGS]))


def _not(
    found: EquivalenceClass, blank: Explanation, meaning: Multiset, deadline: Deadline
) -> Explanation:
    """A meaning is ruled out iff supposing it leads to a conflict."""
    if silent := [z for z in meaning if z in found.set_aside]:
        raise InputError(
            f"the sememe {silent[0]!r} is ignored or not additive, so no map places it; "
            "leave it out of the meaning"
        )
    blank = replace(blank, meanings=(meaning,))
    if (prior := supposing(found, {blank.morpheme: meaning})) is None:
        return replace(blank, status="ruled_out", minimal=True, complete=True)
    corpus = found.covered
    supposed = _some_map(corpus, prior, deadline)
    if not supposed.conflicts:
        return replace(blank, status="possible", example=Readings(supposed).first, complete=True)
    rotation = Rotation(corpus, corpus.sememes, prior)

    def rule_out(data: list[int]) -> bool:
        fewer = _some_map(corpus.take(data).over(corpus.sememes), prior, deadline)
        if fewer.conflicts:
            rotation.sufficient = data
        else:
            fewer.require_map()
            rotation.escaped(data, partial(fewer.map_at, fewer.first), deadline)
        return bool(fewer.conflicts)

    # Lines that are minimal for one sememe may have some to spare for another. So no time is
    # spent on each sememe's own, and the fewest suspects are cut down on all sememes at once.
    suspects = (r.explain(Deadline.after(0)).data for r in supposed.factoring.refutations)
    core = minimise(min(suspects, key=len), rule_out, deadline, rotation.needed)
    return _with_lines(replace(blank, status="ruled_out"), corpus, core)


def _with_lines(answer: Explanation, corpus: Corpus, core: Core) -> Explanation:
    return replace(
        answer,
        lines=tuple(sorted(set(corpus.lines[list(core.data)].tolist()))),
        data=tuple(sorted(core.data)),
        minimal=core.minimal,
        complete=core.minimal,
        cause=None if core.minimal else Cause.TIME,
    )
