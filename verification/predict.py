"""`predict`: which test sentences does a training corpus determine?

This is the unanimous prediction of Khani, Rinard & Liang (2016): answer only where all maps agree.
"""

import math
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Entry, Known, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.formal.sequences import Sequences
from lexground.runtime.arrays import Mask
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.solvers.equivalence import EquivalenceClass
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.readings import Readings
from lexground.solvers.sparse import holding
from lexground.solvers.system import Goal, prevailing
from lexground.verification.coverage import covered, unabridged, unanswered
from lexground.verification.items import (
    AMBIGUOUS,
    DETERMINED,
    UNCOVERED,
    UNDECIDED,
    UNSEEN,
    Verdicts,
    applied,
)
from lexground.verification.prediction import Prediction
from lexground.verification.slack.nearly_best import BestMap, refuse_beside_slack
from lexground.verification.slack.predict import SlackPrediction, predict_with_slack

# Seconds of search for each sentence. All get one allowance before any gets the next, so a hard
# sentence starves no other; the first leaves only what linear algebra settles.
_SEARCHES = (0, 0.5, math.inf)
# With guesses to make, the exact answers get half of the time.
_FOR_EXACT_ANSWERS = 0.5
# What R, NumPy and people write in a cell that has no value.
_MISSING = frozenset({"NA", "N/A", "NaN", "nan", "?"})


def predict(
    train: Corpus,
    test: Corpus,
    *,
    slack: int | None = None,
    known: Known | None = None,
    assume: Iterable[str] = (),
    fit: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Prediction | SlackPrediction:
    """Say, for each test sentence, whether every map that fits `train` gives it one meaning.

    With `fit`, the best-fitting map adds a guess wherever the exact answer is silent. If `train`
    is interlinear text, that guess is each token's likeliest gloss in its context. Guesses respect
    `known`, but follow `assume` only on scenes.

    With `slack`, the maps are all those whose cost is at most that much above the least.
    """
    train.require_meanings("predict")
    if not len(test):
        raise InputError(f"{test.name} has no data; predict needs at least one test sentence")
    prior, deadline = Prior.of(known, assume), Deadline.after(timeout)
    asked, test = test, _without_blank_meanings(test.by_record(train.morphemes), train)
    if slack is not None:
        refuse_beside_slack({"--fit": fit})
        return predict_with_slack(BestMap(train, slack, prior, deadline, test), test, deadline)
    exact = deadline.share(_FOR_EXACT_ANSWERS) if fit else deadline
    found = equivalence_class(train, exact, prior=prior, goal=Goal.FEASIBILITY, explain=False)
    items, cause = _items(found, test, exact)
    text = None
    if fit:
        from lexground.verification.guesses import with_guesses

        items, text = with_guesses(items, found, train, deadline)
    measured = test if test.has_meanings else train
    return Prediction(
        covered=0.0 if found.vacuous else covered(measured, unanswered(found)),
        cause=cause,
        ignored_sememes=found.set_aside,
        contradicted_sememes=found.contradicted,
        additive_sememes=found.additive,
        assume=tuple(sorted(prior.assume)),
        guess_score=items.guess_score(),
        gloss_score=text.score if text else None,
        held_out=text.held_out if text else None,
        glossary=text.glossary if text else None,
        glossed=text.records if text else (),
        asked=asked,
        factored=found,
        **items.scored(),
    )


def _without_blank_meanings(test: Corpus, train: Corpus) -> Corpus:
    """Return the test sentences alone if the file's column of meanings was never filled in."""
    missing = _MISSING.difference(unabridged(train).symbols)
    if not (test.source and missing.issuperset(unabridged(test).symbols)):
        return test
    offsets = np.zeros_like(test.offsets)
    return replace(test, meanings=Sequences.of([]), offsets=offsets, unabridged=None)


def _items(
    found: EquivalenceClass, test: Corpus, deadline: Deadline
) -> tuple[Verdicts, Cause | None]:
    """Judge every sentence by one map, and then see which of them another map would change."""
    others = _known_only(found, test)
    unseen = frozenset(test.morphemes).difference(found.corpus.morphemes, others)
    status = np.where(_having(test, unseen), UNSEEN, UNDECIDED)
    alternatives: dict[int, tuple[Multiset, ...]] = {}
    causes, judge = [found.cause], _Judge(found, others) if found.feasible else None
    meanings = applied(judge.first if judge else {}, test)
    if judge:
        status[(status == UNDECIDED) & ~_having(test, judge.open_morphemes)] = DETERMINED
        for seconds in _SEARCHES:
            causes = []
            for i in np.flatnonzero(status == UNDECIDED).tolist():
                if deadline.expired:
                    causes.append(Cause.TIME)
                    break
                try:
                    other = judge.another(test.sentences.bag(i), deadline, seconds)
                except Undecided as error:
                    causes.append(error.cause)
                    continue
                status[i] = DETERMINED if other is None else AMBIGUOUS
                if other is not None:
                    alternatives[i] = (meanings.bag(i), other)
    if found.set_aside:
        status[(status == DETERMINED) & (np.diff(meanings.starts) == 0)] = UNCOVERED
    cause = (prevailing(causes) or Cause.TIME) if UNDECIDED in status else None
    return Verdicts(test, status, meanings, alternatives, unseen, found.set_aside), cause


def _known_only(found: EquivalenceClass, test: Corpus) -> dict[str, Entry]:
    """Return the known entries of test morphemes that training lacks, if they cover its sememes."""
    known, aside = found.prior.known, set(found.set_aside)
    if not aside.issuperset(known.uncovered):
        return {}
    trained = found.corpus.sentences.index
    entries = {w: known[w] for w in test.morphemes if w in known and w not in trained}
    return {
        w: Entry(e.necessary.without(aside), e.possible.without(aside)) for w, e in entries.items()
    }


class _Judge:
    """Reads sentences by the class, and by the known lexicon for morphemes that training lacks."""

    def __init__(self, found: EquivalenceClass, others: Mapping[str, Entry]) -> None:
        self._readings, self._others = Readings(found), others
        self.first = self._readings.first.amended({w: e.necessary for w, e in others.items()})
        self._spare = MeaningMap(
            {w: e.possible - e.necessary for w, e in others.items() if not e.fixed}
        )
        self.open_morphemes = {*self._readings.open_morphemes, *self._spare}

    def another(self, sentence: Multiset, deadline: Deadline, seconds: float) -> Multiset | None:
        """Return a meaning of the sentence other than the first map's, if it has one."""
        if loose := {w: n for w, n in sentence.items() if w in self._spare}:
            return self.first(sentence) + self._spare(loose)
        trained = sentence.without(self._others)
        if change := self._readings.change(trained, deadline, seconds):
            return self._readings.changed_meaning(trained, change) + self.first(sentence - trained)
        return None


def _having(test: Corpus, morphemes: Container[str]) -> Mask:
    """Mark the sentences that have any of these morphemes."""
    return holding(test.A, np.array([w in morphemes for w in test.morphemes], dtype=bool))
