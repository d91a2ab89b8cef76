"""Branch and bound on the linear relaxation (Land and Doig 1960), made exact.

This wins on long, dense equations, which propagate next to nothing. HiGHS only suggests how to
combine the equations: any integer combination y A x = y b is an equation that every solution
obeys, wherever y came from. Once few enough columns are free, elimination ends the branch.
"""

from collections.abc import Generator, Sequence

import numpy as np

from lexground.runtime.arrays import Exact, Floats
from lexground.runtime.deadline import Deadline
from lexground.solvers.algebra import LARGE_PRIME, sole_residues
from lexground.solvers.components.search.depth_first import Branch, Query, TreeSearch
from lexground.solvers.system import System

# Past this, HiGHS's tolerances are too coarse to tell one integer from the next.
LARGEST = 10**9
_PRECISION = 2**28
_TERMS_PER_SLICE = 10**6
# With this many columns newly fixed, solving again beats branching on the stale point.
_WORTH_RESOLVING = 4
# Dense elimination on more entries than this would cost more than the dive that it spares.
_MOST_ELIMINATED = 400_000


class Relaxation:
    """The programme that shrinks a box towards a point inside it until one real solution is left.

    With c half a unit above the lower bounds, it maximises t such that A s + t (A c - b) = b for
    some s in the box. Then (s + t c) / (1 + t) is a central solution, and t < 0 means there is
    none. The duals give the combination of the equations that leaves the least slack.
    """

    def __init__(self, system: System) -> None:
        import highspy

        equations, n = system.equations, len(system.upper)
        sizes = [len(equation.columns) for equation in equations]
        extent = sum(abs(e.total) + sum(map(abs, e.coefficients)) for e in equations)
        fits = extent * (max(system.upper) + 1) * _PRECISION < 2**62
        self.dtype = np.int64 if fits else object
        self.rows = np.repeat(np.arange(len(equations)), sizes)
        self.columns = np.array([j for e in equations for j in e.columns], np.int32)
        self.entries = np.array([a for e in equations for a in e.coefficients], self.dtype)
        self.totals = np.array([e.total for e in equations], self.dtype)
        self.values = self.entries.astype(float)
        self._pull: Floats = np.zeros(len(equations))
        self._iteration_limit = highspy.HighsModelStatus.kIterationLimit
        self._highs = highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("presolve", "off")
        # Devex pricing: steepest-edge weights would be computed afresh at every change of c.
        highs.setOptionValue("simplex_dual_edge_weight_strategy", 1)
        highs.setOptionValue("simplex_iteration_limit", 10 + _TERMS_PER_SLICE // (10 + sum(sizes)))
        highs.addVars(n + 1, np.r_[np.zeros(n), -np.inf], np.ones(n + 1))
        highs.changeColCost(n, -1)
        b, starts = self.totals.astype(float), np.cumsum([0, *sizes[:-1]], dtype=np.int32)
        highs.addRows(len(b), b, b, len(self.values), starts, self.columns, self.values)

    def solve(self, lower: Exact, upper: Exact) -> Generator[int, None, tuple[Floats, Floats]]:
        """Return a central real point and the duals, yielding the work. Neither can be trusted."""
        highs, n = self._highs, len(lower)
        low, high = lower.astype(float), upper.astype(float)
        centre = low + (low < high) / 2
        sums = np.bincount(self.rows, self.values * centre[self.columns], len(self.totals))
        pull = sums - self.totals.astype(float)
        for e in np.flatnonzero(pull != self._pull).tolist():
            highs.changeCoeff(e, n, pull[e])
        self._pull = pull
        highs.changeColsBounds(n, np.arange(n, dtype=np.int32), low, high)
        while True:
            highs.run()
            iterations = max(0, highs.getInfoValue("simplex_iteration_count")[1])
            yield 200 + (iterations + 8) * (len(self.values) + 200) // 64
            if highs.getModelStatus() != self._iteration_limit:
                break
        solution = highs.getSolution()
        # HiGHS refuses rows with a coefficient of 10^15 or more, and then solves without them.
        if not (solution.value_valid and solution.dual_valid and highs.getNumRow() == len(pull)):
            return centre, np.zeros(len(pull))
        *corner, t = np.nan_to_num(solution.col_value).tolist()
        t = max(t, 0)
        return (np.array(corner) + t * centre) / (1 + t), np.nan_to_num(solution.row_dual)

    def multipliers(self, duals: Floats, precision: int) -> Exact:
        """Return integers, up to `precision` in size, that are nearly in the duals' proportions."""
        scaled = duals / (np.abs(duals).max() or 1) * precision
        return np.array(np.rint(scaled).astype(np.int64), self.dtype)

    def combine(self, y: Exact, lower: Exact, upper: Exact) -> tuple[Exact, int]:
        """Return y A, and how far y b exceeds the least value of y A x over the box."""
        combined = np.zeros(len(lower), self.dtype)
        np.add.at(combined, self.columns, self.entries * y[self.rows])
        return combined, int(y @ self.totals - combined @ np.where(combined > 0, lower, upper))


class GuidedSearch(TreeSearch):
    """Branch and bound, in which the relaxation prunes, tightens and picks the branches."""

    def __init__(self, system: System, deadline: Deadline) -> None:
        super().__init__(system, deadline)
        self._relaxation = relaxation = Relaxation(system)
        self._weights = np.bincount(relaxation.columns, relaxation.values**2)

    def branches(self, query: Query, last: int) -> Generator[int, None, Sequence[Branch]]:
        box, relaxation = self.box, self._relaxation
        lower, upper = np.array(box.lower, relaxation.dtype), np.array(box.upper, relaxation.dtype)
        if not (yield from self._eliminate(lower, upper)):
            return []
        if not box.width:
            return [(last, box.lower[last], box.upper[last])]
        point, duals = yield from relaxation.solve(lower, upper)
        combined, slack = relaxation.combine(
            relaxation.multipliers(-duals, _PRECISION), lower, upper
        )
        if slack < 0:
            return []
        fixed = 0
        for j in np.flatnonzero(np.abs(combined) * (upper - lower) > slack).tolist():
            width = slack // abs(int(combined[j]))
            low = box.lower[j] if combined[j] > 0 else box.upper[j] - width
            box.restrict(j, low, low + width)
            fixed += not width
        if not box.propagate():
            return []
        if fixed >= _WORTH_RESOLVING or not box.width:
            return [(last, box.lower[last], box.upper[last])]
        return self._split(point, query)

    def _eliminate(self, lower: Exact, upper: Exact) -> Generator[int, None, bool]:
        """Shrink the box to one point if elimination leaves just that. False means no solution.

        Propagation must still test the point, which is only a solution modulo a prime.
        """
        relaxation, free = self._relaxation, lower < upper
        kept = free[relaxation.columns]
        live, rows = np.unique(relaxation.rows[kept], return_inverse=True)
        height, width = len(live), int(free.sum())
        if width > height or height * width > _MOST_ELIMINATED or upper.max() >= LARGE_PRIME:
            return True
        yield 100 + len(rows) // 4 + height * width * width // 4000
        columns = (np.cumsum(free) - 1)[relaxation.columns[kept]]
        totals = relaxation.totals.copy()
        np.subtract.at(totals, relaxation.rows, relaxation.entries * lower[relaxation.columns])
        entries = np.column_stack([rows, columns, relaxation.entries[kept]]).tolist()
        found = sole_residues((height, width), entries, totals[live].tolist())
        if found is None:
            return True
        if not found or (found[0] > (upper - lower)[free]).any():
            return False
        for j, rise in zip(np.flatnonzero(free).tolist(), found[0], strict=True):
            self.box.restrict(j, self.box.lower[j] + rise, self.box.lower[j] + rise)
        return True

    def _split(self, point: Floats, query: Query) -> Sequence[Branch]:
        """Split where the relaxation loses most either way: at a heavy, undecided column."""
        lower, upper = np.array(self.box.lower), np.array(self.box.upper)
        point = point.clip(lower, upper)
        doubt = np.abs(point - point.round()) * self._weights
        j = int(np.where(lower < upper, doubt, -1).argmax())
        low, high = self.box.lower[j], self.box.upper[j]
        cut = min(int(point[j]), high - 1)
        below, above = (j, low, cut), (j, cut + 1, high)
        return [above, below] if query.wishes.get(j, point[j] - cut > 0.3) else [below, above]
