"""Algorithm 2 as Kobele et al. print it: Lex lists every hypothesis that fits the text so far.

The list grows exponentially with the morphemes that are still open, so this form suits small
texts. `factored/` keeps the same Lex for real corpora.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import islice

from lexground.formal.corpus import Datum
from lexground.formal.learners.partitions import hypotheses
from lexground.formal.learners.protocol import Belief
from lexground.formal.lexicon import Known, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.runtime.errors import InputError

__all__ = ["Algorithm2Literal", "hypotheses", "joins"]

# H and Lex may each hold this many meanings: hypotheses times morphemes.
MAX_MEANINGS = 500_000


class Algorithm2Literal:
    """Lex lists the hypotheses, and each datum replaces it by its joins with H.

    Lex starts as the one hypothesis that says nothing, whose join with H is H.

    The paper starts it empty, and so cannot tell its start from a contradiction.
    Hypotheses that go against `known` or `assume` are struck out.
    """

    def __init__(self, known: Known | None = None, assume: Iterable[str] = ()) -> None:
        self.lex = [MeaningMap({})]
        self._prior = Prior.of(known, assume) if known or assume else None

    def observe(self, datum: Datum) -> None:
        if self.lex:
            H = self._listed(hypotheses(datum), len(datum.bag), datum)
            self.lex = self._listed(joins(self.lex, H), len({*self.lex[0], *datum.bag}), datum)

    def belief(self) -> Belief:
        return Belief.maps(self.lex)

    def state(self) -> Hashable:
        return frozenset(self.lex)

    def _listed(self, found: Iterator[MeaningMap], morphemes: int, at: Datum) -> list[MeaningMap]:
        most = MAX_MEANINGS // max(morphemes, 1)
        listed = list(islice(found, most + 1))
        if len(listed) > most:
            raise InputError(
                f"at line {at.line} the list of hypotheses would pass the limit of "
                f"{MAX_MEANINGS:,} meanings; use algorithm2, which keeps them factored"
            )
        return list(filter(self._prior.allows, listed)) if self._prior else listed


def joins(lex: Iterable[MeaningMap], H: Collection[MeaningMap]) -> Iterator[MeaningMap]:
    """Yield T: h ∨ g for each h in Lex and g in H with h R g. Each set has a single domain."""
    agreeing: dict[tuple[Multiset, ...], list[MeaningMap]] = {}
    for h in lex:
        if not agreeing:
            shared = [w for w in next(iter(H), ()) if w in h]
            for g in H:
                agreeing.setdefault(tuple(g[w] for w in shared), []).append(g)
        for g in agreeing.get(tuple(h[w] for w in shared), ()):
            yield MeaningMap({**h, **g})
