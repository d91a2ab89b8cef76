import csv
import json
from collections import Counter
from itertools import combinations, pairwise, permutations, product
from random import Random

import numpy as np
import pytest
from flint import fmpz_mat

from lexground import Corpus, InputError, check, design, read, solve
from lexground.runtime.deadline import Undecided
from lexground.verification.designs.study import Deck, Study

STANDARD = {"morphemes": 18, "length": 4, "trials": 27}
ONE_TO_ONE = {"assume": "one-to-one"}


def showings(rows):
    found = {}
    for trial, row in enumerate(rows):
        for w in row:
            found.setdefault(w, []).append(trial)
    return found


def spacing(rows):
    return min((b - a - 1 for ts in showings(rows).values() for a, b in pairwise(ts)), default=99)


def pairings(trials, words):
    """Count the ways to give each word its own object, among those shown whenever it is heard."""
    objects = {z for _, shown in trials for z in shown}
    if {w for heard, _ in trials for w in heard} != set(words):
        return None
    return sum(
        all(mu[words.index(w)] in shown for heard, shown in trials for w in heard)
        for mu in permutations(objects, len(words))
    )


def test_the_standard_design_is_balanced_and_identifiable():
    result = design(**STANDARD)
    rows = [s.split() for s in result.sentences]
    assert (result.size, result.smallest, check(result.corpus).rank) == (27, False, 18)
    assert {len(set(row)) for row in rows} == {4}
    assert {len(trials) for trials in showings(rows).values()} == {6}


def test_frequency_groups_set_the_number_of_trials():
    result = design(morphemes=18, length=3, frequencies=[3, 6, 9], spacing=1, **ONE_TO_ONE)
    rows = [s.split() for s in result.sentences]
    assert [len(showings(rows)[f"w{j}"]) for j in range(1, 19)] == [3] * 6 + [6] * 6 + [9] * 6
    assert (result.size, spacing(rows) >= 1) == (36, True)


@pytest.mark.parametrize(("morphemes", "length"), [(3, 2), (4, 2), (4, 3), (5, 2)])
@pytest.mark.parametrize("assume", [(), "one-to-one"])
def test_a_request_is_impossible_just_when_brute_force_finds_nothing(morphemes, length, assume):
    def works(rows):
        columns = showings(rows).values()
        if assume:
            return len(set(map(tuple, columns))) == morphemes
        return (
            fmpz_mat([[int(t in c) for c in columns] for t in range(len(rows))]).rank() == morphemes
        )

    def traits(rows):
        met = Counter(pair for row in rows for pair in combinations(sorted(row), 2))
        return sorted(map(len, showings(rows).values())), max(met.values()), spacing(rows)

    options, rng = list(combinations(range(morphemes), length)), Random(morphemes)
    for trials in range(2, 6):
        designs = ((options[0], *rest) for rest in product(options, repeat=trials - 1))
        good = [traits(rows) for rows in designs if works(rows)]
        for _ in range(4):
            counts = sorted(
                Counter(
                    [
                        *range(morphemes),
                        *rng.choices(range(morphemes), k=max(0, trials * length - morphemes)),
                    ]
                ).values()
            )
            asked = {
                "frequencies": rng.choice([(), counts]),
                "meet": rng.choice([None, 1]),
                "spacing": rng.choice([0, 0, 1]),
            }

            def meets(found, asked=asked):
                frequencies, met, gap = found
                return (
                    asked["frequencies"] in ((), frequencies)
                    and met <= (asked["meet"] or met)
                    and gap >= asked["spacing"]
                )

            request = {"morphemes": morphemes, "length": length, "trials": trials, "assume": assume}
            if any(map(meets, good)):
                rows = [s.split() for s in design(**request, **asked).sentences]
                assert works(rows)
                assert meets(traits(rows))
            else:
                with pytest.raises(InputError, match=r"impossible: .*--"):
                    design(**request, **asked)


@pytest.mark.parametrize(
    ("morphemes", "length", "fewest"), [(18, 3, 9), (18, 7, 5), (7, 4, 3), (200, 3, 100)]
)
def test_one_to_one_reaches_katonas_bound(morphemes, length, fewest):
    result = design(morphemes=morphemes, length=length, **ONE_TO_ONE)
    assert (result.size, result.smallest, result.taught_at) == (fewest, True, fewest)
    assert solve(result.corpus, **ONE_TO_ONE).count == 1


@pytest.mark.parametrize("distractors", [0, 1, 2])
def test_each_subject_is_taught_at_the_stated_trial(distractors):
    result = design(
        morphemes=6, length=2, trials=9, distractors=distractors, subjects=4, **ONE_TO_ONE
    )
    for subject in result.subjects:
        trials, words = [(t.words, t.objects) for t in subject.study], list(subject.pairing)
        assert {len(set(shown)) for _, shown in trials} == {2 + distractors}
        assert all(subject.pairing[w] in shown for heard, shown in trials for w in heard)
        assert pairings(trials[: subject.taught_at], words) == 1
        assert pairings(trials[: subject.taught_at - 1], words) != 1


@pytest.mark.parametrize("gap", [0, 1, 3])
def test_subjects_differ_and_keep_every_demand(gap):
    subjects = design(**STANDARD, spacing=gap, subjects=6, test=4).subjects
    orders = [tuple(frozenset(t.words) for t in subject.study) for subject in subjects]
    assert len(set(orders)) == len({subject.pairing["w1"] for subject in subjects}) == 6
    assert gap == 3 or len(set(map(frozenset, orders))) == 1
    for subject, order in zip(subjects, orders, strict=True):
        assert spacing(order) >= gap
        assert {len(trials) for trials in showings(order).values()} == {6}
        assert all({subject.pairing[w] for w in t.words} == set(t.objects) for t in subject.study)
        assert any(t.objects != tuple(map(subject.pairing.get, t.words)) for t in subject.study)
        assert {t.words[0]: t.answer for t in subject.test} == subject.pairing
        assert {len(set(t.objects)) for t in subject.test} == {4}
        assert set(Counter(t.objects.index(t.answer) for t in subject.test).values()) == {4, 5}


def test_known_words_keep_their_objects_and_save_trials():
    result = design(morphemes=6, length=2, known={"dog": "DOG", "w1": "s2"}, subjects=3)
    assert (result.size, result.known, result.smallest) == (4, 2, True)
    assert {(s.pairing["dog"], s.pairing["w1"]) for s in result.subjects} == {("DOG", "s2")}
    assert check(result.corpus, known={"dog": "DOG", "w1": "s2"}).identifiable


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--trials 12", ["--trials", "--assume"]),
        ("--trials 27 --spacing 4", ["--spacing", "--length", "--morphemes"]),
        ("--trials 27 --meet 1", ["--trials", "--meet"]),
        ("--trials 20 --frequencies 6", ["--trials", "--frequencies"]),
        ("--trials 20 --balanced", ["--trials", "--balanced"]),
        ("--distractors 14", ["--distractors", "--morphemes"]),
        ("--distractors 1 --assume single", ["--distractors", "--assume"]),
        ("--test 19", ["--test", "--morphemes"]),
    ],
)
def test_an_impossible_request_names_the_demands_that_clash(cli, options, named):
    run = cli("design", "--morphemes", 18, "--length", 4, *options.split())
    assert run.exit == 2
    assert all(word in run.err for word in ["impossible", *named])


def test_trial_lists_hold_the_same_trials_for_psychopy_and_jspsych(cli, tmp_path):
    request = ["--morphemes", 6, "--length", 2, "--trials", 9, "--distractors", 1]
    request += ["--subjects", 2, "--test", 4]
    run = cli("design", *request, "--output", "all.csv")
    assert "assuming one-to-one" in run.out.splitlines()[0]
    cli("design", *request, "--output", "{phase}{subject}.json")
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text().splitlines()))
    names = (f"{phase}{n}.json" for n in (1, 2) for phase in ("study", "test"))
    trials = [trial for name in names for trial in json.loads((tmp_path / name).read_text())]
    assert len(rows) == 2 * (9 + 6)
    assert all(heading.isidentifier() for heading in rows[0])
    for row, trial in zip(rows, trials, strict=True):
        for name in ("word", "object"):
            assert [v for k, v in row.items() if k.startswith(name) and v] == trial[f"{name}s"]
        assert (int(row["subject"]), row["answer"] or None) == (trial["subject"], trial["answer"])


def test_text_that_psychopy_would_run_is_not_written(cli, tmp_path):
    (tmp_path / "in.tsv").write_text("[a]\tA\nb\tB\n")
    run = cli("design", "in.tsv", "--repair", "--output", "out.csv")
    assert (run.exit, "PsychoPy" in run.err, (tmp_path / "out.csv").exists()) == (2, True, False)


def test_a_split_list_never_replaces_an_input(cli, tmp_path):
    (tmp_path / "1.csv").write_text("sentence,meaning\na,A\nb,B\n")
    assert cli("design", "1.csv", "--repair", "--output", "{subject}.csv").exit == 2
    assert len(read("1.csv")) == 2


def test_out_of_time_the_subjects_so_far_are_kept(monkeypatch):
    answers = [5, 6]

    def taught_at(*_):
        if not answers:
            raise Undecided
        return answers.pop(0)

    monkeypatch.setattr(Study, "taught_at", taught_at)
    result = design(**STANDARD, subjects=5)
    assert (result.size, len(result.subjects), result.cause) == (27, 2, "time")


def test_a_known_word_may_share_every_trial():
    assert design(morphemes=2, length=2, trials=2, known={"w1": "s1"}).sentences == ("w1 w2",) * 2


def test_a_deck_deals_evenly():
    deck, rng = Deck(range(10), Random(0)), Random(1)
    hands = [(deck.deal(3, without := rng.sample(range(10), 3)), without) for _ in range(100)]
    assert all(len(set(hand) - set(without)) == 3 for hand, without in hands)
    dealt = Counter(card for hand, _ in hands for card in hand).values()
    assert max(dealt) - min(dealt) <= 3


def random_trials(rng, words, length, distractors=0):
    shown = (rng.sample(range(words), length + distractors) for _ in range(rng.randint(2, 5)))
    pairs = (([f"w{j}" for j in row[:length]], [f"s{j}" for j in row]) for row in shown)
    return Corpus.from_pairs(pairs, scene=distractors > 0)


def test_a_repair_adds_the_fewest_sentences_of_the_same_length():
    rng = Random(0)
    for seed in range(60):
        corpus = random_trials(rng, 8, length := rng.randint(1, 4))
        if len(corpus.morphemes) > length:
            result = design(corpus, repair=True, seed=seed)
            assert len(result.added) == len(check(corpus).add)
            assert {len(set(s.split())) for s in result.sentences} == {length}
            assert list(result.corpus)[: len(corpus)] == list(corpus)
            assert check(result.corpus).identifiable
            assert list(solve(result.corpus)) == [{w: {f"s{w[1:]}": 1} for w in corpus.morphemes}]


@pytest.mark.parametrize(("lines", "words", "length"), [(25, 300, 11), (300, 400, 2)])
def test_a_repair_of_many_morphemes_adds_just_what_the_rank_lacks(lines, words, length):
    rng = Random(lines)
    drawn = ([f"w{j}" for j in rng.sample(range(words), length)] for _ in range(lines))
    corpus = Corpus.from_sentences(drawn)
    known = dict.fromkeys(corpus.morphemes[:5], "X")
    result = design(corpus, repair=True, known=known)
    unknown = [j for j, w in enumerate(corpus.morphemes) if w not in known]
    before, after = (
        fmpz_mat(c.sentences.over(corpus.morphemes).matrix[:, unknown].toarray().tolist()).rank()
        for c in (corpus, result.corpus)
    )
    assert after == len(unknown) == before + len(result.added)


@pytest.mark.parametrize("distractors", [0, 1])
def test_a_repair_under_one_to_one_teaches_every_word(distractors):
    rng = Random(1)
    for seed in range(30):
        corpus = random_trials(rng, 6, 2, distractors)
        if len(corpus.morphemes) > 2 + distractors:
            result = design(corpus, repair=True, seed=seed, **ONE_TO_ONE)
            trials = [(d.sentence, set(d.meaning)) for d in result.corpus]
            assert {(len(set(heard)), len(shown)) for heard, shown in trials} == {
                (2, 2 + distractors)
            }
            assert pairings(trials, corpus.morphemes) == 1
            assert pairings(trials[: result.taught_at - 1], corpus.morphemes) != 1
            assert not (result.added and pairings(trials[:-1], corpus.morphemes) == 1)


@pytest.mark.parametrize(("assume", "added", "most"), [((), 6, 2), ("one-to-one", 3, 1)])
def test_a_repair_spreads_the_added_words(assume, added, most):
    twins = Corpus.from_sentences(f"a{j} b{j}" for j in range(6))
    result = design(twins, repair=True, assume=assume)
    assert (len(result.added), result.smallest, result.corpus.has_meanings) == (added, True, False)
    assert max(Counter(" ".join(result.added).split()).values()) <= most


def test_a_repair_of_scenes_stops_once_every_word_is_taught():
    pairs = [("a b", "A B C"), ("a c", "A C D"), ("b d", "B D A"), ("c d", "C D B")]
    result = design(Corpus.from_pairs(pairs, scene=True), repair=True, **ONE_TO_ONE)
    assert (len(result.added), result.smallest, result.taught_at) == (1, True, 5)


def test_a_repair_settles_a_word_that_might_name_its_object_twice():
    corpus = Corpus.from_pairs([("a", "A A")], scene=True)
    assert design(corpus, repair=True, assume="nonempty", timeout=None).added == ("a",)


def test_a_repair_says_when_it_guesses_the_meanings():
    pairs = [("a b", "A B"), ("b a", "A B"), ("c d", "C D")]
    assert design(Corpus.from_pairs(pairs), repair=True).guessed
    assert design(Corpus.from_pairs(pairs[1:]), repair=True).by_position
    fixed = Corpus.from_pairs((pair, pair.upper()) for pair in ("a b", "b c", "c d", "d a"))
    assert not design(fixed, repair=True).guessed
    with pytest.raises(InputError, match="no map fits"):
        design(Corpus.from_pairs([*pairs, ("a b", "C D")]), repair=True)


def test_subjects_keep_the_spacing_and_the_trials_of_a_design_that_is_given():
    given = design(morphemes=12, length=2, trials=24, spacing=2, assume="one-to-one").corpus
    result = design(given, repair=True, assume="one-to-one", subjects=5)
    orders = [[frozenset(trial.words) for trial in subject.study] for subject in result.subjects]
    assert not result.added and len(set(map(tuple, orders))) == 5
    for order in orders:
        assert Counter(order) == Counter(frozenset(datum.sentence) for datum in given)
        assert all(len(set().union(*order[t : t + 3])) == 6 for t in range(22))


@pytest.mark.parametrize(
    ("frequencies", "subjects"), [([3, 6, 9], 6), ([3, 9], 4), ([3, 3, 6], 3), ([2, 4, 6, 8], 8)]
)
def test_words_and_objects_take_each_frequency_equally_often(frequencies, subjects):
    result = design(
        morphemes=12, length=3, frequencies=frequencies, subjects=subjects, **ONE_TO_ONE
    )
    expected = sorted(frequencies * (subjects // len(frequencies)))
    for side in "words", "objects":
        seen = [Counter(x for t in s.study for x in getattr(t, side)) for s in result.subjects]
        assert all(sorted(counts[name] for counts in seen) == expected for name in seen[0])
    assert len({subject.pairing["w1"] for subject in result.subjects}) == subjects


def test_wrong_choices_are_equally_hard_at_each_frequency():
    result = design(morphemes=18, length=3, frequencies=[3, 6, 9], subjects=6, test=4, **ONE_TO_ONE)
    measures = {3: [], 6: [], 9: []}
    for subject in result.subjects:
        for trial in subject.test:
            heard = [t for t in subject.study if trial.words[0] in t.words]
            for foil in set(trial.objects) - {trial.answer}:
                met, seen = (sum(foil in t.objects for t in ts) for ts in (heard, subject.study))
                measures[len(heard)].append((met, met > 0, seen / 6))
        assert max(Counter(z for t in subject.test for z in t.objects).values()) <= 5
    means = np.array([np.mean(found, axis=0) for found in measures.values()])
    assert np.ptp(means, axis=0).max() < 0.08


def test_the_users_own_names(cli, tmp_path):
    (tmp_path / "objects.txt").write_text("cup.png\r\nhat.png\r\n\r\nkey.png\r\n")
    request = "design", "--length", 2, "--objects", "objects.txt", "--words", "dax", "fep"
    (subject,) = cli(*request, "wug", "--subjects", 1, "--json").json["subjects"]
    assert subject["pairing"] == {"dax": "cup.png", "fep": "hat.png", "wug": "key.png"}
    assert "3 names for 2 unknown words" in cli(*request).err
    assert "each name once" in cli(*request, "dax").err
    assert "already uses it" in cli(*request, "wug", "--output", "objects.txt").err


@pytest.mark.parametrize(("name", "fewest"), [("freq369-3x3loCD", 12), ("cont_div6-12", 11)])
def test_a_published_order_in_separate_parts_is_cut_to_a_proved_smallest(shared, name, fewest):
    result = design(shared / f"trial-orders/{name}.pairs.tsv")
    assert (result.size, result.smallest) == (fewest, True)
