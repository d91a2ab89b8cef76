"""`prove`: the paper's claims, and a scope of 5 morphemes against `itertools` on the same cases.

A scope is searched whole, so the seed has nothing to choose.
"""

import inspect
from functools import partial

import lexground
from benchmarks.job import Job
from benchmarks.peers import itertools_search

MORPHEMES = ("w1", "w2", "w3", "w4", "w5")

SCRIPT = """
from lexground.claims import SentenceSet, assume, claim, exactly

{verdict}

@claim(morphemes=exactly(5), sentences={most}, repeats=False{vouch})
def no_twins(S: SentenceSet):
    value = verdict(S.sorted(), S.morphemes)
    assume(value is not None)
    return value
"""


def write_script(most, symmetry, folder, seed):
    path = folder / "claims.py"
    verdict = inspect.getsource(itertools_search.verdict)
    vouch = ", symmetry=True" if symmetry else ""
    path.write_text(SCRIPT.format(verdict=verdict, most=most, vouch=vouch))
    return path, most, symmetry


def prove(given):
    return lexground.prove(given[0]).claims[0].outcome.value


def plain(given):
    return itertools_search.search(MORPHEMES, given[1], symmetry=given[2])


def five_morphemes(most, symmetry):
    return Job(
        "prove, up to renaming" if symmetry else "prove, every naming",
        f"5 morphemes, {most} sentences",
        partial(write_script, most, symmetry),
        prove,
        {"itertools": plain},
        command=["prove", "claims.py"],
        warm_up=partial(write_script, 2, symmetry),
        limit=60,
    )


JOBS = [
    five_morphemes(6, symmetry=False),
    five_morphemes(6, symmetry=True),
    Job(
        "prove",
        "the paper's claims",
        lambda folder, seed: None,
        lambda _: lexground.prove().as_expected,
        command=["prove"],
        limit=60,
    ),
]
