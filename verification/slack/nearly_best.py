"""What the three questions share under a slack: the best map, and how well it fits."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.runtime.deadline import Cause, Deadline
from lexground.runtime.errors import InputError
from lexground.runtime.result import Result
from lexground.solvers.fitting.best import best_fit
from lexground.solvers.fitting.known import KnownCounts, as_map
from lexground.solvers.fitting.margins import MAX_SLACK, NEW_SEMEME, Margins
from lexground.solvers.fitting.pairs import MAX_TOKENS, check_size
from lexground.solvers.fitting.rivals import Change

# Margins need a proved least cost, but even without one they can be bounded in the time left.
_FOR_THE_BEST_MAP = 0.75


@dataclass(frozen=True, kw_only=True)
class NearlyBest(Result):
    """An answer about every map whose cost is at most `slack` above the least.

    A map's cost is its missing and extra sememe tokens, as in `fit`. The best map found costs
    `cost`, and none costs less than `lower_bound`. It fits `fitted_lines` of the `training_lines`
    exactly, and fails the `failed_lines`. `known` counts the entries that were given. No sememe is
    set aside, so `covered` is 1. If some margin is undecided, the answer is not `complete`, and
    `cause` says why.
    """

    slack: int
    cost: int
    lower_bound: int
    training_lines: int
    fitted_lines: int
    failed_lines: tuple[int, ...] = field(repr=False)
    known: int
    covered: float
    complete: bool
    cause: Cause | None


def obstacle(corpus: Corpus) -> str | None:
    """Return why a slack cannot be applied to this corpus, and what to do, or None if it can."""
    if corpus.scene:
        return "--slack counts errors in whole meanings, which scenes do not give; use fit --scene"
    if corpus.uncertain:
        return f"--slack needs one meaning a line, and {corpus.name} has candidates; use fit"
    if corpus.unit == "morpheme":
        return (
            f"{corpus.name} already pairs each morpheme with its gloss, so use fit or senses; "
            "or forget the pairing with --unit line, which --slack accepts"
        )
    if corpus.ignored:
        return "--slack answers for whole meanings; leave out --ignore"
    return None


def refuse_beside_slack(options: Mapping[str, object]) -> None:
    """Refuse any of these options that is set. They are about the maps that fit exactly."""
    for name, value in options.items():
        if value:
            raise InputError(f"--slack cannot be combined with {name}; leave one of them out")


class BestMap:
    """The best map of a corpus, over the morphemes of the test sentences too, if there are any."""

    def __init__(
        self,
        corpus: Corpus,
        slack: int,
        prior: Prior,
        deadline: Deadline,
        test: Corpus | None = None,
    ) -> None:
        if isinstance(slack, bool) or slack not in range(MAX_SLACK + 1):
            raise InputError(f"--slack is {slack!r}; give a whole number from 0 to {MAX_SLACK}")
        if reason := obstacle(corpus):
            raise InputError(reason)
        self.slack, self.prior = int(slack), prior
        refuse_beside_slack({"--assume": self.prior.assume})
        lexicon = self.prior.known
        sememes = *corpus.sememes, *lexicon.possible.symbols, *lexicon.uncovered
        corpus = corpus.over(tuple(dict.fromkeys(sememes)))
        if test is not None:
            morphemes = tuple(dict.fromkeys([*corpus.morphemes, *test.morphemes]))
            corpus = replace(corpus, sentences=corpus.sentences.over(morphemes))
            if test.A.data.sum(dtype=float) > MAX_TOKENS:
                raise InputError(
                    f"{test.name} has more than {MAX_TOKENS:,} tokens, the limit of --slack"
                )
        counts = KnownCounts.of(lexicon, corpus)
        check_size(corpus, counts)
        self.corpus = corpus
        self.best = best_fit(corpus.A, corpus.B, deadline.share(_FOR_THE_BEST_MAP), counts)
        self.mu = as_map(self.best.X, corpus)
        self.residual = corpus.A @ self.best.X - corpus.B
        names = ("OTHER" + "'" * primes for primes in count())
        self._new_sememe = next(z for z in names if z not in corpus.meanings.index)

    def facts(self, margins: Margins) -> dict[str, Any]:
        """Return the fields of `NearlyBest`."""
        lines, best = self.corpus.lines, self.best
        failed = np.unique(lines[np.diff(self.residual.indptr) > 0])
        cost, bound, size = int(best.costs.sum()), int(best.bounds.sum()), len(np.unique(lines))
        cause = margins.cause or (best.cause if bound < cost else None)
        return {
            "slack": self.slack,
            "cost": cost,
            "lower_bound": bound,
            "training_lines": size,
            "fitted_lines": size - len(failed),
            "failed_lines": tuple(failed.tolist()),
            "known": len(self.prior.known),
            "covered": 1.0,
            "complete": cause is None,
            "cause": cause,
        }

    def sememe(self, change: Change) -> str:
        """Return the name of the sememe that a rival moves. One that the corpus lacks is OTHER."""
        new = change.sememe == NEW_SEMEME
        return self._new_sememe if new else self.corpus.sememes[change.sememe]

    def shifted(self, meaning: Multiset, change: Change, step: int) -> Multiset:
        """Return a meaning with this many more of the sememe that a rival moves."""
        z = self.sememe(change)
        return Multiset({**meaning, z: meaning[z] + step})

    def changed(self, change: Change) -> MeaningMap:
        """Return the meanings that a rival has, where they differ from the best map's."""
        names = [self.corpus.morphemes[w] for w in change.morphemes]
        steps = zip(names, change.steps.tolist(), strict=True)
        return MeaningMap({w: self.shifted(self.mu[w], change, step) for w, step in steps})
