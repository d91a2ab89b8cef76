"""A learned grammar, which gives any sentence its readings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import log
from typing import Literal, NamedTuple

from lexground.formal.sequences import normalise
from lexground.formal.terms import Term, role_name
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.outline import Node
from lexground.statistical.grammar.audit import Audit, Fact
from lexground.statistical.grammar.confidence import SURE, Calibration
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.cues import Cues
from lexground.statistical.grammar.parser import Candidate, Parser
from lexground.statistical.grammar.rules import Derivation, Kind, Phrase, as_written, slot_name

ParseStatus = Literal["parsed", "ambiguous", "unparsed", "unseen", "undecided"]

MAX_TOKENS = 10_000
_MOST_READINGS = 3
# A reading is listed beside the best if it is at least 1/64 as likely.
_CLOSE = log(64)


@dataclass(frozen=True, slots=True)
class Reading:
    """One meaning of a sentence, and what its derivation `needs` that training never showed.

    `bits` is how surprising the grammar finds the sentence with this meaning.
    """

    tree: Term
    needs: tuple[str, ...]
    bits: float
    derivation: Derivation = field(repr=False)


@dataclass(frozen=True, slots=True)
class Parsed:
    """What a grammar makes of one sentence. This is induction: it may be wrong.

    `terms` are the `readings` in brackets, the best first, and `confidence` is the chance that the
    best is right. `stuck` is the token, from 1, for which no rule of training has a place in an
    `unparsed` sentence; one past the last means that the sentence has no reading at all.
    """

    status: ParseStatus
    terms: tuple[str, ...] = ()
    confidence: float = 0.0
    readings: tuple[Reading, ...] = field(default=(), repr=False)
    unseen: tuple[str, ...] = ()
    stuck: int | None = None
    cause: Cause | None = None

    @property
    def term(self) -> str | None:
        """The best reading, if there is one."""
        return self.terms[0] if self.terms else None

    @property
    def needs(self) -> tuple[str, ...]:
        """What the best reading uses that training never showed."""
        return self.readings[0].needs if self.readings else ()


class Example(NamedTuple):
    """The first training lines that use a rule, and the first one's sentence."""

    lines: tuple[int, ...]
    sentence: str


@dataclass(frozen=True, repr=False)
class Grammar:
    """A grammar of MERGE and MOVE, as `lexground.parse` learns it.

    It was learned from `learned` lines, and `set_aside` gives the reason for each other line.
    Terms are written with the `spellings` of training, and as s-expressions if `lists`. If
    `abridged`, they repeat a controller by its label alone. `sorts` and `shown` are for the audit.
    """

    counts: Counts
    cues: Cues | None
    calibration: Calibration
    examples: Mapping[str, Example]
    sorts: Mapping[str, str]
    shown: frozenset[Fact]
    learned: int
    set_aside: Mapping[int, str]
    spellings: Mapping[str, str]
    lists: bool
    abridged: bool
    unordered: frozenset[str]

    def __repr__(self) -> str:
        return f"<Grammar: {len(self.examples)} rules, {len(self.counts.words())} words>"

    def parse(
        self, sentence: str | Sequence[str], *, timeout: float | None = DEFAULT_TIMEOUT
    ) -> Parsed:
        """Return the readings of a sentence, given as a string or as its tokens."""
        words = list(map(normalise, sentence.split() if isinstance(sentence, str) else sentence))
        if not 0 < len(words) <= MAX_TOKENS:
            raise InputError(f"give a sentence of 1 to {MAX_TOKENS:,} tokens")
        return self.parse_tokens(words, Deadline.after(timeout))

    def parse_tokens(self, words: Sequence[str], deadline: Deadline) -> Parsed:
        """Return the readings of tokens that are already normalised."""
        if deadline.expired:
            return Parsed("undecided", cause=Cause.TIME)
        unseen = self._parser.unseen(words)
        try:
            found = self._parser.candidates(words, deadline)
        except Undecided as stop:
            return Parsed("undecided", unseen=unseen, cause=stop.cause)
        if not found:
            return (
                Parsed("unseen", unseen=unseen)
                if unseen
                else Parsed("unparsed", stuck=len(words) + 1)
            )
        evidence = self._parser.evidence(words, found)
        confidence = round(self.calibration.confidence(evidence), 4)
        status: ParseStatus = "parsed" if confidence >= SURE else "ambiguous"
        stuck = None
        if unseen:
            status = "unseen"
        elif status == "ambiguous" and evidence.strays:
            status, stuck = "unparsed", self._parser.precedents.strays(found[0].derivation)[0]
        rivals = [c for c in found[1:_MOST_READINGS] if c.cost <= found[0].cost + _CLOSE]
        listed = found[:1] if status == "parsed" else [found[0], *rivals]
        readings = tuple(self._reading(words, candidate) for candidate in listed)
        terms = tuple(r.tree.written(self.spellings, lists=self.lists) for r in readings)
        return Parsed(status, terms, confidence, readings, unseen, stuck)

    def _reading(self, words: Sequence[str], candidate: Candidate) -> Reading:
        term, derivation, cost, _ = candidate
        bits = (cost + sum(map(self._parser.inventory.words.surprise, words))) / log(2)
        return Reading(as_written(term), self._audit.needs(derivation), bits, derivation)

    def writing(self, spellings: Mapping[str, str], *, lists: bool) -> "Grammar":
        """Return this grammar with its terms written as another file writes them."""
        return replace(self, spellings={**self.spellings, **spellings}, lists=lists)

    def nodes(self, reading: Reading) -> list[Node]:
        """Return a derivation as a tree, with the training lines behind each rule."""
        nodes: list[Node] = []
        for phrase, parent, slot in zip(*reading.derivation, strict=True):
            if parent < 0:
                nodes.append(Node(0, "sentence", self._use(phrase)))
            else:
                label = f"{slot_name(slot.name)} = {phrase.head.label}"
                nodes.append(Node(nodes[parent].depth + 1, label, self._use(phrase)))
        return nodes

    def _use(self, phrase: Phrase) -> str:
        rule = phrase.rule()
        gaps = "".join(
            f", with {role_name(r)} a gap" for kind, r in phrase.parts if kind is Kind.GAP
        )
        if rule not in self.examples:
            return f"{rule}{gaps}  [no line has this rule]"
        lines = self.examples[rule].lines
        return f"{rule}{gaps}  [{'lines' if lines[1:] else 'line'} {', '.join(map(str, lines))}]"

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self.counts, self.cues, abridged=self.abridged, unordered=self.unordered)

    @cached_property
    def _audit(self) -> Audit:
        return Audit(self.counts, self.sorts, self.shown)

    def __getstate__(self) -> dict[str, object]:
        # The parser is a cache, and cannot be pickled.
        return {name: vars(self)[name] for name in self.__dataclass_fields__}
