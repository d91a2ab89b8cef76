"""`lexground crosscheck`."""

import argparse
import hashlib
import shlex
from collections.abc import Iterator

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.learners import LEARNER_HELP, protect_learners
from lexground.commands.premises import assuming, ignoring
from lexground.commands.reading import add_corpora
from lexground.formal.corpus import Corpus
from lexground.formats.native import render
from lexground.reports.figure import Figure, Panel
from lexground.reports.palette import ALERT, DARK, LIGHT, MEDIUM, UNDECIDED
from lexground.reports.panels import Bar, Bars, Cell, Grid, counted
from lexground.reports.sections import Prose, Section, Table, Terms, Verdict
from lexground.reports.wording import clauses, clip, plural, showing
from lexground.runtime.errors import InputError
from lexground.runtime.files import write_bytes
from lexground.verification.crosscheck.crosscheck import (
    DEFAULT_PATIENCE,
    SAMPLE_DEFAULTS,
    Crosscheck,
    crosscheck,
)
from lexground.verification.crosscheck.every_text.alphabet import Bounds
from lexground.verification.crosscheck.every_text.decide import EveryText
from lexground.verification.crosscheck.failure import PROPERTIES, STATE, Failure
from lexground.verification.crosscheck.wording import spell_failure

_SIZES = {
    "morphemes": "the most in one text",
    "sememes": "the most in one text",
    "candidates": "the most candidate meanings in one datum",
    "texts": "how many small random texts to try; there is a long one for every 50",
    "data": "the most in one random text",
    "prefixes": "the most of FILE to compare",
    "length": "with --every-text, the most tokens in a sentence",
    "multiplicity": "with --every-text, the most copies of a sememe for each token",
}
_EXITS = {True: Exit.ANSWERED, False: Exit.NO, None: Exit.UNDECIDED}

_SAMPLED = {True: "yes", False: "no", None: "undecided"}
_DECIDED = {False: "refuted", None: "undecided"}
_TRUSTING = ", if its state() leaves nothing out"
_DATA, _MORPHEMES = 16, 16
_TERMS = {
    "text": "Data in the order in which a learner hears them.",
    "⟨a b, {X}⟩": "A datum: the sentence a b, with the meaning {X}.",
    "sound": "Said of a learner that never drops a map that fits.",
    "exact": "Said of a learner that keeps just the maps that fit.",
    "convergent": "Said of a learner that ends with the right answer if the data recur for ever.",
    "order-independent": "Said of a learner whose answer does not depend on the order of the data.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("learner", metavar="LEARNER", help=LEARNER_HELP)
    add_corpora(parser, optional=True, corpus="a text of your own to try first")
    options.add_common(parser, run)
    options.add_prior(parser)
    add(
        "--require",
        nargs="+",
        action="extend",
        choices=PROPERTIES,
        help="what the learner must be to pass (default: exact; convergent if it guesses)",
    )
    add("--all-failures", action="store_true", help="show failures that were not required too")
    add(
        "--every-text",
        action="store_true",
        help="prove or refute for all texts within the bounds, or over the data of FILE",
    )
    add(
        "--trust-state",
        action="store_true",
        help="with --every-text, tell states apart by the learner's state(): quicker, but no proof",
    )
    for name, purpose in _SIZES.items():
        sampled, bound = SAMPLE_DEFAULTS.get(name), getattr(Bounds(), name, None)
        both = f"{sampled}; {bound} with --every-text" if sampled and bound else None
        add(
            f"--{name}",
            type=options.natural if name == "texts" else options.positive,
            metavar="N",
            help=f"{purpose} (default: {both or sampled or bound or 'all'})",
        )
    add(
        "--patience",
        type=float,
        default=DEFAULT_PATIENCE,
        metavar="SECONDS",
        help=f"after this long, one step is a hang (default: {DEFAULT_PATIENCE:g})",
    )
    options.add_output(parser, "where a failing text goes (default: failure-DIGEST.tsv)")
    options.add_views(parser, csv=False)


def run(arguments: argparse.Namespace, corpus: Corpus | None = None) -> Answer:
    (recipe,) = protect_learners(arguments, [arguments.learner])
    passed_on = ("require", "every_text", "trust_state", "scene", "assume", "patience", "timeout")
    with options.progress_bar("cases") as progress:
        result = crosscheck(
            recipe,
            corpus,
            known=options.known(arguments),
            seed=arguments.seed,
            progress=progress,
            **{name: getattr(arguments, name) for name in (*passed_on, *_SIZES)},
        )
    lines, saved = [], None
    if result.passed is False and (result.failures[0].text or result.failures[0].loop):
        failure = result.failures[0]
        try:
            saved = _save(failure, arguments.output)
            replay = _replay(arguments, saved, failure)
            lines = [f"Saved as {saved}. To replay it:", f"  {replay}"]
        except InputError as error:
            # The verdict stands, even in a folder that cannot be written to.
            lines = [f"The text is not saved: {error}"]
    ignored = ignoring(corpus) if corpus is not None else ""
    report = sections(result, all_failures=arguments.all_failures, ignored=ignored)
    return Answer(result, report, _EXITS[result.passed]).adding(Prose(lines), saved=saved)


def _save(failure: Failure, path: str | None) -> str:
    """Write the text. A default name comes from the content, so that it replaces nothing else."""
    second = failure.other if failure.property == STATE else ()
    corpus, suffix = Corpus.from_data(failure.text + failure.loop + second), ".tsv"
    try:
        content = render(corpus, path or suffix)
    except InputError:
        if path:
            raise
        content = render(corpus, suffix := ".jsonl")
    path = path or f"failure-{hashlib.sha256(content).hexdigest()[:8]}{suffix}"
    write_bytes(path, content)
    return path


def _replay(arguments: argparse.Namespace, path: str, failure: Failure) -> str:
    words = ["lexground", "crosscheck", arguments.learner, path]
    # Trying the saved text shows no loop, no second text and no fault of state.
    if arguments.every_text and failure.property not in ("sound", "exact"):
        words += ["--every-text", "--trust-state"] if arguments.trust_state else ["--every-text"]
    words += ["--known", arguments.known] if arguments.known else []
    words += ["--assume", *arguments.assume] if arguments.assume else []
    words += ["--scene"] if arguments.scene else []
    words += ["--seed", str(arguments.seed)] if arguments.seed else []
    if arguments.patience != DEFAULT_PATIENCE:
        words += ["--patience", str(arguments.patience)]
    words += ["--require", *arguments.require] if arguments.require else []
    return shlex.join(words)


def sections(
    result: Crosscheck, *, all_failures: bool = False, ignored: str = ""
) -> Iterator[Section]:
    yield Verdict(f"{_verdict(result).removesuffix('.')}{ignored}.")
    words = {True: _held(result.every_text), **_DECIDED} if result.every_text else _SAMPLED
    rows = ({"property": name, "holds": words[held]} for name, held in result.properties.items())
    yield Table("Properties", rows, heading="", header=False, joined=True)
    excused = [] if all_failures else [name for name in PROPERTIES if name not in result.require]
    distinct: dict[object, Failure] = {}
    for failure in result.failures:
        if failure.property not in excused:
            distinct.setdefault((failure.reason, failure.text), failure)
    yield from (Prose(list(_failure(failure))) for failure in distinct.values())
    notes = list(_explored(result, result.every_text) if result.every_text else _sampled(result))
    if result.guessing and result.require == ("convergent",):
        advice = "" if result.assume else "; if a word names one object, add --assume one-to-one"
        notes.append(f"It guesses, so it need only converge on what each text fixes{advice}.")
    if result.uninformed and not result.guessing:
        notes.append(
            "It was not told the assumptions, since its constructor has no parameter assume."
        )
    if any(failure.property in excused for failure in result.failures):
        notes.append("--all-failures shows a text for each property that is not required.")
    yield Prose(notes)
    yield Terms(_TERMS)


def _held(found: EveryText) -> str:
    return "holds" if found.trusted else "proved"


def _verdict(result: Crosscheck) -> str:
    name, required, given = result.learner, " and ".join(result.require), _given(result)
    trusting = _TRUSTING if result.every_text and result.every_text.trusted else ""
    if result.passed is False:
        return f"{name} fails: it {result.failures[0].verdict()}{given}."
    if result.every_text and result.passed:
        recurring = " whose data all recur for ever" if "convergent" in result.require else ""
        seeded = "" if result.seed is None else f" with seed {result.seed}"
        return (
            f"{_held(result.every_text).capitalize()}: {name} is {required}{seeded} on every "
            f"text{recurring} over {_scope(result)}{given}{trusting}."
        )
    if result.passed:
        tried = "prefix compared, but some were not" if result.skipped else "text tried"
        declined = ", apart from those that it declined" if result.declined else ""
        unfit = (
            f", though no map fits {result.unfit:,} of the file's prefixes" if result.unfit else ""
        )
        return f"{name} passes: it is {required} on every {tried}{declined}{given}{unfit}."
    advice = result.cause.advice if result.cause else ""
    if result.every_text:
        advice = result.every_text.obstacle()
    if result.every_text and (covered := result.every_text.covered):
        return (
            f"Undecided: {name} is {required} on every text of up to "
            f"{plural(covered, 'datum', 'data')} over {_scope(result)}{given}{trusting}, "
            f"but {advice}."
        )
    return f"Undecided: {name} was not tried on everything; {advice}."


def _scope(result: Crosscheck) -> str:
    return str(result.bounds or "the file's data")


def _given(result: Crosscheck) -> str:
    return clauses(
        "on scenes" if result.scene and not (result.bounds and result.passed) else "",
        assuming(result.assume),
        f"given {plural(result.known, 'known entry', 'known entries')}" if result.known else "",
    )


def _failure(failure: Failure) -> Iterator[str]:
    first, *rest = spell_failure(failure)
    yield f"It {failure.verdict()}. {first}"
    yield from (clip(line, 300) for line in rest)
    if failure.replays is False:
        yield "That did not recur in a fresh process. Do instances share state, or use no seed?"
    elif failure.text and failure.text == failure.other:
        yield "The two texts are the same. Do instances share state, or use no seed?"


def _explored(result: Crosscheck, found: EveryText) -> Iterator[str]:
    over = "" if result.passed else f", over {_scope(result)}"
    yield f"Explored {plural(found.states, 'pair')} of a state and a class of maps{over}."
    if found.unseen or (found.growing and not found.trusted):
        yield "If that never matters, give the learner a method state() and add --trust-state."
    elif found.outcome == "undecided":
        yield "Lower the bounds, or see whether its state holds something that grows for ever."


def _sampled(result: Crosscheck) -> Iterator[str]:
    prefixes = plural(result.prefixes, "prefix", "prefixes")
    partial = (
        f", {result.partial:,} of them by bounds and first maps only" if result.partial else ""
    )
    yield f"Compared with the oracle on {prefixes} of {plural(result.texts, 'text')}{partial}."
    if result.skipped:
        skipped = plural(result.skipped, "prefix", "prefixes")
        remedy = (
            "; raise --timeout, or sample them with --prefixes" if result.passed is None else ""
        )
        yield f"Did not compare {skipped} of the file{remedy}."
    if result.unfit:
        yield "Where no map fits, any learner is sound; --ignore leaves out the sememes to blame."
    if result.declined:
        yield f"It declined {plural(result.declined, 'text')} with several candidate meanings."


def figure(result: Crosscheck) -> Figure:
    found = result.every_text
    held = Cell(MEDIUM, "held on the texts tried")
    if found:
        held = Cell(MEDIUM if found.trusted else DARK, _held(found))
    cells = {True: held, False: Cell(ALERT, "fails"), None: Cell(UNDECIDED, "undecided")}
    bars = [
        Bar(name, [(cells[outcome], 1)], "required" if name in result.require else "")
        for name, outcome in result.properties.items()
    ]
    panels: list[Panel] = [Bars(bars)]
    notes = [_verdict(result)]
    if found and not result.passed:
        notes.append(f"The search covers {_scope(result)}{_TRUSTING if found.trusted else ''}.")
    if result.passed is False:
        notes.append(clip(f"On the text that fails, it {result.failures[0].reason}", 240))
    if result.passed is False and (text := result.failures[0].text + result.failures[0].loop):
        morphemes = list(dict.fromkeys(w for datum in text[-_DATA:] for w in datum.sentence))
        panels.append(_text(result.failures[0], morphemes[:_MORPHEMES]))
        notes.append(showing(text[-_DATA:], len(text), "data", "the last"))
        notes.append(showing(morphemes[:_MORPHEMES], len(morphemes), "morphemes"))
    return Figure("Does the learner agree with the oracle?", notes, panels)


def _text(failure: Failure, morphemes: list[str]) -> Grid:
    once, looped = LIGHT.means("heard once"), ALERT.means("repeated for ever")
    data = [*((d, once) for d in failure.text), *((d, looped) for d in failure.loop)][-_DATA:]
    rows = [" | ".join(map(str, datum.meanings)) for datum, _ in data]
    cells = [[counted(fill, datum.bag[w]) for w in morphemes] for datum, fill in data]
    title = "The text that fails: a row is a meaning, with its sentence's morphemes"
    return Grid(rows, morphemes, cells, [once, looped] if failure.loop else [], title)
