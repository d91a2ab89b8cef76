"""`solve --slack`: how firmly do the data hold each morpheme's meaning?"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lexground.formal.lexicon import MarginEntry
from lexground.formal.sequences import rows_of
from lexground.runtime.deadline import Deadline
from lexground.runtime.result import Row
from lexground.solvers.fitting.margins import morpheme_margins
from lexground.verification.slack.nearly_best import BestMap, NearlyBest


@dataclass(frozen=True, kw_only=True)
class SlackSolution(NearlyBest):
    """Each morpheme's margin. The `status` is `unique` if every morpheme is fixed."""

    status: Literal["unique", "ambiguous", "undecided"]
    lexicon: Mapping[str, MarginEntry] = field(repr=False)

    def rows(self) -> list[Row]:
        """Return a row for each morpheme. `?` stands for a bound that there is not."""
        return [
            {
                "morpheme": w,
                "necessary": str(entry.necessary),
                "possible": "?" if entry.possible is None else str(entry.possible),
                "fixed": entry.fixed,
                "slack": entry.slack,
                "margin": entry.margin,
                "margin at least": entry.margin_bounds[0],
                "margin at most": entry.margin_bounds[1],
                "best": str(entry.best),
                "rival": None if entry.rival is None else str(entry.rival),
            }
            for w, entry in self.lexicon.items()
        ]


def solve_with_slack(found: BestMap, deadline: Deadline) -> SlackSolution:
    corpus, pairs, slack = found.corpus, found.best.pairs, found.slack
    margins = morpheme_margins(found.best, np.arange(len(corpus.morphemes)), slack, deadline)
    least, most = (rows_of(X, corpus.sememes).bags() for X in margins.span.bounds(pairs))
    unbounded = pairs.rare(slack) | pairs.near(np.flatnonzero(~margins.span.enclosed), slack)
    bounds = zip(margins.at_least.tolist(), margins.at_most.tolist(), strict=True)
    lexicon = {}
    for row, (w, (low, high)) in enumerate(zip(corpus.morphemes, bounds, strict=True)):
        best, change, fixed = found.mu[w], margins.nearest.get(row), low > slack
        lexicon[w] = MarginEntry(
            necessary=best if fixed else least[row],
            possible=best if fixed else None if unbounded[row] else most[row],
            fixed=fixed,
            slack=slack,
            margin=low if low == high else None,
            margin_bounds=(low, high),
            heard=int(pairs.frequency[row]),
            best=best,
            rival=None if change is None else found.changed(change)[w],
        )
    return SlackSolution(
        status="ambiguous" if margins.nearest else "undecided" if margins.cause else "unique",
        lexicon=lexicon,
        **found.facts(margins),
    )
