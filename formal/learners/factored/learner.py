"""Algorithm 2 of Kobele et al. with Lex kept factored, so that it runs on real corpora.

Lex is the join of every H so far. Each H is held as a constraint, not as a list, and the four
rules strike out what cannot survive the join. A constraint is forgotten once its unknowns are
fixed. Those that remain fall into independent factors, which are searched only for a belief.
"""

from collections.abc import Hashable, Iterable

from lexground.formal.corpus import Datum
from lexground.formal.learners.factored.lazy_join import LazyJoin, Watchers, watch
from lexground.formal.learners.factored.lex import NO_MAP, Factors
from lexground.formal.learners.factored.prior import PriorConstraints
from lexground.formal.learners.parameters import require_whole
from lexground.formal.learners.protocol import Belief
from lexground.formal.learners.rules import Constraint, SiskindTable
from lexground.formal.lexicon import Known, Prior

_EFFORT = 1_000_000


class Algorithm2:
    """`effort` bounds the search of each factor. It can loosen a belief's entries, but not Lex."""

    def __init__(
        self, effort: int = _EFFORT, known: Known | None = None, assume: Iterable[str] = ()
    ) -> None:
        self.table = SiskindTable()
        prior = Prior.of(known, assume) if known or assume else None
        self._prior = PriorConstraints(prior) if prior else None
        # Whether each morpheme names a sememe of its own, and the data so far only limit which.
        self._matchings = prior is not None and prior.one_to_one
        self._effort = require_whole("effort", effort)
        self._watchers: Watchers = {}
        self._factors: Factors | None = None
        self.contradicted = False

    def observe(self, datum: Datum) -> None:
        if self.contradicted:
            return
        self._matchings = self._matchings and _only_limits(datum)
        new = [w for w in datum.bag if w not in self.table.unknowns] if self._prior else ()
        self.table.admit_sparingly(datum)
        self._join(self.table.constraint(datum))
        for constraint in self._prior.on(new, self.table) if self._prior else ():
            self._join(constraint)

    def join(self, H: Constraint) -> None:
        """Join Lex with one more set of hypotheses."""
        self._matchings = False
        self._join(H)

    def _join(self, H: Constraint) -> None:
        self.contradicted |= not H.candidates
        if self.contradicted or not H.sums:
            return
        lower, upper = self.table.lower, self.table.upper
        parts = list(H.split())
        watch(self._watchers, parts)
        join = LazyJoin(lower, upper, self._watchers)
        self.contradicted = not join.propagate(parts)
        changed = {u for u, _, _ in join.trail}
        self.table.update([(u, lower[u], upper[u]) for u in changed])
        changed.update(H.unknowns)
        for u in changed:
            if lower[u] == upper[u]:
                self._watchers.pop(u, None)
        if self._factors:
            self._factors.touched |= changed

    def belief(self) -> Belief:
        if self.contradicted:
            return NO_MAP
        self._factors = self._factors or Factors(self.table, self._watchers, self._effort)
        return self._factors.belief(matchings=self._matchings)

    def __getstate__(self) -> dict[str, object]:
        """Leave out what is kept only to save time, so that copies are cheap."""
        return vars(self) | {"_factors": None}

    def state(self) -> Hashable:
        """Return the bounds and what the constraints still demand, whatever order they came in."""
        if self.contradicted:
            return None
        constraints = {c for watching in self._watchers.values() for c in watching}
        return self.table.state(), frozenset(map(self._named, constraints))

    def _named(self, constraint: Constraint) -> Hashable:
        """Return a constraint by its open unknowns' names, with the fixed ones subtracted."""
        lower, upper, names = self.table.lower, self.table.upper, self.table.names
        sums = [
            (
                frozenset((names[u], n) for u, n in terms if lower[u] < upper[u]),
                sum(n * lower[u] for u, n in terms if lower[u] == upper[u]),
            )
            for terms in constraint.sums
        ]
        return constraint.scene, frozenset(
            frozenset(
                (terms, total - given, max(0, constraint.floor - given))
                for (terms, given), total in zip(sums, totals, strict=True)
            )
            for totals in constraint.candidates
        )


def _only_limits(datum: Datum) -> bool:
    """Say whether a one-to-one map fits once each morpheme's part is within the meaning."""
    meaning, *rivals = datum.meanings
    return not rivals and (datum.scene or meaning.size == len(datum.sentence))
