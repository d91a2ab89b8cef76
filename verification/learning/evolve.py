"""`evolve`: pass a language down chains of learners, and measure how it changes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, field, replace
from random import Random
from statistics import fmean
from typing import get_args

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.generate import generate
from lexground.formal.learners.protocol import present
from lexground.formal.lexicon import Known, Prior
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.formal.sequences import Sequences
from lexground.formal.transmission import Gaps, SaidSentence, descendants
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import Result, Row
from lexground.runtime.sweep import Sweep
from lexground.runtime.workers import Progress, no_progress
from lexground.verification.coverage import covered
from lexground.verification.learning.lookup import LearnerLike, Recipe, find_learners, untold

DEFAULT_LEARNERS = ("algorithm2",)
DEFAULT_BOTTLENECK = 50
DEFAULT_GENERATIONS = 20
DEFAULT_SEEDS = 5

_SENTENCES_TESTED = 200


@dataclass(frozen=True, slots=True)
class Generation:
    """One language of a chain; generation 0 is the founder's.

    `fidelity` and `retained` are the shares of morphemes that mean what they did to the parent and
    to the founder. `intelligible` is the share of sentences that mean what they did to the founder.
    `size` is the mean number of sememe tokens in a meaning, and `distinct` counts the meanings.
    """

    generation: int
    fidelity: float
    retained: float
    intelligible: float
    size: float
    distinct: int


@dataclass(frozen=True)
class Chain:
    """The generations of one learner at one bottleneck, and the last one's language."""

    learner: str
    bottleneck: int
    seed: int
    generations: tuple[Generation, ...] = field(repr=False)
    language: MeaningMap = field(repr=False)


@dataclass(frozen=True)
class Evolution(Result):
    """Chains from one founder, who lacks a corpus's `non_additive` and ignored sememes.

    The founder's language thus has the share `covered` of the corpus's sememe tokens.
    The `untold` learners take no assumptions. Unless `complete`, some chains are missing, or the
    founder too, for the `cause` given.
    """

    complete: bool
    cause: Cause | None
    founder: MeaningMap | None = field(repr=False)
    non_additive: tuple[str, ...]
    covered: float
    chains: tuple[Chain, ...]
    assume: tuple[str, ...]
    known: int
    untold: tuple[str, ...]

    def rows(self) -> list[Row]:
        return [
            {"learner": c.learner, "bottleneck": c.bottleneck, "seed": c.seed, **asdict(generation)}
            for c in self.chains
            for generation in c.generations
        ]


def evolve(
    corpus: Corpus | None = None,
    learners: LearnerLike | Iterable[LearnerLike] = DEFAULT_LEARNERS,
    *,
    lexicon: Known | None = None,
    known: Known | None = None,
    assume: Iterable[str] = (),
    scene: bool = False,
    bottleneck: int | Iterable[int] = DEFAULT_BOTTLENECK,
    generations: int = DEFAULT_GENERATIONS,
    seeds: int = DEFAULT_SEEDS,
    gaps: Gaps = "invent",
    timeout: float | None = None,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress = no_progress,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Evolution:
    """Run `seeds` chains for each learner and each bottleneck.

    Speakers draw on the corpus's sentences. The founder speaks by `lexicon`, or else by a map that
    fits the corpus. With no corpus, both are generated. The founder agrees with the `known`
    meanings and with what learners may `assume`, and every child starts from those. With `scene`,
    or a corpus of scenes, a child sees distractors beside each meaning.
    """
    widths = list(dict.fromkeys(bottleneck if isinstance(bottleneck, Iterable) else [bottleneck]))
    if min(generations, seeds, *widths, len(widths)) < 1 or gaps not in get_args(Gaps):
        raise InputError(
            "bottleneck, generations and seeds must be 1 or more; gaps is invent or forget"
        )
    deadline, prior = Deadline.after(timeout), Prior.of(known, assume)
    if gaps == "forget" and "nonempty" in prior.assume:
        raise InputError("cannot assume nonempty if gaps are forgotten; let speakers invent them")
    recipes = [recipe.given(prior, deadline) for recipe in find_learners(learners)]
    if corpus is None:
        if lexicon is not None:
            raise InputError("a lexicon needs sentences to be spoken; name a file of them too")
        corpus, lexicon = _generated(prior, seed)
    corpus = replace(corpus, scene=True) if scene else corpus
    # Learners take turns, so that a sweep which is cut short has some chains of each.
    tasks = ((r, width, s) for s in range(seed, seed + seeds) for r in recipes for width in widths)
    founder, non_additive, chains, cause = None, tuple[str, ...](), list[Chain](), None
    try:
        founder, non_additive = _founder(corpus, lexicon, prior, deadline)
        utterances = _utterances(corpus, founder, seed, deadline)
        tested = Random(seed).sample(utterances, min(len(utterances), _SENTENCES_TESTED))
        lineage = _Lineage(founder, utterances, tested, generations, gaps, deadline)
        with Sweep(executor, deadline, progress, checkpoint) as sweep:
            total = seeds * len(recipes) * len(widths)
            chains += sweep.map(lineage, tasks, Chain, skip_lost=True, total=total)
    except Undecided as undecided:
        cause = undecided.cause
    names = [recipe.name for recipe in recipes]
    chains.sort(key=lambda chain: (names.index(chain.learner), widths.index(chain.bottleneck)))
    return Evolution(
        complete=cause is None,
        cause=cause,
        founder=founder,
        non_additive=non_additive,
        covered=covered(corpus, [*non_additive, *corpus.ignored]) if lexicon is None else 1.0,
        chains=tuple(chains),
        assume=tuple(sorted(prior.assume)),
        known=sum(w in corpus.sentences.index for w in prior.known),
        untold=untold(recipes),
    )


def _generated(prior: Prior, seed: int) -> tuple[Corpus, MeaningMap]:
    """Return sentences and a founder. One sememe for each morpheme meets every assumption."""
    made = generate(morphemes=50, sememes=40, length=(2, 5), meaning_size=(1, 2), seed=seed)
    founder = made.lexicon
    if prior.assume:
        founder = MeaningMap({w: [f"s{i}"] for i, w in enumerate(founder)})
    no_candidates = np.zeros_like(made.corpus.offsets)
    return replace(made.corpus, meanings=Sequences.of([]), offsets=no_candidates), founder


def _founder(
    corpus: Corpus, lexicon: Known | None, prior: Prior, deadline: Deadline
) -> tuple[MeaningMap, tuple[str, ...]]:
    if lexicon is not None:
        entries = Prior.of(lexicon, ()).known
        if not corpus.morphemes:
            raise InputError(f"{corpus.name} has no data; evolve needs at least one sentence")
        for w in corpus.morphemes:
            if w not in entries or not entries[w].fixed:
                raise InputError(f"the lexicon does not fix the meaning of {w!r}; give it one")
        founder = MeaningMap({w: entries[w].possible for w in corpus.morphemes})
        if not prior.allows(founder):
            raise InputError(
                "the founder's lexicon disagrees with what is known or assumed; change one of them"
            )
        return founder, ()
    from lexground.solvers.oracle import equivalence_class
    from lexground.solvers.system import Goal

    corpus.require_meanings("evolve without a lexicon")
    if corpus.scene and "nonempty" not in prior.assume:
        raise InputError(
            "a founder whose words all mean nothing would fit these scenes; "
            "give a lexicon, or assume nonempty or one-to-one"
        )
    oracle = equivalence_class(corpus, deadline, prior=prior, goal=Goal.FEASIBILITY, explain=False)
    oracle.require_map()
    if oracle.contradicted:
        raise InputError(f"{corpus.name} contradicts what is known or assumed; solve shows where")
    if oracle.conflicts and not oracle.additive:
        raise InputError(f"no map fits any sememe of {corpus.name}; give a lexicon, as from fit")
    non_additive = tuple(z for z in oracle.set_aside if z not in corpus.ignored)
    return next(oracle.maps(deadline)), non_additive


def _utterances(
    corpus: Corpus, founder: MeaningMap, seed: int, deadline: Deadline
) -> list[SaidSentence]:
    """Return what speakers say. A scene's distractors are what the founder does not mean by it.

    In a sentence set, which shows no scenes, they are what the founder means by another sentence.
    """
    rng, utterances = Random(f"scenes {seed}"), []
    for datum in corpus:
        deadline.check()
        distractors = None
        if corpus.scene and datum.meanings:
            distractors = present(datum) - founder.named(datum.bag)
        elif corpus.scene:
            distractors = founder.named(rng.choice(corpus).bag)
        utterances.append(SaidSentence(datum.sentence, distractors))
    return utterances


@dataclass(frozen=True)
class _Lineage:
    """What all chains share. Calling it runs one."""

    founder: MeaningMap
    utterances: Sequence[SaidSentence]
    tested: Sequence[SaidSentence]
    generations: int
    gaps: Gaps
    deadline: Deadline

    def __call__(self, task: tuple[Recipe, int, int]) -> Chain:
        recipe, bottleneck, seed = task
        founder = parent = self.founder
        meant = {bag: founder(bag) for bag in (Multiset(u.sentence) for u in self.tested)}
        line = descendants(
            founder,
            self.utterances,
            recipe,
            bottleneck,
            self.gaps,
            recipe.prior,
            seed,
            self.deadline,
        )
        history = [self._measured(0, founder, founder, meant)]
        with recipe.blamed():
            for number, child in zip(range(1, self.generations + 1), line, strict=False):
                history.append(self._measured(number, child, parent, meant))
                parent = child
        return Chain(recipe.name, bottleneck, seed, tuple(history), parent)

    def _measured(
        self, number: int, child: MeaningMap, parent: MeaningMap, meant: Mapping[Multiset, Multiset]
    ) -> Generation:
        return Generation(
            number,
            fmean(child[w] == parent[w] for w in child),
            fmean(child[w] == self.founder[w] for w in child),
            fmean(child(bag) == meaning for bag, meaning in meant.items()),
            fmean(meaning.size for meaning in child.values()),
            len(set(child.values())),
        )
