"""The options that name learners, and what the reports on learners all say."""

import argparse
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from lexground.commands.options import Input, check_paths
from lexground.commands.premises import assuming
from lexground.reports.wording import listing, plural
from lexground.verification.learning.lookup import LEARNERS, Recipe, find_learners

Item = TypeVar("Item")

LEARNER_HELP = f"file.py:Class, or one of {', '.join(LEARNERS)}; add :key=value,… for parameters"


def add_learners(parser: argparse.ArgumentParser, default: Sequence[str]) -> None:
    """Add `--learner`, which takes one or more and may be repeated."""
    parser.add_argument(
        "--learner",
        nargs="+",
        action="extend",
        metavar="LEARNER",
        help=f"{LEARNER_HELP} (default: {' '.join(default)})",
    )


def protect_learners(arguments: argparse.Namespace, names: Sequence[str]) -> list[Recipe]:
    """Find the learners, and refuse an output that would replace the file of one."""
    recipes = find_learners(names)
    arguments.learner_file = [Input(recipe.file) for recipe in recipes if recipe.file]
    check_paths(arguments)
    return recipes


def premises(assume: Sequence[str], known: int = 0) -> list[str]:
    """Return a clause of a headline for the assumptions, and one for the known meanings."""
    return [assuming(assume), f"given {plural(known, 'known meaning')}" if known else ""]


def untold(learners: Sequence[str]) -> str:
    if not learners:
        return ""
    return f"Not told of the assumptions, which they cannot use: {listing(learners)}."


def grouped(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def short(learner: str) -> str:
    """Return a learner's name without the folder of its file, for pictures."""
    return re.sub(r"^.*[/\\](?=[^/\\]+\.py:)", "", learner)
