"""Multisets of symbols: meanings, and sentences with their order forgotten."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping
from typing import NoReturn

# Past this many copies a symbol is printed once, with its count.
_COPIES_SPELT_OUT = 4


class Multiset(dict[str, int]):
    """An immutable, hashable map from symbols to positive counts; absent symbols count 0.

    `+` is the paper's ⊎, `&` its ∩, `|` the union and `<=` inclusion.

    >>> print(Multiset("A A B") & Multiset(["A", "C"]), Multiset("A") * 2)
    {A} {A, A}
    """

    __slots__ = ()

    def __init__(self, symbols: str | Iterable[str] | Mapping[str, int] = ()) -> None:
        if isinstance(symbols, (dict, Mapping)):
            positive = not symbols or min(symbols.values()) > 0
            super().__init__(symbols if positive else [i for i in symbols.items() if i[1] > 0])
        else:
            super().__init__(Counter(symbols.split() if isinstance(symbols, str) else symbols))

    # A native function that returns 0 for any symbol: claims look up absent ones very often.
    __missing__ = staticmethod(().count)

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type["Multiset"], tuple[dict[str, int]]]:
        return Multiset, (dict(self),)

    def __add__(self, other: "Multiset") -> "Multiset":
        return Multiset({**self, **{z: self[z] + n for z, n in other.items()}})

    def __sub__(self, other: "Multiset") -> "Multiset":
        """Return what is left of this multiset; no count goes below 0."""
        return Multiset({z: n - other[z] for z, n in self.items()})

    def __and__(self, other: "Multiset") -> "Multiset":
        return Multiset({z: min(n, other[z]) for z, n in self.items() if z in other})

    def __or__(self, other: "Multiset") -> "Multiset":  # type: ignore[override]
        return self + (other - self)

    def __mul__(self, copies: int) -> "Multiset":
        return Multiset({z: n * copies for z, n in self.items()})

    def __floordiv__(self, copies: int) -> "Multiset":
        """Return the largest multiset of which this one holds so many copies."""
        return Multiset({z: n // copies for z, n in self.items()})

    def __le__(self, other: "Multiset") -> bool:
        return all(n <= other[z] for z, n in self.items())

    def __str__(self) -> str:
        parts = (
            ", ".join([z] * n) if n <= _COPIES_SPELT_OUT else f"{z}×{n}"
            for z, n in sorted(self.items())
        )
        return "{" + ", ".join(parts) + "}"

    @property
    def size(self) -> int:
        """The number of tokens, with repeats."""
        return sum(self.values())

    def elements(self) -> list[str]:
        """Return each symbol as often as it occurs."""
        return [z for z, n in self.items() for _ in range(n)]

    def without(self, symbols: Container[str]) -> "Multiset":
        """Return the multiset with no copy of these symbols."""
        return Multiset({z: n for z, n in self.items() if z not in symbols})

    def _refuse(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("a Multiset cannot be changed; build a new one")

    __setitem__ = __delitem__ = clear = pop = popitem = setdefault = update = _refuse
    __ior__ = __or__  # type: ignore[assignment]


EMPTY = Multiset()


def written(meaning: Multiset, partial: bool) -> str:
    """Return a meaning as text. If it is only a part, `?` stands for the rest, which is unknown.

    >>> written(Multiset("DOG"), True), written(EMPTY, True), written(EMPTY, False)
    ('{DOG} + ?', '?', '{}')
    """
    if not partial:
        return str(meaning)
    return f"{meaning} + ?" if meaning else "?"
