"""The option `--certificate`, and the words for what a certificate covers."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from lexground.commands.answer import Answer, Exit
from lexground.commands.options import Output, check_paths
from lexground.formal.corpus import Corpus
from lexground.formats.native import write
from lexground.reports.sections import Prose
from lexground.reports.wording import clip
from lexground.verification.certificates import checker
from lexground.verification.certificates.certify import Verification, certify
from lexground.verification.certificates.data import as_checked, data_of

_PREMISES_ECHOED = 8


def add_certificate(parser: argparse.ArgumentParser) -> None:
    """Add `--certificate`, which `write_certificate` acts on."""
    parser.add_argument(
        "--certificate",
        type=Output,
        metavar="FILE.json",
        help="write a proof of the verdict for `lexground verify`; it gets a timeout of its own",
    )


def write_certificate(arguments: argparse.Namespace, answer: Answer, *corpora: Corpus) -> Answer:
    """Write the certificate, if one was asked for, and add what it covers to the answer."""
    path = arguments.certificate
    if path is None:
        return answer
    made = certify(answer.result, *corpora, output=path, timeout=arguments.timeout)
    copies = []
    if made.text is None:
        lines = [f"No certificate was written: {made.reason}."]
    else:
        short = "" if made.complete else ", with parts left out for lack of time"
        lines = [f"Wrote the certificate {path}{short}.", *coverage(made, most=_PREMISES_ECHOED)]
        copies = _plain_copies(arguments, corpora)
        lines += [f"Wrote {name}, the data in a form that checker.py reads." for name in copies]
    answer = answer.adding(Prose(lines), certificate={**made.to_json(), "data": copies})
    return answer if made.complete else replace(answer, exit=Exit.UNDECIDED)


def _plain_copies(arguments: argparse.Namespace, corpora: Sequence[Corpus]) -> list[str]:
    """Write beside the certificate each corpus whose own file would not do for the checker."""
    certificate, copies = Path(arguments.certificate), []
    # A stream such as /dev/stdout has no folder to write in.
    if not certificate.is_file() or certificate.absolute().parts[1] in ("dev", "proc"):
        return []
    for role, corpus in zip(("corpus", "test"), as_checked(corpora), strict=False):
        if not _checker_reads(corpus, meanings=role == "corpus"):
            copy = Output(certificate.with_suffix(f".{role}.jsonl"))
            check_paths(argparse.Namespace(**vars(arguments), plain_copy=copy))
            write(copy, corpus)
            copies.append(str(copy))
    return copies


def _checker_reads(corpus: Corpus, *, meanings: bool) -> bool:
    """Say whether the checker finds in a corpus's file the data that lexground found."""
    try:
        found = checker.read(corpus.name) if Path(corpus.name).is_file() else []
    except (OSError, ValueError):
        return False
    ours, theirs = (checker.restrict(data, lambda _: meanings) for data in (data_of(corpus), found))
    return ours == theirs


def coverage(found: Verification, *, most: int | None = None) -> Iterator[str]:
    """Yield what a certificate takes for granted, what it proves, and what it does not.

    Only `most` premises are shown, to the user who has just given them.
    """
    yield from (f"  Given: {line}." for line in found.premises[:most])
    if more := len(found.premises) - len(found.premises[:most]):
        yield f"  Given: {more:,} more premises, which verify lists."
    yield from (clip(f"  Certified: {line}.") for line in found.certified)
    yield from (f"  Not certified: {line}." for line in found.not_certified)
