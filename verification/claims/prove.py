"""Settling claims by search."""

import os
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace

from lexground.runtime.deadline import Deadline
from lexground.runtime.errors import InputError
from lexground.runtime.sweep import Sweep
from lexground.runtime.workers import Progress, no_progress
from lexground.verification.claims.claim import Claim
from lexground.verification.claims.results import Findings
from lexground.verification.claims.script import claims_in
from lexground.verification.claims.settle import check_size, settle

Claims = str | os.PathLike[str] | Claim | Iterable[Claim] | None


def prove(
    claims: Claims = None,
    *,
    only: Iterable[str] = (),
    timeout: float | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress = no_progress,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Findings:
    """Settle a claim, several, those of a script, or by default the paper's.

    `only` chooses claims by name. `progress` is told how many cases have been judged.
    """
    deadline, judged = Deadline.after(timeout), 0

    def count(cases: int) -> None:
        nonlocal judged
        judged += cases
        progress(judged, None)

    with Sweep(executor, deadline, checkpoint=checkpoint) as sweep:
        listed = _named_apart(_listed(claims, sweep))
        chosen = _chosen(listed, [only] if isinstance(only, str) else list(only))
        for claim in chosen:
            check_size(claim)
        results = tuple(settle(claim, sweep, seed, count) for claim in chosen)
    return Findings(results, all(result.as_expected for result in results))


def _listed(claims: Claims, sweep: Sweep) -> list[Claim]:
    if claims is None:
        from lexground.verification.claims import paper, theorems

        named = {**vars(theorems), **vars(paper)}
        return [value for value in named.values() if isinstance(value, Claim)]
    if isinstance(claims, str | os.PathLike):
        return claims_in(claims, sweep)
    listed = list(claims) if isinstance(claims, Iterable) else [claims]
    if not listed or not all(isinstance(claim, Claim) for claim in listed):
        raise InputError("prove needs a script, or functions decorated with @claim or @example")
    return listed


def _named_apart(claims: list[Claim]) -> list[Claim]:
    """Number the claims that share a name, as those made in a loop do."""
    totals, seen = Counter(claim.name for claim in claims), Counter[str]()
    named = []
    for claim in claims:
        seen[claim.name] += 1
        suffix = f"-{seen[claim.name]}" if totals[claim.name] > 1 else ""
        named.append(replace(claim, name=claim.name + suffix))
    return named


def _chosen(claims: list[Claim], only: list[str]) -> list[Claim]:
    names = [claim.name for claim in claims]
    if unknown := set(only).difference(names):
        raise InputError(f"there is no claim {min(unknown)!r}; choose from {', '.join(names)}")
    return [claim for claim in claims if not only or claim.name in only]
