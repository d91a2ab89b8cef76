"""The fewest senses, by MaxSAT.

Each morpheme has slots for its senses. A token selects a slot and means what the slot means, every
line adds up, and the wish is that each slot after the first stays unused.
"""

from collections import Counter, defaultdict
from contextlib import suppress

from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.solvers.fitting.maxsat import MaxSat
from lexground.solvers.fitting.patience import Patience
from lexground.solvers.plain.problem import Sum
from lexground.solvers.senses.tagging import Tagging, TokenTable, bags_of

# The most morpheme tokens, and pairs of one with a sememe of its line, in a small corpus.
_TOKENS = 400
_PAIRS = 10_000
# The number of senses is proved by then, so a preference gets little of the time left.
_FOR_KEEPING_THE_GUESS = 0.2

# The unknown that counts each sememe.
_Counts = dict[int, int]


def is_small(tokens: TokenTable) -> bool:
    return len(tokens) <= _TOKENS and int(tokens.pairs_by_line.sum()) <= _PAIRS


def fewest(
    tokens: TokenTable, guess: Tagging, bound: int, deadline: Deadline
) -> tuple[Tagging, int, Cause | None]:
    """Return a tagging with no more senses than `guess`, and a lower bound of `bound` or more.

    Also return what stopped the search before the two met.
    """
    best, morphemes = guess, len(tokens.corpus.morphemes)
    maxsat = MaxSat(deadline)
    try:
        parts = _encode(maxsat, tokens, guess)
        for values in maxsat.models(tokens.count(guess) - morphemes, Patience(deadline)):
            best = min(best, _tagging(parts, values), key=tokens.count)
    except Undecided as stop:
        return best, max(bound, morphemes + maxsat.bound), stop.cause
    bound = max(bound, morphemes + maxsat.bound)
    if best is not guess:
        # Of the taggings with the fewest senses, prefer one that leaves most of the guess alone.
        maxsat.harden()
        with suppress(Undecided):
            for part, bag in zip(parts, guess, strict=True):
                same = tuple(Sum(((j, 1),), bag.count(z), bag.count(z)) for z, j in part.items())
                maxsat.require_if(maxsat.wish(), (same,))
            for values in maxsat.models(
                len(parts) + 1, Patience(deadline.share(_FOR_KEEPING_THE_GUESS))
            ):
                best = _tagging(parts, values)
    return best, bound, None


def _encode(maxsat: MaxSat, tokens: TokenTable, guess: Tagging) -> list[_Counts]:
    """State the problem, and return each token's part of its line's meaning."""
    parts: list[_Counts] = []
    for span, meaning in zip(tokens.spans, map(Counter, bags_of(tokens.corpus.B)), strict=True):
        parts += [
            {z: maxsat.unknown(n, guess[token].count(z)) for z, n in meaning.items()}
            for token in span
        ]
        for z, n in meaning.items():
            maxsat.require(((Sum(tuple((parts[token][z], 1) for token in span), n, n),),))
    by_morpheme = defaultdict(list)
    for part, w in zip(parts, tokens.morpheme.tolist(), strict=True):
        by_morpheme[w].append(part)
    most_slots = tokens.count(guess) - len(by_morpheme) + 1
    for own in by_morpheme.values():
        if len(own) > 1:
            _assign_slots(maxsat, own, min(len(own), most_slots))
    return parts


def _assign_slots(maxsat: MaxSat, parts: list[_Counts], count: int) -> None:
    """Make each part equal one of `count` slots, which are taken in order."""
    slots: list[dict[tuple[int, int], int]] = [defaultdict(maxsat.flag) for _ in range(count)]
    unused = [maxsat.wish() for _ in range(count - 1)]
    own_bits = [
        {(z, place): bit for z, j in part.items() for place, bit in enumerate(maxsat.bits[j])}
        for part in parts
    ]
    places = dict.fromkeys(place for bits in own_bits for place in bits)
    for rank, bits in enumerate(own_bits):
        selectors = [maxsat.flag() for _ in slots[: rank + 1]]
        maxsat.clause(selectors)
        for k, (selector, slot) in enumerate(zip(selectors, slots, strict=False)):
            for wish in unused[:k]:
                maxsat.clause([-selector, -wish])
            for place in places:
                if place in bits:
                    maxsat.clause([-selector, -bits[place], slot[place]])
                    maxsat.clause([-selector, bits[place], -slot[place]])
                else:
                    maxsat.clause([-selector, -slot[place]])


def _tagging(parts: list[_Counts], values: list[int]) -> Tagging:
    return [tuple(z for z, j in part.items() for _ in range(values[j])) for part in parts]
