"""`lexground prove`: settle claims by search, and theorems by induction."""

import argparse
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lexground.commands import options
from lexground.commands.answer import Answer, Exit
from lexground.commands.sweeping import add_sweeping, sweeping
from lexground.formats.native import write
from lexground.reports.figure import Figure
from lexground.reports.palette import ALERT, DARK, UNDECIDED, Fill
from lexground.reports.panels import Bar, Bars, Cell
from lexground.reports.sections import Card, Cards, Prose, Section, Terms, Verdict
from lexground.reports.wording import plural, showing
from lexground.runtime.errors import InputError
from lexground.runtime.files import write_bytes
from lexground.verification.claims.claim import Outcome
from lexground.verification.claims.prove import prove
from lexground.verification.claims.results import ClaimResult, Findings, Proof

# TSV spells out each copy of a symbol; JSON Lines holds counts.
_SPELT_OUT = 1000

_BOUNDED = (Outcome.PROVED, Outcome.HOLDS, Outcome.ABSENT)
_CLAIMS = 40
_EXPECTED, _SURPRISE = DARK.means("as expected"), ALERT.means("not as expected")
_TERMS = {
    "scope": "The sizes that the search covered. Nothing is claimed beyond them.",
    "case": "One choice of the things that a claim speaks of.",
    "invariant": "What is true of a learner after every text, and so carries a proof by induction.",
    "premises": "What a claim assumes. A case that fails them tests nothing.",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "script",
        type=options.Input,
        nargs="?",
        help="a Python file of claims (default: the paper's)",
    )
    parser.add_argument(
        "--only", nargs="+", action="extend", default=[], metavar="NAME", help="just these claims"
    )
    parser.add_argument(
        "--output",
        type=Path,
        metavar="FOLDER",
        help="save each counterexample or example here (default: counterexamples/SCRIPT)",
    )
    parser.add_argument(
        "--smtlib",
        type=Path,
        metavar="FOLDER",
        help="save each proof for every size here, as NAME.smt2, for another solver to check",
    )
    options.add_views(parser)
    add_sweeping(parser)
    options.add_common(parser, run, timeout=None)


def run(arguments: argparse.Namespace) -> Answer:
    for named in filter(None, [arguments.output, arguments.smtlib]):
        _make(named)
    with sweeping(arguments, "cases") as sweep:
        findings = prove(
            arguments.script,
            only=arguments.only,
            timeout=arguments.timeout,
            seed=arguments.seed,
            **sweep,
        )
    script = {None: "paper", "-": "stdin"}.get(arguments.script, arguments.script)
    folder = arguments.output or Path("counterexamples", Path(script).stem)
    try:
        saved, note = _save(findings, folder), ""
    except InputError as error:
        # A folder that cannot be written must not cost the result of a long search.
        saved, note = {}, f"Not saved: {error}. Name another folder with --output."
    for finding in findings.claims if arguments.smtlib else ():
        if finding.proof:
            saved[finding.name] = str(arguments.smtlib / f"{finding.name}.smt2")
            write_bytes(saved[finding.name], finding.proof.smtlib.encode())
    answer = Answer(findings, sections(findings, saved), _exit(findings))
    return answer.adding(Prose([note]), saved=saved)


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error


def _save(findings: Findings, folder: Path) -> dict[str, str]:
    saved = {}
    for finding in findings.claims:
        for name, corpus in finding.corpora().items():
            _make(folder)
            copies = max(side.counts.max(initial=0) for side in (corpus.sentences, corpus.meanings))
            saved[name] = str(folder / f"{name}.{'tsv' if copies <= _SPELT_OUT else 'jsonl'}")
            write(saved[name], corpus)
    return saved


def _exit(findings: Findings) -> Exit:
    surprises = {finding.outcome for finding in findings.claims if not finding.as_expected}
    if surprises - {Outcome.UNDECIDED}:
        return Exit.NO
    return Exit.UNDECIDED if surprises else Exit.ANSWERED


def sections(findings: Findings, saved: Mapping[str, str]) -> Iterator[Section]:
    """Yield the verdict, then each claim. `saved` has the file of each witness."""

    def card(finding: ClaimResult) -> Card:
        surprise = "" if finding.as_expected else f" (expected: {finding.expected})"
        where = f"Saved as {saved[finding.name]}." if finding.name in saved else ""
        body = Prose([*_details(finding), where])
        return Card(f"{finding.name}: {finding.outcome}{surprise}", [body], [_fill(finding).label])

    yield Verdict(_headline(findings.claims))
    yield Cards("Claims", findings.claims, card, heading="", most=None)
    yield Terms(_TERMS)


def _headline(claims: Sequence[ClaimResult]) -> str:
    tally = Counter(finding.outcome for finding in claims)
    outcomes = ", ".join(
        plural(n, outcome, "hold" if outcome is Outcome.HOLDS else outcome)
        for outcome, n in tally.items()
    )
    surprises = sum(not finding.as_expected for finding in claims)
    verdict = f"{surprises} not as expected" if surprises else "all as expected"
    covered = _searched(claims)
    proofs = [finding.proof for finding in claims if finding.proof]
    limits = [f"{len(proofs):,} for every size"] if proofs else []
    if left := sum(proof.left is not None for proof in proofs):
        limits[0] += f", {left:,} of them with a step of the argument left out"
    if covered:
        limits.append(f"{'the others' if proofs else 'each'} within the scope printed below")
    if vouched := sum(not f.every_naming for f in covered):
        limits.append(f"{vouched:,} assuming that names do not matter")
    if partly := sum(bool(f.unmet) for f in covered):
        limits.append(f"{partly:,} with sizes at which no case met the premises")
    if trusting := sum(f.trusting for f in covered):
        limits.append(f"{trusting:,} trusting a learner's state()")
    if inner := sum(f.witness is not None and bool(f.inner_scopes) for f in claims):
        limits.append(f"{inner:,} settled only within the bounds of an inner search")
    return f"{plural(len(claims), 'claim')}, {verdict}: {'; '.join([outcomes, *limits])}."


def _searched(claims: Sequence[ClaimResult]) -> list[ClaimResult]:
    """Return the claims whose outcome rests on a finished search, and so holds only in a scope."""
    return [c for c in claims if c.outcome in _BOUNDED and _scope(c) and not c.proof]


def _details(finding: ClaimResult) -> Iterator[str]:
    if finding.statement:
        yield finding.statement
    if finding.proof:
        yield from _proof(finding.proof)
    elif finding.failed_step:
        yield f"Why: {finding.reason}."
        yield from (f"  {line}" for line in finding.failing_text)
        return
    elif finding.witness:
        noun = "counterexample" if finding.outcome == Outcome.REFUTED else "example"
        head = f"Smallest {noun}" if finding.smallest else f"One {noun}, perhaps not the smallest"
        yield f"{head}, replayed on plain values:"
        yield from (f"  {name} = {thing}" for name, thing in finding.witness.items())
    elif finding.witness is None and (scope := _scope(finding)):
        yield f"Scope: {scope}."
        if finding.scope:
            yield _coverage(finding)
        if finding.unmet:
            sizes = (f"with {_either(sizes)} {name}" for name, sizes in finding.unmet.items())
            yield f"No case met the premises {', or '.join(sizes)}."
        if finding.reached:
            yield f"Reached {', '.join(f'{name} {n}' for name, n in finding.reached.items())}."
    yield from finding.failing_text
    if finding.witness is not None and (inner := _inner(finding)):
        yield f"This rests on: {'; '.join(inner)}."
    if finding.reason:
        yield f"{'Why' if finding.outcome == Outcome.UNDECIDED else 'Note'}: {finding.reason}."


def _proof(proof: Proof) -> Iterator[str]:
    yield "Scope: any number of morphemes, sememes, tokens and data."
    yield from (f"{role.capitalize()}: {description}" for role, description in proof.about.items())
    yield f"From the lemmas about sums, Z3 proved that {'; '.join(proof.steps)}."
    if proof.left:
        yield f"Not mechanised: {proof.left}."


def _scope(finding: ClaimResult) -> str:
    def bound(name: str, least: int, most: int | None) -> str:
        if most is None:
            return f"any {name}"
        return f"{name} {least}" if least == most else f"{name} {least}-{most}"

    bounds = [bound(name, *ends) for name, ends in finding.scope.items()]
    if finding.repeats is False:
        bounds.append("no repeats")
    return "; ".join(filter(None, [", ".join(bounds), *_inner(finding)]))


def _inner(finding: ClaimResult) -> list[str]:
    """Return the bounds of the searches that a claim made itself."""
    listed = (
        f"inner search over {plural(each['sememes'], 'sememe')}, "
        f"multiplicity at most {each['multiplicity']}"
        for each in finding.inner_scopes
    )
    return [*listed, *finding.texts]


def _either(sizes: Sequence[int]) -> str:
    *others, last = map(str, sizes)
    return f"{', '.join(others)} or {last}" if others else last


def _coverage(finding: ClaimResult) -> str:
    noun = "symbolic case" if finding.engine == "symbolic" else "case"
    verb = "Stopped after" if finding.outcome == Outcome.UNDECIDED else "Covered"
    renaming = " up to renaming" if finding.up_to_renaming else ""
    if finding.up_to_renaming and finding.every_naming:
        renaming += ", each under every naming"
    elif finding.up_to_renaming and finding.outcome != Outcome.UNDECIDED:
        renaming += ", which symmetry=True says is enough"
    return f"{verb} {plural(finding.cases, noun)}{renaming}; {finding.met:,} met the premises."


def figure(result: Findings) -> Figure:
    shown = sorted(result.claims, key=lambda claim: claim.as_expected)[:_CLAIMS]
    notes = [
        "A search without a witness covers only the scope that the report prints for its claim.",
        showing(shown, len(result.claims), "claims, any surprises first", "only"),
    ]
    if vouched := sum(not claim.every_naming for claim in _searched(shown)):
        notes.append(f"Assuming that names do not matter: {plural(vouched, 'claim')}.")
    bars = Bars([_bar(claim) for claim in shown], [_EXPECTED, _SURPRISE, UNDECIDED])
    return Figure("How did each claim come out?", notes, [bars])


def _fill(claim: ClaimResult) -> Fill:
    if claim.outcome == Outcome.UNDECIDED:
        return UNDECIDED
    return _EXPECTED if claim.as_expected else _SURPRISE


def _bar(claim: ClaimResult) -> Bar:
    met = f"{claim.met:,} of {plural(claim.cases, 'case')} met the premises" if claim.cases else ""
    cell = Cell(_fill(claim), str(claim.outcome))
    if claim.proof:
        return Bar(claim.name, [(cell, 1)], "for every size")
    return Bar(claim.name, [(cell, 1)], "with a witness" if claim.witness else met)
