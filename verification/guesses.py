"""`predict --fit`: guesses where the exact answer is silent."""

from dataclasses import replace

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.sequences import Sequences, rows_of
from lexground.runtime.arrays import owners
from lexground.runtime.deadline import Deadline
from lexground.solvers.equivalence import EquivalenceClass
from lexground.verification.fit import best_map
from lexground.verification.glossing import GuessedText, guess_glosses
from lexground.verification.items import DETERMINED, Verdicts, applied

# Applying the best map to the test sentences, and scoring it, takes the rest.
_FOR_FITTING = 0.8


def with_guesses(
    items: Verdicts, found: EquivalenceClass, train: Corpus, deadline: Deadline
) -> tuple[Verdicts, GuessedText | None]:
    """Add the meanings of the best map or, if training is interlinear text, of guessed glosses.

    A determined item keeps its own, on the additive sememes.
    """
    test, determined, text = items.test, items.status == DETERMINED, None
    if train.aligned and not train.scene:
        text = guess_glosses(train, test, found.prior.known)
        fitted = Sequences.of(record.meaning for record in text.records)
    else:
        fitted = applied(best_map(train, found.prior, deadline.share(_FOR_FITTING)), test)
    additive = set(found.additive)
    names = tuple(dict.fromkeys([*fitted.symbols, *items.meanings.symbols]))
    guesses, exact = (side.over(names).matrix.copy() for side in (fitted, items.meanings))
    is_additive = np.array([z in additive for z in names], dtype=bool)
    guesses.data[determined[owners(guesses.indptr)] & is_additive[guesses.indices]] = 0
    exact.data[~determined[owners(exact.indptr)]] = 0
    return replace(
        items,
        guesses=rows_of(guesses + exact, names),
        guessed=~determined | bool(found.conflicts),
        token_guesses=text.tokens if text else None,
    ), text
