"""`lexground compare`."""

import argparse
import textwrap
from collections.abc import Iterator, Mapping
from math import sqrt
from statistics import fmean, pstdev

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.learners import add_learners, grouped, premises, protect_learners, short
from lexground.commands.premises import unfinished
from lexground.commands.sweeping import add_sweeping, sweeping
from lexground.formats.items import read_items
from lexground.reports.cells import Link
from lexground.reports.figure import Figure, label
from lexground.reports.panels import Scatter
from lexground.reports.sections import Cells, Section, Table, Terms, Text, Verdict
from lexground.reports.wording import listing, plural, sentence
from lexground.verification.learning import compare as defaults
from lexground.verification.learning.compare import IDEAL, Agreement, Comparison, compare

_TERMS = {
    "ideal observer": "A learner that takes every map that fits the trials as equally likely.",
    "item": "One test question: a word of a condition, with the share of people who got it right.",
    "r": "Pearson's correlation, over items, of a learner's chance of being right with people's.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add, positive = parser.add_argument, options.positive
    add("items", type=options.Input, metavar="ITEMS", help="a table of people's accuracy by item")
    options.add_common(parser, run, timeout=None)
    add_learners(parser, defaults.DEFAULT_LEARNERS)
    add("--fit", action="store_true", help="fit each learner's parameters to people's accuracy")
    add("--folds", type=positive, metavar="K", help="fit, holding out each of K sets of conditions")
    add(
        "--seeds",
        type=positive,
        default=defaults.DEFAULT_SEEDS,
        metavar="N",
        help="simulated subjects of a random learner in each condition (default: %(default)s)",
    )
    options.add_prior(parser)
    add("--encoding", metavar="NAME", help="such as windows-1252 (default: UTF-8, or the BOM's)")
    options.add_views(parser)
    add_sweeping(parser)
    parser.set_defaults(lowercase=False)


def run(arguments: argparse.Namespace) -> Answer:
    items = read_items(arguments.items, encoding=arguments.encoding)
    # No output may replace a file of trials either.
    arguments.trials = [options.Input(trials.name) for trials in items.trials.values()]
    with sweeping(arguments, "tasks") as sweep:
        result = compare(
            items,
            protect_learners(arguments, arguments.learner or defaults.DEFAULT_LEARNERS),
            fit=arguments.fit,
            folds=arguments.folds,
            seeds=arguments.seeds,
            known=options.known(arguments),
            assume=arguments.assume or defaults.DEFAULT_ASSUMPTIONS,
            timeout=arguments.timeout,
            seed=arguments.seed,
            **sweep,
        )
    exit = Exit.ANSWERED if result.complete else Exit.UNDECIDED
    return Answer(result, sections(result), exit)


def sections(result: Comparison) -> Iterator[Section]:
    ranked = _best_first(result)
    headline, *notes = _verdict(result)
    yield Verdict(headline, notes)
    if not ranked:
        return
    yield Table("Learners", ranked, _learner, heading="", most=None)
    keys = ["Error: the root mean square of a learner's chance of being right minus people's."]
    if any(agreement.folds for agreement in ranked):
        keys.append("The parameters shown were fitted to all conditions; --json has each fold's.")
    yield Text(keys, joined=True)
    names = [agreement.learner for agreement in ranked if agreement.learner != IDEAL]
    yield Table(
        "Accuracy by condition",
        result.conditions,
        lambda c: {
            "condition": Link(c.condition, {"condition": c.condition}),
            "people": _rounded(c.people),
            "ideal": _rounded(c.ideal),
            **{name: _rounded(c.learners.get(name)) for name in names},
        },
        heading="",
        columns=["condition", "people", "ideal", *names[:1]],
    )
    note = "Each figure is a learner's error over the items of one condition."
    yield Table("Error by condition", _errors(result), note=note, most=0)
    folds = (
        {
            "learner": a.learner,
            "held out": ", ".join(f.conditions),
            "parameters": _settings(f.parameters),
        }
        for a in ranked
        for f in a.folds
    )
    yield Table("Parameters of each fold", folds, most=0)
    note = "Each figure is an accuracy. A blank means that the learner has no answer."
    yield Table("Items", _items(result), note=note, most=0)
    yield Terms(_TERMS)


def _verdict(result: Comparison) -> Iterator[str]:
    if result.cause:
        yield f"Undecided after {plural(len(result.learners), 'learner')}: {result.cause.advice}."
    if not result.learners:
        return
    yield _headline(result, _best_first(result)[0])
    spread = pstdev(item.accuracy for item in result.items)
    floor = result.noise_floor
    noise = "" if floor is None else f", and sampling noise alone of {floor:.3f}"
    yield f"Predicting people's mean for every item would give an error of {spread:.3f}{noise}."
    yield from _ideal(result)
    if result.unseen:
        yield f"In a test but not in its trials, so new or misspelt: {listing(result.unseen)}."


def _best_first(result: Comparison) -> list[Agreement]:
    """Return the learners, best first. Those that answer fewer items come last."""
    return sorted(result.learners, key=lambda a: (-a.answered, a.rmse or 0))


def _basis(result: Comparison, agreement: Agreement) -> str:
    # This learner's form and defaults are themselves a fit, which may have been to these items.
    own = agreement.learner.startswith("noisy-observer")
    if not agreement.fitted:
        return "with defaults fitted to XSLmodels's data" if own else "with no parameter fitted"
    if result.folds:
        caveat = ", though its form was chosen on the data of XSLmodels" if own else ""
        return f"on held-out conditions ({result.folds} folds){caveat}"
    return "on the data that it was fitted to"


def _headline(result: Comparison, best: Agreement) -> str:
    if best.rmse is None:
        return "No learner answers any item."
    items = plural(len(result.items), "item")
    items = items if best.answered == len(result.items) else f"{best.answered:,} of {items}"
    subject = f"{best.learner} has"
    if len(result.learners) > 1:
        subject = f"Of {len(result.learners)} learners, {best.learner} is closest to people, with"
    r = "" if best.r is None else f" (r = {best.r:z.2f})"
    error = f"an error of {best.rmse:.3f}{r} over {items}"
    return f"{subject} {error}, {_basis(result, best)}."


def _ideal(result: Comparison) -> Iterator[str]:
    pairs = [
        (p, i.accuracy) for p, i in zip(result.ideal, result.items, strict=True) if p is not None
    ]
    if pairs:
        ideal, people = map(fmean, zip(*pairs, strict=True))
        scores = f"the ideal observer scores {ideal:.2f} where people score {people:.2f}"
        yield sentence(*premises(result.assume), scores)
    unanswered = [means.condition for means in result.conditions if means.ideal is None]
    if unfit := [condition for condition in unanswered if condition not in result.uncounted]:
        where = f"{plural(len(unfit), 'condition')}, where no map fits"
        yield f"The ideal observer has no answer in {where}: {listing(unfit)}."
    if late := result.uncounted:
        maps = f"the maps of {plural(len(late), 'condition')}"
        yield f"The ideal observer could not count {maps} in time: {listing(late)}."


def _learner(agreement: Agreement) -> Cells:
    return {
        "learner": agreement.learner,
        "error": _rounded(agreement.rmse, 3),
        "r": _rounded(agreement.r),
        "items": f"{agreement.answered:,}",
        "parameters": _settings(agreement.parameters),
    }


def _errors(result: Comparison) -> Iterator[Cells]:
    items = result.items
    for condition, places in grouped(range(len(items)), lambda i: items[i].condition).items():
        row: dict[str, object] = {"condition": condition, "items": len(places)}
        for agreement in _best_first(result):
            pairs = ((agreement.predictions[i], items[i].accuracy) for i in places)
            squares = [
                (predicted - found) ** 2 for predicted, found in pairs if predicted is not None
            ]
            row[agreement.learner] = sqrt(fmean(squares)) if squares else None
        yield row


def _items(result: Comparison) -> Iterator[Cells]:
    learners = [agreement for agreement in _best_first(result) if agreement.learner != IDEAL]
    for place, item in enumerate(result.items):
        yield {
            "condition": item.condition,
            "word": item.morpheme,
            "answer": item.sememe,
            "subjects": item.subjects,
            "people": item.accuracy,
            "ideal observer": result.ideal[place],
            **{agreement.learner: agreement.predictions[place] for agreement in learners},
        }


def _rounded(value: float | None, places: int = 2) -> str:
    return "none" if value is None else f"{value:z.{places}f}"


def _settings(values: Mapping[str, object]) -> str:
    """Return the parameters as they are written after a learner's name."""
    given = ((k, v) for k, v in values.items() if v is not None)
    return ",".join(f"{k}={v:.4g}" if isinstance(v, float) else f"{k}={v}" for k, v in given)


def figure(result: Comparison) -> Figure:
    notes = ["A point on the diagonal is predicted exactly.", unfinished(result.cause)]
    panels = [_scatter(result, agreement) for agreement in _best_first(result)]
    return Figure(
        "Which learner is closest to people?", notes, panels, 2 if len(panels) == 4 else 3
    )


def _scatter(result: Comparison, agreement: Agreement) -> Scatter:
    items = zip(agreement.predictions, (item.accuracy for item in result.items), strict=True)
    means = ((c.learners[agreement.learner], c.people) for c in result.conditions)
    points = {
        name: [(x, y) for x, y in pairs if x is not None]
        for name, pairs in (("item", items), ("mean of a condition", means))
    }
    part = f", {agreement.answered:,} items" if agreement.answered < len(result.items) else ""
    title = [
        label(short(agreement.learner), 36) + part,
        f"error {_rounded(agreement.rmse, 3)}, r {_rounded(agreement.r)}",
        *textwrap.wrap(_basis(result, agreement), 42),
    ]
    return Scatter("\n".join(title), "predicted accuracy", "people's accuracy", points)
