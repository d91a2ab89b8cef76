"""The model against plain counting, and `predict --fit` on texts whose rule is known."""

import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

from benchmarks import glossing
from benchmarks.peers import perceptron
from lexground import Corpus, predict, read, write_glossed
from lexground.formats.interlinear import record
from lexground.runtime.arrays import starts_of
from lexground.statistical.glosses import model, trust
from tests.manual import percentages


def text(tiers):
    records = [
        replace(record(line, upper, lower), translation="".join(rest))
        for line, (upper, lower, *rest) in enumerate(tiers, 1)
    ]
    return Corpus.from_records(records)


def guesses(train, new, **options):
    return [item.glosses for item in predict(text(train), text(new), fit=True, **options).items]


@pytest.mark.parametrize("general", [False, True])
@pytest.mark.parametrize("in_parts", [False, True])
def test_evidence_equals_counting_over_the_other_tokens(general, in_parts):
    rng, size = np.random.default_rng(0), 30
    morpheme, counted = rng.integers(3, size=size), rng.random(size) < 0.8
    part = np.arange(size) // (7 if in_parts else 1)
    values = [rng.permutation(4)[: rng.integers(3)] for _ in range(size)]
    chances = rng.dirichlet(np.ones(3), size) * counted[:, None]
    token, meaning = np.divmod(np.arange(3 * size), 3)
    judge = model.SenseModel(morpheme, token, meaning, counted, part if in_parts else None)
    cue = model.Cue(starts_of(np.array(list(map(len, values)))), np.concatenate(values), general)
    (found,) = judge.evidence([judge.association(cue)], chances.ravel())

    def lift(t, m, value):
        peers = counted & (part != part[t]) & (general | (morpheme == morpheme[t]))
        alike = peers & [value in each for each in values]
        expected = chances[peers, m].sum() * alike.sum() / max(peers.sum(), 1)
        return model.log_lift(chances[alike, m].sum(), expected)

    pairs = zip(token, meaning, strict=True)
    assert found == pytest.approx([sum(lift(t, m, v) for v in values[t]) for t, m in pairs])


def test_newtons_method_finds_the_weights_that_scipy_finds(monkeypatch):
    monkeypatch.setattr(trust, "_NEGLIGIBLE_NATS", 1e-9)
    rng, usual = np.random.default_rng(0), np.array([1.0, 0, 0])
    features = rng.normal(size=(200, 3, 3))
    chosen = (features @ [2, -1, 0] + rng.gumbel(size=(200, 3))).argmax(axis=1)

    def loss(weights):
        scores = features @ weights
        surprise = np.logaddexp.reduce(scores, axis=1) - scores[np.arange(200), chosen]
        return surprise.sum() + trust._PRECISION / 2 * ((weights - usual) ** 2).sum()

    token, right = np.arange(600) // 3, (np.arange(3) == chosen[:, None]).ravel()
    found = trust.learnt(features.reshape(600, 3), token, right, usual)
    assert found == pytest.approx(minimize(loss, usual).x, abs=1e-3)


def agreeing(rng, size, noise=0.0):
    """Yield records in which `b-` agrees with a noun, but for some share of them."""
    for _ in range(size):
        noun, filler = rng.randrange(6), rng.randrange(20)
        gender = "MF"[(noun + (rng.random() < noise)) % 2]
        yield f"n{noun} w{filler} b-vel", f"noun{noun} word{filler} {gender}-fall"


def test_a_sense_is_chosen_by_a_word_further_off():
    rng = Random(0)
    result = predict(text(agreeing(rng, 200)), text(agreeing(rng, 50)), fit=True)
    assert result.gloss_score.right == result.gloss_score.tokens == 200


def test_confidence_and_the_held_out_score_say_how_often_guesses_are_right():
    rng = Random(0)
    result = predict(text(agreeing(rng, 600, 0.2)), text(agreeing(rng, 300, 0.2)), fit=True)
    assert np.mean([item.confidences[2] for item in result.items]) == pytest.approx(0.8, abs=0.05)
    for score in result.held_out, result.gloss_score:
        assert score.right / score.tokens == pytest.approx(0.95, abs=0.02)


def test_a_record_is_not_judged_by_itself():
    rng = Random(0)
    train = text((f"w{i}-ka", f"g{rng.random()}-{rng.choice('XY')}") for i in range(400))
    trial = predict(train, train, fit=True).held_out
    assert (trial.tokens, trial.guessed) == (800, 400)
    assert abs(trial.right - 200) < 3 * math.sqrt(100)


def test_the_glosses_of_the_test_file_change_no_guess():
    rng = Random(0)
    train, test = list(agreeing(rng, 60, 0.3)), list(agreeing(rng, 30, 0.3))
    assert guesses(train, test) == guesses(train, [(upper, "") for upper, _ in test])


def test_the_translation_tells_senses_apart():
    train = [("yüz", "face", "a face"), ("yüz", "hundred", "a hundred")] * 5
    assert guesses(train, [("yüz", "", "Hundreds!"), ("yüz", "", "Faces")]) == [
        ("hundred",),
        ("face",),
    ]


def test_an_unseen_morpheme_gets_a_guess_only_on_good_grounds():
    train = [("toka vel", "stone fall")] * 3
    assert guesses(train, [("Toka zuno 1984", "")]) == [("stone", None, "1984")]


def test_rows_can_be_sorted_by_their_least_sure_guess():
    train = text([("toka vel", "stone fall")] * 3 + [("vel", "sleep")])
    result = predict(train, text([("toka vel", ""), ("toka zuno", "")]), fit=True)
    least = [row["least confidence"] for row in result.rows()]
    assert least == [result.items[0].confidences[1], 0]


def test_guesses_respect_what_is_known_and_ignored():
    train, new = [("ka-mi", "DEF-PL")] * 3 + [("ka", "PST")], [("ka-mi zuno", "")]
    assert guesses(train, new, known={"ka": "PST", "zuno": "bird"}) == [("PST", "PL", "bird")]
    (item,) = predict(text(train).ignoring(["PL"]), text(new), fit=True).items
    assert item.glosses == ("DEF", None, None)


def test_part_of_a_text_glosses_plain_sentences():
    train = text([("toka-mi vel", "stone-PL fall")] * 2)
    test = Corpus.from_sentences(["vel tokami"])
    assert predict(train, test, fit=True).items[0].glosses == ("fall", "stone", "PL")
    assert predict(train[:3], test, fit=True).items[0].glosses == ("fall", None)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (
            "\\ref 9\n\\tx Evde, kediler zuno.\n\\ft x\n",
            "\\ref 9\n\\tx Evde,      kediler   zuno.\n\\mb ev    -de  kedi -ler zuno.\n"
            "\\ge house -LOC cat  -PL  ***\n\\ft x\n",
        ),
        ("\\m kedi-ler gel-di\n\\g\n", "\\m kedi-ler gel-di\n\\g cat-PL ***-PST\n"),
        (
            "Primary_Text,Gloss\nkediler uyudu,\n",
            "Primary_Text,Gloss\nkediler uyudu,cat-PL sleep-PST\n",
        ),
    ],
)
def test_a_file_in_another_style_than_training_is_filled_in(tmp_path, new, expected):
    (tmp_path / "new").write_text(new, "utf-8")
    test = read(tmp_path / "new")
    result = predict(read("examples/formats/toolbox.txt"), test, fit=True)
    write_glossed(tmp_path / "out", test, result.glossed)
    assert (tmp_path / "out").read_text("utf-8") == expected


def tiers(symbols):
    word = st.lists(st.sampled_from(symbols), min_size=1, max_size=2).map("-".join)
    return st.lists(word, min_size=1, max_size=2).map(" ".join)


RECORDS = st.tuples(
    st.sampled_from("mt"),
    tiers(["a", "ab", "b", "a~b", "b?", ","]),
    st.just("") | tiers(["X", "xy", "***"]),
    st.sampled_from(["", "xy z"]),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(RECORDS, max_size=5), st.lists(RECORDS, min_size=1, max_size=3))
def test_any_text_keeps_its_glosses_when_it_is_filled_in(tmp_path_factory, train, test):
    folder = tmp_path_factory.mktemp("texts")
    for name, records in ("train", [("m", "a-b", "X", ""), *train]), ("test", test):
        lines = ("\\ref 1\n\\{} {}\n\\g {}\n\\l {}\n".format(*each) for each in records)
        (folder / name).write_text("".join(lines))
    before = read(folder / "test")
    result = predict(read(folder / "train"), before, fit=True)
    assert all(0 < c <= 1 for item in result.items for c in item.confidences if c is not None)
    write_glossed(folder / "out", before, result.glossed)
    for old, new in zip(before.records, read(folder / "out").records, strict=True):
        kept = iter(new.meaning)
        assert all(gloss in kept for gloss in old.meaning)


@pytest.mark.figures
@pytest.mark.parametrize("name", ["Lezgi", "Nyangbo", "Tsez"])
def test_accuracy_on_the_shared_task(shared, name):
    (*stated, published), _ = percentages("senses.md", f"| {name} |")
    train, test = glossing.language(name), glossing.held_back(name)
    result = predict(train, test, fit=True)
    found = [*map(glossing.share, (result.gloss_score, result.held_out))]
    found.append(perceptron.accuracy(train.records, test.records))
    assert found == pytest.approx(stated, abs=0.002) and found[0] > published
    confidence, precision = glossing.calibration(result)
    assert confidence == pytest.approx(precision, abs=0.02)


def test_the_headline_says_that_guesses_ignore_what_is_assumed(cli, tmp_path):
    (tmp_path / "train.tsv").write_text("a b\tX Y\n")
    (tmp_path / "test.txt").write_text("a\n")
    run = cli("predict", "train.tsv", "test.txt", "--fit", "--assume", "one-to-one")
    assert run.out.splitlines()[0].endswith("The guesses may break what is assumed.")
