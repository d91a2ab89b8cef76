"""`lexground generate`."""

import argparse
import inspect
from collections.abc import Iterator

from lexground.commands import options
from lexground.commands.answer import Answer
from lexground.formal.generate import Generated, generate
from lexground.formats.lexicon import write_lexicon
from lexground.formats.native import write
from lexground.reports.sections import Verdict
from lexground.reports.wording import plural

_SETTINGS = {
    "sentences": (options.positive, "how many sentences"),
    "morphemes": (options.positive, "how many morphemes to draw from"),
    "sememes": (options.positive, "how many sememes to draw from"),
    "zipf": (float, "the skew of morpheme frequencies; 0 is uniform"),
    "length": (options.positive, "morphemes in a sentence"),
    "meaning_size": (options.natural, "sememes in a morpheme's meaning"),
    "candidates": (options.positive, "candidate meanings for each sentence"),
    "noise": (float, "the share of lines that lose, gain or swap a sememe"),
    "homonymy": (float, "the share of morphemes with a second meaning"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_output(parser, "write the corpus", required=True)
    parser.add_argument("--map", type=options.Output, metavar="FILE", help="write the true map")
    parameters = inspect.signature(generate).parameters
    for name, (kind, purpose) in _SETTINGS.items():
        default = parameters[name].default
        pair = isinstance(default, tuple)
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=kind,
            default=default,
            nargs=2 if pair else None,
            metavar=("LEAST", "MOST") if pair else "N",
            help=f"{purpose} (default: %(default)s)",
        )
    options.add_common(parser, run, unread=["timeout"], timeout=None)


def run(arguments: argparse.Namespace) -> Answer:
    result = generate(**{name: getattr(arguments, name) for name in [*_SETTINGS, "seed"]})
    write(arguments.output, result.corpus)
    if arguments.map:
        write_lexicon(arguments.map, result.lexicon)
    headline, *notes = _written(result, arguments)
    return Answer(result, [Verdict(headline, notes)])


def _written(result: Generated, arguments: argparse.Namespace) -> Iterator[str]:
    corpus = result.corpus
    yield (
        f"Wrote {arguments.output}: {plural(len(corpus), 'sentence')}, "
        f"{plural(len(corpus.morphemes), 'morpheme')}, {plural(len(corpus.sememes), 'sememe')}."
    )
    if result.corrupted or result.homonyms:
        yield (
            f"It has {plural(len(result.corrupted), 'corrupted line')} and "
            f"{plural(len(result.homonyms), 'homonym')} (--json lists them)."
        )
    if arguments.map:
        yield f"Wrote {arguments.map}: the true map."
