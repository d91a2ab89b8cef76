"""The report of `fit`."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator

from lexground.formal.corpus import Corpus
from lexground.reports.conflicts import datum_noun, quoted
from lexground.reports.premises import percent
from lexground.reports.text import clip, cut, listing, plural
from lexground.statistical.glosses.slips import Slip
from lexground.verification.coverage import covered, partial_morphemes
from lexground.verification.fit import Fit, SememeCost

_SHOWN = 10
_SLIPS_SHOWN = 20


def report(result: Fit) -> Iterator[str]:
    if result.given == "glosses":
        return _glosses(result)
    return _scenes(result) if result.given == "scenes" else _meanings(result)


def _meanings(result: Fit) -> Iterator[str]:
    noun = datum_noun(result.corpus)
    cost, data = f"{result.cost:,}", plural(len(result.corpus), noun)
    if not result.cost:
        others = ", and so do other maps" * bool(result.tied)
        yield f"Optimal{_premises(result)}: this map fits every {noun} exactly{others}."
    elif result.unit == "lines":
        claim = f"a map fits once {cost} of {data} {'is' if result.cost == 1 else 'are'} set aside"
        yield from _claim(result, claim)
        yield "Another choice of as many lines may do as well, with another map."
    else:
        nearest = " against each line's nearest candidate" * (result.given == "candidates")
        yield from _claim(result, f"cost {cost}, in missing and extra sememe tokens{nearest}")
        part = f"{result.distance:.3g} ({cost} of {plural(result.sememe_tokens, 'sememe token')})"
        bounded = not result.optimal or result.given == "candidates"
        yield f"Distance from additivity: {'at most ' * bounded}{part}."
    if result.given == "candidates":
        yield "Another choice of candidates may do as well, with another map."
    if result.optimal and result.cause:
        yield (
            "Undecided: an equally good map may be smaller, or differ on unmarked morphemes; "
            f"{result.cause.advice}."
        )
    if result.sememes:
        yield f"Cost by sememe: {listing([_cost(item) for item in result.sememes])}."
    yield from _misfits(result)
    yield from _map(result, "Map", result.lexicon, "on which equally good maps differ")


def _scenes(result: Fit) -> Iterator[str]:
    named, size = len(result.bits), len(result.lexicon)
    yield (
        f"A guess, not proved{_premises(result)}: {named:,} of {plural(size, 'morpheme')} get a "
        f"meaning from the scenes{', in a search that was cut short' if result.cause else ''}."
    )
    if result.cause:
        yield f"More may have one: {result.cause.advice}."
    elif named < size:
        yield f"The other {size - named:,} have too little evidence; they may still mean something."
    if named:
        yield from _map(result, "Likeliest meanings", result.bits, "for which another does as well")
    yield from _misfits(result)


def _glosses(result: Fit) -> Iterator[str]:
    slips = result.slips
    unaligned = [slip for slip in slips if slip.suspicion == 1]
    guessed = slips[len(unaligned) :]
    found = {
        f"{plural(len(unaligned), 'place')} where the tiers do not line up": unaligned,
        f"{plural(len(guessed), 'possible slip')}, ranked by a guess": guessed,
    }
    if slips:
        kinds = " and ".join(clause for clause, some in found.items() if some)
        yield f"{plural(len(result.misfits), 'line')} to check{_premises(result)}: {kinds}."
    else:
        yield f"The tiers line up, and no gloss looks like a slip{_premises(result)}."
    yield (
        f"Of {plural(result.sememe_tokens, 'aligned gloss', 'aligned glosses')}, "
        f"{result.cost:,} differ from the map; no map of one gloss for each morpheme does better."
    )
    if unknown := [w for w in result.corpus.morphemes if w not in result.lexicon]:
        yield clip(f"No gloss lines up with {listing(unknown)}.")
    if unaligned:
        yield from ("", "Tiers that do not line up:")
        yield from cut(unaligned, described, most=_SLIPS_SHOWN)
    if guessed:
        yield from ("", "Possible slips by morpheme, likeliest first. Each is a guess:")
        groups = defaultdict(list)
        for slip in guessed[:_SLIPS_SHOWN]:
            groups[slip.morpheme].append(slip)
        for w, group in groups.items():
            yield clip(f"  {w} -> {result.lexicon[w]}")
            yield from (f"    {described(slip)} ({chance(slip)})" for slip in group)
        if len(guessed) > _SLIPS_SHOWN:
            yield f"  … and {len(guessed) - _SLIPS_SHOWN:,} more (--csv or --json has them all)"
    yield from _map(result, "Commonest glosses", result.lexicon, "for which another does as well")


def described(slip: Slip) -> str:
    glossed = f"is glossed {' '.join(slip.glosses)}" if slip.glosses else "has no gloss"
    guess = f"; probably {' '.join(slip.guess)}" if slip.guess else ""
    return clip(f"line {slip.line}: {slip.kind}: {' '.join(slip.morphemes)} {glossed}{guess}")


def chance(slip: Slip) -> str:
    """Return a slip's suspicion, which rounding does not make a certainty."""
    return f"{slip.suspicion if slip.suspicion == 1 else min(slip.suspicion, 0.99):.2f}"


def _premises(result: Fit) -> str:
    """Return what the headline holds only under."""
    known, assume = result.prior.known, result.prior.assume
    used = sum(w in known for w in result.corpus.morphemes) if known else 0
    clauses = {
        f"given {plural(used, 'known morpheme')}": used,
        f"assuming {' and '.join(sorted(assume))}": assume,
    }
    return "".join(f", {clause}" for clause, holds in clauses.items() if holds) + ignoring(
        result.corpus
    )


def ignoring(corpus: Corpus) -> str:
    """Return the clause of a headline that says which sememes were ignored, if any were."""
    if not corpus.ignored:
        return ""
    part = percent(covered(corpus, corpus.ignored))
    return f", on {part} of sememe tokens (ignoring {listing(corpus.ignored, most=3)})"


def _claim(result: Fit, claim: str) -> Iterator[str]:
    if result.optimal:
        yield f"Optimal{_premises(result)}: {claim}. No map does better."
    elif result.cause:
        yield f"Best found, not proved optimal{_premises(result)}: {claim}."
        yield f"The least is {result.lower_bound:,} or more; {result.cause.advice}."


def _cost(item: SememeCost) -> str:
    gap = f" (at least {item.lower_bound:,})" if item.lower_bound < item.cost else ""
    return f"{clip(item.sememe, 40)} {item.cost:,}{gap}"


def meanings(result: Fit) -> Callable[[str], str]:
    """Return a function that writes a morpheme's meaning, and says if that may be only a part."""
    partial = set(partial_morphemes(result.corpus, result.corpus.ignored))
    return lambda w: str(result.lexicon[w]) + " and perhaps what is ignored" * (w in partial)


def _map(result: Fit, title: str, morphemes: Collection[str], tie: str) -> Iterator[str]:
    tied, meaning = set(result.tied), meanings(result)

    def entry(w: str) -> str:
        bits = f" ({result.bits[w]:g} bits)" if w in result.bits else ""
        return clip(f"{w} -> {meaning(w)}") + " ?" * (w in tied) + bits

    marked = f" (? marks the {len(tied):,} {tie})" if tied else ""
    yield from ("", f"{title} of {plural(len(morphemes), 'morpheme')}{marked}:")
    yield from cut(morphemes, entry)


def _misfits(result: Fit) -> Iterator[str]:
    if not result.misfits:
        return
    verb = "Set aside" if result.unit == "lines" else "The map fails"
    data = plural(len(result.misfits), datum_noun(result.corpus))
    yield from ("", f"{verb} {data}, most suspicious first:")
    for misfit, datum in zip(result.misfits[:_SHOWN], result.failed, strict=False):
        faults = {"is missing": misfit.missing, "has extra": misfit.extra}
        yield from quoted(result.corpus, [datum])
        yield clip(
            "    the map " + " and ".join(f"{name} {bag}" for name, bag in faults.items() if bag)
        )
    if len(result.misfits) > _SHOWN:
        yield f"  … and {len(result.misfits) - _SHOWN:,} more (--csv or --json has them all)"
