"""Corpora that propagation does not settle: dense sentences, and large counts."""

import math
import random
from collections import Counter
from functools import partial
from itertools import product
from types import SimpleNamespace

import lexground
from benchmarks.job import Job
from benchmarks.peers import systems
from lexground.runtime.deadline import Deadline
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.system import Goal

# HiGHS and Z3 were slower than CP-SAT on each shape tried. Minicard wins on some wide corpora.
FINDERS = {"CP-SAT": systems.cp_sat}
COUNTERS = {"Ganak": systems.ganak, "Normaliz": systems.normaliz, "clingo": systems.clingo}


def dense(sentences, morphemes, seed):
    """Long sentences of equally frequent morphemes, fewer than would give full rank."""
    return lexground.generate(
        sentences=sentences, morphemes=morphemes, sememes=5, zipf=0, length=(15, 25), seed=seed
    ).corpus


def everywhere(sentences, morphemes, seed):
    """Every sentence means one sememe, which a marker hidden among Zipf's morphemes supplies."""
    rng, weights = random.Random(seed), [1 / rank for rank in range(1, morphemes + 1)]
    words = [f"w{i}" for i in range(morphemes)]
    return lexground.Corpus.from_pairs(
        (
            [
                *rng.choices(words, weights, k=rng.randint(3, 12)),
                f"m{rng.randrange(sentences // 6)}",
            ],
            "X",
        )
        for _ in range(sentences)
    )


def one_sentence(tokens, total, seed):
    words = random.Random(seed).choices(range(tokens // 2), k=tokens)
    return lexground.Corpus.from_pairs([(Counter(f"w{i}" for i in words), {"X": total})])


def zipf_sentence(tokens, seed):
    """One sentence with Zipf's frequencies, each of whose morphemes means one of 10 sememes."""
    weights = [1 / rank for rank in range(1, tokens + 1)]
    words = random.Random(seed).choices(range(tokens), weights, k=tokens)
    return lexground.Corpus.from_pairs([([f"w{i}" for i in words], [f"s{i % 10}" for i in words])])


def cube(total, seed):
    """The 3 × 3 × 3 tables whose lines all have one sum."""
    cells = list(product("012", repeat=3))
    lines = {(axis, cell[:axis] + cell[axis + 1 :]) for cell in cells for axis in range(3)}
    return lexground.Corpus.from_pairs(
        (["".join(c) for c in cells if c[:axis] + c[axis + 1 :] == rest], {"X": total})
        for axis, rest in sorted(lines)
    )


def family(makers, copies, folder, seed):
    """Make each shape on several seeds. The first corpus is also written."""
    corpora = [make(copies * seed + k) for make in makers for k in range(copies)]
    lexground.write(folder / "corpus.jsonl", corpora[0])
    return SimpleNamespace(corpora=corpora, matrices=[(corpus.A, corpus.B) for corpus in corpora])


def by_peer(question, peer):
    return lambda given: [question(peer, corpus) for corpus in given.corpora]


def status_job(size, shapes, copies, finders=FINDERS, limit=25, warm=(50, 90)):
    return Job(
        "dense sentences: status",
        size,
        partial(family, [partial(dense, *shape) for shape in shapes], copies),
        lambda given: [
            equivalence_class(corpus, Deadline(), goal=Goal.UNIQUENESS).status
            for corpus in given.corpora
        ],
        {name: by_peer(systems.status, finder) for name, finder in finders.items()},
        warm_up=partial(family, [partial(dense, *warm)], 1),
        limit=limit,
    )


def count_job(size, makers, copies=1, limit=2, counters=COUNTERS, name="large counts", warm=None):
    """A command reads one corpus, so a job of several has no command to time."""
    return Job(
        name,
        size,
        partial(family, makers, copies),
        lambda given: [lexground.solve(corpus).count for corpus in given.corpora],
        {peer: by_peer(systems.counted, counter) for peer, counter in counters.items()},
        ["solve", "corpus.jsonl"] if copies * len(makers) == 1 else None,
        partial(family, [warm or partial(cube, 1)], 1),
        limit,
    )


def dense_jobs(sentences, morphemes, copies):
    size = f"{copies} of {sentences} × {morphemes}"
    listing = {"CP-SAT": partial(systems.cp_sat, enough=math.inf)}
    make, warm = partial(dense, sentences, morphemes), partial(dense, 50, 90)
    yield status_job(size, [(sentences, morphemes)], copies)
    yield count_job(size, [make], copies, 25, listing, "dense sentences: count", warm)


JOBS = [
    status_job("5 of 20 × 50", [(20, 50)], 5),
    status_job(
        "20 of 40 × 200", [(40, 200)], 20, FINDERS | {"Minicard": systems.minicard}, 4, (30, 200)
    ),
    *dense_jobs(50, 100, 5),
    *dense_jobs(105, 200, 3),
    *dense_jobs(210, 400, 2),
    count_job("5 of 100 sentences with one sememe", [partial(everywhere, 100, 1000)], 5),
    count_job("500 sentences with one sememe", [partial(everywhere, 500, 5000)], limit=3),
    count_job("one sentence of 200 tokens", [partial(one_sentence, 200, 100)]),
    count_job("3 × 3 × 3 tables, sums 14", [partial(cube, 14)], limit=3),
    *(
        count_job(f"Zipf sentence of {n:,} tokens", [partial(zipf_sentence, n)], 1, 20, {})
        for n in (10**4, 10**5)
    ),
]
