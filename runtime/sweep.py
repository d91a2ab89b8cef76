"""Running many independent tasks: in order, on every core, and resumably."""

import json
import os
import pickle
import sys
import time
import uuid
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from concurrent.futures import Executor
from contextlib import AbstractContextManager, ExitStack, nullcontext
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import Any, Self

from lexground.runtime.checkpoint import Checkpoint, noting_reads, own_code, sources
from lexground.runtime.deadline import Deadline
from lexground.runtime.errors import InputError
from lexground.runtime.isolation import end_job, run_isolated
from lexground.runtime.pickling import dumps, fingerprint
from lexground.runtime.result import plain, restored
from lexground.runtime.workers import (
    Lost,
    Progress,
    Task,
    attempted,
    completed,
    cores,
    no_progress,
    process_pool,
)

# Seconds. Starting workers takes about as long, so shorter work is better done here.
_PATIENCE = 0.5
_PATIENCE_ONCE_STARTED = 0.02


@dataclass
class Sweep:
    """How tasks are run. It is a context manager, since it may start worker processes.

    Without an `executor`, tasks run in this process while the work is short, and on every core
    once it proves long. Under a deadline they run in workers from the start, because users' code
    that hangs can be stopped only by killing its process. With a `checkpoint` file, each result is
    saved as it arrives, and a later sweep of the same function, on the same task, with the same
    code and the same files read, reads it back.

    >>> with Sweep() as sweep:
    ...     list(sweep.map(abs, [-1, 2]))
    [1, 2]
    """

    executor: Executor | None = None
    deadline: Deadline = field(default_factory=Deadline)
    progress: Progress = no_progress
    checkpoint: str | os.PathLike[str] | None = None

    def __enter__(self) -> Self:
        self._saved = None if self.checkpoint is None else Checkpoint(self.checkpoint)
        self._cleanup = ExitStack()
        self._pool: Executor | None = None
        return self

    def __exit__(self, *error: object) -> None:
        self._cleanup.close()

    @property
    def pool(self) -> Executor:
        """This sweep's own worker processes, which start on first use."""
        self._pool = self._pool or self._cleanup.enter_context(process_pool())
        return self._pool

    def noting_reads(self) -> AbstractContextManager[None]:
        """Bind all later results to the files that are read meanwhile, as by a user's script."""
        return noting_reads(self._saved.read) if self._saved else nullcontext()

    def with_grace(self) -> "Sweep":
        """Return a sweep on the same workers for a short last step, even past the deadline."""
        late = copy(self)
        late.deadline = self.deadline.with_grace()
        late.progress, late._saved = no_progress, None
        return late

    def map(
        self,
        function: Callable[[Task], Any],
        tasks: Iterable[Task],
        returns: Any = Any,
        *,
        total: int | None = None,
        skip_lost: bool = False,
        isolating: str | None = None,
    ) -> Generator[Any, None, None]:
        """Yield `function(task)` for each task, in order; raise `Undecided` at the deadline.

        `returns` is the type of a result, by which a checkpoint rebuilds it (see `restored`).
        A result must depend on `function` and its task alone. So a task that runs out of time
        raises `Undecided`, and never returns part of a result. Tasks are drawn lazily, and
        `total` says how many a generator has.

        A task whose worker dies raises `Undecided` in its turn or, with `skip_lost`, at the end.

        `isolating` names the user's module that the function comes from. The tasks then run in
        processes that run nothing else, so that they neither find nor leave any state.
        """
        job = _Job(function, self._saved is not None, isolating, self.deadline, uuid.uuid4().hex)
        try:
            yield from self._in_order(job, tasks, returns, total, skip_lost)
        finally:
            end_job(job.name)

    def _in_order(
        self, job: "_Job", tasks: Iterable[Any], returns: Any, total: int | None, skip_lost: bool
    ) -> Iterator[Any]:
        total = len(tasks) if isinstance(tasks, Sized) else total
        early: dict[int, Any] = {}
        done, lost = 0, None
        for position, result in self._results(job, tasks, total, returns):
            early[position] = result
            self.progress(done + len(early), total)
            while done in early:
                result, done = early.pop(done), done + 1
                if not isinstance(result, Lost):
                    yield result
                elif skip_lost:
                    lost = result
                else:
                    raise result
        if lost:
            raise lost

    def _results(
        self, job: "_Job", tasks: Iterable[Task], total: int | None, returns: Any
    ) -> Iterator[tuple[int, Any]]:
        """Yield each task's position and result, as soon as it is read back or computed."""
        saved = self._saved
        if saved is None:
            yield from self._compute(job, iter(tasks), total)
            return
        question = fingerprint((own_code(), job.function))
        keyed = ((n, fingerprint((question, task)), task) for n, task in enumerate(tasks))
        recalled: list[tuple[int, Any]] = []
        sent: list[tuple[int, str]] = []

        def recall(position: int, key: str) -> bool:
            self.deadline.check()
            if (text := saved.recall(key)) is not None:
                recalled.append((position, restored(returns, json.loads(text))))
            return text is not None

        def unsaved(rest: Iterable[tuple[int, str, Task]]) -> Iterator[Task]:
            for position, key, task in rest:
                if not recall(position, key):
                    sent.append((position, key))
                    yield task

        # The saved results at the start may be all that the caller wants.
        for first in keyed:
            if not recall(*first[:2]):
                break
            yield recalled.pop()
        else:
            return
        left = total and total - first[0]
        for index, result in self._compute(job, unsaved(chain([first], keyed)), left):
            position, key = sent[index]
            if not isinstance(result, Lost):
                result, files = result
                saved.record(key, json.dumps(plain(result)), files)
            yield position, result
            while recalled:
                yield recalled.pop()
        yield from recalled

    def _compute(
        self, job: "_Job", tasks: Iterator[Any], total: int | None
    ) -> Iterator[tuple[int, Any]]:
        executor, done = self.executor, 0
        if executor is None and self.deadline.limited and not job.isolating:
            executor = self._workers_for(job)
        elif executor is None:
            start = time.monotonic()
            for finished in completed(job, tasks, None, self.deadline):
                yield finished
                done += 1
                spent = time.monotonic() - start
                ahead = spent if total is None else spent * (total - done) / done / 4
                if min(spent, ahead) > (_PATIENCE_ONCE_STARTED if self._pool else _PATIENCE):
                    break
            following = list(islice(tasks, 2))
            tasks = chain(following, tasks)
            # One last task is no quicker in a worker.
            executor = self._workers_for(job) if cores() > 1 and len(following) > 1 else None
        for index, result in attempted(job, tasks, executor, self.deadline):
            yield done + index, result

    def _workers_for(self, job: "_Job") -> Executor | None:
        """Return a process for each core, or None if the job can run only in this one."""
        self.deadline.check()
        try:
            ((_, arrived),) = completed(_arrives, [job.pickled()], self.pool, self.deadline)
        except InputError:
            return None
        return self.pool if arrived else None


@dataclass
class _Job:
    """A function that is pickled once, and by value if it is a script's."""

    function: Callable[[Any], Any]
    note_sources: bool
    isolating: str | None
    deadline: Deadline
    name: str
    _pickled: bytes = b""

    def __call__(self, task: Any) -> Any:
        work = partial(_with_sources, self.function) if self.note_sources else self.function
        if self.isolating is None:
            return work(task)
        return run_isolated(self.name, work, task, self.deadline, sys.modules.get(self.isolating))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (
            self.pickled(),
            self.note_sources,
            self.isolating,
            self.deadline,
            self.name,
        )

    def pickled(self) -> bytes:
        self._pickled = self._pickled or dumps(self.function)
        return self._pickled


def _unpickle(function: bytes, *settings: Any) -> _Job:
    return _Job(pickle.loads(function), *settings)


def _with_sources(function: Callable[[Any], Any], task: Any) -> tuple[Any, dict[str, str]]:
    """Return a task's result, with the digests of the user's files that it may rest on."""
    read: dict[str, str] = {}
    with noting_reads(read):
        result = function(task)
    return result, read | sources()


def _arrives(function: bytes) -> bool:
    """Say whether a worker can rebuild the function: it may name something only the parent has."""
    try:
        pickle.loads(function)
    except (AttributeError, ImportError):
        return False
    return True
