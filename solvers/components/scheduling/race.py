"""An algorithm portfolio (Gomes and Selman 2001): the methods of search take turns.

No method wins on every shape, and a wrong guess may cost exponential time. Taking turns, it costs
a constant factor. The system's shape decides how long each turn is.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lexground.runtime.deadline import Deadline
from lexground.runtime.errors import InputError
from lexground.runtime.turns import Contender, take_turns
from lexground.solvers.components.search import clause_learning, relaxation, subset_sums
from lexground.solvers.components.search.depth_first import Method, Query, Steps, TreeSearch
from lexground.solvers.components.search.lattice import LatticeSearch
from lexground.solvers.system import Point, System

# What a unit of work costs a method that suits the shape, one that may, and a last resort.
_SUITED, _PLAUSIBLE, _UNLIKELY = 1, 8, 32
# Work that ends in an answer is charged only this fraction, so that a good method keeps the lead.
_DISCOUNT = 32
# Past this, ranges and coefficients are better reasoned about than tried.
_LARGE = 64
# An equation this long, whose total takes this many of its columns, propagates next to nothing.
_LONG, _LOOSE = 6, 3
# With at most this many more columns than equations, the lattice of solutions has few dimensions.
_THIN = 16
# With this many columns for each equation, solutions abound and clause learning soon meets one.
_WIDE = 4
# It usually does so within this much work, and so runs alone for that long.
_LEAD = 50_000
# A dense system with this many terms is beyond plain search, which then gets no head start.
_NEVER_EASY = 300

_Maker = Callable[[System, Deadline], Method]


@dataclass(eq=False)
class _Entrant:
    """A method, made when its turn first comes. What it is `charged` lasts from query to query."""

    make: _Maker
    handicap: int
    charged: int
    method: Method | None = None


class Race:
    """Finds solutions by whichever method gets there first. Every run takes the same course."""

    def __init__(self, system: System, deadline: Deadline) -> None:
        self._system, self._deadline = system, deadline
        self._entrants = list(_by_shape(system))

    def points(self, query: Query) -> Iterator[Point]:
        """Yield each solution once."""
        return (step for step in self.steps(query) if not isinstance(step, int))

    def steps(self, query: Query) -> Steps:
        """Yield each solution once, and the work between them. May raise `Undecided`."""
        running = {
            Contender[Point](self._run(entrant, query), entrant.handicap, entrant.charged): entrant
            for entrant in self._entrants
        }
        paid, seen = {contender: contender.charged for contender in running}, set()
        for contender, step in take_turns(running, self._deadline):
            if running[contender] not in self._entrants or step in seen:
                continue
            if not isinstance(step, int):
                paid[contender] += (contender.charged - paid[contender]) // _DISCOUNT
                contender.charged = paid[contender]
                seen.add(step)
            running[contender].charged = contender.charged
            if step is None:
                return
            yield step

    def _run(self, entrant: _Entrant, query: Query) -> Steps:
        entrant.method = entrant.method or entrant.make(self._system, self._deadline)
        try:
            yield from entrant.method.steps(query)
        except InputError:
            # Z3 cannot be loaded. The other methods are complete without it.
            self._entrants = [other for other in self._entrants if other is not entrant]


def _is_dense(system: System, size: int) -> bool:
    if size < _LONG * len(system.equations):
        return False
    taken = sorted(abs(e.total) // min(map(abs, e.coefficients)) for e in system.equations)
    return taken[len(taken) // 2] >= _LOOSE


def _by_shape(system: System) -> Iterator[_Entrant]:
    """Give each method that applies a handicap. One that is slow to load starts later."""
    if not system.equations:
        yield _Entrant(TreeSearch, _SUITED, 0)
        return
    if subset_sums.suits(system):
        yield _Entrant(subset_sums.SubsetSums, _SUITED, 0)
        return
    size = sum([len(equation.columns) for equation in system.equations])
    largest = max(*system.upper, *(abs(a) for e in system.equations for a in e.coefficients))
    large, dense = largest > _LARGE, _is_dense(system, size)
    # Plain search alone has a head start, so that easy systems never load a solver.
    plain, hard = _UNLIKELY if dense else _PLAUSIBLE, dense and size >= _NEVER_EASY
    head_start = 0 if hard else plain * (2000 + size)
    yield _Entrant(TreeSearch, plain, plain * size if hard else 0)

    def entrant(make: _Maker, handicap: int, loading: int) -> _Entrant:
        return _Entrant(make, handicap, head_start + handicap * loading)

    literals = clause_learning.literals(system)
    if sum(literals) <= clause_learning.LARGEST and max(literals) <= clause_learning.WIDEST:
        if hard and not large and len(system.upper) >= _WIDE * len(system.equations):
            yield entrant(clause_learning.ClauseLearning, _SUITED, -_LEAD)
        else:
            handicap = _UNLIKELY if dense or large else _SUITED
            yield entrant(clause_learning.ClauseLearning, handicap, 20_000 + 60 * sum(literals))
    if largest <= relaxation.LARGEST:
        handicap = _SUITED if dense and not large else _PLAUSIBLE
        yield entrant(relaxation.GuidedSearch, handicap, 5000 + 10 * size)
    # Algebra sees at once a wrong parity that defeats the rest, so its first turn comes early.
    thin = len(system.upper) - len(system.equations) <= _THIN
    handicap = _SUITED if large or thin else _UNLIKELY
    yield entrant(LatticeSearch, handicap, (30_000 + 100 * size) // handicap)
