"""What each subject of a study sees: an order, a pairing of words and objects, and a test."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain, count
from random import Random

from lexground.runtime.deadline import Deadline
from lexground.verification.designs.demands import Arrangement
from lexground.verification.designs.foils import foils_for
from lexground.verification.designs.study import Deck, Study

_MOVES_A_TRIAL = 40


@dataclass(frozen=True, slots=True)
class Trial:
    """Words and objects in the order of presentation. A test trial has a right `answer`."""

    words: tuple[str, ...]
    objects: tuple[str, ...]
    answer: str | None = None


@dataclass(frozen=True)
class Subject:
    """One subject's trials. After `taught_at` of those in `study`, logic fixes every word."""

    subject: int
    taught_at: int
    pairing: dict[str, str] = field(repr=False)
    study: tuple[Trial, ...] = field(repr=False)
    test: tuple[Trial, ...] = field(repr=False)


def subjects_of(
    study: Study, demanded: int | None, choices: int | None, rng: Random, deadline: Deadline
) -> Iterator[Subject]:
    """Yield subjects without end; the first has the study as it is. May raise `Undecided`.

    Pairings form Latin squares: with n unknown words, each names each of their objects once in
    every n subjects. Words and objects both take the frequencies in turn. Orders keep the spacing
    that was `demanded` of a new design. For a user's own design that is None: it keeps the spacing
    that it has.
    """
    places, period = _interleaved(study)
    words, objects = ([names[j] for j in places] for names in (study.words, study.objects))
    for number in count():
        deadline.check()
        if (shift := number % max(1, len(places))) == 0 < number:
            for first in range(period):
                objects[first::period] = rng.sample(objects[first::period], len(places) // period)
        pairing = dict(zip(words, objects[shift:] + objects[:shift], strict=True))
        turn = _turn(number, period)
        cast = dict(zip(places, words[turn:] + words[:turn], strict=True))
        own = replace(study, words=tuple(cast.get(j, w) for j, w in enumerate(study.words)))
        if number and not study.foils:
            own = _reordered(own, demanded, rng, deadline)
        named = [pairing.get(w, z) for w, z in zip(own.words, own.objects, strict=False)]
        own = replace(own, objects=(*named, *own.objects[len(named) :]))
        foils = study.foils or (foils_for(own, choices, rng, deadline) if choices else [])
        yield Subject(
            number + 1,
            own.taught_at(deadline),
            dict(zip(own.words, named, strict=True)),
            tuple(presented(own, rng)),
            tuple(tested(own, foils, rng)),
        )


def _interleaved(study: Study) -> tuple[list[int], int]:
    """Order the unknown words' places so that their frequencies repeat, and return the period.

    Where all subjects have one order, no two places are alike, so words go through them all.
    """
    groups = _by_frequency(study)
    spread = ((Fraction(k, len(group)), j) for group in groups for k, j in enumerate(group))
    rank = {j: r for r, group in enumerate(groups) for j in group}
    places = [j for _, j in sorted(spread, key=lambda pair: (pair[0], rank[pair[1]]))]
    repeats = 1 if study.foils else math.gcd(*map(len, groups))
    return places, len(places) // repeats if places else 1


def _turn(number: int, period: int) -> int:
    """Return by how many places the words move on. Their objects move by `number` more.

    Both must take every value in turn. In an even period they cannot (Hall & Paige 1955), so there
    the words skip one value and repeat another, and make up for it in the next period.
    """
    if period % 2:
        return number % period
    laps, step = divmod(number, period)
    return (step + (step >= period // 2) + laps * period // 2) % period


def _by_frequency(study: Study) -> list[list[int]]:
    """Return the places of the unknown words, in groups of one frequency."""
    heard, alike = Counter(chain.from_iterable(study.spoken)), defaultdict(list)
    for j in range(len(study.words)):
        if j not in study.known:
            alike[heard[j]].append(j)
    return list(alike.values())


def _reordered(study: Study, demanded: int | None, rng: Random, deadline: Deadline) -> Study:
    spoken, words = study.spoken, study.words
    if not (spacing := _spacing(spoken) if demanded is None else demanded):
        order = rng.sample(range(len(spoken)), len(spoken))
    else:
        order, moves = _spaced_order(spoken, spacing, rng, deadline)
        if demanded and moves < len(order):
            words = _recast(study, rng)
    spoken, distractors = ([rows[t] for t in order] for rows in (spoken, study.distractors))
    return replace(study, words=words, spoken=spoken, distractors=distractors)


def _spacing(rows: Arrangement) -> int:
    """Return the fewest trials between two that share a word, or 0 if none do."""
    last, gaps = dict[int, int](), []
    for trial, row in enumerate(rows):
        gaps += [trial - last[w] - 1 for w in row if w in last]
        last.update(dict.fromkeys(row, trial))
    return min(gaps, default=0)


def _spaced_order(
    rows: Arrangement, spacing: int, rng: Random, deadline: Deadline
) -> tuple[list[int], int]:
    """Reverse random runs of trials wherever the spacing survives; also count those reversals."""
    sets, order, moves = list(map(frozenset, rows)), list(range(len(rows))), 0

    def joins(before: list[int], after: list[int]) -> bool:
        """Say whether two runs may meet. Each is listed from the joint outwards."""
        return all(
            sets[t].isdisjoint(sets[u]) for i, t in enumerate(before) for u in after[: spacing - i]
        )

    for _ in range(_MOVES_A_TRIAL * len(order)):
        deadline.check()
        start, end = sorted(rng.sample(range(len(order) + 1), 2))
        left, right = order[max(0, start - spacing) : start][::-1], order[end : end + spacing]
        head, tail = (
            order[start : min(end, start + spacing)],
            order[max(start, end - spacing) : end],
        )
        if end - start > 1 and joins(left, tail[::-1]) and joins(head, right):
            order[start:end], moves = order[start:end][::-1], moves + 1
    return order, moves


def _recast(study: Study, rng: Random) -> tuple[str, ...]:
    """Let equally frequent unknown words trade places, for designs that have few other orders."""
    words = list(study.words)
    for group in _by_frequency(study):
        for j, source in zip(group, rng.sample(group, len(group)), strict=True):
            words[j] = study.words[source]
    return tuple(words)


def presented(study: Study, rng: Random) -> Iterator[Trial]:
    """Shuffle words and objects apart, so that a place says nothing of a meaning."""
    for named, unnamed in zip(study.spoken, study.distractors, strict=True):
        words = [study.words[j] for j in named]
        objects = [study.objects[j] for j in (*named, *unnamed)]
        yield Trial(tuple(rng.sample(words, len(words))), tuple(rng.sample(objects, len(objects))))


def tested(study: Study, foils: Arrangement, rng: Random) -> Iterator[Trial]:
    """Test each word that has foils once. Each place holds the right object about equally often."""
    places = Deck(range(len(foils[0]) + 1 if foils else 0), rng)
    for j in rng.sample(range(len(foils)), len(foils)):
        shown = [study.objects[foil] for foil in rng.sample(foils[j], len(foils[j]))]
        shown.insert(places.deal(1)[0], study.objects[j])
        yield Trial((study.words[j],), tuple(shown), study.objects[j])
