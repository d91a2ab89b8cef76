"""Interlinear text as FieldWorks Language Explorer (FLEx) exports it: `.flextext`, an XML file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, TreeBuilder
from xml.parsers import expat

from lexground.formal.interlinear import Record, Tokens, unmarked
from lexground.formal.sequences import normalise
from lexground.formats.columns import Columns
from lexground.formats.filling import with_lines
from lexground.formats.interlinear import GlossedFile, present
from lexground.formats.pairing import GAP, paired
from lexground.formats.text import TextFile, counted
from lexground.formats.xml_edits import Edits
from lexground.runtime.errors import InputError

# The type and the language of an `item`.
_Tier = tuple[str, str]
# The type, the language and the text of each item, and whether a program guessed it.
_Items = tuple[tuple[str, str, str, bool], ...]
_CHUNK = 2**16
_STATUS, _GUESS = "analysisStatus", "guess"
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class _Word(NamedTuple):
    items: _Items
    morphs: tuple[_Items, ...]


class _Phrase(NamedTuple):
    line: int
    place: str
    items: _Items
    words: list[_Word]


class _Reading(NamedTuple):
    """A word as a record holds it. `guesses` counts the glosses that no person approved."""

    morphemes: Tokens
    glosses: Tokens
    spelt: str
    analysed: bool
    guesses: int


def is_flextext(text: TextFile) -> bool:
    opening = "".join(line[:2000] for line in text.sample()).lstrip()
    return text.suffix == ".flextext" or (opening[:1] == "<" and "<interlinear-text" in opening)


def read_flextext(text: TextFile, columns: Columns) -> GlossedFile:
    """Return each phrase as a record. `columns` name the tiers, as `cf`, `gls` or `gls-es`."""
    phrases = list(_read_phrases(text))
    counts = Counter(word for phrase in phrases for word in phrase.words)
    tiers, notes = _choose_tiers(counts, columns, text.name)
    readings = {word: tiers.read(word) for word in counts}
    records, left_out = present(
        [_record(p, map(readings.__getitem__, p.words), tiers) for p in phrases]
    )
    guesses = sum(readings[word].guesses * count for word, count in counts.items())
    notes += counted(guesses, "unapproved guess", "read as unglossed", "unapproved guesses")
    return GlossedFile("flextext", records, notes + left_out, partial(_filled, text, tiers))


def _read_phrases(text: TextFile) -> Iterator[_Phrase]:
    """Yield the phrases, in which equal words are one object, and let go of their elements."""
    distinct: dict[_Word, _Word] = {}
    titles: dict[Element, str] = {}
    for line, story, phrase in _phrases(text):
        if story not in titles:
            titles[story] = _first(_items(story), "title")
        items = _items(phrase)
        title, segment = titles[story], _first(items, "segnum")
        place = ", ".join(
            filter(None, [title and f'text "{title}"', segment and f"segment {segment}"])
        )
        words = map(_word, phrase.iterfind("words/word"))
        yield _Phrase(line, place, items, [distinct.setdefault(word, word) for word in words])
        # The whole tree would take fifteen times the file's size.
        phrase.clear()


def _phrases(text: TextFile, edits: Edits | None = None) -> Iterator[tuple[int, Element, Element]]:
    """Build the document, and yield each phrase, once it is whole, after its line and its text.

    `edits` is told where each element is.
    """
    builder, raw = TreeBuilder(), text.raw.lstrip()
    indent = len(text.raw) - len(raw)
    parser, begun = expat.ParserCreate("utf-8"), list[tuple[int, Element, Element]]()
    skipped, story = next(text.numbered(), (1, ""))[0] - 1, Element("")
    latest = 1, story, story

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal latest, story
        element = builder.start(tag, attributes)
        if edits:
            edits.starts[element] = parser.CurrentByteIndex + indent
        if tag == "interlinear-text":
            story = element
        # Some versions of FLEx call a phrase a word, and such a word has words.
        if tag in ("phrase", "word"):
            latest = parser.CurrentLineNumber + skipped, story, element
        if tag == "phrase" or (tag == "words" and latest[2].tag == "word"):
            begun.append(latest)

    def end(tag: str) -> None:
        element = builder.end(tag)
        if edits:
            edits.ends[element] = parser.CurrentByteIndex + indent

    def refuse_entity(*_: object) -> None:
        raise text.error(
            parser.CurrentLineNumber + skipped,
            "this XML declares an entity, which FLEx never does and which can expand without "
            "limit; remove the DOCTYPE",
        )

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end if edits else builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        for first in range(0, len(raw), _CHUNK):
            parser.Parse(raw[first : first + _CHUNK])
            yield from begun[:-1]
            del begun[:-1]
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        problem = f"this is not XML ({expat.ErrorString(error.code)}); export it from FLEx again"
        raise text.error(error.lineno + skipped, problem) from error
    yield from begun


def _word(word: Element) -> _Word:
    analyses = word.findall("morphemes")
    morphs = [_items(morph, _is_guess(analysis)) for analysis in analyses for morph in analysis]
    return _Word(_items(word), tuple(morphs))


def _items(element: Element, guessed: bool = False) -> _Items:
    return tuple(
        [
            (
                item.get("type", ""),
                item.get("lang", ""),
                "".join(item.itertext()) if len(item) else item.text or "",
                guessed or _is_guess(item),
            )
            for item in element.findall("item")
        ]
    )


def _is_guess(element: Element) -> bool:
    return element.get(_STATUS, "").startswith(_GUESS)


def _first(items: _Items, kind: str, language: str | None = None) -> str:
    """Return the text of the first item of a type, in one language or in any."""
    texts = (text for k, lang, text, _ in items if k == kind and language in (None, lang))
    return normalise(" ".join(next(texts, "").split()))


@dataclass(frozen=True)
class _Tiers:
    """The two tiers to read. With `by_word`, they are those of whole words, not of morphemes."""

    upper: _Tier
    lower: _Tier
    by_word: bool

    def read(self, word: _Word) -> _Reading:
        """Return a word's morphemes. A word that is not analysed is one, and punctuation none."""
        spelt = _first(word.items, "txt", self.upper[1]) or _first(word.items, "txt")
        if self.by_word:
            morphs = [word.items] if self._form(word.items) else []
        else:
            morphs = list(word.morphs)
        pairs = [paired(self._form(items) or GAP, self._gloss(items)) for items in morphs]
        if not pairs and spelt:
            pairs = [paired(spelt.replace(" ", "_"), "")]
        guesses = sum(
            guess
            for items in morphs
            for *tier, text, guess in items
            if text and tuple(tier) == self.lower
        )
        morphemes, glosses = tuple(pair[0] for pair in pairs), tuple(pair[1] for pair in pairs)
        return _Reading(morphemes, glosses, spelt, bool(morphs), guesses)

    def _form(self, items: _Items) -> str:
        """Return the form in the chosen tier, or else in another: an export may lack any."""
        form = _first(items, *self.upper)
        if form and self.upper[0] == "cf":
            # Entries of the lexicon that are spelt alike differ in their homograph number.
            number = _first(items, "hn").lstrip("0").translate(_SUBSCRIPTS)
            form = form.replace(unmarked(form), unmarked(form) + number, 1)
        return (form or _first(items, "txt") or _first(items, "cf")).replace(" ", "_")

    def _gloss(self, items: _Items) -> str:
        """Return the approved gloss. Leipzig's rule 4 joins its words with periods."""
        kind, language = self.lower
        approved = tuple(item for item in items if not item[3])
        # FLEx keeps apart what an irregular form adds to its stem's gloss, as in `go` and `.PST`.
        before, gloss, after = (
            _first(approved, kind + end, language) for end in ("Prepend", "", "Append")
        )
        return gloss and (before + gloss + after).replace(" ", ".")


def _choose_tiers(
    words: Counter[_Word], columns: Columns, name: str
) -> tuple[_Tiers, tuple[str, ...]]:
    """Return the commonest tiers of the wanted types, and notes that name them and the others."""
    upper, lower = str(columns.sentence or "txt"), str(columns.one_meaning() or "gls")
    of_words, of_morphs = Counter[_Tier](), Counter[_Tier]()
    for word, count in words.items():
        for counts, items in ((of_words, word.items), (of_morphs, chain(*word.morphs))):
            for kind, language, text, guess in items:
                if text.strip():
                    counts[kind, language] += 0 if guess and kind != "txt" else count
    # A text may be glossed by whole words alone.
    by_word = not of_morphs or bool(_named(lower, of_words) and not _named(lower, of_morphs))
    seen = of_words if by_word else of_morphs
    tiers, notes = [], ["only whole words are glossed"] if by_word and _named(lower, seen) else []
    for role, wanted, option, chosen in (
        ("morphemes", upper, "--sentence-column", columns.sentence),
        ("glosses", lower, "--meaning-column", columns.meanings),
    ):
        found = _named(wanted, seen)
        if chosen and not found:
            names = ", ".join(sorted(map(_name, seen))[:40])
            raise InputError(f"{name} has no tier {wanted!r}; give {option} one of {names}")
        tiers.append(found[0] if found else (wanted, "en" if role == "glosses" else ""))
        if found:
            others = [_name(tier) for tier in _named(found[0][0], seen) if tier != found[0]]
            rest = f", not in {', '.join(others[:8])}" if others else ""
            notes.append(f"{role} in {_name(found[0])}{rest}")
    return _Tiers(tiers[0], tiers[1], by_word), tuple(notes)


def _named(name: str, counts: Counter[_Tier]) -> list[_Tier]:
    """Return the tiers that a type names, with or without its language, the commonest first."""
    return [tier for tier, _ in counts.most_common() if name in (tier[0], _name(tier))]


def _name(tier: _Tier) -> str:
    return "-".join(filter(None, tier))


def _record(phrase: _Phrase, readings: Iterable[_Reading], tiers: _Tiers) -> Record | None:
    words = [word for word in readings if word.morphemes]
    if not words:
        return None
    morphemes, glosses, spelt, analysed, _ = zip(*words, strict=True)
    return Record(
        phrase.line,
        (_written(morphemes), _written(glosses)),
        morphemes,
        glosses,
        "morpheme",
        phrase.place,
        _first(phrase.items, "gls", tiers.lower[1]) or _first(phrase.items, "gls"),
        spelt=spelt if all(spelt) else (),
        analysed=analysed,
    )


def _written(tier: tuple[Tokens, ...]) -> str:
    words = ("-".join(token or GAP for token in word) for word in tier)
    return re.sub(r"-([-=])|(=)-", r"\1\2", " ".join(words))


def _filled(text: TextFile, tiers: _Tiers, guessed: Sequence[Record]) -> bytes:
    edits = Edits(text.raw)
    words = (word for *_, phrase in _phrases(text, edits) for word in phrase.findall("words/word"))
    read = ((word, reading) for word in words if (reading := tiers.read(_word(word))).morphemes)
    guesses = (word for r in guessed for word in zip(r.morphemes, r.glosses, strict=True))
    for (word, reading), (forms, glosses) in zip(read, guesses, strict=True):
        if any(glosses) and not reading.guesses and not _has_approved_gloss(word, tiers):
            _fill_word(edits, word, tiers, forms, glosses)
    lines = zip(text, edits.applied().decode().split("\n"), strict=False)
    changed = {number: new for number, (old, new) in enumerate(lines, 1) if new != old}
    return with_lines(text, changed, "xmlcharrefreplace")


def _has_approved_gloss(word: Element, tiers: _Tiers) -> bool:
    """FLEx approves an analysis as a whole, so a guess in it would cost the approved glosses."""
    found = _word(word)
    return any(
        paired("word", text.strip())[1] and not guess
        for kind, language, text, guess in chain(found.items, *found.morphs)
        if (kind, language) == tiers.lower or (kind == "gls" and not tiers.by_word)
    )


def _fill_word(edits: Edits, word: Element, tiers: _Tiers, forms: Tokens, glosses: Tokens) -> None:
    """Gloss a word. FLEx takes `morphemes` as approved unless that element says otherwise."""
    analyses, morphs = word.findall("morphemes"), word.findall("morphemes/*")
    # A text with no analyses gets them for the words that were cut, and else whole words' glosses.
    if tiers.by_word and (morphs or len(forms) == 1):
        morphs = [word]
    if not morphs:
        analysis = Element("morphemes", {_STATUS: _GUESS})
        for form, gloss in zip(forms, glosses, strict=True):
            morph = SubElement(analysis, "morph")
            SubElement(morph, "item", type="txt", lang=tiers.upper[1]).text = form
            morph.extend([_guess(tiers, gloss)] if gloss else [])
        if analyses:
            edits.replace(analyses[0], analysis)
        else:
            edits.append(word, [analysis])
        return
    if len(morphs) == 1:
        glosses = ("-".join(gloss or GAP for gloss in glosses),)
    if len(morphs) != len(glosses):
        return
    for analysis in [] if tiers.by_word else analyses:
        edits.set(analysis, _STATUS, _GUESS)
    for morph, gloss in zip(morphs, glosses, strict=True):
        old = [
            i for i in morph.findall("item") if (i.get("type"), i.get("lang", "")) == tiers.lower
        ]
        if gloss and old:
            edits.replace(old[0], _guess(tiers, gloss))
        elif gloss:
            edits.append(morph, [_guess(tiers, gloss)])


def _guess(tiers: _Tiers, gloss: str) -> Element:
    item = Element("item", {"type": tiers.lower[0], "lang": tiers.lower[1], _STATUS: _GUESS})
    item.text = gloss
    return item
