"""Worker processes: handing them work, and killing them, which is how a hang is stopped."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.files import open_streams

Task = TypeVar("Task")
Done = TypeVar("Done")

# Called with the work done so far and the total, which is None when it is not known.
Progress = Callable[[int, int | None], None]

# Enough tasks in flight to keep a large cluster busy, without submitting a huge search at once.
_IN_FLIGHT = 256


def no_progress(done: int, total: int | None) -> None:
    """Show nothing: the default outside the command line."""


def cores() -> int:
    """Return how many cores this process may use: one in a pool, whose owner shares them out."""
    from loky import cpu_count

    return 1 if multiprocessing.current_process().daemon else int(cpu_count())


@contextmanager
def lifeline() -> Iterator[Any]:
    """Yield a pipe for `start_worker`, which closes when this process leaves or is killed.

    A daemonic process, such as a member of a `multiprocessing.Pool`, may have no children, lest it
    orphan them. Ours cannot be orphaned, so that rule is lifted meanwhile.
    """
    # loky flushes both streams whenever it starts a worker.
    open_streams()
    theirs, ours = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.current_process()
    daemonic = process.daemon
    process.daemon = False
    try:
        with theirs, ours:
            yield theirs
    finally:
        process.daemon = daemonic


def start_worker(lifeline: Any) -> None:
    """Set up a new worker process, before it runs anything else."""

    def end_with_parent() -> None:
        try:
            lifeline.poll(None)
        finally:
            os._exit(1)

    # A terminal sends Ctrl-C to every process of the group, and each would print a traceback.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Standard output belongs to the answer, whatever users' code prints.
    open_streams()
    os.dup2(sys.stderr.fileno(), 1)
    sys.stdout = sys.stderr
    threading.Thread(target=end_with_parent, daemon=True).start()


class _Pool(Executor):
    """loky's pool, started afresh after one of its workers has died."""

    def __init__(self, workers: int, lifeline: Any) -> None:
        self._workers, self._lifeline = workers, lifeline
        self._pool = self._started()

    def submit(self, function: Callable[..., Done], /, *call: Any, **keywords: Any) -> Future[Done]:
        try:
            future = self._pool.submit(function, *call, **keywords)
        except BrokenExecutor:
            self.kill()
            self._pool = self._started()
            future = self._pool.submit(function, *call, **keywords)
        # Before it kills its workers, loky fails each waiting future, even a cancelled one.
        # That would raise, and leave the workers running.
        future.add_done_callback(lambda done: setattr(done, "set_exception", lambda _: None))
        return future

    def kill(self) -> None:
        self._pool.shutdown(kill_workers=True)  # type: ignore[call-arg]

    def _started(self) -> Executor:
        from loky import ProcessPoolExecutor

        pool: Executor = ProcessPoolExecutor(
            self._workers,
            initializer=start_worker,
            initargs=(self._lifeline,),
            env={"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        )
        return pool


@contextmanager
def process_pool(workers: int | None = None) -> Iterator[Executor]:
    """Yield worker processes, one for each core by default, and kill them on leaving.

    Unlike the standard pool, this needs no `__main__` guard in a user's script, takes closures,
    and can stop a task that is stuck inside a solver.
    """
    workers = workers or cores()
    with lifeline() as line:
        pool = _Pool(workers, line)
        try:
            yield pool
        finally:
            pool.kill()


def completed(
    function: Callable[[Task], Done],
    tasks: Iterable[Task],
    executor: Executor | None,
    deadline: Deadline,
) -> Iterator[tuple[int, Done]]:
    """Yield each task's position and result as it finishes; without an executor, in order.

    Raises `Undecided` if tasks are left at the deadline. A task whose worker dies is left out, and
    `Undecided` is raised for it after the others have been yielded.
    """
    lost = False
    for position, result in attempted(function, tasks, executor, deadline):
        if isinstance(result, Lost):
            lost = True
        else:
            yield position, result
    if lost:
        raise Lost


class Lost(Undecided):
    """A worker died while it had a task."""

    def __init__(self, message: str = Cause.WORKER.advice) -> None:
        super().__init__(message, Cause.WORKER)


def attempted(
    function: Callable[[Task], Done],
    tasks: Iterable[Task],
    executor: Executor | None,
    deadline: Deadline,
) -> Iterator[tuple[int, Done | Lost]]:
    """Yield as `completed` does, with `Lost` as the result of a task whose worker died."""
    if executor is None:
        for position, task in enumerate(tasks):
            deadline.check()
            yield position, function(task)
        return
    running: dict[Future[Done], tuple[int, Task]] = {}
    finished: SimpleQueue[Future[Done]] = SimpleQueue()
    # One death fails every task in flight. Run alone, each shows whether it was the cause.
    suspects: deque[tuple[int, Task]] = deque()

    def submit(position: int, task: Task) -> None:
        deadline.check()
        try:
            future = executor.submit(function, task)
        except BrokenExecutor as error:
            raise Lost from error
        running[future] = position, task
        future.add_done_callback(finished.put)

    def collect(most_running: int, retry: bool) -> Iterator[tuple[int, Done | Lost]]:
        while not finished.empty() or len(running) > most_running:
            try:
                future = finished.get(timeout=min(deadline.remaining, 0.1))
            except Empty:
                deadline.check()
                continue
            position, task = running.pop(future)
            if not _died(future.exception()):
                yield position, future.result()
            elif retry:
                suspects.append((position, task))
                most_running = 0
            else:
                yield position, Lost()

    def drain(most_running: int) -> Iterator[tuple[int, Done | Lost]]:
        yield from collect(most_running, retry=isinstance(executor, _Pool))
        while suspects:
            submit(*suspects.popleft())
            yield from collect(0, retry=False)

    try:
        for position, task in enumerate(tasks):
            submit(position, task)
            yield from drain(_IN_FLIGHT)
        yield from drain(0)
    finally:
        for future in running:
            future.cancel()


def _died(error: BaseException | None) -> bool:
    # Dask has an exception of its own for this, and may not be installed.
    return isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"
