"""What the pictures show, read back from the figures."""

import io
import warnings
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

import lexground
from lexground import Corpus, InputError, srn

pytest.importorskip("matplotlib")

from matplotlib.colors import to_rgb

from lexground.reports import fonts, palette

EXAMPLES = Path(__file__).parents[2] / "examples"
PETS = EXAMPLES / "pets.tsv"


def names(labels):
    return [label.get_text() for label in labels]


def cells(axes):
    """Return what the legend calls each cell of a grid, by row and column."""
    rows, columns = names(axes.get_yticklabels()), names(axes.get_xticklabels())
    return {
        (rows[round(y)], columns[round(x)]): squares.get_label()
        for squares in axes.collections
        for x, y in (path.vertices[:4].mean(axis=0) for path in squares.get_paths())
    }


def having(axes, kind):
    return {place for place, label in cells(axes).items() if label == kind}


def bars(axes):
    """Return the length of each part of each bar, by what the legend calls it."""
    rows, found = names(axes.get_yticklabels()), {}
    for part in axes.containers:
        (box,) = part
        row = rows[round(box.get_y() + box.get_height() / 2)]
        found.setdefault(row, {})[part.get_label().partition(":")[0]] = box.get_width()
    return found


def test_solve_draws_what_is_necessary_possible_and_ruled_out():
    (grid,) = lexground.solve(PETS).plot().axes
    fixed = {("dog", "DOG"), ("barks", "BARK"), ("sleeps", "SLEEP"), ("cat", "CAT")}
    assert having(grid, "necessary") == fixed
    assert having(grid, "possible") == {("a", "PURR"), ("purrs", "PURR")}
    assert len(having(grid, "ruled out")) == 7 * 5 - 6


@pytest.mark.parametrize("ignore", [False, True])
def test_a_sememe_set_aside_is_never_drawn_as_ruled_out(ignore):
    corpus = Corpus.from_pairs([("a", "A"), ("b", "B"), ("b", "")])
    figure = lexground.solve(corpus.ignoring(["B"]) if ignore else corpus).plot()
    assert having(figure.axes[0], "set aside") == {("a", "B"), ("b", "B")}
    assert [(t.get_text(), t.get_position()) for t in figure.axes[0].texts] == [("?", (1, 1))]
    assert "50.0% of sememe tokens" in figure.get_label()


def test_an_undecided_answer_rules_nothing_out():
    result = lexground.solve(PETS, timeout=1e-9)
    figure = result.plot()
    assert result.undecided_sememes and "undecided" in figure.get_label()
    drawn = cells(figure.axes[0])
    assert {drawn[w, z] for w in result.lexicon for z in result.undecided_sememes} == {"undecided"}


def test_a_large_grid_keeps_the_open_morphemes_and_hides_no_sememe():
    many = " ".join(f"Y{i}" for i in range(40))
    pairs = [(f"w{i}", f"Z{i}") for i in range(300)] + [("p q", many), ("r s", "R")]
    figure = lexground.solve(Corpus.from_pairs([*pairs[:-2], pairs[-1], pairs[-2]])).plot()
    grid, totals = figure.axes
    assert "20 of 304 morphemes" in figure.get_label()
    assert {("r", "R"), ("p", "any of 317 more")} <= having(grid, "possible")
    lengths = {row: sum(parts.values()) for row, parts in bars(totals).items()}
    assert lengths == pytest.approx({"fixed": 1, "open": 4 / 300})


def test_why_draws_its_lines_or_the_open_meanings():
    sentences, meanings = lexground.why(PETS, "dog").plot().axes
    assert having(sentences, "asked about") == {("line 1", "dog"), ("line 2", "dog")}
    assert ("line 3", "CAT") in having(meanings, "also in the line")
    (grid,) = lexground.why(PETS, "a").plot().axes
    assert sorted(cells(grid).values()) == ["has the sememe", "lacks it"]


def test_check_draws_the_groups_and_the_witness():
    corpus = Corpus.from_sentences(["a b", "c", "c a b"])
    whole, groups, witness = lexground.check(corpus).plot().axes
    assert bars(whole)["all morphemes"] == pytest.approx({"determined": 1 / 3, "confounded": 2 / 3})
    assert "a, b" in names(groups.texts)
    (row, one), (other_row, other) = having(witness, "confounded")
    assert row != other_row and {one, other} == {"a", "b"}


def test_predict_draws_each_category_with_the_worst_first():
    result = lexground.predict(EXAMPLES / "benchmark-train.tsv", EXAMPLES / "benchmark-test.tsv")
    figure = result.plot()
    drawn = bars(figure.axes[0])
    assert list(drawn) == ["all", "new object", "new subject"]
    assert drawn["new subject"] == pytest.approx({"determined, right": 2 / 3, "ambiguous": 1 / 3})
    assert "on the sememes covered" in figure.get_label()


def test_parse_and_dependencies_draw_their_outcomes(tmp_path):
    train, test = tmp_path / "train.tsv", tmp_path / "test.tsv"
    lines = [f"{n} {v}\t{v} ( agent = {n} )\n" for n in ("ann", "bob") for v in ("ran", "sat")]
    train.write_text("".join(lines))
    test.write_text(lines[0] + "bob ran\tran ( agent = ann )\ncy ran\t\n")
    drawn = bars(lexground.parse(train, test).plot().axes[0])
    assert list(drawn) == ["best reading right", "best reading wrong", "unseen word"]
    assert bars(lexground.parse(train).plot().axes[0])
    assert list(bars(lexground.dependencies(train).plot().axes[0])) == ["determined"]


def test_design_draws_each_sentence():
    result = lexground.design(morphemes=6, length=3)
    expected = {(w, str(n)) for n, text in enumerate(result.sentences, 1) for w in text.split()}
    assert having(result.plot().axes[0], "in the sentence") == expected


def test_fit_and_senses_draw_their_counts():
    corpus = Corpus.from_pairs([("a", "A")] * 3 + [("a", "B")])
    lines, costs = lexground.fit(corpus).plot().axes
    assert bars(lines)["lines"] == {"fitted": 0.75, "failed": 0.25}
    assert set(bars(costs)) == {"A", "B"}
    (uses,) = lexground.senses(corpus).plot().axes
    assert bars(uses) == {"a": {"commonest sense": 0.75, "second sense": 0.25}}
    (slips,) = lexground.fit(EXAMPLES / "interlinear.txt").plot().axes
    assert bars(slips)["line 22: ler"] == {"the tiers do not line up": 1}


def test_curves_that_coincide_stay_distinguishable():
    result = lexground.learn(Corpus.from_pairs([("a", "A"), ("b", "B")]))
    one, other, ceiling = result.plot().axes[0].get_lines()
    assert [list(line.get_ydata()) for line in (one, other, ceiling)] == [[1, 2]] * 3
    assert one.get_marker() != other.get_marker() and one.get_markersize() > other.get_markersize()
    assert ceiling.get_linewidth() > 2 * one.get_linewidth()
    strokes = [palette.stroke(number) for number in range(40)]
    assert len({(stroke["marker"], stroke["linestyle"]) for stroke in strokes}) == 40


def test_evolve_and_compare_draw_their_results():
    evolution = lexground.evolve(PETS, generations=2, seeds=1)
    (line,) = evolution.plot().axes[0].get_lines()
    assert list(line.get_ydata()) == [g.retained for g in evolution.chains[0].generations]
    comparison = lexground.compare(EXAMPLES / "people" / "items.csv", ["cooccurrence"])
    points = comparison.plot().axes[0].collections[0].get_offsets()
    assert list(points[:, 0]) == list(comparison.learners[0].predictions)
    assert list(points[:, 1]) == [item.accuracy for item in comparison.items]


def test_crosscheck_and_prove_draw_their_outcomes():
    figure = lexground.crosscheck(
        "algorithm1", PETS, require=["sound"], texts=2, morphemes=2, sememes=1
    ).plot()
    assert "proved" not in names(figure.axes[0].texts)
    assert {"sound", "exact"} <= set(bars(figure.axes[0]))
    findings = lexground.prove(only=["example_2"])
    assert bars(findings.plot().axes[0]) == {"example_2": {"as expected": 1}}


def test_the_network_s_belief_is_drawn_as_area():
    episodes = srn.read(EXAMPLES / "puzzle.tsv")
    training = srn.train(episodes, seeds=1, epochs=1)
    assert f"{training.training_accuracy:.1%}" in names(training.plot().axes[0].texts)
    trace = srn.trace(training.network, ["big"])
    areas = [box.get_width() * box.get_height() for box in trace.plot().axes[0].patches]
    assert np.divide(areas, sum(areas)) == pytest.approx(list(trace.steps[0].belief.values()), 1e-4)
    assert "right" in names(srn.predict(training.network, episodes).plot().legends[0].texts)


def test_a_result_with_nothing_to_draw_says_so():
    with pytest.raises(InputError, match="nothing to draw"):
        lexground.generate(morphemes=3, sentences=3).plot()


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_any_script_is_saved_without_warnings_and_is_not_mathematics(kind, caplog):
    words = ["犬", "कुत्ता", "\U00013000", "$\\frac$", "_x"]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        figure = lexground.solve(Corpus.from_pairs([(w, w) for w in words])).plot()
        figure.savefig(io.BytesIO(), format=kind, bbox_inches="tight")
    assert names(figure.axes[0].get_yticklabels()) == words
    assert not caplog.records


def test_an_installed_font_is_used_and_a_missing_one_is_noted():
    # Matplotlib ships fonts that have this letter, which its default font lacks.
    letter = "\U0001d49c"
    families, missing = fonts.fallbacks([letter])
    figure = lexground.solve(Corpus.from_pairs([(letter, "A")])).plot()
    assert families and not missing and "Boxes" not in figure.get_label()
    assert figure.axes[0].get_yticklabels()[0].get_fontfamily()[1:] == families


def test_a_notebook_shows_the_picture():
    assert lexground.solve(PETS).plot()._repr_png_().startswith(b"\x89PNG")


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("vision", VISIONS)
def test_fills_differ_in_lightness_or_hatching(vision):
    def lightness(fill):
        linear = np.array(to_rgb(fill.face)) ** 2.2
        seen = np.clip(VISIONS[vision] @ linear, 0, 1)
        return 116 * (seen @ [0.2126, 0.7152, 0.0722]) ** (1 / 3) - 16

    fills = [fill for fill in vars(palette).values() if isinstance(fill, palette.Fill)]
    for one, other in combinations(fills, 2):
        assert one.hatch != other.hatch or abs(lightness(one) - lightness(other)) > 15


def test_plot_is_written_and_a_bad_name_is_refused_before_the_work(cli, tmp_path):
    assert cli("why", PETS, "dog", "--plot", "why.svg").exit == 0
    assert "<svg" in (tmp_path / "why.svg").read_text(encoding="utf-8")
    run = cli("solve", "absent.tsv", "--plot", "grid.gif")
    assert run.exit == 2 and ".png, .svg or .pdf" in run.err
