"""A learner as a machine, whose states are snapshots of all that it can reach."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial, reduce
from itertools import accumulate, islice
from math import prod
from types import FunctionType
from typing import Any, NamedTuple, TypeVar

from lexground.formal.corpus import Datum
from lexground.formal.learners.protocol import Belief, Bounded, Learner, belief_of
from lexground.formal.learners.recipe import Recipe
from lexground.runtime.deadline import Cause, Undecided
from lexground.runtime.errors import InputError
from lexground.verification.crosscheck.code import home_of, is_library, is_pure
from lexground.verification.crosscheck.failure import CRASH, STATE, Failure, Text, raising
from lexground.verification.crosscheck.sandbox import Pulse
from lexground.verification.crosscheck.snapshot import Snapshot

# A text, as the places of its data in the alphabet. At `ASK` the learner is asked for its belief.
Path = tuple[int, ...]
ASK = -1
Value = TypeVar("Value")

_DATUM = Datum((), ())
_MOST_LISTED = 100_000
# An attribute that differs in so many states running is taken to grow for ever.
_LONG_ENOUGH = 50


class Faulty(Exception):
    """The learner crashed or its state misleads, so nothing can be proved of it."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class BeliefValue(NamedTuple):
    """A belief as a value: equal `maps` are equal sets of maps."""

    maps: Hashable
    conjecture: Hashable

    @classmethod
    def of(cls, belief: Belief) -> "BeliefValue":
        entries, listed = belief.entries, None
        if not isinstance(belief, Bounded):
            listed = frozenset(islice(belief, _MOST_LISTED + 1))
            if len(listed) > _MOST_LISTED:
                raise Undecided("a belief has too many maps to list", Cause.MEMORY)
            ranges = (
                n - e.necessary[z] + 1 for e in entries.values() for z, n in e.possible.items()
            )
            if len(listed) == prod(ranges) and all(len(mu) == len(entries) for mu in listed):
                listed = None
        maps = listed if listed is not None else (frozenset(entries.items()),)
        return cls(maps, frozenset(belief.conjecture.items()))


class _State(NamedTuple):
    """A learner before it is asked for its belief, and after. A belief may refer to the learner.

    A declared state has no `belief` until one is wanted, which leaves room for more states.
    """

    learner: Learner
    snapshot: Snapshot
    asked: Snapshot
    belief: Belief | None


class Machine:
    """States are numbered as they are met, from 0, and a step is computed when first asked for.

    A learner is put back into a state before each step from it. States are told
    apart by their `keys`: snapshots or, if they are `declared`, the learner's `state()`. `unseen`
    names all that stands in the way of a proof.
    """

    def __init__(
        self, recipe: Recipe, seed: int, data: Sequence[Datum], tick: Pulse, trust_state: bool
    ) -> None:
        self.data, self.tick = data, tick
        self._recipe, self._make = recipe, partial(recipe, seed)
        definition = recipe.definition
        self._package = str(getattr(definition, "__module__", "")).partition(".")[0]
        # The tests compare each built-in learner's `state()` with its snapshots.
        self.built_in = _is_built_in(definition) and hasattr(definition, "state")
        self.declared, self.trusted = trust_state or self.built_in, trust_state
        self.unseen: dict[str, None] = {}
        # How many times a learner has been taught a datum, and how many references are held.
        self.steps = self.size = 0
        self.keys: list[Hashable] = []
        self._states: list[_State] = []
        self._values: dict[int, BeliefValue] = {}
        self._numbers: dict[Hashable, int] = {}
        self._reached_by: list[tuple[int, int]] = []
        self._after: list[dict[int, int]] = []
        self._shared_changes = False

    def start(self) -> None:
        """Make state 0, that of a learner which has heard nothing."""
        if self._states:
            return
        # The first learner may fill in tables that all the later ones share.
        first = self._guarded(self._make, tuple)
        if self.declared and not callable(getattr(first, "state", None)):
            raise InputError(
                "--trust-state needs a method state(): return a hashable value that settles all "
                "the learner's future behaviour, or leave the option out"
            )
        recipe = self._recipe
        own = None if is_pure(self._package) else self._package
        self._shared = Snapshot(
            (recipe.factory(), recipe.parameters), seeded=recipe.seeded, own=own
        )
        self.unseen |= {} if self.declared else self._shared.unseen
        self._learner = self._guarded(self._make, tuple)
        if not self.declared and self._key(first) != self._key(self._learner):
            self.unseen["whatever makes two new learners differ"] = None
        self._guarded(lambda: self._number((0, 0)), tuple)

    def after(self, q: int, d: int) -> int:
        """Return the state that datum d, or `ASK`, leads to from state q."""
        if (known := self._after[q].get(d)) is not None:
            return known

        def step() -> int:
            self._enter(q)
            self._teach([d])
            return self._number((q, d))

        r = self._after[q][d] = self._guarded(step, lambda: (*self.path(q), d))
        if self.trusted:
            self._require(r, (*self.path(q), d))
        return r

    def belief(self, q: int) -> Belief:
        """Return the belief in a state. It is good until the machine is next used."""
        state = self._states[q]
        if state.belief is None:
            self._enter(q)
            return self._guarded(lambda: belief_of(self._learner), partial(self.path, q))
        self._restore(state.asked)
        return state.belief

    def value(self, q: int) -> BeliefValue:
        if q not in self._values:
            self._values[q] = self._guarded(
                lambda: BeliefValue.of(self.belief(q)), partial(self.path, q)
            )
        return self._values[q]

    def asking_changes(self) -> bool:
        """Say whether `belief()` has changed the learner in some state."""
        return not self.declared and any(s.asked.key != s.snapshot.key for s in self._states)

    def replay(self, text: Text) -> None:
        """Check that a fresh learner ends this text with the belief that the machine has."""
        places = {datum: d for d, datum in enumerate(self.data)}
        path = tuple(map(places.__getitem__, text))
        q = reduce(self.after, path, 0)
        self._guarded(partial(self._teach_afresh, path), lambda: path)
        self._require(q, path)

    def finish(self) -> None:
        """Note the caches that hold state, and leave what learners share as it was found."""
        if not self._states:
            return
        if not self.declared:
            for snapshot in (self._shared, self._states[-1].asked):
                for name in snapshot.mutable_caches():
                    self.unseen[f"{name} (a cache of objects that can change)"] = None
            for name in {name for datum in self.data for name in vars(datum)} - {*dir(_DATUM)}:
                self.unseen[f"{name} (which it writes on a datum)"] = None
        if self._shared_changes:
            self._shared.restore()

    def growing(self, q: int) -> tuple[str, ...]:
        """Name the attributes that take a new value at every datum on the way to a state."""
        states = list(accumulate(self.path(q), self.after, initial=0))[-_LONG_ENOUGH:]
        values = defaultdict(set)
        for state in states:
            self._restore(self._states[state].snapshot)
            for name, value in getattr(self._states[state].learner, "__dict__", {}).items():
                values[name].add(Snapshot(value, self._shared).key)
        return tuple(name for name, seen in values.items() if len(seen) >= max(len(states), 4))

    def path(self, q: int) -> Path:
        """Return the text by which a state was first reached."""
        return traced_back(self._reached_by, q)

    def text(self, path: Iterable[int]) -> Text:
        return tuple(self.data[d] for d in path if d != ASK)

    def _enter(self, q: int) -> None:
        state = self._states[q]
        if state.snapshot.unseen:
            # What cannot be seen cannot be put back.
            self._teach_afresh(self.path(q))
        else:
            self._learner = state.learner
            self._restore(state.snapshot)

    def _restore(self, snapshot: Snapshot) -> None:
        if self._shared_changes:
            self._shared.restore()
        snapshot.restore()

    def _teach_afresh(self, path: Path) -> None:
        self._shared.restore()
        self._learner = self._make()
        self._teach(path)

    def _teach(self, path: Iterable[int]) -> None:
        for d in path:
            self.steps += 1
            self.tick()
            if d == ASK:
                belief_of(self._learner)
            else:
                self._learner.observe(self.data[d])

    def _key(self, learner: Learner) -> Hashable:
        return Snapshot(learner, self._shared).key

    def _snapshot(self) -> Snapshot:
        if not self._shared_changes and (name := self._shared.changed()):
            self._shared_changes = True
            if not self.declared:
                self.unseen[f"{name} (which changes, and which all its instances share)"] = None
        if self._shared_changes:
            snapshot = self._shared.together_with(self._learner)
        else:
            snapshot = Snapshot(self._learner, self._shared)
        self.unseen |= {} if self.declared else snapshot.unseen
        return snapshot

    def _number(self, reached_by: tuple[int, int]) -> int:
        """Return the number of the state that the learner is in, which may be new."""
        snapshot = None if self.declared else self._snapshot()
        key = snapshot.key if snapshot else _declared(self._learner)
        q = self._numbers.get(key)
        if q is None:
            if snapshot:
                belief, asked = belief_of(self._learner), self._snapshot()
                asked = snapshot if asked.key == snapshot.key and not snapshot.changed() else asked
            else:
                snapshot = asked = self._snapshot()
                snapshot.forget_key()
                belief = None
            q = self._numbers[key] = len(self._states)
            self._states.append(_State(self._learner, snapshot, asked, belief))
            self.keys.append(key)
            self._reached_by.append(reached_by)
            self._after.append({})
            self.size += snapshot.size
        return q

    def _require(self, q: int, path: Path) -> None:
        """Raise unless the learner, which has heard this text, believes what state q does."""
        believed = self._guarded(lambda: BeliefValue.of(belief_of(self._learner)), lambda: path)
        if believed == self.value(q):
            return
        if not self.declared:
            self.unseen["whatever makes it behave in two ways on one text"] = None
            raise Undecided(Cause.OPAQUE.advice, Cause.OPAQUE)
        reason = "ends with the same state(), and yet believes different things"
        raise Faulty(Failure(STATE, reason, self.text(path), False, other=self.text(self.path(q))))

    def _guarded(self, action: Callable[[], Value], path: Callable[[], Path]) -> Value:
        """Run the learner's code. Whatever it raises is a crash on this text."""
        self.tick(lambda: self.text(path()))
        try:
            return action()
        except (Undecided, Faulty):
            raise
        except (Exception, SystemExit) as error:
            crash = Failure(CRASH, raising(error), self.text(path()), minimal=False)
            raise Faulty(crash) from error


def traced_back(reached_by: Sequence[tuple[int, int]], n: int) -> Path:
    """Return the path from 0 to n, given the predecessor and datum that led to each."""
    path = []
    while n:
        n, d = reached_by[n]
        path.append(d)
    return tuple(reversed(path))


def _is_built_in(definition: object) -> bool:
    """Say whether a class is lexground's, unchanged. `functools.wraps` copies a module's name."""
    if not isinstance(definition, type) or not definition.__module__.startswith("lexground."):
        return False
    parts = (part for base in definition.__mro__ for part in vars(base).values())
    return all(is_library(home_of(part)) for part in parts if isinstance(part, FunctionType))


def _declared(learner: Any) -> Hashable:
    state: Hashable = learner.state()
    try:
        hash(state)
    except TypeError as error:
        raise TypeError(
            f"state() must be hashable, as tuples and frozensets are ({error})"
        ) from error
    return state
