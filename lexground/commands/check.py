"""`lexground check`."""

import argparse
from collections.abc import Iterator

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.certificate import add_certificate, write_certificate
from lexground.commands.premises import ALIGNMENT, granted, holds, reason, unfinished
from lexground.commands.reading import add_corpora
from lexground.formal.corpus import Corpus
from lexground.formal.meaning_map import Confusion, MeaningMap
from lexground.formal.multiset import Multiset
from lexground.reports.cells import Keywords
from lexground.reports.figure import Figure, Panel, inches, label
from lexground.reports.palette import DARK, LIGHT, UNDECIDED
from lexground.reports.panels import Bar, Bars, Cell, Grid, counted, tally
from lexground.reports.sections import Section, Table, Terms, Verdict
from lexground.reports.wording import clip, listing, number, percent, plural, showing
from lexground.verification.identifiability.algorithm1_limit import Algorithm1Limit
from lexground.verification.identifiability.check import Identifiability, check
from lexground.verification.identifiability.symbolic import Symbolic

_WITNESSES_SHOWN = 6
_GROUPS, _MORPHEMES, _SEMEMES = 12, 20, 4
_DETERMINED, _CONFOUNDED = DARK.means("determined"), LIGHT.means("confounded")
_WITH_ITS_MEANINGS = {
    "unique": "With the file's own meanings, one map fits.",
    "ambiguous": "With the file's own meanings, several maps fit.",
    "inconsistent": "With the file's own meanings, no map fits on every sememe.",
    "undecided": "Whether one map fits the file's own meanings is undecided.",
}
_TERMS = {
    "confounded": "Said of morphemes that can trade meaning without any sentence showing it.",
    "additive": "Said of a sememe whose count in every line is a sum over the line's morphemes.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpora(parser, corpus="a sentence set, or a corpus with meanings")
    options.add_common(parser, run, unread=["seed"])
    options.add_prior(parser)
    parser.add_argument(
        "--symbolic", action="store_true", help="show the general solution and the determined sums"
    )
    options.add_views(parser)
    add_certificate(parser)


def run(arguments: argparse.Namespace, corpus: Corpus) -> Answer:
    result = check(
        corpus,
        known=options.known(arguments),
        assume=arguments.assume,
        symbolic=arguments.symbolic,
        timeout=arguments.timeout,
        seed=arguments.seed,
    )
    verdict = Exit.ANSWERED if result.identifiable else Exit.NO
    exit = Exit.UNDECIDED if result.undecided else verdict
    return write_certificate(arguments, Answer(result, sections(result, corpus), exit), corpus)


def sections(result: Identifiability, corpus: Corpus) -> Iterator[Section]:
    """Yield the verdicts, the one that the file asks for first, and then the evidence."""
    notes = [_beyond_meanings(result, corpus)] if result.status else []
    if result.algorithm1:
        notes.append(_algorithm1(result, result.algorithm1, corpus))
    if corpus.scene and result.status == "ambiguous" and "nonempty" not in result.assume:
        notes.append("In a scene any morpheme may mean nothing, unless you --assume one-to-one.")
    if result.undecided:
        notes.append(f"Left undecided: {reason(result.undecided, result.cause)}.")
    yield Verdict((_on_meanings if result.status else _on_sentences)(result, corpus), notes)
    yield from _confounds(result)
    if result.symbolic:
        yield from _symbolic(result.symbolic)
    unfit = ({"sememe": z} for z in result.non_additive or ())
    yield Table("Sememes that are not additive", unfit, most=0)
    if result.algorithm1 and result.algorithm1.exact:
        missed = ({"morpheme": w} for w in result.algorithm1.missed)
        yield Table("Missed by Algorithm 1", missed, most=0)
    yield Terms(_TERMS)


def _on_meanings(result: Identifiability, corpus: Corpus) -> str:
    ignored = f"ignoring {listing(corpus.ignored, most=3)}" if corpus.ignored else ""
    share = f"leaves {percent(result.covered or 0)} of sememe tokens"
    if ignored and result.status != "inconsistent":
        ignored += f" (which {share})"
    aligned = f"given {ALIGNMENT}, which --unit line forgets" if corpus.aligned else ""
    premises = granted(result.assume, result.known, ignored, aligned)
    kind = "scene" if corpus.scene else "candidate meaning" if corpus.uncertain else "meaning"
    data = f"{plural(result.sentences, corpus.noun)} with {kind}s"
    if result.status == "unique":
        return f"One map fits{premises}: every morpheme is determined by {data}."
    if result.status == "ambiguous":
        return f"Several maps fit{premises}: some morphemes are left open by {data} (see solve)."
    if result.status == "undecided":
        return f"Undecided whether one map fits {data}{premises}."
    faults = {"not additive": result.non_additive, "against the premises": result.contradicted}
    where = "; ".join(f"{why}: {listing(z, most=4)}" for why, z in faults.items() if z)
    return (
        f"No map fits {data} on every sememe{premises} ({clip(where)}; see solve). "
        f"That {share} covered."
    )


def _beyond_meanings(result: Identifiability, corpus: Corpus) -> str:
    """Return the verdict on the sentence set, for a reader who has had the one on its meanings."""
    if result.identifiable is None:
        return "Whether the sentence set alone is identifiable is undecided."
    meanings = "exact meanings" if corpus.scene or corpus.uncertain else "meanings"
    if result.identifiable:
        consequence = f"no {meanings} could leave several maps"
    else:
        consequence = f"some {meanings} would leave several maps"
    verdict = "identifiable" if result.identifiable else "not identifiable"
    return f"The sentence set alone is {verdict}{_rank(result)}: {consequence}."


def _on_sentences(result: Identifiability, corpus: Corpus) -> str:
    exact = "with exact meanings, not scenes" if corpus.scene else ""
    premises = granted(result.assume, result.known, exact)
    morphemes = plural(result.morphemes, "morpheme")
    sentences = plural(result.sentences, "sentence")
    if result.identifiable is None:
        return f"Undecided whether {sentences} identify every map of {morphemes}{premises}."
    if result.rank is None:
        return f"Not identifiable{premises}: {sentences} cannot determine {morphemes}."
    if result.identifiable:
        return (
            f"Identifiable{premises}: this set of {sentences} identifies every map{_rank(result)}."
        )
    fault = f"cannot tell some maps apart{_rank(result)}"
    return f"Not identifiable{premises}: this set of {sentences} {fault}."


def _rank(result: Identifiability) -> str:
    if result.assume or result.known is not None:
        return " under these premises" if result.status else ""
    return "" if result.rank is None else f" (rank {result.rank:,} of {result.morphemes:,})"


def _algorithm1(result: Identifiability, limit: Algorithm1Limit, corpus: Corpus) -> str:
    line = f"Algorithm 1 finds {'' if limit.exact else 'at least '}{limit.finds:,}"
    line += f" of {plural(result.morphemes, 'meaning')}"
    if limit.empty:
        line += f" ({limit.empty:,} of them empty{'' if result.covered == 1 else ' there'})"
    if corpus.scene and "nonempty" not in result.assume and limit.finds > limit.empty:
        line += ", if those morphemes mean anything"
    if result.covered != 1:
        line = f"On the sememes covered ({percent(result.covered or 0)} of tokens), {line}"
    missed = f"; it misses {listing(limit.missed)}" if limit.exact and limit.missed else ""
    return f"{line}{clip(missed)}."


def _confounds(result: Identifiability) -> Iterator[Section]:
    if result.groups and result.undetermined and result.witness:
        count = plural(len(result.undetermined), "morpheme")
        yield Table(
            f"The sentence set alone confounds {count}, in {plural(len(result.groups), 'group')}",
            result.groups,
            lambda group: {
                "size": len(group),
                "morphemes": ", ".join(group),
                "": Keywords([_CONFOUNDED.label]),
            },
            line=["{morphemes}"],
        )
        rest = "they agree on the rest" if result.assume or result.known else "the rest mean {}"
        title = f"Two maps that give every sentence the same meaning ({rest})"
        first, second = result.witness.first, result.witness.second
        pair = [{"map": _differences(*maps)} for maps in ((first, second), (second, first))]
        yield Table(title, pair, line=["{map}"], excerpt=True)
        rows = (
            {"morpheme": w, "one map": _witnessed(first[w]), "another": _witnessed(second[w])}
            for w in first
            if first[w] != second[w]
        )
        yield Table(title, rows, most=0)
    if result.add:
        fewest = "" if set(result.assume) - {"nonempty"} else "; no fewer can"
        title = f"To identify every map, add {plural(len(result.add), 'sentence')}{fewest}"
        rows = ({"sentence": text} for text in result.add)
        yield Table(f"{title}. For example", rows, line=["{sentence}"])


def _witnessed(meaning: Multiset) -> str:
    """Return a meaning of the witness, in which a count may be too long to print."""
    if all(copies < 10**6 for copies in meaning.values()):
        return str(meaning)
    return "{" + ", ".join(f"{z}×{number(copies)}" for z, copies in meaning.items()) + "}"


def _differences(mu: MeaningMap, other: MeaningMap) -> str:
    words = [w for w, meaning in mu.items() if meaning and meaning != other[w]]
    more = len(words) - _WITNESSES_SHOWN
    shown = "; ".join(clip(f"{w} -> {_witnessed(mu[w])}", 60) for w in words[:_WITNESSES_SHOWN])
    return f"{shown}; and {more:,} more" if more > 0 else shown


def _symbolic(symbolic: Symbolic) -> Iterator[Section]:
    solution = (
        {"morpheme": w, "meaning": "is free" if value == f"[{w}]" else f"= {value}"}
        for w, value in symbolic.general_solution.items()
    )
    title = "General solution, where [w] is the meaning of w and mN that of line N"
    yield Table(title, solution, most=40, line=["[{morpheme}] {meaning}"])
    sums = ({"sum": total} for total in symbolic.determined_sums)
    title = "Sums that are determined, though their morphemes are not"
    yield Table(title, sums, most=40, line=["{sum}"])


def figure(result: Identifiability) -> Figure:
    notes = [holds(granted(result.assume, result.known)), unfinished(result.cause)]
    if result.status and (result.covered == 1 or result.status == "inconsistent"):
        notes.insert(0, _WITH_ITS_MEANINGS[result.status])
    notes.insert(0, "A morpheme is determined if any exact meanings of the sentences would fix it.")
    counts = {UNDECIDED: result.morphemes}
    if result.undetermined is not None:
        confounded = len(result.undetermined)
        counts = {_DETERMINED: result.morphemes - confounded, _CONFOUNDED: confounded}
    panels: list[Panel] = [Bars([tally("all morphemes", counts)], list(counts))]
    if result.groups:
        groups = sorted(result.groups, key=len, reverse=True)[:_GROUPS]
        notes.append(showing(groups, len(result.groups), "groups", "the largest"))
        bars = [Bar(plural(len(group), "morpheme"), [(_group(group), 1)]) for group in groups]
        panels.append(Bars(bars, title="Groups of morphemes that are confounded with each other"))
    if result.witness:
        grid, cuts = _witness(result.witness)
        panels.append(grid)
        notes += cuts
    return Figure("Which morphemes can the sentences alone tell apart?", notes, panels)


def _group(morphemes: tuple[str, ...]) -> Cell:
    """Return a cell with as many of a group's morphemes as a bar has space for."""
    names = [label(w, 20) for w in morphemes]
    texts = (listing(names, most=most) for most in range(min(len(names), 12), 0, -1))
    return Cell(
        _CONFOUNDED, next(text for text in texts if len(text) < 60 and inches([text]) < 4.5)
    )


def _witness(witness: Confusion) -> tuple[Grid, list[str]]:
    maps = {"one map": witness.first, "another": witness.second}
    differing = [w for w in witness.first if witness.first[w] != witness.second[w]]
    morphemes = differing[:_MORPHEMES]
    used = list(dict.fromkeys(z for w in morphemes for mu in maps.values() for z in mu[w]))
    rows = {f"{name} gives {z} to": (mu, z) for name, mu in maps.items() for z in used[:_SEMEMES]}
    cells = [[counted(_CONFOUNDED, mu[w][z]) for w in morphemes] for mu, z in rows.values()]
    title = "Two maps that give every sentence the same meaning"
    return Grid(list(rows), morphemes, cells, [], title), [
        showing(morphemes, len(differing), "morphemes on which the two maps differ"),
        showing(used[:_SEMEMES], len(used), "sememes of the two maps"),
    ]
