"""`lexground senses`."""

import argparse
from collections.abc import Iterator

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.premises import ignoring
from lexground.commands.quoting import glossed
from lexground.commands.reading import add_corpora
from lexground.formal.corpus import Corpus
from lexground.formal.multiset import Multiset
from lexground.formats.native import write
from lexground.reports.cells import Glossed, Keywords
from lexground.reports.figure import Figure
from lexground.reports.palette import ALERT, DARK, LIGHT
from lexground.reports.panels import Bar, Bars, Cell
from lexground.reports.sections import Cells, Section, Table, Terms, Verdict
from lexground.reports.wording import clip, listing, plural, showing
from lexground.verification.senses import Senses, senses

_SHOWN = 20
_FILLS = DARK.means("commonest sense"), LIGHT.means("second sense"), ALERT.means("all the others")
_TERMS = {
    "sense": "One of the meanings that a morpheme may have.",
    "token": "One occurrence of a morpheme in the file.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpora(parser, corpus="sentences with their meanings")
    options.add_common(parser, run, unread=["scene"])
    parser.add_argument(
        "--likeliest",
        action="store_true",
        help="keep the statistical answer, even where exact search could find fewer senses",
    )
    options.add_output(parser, "write the corpus with bank_1, bank_2, … for each sense")
    options.add_views(parser)


def run(arguments: argparse.Namespace, corpus: Corpus) -> Answer:
    result = senses(
        corpus, likeliest=arguments.likeliest, timeout=arguments.timeout, seed=arguments.seed
    )
    if arguments.output:
        write(arguments.output, result.disambiguated())
    exit = Exit.ANSWERED if result.optimal else Exit.UNDECIDED
    return Answer(result, sections(result), exit)


def sections(result: Senses) -> Iterator[Section]:
    def entry(w: str) -> Cells:
        senses = [f"{meaning} ({uses:,}, line {line})" for meaning, uses, line in _of(result, w)]
        return {"morpheme": w, "senses": listing(senses, most=4)}

    headline, *notes = _verdict(result)
    yield Verdict(headline, notes)
    ordered = _by_ambiguity(result)
    several = [w for w in ordered if len(result.uses[w]) > 1]
    title = f"{plural(len(several), 'morpheme')} with several senses (tokens, and first line)"
    yield Table(
        "Each gloss, with its tokens and its first line" if result.aligned else title,
        ordered if result.aligned else several,
        entry,
        most=_SHOWN,
        line=["{morpheme} -> {senses}"],
        excerpt=True,
    )
    yield Table("Morphemes with several senses", _examples(result, several), most=0)
    single = (
        {"morpheme": w, "sense": sense, "tokens": uses, "first line": line}
        for w in ordered[len(several) :]
        for sense, uses, line in _of(result, w)
    )
    yield Table("Morphemes with one sense", single, most=0)
    yield Terms(_TERMS)


def _verdict(result: Senses) -> Iterator[str]:
    """Yield the verdict, and what it leaves unproved."""
    premise = ignoring(result.corpus)
    claim = f"{plural(result.total, 'sense')} for {plural(len(result.senses), 'morpheme')}"
    if result.aligned:
        tokens = plural(result.left_out, "morpheme token")
        left_out = f", leaving out {tokens} with no gloss lined up" if result.left_out else ""
        yield f"The tiers give {claim}{premise}{left_out}."
        return
    if result.cause:
        yield f"Best found, not proved fewest{premise}: every line adds up with {claim}."
        yield f"The fewest is {result.lower_bound:,} or more; {result.cause.advice}."
    else:
        yield f"Optimal{premise}: every line adds up with {claim}. No fewer will do."
    yield "Other lexicons may do as well; which token takes which sense is not proved."


def _by_ambiguity(result: Senses) -> list[str]:
    """Return the morphemes that have a sense, first those that most often take a rarer one."""
    return sorted(filter(result.uses.get, result.uses), key=lambda w: -sum(result.uses[w][1:]))


def _of(result: Senses, w: str) -> Iterator[tuple[Multiset, int, int]]:
    """Yield each sense of a morpheme, with its tokens and its first line."""
    return zip(result.senses[w], result.uses[w], result.examples[w], strict=True)


def _examples(result: Senses, morphemes: list[str]) -> Iterator[Cells]:
    records = {record.line: record for record in result.corpus.records}
    places = {tagged.line: index for index, tagged in enumerate(result.tokens)}

    def example(w: str, sense: Multiset, line: int) -> Glossed:
        if result.aligned:
            return glossed(records[line], lambda v, gloss: v == w and gloss in sense)
        index = places[line]
        tokens = result.corpus.sentences.tokens(index)
        pairs = zip(tokens, result.tokens[index].meanings, strict=True)
        return Glossed([[(v, str(m))] for v, m in pairs], lambda *pair: pair == (w, str(sense)))

    for w in morphemes:
        for place, (sense, uses, line) in enumerate(_of(result, w)):
            yield {
                "morpheme": w,
                "sense": sense,
                "tokens": uses,
                "first line": line,
                "example": example(w, sense, line),
                "": Keywords([_FILLS[min(place, len(_FILLS) - 1)].label]),
            }


def figure(result: Senses) -> Figure:
    ordered = _by_ambiguity(result)
    several = [w for w in ordered if len(result.uses[w]) > 1]
    shown = (several or ordered)[:_SHOWN]
    notes = list(_verdict(result))
    if several:
        notes.append(showing(shown, len(several), "morphemes with several senses", "the top"))
    else:
        notes += ["No morpheme has several senses.", showing(shown, len(ordered), "morphemes")]
    bars = Bars([_bar(result, w) for w in shown], _FILLS, shares=True)
    return Figure("How do a morpheme's tokens divide among its senses?", notes, [bars])


def _bar(result: Senses, morpheme: str) -> Bar:
    senses, counts = result.senses[morpheme], result.uses[morpheme]
    lengths = [sum(counts[:1]), sum(counts[1:2]), sum(counts[2:])]
    parts = [(Cell(fill, f"{n:,}"), n) for fill, n in zip(_FILLS, lengths, strict=True)]
    names = [clip(str(sense), 18) for sense in senses[:2]]
    if len(senses) > 2:
        names.append(f"{len(senses) - 2:,} more")
    return Bar(morpheme, parts, ", ".join(names))
