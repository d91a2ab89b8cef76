"""`learn`, `compare` and `evolve`."""

from functools import partial

import numpy as np

import lexground
from benchmarks.job import SEED, SHARED, Job
from benchmarks.peers import plain_kachergis
from benchmarks.peers.incremental_z3 import fixed_at_checkpoints
from lexground.statistical.responses.simulation import conditions_of, simulate
from lexground.verification.learning.lookup import find_learner

HUMAN = SHARED / "human" / "items.csv"


def cogs():
    return lexground.read(SHARED / "cogs" / "train.pairs.tsv").ignoring(["agent", "theme", "xcomp"])


def real(folder, seed):
    (SHARED / "cogs").stat()
    lexground.write(folder / "corpus.tsv", corpus := cogs())
    return corpus


def generated(sentences, morphemes, folder, seed, candidates=1):
    sizes = {"sentences": sentences, "morphemes": morphemes, "sememes": morphemes // 2}
    corpus = lexground.generate(**sizes, candidates=candidates, seed=seed).corpus
    lexground.write(folder / "corpus.tsv", corpus)
    return corpus


def people(folder, seed):
    HUMAN.stat()
    return lexground.read_items(HUMAN)


def parameter_sets(count, folder, seed):
    rng, recipe = np.random.default_rng(seed), find_learner("kachergis")
    sets = {name: rng.uniform(*ends, size=count) for name, ends in recipe.ranges.items()}
    return recipe, conditions_of(people(folder, seed)), sets


def in_one_pass(given):
    """Return the mean predicted accuracy under each parameter set."""
    return simulate(*given, runs=1, seed=0)[0].mean(axis=0).round(6).tolist()


def in_a_plain_loop(given):
    _, conditions, sets = given
    prepared = []
    for condition in conditions:
        words, objects = condition.trials.sentences.index, condition.trials.meanings.index
        tests = [
            (words[i.morpheme], objects[i.sememe], [objects[z] for z in condition.choices(i)])
            for i in condition.items
        ]
        shape = len(words), len(objects)
        prepared.append((plain_kachergis.numbered(condition.trials), shape, tests))
    means = []
    for parameters in zip(*sets.values(), strict=True):
        chances = []
        for trials, shape, tests in prepared:
            m = plain_kachergis.train(trials, shape, *parameters)
            chances += [m[w, z] * choices.count(z) / m[w, choices].sum() for w, z, choices in tests]
        means.append(np.mean(chances))
    return np.round(means, 6).tolist()


def cross_validate(items):
    return lexground.compare(items, folds=5).complete


def fit_kachergis(items):
    return lexground.compare(items, "kachergis", fit=True).complete


def recover(items):
    return lexground.compare(items, ["kachergis", "rescorla-wagner"], recover=20).complete


def responses(folder, seed):
    HUMAN.stat()
    return lexground.read_items(HUMAN.with_name("responses") / "responses.csv")


def separate(seed):
    demands = {"morphemes": 18, "length": 4, "trials": 27, "subjects": 20, "test": 4}
    learners = "kachergis", "rescorla-wagner"
    return lexground.design(**demands, separate=learners, seed=seed).power[20] >= 0.8


def learn(corpus):
    return [run.curve[-1].learned for run in lexground.learn(corpus).runs]


def long_tailed(size, folder, seed):
    """Return a corpus with as many morphemes as sentences, and the length of each tenth more."""
    corpus = lexground.generate(sentences=size, morphemes=size, sememes=size // 4, seed=seed).corpus
    lexground.write(folder / "corpus.tsv", corpus)
    return lexground.read(folder / "corpus.tsv"), range(size // 10, size + 1, size // 10)


def fixed_by_learn(given):
    corpus, lengths = given
    [ceiling] = lexground.learn(corpus).ceilings
    return [{w for w, at in ceiling.items() if at <= length} for length in lengths]


def fixed_by_z3(given):
    return list(map(set, fixed_at_checkpoints(*given, every_datum=False)))


def evolve(generations, seed):
    return lexground.evolve(generations=generations, seed=seed).complete


def just_the_seed(folder, seed):
    return seed


JOBS = [
    Job(
        "kachergis",
        "128 parameter sets on 40 conditions",
        partial(parameter_sets, 128),
        in_one_pass,
        {"NumPy loop": in_a_plain_loop},
        warm_up=partial(parameter_sets, 1),
    ),
    Job(
        "compare",
        "fit kachergis to 40 conditions",
        people,
        fit_kachergis,
        command=["compare", str(HUMAN), "--learner", "kachergis", "--fit"],
    ),
    Job("compare", "9 learners, 5 folds", people, cross_validate, limit=300),
    Job("compare", "2 learners, 720 responses, 20 recoveries", responses, recover),
    Job("design", "separate 2 learners on 18 words", just_the_seed, separate, limit=120),
    *(
        Job(
            "learn",
            size,
            partial(long_tailed, n),
            fixed_by_learn,
            {"Z3, 10 checkpoints": fixed_by_z3},
            ["learn", "corpus.tsv"],
            partial(long_tailed, 20),
        )
        for size, n in {"Z(200, 200, 50)": 200, "Z(10⁴, 10⁴, 2500)": 10**4}.items()
    ),
    *(
        Job("learn", size, make, learn, command=["learn", "corpus.tsv"])
        for size, make in {
            "Z(100, 20, 10)": partial(generated, 100, 20),
            "Z(1000, 200, 100)": partial(generated, 1000, 200),
            "Z(10⁴, 2000, 1000)": partial(generated, 10_000, 2000),
            "COGS": real,
        }.items()
    ),
    *(
        Job(
            "evolve",
            f"5 chains of {generations}",
            just_the_seed,
            partial(evolve, generations),
            command=["evolve", "--generations", str(generations), "--seed", SEED],
        )
        for generations in (1, 10, 100)
    ),
]
