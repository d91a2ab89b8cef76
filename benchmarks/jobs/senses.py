"""`senses`. The nearest peer, IBM Model 1, only aligns, so their answers cannot be compared.

`benchmarks.accuracy` says how often each is right.
"""

from functools import partial

import lexground
from benchmarks.job import Job
from benchmarks.jobs.solve import copied, prepared, real, zipf
from benchmarks.peers import ibm1

CORPORA = {
    "Z(100, 100, 25), 10% homonyms": partial(zipf, (100, 100, 25), homonymy=0.1),
    "Z(10³, 10³, 250), 10% homonyms": partial(zipf, (10**3, 10**3, 250), homonymy=0.1),
    "Z(10⁴, 10⁴, 2500), 10% homonyms": partial(zipf, (10**4, 10**4, 2500), homonymy=0.1),
    "Z(10⁵, 10⁴, 2500), 10% homonyms": partial(zipf, (10**5, 10**4, 2500), homonymy=0.1),
    "One line of 3,000 morphemes and sememes": lambda seed: lexground.Corpus.from_pairs(
        [([f"w{i}" for i in range(3000)], [f"s{i}" for i in range(3000)])]
    ),
    "Lezgi": partial(real, "glossed/lezgi.pairs.tsv"),
}


def ours(given):
    lexground.senses(given.corpus)


def aligned(given):
    ibm1.align(given.corpus)


EVE = Job(
    "senses",
    "Eve",
    partial(copied, "child/eve-train.variable-free.tsv", format="terms"),
    ours,
    {"IBM Model 1": aligned},
    ["senses", "corpus.tsv", "--format", "terms"],
    partial(prepared, partial(zipf, (30, 30, 10), homonymy=0.1, meaning_size=(1, 2))),
)
JOBS = [
    Job(
        "senses",
        size,
        partial(prepared, make, peers=False),
        ours,
        command=["senses", "corpus.tsv"],
        limit=40,
    )
    for size, make in CORPORA.items()
] + [EVE]
