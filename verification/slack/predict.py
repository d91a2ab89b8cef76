"""`predict --slack`: which test sentences keep one meaning in all the maps that are nearly best?"""

from dataclasses import dataclass

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.sequences import rows_of
from lexground.runtime.deadline import Deadline
from lexground.solvers.fitting.margins import sentence_margins
from lexground.solvers.sparse import holding
from lexground.verification.items import (
    AMBIGUOUS,
    DETERMINED,
    UNDECIDED,
    UNSEEN,
    ScoredItems,
    Verdicts,
)
from lexground.verification.slack.nearly_best import BestMap, NearlyBest


@dataclass(frozen=True, kw_only=True)
class SlackPrediction(NearlyBest, ScoredItems):
    """The whole meaning of each test sentence, wherever its margin exceeds the slack."""


def predict_with_slack(found: BestMap, test: Corpus, deadline: Deadline) -> SlackPrediction:
    corpus, pairs = found.corpus, found.best.pairs
    sentences = test.sentences.over(corpus.morphemes).matrix
    margins = sentence_margins(found.best, sentences, found.slack, deadline)
    meanings, unseen = rows_of(sentences @ found.best.X, corpus.sememes), pairs.rare(0)
    status = np.where(margins.at_most <= found.slack, AMBIGUOUS, UNDECIDED)
    status[margins.at_least > found.slack] = DETERMINED
    status[holding(sentences, unseen)] = UNSEEN
    alternatives = {}
    for i in np.flatnonzero(status == AMBIGUOUS).tolist():
        change, meaning, sentence = margins.nearest[i], meanings.bag(i), test.sentences.bag(i)
        steps = zip(change.morphemes.tolist(), change.steps.tolist(), strict=True)
        shift = sum(step * sentence[corpus.morphemes[w]] for w, step in steps)
        alternatives[i] = meaning, found.shifted(meaning, change, shift)
    names = frozenset(corpus.morphemes[w] for w in np.flatnonzero(unseen))
    bounds = np.column_stack([margins.at_least, margins.at_most])
    verdicts = Verdicts(
        test, status, meanings, alternatives, names, (), margins=bounds, slack=found.slack
    )
    return SlackPrediction(**verdicts.scored(), **found.facts(margins))
