"""`parse`: learn a grammar from sentences with terms, and give new sentences their whole terms."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from lexground.formal.corpus import Corpus
from lexground.formal.sequences import normalise
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.outline import Node, outline
from lexground.runtime.result import HIDDEN, Result, Row
from lexground.solvers.system import without_collection
from lexground.statistical.grammar.grammar import MAX_TOKENS, Grammar
from lexground.statistical.grammar.induction import induce
from lexground.statistical.grammar.lines import require_terms
from lexground.statistical.grammar.summary import Summary, summary
from lexground.verification.syntax.items import ParsedItem, parsed_items, pool_for

MAX_TRAINING_TOKENS = 1000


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
    learned in time. `cause` says why anything is undecided. `expected_precision` is the share right
    among the `parsed` training lines that were held out, or None if they were too few.
    """

    accuracy: float | None
    precision: float | None
    expected_precision: float | None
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
        return outline(self.derivation_nodes(line))

    def derivation_nodes(self, line: int) -> list[Node]:
        """Return the nodes of that tree."""
        item = next((item for item in self.items if item.line == line), None)
        if item is None:
            raise InputError(f"the test file has no sentence on line {line}")
        if not self.grammar or not item.term:
            return []
        return self.grammar.nodes(self.grammar.parse(item.sentence, timeout=None).readings[0])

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
                "confidence": item.confidence,
                "correct": item.correct,
                "needs": "; ".join(item.needs),
            }
            for item in self.items
        ]


@without_collection()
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
    deadline, labels = Deadline.after(timeout), frozenset(map(normalise, unordered))
    if test is not None:
        require_terms(test, "parse", MAX_TOKENS)
    grammar, cause = None, None
    items: list[ParsedItem] = []
    with pool_for(test) as pool:
        try:
            grammar = _grammar(train, labels, deadline)
        except Undecided as stop:
            cause = stop.cause
        if test is not None:
            items, stopped = parsed_items(grammar, test, pool, deadline)
            cause = cause or stopped
    by_category = defaultdict(list)
    for item in items:
        if item.category:
            by_category[item.category].append(item)
    tally = _outcomes(items)
    categories = {name: _outcomes(by_category[name]) for name in sorted(by_category)}
    described = summary(grammar) if grammar else None
    return Parse(
        accuracy=tally.accuracy,
        precision=tally.precision,
        expected_precision=grammar.calibration.precision if grammar else None,
        cause=cause,
        tally=tally,
        categories=categories,
        summary=described,
        items=tuple(items),
        grammar=grammar,
    )


def _grammar(train: Corpus | Grammar, unordered: frozenset[str], deadline: Deadline) -> Grammar:
    if isinstance(train, Grammar):
        return replace(train, unordered=unordered | train.unordered) if unordered else train
    train.require_meanings("parse", certain=True)
    require_terms(train, "parse", MAX_TRAINING_TOKENS)
    if train.ignored:
        raise InputError("parse gives whole terms, and can ignore no sememe; leave out --ignore")
    if unknown := sorted(unordered.difference(train.sememes)):
        raise InputError(f"{train.name} has no label {unknown[0]!r}; mend --unordered")
    return induce(train, unordered, deadline)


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
