"""`solve`, `why`, `predict` and `generate`."""

import shutil
from functools import partial
from types import SimpleNamespace

import numpy as np

import lexground
from benchmarks.job import SEED, SHARED, Job
from benchmarks.peers import columns

PEERS = {"Minicard": columns.minicard, "CP-SAT": columns.cp_sat, "Z3": columns.z3}
SIZES = {
    "Z(100, 100, 25)": (100, 100, 25),
    "Z(10⁴, 10⁴, 2500)": (10**4, 10**4, 2500),
    "Z(10⁵, 10⁴, 2500)": (10**5, 10**4, 2500),
}
MILLION = 10**6, 10**5, 25000
SOLVE = ["solve", "corpus.tsv"]


def zipf(size, seed, **options):
    sizes = dict(zip(("sentences", "morphemes", "sememes"), size, strict=True))
    return lexground.generate(**sizes, seed=seed, **options).corpus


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


def chain(size, seed):
    pairs = [(f"w{i} w{i + 1}", "X") for i in range(size - 1)]
    return lexground.Corpus.from_pairs([*pairs, (f"w{size - 1}", "X")])


def long_sentence(size, seed):
    return lexground.Corpus.from_pairs(
        [([f"w{i}" for i in range(size)], [f"s{i % 10}" for i in range(size)])]
    )


def long_line(size, seed):
    return lexground.Corpus.from_pairs(
        [([f"w{i}" for i in range(size)], [f"s{i}" for i in range(size)])]
    )


def many_candidates(size, seed):
    lines = ((f"a b w{k}", [f"s{i} t{i * k % 97}" for i in range(size)]) for k in range(3))
    return lexground.Corpus.from_candidates(lines)


def large_total(total, seed):
    return lexground.Corpus.from_pairs([({"a": 3042, "b": 2423, "c": 92}, {"X": total})])


def real(name, seed, ignore=()):
    (SHARED / name).stat()
    return lexground.read(SHARED / name).ignoring(ignore)


def copied(name, folder, seed, **options):
    """Copy a real corpus as it was published, and read it with these options."""
    corpus = lexground.read(shutil.copy(SHARED / name, folder / "corpus.tsv"), **options)
    return SimpleNamespace(corpus=corpus, matrices=(corpus.A, corpus.B))


def as_arguments(options):
    return [text for name, value in options.items() for text in (f"--{name}", str(value))]


def prepared(make, folder, seed, *, peers=True, name="corpus.tsv"):
    """Write the corpus, and hold it as sparse counts. Peers get candidates as dicts."""
    lexground.write(folder / name, corpus := make(seed))
    given = SimpleNamespace(corpus=corpus, matrices=(corpus.A, corpus.B))
    if peers and corpus.uncertain:
        given.data = [(dict(datum.bag), list(map(dict, datum.meanings))) for datum in corpus]
    return given


def count_and_bounds(given):
    result = lexground.solve(given.corpus)
    sides = (result.lexicon.necessary, result.lexicon.possible)
    return result.count, *(int(side.counts.sum()) for side in sides)


def by_peer(function, *arguments):
    return lambda given: function(given.corpus, *arguments)


def job(name, size, make, ours, peers=None, command=SOLVE, warm=None, limit=20):
    warm = warm or partial(zipf, (30, 100, 50))
    prepare, warm_up = (
        partial(prepared, m, peers=bool(peers), name=command[1]) for m in (make, warm)
    )
    return Job(name, size, prepare, ours, peers or {}, command, warm_up, limit)


def solve_job(size, make, peers=(), limit=20):
    chosen = {name: by_peer(columns.count_and_bounds, PEERS[name]) for name in peers}
    # The bounds are summed only for the peers to match: the command spells out just a few of them.
    ours = count_and_bounds if peers else lambda given: lexground.solve(given.corpus).count
    return job("solve", size, make, ours, chosen, limit=limit)


def conflicts_job(size, make, limit):
    return job(
        "solve, minimal conflicts",
        size,
        make,
        lambda given: {conflict.sememe for conflict in lexground.solve(given.corpus).conflicts},
        {"Z3 cores": by_peer(columns.z3_conflicts)},
        limit=limit,
    )


def candidates_job(size):
    return job(
        "solve, 10 candidates",
        "Z({:,}, {:,}, {:,})".format(*size),
        partial(zipf, size, candidates=10),
        lambda given: lexground.solve(given.corpus).status == "unique",
        {"CP-SAT": lambda given: columns.cp_sat_unique(given.data)},
        warm=partial(zipf, (30, 5, 10), candidates=2),
        limit=30,
    )


def generate_job(name, size):
    options = [
        f"--{k}={v}" for k, v in zip(("sentences", "morphemes", "sememes"), size, strict=True)
    ]
    command = ["generate", "--output", "new.tsv", "--seed", SEED, *options]
    ours = partial(zipf, size)
    return Job(
        "generate",
        name,
        lambda _, seed: seed,
        lambda seed: len(ours(seed)),
        {},
        command,
        lambda *_: 0,
    )


def split_in_two(size, folder, seed):
    """Train on nine tenths of a corpus, and test on the rest."""
    corpus, cut = zipf(size, seed), size[0] * 9 // 10
    parts = corpus.take(range(cut)), corpus.take(range(cut, len(corpus)))
    for name, part in zip(("train.tsv", "test.tsv"), parts, strict=True):
        lexground.write(folder / name, part)
    return parts


def predict_job(name, size):
    return Job(
        "predict",
        name,
        partial(split_in_two, size),
        lambda parts: lexground.predict(*parts).tally,
        command=["predict", "train.tsv", "test.tsv"],
        warm_up=partial(split_in_two, (30, 30, 10)),
    )


JOBS = [
    *(solve_job(name, partial(zipf, size), PEERS) for name, size in list(SIZES.items())[:2]),
    solve_job("Z(10⁵, 10⁴, 2500)", partial(zipf, SIZES["Z(10⁵, 10⁴, 2500)"]), ["Minicard"]),
    solve_job("Z(10⁶, 10⁵, 25000)", partial(zipf, MILLION)),
    solve_job("Z(10⁵, 10⁴, 2500), 2% noise", partial(zipf, (10**5, 10**4, 2500), noise=0.02)),
    solve_job(
        "COGS, additive sememes",
        partial(real, "cogs/train.pairs.tsv", ignore=["agent", "theme", "xcomp"]),
        PEERS,
    ),
    *(solve_job(f"chain of {n:,}", partial(chain, n), ["Minicard"]) for n in (10**4, 10**5)),
    *(solve_job(f"one sentence of {n:,}", partial(long_sentence, n)) for n in (10**4, 10**5)),
    solve_job("3,000 morphemes and 3,000 sememes in a line", partial(long_line, 3000)),
    *(solve_job(f"3 lines of {n:,} candidates", partial(many_candidates, n)) for n in (300, 3000)),
    job(
        "solve, 20 samples",
        "one sememe, 222,793 times",
        partial(large_total, 222_793),
        lambda given: len(lexground.solve(given.corpus, sample=20).samples),
        command=["solve", "corpus.jsonl", "--sample", "20"],
    ),
    conflicts_job("Tsez", partial(real, "glossed/tsez.pairs.tsv"), limit=10),
    conflicts_job("Z(10⁶, 10⁵, 25000), 2% wrong", partial(noisy, MILLION), limit=30),
    candidates_job((10**4, 1000, 250)),
    *(
        job(
            "why",
            name,
            partial(zipf, size),
            lambda given: lexground.why(given.corpus, "w1").status,
            command=["why", "corpus.tsv", "w1"],
        )
        for name, size in SIZES.items()
    ),
    *(predict_job(name, size) for name, size in SIZES.items()),
    *(generate_job(name, size) for name, size in SIZES.items()),
    Job("--help", "", lambda *_: None, lambda _: None, command=["--help"]),
]
