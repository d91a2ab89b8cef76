"""`lexground fit`."""

import argparse
from collections.abc import Callable, Collection, Iterator

from lexground.commands import options, slips
from lexground.commands.answer import Answer, Exit
from lexground.commands.premises import ignoring
from lexground.commands.quoting import DATUM, datum, datum_noun
from lexground.commands.reading import add_corpora
from lexground.formal.corpus import Corpus
from lexground.formats.lexicon import write_lexicon
from lexground.formats.native import write
from lexground.reports.cells import Keywords
from lexground.reports.figure import Figure, Panel
from lexground.reports.palette import ALERT, DARK, LIGHT, UNDECIDED
from lexground.reports.panels import Bar, Bars, Cell, tally
from lexground.reports.sections import Cells, Section, Table, Terms, Verdict
from lexground.reports.wording import clauses, clip, listing, plural, showing
from lexground.verification.coverage import partial_morphemes
from lexground.verification.fit import fit
from lexground.verification.fit_result import Fit, SememeCost

_SHOWN, _BARS = 10, 20
_FAILED = ALERT.means("failed")
_RIVALLED = LIGHT.means("another meaning does as well")
_TERMS = {
    "glosses": {
        "slip": "A likely mistake in a gloss or a form.",
        "chance": "An estimate, from 0 to 1, of how likely a place is to be a slip.",
    },
    "scenes": {"bits": "The evidence for a meaning: how much it shortens a code for the corpus."},
}
_COSTS = {
    "cost": "The sememe tokens that the map misses or adds, summed over the lines.",
    "distance from additivity": "The cost, as a share of all the sememe tokens.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpora(parser, corpus="sentences with their meanings, candidates or scenes")
    options.add_common(parser, run)
    parser.add_argument(
        "--set-aside", action="store_true", help="fail the fewest whole lines, not tokens"
    )
    options.add_prior(parser)
    options.add_output(parser, "write the map")
    options.add_views(parser)
    parser.add_argument(
        "--kept", type=options.Output, metavar="FILE", help="write the data that it fits"
    )


def run(arguments: argparse.Namespace, corpus: Corpus) -> Answer:
    result = fit(
        corpus,
        set_aside=arguments.set_aside,
        known=options.known(arguments),
        assume=arguments.assume,
        timeout=arguments.timeout,
        seed=arguments.seed,
    )
    if arguments.output:
        write_lexicon(arguments.output, result.lexicon)
    if arguments.kept:
        write(arguments.kept, result.kept())
    code = Exit.UNDECIDED if result.cause else Exit.ANSWERED
    return Answer(result, sections(result), code)


def sections(result: Fit) -> Iterator[Section]:
    headline, *notes = _verdict(result)
    yield Verdict(headline, notes)
    if result.given == "glosses":
        yield from slips.sections(result)
        yield _map(result, "Commonest glosses", result.lexicon, "for which another does as well")
    elif result.given == "scenes":
        yield _map(result, "Likeliest meanings", result.bits, "for which another does as well")
        yield _misfits(result)
    else:
        yield _misfits(result)
        yield _map(result, "Map", result.lexicon, "on which equally good maps differ")
    costs = (
        {"sememe": z.sememe, "cost": z.cost, "at least": None if result.optimal else z.lower_bound}
        for z in result.sememes
    )
    yield Table("Cost by sememe", costs, most=0)
    yield Terms(_TERMS.get(result.given, _COSTS))


def _verdict(result: Fit) -> Iterator[str]:
    if result.given == "glosses":
        return _on_glosses(result)
    return _on_scenes(result) if result.given == "scenes" else _on_meanings(result)


def _on_meanings(result: Fit) -> Iterator[str]:
    noun = datum_noun(result.corpus)
    cost, data = f"{result.cost:,}", plural(len(result.corpus), noun)
    if not result.cost:
        others = ", and so do other maps" if result.tied else ""
        yield f"Optimal{_premises(result)}: this map fits every {noun} exactly{others}."
    elif result.unit == "lines":
        claim = f"a map fits once {cost} of {data} {'is' if result.cost == 1 else 'are'} left out"
        yield from _claim(result, claim)
        yield "Another choice of as many lines may do as well, with another map."
    else:
        nearest = " against each line's nearest candidate" if result.given == "candidates" else ""
        yield from _claim(result, f"cost {cost}, in missing and extra sememe tokens{nearest}")
        part = f"{result.distance:.3g} ({cost} of {plural(result.sememe_tokens, 'sememe token')})"
        bounded = not result.optimal or result.given == "candidates"
        yield f"Distance from additivity: {'at most ' if bounded else ''}{part}."
    if result.given == "candidates":
        yield "Another choice of candidates may do as well, with another map."
    if result.optimal and result.cause:
        yield (
            "Undecided: an equally good map may be smaller, or differ on unmarked morphemes; "
            f"{result.cause.advice}."
        )
    if result.sememes:
        yield f"Cost by sememe: {listing([_cost(item) for item in result.sememes])}."


def _on_scenes(result: Fit) -> Iterator[str]:
    named, size = len(result.bits), len(result.lexicon)
    get = "gets" if named == 1 else "get"
    yield (
        f"A guess, not proved{_premises(result)}: {named:,} of {plural(size, 'morpheme')} {get} a "
        f"meaning from the scenes{', in a search that was cut short' if result.cause else ''}."
    )
    if result.cause:
        yield f"More may have one: {result.cause.advice}."
    elif named == size - 1:
        yield "The other has too little evidence; it may still mean something."
    elif named < size:
        yield f"The other {size - named:,} have too little evidence; they may still mean something."


def _on_glosses(result: Fit) -> Iterator[str]:
    unaligned = sum(slip.suspicion == 1 for slip in result.slips)
    guessed = len(result.slips) - unaligned
    found = {
        f"{plural(unaligned, 'place')} where the tiers do not line up": unaligned,
        f"{plural(guessed, 'possible slip')}, ranked by a guess": guessed,
    }
    if kinds := " and ".join(clause for clause, count in found.items() if count):
        yield f"{plural(len(result.misfits), 'line')} to check{_premises(result)}: {kinds}."
    else:
        yield f"The tiers line up, and no gloss looks like a slip{_premises(result)}."
    differ = plural(result.cost, "differs", "differ")
    yield (
        f"Of {plural(result.sememe_tokens, 'aligned gloss', 'aligned glosses')}, "
        f"{differ} from the map; no map of one gloss for each morpheme does better."
    )
    if unknown := [w for w in result.corpus.morphemes if w not in result.lexicon]:
        yield clip(f"No gloss lines up with {listing(unknown)}.")


def _premises(result: Fit) -> str:
    """Return what the headline holds only under."""
    known, assume = result.prior.known, result.prior.assume
    used = sum(w in known for w in result.corpus.morphemes) if known else 0
    return clauses(
        f"given {plural(used, 'known morpheme')}" if used else "",
        f"assuming {' and '.join(sorted(assume))}" if assume else "",
    ) + ignoring(result.corpus)


def _claim(result: Fit, claim: str) -> Iterator[str]:
    if result.optimal:
        yield f"Optimal{_premises(result)}: {claim}. No map does better."
    elif result.cause:
        yield f"Best found, not proved optimal{_premises(result)}: {claim}."
        yield f"The least is {result.lower_bound:,} or more; {result.cause.advice}."


def _cost(item: SememeCost) -> str:
    gap = f" (at least {item.lower_bound:,})" if item.lower_bound < item.cost else ""
    return f"{clip(item.sememe, 40)} {item.cost:,}{gap}"


def _meanings(result: Fit) -> Callable[[str], str]:
    """Return a function that writes a morpheme's meaning, and says if that may be only a part."""
    partial = set(partial_morphemes(result.corpus, result.corpus.ignored))
    return lambda w: f"{result.lexicon[w]}{' and perhaps what is ignored' if w in partial else ''}"


def _map(result: Fit, title: str, morphemes: Collection[str], tie: str) -> Table[str]:
    tied, meaning = set(result.tied), _meanings(result)

    def row(w: str) -> Cells:
        return {
            "morpheme": w,
            "meaning": meaning(w),
            "tied": "?" if w in tied else "",
            "bits": f"{result.bits[w]:g}" if w in result.bits else "",
            "": Keywords([_RIVALLED.label] if w in tied else []),
        }

    marked = f" (? marks the {len(tied):,} {tie})" if tied else ""
    line = "{morpheme} -> {meaning}", " {tied}", " ({bits} bits)"
    return Table(
        f"{title} of {plural(len(morphemes), 'morpheme')}{marked}", morphemes, row, line=line
    )


def _misfits(result: Fit) -> Table[int]:
    def row(place: int) -> Cells:
        misfit = result.misfits[place]
        faults = {"is missing": misfit.missing, "has extra": misfit.extra}
        return {
            **datum(result.corpus, result.failed[place], misfit.missing),
            "the map": " and ".join(f"{name} {bag}" for name, bag in faults.items() if bag),
            "": Keywords([_FAILED.label]),
        }

    failed = plural(len(result.misfits), datum_noun(result.corpus))
    title = f"The map fails {failed}, most suspicious first"
    line = *DATUM, "\n  the map {the map}"
    return Table(title, range(len(result.misfits)), row, most=_SHOWN, line=line)


def figure(result: Fit) -> Figure:
    draw = {"glosses": slips.figure, "scenes": _guess_bars}.get(result.given, _cost_bars)
    return draw(result, next(_verdict(result)))


def _cost_bars(result: Fit, verdict: str) -> Figure:
    failed = len(result.misfits)
    counts = {DARK.means("fitted"): len(result.corpus) - failed, _FAILED: failed}
    noun = datum_noun(result.corpus)
    panels: list[Panel] = [Bars([tally(f"{noun}s", counts)], list(counts))]
    sememes, unproved = result.sememes[:_BARS], UNDECIDED.means("another map may avoid these")
    bars = [
        Bar(
            z.sememe,
            [(Cell(ALERT), z.lower_bound), (Cell(unproved), z.cost - z.lower_bound)],
            f"{z.cost:,}",
        )
        for z in sememes
    ]
    panels.append(Bars(bars, [unproved], "Missing and extra tokens of each sememe"))
    cut = showing(sememes, len(result.sememes), "sememes with a cost", "the costliest")
    return Figure("Where does the nearest map fail?", [verdict, cut], panels)


def _guess_bars(result: Fit, verdict: str) -> Figure:
    morphemes, tied = sorted(result.bits, key=lambda w: -result.bits[w])[:_BARS], set(result.tied)
    meaning = _meanings(result)
    alone = DARK.means("bits of evidence")
    bars = [
        Bar(
            f"{clip(w, 20)} → {meaning(w)}",
            [(Cell(_RIVALLED if w in tied else alone), result.bits[w])],
            f"{result.bits[w]:g}",
        )
        for w in morphemes
    ]
    notes = [verdict, showing(morphemes, len(result.bits), "guesses", "the strongest")]
    panels = [Bars(bars, [alone, _RIVALLED])]
    return Figure("Which meanings do the scenes suggest?", notes, panels)
