"""Ordinary files that are easy to misread, each with its right reading or its refusal."""

import gzip
import io
import zipfile
from pathlib import Path

import pytest

import lexground
from lexground import Corpus, InputError

FILES = Path(__file__).parent / "files"
MIPS = [("mip tul", "DOG RUN"), ("mip", "DOG"), ("zorb tul", "CAT RUN")]
STONES = [("toka", "stone"), ("mi", "PL"), ("vel", "fall")]


def glossed(text):
    return [tuple(pair.split(":")) for pair in text.split()]


@pytest.mark.parametrize(
    ("name", "options", "pairs"),
    [
        ("cldf-source.csv", {}, glossed("mip:dog tul:run mip:dog")),
        ("cldf-escaped.csv", {}, [*STONES, STONES[0]]),
        ("cldf-tabs.csv", {}, [*STONES, STONES[0], STONES[2]]),
        ("text-column.tsv", {"sentence_column": "phrase", "format": "igt"}, [*STONES, STONES[0]]),
        ("list-sentences.csv", {}, MIPS),
        ("list-meanings.csv", {}, MIPS),
        ("records.json", {}, MIPS),
        ("null-counts.jsonl", {}, MIPS[:2]),
        ("row-names.tsv", {}, MIPS[:2]),
        ("triple-bar.txt", {}, MIPS),
        (
            "lemma.conllu",
            {"sentence_column": 3, "meaning_column": "upos"},
            [("mip tul", "NOUN VERB")],
        ),
        (
            "attributes.csv",
            {"sentence_column": "Word", "meaning_column": ["Shape", "Colour"]},
            [("zuki", "ring red"), ("zuma", "ring blue")],
        ),
        ("aligned.txt", {}, STONES),
        ("aligned.txt", {"unit": "word"}, [("toka mi", "stone PL"), ("vel", "fall")]),
        ("wrapped.txt", {"unit": "line"}, [("kedi geldi", "cat came")]),
        ("unwrapped.txt", {"unit": "line"}, [("kedi geldi", "cat came")]),
        ("missing-tiers.txt", {}, [("ev", "house")]),
        ("empty-gloss.txt", {}, [("ev", "house")]),
        ("failed-parse.txt", {}, glossed("kopek:dog kedi:cat kedi:cat")),
        ("failed-parse.txt", {"unit": "line"}, glossed("kopek:dog kedi:cat kedi:cat")),
        ("two-gloss-tiers.txt", {"meaning_column": "\\gl"}, glossed("ev:ev -de:BUL kedi:kedi")),
        (
            "other-markers.txt",
            {"sentence_column": "gramm_units", "meaning_column": "rp_gloss"},
            glossed("mip:dog -ka:PL tul:run mip:dog"),
        ),
        ("prefix-suffix.txt", {}, glossed("a-:3SG ku:go ku:go -a:FV ku:go")),
        ("reduplication.txt", {}, glossed("ko:PL koba:stone koba:stone ko:PL koba:stone mi:LOC")),
        ("infix.txt", {}, glossed("talo:jump um:ACT talo:jump")),
        ("text.flextext", {}, glossed("toka:stone -mi:PL vel:fall.down")),
        ("text.flextext", {"meaning_column": "gls-es"}, [("toka", "piedra")]),
    ],
)
def test_read(name, options, pairs):
    assert list(lexground.read(FILES / name, **options)) == list(Corpus.from_pairs(pairs))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("text-column.tsv", "ID, TEXT, PHRASE, GLOSS.*--sentence-column"),
        ("attributes.csv", "Word, Shape, Colour.*--meaning-column"),
        ("two-column-trials.txt", "--format trials"),
        ("two-gloss-tiers.txt", r"\\ref \\tx \\mb \\ge \\gl.*--meaning-column"),
        ("other-markers.txt", r"\\gramm_units \\rp_gloss.*--sentence-column"),
        ("child.cha", "is a CHAT transcript.*%mor"),
        ("gb4e.tex", "is LaTeX.*convert"),
    ],
)
def test_refused(name, message):
    with pytest.raises(InputError, match=message):
        lexground.read(FILES / name)


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        (
            "missing-tiers.txt",
            ["1 record without morphemes left out", "1 unglossed record left out"],
        ),
        ("failed-parse.txt", ["2 unglossed morphemes left out", r"records start at \ref"]),
        ("slips.txt", ["6 glossed units in 4 records", "1 record read word by word"]),
        ("text.flextext", ["1 unglossed morpheme left out", "not in gls-es"]),
        ("cldf-source.csv", ['sentence in "Analyzed_Word"', 'not read: "ID"', '"Source"']),
    ],
)
def test_the_report_counts_what_was_left_out(cli, name, facts):
    [line] = cli("solve", FILES / name, "--preview", "--json").json["read"]
    assert [fact for fact in facts if fact not in line] == []


def zipped(member):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr(member, "")
    return saved.getvalue()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (gzip.compress(b"a\tX\n", mtime=0), "gzip.*gunzip"),
        (zipped("xl/workbook.xml"), "xlsx.*CSV"),
        (b"PAR1\x15\x04\x15", "Parquet.*read_parquet"),
        ('<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT>\n</ANNOTATION_DOCUMENT>', "ELAN.*Export"),
        ("<corpus>\n<s>a b</s>\n</corpus>\n", "XML"),
        ("<corpus>\n" + "<s>a b</s>\n" * 300 + "</corpus>\n", "XML"),
        ("| word | gloss |\n|---|---|\n| a | X |\n", "Markdown"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_other_formats_are_named(load, content, kind):
    with pytest.raises(InputError, match=kind):
        load(content, "corpus.txt")


@pytest.mark.parametrize("text", ["<s> a b </s>\n<s> b </s>\n", "<unk> a\n<unk> <unk>\n", "@a b\n"])
def test_sentences_with_tags_are_sentences(load, text):
    assert list(load(text, "s.txt")) == list(Corpus.from_sentences(text.splitlines()))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("triple-bar.txt", ["--unit", "word"], "--unit does not apply"),
        ("triple-bar.txt", ["--record-marker", "ref"], "--record-marker does not apply"),
        ("records.json", ["--delimiter", ","], "--delimiter does not apply"),
        ("aligned.txt", ["--category-column", "1"], "--category-column does not apply"),
        ("aligned.txt", ["--language", "abc"], "--language does not apply"),
        ("aligned.txt", ["--ngrams", "2", "--unit", "word"], "--unit line"),
        ("aligned.txt", ["--meaning-column", "g"] * 2, "--meaning-column once"),
        ("row-names.tsv", ["--meaning-column", "meaning"] * 2, "chosen twice"),
        ("row-names.tsv", ["--category-column", "1", "--category-column", "2"], "given twice"),
        ("row-names.tsv", ["--format", "tsv", "--delimiter", ","], "remove --delimiter"),
        ("lemma.conllu", ["--sentence-column", "11"], "no column 11"),
    ],
)
def test_an_option_in_vain_is_refused(cli, name, arguments, message):
    run = cli("check", FILES / name, *arguments)
    assert (run.exit, message in run.err) == (2, True)


def test_an_option_need_apply_to_only_one_corpus(cli, tmp_path):
    (tmp_path / "test.txt").write_text("toka mi\n")
    assert (
        cli("predict", FILES / "aligned.txt", "test.txt", "--unit", "word", "--preview").exit == 0
    )


@pytest.mark.parametrize(
    "text",
    [
        "0,1\nmip tul,DOG RUN\nmip,DOG\n",
        ",0,1\n0,mip tul,DOG RUN\n1,mip,DOG\n",
        ",said,meant\n0,mip tul,DOG RUN\n7,mip,DOG\n",
        'sentence meaning\n"mip tul" "DOG RUN"\nmip DOG\n',
    ],
)
def test_headers_as_pandas_writes_them(load, text):
    assert list(load(text, "corpus.csv")) == list(Corpus.from_pairs(MIPS[:2]))


def test_a_saved_index_is_no_meaning(load):
    assert not load(",Unnamed: 0,sentence\n0,0,mip tul\n1,1,mip\n", "corpus.csv").has_meanings


@pytest.mark.parametrize(
    "cell",
    [
        "frozenset({'DOG', 'np.int64(1)'})",
        "{'DOG': np.int64(1), 'np.int64(1)': np.float64(1.0)}",
        "Counter({np.str_('DOG'): 1, np.str_('np.int64(1)'): 1})",
        "defaultdict(<class 'int'>, {'DOG': 1, 'np.int64(1)': 1})",
    ],
)
def test_values_written_inside_their_type(load, cell):
    assert load(f"sentence\tmeaning\nmip\t{cell}\n")[0].meaning == {"DOG": 1, "np.int64(1)": 1}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("sentence\tmeaning\n['mip', None]\tDOG\n", {}, "line 2: .*missing item"),
        ("mip ||| DOG\ntul\nzorb\n", {}, "line 2: no triple bar"),
        ("1\tmip" + "\t_" * 8 + "\n", {"sentence_column": "LEMMA"}, "LEMMA has only _"),
        (b"ARROW1\0\0", {}, "Feather"),
    ],
)
def test_what_would_be_misread_is_refused(load, text, options, message):
    with pytest.raises(InputError, match=message):
        load(text, "corpus.txt", **options)


def test_conllu_plus_columns_in_any_order(load):
    corpus = load("# global.columns = FORM ID\n# text = ab #\nab\t1-2\na\t1\nb\t2\n#\t3\n")
    assert corpus[0].sentence == ("a", "b", "#")


def test_a_frames_index_and_labels():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(MIPS, columns=["sentence", "meaning"])
    for corpus in (
        lexground.read(frame.rename_axis("item"), sentence_column=1, meaning_column=2),
        lexground.read(frame.set_index("sentence", append=True)),
        lexground.read(frame, meaning_column=frame.columns[1:]),
    ):
        assert list(corpus) == list(Corpus.from_pairs(MIPS))
    lexicon = lexground.read_lexicon(pandas.DataFrame({"meaning": ["DOG"]}, index=["mip"]))
    assert list(lexicon) == ["mip"]
    mixed = lexground.read(frame.assign(meaning=[["DOG"], "DOG | CAT", []]))
    assert mixed[1].meanings == ({"DOG": 1}, {"CAT": 1})
    numbered = pandas.DataFrame([("x", *pair) for pair in MIPS])
    with pytest.raises(InputError, match="a label or a place"):
        lexground.read(numbered, sentence_column=1, meaning_column=2)


def test_a_lexicons_columns_are_not_guessed(tmp_path):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"gloss": ["DOG"], "entry": ["mip"]})
    assert lexground.read_lexicon(frame)["mip"].necessary == {"DOG": 1}
    with pytest.raises(InputError, match="gloss, entry, id"):
        lexground.read_lexicon(frame.assign(id=[1]))
    (tmp_path / "table.csv").write_text("form,gloss\nmip,DOG\n")
    assert list(lexground.read_lexicon(tmp_path / "table.csv")) == ["mip"]
    (tmp_path / "toolbox.txt").write_text("\\lx mip\n\\ge dog\n")
    with pytest.raises(InputError, match="Toolbox"):
        lexground.read_lexicon(tmp_path / "toolbox.txt")
