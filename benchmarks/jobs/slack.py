"""`solve` and `predict` with `--slack`."""

from functools import partial

import lexground
from benchmarks.job import NO_TIMEOUT, SHARED, Job
from benchmarks.jobs.solve import MILLION, copied, noisy, prepared
from benchmarks.peers import margins

TERMS = "--format", "terms"


def with_ends_marked(source, copy, ngrams):
    """Read a file with a word added at each end of every sentence."""
    lines = source.read_text(encoding="utf-8").splitlines(keepends=True)
    copy.write_text("".join("^ " + line.replace("\t", " $\t", 1) for line in lines), "utf-8")
    return lexground.read(copy, format="terms", ngrams=ngrams)


def ours(given):
    entries = lexground.solve(given.corpus, slack=1, timeout=None).lexicon
    return [entry.margin for entry in entries.values()]


def solve_job(size, prepare, *options, limit=20):
    return Job(
        "solve --slack 1",
        size,
        prepare,
        ours,
        {"HiGHS, warm": lambda given: margins.highs(given.corpus, 1)},
        ["solve", "corpus.tsv", "--slack", "1", *NO_TIMEOUT, *options],
        generated((100, 100, 25)),
        limit,
    )


def generated(size):
    return partial(prepared, partial(noisy, size), peers=False)


def terms_job(size, name):
    return solve_job(size, partial(copied, name, format="terms"), *TERMS)


def geoquery(folder, seed):
    splits = SHARED / "geoquery/splits"
    return [
        with_ends_marked(splits / f"en-question.{part}.tsv", folder / f"{part}.tsv", 2)
        for part in ("train", "test")
    ]


JOBS = [
    solve_job("Z(10⁴, 2000, 1000), 2% wrong", generated((10**4, 2000, 1000))),
    solve_job("Z(10⁵, 2000, 1000), 2% wrong", generated((10**5, 2000, 1000))),
    solve_job("Z(10⁶, 10⁵, 25000), 2% wrong", generated(MILLION), limit=45),
    terms_job("Eve", "child/eve-train.variable-free.tsv"),
    terms_job("Jobs", "jobs/train.tsv"),
    terms_job("Overnight", "overnight/calendar-train.tsv"),
    Job(
        "predict --slack 1",
        "GeoQuery, runs of 2",
        geoquery,
        lambda parts: lexground.predict(*parts, slack=1).tally,
        command=["predict", "train.tsv", "test.tsv", "--ngrams", "2", "--slack", "1", *TERMS],
    ),
]
