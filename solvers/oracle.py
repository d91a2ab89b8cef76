"""The oracle: from a corpus to its class of maps, and to the conflicts that empty it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import NO_PRIOR, Prior
from lexground.runtime.deadline import Deadline, Undecided
from lexground.runtime.errors import CannotAssume, InputError
from lexground.solvers.engine import factorise
from lexground.solvers.equivalence import Conflict, EquivalenceClass
from lexground.solvers.factors import Core, Engine, Factor, Factoring, Refutation
from lexground.solvers.presolve.filter import MOST_PAIRS, Occurrences, check_size, first_pairs
from lexground.solvers.system import Goal
from lexground.solvers.ties import cells_of

BACKENDS = ("default", "z3", "sat")

# Trying sememes one by one must leave more than half of the time for solving the rest again.
_FOR_SINGLE_SEMEMES = 0.4
# A step with others still to come may take half of what is left, and so starves none of them.
_FOR_ONE_OF_SEVERAL = 0.5
# The plain back ends hold each pair of a morpheme and a sememe as Python objects.
_MOST_PLAIN_PAIRS = 2_000_000
# Past the deadline, reading off lines that suffice is still quick for this many conflicts.
_MOST_EXPLAINED_LATE = 200

# A refutation, with the corpus whose positions it uses and whether it may rest on the prior.
_Refuted = tuple[Corpus, Refutation, bool]


def equivalence_class(
    corpus: Corpus,
    deadline: Deadline,
    *,
    prior: Prior = NO_PRIOR,
    goal: Goal = Goal.COUNT,
    explain: bool = True,
    backend: str = "default",
) -> EquivalenceClass:
    """Return what can be proved by the deadline.

    Without `explain`, conflicts have no lines, and the factoring keeps its refutations for later.
    """
    if corpus.scene and corpus.uncertain:
        raise InputError(f"{corpus.name} has candidate meanings, which cannot be scenes as well")
    engine: Engine = partial(_attempt, _engine(backend))
    if prior.known:
        corpus = _with_known_sememes(corpus, prior)
    prior.check_nonempty(corpus.ignored)
    if "nonempty" in prior.assume and not corpus.sememes:
        raise CannotAssume(f"cannot assume nonempty: {corpus.name} has no sememe at all")
    check_size(corpus, MOST_PAIRS if backend == "default" else _MOST_PLAIN_PAIRS)
    found = _solved(engine, corpus, prior, goal, explain, deadline)
    if found.feasible:
        found.values_at(found.first)
    return found


def _solved(
    engine: Engine, corpus: Corpus, prior: Prior, goal: Goal, explain: bool, deadline: Deadline
) -> EquivalenceClass:
    factoring = engine(corpus, prior, goal, deadline)

    # Sememes that fail together, or under a prior, may hide some that fail by the data alone.
    unclear = [r for r in factoring.refutations if prior or len(r.sememes) > 1]
    suspects = [corpus.sememes[z] for refutation in unclear for z in refutation.sememes]
    refuted = _non_additive(corpus, suspects, engine, deadline.share(_FOR_SINGLE_SEMEMES))
    if refuted:
        names = [where.sememes[refutation.sememes[0]] for where, refutation, _ in refuted]
        prior.check_nonempty(names, "not additive")
        left = set(corpus.sememes).difference(names)
        corpus = corpus.over([z for z in corpus.sememes if z in left])
        factoring = engine(corpus, prior, goal, deadline.share(_FOR_ONE_OF_SEVERAL))
    refuted += [(corpus, refutation, bool(prior)) for refutation in factoring.refutations]

    if explain:
        # A refutation keeps the presolve's indexes alive, and they are as large as the corpus.
        factoring = replace(factoring, refutations=())
    return EquivalenceClass(corpus, prior, factoring, _conflicts(refuted, explain, deadline))


def _engine(backend: str) -> Engine:
    if backend not in BACKENDS:
        raise InputError(f"there is no back end {backend!r}; choose from {', '.join(BACKENDS)}")
    if backend == "default":
        return factorise
    from lexground.solvers.plain.engine import engine

    return engine(backend)


def _attempt(
    engine: Engine, corpus: Corpus, prior: Prior, goal: Goal, deadline: Deadline
) -> Factoring:
    """Run the engine. If it cannot start, keep the bounds that one datum gives each morpheme."""
    try:
        return engine(corpus, prior, goal, deadline)
    except Undecided as stop:
        cause = stop.cause
    cells = cells_of(corpus)
    pairs = first_pairs(Occurrences.of(corpus, cells), cells)
    factors, lower = [Factor.unsolved(pairs.upper > 0, cause)], np.zeros(len(pairs.upper), np.int64)
    return Factoring(pairs.morpheme, pairs.sememe, lower, pairs.upper, factors, [])


def _with_known_sememes(corpus: Corpus, prior: Prior) -> Corpus:
    sememes = dict.fromkeys([*corpus.sememes, *prior.known.possible.symbols])
    return corpus.over([z for z in sememes if z not in corpus.ignored])


def _non_additive(
    corpus: Corpus, sememes: Sequence[str], engine: Engine, deadline: Deadline
) -> list[_Refuted]:
    """Refute those of the sememes that no map fits, on the data alone and each by itself."""
    batches = [[z] for z in sememes] if corpus.uncertain or not sememes else [sememes]
    return [
        (alone, refutation, False)
        for alone in (corpus.over(batch) for batch in batches if not deadline.expired)
        for refutation in engine(
            alone, NO_PRIOR, Goal.FEASIBILITY, deadline.share(_FOR_ONE_OF_SEVERAL)
        ).refutations
    ]


def _conflicts(refuted: list[_Refuted], explain: bool, deadline: Deadline) -> tuple[Conflict, ...]:
    conflicts, late = [], 0
    # Sememes with the same column share one explanation.
    cores: dict[object, Core] = {}
    for place, (corpus, refutation, given_prior) in enumerate(refuted):
        budget = deadline.share(_FOR_ONE_OF_SEVERAL) if place + 1 < len(refuted) else deadline
        if (core := cores.get(refutation.explain)) is None:
            late += deadline.expired
            wanted = explain and late <= _MOST_EXPLAINED_LATE
            core = refutation.explain(budget) if wanted else Core((), minimal=False)
            cores[refutation.explain] = core
        names = tuple(corpus.sememes[z] for z in refutation.sememes)
        data = tuple(sorted(core.data))
        lines = tuple(sorted(set(corpus.lines[list(data)].tolist())))
        sememe = names[0] if len(names) == 1 else None
        conflicts.append(Conflict(sememe, lines, core.minimal, names, given_prior, data))
    return tuple(conflicts)
