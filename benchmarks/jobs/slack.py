"""`solve` and `predict` with `--slack`."""

from functools import partial

import numpy as np

import lexground
from benchmarks.job import SHARED, Job
from benchmarks.jobs.solve import prepared, real
from benchmarks.peers import margins


def with_wrong_lines(size, seed):
    """Return a Zipf corpus in which 2% of the lines have another's meaning, and its true map."""
    made = lexground.generate(
        **dict(zip(("sentences", "morphemes", "sememes"), size, strict=True)), seed=seed
    )
    corpus, rng, rows = made.corpus, np.random.default_rng(seed), np.arange(size[0])
    wrong = rng.choice(len(rows), len(rows) // 50, replace=False)
    rows[wrong] = rng.integers(len(rows), size=len(wrong))
    names = {"morphemes": corpus.morphemes, "sememes": corpus.sememes}
    return lexground.Corpus.from_matrices(corpus.A, corpus.B[rows], **names), made.lexicon


def noisy(size, seed):
    return with_wrong_lines(size, seed)[0]


def with_ends_marked(source, copy, ngrams):
    """Read a file with a word added at each end of every sentence."""
    lines = source.read_text(encoding="utf-8").splitlines(keepends=True)
    copy.write_text("".join("^ " + line.replace("\t", " $\t", 1) for line in lines), "utf-8")
    return lexground.read(copy, ngrams=ngrams)


def ours(given):
    return [entry.margin for entry in lexground.solve(given.corpus, slack=1).lexicon.values()]


def solve_job(size, make, peer=True):
    return Job(
        "solve --slack 1",
        size,
        partial(prepared, make, peers=False),
        ours,
        {"HiGHS, warm": lambda given: margins.highs(given.corpus, 1)} if peer else {},
        ["solve", "corpus.tsv", "--slack", "1"],
        partial(prepared, partial(noisy, (100, 100, 25)), peers=False),
        limit=60,
    )


def geoquery(folder, seed):
    splits = SHARED / "geoquery/splits"
    return [
        with_ends_marked(splits / f"en-question.{part}.tsv", folder / f"{part}.tsv", 2)
        for part in ("train", "test")
    ]


JOBS = [
    solve_job("Z(10⁴, 2000, 1000), 2% wrong", partial(noisy, (10**4, 2000, 1000))),
    solve_job("Z(10⁵, 2000, 1000), 2% wrong", partial(noisy, (10**5, 2000, 1000))),
    solve_job("Z(10⁶, 10⁵, 25000), 2% wrong", partial(noisy, (10**6, 10**5, 25000)), peer=False),
    solve_job("Eve", partial(real, "child/eve-train.variable-free.tsv")),
    solve_job("Jobs", partial(real, "jobs/train.tsv")),
    solve_job("Overnight", partial(real, "overnight/calendar-train.tsv")),
    Job(
        "predict --slack 1",
        "GeoQuery, runs of 2",
        geoquery,
        lambda parts: lexground.predict(*parts, slack=1).tally,
        command=["predict", "train.tsv", "test.tsv", "--ngrams", "2", "--slack", "1"],
    ),
]
