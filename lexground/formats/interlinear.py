"""Lining up a tier of morphemes with a tier of glosses."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import NamedTuple

from lexground.formal.corpus import Corpus, Fill, Source
from lexground.formal.interlinear import (
    BOUNDARIES,
    UNITS,
    Record,
    Tokens,
    Unit,
    is_complex,
    parts,
    with_sides,
)
from lexground.formal.sequences import normalise
from lexground.formats.doubts import marked_twins
from lexground.formats.pairing import GAP, LONE_PUNCTUATION, is_punctuation, paired
from lexground.formats.text import TextFile, counted
from lexground.runtime.errors import InputError

# Some of the morpheme tier, and what stands below it.
Tiers = tuple[str, str]

MORPHEME = re.compile(r"[^-=\s]+")
_SIDED = re.compile(r"(?:(?<!\S)[-=])?[^-=\s]+(?:[-=](?!\S))?")
# These start with the boundary, which lets a search skip from one to the next.
_JOINED = re.compile(r"[-=](?<=[^-=\s].)[-=]*+\S")
_APART = re.compile(r"[-=](?:(?<!\S.)[^-=\s]|(?<=[^-=\s].)(?!\S))")
_LONE_MARKS = frozenset(BOUNDARIES)
_LONE = re.compile(r" ([-=]) ")
# The brackets of `vel(-du)` and `(a-)ku` are around a morpheme, not its boundary.
_BRACKETED_BOUNDARY = re.compile(r"([\[({])([-=])|([-=])([\])}])")


@dataclass(frozen=True)
class GlossedFile:
    """What a reader found in a file. `fill` returns the file with its gaps filled."""

    format: str
    records: Sequence[Record]
    notes: tuple[str, ...]
    fill: Fill
    caveats: tuple[str, ...] = ()


class TierStretch(NamedTuple):
    """As much of a record as stands on one line of each tier, with spaces between its tokens.

    `lines` are those two lines, and `text` is the running text above them. Unless `analysed`, that
    text stands in for the morphemes. Unless `segmented`, no word is to be split.
    """

    morphemes: str
    glosses: str
    lines: tuple[int, int]
    text: str = ""
    analysed: bool = True
    segmented: bool = True


def tab_cells(morphemes: str, glosses: str) -> list[Tiers] | None:
    """Return the cells of two tiers that tabs divide alike, or None if tabs do not."""
    upper, lower = morphemes.rstrip().split("\t"), glosses.split("\t")
    while lower[len(upper) :] and not lower[-1].strip():
        lower.pop()
    if len(upper) == 1 or len(upper) != len(lower):
        return None
    return list(zip(upper, lower, strict=True))


def tabs_overruled(rows: Iterable[tuple[int, str, str]], name: str) -> tuple[str, ...]:
    """Say where tiers were paired in order against their tabs. `rows` has each line and its tiers.

    Below three cells, `stone<TAB>fall down` may have lost a tab, or may leave the last unglossed.
    """
    lines = []
    for line, *tiers in rows:
        if all("\t" in tier.strip() for tier in tiers) and tab_cells(*tiers) is None:
            upper, lower = ([len(c.split()) for c in t.split("\t") if c.strip()] for t in tiers)
            if upper != lower and sum(upper) == sum(lower):
                lines.append(line)
    if not lines:
        return ()
    where = f"{len(lines):,} lines, such as line {lines[0]}" if lines[1:] else f"line {lines[0]}"
    return (f"In {name}, glosses are paired in order and against the tabs on {where}.",)


def from_cells(cells: Iterable[Tiers], unit: Unit) -> Tiers:
    """Return two tiers with as many tokens, from cells that a file's layout aligns.

    A blank is a gap. Leipzig's rule 4 joins the words of one gloss, unless whole lines are read.

    >>> from_cells([("ne", ""), ("vel", "fall down"), ("New York", "NYC")], "morpheme")
    ('ne vel New_York', '*** fall.down NYC')
    """
    above, below = list[str](), list[str]()
    for morphemes, glosses in cells:
        upper, lower = morphemes.split(), glosses.split()
        if not lower:
            lower = [token if token in BOUNDARIES else GAP for token in upper]
        elif len(upper) != len(lower):
            joiners = ("-", "-") if unit == "line" else ("_", ".")
            upper, lower = ([token] for token in map(_as_one, (upper or [GAP], lower), joiners))
        above += upper
        below += lower
    return " ".join(above), " ".join(below)


def _as_one(tokens: list[str], joiner: str) -> str:
    return re.sub(" ?([-=]) ?", r"\1", " ".join(tokens)).replace(" ", joiner)


@dataclass(frozen=True)
class Aligner:
    """How the tiers of one file are split into words and morphemes.

    With `sides`, the file writes affixes apart, so that `a-` and `-a` are two morphemes, and
    `vocabulary` holds what it writes so. With `dashes`, a hyphen that stands alone is no boundary.
    With `bare_punctuation`, the file seldom writes anything below punctuation. With
    `literal`, words are split at `-` and `=` alone.
    """

    sides: bool = False
    dashes: bool = True
    bare_punctuation: bool = False
    literal: bool = False
    vocabulary: frozenset[str] = field(default=frozenset(), repr=False)
    _words: dict[Tiers, tuple[Tokens, Tokens]] = field(default_factory=dict, repr=False)
    _trimmed: set[str] = field(default_factory=set, repr=False)

    @classmethod
    def of(cls, stretches: Sequence[TierStretch], unit: Unit) -> "Aligner":
        """Follow the file's way with affixes and punctuation, unless whole lines are read."""
        if unit == "line":
            return cls(literal=True)
        upper = respell_boundaries("\n".join(stretch.morphemes for stretch in stretches))
        lower = "\n".join(stretch.glosses for stretch in stretches)
        above, below = (len(LONE_PUNCTUATION.findall(tier)) for tier in (upper, lower))
        apart, joined, lone = (len(way.findall(upper)) for way in (_APART, _JOINED, _LONE))
        sides = apart > joined
        tokens = set(upper.split()) if sides and joined + lone else set()
        vocabulary = frozenset(paired(token, "")[0] for token in tokens)
        return cls(sides, joined > apart + lone, 2 * below < above, vocabulary=vocabulary)

    def record(
        self, line: int, stretches: Sequence[TierStretch], place: str = "", translation: str = ""
    ) -> Record | None:
        """Return the record with these tiers, which may be wrapped; None if it has no morpheme."""
        morphemes, glosses = list[Tokens](), list[Tokens]()
        origins: list[TierStretch] = []
        unit: Unit = "morpheme"
        for stretch in stretches:
            upper, lower, aligned = self._split(stretch)
            if not aligned:
                unit = "line"
            elif upper and morphemes and glosses and _bound(morphemes[-1][-1], upper[0][0]):
                morphemes[-1] += upper.pop(0)
                glosses[-1] += lower.pop(0)
            morphemes += upper
            glosses += lower
            origins += [stretch] * len(upper)
        if not morphemes:
            return None
        if unit != "line" and list(map(len, morphemes)) != list(map(len, glosses)):
            unit = "word"
        above = " ".join(" ".join(stretch.morphemes for stretch in stretches).split())
        below = " ".join(" ".join(stretch.glosses for stretch in stretches).split())
        spelt = normalise(" ".join(stretch.text for stretch in stretches)).split()
        return Record(
            line,
            (above, below),
            tuple(morphemes),
            tuple(glosses),
            unit,
            place,
            translation,
            lines=tuple([origin.lines for origin in origins]),
            spelt=tuple(spelt) if len(spelt) == len(morphemes) else (),
            analysed=tuple([origin.analysed for origin in origins]),
        )

    def notes(self) -> tuple[str, ...]:
        """Say what was taken off the words that have been read."""
        fate = f"read without punctuation or brackets, such as {min(self._trimmed, default='')}"
        return counted(len(self._trimmed), "distinct word", fate)

    def _split(self, stretch: TierStretch) -> tuple[list[Tokens], list[Tokens], bool]:
        """Return the morphemes and the glosses word by word, and whether the words line up."""
        upper, lower = self._in_words(
            respell_boundaries(stretch.morphemes), respell_boundaries(stretch.glosses)
        )
        if len(upper) != len(lower):
            morphemes = [self._word(word, "")[0] for word in upper]
            # With no partner, a gloss is read as if it stood below a copy of itself.
            glosses = [tuple(paired(g, g)[1] for g in MORPHEME.findall(word)) for word in lower]
            return morphemes, glosses, False
        if stretch.segmented:
            known = self._words
            words = [known.get(w) or self._aligned(*w) for w in zip(upper, lower, strict=True)]
        else:
            words = list(map(_whole, upper, lower))
        return [word[0] for word in words], [word[1] for word in words], True

    def _in_words(self, morphemes: str, glosses: str) -> tuple[list[str], list[str]]:
        """Return each tier's words. A word has spaces in it where affixes are written apart."""
        upper, lower = morphemes.split(), glosses.split()
        if not self.dashes and _LONE.search(morphemes):
            lower = _spread(lower, upper, BOUNDARIES.__contains__, "-")
            upper, lower = (_LONE.sub(r"\1", " ".join(tier)).split() for tier in (upper, lower))
        if len(upper) == len(lower) and not _LONE_MARKS.isdisjoint(lower):
            # A bare hyphen below an affix is what is left of a gloss that is missing.
            pairs = zip(upper, lower, strict=True)
            lower = [GAP if g in _LONE_MARKS and m.strip(BOUNDARIES) else g for m, g in pairs]
        upper = [token for token in upper if token.strip(BOUNDARIES)]
        lower = [token for token in lower if token.strip(BOUNDARIES)] or [GAP] * len(upper)
        if self.bare_punctuation:
            lower = _spread(lower, upper, is_punctuation, GAP)
        if len(lower) - len(upper) == lower.count(".") + lower.count(","):
            lower = [token for token in lower if token not in (".", ",")]
        if len(upper) != len(lower):
            return _joined(upper, upper), _joined(lower, lower)
        return (_joined(upper, upper), _joined(lower, upper)) if self.sides else (upper, lower)

    def _aligned(self, upper: str, lower: str) -> tuple[Tokens, Tokens]:
        morphemes, glosses = self._word(upper, lower)
        if not self.literal and len(morphemes) == len(glosses) and is_complex(upper):
            pairs = chain.from_iterable(map(_subdivided, morphemes, glosses))
            morphemes, glosses = zip(*pairs, strict=True)
        self._words[upper, lower] = morphemes, glosses
        return morphemes, glosses

    def _word(self, upper: str, lower: str) -> tuple[Tokens, Tokens]:
        """Split a word and its glosses at `-` and `=`."""
        if lower.startswith(GAP) and lower.lstrip("*") == upper.lstrip("*"):
            # Toolbox repeats the whole word on which it failed, hyphens and all.
            lower = GAP
        morphemes, glosses = (_SIDED if self.sides else MORPHEME).findall(upper), lower.split()
        # Where each morpheme has a token of its own, `well-known` below it is one gloss.
        apart = self.sides and len(morphemes) == len(upper.split())
        if not apart or len(glosses) != len(morphemes):
            glosses = MORPHEME.findall(lower)
        if len(glosses) < len(morphemes):
            # In `stone-` below `toka-mi`, the hyphen shows which gloss is missing.
            slots = [re.split("[-=]", tier.replace(" ", "")) for tier in (upper, lower)]
            if len(slots[0]) == len(slots[1]):
                glosses = [gloss or GAP for form, gloss in zip(*slots, strict=True) if form]
        if len(morphemes) == len(glosses):
            pairs = [
                paired(*pair, literal=self.literal) for pair in zip(morphemes, glosses, strict=True)
            ]
            above, below = zip(*pairs, strict=True)
        else:
            above = tuple(paired(morpheme, lower)[0] for morpheme in morphemes)
            below = tuple(paired(upper, gloss, literal=self.literal)[1] for gloss in glosses)
        if above != tuple(morphemes):
            self._trimmed.add(upper)
        if self.sides and not apart:
            above = with_sides(above, self.vocabulary)
        return above, below if any(below) else ("",) * len(above)


def respell_boundaries(tier: str) -> str:
    """Return a tier with one spelling for each boundary. Word processors have other hyphens."""
    if not tier.isascii():
        tier = normalise(tier).replace("\u2010", "-").replace("\u2011", "-")
    if "(" in tier or "[" in tier or "{" in tier:
        return _BRACKETED_BOUNDARY.sub(r"\2\1\4\3", tier)
    return tier


def _spread(
    lower: list[str], upper: list[str], is_silent: Callable[[str], bool], filler: str
) -> list[str]:
    """Return the glosses with a filler below each silent token, if that lines the tiers up."""
    if len(upper) <= len(lower) or sum(map(is_silent, upper)) != len(upper) - len(lower):
        return lower
    rest = iter(lower)
    return [filler if is_silent(token) else next(rest) for token in upper]


def _bound(before: str, after: str) -> bool:
    return after[0] in BOUNDARIES or before[-1] in BOUNDARIES


def _joined(tokens: list[str], marked: list[str]) -> list[str]:
    """Join the tokens into words, where the `marked` tokens in the same places are affixes."""
    sizes: list[int] = []
    for before, token in zip([" ", *marked], marked, strict=False):
        if sizes and _bound(before, token):
            sizes[-1] += 1
        else:
            sizes.append(1)
    rest = iter(tokens)
    return [" ".join(islice(rest, size)) for size in sizes]


def _whole(upper: str, lower: str) -> tuple[Tokens, Tokens]:
    """Return a word as one morpheme with one gloss, which a gap in any part leaves missing."""
    morpheme, gloss = paired(upper.replace(" ", ""), lower.replace(" ", ""))
    complete = all(paired(upper, part)[1] for part in MORPHEME.findall(lower))
    return (morpheme,), (gloss if complete else "",)


def _subdivided(morpheme: str, gloss: str) -> Iterable[tuple[str, str]]:
    """Split a morpheme at `~` and around infixes, if its gloss has the same marks."""
    upper, lower = parts(morpheme), parts(gloss)
    if 1 < len(upper) == len(lower) and morpheme.count("~") == gloss.count("~"):
        return map(paired, upper, lower)
    return [(morpheme, gloss)]


def record(line: int, morphemes: str, glosses: str) -> Record:
    """Return the record with these two tiers.

    >>> list(record(1, "toka-mi vel", "stone-PL fall").pairs())
    [('toka', 'stone'), ('mi', 'PL'), ('vel', 'fall')]
    """
    stretches = [TierStretch(morphemes, glosses, (line, line))]
    found = Aligner.of(stretches, "morpheme").record(line, stretches)
    if found is None:
        raise InputError(f"line {line}: the record has no morpheme; write one")
    return found


def present(records: Sequence[Record | None]) -> tuple[list[Record], tuple[str, ...]]:
    """Return the records that have morphemes, and a note on the others."""
    found = list(filter(None, records))
    return found, counted(len(records) - len(found), "record", "without morphemes left out")


def glossed_corpus(glossed: GlossedFile, text: TextFile, unit: Unit) -> Corpus:
    """Return the corpus of a file's records, with notes on all that was left out or kept whole."""
    records = glossed.records
    if not records:
        raise InputError(
            f"{text.name} has no record with morphemes; add one, "
            "or name another tier with --sentence-column"
        )
    corpus = Corpus.from_records(records, unit)
    used = set(corpus.record_of.tolist())
    notes = glossed.notes
    if corpus.aligned:
        notes += (f"read {unit} by {unit}, as the tiers align them (--unit line forgets this)",)
    if corpus.has_meanings:
        units = Counter(records[index].unit for index in used)
        for larger in UNITS[UNITS.index(unit) + 1 :]:
            how = "word by word" if larger == "word" else "whole"
            notes += counted(units[larger], "record", f"read {how}, for want of alignment")
        written = sum(sum(map(len, records[index].morphemes)) for index in used)
        notes += counted(len(records) - len(used), "unglossed record", "left out")
        notes += counted(written - len(corpus.sentences.codes), "unglossed morpheme", "left out")
    source = Source(
        text.name,
        glossed.format,
        text.sha256,
        text,
        notes,
        verbatim=False,
        fill=glossed.fill,
        caveats=(*glossed.caveats, *marked_twins(corpus, text.name)),
    )
    return replace(corpus, source=source)
