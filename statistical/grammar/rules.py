"""Phrases that MERGE builds, what MOVE does to them, and the derivations that they make."""

from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from lexground.formal.terms import DEFINITE, Term, is_named, position, role_name
from lexground.runtime.deadline import Cause, Undecided

# Control repeats whole phrases, so a term can be exponentially longer than its sentence.
_MOST_NODES = 100_000
# What stands for the roles of a sentence's parts. No real role can hold a bracket.
ROOT_ROLE, FILLER_ROLE = "(root)", "(filler)"
# These start the label of a constant that repeats an argument: one of the head above, as in
# control, or one of its own head, as a reflexive does. The argument's role follows.
CONTROLLER, SIBLING = "(controller) ", "(sibling) "
# Stands between a label and the function that it applies, in the name that a grammar gives the two.
APPLIED = " @ "
# Covert MOVE passes at most so many phrases, and a phrase holds at most so many operators.
FARTHEST_SCOPE, MOST_OPERATORS = 3, 2


def slot_name(role: str) -> str:
    """Return what a report calls a role, which may be one of a sentence."""
    return role[1:-1] if role in (ROOT_ROLE, FILLER_ROLE) else role_name(role)


class Constant(NamedTuple):
    """An argument that no word speaks, with all that is below it."""

    role: str
    label: str
    definite: bool = False
    arguments: tuple["Constant", ...] = ()

    def __str__(self) -> str:
        name = f"{DEFINITE} {self.label}" if self.definite else self.label
        for mark, whose in ((CONTROLLER, "the controlling"), (SIBLING, "its")):
            if self.label.startswith(mark):
                name = f"{whose} {role_name(self.label.removeprefix(mark))}"
        return f"{name}({', '.join(map(str, self.arguments))})" if self.arguments else name


def subterms(term: Term) -> list[Constant]:
    """Return each node of a whole term as a constant."""
    labels, definite, _, roles, _ = term
    found: dict[int, Constant] = {}
    for node, children in reversed(list(enumerate(term.children()))):
        below = tuple(found[child] for child in children)
        found[node] = Constant(roles[node] or ROOT_ROLE, labels[node], definite[node], below)
    return [found[node] for node in range(len(labels))]


def term_of(constant: Constant) -> Term:
    sentence = Phrase(SENTENCE._replace(constants=(constant,)), "", ())
    return Derivation((sentence,), (-1,), (HEAD,)).term(abridged=False) or Term()


class Head(NamedTuple):
    """What one word brings to a term: a label, and the arguments that no other word speaks."""

    label: str
    category: str
    definite: bool = False
    constants: tuple[Constant, ...] = ()


SENTENCE = Head("", "sentence")


class Kind(StrEnum):
    """What a part of a phrase is."""

    HEAD = "head"
    MARKER = "marker"  # a word that speaks no label
    ARGUMENT = "argument"
    GAP = "gap"  # an argument that is spoken elsewhere
    BINDER = "binder"  # an argument with a gap, which the head or the sentence's filler fills
    OPERATOR = "operator"  # the word of a node that stands higher in the term


class Part(NamedTuple):
    """A marker's `name` is its word, and a slot's is its role."""

    kind: Kind
    name: str = ""

    def __str__(self) -> str:
        role = slot_name(self.name)
        return {
            Kind.HEAD: "HEAD",
            Kind.MARKER: self.name,
            Kind.ARGUMENT: f"<{role}>",
            Kind.GAP: f"<{role}>",
            Kind.BINDER: f"<{role}/{'filler' if self.name == ROOT_ROLE else 'HEAD'}>",
            Kind.OPERATOR: "OPERATOR",
        }[self.kind]


HEAD, OPERATOR = Part(Kind.HEAD), Part(Kind.OPERATOR)
SLOTS = frozenset({Kind.ARGUMENT, Kind.GAP, Kind.BINDER})
# The slots of a phrase, each once, in no spoken order.
Frame = tuple[Part, ...]


class Phrase(NamedTuple):
    """A head with its word, and the parts of its phrase in the order spoken.

    A silent head has an empty word. An operator whose word is spoken inside its last argument has a
    `scope`: 1 if that is in the argument's own phrase, and one more for each phrase further down.
    """

    head: Head
    word: str
    parts: tuple[Part, ...]
    scope: int = 0

    @property
    def is_wrapper(self) -> bool:
        """Whether the phrase is silent, and only wraps its one argument."""
        return not self.word and len(self.parts) == 1 and self.head.label != ""

    def rule(self) -> str:
        """Return the phrase as a rule, which any label of the category may use."""
        notes = [f"({slot_name(c.role)} = {c})" for c in self.head.constants]
        if self.scope:
            notes.insert(0, f"(HEAD spoken {self.scope} down)")
        elif not self.word and self.head.label != "":
            notes.insert(0, f"(silent {self.head.label})")
        if self.head.definite:
            notes.append(f"({DEFINITE})")
        return " ".join([*map(str, self.parts), *notes])


def slot_of(part: Part) -> Part:
    """Return the slot that a gap leaves empty, or else the part itself."""
    return Part(Kind.ARGUMENT, part.name) if part.kind is Kind.GAP else part


def frame_of(parts: tuple[Part, ...]) -> Frame:
    return tuple(sorted({slot_of(part) for part in parts if part.kind in SLOTS}))


def may_take_scope(frame: Frame) -> bool:
    """Say whether a head with these slots may be spoken inside the last of them."""
    return 0 < len(frame) <= 2 and all(slot.kind is Kind.ARGUMENT for slot in frame)


def roles_of(frame: Frame, constants: tuple[Constant, ...]) -> tuple[str, ...]:
    """Return the roles of a head's arguments, spoken or not."""
    return tuple(sorted({*(slot.name for slot in frame), *(c.role for c in constants)}))


class Attachment(NamedTuple):
    """The head of a phrase in a slot. If the `parent` is a wrapper, `above` is the next head up."""

    above: Head | None
    parent: Head
    slot: Part
    child: Head


class Derivation(NamedTuple):
    """Phrases, each after its parent and in the order spoken, with the slots that they fill.

    The first is the sentence.
    """

    phrases: tuple[Phrase, ...]
    parents: tuple[int, ...]
    slots: tuple[Part, ...]

    def links(self) -> Iterator[Attachment]:
        phrases, parents, slots = self
        for child in range(1, len(phrases)):
            parent = phrases[parents[child]]
            above = phrases[parents[parents[child]]].head if parent.is_wrapper else None
            yield Attachment(above, parent.head, slots[child], phrases[child].head)

    def path_to_binder(self, number: int) -> list[int]:
        """Return the phrases from one with a gap up to the one whose slot binds that gap."""
        path = [number]
        while self.slots[path[-1]].kind is not Kind.BINDER:
            path.append(self.parents[path[-1]])
        return path

    def filler(self, number: int) -> int:
        """Return the phrase whose head fills this phrase's gap."""
        modified = self.parents[self.path_to_binder(number)[-1]]
        return modified or self.slots.index(Part(Kind.ARGUMENT, FILLER_ROLE))

    def term(self, *, abridged: bool) -> Term | None:
        """Return the meaning, or None if a copy has nothing to repeat. May raise `Undecided`.

        A controller is repeated whole, or if `abridged` by its label alone.
        """
        if (arguments := self._arguments(abridged)) is None:
            return None
        nodes: list[tuple[str, bool, int, str]] = []
        stack = [(-1, "", arguments[0][-1][1])]
        while stack:
            parent, role, target = stack.pop()
            at = len(nodes)
            if isinstance(target, int):
                head = self.phrases[target].head
                nodes.append((head.label, head.definite, parent, role))
                stack += [(at, *argument) for argument in reversed(arguments[target])]
            else:
                nodes.append((target.label, target.definite, parent, role))
                stack += [(at, below.role, below) for below in reversed(target.arguments)]
            if at > _MOST_NODES:
                raise Undecided(Cause.MEMORY.advice, Cause.MEMORY)
        return Term(*zip(*nodes, strict=True))

    def _arguments(self, abridged: bool) -> list[list["_Argument"]] | None:
        """Return each phrase's roles with what fills them, in the order in which to write them."""
        spoken: list[list[int]] = [[] for _ in self.phrases]
        for number in range(len(spoken) - 1, 0, -1):
            spoken[self.parents[number]].append(number)
        arguments: list[list[_Argument]] = []
        for number, (head, _, parts, _) in enumerate(self.phrases):
            own: list[_Argument] = []
            for kind, role in parts:
                if kind is Kind.GAP:
                    filler = self.filler(number)
                    moved = self.slots[filler].name == FILLER_ROLE
                    own.append((role, filler if moved else self._alone(filler)))
                elif kind in SLOTS:
                    own.append((role, spoken[number].pop()))
            for constant in head.constants:
                target: int | Constant | None = constant
                if constant.label.startswith(SIBLING):
                    target = dict(own).get(constant.label.removeprefix(SIBLING))
                elif constant.label.startswith(CONTROLLER):
                    above = dict(arguments[self.parents[number]])
                    target = above.get(constant.label.removeprefix(CONTROLLER))
                    # A phrase cannot repeat one that holds it.
                    if isinstance(target, int) and self._holds(target, number):
                        return None
                    if abridged and isinstance(target, int):
                        target = self._alone(target)
                if target is None:
                    return None
                own.insert(0 if target is not constant else len(own), (constant.role, target))
            arguments.append(_in_order(own) if len(own) > 1 else own)
        return arguments

    def _holds(self, outer: int, inner: int) -> bool:
        while inner > outer:
            inner = self.parents[inner]
        return inner == outer

    def _alone(self, number: int) -> Constant:
        head = self.phrases[number].head
        return Constant("", head.label, head.definite)


def as_written(term: Term) -> Term:
    """Return a term in which no label goes by the function that it applies."""
    return term._replace(labels=tuple(label.partition(APPLIED)[0] for label in term.labels))


# A role, with a phrase by its number or with a constant.
_Argument = tuple[str, int | Constant]


def _in_order(arguments: list[_Argument]) -> list[_Argument]:
    """Sort the unnamed arguments by position, and count on through the items of a list."""
    if all(is_named(role) for role, _ in arguments):
        return arguments
    if any(role == ROOT_ROLE for role, _ in arguments):
        return sorted(arguments, key=lambda argument: argument[0])
    ordered = sorted(arguments, key=lambda a: 0 if is_named(a[0]) else int(a[0][1:-1]))
    earlier: Counter[str] = Counter()
    for at, (role, target) in enumerate(ordered):
        if not is_named(role):
            ordered[at] = position(int(role[1:-1]) + earlier[role]), target
            earlier[role] += 1
    return ordered
