"""What the solver libraries do by themselves, and what the calls make of it."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import z3
from pysat.examples.genhard import PHP
from pysat.solvers import Solver

from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.solvers import calls
from lexground.solvers.calls import (
    highs_run,
    interruptibly,
    load_z3,
    sat_solve,
    z3_check,
    z3_context,
)

GUARD = 10**4


def pigeonhole(name, holes):
    """Return a call that is false, and slow to see so, if the guard is assumed; else true."""
    clauses = [[-GUARD, *clause] for clause in PHP(holes).clauses]
    if name != "z3":
        solver = Solver(name=name, bootstrap_with=clauses)
        return lambda deadline, guard: sat_solve(solver, deadline, [guard])

    context = z3.Context()

    def literal(x):
        return z3.Bool(x, context) if x > 0 else z3.Not(z3.Bool(-x, context))

    solver = z3.SimpleSolver(ctx=context)
    solver.add([z3.Or(*map(literal, clause)) for clause in clauses])
    return lambda deadline, guard: z3_check(solver, deadline, [literal(guard)])


every_solver = pytest.mark.parametrize("name", ["z3", "glucose4", "minicard"])


@every_solver
def test_answers_are_plain_booleans_however_long_the_search(name):
    call = pigeonhole(name, 7)
    assert call(Deadline(), GUARD) is False
    assert call(Deadline(), -GUARD) is True


@every_solver
def test_a_timeout_is_raised_and_leaves_a_sat_solver_usable(name):
    call = pigeonhole(name, 13)
    with pytest.raises(Undecided):
        call(Deadline.after(0.1), GUARD)
    assert name == "z3" or call(Deadline(), -GUARD)


@pytest.fixture
def ctrl_c(monkeypatch):
    """Press Ctrl-C once, soon after a solver's thread has started."""
    timers = [threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT])]

    def interrupted(call, *others):
        def pressing():
            if timers:
                timers.pop().start()
            return call()

        return interruptibly(pressing, *others)

    monkeypatch.setattr(calls, "interruptibly", interrupted)
    # CP-SAT, which other tests run, leaves the signal set to kill the process.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@every_solver
def test_ctrl_c_inside_a_solver_is_a_keyboard_interrupt(name, ctrl_c):
    call = pigeonhole(name, 13)
    with pytest.raises(KeyboardInterrupt):
        call(Deadline(), GUARD)
    assert name == "z3" or call(Deadline(), -GUARD)


def test_a_z3_call_that_will_not_stop_is_left_behind_with_its_context(monkeypatch):
    solver, release = z3.SimpleSolver(ctx=z3_context()), threading.Event()
    monkeypatch.setattr(solver, "check", lambda: release.wait(30) and z3.sat)
    with pytest.raises(Undecided):
        z3_check(solver, Deadline.after(0.05))
    release.set()
    assert z3_context() is not solver.ctx


def test_an_error_inside_the_call_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        interruptibly(lambda: 1 // 0, lambda: None, Deadline())


def test_when_z3_gives_up_that_is_no_refutation():
    solver = z3.SimpleSolver()
    solver.set(rlimit=1)
    solver.add(z3.Int("x") + z3.Int("y") == 3)
    with pytest.raises(Undecided, match="Z3 stopped") as stop:
        z3_check(solver, Deadline())
    assert stop.value.cause is Cause.SOLVER


def test_each_thread_has_its_own_z3_context():
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(z3_context).result() is not z3_context()
    assert z3_context() is z3_context()


@pytest.mark.parametrize("name", ["glucose4", "minicard"])
def test_a_sat_call_stops_where_budgets_stop_nothing(name, monkeypatch):
    monkeypatch.setattr(calls, "_BUDGETS_HOLD", False)
    monkeypatch.setattr(Solver, "prop_budget", lambda *_: None)
    call = pigeonhole(name, 13)
    with pytest.raises(Undecided):
        call(Deadline.after(0.1), GUARD)
    assert call(Deadline(), -GUARD)


def test_highs_resets_its_scheduler_in_the_thread_that_ran_it(monkeypatch):
    import highspy

    highs, resets = highspy.Highs(), []
    reset = highs.resetGlobalScheduler

    def recorded(self, blocking):
        resets.append(threading.current_thread())
        reset(blocking)

    monkeypatch.setattr(highspy.Highs, "resetGlobalScheduler", recorded)
    highs.silent()
    highs.addVar(2, 5)
    highs.changeColCost(0, 1)
    highs_run(highs, Deadline())
    assert list(highs.getSolution().col_value) == [2]
    assert len(resets) == 1 and resets[0] is not threading.current_thread()


def test_a_z3_that_cannot_load_is_one_line_and_only_where_it_is_needed(cli, monkeypatch, tmp_path):
    (tmp_path / "z3.py").write_text("print('advice')\nraise Exception('libz3.so not found.')")
    (tmp_path / "c.tsv").write_text("a b\tX\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "z3")
    load_z3.cache_clear()
    with pytest.raises(InputError, match="not found"):
        load_z3()
    run = cli("solve", "c.tsv", "--backend", "z3")
    assert (run.exit, run.out, run.err.count("\n")) == (2, "", 1)
    assert cli("solve", "c.tsv", "--json").json["count"] == "2"
