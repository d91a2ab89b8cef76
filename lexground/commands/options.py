"""Options that several commands share."""

import argparse
import os
import sys
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from lexground.commands.answer import Answer
from lexground.formal.lexicon import ASSUMPTIONS, ONE_TO_ONE, Lexicon
from lexground.runtime.deadline import DEFAULT_TIMEOUT
from lexground.runtime.errors import InputError, import_extra
from lexground.runtime.files import check_writable
from lexground.runtime.workers import Progress


class Input(str):
    """The argparse type of a path that is read, or `-`. No `Output` may name the same file."""


class Output(str):
    """The argparse type of a path that is written. It is checked before any work starts."""


def natural(text: str, least: int = 0) -> int:
    """The argparse type of a whole number, 0 or more."""
    if not text.isdecimal() or not least <= int(text) <= sys.maxsize:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to 2^63 - 1")
    return int(text)


def positive(text: str) -> int:
    """The argparse type of a whole number, 1 or more."""
    return natural(text, 1)


def add_common(
    parser: argparse.ArgumentParser,
    run: Callable[..., Answer],
    *,
    timeout: float | None = DEFAULT_TIMEOUT,
    unread: Collection[str] = (),
) -> None:
    """Make `parser` a command. `run` gets the arguments, then each corpus by its name.

    `unread` names the shared options, of these and those added before, that the command has no use
    for. They are still parsed, but its help does not offer them.
    """
    parser.set_defaults(run=run)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument(
        "--timeout",
        type=float,
        default=timeout,
        metavar="SECONDS",
        help=f"leave the rest undecided after this long (default: {timeout or 'no limit'})",
    )
    parser.add_argument("--seed", type=natural, default=0, help="seed of every random choice")
    actions = {action.dest: action for action in parser._actions}
    for name in unread:
        actions[name].help = argparse.SUPPRESS


def add_prior(parser: argparse.ArgumentParser) -> None:
    """Add `--known` and `--assume`."""
    parser.add_argument(
        "--known", type=Input, metavar="LEXICON", help="meanings that are known already"
    )
    parser.add_argument(
        "--assume",
        nargs="+",
        action="extend",
        default=[],
        choices=(*ASSUMPTIONS, ONE_TO_ONE),
        help="every morpheme has a sememe; has at most one; shares none; or all three",
    )


def known(arguments: argparse.Namespace) -> Lexicon | None:
    """Read the lexicon that `--known` names."""
    return lexicon(arguments, arguments.known)


def lexicon(arguments: argparse.Namespace, path: str | None) -> Lexicon | None:
    """Read a lexicon, if one is named, in the encoding and the spelling of the corpus."""
    from lexground.formats.known import as_glosses, unmatched
    from lexground.formats.lexicon import read_lexicon

    if not path:
        return None
    found = read_lexicon(path, encoding=arguments.encoding)
    arguments.caveats += found.caveats
    found = as_glosses(found.lowercased() if arguments.lowercase else found, arguments.beside)
    arguments.caveats += unmatched(found, arguments.beside, path)
    return found


def add_output(parser: argparse.ArgumentParser, purpose: str, *, required: bool = False) -> None:
    """Add `--output`, for the command's main artefact."""
    parser.add_argument("--output", type=Output, required=required, metavar="FILE", help=purpose)


def add_views(parser: argparse.ArgumentParser, *, csv: bool = True, plot: bool = True) -> None:
    """Add `--csv`, `--plot` and `--report`, which `call` writes from the command's answer."""
    add = partial(parser.add_argument, type=Output)
    if csv:
        add("--csv", metavar="FILE", help="write the main table")
    if plot:
        add("--plot", metavar="FILE", help="draw the answer, as .png, .svg or .pdf")
    add("--report", metavar="FILE.html", help="write one self-contained page")


def add_scheduler(parser: argparse.ArgumentParser) -> None:
    """Add `--scheduler`, which `cluster` opens."""
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


@contextmanager
def cluster(arguments: argparse.Namespace) -> Iterator[Executor | None]:
    """Yield the Dask cluster's executor, or None to leave the choice to the function."""
    if not arguments.scheduler:
        yield None
        return
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(arguments.scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {arguments.scheduler}: {error}") from error
    with client:
        yield client.get_executor(pure=False)


@contextmanager
def progress_bar(unit: str) -> Iterator[Progress]:
    """Yield a function that shows progress on stderr, if that is a terminal."""
    from tqdm import tqdm

    with tqdm(unit=f" {unit}", disable=None, leave=False, delay=0.5) as bar:

        def show(done: int, total: int | None) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show


def paths(arguments: argparse.Namespace) -> Iterator[tuple[str, Input | Output]]:
    """Yield each path that is read or written, after the name of its argument."""
    for name, value in vars(arguments).items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, Input | Output):
                yield name, item


def check_paths(arguments: argparse.Namespace) -> None:
    """Refuse an output that cannot be written, or that would replace an input or another output."""
    values = [path for _, path in paths(arguments)]
    inputs = [value for value in values if isinstance(value, Input)]
    if inputs.count(Input("-")) > 1:
        raise InputError("standard input can be read only once; name a file for the other input")
    # Standard input may be a file too, as in `- < corpus.tsv`.
    taken = [Path("/dev/stdin" if name == "-" else name) for name in inputs]
    for path in (Path(value) for value in values if isinstance(value, Output)):
        check_writable(path)
        if any(_same_file(path, other) for other in taken):
            raise InputError(f"will not write {path}: this call already uses it; name another file")
        taken.append(path)


def _same_file(first: Path, second: Path) -> bool:
    # Nothing is lost by writing to a terminal or a device twice, or after reading from it.
    if os.path.exists(first) and os.path.exists(second):
        return first.samefile(second) and first.is_file()
    return os.path.realpath(first) == os.path.realpath(second)
