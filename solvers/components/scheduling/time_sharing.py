"""Sharing the time among systems, so that a hard one starves no other."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.workers import completed, cores, process_pool
from lexground.solvers.components.scheduling.goals import advance
from lexground.solvers.system import Goal, Knowledge

# Seconds. Starting workers takes about as long as the first slice.
_FIRST_SLICE = 1.0
_LEAST_SLICE = 0.02
# Slices halve as they are used up, so those of one goal waste at most an eighth of the time.
_FOR_A_FIRST_SLICE = 1 / 16
# Workers stop a little early, or what they have proved would be lost with them.
_FOR_WORKERS = 0.95
# Each may fill its budget of memory.
_MOST_WORKERS = 8


def schedule(knowledge: list[Knowledge], goal: Goal, deadline: Deadline) -> list[Knowledge]:
    """Advance all: first in short slices, goal by goal, then the hard ones side by side."""
    if len(knowledge) > 1:
        knowledge = _in_slices(knowledge, goal, deadline)
    hard = [i for i, known in enumerate(knowledge) if not known.reaches(goal)]
    # The least advanced go first, and of those the largest, whose series the others may reuse.
    hard.sort(key=lambda i: (sum(map(knowledge[i].reaches, Goal)), -sum(knowledge[i].upper)))
    results = dict(enumerate(knowledge))
    try:
        _in_rounds(results, hard, goal, deadline)
    except Undecided as stop:
        # A lost worker is the cause only where nothing else is on record.
        results |= {
            i: replace(results[i], cause=stop.cause) for i in hard if results[i].cause is Cause.TIME
        }
    return list(results.values())


def _in_slices(knowledge: list[Knowledge], goal: Goal, deadline: Deadline) -> list[Knowledge]:
    """Each slice that is used up halves the next, which bounds the work that is done twice."""
    knowledge, easy = list(knowledge), list(range(len(knowledge)))
    for stage in list(Goal)[:goal]:
        seconds = min(_FIRST_SLICE, deadline.remaining * _FOR_A_FIRST_SLICE)
        for i in easy:
            knowledge[i] = advance(knowledge[i], stage, deadline.within(_LEAST_SLICE + seconds))
            if not knowledge[i].reaches(stage):
                seconds /= 2
        easy = [i for i in easy if knowledge[i].reaches(stage)]
    return knowledge


def _in_rounds(
    knowledge: dict[int, Knowledge], hard: list[int], goal: Goal, deadline: Deadline
) -> None:
    """Give each an equal share of the time left, and again to those that used theirs up."""
    parallel = len(hard) > 1 and deadline.remaining > 2 * _FIRST_SLICE
    workers = min(cores(), len(hard), _MOST_WORKERS) if parallel else 1
    closing = deadline.share(_FOR_WORKERS) if workers > 1 else deadline
    with process_pool(workers) if workers > 1 else nullcontext() as pool:
        while hard and not closing.expired:
            seconds = max(_LEAST_SLICE, closing.remaining / -(-len(hard) // workers))
            attempt = partial(_attempt, goal=goal, seconds=seconds, deadline=closing)
            again = []
            for k, (known, cut_off) in completed(
                attempt, [knowledge[i] for i in hard], pool, deadline
            ):
                knowledge[hard[k]] = known
                if cut_off:
                    again.append(k)
            hard = [hard[k] for k in sorted(again)]


def _attempt(
    known: Knowledge, goal: Goal, seconds: float, deadline: Deadline
) -> tuple[Knowledge, bool]:
    """Return the knowledge advanced, and whether it was time, not memory, that held it back."""
    budget = deadline.within(seconds)
    known = advance(known, goal, budget)
    return known, budget.expired and not known.reaches(goal)
