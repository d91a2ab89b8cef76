import csv
import pickle
from itertools import product
from pathlib import Path
from random import Random

import pytest

import lexground
from benchmarks.structures import Structures
from lexground import InputError
from lexground.formal.notations import read_term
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
    assert [item["status"] for item in items] == ["parsed"] * 6 + ["unseen"]
    assert items[0]["term"] == "chase ( agent = * dog , theme = * cat )"
    assert (items[6]["term"], items[6]["correct"], items[6]["unseen"]) == (None, False, ["fox"])
    assert run.json["accuracy"] == 6 / 7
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
    [("ann saw the the cat .", 4), ("ann saw the", 4), ("that ann slept .", 1), ("ann", 2)],
)
def test_an_unparsed_sentence_says_where_it_stuck(grammar, sentence, stuck):
    parsed = grammar.parse(sentence)
    assert (parsed.status, parsed.term, parsed.stuck) == ("unparsed", None, stuck)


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


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(
    ("case", "particle"),
    [("", "vanish"), ("after", "vanish"), ("after", "stay"), ("before", "move")],
)
def test_invented_languages(corpus, order, case, particle):
    language = Language(order, case, particle)
    train, test = corpus(language.lines(400)), corpus(language.lines(40, hard=True), "test.tsv")
    tally = lexground.parse(train, test).tally
    assert (tally.precision, tally.unparsed, tally.unseen) == (1, 0, 0)
    # Without particles, a gap beside another noun phrase is truly ambiguous.
    assert tally.parsed >= (0.75 if case else 0.45) * tally.total


@pytest.mark.parametrize("order", ["SOV", "SVO"])
def test_the_question_word_takes_its_particle_along(corpus, order):
    result = lexground.parse(corpus(Language(order, "after", "move").lines(400)))
    assert {word for word, label, _ in result.grammar.counts.uses if label == "WH"} == {"dare"}
    assert {gap.markers for gap in result.summary.gaps if gap.carried} == {("ga",), ("o",)}


def test_moving_a_label_that_training_never_moves_is_a_need(corpus):
    grammar = lexground.parse(corpus(Language("SOV", "after", "move").lines(200))).grammar
    assert grammar.parse("dare o n0 ga t0 ka").needs == ()
    assert grammar.parse("n5 o n0 ga t0 ka").needs == ("word in a new slot: N5 as a moved phrase",)


def test_a_mirrored_and_renamed_language_gets_the_same_readings(corpus):
    language = Language("SOV")
    train, test = language.lines(400), language.lines(50, hard=True)
    results = [
        lexground.parse(corpus(change(train)), corpus(change(test), "test.tsv"))
        for change in (list, mirrored)
    ]
    straight, mirror = ([(item.status, item.correct) for item in r.items] for r in results)
    assert straight == mirror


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
    assert result.accuracy == 1


@pytest.mark.parametrize(
    "sentence",
    [
        "ann said that " * 332 + "bob ran .",
        "ann saw the cat " + "that the dog " * 249 + "chased " * 249 + ".",
    ],
    ids=["tail", "centre"],
)
def test_a_thousand_tokens(grammar, sentence):
    parsed = grammar.parse(sentence, timeout=None)
    assert parsed.status == "parsed"
    assert len(read_term(parsed.term).labels) > 660


def test_out_of_time(cli):
    run = cli("parse", TRAIN, TEST, "--timeout", 0, "--json")
    assert (run.exit, run.json["cause"], run.json["tally"]["undecided"]) == (3, "time", 7)
    assert cli("parse", TRAIN, "--timeout", 0).out.startswith("Undecided")


def test_sentences_without_terms_are_not_scored(cli, tmp_path):
    (tmp_path / "new.txt").write_text("a cat saw ann .\nann ann\n")
    run = cli("parse", TRAIN, "new.txt", "--tree", 1, 2)
    assert run.out.startswith("One reading each for 1 of 2 sentences")
    assert "└─ theme = ann:  HEAD  [lines 1, 4, 5]" in run.out
    assert "stuck at token 2, ann" in run.out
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

    for _ in range(40):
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


@pytest.mark.slow
def test_slog(shared, corpus, slog):
    rows = [tuple(line.split("\t")) for line in slog]
    made = [line[:2] for line in Structures(slog).lines(200)]
    grammar = lexground.parse(corpus(rows, format="cogs"), timeout=None).grammar
    for name in ("dev.tsv", "dev.variable-free.tsv"):
        assert lexground.parse(grammar, shared / "slog" / name, timeout=None).accuracy == 1
    scores = [
        lexground.parse(
            corpus(train, format="cogs"), corpus(test, "t.tsv", "cogs"), timeout=None
        ).accuracy
        for train, test in [
            (rows, made),
            (mirrored(rows), mirrored(made)),
            (noisy(rows, 0.02), made),
        ]
    ]
    assert scores[0] == scores[1] >= 0.995
    assert scores[2] >= 0.99


@pytest.mark.slow
@pytest.mark.parametrize("train", ["train.tsv", "train.variable-free.tsv"])
def test_cogs(shared, train):
    cogs = shared / "cogs"
    tally = lexground.parse(cogs / train, cogs / "gen.variable-free.tsv", timeout=None).tally
    assert (tally.correct, tally.unseen) == (20_978, 22)


@pytest.mark.slow
def test_geoquery(shared, corpus):
    with open(shared / "geoquery/EN.csv", newline="") as file:
        forms = {row["NL"].strip(): row["MR"] for row in csv.DictReader(file)}
    splits = []
    for name in ("train", "test"):
        lines = (shared / f"geoquery/{name}.pairs.tsv").read_text().splitlines()
        questions = [line.split("\t")[0] for line in lines]
        splits.append(
            corpus([(question, forms[question]) for question in questions], f"{name}.tsv")
        )
    result = lexground.parse(*splits, timeout=None)
    assert result.accuracy >= 0.6
    assert result.precision >= 0.9
