"""`fit`: on meanings with and without `--set-aside`, and on candidates, scenes and glosses."""

from functools import partial

import lexground
from benchmarks.job import NO_TIMEOUT, Job
from benchmarks.jobs.solve import SIZES, as_arguments, copied, prepared, real, zipf
from benchmarks.peers import best_fit
from benchmarks.scenes import talk

PEERS = {
    "HiGHS": lambda given: best_fit.highs(given.corpus),
    "CP-SAT": lambda given: best_fit.cp_sat(given.corpus),
}
SMALL, USUAL, TENFOLD = (
    (f"{name}, 2% noise", partial(zipf, size, noise=0.02)) for name, size in SIZES.items()
)
GEOQUERY = "GeoQuery", partial(real, "geoquery/train.pairs.tsv")
COGS = "COGS without agent", partial(real, "cogs/train.pairs.tsv", ignore=["agent"])
OVERNIGHT, TSEZ = "overnight/calendar-train.tsv", "glossed/ddo-train-track2-uncovered"


def least_cost(given, *, set_aside):
    result = lexground.fit(given.corpus, set_aside=set_aside, timeout=None)
    return result.cost if result.optimal else None


def job(size, make, peers, *options):
    return Job(
        " ".join(["fit", *options]),
        size,
        partial(prepared, make, peers=False),
        partial(least_cost, set_aside=bool(options)),
        peers,
        command=["fit", "corpus.tsv", *NO_TIMEOUT, *options],
        warm_up=partial(prepared, SMALL[1], peers=False),
        limit=10,
    )


def published(size, name, limit, **options):
    """Return the job of proving a real corpus's least cost."""
    return Job(
        "fit",
        size,
        partial(copied, name, **options),
        partial(least_cost, set_aside=False),
        PEERS,
        command=["fit", "corpus.tsv", *NO_TIMEOUT, *as_arguments(options)],
        warm_up=made(SMALL[1]),
        limit=limit,
    )


def unproved(name, size, prepare, *options, timeout=60):
    def ours(given):
        lexground.fit(given.corpus, timeout=timeout)

    command = ["fit", "corpus.tsv", "--timeout", str(timeout), *options]
    return Job(name, size, prepare, ours, command=command)


def made(make):
    return partial(prepared, make, peers=False)


JOBS = [
    *(job(*corpus, PEERS) for corpus in (SMALL, USUAL, GEOQUERY, COGS)),
    published("Overnight", OVERNIGHT, 15, format="terms"),
    published("Overnight, runs of 2", OVERNIGHT, 30, format="terms", ngrams=2),
    published("Tsez, by the line", TSEZ, 10, unit="line"),
    job(*TENFOLD, {}),
    *(job(*corpus, {}, "--set-aside") for corpus in (SMALL, USUAL)),
    unproved("fit, slips", "Tsez", partial(copied, TSEZ)),
    unproved("fit --scene", "10⁴ lines of talk", made(lambda seed: talk(seed, 1000)[0]), "--scene"),
    unproved(
        "fit",
        "Z(10³, 10³, 250), 3 candidates, 2% noise",
        made(partial(zipf, (1000, 1000, 250), candidates=3, noise=0.02)),
    ),
    unproved(
        "fit --timeout 5",
        "Z(10³, 3 × 10⁵, 10⁵), 100 to 300 morphemes a line",
        made(partial(zipf, (1000, 300_000, 100_000), length=(100, 300))),
        timeout=5,
    ),
]
