"""Writing guesses into the gaps of an interlinear file, and leaving all else as it was saved."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import (
    BOUNDARIES,
    Record,
    Tokens,
    in_spelling_of,
    is_affix,
    is_complex,
    parts,
)
from lexground.formats.interlinear import MORPHEME, Tiers, from_cells, respell_boundaries
from lexground.formats.pairing import GAP, is_punctuation, paired
from lexground.formats.text import TextFile
from lexground.runtime.errors import InputError
from lexground.runtime.files import PathLike, write_bytes

# A token that is nothing but boundaries, such as a dash, holds no morpheme.
_TOKEN = re.compile(r"(?<!\S)[-=]*+\S+")
_LINE = re.compile(r"(\ufeff?)([^\r\n]*)(\r\n|\r|\n|\Z)")


def write_glossed(
    path: PathLike, corpus: Corpus, gloss_of: Mapping[str, str] | Sequence[Record]
) -> None:
    """Write the interlinear file of a corpus again, with its missing glosses filled in.

    `gloss_of` gives each morpheme's gloss, or is the `glossed` records of a prediction. Glosses
    that the file has are kept. In marked lines and tables, a morpheme that gets none gets `***`.
    """
    if corpus.source is None or corpus.source.fill is None:
        raise InputError(f"{corpus.name} is not interlinear text, so it has no gloss tier to fill")
    if isinstance(gloss_of, Mapping):
        gloss_of = [_looked_up(r, gloss_of) for r in in_spelling_of(corpus.records, gloss_of)]
    if [r.line for r in gloss_of] != [r.line for r in corpus.records]:
        raise InputError(f"these records are not those of {corpus.name}; pass its own prediction's")
    write_bytes(path, corpus.source.fill(gloss_of))


def _looked_up(record: Record, gloss_of: Mapping[str, str]) -> Record:
    glosses = tuple(tuple(gloss_of.get(m, "") for m in word) for word in record.morphemes)
    return replace(record, glosses=glosses)


class Filler:
    """Hands out the guesses for one record, as its tiers are passed to `filled` in order.

    `record` is as it was read, and `guessed` has the same words. Unless `segmented`, each word is
    one morpheme. `cut` says whether some word has been given morphemes that the file lacks. With
    `apart`, its affixes are written apart if training's are.
    """

    def __init__(
        self, record: Record, guessed: Record, *, segmented: bool = True, apart: bool = False
    ) -> None:
        self._apart = apart
        self._segmented, self._lines_up, self.cut = segmented, record.unit != "line", False
        self._next: deque[tuple[Tokens, Tokens]] = deque()
        words = zip(record.morphemes, guessed.morphemes, guessed.glosses, strict=True)
        for old, forms, glosses in words:
            glosses = tuple(re.sub(r"[-=\s]+", ".", gloss) for gloss in glosses)
            if len(old) == 1 < len(forms) and not (segmented and is_complex(old[0])):
                self._next.append((forms, glosses))
            else:
                self._next += zip(zip(forms), zip(glosses), strict=True)

    def cell(self, morphemes: str, glosses: str) -> Tiers:
        """Return the same as `filled`, for a cell whose several words may be one gloss."""
        upper, lower = from_cells([(morphemes, glosses)], "morpheme")
        cut, filled = self.filled(upper, lower if glosses.strip() else "")
        return cut, glosses if filled == lower and glosses.strip() else filled

    def filled(self, morphemes: str, glosses: str) -> Tiers:
        """Return the morphemes with whole words cut, and the glosses with their gaps filled."""
        if not self._lines_up:
            return morphemes, glosses
        morphemes = respell_boundaries(morphemes)
        upper, lower = _TOKEN.findall(morphemes), _TOKEN.findall(glosses)
        # In a record that lines up, only punctuation can stand above nothing.
        bare = [0 < len(lower) < len(upper) and is_punctuation(token) for token in upper]
        below = iter(lower)
        words = [
            self._word(t, "" if b else next(below, "")) for t, b in zip(upper, bare, strict=True)
        ]
        cut = (form for form, _ in words)
        new = (gloss for (_, gloss), b in zip(words, bare, strict=True) if not b)
        return (
            _TOKEN.sub(lambda _: next(cut), morphemes),
            _TOKEN.sub(lambda old: next(new, old[0]), glosses if lower else morphemes.strip()),
        )

    def _word(self, upper: str, lower: str) -> Tiers:
        forms = MORPHEME.findall(upper) if self._segmented else [upper]
        old = MORPHEME.findall(lower) if self._segmented else [lower]
        missing = [not paired(upper, gloss)[1] for gloss in old]
        if self._next and len(self._next[0][0]) > 1:
            cut, glosses = self._next.popleft()
            if not all(missing):
                return upper, lower
            self.cut = True
            return _joined(cut, cut, self._apart), _joined(cut, glosses, self._apart)
        new = list(map(self._gloss, forms))
        if not self._segmented:
            return upper, (all(missing) and new[0]) or lower or GAP
        if all(missing) and (any(new) or not lower):
            guesses = iter(new)
            return upper, MORPHEME.sub(lambda _: next(guesses) or GAP, upper)
        if len(old) != len(forms):
            return upper, lower
        gaps = (gloss if gap else "" for gloss, gap in zip(new, missing, strict=True))
        return upper, MORPHEME.sub(lambda written: next(gaps) or written[0], lower)

    def _gloss(self, form: str) -> str:
        """Take the guess for a morpheme, which may hold reduplication and infixes."""
        if not self._next:
            return ""
        if len(parts(form)) == 1 or not self._segmented or is_complex(self._next[0][0][0]):
            return self._next.popleft()[1][0]
        pieces = [[self._gloss(part) for part in parts(piece)] for piece in form.split("~")]
        if not any(map(any, pieces)):
            return ""
        return "~".join(
            "".join(f"<{infix or GAP}>" for infix in infixes) + (host or GAP)
            for host, *infixes in pieces
        )


def _joined(forms: Tokens, tokens: Tokens, apart: bool) -> str:
    """Return a word's morphemes, or their glosses, joined unless they are to be marked `apart`."""
    if not (apart and any(map(is_affix, forms))):
        return "-".join(token.strip(BOUNDARIES) or GAP for token in tokens)
    return " ".join(
        form.replace(form.strip(BOUNDARIES), token.strip(BOUNDARIES) or GAP, 1)
        for form, token in zip(forms, tokens, strict=True)
    )


def with_lines(text: TextFile, changed: Mapping[int, str | None], errors: str = "strict") -> bytes:
    """Return a file as it was saved, but for some numbered lines. Each may be several, or none."""
    lines = _LINE.findall(text.content.decode(text.encoding))
    usual = lines[0][2] or "\n"
    for number, new in changed.items():
        mark, _, end = lines[number - 1]
        lines[number - 1] = (
            (mark, "", "") if new is None else (mark, new.replace("\n", end or usual), end)
        )
    try:
        return "".join(map("".join, lines)).encode(text.encoding, errors)
    except UnicodeEncodeError as error:
        letters = error.object[error.start : error.end]
        raise InputError(
            f"a guess has {letters!r}, which {text.name} cannot hold in {text.encoding}; "
            "save it as UTF-8 first"
        ) from error
