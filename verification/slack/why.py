"""`why --slack`: a morpheme's nearest rival meaning, and the lines that stand in its way."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.runtime.deadline import Deadline
from lexground.runtime.result import HIDDEN, Row
from lexground.solvers.fitting.margins import NEW_SEMEME, morpheme_margins, nearest_rival
from lexground.solvers.fitting.rivals import Change
from lexground.verification.slack.nearly_best import BestMap, NearlyBest

# Past the slack, the nearest rival is a courtesy, and is not worth the whole wait.
_PAST_THE_SLACK = 0.1


@dataclass(frozen=True, slots=True)
class Rival:
    """A map that gives the morpheme another `meaning`, and costs `rise` more than the best.

    It differs from the best map by its `changes`, all in one `sememe`. If that is `new`, any that
    the corpus lacks will do. It does worse on `lines`, and better on `mended_lines`. If `nearest`,
    no rival costs less.
    """

    meaning: Multiset
    rise: int
    nearest: bool
    sememe: str
    new: bool
    changes: MeaningMap
    lines: tuple[int, ...]
    mended_lines: tuple[int, ...]
    data: tuple[int, ...] = field(repr=False, compare=False, metadata=HIDDEN)
    mended_data: tuple[int, ...] = field(repr=False, compare=False, metadata=HIDDEN)


@dataclass(frozen=True, kw_only=True)
class SlackExplanation(NearlyBest):
    """One morpheme's `meaning` in the best map, and its `margin`, as in an entry of `solve`.

    It is `forced` if the margin exceeds the slack, and `open` if a `rival` lies within it. There is
    no rival if what is known allows none.
    """

    morpheme: str
    status: Literal["forced", "open", "undecided"]
    meaning: Multiset
    margin: int | None
    margin_bounds: tuple[int, int]
    rival: Rival | None

    def rows(self) -> list[Row]:
        """Return a row for the best meaning, and one for its rival."""
        rows = [_row(self.morpheme, self.meaning, 0, ())]
        if rival := self.rival:
            rows.append(_row(self.morpheme, rival.meaning, rival.rise, rival.lines))
        return rows


def _row(morpheme: str, meaning: Multiset, rise: int, lines: tuple[int, ...]) -> Row:
    against = " ".join(map(str, lines))
    return {"morpheme": morpheme, "meaning": str(meaning), "rise": rise, "lines against": against}


def why_with_slack(found: BestMap, morpheme: str, deadline: Deadline) -> SlackExplanation:
    w = found.corpus.sentences.index[morpheme]
    margins = morpheme_margins(found.best, np.array([w]), found.slack, deadline)
    low, high = int(margins.at_least[0]), int(margins.at_most[0])
    rival = None
    if change := margins.nearest.get(0):
        rival = _rival(found, morpheme, change, low)
    elif low > found.slack:
        change, least = nearest_rival(found.best, w, low, deadline.share(_PAST_THE_SLACK))
        rival = None if change is None else _rival(found, morpheme, change, least)
    return SlackExplanation(
        morpheme=morpheme,
        status="forced" if low > found.slack else "open" if rival else "undecided",
        meaning=found.mu[morpheme],
        margin=low if low == high else None,
        margin_bounds=(low, high),
        rival=rival,
        **found.facts(margins),
    )


def _rival(found: BestMap, morpheme: str, change: Change, least_rise: int) -> Rival:
    corpus, new, changes = found.corpus, change.sememe == NEW_SEMEME, found.changed(change)
    before = 0 if new else found.residual[:, [change.sememe]].toarray().ravel()
    rises = abs(before + corpus.A[:, change.morphemes] @ change.steps) - abs(before)
    worse, better = np.flatnonzero(rises > 0), np.flatnonzero(rises < 0)
    return Rival(
        meaning=changes[morpheme],
        rise=int(rises.sum()),
        nearest=int(rises.sum()) == least_rise,
        sememe=found.sememe(change),
        new=new,
        changes=changes,
        lines=tuple(np.unique(corpus.lines[worse]).tolist()),
        mended_lines=tuple(np.unique(corpus.lines[better]).tolist()),
        data=tuple(worse.tolist()),
        mended_data=tuple(better.tolist()),
    )
