"""`design --separate`, and the manual's figures for it and for `compare`."""

import re
from collections import Counter
from itertools import combinations, pairwise
from pathlib import Path
from random import Random

import pytest

from lexground import Corpus, InputError, Item, Items, compare, design, solve
from lexground.verification.learning.lookup import find_learner

MANUAL = Path(__file__).parents[3] / "docs" / "design.md"
ROW = re.compile(r"^\| `([\w-]+)` \| `([\w-]+)` \| (\d+)% \| (\d+)% \| (\d+)% \|$", re.MULTILINE)
STANDARD = {"morphemes": 18, "length": 4, "trials": 27, "subjects": 20, "assume": "one-to-one"}


@pytest.fixture
def _briefly(monkeypatch):
    monkeypatch.setattr("lexground.verification.designs.separating._MOST_DESIGNS", 120)
    monkeypatch.setattr("lexground.statistical.responses.power.EXPERIMENTS", 40)


@pytest.mark.usefixtures("_briefly")
def test_every_demand_still_holds():
    demands = {"frequencies": [3, 5], "spacing": 1, "meet": 2, "distractors": 1}
    learners = "rescorla-wagner", "cooccurrence"
    result = design(morphemes=8, length=2, subjects=4, test=3, separate=learners, **demands)
    assert list(result.power) == [4, 10, 20, 40, 80] and result.power[80] > result.power[4]
    for subject in result.subjects:
        rows = [set(trial.words) for trial in subject.study]
        assert sorted(Counter(w for row in rows for w in row).values()) == [3] * 4 + [5] * 4
        assert not any(first & second for first, second in pairwise(rows))
        assert max(Counter(p for row in rows for p in combinations(sorted(row), 2)).values()) <= 2
        assert {len(set(t.objects)) for t in (*subject.study, *subject.test)} == {3}
        trials = Corpus.from_pairs(((t.words, t.objects) for t in subject.study), scene=True)
        assert solve(trials, assume="one-to-one").count == 1


@pytest.mark.usefixtures("_briefly")
def test_a_learner_cannot_be_told_from_itself():
    result = design(morphemes=6, length=2, separate=["cooccurrence:retention=0.8", "cooccurrence"])
    assert max(result.power.values()) == max(result.winner_power.values()) == 0


def test_a_request_that_makes_no_sense_is_refused():
    for learners in ["kachergis"], ["kachergis", "kachergis"]:
        with pytest.raises(InputError, match=r"two learners|twice"):
            design(morphemes=6, length=2, separate=learners)


def sat(subjects, learner, rng):
    """Return the responses of subjects who each learn from their own list."""
    trials, answers = {}, []
    for subject in subjects:
        name = str(subject.subject)
        trials[name] = Corpus.from_pairs((t.words, t.objects) for t in subject.study)
        belief = find_learner(learner).trained(trials[name]).belief()
        for t in subject.test:
            (choice,) = rng.choices(t.objects, belief.choice(*t.words, t.objects))
            answers.append((name, Item(name, *t.words, t.answer, 0, t.objects), choice))
    return Items.from_responses(answers, trials)


@pytest.mark.figures
@pytest.mark.parametrize("row", ROW.findall(MANUAL.read_text(encoding="utf-8")), ids="-".join)
def test_the_power_that_the_manual_states(row):
    result = design(**STANDARD, test=4, separate=row[:2], timeout=None)
    found = [100 * p[20] for p in (result.ordinary_power, result.power, result.winner_power)]
    # Another platform's rounding can send the search down another path.
    assert found == pytest.approx(list(map(int, row[2:])), abs=12) and found[1] >= 80


@pytest.mark.slow
def test_the_power_is_what_compare_finds_on_the_subjects_own_lists():
    learners, rng = ["kachergis", "rescorla-wagner"], Random(0)
    result = design(**STANDARD | {"subjects": 10}, test=4, separate=learners, timeout=None)
    fits = [compare(sat(result.subjects, "kachergis", rng), learners, fit=True) for _ in range(60)]
    apart = sum(fit.learners[1].aic - fit.learners[0].aic > 6 for fit in fits) / len(fits)
    winner = sum(fit.winner == "kachergis" for fit in fits) / len(fits)
    print(apart, winner, result.power[10], result.winner_power[10])
    assert (apart, winner) == pytest.approx((result.power[10], result.winner_power[10]), abs=0.13)
