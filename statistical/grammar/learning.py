"""Learning: a derivation for each training line, each as likely as can be given all the others.

The search starts from the alignment, and then sweeps the corpus, replacing one line's derivation at
a time (iterated conditional modes, Besag 1986). Lines that differ only in words whose labels are
beyond doubt have one *shape*, and share the work.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from math import inf
from random import Random
from typing import NamedTuple

from lexground.formal.terms import Term, is_named, position
from lexground.runtime.deadline import Deadline
from lexground.statistical.grammar.alignment import Pairing, align
from lexground.statistical.grammar.climbing import Climb
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.model import DerivationModel, Event, shares_alike
from lexground.statistical.grammar.outset import Company, first_placement, movers, with_mover
from lexground.statistical.grammar.placement import Notation, Placer
from lexground.statistical.grammar.rules import APPLIED, Constant, Derivation, Head, Phrase
from lexground.statistical.grammar.scoring import Scorer
from lexground.statistical.grammar.spelling import categories

_SWEEPS = 4
# A token speaks a label beyond doubt if it does with this chance.
_SURE = 0.97
# So many shapes are swept, of those with doubts and of those without. The rest are placed once.
_MOST_DOUBTFUL, _MOST_SURE = 2000, 400


class Learned(NamedTuple):
    """A line's derivation, and the token of each of its nodes."""

    line: TrainingLine
    derivation: Derivation
    tokens: tuple[int, ...]
    # Lines of one shape have the same number.
    shape: int


@dataclass
class _Shape(Climb):
    """Lines that share a placement, and the choices that the model counts for them."""

    lines: list[TrainingLine] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    @property
    def doubtful(self) -> bool:
        return any(pairing.token not in self.sure for pairing in self.pairings)


def learn(
    lines: Sequence[TrainingLine], unordered: Container[str], deadline: Deadline
) -> list[Learned]:
    """Return a derivation for each line, but for those whose terms do not fit their words."""
    lines, functions = _with_functions_named(lines)
    found = align(lines, functions, deadline)
    aligned = [(line, own) for line, own in zip(lines, found, strict=True) if own is not None]
    notation = _notation([line for line, _ in aligned], unordered)
    shapes = _shapes(aligned, notation, deadline)
    moving = movers([(shape.placer, shape.placement, shape.lines) for shape in shapes])
    shapes = list(_with_movers(shapes, notation, moving))
    order = sorted(Random(0).sample(shapes, len(shapes)), key=lambda shape: -len(shape.lines))
    swept = [shape for shape in order if shape.doubtful][:_MOST_DOUBTFUL]
    swept += [shape for shape in order if not shape.doubtful][:_MOST_SURE]
    entries = {
        (line.tokens[token], line.term.labels[node])
        for line, pairings in aligned
        for chance, node, token in pairings
        if chance > 0.5
    }
    model = DerivationModel(shares_alike(entries))
    _start(swept, model, deadline)
    for sweep in range(_SWEEPS):
        model.fit()
        before = [shape.derivation for shape in swept]
        for shape in deadline.checking(swept):
            # The other lines of the shape still vouch for its words.
            vouched = (model.word, model.manner) if len(shape.lines) > 1 else ()
            kept = [event for event in shape.events if event[0] in vouched]
            _count([event for event in shape.events if event[0] not in vouched], -1)
            shape.improve(Scorer(model), moving)
            _count(kept, -1)
            _remember(shape, model)
        swept = [
            s
            for s, old in zip(swept, before, strict=True)
            if s.derivation != old or (s.doubtful and not sweep)
        ]
        if not swept:
            break
    scorer = Scorer(model)
    for shape in deadline.checking(shapes):
        if not shape.derivation.phrases:
            shape.sure = set(range(len(shape.placer.line.tokens)))
            shape.improve(scorer, moving)
    learned = [
        Learned(line, _derivation_for(line, shape, notation), shape.placement.tokens, number)
        for number, shape in enumerate(shapes)
        for line in deadline.checking(shape.lines)
    ]
    return sorted(learned, key=lambda entry: entry.line.number)


def _with_functions_named(lines: Sequence[TrainingLine]) -> tuple[Sequence[TrainingLine], set[str]]:
    """Let a node that only applies a function, as in `(call f x y)`, go by that function's name.

    Its arity varies, and its first argument is always a leaf that stands nowhere else. Those
    leaves are returned too.
    """
    arities: dict[str, set[int]] = defaultdict(set)
    firsts: dict[str, set[str]] = defaultdict(set)
    elsewhere = set()
    for term in {line.term for line in lines if position(1) in line.term.roles}:
        children = term.children()
        for node, (label, below) in enumerate(zip(term.labels, children, strict=True)):
            arities[label].add(len(below))
            if below:
                firsts[label].add(term.labels[below[0]])
            if below or term.roles[node] != position(1) or len(children[node - 1]) < 2:
                elsewhere.add(label)
    heads = {
        z for z in firsts if len(arities[z]) > 1 < min(arities[z]) and not firsts[z] & elsewhere
    }
    if not heads:
        return lines, set()

    def named(term: Term) -> Term:
        after = (*term.labels[1:], "")
        pairs = zip(term.labels, after, strict=True)
        return term._replace(
            labels=tuple(f"{z}{APPLIED}{f}" if z in heads else z for z, f in pairs)
        )

    functions = {function for head in heads for function in firsts[head]}
    return [line._replace(term=named(line.term)) for line in lines], functions


def _notation(lines: Sequence[TrainingLine], unordered: Container[str]) -> Notation:
    """A label takes a list if its arity varies, and its third arguments are like its first."""
    roles: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    unnamed: dict[str, list[list[str]]] = defaultdict(list)
    for _, tokens, term in lines:
        for label, below in zip(term.labels, term.children(), strict=True):
            own = tuple(sorted({term.roles[child] for child in below})) if below else ()
            # A word cited alone shows nothing of its roles.
            roles[label][own] += len(tokens) + len(term.labels) > 2
            if own and not any(map(is_named, own)):
                unnamed[label].append([term.labels[child] for child in below])
    lists = set()
    for label, uses in unnamed.items():
        firsts = {arguments[0] for arguments in uses}
        thirds = [arguments[2] in firsts for arguments in uses if len(arguments) > 2]
        if 0 < len(thirds) < len(uses) and 2 * sum(thirds) > len(thirds):
            lists.add(label)
    return Notation(categories(roles), lists, unordered)


def _shapes(
    aligned: list[tuple[TrainingLine, list[Pairing]]], notation: Notation, deadline: Deadline
) -> list[_Shape]:
    shapes: dict[object, _Shape] = {}
    for line, pairings in deadline.checking(aligned):
        labels = line.term.labels
        sure = {token: labels[node] for chance, node, token in pairings if chance > _SURE}
        blanks = {label: labels.index(label) for label in sure.values()}
        key = (
            tuple(blanks[sure[at]] if at in sure else w for at, w in enumerate(line.tokens)),
            tuple(map(blanks.get, labels, labels)),
            line.term[1:4],
            tuple(label in notation.lists or label in notation.unordered for label in blanks),
        )
        if key not in shapes:
            placer = Placer(line, notation)
            shapes[key] = _Shape(
                placer, pairings, set(sure), first_placement(placer, pairings, may_move=True)
            )
        shapes[key].lines.append(line)
    return list(shapes.values())


def _with_movers(shapes: list[_Shape], notation: Notation, moving: set[str]) -> Iterator[_Shape]:
    """Split each shape by which of its labels move, and let those move."""
    for shape in shapes:
        kinds: dict[object, list[TrainingLine]] = defaultdict(list)
        for line in shape.lines:
            kinds[tuple(map(moving.__contains__, line.term.labels))].append(line)
        for lines in kinds.values():
            placer = shape.placer if lines[0] is shape.lines[0] else Placer(lines[0], notation)
            placement = shape.placement
            if placement.moved and lines[0].term.labels[placement.moved] not in moving:
                placement = first_placement(placer, shape.pairings, may_move=False)
            placement = with_mover(placer, placement, moving)
            yield _Shape(placer, shape.pairings, shape.sure, placement, lines=lines)


def _start(shapes: list[_Shape], model: DerivationModel, deadline: Deadline) -> None:
    company = Company(
        (outline, shape.placer.line.tokens)
        for shape in deadline.checking(shapes)
        if (outline := shape.placer.outline(shape.placement))
    )
    for shape in deadline.checking(shapes):
        least = inf
        for placement in chain([shape.placement], shape.gap_sites(shape.placement)):
            if outline := shape.placer.outline(placement):
                cost, derivation = company.derivation(outline, shape.placer.line.tokens)
                if cost < least:
                    least, shape.placement, shape.derivation = cost, placement, derivation
        _remember(shape, model)


def _remember(shape: _Shape, model: DerivationModel) -> None:
    derivation = shape.derivation
    shape.events = [event for phrase in derivation.phrases for event in model.phrase_events(phrase)]
    shape.events += [event for link in derivation.links() for event in model.link_events(link)]
    _count(shape.events, 1)


def _count(events: list[Event], times: int) -> None:
    for choice, situation, outcome in events:
        choice.count(situation, outcome, times)


def _derivation_for(line: TrainingLine, shape: _Shape, notation: Notation) -> Derivation:
    """Return the derivation of a shape with the words and labels of one of its lines."""
    derivation, first = shape.derivation, shape.placer.line
    if line is first:
        return derivation
    labels = dict(zip(first.term.labels, line.term.labels, strict=True))

    def renamed(constants: tuple[Constant, ...]) -> tuple[Constant, ...]:
        return tuple(
            Constant(role, labels.get(label, label), definite, renamed(below))
            for role, label, definite, below in constants
        )

    phrases = []
    for node, (head, word, parts, scope) in zip(shape.nodes, derivation.phrases, strict=True):
        label = labels.get(head.label, "")
        category = notation.categories.get(label, head.category)
        own = Head(label, category, head.definite, head.constants and renamed(head.constants))
        phrases.append(
            Phrase(own, word and line.tokens[shape.placement.tokens[node]], parts, scope)
        )
    return Derivation(tuple(phrases), derivation.parents, derivation.slots)
