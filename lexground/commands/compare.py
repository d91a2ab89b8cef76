"""`lexground compare`."""

import argparse
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, pstdev

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.learners import add_learners, premises, protect_learners, short
from lexground.commands.premises import unfinished
from lexground.commands.sweeping import add_sweeping, sweeping
from lexground.formats.items import read_items
from lexground.reports.cells import Link
from lexground.reports.figure import Figure, label
from lexground.reports.panels import Scatter
from lexground.reports.sections import Cells, Prose, Section, Table, Terms, Verdict
from lexground.reports.wording import listing, percent, plural, sentence
from lexground.verification.learning import compare as defaults
from lexground.verification.learning.compare import IDEAL, compare
from lexground.verification.learning.comparison import Agreement, Comparison, ConditionMeans

_TERMS = {
    "ideal observer": "A learner that takes every map that fits the trials as equally likely.",
    "item": "One test question: a word of a condition, with the share of people who got it right.",
    "r": "Pearson's correlation, over items, of a learner's chance of being right with people's.",
    "baseline": "A prediction with no theory of learning: people's mean, or a regression on an "
    "item's chance level, set size and frequency.",
    "interval": "Where the error would lie in 95% of such studies, from leaving out each "
    "participant or condition in turn.",
    "lapse": "The rate at which people guess, whatever they have learned.",
    "log L": "The log-likelihood: the logarithm of the chance of all of people's answers.",
    "AIC": "Twice the number of fitted parameters minus twice log L, on all the data; less is "
    "better. BIC charges more for each parameter.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add, positive = parser.add_argument, options.positive
    purpose = "a table of people's accuracies or responses, or what jsPsych or PsychoPy saved"
    add("items", type=options.Input, nargs="+", metavar="ITEMS", help=purpose)
    options.add_common(parser, run, timeout=None)
    add_learners(parser, defaults.DEFAULT_LEARNERS)
    add("--fit", action="store_true", help="fit each learner's parameters to what people did")
    add("--folds", type=positive, metavar="K", help="fit, holding out each of K sets of conditions")
    add("--test", type=options.Input, nargs="+", metavar="ITEMS", help="fit, and score on these")
    purpose = "fit, and let each learner stand in for people N times, to see what can be told apart"
    add("--recover", type=positive, default=0, metavar="N", help=purpose)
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
    items = read_items(*arguments.items, encoding=arguments.encoding)
    test = read_items(*arguments.test, encoding=arguments.encoding) if arguments.test else None
    # No output may replace a file of trials either.
    files = {trials.name for table in (items, test) if table for trials in table.trials.values()}
    named = {*arguments.items, *(arguments.test or ())}
    arguments.trials = list(map(options.Input, sorted(files - named)))
    with sweeping(arguments, "tasks") as sweep:
        result = compare(
            items,
            protect_learners(arguments, arguments.learner or defaults.DEFAULT_LEARNERS),
            fit=arguments.fit,
            folds=arguments.folds,
            test=test,
            recover=arguments.recover,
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
    yield _scores(result)
    yield Prose(list(_key(result)), joined=True)
    yield Table(
        "Parameters",
        _parameters(result),
        most=None,
        line=["{learner}: {parameters}", " (for {group})", "; {remarks}"],
    )
    yield from _recovery(result)
    names = [agreement.learner for agreement in ranked if agreement.learner != IDEAL]
    cells = ["condition", *_distinctions(result)]
    yield Table(
        "Accuracy by condition",
        result.conditions,
        lambda c: {
            **_cell(c),
            "people": _rounded(c.people),
            "ideal": _rounded(c.ideal),
            **{name: _rounded(c.learners.get(name)) for name in names},
        },
        heading="",
        columns=[*cells, "people", "ideal", *names[:1]],
    )
    yield Table(
        "Error by condition",
        result.conditions,
        lambda c: {**_cell(c), "items": c.items, **{a.learner: c.rmse[a.learner] for a in ranked}},
        note="Each figure is a learner's error over the items of one condition.",
        most=0,
    )
    folds = (
        {
            "learner": a.learner,
            "group": f.group,
            "held out": ", ".join(f.conditions),
            "parameters": _settings(f.parameters),
        }
        for a in ranked
        for f in a.folds
    )
    yield Table("Parameters of each fold", folds, most=0)
    note = "Each figure is an accuracy. A blank means that the learner has no answer."
    yield Table("Items", _items(result), note=note, most=0)
    yield Prose(result.notes)
    yield Terms(_TERMS)


def _verdict(result: Comparison) -> Iterator[str]:
    if result.cause:
        yield f"Undecided after {plural(len(result.learners), 'learner')}: {result.cause.advice}."
    if not result.learners:
        return
    if result.verdict != "undecided":
        yield _headline(result)
    alone = len(result.tied) == 1 < len(result.learners)
    if alone and result.fit and result.verdict in ("baseline", "tie"):
        yield f"{result.tied[0]} does clearly lead every other learner."
    mean, regression = (_rounded(baseline.rmse, 3) for baseline in result.baselines)
    floor = result.noise_floor
    noise = "" if floor is None else f"; sampling noise alone would give {floor:.3f}"
    yield f"People's mean has an error of {mean}, and the regression {regression}{noise}."
    if result.test:
        own = pstdev(item.accuracy for item in result.items)
        yield f"Those baselines were fitted to ITEMS; the test's own mean would give {own:.3f}."
    yield from _ideal(result)
    if result.unseen:
        yield f"In a test but not in its trials, so new or misspelt: {listing(result.unseen)}."
    if result.in_both:
        yield f"The fit saw the same trials as these tested conditions: {listing(result.in_both)}."


def _best_first(result: Comparison) -> list[Agreement]:
    return sorted(result.learners, key=lambda agreement: result.ranking.index(agreement.learner))


def _basis(result: Comparison, agreements: Sequence[Agreement]) -> str:
    # This learner's form and defaults are themselves a fit, which may have been to these items.
    own = any(agreement.learner.startswith("noisy-observer") for agreement in agreements)
    if not result.fit:
        return "with no parameter fitted" + (" but noisy-observer's, to XSLmodels" if own else "")
    if not (result.folds or result.test):
        return "on the fitted data"
    basis = (
        f"on held-out conditions ({result.folds} folds)" if result.folds else "on the test table"
    )
    return f"{basis}, though noisy-observer was shaped on XSLmodels's data" if own else basis


def _headline(result: Comparison) -> str:
    best, *others = _best_first(result)
    if best.rmse is None:
        return "No learner answers any item."
    items = plural(len(result.items), "item")
    items = items if best.answered == len(result.items) else f"{best.answered:,} of {items}"
    error = f"an error of {best.rmse:.3f}"
    if best.interval:
        error += f" ({_between(best.interval)})"
    error, basis = f"{error} over {items}", _basis(result, [best])
    if result.verdict == "winner":
        beaten = "both baselines"
        if others:
            beaten = (
                f"{others[0].learner if len(others) == 1 else 'every other learner'} and {beaten}"
            )
        if result.resampled == "items":
            beaten += " for this one participant" if result.responses else " in this one condition"
        return f"{best.learner} beats {beaten}, with {error}, {basis}."
    if result.verdict == "tie":
        tied = _basis(result, [a for a in result.learners if a.learner in result.tied])
        if len(result.tied) > 1:
            return f"A tie between {listing(result.tied)}, {tied}; the first has {error}."
        return f"A tie: {best.learner} comes first with {error}, but not clear of the baselines."
    if result.verdict == "baseline":
        first = best.learner + (", the best," if others else "")
        ahead = all(best.rmse < (baseline.rmse or 0) for baseline in result.baselines)
        margin = " by more than chance" if ahead else ""
        return f"No learner beats the baseline{margin}, {basis}: {first} has {error}."
    if others:
        return "No winner is named among learners at their unfitted defaults; add --fit."
    return f"{best.learner} has {error}, {basis}."


def _scores(result: Comparison) -> Table[Agreement]:
    def row(agreement: Agreement) -> Cells:
        baseline = any(agreement is each for each in result.baselines)
        beats = "yes" if agreement.learner in result.above_baselines else "no"
        return {
            "learner": f"({agreement.learner})" if baseline else agreement.learner,
            "error": _rounded(agreement.rmse, 3),
            "interval": _between(agreement.interval) if agreement.interval else "none",
            "r": _rounded(agreement.r),
            "items": f"{agreement.answered:,}",
            "log L": _rounded(agreement.log_likelihood, 1),
            "AIC": _rounded(agreement.aic, 1),
            "BIC": _rounded(agreement.bic, 1),
            "beats baselines": "" if baseline else beats,
        }

    columns = ["learner", "error", "interval", "r"]
    if any(agreement.answered < len(result.items) for agreement in result.learners):
        columns.append("items")
    if result.responses:
        columns += ["log L", "AIC", "BIC"]
    rows, columns = [*_best_first(result), *result.baselines], [*columns, "beats baselines"]
    return Table("Learners", rows, row, heading="", most=None, columns=columns)


def _key(result: Comparison) -> Iterator[str]:
    yield "Error: the root mean square of a learner's chance of being right minus people's."
    units = plural(result.units, result.resampled.removesuffix("s"))
    if result.folds and result.responses:
        units += ", and their participants"
    score = "log-likelihood" if result.by_likelihood else "error"
    if result.fit and not (result.folds or result.test):
        score += ", with a charge for each parameter"
    yield f"The 95% intervals and the verdict come from resampling {units}; ranked by {score}."
    if result.folds or result.test:
        figures = "AIC, BIC and the parameters" if result.responses else "The parameters"
        yield f"{figures} are from the fit to all of ITEMS."
    if result.responses and any(a.log_likelihood is None for a in result.learners):
        yield "A learner that rules out a response, or has no answer, has no likelihood."


def _parameters(result: Comparison) -> Iterator[Cells]:
    for a in _best_first(result):
        remarks = []
        if a.at_limit:
            remarks.append(f"at the end of its range: {listing(a.at_limit)}")
        if a.undetermined:
            remarks.append(f"not determined by the data: {listing(a.undetermined)}")
        if a.skipped:
            remarks.append(f"skipped {plural(a.skipped, 'point')} at which it fails")
        for group, own in a.groups.items() or [("", {})]:
            if settings := _settings({**a.parameters, **own}):
                said = {"parameters": settings, "remarks": "; ".join(remarks)}
                yield {"learner": a.learner, "group": group, **said}


def _recovery(result: Comparison) -> Iterator[Section]:
    if not result.recovery:
        return
    runs = result.recovery[0].runs
    title = f"How often each learner came first, in {runs:,} tables simulated from each"
    rows: list[Cells] = [
        {
            "simulated": recovery.learner,
            **{name: percent(share) for name, share in recovery.best.items()},
            "named the winner": percent(recovery.winner[recovery.learner]),
        }
        for recovery in result.recovery
    ]
    yield Table(title, rows, most=None)
    rows = [
        {
            "learner": recovery.learner,
            "parameter": p.parameter if p.group is None else f"{p.parameter} ({p.group})",
            "simulated": f"{p.value:.3g}",
            "95% of estimates": f"{p.interval[0]:.3g} to {p.interval[1]:.3g}",
            "recovered": {True: "yes", False: "no", None: "too few simulations"}[p.recovered],
        }
        for recovery in result.recovery
        for p in recovery.parameters
    ]
    yield Table("Whether their parameters came back", rows, most=None)


def _distinctions(result: Comparison) -> list[str]:
    """Return the columns that tell apart the rows of one condition."""
    columns = ("group", "after")
    return [c for c in columns if any(getattr(m, c) is not None for m in result.conditions)]


def _cell(means: ConditionMeans) -> Cells:
    link = Link(means.condition, {"condition": means.condition})
    return {"condition": link, "group": means.group, "after": means.after}


def _ideal(result: Comparison) -> Iterator[str]:
    pairs = [
        (p, i.accuracy) for p, i in zip(result.ideal, result.items, strict=True) if p is not None
    ]
    if pairs:
        ideal, people = map(fmean, zip(*pairs, strict=True))
        scores = f"the ideal observer scores {ideal:.2f} where people score {people:.2f}"
        yield sentence(*premises(result.assume), scores)
    unanswered = dict.fromkeys(m.condition for m in result.conditions if m.ideal is None)
    if unfit := [condition for condition in unanswered if condition not in result.uncounted]:
        where = f"{plural(len(unfit), 'condition')}, where no map fits"
        yield f"The ideal observer has no answer in {where}: {listing(unfit)}."
    if late := result.uncounted:
        maps = f"the maps of {plural(len(late), 'condition')}"
        yield f"The ideal observer could not count {maps} in time: {listing(late)}."


def _items(result: Comparison) -> Iterator[Cells]:
    learners = [agreement for agreement in _best_first(result) if agreement.learner != IDEAL]
    for place, item in enumerate(result.items):
        yield {
            "condition": item.condition,
            "group": item.group,
            "after": item.after,
            "word": item.morpheme,
            "answer": item.sememe,
            "subjects": item.subjects,
            "people": item.accuracy,
            "ideal observer": result.ideal[place],
            **{agreement.learner: agreement.predictions[place] for agreement in learners},
        }


def _rounded(value: float | None, places: int = 2) -> str:
    return "none" if value is None else f"{value:z.{places}f}"


def _between(interval: tuple[float, float]) -> str:
    return f"{interval[0]:.3f} to {interval[1]:.3f}"


def _settings(values: Mapping[str, object]) -> str:
    """Return the parameters as they are written after a learner's name."""
    given = ((k, v) for k, v in values.items() if v is not None)
    return ",".join(f"{k}={v:.4g}" if isinstance(v, float) else f"{k}={v}" for k, v in given)


def figure(result: Comparison) -> Figure:
    notes = ["A point on the diagonal is predicted exactly.", unfinished(result.cause)]
    panels = [_scatter(result, agreement) for agreement in _best_first(result)]
    if result.verdict != "undecided":
        headline = _headline(result)
        for agreement in result.learners:
            headline = headline.replace(agreement.learner, short(agreement.learner))
        notes.insert(0, headline)
    title = "How close is each learner to people?"
    return Figure(title, notes, panels, 2 if len(panels) == 4 else 3)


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
        *textwrap.wrap(_basis(result, [agreement]), 42),
    ]
    return Scatter("\n".join(title), "predicted accuracy", "people's accuracy", points)
