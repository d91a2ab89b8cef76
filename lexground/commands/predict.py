"""`lexground predict`."""

import argparse
from collections.abc import Iterator
from functools import partial

import numpy as np

from lexground.commands import glossing, options
from lexground.commands.answer import Answer, Exit
from lexground.commands.certificate import add_certificate, write_certificate
from lexground.commands.glossary import PARTIAL
from lexground.commands.glossing import out_of
from lexground.commands.premises import given, holds, left_out, only, premises, unfinished
from lexground.commands.quoting import quote
from lexground.commands.reading import add_corpora
from lexground.commands.slack import (
    SLACK_TERMS,
    add_slack,
    failed_lines,
    margin_of,
    refuse_certificate,
    slack_notes,
    try_slack,
    within,
)
from lexground.formal.corpus import Corpus
from lexground.formal.multiset import EMPTY, Multiset, written
from lexground.formats.filling import write_glossed
from lexground.reports.cells import Keywords, Link, Quote
from lexground.reports.figure import Figure
from lexground.reports.palette import ABSENT, ALERT, ASIDE, DARK, LIGHT, MEDIUM, UNDECIDED, Fill
from lexground.reports.panels import by_category, count_outcomes
from lexground.reports.sections import Card, Cards, Cells, Prose, Section, Table, Terms, Verdict
from lexground.reports.wording import listing, percent, plural
from lexground.runtime.arrays import Mask
from lexground.runtime.errors import InputError
from lexground.verification.items import (
    AMBIGUOUS,
    DETERMINED,
    MarginItem,
    Mismatch,
    PredictedItem,
    ScoredItems,
    written_guess,
)
from lexground.verification.predict import predict
from lexground.verification.prediction import Prediction
from lexground.verification.slack.predict import SlackPrediction

_SHOWN = 5
_THE_REST = {
    "ambiguous": "ambiguous",
    "unseen": "with an unseen morpheme",
    "uncovered": "with no covered sememe",
    "undecided": "undecided",
}
_FILLS = {
    "ambiguous": LIGHT.means("ambiguous"),
    "unseen": ABSENT.means("unseen morpheme"),
    "uncovered": ASIDE.means("no covered sememe"),
    "undecided": UNDECIDED,
}
_TERMS = {
    "determined": "Said of a test sentence that has the same meaning in every map that fits.",
    "ambiguous": "Said of a test sentence to which two maps that fit give different meanings.",
    "unseen": "Said of a morpheme that training lacks.",
}
_UNDER_SLACK = {
    "determined": "Said of a test sentence whose margin exceeds the slack.",
    "ambiguous": "Said of a test sentence that has a rival meaning within the slack.",
}
_BAGS = "A meaning here is a bag of sememes: predicting it is not parsing."


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpora(parser, train="sentences with their meanings", test="the sentences to predict")
    options.add_common(parser, run, unread=["seed"])
    add_slack(parser)
    options.add_prior(parser)
    parser.add_argument(
        "--fit", action="store_true", help="add a best guess where the exact answer is silent"
    )
    options.add_output(parser, "with --fit, write interlinear TEST with guesses in its gaps")
    options.add_views(parser)
    add_certificate(parser)


def run(arguments: argparse.Namespace, train: Corpus, test: Corpus) -> Answer:
    if arguments.output and not (
        arguments.fit and train.aligned and test.records and not train.scene
    ):
        raise InputError(
            "--output fills in the glosses of interlinear text, so it needs --fit, two interlinear "
            "files and a --unit other than line; for a table of the answers, use --csv"
        )
    refuse_certificate(arguments)
    result = predict(
        train,
        test,
        slack=arguments.slack,
        known=options.known(arguments),
        assume=arguments.assume,
        fit=arguments.fit,
        timeout=arguments.timeout,
    )
    if isinstance(result, SlackPrediction):
        exit = Exit.ANSWERED if result.complete else Exit.UNDECIDED
        return Answer(result, _with_slack(result, train), exit)
    # With no sememe covered, nothing that was asked has been decided.
    exit = Exit.UNDECIDED if result.cause or result.factored.vacuous else Exit.ANSWERED
    answer = Answer(result, sections(result), exit)
    if arguments.output:
        write_glossed(arguments.output, test, result.glossed)
        answer = answer.adding(Prose([f"Wrote {arguments.output}, with missing glosses guessed."]))
    return write_certificate(arguments, answer, train, test)


def sections(result: Prediction) -> Iterator[Section]:
    found = result.factored
    headline, *notes = *_verdict(result), *_guess_scores(result), *premises(found), *left_out(found)
    guesses = result.glossary is not None or result.verdicts.guessed.any()
    if guesses and result.assume and not found.corpus.scene:
        headline += " The guesses may break what is assumed."
    if result.cause:
        notes.append(f"Some sentences are undecided: {result.cause.advice}.")
    yield Verdict(headline, [*notes, try_slack(found), _BAGS])
    yield from _outcomes(result, found.corpus)
    if result.glossary is None:
        yield _some(result, "Guesses", result.verdicts.guessed, "{guess, not proved}")
    else:
        yield from glossing.sections(result)
    yield _every_item(result)
    yield Table("Sememes not covered", ({"sememe": z} for z in result.ignored_sememes), most=0)
    yield Terms(_TERMS | PARTIAL if result.ignored_sememes else _TERMS)


def _with_slack(result: SlackPrediction, train: Corpus) -> Iterator[Section]:
    notes = [*_scores(result, ""), *slack_notes(result), _BAGS]
    yield Verdict(_how_many(result, f" {within(result)}"), notes)
    yield from _outcomes(result, train)
    yield _every_item(result)
    yield failed_lines(result, train)
    yield Terms({**_TERMS, **SLACK_TERMS, **_UNDER_SLACK})


def _every_item(result: ScoredItems) -> Table[int]:
    return Table("Test sentences", range(len(result.items)), partial(_item, result), most=0)


def _outcomes(result: ScoredItems, train: Corpus) -> Iterator[Section]:
    items = result.verdicts
    if len(result.categories) > 1:
        row = partial(_category, result)
        yield Table("Categories", result.categories, row, heading="", most=30)
    yield Table(
        "Morphemes that training lacks",
        _unseen(result).items(),
        lambda pair: {"morpheme": pair[0], "in": plural(pair[1], "sentence")},
        line=["{morpheme} ({in})"],
    )
    scope = ", on the sememes covered" if items.aside else ""
    title, card = (
        f"Determined, but not as the test file says{scope}",
        partial(_mismatch, result, train),
    )
    yield Cards(title, result.mismatches, card, most=_SHOWN, layout="nested")
    yield _some(result, "Determined", (items.status == DETERMINED) & ~items.glossed, "{meaning}")
    yield _some(result, "Ambiguous", items.status == AMBIGUOUS, "{meaning}")


def _verdict(result: Prediction) -> Iterator[str]:
    found, tally = result.factored, result.tally
    if result.glossary is not None:
        yield from glossing.verdict(result)
    scope = only(found, result.covered) + given(found)
    if tally.uncovered and not (tally.determined or tally.ambiguous or tally.scored):
        share = f"{percent(result.covered)} of sememe tokens are covered"
        beyond = " beyond guesses" if result.verdicts.guessed.any() else ""
        none = "no test sentence is known to have a covered sememe"
        yield f"Nothing is claimed{beyond}: {none} ({share})."
    else:
        yield _how_many(result, scope)
    yield from _scores(result, only(found, result.covered))
    meant = result.test.records or result.asked.has_meanings
    if meant and (unglossed := int((~result.verdicts.glossed).sum())):
        yield f"Not scored: {plural(unglossed, 'sentence')} that the test file leaves unglossed."


def _how_many(result: ScoredItems, scope: str) -> str:
    tally, empty = result.tally, sum(item.meaning == EMPTY for item in result.items)
    blank = f" ({empty:,} of them as meaning nothing)" if empty else ""
    return f"Determined: {out_of(tally.determined, tally.total)} test sentences{blank}{scope}."


def _scores(result: ScoredItems, scope: str) -> Iterator[str]:
    tally, refuted = (
        result.tally,
        sum(item.status == "uncovered" and item.correct is False for item in result.items),
    )
    if tally.correct is not None and tally.scored:
        which = "determined" if tally.scored == tally.determined else "determined and glossed"
        # A scene allows any part of itself, even the empty one, so to lie within it is weak.
        right = "Within their scenes" if result.test.scene else "Right"
        if refuted:
            which = f"scored, of which {refuted:,} should have a sememe that training rules out"
        yield f"{right}: {out_of(tally.correct, tally.scored)} {which}{scope}."
    if rest := [f"{n:,} {words}" for key, words in _THE_REST.items() if (n := getattr(tally, key))]:
        yield f"{'The rest' if tally.determined else 'Test sentences'}: {', '.join(rest)}."


def _guess_scores(result: Prediction) -> Iterator[str]:
    if (score := result.guess_score) and not result.gloss_score:
        yield (
            f"With guesses, which prove nothing: F = {score.f:.3f}; {score.matched:,} sememe "
            f"tokens match, of {score.guessed:,} guessed and {score.expected:,} expected."
        )


def _category(result: ScoredItems, name: str) -> Cells:
    """Return the number of a category's sentences with each outcome."""
    counts = result.categories[name]
    row: dict[str, object] = {
        "category": Link(name, {"category": name}),
        "sentences": counts.total,
        "determined": counts.determined,
    }
    if result.tally.scored:
        row["within their scenes" if result.test.scene else "right"] = counts.correct or 0
    for outcome in _THE_REST:
        if getattr(result.tally, outcome):
            found = {"category": name, "outcome": outcome}
            row[outcome] = Link(str(getattr(counts, outcome)), found)
    return row


def _unseen(result: ScoredItems) -> dict[str, int]:
    """Return how many test sentences have each morpheme that training lacks, commonest first."""
    test, unseen = result.test, result.verdicts.unseen
    if not unseen:
        return {}
    counts = zip(test.morphemes, np.bincount(test.A.indices).tolist(), strict=True)
    return dict(sorted((pair for pair in counts if pair[0] in unseen), key=lambda pair: -pair[1]))


def _difference(train: Corpus, mismatch: Mismatch) -> str:
    missing, extra = mismatch.missing, mismatch.extra
    if not missing:
        return f"the test file lacks {extra}."
    text = f"the test file has {missing} " + (f"in place of {extra}" if extra else "as well")
    new = [z for z in missing if z not in train.meanings.index]
    return f"{text}, and training never has {listing(new)}." if new else f"{text}."


def _mismatch(result: ScoredItems, train: Corpus, mismatch: Mismatch) -> Card:
    def bag(meaning: Multiset | None, marked: Multiset) -> Quote:
        return Quote(str(meaning or EMPTY)[1:-1].split(", "), marked, ", ", ("{", "}"))

    def row(index: int) -> Cells:
        item = result.items[index]
        return {
            "line": item.line,
            "sentence": quote(result.test.sentences, index),
            "predicted": bag(item.meaning, mismatch.extra),
            "expected": bag(item.expected, mismatch.missing),
        }

    line = "line {line}: {sentence}", "\n  predicted {predicted}", "\n  expected  {expected}"
    heading = f"{plural(len(mismatch.items), 'sentence')}: {_difference(train, mismatch)}"
    return Card(heading, [Table("", mismatch.items[:2], row, line=line)])


def _item(result: ScoredItems, index: int) -> Cells:
    item, partly = result.items[index], bool(result.verdicts.aside)
    meanings = item.alternatives if item.meaning is None else [item.meaning]
    return {
        "line": item.line,
        "category": item.category,
        "sentence": result.test.sentences.spelt(index),
        "outcome": item.status,
        "new morphemes": ", ".join(item.unseen),
        "meaning": " or ".join(written(meaning, partly) for meaning in meanings) or "?",
        "within its scene" if result.test.scene else "right": item.correct,
        "expected": item.expected,
        "margin": margin_of(item.margin_bounds, item.slack)
        if isinstance(item, MarginItem)
        else None,
        "guess, not proved": None if item.guess is None or item.glosses else written_guess(item),
        "": Keywords([_fill(result, item).label]),
    }


def _some(result: ScoredItems, title: str, chosen: Mask, answer: str) -> Table[int]:
    line = "line {line}: {sentence}", f"  ->  {answer}"
    indices = np.flatnonzero(chosen).tolist()
    return Table(title, indices, partial(_item, result), most=_SHOWN, line=line, excerpt=True)


def _determined(result: ScoredItems) -> dict[bool | None, Fill]:
    """Return the fill of a determined sentence, by whether it is right."""
    if not result.tally.scored:
        return {None: DARK.means("determined")}
    return {
        True: DARK.means(f"determined, {'within its scene' if result.test.scene else 'right'}"),
        False: ALERT.means("determined, not as the test file says"),
        None: MEDIUM.means("determined, not scored"),
    }


def _fill(result: ScoredItems, item: PredictedItem) -> Fill:
    if item.status == "determined" or item.correct is False:
        return _determined(result)[item.correct]
    return _FILLS[item.status]


def figure(result: Prediction | SlackPrediction) -> Figure:
    whole, categories = count_outcomes(
        [*_determined(result).values(), *_FILLS.values()],
        ((item.category or "", _fill(result, item)) for item in result.items),
    )
    bars, cut = by_category(whole, categories, "categories")
    if isinstance(result, SlackPrediction):
        scope = holds(within(result))
    else:
        scope = holds(only(result.factored, result.covered) + given(result.factored))
    notes = ["A meaning here is a bag of sememes.", scope, unfinished(result.cause), cut]
    return Figure("Which test meanings does training determine?", notes, [bars])
