"""How to make fresh copies of a learner, with its parameters and what it is told."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from lexground.formal.corpus import Datum
from lexground.formal.learners.parameters import Ranges, require_share
from lexground.formal.learners.protocol import Learner
from lexground.formal.lexicon import NO_PRIOR, Prior
from lexground.runtime.deadline import NEVER, Deadline
from lexground.runtime.errors import InputError, LexgroundError
from lexground.runtime.scripts import describe, run_script


class ClassInFile(NamedTuple):
    """A class with the text of its file, so that another process or machine can load it."""

    path: Path
    code: bytes
    name: str

    def load(self) -> Callable[..., Learner]:
        factory = getattr(_run(self.code, str(self.path)), self.name, None)
        if not callable(factory):
            raise InputError(f"{self.path} has no class {self.name}; write file.py:Class")
        return factory  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Recipe:
    """How to make fresh copies of one learner. It can be sent to another process.

    `lapse` is the rate at which it guesses in a test, whatever it has learned, if that is set.
    """

    name: str
    source: Callable[..., Learner] | ClassInFile
    parameters: Mapping[str, Any] = field(default_factory=dict)
    prior: Prior = NO_PRIOR
    deadline: Deadline = NEVER
    lapse: float | None = None
    _unset: frozenset[str] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        # Reading a signature takes longer than a short run does, so it is done once.
        keywords = frozenset(_keywords(factory := self.factory()))
        # What a `functools.partial` sets stays in its signature.
        bound = factory.keywords if isinstance(factory, partial) else ()
        object.__setattr__(self, "_unset", keywords.difference(self.parameters, bound))
        if "lapse" in keywords:
            # The learner has its own account of lapses.
            object.__setattr__(self, "lapse", 0.0)
        elif "lapse" in self.parameters:
            own = dict(self.parameters)
            object.__setattr__(self, "lapse", require_share("lapse", own.pop("lapse")))
            object.__setattr__(self, "parameters", own)

    @property
    def file(self) -> Path | None:
        return self.source.path if isinstance(self.source, ClassInFile) else None

    def factory(self) -> Callable[..., Learner]:
        return self.source.load() if isinstance(self.source, ClassInFile) else self.source

    @property
    def definition(self) -> Callable[..., Learner]:
        """The learner's class, from within any `functools.partial`."""
        factory = self.factory()
        return factory.func if isinstance(factory, partial) else factory

    @property
    def built_in(self) -> bool:
        return getattr(self.source, "__module__", "").startswith("lexground.") and not self.file

    @property
    def ranges(self) -> Ranges:
        """The ranges that the learner declares, for the parameters that the user has left unset."""
        declared = getattr(self.definition, "ranges", {})
        keywords = _keywords(self.definition)
        try:
            ranges = {name: (float(least), float(most)) for name, (least, most) in declared.items()}
            if all(k in keywords and -inf < lo < hi < inf for k, (lo, hi) in ranges.items()):
                return {k: ends for k, ends in ranges.items() if self.takes(k)}
        except (AttributeError, TypeError, ValueError):
            pass
        raise InputError(
            f"the ranges of {self.name} are {declared!r}; write {{name: (least, most)}}, with two "
            "finite numbers for a parameter of its constructor"
        )

    @property
    def settings(self) -> dict[str, Any]:
        """The learner's own parameters, as set or by default, if JSON can hold them."""
        defaults = {name: keyword.default for name, keyword in _keywords(self.factory()).items()}
        own = {k: v for k, v in defaults.items() if k not in self._offers(0)} | dict(
            self.parameters
        )
        return {k: v for k, v in own.items() if isinstance(v, str | int | float | None)}

    @property
    def seeded(self) -> bool:
        """Whether the learner takes its seed from the run."""
        return self.takes("seed")

    def takes(self, keyword: str) -> bool:
        """Say whether the constructor has this parameter, and the user has left it unset."""
        return keyword in self._unset

    def given(self, prior: Prior, deadline: Deadline = NEVER) -> "Recipe":
        """Return the recipe for learners that start from these assumptions and known meanings."""
        return replace(self, prior=prior, deadline=deadline)

    def arguments(self, seed: int = 0) -> dict[str, Any]:
        """Return the constructor's arguments: the user's, and what it takes from the run."""
        offered = {k: v for k, v in self._offers(seed).items() if self.takes(k)}
        return offered | dict(self.parameters)

    def _offers(self, seed: int) -> dict[str, Any]:
        prior, deadline = self.prior, self.deadline
        return {"seed": seed, "assume": prior.assume, "known": prior.known, "deadline": deadline}

    def __call__(self, seed: int = 0, **parameters: Any) -> Learner:
        """Return a learner that has seen none of the text.

        One that does not take `known` first hears each known morpheme alone, with its meaning.
        """
        learner, known = self.factory()(**self.arguments(seed), **parameters), self.prior.known
        # A lexicon that is silent on some sememes gives no morpheme's whole meaning.
        if not (self.takes("known") or known.uncovered):
            for w, entry in known.items():
                if entry.fixed:
                    learner.observe(Datum((w,), (entry.possible,)))
        return learner

    def trained(self, text: Iterable[Datum], seed: int = 0, /, **parameters: Any) -> Learner:
        """Return a learner that has seen a whole text."""
        learner = self(seed, **parameters)
        for datum in text:
            learner.observe(datum)
        return learner

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn what the learner raises into a message that says where."""
        try:
            yield
        except LexgroundError:
            raise
        except (Exception, SystemExit) as error:
            raise InputError(
                f"{self.name} failed: {describe(error)}; "
                "crosscheck finds a small text that shows it"
            ) from error


def _keywords(factory: Callable[..., Learner]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(factory).parameters


# A learner's file is run once for each version of it.
_run = cache(run_script)
