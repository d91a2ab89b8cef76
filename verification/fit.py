"""`fit`: the best map for a corpus that no map may fit, and the lines that it fails."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Known, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline
from lexground.runtime.errors import InputError, InvariantError
from lexground.solvers.fitting.best import Best, best_fit
from lexground.solvers.fitting.known import KnownCounts, as_map
from lexground.solvers.fitting.margins import tied
from lexground.solvers.fitting.pairs import check_size
from lexground.statistical.glosses.concordance import keeps_alignment
from lexground.statistical.scenes import shortest_description
from lexground.verification.fit_glosses import fit_glosses
from lexground.verification.fit_result import Fit, SememeCost
from lexground.verification.fit_scenes import fit_scenes
from lexground.verification.misfits import misfits_of

# The rest of the time is for ranking the lines that fail.
_FOR_SEARCH = 0.9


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
        return fit_glosses(corpus, prior)
    needed = [z for z in prior.known.necessary.symbols if z not in corpus.ignored]
    corpus = corpus.over(tuple(dict.fromkeys([*corpus.sememes, *needed])))
    counts = KnownCounts.of(prior.known, corpus)
    check_size(corpus, counts)
    whole, deadline = deadline, deadline.share(_FOR_SEARCH)
    if corpus.scene:
        guess = shortest_description(corpus, corpus.B, prior, counts, deadline)
        return fit_scenes(corpus, prior, guess, whole)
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
    ties, untied = tied(best, deadline)
    residual = corpus.A @ best.X - B
    misfits, failed, ranked = misfits_of(corpus, residual, whole)
    wrong, tokens = int(abs(residual.data).sum()), int(B.data.sum())
    cost = len(misfits) if set_aside else wrong
    if cost < bound:
        raise InvariantError("a map costs less than the lower bound")
    cause = best.cause or untied or (None if cost == bound and ranked else Cause.TIME)
    return Fit(
        given="candidates" if corpus.uncertain else "meanings",
        optimal=cost == bound,
        cost=cost,
        lower_bound=bound,
        unit="lines" if set_aside else "tokens",
        sememe_tokens=tokens,
        distance=wrong / max(tokens, 1),
        # Other candidates, or other lines kept, might allow a smaller map or further ties.
        complete=cause is None and not corpus.uncertain and not (set_aside and cost),
        cause=cause,
        lexicon=as_map(best.X, corpus),
        tied=tuple(corpus.morphemes[w] for w in np.flatnonzero(ties)),
        misfits=misfits,
        sememes=() if corpus.uncertain else _sememe_costs(corpus, best),
        corpus=corpus,
        prior=prior,
        failed=failed,
    )


def best_map(corpus: Corpus, prior: Prior, deadline: Deadline) -> MeaningMap:
    """Return just the map of `fit`. Only for scenes can it be sought under assumptions."""
    if corpus.aligned or corpus.scene or corpus.uncertain or prior.known:
        assume = prior.assume if corpus.scene else ()
        return fit(corpus, known=prior.known, assume=assume, timeout=deadline.remaining).lexicon
    # `fit` would also rank the lines that fail, which on a large corpus takes most of its time.
    counts = KnownCounts.of(prior.known, corpus)
    check_size(corpus, counts)
    return as_map(best_fit(corpus.A, corpus.B, deadline, counts).X, corpus)


def _check(corpus: Corpus, prior: Prior, set_aside: bool) -> None:
    corpus.require_meanings("fit --set-aside" if set_aside else "fit", certain=set_aside)
    if corpus.scene and corpus.uncertain:
        raise InputError(f"{corpus.name} has candidate meanings, which cannot be scenes as well")
    if prior.assume and not corpus.scene:
        raise InputError("fit takes --assume only with --scene; add that, or use solve")


def _sememe_costs(corpus: Corpus, best: Best) -> tuple[SememeCost, ...]:
    order = np.argsort(-best.costs, kind="stable")[: np.count_nonzero(best.costs)]
    return tuple(
        SememeCost(corpus.sememes[z], int(best.costs[z]), int(best.bounds[z])) for z in order
    )
