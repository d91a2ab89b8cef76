"""`fit` on interlinear text: each morpheme's commonest gloss, and the likely slips."""

from collections import defaultdict

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.statistical.glosses.concordance import Concordance
from lexground.statistical.glosses.slips import Slip, proofread
from lexground.verification.fit_result import Fit
from lexground.verification.misfits import Misfit

_NO_REGLOSSING = ("mistyped form", "word boundary", "two spellings")


def fit_glosses(corpus: Corpus, prior: Prior) -> Fit:
    text = Concordance.of(corpus.records, corpus.ignored)
    lexicon, cost, tied, slips = proofread(corpus, text, prior.known)
    by_line, by_morpheme = defaultdict(list), defaultdict(list)
    for slip in slips:
        by_line[slip.record, slip.line].append(slip)
        by_morpheme[slip.morpheme].append(slip.line)
    return Fit(
        given="glosses",
        optimal=True,
        cost=cost,
        lower_bound=cost,
        unit="glosses",
        sememe_tokens=len(text),
        distance=cost / max(len(text), 1),
        complete=True,
        lexicon=MeaningMap(lexicon),
        tied=tuple(tied),
        misfits=tuple(map(_line_with, by_line.values())),
        slips_by_morpheme=dict(by_morpheme),
        corpus=corpus,
        prior=prior,
    )


def _line_with(slips: list[Slip]) -> Misfit:
    """Return a line's slips, with the glosses that mending them would take out and put in."""
    reglossed = [slip for slip in slips if slip.kind not in _NO_REGLOSSING]
    written = Multiset([gloss for slip in reglossed for gloss in slip.glosses])
    meant = Multiset([gloss for slip in reglossed for gloss in slip.guess or ()])
    return Misfit(slips[0].line, written - meant, meant - written, slips[0].suspicion, tuple(slips))
