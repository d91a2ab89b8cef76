"""`every_text` and `identifies`: a property of a learner, settled for texts of every length."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from inspect import signature
from typing import Literal

from lexground.formal.corpus import Datum
from lexground.formal.meaning_map import BagLike, MeaningMap
from lexground.runtime.deadline import NEVER, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import HIDDEN
from lexground.runtime.turns import Contender, take_turns
from lexground.verification.crosscheck.every_text.alphabet import MOST_DATA, Bounds
from lexground.verification.crosscheck.every_text.asking import wrong_when_asked
from lexground.verification.crosscheck.every_text.classes import EMPTY_CLASS, START, Classes
from lexground.verification.crosscheck.every_text.graph import ProductGraph
from lexground.verification.crosscheck.every_text.loops import wrong_loop
from lexground.verification.crosscheck.every_text.machine import Faulty, Machine
from lexground.verification.crosscheck.every_text.orbits import QuotientGraph
from lexground.verification.crosscheck.every_text.orders import wrong_order
from lexground.verification.crosscheck.failure import PROPERTIES, Failure, Text
from lexground.verification.crosscheck.properties import dropped, kept, unlearned
from lexground.verification.crosscheck.sandbox import Pulse
from lexground.verification.crosscheck.vocabulary import symbols
from lexground.verification.learning.lookup import LearnerLike, Recipe, find_learner

# A deep fault is found far sooner over few symbols. These many morphemes and sememes are explored
# side by side with the whole alphabet.
_SMALL_VOCABULARIES = ((1, 1), (2, 1))
# Once a small vocabulary has given a failure, the learner may take this many more steps in the
# search for a shorter one.
_STEPS_TO_SHORTEN = 20_000
# Once a proof is out of reach, it may take this many more in the search for a failure.
_STEPS_TO_REFUTE = 30_000
# A property that is not required may take this many, a few seconds' worth.
_STEPS_FOR_OTHERS = 150_000
_EDGES_PER_TURN = 200


@dataclass(frozen=True)
class EveryText:
    """Whether a property holds on every text, after a look at so many `states` of the graph.

    If refuted, `failure` is the evidence. If undecided, `cause` says why, and the property holds on
    every text of up to `covered` data. `unseen` then names what could not be seen into, and
    `growing` the attributes that never came back to an earlier value. If the learner's `state()`
    was `trusted`, the best outcome is `holds`.
    """

    outcome: Literal["proved", "holds", "refuted", "undecided"]
    states: int
    covered: int | None = None
    failure: Failure | None = field(default=None, metadata=HIDDEN)
    cause: Cause | None = None
    unseen: tuple[str, ...] = ()
    growing: tuple[str, ...] = ()
    trusted: bool = False

    def obstacle(self) -> str:
        """Say why it is undecided."""
        if self.unseen:
            return f"a proof cannot cover {', '.join(self.unseen)}"
        advice = self.cause.advice if self.cause else ""
        if self.growing:
            return f"its states do not recur, since {' and '.join(self.growing)} kept changing"
        return advice

    def conclusive(self) -> bool:
        """Say whether the search ended by itself, and so the graph may well be small."""
        shortest = not self.failure or self.failure.minimal or bool(self.failure.loop)
        return self.cause is None and shortest


def every_text(
    learner: LearnerLike,
    property: str = "exact",
    over: Bounds | Iterable[Datum] = Bounds(),  # noqa: B008
    *,
    recurring: bool = True,
    trust_state: bool = False,
    deadline: Deadline = NEVER,
    seed: int = 0,
) -> EveryText:
    """Decide whether a learner has a property on every text within bounds, or over given data.

    A learner is `convergent` if its conjecture settles on each meaning that the text fixes. That is
    asked of the texts in which every datum recurs for ever or, without `recurring`, of all texts.
    The learner runs in this process.
    """
    if property not in PROPERTIES:
        raise InputError(f"there is no property {property!r}; choose from {', '.join(PROPERTIES)}")
    exploration = Exploration(find_learner(learner), over, seed, trust_state)
    return exploration.decide(property, deadline, recurring=recurring)


def identifies(
    learner: LearnerLike,
    language: Iterable[Datum],
    mu: Mapping[str, BagLike] | None = None,
    *,
    trust_state: bool = False,
    deadline: Deadline = NEVER,
    seed: int = 0,
) -> EveryText:
    """Decide whether a learner converges on every text in which all these data recur for ever.

    It must settle on `mu` for the language's morphemes or, without one, on what the data fix.
    """
    exploration = Exploration(find_learner(learner), language, seed, trust_state)
    return exploration.identify(None if mu is None else MeaningMap(mu), deadline)


def decide_each(
    recipe: Recipe,
    pulse: Pulse,
    *,
    over: Bounds | Text,
    required: Sequence[str],
    others: Sequence[str],
    deadline: Deadline,
    seed: int,
    trust_state: bool,
) -> dict[str, EveryText]:
    """Decide the required properties, and then the others as far as that comes cheap."""
    exploration, found = Exploration(recipe, over, seed, trust_state, pulse), dict[str, EveryText]()
    for place, name in enumerate([*required, *others]):
        if name in required:
            # Each required property gets an equal part of the time that is left.
            found[name] = exploration.decide(name, deadline.share(1 / (len(required) - place)))
        elif all(answer.conclusive() for answer in found.values()):
            found[name] = exploration.decide(name, deadline, steps=_STEPS_FOR_OTHERS)
        if name in found and (failure := found[name].failure) and failure.property != name:
            return {name: found[name]}
    return found


class Exploration:
    """One learner over one alphabet. Its steps are computed once, whatever is asked of it."""

    def __init__(
        self,
        recipe: Recipe,
        over: Bounds | Iterable[Datum],
        seed: int,
        trust_state: bool = False,
        pulse: Pulse = lambda *doing: None,
    ) -> None:
        data = over.data(recipe.prior) if isinstance(over, Bounds) else tuple(dict.fromkeys(over))
        if not 0 < len(data) <= MOST_DATA:
            raise InputError(f"to cover every text, give from 1 to {MOST_DATA:,} different data")
        if not all(datum.meanings for datum in data):
            raise InputError("each datum of a text needs a meaning")
        self._pulse, self._deadline = pulse, Deadline()
        self._machine = Machine(recipe, seed, data, self._tick, trust_state)
        self._classes = Classes(data, recipe.prior, self._tick)
        self._alphabets = _alphabets(data)
        self._symmetric = (
            self._machine.built_in and isinstance(over, Bounds) and not _knows_words(recipe)
        )

    def decide(
        self, property: str, deadline: Deadline, *, recurring: bool = True, steps: float = math.inf
    ) -> EveryText:
        """Decide a property, teaching the learner at most `steps` more data."""
        contradictions = property in ("exact", "order-independent")
        stepwise = property in ("sound", "exact")
        kind = QuotientGraph if stepwise and self._symmetric else ProductGraph
        graphs = [self._graph(kind, letters, contradictions) for letters in self._alphabets]
        most = self._machine.steps + steps
        search = partial(self._side_by_side, graphs, property, recurring, most)
        return self._settled(search, graphs, deadline, stepwise)

    def identify(self, mu: MeaningMap | None, deadline: Deadline) -> EveryText:
        """Decide whether the learner identifies the language that the whole alphabet is."""
        graph = self._graph(ProductGraph, self._alphabets[-1], contradictions=False)
        search = partial(self._identify, graph, mu)
        return self._settled(search, [graph], deadline, stepwise=False)

    def _tick(self, doing: Callable[[], Text] | None = None) -> None:
        self._pulse(doing)
        self._deadline.check()

    def _graph(
        self, kind: type[ProductGraph], letters: Sequence[int], contradictions: bool
    ) -> ProductGraph:
        return kind(self._machine, self._classes, letters, contradictions=contradictions)

    def _settled(
        self,
        search: Callable[[], Failure | None],
        graphs: list[ProductGraph],
        deadline: Deadline,
        stepwise: bool,
    ) -> EveryText:
        """Unless the property is judged `stepwise`, nothing is known until the graph closes."""
        machine, failure, cause, self._deadline = self._machine, None, None, Deadline()
        try:
            machine.start()
            self._deadline = deadline
            if failure := search():
                self._deadline = Deadline()
                machine.replay(failure.text + failure.loop * 2)
                machine.replay(failure.other)
            elif not machine.unseen:
                failure = wrong_when_asked(graphs[-1])
        except Faulty as faulty:
            failure = faulty.failure
        except Undecided as error:
            failure, cause = None, error.cause
        growing = machine.growing(graphs[0].nodes[-1][0]) if cause and not graphs[0].closed else ()
        machine.finish()
        states = max(graph.states for graph in graphs)
        found = EveryText("undecided", states, 0, trusted=machine.trusted)
        # A loop goes on for ever only if its states are all that they seem.
        if machine.unseen and (not failure or failure.loop):
            return replace(found, cause=Cause.OPAQUE, unseen=tuple(machine.unseen))
        if cause:
            covered = graphs[-1].covered if stepwise else 0
            return replace(found, covered=covered, cause=cause, growing=growing)
        if failure:
            failure = replace(failure, minimal=failure.minimal and not machine.unseen)
            return replace(found, outcome="refuted", covered=None, failure=failure)
        return replace(found, outcome="holds" if machine.trusted else "proved", covered=None)

    def _side_by_side(
        self, graphs: list[ProductGraph], property: str, recurring: bool, most_steps: float
    ) -> Failure | None:
        """Explore the graphs in turn. Only the last, of the whole alphabet, can prove anything."""
        machine, whole, found = self._machine, graphs[-1], None
        searches = {Contender(self._search(g, property, recurring)): g for g in graphs}
        try:
            for search, step in take_turns(searches, self._deadline):
                if not isinstance(step, int):
                    if searches[search] is whole or (step and step.loop):
                        return step
                    if step and not found:
                        found, most_steps = step, machine.steps + _STEPS_TO_SHORTEN
                        for other, graph in searches.items():
                            other.handicap = 1 if graph is whole else _STEPS_TO_SHORTEN
                if machine.unseen:
                    most_steps = min(most_steps, machine.steps + _STEPS_TO_REFUTE)
                if machine.steps > most_steps:
                    break
            raise Undecided("the learner has too many states", Cause.EFFORT)
        except Undecided:
            if not found:
                raise
        return replace(found, minimal=False)

    def _search(
        self, graph: ProductGraph, property: str, recurring: bool
    ) -> Iterator[int | Failure]:
        """Yield the number of edges followed at each turn, and last of all any failure."""
        for edges, n in enumerate(graph.grow(), 1):
            if n and property in ("sound", "exact") and (reason := self._judge(graph, n, property)):
                yield Failure(property, reason, self._machine.text(graph.path(n)), minimal=True)
                return
            if edges % _EDGES_PER_TURN == 0:
                yield _EDGES_PER_TURN
        failure = None
        if property == "convergent":
            wrong = partial(self._unlearned, graph, None)
            failure = wrong_loop(graph, wrong, recurring=recurring, whole=False)
        elif property == "order-independent":
            failure = wrong_order(graph)
        if failure:
            yield failure

    def _identify(self, graph: ProductGraph, mu: MeaningMap | None) -> Failure | None:
        c = START
        for d in graph.letters:
            c = self._classes.after(c)[d]
        if c == EMPTY_CLASS:
            raise InputError("no map fits these data, so they are no language to identify")
        for _ in graph.grow():
            if self._machine.unseen:
                return None
        return wrong_loop(graph, partial(self._unlearned, graph, mu), recurring=True, whole=True)

    def _judge(self, graph: ProductGraph, n: int, property: str) -> str | None:
        q, c = graph.nodes[n]
        belief, answer = self._machine.belief(q), self._classes.answer(c)
        if (reason := dropped(belief, answer)) or property == "sound":
            return reason
        heard = list(answer.lexicon) or symbols(self._machine.text(graph.path(n)))[0]
        return kept(belief, answer, heard)

    def _unlearned(self, graph: ProductGraph, mu: MeaningMap | None, n: int) -> str | None:
        q, c = graph.nodes[n]
        belief, answer = self._machine.belief(q), self._classes.answer(c)
        wanted = answer.fixed() if mu is None else {w: mu[w] for w in answer.lexicon if w in mu}
        for w in unlearned(belief, wanted):
            guess = f"guesses {belief.conjecture[w]}" if w in belief.conjecture else "has no guess"
            return f"never settles on {w} -> {wanted[w]}: after each repetition it {guess}"
        return None


def _knows_words(recipe: Recipe) -> bool:
    """Say whether a learner is given known meanings, by the run or among its own arguments."""
    own = "known" in signature(recipe.definition).parameters and not recipe.takes("known")
    return own or bool(recipe.prior.known)


def _alphabets(data: Sequence[Datum]) -> list[tuple[int, ...]]:
    """Return the places of the data over each small vocabulary, and last of all the data."""
    morphemes, sememes = symbols(data)
    alphabets = [
        tuple(
            d
            for d, datum in enumerate(data)
            if {*datum.sentence} <= {*morphemes[:words]}
            and all({*m} <= {*sememes[:atoms]} for m in datum.meanings)
        )
        for words, atoms in _SMALL_VOCABULARIES
    ]
    return list(dict.fromkeys(filter(None, [*alphabets, tuple(range(len(data)))])))
