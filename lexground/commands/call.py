"""The steps around every command: check paths, read corpora, write the table, picture and page."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

from lexground.commands.answer import Answer
from lexground.commands.figures import plot
from lexground.commands.options import check_paths
from lexground.commands.reading import preview, read_corpora, with_reading
from lexground.reports.images import check_plot, save_figure
from lexground.runtime.files import open_streams, write_csv


def call(arguments: argparse.Namespace, words: Sequence[str]) -> Answer:
    """Run the command that `arguments` name. `words` are those that they were parsed from."""
    open_streams()
    check_paths(arguments)
    if picture := getattr(arguments, "plot", None):
        check_plot(picture)
    corpora = read_corpora(arguments)
    # A lexicon is read later, beside these corpora, and may add caveats.
    arguments.beside, arguments.caveats = list(corpora.values()), []
    if corpora and arguments.preview:
        return with_reading(preview(corpora), corpora)
    # Users' learners and claims may print, and standard output is for the answer alone.
    with redirect_stdout(sys.stderr):
        answer = with_reading(arguments.run(arguments, **corpora), corpora, arguments.caveats)
    if getattr(arguments, "csv", None):
        write_csv(arguments.csv, answer.result.rows())
    if picture:
        save_figure(plot(answer.result, *answer.caveats), picture)
    if getattr(arguments, "report", None):
        from lexground.commands.page import write_page

        answer = write_page(arguments, words, answer, corpora)
    return answer
