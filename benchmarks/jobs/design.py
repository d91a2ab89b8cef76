"""`design` in each of its uses."""

from functools import partial

import lexground
from benchmarks.job import SEED, Job
from benchmarks.jobs.check import prepared, sentence_set
from benchmarks.jobs.solve import real, zipf
from benchmarks.peers.sparse_rank import sympy_rank


def from_nothing(morphemes):
    return Job(
        "design, from nothing",
        f"{morphemes:,} morphemes in threes",
        lambda folder, seed: {"morphemes": morphemes, "length": 3, "seed": seed},
        lambda request: lexground.design(**request).size,
        command=["design", "--morphemes", str(morphemes), "--length", "3", "--seed", SEED],
        warm_up=lambda folder, seed: {"morphemes": 5, "length": 3},
    )


def for_a_lab(words):
    request = {"morphemes": words, "length": 4, "trials": words * 3 // 2, "spacing": 1}
    request |= {"assume": "one-to-one", "subjects": 20, "test": 4}
    options = [text for name, value in request.items() for text in (f"--{name}", str(value))]
    return Job(
        "design, for 20 subjects",
        f"{words:,} words in {request['trials']:,} trials",
        lambda folder, seed: {**request, "seed": seed},
        lambda request: len(lexground.design(**request).subjects),
        command=["design", *options, "--seed", SEED, "--output", "trials.csv"],
        warm_up=lambda folder, seed: {"morphemes": 5, "length": 3, "subjects": 1},
    )


def repair(size, make):
    return Job(
        "design --repair",
        size,
        partial(prepared, make),
        lambda corpus: len(lexground.design(corpus, repair=True).added),
        command=["design", "corpus.tsv", "--repair"],
        warm_up=partial(prepared, partial(sentence_set, (100, 300))),
    )


def from_a_file(name, size, make, peers):
    return Job(
        f"design, from a {name}",
        size,
        partial(prepared, make),
        lambda corpus: lexground.design(corpus).size,
        peers,
        ["design", "corpus.tsv"],
        partial(prepared, partial(zipf, (100, 100, 25))),
    )


JOBS = [
    *map(from_nothing, (18, 1000, 10**4)),
    *map(for_a_lab, (18, 180)),
    *(repair(f"Z({n:,}, {n:,})", partial(sentence_set, (n, n))) for n in (1000, 10**4)),
    repair("English Web Treebank", partial(real, "sentences/en_ewt-ud-dev.conllu")),
    *(
        from_a_file(
            "pool", f"Z({m:,}, {n:,})", partial(sentence_set, (m, n)), {"SymPy": sympy_rank}
        )
        for m, n in ((1000, 100), (10**4, 1000), (10**5, 10**4))
    ),
    *(
        from_a_file("corpus", f"Z({n:,}, {n:,}, {n // 4:,})", partial(zipf, (n, n, n // 4)), {})
        for n in (100, 1000, 10**4)
    ),
    from_a_file("corpus", "COGS", partial(real, "cogs/train.pairs.tsv"), {}),
]
