"""Bounds on what each morpheme means, and prior knowledge."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from lexground.formal.meaning_map import BagLike, MeaningMap
from lexground.formal.multiset import Multiset
from lexground.formal.sequences import Sequences, normalise
from lexground.runtime.errors import CannotAssume, InputError
from lexground.runtime.result import HIDDEN

ASSUMPTIONS = ("nonempty", "single", "exclusive")
# The name for all three together.
ONE_TO_ONE = "one-to-one"


@dataclass(frozen=True, slots=True)
class Entry:
    """The least and the greatest count of each sememe in one morpheme's meaning.

    A `partial` entry is for a morpheme that may also have sememes that its lexicon leaves out.
    It carries those as `uncovered`, so that it does not come to deny them once it is copied out.
    """

    necessary: Multiset
    possible: Multiset
    partial: bool = field(default=False, kw_only=True, compare=False)
    uncovered: tuple[str, ...] = field(default=(), kw_only=True, compare=False, metadata=HIDDEN)

    @property
    def fixed(self) -> bool:
        """Whether the morpheme's whole meaning is known."""
        return self.necessary == self.possible and not self.partial

    def __repr__(self) -> str:
        partial = ", partial=True" if self.partial else ""
        return f"Entry(necessary={self.necessary!r}, possible={self.possible!r}{partial})"


@dataclass(frozen=True, slots=True, kw_only=True)
class MarginEntry:
    """What a morpheme means in the maps whose cost is at most `slack` above the least.

    Its `margin` is the least rise in cost at which it can mean something other than it does in the
    `best` map, or `slack` + 1 if that is more. It is `fixed` just when the margin exceeds the
    slack. Otherwise `rival` is the nearest other meaning. The margin lies within `margin_bounds`,
    and is None if they differ.

    Its meaning in each of those maps lies between `necessary` and `possible`. Unless it is fixed,
    those may not be tight. `possible` is None if there is no bound, as when the morpheme is `heard`
    so seldom that it could have any sememe.
    """

    necessary: Multiset
    possible: Multiset | None
    fixed: bool
    slack: int
    margin: int | None
    margin_bounds: tuple[int, int]
    heard: int
    best: Multiset
    rival: Multiset | None


Known = Mapping[str, Entry | MarginEntry | BagLike]


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon(Mapping[str, Entry]):
    """An entry for each morpheme, built on demand.

    It says nothing about `uncovered` sememes. The `partial` morphemes were seen with some of them.
    If it was found with a `slack`, `margins` has a proved lower bound on each entry's margin.
    """

    positions: Mapping[str, int]
    necessary: Sequences
    possible: Sequences
    uncovered: tuple[str, ...] = ()
    partial: frozenset[str] = frozenset()
    slack: int | None = None
    margins: Mapping[str, int] = field(default_factory=dict)
    # Sentences on what reading its file had to decide.
    caveats: tuple[str, ...] = ()

    @classmethod
    def of(cls, known: Known, uncovered: Iterable[str] = ()) -> "Lexicon":
        """Build a lexicon; a plain meaning in place of an entry fixes its morpheme.

        A morpheme that could have any sememe gets no entry.
        """
        entries: dict[str, Entry | BagLike] = {}
        slacks, margins = [], {}
        for w, e in known.items():
            if not isinstance(e, MarginEntry):
                entries[w] = e
                continue
            slacks.append(e.slack)
            if e.possible is not None:
                entries[w], margins[normalise(w)] = (
                    Entry(e.necessary, e.possible),
                    e.margin_bounds[0],
                )
        pairs = [
            (e.necessary, e.possible) if isinstance(e, Entry) else (e, e) for e in entries.values()
        ]
        possible = Sequences.of(pair[1] for pair in pairs)
        partial = {w: e for w, e in entries.items() if isinstance(e, Entry) and e.partial}
        # Entries from one lexicon share one tuple. A sememe that some entry places is covered.
        carried = {id(e.uncovered): e.uncovered for e in partial.values()}.values()
        unplaced = (z for sememes in carried for z in sememes if z not in possible.index)
        lexicon = cls(
            {normalise(w): row for row, w in enumerate(entries)},
            Sequences.of(pair[0] for pair in pairs),
            possible,
            tuple(dict.fromkeys([*map(normalise, uncovered), *unplaced])),
            frozenset(map(normalise, partial)),
            min(slacks, default=None),
            margins,
        )
        for morpheme, entry in lexicon.items():
            if not entry.necessary <= entry.possible:
                raise InputError(f"{morpheme!r} has a necessary sememe that is not possible")
        return lexicon

    def lowercased(self) -> "Lexicon":
        """Return the lexicon with its morphemes in lower case."""
        entries: dict[str, Entry] = {}
        for morpheme, entry in self.items():
            if entries.setdefault(morpheme.lower(), entry) != entry:
                raise InputError(
                    f"in lower case the lexicon has two entries for {morpheme.lower()!r}; keep one"
                )
        return Lexicon.of(entries, self.uncovered)

    def __getitem__(self, morpheme: str) -> Entry:
        row = self.positions[morpheme]
        least, most = self.necessary.bag(row), self.possible.bag(row)
        if morpheme in self.partial:
            return Entry(least, most, partial=True, uncovered=self.uncovered)
        return Entry(least, most)

    def __contains__(self, morpheme: object) -> bool:
        return morpheme in self.positions

    def __iter__(self) -> Iterator[str]:
        return iter(self.positions)

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        return f"<Lexicon: {len(self)} morphemes>"


@dataclass(frozen=True)
class Prior:
    """What is taken for granted beside the data.

    `nonempty`: every morpheme has a sememe. `single`: none has more than one sememe token.
    `exclusive`: no two morphemes share a sememe. They bind the morphemes of the corpus, which
    `exclusive` also keeps off the necessary sememes of any other known morpheme.
    """

    known: Lexicon = field(default_factory=lambda: Lexicon.of({}))
    assume: frozenset[str] = frozenset()

    @classmethod
    def of(cls, known: Known | None, assume: Iterable[str]) -> "Prior":
        assumed = frozenset([assume] if isinstance(assume, str) else assume)
        names = (*ASSUMPTIONS, ONE_TO_ONE)
        if unknown := assumed.difference(names):
            raise InputError(f"cannot assume {min(unknown)!r}; choose from {', '.join(names)}")
        if ONE_TO_ONE in assumed:
            assumed = frozenset(ASSUMPTIONS)
        return cls(known if isinstance(known, Lexicon) else Lexicon.of(known or {}), assumed)

    def __bool__(self) -> bool:
        return bool(self.known or self.assume)

    @property
    def one_to_one(self) -> bool:
        """Whether all three assumptions are made."""
        return self.assume == set(ASSUMPTIONS)

    def check_nonempty(self, left_out: Sequence[str], why: str = "ignored") -> None:
        """Refuse to assume `nonempty` if some sememes are left out, for this reason."""
        if "nonempty" in self.assume and left_out:
            part = ", which is part of one-to-one" if self.one_to_one else ""
            raise CannotAssume(
                f"cannot assume nonempty{part}: the sememe {left_out[0]!r} is {why}, and a "
                "morpheme might mean just that one; leave the assumption out"
            )

    def allows(self, mu: MeaningMap, set_aside: Iterable[str] = ()) -> bool:
        """Say whether a map, which is silent on the sememes `set_aside`, agrees with the prior."""
        silent = {*set_aside, *self.known.uncovered}
        entries = ((mu[w].without(silent), self.known[w]) for w in mu if w in self.known)
        used = [*self.reserved(mu), *(z for meaning in mu.values() for z in meaning)]
        return (
            all(e.necessary.without(silent) <= meaning <= e.possible for meaning, e in entries)
            and ("nonempty" not in self.assume or all(mu.values()))
            and ("single" not in self.assume or all(meaning.size <= 1 for meaning in mu.values()))
            and ("exclusive" not in self.assume or len(used) == len(set(used)))
        )

    def reserved(self, morphemes: Container[str]) -> set[str]:
        """Return the sememes that none of a corpus's `morphemes` may have."""
        if "exclusive" not in self.assume:
            return set()
        rows = [row for w, row in self.known.positions.items() if w not in morphemes]
        necessary = self.known.necessary.take(np.array(rows, dtype=np.int64))
        return set(necessary.symbols).difference(self.known.uncovered)


NO_PRIOR = Prior()
