"""A grammar as versioned JSON, checked whole when it is read."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lexground.formal.corpus import Corpus
from lexground.formats.frames import Frame
from lexground.formats.reading import read
from lexground.runtime.errors import InputError
from lexground.runtime.files import MAX_BYTES, PathLike, read_bytes, write_text
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.grammar import Grammar
from lexground.statistical.grammar.rules import (
    FILLER_ROLE,
    OF_SENTENCES,
    ROOT_ROLE,
    Gap,
    Kind,
    Rule,
    RulePart,
)

FORMAT, VERSION = "lexground grammar", 1

_MARK = re.compile(rb'"format"\s*:\s*"' + FORMAT.encode() + b'"')
_LARGEST_COUNT = 10**12
# What each key holds. A list stands for any number of its one item, and a tuple for a fixed row.
_SHAPE: dict[str, Any] = {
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
    "role_categories": [(str, str)],
    "shown": [[str]],
    "spellings": [(str, str)],
    "set_aside": [(int, str)],
}
_COUNTED = ("uses", "arguments", "citations", "free_markers")


def write_grammar(path: PathLike, grammar: Grammar) -> None:
    """Store a grammar as JSON, with one entry on each line."""
    counts = grammar.counts
    tables: dict[str, list[Any]] = {
        "rules": [
            {**rule._asdict(), "lines": lines, "example": example}
            for rule, lines, example in zip(
                counts.rules, counts.lines, counts.examples, strict=True
            )
        ],
        **{key: sorted((*row, n) for row, n in getattr(counts, key).items()) for key in _COUNTED},
        "gaps": sorted((rule, *gap, count) for (rule, gap), count in counts.gaps.items()),
        "label_categories": sorted(counts.label_categories.items()),
        "role_categories": sorted(counts.role_categories.items()),
        "shown": sorted(counts.shown),
        "spellings": sorted(grammar.spellings.items()),
        "set_aside": sorted(grammar.set_aside.items()),
    }
    head = {
        "format": FORMAT,
        "version": VERSION,
        "learned": grammar.learned,
        "lists": grammar.lists,
        "abridged": counts.abridged,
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
    if not _fits(version := document.get("version"), int) or version != VERSION:
        raise InputError(
            f"{name} is a grammar of version {version!r}, and this lexground reads version "
            f"{VERSION}; upgrade lexground, or {remedy}"
        )
    if key := next((k for k, shape in _SHAPE.items() if not _fits(document.get(k), shape)), None):
        raise InputError(f"{name} is damaged: {key!r} is missing or misshapen; {remedy}")
    try:
        counts = _counts(document)
        fault = next(_faults(counts), None)
    except ValueError as error:
        fault = str(error)
    if fault:
        raise InputError(f"{name} is damaged: {fault}; {remedy}")
    set_aside, spellings = dict(document["set_aside"]), dict(document["spellings"])
    return Grammar(counts, document["learned"], set_aside, spellings, document["lists"])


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
    return type(value) is shape and (shape is not int or 0 <= value <= _LARGEST_COUNT)


def _counts(document: dict[str, Any]) -> Counts:
    rules = document["rules"]
    counted: dict[str, Any] = {k: {(*row,): n for *row, n in document[k]} for k in _COUNTED}
    return Counts(
        rules=tuple(
            Rule(
                tuple(RulePart(Kind(k), *rest) for k, *rest in r["parts"]),
                r["definite"],
                r["silent"],
            )
            for r in rules
        ),
        lines=tuple(tuple(rule["lines"]) for rule in rules),
        examples=tuple(rule["example"] for rule in rules),
        gaps={(rule, Gap(*gap)): count for rule, *gap, count in document["gaps"]},
        label_categories=dict(document["label_categories"]),
        role_categories=dict(document["role_categories"]),
        shown=frozenset(map(tuple, document["shown"])),
        abridged=document["abridged"],
        **counted,
    )


def _faults(counts: Counts) -> Iterator[str]:
    """Yield each way in which the tables disagree, so that parsing can rely on them."""
    rules, categories = counts.rules, counts.label_categories
    for key in (*_COUNTED, "gaps"):
        if not all(getattr(counts, key).values()):
            yield f"{key!r} has a count of 0"
    if not all(categories.values()) or "" in categories or not all(counts.role_categories.values()):
        yield "a label or a category has no name"
    if not all(word and label for word, label in counts.citations):
        yield "a citation lacks its word or its label"
    if () in counts.shown:
        yield "'shown' has an empty entry"
    for number, rule in enumerate(rules):
        if not counts.lines[number] or not _is_sound(rule, counts):
            yield f"rule {number} cannot be used"
    for word, label, number in counts.uses:
        if number >= len(rules):
            yield f"there is no rule {number}"
        elif not (
            word == label == ""
            if rules[number].is_sentence
            else label in categories and rules[number].silent == ("" if word else label)
        ):
            yield f"the label {label!r} cannot use rule {number}"
    for number, gap in counts.gaps:
        kinds = [part.kind for part in rules[number].parts] if number < len(rules) else []
        if kinds[gap.slot : gap.slot + 1] not in ([Kind.ARGUMENT], [Kind.UNSPOKEN]):
            yield f"rule {number} has no slot {gap.slot}"


def _is_sound(rule: Rule, counts: Counts) -> bool:
    """Say whether a rule has one head, or is a sentence, and whether its roles are known."""
    kinds = [part.kind for part in rule.parts]
    slots = [rule.parts[at] for at in rule.slots()]
    arguments = slots + [part for part in rule.parts if part.kind is Kind.CONSTANT]
    if not all(part.name for part in rule.parts if part.kind is Kind.MARKER):
        return False
    if rule.is_sentence:
        whole = [(Kind.FILLER, FILLER_ROLE), (Kind.REMNANT, ROOT_ROLE)], [(Kind.ROOT, ROOT_ROLE)]
        others = set(kinds) - OF_SENTENCES - {Kind.MARKER}
        named = sorted(part[:2] for part in slots) in whole and all(part.link for part in slots)
        return named and not others and not rule.silent
    return (
        [part for part in rule.parts if part.kind is Kind.HEAD]
        == [RulePart(Kind.HEAD)] * (not rule.silent)
        and bool(slots or not rule.silent)
        and all(part.name in counts.role_categories for part in slots)
        and all(
            part.link in counts.role_categories
            and any(other.name == part.link and other != part for other in arguments)
            for part in slots
            if part.kind is Kind.CONTROLLED
        )
    )
