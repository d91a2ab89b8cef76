"""Finding the claims in a user's script."""

import uuid
from dataclasses import replace
from functools import partial

from lexground.runtime.deadline import NEVER, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.files import PathLike, read_bytes
from lexground.runtime.isolation import end_job, run_isolated
from lexground.runtime.scripts import run_script
from lexground.runtime.sweep import Sweep
from lexground.verification.claims.claim import Claim
from lexground.verification.claims.decorators import defined
from lexground.verification.claims.quantifiers import judging
from lexground.verification.crosscheck.parts import outer_variables

# Seconds. However short the timeout, a script has this long to load.
_LEAST_TO_LOAD = 1.0


def claims_in(script: PathLike, sweep: Sweep) -> list[Claim]:
    """Return the claims that a script defines or names.

    Under a deadline another process loads it first, to show that it ends.
    """
    name, source = read_bytes(script)
    if sweep.deadline.limited:
        limit = Deadline.after(max(sweep.deadline.remaining, _LEAST_TO_LOAD))
        job = uuid.uuid4().hex
        try:
            # Starting a process is no part of the script's time.
            run_isolated(job, partial(_ends, source), None, NEVER)
            run_isolated(job, partial(_ends, source), name, limit)
        except Undecided as error:
            stage = "was still loading when" if error.cause is Cause.TIME else "did not load:"
            raise InputError(f"{name} {stage} {error}") from error
        finally:
            end_job(job)
    with sweep.noting_reads():
        return _load(source, name)


def _ends(source: bytes, filename: str | None) -> None:
    if filename:
        _load(source, filename)


def _load(source: bytes, filename: str) -> list[Claim]:
    made: dict[Claim, dict[str, object]] = {}
    collecting = defined.set(made)
    try:
        with judging(None, Deadline()) as searches:
            module = run_script(source, filename)
    finally:
        defined.reset(collecting)
    named = {value: name for name, value in vars(module).items() if isinstance(value, Claim)}
    own = [claim for claim in made if claim.function.__globals__ is vars(module)]
    if not (own or named):
        raise InputError(f"{filename} has no claims; decorate a function with @claim or @example")
    claims, listed = dict.fromkeys([*own, *named]), tuple(sorted(searches.maps))
    return [
        replace(c, name=named.get(c, c.name), listed=listed, flaw=_rebound(c, made.get(c, {})))
        for c in claims
    ]


def _rebound(claim: Claim, then: dict[str, object]) -> str | None:
    """Say so if a claim would run with another value than it was defined with, as in a loop."""
    now = outer_variables(claim.function)
    for name, value in then.items():
        if now.get(name) is not value:
            return (
                f"{name} has changed since the claim was defined; "
                "make the claim in a function that takes it as a parameter"
            )
    return None
