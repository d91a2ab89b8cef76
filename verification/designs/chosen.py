"""What `design` returns."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

from lexground.formal.corpus import Corpus
from lexground.runtime.arrays import owners
from lexground.runtime.deadline import Cause, Undecided
from lexground.runtime.result import HIDDEN, Result, Row
from lexground.verification.designs.defeat import Defeat
from lexground.verification.designs.subjects import Subject

Use = Literal["scratch", "repair", "pool", "next", "corpus"]

_LONGEST_SPELT_OUT = 10**6


@dataclass(frozen=True)
class Design(Result):
    """The chosen sentences, which `corpus` holds as data; it is None if there are none.

    `smallest` says that no fewer would do, and `irreducible` that none can be dropped; false means
    only that it was not proved. In a repair, both are about the sentences that were `added`, and
    `guessed` says that their meanings follow one of several maps that fit: with `by_position`, the
    one that pairs the nth word of a line with its nth object. `lines` are the chosen lines of the
    input. For the next sentence, `determines` are the other lines whose meanings
    follow from it. `missed` are the morphemes that the defeated learner gets wrong in most runs.

    Logic fixes every word after trial `taught_at`; each of the `subjects` has such a trial too. All
    this takes for granted `assume`, and a lexicon that fixes `known` morphemes. It leaves out the
    `ignored_sememes`, and is about the share `covered` of the sememe tokens. `undecided` and
    `cause` say why, if something asked for is not proved.

    `power` estimates, for each number of subjects who learn as the first of `separate` does, the
    chance that its AIC is lower than the second's by more than 6, when both are fitted.
    `ordinary_power` is the same for a design that only meets the demands, if there was time to
    measure it. `winner_power` is the chance that `compare --fit` names it the winner. Unless
    `searched`, the time ran out before the search's own end.
    """

    use: Use
    size: int = 0
    smallest: bool = False
    irreducible: bool = False
    sentences: tuple[str, ...] = field(default=(), repr=False)
    lines: tuple[int, ...] = field(default=(), repr=False)
    added: tuple[str, ...] = field(default=(), repr=False)
    guessed: bool = field(default=False, repr=False)
    by_position: bool = field(default=False, repr=False)
    determines: tuple[int, ...] = field(default=(), repr=False)
    missed: tuple[str, ...] = field(default=(), repr=False)
    defeat: Defeat | None = field(default=None, repr=False)
    separate: tuple[str, ...] = field(default=(), repr=False)
    power: dict[int, float] = field(default_factory=dict, repr=False)
    winner_power: dict[int, float] = field(default_factory=dict, repr=False)
    ordinary_power: dict[int, float] = field(default_factory=dict, repr=False)
    searched: bool | None = field(default=None, repr=False)
    taught_at: int | None = field(default=None, repr=False)
    subjects: tuple[Subject, ...] = field(default=(), repr=False)
    ignored_sememes: tuple[str, ...] = field(default=(), repr=False)
    covered: float = field(default=1.0, repr=False)
    assume: tuple[str, ...] = field(default=(), repr=False)
    known: int | None = field(default=None, repr=False)
    undecided: str | None = None
    cause: Cause | None = field(default=None, repr=False)
    corpus: Corpus | None = field(default=None, repr=False, compare=False, metadata=HIDDEN)

    def rows(self) -> list[Row]:
        pairs = zip(self.lines, self.sentences, strict=True)
        return [{"line": line, "sentence": sentence} for line, sentence in pairs]


def design_of(use: Use, chosen: Corpus, *, smallest: bool) -> Design:
    texts, lines = tuple(_texts(chosen)), tuple(chosen.lines.tolist())
    return Design(use, len(chosen), smallest, smallest, texts, lines, corpus=chosen or None)


def unfinished(result: Design, error: Undecided) -> Design:
    return replace(result, undecided=str(error), cause=error.cause)


def _texts(corpus: Corpus) -> Iterator[str]:
    side = corpus.sentences
    words = list(map(side.symbols.__getitem__, side.codes.tolist()))
    counted = set(owners(side.starts)[side.counts != 1].tolist())
    for i, (start, end) in enumerate(pairwise(side.starts.tolist())):
        if i not in counted:
            yield " ".join(words[start:end])
        elif side.bag(i).size > _LONGEST_SPELT_OUT:
            yield str(side.bag(i))
        else:
            yield " ".join(side.tokens(i))
