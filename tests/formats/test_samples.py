"""The sample of each format, as it is, as people save it, and damaged."""

import csv
import io
import random
import unicodedata
from pathlib import Path

import pytest

import lexground
from lexground import Corpus, InputError
from lexground.formats.filling import write_glossed
from lexground.formats.layouts import FORMATS

EXAMPLES = Path(__file__).parents[2] / "examples" / "formats"
# Each sample's format, its size, and its second datum with that datum's line.
SAMPLES = {
    "native.tsv": ("native", 6, 2, "the café open ed", "DEF CAFÉ OPEN PAST"),
    "sheet.csv": ("csv", 4, 3, "yes , the café opens", "YES DEF CAFÉ OPEN"),
    "data.jsonl": ("jsonl", 4, 2, ["New York", "sleeps"], "NYC SLEEP"),
    "cogs.tsv": (
        "cogs",
        4,
        2,
        "Zoé saw a kite on a roof .",
        "see agent Zoé theme kite nmod.on roof",
    ),
    "funql.tsv": ("terms", 4, 2, "list all lakes", "answer lake all"),
    "scan.txt": ("scan", 4, 2, "hop twice", "I_HOP I_HOP"),
    "glossed.txt": ("igt", 8, 2, "ler", "PL"),
    "toolbox.txt": ("igt", 12, 5, "-ler", "PL"),
    "cldf.csv": ("cldf", 8, 2, "ler", "PL"),
    "story.flextext": ("flextext", 2, 5, "-ler", "PL"),
    "bars.txt": ("bars", 3, 2, "the café", "DEF CAFÉ"),
    "lists.csv": ("csv", 3, 3, "the café", "DEF CAFÉ"),
    "plus.conllup": ("conllu", 2, 6, "cafés", None),
    "treebank.conllu": ("conllu", 2, 8, "Vamos", None),
    "trials.txt": ("trials", 5, 2, "w3 w4", "o3 o4"),
    "sentences.txt": ("native", 4, 2, "yes, the café opens", None),
}
SAVINGS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no last line end": lambda text: text.rstrip("\n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}
TABLES = ["native.tsv", "sheet.csv", "cogs.tsv", "funql.tsv", "trials.txt", "cldf.csv", "lists.csv"]


def text_of(name):
    return (EXAMPLES / name).read_text("utf-8")


def clean(name):
    return list(lexground.read(EXAMPLES / name))


@pytest.mark.parametrize("name", SAMPLES)
def test_as_it_is(name):
    format, size, line, sentence, meaning = SAMPLES[name]
    corpus = lexground.read(EXAMPLES / name)
    assert (corpus.source.format, len(corpus), corpus[1].line) == (format, size, line)
    assert corpus[1] == Corpus.from_candidates([(sentence, [meaning] if meaning else [])])[0]
    assert list(lexground.read(EXAMPLES / name, format=format)) == list(corpus)


@pytest.mark.parametrize("name", SAMPLES)
def test_saved_in_other_ways(load, name):
    for way, save in SAVINGS.items():
        assert list(load(save(text_of(name)), name)) == clean(name), way


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "sentences.txt"])
def test_trailing_tabs_and_titles(load, name):
    assert list(load(text_of(name).replace("\n", "\t\t\n"), name)) == clean(name)
    if name not in ("data.jsonl", "story.flextext", "plus.conllup"):
        title = "# " * name.endswith("conllu") + "My data\n\n"
        assert list(load(title + text_of(name), name)) == clean(name)


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_saved_by_a_spreadsheet(load, name, quoting, delimiter):
    rows = list(csv.reader(text_of(name).splitlines(), delimiter="," if "csv" in name else "\t"))
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, quoting=quoting).writerows([*rows, [""] * len(rows[0])])
    saved_as = name if name == "trials.txt" else "c.tsv" if delimiter == "\t" else "c.csv"
    assert list(load(buffer.getvalue(), saved_as)) == clean(name)


@pytest.mark.parametrize("trials", [1200, pytest.param(30_000, marks=pytest.mark.slow)])
def test_damage_gives_a_result_or_a_clean_error(load, tmp_path, trials):
    rng = random.Random(trials)
    pieces = [*'\t\n\r ",;|()[]{}=*#\\.:_-0\0é', "\\g ", "OUT:", "null", "sentence", "sep=;", "AND"]
    pieces += ["~", "<", ">", "&", "'", "***", "|||", "\\ref", "\\t", "</word>", "c(", "2.0", "…"]
    choices = [
        {"meaning_column": 1},
        {"meaning_column": [1, 3]},
        {"unit": "word"},
        {"unit": "line"},
    ]
    names = [*SAMPLES, "terms.tsv", "lexicon.tsv"]
    outcomes = set()
    for _ in range(trials):
        text = text_of(name := rng.choice(names))
        for _ in range(rng.randint(1, 5)):
            cut = rng.randrange(len(text) + 1)
            text = text[:cut] + rng.choice(pieces) + text[cut + rng.choice([0, 1, 9, 999]) :]
        options = rng.choice([{}, {}, {"format": rng.choice(FORMATS)}, rng.choice(choices)])
        try:
            corpus = load(text, name, **options)
            assert len(list(corpus)) == len(corpus.lines) > 0
            assert all(corpus.source.text[line - 1].strip() for line in corpus.lines)
            if corpus.records:
                assert len(corpus.by_record()) == len(corpus.records)
                write_glossed(tmp_path / "filled", corpus, dict.fromkeys(["gel", "uyudu"], "X"))
            outcomes.add("corpus")
        except InputError:
            outcomes.add("refused")
        try:
            lexground.read_lexicon(tmp_path / name)
            outcomes.add("lexicon")
        except InputError:
            pass
    assert outcomes == {"corpus", "refused", "lexicon"}
