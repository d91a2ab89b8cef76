"""The manual's table of learners on speech to children."""

import re
from pathlib import Path
from statistics import fmean

import pytest

import lexground

PAGE = Path(__file__).parents[3] / "docs" / "learn.md"
ROWS = re.findall(r"^\| `([\w-]+)` ((?:\| \d\.\d\d ){4})\|$", PAGE.read_text("utf-8"), re.MULTILINE)


def test_the_table_is_found():
    assert len(ROWS) == 10


@pytest.mark.figures
@pytest.mark.parametrize(("learner", "figures"), ROWS)
def test_each_row(shared, learner, figures):
    corpus = lexground.read(shared / "rollins" / "scenes.pairs.tsv", scene=True)
    gold = shared / "rollins" / "gold.tsv"
    result = lexground.learn(corpus, learner, gold=gold, seeds=20, prefixes=1, ceiling=False)
    ends = [run.curve[-1] for run in result.runs]
    found = [fmean(getattr(end, name) for end in ends) for name in ("precision", "recall", "f")]
    found.append(fmean(max(t.f for t in run.thresholds) for run in result.runs))
    assert found == pytest.approx(list(map(float, figures.split("|")[1:])), abs=0.0051)
    assert len(result.disputed) == 5
