"""Solutions and tight bounds of one part, kept as they are found, in case time runs out."""

from collections.abc import Iterator, Sequence
from itertools import islice

from lexground.runtime.deadline import Deadline
from lexground.runtime.errors import InvariantError
from lexground.solvers.components.counting.join import join
from lexground.solvers.components.listing import every_solution, extremes, is_tiny
from lexground.solvers.components.propagation import Box
from lexground.solvers.components.reduction import ReducedPart
from lexground.solvers.components.scheduling.race import Race
from lexground.solvers.components.search import subset_sums
from lexground.solvers.components.search.depth_first import Query, Steps
from lexground.solvers.system import Point

# Having found one solution, look this many times as long for another, to spare starting again.
_OVERRUN = 4
# With few solutions, listing them is one search where probing the bounds is one for each column.
_FEW = 32


class PartSearch:
    """`found` lists different solutions of the part, and all of them if `complete`.

    `expansions` has their first two expansions. `lower` and `upper` bound every solution.
    """

    def __init__(self, part: ReducedPart, deadline: Deadline) -> None:
        self.part, self._deadline = part, deadline
        self.found: list[Point] = []
        self.expansions: list[Point] = []
        self.complete = False
        self.lower: Sequence[int] = (0,) * len(part.twins)
        self.upper: Sequence[int] = part.system.upper
        self._steps: Steps = iter(())
        self._work = 0
        if is_tiny(part.system):
            deadline.check()
            for point in every_solution(part.system):
                self._record(point)
            self._conclude()
        else:
            self._race = Race(part.system, deadline)
            self._steps = self._race.steps(Query.whole(part.system))

    @property
    def count(self) -> int | None:
        """The number of expansions, if listing has shown it."""
        alone = self.complete and not any(map(self.part.is_divisible, self.found))
        return len(self.found) if alone else None

    def find_one(self) -> None:
        """Find a solution or refute the part; then look a while for a second."""
        while not (self.found or self.complete):
            self._step()
        patience = 1000 + _OVERRUN * self._work
        while len(self.expansions) < 2 and not self.complete and self._work < patience:
            self._step()

    def find_two(self) -> None:
        """Find two expansions, or show that there are fewer."""
        while len(self.expansions) < 2 and not self.complete:
            self._step()

    def tighten(self, wanted: Sequence[int]) -> None:
        """Make the wanted columns' bounds tight, by asking for solutions beyond those seen."""
        if not self.complete and subset_sums.suits(self.part.system):
            sums = subset_sums.SubsetSums(self.part.system, self._deadline)
            self.lower, self.upper = sums.extremes()
            return
        if not self.complete and (joined := join(Box(self.part.system, self._deadline), {})):
            self.lower, self.upper = joined.extremes()
            return
        self.find_one()
        # A long search so far foretells long probes, and only then is listing worth going on with.
        patience = _OVERRUN * self._work
        while len(self.found) < _FEW and not self.complete and self._work < patience:
            self._step()
        if self.complete:
            return
        least, most = map(list, extremes(self.found))
        box = Box(self.part.system, self._deadline)
        box.enter(self.lower, self.upper)
        self.lower, self.upper = box.lower, box.upper
        for high, seen, bound in (True, most, box.upper), (False, least, box.lower):
            for j in wanted:
                # The bound itself is usually attained; if it is not, bisect.
                target = bound[j]
                while seen[j] != bound[j]:
                    wishes = {k: high for k in (j, *wanted) if seen[k] != bound[k]}
                    if point := self._probe(box, j, target, wishes):
                        least[:], most[:] = map(min, least, point), map(max, most, point)
                    target = (seen[j] + bound[j] + high) // 2

    def _probe(self, box: Box, j: int, target: int, wishes: dict[int, bool]) -> Point | None:
        """Return a solution with x[j] at the target or beyond, or else move the bound past it."""
        lower, upper = list(box.lower), list(box.upper)
        (lower if wishes[j] else upper)[j] = target
        point = next(self._race.points(Query(lower, upper, wishes)), None)
        if point is None:
            rest = (box.lower[j], target - 1) if wishes[j] else (target + 1, box.upper[j])
            box.restrict(j, *rest)
            sound = box.propagate()
        else:
            sound = lower[j] <= point[j] <= upper[j] and box.system.holds(point)
        if not sound:
            raise InvariantError("a bound on a component contradicts its own equations")
        return point

    def twin_bounds(self) -> Iterator[tuple[int, int]]:
        """Yield the least and the most that each twin can rise: the others take what they can."""
        for widths, low, high in zip(self.part.widths, self.lower, self.upper, strict=True):
            spare = sum(widths) - low
            for width in widths:
                yield (width - spare if width > spare else 0), (width if width < high else high)

    def _step(self) -> None:
        step = next(self._steps, None)
        if isinstance(step, int):
            self._work += step
        elif step is None:
            self._conclude()
        else:
            self._record(self.part.system.checked(step))

    def _record(self, point: Point) -> None:
        self.found.append(point)
        if len(self.expansions) < 2:
            self.expansions += islice(self.part.expansions(point), 2 - len(self.expansions))

    def _conclude(self) -> None:
        self.complete = True
        if self.found:
            self.lower, self.upper = extremes(self.found)
