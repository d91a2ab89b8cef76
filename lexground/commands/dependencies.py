"""`lexground dependencies`."""

import argparse
from collections.abc import Iterator

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.premises import ignoring, unfinished
from lexground.commands.reading import add_corpora
from lexground.formal.corpus import Corpus
from lexground.formats.conllu import write_conllu
from lexground.reports.cells import Keywords, Quote
from lexground.reports.figure import Figure
from lexground.reports.palette import ASIDE, DARK, LIGHT, MEDIUM, UNDECIDED
from lexground.reports.panels import by_category, count_outcomes
from lexground.reports.sections import Cells, Prose, Section, Table, Terms, Verdict
from lexground.reports.wording import listing, plural
from lexground.verification.syntax.dependencies import Dependencies, dependencies
from lexground.verification.syntax.relations import Analysis, Relation

_REASONS = {
    "inferred": "a learned grammar chose among the analyses (not proved)",
    "ambiguous": "the data leave several analyses",
    "ungrounded": "no map fits the label at one end, or it is ignored",
    "undecided": "the grounding did not end",
}
_FILLS = {
    "determined": DARK.means("determined"),
    "inferred": MEDIUM.means("inferred, not proved"),
    "ambiguous": LIGHT.means("ambiguous"),
    "ungrounded": ASIDE.means("a label is set aside"),
    "undecided": UNDECIDED,
}
_TERMS = {
    "head, dependent": "A word whose label has an argument, and the word for that argument.",
    "sees/2": "The word sees, which is the second of its sentence.",
    "label": "A symbol of a logical form.",
    "displaced": "Said of a dependent that is spoken away from its head's phrase.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpora(parser, corpus="sentences with terms as their meanings")
    options.add_common(
        parser, run, unread=["seed", "scene", "ngrams", "unit", "record_marker", "language"]
    )
    options.add_prior(parser)
    options.add_output(parser, "write the relations as CoNLL-U")
    options.add_views(parser)


def run(arguments: argparse.Namespace, corpus: Corpus) -> Answer:
    result = dependencies(
        corpus, known=options.known(arguments), assume=arguments.assume, timeout=arguments.timeout
    )
    if arguments.output:
        write_conllu(arguments.output, result)
    exit = Exit.UNDECIDED if result.cause else Exit.ANSWERED
    return Answer(result, sections(result, corpus, arguments.output), exit)


def sections(result: Dependencies, corpus: Corpus, output: str | None) -> Iterator[Section]:
    found = [(analysis, r) for analysis in result.sentences for r in analysis.relations]
    counts = {
        f"{result.inferred:,} more inferred": result.inferred,
        f"{result.ungrounded:,} have a label that is set aside or ignored": result.ungrounded,
        f"{result.undecided:,} are undecided": result.undecided,
        f"{plural(len(result.skipped_lines), 'line')} skipped": result.skipped_lines,
        f"{plural(result.unread, 'line')} not reached": result.unread,
    }
    rest = "".join(f"; {part}" for part, count in counts.items() if count)
    relations = plural(len(found), "head-dependent relation")
    yield Verdict(f"Determined: {result.determined:,} of {relations}{ignoring(corpus)}{rest}.")
    yield _relations("Determined", [pair for pair in found if pair[1].status == "determined"], "")
    displaced = [pair for pair in found if pair[1].displaced]
    yield _relations(
        f"Displaced, which is evidence of MOVE: {len(displaced):,} of these.", displaced
    )
    for status, why in _REASONS.items():
        pairs = [pair for pair in found if pair[1].status == status]
        yield _relations(f"{status.capitalize()}, since {why}: {len(pairs):,}.", pairs)
    yield Prose(list(_notes(result, output)), joined=True)
    yield Terms(_TERMS)


def _relations(
    title: str, pairs: list[tuple[Analysis, Relation]], heading: str | None = None
) -> Section:
    return Table(
        title,
        pairs,
        lambda pair: _row(*pair),
        heading=title if heading is None else heading,
        most=4,
        line=["line {line}: {head} -{role}-> {dependent}"],
        joined=True,
    )


def _row(analysis: Analysis, relation: Relation) -> Cells:
    ends = relation.heads, relation.dependents
    if relation.head and relation.dependent:
        ends = (relation.head,), (relation.dependent,)
    head, dependent = (
        " or ".join(f"{analysis.tokens[place - 1]}/{place}" for place in end) or "?" for end in ends
    )
    return {
        "line": analysis.line,
        "head": head,
        "role": relation.role,
        "dependent": dependent,
        "sentence": Quote(analysis.tokens),
        "": Keywords([_FILLS[relation.status].label]),
    }


def _notes(result: Dependencies, output: str | None) -> Iterator[str]:
    if result.cause:
        yield f"More might be settled, but {result.cause.advice}."
    if result.ignored_sememes:
        yield f"Grounded without these sememes: {listing(result.ignored_sememes)}."
    if result.control_verbs:
        yield f"Control verbs, by the data: {listing(result.control_verbs)}."
    if result.skipped_lines:
        yield f"No relations where brackets do not balance: lines {listing(result.skipped_lines)}."
    yield f"Wrote CoNLL-U to {output}." if output else "--output FILE writes them as CoNLL-U."


def figure(result: Dependencies) -> Figure:
    found = ((r.role, _FILLS[r.status]) for s in result.sentences for r in s.relations)
    whole, by_role = count_outcomes(_FILLS.values(), found)
    bars, cut = by_category(whole, by_role, "roles")
    notes = [unfinished(result.cause), cut]
    if result.skipped_lines:
        notes.append(f"Skipped for their brackets: {plural(len(result.skipped_lines), 'line')}.")
    if result.unread:
        notes.append(f"Not reached: {plural(result.unread, 'line')}.")
    return Figure("Which head-dependent relations do the meanings determine?", notes, [bars])
