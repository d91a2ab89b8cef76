"""Running users' code in a process of its own, so that nothing it remembers outlives its job.

On Linux the process is a fork, which is quick and takes any function. Elsewhere forking is unsafe
or missing, and the function is pickled.
"""

import multiprocessing
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

from lexground.runtime.deadline import Deadline
from lexground.runtime.pickling import dumps
from lexground.runtime.workers import Lost, lifeline, start_worker

FORKS = sys.platform == "linux"
_POLL_SECONDS = 0.05


class _Cell:
    """A process that runs one job's function on task after task."""

    def __init__(self, job: str, function: Callable[[Any], Any], module: ModuleType | None) -> None:
        self.job = job
        self._connection, theirs = multiprocessing.Pipe()
        line, self._alive = multiprocessing.Pipe(duplex=False)
        if FORKS:
            context: Any = multiprocessing.get_context("fork")
            given: tuple[Any, ...] = function, [self._connection, self._alive]
        else:
            from loky.backend import get_context

            context, given = get_context("loky"), (dumps(function, carrying=module), [])
        self._process = context.Process(target=_serve, args=(*given, theirs, line), daemon=True)
        with lifeline(), theirs, line:
            self._process.start()

    def run(self, task: Any, deadline: Deadline) -> Any:
        try:
            self._connection.send(task)
            while not self._connection.poll(_POLL_SECONDS):
                deadline.check()
                # A sibling that was forked meanwhile may hold the pipe open.
                if not self._process.is_alive() and not self._connection.poll():
                    raise EOFError
            failed, result = self._connection.recv()
        except (EOFError, OSError) as error:
            raise Lost from error
        if failed:
            raise result
        return result

    def close(self) -> None:
        self._process.terminate()
        self._process.join()
        self._connection.close()
        self._alive.close()


# Each thread has at most one cell, which goes when its job ends or another job comes.
_cells: dict[int, _Cell] = {}


def run_isolated(
    job: str,
    function: Callable[[Any], Any],
    task: Any,
    deadline: Deadline,
    module: ModuleType | None = None,
) -> Any:
    """Return `function(task)`, from a process that has only ever run tasks of this `job`.

    If the function must be pickled, what `module` defines goes by value.
    """
    thread = threading.get_ident()
    if (cell := _cells.get(thread)) and cell.job != job:
        _close(thread)
    if not (cell := _cells.get(thread)):
        cell = _cells[thread] = _Cell(job, function, module)
    try:
        return cell.run(task, deadline)
    except BaseException:
        _close(thread)
        raise


def end_job(job: str) -> None:
    """End the processes that this one started for a job."""
    for thread, cell in list(_cells.items()):
        if cell.job == job:
            _close(thread)


def _close(thread: int) -> None:
    if cell := _cells.pop(thread, None):
        cell.close()


def _serve(function: Any, inherited: list[Connection], ours: Connection, line: Connection) -> None:
    for end in inherited:
        end.close()
    _cells.clear()
    # A fork inherits any stand-in for standard error, which only the parent can read.
    sys.stderr = sys.__stderr__
    start_worker(line)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    with suppress(EOFError, OSError):
        while True:
            task = ours.recv()
            try:
                function = pickle.loads(function) if isinstance(function, bytes) else function
                answer = False, function(task)
            except Exception as error:
                answer = True, error
            sys.stdout.flush()
            ours.send(answer)
