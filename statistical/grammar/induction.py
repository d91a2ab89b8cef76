"""From a corpus of terms to a grammar."""

from collections.abc import Iterable, Sequence

from lexground.formal.corpus import Corpus
from lexground.formal.terms import Term, repeated_arguments
from lexground.runtime.deadline import Deadline
from lexground.runtime.errors import InputError
from lexground.statistical.grammar.audit import facts, sorts
from lexground.statistical.grammar.confidence import calibrate
from lexground.statistical.grammar.counts import Counts, is_citation
from lexground.statistical.grammar.grammar import Example, Grammar
from lexground.statistical.grammar.learning import Learned, learn
from lexground.statistical.grammar.lines import TrainingLine, has_lists, sentences_of, terms_of
from lexground.statistical.grammar.rules import CONTROLLER, Phrase

_LINES_CITED = 3


def induce(train: Corpus, unordered: frozenset[str], deadline: Deadline) -> Grammar:
    """Learn a grammar, and how far to trust it. May raise `Undecided`."""
    spellings: dict[str, str] = {}
    lines, set_aside = [], {}
    terms = deadline.checking(terms_of(train, spellings))
    for number, tokens, term in zip(train.lines.tolist(), sentences_of(train), terms, strict=True):
        line = TrainingLine(number, tokens, term or Term())
        if flaw := line.flaw():
            set_aside[number] = flaw
        else:
            lines.append(line)
    if not lines:
        raise InputError(f"{train.name} has no line whose meaning is one whole term")
    learned = learn(lines, unordered, deadline)
    for number in {line.number for line in lines} - {entry.line.number for entry in learned}:
        set_aside[number] = "its term does not fit its words, by what the other lines show"
    # A corpus of nothing but citations must learn its one rule from them.
    cite = not all(is_citation(entry.derivation) for entry in learned)
    counts = Counts.of((entry.derivation for entry in deadline.checking(learned)), cite=cite)
    abridged, sort_of = _is_abridged(learned), sorts(counts)
    kinds = {
        (entry.shape, *(sort_of.get(p.head.category) for p in entry.derivation.phrases)): entry
        for entry in learned
    }
    calibration, cues = calibrate(learned, counts, deadline, abridged=abridged, unordered=unordered)
    return Grammar(
        counts=counts,
        cues=cues,
        calibration=calibration,
        examples=_examples(learned),
        sorts=sort_of,
        shown=frozenset().union(*(facts(entry.derivation, sort_of) for entry in kinds.values())),
        learned=len(learned),
        set_aside=dict(sorted(set_aside.items())),
        spellings=spellings,
        lists=has_lists(train),
        abridged=abridged,
        unordered=unordered,
    )


def _is_abridged(learned: Sequence[Learned]) -> bool:
    """Say whether most controllers that have arguments are repeated without them."""
    votes = 0
    for line, derivation, _, _ in {entry.shape: entry for entry in learned}.values():
        if any(
            c.label.startswith(CONTROLLER) for p in derivation.phrases for c in p.head.constants
        ):
            for copy, original in repeated_arguments(line.term, abridged=True):
                if original in line.term.parents:
                    votes += -1 if copy in line.term.parents else 1
    return votes > 0


def _examples(learned: Iterable[Learned]) -> dict[str, Example]:
    examples: dict[str, Example] = {}
    rules: dict[Phrase, str] = {}
    for line, derivation, _, _ in learned:
        for phrase in derivation.phrases:
            rule = rules.get(phrase) or rules.setdefault(phrase, phrase.rule())
            numbers, sentence = examples.get(rule) or ((), " ".join(line.tokens))
            if len(numbers) < _LINES_CITED and line.number not in numbers:
                examples[rule] = Example((*numbers, line.number), sentence)
    return examples
