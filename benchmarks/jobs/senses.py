"""`senses`. No peer does the same job; `benchmarks.accuracy` compares it with IBM Model 1."""

from functools import partial

import lexground
from benchmarks.job import Job
from benchmarks.jobs.solve import prepared, real, zipf

CORPORA = {
    "Z(100, 100, 25), 10% homonyms": partial(zipf, (100, 100, 25), homonymy=0.1),
    "Z(10³, 10³, 250), 10% homonyms": partial(zipf, (10**3, 10**3, 250), homonymy=0.1),
    "Z(10⁴, 10⁴, 2500), 10% homonyms": partial(zipf, (10**4, 10**4, 2500), homonymy=0.1),
    "Z(10⁵, 10⁴, 2500), 10% homonyms": partial(zipf, (10**5, 10**4, 2500), homonymy=0.1),
    "One line of 3,000 morphemes and sememes": lambda seed: lexground.Corpus.from_pairs(
        [([f"w{i}" for i in range(3000)], [f"s{i}" for i in range(3000)])]
    ),
    "Lezgi": partial(real, "glossed/lezgi.pairs.tsv"),
    "Eve": partial(real, "child/eve-train.variable-free.tsv"),
}

JOBS = [
    Job(
        "senses",
        size,
        partial(prepared, make, peers=False),
        lambda given: lexground.senses(given.corpus).total,
        command=["senses", "corpus.tsv"],
        limit=40,
    )
    for size, make in CORPORA.items()
]
