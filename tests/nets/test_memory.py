"""What the modern network makes of a speaker's earlier commands, and what it must not see."""

from dataclasses import replace

import numpy as np
import pytest

from lexground import srn
from lexground.nets import history, memory
from lexground.nets.episodes import commands_of
from lexground.runtime.deadline import NEVER
from lexground.srn import Command, Episode

PIECES = ("red", "blue", "green")


def nicknaming(speakers):
    """Each speaker describes each piece once, with a nickname, and then uses only the nickname."""
    episodes = []
    for speaker in speakers:
        rng = np.random.default_rng(speaker)
        names = {piece: "".join(rng.choice(list("hjkmpqvwxyz"), 6)) for piece in PIECES}
        for number in range(3):
            order = rng.permutation(PIECES).tolist()
            said = (Command((names[p],) if number else (p, names[p]), PIECES, p) for p in order)
            episodes.append(Episode(str(speaker), tuple(said)))
    return episodes


NEW = nicknaming([100, 101])


@pytest.fixture(scope="module")
def network():
    return srn.train(nicknaming(range(12)), seeds=1, epochs=10).network


def beliefs(network, episodes, adapt=False):
    items = srn.predict(network, episodes, adapt=adapt).items
    return np.array([list(item.beliefs.values()) for item in items])


def retargeted(episodes, target, positions):
    return [
        replace(e, commands=tuple(replace(c, target=target) for c in e.commands))
        if position in positions
        else e
        for position, e in enumerate(episodes)
    ]


def test_a_nickname_is_learnt_from_the_words_beside_it(network):
    assert srn.predict(network, NEW).accuracy == 1
    strangers = [replace(e, speaker=str(place)) for place, e in enumerate(NEW)]
    assert srn.predict(network, strangers).accuracy < 0.8


@pytest.mark.parametrize("target", [None, "red"])
def test_without_adapting_no_target_is_read(network, target):
    assert np.array_equal(
        beliefs(network, NEW), beliefs(network, retargeted(NEW, target, range(6)))
    )


def test_adapting_reads_only_the_targets_of_the_speakers_finished_episodes(network):
    truly = beliefs(network, NEW, adapt=True)
    misled = beliefs(network, retargeted(NEW, "red", [1]), adapt=True)
    changed = (truly != misled).any(axis=1)
    assert np.flatnonzero(changed).tolist() == [6, 7, 8]


def test_adapting_without_targets_changes_nothing(network):
    blind = retargeted(NEW, None, range(6))
    assert np.array_equal(beliefs(network, blind, adapt=True), beliefs(network, blind))


@pytest.mark.parametrize("adapt", [False, True])
@pytest.mark.parametrize("remembered", [2, 200])
def test_neither_later_commands_nor_other_speakers_matter(network, monkeypatch, adapt, remembered):
    monkeypatch.setattr(history, "REMEMBERED", remembered)
    interleaved = [NEW[position] for position in (0, 3, 1, 4, 2, 5)]
    cut_short = [NEW[0], replace(NEW[1], commands=NEW[1].commands[:2])]
    among_others = beliefs(network, interleaved, adapt)[[0, 1, 2, 6, 7]]
    assert np.allclose(among_others, beliefs(network, cut_short, adapt), atol=1e-5)


@pytest.mark.parametrize("adapt", [False, True])
def test_the_memory_carries_over_from_stretch_to_stretch(network, monkeypatch, adapt):
    whole = beliefs(network, NEW, adapt)
    monkeypatch.setattr(history, "REMEMBERED", 5)
    assert np.allclose(whole, beliefs(network, NEW, adapt), atol=1e-5)


def test_attention_by_regression_solves_the_normal_equations(network):
    episodes = srn.corpus(speakers=1)
    vectors = network.memory.direct.bags.vectors(commands_of(episodes))
    (stretch,) = history.stretches(episodes, vectors, NEVER)
    cosines = (vectors @ vectors.T).toarray()
    for row, weights in enumerate(memory._attention(stretch, 6)[:, -1]):
        n = np.count_nonzero(stretch.episodes < stretch.episodes[row])
        expected = np.linalg.solve(cosines[:n, :n] + np.eye(n), cosines[:n, row])
        assert np.allclose(weights, np.pad(expected, (0, len(weights) - n)), atol=1e-5)


def test_a_trace_agrees_with_predicting_each_beginning(network):
    words = ("zzz", "blue", "red", "red")
    for heard, step in enumerate(srn.trace(network, words).steps, start=1):
        (item,) = srn.predict(network, [Episode("1", (Command(words[:heard], PIECES),))]).items
        assert step.belief == pytest.approx(item.beliefs, abs=1e-5)


def test_predict_gives_the_belief_in_every_piece(network):
    result = srn.predict(network, [Episode("1", (Command(("blue",), ("red", "blue")),))])
    (item,), (row,) = result.items, result.rows()
    assert item.beliefs == pytest.approx(
        {"blue": item.belief, "red": 1 - item.belief, "green": 0}, abs=1e-6
    )
    assert {piece: row[f"belief_{piece}"] for piece in PIECES} == item.beliefs
    assert result.to_json()["items"][0]["beliefs"] == item.beliefs


def test_only_the_modern_regime_with_several_speakers_has_a_memory():
    assert srn.train(NEW, seeds=1, epochs=1).remembers
    assert not srn.train(NEW[:3], seeds=1, epochs=1).remembers
    assert not srn.train(NEW, regime="paper", seeds=1, epochs=1).remembers
