"""Core-guided MaxSAT (OLL, of Andres et al.), while constraints keep arriving.

A *wish* is a soft literal. The bound rises by one for each core, so this wins where few must break.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from lexground.runtime.deadline import Deadline, Undecided
from lexground.solvers.calls import sat_solve
from lexground.solvers.fitting.patience import Patience
from lexground.solvers.plain.cnf import Circuit
from lexground.solvers.plain.problem import Constraint, Problem

# For a wish that at most k of a core are broken: the core's totalizer, and k.
_Limit = tuple[Any, int]


class MaxSat(Circuit):
    """The OLL algorithm, over unknown natural numbers. Every model breaks `bound` wishes or more.

    Each unsatisfiable core of wishes raises the bound by one, and gives way to the wish that at
    most one of the core is broken. PySAT's RC2 does the same, but its bound does not survive
    an interrupt.
    """

    def __init__(self, deadline: Deadline) -> None:
        from pysat.solvers import Glucose4

        self._solver = Glucose4()
        super().__init__(Problem({}, {}, {}), self._solver.add_clause, deadline)
        self.bound = 0
        self._phases: list[int] = []
        self._wishes: dict[int, _Limit | None] = {}
        self._cores: list[dict[int, _Limit | None]] = []

    def unknown(self, most: int, guess: int = 0) -> int:
        """Return a new unknown that can reach `most`. The search tries `guess` first."""
        bits = self.bits[len(self.bits)] = [self._fresh() for _ in range(most.bit_length())]
        self._phases += [bit if guess >> place & 1 else -bit for place, bit in enumerate(bits)]
        return len(self.bits) - 1

    def flag(self) -> int:
        """Return a new literal."""
        return self._fresh()

    def clause(self, literals: list[int]) -> None:
        self._deadline.check()
        self._emit(literals)

    def harden(self) -> None:
        """After an optimal model, rule out worse ones, and start again with no wishes."""
        self._solver.append_formula([literal] for literal in self._wishes)
        self._wishes, self.bound = {}, 0

    def wish(self) -> int:
        """Return a new literal that should be true."""
        literal = self._fresh()
        self._wishes[literal] = None
        return literal

    def require_if(self, wish: int, constraint: Constraint) -> None:
        self._emit([-wish, self.literal(constraint)])

    def solve(self, ceiling: int, patience: Patience) -> list[int] | None:
        """Return the unknowns of a model, or None once the bound reaches `ceiling`.

        The model is optimal if `tighten` then has nothing to do.
        """
        while self.bound < ceiling:
            self._solver.set_phases(self._phases)
            try:
                satisfiable = sat_solve(self._solver, patience.deadline, list(self._wishes))
            except Undecided:
                cause = patience.cause
                raise Undecided(cause.advice, cause) from None
            if satisfiable:
                true = set(self._solver.get_model())
                return [
                    sum(1 << place for place, bit in enumerate(bits) if bit in true)
                    for bits in self.bits.values()
                ]
            core = self._solver.get_core()
            self._cores.append({literal: self._wishes.pop(literal) for literal in core})
            self.bound += 1
            patience.renew()
        return None

    def models(self, ceiling: int, patience: Patience) -> Iterator[list[int]]:
        """Yield models until one is optimal, or the bound reaches `ceiling`."""
        while (values := self.solve(ceiling, patience)) is not None:
            yield values
            if not self.tighten():
                return

    def tighten(self) -> bool:
        """Wish that each core found breaks only once. Say whether there was any.

        Until then its wishes are simply dropped, which keeps the next cores disjoint and easy.
        """
        cores, self._cores = self._cores, []
        for core in cores:
            self._relax(core)
        return bool(cores)

    def _relax(self, core: dict[int, _Limit | None]) -> None:
        from pysat.card import ITotalizer

        for limit in core.values():
            if limit:
                totalizer, broken = limit
                totalizer.increase(ubound=broken + 1, top_id=self.variables)
                fresh = totalizer.cnf.clauses[len(totalizer.cnf.clauses) - totalizer.nof_new :]
                self._allow(totalizer, broken + 1, fresh)
        if len(core) > 1:
            totalizer = ITotalizer([-literal for literal in core], ubound=1, top_id=self.variables)
            self._allow(totalizer, 1, totalizer.cnf.clauses)

    def _allow(self, totalizer: Any, broken: int, clauses: Iterable[list[int]]) -> None:
        self.variables = max(self.variables, totalizer.top_id)
        self._solver.append_formula(clauses)
        if broken < len(totalizer.rhs):
            self._wishes[-totalizer.rhs[broken]] = totalizer, broken
