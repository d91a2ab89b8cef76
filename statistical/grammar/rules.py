"""Rules of MERGE, the gaps that MOVE leaves in them, and the derivations that they make."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from lexground.formal.terms import DEFINITE, Term, is_named, role_name
from lexground.runtime.deadline import Cause, Undecided

# Control repeats whole phrases, so a term can be exponentially longer than its sentence.
_MOST_NODES = 100_000


class Kind(StrEnum):
    """What a part of a rule is."""

    MARKER = "marker"  # a word that holds no node
    HEAD = "head"
    CONSTANT = "constant"  # a silent argument, whose label is the part's link
    ARGUMENT = "argument"
    UNSPOKEN = "unspoken"  # an argument that training shows only as a gap
    RELATIVE = "relative"  # an argument with a gap that the head fills
    CONTROLLED = "controlled"  # an argument with a gap that the argument named by the link fills
    # The parts of a whole sentence. Their link is their category.
    ROOT = "root"
    FILLER = "filler"  # a phrase that has moved to one edge
    REMNANT = "remnant"  # the root, with the gap that the filler left


OF_SENTENCES = frozenset({Kind.ROOT, Kind.FILLER, Kind.REMNANT})
SLOTS = OF_SENTENCES | {Kind.ARGUMENT, Kind.UNSPOKEN, Kind.RELATIVE, Kind.CONTROLLED}
# What stands for the role of a sentence's parts. No real role can hold a bracket.
ROOT_ROLE, FILLER_ROLE = "(root)", "(filler)"


class RulePart(NamedTuple):
    """A marker's `name` is its word, and any other's is its role."""

    kind: Kind
    name: str = ""
    link: str = ""

    def __str__(self) -> str:
        role = role_name(self.name)
        return {
            Kind.MARKER: self.name,
            Kind.HEAD: "HEAD",
            Kind.CONSTANT: f"({role} = {self.link})",
            Kind.ARGUMENT: f"<{role}>",
            Kind.UNSPOKEN: f"<{role}, only as a gap>",
            Kind.RELATIVE: f"<{role}/HEAD>",
            Kind.CONTROLLED: f"<{role}/{role_name(self.link)}>",
            Kind.ROOT: f"<root {self.link}>",
            Kind.FILLER: f"<filler {self.link}>",
            Kind.REMNANT: f"<root {self.link}/filler>",
        }[self.kind]


class Rule(NamedTuple):
    """A head, its arguments and its markers, in the order spoken. A `silent` head is that label."""

    parts: tuple[RulePart, ...]
    definite: bool = False
    silent: str = ""

    def __str__(self) -> str:
        notes = [f"(silent {self.silent})"] * bool(self.silent) + [f"({DEFINITE})"] * self.definite
        return " ".join([*map(str, self.parts), *notes])

    @property
    def is_sentence(self) -> bool:
        return any(part.kind in OF_SENTENCES for part in self.parts)

    def slots(self) -> list[int]:
        """Return the places of the parts that hold phrases."""
        return [at for at, part in enumerate(self.parts) if part.kind in SLOTS]

    def markers_beside(self, slot: int, step: int) -> int:
        """Return how many markers run from a slot, backwards for -1 and forwards for 1."""
        at = slot + step
        while 0 <= at < len(self.parts) and self.parts[at].kind is Kind.MARKER:
            at += step
        return abs(at - slot) - 1

    def without(self, gaps: Sequence["Gap"]) -> list[int]:
        """Return the places of the parts that these gaps leave."""
        gone = {at for gap in gaps for at in range(gap.slot - gap.before, gap.slot + gap.after + 1)}
        return [at for at in range(len(self.parts)) if at not in gone]


class Gap(NamedTuple):
    """An empty slot, which takes so many markers `before` and `after` it along.

    They vanish, unless they are `carried` to the filler. A `controlled` gap is filled by an
    argument of the next head up; any other may be filled from any distance.
    """

    slot: int
    controlled: bool = False
    before: int = 0
    after: int = 0
    carried: bool = False


class Phrase(NamedTuple):
    """One use of a rule, in part `slot` of the rule of phrase `parent`."""

    rule: Rule
    gaps: tuple[Gap, ...]
    parent: int
    slot: int


class Derivation(NamedTuple):
    """Phrases, each after its parent, with their heads. The first is the sentence, and has none.

    A silent head has an empty word.
    """

    phrases: tuple[Phrase, ...]
    labels: tuple[str, ...]
    words: tuple[str, ...]

    def tree(self, *, abridged: bool) -> Term:
        """Return the meaning, with each gap filled. May raise `Undecided`.

        A controller is repeated whole, or if `abridged` by its label alone.
        """
        if len(self.phrases) == 1:
            return Term(self.labels, (False,), (-1,), ("",))
        arguments = self._arguments(abridged)
        nodes: list[tuple[str, bool, int, str]] = []
        stack = [(-1, "", target) for role, target in arguments[0] if role == ROOT_ROLE]
        while stack:
            parent, role, target = stack.pop()
            if isinstance(target, int):
                stack += [(len(nodes), *argument) for argument in reversed(arguments[target])]
            nodes.append((*self._lone(target), parent, role))
            if len(nodes) > _MOST_NODES:
                raise Undecided(Cause.MEMORY.advice, Cause.MEMORY)
        return Term(*zip(*nodes, strict=True))

    def moved(self) -> str | None:
        """Return the label of the phrase that has moved to an edge, if any has."""
        top = (number for number, phrase in enumerate(self.phrases) if phrase.parent == 0)
        return next(
            (self.labels[n] for n in top if part_of(self.phrases, n).kind is Kind.FILLER), None
        )

    def _lone(self, target: "_Target") -> tuple[str, bool]:
        if isinstance(target, int):
            return self.labels[target], self.phrases[target].rule.definite
        return target

    def _arguments(self, abridged: bool) -> list[list[tuple[str, "_Target"]]]:
        """Return each phrase's roles, with what fills them."""
        filled: list[dict[int, _Target]] = [{} for _ in self.phrases]
        for number in range(1, len(filled)):
            filled[self.phrases[number].parent][self.phrases[number].slot] = number
        arguments: list[list[tuple[str, _Target]]] = []
        for (rule, gaps, parent, slot), fillers in zip(self.phrases, filled, strict=True):
            for gap in gaps:
                if gap.controlled:
                    controller = self.phrases[parent].rule.parts[slot].link
                    fillers[gap.slot] = dict(reversed(arguments[parent]))[controller]
                    if abridged:
                        fillers[gap.slot] = self._lone(fillers[gap.slot])
                elif above := binder(self.phrases, len(arguments))[1]:
                    fillers[gap.slot] = self._lone(above)
                else:
                    fillers[gap.slot] = dict(arguments[0])[FILLER_ROLE]
            own = [
                (part.name, fillers.get(at, (part.link, False)))
                for at, part in enumerate(rule.parts)
                if at in fillers or part.kind is Kind.CONSTANT
            ]
            if len(own) > 1:
                own.sort(key=lambda pair: 0 if is_named(pair[0]) else _position(pair[0]))
            arguments.append(own)
        return arguments


# A whole phrase by its number, or a lone label with its definite mark.
_Target = int | tuple[str, bool]


def _position(role: str) -> int:
    return int(role[1:-1]) if role[1:-1].isdecimal() else 0


def part_of(phrases: Sequence[Phrase], number: int) -> RulePart:
    """Return the part of its parent's rule that a phrase fills."""
    return phrases[phrases[number].parent].rule.parts[phrases[number].slot]


def binder(phrases: Sequence[Phrase], number: int) -> tuple[list[RulePart], int]:
    """Return the slots from a phrase up to the one that binds its gap, and whose that one is."""
    path = [part_of(phrases, number)]
    while path[-1].kind not in (Kind.RELATIVE, Kind.REMNANT):
        number = phrases[number].parent
        path.append(part_of(phrases, number))
    return path, phrases[number].parent
