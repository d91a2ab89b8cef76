"""The manual's figures of accuracy."""

import re
from pathlib import Path
from statistics import mean, median

import pytest

from lexground import srn
from lexground.nets import evaluation
from lexground.nets.training import TrainingPlan


def manual():
    return (Path(__file__).parents[2] / "docs" / "network.md").read_text(encoding="utf-8")


def rows_of(name):
    return [line for line in manual().splitlines() if line.startswith(f"| {name} |")]


def percentages(text):
    return [float(figure) / 100 for figure in re.findall(r"([\d.]+)%", text)]


@pytest.fixture
def trained_once(monkeypatch):
    """Let both evaluations share each fold's network, whose training does not depend on `adapt`."""
    train, networks = TrainingPlan.train, {}

    def remembered(plan, episodes, *others, **options):
        speakers = frozenset(episode.speaker for episode in episodes)
        if speakers not in networks:
            networks[speakers] = train(plan, episodes, *others, **options)
        return networks[speakers]

    monkeypatch.setattr(TrainingPlan, "train", remembered)
    monkeypatch.setattr(evaluation, "cores", lambda: 1)


@pytest.mark.figures
@pytest.mark.parametrize("name", ["tangrams", "pentocv", "pentocv_first"])
def test_people_held_out(shared, trained_once, name):
    episodes = srn.read(shared / "puzzle" / f"{name}.tsv")
    for row, adapt in zip(rows_of(f"`{name}.tsv`"), (False, True), strict=True):
        result = srn.evaluate(episodes, adapt=adapt)
        found = result.accuracy, result.bag_of_words, result.prior_only, result.chance
        # Rounding differs between processors, and training magnifies it.
        assert found == pytest.approx(percentages(row), abs=0.012)
        assert result.accuracy > result.bag_of_words or "Network" not in row
        assert result.p_value < 0.05 or "Network" not in row


@pytest.mark.figures
def test_simulation_one():
    pytest.importorskip("numba", reason="without Numba this takes several minutes")
    runs = srn.reproduce(simulations=[1]).simulation_1.runs
    assert [run.mastered for run in runs] == [True] * 20
    assert median(run.epochs for run in runs[:10]) < 2_000
    stated = percentages(re.search("other commands they get.*", manual())[0])
    unseen = [mean(run.unseen for run in regime) for regime in (runs[:10], runs[10:])]
    assert unseen == pytest.approx(stated, abs=0.04)


@pytest.mark.figures
def test_simulation_two():
    pytest.importorskip("numba", reason="without Numba this takes several minutes")
    for condition in srn.reproduce(simulations=[2]).simulation_2.conditions:
        (row,) = rows_of(condition.training.capitalize())
        found = condition.overridden, condition.accuracy
        assert found == pytest.approx(percentages(row), abs=0.03)
