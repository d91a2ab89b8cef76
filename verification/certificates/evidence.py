"""The evidence for each kind of result, in the form that the checker reads."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import Result
from lexground.solvers.equivalence import Conflict, EquivalenceClass
from lexground.solvers.linear.elimination import eliminate
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.system import Goal
from lexground.verification.certificates import checker
from lexground.verification.certificates.checker import Bag, Datum, Model, Theory
from lexground.verification.certificates.data import data_of
from lexground.verification.certificates.prover import Prover
from lexground.verification.certificates.residue import Step
from lexground.verification.identifiability.check import Identifiability
from lexground.verification.items import DETERMINED
from lexground.verification.prediction import Prediction
from lexground.verification.solve import Solution

Json = dict[str, Any]

# Checking a kernel may cost this many steps for each entry of A, and this many in any case.
_KERNEL_STEPS_PER_ENTRY, _KERNEL_STEPS = 20, 10**6
# The pivots are checked again with the whole certificate, which must find time for that.
_FOR_CHECKING_PIVOTS = 0.3
# The rest is for refuting the conflicts that are found.
_FOR_FINDING_CONFLICTS = 0.5
# One hard conflict may take half of what is left, and so starves no other.
_FOR_ONE_CONFLICT = 0.5


class Evidence(NamedTuple):
    """A certificate's body. It is `complete` unless some part was left out for lack of time."""

    body: Json
    complete: bool = True


def evidence_for(result: Result, corpora: Sequence[Corpus], deadline: Deadline) -> Evidence:
    """Return the evidence for a result's verdict, or raise `Undecided`."""
    match result, corpora:
        case Identifiability(), _ if result.assume or result.known is not None:
            raise InputError(
                "check gives no certificate under --assume or --known; "
                "solve gives one for a corpus with meanings"
            )
        case Identifiability(), [corpus] if corpus.A.shape == (result.sentences, result.morphemes):
            return _of_sentences(corpus, deadline)
        case Solution(), [corpus] if _is_about(result.factored, corpus):
            return _of_corpus(result.factored, corpus, deadline)
        case Prediction(), [train, test] if (
            _is_about(result.factored, train) and test is result.asked
        ):
            determined = np.flatnonzero(result.verdicts.status == DETERMINED).tolist()
            return _of_corpus(result.factored, train, deadline, result.test, determined)
    raise InputError(
        "certify takes a result of check, solve or predict, and then the very corpora that gave it"
    )


def _is_about(found: EquivalenceClass, corpus: Corpus) -> bool:
    return found.corpus.sentences is corpus.sentences and found.corpus.ignored == corpus.ignored


def _of_sentences(corpus: Corpus, deadline: Deadline) -> Evidence:
    """Prove the rank; where that proof is too slow to check, just that the rank is not full."""
    elimination, name = eliminate(corpus.A, deadline), corpus.morphemes
    kernel, sentences = elimination.kernel(deadline), corpus.sentences.bags()
    rows, columns = (elimination.rows + 1).tolist(), elimination.pivots.tolist()
    pivots = [(number, name[j]) for number, j in zip(rows, columns, strict=True)]
    chosen: Sequence[int] = range(len(kernel))
    steps = np.bincount(corpus.A.indices)[kernel.columns].sum()
    large = steps > _KERNEL_STEPS_PER_ENTRY * corpus.A.nnz + _KERNEL_STEPS
    if chosen and (
        large or not _checks_in_time(sentences, pivots, deadline.share(_FOR_CHECKING_PIVOTS))
    ):
        pivots, chosen = [], [int(np.diff(kernel.starts).argmin())]
    return Evidence(
        {
            "verdict": "not identifiable" if chosen else "identifiable",
            "digests": [checker.digest(sentences)],
            "pivots": pivots,
            "kernel": [{name[j]: n for j, n in kernel.vector(i).items()} for i in chosen],
        }
    )


def _checks_in_time(sentences: Sequence[Bag], pivots: list[Any], deadline: Deadline) -> bool:
    with suppress(Undecided):
        checker.count_pivots(sentences, pivots, deadline.check)
        return True
    return False


def _of_corpus(
    found: EquivalenceClass,
    corpus: Corpus,
    deadline: Deadline,
    test: Corpus | None = None,
    determined: Sequence[int] = (),
) -> Evidence:
    """Refute each conflict, and prove the status of the rest or the `determined` test sentences."""
    premises = _premises(corpus, found.prior)
    data = checker.restrict(data_of(corpus), lambda z: True)
    sentences = [] if test is None else test.sentences.bags()
    conflicts = list(_refutations(_explained(found, corpus, deadline), data, premises, deadline))
    body: Json = {
        "verdict": "inconsistent" if conflicts else found.status,
        "digests": [checker.digest(data), *([] if test is None else [checker.digest(sentences)])],
        "premises": premises,
        "conflicts": conflicts,
        "maps": [],
        "proof": [],
        "items": [],
    }
    complete = len(conflicts) == len(found.conflicts)
    if complete and (found.additive or not conflicts):
        try:
            model = checker.rest_model(data, premises, conflicts)
            wanted: dict[int, Bag] = {i + 1: sentences[i] for i in determined}
            body |= _of_rest(found, model, wanted, deadline)
        except Undecided:
            complete = False
    if not (conflicts or body["maps"]):
        cause = found.cause or Cause.TIME
        raise Undecided(f"no proof was found, since {cause.advice}", cause)
    return Evidence(body, complete)


def _premises(corpus: Corpus, prior: Prior) -> Json:
    return {
        "scene": corpus.scene,
        "ignored": corpus.ignored,
        "assume": sorted(prior.assume),
        "known": {
            w: {z: (entry.necessary[z], most) for z, most in entry.possible.items()}
            for w, entry in prior.known.items()
        },
        "uncovered": prior.known.uncovered,
    }


def _explained(found: EquivalenceClass, corpus: Corpus, deadline: Deadline) -> Sequence[Conflict]:
    """Return the conflicts with their lines, which `predict` has no need to find."""
    if all(conflict.lines for conflict in found.conflicts):
        return found.conflicts
    again = equivalence_class(
        corpus, deadline.share(_FOR_FINDING_CONFLICTS), prior=found.prior, goal=Goal.FEASIBILITY
    )
    wanted = {conflict.sememes for conflict in found.conflicts}
    # A conflict lacks lines if the time ran out, or if the prior alone is at fault.
    return [c for c in again.conflicts if c.sememes in wanted and (c.lines or c.minimal)]


def _refutations(
    conflicts: Sequence[Conflict],
    data: list[Datum],
    premises: Json,
    deadline: Deadline,
) -> Iterator[Json]:
    for conflict in conflicts:
        sememes = None if "nonempty" in premises["assume"] else conflict.sememes
        claim = {"sememes": sememes, "data": [position + 1 for position in sorted(conflict.data)]}
        budget = deadline if conflict is conflicts[-1] else deadline.share(_FOR_ONE_CONFLICT)
        with suppress(Undecided):
            model = checker.conflict_model(data, premises, claim)
            prover = Prover(Theory(model, budget.check), budget)
            prover.refute()
            yield {**claim, "proof": prover.steps}


def _of_rest(
    found: EquivalenceClass, model: Model, test: dict[int, Bag], deadline: Deadline
) -> Json:
    found.require_map()
    factors = found.factoring.factors
    mu = found.map_at(found.first)
    # A sentence with a morpheme that only the known lexicon has is no matter for the data.
    test = {n: s for n, s in test.items() if s.keys() <= model.morphemes}
    if test:
        items = [(number, mu(sentence)) for number, sentence in test.items()]
        proof = _determine(Theory(model, deadline.check), mu, list(test.values()), deadline)
        return {"verdict": "determined", "maps": [dict(mu)], "proof": proof, "items": items}
    if found.additive_count == 1:
        theory = Theory(model, deadline.check)
        prover = Prover(theory, deadline)
        prover.pin(_values(theory, mu))
        return {"maps": [dict(mu)], "proof": prover.steps}
    other = found.map_at([factor.points[-1] for factor in factors])
    if other == mu:
        raise Undecided("no second map was found", found.cause or Cause.TIME)
    return {"maps": [dict(mu), dict(other)]}


def _determine(theory: Theory, mu: MeaningMap, test: list[Bag], deadline: Deadline) -> list[Step]:
    prover, values = Prover(theory, deadline), _values(theory, mu)
    for sentence in test:
        for terms in theory.counts(sentence).values():
            prover.settle(terms, sum(a * values[j] for j, a in terms.items()))
    return prover.steps


def _values(theory: Theory, mu: MeaningMap) -> dict[int, int]:
    return {j: mu[w][z] for w, variables in theory.x.items() for z, j in variables.items()}
