"""`crosscheck`: compare a learner with the oracle, on sampled texts or on every text."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from random import Random
from typing import Any

from lexground.formal.corpus import Corpus, Datum
from lexground.formal.lexicon import Entry, Known, Lexicon, Prior
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import Row, YesOrNo
from lexground.runtime.workers import Progress, no_progress
from lexground.verification.crosscheck.every_text.alphabet import MOST_DATA, Bounds
from lexground.verification.crosscheck.every_text.decide import EveryText, decide_each
from lexground.verification.crosscheck.examiner import Examiner
from lexground.verification.crosscheck.failure import CRASH, PROPERTIES, STATE, Failure, Text
from lexground.verification.crosscheck.properties import guesses
from lexground.verification.crosscheck.sandbox import Sandbox, Stopped
from lexground.verification.crosscheck.texts import Sample
from lexground.verification.crosscheck.wording import spell_failure
from lexground.verification.learning.lookup import LearnerLike, find_learner

DEFAULT_PATIENCE = 5.0
SAMPLE_DEFAULTS = {"texts": 200, "morphemes": 50, "sememes": 50, "data": 200, "candidates": 3}
_LARGEST_SAMPLE = {"morphemes": 10_000, "sememes": 10_000, "data": 1_000_000, "candidates": 100}


@dataclass(frozen=True)
class Crosscheck(YesOrNo):
    """Whether each property held on every text tried; None where the search was cut short.

    Failures that `require` does not excuse come first. If the learner is `guessing`, its belief is
    a guess or graded. All holds under `assume` and so many `known` entries, and `uninformed` says
    that the learner takes no assumptions.

    `every_text` is None for sampled texts. Of their `prefixes`, `partial` had too many maps to list
    them all. Of the corpus's prefixes, `skipped` were not compared, and `unfit` were compared but
    fit no map. The learner `declined` some texts for their candidates.
    """

    learner: str
    passed: bool | None
    require: tuple[str, ...]
    properties: Mapping[str, bool | None]
    failures: tuple[Failure, ...]
    texts: int = 0
    prefixes: int = 0
    partial: int = 0
    skipped: int = 0
    unfit: int = 0
    declined: int = 0
    every_text: EveryText | None = None
    bounds: Bounds | None = None
    cause: Cause | None = None
    guessing: bool = False
    scene: bool = False
    assume: tuple[str, ...] = ()
    known: int = 0
    uninformed: bool = False
    seed: int | None = None

    def rows(self) -> list[Row]:
        reasons = {failure.property: failure.reason for failure in self.failures}
        return [
            {"property": name, "holds": holds, "reason": reasons.get(name)}
            for name, holds in self.properties.items()
        ]


def crosscheck(
    learner: LearnerLike,
    corpus: Corpus | None = None,
    *,
    require: str | Iterable[str] | None = None,
    others: bool = True,
    every_text: bool = False,
    trust_state: bool = False,
    texts: int | None = None,
    morphemes: int | None = None,
    sememes: int | None = None,
    data: int | None = None,
    length: int | None = None,
    multiplicity: int | None = None,
    candidates: int | None = None,
    scene: bool = False,
    known: Known | None = None,
    assume: Iterable[str] = (),
    prefixes: int | None = None,
    patience: float = DEFAULT_PATIENCE,
    timeout: float | None = DEFAULT_TIMEOUT,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Crosscheck:
    """Try a learner on the corpus, on every tiny text, and on random ones of up to `data` data.

    With `every_text`, decide its properties instead for all texts over the corpus's data or,
    without a corpus, within the bounds `morphemes`, `sememes`, `length` and `multiplicity`. The
    learner's state is derived from all that it can reach. `trust_state` takes its method `state()`
    in place of that, which is quicker but proves nothing.

    It passes if it has the properties in `require`, and neither raises nor takes `patience` seconds
    over one step. The default is `exact`, or `convergent` for a learner that guesses. With
    `others`, the remaining properties are reported too.
    """
    deadline, required = Deadline.after(timeout), _required(require)
    if not patience > 0:
        raise InputError("patience must be a number of seconds above 0")
    if corpus is not None:
        corpus.require_meanings("crosscheck")
        scene = scene or corpus.scene
        # Its parts are sent to the learner's process, which needs only the data.
        corpus = replace(corpus, scene=scene, source=None, forms=None, categories=None)
    if scene and ((corpus is not None and corpus.uncertain) or (candidates or 1) > 1):
        raise InputError("candidate meanings cannot be scenes as well; leave one of the two out")
    prior = _prior(known, assume, corpus)
    sizes = _given(morphemes=morphemes, sememes=sememes, candidates=candidates)
    bounding = _given(length=length, multiplicity=multiplicity)
    sampling = _given(texts=texts, data=data, prefixes=prefixes)
    _refuse(sampling if every_text else bounding, "with" if every_text else "without")
    if trust_state and not every_text:
        _refuse(["trust-state"], "without")
    if every_text and corpus is not None:
        _refuse(sizes | bounding, "with a corpus, whose data are the bounds of")
    bounds = Bounds(**sizes, **bounding, scene=scene) if every_text and corpus is None else None
    sizes = SAMPLE_DEFAULTS | sizes | sampling | ({"candidates": 1} if scene else {})
    _check_sizes(sizes)
    recipe = find_learner(learner).given(prior)

    with Sandbox(recipe) as sandbox:
        guessing = False
        with suppress(Stopped, Undecided):
            guessing = sandbox.run(partial(guesses, scene=scene), patience, deadline)
        required = required or ("convergent" if guessing else "exact",)
        result = Crosscheck(
            recipe.name,
            None,
            required,
            dict.fromkeys(PROPERTIES if others else required),
            (),
            guessing=guessing,
            scene=scene,
            assume=tuple(sorted(prior.assume)),
            known=len(prior.known),
            uninformed=bool(prior.assume) and not recipe.takes("assume"),
            seed=seed if recipe.seeded else None,
            bounds=bounds,
        )
        if every_text:
            work = partial(
                decide_each,
                over=bounds or _distinct(corpus or (), deadline),
                required=required,
                others=[name for name in result.properties if name not in required],
                deadline=deadline,
                seed=seed,
                trust_state=trust_state,
            )
            return _on_every_text(result, sandbox, work, patience, deadline)
        sizes.pop("prefixes", None)
        sample = Sample(
            **sizes,
            scene=scene,
            prior=prior,
            informed=guessing or not result.uninformed,
            late_errors="exact" in required,
        )
        examiner = Examiner(
            sandbox, [*result.properties], required, prior, patience, seed, deadline
        )
        tiny = list(sample.tiny())
        generated = chain(tiny, sample.random(Random(seed), deadline))
        examiner.run(
            corpus or (),
            prefixes,
            generated,
            len(tiny) + sample.texts + sample.long_texts,
            progress,
        )
        failures = _ranked(examiner.failures.values(), required)
        if failures:
            failures[0] = examiner.replayed(failures[0])
    finished = examiner.cause is None and CRASH not in examiner.failures
    held = result.properties if finished else ()
    return _judged(replace(result, **examiner.counts), held, failures, examiner.cause)


def assert_learner(learner: LearnerLike, corpus: Corpus | None = None, **options: Any) -> None:
    """Fail a test, showing the smallest text, unless the learner passes `crosscheck`."""
    __tracebackhide__ = True  # pytest then shows the caller's line
    result = crosscheck(learner, corpus, **{"others": False, **options})
    if result.cause and result.passed is None:
        why = result.every_text.obstacle() if result.every_text else result.cause.advice
        raise AssertionError(f"{result.learner} is undecided: {why}")
    if not result.passed:
        failure = result.failures[0]
        evidence = "\n".join(spell_failure(failure, most=100))
        raise AssertionError(f"{result.learner} {failure.verdict()}. {evidence}")


def _on_every_text(
    result: Crosscheck,
    sandbox: Sandbox,
    work: Callable[..., dict[str, EveryText]],
    patience: float,
    deadline: Deadline,
) -> Crosscheck:
    found, grace = {}, deadline.with_grace()
    try:
        deadline.check()
        found = sandbox.run(work, patience, grace)
    except Undecided:
        pass
    except Stopped as stopped:
        # Only now is it worth the cost of naming each text before the learner hears it. If all
        # goes well this time, the learner was not to blame.
        try:
            found = sandbox.run(work, patience, grace, traced=True)
        except (Stopped, Undecided) as again:
            crash = Failure(CRASH, str(stopped), getattr(again, "doing", None) or (), False)
            found = {CRASH: EveryText("refuted", 0, failure=crash)}
    failures = _ranked(filter(None, (answer.failure for answer in found.values())), result.require)
    held = [name for name, answer in found.items() if answer.outcome in ("proved", "holds")]
    unstarted = EveryText("undecided", 0, 0, cause=Cause.TIME)
    asked = [found.get(name, unstarted) for name in result.require]
    undecided = min((a for a in asked if a.cause), key=lambda a: a.covered or 0, default=None)
    result = _judged(result, held, failures, undecided.cause if undecided else None)
    if result.passed is False:
        deciding = next(answer for answer in found.values() if answer.failure is failures[0])
    else:
        deciding = undecided or max(asked, key=lambda answer: answer.states)
    return replace(result, every_text=deciding)


def _judged(
    result: Crosscheck, held: Iterable[str], failures: Sequence[Failure], cause: Cause | None
) -> Crosscheck:
    """Return the result with its verdicts, given the properties that `held` unless they failed."""
    verdicts = dict.fromkeys(held, True) | {failure.property: False for failure in failures}
    properties = {name: verdicts.get(name) for name in result.properties}
    failed = any(failure.property in (CRASH, STATE, *result.require) for failure in failures)
    passed = False if failed else all(properties[name] for name in result.require) or None
    cause = cause if passed is None else None
    return replace(
        result, passed=passed, properties=properties, failures=tuple(failures), cause=cause
    )


def _ranked(failures: Iterable[Failure], required: Sequence[str]) -> list[Failure]:
    order = [CRASH, STATE, *required, *PROPERTIES]
    return sorted(failures, key=lambda failure: order.index(failure.property))


def _required(require: str | Iterable[str] | None) -> tuple[str, ...]:
    required = tuple(dict.fromkeys([require] if isinstance(require, str) else require or ()))
    if require is not None and not (required and set(required) <= set(PROPERTIES)):
        raise InputError(f"require one or more of {', '.join(PROPERTIES)}")
    return required


def _prior(known: Known | None, assume: Iterable[str], corpus: Corpus | None) -> Prior:
    """Return the prior, without the sememes that the corpus ignores."""
    prior = Prior.of(known, assume)
    if corpus is None or not corpus.ignored:
        return prior
    prior.check_nonempty(corpus.ignored)
    entries = {
        w: Entry(entry.necessary.without(corpus.ignored), entry.possible.without(corpus.ignored))
        for w, entry in prior.known.items()
    }
    uncovered = [z for z in prior.known.uncovered if z not in corpus.ignored]
    return Prior(Lexicon.of(entries, uncovered), prior.assume)


def _distinct(data: Iterable[Datum], deadline: Deadline) -> Text:
    """Return the different data, or once there are too many or the time is up, those so far."""
    found: dict[Datum, None] = {}
    for datum in data:
        found[datum] = None
        if len(found) > MOST_DATA or deadline.expired:
            break
    return tuple(found)


def _given(**options: int | None) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(options: Iterable[str], when: str) -> None:
    for name in options:
        raise InputError(f"--{name} has no meaning {when} --every-text; leave it out")


def _check_sizes(sizes: Mapping[str, int]) -> None:
    for name, size in sizes.items():
        least, most = int(name != "texts"), _LARGEST_SAMPLE.get(name, 10**18)
        if not (isinstance(size, int) and least <= size <= most):
            raise InputError(f"{name} is {size!r}; give a whole number from {least} to {most:,}")
