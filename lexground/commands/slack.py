"""The option `--slack`, and the words that `solve`, `why` and `predict` share under it."""

import argparse
from collections.abc import Iterator

from lexground.commands.options import natural
from lexground.commands.premises import unfinished
from lexground.commands.quoting import quoted
from lexground.formal.corpus import Corpus
from lexground.reports.sections import Table
from lexground.reports.wording import listing, percent, plural
from lexground.solvers.equivalence import EquivalenceClass
from lexground.verification.slack.nearly_best import NearlyBest, obstacle, refuse_beside_slack

SLACK_TERMS = {
    "error": "One sememe token that a map misses in a line, or adds to it.",
    "best map": "A map with the fewest errors in all the training lines.",
    "slack": "How many more errors than the best map a map may have, and still count.",
    "margin": "The fewest further errors at which a map gives another meaning. With 0, two best "
    "maps disagree. The search stops at one more than the slack.",
    "rival": "The other meaning that takes the fewest further errors.",
    "OTHER": "Any sememe that the corpus lacks.",
}


def add_slack(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--slack",
        type=natural,
        metavar="K",
        help="allow for wrong lines: ask of every map with at most K more errors than the best",
    )


def refuse_certificate(arguments: argparse.Namespace) -> None:
    """Refuse before the search what `certify` would refuse after it."""
    if arguments.slack is not None:
        refuse_beside_slack({"--certificate": arguments.certificate})


def try_slack(found: EquivalenceClass) -> str:
    """Return a pointer to `--slack`, if conflicts set sememes aside and it would apply."""
    if not found.conflicts or obstacle(found.corpus):
        return ""
    return "If a few lines may be wrong, `--slack 1` answers with no sememe set aside."


def within(result: NearlyBest) -> str:
    """Return the end of a headline: which maps it speaks of, and how well the best of them fits."""
    best = "best map" if result.cost == result.lower_bound else "best map found"
    fitted, lines = result.fitted_lines, result.training_lines
    known = ", given what is known" if result.known else ""
    return (
        f"with slack {result.slack}{known}; the {best} fits {fitted:,} of "
        f"{plural(lines, 'training line')} ({percent(fitted / lines)})"
    )


def slack_notes(result: NearlyBest) -> Iterator[str]:
    more = plural(result.slack, "more error")
    if not result.cost:
        yield f"This is about every map with at most {plural(result.slack, 'error')}."
    else:
        lines = "line" if len(result.failed_lines) == 1 else "lines"
        least = (
            ""
            if result.cost == result.lower_bound
            else f" (the least is {result.lower_bound:,} or more)"
        )
        yield (
            f"That map has {plural(result.cost, 'error')}{least}, in {lines} "
            f"{listing(result.failed_lines, most=5)}. Maps with at most {more} count too."
        )
        if len(result.failed_lines) > 1:
            yield "Slack absorbs noise, not a false model: the fewer lines fit, the less it shows."
    yield unfinished(result.cause)


def failed_lines(result: NearlyBest, corpus: Corpus) -> Table[int]:
    """Return the lines that the best map fails, for a page."""
    failed = set(result.failed_lines)
    data = [index for index, line in enumerate(corpus.lines.tolist()) if line in failed]
    return quoted("Lines that the best map fails", corpus, data, most=0)


def margin_of(bounds: tuple[int, int], slack: int) -> str:
    """Return a margin, or its bounds. One past the slack stands for any that is larger."""
    low, high = bounds
    if high > slack:
        return f"{low} or more"
    return str(low) if low == high else f"{low} to {high}"
