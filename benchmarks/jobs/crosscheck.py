"""The factored Algorithm 2, and `crosscheck` on sampled texts and on every text."""

from functools import partial
from random import Random

import lexground
from benchmarks.job import SEED, SHARED, Job
from benchmarks.peers import breadth_first
from benchmarks.peers.incremental_z3 import fixed_at_checkpoints
from lexground.formal.learners.factored.learner import Algorithm2
from lexground.verification.crosscheck.every_text.alphabet import Bounds

CHECKPOINTS = 20


def cogs(folder, seed):
    path = SHARED / "cogs" / "train.pairs.tsv"
    path.stat()
    return lexground.read(path).ignoring(["agent", "theme", "xcomp"])


def long_tailed(sentences, folder, seed):
    """Return a corpus in which most morphemes occur once or twice, and many stay open."""
    sizes = {"sentences": sentences, "morphemes": 2 * sentences, "sememes": sentences}
    return lexground.generate(**sizes, seed=seed).corpus


def as_stream(make, folder, seed):
    stream = list(make(folder, seed))
    return stream, {len(stream) * (i + 1) // CHECKPOINTS for i in range(CHECKPOINTS)}


def algorithm2(given):
    stream, checkpoints = given
    learner, found = Algorithm2(), []
    for length, datum in enumerate(stream, 1):
        learner.observe(datum)
        if length in checkpoints:
            found.append(learner.belief().conjecture)
    return found


def by_z3(given, every_datum):
    return fixed_at_checkpoints(*given, every_datum)


def learn(corpus, **options):
    return lexground.learn(corpus, "algorithm2", **options).runs[0].curve[-1].learned


def scenes(folder, seed):
    """Return 5,000 trials of four words among 1,000, each with its object and two more."""
    trials = (Random(f"{seed} {i}").sample(range(1000), 6) for i in range(5000))
    pairs = (([f"w{k}" for k in trial[:4]], [f"o{k}" for k in trial]) for trial in trials)
    return lexground.Corpus.from_pairs(pairs, scene=True)


def crosscheck(learner, seed, **options):
    return lexground.crosscheck(learner, seed=seed, **options).passed


def on_every_text(morphemes):
    found = lexground.crosscheck("algorithm2", every_text=True, morphemes=morphemes, others=False)
    return found.passed, found.every_text.states


def by_breadth_first(morphemes):
    return breadth_first.exact(Algorithm2(), Bounds(morphemes).data())


def so_many(morphemes, folder, seed):
    return morphemes


def just_the_seed(folder, seed):
    return seed


JOBS = [
    Job(
        "algorithm2",
        f"COGS, {CHECKPOINTS} checkpoints",
        partial(as_stream, cogs),
        algorithm2,
        {
            "Z3, each datum": partial(by_z3, every_datum=True),
            "Z3, checkpoints only": partial(by_z3, every_datum=False),
        },
        warm_up=partial(as_stream, partial(long_tailed, 20)),
    ),
    *(
        Job(
            "learn, algorithm2",
            f"long tail, {size} lines",
            partial(long_tailed, n),
            learn,
            limit=40,
        )
        for size, n in {"1,000": 1000, "10⁴": 10_000}.items()
    ),
    Job(
        "learn, algorithm2",
        "one-to-one, 5,000 scenes",
        scenes,
        partial(learn, assume="one-to-one"),
    ),
    Job(
        "crosscheck",
        "default texts",
        just_the_seed,
        partial(crosscheck, "algorithm2"),
        command=["crosscheck", "algorithm2", "--seed", SEED],
    ),
    *(
        Job(
            "crosscheck --every-text",
            f"{morphemes} morphemes",
            just_the_seed,
            partial(crosscheck, "algorithm2-literal", every_text=True, morphemes=morphemes),
        )
        for morphemes in (2, 3)
    ),
    *(
        Job(
            "algorithm2 on every text",
            f"{morphemes} morphemes",
            partial(so_many, morphemes),
            on_every_text,
            {"breadth-first search": by_breadth_first},
            warm_up=partial(so_many, 1),
            limit=60,
        )
        for morphemes in (3, 4)
    ),
]
