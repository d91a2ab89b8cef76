"""A tagging with few senses, found by inference in a probability model. It proves nothing."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array

from lexground.formal.lexicon import NO_PRIOR
from lexground.runtime.arrays import Floats
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.solvers.fitting.best import rough_fit
from lexground.solvers.fitting.known import KnownCounts
from lexground.solvers.senses.tagging import Tagging, TokenTable
from lexground.statistical.glosses.cues import RunningText, at_both_levels
from lexground.statistical.glosses.decoding import decode, from_map, lumped
from lexground.statistical.glosses.model import USUAL_TRUST, Association, SenseModel
from lexground.statistical.glosses.novelty import Novelty, size_scores
from lexground.statistical.glosses.proposals import first_options, next_options
from lexground.statistical.glosses.settling import settle
from lexground.statistical.glosses.sinkhorn import OptionTable

_NATS_PER_SENSE = 8
# Whether each stage uses the cues. Negligible options are dropped after each. A revision starts
# from a tagging that is mostly right, so it can use them at once.
_STAGES = (False, False, True, True)
_REVISING_STAGES = (True, True)
_SWEEPS = 5
_LAST_STEPS = 20
_NEGLIGIBLE = 1e-4
_DAMPING = 0.25
_SHARPNESS = 3
# The best map only offers rivals to the model, which needs the other half of the time.
_FOR_BEST_MAP = 0.5
# Inference is never quicker than this. It is not begun in vain, since its first steps cannot pause.
_PAIRS_A_SECOND = 500_000


def likeliest(tokens: TokenTable, seed: int, deadline: Deadline) -> tuple[Tagging, Cause | None]:
    """Return the likeliest tagging found, and what cut the search short. It always adds up."""
    if deadline.expired:
        return lumped(tokens), Cause.TIME
    X = rough_map(tokens, deadline.share(_FOR_BEST_MAP))
    settled = settle(tokens, X)
    tagging, cause = _search(settled.rest, X, np.random.default_rng(seed), deadline)
    return settled.completed(tagging), cause


def rough_map(tokens: TokenTable, deadline: Deadline) -> csr_array:
    """Return a good map with one sense for each morpheme, as the matrix X."""
    corpus = tokens.corpus
    return rough_fit(corpus.A, corpus.B, deadline, KnownCounts.of(NO_PRIOR.known, corpus))


def _search(
    tokens: TokenTable, X: csr_array, rng: np.random.Generator, deadline: Deadline
) -> tuple[Tagging, Cause | None]:
    best, surprise = lumped(tokens), partial(_surprise, tokens)
    with suppress(Undecided):
        deadline.check()
        for tagging in from_map(tokens, X, deadline):
            best = min(tagging, best, key=surprise)
            deadline.check()
        if tokens.pairs_by_line.sum() > _PAIRS_A_SECOND * deadline.remaining:
            raise Undecided
        options, scores = first_options(tokens, deadline)
        latest = _infer(options, scores + size_scores(tokens, options.size), _STAGES, rng, deadline)
        best = min(latest, best, key=surprise)
        return min(_revised(tokens, best, rng, deadline), best, key=surprise), None
    return best, Cause.TIME


def _surprise(tokens: TokenTable, tagging: Tagging) -> float:
    """Count the senses, with those of unlikely sizes counting for more."""
    sizes = [len(bag) for _, bag in set(zip(tokens.morpheme.tolist(), tagging, strict=True))]
    return len(sizes) - float(size_scores(tokens, np.sort(sizes)).sum()) / _NATS_PER_SENSE


def _revised(
    tokens: TokenTable, tagging: Tagging, rng: np.random.Generator, deadline: Deadline
) -> Tagging:
    options = next_options(tokens, tagging, deadline)
    codes = {bag: code for code, bag in enumerate(options.bags)}
    chosen = np.array([codes[bag] for bag in tagging])[options.token] == options.bag
    return _infer(
        options,
        _Scorer(options).scores(chosen.astype(float), cues=False),
        _REVISING_STAGES,
        rng,
        deadline,
    )


def _infer(
    options: OptionTable,
    scores: Floats,
    stages: Sequence[bool],
    rng: np.random.Generator,
    deadline: Deadline,
) -> Tagging:
    """Alternate between scoring the options and balancing them, then choose."""
    potentials = np.zeros(options.tokens.corpus.B.nnz)
    chances = options.balance(scores, potentials, 10, deadline)
    for stage, cues in enumerate(stages):
        if stage:
            keep = chances >= np.minimum(_NEGLIGIBLE, 0.5 / options.lengths[options.token])
            options, chances = options.keep(keep), chances[keep]
        model = _Scorer(options)
        for _ in range(_SWEEPS):
            scores = model.scores(chances, cues=cues)
            fresh = options.balance(scores, potentials, 5, deadline)
            chances = fresh + _DAMPING * (chances - fresh)
    # Noise breaks the symmetry between tokens that nothing tells apart.
    scores += rng.normal(scale=0.03, size=len(scores))
    return decode(
        options,
        options.balance(_SHARPNESS * scores, _SHARPNESS * potentials, _LAST_STEPS, deadline),
    )


class _Scorer:
    """Asks the model about a fixed set of options."""

    def __init__(self, options: OptionTable) -> None:
        self._tokens = options.tokens
        self._model = SenseModel(options.tokens.morpheme, options.token, options.bag)
        self._novelty = Novelty(options, self._model.senses.number)

    def scores(self, chances: Floats, *, cues: bool) -> Floats:
        """Return each option's log weight. Cues mislead until most tokens are right."""
        novelty = self._novelty.weights(chances, spelling=cues)
        scores: Floats = np.log(self._model.senses.others(chances) + novelty)
        if cues:
            scores += USUAL_TRUST * sum(self._model.evidence(self._associations, chances))
        return scores

    @cached_property
    def _associations(self) -> list[Association]:
        whole, places = self._tokens.origin or (self._tokens, np.arange(len(self._tokens)))
        text = RunningText(whole.morpheme, np.arange(len(whole) + 1), whole.starts)
        cues = at_both_levels(value[places] for value in text.in_line())
        return list(map(self._model.association, cues))
