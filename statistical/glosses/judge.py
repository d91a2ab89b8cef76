"""The likeliest explanation of each odd gloss among the words that line up."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

import numpy as np

from lexground.formal.interlinear import Tokens
from lexground.formal.multiset import Multiset
from lexground.runtime.arrays import Ints, Mask
from lexground.statistical.glosses.concordance import RARE, Concordance
from lexground.statistical.glosses.odds import Odds
from lexground.statistical.glosses.rivals import RivalGlosses

Kind = Literal[
    "dropped gloss",
    "extra gloss",
    "word boundary",
    "against the known lexicon",
    "mistyped form",
    "mistyped gloss",
    "wrong gloss",
    "swapped glosses",
    "shifted glosses",
    "two spellings",
    "copied form",
]

# The least suspicion that is listed. More is asked where no other gloss can be suggested, and more
# again of a pair seen twice, which is usually a sense.
_LISTED, _LISTED_WITHOUT_GUESS, _LISTED_TWICE = 0.005, 0.1, 0.5
# A morpheme seen once may well be new, so its slip must explain it so many times better than that.
# In a long text `_LISTED` asks as much, but a short one is expected to have slips more densely.
_EVIDENCE = 20
# Of two spellings, one is called the error only if it is this much more suspect than the other.
_CLEARLY = 4


class Diagnosis(NamedTuple):
    """A slip that would account for the tokens from `first` up to `end`, and for its `twins`."""

    suspicion: float
    kind: Kind
    first: int
    end: int
    guess: Tokens | None
    twins: tuple[int, ...] = ()


class SlipJudge:
    """Weighs the explanations of each rare pair, and keeps the likeliest."""

    def __init__(self, text: Concordance, rivals: RivalGlosses, barred: Mask) -> None:
        self._text, self._rivals, self._barred = text, rivals, barred
        self._odds = odds = Odds(text)
        forms, glosses = text.morphemes, text.glosses
        self._typos = odds.mistyped(forms, glosses), odds.mistyped(glosses, forms)
        self._single = np.array([*(typos.odds for typos in self._typos), odds.wrong_gloss(rivals)])
        self._runs = [run for step in (1, -1) for run in odds.displaced(step)]
        # Of two glosses that are equally common, the less suspect is taken as the usual one.
        doubt = np.zeros(len(text))
        doubt[odds.suspects] = self._single[1:].sum(axis=0)
        for run in self._runs:
            doubt[run.first : run.end] += run.odds
        by_pair = np.bincount(text.pair, doubt).astype(float)
        self.usual: Ints = text.commonest(forms, barred, by_pair)
        # A gloss is not in doubt if it is the usual one of a morpheme that occurs elsewhere.
        self._alone = (np.bincount(forms.code) == 1)[forms.code]
        self._doubted = (self.usual[forms.code] != text.pair) | self._alone

    def explanations(self, lexicon: Mapping[str, Multiset]) -> Iterator[Diagnosis]:
        """Yield the likeliest explanations, no two of which account for one token."""
        guessed = [*self._of_runs(), *self._of_tokens(), *self._of_copies()]
        explained: set[int] = set()
        for found in *self._against(lexicon), *sorted(guessed, key=lambda each: -each.suspicion):
            tokens = {*range(found.first, found.end), *found.twins}
            if explained.isdisjoint(tokens):
                explained |= tokens
                yield found

    def _against(self, lexicon: Mapping[str, Multiset]) -> Iterator[Diagnosis]:
        forms = self._text.morphemes
        for t in np.flatnonzero(self._barred[self._text.pair]).tolist():
            guess = tuple(lexicon[forms.symbols[forms.code[t]]].elements()) or None
            yield Diagnosis(1, "against the known lexicon", t, t + 1, guess)

    def _of_copies(self) -> Iterator[Diagnosis]:
        text, (tokens, odds) = self._text, self._odds.copied()
        others = text.commonest(
            text.morphemes, np.isin(np.arange(len(text.count)), text.pair[tokens])
        )
        for t in tokens.tolist():
            meant = text.glosses.symbols[text.glosses.of_pair[others[text.morphemes.code[t]]]]
            yield Diagnosis(_chance(odds), "copied form", t, t + 1, (meant,))

    def _of_runs(self) -> Iterator[Diagnosis]:
        text = self._text
        rarity = np.where(self._doubted, text.count[text.pair], RARE + 1)
        for first, end, step, odds in self._runs:
            rarest = rarity[first:end].min()
            if rarest <= RARE and _chance(odds) >= (_LISTED if rarest == 1 else _LISTED_TWICE):
                guess = [*text.glosses.spelt(np.roll(np.arange(first, end), step).tolist())]
                # The gloss that is left over may belong nowhere.
                bare = 0 if step > 0 else -1
                token = range(first, end)[bare]
                if guess[bare] not in self._rivals.of(int(text.at[token])):
                    guess[bare] = self._meant(token) or guess[bare]
                kind: Kind = "swapped glosses" if end - first == 2 else "shifted glosses"
                yield Diagnosis(_chance(odds), kind, first, end, tuple(guess))

    def _meant(self, token: int) -> str | None:
        """Return the likeliest gloss for a token, if its morpheme has another."""
        text = self._text
        usual = self.usual[text.morphemes.code[token]]
        other = (
            text.glosses.symbols[text.glosses.of_pair[usual]] if usual != text.pair[token] else None
        )
        return self._rivals.best.get(int(text.at[token]), other)

    def _of_tokens(self) -> Iterator[Diagnosis]:
        text, at, odds = self._text, self._odds.suspects, self._single.copy()
        odds[1:] *= self._doubted[at]
        suspicion, best = 1 - 1 / (1 + odds.sum(axis=0)), odds.argmax(axis=0)
        least = np.where(self._alone[at] & (best == 2), _LISTED_WITHOUT_GUESS, _LISTED)
        least[self._alone[at]] = least[self._alone[at]].clip(_chance(_EVIDENCE * self._odds.rate))
        least[text.count[text.pair[at]] > 1] = _LISTED_TWICE
        rare: dict[tuple[int, int], list[int]] = {}
        for i, t in enumerate(at.tolist()):
            rare.setdefault((text.morphemes.code[t], text.glosses.code[t]), []).append(i)
        for i in np.flatnonzero(suspicion >= least).tolist():
            t, chance = int(at[i]), float(suspicion[i])
            if best[i] == 2:
                guess = self._meant(t)
                yield Diagnosis(chance, "wrong gloss", t, t + 1, (guess,) if guess else None)
                continue
            side, typos = int(best[i]), self._typos[best[i]]
            pair = [text.morphemes.code[t], text.glosses.code[t]]
            written, pair[side] = pair[side], typos.meant[i]
            # The spelling that was meant may be as rare, and be suspected in turn.
            twins = [j for j in rare.get((pair[0], pair[1]), ()) if typos.meant[j] == written]
            kind: Kind = "mistyped gloss" if side else "mistyped form"
            meant: Tokens | None = ((text.morphemes, text.glosses)[side].symbols[pair[side]],)
            if twins and typos.odds[twins[0]] * _CLEARLY >= typos.odds[i]:
                kind, meant = "two spellings", None
            yield Diagnosis(chance, kind, t, t + 1, meant, tuple(at[twins].tolist()))


def _chance(odds: float) -> float:
    return 1 - 1 / (1 + odds)
