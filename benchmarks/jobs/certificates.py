"""Certificates, `verify`, `export`, and the plain back ends."""

from functools import partial
from types import SimpleNamespace

import lexground
from benchmarks.job import Job
from benchmarks.jobs.solve import real, zipf

SMALL, USUAL, TENFOLD = (100, 100, 25), (2000, 500, 125), (20_000, 5000, 1250)
GENERATED = {"Z({:,}, {:,}, {:,})".format(*s): partial(zipf, s) for s in (SMALL, USUAL, TENFOLD)}
CERTIFIED = [
    *(("solve", size, make) for size, make in GENERATED.items()),
    ("solve", "COGS", partial(real, "cogs/train.pairs.tsv")),
    ("solve", "Tsez", partial(real, "glossed/tsez.pairs.tsv")),
    ("check", "multi30k", partial(real, "sentences/multi30k.txt")),
]


def written(make, folder, seed):
    lexground.write(folder / "corpus.tsv", corpus := make(seed))
    return SimpleNamespace(corpus=corpus, certificate=folder / "proof.json")


def certify(command, given):
    result = getattr(lexground, command)(given.corpus)
    return lexground.certify(result, given.corpus, output=given.certificate).verdict


def certified(command, make, folder, seed):
    given = written(make, folder, seed)
    certify(command, given)
    return given


def job(name, size, prepare, make, ours, command):
    warm_up = partial(prepare, partial(zipf, (30, 100, 50)))
    return Job(name, size, partial(prepare, make), ours, command=command, warm_up=warm_up)


def certify_job(command, size, make):
    return job(
        f"{command} and certify",
        size,
        written,
        make,
        partial(certify, command),
        [command, "corpus.tsv", "--certificate", "proof.json"],
    )


def verify_job(command, size, make):
    return job(
        f"verify {command}",
        size,
        partial(certified, command),
        make,
        lambda given: lexground.verify(given.certificate, given.corpus).verdict,
        ["verify", "proof.json", "corpus.tsv"],
    )


def export_job(to, size, make):
    return job(
        f"export {to}",
        size,
        written,
        make,
        lambda given: len(lexground.export(given.corpus, to=to).text),
        ["export", "corpus.tsv", "--to", to, "--output", "problem"],
    )


def backend_job(backend, size, make):
    return job(
        f"solve --backend {backend}",
        size,
        written,
        make,
        lambda given: lexground.solve(given.corpus, backend=backend).status,
        ["solve", "corpus.tsv", "--backend", backend],
    )


JOBS: list[Job] = [
    *(certify_job(*case) for case in CERTIFIED[:3]),
    *(verify_job(*case) for case in CERTIFIED),
    *(export_job("smtlib", *case) for case in GENERATED.items()),
    export_job("dimacs", *list(GENERATED.items())[1]),
    *(backend_job(name, *list(GENERATED.items())[1]) for name in ("z3", "sat")),
]
