"""The figures of the guide to auditing a benchmark."""

import pytest

import lexground

pytestmark = pytest.mark.figures


def test_cogs(shared):
    result = lexground.predict(shared / "cogs/train.pairs.tsv", shared / "cogs/gen.pairs.tsv")
    assert set(result.ignored_sememes) == {"agent", "theme", "xcomp"}
    assert int(1000 * result.covered) == 757
    assert (result.tally.determined, result.tally.correct, result.tally.unseen) == (
        20978,
        20978,
        22,
    )


def test_geoquery(shared):
    result = lexground.predict(
        *(shared / f"geoquery/{part}.pairs.tsv" for part in ("train", "test"))
    )
    assert int(1000 * result.covered) == 115
    assert (result.tally.determined, result.tally.correct, result.tally.uncovered) == (
        143,
        140,
        103,
    )


def test_scan(shared):
    path = shared / "scan/tasks_train_addprim_jump.txt"
    solved = lexground.solve(path)
    assert (solved.additive_sememes, int(1000 * solved.covered)) == (("I_JUMP",), 7)
    corpus = lexground.read(path, ngrams=4)
    tally = lexground.predict(corpus[:12_000], corpus[12_000:], timeout=None).tally
    assert (tally.determined, tally.correct, tally.ambiguous, tally.unseen) == (2660, 2660, 5, 5)
