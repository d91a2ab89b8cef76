"""Interlinear text: a tier of morphemes above a tier of glosses, as in the Leipzig Glossing Rules.

The paper's learner hears a sentence and its meaning, with nothing to say which morpheme gives
which sememe. A linguist's tiers do say so. Where they line up, each morpheme with its gloss is
therefore a datum of its own.
"""

import re
from collections.abc import Callable, Collection, Container, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, chain, compress, starmap
from typing import Literal, get_args

Unit = Literal["morpheme", "word", "line"]
UNITS: tuple[Unit, ...] = get_args(Unit)

Tokens = tuple[str, ...]

BOUNDARIES = "-="
# Some spellings use these as letters, for a glottal stop, a click or length.
LETTERS_OR_PUNCTUATION = "?!:"

_INFIX = re.compile(r"[<‹⟨\u3008]([^<>‹›⟨⟩\u3008\u3009]+)[>›⟩\u3009]")


@dataclass(frozen=True, slots=True)
class Record:
    """One glossed sentence of a file. `line` is the line of its morphemes.

    `text` is the two tiers as written. `morphemes` and `glosses` are the tiers word by word, with
    "" for a gloss that is missing. `unit` is the smallest at which they line up: `word` if some
    word has more glosses than morphemes or fewer, and `line` if not even the words match.

    `place` is how the file's owner finds the record, such as `\\ref a.3`. The last three fields
    have an item for each word, or are empty where the file does not say. `lines` are the lines of
    its morphemes and of its glosses, `spelt` is the word in the running text, and `analysed` is
    false if that text stands in for its morphemes.
    """

    line: int
    text: tuple[str, str]
    morphemes: tuple[Tokens, ...]
    glosses: tuple[Tokens, ...]
    unit: Unit
    place: str = ""
    translation: str = ""
    lines: tuple[tuple[int, int], ...] = ()
    spelt: Tokens = ()
    analysed: tuple[bool, ...] = ()

    @property
    def sentence(self) -> Tokens:
        return tuple(chain.from_iterable(self.morphemes))

    @property
    def meaning(self) -> Tokens:
        return tuple(filter(None, chain.from_iterable(self.glosses)))

    @property
    def glossed(self) -> bool:
        """Whether no gloss is missing."""
        return all(map(all, self.glosses))

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Yield each glossed morpheme with its gloss, from the words that line up."""
        for morphemes, glosses in self._words():
            if len(morphemes) == len(glosses):
                yield from compress(zip(morphemes, glosses, strict=True), glosses)

    def pieces(self, unit: Unit) -> tuple[Iterable[Tokens], Iterable[Tokens]]:
        """Return each tier's glossed material in pieces of this unit, or of the record's own."""
        if self.glossed and "line" in (unit, self.unit):
            return [self.sentence], [self.meaning]
        if unit == self.unit == "morpheme":
            morphemes, glosses = map(chain.from_iterable, (self.morphemes, self.glosses))
            kept = list(glosses)
            return zip(compress(morphemes, kept)), zip(filter(None, kept))
        words = [word for word in starmap(_glossed_part, self._words()) if word[0]]
        upper, lower = [word[0] for word in words], [word[1] for word in words]
        if unit == "line" and words:
            return [tuple(chain(*upper))], [tuple(chain(*lower))]
        return upper, lower

    def respelt(self, spelling: Callable[[Tokens], Iterable[str]]) -> "Record":
        """Return the record with the morphemes of each word spelt in another way."""
        return replace(self, morphemes=tuple(tuple(spelling(word)) for word in self.morphemes))

    def subdivided(self, vocabulary: Container[str]) -> "Record":
        """Return the record with its unglossed, unknown morphemes read as the vocabulary suggests.

        They lose a final `?`, `!` or `:` if they are known without it, and are split at `~` and
        around infixes.
        """
        if self.glossed or self.unit != "morpheme":
            return self

        def read(morpheme: str) -> list[str]:
            bare = morpheme.rstrip(LETTERS_OR_PUNCTUATION)
            return [bare] if bare in vocabulary else parts(morpheme)

        words = [
            [
                (part, gloss)
                for morpheme, gloss in zip(*word, strict=True)
                for part in ([morpheme] if gloss or morpheme in vocabulary else read(morpheme))
            ]
            for word in self._words()
        ]
        morphemes, glosses = zip(*(zip(*word, strict=True) for word in words), strict=True)
        return replace(self, morphemes=morphemes, glosses=glosses)

    def _words(self) -> Iterator[tuple[Tokens, Tokens]]:
        return iter(()) if self.unit == "line" else zip(self.morphemes, self.glosses, strict=True)


def _glossed_part(morphemes: Tokens, glosses: Tokens) -> tuple[Tokens, Tokens]:
    """Return a word without its unglossed morphemes; nothing if it is unclear which those are."""
    if all(glosses):
        return morphemes, glosses
    if len(morphemes) != len(glosses):
        return (), ()
    return tuple(compress(morphemes, glosses)), tuple(filter(None, glosses))


def is_complex(token: str) -> bool:
    """Say whether a token has the mark of reduplication or an infix."""
    return "~" in token or bool(_INFIX.search(token))


def parts(token: str) -> list[str]:
    """Split a morpheme or a gloss at each `~`. An infix comes after its host, wherever it stood.

    >>> parts("ko~t<um>alo"), parts("PL~<ACT>jump")
    (['ko', 'talo', 'um'], ['PL', 'jump', 'ACT'])
    """
    found = [
        p for piece in token.split("~") for p in (_INFIX.sub("", piece), *_INFIX.findall(piece))
    ]
    return found if all(found) else [token]


def is_affix(morpheme: str) -> bool:
    """Say whether a morpheme is spelt with the mark of its side, as `-du` and `a=` are."""
    return "" != morpheme.strip(BOUNDARIES) != morpheme


def unmarked(morpheme: str) -> str:
    """Return a morpheme without the marks of an affix."""
    return morpheme.strip(BOUNDARIES) or morpheme


def with_sides(word: Tokens, vocabulary: Container[str]) -> Tokens:
    """Spell the morphemes of `vel-du` as a vocabulary does that tells `-du` from `du` and `du-`.

    The stem is where it makes the most morphemes known. If that leaves a known affix in doubt, it
    gets both marks, so that it is taken for none of the others.

    >>> with_sides(("vel", "du"), {"vel", "du", "-du"}), with_sides(("vel", "du"), {"du", "-du"})
    (('vel', '-du'), ('vel', '-du-'))
    """

    def spelt(morpheme: str, pattern: str) -> str:
        spellings = (
            [morpheme] if is_affix(morpheme) else [pattern.format(morpheme, b) for b in "-="]
        )
        return next((each for each in spellings if each in vocabulary), spellings[0])

    prefixes, suffixes = ([spelt(m, pattern) for m in word] for pattern in ("{0}{1}", "{1}{0}"))
    before, after = (
        list(accumulate((affix in vocabulary for affix in affixes), initial=0))
        for affixes in (prefixes, suffixes)
    )
    known = [before[i] + (m in vocabulary) + after[-1] - after[i + 1] for i, m in enumerate(word)]
    most = max(known)
    first, last = known.index(most), len(word) - 1 - known[::-1].index(most)
    middle = []
    for i in range(first, last + 1):
        rivals = [prefixes[i]] if i < last else []
        rivals += [suffixes[i]] if i > first else []
        doubtful = not is_affix(word[i]) and any(rival in vocabulary for rival in rivals)
        middle.append(f"-{word[i]}-" if doubtful else word[i])
    return (*prefixes[:first], *middle, *suffixes[last + 1 :])


def in_spelling_of(records: Collection[Record], vocabulary: Collection[str]) -> tuple[Record, ...]:
    """Return the records of one file with their morphemes spelt as those of another are."""
    records = [record.subdivided(vocabulary) for record in records]
    marked = any(is_affix(morpheme) for record in records for morpheme in record.sentence)
    if not vocabulary or marked == any(map(is_affix, vocabulary)):
        return tuple(records)
    if marked:
        return tuple(record.respelt(lambda word: map(unmarked, word)) for record in records)
    return tuple(record.respelt(lambda word: with_sides(word, vocabulary)) for record in records)
