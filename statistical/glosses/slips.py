"""Each morpheme's commonest gloss, and the likely slips of an interlinear text."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.interlinear import Tokens
from lexground.formal.lexicon import Entry, Lexicon
from lexground.formal.multiset import Multiset
from lexground.runtime.arrays import Floats, Ints, Mask
from lexground.statistical.glosses.concordance import Concordance, Unaligned
from lexground.statistical.glosses.odds import Odds

Kind = Literal[
    "dropped gloss",
    "extra gloss",
    "word boundary",
    "against the known lexicon",
    "mistyped form",
    "mistyped gloss",
    "wrong gloss",
    "swapped glosses",
]

# The least suspicion that is listed. More is asked where no other gloss can be suggested, and more
# again of a pair seen twice, which is usually a sense.
_LISTED, _LISTED_WITHOUT_GUESS, _LISTED_TWICE = 0.005, 0.1, 0.5
# Only tiers that do not line up are certain, and so they come first.
_NEARLY_CERTAIN = 0.9999


@dataclass(frozen=True, slots=True)
class Slip:
    """Some `morphemes` and their `glosses` as written, with a guess at what went wrong.

    `guess` is what was probably meant: the form if that is mistyped, and otherwise the glosses.
    It is None if the text offers nothing. `suspicion` estimates the chance that this is a slip.
    """

    line: int
    kind: Kind
    morphemes: tuple[str, ...]
    glosses: tuple[str, ...]
    guess: tuple[str, ...] | None
    suspicion: float

    @property
    def morpheme(self) -> str:
        """The morpheme that this slip is listed under."""
        meant = self.guess if self.kind == "mistyped form" else None
        return "".join((meant or self.morphemes)[:1])


class Proofread(NamedTuple):
    """The commonest glosses, from which `cost` tokens differ. Others do as well for the `tied`.

    The `slips` come likeliest first.
    """

    lexicon: dict[str, Multiset]
    cost: int
    tied: list[str]
    slips: list[Slip]


def proofread(corpus: Corpus, text: Concordance, known: Lexicon) -> Proofread:
    """Give each morpheme the commonest gloss that `known` allows, and list the likely slips.

    A morpheme that lines up nowhere gets its likeliest gloss as a tie, or else no entry.
    """
    lexicon, cost, tied, slips = _aligned(corpus, text, known) if len(text) else ({}, 0, [], [])
    for w in corpus.morphemes:
        if w in known and w not in lexicon and known[w].fixed:
            lexicon[w] = known[w].necessary.without(corpus.ignored)
    attested = _Attested(text, lexicon)
    for part in text.unaligned:
        slip, paired = attested.realign(part, corpus.records[part.record].line)
        slips.append(slip)
        for w, gloss in paired:
            if w not in lexicon and w not in known:
                lexicon[w] = Multiset([gloss]).without(corpus.ignored)
                tied.append(w)
    return Proofread(lexicon, cost, tied, sorted(slips, key=lambda s: (-s.suspicion, s.line)))


def _aligned(corpus: Corpus, text: Concordance, known: Lexicon) -> Proofread:
    forms, glosses = text.morphemes, text.glosses
    entry = {w: known[w] for w in forms.symbols if w in known}
    barred = np.zeros(len(text.count), dtype=bool)
    if entry:
        silent = {*known.uncovered, *corpus.ignored}
        pairs = zip(forms.of_pair.tolist(), glosses.of_pair.tolist(), strict=True)
        barred[:] = [
            not _allows(entry.get(forms.symbols[w]), text.meanings[g], silent) for w, g in pairs
        ]
    judge = _Judge(text, [record.line for record in corpus.records], barred)
    usual = judge.usual
    meanings = map(text.meanings.__getitem__, glosses.of_pair[usual].tolist())
    lexicon = dict(zip(forms.symbols, meanings, strict=True))
    for w in np.flatnonzero(barred[usual]).tolist():
        lexicon[forms.symbols[w]] = entry[forms.symbols[w]].necessary.without(corpus.ignored)
    rivals = np.bincount(forms.of_pair, (text.count == text.count[usual][forms.of_pair]) & ~barred)
    return Proofread(
        lexicon,
        len(text) - int(text.count[usual] @ ~barred[usual]),
        [forms.symbols[w] for w in np.flatnonzero(rivals > 1).tolist()],
        [slip for slip in (*judge.against(lexicon), *judge.likely()) if all(slip.glosses)],
    )


def _allows(entry: Entry | None, meaning: Multiset, silent: set[str]) -> bool:
    return not entry or entry.necessary.without(silent) <= meaning.without(silent) <= entry.possible


class _Judge:
    """Names the likeliest kind of slip for each token of a rare pair."""

    def __init__(self, text: Concordance, lines: list[int], barred: Mask) -> None:
        self._text, self._lines, self._barred = text, lines, barred
        odds, forms, glosses = Odds(text), text.morphemes, text.glosses
        self._suspects = odds.suspects
        form, gloss = odds.mistyped(forms, glosses), odds.mistyped(glosses, forms)
        self._meant = form.meant, gloss.meant
        self._odds: Floats = np.array(
            [form.odds, gloss.odds, odds.wrong_gloss(), odds.swapped(1), odds.swapped(-1)]
        )
        # Of two glosses that are equally common, the less suspect is taken as the usual one.
        doubt = np.bincount(text.pair[odds.suspects], self._odds[1:].sum(axis=0), len(text.count))
        self.usual: Ints = text.commonest(forms, barred, doubt.astype(float))

    def against(self, lexicon: Mapping[str, Multiset]) -> Iterator[Slip]:
        """Yield the tokens whose glosses the known lexicon rules out."""
        forms = self._text.morphemes
        for token in np.flatnonzero(self._barred[self._text.pair]).tolist():
            guess = tuple(lexicon[forms.symbols[forms.code[token]]].elements())
            yield self._slip(token, 1, "against the known lexicon", guess or None, _NEARLY_CERTAIN)

    def likely(self) -> Iterator[Slip]:
        text, at, odds = self._text, self._suspects, self._odds.copy()
        forms, glosses = text.morphemes, text.glosses
        # A gloss is not in doubt if it is the usual one of a morpheme that occurs elsewhere.
        usual = self.usual[forms.code]
        alone = (np.bincount(forms.code) == 1)[forms.code]
        doubted = (usual != text.pair) | alone
        odds[1:3] *= doubted[at]
        odds[3:] *= [doubted[at] | doubted[(at + step) % len(text)] for step in (1, -1)]
        suspicion = 1 - 1 / (1 + odds.sum(axis=0))
        least = np.where(alone[at] & (odds.argmax(axis=0) == 2), _LISTED_WITHOUT_GUESS, _LISTED)
        least[text.count[text.pair[at]] > 1] = _LISTED_TWICE
        listed = np.flatnonzero((suspicion >= least) & ~self._barred[text.pair[at]])
        swaps = set()
        for i in listed[np.argsort(-suspicion[listed], kind="stable")].tolist():
            token, best = int(at[i]), int(odds[:, i].argmax())
            chance = min(round(float(suspicion[i]), 4), _NEARLY_CERTAIN)
            if best == 0:
                meant = forms.symbols[self._meant[0][i]]
                yield self._slip(token, 1, "mistyped form", (meant,), chance)
            elif best == 1:
                meant = glosses.symbols[self._meant[1][i]]
                yield self._slip(token, 1, "mistyped gloss", (meant,), chance)
            elif best == 2:
                meant = glosses.symbols[glosses.of_pair[usual[token]]]
                guess = (meant,) if meant and usual[token] != text.pair[token] else None
                yield self._slip(token, 1, "wrong gloss", guess, chance)
            elif (first := token - (best == 4)) not in swaps:
                swaps.add(first)
                pair = tuple(glosses.symbols[glosses.code[t]] for t in (first + 1, first))
                yield self._slip(first, 2, "swapped glosses", pair, chance)

    def _slip(self, first: int, size: int, kind: Kind, guess: Tokens | None, chance: float) -> Slip:
        morphemes, glosses = (
            tuple(tier.symbols[code] for code in tier.code[first : first + size].tolist())
            for tier in (self._text.morphemes, self._text.glosses)
        )
        return Slip(self._lines[self._text.record[first]], kind, morphemes, glosses, guess, chance)


class _Attested:
    """The pairs that line up somewhere, as a guide to where other tiers part."""

    def __init__(self, text: Concordance, usual: Mapping[str, Multiset]) -> None:
        self.usual = dict(usual)
        names = (
            map(t.symbols.__getitem__, t.of_pair.tolist()) for t in (text.morphemes, text.glosses)
        )
        self._support: dict[tuple[str, ...], float] = dict(
            zip(zip(*names, strict=True), np.log1p(text.count).tolist(), strict=True)
        )

    def realign(self, part: Unaligned, line: int) -> tuple[Slip, list[tuple[str, str]]]:
        """Put one gap where it leaves the best attested pairs. Return the slip, and the pairs."""
        _, morphemes, glosses = part
        gap = len(morphemes) - len(glosses)
        before = list(zip(morphemes, glosses, strict=False))
        after = list(zip(morphemes[max(gap, 0) :], glosses[max(-gap, 0) :], strict=True))
        gains = accumulate(map(self._gain, before, after), initial=0.0)
        cut = max(enumerate(gains), key=lambda place: (place[1], place[0]))[0]
        paired = [(w, gloss) for w, gloss in before[:cut] + after[cut:] if gloss]
        if gap > 0:
            bare = morphemes[cut : cut + gap]
            known = all(w in self.usual for w in bare)
            guess = tuple(gloss for w in bare for gloss in self.usual[w]) if known else None
            return Slip(line, "dropped gloss", bare, (), guess, 1.0), paired
        if gap < 0:
            beside = morphemes[max(cut - 1, 0) :][:1]
            kept = (before[cut - 1][1],) if cut else glosses[-gap:][:1]
            written = glosses[max(cut - 1, 0) :][: 1 - gap]
            return Slip(line, "extra gloss", beside, written, kept, 1.0), paired
        return Slip(line, "word boundary", morphemes, glosses, None, 1.0), paired

    def _gain(self, before: tuple[str, str], after: tuple[str, str]) -> float:
        """Return how much better the first pair is attested than the second."""
        first, second = (
            self._support.get(pair, -(pair[0] in self.usual)) for pair in (before, after)
        )
        return first - second
