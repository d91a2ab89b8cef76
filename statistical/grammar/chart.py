"""The chart: every derivation of a sentence whose steps are within an automaton's limit.

A phrase grows from its head, first to the right and then to the left. Beside its state it carries
the role of its gap, as a slash category does (Gazdar 1981), and the operators that were spoken in
it and have not yet taken scope, as in Cooper's storage. Costs are counted from what the words would
cost by their frequency alone.
"""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.statistical.grammar.automaton import MOST_STATES, Automaton, Operator, State
from lexground.statistical.grammar.rules import MOST_OPERATORS, OPERATOR

# An item is its best edge followed by the list of its others. An edge is its cost, its step, the
# item that it extends, and the item that fills its slot. These are lists and tuples for speed.
Item = list[Any]
# Each operator comes with the number of phrases that it has yet to leave.
Store = tuple[tuple[Operator, int], ...]
# By state (or head, once the phrase is whole), the role of the gap, and the store.
Items = dict[tuple[Any, str, Store], Item]

# Each attempt to fill a slot may leave an edge, so this bounds the memory.
_MOST_FILLS = 1_000_000
# A marker may change places with the slot beside it when it follows a filler, as `was` does in
# "what was ann given". No rule has to show this.
_INVERSION = 3.0
# A cell keeps at most so many items, and none that costs so much more than its best. A wider limit
# takes the place of this.
_BEAM = 9.0
# How far an item may lag behind the best pieces that cover its words, unless the limit is wider.
# Those pieces have not paid for being joined, so a longer item may lag more.
_LAG, _LAG_PER_TOKEN = 18.0, 0.7


def _add(
    items: Items,
    key: Any,
    cost: float,
    step: Hashable,
    before: Item | None,
    child: Item | None = None,
) -> None:
    item = items.get(key)
    if item is None:
        items[key] = [cost, step, before, child, None]
    elif cost < item[0]:
        item[:] = cost, step, before, child, (*item[:4], item[4])
    else:
        item[4] = cost, step, before, child, item[4]


def _add_gaps(items: Items) -> None:
    for (state, gap, store), item in list(items.items()):
        if not gap:
            for cost, part, after in state.gaps:
                _add(items, (after, part.name, store), item[0] + cost, part, item)


class Chart:
    """The items of one sentence. `whole` is that of the sentence itself, if it has one."""

    def __init__(self, automaton: Automaton, words: Sequence[str], deadline: Deadline) -> None:
        self._automaton = automaton
        self._beam, self._lag = int(max(_BEAM, automaton.limit)), max(_LAG, automaton.limit)
        self._markers = [word.casefold() for word in words]
        self._starts = [automaton.starts(word) for word in words]
        self._fillers = {
            at
            for at, starts in enumerate(self._starts if automaton.habits.movers else ())
            if starts.heads and starts.heads[0][1].entry.head.label in automaton.habits.movers
        }
        self._heads = list(self._possible_heads(words))
        # By the position at which they end: whole phrases, and those that await a slot.
        self._finished: list[list[tuple[int, Any, Item]]] = [[] for _ in range(len(words) + 1)]
        self._waiting: list[list[tuple[int, Any, Item]]] = [[] for _ in range(len(words) + 1)]
        # By their start, the items that end here: growing right, growing left, and whole.
        self._cells: dict[int, tuple[Items, Items, Items]] = {}
        self._growing: list[list[tuple[int, Any, Item]]] = [[] for _ in range(len(words) + 1)]
        self._sentence: Items = {}
        # The least cost of covering the words up to each position with items, joined or not.
        self._prefixes = [0.0]
        # No phrase that starts before this can have its gap filled.
        self._first_binder = 0 if automaton.habits.binds_leftwards else len(words)
        for cost, state in automaton.sentences:
            self._wait((-1, (state, "", ()), [cost, state.entry, None, None, None]), 0)
        self._fills, most = 0, automaton.size + MOST_STATES
        for end in range(1, len(words) + 1):
            self._prefixes.append(self._prefixes[-1])
            self._hear(end)
            deadline.check()
            while self._cells:
                self._close(max(self._cells), end)
                if self._fills > _MOST_FILLS:
                    raise Undecided(Cause.EFFORT.advice, Cause.EFFORT)
            if automaton.size > most:
                raise Undecided(Cause.EFFORT.advice, Cause.EFFORT)
        for start, (state, gap, store), item in self._growing[-1]:
            if start < 0 and state.stop and not gap and not store:
                _add(self._sentence, (), item[0] + state.stop[0], None, item)
        self.whole = next(iter(self._sentence.values()), None)

    def _possible_heads(self, words: Sequence[str]) -> Iterator[list[tuple[float, State]]]:
        """Most uses of a word need a certain marker beside it, unless a filler inverts that."""
        joining = (w if s.joins else "" for w, s in zip(self._markers, self._starts, strict=True))
        near = ["", *joining, ""]
        first, last = min(self._fillers, default=len(words)), max(self._fillers, default=0)
        for at, word in enumerate(words):
            left, right = None if first < at else near[at], None if at < last else near[at + 2]
            yield self._automaton.heads_between(left, word, right)

    def _cell(self, start: int) -> tuple[Items, Items, Items]:
        cell = self._cells.get(start)
        if cell is None:
            cell = self._cells[start] = {}, {}, {}
        return cell

    def _wait(self, entry: tuple[int, Any, Item], end: int) -> None:
        """Keep a phrase that may grow to the right."""
        self._growing[end].append(entry)
        if slots := entry[1][0].slots:
            self._waiting[end].append(entry)
            if end < self._first_binder and any(slot.binds for _, slot, _ in slots):
                self._first_binder = end

    def _hear(self, end: int) -> None:
        """Let a word head a phrase, or join one that grows to the right."""
        for start, key, item in self._growing[end - 1] if self._starts[end - 1].joins else ():
            self._take_word(key, item, end - 1, start, 0)
        for first, child_key, child in self._finished[end - 1] if end in self._fillers else ():
            for start, key, item in self._growing[first]:
                self._invert(key, item, end - 1, child_key, child, start, 0)
        right = self._cell(end - 1)[0]
        for cost, state in self._heads[end - 1]:
            right[state, "", ()] = [cost, state.entry, None, None, None]

    def _take_word(self, key: Any, item: Item, at: int, start: int, side: int) -> None:
        """Extend a phrase by a token, as a marker or as an operator."""
        state, gap, store = key
        word = self._markers[at]
        step = state.markers[word] if word in state.markers else state.marker(word)
        if step:
            after = step[1]
            _add(self._cell(start)[side], (after, gap, store), item[0] + step[0], after.last, item)
        if (
            (operators := self._starts[at].operators)
            and state.operator
            and len(store) < MOST_OPERATORS
        ):
            cost, after = state.operator
            for own, operator in operators:
                held = (*store, (operator, operator.entry.scope - 1))
                _add(
                    self._cell(start)[side],
                    (after, gap, held),
                    item[0] + cost + own,
                    OPERATOR,
                    item,
                )

    def _best(self, items: Items, start: int, end: int) -> list[tuple[Any, Item]]:
        """Return the items that are near the best of their span, and of all that end with it."""
        found, prefixes = list(items.items()), self._prefixes
        if len(found) > 1:
            found.sort(key=lambda pair: pair[1][0])
            del found[self._beam :]
        least, covered = found[0][1][0], prefixes[end] - prefixes[start]
        if least < covered:
            prefixes[end], covered = prefixes[start] + least, least
        bound = min(least + self._beam, covered + self._lag + _LAG_PER_TOKEN * (end - start))
        while found and found[-1][1][0] > bound:
            found.pop()
        return found

    def _close(self, start: int, end: int) -> None:
        """Finish the items of one span. The sentence's own have the start -1."""
        right, left, whole = self._cells.pop(start)
        if right and start >= self._first_binder:
            _add_gaps(right)
        # Nothing has yet borne out the frames of a new word, or of the sentence, so all are kept.
        keep_all = start in (-1, end - 1) or not right
        for key, item in right.items() if keep_all else self._best(right, start, end):
            state, gap, store = key
            self._wait((start, key, item), end)
            if state.stop and start >= 0:
                cost, after = state.stop
                if after:
                    _add(left, (after, gap, store), item[0] + cost, None, item)
                else:
                    _add(whole, (state.entry.head, gap, store), item[0] + cost, None, item)
        if left and start >= self._first_binder:
            _add_gaps(left)
        for key, item in self._best(left, start, end) if left else ():
            state, gap, store = key
            if state.stop:
                _add(whole, (state.entry.head, gap, store), item[0] + state.stop[0], None, item)
            if start:
                if self._starts[start - 1].joins:
                    self._take_word(key, item, start - 1, start - 1, 1)
                if state.slots:
                    for first, child_key, child in self._finished[start]:
                        self._fill(key, item, child_key, child, first, 1)
                for first, child_key, child in self._finished[start] if self._fillers else ():
                    if first - 2 in self._fillers:
                        self._invert(key, item, first - 1, child_key, child, first - 1, 1)
        if not whole:
            return
        if self._automaton.habits.has_operators:
            self._take_scope(whole, start)
        for child_key, child in self._best(whole, start, end):
            self._finished[end].append((start, child_key, child))
            for first, key, item in self._waiting[start]:
                self._fill(key, item, child_key, child, first, 0)
            for cost, state in self._automaton.silent if end < len(self._markers) else ():
                self._fill(
                    (state, "", ()),
                    [cost, state.entry, None, None, None],
                    child_key,
                    child,
                    start,
                    0,
                )

    def _fill(
        self, key: Any, item: Item, child_key: Any, child: Item, start: int, side: int
    ) -> None:
        """Put a whole phrase in each slot that may come next in another."""
        self._fills += 1
        state, own_gap, own_store = key
        head, child_gap, store = child_key
        if store:
            if len(store) + len(own_store) > MOST_OPERATORS or not all(n for _, n in store):
                return
            own_store += tuple((operator, n - 1) for operator, n in store)
        for own, slot, after in state.slots:
            gap, cost = own_gap, own
            if slot.binds:
                if not child_gap:
                    continue
                cost += slot.bind(child_gap)
            elif child_gap:
                if gap or slot.holds_filler or not slot.head.label:
                    continue
                gap = child_gap
            chains = slot.chains.get(head)
            if chains is None:
                chains = slot.fill(head)
            if chains:
                cost += item[0] + child[0] + chains[0].cost
                _add(
                    self._cell(start)[side],
                    (after, gap, own_store),
                    cost,
                    (slot, chains),
                    item,
                    child,
                )

    def _invert(
        self, key: Any, item: Item, at: int, child_key: Any, child: Item, start: int, side: int
    ) -> None:
        """Take a marker and then a phrase, although the phrase is spoken nearer to the head."""
        state, gap, store = key
        if state.entry.word and (step := state.marker(self._markers[at])):
            marked = [item[0] + step[0] + _INVERSION, step[1].last, item, None, None]
            self._fill((step[1], gap, store), marked, child_key, child, start, side)

    def _take_scope(self, whole: Items, start: int) -> None:
        """Let each operator that has come far enough take the phrase as its last argument."""
        for size in range(MOST_OPERATORS, 0, -1):
            for (head, gap, store), item in [
                pair for pair in whole.items() if len(pair[0][2]) == size
            ]:
                for at, (operator, distance) in enumerate(store):
                    slot = operator.slot
                    if distance or not (
                        chains := slot.chains[head] if head in slot.chains else slot.fill(head)
                    ):
                        continue
                    rest = store[:at] + store[at + 1 :]
                    first = [0.0, operator.entry, None, None, None]
                    filled: Item = [item[0] + chains[0].cost, (slot, chains), first, item, None]
                    if operator.after is None:
                        _add(whole, (slot.head, gap, rest), filled[0], None, filled)
                    elif all(n for _, n in rest):
                        key = operator.after, gap, tuple((other, n - 1) for other, n in rest)
                        _add(self._cell(start)[0], key, *filled[:4])
