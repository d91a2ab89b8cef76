"""`lexground export`."""

import argparse

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.premises import ignoring
from lexground.commands.reading import add_corpora
from lexground.formal.corpus import Corpus
from lexground.reports.sections import Verdict
from lexground.runtime.files import write_text
from lexground.verification.export import LANGUAGES, QUESTIONS, export


def configure(parser: argparse.ArgumentParser) -> None:
    add_corpora(parser, corpus="a corpus or a sentence set")
    options.add_common(parser, run, unread=["seed"], timeout=None)
    options.add_output(parser, "the file to write", required=True)
    parser.add_argument(
        "--to", choices=LANGUAGES, help="default: dimacs for .cnf and .dimacs, and otherwise smtlib"
    )
    parser.add_argument(
        "--ask",
        choices=QUESTIONS,
        help="what sat means (default: consistent, or unidentifiable for a sentence set)",
    )
    options.add_prior(parser)


def run(arguments: argparse.Namespace, corpus: Corpus) -> Answer:
    path = arguments.output
    result = export(
        corpus,
        to=arguments.to or ("dimacs" if path.lower().endswith((".cnf", ".dimacs")) else "smtlib"),
        ask=arguments.ask,
        known=options.known(arguments),
        assume=arguments.assume,
        timeout=arguments.timeout,
    )
    if result.text is None:
        verdict = Verdict("Nothing was written: the time ran out.")
        return Answer(result, [verdict], Exit.UNDECIDED, {"output": None})
    write_text(path, result.text)
    verdict = Verdict(
        f"Wrote {path}, which is satisfiable iff {result.satisfiable_iff}{ignoring(corpus)}."
    )
    return Answer(result, [verdict], extra={"output": path})
