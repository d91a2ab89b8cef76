"""Intervals and verdicts keep their promised rates, on studies whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import ttest_1samp

from lexground import Corpus, Item, Items, compare
from lexground.statistical.responses.answers import Answers
from lexground.statistical.responses.baselines import spread
from lexground.statistical.responses.resampling import Errors, rmse_interval, standing

WORDS = 12
STUDIES = 1000


def study(conditions, participants=0):
    """Return the answers of a study of this shape, for simulations to fill in."""
    words = [f"w{j}" for j in range(WORDS)]
    trials = {str(c): Corpus.from_pairs([(words, "X Y")] * (c + 1)) for c in range(conditions)}
    items = [Item(c, w, "X", 0, subjects=25) for c in trials for w in words]
    if not participants:
        return Answers.of(Items(tuple(items), trials))
    asked = (
        (p, items[p % conditions * WORDS + j]) for p in range(participants) for j in range(WORDS)
    )
    return Answers.of(Items.from_responses(((str(p), item, "X") for p, item in asked), trials))


def answered(answers, logits, rng):
    """Let people answer. Conditions or participants differ, so the observations are dependent."""
    effects = rng.normal(0, 0.5, answers.units.max() + 1)[answers.units]
    if answers.chosen is None:
        chances = expit(logits + effects + rng.normal(0, 0.3, len(logits)))
        return replace(answers, accuracy=rng.binomial(25, chances) / 25)
    asked = answers.item[answers.chosen]
    right = rng.random(len(asked)) < expit(logits[asked] + effects)
    accuracy = np.bincount(asked, right) / answers.subjects
    return replace(answers, chosen=answers.right[asked] + ~right, accuracy=accuracy)


SHAPES = [(5, 0), (13, 0), (40, 0), (1, 20), (3, 90), (20, 20)]


@pytest.mark.figures
@pytest.mark.parametrize("shape", SHAPES)
def test_intervals_cover_the_error_that_such_studies_have(shape):
    answers, rng = study(*shape), np.random.default_rng(0)
    logits = rng.normal(0.5, 0.7, len(answers.right))
    chances = spread(answers, predicted := expit(logits + rng.normal(0, 0.5, len(logits))))
    studies = [answered(answers, logits, rng) for _ in range(STUDIES)]
    truth = np.sqrt(np.mean([(each.accuracy - predicted) ** 2 for each in studies]))
    intervals = (rmse_interval(each, chances) for each in studies)
    coverage = np.mean([low <= truth <= high for low, high in intervals])
    assert 0.925 <= coverage < 0.975


@pytest.mark.figures
@pytest.mark.parametrize("shape", SHAPES)
def test_two_equal_learners_seldom_get_a_winner(shape):
    answers, rng, winners = study(*shape), np.random.default_rng(1), 0
    # Each is right where the other is wrong, and people are alike on both halves of the words.
    miss = np.resize([0.6, 0], len(answers.right))
    learners = {"a": spread(answers, expit(miss)), "b": spread(answers, expit(0.6 - miss))}
    for _ in range(3 * STUDIES):
        people = answered(answers, np.zeros(len(miss)), rng)
        errors = {name: Errors.of(people.errors(p, True)) for name, p in learners.items()}
        winners += standing(errors, {}, people.units).winner is not None
    assert 0.02 <= winners / (3 * STUDIES) <= 0.05


def test_with_equal_units_a_lead_is_a_paired_t_test():
    rng, units, found = np.random.default_rng(2), np.arange(8).repeat(5), []
    for _ in range(200):
        first, second = rng.random(40), rng.random(40) + 0.1
        p = ttest_1samp(np.bincount(units, second - first), 0, alternative="greater").pvalue
        found.append(Errors.of(first).leads(Errors.of(second), units))
        assert found[-1] == (p < 0.02)
    assert 0 < sum(found) < len(found)


def test_neither_rounding_nor_a_charge_is_a_lead():
    units, errors = np.arange(10), np.linspace(0.1, 0.2, 10)
    learners = {
        "c": Errors.of(errors, 2, True),
        "a": Errors.of(errors),
        "b": Errors.of(errors + 1e-12),
    }
    assert standing(learners, {}, units).tied == ("a", "b", "c")


def test_a_learner_with_gaps_cannot_come_first():
    units, errors = np.arange(10), np.linspace(0.1, 0.2, 10)
    learners = {"gaps": Errors.of(np.where(units < 5, 0, np.nan)), "whole": Errors.of(errors)}
    found = standing(learners, {"mean": Errors.of(errors + 1)}, units)
    assert (found.ranking, found.winner) == (("whole", "gaps"), None)


def test_many_participants_do_not_make_up_for_few_held_out_conditions():
    """The learner always says 70%. The mean of the other conditions is off only by their luck."""
    rights = {"a": 220, "b": 280, "c": 340}
    trials = {c: Corpus.from_pairs([("w", "X")] * n) for n, c in enumerate(rights, 1)}
    answers = [
        (f"{c}{person}", Item(c, "w", "X", 0, ("X", "Y")), "X" if person < right else "Y")
        for c, right in zip("acb", rights.values(), strict=True)
        for person in range(400)
    ]
    result = compare(Items.from_responses(answers, trials), "ideal:lapse=0.6", folds=3)
    (learner,), (mean, _) = result.learners, result.baselines
    assert learner.log_likelihood > mean.log_likelihood + 20
    assert (result.winner, result.resampled, result.units) == (None, "conditions", 3)
