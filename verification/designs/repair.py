"""Sentences to add to a design so that it determines every morpheme, spread evenly over those."""

import statistics
from collections import Counter, deque
from collections.abc import Collection, Iterator
from itertools import chain
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import ONE_TO_ONE, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.sequences import Sequences
from lexground.runtime.arrays import Ints
from lexground.runtime.deadline import Deadline
from lexground.runtime.errors import InputError
from lexground.solvers.linear.elimination import eliminate
from lexground.solvers.linear.general_solution import GeneralSolution, RowEntries
from lexground.solvers.sparse import first_equal_rows
from lexground.solvers.system import Goal
from lexground.verification.designs.demands import Arrangement, least_tokens
from lexground.verification.designs.judge import decided
from lexground.verification.designs.pool import left_open
from lexground.verification.designs.study import Deck, Study

# The rival of a word that no other object explains, but that might name its own twice.
_NO_OBJECT = -1


class Intended(NamedTuple):
    """The map that added sentences follow. It is `guessed` if the file allows others as well.

    A guess is `by_position` if it pairs the nth word of each line with the nth object.
    """

    mu: MeaningMap
    guessed: bool = False
    by_position: bool = False


def intended(corpus: Corpus, prior: Prior, deadline: Deadline) -> Intended:
    """Return a map that fits: by preference the one that pairs the nth word with the nth object."""
    if corpus.uncertain:
        raise InputError(
            f"{corpus.name} has candidate meanings, so an added sentence would have none that "
            "is sure; add --pool to repair the sentences alone"
        )
    found = decided(corpus, prior, Goal.UNIQUENESS, deadline)
    guessed = found.count != 1
    if (mu := _by_place(corpus, deadline)) and prior.allows(mu):
        return Intended(mu, guessed, by_position=guessed)
    if found.conflicts:
        raise InputError(
            f"no map fits {corpus.name}{' with what is known and assumed' if prior else ''}, and "
            "more sentences cannot mend that; solve shows why, and --pool goes by sentences alone"
        )
    if guessed and not corpus.ignored:
        paired = decided(corpus, Prior.of(prior.known, ONE_TO_ONE), Goal.FEASIBILITY, deadline)
        found = found if paired.conflicts else paired
    return Intended(found.map_at(found.first), guessed)


def _by_place(corpus: Corpus, deadline: Deadline) -> MeaningMap | None:
    pairing: dict[str, str] = {}
    for i in range(len(corpus)):
        deadline.check()
        words, objects = corpus.sentences.tokens(i), corpus.meanings.tokens(i)
        if len(words) > len(objects) or (len(words) < len(objects) and not corpus.scene):
            return None
        if any(pairing.setdefault(w, z) != z for w, z in zip(words, objects, strict=False)):
            return None
    return MeaningMap({w: [z] for w, z in pairing.items()})


def is_one_to_one(mu: MeaningMap) -> bool:
    return Prior.of(None, ONE_TO_ONE).allows(mu)


def as_study(corpus: Corpus, mu: MeaningMap, prior: Prior, deadline: Deadline) -> Study | None:
    """Return the corpus as a study, if μ gives each word one object of its own."""
    if not is_one_to_one(mu):
        return None
    named = [next(iter(mu[w])) for w in corpus.morphemes]
    objects = {z: j for j, z in enumerate(dict.fromkeys([*named, *corpus.sememes]))}
    index, spoken, unnamed = corpus.sentences.index, [], []
    for i in deadline.checking(range(len(corpus))):
        spoken.append(row := [index[w] for w in corpus.sentences.tokens(i)])
        shown = [objects[z] for z in corpus.meanings.tokens(i)] if corpus.scene else []
        unnamed.append(list((Counter(shown) - Counter(row)).elements()) if shown else [])
    known = frozenset(index[w] for w in prior.known if w in index)
    return Study(corpus.morphemes, tuple(objects), spoken, unnamed, prior, known, corpus.scene)


def _require_room(words: int, known: int, length: int) -> None:
    """Refuse to add sentences that would have to hold two unknown words every time."""
    if not 0 < length <= words or (length == words and words - known > 1):
        raise InputError(
            f"sentences of {length:,} different morphemes cannot tell these {words:,} apart; "
            "give another --length"
        )


def raising_rank(
    corpus: Corpus, known: list[str], length: int, rng: Random, deadline: Deadline
) -> Arrangement:
    """Return sentences that each raise the rank, until it is full. So no fewer can do that.

    As many are dealt as the rank lacks, and those that add nothing are dealt again singly. If such
    a sentence does not raise the rank, then swapping one morpheme does: otherwise all morphemes
    would vary alike, and no sentence at all would be determined.
    """
    kernel = left_open(corpus, corpus, known, deadline)
    if not len(kernel):
        return []
    width = len(corpus.morphemes)
    _require_room(width, len(known), length)
    deck = Deck(range(width), rng)
    dealt = [deck.deal(length) for _ in deadline.checking(range(len(kernel)))]
    idle, solution = _idle(dealt, corpus.A, np.unique(kernel.columns), deadline)
    added, forms = [row for place, row in enumerate(dealt) if place not in idle], solution.forms
    for w in chain.from_iterable(map(dealt.__getitem__, idle)):
        deck.put_back(w)
    # Those that are open come first, and go to the back once they have been swapped in.
    spares = deque(sorted(rng.sample(range(width), width), key=lambda w: w not in forms))

    def candidates(wanted: int) -> Iterator[RowEntries]:
        for _ in range(wanted):
            row = deck.deal(length)
            while not solution.value((w, 1) for w in row):
                spares.append(spare := spares.popleft())
                unlike = [w for w in row if forms.get(w, {}) != forms.get(spare, {})]
                if unlike and spare not in row:
                    row[row.index(unlike[-1])] = spare
                    deck.put_back(unlike[-1])
            added.append(row)
            yield [(w, 1) for w in row]

    solution.impose(candidates(len(idle)))
    return added


def _idle(
    dealt: Arrangement, A: csr_array, unfixed: Ints, deadline: Deadline
) -> tuple[Collection[int], GeneralSolution]:
    """Return the places of dealt rows that add nothing to A and the rest, and what stays open.

    One elimination stays sparse, where to impose the rows in turn would fill the general solution
    with large fractions. Only the `unfixed` columns matter.
    """
    columns = np.sort(dealt).ravel()
    starts = np.arange(0, len(columns) + 1, len(dealt[0]))
    new = csr_array((np.ones_like(columns), columns, starts), (len(dealt), A.shape[1]))
    old = A[:, unfixed]
    square = vstack([new[:, unfixed], old[eliminate(old, deadline).rows]], format="csr")
    forms = eliminate(square, deadline).kernel(deadline).solution(deadline).forms
    # Each dependency among the rows involves a new one, since the old ones are independent.
    dependencies = eliminate(square.T.tocsr(), deadline).kernel(deadline).solution(deadline)
    idle = dependencies.impose([(place, 1)] for place in range(len(dealt)))
    return idle, GeneralSolution({int(unfixed[j]): form for j, form in forms.items()}, deadline)


def teaching(study: Study, length: int, rng: Random, deadline: Deadline) -> Iterator[Study]:
    """Yield the study with ever more trials. If this ends, the last one teaches every word.

    A word's rivals are the other objects that it may name. A trial shows it without them.
    """
    size = len(study.words)
    numbers = {z: j for j, z in enumerate(study.objects)}
    extra = statistics.mode(map(len, study.distractors))
    words, objects = Deck(range(size), rng), Deck(range(len(numbers)), rng)
    while (found := decided(study.corpus(), study.prior, Goal.BOUNDS, deadline)).count != 1:
        _require_room(size, len(study.known), length)
        entries = enumerate(map(found.lexicon.__getitem__, study.words))
        rivals = {
            w: {numbers[z] for z in entry.possible} - {w} or {_NO_OBJECT}
            for w, entry in deadline.checking(entries)
            if not entry.fixed
        }
        while rivals := {w: others for w, others in rivals.items() if others}:
            deadline.check()
            row = _separating(rivals, length, words, rng)
            unwanted = set(row).union(*(rivals.get(w, ()) for w in row))
            unnamed = objects.deal(extra, unwanted)
            unnamed += objects.deal(extra - len(unnamed), {*row, *unnamed, min(rivals[row[0]])})
            _rule_out(rivals, set(row), set(unnamed))
            yield (study := study.followed_by([row], [unnamed]))


def _separating(rivals: dict[int, set[int]], length: int, deck: Deck, rng: Random) -> list[int]:
    """Take the words that part most rivals, one by one, and then words that join none."""
    row: list[int] = []
    gains = Counter({w: len(rivals[w]) for w in rng.sample(list(rivals), len(rivals))})
    while len(row) < length and gains and gains[w := max(gains, key=gains.__getitem__)] > 0:
        row.append(w)
        del gains[w]
        for v in rivals[w] & gains.keys():
            gains[v] -= 2
    row += deck.deal(length - len(row), set(row).union(*(rivals[w] for w in row)))
    # If even that leaves too few, one rival stays out, so that the trial still parts something.
    return row + deck.deal(length - len(row), {*row, min(rivals[row[0]])})


def _rule_out(rivals: dict[int, set[int]], row: set[int], unnamed: set[int]) -> None:
    """Guess what a trial settles; the oracle has the last word."""
    for w in row & rivals.keys():
        for v in rivals[w] - row - unnamed:
            rivals[w].discard(v)
            rivals.get(v, set()).discard(w)


def is_fewest(corpus: Corpus, known: list[str], added: int, length: int) -> bool:
    """Say whether fewer sentences would leave two unknown morphemes that always occur together.

    One is the fewest anyway, since none is added to a corpus that teaches every word.
    """
    unknown = np.delete(
        np.arange(len(corpus.morphemes)), [corpus.sentences.index[w] for w in known]
    )
    twins = np.bincount(first_equal_rows(corpus.A[:, unknown].T.tocsr())).tolist()
    fewer = added - 1
    return added <= 1 or sum(least_tokens(n, fewer, empty=True) for n in twins) > fewer * length


def extended(corpus: Corpus, added: Corpus) -> Corpus:
    """Return the corpus followed by data over the same symbols, with its lines numbered afresh."""

    def joined(first: Sequences, second: Sequences) -> Sequences:
        second = second.over(first.symbols)
        starts = np.append(first.starts, first.starts[-1] + second.starts[1:])
        codes, counts = np.append(first.codes, second.codes), np.append(first.counts, second.counts)
        return Sequences(first.symbols, starts, codes, counts)

    return Corpus(
        joined(corpus.sentences, added.sentences),
        joined(corpus.meanings, added.meanings),
        np.append(corpus.offsets, corpus.offsets[-1] + added.offsets[1:]),
        np.arange(1, len(corpus) + len(added) + 1),
        corpus.scene,
        categories=corpus.categories and (*corpus.categories, *["added"] * len(added)),
    )
