"""The glosses that `predict --fit` guesses for interlinear text."""

from collections.abc import Iterator

import numpy as np

from lexground.commands.premises import ignoring
from lexground.reports.cells import Glossed
from lexground.reports.sections import Cells, Section, Table, Terms
from lexground.reports.wording import percent
from lexground.verification.prediction import Prediction

_SHOWN = 5
# A guess with less confidence than this is marked as one to check.
_SURE = 0.9


def out_of(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({percent(part / max(whole, 1))})"


def verdict(result: Prediction) -> Iterator[str]:
    """Yield how many tokens have a guess, and how often such guesses are right."""
    glosses = [gloss for item in result.items for gloss in item.glosses or ()]
    guessed = len(glosses) - glosses.count(None)
    scope = ignoring(result.factored.corpus)
    if (trial := result.held_out) and trial.guessed:
        right = out_of(trial.right, trial.guessed)
        record = f"in training held out, {right} such guesses were right"
    else:
        record = "training is too short to tell how often such guesses are right"
    tokens = out_of(guessed, len(glosses))
    yield f"Guessed, not proved{scope}: a gloss for {tokens} test tokens; {record}."
    if score := result.gloss_score:
        right = out_of(score.right, score.tokens)
        yield f"Guessed glosses, which prove nothing: right for {right} glossed tokens."


def sections(result: Prediction) -> Iterator[Section]:
    """Yield the sentences with each token above its guess, those without glosses first."""

    def row(index: int) -> Cells:
        item = result.items[index]
        guesses = map(_written, item.glosses or (), item.confidences or ())
        words = [[pair] for pair in zip(item.morphemes or (), guesses, strict=True)]
        # A gloss has no space of its own.
        doubtful = Glossed(words, lambda _, gloss: gloss == "?" or " " in gloss)
        return {"line": item.line, "sentence": doubtful}

    key = f"Guesses in context, with the confidence if it is below {_SURE}, or ? for none."
    indices = np.argsort(result.verdicts.glossed, kind="stable").tolist()
    line = "line {line}:", "{sentence}"
    yield Table("Guessed glosses", indices, row, note=key, heading=key, most=_SHOWN, line=line)
    yield Terms({"confidence": "An estimate, from 0 to 1, of the chance that a guess is right."})


def _written(gloss: str | None, confidence: float | None) -> str:
    if gloss is None or confidence is None:
        return "?"
    return gloss if round(confidence, 2) >= _SURE else f"{gloss} ({confidence:.2f})"
