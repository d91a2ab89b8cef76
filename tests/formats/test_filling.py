"""A file that is written back differs from the original only by its new glosses."""

import codecs
import re
from dataclasses import replace
from itertools import count
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lexground
from lexground import InputError, write_glossed

GLOSSES = {"to": "mountain", "mi": "PL", "ve": "tumble.down", "çö": "göl", "a": "1,2"}


@pytest.fixture
def filled(tmp_path):
    def fill(content, name="text.txt", glosses=GLOSSES, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        write_glossed(tmp_path / "out", lexground.read(path, **options), glosses)
        written = (tmp_path / "out").read_bytes()
        return written if isinstance(content, bytes) else written.decode()

    return fill


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\\m to-mi ve\n\\g", "\\m to-mi ve\n\\g mountain-PL tumble.down"),
        ("\\m to-mi zu\r\n\\l x\r\n", "\\m to-mi zu\r\n\\g mountain-PL ***\r\n\\l x\r\n"),
        ("\\m to\r\\g\r\r\\m mi\n\\g\n", "\\m to\r\\g mountain\r\r\\m mi\n\\g PL\n"),
        ("\\m to-mi ve zu\n\\g X-? Y ***zu \n", "\\m to-mi ve zu\n\\g X-PL Y ***zu \n"),
        ("\\m to , ve .\n\\g *** Y\n", "\\m to , ve .\n\\g mountain Y\n"),
        ("\\m to mi ve\n\\g *** Y\n", "\\m to mi ve\n\\g *** Y\n"),
        ("\\m to-mi ve mi\n\\g X *** Y\n", "\\m to-mi ve mi\n\\g X tumble.down Y\n"),
        ("\\m to\tmi\tve\n\\g \tX Y\t\n", "\\m to\tmi\tve\n\\g mountain\tX Y\ttumble.down\n"),
        ("\\m to mi\nve\n\\g\n", "\\m to mi\nve\n\\g mountain PL\ntumble.down\n"),
        ("\\m to mi\nve\n\\g X\n*** Y\n", "\\m to mi\nve\n\\g X\nPL Y\n"),
        (
            "\\ref 1\n\\tx tomi   ve\n\\mb to -mi ve\n\\ps n  -sf v\n\\ft A  b.\n\\nt as we go\n",
            "\\ref 1\n\\tx tomi         ve\n\\mb to       -mi ve\n\\ge mountain -PL tumble.down\n"
            "\\ps n        -sf v\n\\ft A  b.\n\\nt as we go\n",
        ),
        (
            "\\mb ve        to mi\n\\ge fall down    X\n",
            "\\mb ve        to       mi\n\\ge fall down mountain X\n",
        ),
        # Toolbox counts columns in bytes, unless the file shows that it counts characters.
        ("\\mb çö mi\n\\ge\n", "\\mb çö mi\n\\ge göl PL\n"),
        ("\\mb çö   mi\n\\ge\n\\ps n    sf\n", "\\mb çö   mi\n\\ge göl  PL\n\\ps n    sf\n"),
    ],
)
def test_marked_lines(filled, before, after):
    assert filled(before) == after


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "windows-1252")],
)
def test_the_encoding_is_kept(filled, mark, encoding):
    before, after = (mark + f"\\m çö\r\n\\g{g}\r\n".encode(encoding) for g in ("", " göl"))
    assert filled(before, encoding=None if mark else encoding) == after


def test_a_guess_that_the_encoding_cannot_hold_is_refused(filled):
    with pytest.raises(InputError, match="cannot hold"):
        filled(b"\\m to\n\\g\n", glosses={"to": "ŋ"}, encoding="windows-1252")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('"1","to-mi\\tve","","x"', '"1","to-mi\\tve","mountain-PL\\ttumble.down","x"'),
        ('1,a,,"say ""x"",\r\ny"', '1,a,"1,2","say ""x"",\r\ny"'),
        ("1,to\\tmi,X\\t…, x ", "1,to\\tmi,X\\tPL, x "),
        ("1,to", "1,to,mountain"),
        ('1,"to",X,', '1,"to",X,'),
    ],
)
def test_a_table_keeps_its_other_cells(filled, before, after):
    header = "ID,Analyzed_Word,Gloss,Comment\r\n"
    assert filled(f"{header}{before}\r\n", "examples.csv") == f"{header}{after}\r\n"


def test_a_row_of_whole_words_gets_one_gloss_for_each(filled):
    text = "Analyzed_Word,Gloss,LGR_Conformance\nto-mi\\tve,{},WORD_ALIGNED\n"
    glosses = {"to-mi": "range", "ve": "fall"}
    assert filled(text.format(""), "examples.csv", glosses) == text.format("range\\tfall")


def flextext(*words):
    return (
        "\r\n<?xml version='1.0'?>\r\n<!-- ö -->\r\n<document><interlinear-text><phrase><words>\r\n"
        + "".join(f"<word><item type='txt' lang='x'>to</item>{w}</word>\r\n" for w in words)
        + "</words></phrase></interlinear-text></document>"
    )


def morph(gloss=""):
    return f"<morph ><item type='txt' lang='x'>to</item>{gloss}</morph>"


APPROVED = "<item type='gls' lang='en'>hill</item>"
GUESS = '<item type="gls" lang="en" analysisStatus="guess">mountain</item>'
NEW = f'<morph><item type="txt" lang="x">to</item>{GUESS}</morph>'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f'<morphemes analysisStatus="guess">{NEW}</morphemes>'),
        ("<morphemes />", f'<morphemes analysisStatus="guess">{NEW}</morphemes>'),
        (
            f"<morphemes>{morph()}</morphemes>",
            f'<morphemes analysisStatus="guess">{morph(GUESS)}</morphemes>',
        ),
        (
            "<morphemes analysisStatus='humanApproved'>{}</morphemes>".format(
                morph("<item type='gls' lang='en'/>")
            ),
            f'<morphemes analysisStatus="guess">{morph(GUESS)}</morphemes>',
        ),
        (f"<morphemes>{morph(APPROVED)}{morph()}</morphemes>", None),
        (APPROVED, None),
    ],
)
def test_flex_gets_guesses_that_it_will_not_take_as_approved(filled, before, after):
    glossed = f"<morphemes>{morph(APPROVED)}</morphemes>"
    written = filled(flextext(glossed, before), "text.flextext")
    assert written == flextext(glossed, after or before)
    ElementTree.fromstring(written.lstrip())


def test_records_of_another_file_are_refused(tmp_path):
    corpus = lexground.read("examples/interlinear.txt")
    with pytest.raises(InputError, match="not those of"):
        write_glossed(tmp_path / "out", corpus, corpus.records[1:])


FORMS = st.sampled_from(["to", "çö", "a", "longer"])
WORDS = st.lists(st.tuples(FORMS, st.sampled_from(["", "X", "long.gloss"])), min_size=1, max_size=3)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=3))
def test_each_token_gets_its_own_guess_in_its_own_column(tmp_path_factory, bundles):
    lines, folder = ["\\_sh v3.0", "\\ref 1"], tmp_path_factory.mktemp("columns")
    for words in bundles:
        cells = [
            (f"-{form}", gloss and f"-{gloss}", "-sf") if place else (form, gloss, "n")
            for word in words
            for place, (form, gloss) in enumerate(word)
        ]
        sizes = [1 + max(len(text.encode()) for text in cell) for cell in cells]
        for marker, tier in zip(("mb", "ge", "ps"), zip(*cells, strict=True), strict=True):
            padded = b"".join(map(bytes.ljust, map(str.encode, tier), sizes))
            lines.append(f"\\{marker} {padded.decode().rstrip()}")
    (folder / "in").write_text("\n".join(lines), "utf-8")
    corpus, numbers = lexground.read(folder / "in"), count()
    (record,) = corpus.records
    glosses = tuple(tuple(g or f"guess{next(numbers)}" for g in word) for word in record.glosses)
    write_glossed(folder / "out", corpus, [replace(record, glosses=glosses)])
    (again,) = lexground.read(folder / "out").records
    assert (again.morphemes, again.glosses) == (record.morphemes, glosses)
    written = (folder / "out").read_bytes().splitlines()[2:]
    columns = [[token.start() for token in re.finditer(rb"[^ ]+", line)] for line in written]
    assert columns[0::3] == columns[1::3] == columns[2::3]
