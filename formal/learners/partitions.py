"""H: the hypotheses that one datum allows, which partition its meaning among its morphemes."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from math import gcd, prod

from lexground.formal.corpus import Datum
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset


def hypotheses(datum: Datum) -> Iterator[MeaningMap]:
    """Yield H: each h on the sentence's morphemes that fits the datum.

    They come candidate by candidate, and those that give earlier morphemes less come first.
    """
    for position, m in enumerate(datum.meanings):
        earlier = Datum(datum.sentence, datum.meanings[:position], scene=datum.scene)
        for h in _partitions(datum.bag, m, whole=not datum.scene):
            if not (position and earlier.fits(h)):
                yield h


def count_hypotheses(datum: Datum, most: int) -> int:
    """Return the size of H, or `most` if that is less."""
    if datum.scene and len(datum.meanings) > 1:
        return sum(1 for _ in islice(hypotheses(datum), most))
    copies = tuple(sorted(datum.bag.values()))
    sizes = (
        prod(_count_divisions(copies, total, not datum.scene, most) for total in m.values())
        for m in datum.meanings
    )
    return min(sum(sizes), most)


@lru_cache(maxsize=4096)
def _count_divisions(copies: tuple[int, ...], total: int, whole: bool, most: int) -> int:
    return sum(1 for _ in islice(_divisions(copies, total, whole=whole), most))


def _partitions(bag: Multiset, m: Multiset, *, whole: bool) -> Iterator[MeaningMap]:
    """Yield each way to divide m among a sentence's morphemes, or to give each some part of it."""
    copies, sememes = list(bag.values()), sorted(m)
    totals = [m[z] for z in sememes]
    wheels = [_divisions(copies, total, whole=whole) for total in totals]
    firsts = [next(wheel, None) for wheel in wheels]
    divisions = [division for division in firsts if division is not None]
    while len(divisions) == len(totals):
        columns = list(zip(sememes, divisions, strict=True))
        yield MeaningMap(
            {w: {z: division[i] for z, division in columns} for i, w in enumerate(bag)}
        )
        for k in reversed(range(len(totals))):
            if (division := next(wheels[k], None)) is not None:
                divisions[k] = division
                break
            wheels[k] = _divisions(copies, totals[k], whole=whole)
            divisions[k] = next(wheels[k])
        else:
            return


def _divisions(copies: Sequence[int], total: int, *, whole: bool) -> Iterator[tuple[int, ...]]:
    """Yield each x with Σ copies[i] · x[i] = total or, unless `whole`, with each x[i] ≤ total."""
    if whole and copies and total % gcd(*copies):
        return
    stack: list[tuple[tuple[int, ...], int, int]] = [((), total, 0)]
    while stack:
        given, left, count = stack.pop()
        if len(given) == len(copies):
            if not (whole and left):
                yield given
            continue
        n = copies[len(given)] if whole else 1
        if whole and len(given) == len(copies) - 1:
            count = left // n
        if n * (count + 1) <= left:
            stack.append((given, left, count + 1))
        stack.append(((*given, count), left - n * count if whole else left, 0))
