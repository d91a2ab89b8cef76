"""The accuracy that docs/parse.md states, on the real corpora."""

import re
from random import Random

import pytest

import lexground
from benchmarks.structures import Structures
from tests.manual import lines_of

GEOQUERY = {
    f"GeoQuery `{split}`": (
        f"geoquery/splits/{split}.train.tsv",
        f"geoquery/splits/{split}.test.tsv",
    )
    for split in ("en-question", "en-query", "en-length", "de-question")
}
COGS = "cogs/train.variable-free.tsv", "cogs/gen.variable-free.tsv"
SLOG = "slog/train.variable-free.tsv", "slog/dev.variable-free.tsv"
FILES = {
    **GEOQUERY,
    "Eve, variable-free": ("child/eve-train.variable-free.tsv", "child/eve-test.variable-free.tsv"),
    "Eve, as published": ("child/eve-train.txt", "child/eve-test.txt"),
    "Jobs": ("jobs/train.tsv", "jobs/test.tsv"),
    "Overnight, calendar": ("overnight/calendar-train.tsv", "overnight/calendar-test.tsv"),
    "COGS, generalisation": COGS,
    "COGS, with fillers": COGS,
    "SLOG, development": SLOG,
    "SLOG, with fillers": SLOG,
}


def rows_of(path):
    return [tuple(line.split("\t")) for line in path.read_text(encoding="utf-8").splitlines()]


def with_fillers(rows):
    rng = Random(0)
    for sentence, *rest in rows:
        words = sentence.split()
        if rng.random() < 0.1:
            words.insert(rng.randint(0, len(words)), rng.choice(["um", "uh", "like", "well"]))
        yield " ".join(words), *rest


@pytest.mark.figures
@pytest.mark.parametrize("name", FILES)
def test_the_table_of_accuracy(shared, corpus, name):
    notation = "cogs" if FILES[name] in (COGS, SLOG) else "terms"
    train, test = (lexground.read(shared / file, format=notation) for file in FILES[name])
    if "fillers" in name:
        train = corpus(with_fillers(rows_of(shared / FILES[name][0])), format=notation)
    result = lexground.parse(train, test, timeout=None)
    right = sum(item.correct for item in result.items if item.status == "parsed")
    measured = [100 * result.accuracy, right, result.tally.parsed]
    if result.expected_precision is not None:
        measured.append(100 * result.expected_precision)
    [row] = lines_of("parse.md", f"| {name} |")
    stated = [float(n.replace(",", "")) for n in re.findall(r"\d[\d,.]*", row)]
    # Rounding in the regressions differs a little between machines.
    points = 0.15 if notation == "cogs" else 1
    assert measured[0] == pytest.approx(stated[0], abs=points), measured
    assert measured[1:] == pytest.approx(stated[1:], rel=0.03), measured


@pytest.mark.slow
@pytest.mark.parametrize("change", ["none", "mirrored", "noisy"])
def test_the_structures_that_slog_holds_out(shared, corpus, change):
    train, rng = rows_of(shared / SLOG[0]), Random(0)
    test = [line[:2] for line in Structures(map("\t".join, train)).lines(200)]
    if change == "mirrored":
        train, test = ([(" ".join(s.split()[::-1]), f) for s, f, *_ in r] for r in (train, test))
    if change == "noisy":
        train = [(s, rng.choice(train)[1] if rng.random() < 0.02 else f) for s, f, *_ in train]
    files = corpus(train, format="cogs"), corpus(test, "test.tsv", "cogs")
    assert lexground.parse(*files, timeout=None).accuracy >= (0.99 if change == "noisy" else 0.995)
