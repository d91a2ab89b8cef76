"""`learn`: the ceiling, the verdicts and the scores."""

import csv
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

import lexground
from lexground import Belief, Corpus, InputError, Multiset, Undecided, learn
from lexground.formal.learners.factored.learner import Algorithm2
from lexground.formal.lexicon import ASSUMPTIONS, Entry, Prior
from lexground.runtime.deadline import Deadline
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.system import Goal
from lexground.verification.learning import ceiling
from lexground.verification.learning.scoring import Scorecard, spaced
from tests.brute import all_maps, obeys, random_corpus

PETS = Corpus.from_pairs([("the dog", "DOG"), ("the cat", "CAT"), ("a b", "X")])
NOISY = Corpus.from_pairs([("a", "X N"), ("a b", "X Y"), ("b", "Y")])


def fixed_by_brute_force(corpus, allowed=lambda mu: True):
    fixed = {}
    for length in range(1, len(corpus) + 1):
        maps = set(filter(allowed, all_maps(corpus.take(range(length)))))
        for w in next(iter(maps)):
            if len({mu[w] for mu in maps}) == 1:
                fixed.setdefault(w, length)
    return fixed


@pytest.mark.parametrize("guess", [None, "late", "early"])
def test_the_ceiling_equals_brute_force_whatever_is_guessed(guess, monkeypatch):
    if guess:
        wrong = {} if guess == "late" else {f"w{i}": 2 for i in range(5)}
        monkeypatch.setattr(ceiling, "_guesses", lambda *_: wrong)
    rng = Random(guess)
    for i in range(60):
        scene = i % 6 == 0
        corpus = random_corpus(rng, morphemes=5, data=7, candidates=1 + i % 2, noise=0, scene=scene)
        result = learn(corpus, "algorithm2")
        assert result.ceilings == (fixed_by_brute_force(corpus),)
        assert all(score.learned == score.entailed for score in result.runs[0].curve)


@pytest.mark.parametrize("learner", ["algorithm1", "algorithm2", "siskind", "fazly"])
def test_a_running_score_equals_one_made_afresh(learner, monkeypatch):
    score, checked = Scorecard.score, []

    def score_twice(card, belief, length):
        fresh = Scorecard(card._truth, card._ceiling)
        running = score(card, belief, length)
        assert (running, card.verdicts) == (score(fresh, belief, length), fresh.verdicts)
        checked.append(length)
        return running

    monkeypatch.setattr(Scorecard, "score", score_twice)
    rng = Random(learner)
    for i in range(20):
        learn(random_corpus(rng, morphemes=6, data=9, candidates=1 + i % 2, noise=0), learner)
    assert len(checked) > 40


def test_the_ceiling_sees_what_propagation_does_not():
    # Together the first two make c equal to d, so the third fixes both.
    data = [("a b c", "X X"), ("a b d", "X X"), ("c d", "X X"), ("c", "X")]
    assert learn(Corpus.from_pairs(data)).ceilings == ({"c": 3, "d": 3},)


@pytest.mark.parametrize(("sememes", "length"), [(12, (2, 4)), (2, (3, 6)), (4, (6, 9))])
def test_the_ceiling_equals_the_oracle_on_every_prefix_of_a_generated_corpus(sememes, length):
    corpus = lexground.generate(sentences=40, morphemes=25, sememes=sememes, length=length).corpus
    expected = {}
    for heard in range(len(corpus), 0, -1):
        oracle = equivalence_class(corpus.take(range(heard)), Deadline(), goal=Goal.BOUNDS)
        expected |= {w: heard for w, entry in oracle.lexicon.items() if entry.fixed}
    assert learn(corpus, "algorithm1").ceilings == (expected,)


def test_the_verdicts_are_told_apart():
    class Stubborn:
        def observe(self, datum): ...

        def belief(self):
            return Belief.guess({"the": "", "dog": "CAT", "a": "X"})

    gold = {"the": "", "dog": "DOG", "cat": "CAT", "a": "X", "b": ""}
    (run,) = learn(PETS, Stubborn, gold=gold).runs
    assert run.verdicts == {
        "the": "meaningless",
        "dog": "wrong",
        "cat": "missed",
        "a": "lucky",
        "b": "open",
    }
    assert (run.curve[0].lucky, run.curve[0].meaningless, run.curve[0].entailed) == (1, 1, 0)
    assert (run.curve[-1].precision, run.curve[-1].recall, run.curve[-1].f) == (1 / 2, 1 / 3, 0.4)


def test_a_gold_meaning_that_the_corpus_rules_out_is_named():
    result = learn(PETS, "algorithm2", gold={"the": "DEF"})
    assert result.disputed == ("the",) and result.runs[0].verdicts["the"] == "wrong"


@pytest.mark.parametrize("gold", [None, {"a": "X"}])
def test_learners_see_the_file_as_it_stands_unless_told_otherwise(gold):
    result = learn(NOISY, ["algorithm2", "algorithm1"], gold=gold)
    assert result.non_additive == ("N",) and result.covered == pytest.approx(4 / 5)
    assert not result.withheld and [run.empty for run in result.runs] == [True, False]
    hidden = learn(NOISY, "algorithm2", gold=gold, sememes="additive")
    assert hidden.withheld and hidden.runs[0].curve[-1].learned == 2
    assert hidden.ceilings == result.ceilings


def test_a_morpheme_whose_only_candidate_is_in_conflict_is_not_said_to_mean_nothing():
    corpus = Corpus.from_pairs([("dog", "DOG"), ("dog barks", "DOG BARK"), ("barks dog", "DOG")])
    result = learn(corpus, "algorithm1")
    assert result.ceilings == ({"dog": 1},) and not result.meaningless
    assert result.runs[0].verdicts["barks"] == "open"


@pytest.mark.parametrize("assume", [(), ["single"], ["nonempty"], ["exclusive"], ASSUMPTIONS])
def test_the_ceiling_under_a_prior_equals_brute_force(assume):
    rng, compared = Random(str(assume)), 0
    for i in range(60):
        corpus = random_corpus(rng, morphemes=3, sememes=3, data=5, noise=0, scene=i % 2 == 0)
        if not (maps := sorted((mu for mu in all_maps(corpus) if obeys(mu, assume)), key=str)):
            continue
        w = rng.choice(corpus.morphemes)
        known = {w: rng.choice(maps)[w]} if i % 3 == 0 or not assume else {}

        def allowed(mu, known=known):
            # A known morpheme binds the others even before it is heard.
            return obeys({**known, **mu}, assume) and all(
                mu.get(w, m) == m for w, m in known.items()
            )

        result = learn(corpus, "ideal", assume=assume, known=known)
        assert result.ceilings == (fixed_by_brute_force(corpus, allowed),)
        assert all(s.learned == s.entailed and not s.wrong for s in result.runs[0].curve)
        compared += 1
    assert compared > 5


@pytest.mark.parametrize("assume", ["one-to-one", "exclusive", "nonempty", "single"])
def test_the_ceiling_under_a_prior_equals_the_oracle_on_every_prefix(assume):
    rng, latest = Random(0), set()
    for i in range(30 if assume == "one-to-one" else 6):
        scene, pairs = i % 3 > 0, []
        for _ in range(10):
            spoken = rng.choices(range(7), k=rng.randint(1, 4))
            shown = spoken + rng.choices(range(9), k=3 * scene)
            pairs.append(([f"w{j}" for j in spoken], [f"o{j}" for j in shown]))
        corpus = Corpus.from_pairs(pairs, scene=scene)
        bounded = Entry(Multiset(), Multiset(["o1", "o2", "o7"]))
        known = {"w0": "o0", "unheard": "o8"} if i % 2 else {}
        if known:
            known["w1"] = bounded
        prior, expected = Prior.of(known, assume), {}
        for length in range(len(corpus), 0, -1):
            prefix = corpus.take(range(length))
            oracle = equivalence_class(prefix, Deadline(), prior=prior, goal=Goal.BOUNDS)
            expected |= {w: length for w in prefix.morphemes if oracle.lexicon[w].fixed}
        result = learn(corpus, "algorithm1", assume=assume, known=known)
        assert result.ceilings == (expected,)
        latest.update(expected.values())
    assert len(latest) > 3


def test_a_learner_is_given_the_prior_or_else_hears_the_known_meanings_first():
    class Deaf:
        def __init__(self):
            self.heard = []

        def observe(self, datum):
            self.heard.append(" ".join(datum.sentence))

        def belief(self):
            return Belief.guess({})

    class Told(Deaf):
        def __init__(self, assume, known):
            super().__init__()
            self.prior = assume, known["dog"].possible

    result = learn(PETS, [Deaf, Told], known={"dog": "DOG"}, assume="single")
    deaf, told = (run.trained for run in result.runs)
    assert deaf.heard == ["dog", *told.heard] and told.heard == ["the dog", "the cat", "a b"]
    assert told.prior == ({"single"}, Multiset("DOG")) and result.untold == ("Deaf",)


def test_a_runs_trained_learner_is_the_one_that_was_scored():
    for run in learn(PETS, "propose-but-verify", orders=3, seeds=3, seed=5).runs:
        assert run.trained.belief().conjecture == run.conjecture


def test_precision_and_recall_at_each_threshold():
    class Fixed:
        def observe(self, datum): ...

        def belief(self):
            return Belief.graded({"dog": {"DOG": 9, "CAT": 2}, "cat": {"CAT": 2}, "the": {"X": 5}})

    (run,) = learn(PETS, Fixed, gold={"dog": "DOG", "cat": "CAT", "a": "X"}).runs
    found = [(t.strength, t.precision, t.recall, t.f) for t in run.thresholds]
    assert found == [(9, 1, 1 / 3, 1 / 2), (2, 1 / 2, 2 / 3, 4 / 7)]


@pytest.mark.parametrize(
    ("gold", "cause"), [({"Dog": "DOG"}, "shares no morpheme"), ({"dog": "dog"}, "'dog' for 'DOG'")]
)
def test_a_gold_lexicon_in_another_spelling_is_refused(gold, cause):
    with pytest.raises(InputError, match=cause):
        learn(PETS, gold=gold)


def test_strengths_given_as_counts_are_refused(cli, tmp_path):
    (tmp_path / "graded.py").write_text(
        "from lexground import Belief\n"
        "class G:\n"
        "    def observe(self, datum): pass\n"
        "    def belief(self): return Belief.guess({'dog': {'DOG': 0.99, 'CAT': 0.01}})\n"
    )
    lexground.write("pets.tsv", PETS)
    run = cli("learn", "pets.tsv", "--learner", "graded.py:G")
    assert run.exit == 2 and "whole numbers" in run.err and "Belief.graded" in run.err


def test_scenes_have_nothing_to_score_against_until_something_is_given(cli, tmp_path):
    (tmp_path / "scene.tsv").write_text("a\tX Y\na\tX Z\nb\tY X\nb\tY Z\n")
    (tmp_path / "gold.tsv").write_text("a\tX\nb\tY\n")
    call = "learn", "scene.tsv", "--scene"
    plain = cli(*call).out
    assert plain.startswith("Nothing to score against") and "lucky" not in plain
    assert cli(*call, "--gold", "gold.tsv", "--json").json["runs"][0]["curve"][-1]["f"] == 1
    assumed = cli(*call, "--assume", "one-to-one").out
    assert assumed.startswith("Assuming one-to-one, logic fixes 2 of 2 morphemes")


@pytest.mark.parametrize("many", ["orders", "seeds"])
def test_a_huge_sweep_starts_at_once(many):
    made = []

    class Counted:
        def __init__(self, seed):
            made.append(seed)
            if len(made) == 3:
                raise Undecided

        def observe(self, datum): ...

        def belief(self):
            return Belief.guess({})

    result = learn(PETS, Counted, ceiling=False, **{many: 10**9})
    assert len(result.runs) == 2 and result.cause == "time"


def test_knowing_that_words_mean_nothing_is_not_learning_on_rollins(shared):
    corpus = lexground.read(shared / "rollins" / "scenes.pairs.tsv", scene=True)
    gold = lexground.read_lexicon(shared / "rollins" / "gold.tsv")
    last = learn(corpus, "siskind", gold=gold, prefixes=1).runs[0].curve[-1]
    assert (last.learned, last.meaningless, last.f) == (0, 161, 0)


@pytest.mark.parametrize(
    ("guess", "gold", "verdict"),
    [("X", "X", "learned"), ("X N", "X", "wrong"), ("X", "X N", "wrong"), ("X N", "X N", "lucky")],
)
def test_a_gold_meaning_is_judged_on_the_non_additive_sememes_too(guess, gold, verdict):
    class Stubborn:
        def observe(self, datum): ...

        def belief(self):
            return Belief.guess({"a": guess})

    assert learn(NOISY, Stubborn, gold={"a": gold}).runs[0].verdicts["a"] == verdict


def test_the_ceiling_of_an_inconsistent_corpus_is_that_of_its_additive_sememes():
    rng, compared = Random(0), 0
    for i in range(40):
        corpus = random_corpus(rng, sememes=3, data=5, candidates=1 + i % 2, noise=0.2)
        result = learn(corpus, "algorithm2", sememes="additive")
        if result.withheld and result.covered:
            rest = corpus.ignoring(result.non_additive)
            mu = next(iter(all_maps(rest)))
            tainted = [d for d in corpus if any(m.keys() & result.non_additive for m in d.meanings)]
            unknown = {w for datum in tainted for w in datum.bag if not mu[w]}
            expected = {w: at for w, at in fixed_by_brute_force(rest).items() if w not in unknown}
            assert result.ceilings == (expected,)
            assert all(s.learned == s.entailed and not s.wrong for s in result.runs[0].curve)
            compared += 1
    assert compared


def test_the_ceiling_shows_its_progress():
    shown = []
    learn(PETS, "algorithm1", progress=lambda *counts: shown.append(counts))
    assert shown == [(1, 3), (2, 3), (3, 3), (1, 1)]


@pytest.mark.parametrize("command", ["learn", "evolve"])
def test_a_timeout_stops_a_learner_that_hangs(command, cli, tmp_path):
    (tmp_path / "stuck.py").write_text(
        "import time\n"
        "class Stuck:\n"
        "    def observe(self, datum): time.sleep(1000)\n"
        "    def belief(self): ...\n"
    )
    lexground.write("pets.tsv", PETS)
    assert cli(command, "pets.tsv", "--learner", "stuck.py:Stuck", "--timeout", 0.5).exit == 3


def test_with_no_additive_sememe_there_is_no_ceiling():
    result = learn(Corpus.from_pairs([("a", "X"), ("a", "Y")]), "algorithm1")
    assert result.complete and result.ceilings == (None,) and not result.withheld


def test_only_random_learners_are_repeated_and_any_executor_gives_the_same():
    options = {"learners": ["algorithm1", "pursuit"], "orders": 3, "seeds": 2}
    result = learn(PETS, **options)
    assert [run.seed for run in result.runs] == [None, 0, 1] * 3
    assert len({tuple(sorted(found.items())) for found in result.ceilings}) > 1
    with ThreadPoolExecutor(2) as executor:
        assert learn(PETS, **options, executor=executor) == result


def test_a_checkpoint_resumes_until_the_learner_changes(tmp_path):
    source = (
        "from lexground import Belief\n"
        "class Mine:\n"
        "    def observe(self, datum): print('heard')\n"
        "    def belief(self): return Belief.guess({'the': ''})\n"
    )
    lexground.write(tmp_path / "pets.tsv", PETS)

    def call(learner):
        (tmp_path / "mine.py").write_text(learner)
        arguments = "-m lexground learn pets.tsv --learner mine.py:Mine --checkpoint saved --json"
        command = [sys.executable, *arguments.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)

    first, second, edited = call(source), call(source), call(source.replace("''", "'X'"))
    assert "heard" in first.stderr and "heard" not in second.stderr
    assert first.stdout == second.stdout
    assert json.loads(edited.stdout)["runs"][0]["verdicts"]["the"] == "wrong"


def test_out_of_time_is_undecided(cli):
    lexground.write("pets.tsv", PETS)
    run = cli("learn", "pets.tsv", "--timeout", 0, "--csv", "curve.csv")
    assert run.exit == 3 and run.out.startswith("Undecided")


def test_the_command_writes_a_table_and_a_plot(cli, tmp_path):
    lexground.write("pets.tsv", PETS)
    assert cli("learn", "pets.tsv", "--csv", "curve.csv", "--plot", "curve.svg").exit == 0
    rows = list(csv.DictReader((tmp_path / "curve.csv").read_text().splitlines()))
    assert [row["learned"] for row in rows] == ["0", "2", "2", "0", "2", "2"]
    assert "fixed by logic" in (tmp_path / "curve.svg").read_text()


def test_no_output_replaces_a_learners_file(cli, tmp_path):
    source = "from lexground.formal.learners.algorithm1 import Algorithm1"
    (tmp_path / "kept.py").write_text(source)
    lexground.write("pets.tsv", PETS)
    assert cli("learn", "pets.tsv", "--learner", "kept.py:Algorithm1", "--csv", "kept.py").exit == 2
    assert (tmp_path / "kept.py").read_text() == source


def test_a_learners_exception_is_bad_input_with_its_place():
    class Broken:
        def observe(self, datum):
            raise KeyError("the")

        def belief(self): ...

    with pytest.raises(InputError, match=r"Broken failed: test_learn.py, line \d+: KeyError"):
        learn(PETS, Broken)


def test_prefixes_are_distinct_and_end_with_the_whole():
    for total, most in [(1, 1), (5, 9), (10, 9), (10**6, 100), (7, 1)]:
        lengths = spaced(total, most)
        assert len(set(lengths)) == min(total, most) and lengths[0] >= 1 and lengths[-1] == total


def test_logic_outruns_algorithm_1_on_a_published_design(shared):
    result = learn(lexground.read(shared / "trial-orders" / "filt3E_3L.pairs.tsv"))
    assert len(result.ceilings[0]) == 12 and max(result.ceilings[0].values()) == 15
    first, second = result.runs
    assert first.curve[-1].learned == 6
    assert next(score.datum for score in second.curve if score.learned == 12) == 15


@pytest.mark.slow
def test_algorithm_2_equals_the_oracle_throughout_cogs(shared):
    corpus = lexground.read(shared / "cogs" / "train.pairs.tsv")
    corpus = Corpus.from_data(corpus.ignoring(["agent", "theme", "xcomp"]))
    learner, checkpoints = Algorithm2(), spaced(len(corpus), 20)
    (fixed_at,) = learn(corpus, "algorithm1", prefixes=1).ceilings
    for length, datum in enumerate(corpus, 1):
        learner.observe(datum)
        if length in checkpoints:
            oracle = equivalence_class(corpus.take(range(length)), Deadline(), goal=Goal.BOUNDS)
            belief = learner.belief()
            assert belief.tight and belief.entries == dict(oracle.lexicon)
            assert belief.conjecture.keys() == {w for w in fixed_at if fixed_at[w] <= length}
