"""The migration of a stored grammar of version 1, which held whole rules and their uses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

from lexground.statistical.grammar.audit import BY_CONTROLLER, Fact
from lexground.statistical.grammar.confidence import CAUTIOUS, MOST_NEW_IF_REGULAR, Calibration
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.cues import Cues
from lexground.statistical.grammar.grammar import Example, Grammar
from lexground.statistical.grammar.rules import (
    CONTROLLER,
    HEAD,
    SENTENCE,
    SLOTS,
    Attachment,
    Constant,
    Head,
    Kind,
    Part,
    Phrase,
    frame_of,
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


def migrated(document: dict[str, Any]) -> Grammar:
    """Return the grammar in a document of the right shape. May raise `LookupError`.

    Version 1 kept no derivations, so each count is shared out among those that it may stand for.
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
    _add_free_markers(document, counts, examples)
    # Version 1 left out the lines that its rules could not read.
    unread = len(document["set_aside"]) > MOST_NEW_IF_REGULAR * document["learned"]
    regular = not document["free_markers"] and not unread
    return Grammar(
        counts=counts,
        cues=None if regular else Cues(),
        calibration=Calibration() if regular else CAUTIOUS,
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


def _add_free_markers(
    document: dict[str, Any], counts: Counts, examples: dict[str, Example]
) -> None:
    """Deal each free marker to a phrase of its label, or else to a sentence, on either side."""
    rng, before = Random(0), counts.phrases.copy()
    markers: dict[str, Counter[str]] = defaultdict(Counter)
    spoken = {phrase.head.label for phrase in before if phrase.word}
    for label, word, count in document["free_markers"]:
        markers[label if label in spoken else ""][word.casefold()] += min(count, _MOST_DEALT)
    for label, words in markers.items():
        own = Counter(
            {
                phrase: min(count, _MOST_DEALT)
                for phrase, count in before.items()
                if phrase.head.label == label and (phrase.word or not label)
            }
        )
        counts.phrases.subtract(own)
        dealt = [(phrase, list(phrase.parts)) for phrase in own.elements()]
        for word in words.elements():
            phrase, parts = rng.choice(dealt)
            sides = (at := parts.index(HEAD), at + 1) if phrase.word else (0, len(parts))
            parts.insert(rng.choice(sides), Part(Kind.MARKER, word))
        for phrase, parts in dealt:
            counts.phrases[marked := phrase._replace(parts=tuple(parts))] += 1
            examples.setdefault(marked.rule(), examples[phrase.rule()])
    for phrase in before.keys() - (+counts.phrases).keys():
        del counts.phrases[phrase]


def _reworded(fact: list[str]) -> Fact:
    """Return a fact as it is worded now, when control is no longer part of a rule."""
    if fact[-1] == BY_CONTROLLER:
        return fact[0], fact[1].partition(" of ")[0], BY_CONTROLLER
    return tuple(re.sub(r"/(?!HEAD>)[^<>\s]+>", ">", text) for text in fact)
