"""The baseline's parts, and the test of significance, against definitions written out afresh."""

from itertools import product

import numpy as np
import pytest

from lexground import srn
from lexground.nets import svm
from lexground.nets.bags import TfIdf
from lexground.nets.cues import _VARIANCE, weigh
from lexground.nets.episodes import commands_of
from lexground.nets.significance import sign_flip_test
from lexground.nets.situations import Situations
from lexground.runtime.deadline import NEVER
from lexground.srn import Command, Episode

EPISODES = srn.corpus(speakers=2, order=0.5)


def said(*texts):
    return [Command(tuple(text.split()), ()) for text in texts]


def slopes(loss, weights):
    """Return the slopes by finite differences along some random directions."""
    directions = np.random.default_rng(0).normal(size=(20, *weights.shape))
    return np.array(
        [(loss(weights + 1e-6 * d) - loss(weights - 1e-6 * d)) / 2e-6 for d in directions]
    )


def test_terms_are_words_pairs_and_runs_of_letters_in_any_case():
    runs = {" a", "ab", "b ", " ab", "ab ", " ab ", " c", "c ", " c "}
    assert set(TfIdf.of(said("Ab c")).terms) == {"ab", "c", "ab c", *(" " + run for run in runs)}


def test_tf_idf():
    bags = TfIdf.of(said("a a b", "b"))
    row = bags.vectors(said("a a b")).toarray()[0]
    rare = 1 + np.log(3 / 2)
    words = np.array([(1 + np.log(2)) * rare, 1, rare, rare])
    found = row[[bags.terms.index(term) for term in ("a", "b", "a a", "a b")]]
    assert found == pytest.approx(words / np.linalg.norm(words) / 2**0.5)
    assert row @ row == pytest.approx(1)


def test_words_that_training_lacked_still_make_commands_alike():
    rows = TfIdf.of(said("a")).vectors(said("zig", "zig", "wop")).toarray()
    assert rows @ rows[0] == pytest.approx([1, 1, 0])


@pytest.mark.parametrize("masked", [True, False])
def test_the_machine_minimises_the_squared_hinge(masked):
    commands, situations = commands_of(EPISODES), Situations.of(EPISODES, srn.BLOCKS)
    design = TfIdf.of(commands).vectors(commands)
    dense = np.hstack([design.toarray(), np.ones((len(commands), 1))])

    def loss(weights):
        outputs = dense @ weights
        scores = outputs[:, :6]
        if not masked:
            scores = scores + outputs[:, 6:7] * situations.available
            scores = scores + outputs[:, 7:] * situations.last_left
        shortfalls = np.maximum(0, 1 - np.where(situations.targets, scores, -scores))
        return np.sum(weights**2) / 2 + svm.COST * np.sum(shortfalls**2)

    best = svm.fit(design, situations, masked, NEVER).astype(float)
    assert np.linalg.norm(slopes(loss, best)) < 3e-3 * np.linalg.norm(slopes(loss, 0 * best))


def test_the_weights_of_cues_are_the_likeliest():
    rng, usual = np.random.default_rng(0), np.array([1.0, 0, 0])
    cues, barred = rng.normal(size=(200, 4, 3)), np.tile([0, 0, 0, -np.inf], (200, 1))
    answers = (cues @ [2, -1, 0] + rng.gumbel(size=(200, 4)) + barred).argmax(axis=1)

    def loss(weights):
        odds = np.exp(cues[:, :3] @ weights)
        likelihood = np.log(odds[np.arange(200), answers] / odds.sum(axis=1)).sum()
        return np.sum((weights - usual) ** 2) / (2 * _VARIANCE) - likelihood

    best = weigh(cues, barred, np.eye(4)[answers], usual, NEVER).astype(float)
    assert np.abs(slopes(loss, best)).max() < 0.05 < np.abs(slopes(loss, 1.02 * best)).max()
    assert best == pytest.approx([2, -1, 0], abs=0.4)


@pytest.mark.parametrize("seed", range(20))
def test_the_test_counts_every_choice_of_signs(seed):
    leads = np.random.default_rng(seed).integers(-4, 9, seed % 10).tolist()
    totals = [np.dot(signs, leads) for signs in product((-1, 1), repeat=len(leads))]
    assert sign_flip_test(leads) == pytest.approx(np.mean(np.abs(totals) >= abs(sum(leads))))


def test_saying_everything_again_adds_no_evidence():
    assert sign_flip_test([300, 100, -200, 500]) == sign_flip_test([3, 1, -2, 5]) > 0.05


def test_the_evaluation_tests_each_speakers_lead():
    result = srn.evaluate(srn.corpus(speakers=3), seeds=1, epochs=1)
    leads = [fold.network_only - fold.bag_only for fold in result.folds]
    assert [fold.leads for fold in result.folds] == [(lead,) for lead in leads]
    assert any(leads)
    assert result.p_value == sign_flip_test(leads) >= 0.25


def test_two_speakers_of_one_command_can_be_evaluated():
    episodes = [Episode(speaker, (Command(("x",), ("A",), "A"),)) for speaker in "123"]
    for few in episodes[:2], episodes:
        result = srn.evaluate(few, adapt=True, seeds=1, epochs=1)
        assert (result.accuracy, result.bag_of_words, result.p_value) == (1, 1, 1)


def test_the_bag_of_words_uses_the_order_of_play():
    # The words say nothing, and each episode follows one cycle from a start of its own.
    def played(speaker, start):
        order = ("ABCD" * 2)[start : start + 4]
        commands = (Command(("next",), tuple(order[step:]), order[step]) for step in range(4))
        return Episode(str(speaker), tuple(commands))

    episodes = [played(speaker, start) for speaker in range(4) for start in range(4)]
    result = srn.evaluate(episodes, seeds=1, epochs=1)
    assert result.bag_of_words == result.prior_only == pytest.approx(13 / 16)
