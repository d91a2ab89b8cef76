"""Time every command beside its peers, and check that their answers agree.

python -m benchmarks [AREA…] [--only TEXT] [--seed N] [--write]
"""

import argparse
import importlib
import os
import pkgutil
import random
import sys
import tempfile
from pathlib import Path

# Before NumPy loads: every contender's linear algebra gets one thread.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

from benchmarks import jobs
from benchmarks.job import SEED
from benchmarks.measure import time_call, time_command
from benchmarks.table import HEADER, Outcome, row, write_docs

AREAS = [module.name for module in pkgutil.iter_modules(jobs.__path__)]


def run(job, seed):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as spare:
        given = job.prepare(Path(folder), seed)
        warm_up = job.warm_up and job.warm_up(Path(spare), seed + 1)
        ours = time_call(job.ours, given, warm_up, job.limit)
        peers = {
            name: time_call(peer, given, warm_up, job.limit) for name, peer in job.peers.items()
        }
        arguments = [str(seed) if word == SEED else word for word in job.command or ()]
        command = time_command(arguments, folder, 3 * job.limit) if arguments else None
    return Outcome(job, ours, command, peers)


def run_area(area, arguments):
    """Print and yield the outcome of each job that was asked for."""
    for job in importlib.import_module(f"benchmarks.jobs.{area}").JOBS:
        if arguments.only not in f"{job.name} {job.size}" or (arguments.write and not job.peers):
            continue
        try:
            outcome = run(job, arguments.seed)
        except FileNotFoundError as error:
            print(f"Skipped {job.name}, {job.size}: no {error.filename}", file=sys.stderr)
            continue
        print(row(outcome), flush=True)
        yield outcome


def main():
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description=__doc__.split("\n")[0]
    )
    parser.add_argument("areas", nargs="*", metavar="AREA", help=f"of {', '.join(AREAS)}")
    parser.add_argument("--only", default="", metavar="TEXT", help="jobs with this in their title")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: fresh")
    parser.add_argument(
        "--write", action="store_true", help="put the jobs with peers in the manual"
    )
    arguments = parser.parse_args()
    if arguments.write and arguments.only:
        parser.error("--write replaces whole areas, so it cannot go with --only")
    print(f"Seed {arguments.seed}\n\n{HEADER}")
    wrong = False
    for area in arguments.areas or AREAS:
        outcomes = list(run_area(area, arguments))
        if not all(outcome.agrees for outcome in outcomes):
            wrong = True
        elif arguments.write and outcomes:
            # Each area is written as it ends, so a run that is stopped keeps what it has.
            write_docs(area, outcomes, arguments.seed)
    return int(wrong)


if __name__ == "__main__":
    sys.exit(main())
