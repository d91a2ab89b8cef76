"""The command line: choose a command, run it, print its answer."""

import argparse
import atexit
import gc
import importlib
import json
import os
import sys
from collections.abc import Sequence
from typing import TextIO

from lexground.commands.answer import Answer, Exit
from lexground.reports.text import lines
from lexground.reports.wording import printable
from lexground.runtime.errors import InputError

# Only the chosen command's module is imported, so that `--help` is quick.
TASKS = {
    "Ask what a corpus determines": {
        "solve": "find every meaning map that fits a corpus",
        "why": "show the lines behind a morpheme's meaning",
        "predict": "say which test sentences a training corpus determines",
    },
    "Plan an experiment or a data set": {
        "check": "decide whether sentences are enough to teach every morpheme",
        "design": "make trial lists, or choose sentences for what they determine",
        "generate": "write a synthetic corpus and its true map",
    },
    "Work with glossed or noisy data": {
        "fit": "find the best map for a corpus that no map fits, and likely slips",
        "senses": "list each morpheme's meanings, and give each token one",
    },
    "Go from words to structure": {
        "dependencies": "read head-dependent relations off logical forms",
        "parse": "learn a grammar, and give new sentences whole logical forms",
    },
    "Study learners": {
        "learn": "run learners beside the exact answer",
        "compare": "set learners against people's accuracy",
        "crosscheck": "find the smallest text on which a learner goes wrong",
        "evolve": "pass a language down generations of learners",
        "srn": "train and inspect the simple recurrent network",
    },
    "Prove and verify": {
        "prove": "settle claims by search",
        "verify": "check a certificate without a solver",
        "export": "write a corpus as SMT-LIB or DIMACS",
    },
}
COMMANDS = {name: summary for commands in TASKS.values() for name, summary in commands.items()}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    if argv is None:
        # Else Python would end by walking every object for cycles, which can take over a second.
        atexit.register(gc.freeze)
    try:
        words = sys.argv[1:] if argv is None else argv
        arguments = _parse(words)
        if sys.stdout is None:
            raise InputError("cannot write to standard output, which is closed")
        from lexground.commands.call import call

        answer = call(arguments, words)
        _print(answer, as_json=arguments.json)
        return answer.exit
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough, and wants no message.
        return Exit.PIPE_CLOSED
    except InputError as error:
        return _stop(str(error), Exit.BAD_INPUT)
    except MemoryError:
        return _stop("undecided: the machine's memory ran out; no result", Exit.UNDECIDED)
    except KeyboardInterrupt:
        return _stop("interrupted; no result", Exit.INTERRUPTED)
    except Exception:
        # Python's own exit code for this is 1, which here would mean the verdict "no".
        import traceback

        return _stop("this is a fault in lexground; no result", Exit.FAULT, traceback.format_exc())


def _stop(message: str, code: Exit, details: str = "") -> Exit:
    # The exit code must arrive even if the message cannot.
    if sys.stderr is not None:
        try:
            print(details + printable(f"lexground: {message}"), file=sys.stderr, flush=True)
        except OSError:
            _silence(sys.stderr)
    return code


def _silence(stream: TextIO) -> None:
    """Stop Python from flushing a failed stream again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    listed = (
        "\n".join([f"{task}:", *(f"  {name:14}{summary}" for name, summary in commands.items())])
        for task, commands in TASKS.items()
    )
    question = "What do these sentences determine about the meanings of their words?"
    parser = argparse.ArgumentParser(
        prog="lexground",
        usage="lexground COMMAND [ARGUMENT ...]",
        description="\n\n".join([question, *listed]),
        epilog="`lexground COMMAND --help` lists a command's options.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=_version(argv))
    commands = parser.add_subparsers(
        dest="command", required=True, metavar="COMMAND", prog="lexground", help=argparse.SUPPRESS
    )
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, description=summary, allow_abbrev=False)
        if name in argv[:1]:
            importlib.import_module(f"lexground.commands.{name}").configure(command)
    return parser.parse_args(argv)


def _version(argv: Sequence[str]) -> str:
    if "--version" not in argv:
        return ""
    from importlib.metadata import version

    return f"lexground {version('lexground')}"


def _print(answer: Answer, *, as_json: bool) -> None:
    # The guard against long numbers is for input. Sememe counts in a witness can be that long.
    guard = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        if as_json:
            print(json.dumps(answer.document()))
        else:
            encoding = sys.stdout.encoding or "utf-8"
            for line in lines(answer.report()):
                print(printable(line).encode(encoding, "backslashreplace").decode(encoding))
        sys.stdout.flush()
    except OSError as error:
        _silence(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(f"cannot write to standard output: {error.strerror}") from error
    finally:
        sys.set_int_max_str_digits(guard)
