"""A learned grammar, which gives any sentence its readings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from lexground.formal.sequences import normalise
from lexground.formal.terms import Term, role_name
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.statistical.grammar.audit import AS_MOVED, Audit, Need
from lexground.statistical.grammar.beam import MOST_READINGS, BeamSearch
from lexground.statistical.grammar.costs import BIT, Costs
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.rules import Derivation, Kind, Phrase, Rule, part_of

ParseStatus = Literal["parsed", "ambiguous", "unparsed", "unseen", "undecided"]

MAX_TOKENS = 10_000
# A label prefers its own rules, so a reading that lends it another's counts only within this cost.
_CLOSE = 6 * BIT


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

    `terms` are the `readings` in brackets, the best first. `stuck` is the token, from 1, at which
    an `unparsed` sentence failed; one past the last means that it ends too soon.
    """

    status: ParseStatus
    terms: tuple[str, ...] = ()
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


_TOO_LATE = Parsed("undecided", cause=Cause.TIME)


@dataclass(frozen=True, repr=False)
class Grammar:
    """A grammar of MERGE and MOVE, as `lexground.parse` learns it.

    It was learned from `learned` lines, and `set_aside` gives the reason for each other line.
    Terms are written with the `spellings` of training, and as s-expressions if `lists`.
    """

    counts: Counts
    learned: int
    set_aside: Mapping[int, str]
    spellings: Mapping[str, str]
    lists: bool

    def __repr__(self) -> str:
        return f"<Grammar: {len(self.counts.rules)} rules, {len(self.vocabulary)} words>"

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The words that the grammar knows, as heads or as markers."""
        counts = self.counts
        words = set(counts.lexicon())
        words |= {p.name for rule in counts.rules for p in rule.parts if p.kind is Kind.MARKER}
        return frozenset(words.union(word for _, word in counts.free_markers))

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
            return _TOO_LATE
        unseen = tuple(dict.fromkeys(word for word in words if word not in self.vocabulary))
        if unseen and not self.counts.free_markers:
            return Parsed("unseen", unseen=unseen)
        try:
            derivations, stuck = self._derivations(words, deadline)
            readings = self._readings(derivations)
        except Undecided as stop:
            return Parsed("undecided", unseen=unseen, cause=stop.cause)
        terms = tuple(r.tree.written(self.spellings, lists=self.lists) for r in readings)
        if unseen:
            return Parsed("unseen", terms, readings, unseen)
        if not readings:
            return Parsed("unparsed", stuck=stuck + 1)
        return Parsed("parsed" if len(readings) == 1 else "ambiguous", terms, readings)

    def writing(self, spellings: Mapping[str, str], *, lists: bool) -> "Grammar":
        """Return this grammar with its terms written as another file writes them."""
        return replace(self, spellings={**self.spellings, **spellings}, lists=lists)

    def show(self, reading: Reading) -> list[str]:
        """Return a derivation as the lines of a tree, with the training lines behind each rule."""
        phrases, labels, words = reading.derivation
        if len(phrases) == 1:
            return [f"{words[0]} = {labels[0]}, as training cites it"]
        last = {phrase.parent: number for number, phrase in enumerate(phrases)}
        lines, margins = [], {-1: ""}
        for number, phrase in enumerate(phrases):
            head, margins[number] = "sentence", ""
            if number:
                branch, margin = ("└─ ", "   ") if last[phrase.parent] == number else ("├─ ", "│  ")
                margins[number] = margins[phrase.parent] + margin
                role = part_of(phrases, number).name
                head = f"{role[1:-1] if phrase.parent == 0 else role_name(role)} = {labels[number]}"
                head = margins[phrase.parent] + branch + head
            lines.append(f"{head}:  {self._use(phrase)}")
        return lines

    def _use(self, phrase: Phrase) -> str:
        rule = phrase.rule
        gaps = "".join(f", with {role_name(rule.parts[g.slot].name)} a gap" for g in phrase.gaps)
        lines = self.counts.lines[self.counts.rules.index(rule)]
        return f"{rule}{gaps}  [line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}]"

    def _derivations(
        self, words: Sequence[str], deadline: Deadline
    ) -> tuple[list[tuple[int, Derivation]], int]:
        if len(words) == 1 and (cited := self._cited.get(words[0])):
            alone = (Phrase(Rule(()), (), -1, 0),)
            return [(0, Derivation(alone, (label,), (words[0],))) for label in cited], 1
        found, stuck = self._search(deadline, bold=False).derivations(words, deadline)
        if not found:
            found, _ = self._search(deadline, bold=True).derivations(words, deadline)
        return found, stuck

    def _readings(self, derivations: list[tuple[int, Derivation]]) -> tuple[Reading, ...]:
        """Return the best meaning, and the others that are close or as plain.

        With free markers nearly everything is a reading, so only the close ones count.
        """
        readings = []
        for cost, derivation in derivations:
            tree = derivation.tree(abridged=self.counts.abridged)
            readings.append(
                Reading(tree, self._audit.needs(derivation, tree), cost / BIT, derivation)
            )
        if len(readings) < 2:
            return tuple(readings)
        readings.sort(
            key=lambda reading: (reading.bits, sorted(zip(*reading.tree[:4:3], strict=True)))
        )
        best, *others = readings
        kept = [best]
        for other in others:
            rival = other.bits - best.bits <= _CLOSE / BIT or (
                not self.counts.free_markers and _is_as_plain(other, best)
            )
            if rival and not any(other.tree.same_as(reading.tree) for reading in kept):
                kept.append(other)
        return tuple(kept[:MOST_READINGS])

    def _search(self, deadline: Deadline, *, bold: bool) -> BeamSearch:
        if bold not in self._searches:
            self._searches[bold] = BeamSearch(self.counts, self._costs, deadline, bold=bold)
        return self._searches[bold]

    @cached_property
    def _searches(self) -> dict[bool, BeamSearch]:
        return {}

    @cached_property
    def _costs(self) -> Costs:
        return Costs(self.counts)

    @cached_property
    def _audit(self) -> Audit:
        return Audit(self.counts)

    @cached_property
    def _cited(self) -> dict[str, list[str]]:
        """The labels of each word, if training has sentences of one word and one label."""
        return self.counts.lexicon() if self.counts.citations else {}

    def __getstate__(self) -> dict[str, object]:
        # The parsers are caches, and cannot be pickled.
        return {name: vars(self)[name] for name in self.__dataclass_fields__}


def _is_as_plain(other: Reading, best: Reading) -> bool:
    """Say whether a reading has the best one's silent heads, and lends no other rule or move."""
    readings = other, best
    silent = [
        sorted(p.rule.silent for p in r.derivation.phrases if p.rule.silent) for r in readings
    ]
    lent = [
        {need for need in r.needs if need.startswith(Need.RULE) or need.endswith(AS_MOVED)}
        for r in readings
    ]
    return silent[0] == silent[1] and lent[0] <= lent[1]
