"""Certificates: writing one for a result, and checking one against the data."""

import json
from dataclasses import dataclass, field
from typing import Any

from lexground.formal.corpus import Corpus
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError, InvariantError
from lexground.runtime.files import PathLike, read_bytes, write_text
from lexground.runtime.result import HIDDEN, Result
from lexground.verification.certificates import checker
from lexground.verification.certificates.data import as_checked, data_of

# The rest of the time is kept for checking the proof that was found.
_FOR_PROVING = 0.7


@dataclass(frozen=True)
class Verification(Result):
    """What the checker found: `verified` is None if it ran out of time.

    The verdict rests on the data and on `premises` alone. Without one, `reason` says why. It leaves
    out the sememes that are `set_aside`, and so speaks of the share `covered` of all sememe tokens.
    Of the `test_sentences`, it shows so many to be `determined`.
    """

    verified: bool | None
    verdict: str | None = None
    premises: tuple[str, ...] = ()
    certified: tuple[str, ...] = ()
    not_certified: tuple[str, ...] = ()
    reason: str | None = None
    cause: Cause | None = None
    set_aside: tuple[str, ...] = ()
    covered: float | None = None
    determined: int = 0
    test_sentences: int = 0
    other_data: bool = field(default=False, repr=False, metadata=HIDDEN)


@dataclass(frozen=True)
class Certificate(Verification):
    """A certificate's `text`, which the checker has accepted, or None if there was no time.

    It is `complete` unless some part, such as one conflict of many, was left out for lack of time.
    """

    complete: bool = False
    text: str | None = field(default=None, repr=False, metadata=HIDDEN)


def certify(
    result: Result,
    *corpora: Corpus,
    output: PathLike | None = None,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Certificate:
    """Prove the verdict of `check`, `solve` or `predict`, given the corpora that it was given.

    The certificate is written to `output`, if that is given and a proof is found in time.
    """
    from lexground.verification.certificates.evidence import evidence_for

    deadline = Deadline.after(timeout)
    try:
        body, complete = evidence_for(result, corpora, deadline.share(_FOR_PROVING))
        # The versions differ only in what a scene allows, so an older checker will do otherwise.
        version = 2 if "premises" in body and body["premises"]["scene"] else 1
        text = _text({"format": checker.FORMAT, "version": version, **body})
        found = _checked(checker.load(text), corpora, deadline)
    except Undecided as error:
        return Certificate(None, reason=str(error), cause=error.cause)
    except checker.Rejected as error:
        raise InvariantError(f"the checker rejects a fresh certificate: {error}") from error
    if output is not None:
        write_text(output, text)
    return Certificate(**vars(found), complete=complete, text=text)


def verify(
    certificate: PathLike | Certificate, *corpora: Corpus, timeout: float | None = None
) -> Verification:
    """Derive a certificate's verdict afresh from the corpora, with no solver."""
    deadline = Deadline.after(timeout)
    if isinstance(certificate, Certificate):
        name, text = "the certificate", certificate.text or ""
    else:
        name, content = read_bytes(certificate)
        text = content.decode(json.detect_encoding(content), "replace")
    try:
        document = checker.load(text)
    except checker.Unreadable as error:
        raise InputError(f"{name}: {error}; name a file that --certificate wrote, first") from error
    try:
        return _checked(document, corpora, deadline)
    except checker.Rejected as error:
        return Verification(
            False, reason=str(error), other_data=isinstance(error, checker.OtherData)
        )
    except Undecided as error:
        return Verification(None, reason=str(error), cause=error.cause)


def _checked(
    document: dict[str, Any], corpora: tuple[Corpus, ...], deadline: Deadline
) -> Verification:
    files = [data_of(corpus) for corpus in as_checked(corpora)]
    found = checker.check(document, files, deadline.check)
    if "kernel" in document:
        if corpora[0].scene:
            found.premises.append("each sentence comes with its whole meaning, not a scene")
    elif corpora[0].scene and not document["premises"]["scene"]:
        raise checker.Rejected("it is about whole meanings, and not about scenes")
    elif heeded := set(corpora[0].ignored).difference(document["premises"]["ignored"]):
        raise checker.Rejected(f"it does not ignore {checker.names(sorted(heeded))}")
    return Verification(
        True,
        found.verdict,
        tuple(found.premises),
        tuple(found.certified),
        tuple(found.not_certified),
        set_aside=tuple(found.set_aside),
        covered=found.covered[0] / found.covered[1],
        determined=len({n for n, _ in document["items"]}) if found.verdict == "determined" else 0,
        test_sentences=sum(map(len, files[1:])),
    )


def _text(document: dict[str, Any]) -> str:
    """Return JSON with a line for each key, so that the verdict and premises can be read off."""
    encode = json.JSONEncoder(separators=(",", ":")).encode
    try:
        lines = [f"{encode(key)}:{encode(value)}" for key, value in document.items()]
    except ValueError as error:
        raise Undecided(
            "the proof has a number too long for Python's JSON reader", Cause.EFFORT
        ) from error
    return "{\n" + ",\n".join(lines) + "\n}\n"
