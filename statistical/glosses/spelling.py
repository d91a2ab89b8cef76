"""Whether a rare spelling is a typing error for a commoner one, or a variant in its own right.

This is the noisy channel of Kernighan, Church & Gale. Variants differ in ways that recur, such as a
tone mark or a vowel, and obey the language's spelling. Typing errors do neither.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import prod

# What one edit takes out and what it puts in.
Edit = tuple[str, str]

# A variant with a pair of letters that no other symbol has is this much rarer.
_MISSPELT = 0.1


def edit(meant: str, written: str) -> Edit | None:
    """Return the one letter lost, added or changed, or the two exchanged, if that is all."""
    if abs(len(meant) - len(written)) > 1 or not meant or not written:
        return None
    if len(meant) > 2 and meant[0] != written[0] and meant[-1] != written[-1]:
        return None
    same, shorter = 0, min(len(meant), len(written))
    while same < shorter and meant[same] == written[same]:
        same += 1
    for out, into in (1, 0), (0, 1), (1, 1):
        if meant[same + out :] == written[same + into :]:
            return meant[same : same + out], written[same : same + into]
    two = meant[same : same + 2]
    return (two, two[::-1]) if written == meant[:same] + two[::-1] + meant[same + 2 :] else None


class Spelling:
    """The habits of one tier: its letters, and how its established variants differ."""

    def __init__(self, symbols: Sequence[str], variants: list[Edit | None]) -> None:
        """`variants` has an entry for each established second spelling: None if it is far off."""
        text = f" {' '.join(symbols)} "
        self._letters, self._letter_pairs = Counter(text), Counter(pairwise(text))
        self._edits = Counter(frozenset(change) for change in variants if change)
        self._variants = len(variants) + 2
        # Edits seen once say how often a variant differs in a new way (Good & Turing).
        self._new_edits = list(self._edits.values()).count(1) + 0.5

    def as_error(self, meant: str, change: Edit) -> float:
        """Return the probability of this error among all that could befall `meant`."""
        letters = len(self._letters) if len(change[1]) == 1 else 1
        return 1 / (4 * len(meant) * letters)

    def as_new_symbol(self, meant: str, written: str, change: Edit) -> float:
        """Return the probability that a new symbol beside `meant` is rightly spelt this way."""
        own = Counter(pairwise(f" {written} "))
        seen = {pair: self._letter_pairs[pair] - n for pair, n in own.items()}
        unrelated = prod(
            ((seen[pair] + 0.1) / self._letters[pair[0]]) ** n for pair, n in own.items()
        )
        fresh = self._new_edits * self.as_error(meant, change)
        fresh *= 1 if all(seen.values()) else _MISSPELT
        return unrelated + (self._edits[frozenset(change)] / len(meant) + fresh) / self._variants


def resemble(first: str, second: str) -> bool:
    """Say whether two symbols share three letters at either end, or one opens the other."""
    return first.startswith(second[:3]) or second.startswith(first[:3]) or first[-3:] == second[-3:]
