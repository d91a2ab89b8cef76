"""`lexground verify`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.certificate import coverage
from lexground.commands.reading import add_corpora, read_corpora
from lexground.formal.corpus import Corpus
from lexground.reports.sections import Verdict
from lexground.reports.wording import listing, percent, plural
from lexground.verification.certificates.certify import Verification, verify

# Characters. Longer lists of sememes are counted in the first line, and named in the next.
_NAMES_IN_HEADLINE = 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "certificate", type=options.Input, metavar="CERTIFICATE", help="what --certificate wrote"
    )
    add_corpora(parser, corpus="the corpus or sentence set that it is about")
    parser.add_argument(
        "test", type=options.Input, nargs="?", metavar="TEST", help="predict's test sentences"
    )
    parser.set_defaults(corpora=("corpus", "test"))
    options.add_common(parser, run, timeout=None, unread=["seed"])
    options.add_views(parser, csv=False, plot=False)


def run(arguments: argparse.Namespace, corpus: Corpus, test: Corpus | None = None) -> Answer:
    corpora = [corpus] if test is None else [corpus, test]
    found = verify(arguments.certificate, *corpora, timeout=arguments.timeout)
    if found.other_data and corpus.aligned and _may_read_again(arguments):
        # The certificate may be about whole lines of this interlinear text.
        by_line = read_corpora(argparse.Namespace(**vars(arguments) | {"unit": "line"}))
        again = verify(arguments.certificate, *by_line.values(), timeout=arguments.timeout)
        if not again.other_data:
            found = replace(again, premises=("the text is read with --unit line", *again.premises))
    if found.verified:
        condition = ", given the premises below" if found.premises else ""
        # The word alone would seem to hold of every test sentence and every sememe.
        tests = plural(found.test_sentences, "test sentence")
        extent = f" for {found.determined:,} of {tests}" if found.determined else ""
        headline = f"Verified: {found.verdict}{extent}{_left_out(found)}{condition}."
        aside = [] if _few(found.set_aside) else [f"  Left out: {listing(found.set_aside)}."]
        return Answer(found, [Verdict(headline, [*aside, *coverage(found)])])
    if found.verified is None:
        return Answer(found, [Verdict(f"Undecided: {found.reason}.")], Exit.UNDECIDED)
    return Answer(found, [Verdict(f"Rejected: {found.reason}.")], Exit.NO)


def _left_out(found: Verification) -> str:
    if found.covered is None or found.covered == 1:
        return ""
    share = f"{percent(found.covered)} of sememe tokens"
    aside = found.set_aside
    sememes = listing(aside) if _few(aside) else plural(len(aside), "sememe")
    if found.verdict == "inconsistent":
        return f" on {sememes}, which leaves {share}"
    return f", on {share} (leaving out {sememes})"


def _few(sememes: Sequence[str]) -> bool:
    return len(", ".join(sememes)) <= _NAMES_IN_HEADLINE


def _may_read_again(arguments: argparse.Namespace) -> bool:
    """Say whether the user has left the unit open, and no input is a stream."""
    inputs = filter(None, [arguments.certificate, arguments.corpus, arguments.test])
    return arguments.unit is None and all(Path(name).is_file() for name in inputs)
