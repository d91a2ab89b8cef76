"""The sentences of a test file, each parsed and compared with its term."""

from collections.abc import Container, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from lexground.formal.corpus import Corpus
from lexground.formal.terms import Term
from lexground.runtime.deadline import NEVER, Cause, Deadline, Undecided
from lexground.runtime.workers import Lost, attempted, cores, process_pool
from lexground.solvers.system import without_collection
from lexground.statistical.grammar.grammar import Grammar, Parsed, ParseStatus
from lexground.statistical.grammar.lines import has_lists, sentences_of, terms_of

# Each worker builds a parser of its own, which costs a second and hundreds of megabytes.
_TOKENS_WORTH_WORKERS, _WORKERS = 30_000, 2


@dataclass(frozen=True, slots=True)
class ParsedItem:
    """One test sentence. `term` is its best reading, and `alternatives` are those that rival it.

    `confidence` is the chance that `term` is right. `correct` is None if the test file gives no
    term. `needs` names what the best reading uses that training never showed. `stuck` is the token,
    from 1, for which an unparsed sentence has no place; one past the last if it has no reading.
    """

    line: int
    status: ParseStatus
    term: str | None
    confidence: float
    correct: bool | None
    needs: tuple[str, ...]
    alternatives: tuple[str, ...]
    unseen: tuple[str, ...]
    stuck: int | None
    category: str | None
    sentence: str


_Answer = tuple[ParsedItem, Cause | None]


@contextmanager
def pool_for(test: Corpus | None) -> Iterator[Executor | None]:
    """Yield workers if the test is long. They start at once, while the grammar is learned."""
    if test is None or test.A.sum() <= _TOKENS_WORTH_WORKERS or cores() < _WORKERS:
        yield None
        return
    with process_pool(_WORKERS) as pool:
        for _ in range(_WORKERS):
            pool.submit(_answers, None, NEVER, [])
        yield pool


class _Question(NamedTuple):
    """A test line. It is `scored` if the file gives it a term, even one that cannot be read."""

    line: int
    category: str | None
    tokens: tuple[str, ...]
    scored: bool
    term: Term | None


def parsed_items(
    grammar: Grammar | None, test: Corpus, pool: Executor | None, deadline: Deadline
) -> tuple[list[ParsedItem], Cause | None]:
    """Parse the shortest sentences first, so that a hard one starves no other."""
    spellings: dict[str, str] = {}
    expected: list[Term | None] = []
    with suppress(Undecided):
        expected.extend(deadline.checking(terms_of(test, spellings)))
    if grammar and test.forms:
        grammar = grammar.writing(spellings, lists=has_lists(test))
    questions = [
        _Question(
            line,
            (test.categories and test.categories[row]) or None,
            tokens,
            bool(test.forms and test.forms[row].strip()),
            expected[row] if row < len(expected) else None,
        )
        for row, (line, tokens) in enumerate(
            zip(test.lines.tolist(), sentences_of(test), strict=True)
        )
    ]
    rows = sorted(range(len(test)), key=lambda row: len(questions[row].tokens))
    workers = _WORKERS if pool else 1
    shares = [[questions[row] for row in rows[at::workers]] for at in range(workers)]
    answers: dict[int, _Answer] = {}
    for at, found in attempted(partial(_answers, grammar, deadline), shares, pool, NEVER):
        if isinstance(found, Lost):
            found = [_answer(q, Parsed("undecided", cause=found.cause), ()) for q in shares[at]]
        answers.update(zip(rows[at::workers], found, strict=True))
    cause = next(filter(None, (answers[row][1] for row in rows)), None)
    return [answers[row][0] for row in range(len(test))], cause


@without_collection()
def _answers(grammar: Grammar | None, deadline: Deadline, share: list[_Question]) -> list[_Answer]:
    if grammar is None:
        return [_answer(question, Parsed("undecided"), ()) for question in share]
    return [_answer(q, grammar.parse_tokens(q.tokens, deadline), grammar.unordered) for q in share]


def _answer(question: _Question, found: Parsed, unordered: Container[str]) -> _Answer:
    line, category, tokens, scored, term = question
    right = False
    if found.readings and term and term.is_whole:
        right = found.readings[0].tree.same_as(term, unordered)
    item = ParsedItem(
        line=line,
        status=found.status,
        term=found.term,
        confidence=found.confidence,
        correct=right if scored else None,
        needs=found.needs,
        alternatives=found.terms[1:],
        unseen=found.unseen,
        stuck=found.stuck,
        category=category,
        sentence=" ".join(tokens),
    )
    return item, found.cause
