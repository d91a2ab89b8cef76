"""The migration of a stored grammar of version 1, which held whole rules and their uses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple

from lexground.runtime.deadline import Deadline
from lexground.statistical.grammar.audit import BY_CONTROLLER, Fact
from lexground.statistical.grammar.confidence import MOST_NEW_IF_REGULAR, Calibration
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.cues import Cues, learn_cues
from lexground.statistical.grammar.grammar import Example, Grammar
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.precedents import rules_used_once
from lexground.statistical.grammar.rules import (
    CONTROLLER,
    HEAD,
    ROOT_ROLE,
    SENTENCE,
    SLOTS,
    Attachment,
    Constant,
    Head,
    Kind,
    Part,
    Phrase,
    frame_of,
    term_of,
)
from lexground.statistical.grammar.spelling import categories

# What each key holds. A list stands for any number of its one item, and a tuple for a fixed row.
SHAPE: dict[str, Any] = {
    "learned": int,
    "lists": bool,
    "abridged": bool,
    "rules": [
        {
            "parts": [(str, str, str)],
            "definite": bool,
            "silent": str,
            "lines": [int],
            "example": str,
        }
    ],
    "uses": [(str, str, int, int)],
    "arguments": [(str, str, str, int)],
    "gaps": [(int, int, bool, int, int, bool, int)],
    "citations": [(str, str, int)],
    "free_markers": [(str, str, int)],
    "label_categories": [(str, str)],
    "shown": [[str]],
    "spellings": [(str, str)],
    "set_aside": [(int, str)],
}
# A damaged count must not exhaust the memory.
_MOST_DEALT = 10_000
# So many lines are sampled for each that was learned, which evens out the luck of the draw.
_SAMPLED_PER_LINE, _MOST_SAMPLED = 8, 4000
_TRUST_IN_CUES = 1 / 3
# The counts of a damaged grammar may never let a term end.
_MOST_PHRASES = 50
# No line can be held out to show that a language is regular, so it must have had very few rules
# that only one line used: at most so many, or this share of its lines.
_FEW_RULES, _SHARE_OF_RULES = 10, 0.01
# Nor can the confidence be fitted. With these weights, a new rule is never `parsed`.
_CAUTIOUS = Calibration((0, 0.45, 0.225, -1, -1, -15, -0.2, -0.22, -0.6))
_KINDS = {
    "head": Kind.HEAD,
    "marker": Kind.MARKER,
    "unspoken": Kind.GAP,
    **dict.fromkeys(("argument", "controlled", "root", "filler"), Kind.ARGUMENT),
    **dict.fromkeys(("relative", "remnant"), Kind.BINDER),
}


class _Variant(NamedTuple):
    """A rule as it was spoken, whole or with one gap, and the share of its uses that were so."""

    parts: tuple[Part, ...]
    constants: tuple[Constant, ...]
    share: float


class _Use(NamedTuple):
    """One use of a phrase, with the free markers that were dealt to it."""

    phrase: Phrase
    markers: list[str]


def migrated(document: dict[str, Any]) -> Grammar:
    """Return the grammar in a document of the right shape. May raise `LookupError`.

    Version 1 kept no derivations, so each count is shared out among those that it may stand for.
    Nor did it keep terms, so the cues are learned from lines that are sampled from the counts.
    """
    rules = document["rules"]
    roles: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    totals: Counter[int] = Counter()
    for _, label, number, count in document["uses"]:
        totals[number] += count
        if label:
            own = {
                name for kind, name, _ in rules[number]["parts"] if kind not in ("head", "marker")
            }
            roles[label][tuple(sorted(own))] += count
    category = categories(roles)
    variants = {n: list(_variants(document, n, total)) for n, total in totals.items() if total}
    counts = Counts(citations=Counter({(w, z): n for w, z, n in document["citations"]}))
    examples: dict[str, Example] = {}
    for word, label, number, count in document["uses"]:
        rule = rules[number]
        for parts, constants, share in variants[number]:
            head = Head(label, category[label], rule["definite"], constants) if label else SENTENCE
            phrase = Phrase(head, word, parts if word or not label else _unmarked(parts))
            counts.phrases[phrase] += max(1, round(count * share))
            examples.setdefault(phrase.rule(), Example(tuple(rule["lines"]), rule["example"]))
    _add_links(document, counts)
    # Version 1 left out the lines that its rules could not read.
    unread = len(document["set_aside"]) > MOST_NEW_IF_REGULAR * document["learned"]
    varied = rules_used_once(counts) > max(_FEW_RULES, _SHARE_OF_RULES * document["learned"])
    regular = not (document["free_markers"] or unread or varied)
    cues = None
    if not regular:
        rng = Random(0)
        uses = _dealt(document, counts, rng)
        cues = _damped(learn_cues(list(_sampled_lines(document, uses, rng)), Deadline()))
        counts.phrases.clear()
        for phrase, marked in _marked(uses, rng):
            counts.phrases[marked] += 1
            examples.setdefault(marked.rule(), examples[phrase.rule()])
    return Grammar(
        counts=counts,
        cues=cues,
        calibration=Calibration.usual(regular=True) if regular else _CAUTIOUS,
        examples=examples,
        sorts={category[z]: sort for z, sort in document["label_categories"] if z in category},
        shown=frozenset(map(_reworded, document["shown"])),
        learned=document["learned"],
        set_aside=dict(document["set_aside"]),
        spellings=dict(document["spellings"]),
        lists=document["lists"],
        abridged=document["abridged"],
        unordered=frozenset(),
    )


def _variants(document: dict[str, Any], number: int, total: int) -> Iterator[_Variant]:
    written = document["rules"][number]["parts"]
    constants = tuple(Constant(role, label) for kind, role, label in written if kind == "constant")
    parts = {
        at: Part(_KINDS[kind], name.casefold() if kind == "marker" else name)
        for at, (kind, name, _) in enumerate(written)
        if kind != "constant"
    }
    whole = total
    for rule, slot, controlled, before, after, _, count in document["gaps"]:
        if rule == number:
            whole -= count
            left = {at: p for at, p in parts.items() if not slot - before <= at <= slot + after}
            copies = []
            if controlled:
                copies = [Constant(parts[slot].name, CONTROLLER + _controllers(document)[0][1])]
            else:
                left[slot] = Part(Kind.GAP, parts[slot].name)
            yield _Variant(
                tuple(left[at] for at in sorted(left)), (*copies, *constants), count / total
            )
    if whole > 0:
        yield _Variant(tuple(parts.values()), constants, whole / total)


def _controllers(document: dict[str, Any]) -> list[tuple[str, str]]:
    """Return the role of each controlled slot with that of its controller, the commonest first."""
    found: Counter[tuple[str, str]] = Counter()
    for _, _, number, count in document["uses"]:
        for kind, role, controller in document["rules"][number]["parts"]:
            if kind == "controlled":
                found[role, controller] += count
    return [pair for pair, _ in found.most_common()]


def _unmarked(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    """Return the parts of a silent head, which has no gap, and markers only between its slots."""
    slots = [at for at, part in enumerate(parts) if part.kind in SLOTS]
    inner = parts[slots[0] : slots[-1] + 1]
    return tuple(Part(Kind.ARGUMENT, p.name) if p.kind in SLOTS else p for p in inner)


def _add_links(document: dict[str, Any], counts: Counts) -> None:
    controlled = dict(_controllers(document))
    slots: dict[tuple[str, str], Counter[tuple[Phrase, Part]]] = defaultdict(Counter)
    heads: dict[tuple[str, bool], Counter[Head]] = defaultdict(Counter)
    for phrase, count in counts.phrases.items():
        head = phrase.head
        heads[head.label, any(c.label.startswith(CONTROLLER) for c in head.constants)][head] += (
            count
        )
        bare = Phrase(head, "", phrase.parts if phrase.is_wrapper else ())
        for slot in frame_of(phrase.parts):
            slots[head.label, slot.name][bare, slot] += count
    above: dict[str, Counter[Head]] = defaultdict(Counter)
    for parent, role, label, count in document["arguments"]:
        for phrase, _ in slots[parent, role]:
            above[label][phrase.head] += count
    for parent, role, label, count in document["arguments"]:
        children = heads[label, role in controlled] or heads[label, role not in controlled]
        for (phrase, slot), share in _shares(slots[parent, role]):
            tops = _shares(above[parent]) if phrase.is_wrapper else [(None, 1.0)]
            for top, of_top in tops:
                for child, of_child in _shares(children):
                    link = Attachment(top, phrase.head, slot, child)
                    counts.links[link] += max(1, round(count * share * of_top * of_child))


def _shares(counted: Counter[Any]) -> list[tuple[Any, float]]:
    return [(key, count / counted.total()) for key, count in counted.items()]


def _dealt(document: dict[str, Any], counts: Counts, rng: Random) -> dict[str, list[_Use]]:
    """Return the uses of each label, among which its free markers are dealt evenly."""
    uses: dict[str, list[_Use]] = {}
    for phrase, count in counts.phrases.items():
        own = uses.setdefault(phrase.head.label, [])
        own += [_Use(phrase, []) for _ in range(min(count, _MOST_DEALT))]
    for label, word, count in document["free_markers"]:
        own = uses.get(label) or uses[""]
        for use in islice(cycle(rng.sample(own, len(own))), min(count, _MOST_DEALT)):
            use.markers.insert(rng.randint(0, len(use.markers)), word.casefold())
    return uses


def _marked(uses: dict[str, list[_Use]], rng: Random) -> Iterator[tuple[Phrase, Phrase]]:
    """Yield each use without and with its markers, which may stand on either side of the head.

    A silent head can have none, and leaves its own to the sentences.
    """
    spare = [w for z in uses if z for p, markers in uses[z] if not p.word for w in markers]
    rng.shuffle(spare)
    for label, own in uses.items():
        for number, (phrase, markers) in enumerate(own):
            parts = list(phrase.parts)
            inherited = [] if label else spare[number :: len(own)]
            for word in markers + inherited if phrase.word or not label else ():
                sides = (at := parts.index(HEAD), at + 1) if label else (0, len(parts))
                parts.insert(rng.choice(sides), Part(Kind.MARKER, word))
            yield phrase, phrase._replace(parts=tuple(parts))


def _sampled_lines(
    document: dict[str, Any], uses: dict[str, list[_Use]], rng: Random
) -> Iterator[TrainingLine]:
    """Yield lines in which each slot draws a label, and each label a use. Nothing moves."""
    fillers: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for parent, role, label, count in document["arguments"]:
        fillers[parent, role][label] += min(count, _MOST_DEALT)
    for label, own in uses.items():
        for constant in (c for use in own for c in use.phrase.head.constants):
            fillers[label, constant.role][constant.label] -= 1
    drawn = {slot: [z for z in own.elements() if z in uses] for slot, own in fillers.items()}

    def grown(role: str, label: str, words: list[str], room: Iterator[int]) -> Constant:
        (head, word, parts, _), markers = rng.choice(uses[label])
        words += markers
        arguments = [c for c in head.constants if not c.label.startswith(CONTROLLER)]
        for kind, name in parts:
            if kind not in SLOTS:
                words.append(word if kind is Kind.HEAD else name)
            elif (labels := drawn.get((label, name))) and next(room, 0):
                arguments.append(grown(name, rng.choice(labels), words, room))
        arguments.sort(key=lambda argument: (len(argument.role), argument.role))
        return Constant(role, label, head.definite, tuple(arguments))

    roots = drawn.get(("", ROOT_ROLE), [])
    size = min(_SAMPLED_PER_LINE * document["learned"], _MOST_SAMPLED)
    for number in range(size if roots else 0):
        words: list[str] = []
        root = grown(ROOT_ROLE, rng.choice(roots), words, iter(range(1, _MOST_PHRASES)))
        yield TrainingLine(number, tuple(words), term_of(root))


def _damped(cues: Cues) -> Cues:
    """Return weaker cues, since sampled lines tell them little that the grammar does not know."""
    weights = {
        cue: {feature: round(weight * _TRUST_IN_CUES, 2) for feature, weight in own.items()}
        for cue, own in cues.weights.items()
    }
    return replace(cues, weights=weights)


def _reworded(fact: list[str]) -> Fact:
    """Return a fact as it is worded now, when control is no longer part of a rule."""
    if fact[-1] == BY_CONTROLLER:
        return fact[0], fact[1].partition(" of ")[0], BY_CONTROLLER
    return tuple(re.sub(r"/(?!HEAD>)[^<>\s]+>", ">", text) for text in fact)
