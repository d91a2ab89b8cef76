"""What spelling says of a word and a label, and the categories of labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from enum import IntEnum, StrEnum
from functools import lru_cache, partial
from itertools import takewhile
from math import log
from operator import eq

from lexground.formal.terms import BOUND, role_name
from lexground.statistical.grammar.distribution import Distribution

_PIECE = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
# A stem with one of these would not be read back as a label.
_NOTATION = re.compile(r"""[][(){},=*"$]|^'""")
SHORTEST_STEM = 3
# So many labels must share a pattern for it to mark a category.
_FEWEST_WITH_PATTERN = 3
_CASES = {"{stem}": str.lower, "{Stem}": str.capitalize, "{STEM}": str.upper}
_STEM = re.compile("|".join(map(re.escape, _CASES)))


class Likeness(IntEnum):
    """How much of a label a word spells."""

    NONE = 0
    START = 1  # the start of a piece, as `cities` does of `city`
    PIECE = 2  # a run of letters, as `want` does of `v|want`
    WHOLE = 3


@lru_cache(maxsize=1 << 16)
def pieces(name: str) -> tuple[str, ...]:
    """Return the runs of letters and digits in a word or a label, in lower case."""
    return () if name.startswith(BOUND) else tuple(_PIECE.findall(name.casefold()))


@lru_cache(maxsize=1 << 16)
def likeness(word: str, label: str) -> Likeness:
    if _NUMBER.fullmatch(word) and _NUMBER.fullmatch(label):
        return Likeness.WHOLE if word == label else Likeness.NONE
    spoken, written = pieces(word), pieces(label)
    if spoken and spoken == written:
        return Likeness.WHOLE
    if len(spoken) != 1:
        return Likeness.NONE
    if spoken[0] in written:
        return Likeness.PIECE
    for piece in written:
        shared = _letters_shared(piece, spoken[0])
        if shared >= max(SHORTEST_STEM, min(len(piece), len(spoken[0])) - 1) and piece.isalpha():
            return Likeness.START
    return Likeness.NONE


def _letters_shared(first: str, second: str) -> int:
    """Return the length of the start that two words have in common."""
    return sum(takewhile(bool, map(eq, first, second)))


def categories(roles: Mapping[str, Counter[tuple[str, ...]]]) -> dict[str, str]:
    """Name each label's category, from how often it has each set of roles.

    Labels are of one category if they are spelt to one pattern, such as `n|{stem}-PL`, and take
    the same roles. A category is named for its usual roles, and a rare label joins the likeliest.
    """
    labels_with = Counter(piece for label in roles for piece in set(pieces(label)))
    patterns = {label: _pattern(label, labels_with) for label in roles}
    shared = Counter(patterns.values())
    patterns = {
        z: p if shared[p] >= _FEWEST_WITH_PATTERN else "{stem}" for z, p in patterns.items()
    }
    usual = {z: min(own, key=lambda found: (-own[found], found)) for z, own in roles.items()}
    sizes = Counter((patterns[label], usual[label]) for label in roles)
    # By pattern and by usual roles: how many of those labels have had each set of roles.
    shown: dict[str, dict[tuple[str, ...], Counter[tuple[str, ...]]]] = defaultdict(dict)
    for label, own in roles.items():
        shown[patterns[label]].setdefault(usual[label], Counter()).update(set(+own))

    def likelihood(label: str, kind: tuple[str, ...]) -> float:
        others, size = shown[patterns[label]][kind], sizes[patterns[label], kind]
        return log(size) + sum(log((others[r] + 0.01) / (size + 1)) for r in +roles[label])

    best = {z: max(sorted(shown[patterns[z]]), key=partial(likelihood, z)) for z in roles}
    return {z: f"{patterns[z]}({', '.join(map(role_name, best[z]))})" for z in roles}


def _pattern(label: str, labels_with: Counter[str]) -> str:
    """Return a label with a blank for its rarest piece."""
    found = list(_PIECE.finditer(label))
    if not found or label.startswith(BOUND):
        return label
    stem = min(found, key=lambda piece: (labels_with[piece[0].casefold()], -len(piece[0])))
    blank = next((name for name, case in _CASES.items() if case(stem[0]) == stem[0]), "{Stem}")
    if stem[0].isdecimal():
        blank = "{number}"
    return label[: stem.start()] + blank + label[stem.end() :]


def spelt_as(category: str, stem: str) -> str | None:
    """Return the label of a category that has this stem, if it can have one."""
    pattern = category[: category.rfind("(")]
    if _NOTATION.search(stem):
        return None
    if _NUMBER.fullmatch(stem):
        return pattern.replace("{number}", stem) if "{number}" in pattern else None
    blank = _STEM.search(pattern)
    return pattern.replace(blank[0], _CASES[blank[0]](stem)) if blank else None


class Use(StrEnum):
    """What a word does, unless it coins a label."""

    KNOWN = "speaks a known label"
    MARKER = "speaks no label"


class Coinage:
    """What the letters of a rare word say of its use.

    It may coin a label: its stem without some ending, spelt as some category spells labels.
    """

    def __init__(
        self, entries: Iterable[tuple[str, str, str]], rare: Iterable[tuple[str, str, bool]]
    ) -> None:
        """An entry is a word with its label and the category.

        A rare word comes with its label or none, and with whether only that word speaks it.
        """
        ways = {
            (word, label): (category, word[cut:])
            for word, label, category in entries
            for cut in range(1, len(word) + 1)
            if spelt_as(category, word[:cut]) == label
        }
        self._ways = sorted({(*way, word[0].isupper()) for (word, _), way in ways.items()})
        self._choice = Distribution(
            _last_letters, lambda _, use: 0.3 if isinstance(use, Use) else 0.03
        )
        for word, label, own in rare:
            if own and (word, label) in ways:
                self._choice.count(word, ways[word, label], 1)
            else:
                self._choice.count(word, Use.KNOWN if label else Use.MARKER, 1)
        self._choice.fit()

    def chance(self, word: str, use: Use | tuple[str, str]) -> float:
        """Return the chance of a use, or of coining a label with a category and an ending."""
        return self._choice.chance(word, use)

    def labels(self, word: str) -> Iterator[tuple[str, str, str]]:
        """Yield each label that a new word may coin, with the category and the ending."""
        for category, ending, capital in self._ways:
            fits = word.endswith(ending) and word != ending and capital == word[0].isupper()
            if fits and (label := spelt_as(category, word.removesuffix(ending))):
                yield label, category, ending


def _last_letters(word: str) -> tuple[Hashable, ...]:
    shape = word[0].isupper(), word[-1].isdecimal()
    return shape, *((shape, word[-size:]) for size in (1, 2, 3))
