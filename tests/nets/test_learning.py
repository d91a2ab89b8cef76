from dataclasses import replace

import numpy as np
import pytest

from lexground import InputError, srn
from lexground.nets import evaluation
from lexground.nets.evaluation import folds_of
from lexground.srn import Command, Episode

SPEAKERS = srn.corpus(speakers=5, order=0.3)


def episode(speaker, *said):
    return Episode(speaker, tuple(Command(tuple(w.split()), ("A", "B", "C"), t) for w, t in said))


def private_languages(speakers=5, episodes=3):
    """Each speaker has names of their own, and an order of their own in each episode."""
    rng = np.random.default_rng(0)

    def name(speaker, piece):
        # One letter for each, so that no two names share a run of letters.
        return chr(ord("a") + 3 * speaker + "ABC".index(piece))

    return [
        episode(str(s), *((name(s, p), p) for p in rng.permutation(list("ABC")).tolist()))
        for s in range(speakers)
        for _ in range(episodes)
    ]


@pytest.fixture(scope="module")
def network():
    return srn.train(srn.corpus(), seeds=2).network


@pytest.mark.parametrize("regime", ["paper", "modern"])
def test_a_seed_gives_the_same_run_twice(regime):
    first, again, other = (
        srn.train(SPEAKERS, regime=regime, seeds=2, epochs=1, seed=seed).network.weights
        for seed in (3, 3, 4)
    )
    assert all(map(np.array_equal, first, again))
    assert not np.allclose(first.hidden, other.hidden)
    assert not np.allclose(*first.hidden)


def test_simulation_one_reports_failure_and_success():
    result = srn.reproduce(simulations=[1], seeds=1, epochs=3).simulation_1
    paper, modern = result.runs
    assert (paper.epochs, paper.mastered) == (3, False)
    assert (modern.epochs, modern.mastered, modern.commands_right) == (30, True, 138)
    assert modern.unseen >= 0.9


def test_the_standard_order_overrides_a_network_trained_on_it():
    result = srn.reproduce(simulations=[2], seeds=1, epochs=8, order=1).simulation_2
    ordered, balanced, _ = result.conditions
    assert result.speakers == "simulated"
    assert ordered.overridden > 0.8
    assert balanced.overridden < 0.4


def test_belief_narrows_as_the_allowed_set_does(network):
    result = srn.trace(network, "the small blue block")
    assert [len(step.allowed) for step in result.steps] == [6, 3, 1, 1]
    assert result.choice == "small-blue"
    assert result.chance == pytest.approx((6 + 3 + 1 + 1) / 24)
    assert 0.8 < result.agreement < 1


def test_a_whole_command_allows_only_its_referents(network):
    steps = srn.trace(network, "the left block").steps
    assert [step.allowed for step in steps[1:]] == [("square-green", "big-red"), ("square-green",)]


def test_placed_blocks_are_masked_and_not_allowed(network):
    result = srn.trace(network, "the red block", available="small-red big-blue")
    assert result.steps[-1].allowed == ("small-red",)
    assert result.steps[-1].belief["big-red"] == 0


def test_an_unknown_word_is_heard_by_its_stem_or_not_at_all(network):
    result = srn.trace(network, "the smallish greenish thingummy")
    assert result.choice == "small-green"
    assert [step.known for step in result.steps] == [True, False, False, False]
    assert result.steps[-1].allowed is None


def test_the_longest_command_does_not_overflow(network):
    belief = srn.trace(network, "big blue " * 500).steps[-1].belief
    assert sum(belief.values()) == pytest.approx(1, abs=1e-5)
    with pytest.raises(InputError, match="1,001 words"):
        srn.trace(network, "big " * 1001)


def test_it_is_understood_where_masking_is_not_borne_out():
    trained = srn.train(SPEAKERS, seeds=1)
    assert not trained.masked
    items = srn.predict(trained.network, srn.corpus(speakers=5, seed=1)).items
    pronouns = [item.correct for item in items if "it" in item.command.split()]
    assert len(pronouns) > 5
    assert all(pronouns)


def test_held_out_speakers_stay_unknown_until_adapted_to():
    episodes = private_languages()
    alone, adapted = (srn.evaluate(episodes, seeds=1, epochs=8, adapt=a) for a in (False, True))
    # Every new word sounds the same, so the bag names one piece throughout. The network guesses.
    assert alone.bag_of_words == pytest.approx(1 / 3)
    assert alone.accuracy < 0.6
    assert alone.chance == pytest.approx(1 / 3)
    # The first of three episodes is still a guess.
    assert adapted.bag_of_words == pytest.approx(7 / 9)
    assert 6 / 9 <= adapted.accuracy < 8 / 9
    assert adapted.prior_only == pytest.approx(1 / 3)


@pytest.mark.parametrize("regime", ["paper", "modern"])
def test_adapting_reads_no_target_of_the_current_episode_or_another_speaker(regime):
    episodes = private_languages(speakers=2, episodes=2)
    trained = srn.train([episode("9", ("x", "A"))], regime=regime, seeds=1, epochs=1).network
    before = [array.copy() for array in trained.weights]

    def beliefs(blinded):
        shown = [
            replace(e, commands=tuple(replace(c, target=None) for c in e.commands))
            if position in blinded
            else e
            for position, e in enumerate(episodes)
        ]
        return [item.belief for item in srn.predict(trained, shown, adapt=True).items[6:]]

    assert beliefs([]) == beliefs([0, 1, 3])
    assert beliefs([])[:3] == beliefs([2])[:3]
    assert beliefs([])[3:] != beliefs([2])[3:]
    assert all(map(np.array_equal, before, trained.weights))


@pytest.mark.parametrize(
    ("speakers", "folds"),
    [("1 2 3 4 10 11", [1, 2, 3, 4, 0, 1]), ("10 20 30", [0, 1, 2]), ("bo al", [1, 0])],
)
def test_folds(speakers, folds):
    found = folds_of([episode(speaker, ("x", "A")) for speaker in speakers.split()])
    assert [found[speaker] for speaker in speakers.split()] == folds


@pytest.mark.slow
def test_workers_give_the_same_folds(monkeypatch):
    alone = srn.evaluate(SPEAKERS, seeds=1)
    monkeypatch.setattr(evaluation, "_WORTH_WORKERS", 0)
    assert srn.evaluate(SPEAKERS, seeds=1) == alone
