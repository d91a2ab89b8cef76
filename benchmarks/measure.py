"""Timing one contender in a process of its own."""

import gc
import multiprocessing.connection
import os
import resource
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

# A quick contender runs again, and its best time counts, until it has had this long.
REPEAT_FOR = 0.6
MOST_RUNS = 5
# On a virtual machine, whichever contender first touches much memory pays extra for it.
SECOND_RUN_BELOW = 2
WARM_UP_LIMIT = 60


@dataclass(frozen=True)
class Timing:
    """Wall-clock seconds and peak megabytes. `seconds` is None if the limit stopped it."""

    seconds: float | None
    megabytes: float | None = None
    answer: Any = None


def time_call(function, given, warm_up, limit):
    """Time `function(given)`. Each run is a fresh fork, so none gains from another's caches."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def child():
        os.setpgid(0, 0)
        os.dup2(2, 1)
        # If the runner is killed, nothing else would stop a contender that has stalled.
        signal.alarm(WARM_UP_LIMIT + int(limit) + 5)
        if warm_up is not None:
            function(warm_up)
        # Otherwise the collector would charge the contender for walking the others' inputs.
        gc.freeze()
        sender.send(None)
        start = time.perf_counter()
        answer = function(given)
        seconds = time.perf_counter() - start
        sender.send(Timing(seconds, _megabytes(resource.getrusage(resource.RUSAGE_SELF)), answer))

    def once():
        process = context.Process(target=child)
        process.start()
        try:
            for allowed in (WARM_UP_LIMIT, limit):
                ready = multiprocessing.connection.wait([receiver, process.sentinel], allowed)
                if not ready:
                    return Timing(None)
                if receiver not in ready:
                    raise RuntimeError("a contender crashed")
                timing = receiver.recv()
            return timing
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.join()

    return _best(once)


def time_command(arguments, folder, limit):
    """Time `lexground ARGUMENTS` from start to exit, reading and printing included."""

    def once():
        # Linux counts a parent's memory in its child's peak, so a small process does the starting.
        launch = [
            sys.executable,
            __file__,
            str(limit),
            sys.executable,
            "-m",
            "lexground",
            *arguments,
        ]
        done = subprocess.run(launch, cwd=folder, capture_output=True, text=True, check=True)
        if not done.stdout:
            return Timing(None)
        seconds, megabytes, status = map(float, done.stdout.split())
        if status not in (0, 1, 3) or "Traceback" in done.stderr:
            raise RuntimeError(f"lexground {' '.join(arguments)} failed: {done.stderr}")
        return Timing(seconds, megabytes)

    return _best(once)


def _best(once):
    start, runs = time.perf_counter(), [once()]
    if runs[0].seconds and runs[0].seconds < SECOND_RUN_BELOW:
        runs.append(once())
    while runs[-1].seconds and len(runs) < MOST_RUNS and time.perf_counter() - start < REPEAT_FOR:
        runs.append(once())
    return min(runs, key=lambda run: run.seconds or float("inf"))


def _megabytes(usage):
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _launch(limit, *command):
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)
    signal.signal(signal.SIGALRM, lambda *_: os.killpg(process.pid, signal.SIGKILL))
    signal.setitimer(signal.ITIMER_REAL, float(limit))
    status = process.wait()
    if status != -signal.SIGKILL:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        print(time.perf_counter() - start, _megabytes(usage), status)


if __name__ == "__main__":
    _launch(*sys.argv[1:])
