"""What a benchmark job is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
# Among a command's arguments, this stands for the run's seed.
SEED = "{seed}"
# For the command of a job whose call has `timeout=None`. Only the job's limit then stops either.
NO_TIMEOUT = "--timeout", "3600"


@dataclass(frozen=True)
class Job:
    """One task at one size, for lexground and for its peers.

    `prepare(folder, seed)` makes the input and is not timed. `ours` and each peer get that input,
    each in a process of its own, and return an answer; the answers must be equal. Each runs once
    on the input of `warm_up`, if there is one, so that imports and compilation are not timed.
    `command` gives the same job's command-line arguments, for files that `prepare` wrote in the
    folder. A contender is stopped after `limit` seconds.
    """

    name: str
    size: str
    prepare: Callable[[Path, int], Any]
    ours: Callable[[Any], Any]
    peers: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    command: list[str] | None = None
    warm_up: Callable[[Path, int], Any] | None = None
    limit: float = 20.0
