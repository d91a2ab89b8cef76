"""The manual's figures of accuracy."""

from statistics import mean, median

import pytest

from lexground import srn
from lexground.nets import evaluation
from lexground.nets.training import TrainingPlan
from tests.manual import lines_of, percentages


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
    for adapt in False, True:
        start = f"| `{name}.tsv` | {'Yes' if adapt else 'No'} |"
        (row,), (stated,) = lines_of("network.md", start), percentages("network.md", start)
        result = srn.evaluate(episodes, adapt=adapt)
        found = result.accuracy, result.bag_of_words
        # Rounding differs between processors, and training magnifies it.
        assert found == pytest.approx(stated, abs=0.012)
        lead = result.accuracy - result.bag_of_words if result.p_value < 0.05 else 0
        assert lead > 0 if "Network" in row else lead >= 0


@pytest.mark.figures
def test_simulation_one():
    pytest.importorskip("numba", reason="without Numba this takes several minutes")
    runs = srn.reproduce(simulations=[1]).simulation_1.runs
    assert [run.mastered for run in runs] == [True] * 20
    assert median(run.epochs for run in runs[:10]) < 2_000
    (stated,) = percentages("network.md", "On the grammar's 51 other commands")
    unseen = [mean(run.unseen for run in regime) for regime in (runs[:10], runs[10:])]
    assert unseen == pytest.approx(stated, abs=0.04)


@pytest.mark.figures
def test_simulation_two():
    pytest.importorskip("numba", reason="without Numba this takes several minutes")
    for condition in srn.reproduce(simulations=[2]).simulation_2.conditions:
        (stated,) = percentages("network.md", f"| {condition.training.capitalize()} |")
        found = condition.overridden, condition.accuracy
        assert found == pytest.approx(stated, abs=0.03)
