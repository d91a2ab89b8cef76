"""`lexground parse`."""

import argparse
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.premises import unfinished
from lexground.commands.reading import add_corpora
from lexground.formal.corpus import Corpus
from lexground.formats.grammar import is_grammar, read_grammar, write_grammar
from lexground.reports.cells import Keywords, Link, Stack
from lexground.reports.figure import Figure
from lexground.reports.palette import ABSENT, ALERT, ASIDE, DARK, LIGHT, MEDIUM, UNDECIDED, Fill
from lexground.reports.panels import Bar, Bars, Cell, by_category, count_outcomes
from lexground.reports.sections import (
    Card,
    Cards,
    Cells,
    Prose,
    Section,
    Table,
    Terms,
    Tree,
    Verdict,
)
from lexground.reports.wording import clauses, listing, plural, showing
from lexground.runtime.errors import InputError
from lexground.statistical.grammar.confidence import SURE
from lexground.statistical.grammar.summary import SENTENCE, GapInUse, Summary
from lexground.verification.syntax.items import ParsedItem
from lexground.verification.syntax.parse import Outcomes, Parse, parse

_ITEMS_SHOWN, _RULES_SHOWN, _CATEGORIES_SHOWN, _DERIVATIONS, _BARS = 5, 40, 30, 50, 25
# A need that fewer of a category's sentences have is not what that category tests.
_LEAST_SHARE = 0.1
_RULES_KEY = "In a rule, <role> is a slot for a phrase, and <role/x> one with a gap that x fills."
_RIGHT, _WRONG = DARK.means("best reading right"), ALERT.means("best reading wrong")
_UNSCORED = {
    "parsed": MEDIUM.means("parsed, not scored"),
    "ambiguous": LIGHT.means("ambiguous, not scored"),
    "unparsed": ASIDE.means("unparsed"),
    "unseen": ABSENT.means("unseen word"),
    "undecided": UNDECIDED,
}
_TERMS = {
    "term, reading": "A logical form, and one that the grammar gives a sentence.",
    "label": "A symbol of a term. Labels that follow the same rules form a category.",
    "rule": "An order in which a node of a term speaks its own word, its slots and other words.",
    "HEAD": "In a rule, the word for the node's own label.",
    "<role>": "In a rule, a slot for the phrase of that argument. <role/x> has a gap that x fills.",
    "(*)": "After a rule, a marker that the term has at this node.",
    "OPERATOR": "In a rule, the word for a label that stands higher in the term.",
    "confidence": "The chance that the best reading is right, judged by training lines held out.",
    "parsed": f"Said of a sentence whose best reading has a confidence of {SURE} or more.",
    "need": "Something in a sentence's derivation that no training line shows.",
}


class _CorpusOrGrammar(argparse.Action):
    """Keep a stored grammar out of the corpora that are read before the command runs."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        value: object,
        option: str | None = None,
    ) -> None:
        setattr(namespace, "grammar" if is_grammar(str(value)) else self.dest, value)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "train",
        type=options.Input,
        action=_CorpusOrGrammar,
        metavar="TRAIN",
        help="sentences with terms as their meanings, or a stored grammar",
    )
    add_corpora(parser, optional=True, test="the sentences to parse (default: print the grammar)")
    parser.set_defaults(corpora=("train", "test"), grammar=None)
    unread = ["seed", "scene", "ignore", "ngrams", "unit", "record_marker", "language"]
    options.add_common(parser, run, unread=unread)
    parser.add_argument(
        "--unordered",
        nargs="+",
        action="extend",
        default=[],
        metavar="LABEL",
        help="labels whose arguments may come in any order, such as a conjunction",
    )
    parser.add_argument(
        "--tree",
        type=options.positive,
        nargs="+",
        action="extend",
        default=[],
        metavar="LINE",
        help="show the derivations of these test lines",
    )
    options.add_output(parser, "store the grammar as JSON, which can stand in for TRAIN")
    options.add_views(parser)


def run(
    arguments: argparse.Namespace, train: Corpus | None = None, test: Corpus | None = None
) -> Answer:
    if missing := set(arguments.tree).difference(() if test is None else test.lines.tolist()):
        raise InputError(f"--tree {min(missing)} needs a test file with a sentence on that line")
    learned_from = read_grammar(arguments.grammar) if train is None else train
    result = parse(learned_from, test, unordered=arguments.unordered, timeout=arguments.timeout)
    exit = Exit.UNDECIDED if result.cause else Exit.ANSWERED
    answer = Answer(result, sections(result, test, arguments.tree), exit)
    if arguments.tree:
        answer = answer.adding(trees={str(n): result.derivation(n) for n in arguments.tree})
    if arguments.output and result.grammar:
        write_grammar(arguments.output, result.grammar)
        answer = answer.adding(Prose([f"Wrote the grammar to {arguments.output}."]))
    return answer


def sections(
    result: Parse, test: Corpus | None = None, lines: Collection[int] = ()
) -> Iterator[Section]:
    """Yield the readings of a test file or else the grammar, with the derivations of `lines`."""
    if (summary := result.summary) is None:
        yield Verdict(
            f"Undecided: no grammar was learned, since {result.cause and result.cause.advice}."
        )
        return
    if result.items:
        pairs = zip(result.items, (test.forms if test else None) or (), strict=False)
        expected = {item.line: form for item, form in pairs if item.correct is False}
        yield _verdict(result, summary)
        yield from _readings(result, expected)
        yield _derivations(result, expected, lines)
    else:
        categories = plural(len(summary.categories), "category", "categories")
        size = f"{plural(len(summary.rules), 'rule')} and {categories}"
        notes = [f"Another grammar may fit the same lines. {_expectation(result)}", _RULES_KEY]
        yield Verdict(f"Induced {_learned(summary)}: a grammar of {size}.", notes)
    yield from _grammar(summary, 0 if result.items else _RULES_SHOWN)
    count = f"Left out of training: {plural(len(summary.set_aside), 'line')}."
    aside = ({"line": each.line, "reason": each.reason} for each in summary.set_aside)
    yield Table(count, aside, heading=count, most=_ITEMS_SHOWN, line=["line {line}: {reason}"])
    yield Terms(_TERMS)


def _learned(summary: Summary) -> str:
    lines = plural(summary.learned + len(summary.set_aside), "line")
    return f"from {summary.learned:,} of {lines}" if summary.set_aside else f"from {lines}"


def _verdict(result: Parse, summary: Summary) -> Verdict:
    tally = result.tally
    by = f"by a grammar induced {_learned(summary)}"
    if tally.correct is not None and tally.accuracy is not None:
        scored = sum(item.correct is not None for item in result.items)
        late = f"; {tally.undecided:,} undecided count as wrong" if tally.undecided else ""
        score = f"{tally.correct:,} of {scored:,} ({_percent(tally.accuracy)})"
        headline = f"Exact match: {score}, {by}{late}."
    else:
        headline = (
            f"A confident reading for {tally.parsed:,} of {plural(tally.total, 'sentence')}, {by}."
        )
    right = "" if tally.precision is None else f" ({_percent(tally.precision)} of them right)"
    notes = [
        f"{tally.parsed:,} parsed{right}, {tally.ambiguous:,} ambiguous, "
        f"{tally.unparsed:,} unparsed, {tally.unseen:,} with an unseen word.",
        f"{tally.undecided:,} undecided, since {result.cause.advice}." if result.cause else "",
        f"Readings are guesses, not proofs. {_expectation(result)}",
    ]
    return Verdict(headline, notes)


def _expectation(result: Parse) -> str:
    if result.expected_precision is None:
        return "Too few training lines held out were parsed to measure a precision."
    return (
        f"Of the parsed training lines held out, {_percent(result.expected_precision)} were right."
    )


def _percent(share: float) -> str:
    """Round down, so that 100% means all."""
    return f"{int(share * 1000 + 1e-9) / 10:.1f}%"


def _readings(result: Parse, expected: Mapping[int, str]) -> Iterator[Section]:
    def row(item: ParsedItem) -> Cells:
        return {
            "line": item.line,
            "category": item.category,
            "sentence": item.sentence,
            "outcome": item.status,
            "confidence": round(item.confidence, 3) if item.term else None,
            "right": item.correct,
            "readings": Stack([t for t in (item.term, *item.alternatives) if t], "  or  "),
            "expected": expected.get(item.line),
            "failure": _failure(item),
            "needs": Stack(item.needs),
            "": Keywords([_outcome(item).label]),
        }

    needs = (
        {"need": kind, "sentences": f"{count:,}"} for kind, count in result.tally.needs.items()
    )
    yield Table("Sentences that need what training never showed", needs, header=False)
    if len(result.categories) > 1:
        yield Table(
            "Categories",
            result.categories.items(),
            lambda pair: _category(*pair),
            note="Click on a count of failures to see those sentences.",
            heading="",
            most=_CATEGORIES_SHOWN,
            columns=["category", "sentences", "parsed", "right", "needs"],
        )
    items = result.items
    for title, chosen, answer in (
        ("Parsed", (i for i in items if i.status == "parsed" and i.correct is None), "readings"),
        (
            "Not as the test file says",
            (i for i in items if i.term and i.correct is False),
            "readings",
        ),
        ("Ambiguous", (i for i in items if i.status == "ambiguous"), "readings"),
        ("Unparsed", (i for i in items if i.stuck is not None), "failure"),
    ):
        line = "line {line}: {sentence}", f"  ->  {{{answer}}}"
        yield Table(title, chosen, row, most=_ITEMS_SHOWN, line=line, excerpt=True)
    if unseen := Counter(word for item in items for word in item.unseen):
        yield Prose(
            [f"Words that the grammar lacks: {listing([w for w, _ in unseen.most_common()])}."]
        )
    yield Table("Test sentences", items, row, most=0)


def _failure(item: ParsedItem) -> str:
    if item.stuck is None:
        return f"unseen: {', '.join(item.unseen)}" if item.unseen else ""
    tokens = item.sentence.split(" ")
    if item.stuck > len(tokens):
        return "it has no reading"
    return f"stuck at token {item.stuck}, {tokens[item.stuck - 1]}"


def _category(name: str, tally: Outcomes) -> Cells:
    """Return a category's outcomes, with what its sentences often need."""
    shares = {kind: count / tally.total for kind, count in tally.needs.items()}
    needs = [f"{kind} {int(100 * s)}%" for kind, s in shares.items() if s >= _LEAST_SHARE]
    rare = f"each in under {_LEAST_SHARE:.0%}" if shares else "none found"
    if not tally.parsed + tally.ambiguous:
        rare = "not known"
    failures = Link(f"{tally.total - (tally.correct or 0):,}", {"category": name, "right": "no"})
    return {
        "category": Link(name, {"category": name}),
        "sentences": f"{tally.total:,}",
        "parsed": f"{tally.parsed:,}",
        "right": "-" if tally.correct is None else f"{tally.correct:,}",
        "failures": None if tally.correct in (None, tally.total) else failures,
        "needs": ", ".join(needs) or rare,
    }


def _derivations(result: Parse, expected: Mapping[int, str], lines: Collection[int]) -> Section:
    """Return the derivations of some lines or, on a page only, of a sample."""

    def card(item: ParsedItem) -> Card:
        facts = [
            f"Term: {item.term}" if item.term else "",
            f"The test file has: {expected[item.line]}" if item.line in expected else "",
            *(f"Needs: {need}" for need in item.needs),
        ]
        heading = f"Line {item.line}, {item.status}: {item.sentence}"
        keywords = [item.category or "", _outcome(item).label]
        return Card(heading, [Tree(result.derivation_nodes(item.line)), Prose(facts)], keywords)

    note = "Beside each phrase are its rule and the first training lines that use it."
    if lines:
        chosen = [item for item in result.items if item.line in lines]
        return Cards("Derivations", chosen, card, note=note, heading="", most=None)
    firsts = {(i.category, i.status, i.correct): i for i in reversed(result.items) if i.term}
    sample = sorted(firsts.values(), key=lambda i: (i.correct is not False, i.line))[:_DERIVATIONS]
    note += " These are the first sentences of each category and outcome; --tree chooses others."
    return Cards("Derivations", sample, card, note=note, most=0)


def _grammar(summary: Summary, most: int) -> Iterator[Section]:
    """Yield the grammar, of which a terminal has `most` rules for each category."""
    headings = {SENTENCE: "Sentences:"}
    for category in summary.categories:
        roles = f" Its phrases fill: {listing(category.roles)}." if category.roles else ""
        labels = listing(category.labels, most=5)
        headings[category.name] = f"Category {category.name}: {labels}.{roles}"

    def card(category: str) -> Card:
        rows = (
            {
                "rule": r.rule,
                "uses": plural(r.uses, "use"),
                "example": f"line {r.lines[0]}: {r.example}",
            }
            for r in summary.rules
            if r.category == category
        )
        return Card(headings[category], [Table("", rows, most=most, header=False)])

    if most:
        yield Cards("Grammar", headings, card, heading="", most=_CATEGORIES_SHOWN, excerpt=True)
    rules = (
        {
            "category": r.category,
            "rule": r.rule,
            "uses": r.uses,
            "line": r.lines[0],
            "example": r.example,
        }
        for r in summary.rules
    )
    yield Table("Rules", rules, most=0)
    categories = (
        {"category": c.name, "its phrases fill": ", ".join(c.roles), "labels": ", ".join(c.labels)}
        for c in summary.categories
    )
    yield Table("Categories of labels", categories, most=0)
    line = ["{role} of {rule}  ({notes})"]
    yield Table("What moves, in training", summary.gaps, _gap, most=most, line=line)
    if most and not summary.gaps:
        yield Prose(["Nothing moves in training."])
    kinds = {
        "Labels that move to an edge": summary.fillers,
        "Labels that may be spoken inside their argument": summary.operators,
        "Labels that may be silent": summary.silent,
        "These markers follow no pattern, and may stand anywhere": summary.free_markers,
    }
    special = ({"kind": kind, "which": ", ".join(names)} for kind, names in kinds.items() if names)
    yield Table(
        "Special labels and markers", special, heading="", most=most, line=["{kind}: {which}."]
    )


def _gap(gap: GapInUse) -> Cells:
    notes = plural(gap.uses, "use") + clauses("controlled" if gap.controlled else "")
    return {"role": gap.role, "rule": gap.rule, "notes": notes}


def figure(result: Parse) -> Figure:
    title = "Which test sentences does the induced grammar parse?"
    notes = ["This is induction, not proof.", unfinished(result.cause)]
    if result.summary is None:
        return Figure("No grammar was learned.", notes[1:])
    if aside := len(result.summary.set_aside):
        notes.append(f"Left out of training: {plural(aside, 'line')}.")
    if not result.items:
        return _rules(result.summary, notes)
    found = ((item.category or "no category", _outcome(item)) for item in result.items)
    whole, categories = count_outcomes([_RIGHT, _WRONG, *_UNSCORED.values()], found)
    bars, cut = by_category(whole, categories, "categories")
    return Figure(title, [*notes, cut], [bars])


def _outcome(item: ParsedItem) -> Fill:
    if item.term is None or item.correct is None:
        return _UNSCORED[item.status]
    return _RIGHT if item.correct else _WRONG


def _rules(summary: Summary, notes: list[str]) -> Figure:
    rules = sorted(summary.rules, key=lambda rule: -rule.uses)[:_BARS]
    bars = [
        Bar(r.rule, [(Cell(DARK), r.uses)], f"{r.uses:,} in category {r.category}") for r in rules
    ]
    notes = [*notes, _RULES_KEY, showing(rules, len(summary.rules), "rules", "the commonest")]
    return Figure("How often does training use each rule?", notes, [Bars(bars)])
