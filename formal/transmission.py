"""Iterated learning (section 5): each generation learns from a few sentences of the one before."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random
from typing import Literal, NamedTuple

from lexground.formal.corpus import Datum
from lexground.formal.learners.protocol import Learner, belief_of
from lexground.formal.lexicon import Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import EMPTY, Multiset
from lexground.runtime.deadline import Deadline
from lexground.runtime.errors import InputError

Gaps = Literal["invent", "forget"]

# Under Algorithm 1 meanings can grow exponentially, and their sizes must stay within a float.
_MAX_TOKENS = 10**300


class SaidSentence(NamedTuple):
    """A sentence. If it is said in a scene, the `distractors` are in view beside what it means."""

    sentence: tuple[str, ...]
    distractors: Multiset | None


def descendants(
    founder: MeaningMap,
    utterances: Sequence[SaidSentence],
    new_learner: Callable[[int], Learner],
    bottleneck: int,
    gaps: Gaps,
    prior: Prior,
    seed: int,
    deadline: Deadline,
) -> Iterator[MeaningMap]:
    """Yield the language of each later generation, without end.

    A child hears `bottleneck` utterances, drawn with replacement, with its parent's meanings. Then
    it speaks by a map drawn from its belief. Where that is silent, it keeps a known meaning,
    invents one of the founder's sememes, or forgets and means nothing.
    """
    # With a stream of their own, the sentences heard are the same whichever learner hears them.
    speech, choice = Random(f"speech {seed}"), Random(f"choice {seed}")
    sememes = sorted({z for meaning in founder.values() for z in meaning})
    known = {w: founder[w] for w, entry in prior.known.items() if entry.fixed and w in founder}

    def invented(spoken: Mapping[str, Multiset]) -> Iterator[Multiset]:
        if "exclusive" in prior.assume:
            taken = {z for meaning in spoken.values() for z in meaning}
            free = [z for z in sememes if z not in taken]
            yield from (Multiset([z]) for z in choice.sample(free, len(free)))
        else:
            while sememes:
                yield Multiset([choice.choice(sememes)])

    parent = founder
    while True:
        learner = new_learner(choice.getrandbits(32))
        for line in range(1, bottleneck + 1):
            deadline.check()
            sentence, distractors = speech.choice(utterances)
            meaning = (
                parent(sentence) if distractors is None else parent.named(sentence) + distractors
            )
            learner.observe(Datum(sentence, (meaning,), line, scene=distractors is not None))
        belief = belief_of(learner)
        spoken = {**known, **({} if belief.empty else belief.draw(choice))}
        fillers = invented(spoken) if gaps == "invent" else iter(())
        parent = MeaningMap(
            {w: spoken[w] if w in spoken else next(fillers, EMPTY) for w in founder}
        )
        if any(meaning.size > _MAX_TOKENS for meaning in parent.values()):
            raise InputError(
                "a meaning has grown past the limit of 10^300 tokens; "
                "use fewer generations or a wider bottleneck"
            )
        yield parent
