"""`lexground solve`."""

import argparse
from collections.abc import Container, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, compress, islice, zip_longest
from typing import NamedTuple

import numpy as np

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.certificate import add_certificate, write_certificate
from lexground.commands.glossary import PARTIAL
from lexground.commands.premises import given, only, premises, unfinished
from lexground.commands.quoting import explained
from lexground.commands.reading import add_corpora
from lexground.commands.slack import (
    SLACK_TERMS,
    add_slack,
    failed_lines,
    margin_of,
    refuse_certificate,
    slack_notes,
    try_slack,
    within,
)
from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Entry, Lexicon
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import written
from lexground.formats.lexicon import write_lexicon
from lexground.reports.cells import Keywords
from lexground.reports.figure import Figure, Panel
from lexground.reports.palette import ABSENT, ASIDE, BLANK, DARK, LIGHT, UNDECIDED, Fill
from lexground.reports.panels import Bar, Bars, Cell, Grid, brief
from lexground.reports.sections import Cards, Cells, Prose, Section, Table, Terms, Verdict
from lexground.reports.wording import listing, number, percent, plural, showing
from lexground.runtime.arrays import run_sums
from lexground.solvers.equivalence import Conflict
from lexground.solvers.oracle import BACKENDS
from lexground.verification.coverage import Companions, unanswered
from lexground.verification.slack.solve import SlackSolution
from lexground.verification.solve import Solution, solve

_TERMS = {
    "fixed": "Said of a morpheme that has the same meaning in every map that fits.",
    "open": "Said of a morpheme to which the maps that fit give different meanings.",
    "at least {}, at most {PURR}": "The bounds of an open meaning. What it has at least is "
    "necessary: every map gives it. What it has at most is possible: some map does. "
    "Any other sememe is ruled out.",
}
# Finding one morpheme's companions takes a pass over the corpus. This many tokens take a second.
_TOKENS_PASSED = 2 * 10**8
_ROWS, _COLUMNS, _UNANSWERED_COLUMNS = 20, 24, 8
_NECESSARY, _RULED_OUT = DARK.means("necessary"), BLANK.means("ruled out")
_FIXED, _OPEN, _RARE = DARK.means("fixed"), LIGHT.means("open"), ABSENT.means("seldom heard")


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpora(parser, corpus="sentences with their meanings")
    options.add_common(parser, run)
    add_slack(parser)
    options.add_prior(parser)
    parser.add_argument(
        "--list", type=options.natural, default=0, metavar="N", help="show the first N maps"
    )
    parser.add_argument(
        "--sample", type=options.natural, default=0, metavar="N", help="draw N maps uniformly"
    )
    parser.add_argument(
        "--shares",
        action="store_true",
        help="give the exact share of the maps in which each morpheme has each sememe",
    )
    parser.add_argument(
        "--backend", choices=BACKENDS, default="default", help="z3 and sat are independent checks"
    )
    options.add_output(parser, "write the lexicon, which --known reads")
    options.add_views(parser)
    add_certificate(parser)


def run(arguments: argparse.Namespace, corpus: Corpus) -> Answer:
    refuse_certificate(arguments)
    result: Solution | SlackSolution = solve(
        corpus,
        slack=arguments.slack,
        known=options.known(arguments),
        assume=arguments.assume,
        list=arguments.list,
        sample=arguments.sample,
        shares=arguments.shares,
        backend=arguments.backend,
        timeout=arguments.timeout,
        seed=arguments.seed,
    )
    if arguments.output:
        write_lexicon(arguments.output, result.lexicon)
    exit = Exit.ANSWERED if result.complete else Exit.UNDECIDED
    if isinstance(result, SlackSolution):
        return Answer(result, _with_slack(result, corpus), exit)
    return write_certificate(arguments, Answer(result, sections(result, corpus), exit), corpus)


def sections(result: Solution, corpus: Corpus) -> Iterator[Section]:
    headline, *notes = _verdict(result)
    notes += premises(result.factored)
    if result.undecided_sememes:
        notes.append(f"Undecided whether any map fits: {listing(result.undecided_sememes)}.")
    if corpus.sememes == corpus.ignored == ():
        notes.append("Every meaning is empty. For a question about the sentences alone, use check.")
    yield Verdict(headline, [*notes, unfinished(result.cause)])
    if result.conflicts:
        conflicts = sorted(result.conflicts, key=_readability)
        yield Cards("Conflicts", conflicts, lambda c: explained(corpus, c), heading="", most=5)
        yield Prose([*_advice(result, corpus), try_slack(result.factored)])
    if result.additive_sememes or not result.conflicts:
        yield from _lexicon(result, corpus)
        yield from _shares(result)
    yield from _maps("Listed", result.maps, result.lexicon.partial)
    yield from _maps("Drawn uniformly", result.samples, result.lexicon.partial)
    yield Terms(_TERMS | PARTIAL if result.lexicon.partial else _TERMS)


def _verdict(result: Solution) -> Iterator[str]:
    found = result.factored
    if not result.conflicts:
        status, count = result.status.capitalize(), _how_many(result)
        if found.feasible and found.vacuous:
            yield "Nothing is claimed: every sememe is ignored, so 0% of sememe tokens are covered."
        else:
            scope = only(found, result.covered) if found.feasible else ""
            yield f"{status}: {count}{scope}{given(found)}."
        return
    names = [z for conflict in result.conflicts for z in conflict.sememes]
    grounds = given(found, prior=bool(found.contradicted))
    share = f"{percent(result.covered)} of sememe tokens"
    yield (
        f"Inconsistent: no map fits{grounds}. In conflict: {listing(names)}. "
        f"That leaves {share} covered."
    )
    if result.undecided_sememes and not result.additive_sememes:
        yield "The other sememes are undecided."
    elif result.undecided_sememes:
        yield f"Some map fits {plural(len(result.additive_sememes), 'other sememe')}."
    elif result.additive_sememes:
        others = plural(len(result.additive_sememes), "sememe")
        yield f"On the {others} covered, {_how_many(result)}{given(found)}."
    else:
        yield "No sememe is left, so nothing is said of any morpheme."


def _how_many(result: Solution) -> str:
    if result.additive_count == 1:
        return "exactly 1 map fits"
    if result.additive_count is not None:
        return f"{number(result.additive_count)} maps fit"
    if result.at_least > 1:
        return f"at least {number(result.at_least)} maps fit"
    return "a map fits, and perhaps others" if result.at_least else "no map was found or ruled out"


def _readability(conflict: Conflict) -> tuple[bool, bool, int]:
    return not conflict.minimal, not conflict.lines, len(conflict.lines)


def _advice(result: Solution, corpus: Corpus) -> Iterator[str]:
    """Yield what the conflicts do not show, and which commands to try next."""
    if corpus.uncertain or all(conflict.given_prior for conflict in result.conflicts):
        return
    if corpus.aligned:
        yield "Next: `lexground senses` lists each morpheme's glosses; `lexground fit` finds slips."
        return
    yield "The model ignores word order, so this does not show that the data are not compositional."
    if corpus.forms:
        yield "The meanings are terms: `lexground dependencies` reads off their structure."
    # A gloss for each morpheme points to homonyms; otherwise to noise or to abstract sememes.
    if np.mean(corpus.A.sum(axis=1) == corpus.B.sum(axis=1)) > 0.9:
        yield "Next: `lexground senses` allows several meanings; `lexground fit` finds odd lines."
    else:
        yield "Next: `lexground fit` finds the nearest map; `lexground senses` allows homonyms."


class Kinds(NamedTuple):
    """The morphemes by what is known of them.

    One that occurs with a sememe that is set aside is never `fixed`. Unless it is `open`, it is
    `partial` if it has some covered sememe, and otherwise `unknown`.
    """

    fixed: list[str]
    open: list[str]
    partial: list[str]
    unknown: list[str]

    def named(self, tight: bool) -> dict[str, list[str]]:
        names = "fixed", "open" if tight else "not proved fixed", "partly known", "not known"
        return dict(zip(names, self, strict=True))


def _kinds(lexicon: Lexicon) -> Kinds:
    """Sort the morphemes from the arrays, since building every entry can take seconds."""
    least, most = (run_sums(s.counts, s.starts) for s in (lexicon.necessary, lexicon.possible))
    whole = np.array([w not in lexicon.partial for w in lexicon], dtype=bool)
    kind = np.select([least != most, whole, most > 0], [1, 0, 2], 3)
    return Kinds(*(list(compress(lexicon, (kind == k).tolist())) for k in range(4)))


def _lexicon(result: Solution, corpus: Corpus) -> Iterator[Section]:
    lexicon, sorts = result.lexicon, _kinds(result.lexicon).named(result.tight)
    companions = Companions(corpus, unanswered(result.factored))
    affordable = max(_ROWS, _TOKENS_PASSED // max(1, len(corpus.sentences.codes)))
    accompanied = {w for sort in sorts.values() for w in sort[:affordable] if w in lexicon.partial}

    def row(kind: str, w: str) -> Cells:
        entry = lexicon[w]
        settled, most = entry.necessary == entry.possible, written(entry.possible, entry.partial)
        legend = {
            _NECESSARY.label: entry.necessary,
            _possible(result).label: not settled,
            _RULED_OUT.label: settled and not entry.possible,
            ASIDE.label: entry.partial,
        }
        return {
            "morpheme": w,
            "meaning": most if settled else f"at least {entry.necessary}, at most {most}",
            "occurs with": listing(companions.of(w), most=3) if w in accompanied else "",
            "": Keywords([kind, *compress(legend, legend.values())]),
        }

    if lexicon.partial:
        yield Prose(["Below, ? marks a morpheme that may mean a sememe that is set aside."])
    wholes = [f" of {plural(len(lexicon), 'morpheme')}", "", "", ""]
    for (kind, morphemes), whole in zip(sorts.items(), wholes, strict=True):
        title = f"{kind.capitalize()} ({len(morphemes):,}{whole})"
        line = "{morpheme} -> {meaning}", "  (occurs with {occurs with})"
        yield Table(title, morphemes, partial(row, kind), line=line)


def _shares(result: Solution) -> Iterator[Section]:
    """Yield the shares of the morphemes that have a sememe in some maps and not in others."""
    if (shares := result.shares) is None:
        return

    def row(w: str) -> Cells:
        largest_first = sorted(shares[w].items(), key=lambda pair: -pair[1])
        parts = [f"{z} {_fraction(share)}" for z, share in largest_first]
        if w in result.lexicon.partial:
            parts.append("?")
        return {"morpheme": w, "shares": ", ".join(parts)}

    if varying := [w for w, some in shares.items() if any(share != 1 for share in some.values())]:
        title = "The share of the maps in which a morpheme has a sememe, where they differ"
        yield Table(title, varying, row, line=["{morpheme}: {shares}"])
    else:
        yield Prose(["Shares: each morpheme has each covered sememe in all the maps or in none."])


def _fraction(share: Fraction) -> str:
    return str(share) if share.denominator < 10**6 else f"about {float(share):.4g}"


def _maps(how: str, maps: Sequence[MeaningMap], partly_known: Container[str]) -> Iterator[Section]:
    """Yield maps by the morphemes on which they differ. The user chose how many to see."""
    if not maps:
        return
    shown = [w for w in maps[0] if any(mu[w] != maps[0][w] for mu in maps)] or list(maps[0])
    title = f"{how}: {plural(len(maps), 'map')}"
    heading = title
    if len(shown) < len(maps[0]):
        title += ", where they differ"
        heading = f"{title} (--json has them whole)"

    def row(place: int) -> Cells:
        entries = (f"{w} -> {written(maps[place][w], w in partly_known)}" for w in shown)
        return {"map": place + 1, "meanings": "; ".join(entries)}

    yield Table(title, range(len(maps)), row, heading=heading, most=None, line=["{meanings}"])


def _by_margin(result: SlackSolution) -> dict[Fill, list[str]]:
    sorts: dict[Fill, list[str]] = {_FIXED: [], _OPEN: [], _RARE: [], UNDECIDED: []}
    for w, entry in result.lexicon.items():
        if entry.fixed or entry.rival is None:
            sorts[_FIXED if entry.fixed else UNDECIDED].append(w)
        else:
            sorts[
                _RARE if entry.possible is None and entry.heard <= result.slack else _OPEN
            ].append(w)
    return sorts


def _slack_verdict(result: SlackSolution, sorts: dict[Fill, list[str]]) -> Verdict:
    fixed = f"{len(sorts[_FIXED]):,} of {plural(len(result.lexicon), 'morpheme')}"
    undecided = f", and {len(sorts[UNDECIDED]):,} undecided," if sorts[UNDECIDED] else ""
    return Verdict(f"Fixed: {fixed}{undecided} {within(result)}.", list(slack_notes(result)))


def _with_slack(result: SlackSolution, corpus: Corpus) -> Iterator[Section]:
    sorts = _by_margin(result)
    yield _slack_verdict(result, sorts)

    def row(kind: Fill, w: str) -> Cells:
        entry = result.lexicon[w]
        return {
            "morpheme": w,
            "meaning" if entry.fixed else "in the best map": entry.best,
            "rival": None if kind == _RARE else entry.rival,
            "margin": margin_of(entry.margin_bounds, result.slack),
            "times heard": entry.heard,
            "": Keywords([kind.label]),
        }

    times = "once" if result.slack == 1 else f"{result.slack} times"
    rare = f"Heard at most {times}, so they could have any sememe"
    best = "{morpheme} -> {in the best map}", " or {rival}", " (margin {margin})"
    for kind, title, line in (
        (_FIXED, "Fixed", ["{morpheme} -> {meaning}"]),
        (_OPEN, "Open", best),
        (_RARE, rare, ["{morpheme}"]),
        (UNDECIDED, "Undecided", best),
    ):
        yield Table(f"{title} ({len(sorts[kind]):,})", sorts[kind], partial(row, kind), line=line)
    yield failed_lines(result, corpus)
    yield Terms({**SLACK_TERMS, "fixed": "Said of a morpheme whose margin exceeds the slack."})


def _margins(result: SlackSolution) -> Figure:
    sorts = _by_margin(result)
    kind = {w: fill for fill, sort in sorts.items() for w in sort}
    shown, bars = _some_of_each(list(sorts.values())), []
    for w in shown:
        entry = result.lexicon[w]
        margin, name = margin_of(entry.margin_bounds, result.slack), f"{w} -> {entry.best}"
        bars.append(Bar(name, [(Cell(kind[w]), entry.margin_bounds[0])], margin))
    panels = [Bars(bars, list(sorts), "Margin: the further errors that another meaning takes")]
    if len(shown) < len(kind):
        whole = [
            Bar(f.label, [(Cell(f), len(s))], plural(len(s), "morpheme"))
            for f, s in sorts.items()
            if s
        ]
        panels.append(Bars(whole))
    notes = [
        *_slack_verdict(result, sorts).lines(),
        showing(shown, len(kind), "morphemes", "some of each kind:"),
    ]
    return Figure("How firmly do the data hold each meaning?", notes, panels)


def figure(result: Solution | SlackSolution) -> Figure:
    if isinstance(result, SlackSolution):
        return _margins(result)
    lexicon, sorts = result.lexicon, _kinds(result.lexicon)
    rows = list(lexicon) if len(lexicon) <= _ROWS else _some_of_each(sorts)
    entries = [_decided(lexicon[w], set(result.undecided_sememes)) for w in rows]
    answered = _answered(result, entries)
    possible = _possible(result)

    def bounds(least: int, most: int) -> Cell:
        text = "–".join(map(brief, sorted({least, most}))) if most > 1 else ""
        return Cell(_NECESSARY if least else possible if most else _RULED_OUT, text)

    columns = list(answered)
    cells = [[bounds(e.necessary[z], e.possible[z]) for z in answered] for e in entries]
    if others := len(result.additive_sememes) - len(answered):
        # Without this column, a morpheme whose sememes are not drawn would seem to have none.
        columns.append(f"any of {others:,} more")
        for row, entry in zip(cells, entries, strict=True):
            least, most = (bool(bag.without(answered)) for bag in (entry.necessary, entry.possible))
            row.append(bounds(least, most))
    counts = any(cell.text for row in cells for cell in row)
    aside, hatched = _unanswered(result, rows)
    columns += aside
    cells = [left + right for left, right in zip(cells, hatched, strict=True)]

    legend = [_NECESSARY, possible, _RULED_OUT, ASIDE, UNDECIDED]
    panels: list[Panel] = [Grid(rows, columns, cells, legend)]
    notes = [*_verdict(result), unfinished(result.cause)]
    if counts:
        notes.append("A number counts the copies of a sememe.")
    if lexicon.partial:
        notes.append("? marks a sememe that the morpheme occurs with, and so may mean.")
    if len(rows) < len(lexicon):
        notes.append(showing(rows, len(lexicon), "morphemes, some of each kind below", "only"))
        fills = [DARK, LIGHT, ASIDE, ASIDE]
        bars = [
            Bar(name, [(Cell(fill), len(sort))], plural(len(sort), "morpheme"))
            for (name, sort), fill in zip(sorts.named(result.tight).items(), fills, strict=True)
            if sort
        ]
        panels.append(Bars(bars))
    return Figure("What can each morpheme mean?", notes, panels)


def _possible(result: Solution) -> Fill:
    return LIGHT.means("possible" if result.tight else "not ruled out")


def _decided(entry: Entry, undecided: set[str]) -> Entry:
    """Return an entry without the undecided sememes, which have columns of their own."""
    return Entry(entry.necessary.without(undecided), entry.possible.without(undecided))


def _some_of_each(sorts: Sequence[Sequence[str]]) -> list[str]:
    """Return the morphemes to draw, sort by sort. Each sort gets an equal turn."""
    turns = chain.from_iterable(zip_longest(*sorts))
    chosen = set(islice((w for w in turns if w is not None), _ROWS))
    return [w for sort in sorts for w in sort[:_ROWS] if w in chosen]


def _answered(result: Solution, entries: Sequence[Entry]) -> list[str]:
    """Return the covered sememes to draw, in the order of the morphemes that can have them."""
    ordered = dict.fromkeys(z for entry in entries for z in entry.possible)
    if len(result.additive_sememes) <= _COLUMNS:
        return list(ordered | dict.fromkeys(result.additive_sememes))
    briefest = sorted(entries, key=lambda entry: len(entry.possible))
    chosen = set(islice(dict.fromkeys(z for entry in briefest for z in entry.possible), _COLUMNS))
    return [z for z in ordered if z in chosen]


def _unanswered(result: Solution, rows: Sequence[str]) -> tuple[list[str], list[list[Cell]]]:
    """Return columns and cells for the sememes set aside or undecided that go most with `rows`."""
    sememes, undecided = unanswered(result.factored), set(result.undecided_sememes)
    companions = Companions(result.factored.corpus, sememes)
    beside = [companions.of(w) if w in result.lexicon.partial else [] for w in rows]
    shown = list(sememes)
    if len(shown) > _UNANSWERED_COLUMNS:
        closest = (z for some in reversed(beside) for z in some[:1])
        shown = list(islice(dict.fromkeys(chain(closest, sememes)), _UNANSWERED_COLUMNS))
    groups = [(z, {z}) for z in shown]
    if hidden := set(sememes).difference(shown):
        groups.append((f"any of {len(hidden):,} more", hidden))

    def cell(group: set[str], some: list[str]) -> Cell:
        return Cell(
            UNDECIDED if group & undecided else ASIDE, "" if group.isdisjoint(some) else "?"
        )

    return [name for name, _ in groups], [[cell(g, some) for _, g in groups] for some in beside]
