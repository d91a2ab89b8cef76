"""`lexground predict`."""

import argparse
from collections.abc import Iterator
from functools import partial

import numpy as np

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.certificate import add_certificate, write_certificate
from lexground.commands.glossary import PARTIAL
from lexground.commands.premises import given, holds, left_out, only, premises, unfinished
from lexground.commands.quoting import quote
from lexground.commands.reading import add_corpora
from lexground.formal.corpus import Corpus
from lexground.formal.multiset import EMPTY, Multiset, written
from lexground.formats.filling import write_glossed
from lexground.reports.cells import Glossed, Keywords, Link, Quote
from lexground.reports.figure import Figure
from lexground.reports.palette import ABSENT, ALERT, ASIDE, DARK, LIGHT, MEDIUM, UNDECIDED, Fill
from lexground.reports.panels import by_category
from lexground.reports.sections import Card, Cards, Cells, Section, Table, Terms, Text, Verdict
from lexground.reports.wording import listing, percent, plural
from lexground.runtime.arrays import Mask
from lexground.runtime.errors import InputError
from lexground.verification.items import AMBIGUOUS, DETERMINED, Mismatch, Tally, written_guess
from lexground.verification.predict import Prediction, predict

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


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpora(parser, train="sentences with their meanings", test="the sentences to predict")
    options.add_common(parser, run, unread=["seed"])
    options.add_prior(parser)
    parser.add_argument(
        "--fit", action="store_true", help="add a best guess where the exact answer is silent"
    )
    options.add_output(parser, "with --fit, write interlinear TEST with guesses in its gaps")
    options.add_views(parser)
    add_certificate(parser)


def run(arguments: argparse.Namespace, train: Corpus, test: Corpus) -> Answer:
    if arguments.output and not (arguments.fit and train.aligned and test.records):
        raise InputError(
            "--output fills in the glosses of interlinear text, so it needs --fit, two interlinear "
            "files and a --unit other than line; for a table of the answers, use --csv"
        )
    result = predict(
        train,
        test,
        known=options.known(arguments),
        assume=arguments.assume,
        fit=arguments.fit,
        timeout=arguments.timeout,
    )
    # With no sememe covered, nothing that was asked has been decided.
    exit = Exit.UNDECIDED if result.cause or result.factored.vacuous else Exit.ANSWERED
    answer = Answer(result, sections(result), exit)
    if arguments.output:
        write_glossed(arguments.output, test, result.glossary or {})
        answer = answer.adding(Text([f"Wrote {arguments.output}, with missing glosses guessed."]))
    return write_certificate(arguments, answer, train, test)


def sections(result: Prediction) -> Iterator[Section]:
    found, items = result.factored, result.items
    headline, *notes = *_verdict(result), *_guess_scores(result), *premises(found), *left_out(found)
    if result.cause:
        notes.append(f"Some sentences are undecided: {result.cause.advice}.")
    notes.append("A meaning here is a bag of sememes: predicting it is not parsing.")
    yield Verdict(headline, notes)
    if len(result.categories) > 1:
        row = partial(_category, result)
        yield Table("Categories", result.categories, row, heading="", most=30)
    yield Table(
        "Morphemes that training lacks",
        _unseen(result).items(),
        lambda pair: {"morpheme": pair[0], "in": plural(pair[1], "sentence")},
        line=["{morpheme} ({in})"],
    )
    scope = ", on the sememes covered" if result.ignored_sememes else ""
    title = f"Determined, but not as the test file says{scope}"
    yield Cards(title, result.mismatches, partial(_mismatch, result), most=_SHOWN, layout="nested")
    yield _some(result, "Determined", (items.status == DETERMINED) & ~items.glossed, "{meaning}")
    yield _some(result, "Ambiguous", items.status == AMBIGUOUS, "{meaning}")
    if result.glossary is None:
        yield _some(result, "Guesses", items.guessed, "{guess, not proved}")
    else:
        yield _glosses(result)
    yield Table("Test sentences", range(len(items)), partial(_item, result), most=0)
    yield Table("Sememes not covered", ({"sememe": z} for z in result.ignored_sememes), most=0)
    yield Terms(_TERMS | PARTIAL if result.ignored_sememes else _TERMS)


def _tokens_guessed(result: Prediction) -> str:
    tokens, glossary = result.test.A.sum(axis=0).tolist(), result.glossary or {}
    guessed = sum(n for w, n in zip(result.test.morphemes, tokens, strict=True) if w in glossary)
    return f"Guessed, not proved: a gloss for {_out_of(guessed, sum(tokens))} test tokens."


def _verdict(result: Prediction) -> Iterator[str]:
    found, tally = result.factored, result.tally
    if result.glossary is not None:
        yield _tokens_guessed(result)
    scope = only(found, result.covered) + given(found)
    if tally.uncovered and not (tally.determined or tally.ambiguous):
        share = f"{percent(result.covered)} of sememe tokens are covered"
        beyond = " beyond guesses" if result.items.guessed.any() else ""
        none = "no test sentence is known to have a covered sememe"
        yield f"Nothing is claimed{beyond}: {none} ({share})."
    else:
        items = result.items
        sizes = np.diff(items.meanings.starts)[items.status == DETERMINED]
        empty = int(np.count_nonzero(sizes == 0))
        blank = f", {empty:,} of them as meaning nothing" if empty else ""
        yield f"Determined: {_out_of(tally.determined, tally.total)} test sentences{blank}{scope}."
    if tally.correct is not None and tally.scored:
        which = "determined" if tally.scored == tally.determined else "determined and glossed"
        # A scene allows any part of itself, even the empty one, so to lie within it is weak.
        right = "Within their scenes" if result.test.scene else "Right"
        share = _out_of(tally.correct, tally.scored)
        yield f"{right}: {share} {which}{only(found, result.covered)}."
    if rest := [f"{n:,} {words}" for key, words in _THE_REST.items() if (n := getattr(tally, key))]:
        yield f"{'The rest' if tally.determined else 'Test sentences'}: {', '.join(rest)}."
    meant = result.test.records or result.asked.has_meanings
    if meant and (unglossed := int((~result.items.glossed).sum())):
        yield f"Not scored: {plural(unglossed, 'sentence')} that the test file leaves unglossed."


def _guess_scores(result: Prediction) -> Iterator[str]:
    if glosses := result.gloss_score:
        right = _out_of(glosses.right, glosses.tokens)
        yield f"Guessed glosses, which prove nothing: right for {right} glossed tokens."
    elif score := result.guess_score:
        yield (
            f"With guesses, which prove nothing: F = {score.f:.3f}; {score.matched:,} sememe "
            f"tokens match, of {score.guessed:,} guessed and {score.expected:,} expected."
        )


def _out_of(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({percent(part / max(whole, 1))})"


def _category(result: Prediction, name: str) -> Cells:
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


def _unseen(result: Prediction) -> dict[str, int]:
    """Return how many test sentences have each morpheme that training lacks, commonest first."""
    test, unseen = result.test, result.items.unseen
    if not unseen:
        return {}
    counts = zip(test.morphemes, np.bincount(test.A.indices).tolist(), strict=True)
    return dict(sorted((pair for pair in counts if pair[0] in unseen), key=lambda pair: -pair[1]))


def _difference(result: Prediction, mismatch: Mismatch) -> str:
    missing, extra = mismatch.missing, mismatch.extra
    if not missing:
        return f"the test file lacks {extra}."
    text = f"the test file has {missing} " + (f"in place of {extra}" if extra else "as well")
    new = [z for z in missing if z not in result.factored.corpus.meanings.index]
    return f"{text}, and training never has {listing(new)}." if new else f"{text}."


def _mismatch(result: Prediction, mismatch: Mismatch) -> Card:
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
    heading = f"{plural(len(mismatch.items), 'sentence')}: {_difference(result, mismatch)}"
    return Card(heading, [Table("", mismatch.items[:2], row, line=line)])


def _item(result: Prediction, index: int) -> Cells:
    item, partly = result.items[index], bool(result.ignored_sememes)
    meanings = item.alternatives if item.meaning is None else [item.meaning]
    fill = _FILLS.get(item.status) or _determined(result)[item.correct]
    return {
        "line": item.line,
        "category": item.category,
        "sentence": result.test.sentences.spelt(index),
        "outcome": item.status,
        "new morphemes": ", ".join(item.unseen),
        "meaning": " or ".join(written(meaning, partly) for meaning in meanings) or "?",
        "within its scene" if result.test.scene else "right": item.correct,
        "expected": item.expected,
        "guess, not proved": None if item.guess is None or item.glosses else written_guess(item),
        "": Keywords([fill.label]),
    }


def _some(result: Prediction, title: str, chosen: Mask, answer: str) -> Table[int]:
    line = "line {line}: {sentence}", f"  ->  {answer}"
    indices = np.flatnonzero(chosen).tolist()
    return Table(title, indices, partial(_item, result), most=_SHOWN, line=line, excerpt=True)


def _glosses(result: Prediction) -> Table[int]:
    """Return the sentences with each token above its guess, those without glosses first."""

    def row(index: int) -> Cells:
        item, tokens = result.items[index], result.test.sentences.tokens(index)
        words = [[(w, gloss or "?")] for w, gloss in zip(tokens, item.glosses or (), strict=False)]
        return {"line": item.line, "sentence": Glossed(words, lambda _, gloss: gloss == "?")}

    key = "Guesses: each token's commonest gloss in training, or ? if it has none."
    indices = np.argsort(result.items.glossed, kind="stable").tolist()
    line = "line {line}:", "{sentence}"
    return Table("Guessed glosses", indices, row, note=key, heading=key, most=_SHOWN, line=line)


def _determined(result: Prediction) -> dict[bool | None, Fill]:
    """Return the fill of a determined sentence, by whether it is right."""
    if not result.tally.scored:
        return {None: DARK.means("determined")}
    return {
        True: DARK.means(f"determined, {'within its scene' if result.test.scene else 'right'}"),
        False: ALERT.means("determined, not as the test file says"),
        None: MEDIUM.means("determined, not scored"),
    }


def figure(result: Prediction) -> Figure:
    def counts(tally: Tally) -> dict[Fill, int]:
        right = tally.correct or 0
        scores = {True: right, False: tally.scored - right, None: tally.determined - tally.scored}
        determined = {fill: scores[correct] for correct, fill in _determined(result).items()}
        return determined | {fill: getattr(tally, outcome) for outcome, fill in _FILLS.items()}

    categories = {name: counts(tally) for name, tally in result.categories.items()}
    bars, cut = by_category(counts(result.tally), categories, "categories")
    scope = holds(only(result.factored, result.covered) + given(result.factored))
    notes = ["A meaning here is a bag of sememes.", scope, unfinished(result.cause), cut]
    return Figure("Which test meanings does training determine?", notes, [bars])
