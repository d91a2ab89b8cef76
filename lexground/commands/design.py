"""`lexground design`."""

import argparse
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse import triu

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.learners import protect_learners
from lexground.commands.premises import ALIGNMENT, granted, reason, unfinished
from lexground.commands.reading import add_corpora
from lexground.formal.corpus import Corpus
from lexground.formats.native import write
from lexground.formats.text import read_text
from lexground.formats.trial_lists import files_of, is_trial_list, write_trials
from lexground.reports.figure import Figure
from lexground.reports.palette import ALERT, DARK, LIGHT
from lexground.reports.panels import Grid, counted
from lexground.reports.sections import Cells, Prose, Section, Table, Verdict
from lexground.reports.wording import clip, listing, percent, plural, showing, span
from lexground.runtime.errors import InputError
from lexground.verification.designs.chosen import Design
from lexground.verification.designs.defeat import Defeat
from lexground.verification.designs.design import design

_COUNTS = {
    "morphemes": "how many morphemes there are",
    "length": "how many different morphemes each sentence has",
    "trials": "how many sentences there are (default: the fewest)",
    "meet": "let no two morphemes share more than N sentences",
}
_EXTRAS = {
    "spacing": "put at least N trials between two showings of a morpheme",
    "distractors": "show in each trial N more objects, whose words are not spoken",
}
_FLAGS_FROM_NOTHING = {
    "balanced": "demand that all morphemes be equally frequent",
    "meanings": "also write meanings, giving each morpheme its own sememe",
}
_FLAGS_FROM_A_FILE = {
    "repair": "add sentences until every morpheme is determined",
    "pool": "go by the sentences alone, though the file has meanings",
    "next": "choose the one sentence of the pool that is most worth annotating",
    "smallest": "search until a subset of a corpus is proved smallest",
}
_FOR_A_LAB = {
    "subjects": "give N subjects each an order, and a pairing of words with objects",
    "test": "add a test trial for each word, with N objects to choose from",
}
_PASSED_ON = (*_COUNTS, *_EXTRAS, *_FLAGS_FROM_NOTHING, *_FLAGS_FROM_A_FILE, *_FOR_A_LAB)

_TRIALS, _WORDS = 48, 36
_USUAL_POWER = 0.8


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpora(
        parser,
        optional=True,
        corpus="a design to repair, a pool of sentences to choose from, or a corpus to cut down",
        annotated="what is annotated already, when choosing from a pool",
    )
    options.add_common(parser, run)
    options.add_prior(parser)
    options.add_output(
        parser,
        "write the sentences; or a trial list, for PsychoPy (.csv) or jsPsych (.json), "
        "which {subject} and {phase} in the name split into several",
    )
    options.add_views(parser)
    titles = "from nothing", "from a file", "for a lab, from nothing or with --repair"
    nothing, file, lab = map(parser.add_argument_group, titles)
    for group, counts in ((nothing, _COUNTS), (lab, _FOR_A_LAB)):
        for name, purpose in counts.items():
            group.add_argument(f"--{name}", type=options.positive, metavar="N", help=purpose)
    nothing.add_argument(
        "--frequencies",
        type=options.positive,
        nargs="+",
        default=(),
        metavar="N",
        help="split the morphemes into equal groups that occur so often",
    )
    for name, purpose in _EXTRAS.items():
        nothing.add_argument(
            f"--{name}", type=options.natural, default=0, metavar="N", help=purpose
        )
    for name in ("words", "objects"):
        purpose = f"your own names for the {name}, or one file that lists them"
        nothing.add_argument(f"--{name}", nargs="+", default=(), metavar="NAME", help=purpose)
    nothing.add_argument(
        "--separate",
        nargs=2,
        default=(),
        metavar=("A", "B"),
        help="seek trials and a test on which learner B, refitted, cannot mimic A; give the power",
    )
    nothing.add_argument(
        "--defeat", metavar="LEARNER", help="demand a set on which logic succeeds and this fails"
    )
    for group, flags in ((nothing, _FLAGS_FROM_NOTHING), (file, _FLAGS_FROM_A_FILE)):
        for name, purpose in flags.items():
            group.add_argument(f"--{name}", action="store_true", help=purpose)


def run(
    arguments: argparse.Namespace, corpus: Corpus | None = None, annotated: Corpus | None = None
) -> Answer:
    names = (*_PASSED_ON, "frequencies", "scene", "assume", "timeout", "seed")
    settings = {name: getattr(arguments, name) for name in names}
    output = arguments.output
    lists = output and is_trial_list(output) and (corpus is None or arguments.repair)
    if lists:
        settings["subjects"] = arguments.subjects or 1
    elif output and ("{subject}" in output or "{phase}" in output):
        raise InputError(f"only a trial list is split up; end {output} in .csv or .json")
    for name in ("words", "objects"):
        settings[name] = _names(arguments, name)
    if arguments.defeat:
        (settings["defeat"],) = protect_learners(arguments, [arguments.defeat])
    if arguments.separate:
        settings["separate"] = protect_learners(arguments, arguments.separate)
    result = design(corpus, annotated, known=options.known(arguments), **settings)
    written = []
    if lists:
        written = _write_lists(arguments, result)
    elif output and result.corpus:
        write(output, result.corpus)
        written = [output]
    report = sections(result, corpus, annotated is not None, arguments.defeat)
    answer = Answer(result, report, Exit.UNDECIDED if result.undecided else Exit.ANSWERED)
    return (
        answer.adding(Prose([_delivery(result, output, written, bool(lists))]))
        if output
        else answer
    )


def _names(arguments: argparse.Namespace, option: str) -> list[str]:
    """Return the names that an option lists. A design needs several, so just one is a file."""
    names: list[str] = getattr(arguments, option)
    if len(names) != 1:
        return names
    setattr(arguments, option, options.Input(names[0]))
    options.check_paths(arguments)
    return [line for _, line in read_text(names[0], arguments.encoding).numbered()]


def _write_lists(arguments: argparse.Namespace, result: Design) -> list[str]:
    files = files_of(arguments.output, result.subjects)
    for path in files:
        options.check_paths(
            argparse.Namespace(**vars(arguments) | {"output": options.Output(path)})
        )
    for path, trials in files.items():
        write_trials(path, trials)
    return list(files)


def sections(
    result: Design, source: Corpus | None, annotated: bool, learner: str | None
) -> Iterator[Section]:
    """Yield what was chosen and what is proved of it, and then the sentences."""
    headline, *notes = _verdict(result, source, annotated, learner)
    yield Verdict(headline, notes)
    yield from _power(result)
    rows: Iterable[Cells]
    if source is None or result.use == "repair":
        chosen = result.sentences if source is None else result.added
        rows = ({"number": n, "sentence": text} for n, text in enumerate(chosen, 1))
        line = "{sentence}"
    else:
        pairs = zip(result.lines, result.sentences, strict=True)
        rows, line = ({"line": n, "sentence": text} for n, text in pairs), "line {line}: {sentence}"
    title = "Sentences to add" if result.use == "repair" else "Sentences"
    yield Table(title, rows, heading="", most=30, line=[line])


def _verdict(
    result: Design, source: Corpus | None, annotated: bool, learner: str | None
) -> Iterator[str]:
    premises = granted(result.assume, result.known, _coverage(result))
    if not result.corpus:
        if result.undecided:
            sought = (
                f"design that defeats {learner}" if learner else "design that meets the demands"
            )
            found = f" whether there is a {sought}" if source is None else ""
            yield f"Undecided{found}: {reason(result.undecided, result.cause)}."
        else:
            yield f"Nothing to annotate{premises}: what is known determines the whole pool."
        return
    if result.power:
        yield _separation(result)
    elif result.separate:
        yield f"Undecided whether this design tells {' from '.join(result.separate)}."
    if source is None:
        yield from _scratch(result, result.corpus, premises)
    elif result.use == "repair":
        yield from _repair(result, source, premises)
    elif result.use == "next":
        yield from _next(result, premises)
    else:
        yield from _subset(result, source, annotated, premises)
    yield from _subjects(result)
    if result.searched is False:
        yield "The time ran out before the search ended; a longer --timeout may find more power."
    if result.defeat:
        yield _defeat(result.defeat, learner)
    if result.undecided:
        yield f"Left undecided: {reason(result.undecided, result.cause)}."


def _delivery(result: Design, output: str, written: list[str], lists: bool) -> str:
    """Return the line that says what `--output` wrote."""
    if not written:
        return f"{output} was not written."
    line = f"Wrote {listing(written, most=3)}."
    if result.subjects and not lists:
        line += " It holds only the first subject's study trials; a .csv or .json file holds all."
    if result.corpus and result.corpus.scene and not lists:
        line += " Read it with --scene."
    return line


def _coverage(result: Design) -> str:
    share = percent(result.covered)
    return f"on the sememes covered ({share} of sememe tokens)" if result.ignored_sememes else ""


def _scratch(result: Design, corpus: Corpus, premises: str) -> Iterator[str]:
    frequencies = np.bincount(corpus.A.indices)
    least, most = int(frequencies.min()), int(frequencies.max())
    meetings = int(triu(corpus.A.T @ corpus.A, 1).data.max(initial=0))
    proof = "; proved smallest" if result.smallest else ""
    if result.assume:
        size = f"{plural(result.size, 'trial')} that teaches {plural(len(frequencies), 'word')}"
        yield f"A design of {size}{premises}{proof}."
    else:
        size = f"{plural(result.size, 'sentence')} for {plural(len(frequencies), 'morpheme')}"
        yield f"An identifiable set of {size}{premises}{proof}."
    noun, unit = ("word", "trial") if result.assume else ("morpheme", "sentence")
    yield (
        f"Each {noun} occurs {span(least, most)} {'times' if most > 1 else 'time'}, "
        f"and no two share more than {plural(meetings, unit)}."
    )


def _repair(result: Design, source: Corpus, premises: str) -> Iterator[str]:
    taught = result.taught_at is not None and result.assume
    goal = "teaches every word" if taught else "is identifiable"
    if result.assume and not source.has_meanings and taught:
        goal += ", if each names its own object"
    added = plural(len(result.added), "added sentence")
    if result.undecided and result.taught_at is None:
        doubt = f"Undecided whether the design, with {added}, determines every morpheme{premises}."
        yield doubt + _guess(result)
    elif not result.added:
        yield f"Nothing to add: the design {goal}{premises}."
    else:
        proof = "no fewer can do that" if result.smallest else "fewer may do"
        yield f"With {added}, the design {goal}{premises}; {proof}.{_guess(result)}"
    if result.guessed and not result.by_position:
        yield "To choose another, list each line's objects in the order of its words."


def _guess(result: Design) -> str:
    if result.by_position:
        return " The pairing is taken from position: each line's nth word names its nth object."
    return " The meanings are a guess, among several maps that fit." if result.guessed else ""


def _separation(result: Design) -> str:
    (truth, rival), asked = result.separate, len(result.subjects)
    enough = (size for size, power in result.power.items() if power >= _USUAL_POWER)
    size = asked if asked > 1 and asked in result.power else next(enough, max(result.power))
    return (
        f"With {size:,} subjects who learn as {truth} does, this design tells it from a refitted "
        f"{rival} by AIC in {percent(result.power[size])} of simulated experiments; compare names "
        f"it the winner in {percent(result.winner_power[size])}."
    )


def _power(result: Design) -> Iterator[Section]:
    if not result.power:
        return
    columns = {
        "power": result.power,
        "of an ordinary design": result.ordinary_power,
        "named the winner": result.winner_power,
    }
    rows = [
        {"subjects": size, **{name: percent(p[size]) for name, p in columns.items() if p}}
        for size in result.power
    ]
    yield Table("Power", rows, heading="", most=None)
    key = [
        "Power: how often its AIC is lower by more than 6.",
        "A winner must also lead steadily from subject to subject, and beat compare's baselines.",
    ]
    yield Prose(key, joined=True)


def _subjects(result: Design) -> Iterator[str]:
    trials = [subject.taught_at for subject in result.subjects]
    if len(trials) > 1 and result.separate:
        yield (
            f"All {len(trials):,} subjects have this order, each with other words and objects in "
            f"its places, and logic fixes every word after trial {max(trials):,}."
        )
    elif len(trials) > 1:
        yield (
            f"Each of {len(trials):,} subjects has an order and a pairing, and logic fixes every "
            f"word after trial {span(min(trials), max(trials))}."
        )
    elif result.taught_at:
        yield f"Logic fixes every word after trial {result.taught_at:,}."
    if result.subjects and (test := result.subjects[0].test):
        yield f"Then come {plural(len(test), 'test trial')} of {len(test[0].objects)} choices."


def _defeat(defeat: Defeat, learner: str | None) -> str:
    opening = f"If each morpheme means its own sememe, {learner} misses"
    if defeat.runs == 1:
        return f"{opening} {listing(defeat.rates)}."
    each = listing([f"{w} in {rate:.0%}" for w, rate in defeat.rates.items()], most=3)
    failed = f"{round(defeat.rate * defeat.runs)} of {defeat.runs} seeds ({defeat.rate:.0%})"
    return f"{opening} some morpheme under {failed}{': ' if each else ''}{each}."


def _next(result: Design, premises: str) -> Iterator[str]:
    yield f"Annotate line {result.lines[0]} next{premises}."
    if result.determines:
        others = plural(len(result.determines), "other line")
        yield f"Its meaning determines that of {others}: {listing(result.determines)}."
    else:
        yield "No line would determine another yet; this one has the commonest open morphemes."


def _subset(result: Design, source: Corpus, annotated: bool, premises: str) -> Iterator[str]:
    if result.smallest:
        proof = "proved smallest"
    elif result.irreducible:
        proof = "none can be spared, but a smaller subset may exist"
    else:
        proof = "some may still be spared"
    if result.use == "pool":
        claim = (
            f"{', with the annotated ones,' if annotated else ''} determine all that the pool does"
        )
    else:
        claim = f" {'leaves' if result.size == 1 else 'leave'} the same maps as the whole corpus"
    if source.aligned:
        claim += f", given {ALIGNMENT}"
    yield f"{result.size:,} of {plural(len(source), source.noun)}{claim}{premises}; {proof}."
    if result.ignored_sememes:
        yield clip(f"Set aside as ignored or in conflict: {listing(result.ignored_sememes)}.")


def figure(result: Design) -> Figure:
    corpus, from_a_file = result.corpus, result.use in ("pool", "next", "corpus")
    unit, noun = (
        ("trial", "word") if result.assume and not from_a_file else ("sentence", "morpheme")
    )
    notes = [unfinished(result.cause)]
    if not corpus:
        return Figure("No sentence was chosen.", notes)
    # A repair's new sentences come last, and must not be what is cut.
    old = len(corpus) - len(result.added)
    start = max(0, min(old, len(corpus) - _TRIALS)) if result.added else 0
    chosen = range(start, min(len(corpus), start + _TRIALS))
    bags = [corpus.sentences.bag(index) for index in chosen]
    seen = list(dict.fromkeys(w for bag in bags for w in bag))
    new = {w for index, bag in zip(chosen, bags, strict=True) if index >= old for w in bag}
    kept = set(sorted(seen, key=lambda w: w not in new)[:_WORDS])
    words = [w for w in corpus.morphemes if w in kept]
    if result.use == "scratch":
        words.sort(key=lambda w: (len(w), w))

    present, added = DARK.means(f"in the {unit}"), ALERT.means(f"in an added {unit}")
    later = LIGHT.means(f"after logic has fixed every {noun}")
    taught = result.taught_at or len(corpus)
    fills = [added if i >= old else later if i >= taught else present for i in chosen]
    cells = [[counted(fill, bag[w]) for fill, bag in zip(fills, bags, strict=True)] for w in words]
    columns = [str(result.lines[i] if from_a_file else i + 1) for i in chosen]
    if result.taught_at:
        premises = granted(result.assume, result.known)
        notes.append(f"Logic fixes every {noun} after {unit} {result.taught_at:,}{premises}.")
    if result.guessed:
        notes.append("The added meanings are a guess: they follow one of several maps that fit.")
    if len(result.subjects) > 1:
        notes.append(f"This is the order of the first of {len(result.subjects):,} subjects.")
    notes += [
        showing(chosen, len(corpus), f"{unit}s", "only" if start else "the first"),
        showing(words, len(corpus.morphemes), f"{noun}s", "only"),
    ]
    grid = Grid(words, columns, cells, [present, added, later], "line" if from_a_file else unit)
    return Figure(f"Which {noun}s does each {unit} have?", notes, [grid])
