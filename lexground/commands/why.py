"""`lexground why`."""

import argparse
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.glossary import PARTIAL
from lexground.commands.premises import given, left_out, only, premises
from lexground.commands.quoting import quoted
from lexground.commands.reading import add_corpora
from lexground.commands.slack import (
    SLACK_TERMS,
    add_slack,
    margin_of,
    slack_notes,
    try_slack,
    within,
)
from lexground.formal.corpus import Corpus
from lexground.formal.multiset import written
from lexground.reports.figure import Figure
from lexground.reports.palette import ASIDE, BLANK, DARK, LIGHT
from lexground.reports.panels import Bar, Bars, Cell, Grid, counted
from lexground.reports.sections import Prose, Section, Table, Terms, Verdict
from lexground.reports.wording import clip, listing, percent, plural, showing
from lexground.verification.coverage import Companions, partial_morphemes, unanswered
from lexground.verification.slack.why import SlackExplanation
from lexground.verification.why import Explanation, why

_ROWS, _COLUMNS = 25, 22


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpora(parser, corpus="sentences with their meanings")
    parser.add_argument("morpheme", metavar="MORPHEME", help="the morpheme to explain")
    # A suffix such as -ler is then a value, as a negative number is, and not an unknown option.
    parser._negative_number_matcher = re.compile("-[^-]")
    parser.add_argument(
        "--not",
        dest="not_",
        nargs="*",
        metavar="SEMEME",
        help="explain why it does not have this meaning; no sememe gives the empty meaning",
    )
    options.add_common(parser, run, unread=["seed"])
    add_slack(parser)
    options.add_prior(parser)
    options.add_views(parser, csv=False)


def run(arguments: argparse.Namespace, corpus: Corpus) -> Answer:
    result = why(
        corpus,
        arguments.morpheme,
        not_=None if arguments.not_ is None else _meaning(" ".join(arguments.not_), corpus),
        slack=arguments.slack,
        known=options.known(arguments),
        assume=arguments.assume,
        timeout=arguments.timeout,
    )
    exit = Exit.ANSWERED if result.complete else Exit.UNDECIDED
    if isinstance(result, SlackExplanation):
        return Answer(result, _with_slack(result, corpus), exit)
    return Answer(result, sections(result, corpus), exit)


def _meaning(text: str, corpus: Corpus) -> list[str]:
    """Read a meaning as a file has it, or as a report prints it."""
    symbols = text.split()
    if text.startswith("{") and text.endswith("}") and not set(symbols) <= set(corpus.sememes):
        return text[1:-1].replace(", ", " ").split()
    return symbols


def sections(result: Explanation, corpus: Corpus) -> Iterator[Section]:
    yield Verdict(_headline(result))
    notes = []
    if result.status == "open":
        yield from _rivals(result, corpus)
    elif result.status not in ("possible", "undecided"):
        yield quoted(
            "The lines", corpus, result.data, result.meanings[0], [result.morpheme], most=_ROWS
        )
        if result.lines and result.minimal:
            notes.append("None can be spared.")
        if strange := [z for z in result.meanings[0] if z not in corpus.meanings.index]:
            notes.append(f"No line of the corpus has the sememe {strange[0]}.")
    elif result.status == "possible":
        notes.append("--json has that map.")
    if result.cause and result.status != "undecided":
        rest = "Other meanings may be possible" if result.status == "open" else "Some may be spare"
        notes.append(f"{rest}: {result.cause.advice}.")
    found, morpheme = result.factored, result.morpheme
    if result.partial:
        beside = listing(Companions(corpus, unanswered(found)).of(morpheme), most=3)
        notes.append(f"{morpheme} may mean a sememe that is set aside: it occurs with {beside}.")
        yield Terms(PARTIAL)
    yield Prose(
        [*map(clip, notes), *premises(found), *left_out(found), try_slack(found)], joined=True
    )


def _headline(result: Explanation) -> str:
    morpheme, found = result.morpheme, result.factored
    scope = only(found, result.covered)
    if result.status == "undecided":
        cause = result.cause.advice if result.cause else "0% of sememe tokens are covered"
        return f"Undecided: nothing is claimed about {morpheme}, since {cause}."
    if result.status == "open":
        count = f"{'' if result.all_meanings else 'at least '}{len(result.meanings)}"
        return f"Open: {morpheme} has {count} possible meanings{scope}{given(found)}."
    meaning = result.meanings[0]
    entry = f"{morpheme} -> {written(meaning, result.partial)}"
    if result.status == "possible":
        return f"Possible: {entry} in a map that fits{scope}{given(found)}."
    grounds = [plural(len(result.lines), "line")] if result.lines else []
    if found.prior or not result.lines:
        grounds.append("what is known or assumed")
    by = f"by {' and '.join(grounds)}{given(found, prior=False)}"
    if result.status == "ruled_out":
        return f"Ruled out: {morpheme} -> {meaning}, {by}{scope}."
    if result.partial and not meaning:
        share = f"{percent(result.covered)} of sememe tokens"
        return f"Not known: {morpheme} has none of the sememes covered ({share}), {by}."
    return f"Forced: {entry}, {by}{scope}."


def _rivals(result: Explanation, corpus: Corpus) -> Iterator[Section]:
    meanings = [{"meaning": written(meaning, result.partial)} for meaning in result.meanings]
    yield Table("Possible meanings", meanings, heading="", line=["{meaning}"], joined=True)
    if witness := result.witness:
        maps = {"one map": witness.first, "another": witness.second}
        partial = set(partial_morphemes(corpus, result.ignored_sememes))
        differ = [w for w in witness.first if witness.first[w] != witness.second[w]]
        yield Table(
            "Two maps that fit every line, where they differ",
            sorted(differ, key=lambda w: w != result.morpheme),
            lambda w: {"morpheme": w} | {k: written(mu[w], w in partial) for k, mu in maps.items()},
            line=["{morpheme} -> {one map} or {another}"],
            joined=True,
        )


def _slack_verdict(result: SlackExplanation) -> Verdict:
    entry, margin = (
        f"{result.morpheme} -> {result.meaning}",
        margin_of(result.margin_bounds, result.slack),
    )
    if result.status == "open" and result.rival:
        entry += f" or {result.rival.meaning}"
    elif result.status == "undecided":
        entry += " in the best map"
    status = "Fixed" if result.status == "forced" else result.status.capitalize()
    return Verdict(
        f"{status}: {entry} (margin {margin}), {within(result)}.", list(slack_notes(result))
    )


def _with_slack(result: SlackExplanation, corpus: Corpus) -> Iterator[Section]:
    yield _slack_verdict(result)
    if (rival := result.rival) is None:
        yield Prose(["What is known allows no other meaning." if result.status == "forced" else ""])
        return
    which = "The nearest rival" if rival.nearest else "The nearest rival found"
    others = [f"{w} -> {meaning}" for w, meaning in rival.changes.items() if w != result.morpheme]
    yield Prose(
        [
            f"{which} is {result.morpheme} -> {rival.meaning}, "
            f"with {plural(rival.rise, 'more error')} than the best map.",
            f"{rival.sememe} stands for any sememe that the corpus lacks." if rival.new else "",
            f"It also has {listing(others)}." if others else "",
        ]
    )
    for title, data in (
        ("For it to win, these would have to be wrong", rival.data),
        ("It does better on", rival.mended_data),
    ):
        lines = quoted(title, corpus, data, [rival.sememe], rival.changes, most=_ROWS)
        yield replace(lines, heading=None)
    yield Terms(SLACK_TERMS)


def _against_the_rival(result: SlackExplanation) -> Figure:
    headline, *notes = _slack_verdict(result).lines()
    if (rival := result.rival) is None:
        return Figure(headline, notes)
    sides = (DARK, result.meaning, rival.lines), (LIGHT, rival.meaning, rival.mended_lines)
    bars = [
        Bar(
            f"{result.morpheme} -> {meaning}",
            [(Cell(fill), len(lines))],
            plural(len(lines), "line"),
        )
        for fill, meaning, lines in sides
    ]
    return Figure(
        clip(headline, 300), notes, [Bars(bars, title="The lines that favour each meaning")]
    )


def figure(result: Explanation | SlackExplanation) -> Figure:
    if isinstance(result, SlackExplanation):
        return _against_the_rival(result)
    corpus, aside = result.factored.corpus, set(result.ignored_sememes)
    title = clip(_headline(result), 300)
    if result.status == "undecided" or not (result.data or result.meanings):
        return Figure(title)
    if not result.data:
        return _open_meanings(result, title)
    data = [corpus[index] for index in result.data[:_ROWS]]
    rows = [f"line {line.line}" for line in data]
    asked, present = DARK.means("asked about"), LIGHT.means("also in the line")
    # Of several candidates, a line offers whatever any of them has.
    offered = [
        {z: max(m[z] for m in line.meanings) for meaning in line.meanings for z in meaning}
        for line in data
    ]
    side = "scene" if corpus.scene else "any candidate meaning" if corpus.uncertain else "meaning"
    panels, notes = [], [showing(rows, len(result.data), "lines")]
    for name, noun, bags, marked in (
        ("sentence", "morphemes", [line.bag for line in data], [result.morpheme]),
        (side, "sememes", offered, list(result.meanings[0])),
    ):
        symbols = list(dict.fromkeys([*marked, *(z for bag in bags for z in bag)]))
        columns = symbols[:_COLUMNS]
        fills = dict.fromkeys(columns, present) | dict.fromkeys(marked, asked)
        if noun == "sememes":
            fills |= dict.fromkeys(aside, ASIDE)
        cells = [[counted(fills[z], bag.get(z, 0)) for z in columns] for bag in bags]
        notes.append(showing(columns, len(symbols), noun))
        panels.append(Grid(rows, columns, cells, [asked, present, ASIDE], name))
    return Figure(title, notes, panels, across=2)


def _open_meanings(result: Explanation, title: str) -> Figure:
    meanings: Sequence[Mapping[str, int]] = result.meanings[:_ROWS]
    sememes = list(dict.fromkeys(z for meaning in meanings for z in meaning))
    columns = sememes[:_COLUMNS]
    has, lacks = DARK.means("has the sememe"), BLANK.means("lacks it")
    cells = [[counted(has, m.get(z, 0), lacks) for z in columns] for m in meanings]
    notes = [
        showing(meanings, len(result.meanings), "meanings found"),
        showing(columns, len(sememes), "sememes"),
    ]
    if result.partial:
        columns, cells = [*columns, "others"], [[*row, Cell(ASIDE)] for row in cells]
    rows = [f"meaning {number}" for number in range(1, len(meanings) + 1)]
    return Figure(title, notes, [Grid(rows, columns, cells, [has, lacks, ASIDE])])
