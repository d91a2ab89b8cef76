"""What the model would put in place of a gloss that is in doubt, or where none lines up."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from lexground.runtime.arrays import Ints
from lexground.statistical.glosses.concordance import RARE, Concordance
from lexground.statistical.glosses.cues import at_both_levels, beside
from lexground.statistical.glosses.model import USUAL_TRUST, SenseModel


class RivalGlosses:
    """The other glosses of each `asked` token's morpheme, weighed in that token's context.

    For each token of the concordance, `weight` is that of all its rivals together, and
    `lift_of_written` is what its context says for the gloss that it has. `best` has the
    likeliest established rival of each token of the running text that has one.
    """

    def __init__(self, text: Concordance, asked: Ints) -> None:
        running, (token, gloss) = text.running, text.options(asked)
        written = text.written[token] == gloss
        model = SenseModel(running.morpheme, token, gloss, text.written >= 0)
        # The glosses beside a token say more than the morphemes do, and here they are known.
        cues = at_both_levels(beside(text.written + 1, running.word, step) for step in (-1, 1))
        chances = written.astype(float)
        lift = np.exp(USUAL_TRUST * sum(model.evidence(map(model.association, cues), chances)))
        uses = model.senses.others(chances)
        weight = uses * lift
        self.lift_of_written = lift[written]
        self.weight = np.bincount(token[~written], weight[~written], len(running))[text.at]
        self._by_token: dict[int, dict[str, float]] = defaultdict(dict)
        for t, g, w in zip(*(c[~written].tolist() for c in (token, gloss, weight)), strict=True):
            self._by_token[t][text.glosses.symbols[g]] = w
        # Later entries win. A rare rival may itself be a slip, so it is never suggested.
        rows = np.flatnonzero(~written & (uses > RARE))
        rows = rows[np.argsort(weight[rows], kind="stable")]
        names = map(text.glosses.symbols.__getitem__, gloss[rows].tolist())
        self.best = dict(zip(token[rows].tolist(), names, strict=True))

    def of(self, token: int) -> Mapping[str, float]:
        """Return the weight of each rival at a token of the running text."""
        return self._by_token[token]
