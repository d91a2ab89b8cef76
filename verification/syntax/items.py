"""The sentences of a test file, each parsed and compared with its term."""

import pickle
from collections.abc import Container, Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from lexground.formal.corpus import Corpus
from lexground.formal.terms import Term
from lexground.runtime.deadline import NEVER, Cause, Deadline, Undecided
from lexground.runtime.workers import cores, process_pool
from lexground.solvers.system import without_collection
from lexground.statistical.grammar.grammar import Grammar, Parsed, ParseStatus
from lexground.statistical.grammar.lines import has_lists, sentences_of, terms_of

# A worker builds a parser of its own, which costs a second and hundreds of megabytes.
_TOKENS_WORTH_A_WORKER = 30_000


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
    """Yield a worker for half of a long test. It starts at once, while the grammar is learned."""
    if test is None or test.A.sum() <= _TOKENS_WORTH_A_WORKER or cores() < 2:
        yield None
        return
    with process_pool(1) as pool:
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
    theirs, ours = (rows[::2], rows[1::2]) if pool else ([], rows)
    task = partial(_answers, grammar, deadline, [questions[row] for row in theirs])
    # The pool would pickle it in another thread, while this one fills the grammar's caches.
    future = pool.submit(_done, pickle.dumps(task)) if pool else None
    found = _answers(grammar, deadline, [questions[row] for row in ours])
    try:
        found += future.result() if future else []
    except BrokenExecutor:
        found += task()
    answers = dict(zip(ours + theirs, found, strict=True))
    cause = next(filter(None, (answers[row][1] for row in rows)), None)
    return [answers[row][0] for row in range(len(test))], cause


@without_collection()
def _done(task: bytes) -> list[_Answer]:
    found: list[_Answer] = pickle.loads(task)()
    return found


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
