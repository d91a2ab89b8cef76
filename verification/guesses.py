"""`predict --fit`: guesses where the exact answer is silent."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.sequences import rows_of
from lexground.runtime.arrays import owners
from lexground.runtime.deadline import Deadline
from lexground.solvers.equivalence import EquivalenceClass
from lexground.verification.fit import best_map
from lexground.verification.items import (
    DETERMINED,
    GlossScore,
    Verdicts,
    applied,
)

# Applying the best map to the test sentences, and scoring it, takes the rest.
_FOR_FITTING = 0.8


def with_guesses(
    items: Verdicts, found: EquivalenceClass, train: Corpus, deadline: Deadline
) -> Verdicts:
    """Add the best map's meanings. A determined item keeps its own, on the additive sememes."""
    test, determined = items.test, items.status == DETERMINED
    best = best_map(train, found.prior, deadline.share(_FOR_FITTING))
    fitted, additive = applied(best, test), set(found.additive)
    names = tuple(dict.fromkeys([*fitted.symbols, *items.meanings.symbols]))
    guesses, exact = (side.over(names).matrix.copy() for side in (fitted, items.meanings))
    is_additive = np.array([z in additive for z in names], dtype=bool)
    guesses.data[determined[owners(guesses.indptr)] & is_additive[guesses.indices]] = 0
    exact.data[~determined[owners(exact.indptr)]] = 0
    glossary = None
    if train.aligned:
        glossary = {w: ".".join(best[w].elements()) for w in test.morphemes if best.get(w)}
    return replace(
        items,
        guesses=rows_of(guesses + exact, names),
        guessed=~determined | bool(found.conflicts),
        glossary=glossary,
    )


def gloss_score(glossary: Mapping[str, str] | None, test: Corpus) -> GlossScore | None:
    if glossary is None:
        return None
    pairs = (pair for record in test.records for pair in record.pairs())
    right = [glossary.get(w) == gloss for w, gloss in pairs if gloss not in test.ignored]
    return GlossScore(len(right), sum(right)) if right else None
