"""A grammar as versioned JSON, checked whole when it is read."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from lexground.formal.corpus import Corpus
from lexground.formats import grammar_v1
from lexground.formats.frames import Frame
from lexground.formats.reading import read
from lexground.runtime.errors import InputError
from lexground.runtime.files import MAX_BYTES, PathLike, read_bytes, write_text
from lexground.statistical.grammar.confidence import Calibration
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.cues import Cues
from lexground.statistical.grammar.grammar import Example, Grammar
from lexground.statistical.grammar.rules import (
    FARTHEST_SCOPE,
    FILLER_ROLE,
    HEAD,
    ROOT_ROLE,
    SENTENCE,
    Attachment,
    Constant,
    Head,
    Kind,
    Part,
    Phrase,
    frame_of,
    may_take_scope,
    subterms,
    term_of,
)
from lexground.statistical.grammar.translation import Translation

FORMAT, VERSION = "lexground grammar", 3

_MARK = re.compile(rb'"format"\s*:\s*"' + FORMAT.encode() + b'"')
_LARGEST_NUMBER = 10**12
_ROLE = re.compile(r"[^()]+|\([0-9]{1,9}\)")
_OF_SENTENCES = (
    (Part(Kind.ARGUMENT, ROOT_ROLE),),
    (Part(Kind.ARGUMENT, FILLER_ROLE), Part(Kind.BINDER, ROOT_ROLE)),
)
# A role, a label, whether it is definite, and its own constants.
_CONSTANTS: list[Any] = []
_CONSTANTS.append((str, str, bool, _CONSTANTS))
# What each key holds. A list stands for any number of its one item, and a tuple for a fixed row.
# Phrases and links give a head by its place in `heads`, and end with their count.
_SHAPE: dict[str, Any] = {
    "learned": int,
    "lists": bool,
    "abridged": bool,
    "regular": bool,
    "weights": (float,) * len(Calibration.usual(regular=True).weights),
    "precision": [float],
    "noise": float,
    "unordered": [str],
    "heads": [(str, str, bool, _CONSTANTS)],
    "phrases": [(int, str, [(str, str)], int, int)],
    "links": [([int], int, (str, str), int, int)],
    "citations": [(str, str, int)],
    # Each term is a constant with its count. Each cue has its weight for some features.
    "terms": [(_CONSTANTS[0], int)],
    "cues": [(str, [(str, float)])],
    # Each word has its count with some labels.
    "translations": [(str, [(str, float)])],
    "examples": [(str, [int], str)],
    "sorts": [(str, str)],
    "shown": [[str]],
    "spellings": [(str, str)],
    "set_aside": [(int, str)],
}
_NEW_IN_VERSION_3 = {"translations": [], "noise": 0.0}


def write_grammar(path: PathLike, grammar: Grammar) -> None:
    """Store a grammar as JSON, with one entry on each line."""
    counts, calibration, cues = grammar.counts, grammar.calibration, grammar.cues or Cues()
    heads = {head: at for at, head in enumerate(sorted({p.head for p in counts.phrases}))}
    tables: dict[str, Iterable[Any]] = {
        "heads": heads,
        "phrases": ((heads[head], *rest, n) for (head, *rest), n in counts.phrases.items()),
        "links": (
            ([heads[above]] if above else [], heads[parent], slot, heads[child], count)
            for (above, parent, slot, child), count in counts.links.items()
        ),
        "citations": ((*entry, count) for entry, count in counts.citations.items()),
        "terms": ((subterms(term)[0], count) for term, count in cues.terms.items()),
        "cues": ((cue, [*weights.items()]) for cue, weights in cues.weights.items()),
        "translations": ((w, [*own.items()]) for w, own in cues.translation.counts.items()),
        "examples": ((rule, *example) for rule, example in grammar.examples.items()),
        "sorts": sorted(grammar.sorts.items()),
        "shown": sorted(grammar.shown),
        "spellings": sorted(grammar.spellings.items()),
        "set_aside": sorted(grammar.set_aside.items()),
    }
    head = {
        "format": FORMAT,
        "version": VERSION,
        "learned": grammar.learned,
        "lists": grammar.lists,
        "abridged": grammar.abridged,
        "regular": grammar.cues is None,
        "weights": calibration.weights,
        "precision": [] if calibration.precision is None else [calibration.precision],
        "noise": calibration.noise,
        "unordered": sorted(grammar.unordered),
    }
    entries = [json.dumps(head)[1:-1]] + [
        f'"{key}": [' + ",".join(f"\n  {json.dumps(row, ensure_ascii=False)}" for row in rows) + "]"
        for key, rows in tables.items()
    ]
    write_text(path, "{" + ",\n".join(entries) + "}\n")


def read_grammar(path: PathLike) -> Grammar:
    """Read a grammar that `parse --output` or `write_grammar` stored."""
    name, content = read_bytes(path)
    remedy = "learn it again with: lexground parse TRAIN --output FILE"
    try:
        document = json.loads(content)
        # Half of a surrogate pair is valid in JSON, and could never be printed.
        json.dumps(document, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not a whole grammar in JSON: {error}; {remedy}") from error
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(f"{name} is not a lexground grammar; {remedy}")
    readers = {
        1: (grammar_v1.SHAPE, grammar_v1.migrated),
        2: ({key: _SHAPE[key] for key in _SHAPE if key not in _NEW_IN_VERSION_3}, _migrated),
        VERSION: (_SHAPE, _grammar),
    }
    if not _fits(version := document.get("version"), int) or version not in readers:
        raise InputError(
            f"{name} is a grammar of version {version!r}, and this lexground reads up to version "
            f"{VERSION}; upgrade lexground, or {remedy}"
        )
    shapes, reader = readers[version]
    try:
        if key := next((k for k in shapes if not _fits(document.get(k), shapes[k])), None):
            raise InputError(f"{name} is damaged: {key!r} is missing or misshapen; {remedy}")
        grammar = reader(document)
        fault = next(_faults(grammar), None)
    except InputError:
        raise
    except (LookupError, ValueError, ZeroDivisionError, RecursionError):
        fault = "its tables do not agree"
    if fault:
        raise InputError(f"{name} is damaged: {fault}; {remedy}")
    return grammar


def is_grammar(path: PathLike) -> bool:
    """Say whether a path names a plain file that claims to be a stored grammar."""
    try:
        if not Path(path).is_file():
            return False
        with open(path, "rb") as file:
            return b"{" in file.peek()[:16] and bool(_MARK.search(file.read(MAX_BYTES)))
    except OSError:
        return False


def read_training(path: PathLike | Frame) -> Corpus | Grammar:
    """Read what `parse` learns from: a corpus, or a stored grammar in its place."""
    return (
        read_grammar(path)
        if isinstance(path, str | os.PathLike) and is_grammar(path)
        else read(path)
    )


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_fits(value.get(k), s) for k, s in shape.items())
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, tuple):
        return (
            isinstance(value, list) and len(value) == len(shape) and all(map(_fits, value, shape))
        )
    if shape is float:
        return type(value) in (int, float) and abs(value) <= _LARGEST_NUMBER
    return type(value) is shape and (shape is not int or 0 <= value <= _LARGEST_NUMBER)


def _constants(rows: list[Any]) -> tuple[Constant, ...]:
    return tuple(
        Constant(role, label, mark, _constants(below)) for role, label, mark, below in rows
    )


def _grammar(document: dict[str, Any]) -> Grammar:
    heads = [Head(z, category, mark, _constants(c)) for z, category, mark, c in document["heads"]]
    counts = Counts(citations=Counter({(w, z): n for w, z, n in document["citations"]}))
    for head, word, parts, scope, count in document["phrases"]:
        own = tuple(Part(Kind(kind), name) for kind, name in parts)
        counts.phrases[Phrase(heads[head], word, own, scope)] += count
    for above, parent, (kind, role), child, count in document["links"]:
        top = heads[above[0]] if above else None
        counts.links[Attachment(top, heads[parent], Part(Kind(kind), role), heads[child])] += count
    precision = next(iter(document["precision"]), None)
    terms = Counter({term_of(*_constants([row])): count for row, count in document["terms"]})
    weights, translations = ({k: dict(v) for k, v in document[x]} for x in ("cues", "translations"))
    cues = Cues(terms, weights, Translation(translations))
    return Grammar(
        counts=counts,
        cues=None if document["regular"] else cues,
        calibration=Calibration(tuple(document["weights"]), precision, document["noise"]),
        examples={rule: Example(tuple(lines), text) for rule, lines, text in document["examples"]},
        sorts=dict(document["sorts"]),
        shown=frozenset(map(tuple, document["shown"])),
        learned=document["learned"],
        set_aside=dict(document["set_aside"]),
        spellings=dict(document["spellings"]),
        lists=document["lists"],
        abridged=document["abridged"],
        unordered=frozenset(document["unordered"]),
    )


def _migrated(document: dict[str, Any]) -> Grammar:
    """Return a grammar of version 2, whose confidence weighed other signs unless it is regular."""
    grammar = _grammar(document | _NEW_IN_VERSION_3)
    return (
        replace(grammar, calibration=Calibration.usual(regular=False)) if grammar.cues else grammar
    )


def _faults(grammar: Grammar) -> Iterator[str]:
    """Yield each way in which the tables disagree, so that parsing can rely on them."""
    counts = grammar.counts
    if not all([*counts.phrases.values(), *counts.links.values(), *counts.citations.values()]):
        yield "a count is 0"
    if not all(word and label for word, label in counts.citations):
        yield "a citation lacks its word or its label"
    for term, count in grammar.cues.terms.items() if grammar.cues else ():
        if not (count and all(term.labels) and all(map(_ROLE.fullmatch, term.roles[1:]))):
            yield "a term lacks a label, a role or its count"
    translations = grammar.cues.translation.counts.values() if grammar.cues else ()
    if any(count <= 0 for own in translations for count in own.values()):
        yield "a count is not positive"
    if () in grammar.shown:
        yield "'shown' has an empty entry"
    if not all(
        0 <= x <= 1 for x in (grammar.calibration.precision or 0, grammar.calibration.noise)
    ):
        yield "the precision or the noise is no share"
    heads = {phrase.head for phrase in counts.phrases}
    if not all({x.above or x.parent, x.parent, x.child} <= heads for x in counts.links):
        yield "a link has a head that no phrase has"
    for phrase in counts.phrases:
        if not _is_sound(phrase) or not grammar.examples[phrase.rule()].lines:
            yield f"the rule {phrase.rule()!r} cannot be used"


def _is_sound(phrase: Phrase) -> bool:
    """Say whether a phrase is a sentence, or has roles that a term can have and the right head."""
    head, word, parts, scope = phrase
    frame, constants = frame_of(parts), list(head.constants)
    for constant in constants:
        constants += constant.arguments
    roles = [slot.name for slot in frame] + [constant.role for constant in constants]
    if not all(constant.label for constant in constants):
        return False
    if not word and (scope or any(part.kind in (Kind.HEAD, Kind.GAP) for part in parts)):
        return False
    if not head.label:
        whole = frame in _OF_SENTENCES if not constants else not frame and roles[0] == ROOT_ROLE
        plain = head._replace(constants=()) == SENTENCE and not word
        return plain and whole and all(_ROLE.fullmatch(c.role) for c in constants[1:])
    if head.category == SENTENCE.category or not all(map(_ROLE.fullmatch, roles)):
        return False
    if scope:
        inner = [part for part in parts if part.kind not in (Kind.MARKER, Kind.OPERATOR)]
        once = sorted(inner if len(frame) > 1 else parts) == list(frame)
        return scope <= FARTHEST_SCOPE and may_take_scope(frame) and once
    if word:
        return [part for part in parts if part.kind is Kind.HEAD] == [HEAD]
    return bool(frame) and all(slot.kind is Kind.ARGUMENT for slot in frame)
