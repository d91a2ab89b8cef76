"""`parse`: learn a grammar from sentences with terms, and give new sentences their whole terms."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from lexground.formal.corpus import Corpus
from lexground.formal.terms import Term
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import HIDDEN, Result, Row
from lexground.statistical.grammar.grammar import MAX_TOKENS, Grammar, Parsed, ParseStatus
from lexground.statistical.grammar.induction import induce
from lexground.statistical.grammar.lines import TrainingLine, require_terms, sentences_of, terms_of
from lexground.statistical.grammar.summary import Summary, summary

MAX_TRAINING_TOKENS = 1000
# Kept back from the budget, since even an undecided sentence has to be listed.
_SECONDS_TO_LIST_AN_ITEM = 2e-5


@dataclass(frozen=True, slots=True)
class ParsedItem:
    """One test sentence. `term` is its best reading, and `alternatives` are those that rival it.

    `correct` is None if the test file gives no term. `needs` names what the best reading uses that
    training never showed. `stuck` is the token, from 1, at which an unparsed sentence failed.
    """

    line: int
    status: ParseStatus
    term: str | None
    correct: bool | None
    needs: tuple[str, ...]
    alternatives: tuple[str, ...]
    unseen: tuple[str, ...]
    stuck: int | None
    category: str | None
    sentence: str


@dataclass(frozen=True, slots=True)
class Outcomes:
    """How many sentences have each status, and how many have each kind of need.

    `accuracy` is the share whose best reading is `correct`, among all that have a term to compare
    with. `precision` is that share among the `parsed` ones.
    """

    total: int
    parsed: int
    ambiguous: int
    unparsed: int
    unseen: int
    undecided: int
    correct: int | None
    accuracy: float | None
    precision: float | None
    needs: dict[str, int]


@dataclass(frozen=True)
class Parse(Result):
    """A grammar, and its readings of the test sentences. All of it is induction, not proof.

    `grammar` parses any sentence, and `summary` describes it. Both are None if it could not be
    learned in time. `cause` says why anything is undecided.
    """

    accuracy: float | None
    precision: float | None
    cause: Cause | None
    tally: Outcomes
    categories: dict[str, Outcomes]
    summary: Summary | None = field(repr=False)
    items: tuple[ParsedItem, ...] = field(repr=False)
    grammar: Grammar | None = field(metadata=HIDDEN)

    def derivation(self, line: int) -> list[str]:
        """Return a test line's best derivation as a tree, with the training lines of each rule.

        It is empty if the line has no reading.
        """
        item = next((item for item in self.items if item.line == line), None)
        if item is None:
            raise InputError(f"the test file has no sentence on line {line}")
        if not self.grammar or not item.term:
            return []
        return self.grammar.show(self.grammar.parse(item.sentence, timeout=None).readings[0])

    def rows(self) -> list[Row]:
        """Return a row for each test sentence, or without any, for each rule."""
        if not self.items:
            return [
                {
                    "category": r.category,
                    "rule": r.rule,
                    "uses": r.uses,
                    "line": r.lines[0],
                    "example": r.example,
                }
                for r in (self.summary.rules if self.summary else ())
            ]
        return [
            {
                "line": item.line,
                "category": item.category,
                "sentence": item.sentence,
                "status": item.status,
                "term": item.term,
                "correct": item.correct,
                "needs": "; ".join(item.needs),
            }
            for item in self.items
        ]


def parse(
    train: Corpus | Grammar,
    test: Corpus | None = None,
    *,
    unordered: Iterable[str] = (),
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Parse:
    """Learn a grammar from `train`, unless it is one, and parse each sentence of `test`.

    The meanings of `train` must be terms. Those of `test`, if it has any, are used only to score.
    The arguments of `unordered` labels, such as a conjunction, may come in any order.
    """
    deadline = Deadline.after(timeout)
    if test is not None:
        require_terms(test, "parse", MAX_TOKENS)
        deadline = Deadline(deadline.moment - _SECONDS_TO_LIST_AN_ITEM * len(test))
    grammar, cause = None, None
    try:
        grammar = train if isinstance(train, Grammar) else _learn(train, deadline)
    except Undecided as stop:
        cause = stop.cause
    items: list[ParsedItem] = []
    if test is not None:
        items, cause = _items(grammar, test, frozenset(unordered), deadline, cause)
    by_category = defaultdict(list)
    for item in items:
        if item.category:
            by_category[item.category].append(item)
    tally = _outcomes(items)
    categories = {name: _outcomes(by_category[name]) for name in sorted(by_category)}
    described = summary(grammar) if grammar else None
    return Parse(
        tally.accuracy, tally.precision, cause, tally, categories, described, (*items,), grammar
    )


def _learn(train: Corpus, deadline: Deadline) -> Grammar:
    train.require_meanings("parse", certain=True)
    require_terms(train, "parse", MAX_TRAINING_TOKENS)
    if train.ignored:
        raise InputError("parse gives whole terms, and can ignore no sememe; leave out --ignore")
    spellings: dict[str, str] = {}
    lines, set_aside = [], {}
    trees = deadline.checking(terms_of(train, spellings))
    for number, tokens, tree in zip(train.lines.tolist(), sentences_of(train), trees, strict=True):
        if tree is None or not tree.is_whole:
            set_aside[number] = "its form is not one whole term"
        else:
            lines.append(TrainingLine(number, tokens, tree))
    if not lines:
        raise InputError(f"{train.name} has no line whose meaning is one whole term")
    induction = induce(lines, deadline)
    set_aside = dict(sorted((set_aside | induction.set_aside).items()))
    return Grammar(
        induction.counts(), len(train) - len(set_aside), set_aside, spellings, _has_lists(train)
    )


def _has_lists(corpus: Corpus) -> bool:
    return any(form.lstrip().startswith("(") for form in corpus.forms or ())


def _items(
    grammar: Grammar | None,
    test: Corpus,
    unordered: Container[str],
    deadline: Deadline,
    cause: Cause | None,
) -> tuple[list[ParsedItem], Cause | None]:
    """Parse the shortest sentences first, so that a hard one starves no other."""
    spellings: dict[str, str] = {}
    expected: list[Term | None] = []
    with suppress(Undecided):
        expected.extend(deadline.checking(terms_of(test, spellings)))
    if grammar and test.forms:
        grammar = grammar.writing(spellings, lists=_has_lists(test))
    sentences = sentences_of(test)
    numbers, items = test.lines.tolist(), {}
    for row in sorted(range(len(test)), key=lambda row: len(sentences[row])):
        found = grammar.parse_tokens(sentences[row], deadline) if grammar else Parsed("undecided")
        cause = cause or found.cause
        correct = None
        if test.forms and test.forms[row].strip():
            tree = expected[row] if row < len(expected) else None
            correct = bool(
                found.readings
                and tree
                and tree.is_whole
                and found.readings[0].tree.same_as(tree, unordered)
            )
        items[row] = ParsedItem(
            line=numbers[row],
            status=found.status,
            term=found.term,
            correct=correct,
            needs=found.needs,
            alternatives=found.terms[1:],
            unseen=found.unseen,
            stuck=found.stuck,
            category=(test.categories and test.categories[row]) or None,
            sentence=" ".join(sentences[row]),
        )
    return [items[row] for row in range(len(test))], cause


def _outcomes(items: Sequence[ParsedItem]) -> Outcomes:
    statuses = Counter(item.status for item in items)
    scored = [item.correct for item in items if item.correct is not None]
    sure = [item.correct for item in items if item.correct is not None and item.status == "parsed"]
    needs = Counter(kind for item in items for kind in {n.partition(":")[0] for n in item.needs})
    return Outcomes(
        total=len(items),
        parsed=statuses["parsed"],
        ambiguous=statuses["ambiguous"],
        unparsed=statuses["unparsed"],
        unseen=statuses["unseen"],
        undecided=statuses["undecided"],
        correct=sum(scored) if scored else None,
        accuracy=sum(scored) / len(scored) if scored else None,
        precision=sum(sure) / len(sure) if sure else None,
        needs=dict(sorted(needs.items(), key=lambda need: (-need[1], need[0]))),
    )
