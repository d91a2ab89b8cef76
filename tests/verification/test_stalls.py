"""A search that gives up with time to spare does not say that the time ran out."""

from itertools import combinations
from pathlib import Path

import pytest

from lexground import Corpus, design, fit, generate, senses, solve
from lexground.solvers.fitting import patience

GLOSSED = Path(__file__).resolve().parents[2] / "examples" / "glossed.tsv"
# Halves fit an odd cycle exactly, so only a search shows that whole numbers do not.
ODD_CYCLE = Corpus.from_pairs([(f"w{i} w{(i + 1) % 21}", "X") for i in range(21)])
CHAIN = Corpus.from_pairs([("a", "X"), ("a b", "X Y"), ("b", "Y")])
CLIQUE = Corpus.from_pairs([(pair, "X") for pair in combinations("abcde", 2)])


@pytest.fixture(autouse=True)
def no_patience(monkeypatch):
    monkeypatch.setattr(patience, "_SHARE", 0)
    monkeypatch.setattr(patience, "_TURN_NANOSECONDS", -1)


@pytest.mark.parametrize(
    "ask",
    [
        lambda **limit: fit(ODD_CYCLE, **limit),
        lambda **limit: solve(ODD_CYCLE, slack=1, **limit),
        lambda **limit: fit(generate(sentences=99, noise=0.1).corpus, set_aside=True, **limit),
        lambda **limit: senses(CLIQUE, **limit),
        lambda **limit: design(CHAIN, smallest=True, **limit),
    ],
    ids=["fit", "slack", "set aside", "senses", "smallest"],
)
def test_a_stall_is_told_from_the_end_of_the_time(ask):
    assert ask(timeout=60).cause == "stalled"
    assert ask(timeout=0).cause == "time"


def test_the_report_names_the_stall(cli):
    run = cli("fit", GLOSSED, "--set-aside")
    assert run.exit == 3
    assert "the search stalled" in run.out
    assert "time ran out" not in run.out
