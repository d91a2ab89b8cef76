"""Random records, written as each interlinear format has them, are read as they were meant."""

import csv
import io
import random
import unicodedata
from typing import NamedTuple
from xml.sax.saxutils import escape

import pytest

STEMS = ["a", "toka", "ne", "köpek", "ŋə̃", "кӀвал", "山", "zubizubi", "ma?", "k’"]
AFFIXES = ["a", "du", "mi", "ğı"]
GLOSSES = ["X", "stone", "fall down", "go far off", "NEG", "boy[NOM]", "high(river)", "été", ""]
WIDTHS = {
    "bytes": lambda text: len(text.encode()),
    "characters": len,
    "by eye": lambda text: sum(1 + (c == "山") for c in text if not unicodedata.combining(c)),
}


class Morph(NamedTuple):
    """`form` has the hyphen of an affix. `before` and `after` are punctuation."""

    form: str
    gloss: str
    before: str = ""
    after: str = ""

    def written(self, gap, joiner=" "):
        prefix, suffix = "-" * self.form.startswith("-"), "-" * self.form.endswith("-")
        gloss = self.gloss.replace(" ", joiner) or gap
        marked = f"{self.before}{prefix}{gloss}{suffix}{self.after}" if gloss else ""
        return f"{self.before}{self.form}{self.after}", marked


def random_word(rng):
    forms = [rng.choice(AFFIXES) + "-" for _ in range(rng.choice([0, 0, 1]))]
    forms += [rng.choice(STEMS), *("-" + rng.choice(AFFIXES) for _ in range(rng.randint(0, 2)))]
    word = [Morph(form, rng.choice(GLOSSES)) for form in forms]
    before, after = rng.choice([("", "")] * 4 + [("", ","), ("", "."), ("[", "]"), ("«", ".»")])
    word[0] = word[0]._replace(before=before)
    word[-1] = word[-1]._replace(after=after)
    return word


def random_records(rng):
    first = [[Morph("toka", "stone"), Morph("-mi", "PL")], [Morph("ne", "NEG")]]
    return [first] + [[random_word(rng) for _ in range(rng.randint(1, 5))] for _ in range(5)]


def wrapped(rng, words):
    cut = rng.randint(1, len(words))
    return [part for part in (words[:cut], words[cut:]) if part]


def joined(word, gap, joiner):
    tiers = zip(*(morph.written(gap, joiner) for morph in word), strict=True)
    return ["".join(tier) for tier in tiers]


def toolbox(rng, records):
    width, gap = WIDTHS[rng.choice(list(WIDTHS))], rng.choice(["", "", "***", "***zubi"])
    lines = ["\\_sh v3.0  400  Text"]
    for number, words in enumerate(records):
        lines += ["", f"\\ref t.{number}"]
        for part in wrapped(rng, words):
            cells = [morph.written(gap) for word in part for morph in word]
            sizes = [max(map(width, cell)) + rng.randint(1, 2) for cell in cells]
            for marker, tier in zip(("mb", "ge"), zip(*cells, strict=True), strict=True):
                padded = (c + " " * (size - width(c)) for c, size in zip(tier, sizes, strict=True))
                lines.append(f"\\{marker} {''.join(padded)}".rstrip())
            lines.append("")
        lines.append(f"\\ft Said {number}.")
    return "\n".join(lines)


def glossed_text(rng, records):
    gap, lines = rng.choice(["***", "?", "???", "…"]), []
    for number, words in enumerate(records):
        cells = [joined(word, gap, ".") for word in words]
        for marker, tier in zip("mg", zip(*cells, strict=True), strict=True):
            lines.append(f"\\{marker} " + "\n".join(map(" ".join, wrapped(rng, tier))))
        lines += [f"\\l Said {number}.", ""]
    return "\n".join(lines)


def cldf(rng, records):
    rows, tab = [["ID", "Analyzed_Word", "Gloss", "Translated_Text"]], rng.choice(["\t", "\\t"])
    for number, words in enumerate(records):
        cells = [joined(word, "…", " ") for word in words]
        for cell, word in zip(cells, words, strict=True):
            if not any(morph.gloss for morph in word):
                cell[1] = rng.choice(["", "…", cell[1]])
        rows.append([number, *map(tab.join, zip(*cells, strict=True)), f"Said {number}."])
    csv.writer(saved := io.StringIO()).writerows(rows)
    return saved.getvalue()


def flextext(rng, records):
    def item(kind, text, language="en", more=""):
        return f'<item type="{kind}" lang="{language}"{more}>{escape(text)}</item>'

    def morph(each):
        guess = item("gls", "wrong", more=' analysisStatus="guess"')
        gap = rng.choice(["", item("gls", ""), item("gls", "?"), item("gls", "***"), guess])
        gloss = item("gls", each.gloss) if each.gloss else gap
        return f"<morph>{item('txt', each.form, 'x')}{gloss}</morph>" + rng.choice(["", "\n"])

    def word(morphs):
        marks = [
            m and f"<word>{item('punct', m)}</word>" for m in (morphs[0].before, morphs[-1].after)
        ]
        return (
            f"{marks[0]}<word><morphemes>{''.join(map(morph, morphs))}</morphemes></word>{marks[1]}"
        )

    phrases = "".join(
        f"<phrase><words>{''.join(map(word, words))}</words>{item('gls', f'Said {n}.')}</phrase>\n"
        for n, words in enumerate(records)
    )
    return f"<document><interlinear-text><phrases>{phrases}</phrases></interlinear-text></document>"


@pytest.mark.parametrize("write", [toolbox, glossed_text, cldf, flextext])
@pytest.mark.parametrize("files", [60, pytest.param(1000, marks=pytest.mark.slow)])
def test_records_are_read_as_they_were_meant(load, write, files):
    rng, marks = random.Random(files), "" if write in (toolbox, flextext) else "-"
    for _ in range(files):
        records = random_records(rng)
        text = write(rng, records)
        found = load(text, "text.csv" if write is cldf else "text.txt").records
        assert [r.translation for r in found] == [f"Said {n}." for n in range(len(records))]
        for record, words in zip(found, records, strict=True):
            morphemes = tuple(tuple(morph.form.strip(marks) for morph in word) for word in words)
            glosses = tuple(
                tuple(morph.gloss.replace(" ", ".") for morph in word) for word in words
            )
            assert (record.morphemes, record.glosses) == (morphemes, glosses), text
