"""Pages, in a real browser: first the renderer by itself, and then the pages of commands."""

import hashlib
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from lexground.reports.cells import Glossed, Keywords, Link, Quote
from lexground.reports.page import page as render
from lexground.reports.sections import Card, Cards, Prose, Table, Terms, Tree, Verdict
from lexground.runtime.outline import Node

EXAMPLES = Path(__file__).parents[2] / "examples"
ODD = ["<script>alert(1)</script>", "</script><b>", "[bold]", "=1+1", "$\\frac$", "<!--", 'a"b']
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# What A4 leaves between margins of a centimetre, in CSS pixels.
PAPER = 718


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on the PATH")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser
        browser.close()


@pytest.fixture
def tab(browser):
    """A tab in which nothing may go wrong, and nothing be fetched."""
    faults = []
    page = browser.new_page()
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def show(tab, tmp_path):
    """Open a page of some sections."""

    def opened(*sections, glossary=None):
        file = tmp_path / "page.html"
        text = render("title", [Verdict("A map fits."), *sections], [], glossary or {}, str)
        file.write_text(text, encoding="utf-8")
        tab.goto(file.as_uri())
        return tab

    return opened


@pytest.fixture
def report(tab, cli, tmp_path):
    """Run a command and open its page."""
    pytest.importorskip("matplotlib")

    def opened(*arguments):
        file = tmp_path / "page.html"
        run = cli(*arguments, "--report", file)
        text = file.read_text(encoding="utf-8")
        assert str(tmp_path) not in text and str(EXAMPLES) not in text
        tab.goto(file.as_uri())
        assert tab.locator("h1").inner_text() == run.out.splitlines()[0]
        assert tab.locator("img").evaluate("image => image.naturalWidth") > 0
        return tab

    return opened


def section(page, title):
    return page.locator("section", has=page.locator("h2", has_text=re.compile(f"^{title}")))


def texts(within, selector):
    return [" ".join(text.split()) for text in within.locator(selector).all_inner_texts()]


def column(within, heading):
    return texts(within, f"tbody [data-heading='{heading}']")


def definitions(page):
    return dict(zip(texts(page, "dt"), texts(page, "dd"), strict=True))


def find(page, query):
    page.get_by_role("searchbox").fill(query)


def slips():
    def row(line, gloss, other, legend):
        example = Glossed([[("w", gloss)], [("v", other)]], lambda morpheme, _: morpheme == "w")
        return {"line": line, "example": example, "": Keywords([legend])}

    rows = [
        row(1, "DAT", "ERG", "a guess"),
        row(2, "emerge", "PL", "a guess"),
        row(3, "1sg.ERG", "PL", "not lined up"),
        row(4, "ERG", "DAT", "a guess"),
        row(5, "GEN", "PL", "a guess"),
    ]
    return Table("Slips", rows)


def test_rows_about_a_term_come_first_and_apart_with_the_hit_marked(show):
    page = show(slips())
    find(page, "erg")
    assert column(page, "line") == ["3", "4"]
    assert texts(page, "mark.hit") == ["ERG", "ERG"]
    assert texts(page, "search output") == ["2 about this, and 2 that only mention it"]
    page.get_by_role("button", name="Show more").click()
    groups = [text.split()[0] for text in texts(page, "tbody")]
    assert groups == ["3", "4", "These", "1", "2"]


def test_a_section_that_only_mentions_the_term_comes_after_one_about_it(show):
    examples = Table("Examples", [{"sentence": Quote(["the", "dog"])}])
    cards = Cards("Cards", ["cat", "dog"], lambda w: Card(f"{w}: a clash"))
    page = show(examples, cards, Table("Other", [{"morpheme": "cow"}]), Prose(["A note."]))
    find(page, "dog")
    assert texts(page, "h3") == ["dog: a clash"]
    assert section(page, "Cards").bounding_box()["y"] < section(page, "Ex").bounding_box()["y"]
    assert page.locator("section:visible").count() == 2


@pytest.mark.parametrize(
    ("query", "lines"),
    [
        ("ERG guess", ["4"]),
        ("not lined up", ["3"]),
        ('"a guess" GEN', ["5"]),
        ("line=2", ["2"]),
        ("ERG GEN", []),
        ("( [", []),
    ],
)
def test_several_terms_narrow_and_a_legend_finds_its_rows(show, query, lines):
    page = show(slips())
    find(page, query)
    assert column(page, "line") == lines


def test_a_large_table_is_searchable_and_symbols_stay_text(show):
    words = [*ODD, *(f"w{n}" for n in range(100_000))]
    page = show(Table("Lexicon", words, lambda w: {"morpheme": w}))
    assert column(page, "morpheme")[: len(ODD)] == ODD
    assert texts(page, "footer output") == ["Showing 25 of 100,007"]
    find(page, "W9999")
    assert column(page, "morpheme") == ["w9999"]
    for word in ODD:
        find(page, word)
        assert column(page, "morpheme")[0] == word
    assert page.locator("b").count() == 0


def test_a_new_search_starts_at_the_top_and_back_leaves_none_stale(show, tmp_path):
    odd = 'a "b" c'
    kinds = Table("Kinds", [{"name": Link("these", {"kind": odd})}])
    rows = [{"n": n, "kind": odd if n == 7 else "plain"} for n in range(300)]
    page = show(kinds, Table("Rows", rows))
    box = page.get_by_role("searchbox")
    page.get_by_role("button", name="Show more").click()
    page.get_by_role("cell", name="200", exact=True).scroll_into_view_if_needed()
    find(page, "plain")
    assert 0 < page.locator("td:visible").first.bounding_box()["y"] < 300
    find(page, "")
    page.get_by_role("button", name="these").click()
    assert column(page, "n") == ["7"]
    page.go_back()
    assert box.input_value() == "" and len(column(page, "n")) == 25
    find(page, "299")
    (tmp_path / "other.html").write_text("<!doctype html><title>other</title>")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    assert box.input_value() == "299" and column(page, "n") == ["299"]


def test_sorting_takes_every_row_and_numbers_as_numbers(show):
    rows = [{"word": f"w{n}", "uses": f"{(n * 37) % 101 * 20 - 30:,}"} for n in range(101)]
    others = [{"word": "blank", "uses": None}, {"word": "x", "uses": "1,960 or more"}]
    page = show(Table("Uses", [*others, *rows]))
    heading = page.get_by_role("button", name="uses")
    heading.click()
    assert column(page, "uses")[:4] == ["-30", "-10", "10", "30"]
    heading.click()
    assert column(page, "uses")[:3] == ["1,970", "1,960 or more", "1,950"]
    assert texts(page, "[aria-sort=descending]") == ["uses"]
    page.get_by_role("button", name="word").click()
    assert column(page, "word")[:4] == ["blank", "w0", "w1", "w2"]


WIDE = {
    "many columns": {f"a-learner-{n}": 0.125 for n in range(20)},
    "long cells": {"line": 1, **{f"text {n}": "some words " * 30 for n in range(4)}},
    "a long word": {"morpheme": "x" * 400, "meaning": "y" * 400},
}


@pytest.mark.parametrize("row", WIDE.values(), ids=WIDE)
def test_no_column_is_hidden_on_a_screen_or_on_paper(show, row):
    page = show(Table("Wide", [row] * 3))
    for media, width in ("screen", 1280), ("screen", 380), ("print", PAPER):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        cells = page.locator("tbody").first.locator("[data-heading]")
        boxes = cells.evaluate_all("cells => cells.map(cell => cell.getBoundingClientRect())")
        assert len(boxes) == len(row)
        assert all(box["right"] <= width and box["width"] > 20 for box in boxes)
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_print_has_every_row(show):
    page = show(Table("Rows", [{"n": n} for n in range(300)]))
    count = "window.printed = document.querySelectorAll('tbody').length"
    page.evaluate(f"addEventListener('beforeprint', () => {count})")
    page.pdf()
    assert page.evaluate("window.printed") == 300
    assert len(column(page, "n")) == 25


def test_the_terms_that_a_page_uses_are_explained(show):
    glossary = {"map": "Gives sememes.", "sememe": "A symbol.", "rank": "A count."}
    page = show(Terms({"HEAD": "The word."}), glossary=glossary)
    assert list(definitions(page)) == ["HEAD", "map", "sememe"]


def test_solve_explains_its_notation_and_its_legend_finds_rows(report):
    page = report("solve", EXAMPLES / "pets.tsv")
    assert {"map", "at least {}, at most {PURR}"} <= set(definitions(page))
    find(page, "possible")
    assert column(page, "morpheme") == ["a", "purrs"]


def test_a_conflict_counts_all_the_glosses_of_its_morpheme(report, tmp_path):
    records = [f"\\m ev-ler\n\\g house-{gloss}\n\n" for gloss in ("A", "B", "C", "A")]
    (tmp_path / "text.txt").write_text("".join(records))
    page = report("solve", "text.txt")
    assert texts(page, "h3")[0] == "A: ler is glossed in 3 ways."
    marked = page.locator(".glossed mark").first
    morpheme, gloss = (part.bounding_box() for part in marked.locator("span").all())
    assert marked.inner_text().split()[0] == "ler"
    assert morpheme["x"] == gloss["x"] and morpheme["y"] < gloss["y"]


def test_a_slip_and_each_sense_are_marked_in_their_sentences(report):
    page = report("fit", EXAMPLES / "interlinear.txt")
    assert "köy vilage" in texts(section(page, "Possible slips"), "mark")
    page = report("senses", EXAMPLES / "glossed.tsv")
    assert texts(page, "mark")[:2] == ["yüz {face}", "yüz {hundred}"]


def test_a_mismatch_is_marked_and_a_partial_meaning_says_so(report):
    page = report("predict", EXAMPLES / "benchmark-train.tsv", EXAMPLES / "benchmark-test.tsv")
    assert texts(page, "mark") == ["ice", "snow"]
    meanings = column(section(page, "Test sentences"), "meaning")
    assert len(meanings) == 6 and all(meaning.endswith("?") for meaning in meanings)


def test_parse_draws_a_tree_and_leads_from_a_category_to_its_failures(report, tmp_path):
    lines = [f"{n} {v}\t{v} ( agent = {n} )" for n in ("ann", "bob") for v in ("ran", "sat")]
    (tmp_path / "terms.tsv").write_text("\n".join(f"{line}\ttraining" for line in lines))
    test = [f"{lines[0]}\tan easy one", f"{lines[1]}\thard", "bob sat\tsat ( agent = ann )\thard"]
    (tmp_path / "test.tsv").write_text("\n".join(test))
    page = report("parse", "terms.tsv", "test.tsv", "--tree", 3, "--category-column", 3)
    assert texts(page, ".tree li li")[-1].startswith("agent = bob")
    assert "HEAD" in definitions(page)
    section(page, "Categories").locator("tbody [data-heading=failures] button").click()
    assert column(section(page, "Test sentences"), "line") == ["3"]


def test_compare_gives_the_error_in_each_condition(report, cli):
    call = "compare", EXAMPLES / "people" / "items.csv", "--learner", "cooccurrence"
    errors = section(report(*call), "Error by condition")
    result = cli(*call, "--json").json
    pairs = zip(result["learners"][0]["predictions"], result["items"], strict=True)
    first = column(errors, "condition")[0]
    squares = [(p - item["accuracy"]) ** 2 for p, item in pairs if item["condition"] == first]
    assert column(errors, "cooccurrence")[0] == f"{(sum(squares) / len(squares)) ** 0.5:.3f}"


def test_the_command_under_methods_gives_the_same_answer(report, cli, tmp_path, monkeypatch):
    folder = tmp_path / "my data"
    folder.mkdir()
    corpus = folder / "my corpus.csv"
    corpus.write_text("what is said,first part,second\na,A,X\na b,A B,X Y\n")
    options = ["--sentence-column", "what is said", "--ignore", "X", "--ignore", "Y"]
    options += ["--meaning-column", "first part", "--meaning-column", "second"]
    page = report("solve", corpus, *options)
    methods = definitions(page)
    assert hashlib.sha256(corpus.read_bytes()).hexdigest() in methods["corpus"]
    monkeypatch.chdir(folder)
    program, *words = shlex.split(methods["command"])
    again = cli(*words)
    assert (program, again.exit) == ("lexground", 0)
    assert again.out.splitlines()[0] == page.locator("h1").inner_text()
    assert (folder / "page.html").read_bytes() == (tmp_path / "page.html").read_bytes()


def test_every_input_is_hashed_and_keeps_only_the_folders_that_tell_it_apart(report, tmp_path):
    files = [tmp_path / "words" / "1.txt", tmp_path / "meanings" / "1.txt"]
    for file, text in zip(files, ["a\na b\n", "A\nA B\n"], strict=True):
        file.parent.mkdir()
        file.write_text(text)
    learner = EXAMPLES / "learner_subtract.py"
    page = report("learn", files[0], "--meanings-file", files[1], f"--learner={learner}:Subtract")
    assert definitions(page)["command"] == (
        "lexground learn words/1.txt --meanings-file meanings/1.txt "
        "--learner=learner_subtract.py:Subtract --report page.html"
    )
    for file in *files, learner:
        assert hashlib.sha256(file.read_bytes()).hexdigest() in " ".join(texts(page, "dd"))


def test_files_of_one_name_can_be_told_apart_wherever_the_command_ran(
    report, tmp_path, monkeypatch
):
    for folder in "my train", "test":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "en.tsv").write_text("a\tA\n")
    monkeypatch.chdir(tmp_path / "my train")
    command = definitions(report("predict", "en.tsv", "../test/en.tsv"))["command"]
    assert command == "lexground predict 'my train/en.tsv' test/en.tsv --report page.html"


def test_without_matplotlib_the_page_says_how_to_get_the_picture(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    (tmp_path / "corpus.tsv").write_text("a\tX\n")
    run = cli("solve", "corpus.tsv", "--report", "page.html")
    assert run.exit == 0 and "[plot]" in run.out
    assert "<img" not in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_very_deep_tree_states_its_depths():
    card = Card("Deep", [Tree([Node(depth, "not", "") for depth in range(2000)])])
    sections = [Verdict("Yes."), Cards("Trees", [card], lambda card: card)]
    assert "[depth 1999] not" in render("title", sections, [], {}, str)
