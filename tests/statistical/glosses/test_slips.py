"""`fit` and `senses` on interlinear text that keeps its alignment."""

from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import slips
from lexground import Corpus, fit, read, senses, solve
from lexground.formats.interlinear import record
from lexground.statistical.glosses.spelling import edit

HERE = Path(__file__).parent
STEMS = {"toka": "stone", "velu": "fall", "zuno": "river", "pira": "bird", "hesh": "tree"}
SUFFIXES = {"mi": "PL", "ne": "LOC", "ku": "ACC"}
CLEAN = [(f"{w}-{s}", f"{g}-{z}") for w, g in STEMS.items() for s, z in SUFFIXES.items()] * 4


def text(tiers):
    return Corpus.from_records([record(line, *pair) for line, pair in enumerate(tiers, 1)])


def test_the_tiers_say_which_morpheme_has_which_gloss():
    result = fit(read(HERE / "aligned.txt"))
    assert result.lexicon == {"toka": {"stone": 1}, "mi": {"PL": 1}, "vel": {"fall": 1}}
    assert not result.misfits and not result.tied


def test_the_right_lines_are_blamed(cli):
    run = cli("fit", HERE / "slips.txt", "--json", "--csv", "slips.csv", "--kept", "kept.tsv")
    assert (run.exit, [misfit["line"] for misfit in run.json["misfits"]]) == (0, [10, 7])
    assert run.json["slips_by_morpheme"] == {"mi": [10], "toka": [7]}
    assert (
        Path("slips.csv").read_text("utf-8").splitlines()[1].startswith("10,dropped gloss,mi,,PL")
    )
    assert solve(read("kept.tsv")).status == "unique"


@pytest.mark.parametrize(
    ("tiers", "kind", "morphemes", "guess"),
    [
        (("toka-mi", "stnoe-PL"), "mistyped gloss", "toka", "stone"),
        (("tokka-mi", "stone-PL"), "mistyped form", "tokka", "toka"),
        (("toka-mi", "stone-ACC"), "wrong gloss", "mi", "PL"),
        (("toka-mi-ne", "stone-LOC-PL"), "swapped glosses", "mi ne", "PL LOC"),
        (("toka pira", "bird stone"), "swapped glosses", "toka pira", "stone bird"),
        (
            ("toka pira hesh", "tree stone bird"),
            "shifted glosses",
            "toka pira hesh",
            "stone bird tree",
        ),
        (
            ("toka pira hesh", "bird tree egg"),
            "shifted glosses",
            "toka pira hesh",
            "stone bird tree",
        ),
        (("toka-mi pira", "stone PL-bird"), "word boundary", "toka mi pira", ""),
        (("toka-mi", "toka-PL"), "copied form", "toka", "stone"),
        (("toka-mi-ne", "stone-LOC"), "dropped gloss", "mi", "PL"),
        (("toka-mi pira hesh", "stone-PL tree"), "dropped gloss", "pira", "bird"),
        (("toka-ne", "stone-PL-LOC"), "extra gloss", "toka", "stone"),
        (("toka-ne", "PL-stone-LOC"), "extra gloss", "toka", "stone"),
        (("toka-ne", "stone LOC"), "word boundary", "toka ne", ""),
    ],
)
def test_each_kind_is_named_with_what_was_meant(tiers, kind, morphemes, guess):
    (slip,) = fit(text([tiers, *CLEAN])).slips
    found = slip.line, slip.kind, " ".join(slip.morphemes), " ".join(slip.guess or ())
    assert found == (1, kind, morphemes, guess)


def test_another_slip_does_not_mislead_the_guess_at_a_dropped_gloss():
    result = fit(text([("toka-mi-ne", "stone-LOC"), ("toka-mi-ne", "stone-LOC-PL"), *CLEAN]))
    assert (result.slips[0].morphemes, result.slips[0].guess) == (("mi",), ("PL",))


@pytest.mark.parametrize("times", [2, 3, 10])
def test_a_second_sense_that_recurs_is_no_slip(times):
    result = fit(text([("toka-mi", "money-PL")] * times + CLEAN))
    assert (result.misfits, result.cost, result.lexicon["toka"]) == ((), times, {"stone": 1})


def test_a_new_gloss_is_less_suspect_for_a_morpheme_that_has_many():
    many = [("velu-mi", f"{gloss}-PL") for gloss in ("drop", "sink", "lose", "descend")]
    assert fit(text([*many, ("toka-mi", "money-PL"), *CLEAN])).misfits[0].line == 5


def test_the_only_gloss_of_a_morpheme_is_no_slip_in_a_short_text():
    assert fit(read("examples/formats/toolbox.txt")).slips == []


def test_the_suggested_gloss_suits_its_word():
    senses = [("toka-ka", "stone-DEF")] * 9 + [("velu-ka", "fall-PST")] * 6
    (slip,) = fit(text([("velu-ka", "fall-river"), *senses, *CLEAN])).slips
    assert (slip.kind, slip.guess) == ("wrong gloss", ("PST",))


def test_the_translation_is_shown_beside_a_slip(cli):
    Path("text.txt").write_text("\\ref 7\n\\mb toka -mi\n\\ge stone\n\\ft Stones.\n")
    assert (
        "\\ref 7, edit line 3: dropped gloss: -mi has no gloss\n    ‘Stones.’"
        in cli("fit", "text.txt").out
    )


def test_a_known_lexicon_overrules_the_count():
    result = fit(text([("toka", "rock"), *CLEAN]), known={"toka": "rock"})
    assert (result.lexicon["toka"], result.cost) == ({"rock": 1}, 12)
    assert {(slip.kind, slip.guess) for slip in result.slips} == {
        ("against the known lexicon", ("rock",))
    }


def test_an_ignored_gloss_is_no_meaning_and_no_dropped_gloss():
    result = fit(text(CLEAN).ignoring(["PL"]))
    assert (result.lexicon["mi"], result.misfits) == ({}, ())


def test_what_lines_up_nowhere_is_not_given_the_empty_meaning():
    result = fit(text([("toka-mi", "stone")]))
    assert (result.lexicon, result.tied) == ({"toka": {"stone": 1}}, ("toka",))


def test_glosses_that_are_declared_scenes_are_not_taken_as_aligned():
    assert fit(read(HERE / "slips.txt", scene=True)).given == "scenes"


@pytest.mark.parametrize(("wrong", "said"), [(1, " 1 differs from"), (2, " 2 differ from")])
def test_the_report_counts_the_glosses_that_differ(cli, wrong, said):
    glosses = ["stone"] * 3 + ["rock"] * wrong
    Path("text.txt").write_text("".join(f"\\m toka\n\\g {gloss}\n\n" for gloss in glosses))
    assert said in cli("fit", "text.txt").out


def test_senses_is_the_dictionary(cli):
    run = cli("senses", HERE / "slips.txt", "--json", "--output", "split.tsv")
    found = [run.json[key]["toka"] for key in ("senses", "uses", "examples")]
    assert (run.exit, found) == (0, [[{"stone": 1}, {"PL": 1}], [2, 1], [1, 7]])
    assert run.json["tokens"][-1] == {"line": 10, "meanings": [None, None]}
    assert solve(read("split.tsv")).count
    assert "leaving out 2 morpheme tokens" in cli("senses", HERE / "slips.txt").out.splitlines()[0]


def tier(symbols):
    word = st.lists(st.sampled_from(symbols), min_size=1, max_size=2).map("-".join)
    return st.lists(word, min_size=1, max_size=2).map(" ".join)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(tier(["a", "ab", "c"]), tier(["X", "XY", "Z", "***"])), max_size=8))
def test_any_text_gets_its_commonest_glosses(tiers):
    corpus = text([*tiers, ("d", "W")])
    counts = Counter(pair for each in corpus.records for pair in each.pairs())
    most = {w: max(n for (v, _), n in counts.items() if v == w) for w, _ in counts}
    result, dictionary = fit(corpus), senses(corpus)
    assert result.cost == counts.total() - sum(most.values())
    assert all(counts[w, *result.lexicon[w]] == n for w, n in most.items())
    assert result.kept().fits(result.lexicon)
    certain = [misfit.suspicion == 1 for misfit in result.misfits]
    assert certain == sorted(certain, reverse=True)
    rows = dictionary.rows()
    assert {(row["morpheme"], row["meaning"][1:-1]): row["tokens"] for row in rows} == counts


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("ab", min_size=1, max_size=4), st.text("ab", min_size=1, max_size=4))
def test_edit_finds_just_the_single_edits(meant, written):
    cuts = [(meant[:at], meant[at:]) for at in range(len(meant) + 1)]
    near = {head + tail[1::-1] + tail[2:] for head, tail in cuts}
    near |= {head + c + tail[n:] for head, tail in cuts for c in ("", "a", "b") for n in (0, 1)}
    assert meant == written or (edit(meant, written) is not None) == (written in near)


@pytest.mark.figures
@pytest.mark.parametrize(
    ("name", "stated"),
    [("Lezgi", (19.0, 18.4, 14.1)), ("Nyangbo", (18.9, 18.5, 13.4)), ("Tsez", (18.7, 18.1, 14.4))],
)
def test_planted_slips_are_found(shared, name, stated):
    corpus = slips.language(name)
    runs = zip(*(slips.found(corpus, seed) for seed in range(10)), strict=True)
    means = [sum(counts.total() for counts in side) / 10 for side in runs]
    assert means == pytest.approx(stated, abs=0.15)
