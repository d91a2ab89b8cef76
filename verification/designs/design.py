"""`design`: choose sentences for what they determine."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np

from lexground.formal.corpus import Corpus
from lexground.formal.learners.recipe import Recipe
from lexground.formal.lexicon import NO_PRIOR, ONE_TO_ONE, Known, Prior
from lexground.formal.sequences import normalise
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.solvers.system import Goal
from lexground.verification.coverage import covered
from lexground.verification.designs.chosen import Design, Use, design_of, unfinished
from lexground.verification.designs.demands import demands_of
from lexground.verification.designs.judge import Judge, decided
from lexground.verification.designs.lab import Lab, blank_study, meant, own_sememes, sentences_of
from lexground.verification.designs.pool import most_telling, spanning
from lexground.verification.designs.subsets import pruned, smaller
from lexground.verification.identifiability.assumptions import fixed_meanings, known_morphemes
from lexground.verification.learning.lookup import LearnerLike, find_learner, find_learners

# Unless asked, a smallest subset is sought only among so many data, and for so many seconds.
_FEW_DATA = 40
_BRIEFLY = 10
_USES = {
    "scratch": "a design from nothing",
    "repair": "--repair",
    "pool": "a choice from a pool",
    "next": "--next",
    "corpus": "cutting down a corpus",
}


def design(
    corpus: Corpus | None = None,
    annotated: Corpus | None = None,
    *,
    morphemes: int | None = None,
    length: int | None = None,
    trials: int | None = None,
    frequencies: Sequence[int] = (),
    balanced: bool = False,
    meet: int | None = None,
    spacing: int = 0,
    distractors: int = 0,
    scene: bool = False,
    words: Sequence[str] = (),
    objects: Sequence[str] = (),
    defeat: LearnerLike | None = None,
    separate: Sequence[LearnerLike] = (),
    meanings: bool = False,
    subjects: int | None = None,
    test: int | None = None,
    repair: bool = False,
    pool: bool = False,
    next: bool = False,
    smallest: bool = False,
    known: Known | None = None,
    assume: Iterable[str] = (),
    timeout: float | None = DEFAULT_TIMEOUT,
    seed: int = 0,
) -> Design:
    """Make a design from nothing, repair one, choose from a pool, or cut down a corpus.

    Without a corpus, give `length`, and `morphemes` or their names as `words`; a request that is
    proved impossible is an `InputError`. `separate` names two learners: subjects who learn as the
    first does are to rule out the second.

    A sentence set is a pool, and so is a corpus with `pool`, `next` or `annotated`.
    With distractors or scenes and no `assume`, a design to be run assumes one-to-one.
    """
    deadline, frequencies = Deadline.after(timeout), tuple(frequencies or ())
    _require_whole(
        1, morphemes=morphemes, length=length, trials=trials, meet=meet, subjects=subjects
    )
    _require_whole(0, spacing=spacing, distractors=distractors)
    _require_whole(2, test=test)
    for frequency in frequencies:
        _require_whole(1, frequencies=frequency)
    if corpus is not None and not corpus.morphemes:
        raise InputError(f"{corpus.name} has no morphemes; design needs at least one sentence")
    words, objects = _names("words", words), _names("objects", objects)
    use = _use(corpus, annotated, repair=repair, pool=pool, next=next)
    _only(
        use,
        {"scratch"},
        morphemes=morphemes,
        trials=trials,
        frequencies=frequencies,
        balanced=balanced,
        meet=meet,
        spacing=spacing,
        distractors=distractors,
        words=words,
        objects=objects,
        defeat=defeat,
        separate=separate,
        meanings=meanings,
    )
    _only(use, {"scratch", "repair"}, length=length, subjects=subjects, test=test)
    if use == "repair" and (next or annotated is not None):
        raise InputError("--repair takes one file, and no --next")
    if corpus is not None and scene:
        corpus = replace(corpus, scene=True)
    scene = corpus.scene if corpus else scene or distractors > 0
    prior = Prior.of(known, assume) if known or assume else NO_PRIOR
    if scene and not prior.assume and use in ("scratch", "repair"):
        prior = Prior.of(prior.known, ONE_TO_ONE)
    wholly = Prior.of(fixed_meanings(prior), prior.assume) if prior.known else prior
    lab = Lab(wholly, subjects or (1 if test or separate else None), test, seed, deadline)
    try:
        if corpus is None:
            morphemes = _size(morphemes, words, objects, wholly)
            if morphemes is None or length is None or annotated or pool or next or repair:
                raise InputError("give a file to work on, or else --morphemes and --length")
            demands = demands_of(
                morphemes,
                length,
                trials,
                frequencies,
                balanced=balanced,
                meet=meet,
                spacing=spacing,
            )
            blank = blank_study(
                morphemes, [*words, *_others(words, wholly)], objects, wholly, scene
            )
            if separate:
                result = lab.separating(blank, demands, distractors, *_rivals(separate, defeat))
            else:
                learner = None if defeat is None else find_learner(defeat)
                result = lab.invented(
                    blank, demands, distractors, learner, meanings or bool(objects)
                )
        elif use == "repair":
            result = lab.repaired(sentences_of(corpus) if pool else corpus, length)
        elif use == "corpus":
            result = _cut_down(corpus, prior, smallest, seed, deadline)
        else:
            result = _from_pool(use, corpus, annotated, prior, smallest, seed, deadline)
    except Undecided as error:
        result = unfinished(Design(use), error)
    if corpus and corpus.ignored and use == "repair":
        result = replace(
            result, ignored_sememes=corpus.ignored, covered=covered(corpus, corpus.ignored)
        )
    if corpus and prior.known:
        result = replace(result, known=len(known_morphemes(corpus, prior)))
    return replace(result, assume=tuple(sorted(prior.assume)))


def _require_whole(least: int, **numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and not (isinstance(number, Integral) and number >= least):
            raise InputError(f"--{name} is {number!r}; give a whole number, {least} or more")


def _names(option: str, given: Sequence[str]) -> tuple[str, ...]:
    names = tuple(map(normalise, given.split() if isinstance(given, str) else given))
    for name, times in Counter(names).items():
        if times > 1 or name.split() != [name] or name == "|":
            raise InputError(f"--{option} has {name!r}; give each name once, with no space in it")
    return names


def _others(words: Sequence[str], prior: Prior) -> list[str]:
    """Return the known words that the user's own names leave out."""
    return [w for w in prior.known if w not in words] if words else []


def _size(
    morphemes: int | None, words: Sequence[str], objects: Sequence[str], prior: Prior
) -> int | None:
    named = len(words) + len(_others(words, prior))
    if named and morphemes not in (None, named):
        raise InputError(f"--morphemes is {morphemes:,}, and {named:,} are named; leave it out")
    return morphemes or named or len(objects) or None


def _rivals(separate: Sequence[LearnerLike], defeat: LearnerLike | None) -> list[Recipe]:
    if isinstance(separate, str) or len(separate) != 2:
        raise InputError("--separate takes two learners: the true one, and the one to rule out")
    if defeat is not None:
        raise InputError("--separate and --defeat are two aims for one design; choose one")
    return find_learners(separate)


def _use(
    corpus: Corpus | None, annotated: Corpus | None, *, repair: bool, pool: bool, next: bool
) -> Use:
    if corpus is None:
        return "scratch"
    if repair or next:
        return "repair" if repair else "next"
    by_meanings = corpus.has_meanings and corpus.sememes and not pool and annotated is None
    return "corpus" if by_meanings else "pool"


def _only(use: Use, uses: set[str], **options: object) -> None:
    """Refuse the options that were given, unless this is one of their uses."""
    if use not in uses and (given := [f"--{name}" for name, value in options.items() if value]):
        remedy = "add --repair" if "repair" in uses else "leave out the file"
        raise InputError(f"{_USES[use]} takes no {', '.join(given)}; leave that out, or {remedy}")


def _from_pool(
    use: Use,
    pool: Corpus,
    annotated: Corpus | None,
    prior: Prior,
    prove: bool,
    seed: int,
    deadline: Deadline,
) -> Design:
    if pool.scene:
        raise InputError(
            "a pool's sentences are chosen for their exact meanings, which scenes do not give; "
            "leave out --scene"
        )
    if use == "next":
        rows = most_telling(pool, annotated, prior, deadline)
        others = tuple(sorted(pool.lines[rows[1:]].tolist()))
        return replace(design_of(use, pool.take(rows[:1]), smallest=True), determines=others)
    try:
        basis = pool.take(spanning(pool, annotated, prior, deadline))
    except Undecided as error:
        return unfinished(design_of(use, pool, smallest=False), error)
    if not prior.one_to_one or annotated is not None or prior.known:
        # A basis suffices under any assumption, but fewer sentences may too.
        return design_of(use, basis, smallest=prior.assume <= {"nonempty"})
    # One-to-one maps differ only in the names of their sememes, so one stands for all.
    labelled = meant(pool, own_sememes(pool.morphemes, prior))
    result = _cut_down(labelled, prior, prove, seed, deadline)
    chosen = pool.take(np.array(result.lines) - 1)
    return replace(result, use=use, lines=tuple(chosen.lines.tolist()), corpus=chosen)


def _cut_down(corpus: Corpus, prior: Prior, prove: bool, seed: int, deadline: Deadline) -> Design:
    """Return the best subset found in time that leaves the same class on the additive sememes."""
    best, irreducible, smallest, stopped = np.arange(len(corpus)), False, False, None
    set_aside, rng = corpus.ignored, np.random.default_rng(seed)
    try:
        found = decided(corpus, prior, Goal.FEASIBILITY, deadline)
        if not found.additive:
            raise InputError(
                f"no map{' that agrees with the premises' if prior else ''} fits any sememe of "
                f"{corpus.name}, so there is no class to keep; "
                "solve shows the conflicts, and --pool chooses by the sentences alone"
            )
        set_aside, additive = found.set_aside, found.corpus.ignoring(found.set_aside)
        # Where meanings are certain and consistent, every equation follows from a basis.
        if not (corpus.uncertain or corpus.scene):
            best = spanning(corpus, None, NO_PRIOR, deadline)
        start = best
        judge = Judge(additive.take(start).over(additive.sememes), prior, deadline)
        for rows in pruned(judge, np.ones(len(start), bool), rng):
            best = start[rows]
        irreducible = True
        if prove or len(corpus) <= _FEW_DATA:
            judge = Judge(additive, prior, deadline if prove else deadline.within(_BRIEFLY))
            for rows in smaller(judge, len(best), rng):
                best = rows
            smallest = True
    except Undecided as error:
        stopped = error if prove or not irreducible else None
    result = design_of("corpus", corpus.take(best), smallest=smallest)
    result = replace(
        result,
        irreducible=irreducible,
        ignored_sememes=set_aside,
        covered=covered(corpus, set_aside),
    )
    return unfinished(result, stopped) if stopped else result
