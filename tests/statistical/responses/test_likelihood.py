"""Fits to single responses, against calculations that share no code with them."""

import math
from collections import Counter
from dataclasses import replace
from random import Random
from typing import ClassVar

import numpy as np
import pytest
from scipy.optimize import minimize

from lexground import Associative, Corpus, InputError, Item, Items, compare

OBJECTS = [f"o{j}" for j in range(5)]


def chances(trials, item, retention, lapse):
    """Return the chance of each choice under fading counts, worked out from the definition."""
    seen = list(trials[item.condition])[: item.after]
    strengths = [
        sum(
            retention**age
            for age, datum in enumerate(reversed(seen))
            if item.morpheme in datum.sentence and z in datum.meaning
        )
        for z in item.choices
    ]
    even, total = 1 / len(item.choices), sum(strengths)
    return [lapse * even + (1 - lapse) * (s / total if total else even) for s in strengths]


def sat(retentions, people=30, seed=0):
    """Return the answers of groups who forget at these rates, tested in training and after it."""
    rng, trials, answers = Random(seed), {}, []
    for c in "xyz":
        rows = [rng.sample(range(5), 2) for _ in range(12)]
        trials[c] = Corpus.from_pairs(([f"w{j}" for j in r], [f"o{j}" for j in r]) for r in rows)
    for group, retention in retentions.items():
        for person in range(people):
            for j, after in ((j, after) for j in range(5) for after in (4, None)):
                shown = [f"o{j}", *rng.choices([z for z in OBJECTS if z != f"o{j}"], k=2)]
                item = Item(
                    "xyz"[person % 3], f"w{j}", f"o{j}", 0, tuple(shown), None, group, after
                )
                (choice,) = rng.choices(shown, chances(trials, item, retention, 0.2))
                answers.append((f"{group}{person}", item, choice))
    return answers, trials


def log_likelihood(answers, trials, retention, lapse):
    total = 0
    for (item, choice), times in Counter((item, z) for _, item, z in answers).items():
        each = zip(item.choices, chances(trials, item, retention, lapse), strict=True)
        total += times * math.log(sum(p for z, p in each if z == choice))
    return total


@pytest.fixture(scope="module")
def adults():
    return sat({None: 0.75})


def test_the_likelihood_at_given_parameters(adults):
    items = Items.from_responses(*adults)
    learners = ["cooccurrence:retention=0.8,lapse=0.1", "cooccurrence:retention=0.8"]
    lapsing, strict = compare(items, learners).learners
    assert lapsing.log_likelihood == pytest.approx(log_likelihood(*adults, 0.8, 0.1), abs=1e-9)
    assert lapsing.aic == lapsing.bic == -2 * lapsing.log_likelihood
    assert (strict.log_likelihood, strict.aic) == (None, None)


def test_a_fit_finds_the_greatest_likelihood(adults):
    result = compare(Items.from_responses(*adults), "cooccurrence", fit=True)
    (found,) = result.learners
    best = minimize(
        lambda x: -log_likelihood(*adults, *x), [0.8, 0.3], bounds=[(0.5, 1), (0.01, 1)]
    )
    assert found.fitted == ("retention", "lapse") and result.winner == "cooccurrence"
    assert list(found.parameters.values()) == pytest.approx(best.x, abs=0.005)
    assert found.aic == pytest.approx(2 * best.fun + 4, abs=0.01)
    assert found.bic == pytest.approx(2 * best.fun + 2 * math.log(300), abs=0.01)


def test_the_likelihood_of_accuracies_is_binomial():
    trials = {"c": Corpus.from_pairs([("a b", "X Y"), ("a", "X")])}
    items = Items(
        (Item("c", "a", "X", 0.7, subjects=10), Item("c", "b", "Y", 0.25, subjects=4)), trials
    )
    (found,) = compare(items, "cooccurrence:retention=1").learners
    expected = 7 * math.log(2 / 3) + 3 * math.log(1 / 3) + 4 * math.log(1 / 2)
    assert found.log_likelihood == pytest.approx(expected)


def test_a_test_table_is_scored_and_not_fitted(adults):
    items, other = Items.from_responses(*adults), sat({None: 1}, people=9, seed=1)
    (fitted,) = compare(items, "cooccurrence", fit=True).learners
    result = compare(items, "cooccurrence", test=Items.from_responses(*other))
    (tested,) = result.learners
    assert (tested.parameters, tested.aic, result.units) == (fitted.parameters, fitted.aic, 9)
    assert tested.log_likelihood == pytest.approx(log_likelihood(*other, **fitted.parameters))
    assert not result.in_both and compare(items, "ideal", test=items).in_both == tuple("xyz")


def test_each_group_has_parameters_of_its_own():
    answers, trials = sat({"children": 0.55, "adults": 1})
    (both,) = compare(Items.from_responses(answers, trials), "cooccurrence", folds=3).learners
    aic = 0
    for group, parameters in both.groups.items():
        own = Items.from_responses((a for a in answers if a[1].group == group), trials)
        (alone,) = compare(own, "cooccurrence", fit=True).learners
        assert parameters == pytest.approx(alone.parameters, abs=1e-4)
        aic += alone.aic
    assert both.aic == pytest.approx(aic) and len(both.folds) == 6
    assert both.groups["children"]["retention"] < both.groups["adults"]["retention"] - 0.15


def test_the_regression_is_the_logistic_one(adults):
    linear = pytest.importorskip("sklearn.linear_model")
    result = compare(Items.from_responses(*adults), "cooccurrence")
    heard = [
        sum(item.morpheme in d.sentence for d in list(adults[1][item.condition])[: item.after])
        for item in result.items
    ]
    rows = np.log1p([(2 if n else 0, n) for n in heard])
    weights = [item.subjects * item.accuracy for item in result.items]
    weights += [item.subjects * (1 - item.accuracy) for item in result.items]
    model = linear.LogisticRegression(C=1000, tol=1e-9, max_iter=1000)
    model.fit(np.vstack([rows, rows]), np.repeat([1, 0], len(rows)), weights)
    mean, regression = result.baselines
    assert regression.predictions == pytest.approx(model.predict_proba(rows)[:, 1], abs=1e-3)
    assert mean.predictions[0] == pytest.approx(sum(weights[: len(rows)]) / 300)


def test_unfitted_defaults_and_equal_learners_have_no_winner(adults):
    items = Items.from_responses(*adults)
    result = compare(
        items, ["cooccurrence", "rescorla-wagner", "cooccurrence:retention=0.75,lapse=0.2"]
    )
    assert (result.winner, result.verdict) == (None, "unfitted")
    result = compare(items, ["cooccurrence", Spare], fit=True)
    assert (result.winner, result.verdict) == (None, "tie")


class Spare(Associative):
    """Counting as `cooccurrence` does, with a parameter that does nothing but fail when high."""

    ranges: ClassVar = {"retention": (0.5, 1), "spare": (0, 1)}

    def __init__(self, retention=1.0, spare=0.0):
        super().__init__(retention, spare)
        if np.any(spare > 0.99):
            raise ValueError("too high")
        self.retention, self.sign = retention, np.where(spare > 0.75, -1, 1)

    def update(self, w, z):
        self.forget(self.retention)
        self[w, z] += self.sign


def test_recovery_tells_what_the_data_can_show(adults):
    items = Items.from_responses(*adults)
    result = compare(items, [Spare, "ideal"], recover=6)
    spare, ideal = result.recovery
    assert result.learners[0].skipped == 64
    assert (spare.best["Spare"], ideal.best["ideal"]) == (1, 1)
    retention, unused, _ = spare.parameters
    assert retention.interval[0] < retention.value < retention.interval[1]
    assert unused.recovered is False and not retention.recovered
    uncounted = Items(tuple(replace(item, subjects=None) for item in items.items), items.trials)
    with pytest.raises(InputError, match="how many people"):
        compare(uncounted, Spare, recover=6)
