"""The share of a class's maps in which each morpheme has each sememe, by counting.

A counter's forward pass and one backward pass over what it kept give every share at once, as the
forward-backward algorithm does for a hidden Markov model. That is done for the frontier's tables
and for the graph of cached components. Where neither fits in memory, and for a single equation,
each unknown in turn is set to 0 and the solutions are counted again.
"""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterable
from contextlib import suppress
from fractions import Fraction
from itertools import accumulate, chain, pairwise, repeat

import numpy as np

from lexground.runtime.arrays import Exact, Ints
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import InvariantError
from lexground.solvers.components import portfolio
from lexground.solvers.components.counting.column_order import Line, Stage, stages
from lexground.solvers.components.counting.component_caching import decompose
from lexground.solvers.components.counting.counted import MEMORY
from lexground.solvers.components.counting.frontier_tables import Edges, FrontierTable, Stepper
from lexground.solvers.components.propagation import Box
from lexground.solvers.components.reduction import ReducedPart, reduce
from lexground.solvers.components.scheduling.counts import first_answer, handicaps_of
from lexground.solvers.equivalence import EquivalenceClass
from lexground.solvers.factors import Factor, Factoring
from lexground.solvers.system import Equation, Knowledge, System

Shares = dict[str, dict[str, Fraction]]

# Yields its work, and returns the number of solutions and of those with each column above 0.
# None means that the system does not suit it.
_Pass = Generator[int, None, tuple[int, list[int]] | None]

_NONE, _ALL = Fraction(0), Fraction(1)
# An edge has a source, a choice, a number of choices and a weight, of eight bytes each.
_EDGE_BYTES = 32


def shares_of(found: EquivalenceClass, deadline: Deadline) -> Shares:
    """Return each share that is not 0, on the sememes not set aside. May raise `Undecided`."""
    found.require_map()
    factoring, counted = found.factoring, dict[int, list[Fraction]]()
    morphemes, sememes = found.corpus.morphemes, found.corpus.sememes
    shares: Shares = {w: {} for w in morphemes}

    def record(unknowns: Ints, values: Iterable[Fraction]) -> None:
        pairs = factoring.morpheme[unknowns].tolist(), factoring.sememe[unknowns].tolist()
        for w, z, share in zip(*pairs, values, strict=False):
            if share:
                shares[morphemes[w]].setdefault(sememes[z], share)

    record(np.flatnonzero(factoring.lower), repeat(_ALL))
    for factor in factoring.factors:
        deadline.check()
        unknowns = np.asarray(factor.unknowns, dtype=np.int64)
        # Only an unknown that can be 0 is left, and its factor measures that one from 0.
        if not factoring.lower[unknowns].all():
            key = id(factor.system or factor)
            if key not in counted:
                counted[key] = _of_factor(factor, factoring, deadline)
            record(unknowns, counted[key])
    return shares


def _of_factor(factor: Factor, factoring: Factoring, deadline: Deadline) -> list[Fraction]:
    """Return, for each of a factor's unknowns, the share of its points at which it is above 0."""
    size, system = len(factor.unknowns), factor.system
    if factor.count == len(factor.points):
        above = (sum(point[j] > 0 for point in factor.points) for j in range(size))
        return [Fraction(n, len(factor.points)) for n in above]
    if system is None or factoring.origin is None:
        raise Undecided("the maps could not be counted", factor.cause or Cause.TIME)
    # The bounds that are known often split a system that could not be counted whole.
    origin = factoring.origin[factor.unknowns]
    sides = factoring.lower, factoring.upper
    least, most = ((side[factor.unknowns] - origin).tolist() for side in sides)
    lower, upper = (*least, *[0] * system.auxiliary), (*most, *system.upper[size:])
    if not (reduction := reduce(Knowledge(system, (), lower, upper), deadline)):
        raise InvariantError("a component with a solution was reduced to none")
    shares, whole = [_ALL if low else _NONE for low in reduction.lower], 1
    for part in reduction.parts:
        columns = list(chain.from_iterable(part.twins))
        wanted = [k for k, j in enumerate(columns) if j < size and not shares[j]]
        count, positive = _counts(_with_twins_apart(part), wanted, deadline)
        fractions = {n: Fraction(n, count) for n in set(positive)}
        for k, n in zip(wanted, positive, strict=True):
            shares[columns[k]] = fractions[n]
        whole *= count
    if factor.count not in (None, whole):
        raise InvariantError("two counts of one component differ")
    return shares[:size]


def _with_twins_apart(part: ReducedPart) -> System:
    """Return a part's system with a column for each twin, in order."""
    starts = list(accumulate(map(len, part.widths), initial=0))
    equations = []
    for columns, coefficients, total in part.system.equations:
        terms = zip(columns, coefficients, strict=True)
        apart = [(j, a) for k, a in terms for j in range(starts[k], starts[k + 1])]
        equations.append(Equation(tuple(j for j, _ in apart), tuple(a for _, a in apart), total))
    return System(tuple(equations), tuple(chain.from_iterable(part.widths)))


def _counts(system: System, wanted: list[int], deadline: Deadline) -> tuple[int, list[int]]:
    """Count a connected system's solutions, and those at which each wanted column is above 0."""
    box = Box(system, deadline)
    if len(system.equations) > 1:
        for_tables, for_branching = handicaps_of(box)
        methods = {_by_frontier(box): for_tables, _by_decomposition(box): for_branching}
        # If both run out of memory, conditioning is left; out of time, that stops at once.
        with suppress(Undecided):
            count, positive = first_answer(methods, deadline)
            return count, [positive[j] for j in wanted]
    # Columns with the same bound and coefficients can be swapped, so one count serves them all.
    upper, count = system.upper, portfolio.count(system, deadline)
    kinds = [(upper[j], *box.occurrences[j]) for j in wanted]
    zeros = {
        kind: portfolio.count(system._replace(upper=(*upper[:j], 0, *upper[j + 1 :])), deadline)
        for kind, j in dict(zip(kinds, wanted, strict=True)).items()
    }
    return count, [count - zeros[kind] for kind in kinds]


def _by_frontier(box: Box) -> _Pass:
    """The solutions along an edge are the ways to reach it times the ways to finish after it."""
    stepper, table = Stepper(box, {}), FrontierTable([], np.ones(1, np.int64))
    steps: list[tuple[Stage, FrontierTable, Edges]] = []
    held = 0
    for stage in stages(box):
        following = stepper.advance(table, stage)
        yield (20 + len(table.weights) // 100) * len(stage.spans)
        if isinstance(following, list):
            return None
        steps.append((stage, table, following[1]))
        table, edges = following
        yield len(edges.sources) // 12
        if (held := held + len(edges.sources) * (_EDGE_BYTES + table.row_bytes())) > MEMORY:
            return None
    count, zeros = int(table.weights[0]), [0] * len(box.upper)
    # Every state is reached in some way, so no number of ways to finish exceeds the count.
    finishing: Exact = np.ones(1, np.int64 if count < 2**63 else object)
    for stage, table, edges in reversed(steps):
        box.deadline.check()
        onward = finishing.repeat(np.diff(edges.starts))
        through = table.weights[edges.sources] * onward
        for j, line in stage.lines(box, stepper.unpack(table, stage)[1])[0].items():
            zeros[j] = int((through * _choices_at_zero(line, edges)).sum())
        finishing = np.zeros(len(table.weights), finishing.dtype)
        np.add.at(finishing, edges.sources, (onward * edges.fans).astype(finishing.dtype))
    if finishing[0] != count:
        raise InvariantError("counting forwards and backwards gives different numbers")
    return count, [count - n for n in zeros]


def _choices_at_zero(line: Line, edges: Edges) -> Exact:
    """Return how many of each edge's choices make a column 0."""
    base = line.base[edges.sources] if np.ndim(line.base) else line.base
    if not line.slope:
        return np.where(base == 0, edges.fans, 0)
    root = -base // line.slope - edges.choices
    hits: Exact = (base % line.slope == 0) & (root >= 0) & (root < edges.fans)
    return hits


def _by_decomposition(box: Box) -> _Pass:
    """Hand each state's solutions down to the states that it leads to, parents first."""
    if not (graph := (yield from decompose(box, {}))):
        return None
    root, positive = graph.root[0], [0] * len(box.upper)
    # For each state, and for each equation that ends at some deficit: the ways to do all the rest.
    masks, outside = dict([graph.root]), Counter({root: 1})
    ends: dict[int, Counter[int]] = defaultdict(Counter)
    for state in filter(outside.__contains__, reversed(graph.counts)):
        box.deadline.check()
        j, options = graph.options((state, masks[state]))
        for option, weight in zip(options, graph.weigh(options), strict=True):
            if through := outside[state] * weight:
                positive[j] += through * (option.value > 0)
                masks.update(option.children)
                for child, _ in option.children:
                    outside[child] += through // graph.counts[child]
                for e in option.ended:
                    deficit = graph.deficit(option.state, e)
                    ends[e][deficit] += through // graph.endings[e][deficit]
    for e, deficits in ends.items():
        for (j, _), (_, before) in pairwise(reversed(graph.tails[e])):
            box.deadline.check()
            [(_, a)], left = box.occurrences[j], Counter[int]()
            for deficit, ways in deficits.items():
                for value, fills in enumerate(graph.fills(j, before, deficit)):
                    if fills:
                        positive[j] += ways * fills * (value > 0)
                        left[deficit - graph.used(j, a, value)] += ways
            deficits = left
    return graph.counts[root], positive
