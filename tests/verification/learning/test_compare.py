"""`compare`: predictions, fitting and cross-validation."""

import csv
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from random import Random
from typing import ClassVar

import numpy as np
import pytest
from scipy.optimize import lsq_linear

from lexground import Belief, Corpus, InputError
from lexground.formal.learners.kachergis import Kachergis
from lexground.formats.items import read_items
from lexground.statistical.responses.descent import Quadratic, descended
from lexground.statistical.responses.items import Item, Items
from lexground.statistical.responses.simulation import conditions_of, simulate, vectorised
from lexground.verification.learning.compare import DEFAULT_LEARNERS, compare
from lexground.verification.learning.lookup import find_learner

SMALL = Items(
    (
        Item("clear", "a", "X", 0.8, subjects=5),
        Item("paired", "a", "X", 0.5, subjects=5),
        Item("clear", "b", "Y", 0.6, ("Y", "Z", "Z"), 5),
        Item("unfit", "a", "X", 0.2, subjects=5),
        Item("clear", "new", "W", 0.4, ("W", "X", "Y"), 5),
    ),
    {
        "clear": Corpus.from_pairs([("a b", "X Y"), ("a c", "X Z")]),
        "paired": Corpus.from_pairs([("a b", "X Y")]),
        "unfit": Corpus.from_pairs([("a", "X"), ("a", "Y"), ("a", "Y")]),
    },
)


def planted(learner, conditions=4, **options):
    """Return items on which people are exactly as accurate as this learner."""
    rng, trials = Random(0), {}
    for c in range(conditions):
        shown = [rng.sample(range(6), 2 + c % 2) for _ in range(8 + 2 * c)]
        trials[str(c)] = Corpus.from_pairs(
            ([f"w{i}" for i in t], [f"o{i}" for i in t]) for t in shown
        )
    items = tuple(Item(c, w, f"o{w[1:]}", 0) for c in trials for w in trials[c].morphemes)
    (found,) = compare(Items(items, trials), learner, **options).learners
    people = (replace(i, accuracy=p) for i, p in zip(items, found.predictions, strict=True))
    return Items(tuple(people), trials)


def test_predictions_by_hand_in_the_order_of_the_items():
    result = compare(SMALL, ["cooccurrence:retention=1", "ideal"])
    counts, ideal = result.learners
    expected, people = np.array([1 / 2, 1 / 2, 1, 1 / 3, 1 / 3]), [0.8, 0.5, 0.6, 0.2, 0.4]
    assert counts.predictions == pytest.approx(expected)
    assert counts.rmse == pytest.approx(np.sqrt(np.mean((expected - people) ** 2)))
    assert counts.r == pytest.approx(np.corrcoef(expected, people)[0, 1])
    assert ideal.predictions == result.ideal == (1, 0.5, 1, None, 1 / 3) and ideal.answered == 4
    assert result.noise_floor == pytest.approx(np.sqrt(1.05 / 4 / 5))
    assert result.unseen == ("new", "W")
    assert [(c.people, c.ideal) for c in result.conditions[1:]] == [(0.5, 0.5), (0.2, None)]


@pytest.mark.parametrize("name", [n for n in DEFAULT_LEARNERS if vectorised(find_learner(n))])
def test_one_pass_for_many_parameter_sets_equals_a_learner_for_each(name):
    recipe, rng = find_learner(name), np.random.default_rng(0)
    sets = {key: rng.uniform(*ends, size=3) for key, ends in recipe.ranges.items()}
    conditions = conditions_of(SMALL) + conditions_of(planted("ideal", conditions=2))
    (together,) = simulate(recipe, conditions, sets, runs=1, seed=0)
    for k in range(3):
        apart = []
        for condition in conditions:
            belief = recipe.trained(condition.trials, **{p: v[k] for p, v in sets.items()}).belief()
            for item in condition.items:
                choices = condition.choices(item)
                apart.append(belief.choice(item.morpheme, choices)[choices.index(item.sememe)])
        np.testing.assert_allclose(together[:, k], apart)


def test_fitting_recovers_planted_parameters_and_keeps_those_that_are_set():
    items = planted("kachergis:weight=0.3,uncertainty=2,retention=0.9")
    for learner in "kachergis:retention=0.9", partial(Kachergis, retention=0.9):
        (found,) = compare(items, learner, fit=True).learners
        assert found.fitted == ("weight", "uncertainty") and found.rmse < 1e-4
        truth = {"weight": 0.3, "uncertainty": 2, "retention": 0.9}
        assert found.parameters == pytest.approx(truth, rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_descent_ends_where_scipy_does(seed):
    rng = np.random.default_rng(seed)
    A, targets = rng.normal(size=(9, 3)), rng.normal(size=(4, 9))

    def approximate(problems, points):
        for problem, x in zip(problems, points, strict=True):
            r, J = A @ np.expm1(x) - targets[problem], A * np.exp(x)
            yield Quadratic(x, r @ r, r @ J, J.T @ J)

    for found, b in zip(descended(rng.random((4, 2, 3)), approximate), targets, strict=True):
        assert found.point == pytest.approx(np.log1p(lsq_linear(A, b, (0, np.e - 1)).x), abs=5e-3)


def test_a_random_learner_is_fitted_too():
    items = planted("propose-but-verify:alpha0=0.4", seeds=400, seed=1)
    (found,) = compare(items, "propose-but-verify:alpha=1", fit=True, seeds=100).learners
    assert found.parameters["alpha0"] == pytest.approx(0.4, abs=0.15)


class Lapsing:
    ranges: ClassVar = {"lapse": (0, 1)}

    def __init__(self, lapse=0.0):
        self.lapse = lapse

    def observe(self, datum): ...

    def belief(self):
        return Belief.graded({"a": {"X": 1 - self.lapse, "Y": self.lapse}})


def test_each_fold_is_predicted_from_the_others_alone():
    people = {"p": 0.2, "q": 0.5, "r": 0.9}
    trials = {c: Corpus.from_pairs([(f"a {c}", "X Y")]) for c in people}
    items = Items(tuple(Item(c, "a", "X", p) for c, p in people.items()), trials)
    (found,) = compare(items, Lapsing, folds=3).learners
    assert found.predictions == pytest.approx([0.7, 0.55, 0.35], abs=1e-3)
    assert found.parameters["lapse"] == pytest.approx(1 - 1.6 / 3, abs=1e-3)
    assert sorted(fold.conditions for fold in found.folds) == [("p",), ("q",), ("r",)]
    with pytest.raises(InputError, match="from 2 to"):
        compare(items, Lapsing, folds=4)


@pytest.mark.parametrize("declared", [{"other": (0, 1)}, {"lapse": (1, 0)}, {"lapse": 1}, [0, 1]])
def test_bad_ranges_are_refused(declared):
    with pytest.raises(InputError, match="the ranges of Odd"):
        compare(SMALL, type("Odd", (Lapsing,), {"ranges": declared}), fit=True)


@pytest.mark.parametrize("folds", [None, 2])
def test_a_random_learner_that_takes_no_seed_is_refused(folds):
    rng = np.random.default_rng(0)

    class Unseeded:
        ranges: ClassVar = {"most": (1, 2)}

        def __init__(self, most=1.0):
            self.most, self.strengths = most, {}

        def observe(self, datum):
            for w in datum.sentence:
                self.strengths[w] = {z: rng.uniform(0, self.most) for z in datum.meaning}

        def belief(self):
            return Belief.graded(self.strengths)

    with pytest.raises(InputError, match="answers differently when it is run twice"):
        compare(SMALL, Unseeded, folds=folds)


def test_a_count_that_takes_too_long_costs_only_the_ideal_observer(monkeypatch):
    monkeypatch.setattr("lexground.verification.learning.compare.SECONDS_TO_COUNT", 1e-9)
    with ThreadPoolExecutor(1) as executor:
        result = compare(SMALL, "cooccurrence", executor=executor)
    assert result.complete and set(result.ideal) == {None}
    assert result.uncounted == tuple(SMALL.trials)
    assert result.learners == compare(SMALL, "cooccurrence").learners


def test_an_executor_and_a_checkpoint_change_nothing(tmp_path):
    call = partial(compare, SMALL, ["cooccurrence", "pursuit:gamma=0.1"], folds=2, seeds=3)
    saved = tmp_path / "saved"
    result = call(checkpoint=saved)
    written = saved.read_bytes()
    assert call(checkpoint=saved) == result and saved.read_bytes() == written
    with ThreadPoolExecutor(2) as executor:
        assert call(executor=executor) == result


@pytest.fixture
def study(tmp_path):
    (tmp_path / "one.tsv").write_text("a b\tX Y\na c\tX Z\n")
    (tmp_path / "items.csv").write_text(
        "condition,trials,morpheme,sememe,choices,accuracy,subjects\n"
        "one,one.tsv,a,X,,0.8,10\none,one.tsv,b,Y,Y Z,0.6,10\n"
    )


def test_the_command_writes_a_table_and_a_figure(cli, study, tmp_path):
    pytest.importorskip("matplotlib")
    learners = "--learner", "cooccurrence:retention=1", "ideal"
    run = cli("compare", "items.csv", *learners, "--csv", "out.csv", "--plot", "out.svg")
    assert run.exit == 0 and "error of 0.316" in run.out.splitlines()[0]
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [float(row["prediction"]) for row in rows] == [0.5, 1, 1, 1]
    assert "mean of a condition" in (tmp_path / "out.svg").read_text()


def test_no_output_replaces_a_file_of_trials(cli, study, tmp_path):
    assert cli("compare", "items.csv", "--csv", "one.tsv").exit == 2
    assert (tmp_path / "one.tsv").read_text().startswith("a b")


def test_out_of_time_is_undecided(cli, study):
    run = cli("compare", "items.csv", "--fit", "--timeout", 0, "--csv", "out.csv")
    assert run.exit == 3 and run.out.startswith("Undecided")


@pytest.mark.slow
def test_the_fit_to_people(shared):
    items = read_items(shared / "human" / "items.csv")
    assert compare(items, "kachergis", fit=True).learners[0].rmse <= 0.175
    result = compare(items, "noisy-observer", folds=5)
    assert result.learners[0].rmse < 0.160 and len(result.learners[0].fitted) <= 6
    assert [c.condition for c in result.conditions if c.ideal is None] == ["207", "224", "225"]
