"""`fit` on scenes: a guess at the lexicon, and the lines where it names what is out of view."""

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Prior
from lexground.runtime.deadline import Cause, Deadline
from lexground.runtime.errors import InputError
from lexground.solvers.fitting.known import as_map
from lexground.solvers.scenes import named
from lexground.solvers.sparse import positive_part
from lexground.statistical.scenes import Guess
from lexground.verification.fit_result import Fit
from lexground.verification.misfits import misfits_of


def fit_scenes(corpus: Corpus, prior: Prior, guess: Guess, deadline: Deadline) -> Fit:
    lexicon = as_map(guess.X, corpus)
    if prior and not prior.allows(lexicon, corpus.ignored):
        raise InputError(
            f"fit found no map of the {len(lexicon):,} morphemes and {len(corpus.sememes):,} "
            f"sememes of {corpus.name} that agrees with all that is known and assumed; assume less"
        )
    extra = positive_part(named(corpus.A, guess.X) - corpus.B)
    misfits, failed, ranked = misfits_of(corpus, extra, deadline)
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
        cause=guess.cause or (None if ranked else Cause.TIME),
        lexicon=lexicon,
        tied=tuple(corpus.morphemes[w] for w in np.flatnonzero(guess.tied)),
        misfits=misfits,
        bits={
            corpus.morphemes[w]: round(float(guess.bits[w]), 1)
            for w in strongest[np.diff(guess.X.indptr)[strongest] > 0]
        },
        corpus=corpus,
        prior=prior,
        failed=failed,
    )
