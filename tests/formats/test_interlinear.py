import pickle
import random
from pathlib import Path

import pytest

import lexground
from lexground import Corpus, InputError
from lexground.formats.filling import write_glossed
from lexground.formats.interlinear import record

EXAMPLES = Path(__file__).parents[2] / "examples" / "formats"


def data(corpus):
    return [(corpus.sentences.spelt(i), corpus.meanings.spelt(i)) for i in range(len(corpus))]


@pytest.mark.parametrize(
    ("morphemes", "glosses", "unit", "pieces"),
    [
        ("a-b=c d", "A-B=C D", "morpheme", "a:A b:B c:C d:D"),
        ("a -b c", "A B C", "morpheme", "a:A -b:B c:C"),
        ("a -b c", "A-B C", "morpheme", "a:A -b:B c:C"),
        ("a -b", "well-known -B", "morpheme", "a:well-known -b:B"),
        ("a-b-c d- e", "A-B-C D- E", "morpheme", "a:A b:B c:C d:D e:E"),
        ("a - b", "A - B", "morpheme", "a:A b:B"),
        ("a~b-c", "A-C", "morpheme", "a~b:A c:C"),
        ("a-b c-d e", "A-*** *** E", "morpheme", "a:A e:E"),
        ("a-b c-d", "A-B C", "word", "a+b:A+B c+d:C"),
        ("a-b-c d", "A-*** D", "word", "d:D"),
        ("a-b c", "A B C", "line", "a+b+c:A+B+C"),
        ("a b c", "A ***", "line", ""),
    ],
)
def test_a_record_is_read_at_the_smallest_unit_that_lines_up(morphemes, glosses, unit, pieces):
    found = record(1, morphemes, glosses)
    spelt = [
        ":".join(map("+".join, datum)) for datum in zip(*found.pieces("morpheme"), strict=True)
    ]
    assert (found.unit, spelt) == (unit, pieces.split())


def tier(words, k, within="-", between=" "):
    return between.join(within.join(pair[k] for pair in word) for word in words)


def as_sigmorphon(records):
    return "".join(f"\\m {tier(r, 0)}\n\\g {tier(r, 1)}\n\\l Said.\n\n" for r in records)


def as_wrapped_toolbox(records):
    def stretch(word):
        return f"\\tx x\n\\mb {tier([word], 0)}\n\\ge {tier([word], 1)}\n\n"

    return "\\id story\n" + "".join("\\ref 1\n" + "".join(map(stretch, r)) for r in records)


def as_cldf(records):
    rows = (
        ",".join(["x", tier(r, 0, "-", "\t"), tier(r, 1, "-", "\t"), '"a,\nb"\n']) for r in records
    )
    return "ID,Analyzed_Word,Gloss,Comment\n" + "".join(rows)


def as_flextext(records):
    def morph(form, gloss):
        items = f'<item type="txt" lang="x">{form}</item><item type="gls" lang="en">{gloss}</item>'
        return f"<morph>{items}</morph>"

    def phrase(words):
        analyses = ("".join(morph(*pair) for pair in word) for word in words)
        body = "".join(f"<word><morphemes>{morphs}</morphemes></word>" for morphs in analyses)
        return f"<phrase><words>{body}</words></phrase>\n"

    return (
        f"<interlinear-text><phrases>{''.join(map(phrase, records))}</phrases></interlinear-text>"
    )


@pytest.mark.parametrize("spell", [as_sigmorphon, as_wrapped_toolbox, as_cldf, as_flextext])
def test_every_format_gives_the_planted_glosses_and_can_be_filled_in(load, tmp_path, spell):
    rng, gloss_of = random.Random(0), {form: f"guess.{form}" for form in "abc"}

    def pair():
        return rng.choice("abcd"), rng.choice(["X", "Y.Z", "***"])

    for _ in range(25):
        records = [[[("a", "X")]]] + [
            [[pair() for _ in range(rng.randint(1, 3))] for _ in range(rng.randint(1, 3))]
            for _ in range(3)
        ]
        words = [word for words in records for word in words]
        pieces = {
            "morpheme": [[p] for word in words for p in word],
            "word": words,
            "line": [[p for word in words for p in word] for words in records],
        }
        for unit, planted in pieces.items():
            kept = ([p for p in piece if p[1] != "***"] for piece in planted)
            expected = [(tier([piece], 0, " "), tier([piece], 1, " ")) for piece in kept if piece]
            corpus = load(spell(records), "text.txt", unit=unit)
            assert (data(corpus), len(corpus.records)) == (expected, 4)
        write_glossed(tmp_path / "filled.txt", pickle.loads(pickle.dumps(corpus)), gloss_of)
        # FLEx approves whole words, so one that has an approved gloss gets no guess.
        closed = [spell is as_flextext and any(g != "***" for _, g in word) for word in words]
        filled = [
            (m, g if g != "***" else None if is_closed else gloss_of.get(m))
            for word, is_closed in zip(words, closed, strict=True)
            for m, g in word
        ]
        approved = (tmp_path / "filled.txt").read_text().replace('analysisStatus="guess"', "")
        assert data(load(approved, "text.txt")) == [p for p in filled if p[1]]


def test_data_keep_their_records_lines():
    corpus = lexground.read(EXAMPLES / "toolbox.txt")
    assert corpus.lines.tolist() == [5] * 4 + [11] * 6 + [21] * 2
    assert [corpus.records[k].line for k in corpus.record_of] == corpus.lines.tolist()
    assert corpus.records[1].text == ("kedi -ler ev -de uyu -du", "cat -PL house -LOC sleep -PST")
    whole = corpus.ignoring(["PST"]).by_record()
    assert data(whole)[2] == ("köpek gel -di", "dog")
    assert [r.glossed for r in whole.records] == [True, True, False]
    assert (corpus[:5].records, corpus[:5].aligned, whole.aligned) == ((), True, False)


def test_wrapped_stretches_must_each_line_up(load):
    corpus = load("\\ref 1\n\\mb a b\n\\ge A\n\n\\mb c\n\\ge B C\n")
    assert data(corpus) == [("a b c", "A B C")]


def test_a_tier_may_run_over_several_marked_lines(load):
    corpus = load("\\ref 1\n\\tx a\n\\tx b\n\\mb a\n\\mb b\n\\ge A\n\\ge B\n")
    assert (data(corpus), corpus.records[0].glossed) == ([("a", "A"), ("b", "B")], True)


def test_record_markers(load):
    text = "\\title Tale\n" + "\\n 1\n\\m a\n\\g A\n\\m b\n\\g B\n" * 2
    assert data(load(text, unit="line")) == [("a b", "A B")] * 2
    assert data(load(text, unit="line", record_marker="title")) == [("a b a b", "A B A B")]
    assert len(load(text, unit="line", record_marker="m")) == 4


def test_the_text_stands_in_for_missing_morphemes(load):
    assert data(load("\\t dogs ran\n\\g dog-PL run\n")) == [("dogs", "dog PL"), ("ran", "run")]


def test_an_unglossed_file_is_a_sentence_set_to_fill_in(load, tmp_path):
    text = "\\t x\n\\m Ko~koba-mi t<um>alo a~b\n\\g \n\\l Said.\n\n\\t y\n\\m zuno mi\n"
    corpus = load(text, lowercase=True)
    assert (len(corpus), corpus.has_meanings, corpus.aligned) == (2, False, False)
    assert corpus.by_record(["a~b"]).sentences.spelt(0) == "ko koba mi talo um a~b"
    glosses = {"ko": "PL", "koba": "stone", "mi": "in it", "talo": "jump", "um": "ACT", "a~b": "X"}
    write_glossed(tmp_path / "filled.txt", corpus, glosses)
    expected = text.replace("\\g ", "\\g PL~stone-in.it <ACT>jump X") + "\\g *** in.it\n"
    assert (tmp_path / "filled.txt").read_text() == expected


def test_a_word_that_flex_has_not_analysed_is_filled_in_as_a_guess(tmp_path):
    corpus = lexground.read(EXAMPLES / "story.flextext")
    write_glossed(tmp_path / "f.flextext", corpus, {"uyudu": "<slept>", "köpek": "cat"})
    filled = lexground.read(tmp_path / "f.flextext")
    assert data(filled) == [("köpek", "dog"), ("-ler", "PL")]
    assert "1 unapproved guess read as unglossed" in filled.source.notes
    assert ">&lt;slept&gt;<" in (tmp_path / "f.flextext").read_text("utf-8")


def test_only_interlinear_text_is_filled_in(tmp_path):
    with pytest.raises(InputError, match="not interlinear"):
        write_glossed(tmp_path / "f.txt", Corpus.from_pairs([("a", "X")]), {})


def test_cldf_cells(load):
    rows = ["a\tb c\td,A\tfall down\t…", "a b\tc,fall.down\tC", "a\tb,\tB", "a-b c,A-B C"]
    corpus = load("\n".join(["Analyzed_Word,Gloss", *rows]), "examples.csv")
    assert [" ".join(map(":".join, r.pairs())) for r in corpus.records] == [
        "a:A b:fall c:down",
        "a_b:fall.down c:C",
        "b:B",
        "a:A b:B c:C",
    ]


def test_without_tabs_spaces_separate_words(load):
    assert data(load("Analyzed_Word,Gloss\nvel,fall PST\n", "e.csv")) == [("vel", "fall PST")]


def test_languages_are_not_mixed(load):
    text = "Language_ID,Analyzed_Word,Gloss\nabc,a,X\nxyz,a,Y\nxyz,b,Z\n"
    with pytest.raises(InputError, match=r"xyz \(2\), abc \(1\).*--language"):
        load(text, "examples.csv")
    corpus = load(text, "examples.csv", language="abc")
    assert data(corpus) == [("a", "X")]
    assert "2 rows in other languages left out" in corpus.source.notes


def test_runs_are_of_whole_lines():
    corpus = lexground.read(EXAMPLES / "glossed.txt", ngrams=2)
    assert (len(corpus), corpus.aligned, "köpek ler" in corpus.morphemes) == (2, False, True)


def test_entities_are_refused_before_any_expands(load):
    entities = "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(12))
    text = f'<!DOCTYPE d [<!ENTITY e0 "ha">{entities}]>\n<interlinear-text>&e12;</interlinear-text>'
    with pytest.raises(InputError, match=r"line 1: .*entity"):
        load(text, "text.flextext")


def pairs(corpus):
    return " ".join(":".join(pair) for each in corpus.records for pair in each.pairs())


@pytest.mark.parametrize("marker", ["ft.en", "nt@Ana", "?"])
def test_an_odd_marker_does_not_continue_the_glosses(load, marker):
    corpus = load(f"\\ref 1\n\\mb a\n\\ge A\n\\{marker} a note\n")
    assert (data(corpus), f"not read: \\{marker}" in corpus.source.notes) == ([("a", "A")], True)


def test_tiers_of_one_speaker_can_be_named(load):
    text = "\\ref 1\n\\mb@A a\n\\ge@A A\n\\ref 2\n\\mb@B b\n\\ge@B B\n"
    corpus = load(text, sentence_column="mb@A", meaning_column="ge@A")
    assert (pairs(corpus), r"not read: \ge@B \mb@B" in corpus.source.notes) == ("a:A", True)


def test_glosses_do_not_cross_an_empty_line_unless_all_do(load):
    corpus = load("\\m a\n\\l Said.\n\n\\g B\n\n\\m c\n\\g C\n")
    assert (pairs(corpus), "1 unglossed record left out" in corpus.source.notes) == ("c:C", True)
    assert pairs(load("\\m a\n\n\\g A\n\n\\m c\n\n\\g C\n")) == "a:A c:C"


@pytest.mark.parametrize("morphemes", ["và        -mi", "và       -mi"], ids=["letters", "bytes"])
def test_columns_show_a_gloss_of_several_words(load, morphemes):
    text = f"\\mb {morphemes}\n\\ge fall down -PL\n"
    assert pairs(load(text)) == "và:fall.down -mi:PL"
    assert data(load(text, unit="line")) == [("và mi", "fall down PL")]
    assert load(text.replace("-PL", "   -PL")).records[0].unit != "morpheme"


def test_flex_keeps_every_morpheme_and_the_whole_gloss(load):
    text = as_flextext([[[("went", "go"), ("-b", "B"), ("", "C")]]])
    text = text.replace(">go</item>", '>go</item><item type="glsAppend" lang="en">.PST</item>')
    text = text.replace('"txt" lang="x">-b', '"cf" lang="x">-b')
    corpus = load(text.replace("</phrases>", "<phrase/></phrases>"), "text.flextext")
    assert pairs(corpus) == "went:go.PST -b:B"
    left_out = {"1 record without morphemes left out", "1 unglossed morpheme left out"}
    assert left_out <= set(corpus.source.notes)


def test_cldf_words_lose_the_sentences_punctuation(load, tmp_path):
    text = 'Analyzed_Word,Gloss\n"a,\\tb?\\t...\\ta.",A\\tB\\t...\\tA\nb?\\ta.,\n'
    corpus = load(text, "examples.csv")
    assert pairs(corpus) == "a:A b?:B ...:... a:A"
    assert (
        "2 distinct words read without punctuation or brackets, such as a," in corpus.source.notes
    )
    write_glossed(tmp_path / "filled.csv", corpus, {"a": "A"})
    assert (tmp_path / "filled.csv").read_text() == text[:-1] + "***\\tA\n"


def test_tiers_may_be_lists_of_words(load):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {"Analyzed_Word": [["a-b", "c", "d"], ["a"]], "Gloss": [["A-B", "", "fall down"], None]}
    )
    corpora = [
        lexground.read(frame),
        lexground.read(frame.set_axis(["words", "glosses"], axis=1), format="igt"),
        load(frame.to_csv(), "examples.csv"),
        load(frame.to_json(orient="records"), "examples.json"),
    ]
    assert set(map(pairs, corpora)) == {"a:A b:B d:fall.down"}


def test_punctuation_needs_a_gloss_only_where_the_file_gives_it_one(load):
    bare, glossed = "\\m a-b , c .\n\\g A-B C\n\n", "\\m a , c .\n\\g A , C .\n\n"
    corpus = load(bare)
    assert pairs(corpus) == "a:A b:B c:C"
    assert "2 unglossed morphemes left out" in corpus.source.notes
    assert load(bare + glossed * 2).records[0].unit == "line"
