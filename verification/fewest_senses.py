"""The search for the fewest senses: from a map if one fits, else from the likeliest tagging."""

import numpy as np

from lexground.runtime.arrays import Ints
from lexground.runtime.deadline import Cause, Deadline
from lexground.solvers.fitting.known import as_matrix
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.senses.slots import fewest, is_small
from lexground.solvers.senses.tagging import Tagging, TokenTable, bags_of
from lexground.solvers.system import Goal
from lexground.statistical.glosses.likeliest import likeliest, rough_map

# Fractions of the time left. The likeliest tagging is the answer, so it gets the most.
_FOR_ONE_MAP, _FOR_LIKELIEST, _FOR_BOUND = 0.2, 0.9, 0.2
# Short lines come first, since their conflicts use up the fewest morphemes.
_LENGTHS = (2, 3, 4, 6, 9, np.inf)
_EXPLAINED = 20
# If a map fits, choosing a likelier one is not worth the memory that a line of so many pairs takes.
_LONG_LINE = 10**6


def find_senses(
    tokens: TokenTable, seed: int, deadline: Deadline, *, keep_likeliest: bool
) -> tuple[Tagging, int, Cause | None]:
    """Return a tagging, a lower bound on the senses of every tagging, and the cause of any gap."""
    corpus, morphemes = tokens.corpus, len(tokens.corpus.morphemes)
    if tokens.pairs_by_line.max() > _LONG_LINE and not keep_likeliest:
        X = rough_map(tokens, deadline.share(_FOR_ONE_MAP))
        if not (corpus.A @ X - corpus.B).nnz:
            return tokens.under(X), morphemes, None
    maps = equivalence_class(
        corpus, deadline.share(_FOR_ONE_MAP), goal=Goal.UNIQUENESS, explain=False
    )
    unambiguous = None
    if maps.feasible and not maps.conflicts and not keep_likeliest:
        unambiguous = tokens.under(as_matrix(maps.map_at(maps.first), corpus))
        if maps.status == "unique":
            return unambiguous, morphemes, None

    guess, cause = likeliest(tokens, seed, deadline.share(_FOR_LIKELIEST))
    total = tokens.count(guess)
    if total == morphemes:
        return guess, morphemes, None
    if unambiguous is not None:
        return unambiguous, morphemes, None
    bounding = deadline.share(_FOR_BOUND)
    bound = max(lower_bound(tokens, bounding), morphemes + bool(maps.conflicts))
    if bound < total and is_small(tokens) and not keep_likeliest:
        return fewest(tokens, guess, bound, deadline)
    return guess, bound, cause or (Cause.TIME if bounding.expired else Cause.EFFORT)


def lower_bound(tokens: TokenTable, deadline: Deadline) -> int:
    """Count a sense for each morpheme, and one more for each set of them that needs one.

    A morpheme has every meaning that it has alone in a line. And if some lines fit no map, one of
    their morphemes has a second sense.
    """
    corpus, lengths = tokens.corpus, np.diff(tokens.starts)
    alone = np.flatnonzero(lengths == 1)
    morphemes = tokens.morpheme[tokens.starts[alone]].tolist()
    senses = set(zip(morphemes, bags_of(corpus.B[alone]), strict=True))
    least = np.bincount([w for w, _ in senses], minlength=len(corpus.morphemes)).clip(min=1)
    bound, blamed = int(least.sum()), least > 1
    for longest in _LENGTHS:
        while not deadline.expired:
            lines = np.flatnonzero((lengths <= longest) & (corpus.A @ blamed == 0))
            before = bound
            for conflict in sorted(_conflicts(tokens, lines, deadline), key=len):
                if not blamed[conflict].any():
                    blamed[conflict] = True
                    bound += 1
            if bound == before:
                break
    return bound


def _conflicts(tokens: TokenTable, lines: Ints, deadline: Deadline) -> list[Ints]:
    """Return the morphemes of some conflicts among the lines."""
    if not len(lines):
        return []
    part = tokens.corpus.take(lines)
    found = equivalence_class(part, deadline, goal=Goal.FEASIBILITY, explain=False)
    cores = (r.explain(deadline).data for r in found.factoring.refutations[:_EXPLAINED])
    return [np.unique(tokens.corpus.A[lines[list(core)]].indices) for core in cores if len(core)]
