"""What a command hands back to the command line."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import chain
from typing import Any

from lexground.reports.sections import Section, Verdict
from lexground.runtime.result import Result, plain


class Exit(IntEnum):
    ANSWERED = 0
    NO = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    FAULT = 70
    INTERRUPTED = 130
    # As a shell reports any program whose reader has gone.
    PIPE_CLOSED = 141


@dataclass(frozen=True)
class Answer:
    """A result, with the sections of its report, of which the first is the `Verdict`.

    `sections` is best a generator, since `--json` never reads it. `extra` holds JSON keys that
    belong to the call and not to the result. `caveats` are sentences for what the result cannot
    know of, such as what reading a file left out: they join the first line, and the picture.
    """

    result: Result
    sections: Iterable[Section]
    exit: Exit = Exit.ANSWERED
    extra: Mapping[str, Any] = field(default_factory=dict)
    caveats: Sequence[str] = ()

    def report(self) -> Iterator[Section]:
        """Return the sections, with the caveats in the verdict."""
        sections = iter(self.sections)
        first = next(sections)
        if isinstance(first, Verdict):
            first = replace(first, headline=" ".join([first.headline, *self.caveats]))
        return chain([first], sections)

    def adding(self, *sections: Section, **extra: Any) -> "Answer":
        """Return the answer with more sections at its end, and more JSON keys."""
        return replace(self, sections=chain(self.sections, sections), extra={**self.extra, **extra})

    def document(self) -> dict[str, Any]:
        """Return the one JSON object that `--json` prints."""
        return {**self.result.to_json(), **plain(self.extra)}
