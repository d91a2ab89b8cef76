"""What an answer takes for granted, and which sememes it leaves out."""

from collections.abc import Collection, Iterator

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import ASSUMPTIONS, ONE_TO_ONE
from lexground.reports.wording import clauses, listing, percent, plural
from lexground.runtime.deadline import Cause
from lexground.solvers.equivalence import EquivalenceClass
from lexground.verification.coverage import covered

ALIGNMENT = "the file's alignment of glosses"


def assuming(assume: Collection[str]) -> str:
    """Return the clause of a headline that names the assumptions, if there are any."""
    assumed = ONE_TO_ONE if set(assume) == set(ASSUMPTIONS) else " and ".join(assume)
    return f"assuming {assumed}" if assume else ""


def granted(assume: Collection[str], known: int | None, *others: str) -> str:
    """Return the clauses that say what a verdict takes for granted, each after a comma."""
    lexicon = "" if known is None else f"given a lexicon that fixes {plural(known, 'morpheme')}"
    return clauses(assuming(assume), lexicon, *others)


def given(found: EquivalenceClass, *, prior: bool = True) -> str:
    """Return the end of a headline that rests on the file's alignment, or on the `prior`."""
    parts = {"known": found.prior.known, "assumed": found.prior.assume}
    kinds = [kind for kind, part in parts.items() if part]
    grounds = [ALIGNMENT] if found.corpus.aligned else []
    if prior and kinds:
        grounds.append(f"what is {' and '.join(kinds)}")
    return f", given {' and '.join(grounds)}" if grounds else ""


def only(found: EquivalenceClass, share: float) -> str:
    """Return the end of a headline that leaves some sememes out, and otherwise nothing."""
    if not (found.set_aside or found.undecided):
        return ""
    return f", on the sememes covered ({percent(share)} of sememe tokens)"


def ignoring(corpus: Corpus) -> str:
    """Return the end of a headline that says which sememes were ignored, if any were."""
    if not corpus.ignored:
        return ""
    part = percent(covered(corpus, corpus.ignored))
    return f", on {part} of sememe tokens (ignoring {listing(corpus.ignored, most=3)})"


def holds(ending: str) -> str:
    """Return the end of a headline as a sentence of its own, for a picture."""
    return f"This holds {ending.removeprefix(', ')}." if ending else ""


def reason(what: str, cause: Cause | None) -> str:
    """Return what was left undecided, with the advice that goes with its cause."""
    return f"{what} ({cause.advice})" if cause and what != cause.advice else what


def unfinished(cause: Cause | None) -> str:
    return f"Part of the answer is undecided: {cause.advice}." if cause else ""


def premises(found: EquivalenceClass) -> Iterator[str]:
    known, assume = found.prior.known, found.prior.assume
    if assume:
        yield f"Assuming: {', '.join(sorted(assume))}."
    if known:
        used = sum(w in known for w in found.corpus.morphemes)
        yield f"Known: {plural(len(known), 'morpheme')}, of which the corpus has {used:,}."


def left_out(found: EquivalenceClass) -> Iterator[str]:
    if found.contradicted:
        yield (
            f"The data contradict what is known or assumed, on {listing(found.contradicted)}; "
            "solve shows the lines."
        )
    if found.set_aside:
        yield f"Not covered, being ignored or in conflict: {listing(found.set_aside)}."
