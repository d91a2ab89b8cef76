"""Finding a learner from its name or its file, with its parameters."""

import importlib
import inspect
import json
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from lexground.formal.learners.protocol import Learner
from lexground.formal.learners.recipe import ClassInFile
from lexground.formal.learners.recipe import Recipe as Recipe
from lexground.runtime.errors import InputError

LEARNERS = {
    "algorithm1": "formal.learners.algorithm1:Algorithm1",
    "algorithm2": "formal.learners.factored.learner:Algorithm2",
    "algorithm2-literal": "formal.learners.algorithm2:Algorithm2Literal",
    "skip-large": "formal.learners.bounded:SkipLarge",
    "keep-first": "formal.learners.bounded:KeepFirst",
    "skip-unknown": "formal.learners.bounded:SkipUnknown",
    "siskind": "formal.learners.siskind:Siskind",
    "fazly": "formal.learners.fazly:Fazly",
    "propose-but-verify": "formal.learners.propose_but_verify:ProposeButVerify",
    "pursuit": "formal.learners.pursuit:Pursuit",
    "kachergis": "formal.learners.kachergis:Kachergis",
    "rescorla-wagner": "formal.learners.rescorla_wagner:RescorlaWagner",
    "cooccurrence": "formal.learners.cooccurrence:Cooccurrence",
    "bayesian-decay": "formal.learners.bayesian_decay:BayesianDecay",
    "noisy-observer": "formal.learners.noisy_observer:NoisyObserver",
    "ideal": "verification.learning.ideal:Ideal",
}

_SPELLING = re.compile(r"(?:(?P<file>.+\.py):)?(?P<name>[\w-]+)(?::(?P<parameters>\w+=.*))?")


LearnerLike = str | Recipe | Callable[..., Learner]


def find_learner(learner: LearnerLike) -> Recipe:
    """Return the recipe for a class, a `name` or a `file.py:Class`.

    Either spelling may end in parameters, as in `pursuit:gamma=0.05,threshold=0.8`.
    """
    if isinstance(learner, Recipe):
        return learner
    if isinstance(learner, str):
        recipe = _parse(learner)
    elif callable(learner):
        recipe = Recipe(_name(learner), learner)
    else:
        raise InputError("give a learner's class, not an instance: each run needs a fresh one")
    _check(recipe)
    if isinstance(learner, str) and not recipe.file:
        # A built-in learner checks its parameters when it is made.
        recipe()
    return recipe


def find_learners(learners: LearnerLike | Iterable[LearnerLike]) -> list[Recipe]:
    """Return the recipes for one learner or several, which must have different names."""
    several = isinstance(learners, Iterable) and not isinstance(learners, str)
    recipes = list(map(find_learner, learners if several else [learners]))  # type: ignore[arg-type]
    if not recipes or len({recipe.name for recipe in recipes}) < len(recipes):
        raise InputError("name at least one learner, and none of them twice")
    return recipes


def untold(recipes: Iterable[Recipe]) -> tuple[str, ...]:
    """Return the names of the learners that have no way to be told of their run's assumptions."""
    return tuple(r.name for r in recipes if r.prior.assume and not r.takes("assume"))


def _parse(text: str) -> Recipe:
    match = _SPELLING.fullmatch(text)
    if not match or not (match["file"] or match["name"] in LEARNERS):
        raise InputError(
            f"there is no learner {text!r}; write file.py:Class, or one of {', '.join(LEARNERS)}"
        )
    settings = match["parameters"].split(",") if match["parameters"] else []
    parameters = {key: _value(value) for key, _, value in (s.partition("=") for s in settings)}
    if match["file"]:
        return Recipe(text, _read(Path(match["file"]), match["name"]), parameters)
    module, _, name = LEARNERS[match["name"]].partition(":")
    factory = getattr(importlib.import_module(f"lexground.{module}"), name)
    return Recipe(text, factory, parameters)


def _name(factory: Callable[..., Learner]) -> str:
    if isinstance(factory, partial):
        settings = [*map(str, factory.args), *(f"{k}={v}" for k, v in factory.keywords.items())]
        return f"{_name(factory.func)}:{','.join(settings)}"
    return getattr(factory, "__name__", type(factory).__name__)


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _check(recipe: Recipe) -> None:
    factory = recipe.factory()
    if inspect.isclass(factory):
        for method in ("observe", "belief"):
            if not callable(getattr(factory, method, None)):
                raise InputError(f"{recipe.name} is not a learner: it has no method {method}")
    signature = inspect.signature(factory)
    try:
        signature.bind(**recipe.arguments())
    except TypeError as error:
        takes = ", ".join(signature.parameters) or "no parameter"
        raise InputError(f"cannot make {recipe.name}: {error}; it takes {takes}") from error


def _read(path: Path, name: str) -> ClassInFile:
    try:
        return ClassInFile(path.resolve(), path.read_bytes(), name)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
