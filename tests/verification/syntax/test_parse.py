import pickle
from itertools import product
from pathlib import Path
from random import Random

import pytest

import lexground
from benchmarks.structures import Structures
from lexground import InputError
from lexground.formal.notations import read_term
from lexground.runtime.deadline import NEVER
from lexground.statistical.grammar import chart
from lexground.statistical.grammar.confidence import SURE
from lexground.statistical.grammar.counts import Counts
from lexground.statistical.grammar.learning import learn
from lexground.statistical.grammar.lines import TrainingLine, sentences_of, terms_of
from lexground.verification.syntax import items as scoring
from tests.verification.syntax.languages import ORDERS, Language

EXAMPLES = Path(__file__).parents[3] / "examples"
TRAIN, TEST = EXAMPLES / "grammar-train.tsv", EXAMPLES / "grammar-test.tsv"


@pytest.fixture(scope="module")
def grammar():
    return lexground.parse(TRAIN).grammar


def mirrored(rows):
    return [(" ".join(f"x{w[::-1]}" for w in reversed(s.split())), *rest) for s, *rest in rows]


def noisy(rows, share, seed=0):
    rng = Random(seed)
    return [(row[0], rng.choice(rows)[1]) if rng.random() < share else row[:2] for row in rows]


def kinds(item):
    return {need.partition(":")[0] for need in item.needs}


def test_items_and_their_needs(cli):
    run = cli("parse", TRAIN, TEST, "--json")
    items = run.json["items"]
    assert run.exit == 0
    assert [items[at]["status"] for at in (0, 1, 6)] == ["parsed", "parsed", "unseen"]
    assert all((item["confidence"] >= SURE) == (item["status"] == "parsed") for item in items[:6])
    assert items[0]["term"] == "chase ( agent = * dog , theme = * cat )"
    assert (items[6]["correct"], items[6]["unseen"]) == (True, ["fox"])
    assert run.json["accuracy"] == 1
    needs = {name: tally["needs"] for name, tally in run.json["categories"].items()}
    assert needs["familiar"] == {}
    assert needs["modified subject"]["phrase in a new slot"] == 2
    assert needs["new gap"]["new gap site"] == 1
    assert needs["recursion"]["greater depth"] == 1


def test_training_lines_need_nothing():
    result = lexground.parse(TRAIN, TRAIN)
    assert (result.accuracy, result.tally.needs) == (1, {})


def test_a_word_borrows_a_rule_of_its_category(grammar):
    parsed = grammar.parse("ann ran the cat .")
    assert parsed.term == "run ( agent = ann , theme = * cat )"
    assert parsed.needs == ("word in a new rule: run in <agent> HEAD <theme>",)


@pytest.mark.parametrize(
    ("sentence", "stuck"),
    [("ann saw the the cat .", 3), ("ann saw the", 3), ("that ann slept .", 1)],
)
def test_an_unparsed_sentence_says_where_it_stuck(grammar, sentence, stuck):
    parsed = grammar.parse(sentence)
    assert (parsed.status, parsed.stuck) == ("unparsed", stuck)
    assert parsed.term and parsed.confidence < 0.5


def test_two_attachments_are_ambiguous(corpus):
    rows = [(f"{a} {v} {b}", f"{v}(a = {a}, b = {b})") for a, v, b in ["xfy", "ygz", "zgx", "yfz"]]
    rows += [
        ("x f y with z", "f(a = x, b = y, tool = z)"),
        ("z g x with y", "g(a = z, b = x, tool = y)"),
    ]
    rows += [
        ("y f z with x", "f(a = y, b = z(has = x))"),
        ("x g y with z", "g(a = x, b = y(has = z))"),
    ]
    parsed = lexground.parse(corpus(rows)).grammar.parse("z f y with x")
    assert parsed.status == "ambiguous"
    assert set(parsed.terms) == {
        "f ( a = z , b = y , tool = x )",
        "f ( a = z , b = y ( has = x ) )",
    }


def test_the_order_of_unnamed_arguments_counts(corpus):
    rows = [(f"{a} {v} {b}", f"({v} {b} {a})") for a, v, b in ["xfy", "ygz", "zgx", "yfz", "xgx"]]
    test = corpus([("z f x", "(f x z)"), ("z f x", "(f z x)")], "test.tsv")
    items = lexground.parse(corpus(rows), test).items
    assert [(item.term, item.correct) for item in items] == [
        ("( f x z )", True),
        ("( f x z )", False),
    ]


def test_nouns_of_two_roles_stand_in_for_each_other(corpus):
    triples = product(["ann", "bob"], ["ate", "saw"], ["figs", "jam"])
    grammar = lexground.parse(
        corpus([(f"{a} {v} {b}", f"{v}(x = {a}, y = {b})") for a, v, b in triples])
    ).grammar
    parsed = grammar.parse("jam saw ann")
    assert parsed.terms == ("saw ( x = jam , y = ann )",)
    assert parsed.needs == ("word in a new slot: jam as x", "word in a new slot: ann as y")


def test_a_head_may_be_silent(corpus):
    pairs = [(n, a) for n in ["ann", "bob", "cy", "di"] for a in ["red", "old", "big"]]
    rows = [(f"{n} {a}", f"be(who = {n}, how = {a})") for n, a in pairs[:-1]]
    rows += [(f"{n} {v}s", f"{v}(who = {n})") for n, _ in pairs[::3] for v in ["run", "nap"]]
    result = lexground.parse(corpus(rows))
    assert result.summary.silent == ("be",)
    assert result.grammar.parse("di big").terms == ("be ( who = di , how = big )",)


@pytest.mark.parametrize("copy", ["ann ( near = bob )", "ann"])
def test_a_controller_is_repeated_as_training_repeats_it(corpus, copy):
    rows = [(f"{n} {v}", f"{v}(a = {n})") for n in ["ann", "bob", "cy"] for v in ["run", "nap"]]
    rows += [
        ("bob by cy nap", "nap(a = bob(near = cy))"),
        ("ann by cy run", "run(a = ann(near = cy))"),
    ]
    rows += [
        (f"{n} {w} run", f"{w}(a = {n}, c = run(a = {n}))")
        for n in ["ann", "bob"]
        for w in ["try", "hope"]
    ]
    repeated = copy.replace("ann", "cy")
    rows += [("cy by bob try nap", f"try(a = cy(near = bob), c = nap(a = {repeated}))")]
    term = lexground.parse(corpus(rows)).grammar.parse("ann by bob hope nap").term
    assert term == f"hope ( a = ann ( near = bob ) , c = nap ( a = {copy} ) )"


PARTICLES = [("", "vanish"), ("after", "vanish"), ("after", "stay"), ("before", "move")]
QUICK = [("SVO", PARTICLES[0]), ("SOV", PARTICLES[2]), ("VSO", PARTICLES[1])]


@pytest.mark.parametrize(
    ("order", "case", "particle"),
    [
        pytest.param(order, *kind, marks=[] if (order, kind) in QUICK else [pytest.mark.slow])
        for order, kind in product(ORDERS, PARTICLES)
    ],
)
def test_invented_languages(corpus, order, case, particle):
    language = Language(order, case, particle)
    train, test = corpus(language.lines(400)), corpus(language.lines(40, hard=True), "test.tsv")
    tally = lexground.parse(train, test).tally
    assert tally.precision >= 0.97
    # Without particles, a gap beside another noun phrase is truly ambiguous.
    assert tally.accuracy >= (0.95 if case else 0.6)
    assert tally.parsed >= (0.5 if case else 0.4) * tally.total


def test_moving_a_label_that_training_never_moves_is_a_need(corpus):
    grammar = lexground.parse(corpus(Language("SOV", "after", "move").lines(200))).grammar
    assert grammar.parse("dare o n0 ga t0 ka").needs == ()
    assert grammar.parse("n5 o n0 ga t0 ka").needs == ("word in a new slot: N5 as a moved phrase",)


def test_a_mirrored_and_renamed_language_gets_the_same_readings(corpus):
    language = Language("SOV", "after", "stay")
    train, test = language.lines(300), language.lines(15)
    results = [
        lexground.parse(corpus(change(train)), corpus(change(test), "test.tsv"))
        for change in (list, mirrored)
    ]
    straight, mirror = ([item.correct for item in r.items] for r in results)
    assert straight == mirror == [True] * 15


def test_a_word_seen_once_learns_nothing_from_a_wrong_line(corpus):
    rows = Language().lines(300)
    result = lexground.parse(corpus([*rows, ("wug", rows[0][1])]))
    assert [entry.line for entry in result.summary.set_aside] == [301]


@pytest.mark.parametrize(("with_label", "with_word"), [(4, 0), (1, 1)])
def test_wrong_lines_do_not_outvote_the_only_good_line_of_a_word(corpus, with_label, with_word):
    rows = Language().lines(300)
    form = "T0 ( doer = N0 , done = WUG )"
    wrong = [(sentence, form) for sentence, _ in rows[:with_label]]
    wrong += [("wug t1 n5 .", rows[0][1])] * with_word
    result = lexground.parse(corpus([*rows, ("n0 t0 wug .", form), *wrong]))
    assert [entry.line for entry in result.summary.set_aside] == [*range(302, 302 + len(wrong))]
    assert result.grammar.parse("wug i0 .").terms == ("I0 ( doer = WUG )",)


def test_wrong_lines_are_set_aside(corpus):
    language = Language("VSO", "after")
    clean, test = language.lines(400), corpus(language.lines(40, hard=True), "test.tsv")
    rows = noisy(clean, 0.05)
    result = lexground.parse(corpus(rows), test)
    wrong = [
        line for line, pair in enumerate(zip(rows, clean, strict=True), 1) if len(set(pair)) > 1
    ]
    assert [entry.line for entry in result.summary.set_aside] == wrong
    # One of these sentences is truly ambiguous.
    assert result.tally.correct >= 39
    assert result.tally.parsed >= 20


@pytest.mark.parametrize(
    "sentence",
    [
        "ann said that " * 20 + "bob ran .",
        "ann saw the cat " + "that the dog " * 22 + "chased " * 22 + ".",
    ],
    ids=["tail", "centre"],
)
def test_long_sentences(grammar, sentence):
    assert len(read_term(grammar.parse(sentence, timeout=None).term).labels) > 40


@pytest.mark.parametrize("sentence", ["ann ran ran .", "ann saw saw bob .", "ann bob ran ."])
def test_nonsense_is_not_parsed(grammar, sentence):
    assert grammar.parse(sentence).confidence < 0.5


def test_words_that_are_only_cited_parse(corpus):
    rows = corpus([("dog", "DOG"), ("cat", "CAT")])
    assert lexground.parse(rows, rows).accuracy == 1


def test_a_cited_label_is_of_a_category_that_is_spelt_so(corpus):
    names, nouns = ["Ann", "Bob", "Cy"], ["cat", "dog", "hen"]
    rows = [(f"{a} sees {b}", f"see(a = {a}, b = * {b})") for a in names for b in nouns]
    rows += [(f"{a} sees Bob", f"see(a = {a}, b = Bob)") for a in ("Ann", "Cy")]
    grammar = lexground.parse(corpus([*5 * rows[:9], *rows[9:], ("Paula", "Paula")])).grammar
    assert grammar.parse("Ann sees Paula").term == "see ( a = Ann , b = Paula )"


def test_a_very_wide_line_is_left_out(corpus):
    wide = " ".join(f"w{n}" for n in range(400)), f"f({', '.join(f'w{n}' for n in range(400))})"
    train = corpus([("ann runs", "run(ann)"), ("ann sees ann", "see(ann, ann)"), wide])
    [aside] = lexground.parse(train).summary.set_aside
    assert (aside.line, aside.reason) == (3, "a label has more than 50 arguments")
    assert not lexground.dependencies(train).cause


def test_a_new_word_is_a_label_only_as_it_is_spelt(corpus):
    rows = [(f"{a} plus {b}", f"add({a}, {b})") for a, b in product(range(1, 7), repeat=2)]
    grammar = lexground.parse(corpus(rows)).grammar
    assert grammar.parse("-1 plus 3.5").term == "add ( -1 , 3.5 )"
    grammar = lexground.parse(corpus([(f"{n} runs", f"run({n})") for n in ["ann", "bob"]])).grammar
    assert not any("a,b" in term for term in grammar.parse("a,b runs").terms)


def test_a_chart_that_grows_too_large_is_undecided(grammar, monkeypatch):
    monkeypatch.setattr(chart, "_MOST_FILLS", 1)
    assert grammar.parse("ann saw the cat .").cause == "effort"


def test_out_of_time(cli):
    run = cli("parse", TRAIN, TEST, "--timeout", 0, "--json")
    assert (run.exit, run.json["cause"], run.json["tally"]["undecided"]) == (3, "time", 7)
    assert cli("parse", TRAIN, "--timeout", 0).out.startswith("Undecided")


def test_sentences_without_terms_are_not_scored(cli, tmp_path):
    (tmp_path / "new.txt").write_text("a cat saw ann .\nann ann\n")
    run = cli("parse", TRAIN, "new.txt", "--tree", 1, 2)
    assert run.out.startswith("A confident reading for 1 of 2 sentences")
    assert "└─ theme = ann:  HEAD  [lines 1, 4, 5]" in run.out
    assert "stuck at token" in run.out
    assert cli("parse", TRAIN, "new.txt", "--json").json["accuracy"] is None
    assert cli("parse", TRAIN, "new.txt", "--tree", 3).exit == 2


def test_a_grammar_can_be_sent_to_another_process(grammar):
    term = grammar.parse("bob slept .").term
    assert pickle.loads(pickle.dumps(grammar)).parse("bob slept .").term == term


def test_refusals():
    with pytest.raises(InputError, match="needs terms"):
        lexground.parse(lexground.Corpus.from_pairs([("a", "X")]))
    with pytest.raises(InputError, match="--ngrams"):
        lexground.parse(lexground.read(TRAIN, ngrams=2))
    with pytest.raises(InputError, match="--ignore"):
        lexground.parse(lexground.read(TRAIN, ignore=["agent"]))


def test_any_small_corpus_gives_an_answer_that_can_be_stored(corpus, tmp_path):
    rng = Random(0)

    def term(depth):
        roles = rng.sample(["", "", "r = ", "nmod = ", "xcomp = "], rng.randint(0, depth))
        inner = ", ".join(role + term(depth - 1) for role in roles)
        return rng.choice(["", "", "* "]) + rng.choice("abcd") + (f"({inner})" if roles else "")

    def row():
        form = term(rng.randint(0, 3))
        words = [c for c in form if c in "abcd" and rng.random() < 0.8] + rng.sample(
            "xyz", rng.randint(0, 2)
        )
        return " ".join(rng.sample(words, len(words)) if rng.random() < 0.3 else words)[
            :15
        ] or "x", form

    for _ in range(8):
        train = corpus([row() for _ in range(rng.randint(1, 12))])
        result = lexground.parse(train, train, timeout=None)
        lexground.write_grammar(tmp_path / "g.json", result.grammar)
        assert lexground.parse(tmp_path / "g.json", train, timeout=None).items == result.items


@pytest.fixture(scope="module")
def slog(shared):
    return (shared / "slog/train.variable-free.tsv").read_text().splitlines()


TRICKY = {
    "Who did Emma give a cake on the table to ?": (
        "give(agent = Emma, theme = cake(nmod.on = * table), recipient = ?)"
    ),
    "Who did Emma give the cake ?": "give(agent = Emma, recipient = ?, theme = * cake)",
    "Who did Emma say that wanted to sleep ?": (
        "say(agent = Emma, ccomp = want(agent = ?, xcomp = sleep(agent = ?)))"
    ),
    "What was Emma given ?": "give(recipient = Emma, theme = ?)",
    "Emma gave the cat that ate a cake .": (
        "give(agent = Emma, recipient = * cat(nmod = eat(agent = * cat)), theme = cake)"
    ),
    "The girl that hoped that Emma ate rolled the cake .": (
        "roll(agent = * girl(nmod = hope(agent = * girl, ccomp = eat(agent = Emma))),"
        " theme = * cake)"
    ),
}


def test_a_part_of_slog_gives_every_held_out_structure(corpus, slog):
    part = [*Random(0).sample(slog, 4000), "give\tgive\tprimitive", "say\tsay\tprimitive"]
    lines = list(Structures(part).lines(6))
    grammar = lexground.parse(corpus(part, format="cogs")).grammar
    for notation in (1, 2):
        test = corpus([(line[0], line[notation], line[3]) for line in lines], "test.tsv", "cogs")
        result = lexground.parse(grammar, test)
        assert result.precision == 1
        assert result.accuracy >= 0.98
    for item in result.items:
        if "depth" in item.category:
            assert ("skipped depth" if "3" in item.category else "greater depth") in kinds(item)
        elif " on " in item.category:
            assert "phrase in a new slot" in kinds(item)
    for sentence, form in TRICKY.items():
        assert grammar.parse(sentence).readings[0].tree.same_as(read_term(form))


def test_a_label_that_its_argument_foretells_takes_no_function_word(shared):
    train = lexground.read(shared / "geoquery/splits/de-question.train.tsv", format="terms")
    rows = zip(train.lines.tolist(), sentences_of(train), terms_of(train, {}), strict=True)
    learned = learn([line for row in rows if not (line := TrainingLine(*row)).flaw()], (), NEVER)
    entries = Counts.of(entry.derivation for entry in learned).entries()
    assert ("fluss", "river") in entries
    assert entries.isdisjoint({("durch", "riverid"), ("den", "countryid")})


def test_a_worker_gives_the_same_items(grammar, monkeypatch):
    alone = lexground.parse(grammar, TEST).items
    monkeypatch.setattr(scoring, "_TOKENS_WORTH_A_WORKER", 0)
    monkeypatch.setattr(scoring, "cores", lambda: 2)
    assert lexground.parse(grammar, TEST).items == alone


def test_a_held_out_line_that_is_too_hard_does_not_cost_the_grammar(monkeypatch):
    monkeypatch.setattr(chart, "_MOST_FILLS", 0)
    result = lexground.parse(TRAIN, TEST)
    assert result.grammar
    assert (result.tally.undecided, result.cause) == (result.tally.total, "effort")
