"""`lexground learn`."""

import argparse
from collections.abc import Iterator, Sequence
from statistics import fmean

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.learners import (
    add_learners,
    grouped,
    premises,
    protect_learners,
    short,
    untold,
)
from lexground.commands.premises import ALIGNMENT, holds, unfinished
from lexground.commands.reading import add_corpora
from lexground.commands.sweeping import add_sweeping, sweeping
from lexground.formal.corpus import Corpus
from lexground.reports.figure import Figure
from lexground.reports.palette import ASIDE, LIGHT
from lexground.reports.panels import Bars, Curves, tally
from lexground.reports.sections import Card, Cards, Cells, Prose, Section, Table, Terms, Verdict
from lexground.reports.wording import clauses, clip, listing, percent, plural, sentence
from lexground.verification.crosscheck.wording import spell_datum, spell_entry
from lexground.verification.learning.learn import (
    DEFAULT_LEARNERS,
    DEFAULT_PREFIXES,
    Learning,
    learn,
)
from lexground.verification.learning.runs import Run, TraceStep

_BOUNDS_SHOWN = 12
_GOLD = {"precision": "precision", "recall": "recall", "f": "F"}
_CURVES = {"datum": "data heard", "entailed": "fixed by logic", "right": "right", "wrong": "wrong"}
_KEYS = {
    "lucky": "Lucky: right, but not entailed. Missed: entailed, but not yet learned.",
    "meaningless": "Meaningless: rightly taken to mean nothing, which is not counted as learned.",
    "best F": "Best F: of all pairs above the threshold of strength that suits this gold best. "
    "A conjecture made by another rule can beat it.",
}
_TERMS = {
    "fixed by logic, or entailed": "Having one meaning in every map that fits the data so far.",
    "learned": "Entailed, and given that meaning by the learner.",
    "conjecture": "The meanings that a learner commits to.",
    "F": "The harmonic mean of precision and recall, against the gold lexicon.",
    "Lex": "The maps that a learner still holds possible.",
}
_TITLE = "How much does each learner know after each datum?"


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpora(parser, corpus="sentences with their meanings, in the order to be heard")
    options.add_common(parser, run, timeout=None)
    add_learners(parser, DEFAULT_LEARNERS)
    add, positive = parser.add_argument, options.positive
    add("--orders", type=positive, default=1, metavar="N", help="the file's, and N - 1 shuffles")
    add("--seeds", type=positive, default=1, metavar="N", help="runs of each random learner")
    add("--gold", type=options.Input, metavar="LEXICON", help="the true meanings, to score against")
    add(
        "--sememes",
        choices=("additive", "all"),
        default="all",
        help="additive keeps from the learners the sememes that no map fits (default: all)",
    )
    add(
        "--prefixes",
        type=positive,
        default=DEFAULT_PREFIXES,
        metavar="N",
        help="score, and trace, at most N prefixes (default: %(default)s)",
    )
    add("--no-ceiling", action="store_true", help="skip the search for the oracle's ceiling")
    add("--trace", action="store_true", help="show Lex after each datum")
    options.add_prior(parser)
    options.add_views(parser)
    add_sweeping(parser)


def run(arguments: argparse.Namespace, corpus: Corpus) -> Answer:
    with sweeping(arguments, "steps") as sweep:
        result = learn(
            corpus,
            protect_learners(arguments, arguments.learner or DEFAULT_LEARNERS),
            orders=arguments.orders,
            seeds=arguments.seeds,
            gold=options.lexicon(arguments, arguments.gold),
            known=options.known(arguments),
            assume=arguments.assume,
            sememes=arguments.sememes,
            prefixes=arguments.prefixes,
            ceiling=not arguments.no_ceiling,
            trace=arguments.trace,
            timeout=arguments.timeout,
            seed=arguments.seed,
            **sweep,
        )
    exit = Exit.ANSWERED if result.complete else Exit.UNDECIDED
    return Answer(result, sections(result, corpus), exit)


def sections(result: Learning, corpus: Corpus) -> Iterator[Section]:
    headline, *notes = *_verdict(result, corpus), *_caveats(result, corpus)
    yield Verdict(headline, notes)
    learners = grouped(result.runs, lambda run: run.learner)
    firsts = [runs[0] for runs in learners.values()]
    if result.runs and result.scored:
        scores = [_scores(result, runs) for runs in learners.values()]
        yield Table("Scores at the end", scores, heading="", most=None)
        yield Prose([key for column, key in _KEYS.items() if column in scores[0]], joined=True)
        yield Table("Each morpheme, in each learner's first run", _fates(result, firsts), most=0)
        yield Table("Learning curves", _points(result), most=0)
    elif result.runs:
        yield Prose(list(_unscored(result)))
    guessed = dict.fromkeys(w for run in firsts for w, meaning in run.conjecture.items() if meaning)
    yield Table(
        "Conjectures, in the first run",
        guessed,
        lambda w: {"morpheme": w} | {run.learner: run.conjecture.get(w) or "" for run in firsts},
        note="A blank is a morpheme to which the learner gives no sememe.",
        most=0,
    )
    for run in result.runs:
        if run.trace:
            yield from _trace(run, result.data)
    yield Terms(_TERMS)


def _verdict(result: Learning, corpus: Corpus) -> Iterator[str]:
    if result.cause:
        yield f"Undecided: a ceiling or some runs are missing, because {result.cause.advice}."
    share = f"on the sememes covered ({percent(result.covered)} of sememe tokens)"
    parts = [
        f"given {ALIGNMENT}" if corpus.aligned else "",
        *premises(result.assume, result.known),
        share if 0 < result.covered < 1 else "",
        _ceiling(result),
    ]
    if result.runs and not result.scored:
        yield f"Nothing to score against: {', '.join(filter(None, parts))}."
    elif result.runs or not result.cause:
        yield sentence(*parts)


def _ceiling(result: Learning) -> str:
    ceilings = [ceiling for ceiling in result.ceilings if ceiling is not None]
    if result.non_additive and not result.covered:
        return "no map fits the data, so logic sets no ceiling"
    if not ceilings:
        return f"runs of {plural(result.data, 'datum', 'data')} were made with no ceiling"
    blank = set(result.meaningless)
    lengths = [[at for w, at in ceiling.items() if w not in blank] for ceiling in ceilings]
    line = f"logic fixes {len(lengths[0]):,} of {plural(result.morphemes, 'morpheme')}"
    if lengths[0]:
        first, *others = map(max, lengths)
        line += f", the last at datum {first:,} of {result.data:,}"
        line += f" ({min(others):,} to {max(others):,} when shuffled)" if others else ""
    if blank:
        line += f", not counting {len(blank):,} that can only mean nothing"
    return line


def _caveats(result: Learning, corpus: Corpus) -> Iterator[str]:
    if result.non_additive:
        count = plural(len(result.non_additive), "sememe")
        yield f"No map fits {count}: {listing(result.non_additive)}."
        if result.withheld:
            yield "The learners did not see them, because of --sememes additive."
        elif corpus.scene:
            yield "The learners saw them."
        else:
            yield (
                "The learners saw them. Add --scene if they are distractors, "
                "or --sememes additive to withhold them."
            )
    if result.disputed:
        count = plural(len(result.disputed), "morpheme")
        yield f"The corpus rules out the gold meaning of {count}: {listing(result.disputed)}."
    if result.unheard:
        count = plural(len(result.unheard), "morpheme")
        yield f"The corpus lacks {count} of the gold lexicon: {listing(result.unheard)}."
    yield untold(result.untold)
    for learner, runs in grouped(result.runs, lambda run: run.learner).items():
        if emptied := sum(run.empty for run in runs):
            yield f"{learner} ruled out every map in {emptied} of {plural(len(runs), 'run')}."
        if any(score.missed != 0 for run in runs if not run.tight for score in run.curve):
            yield f"{learner} ran out of effort on some prefixes, where its curve may be too low."


def _scores(result: Learning, runs: Sequence[Run]) -> Cells:
    """Return one learner's mean scores after the last datum."""
    ends = [run.curve[-1] for run in result.runs]
    blank = ["meaningless"] if any(end.meaningless for end in ends) else []
    split = all(end.entailed is not None for end in ends)
    row: dict[str, object] = {"learner": runs[0].learner, "runs": len(runs)}
    for name in *(["learned", "lucky", *blank, "missed"] if split else ["right", *blank]), "wrong":
        counts = [getattr(run.curve[-1], name) for run in runs]
        row[name] = f"{fmean(counts):,.1f}" if len(set(counts)) > 1 else f"{counts[0]:,}"
    if ends[0].f is not None:
        for name, heading in _GOLD.items():
            row[heading] = f"{fmean(getattr(run.curve[-1], name) for run in runs):.2f}"
    if any(len(run.thresholds) > 1 for run in result.runs):
        best = (max((t.f for t in run.thresholds), default=0) for run in runs)
        row["best F"] = f"{fmean(best):.2f}"
    return row


def _fates(result: Learning, runs: Sequence[Run]) -> Iterator[Cells]:
    ceiling, blank = next(iter(result.ceilings), None), set(result.meaningless)
    for w in runs[0].verdicts:
        at = "" if ceiling is None else str(ceiling.get(w, "never"))
        yield {
            "morpheme": w,
            "fixed by logic at datum": f"{at}, as meaning nothing" if at and w in blank else at,
            **{run.learner: run.verdicts[w] for run in runs},
        }


def _points(result: Learning) -> Iterator[Cells]:
    for run in result.runs:
        for score in run.curve:
            figures = {heading: getattr(score, key) for key, heading in (_CURVES | _GOLD).items()}
            yield {
                "learner": run.learner,
                "shuffle": run.order or None,
                "seed": run.seed,
                **figures,
            }


def _unscored(result: Learning) -> Iterator[str]:
    """Say what the learners conjecture, where nothing says whether they are right."""
    for learner, runs in grouped(result.runs, lambda run: run.learner).items():
        guesses = [f"{w} -> {meaning}" for w, meaning in runs[0].conjecture.items() if meaning]
        first = ", in its first run," if len(runs) > 1 else ""
        said = f"{listing(guesses, most=4)}" if guesses else "no meaning"
        yield clip(f"  {learner}{first} conjectures {said}")
    remedy = "" if result.assume or result.non_additive else ", or let --assume fix them"
    yield f"No morpheme's true meaning is known. Give the meanings with --gold{remedy}."


def _trace(run: Run, data: int) -> Iterator[Section]:
    order = f"shuffle {run.order}" if run.order else "in order"
    name = run.learner + clauses(order, "" if run.seed is None else f"seed {run.seed}")
    yield Cards(f"Trace of {name}", run.trace, _step, heading=f"{name}:", most=None, layout="flat")
    if rest := data - len(run.trace):
        yield Prose([f"… and {rest:,} more (--prefixes {data} shows them all)"], joined=True)


def _step(step: TraceStep) -> Card:
    """Return a datum with Lex after it: its maps, or else the bounds that changed."""
    if step.maps is None:
        lex = [f"{w} -> {spell_entry(e)}" for w, e in step.changed.items()] or ["no bound changes"]
    else:
        lex = [str(mu or "no opinion") for mu in step.maps] or ["Lex is empty"]
    most = None if step.maps else _BOUNDS_SHOWN
    table = Table("", ({"Lex": entry} for entry in lex), most=most, line=["{Lex}"])
    return Card(f"line {step.datum.line}: {spell_datum(step.datum)}", [table])


def figure(result: Learning) -> Figure:
    notes = [holds(clauses(*premises(result.assume, result.known))), unfinished(result.cause)]
    if not result.runs:
        return Figure(_TITLE, notes)
    if not result.scored:
        return _conjectures(result, notes)
    if result.non_additive:
        notes.append(f"Logic speaks of only {percent(result.covered)} of sememe tokens.")
    learners = grouped(result.runs, lambda run: run.learner)
    if len(learners) < len(result.runs):
        notes.append("A curve is the mean of a learner's runs, and their range is shaded.")
    measures = {"right": "morphemes right", "wrong": "morphemes wrong"}
    if result.runs[0].curve[-1].f is not None:
        measures["f"] = "F against the gold lexicon"
    by_order = {run.order: [score.entailed for score in run.curve] for run in result.runs}
    entailed = [counts for counts in by_order.values() if None not in counts]
    panels = [
        Curves(
            title,
            "data heard",
            [score.datum for score in result.runs[0].curve],
            {
                short(learner): [[getattr(score, measure) for score in run.curve] for run in runs]
                for learner, runs in learners.items()
            },
            {"fixed by logic": entailed} if entailed and measure == "right" else {},
        )
        for measure, title in measures.items()
    ]
    return Figure(_TITLE, notes, panels, across=len(panels))


def _conjectures(result: Learning, notes: list[str]) -> Figure:
    some, none = LIGHT.means("given a meaning, not checked"), ASIDE.means("given none")
    bars = []
    for learner, (run, *_) in grouped(result.runs, lambda run: run.learner).items():
        guessed = sum(map(bool, run.conjecture.values()))
        bars.append(tally(short(learner), {some: guessed, none: result.morphemes - guessed}))
    notes = ["Nothing to score against: no true meaning is known. These are first runs.", *notes]
    title = "For how many morphemes does each learner conjecture a meaning?"
    return Figure(title, notes, [Bars(bars, [some, none])])
