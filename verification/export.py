"""`export`: a question about a corpus as a file for any SMT or SAT solver."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Known, Prior
from lexground.runtime.deadline import Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import HIDDEN, Result
from lexground.solvers.plain import questions, smt
from lexground.solvers.plain.cnf import Circuit
from lexground.solvers.plain.encoding import Encoding, bags_of
from lexground.solvers.plain.problem import Problem

LANGUAGES = ("smtlib", "dimacs")
QUESTIONS = {
    "consistent": "some map fits the corpus",
    "ambiguous": "two different maps fit the corpus",
    "unidentifiable": "two different maps give every sentence the same meaning",
}

# Each bit that is added costs about 20 clauses.
MAX_BITS = 10**6


@dataclass(frozen=True)
class Export(Result):
    """A file's `text`, which is satisfiable iff `satisfiable_iff`; None if the time ran out."""

    to: str
    ask: str
    satisfiable_iff: str
    text: str | None = field(repr=False, metadata=HIDDEN)


def export(
    corpus: Corpus,
    *,
    to: str = "smtlib",
    ask: str | None = None,
    known: Known | None = None,
    assume: Iterable[str] = (),
    timeout: float | None = None,
) -> Export:
    """State a question as the plain back ends do. A solver's `sat` then means yes.

    The question is `consistent` unless the corpus is a sentence set, and then `unidentifiable`.
    """
    ask = ask or ("consistent" if corpus.has_meanings else "unidentifiable")
    for choice, choices in ((to, LANGUAGES), (ask, QUESTIONS)):
        if choice not in choices:
            raise InputError(f"cannot export {choice!r}; choose from {', '.join(choices)}")
    prior, deadline = Prior.of(known, assume), Deadline.after(timeout)
    if ask == "unidentifiable":
        lines = _of_sentences(corpus, prior, to, deadline)
    else:
        lines = _of_corpus(corpus, prior, to, ask, deadline)
    heading = f"{';' if to == 'smtlib' else 'c'} lexground: satisfiable iff {QUESTIONS[ask]}"
    try:
        text = "\n".join([heading, *lines, ""])
    except Undecided:
        text = None
    return Export(to, ask, QUESTIONS[ask], text)


def _of_corpus(
    corpus: Corpus, prior: Prior, to: str, ask: str, deadline: Deadline
) -> Iterator[str]:
    corpus.require_meanings(f"asking whether it is {ask}")
    prior.check_nonempty(corpus.ignored)
    sememes = {*corpus.sememes, *prior.known.possible.symbols}.difference(corpus.ignored)
    encoding = Encoding(bags_of(corpus), sememes, prior, scene=corpus.scene)
    problem = encoding.problem(deadline)
    legend = [f"count of {_quoted(z)} in {_quoted(w)}" for w, z in encoding.pairs]
    if ask == "ambiguous":
        problem = questions.twice(problem)
        legend += [f"{entry}, in the second map" for entry in legend]
    if to == "smtlib":
        yield from _script("QF_LIA", legend, smt.commands(problem))
    else:
        sums = {s.terms for c in problem.constraints.values() for option in c for s in option}
        _limit(sum(a.bit_count() * problem.upper[j].bit_length() for s in sums for j, a in s))
        yield from _dimacs(problem, legend, deadline)


def _of_sentences(corpus: Corpus, prior: Prior, to: str, deadline: Deadline) -> Iterator[str]:
    """Ask for a vector v ≠ 0 with A v = 0 (Corollary 1)."""
    if prior:
        raise InputError("identifiability takes no known meanings or assumptions; leave them out")
    if not corpus.morphemes:
        raise InputError(f"{corpus.name} has no morphemes; export needs at least one sentence")
    sentences = list(dict.fromkeys(corpus.sentences.bags()))
    legend = [f"difference between the maps at {_quoted(w)}" for w in corpus.morphemes]
    if to == "smtlib":
        yield from _script("QF_LRA", legend, smt.kernel_commands(sentences, corpus.morphemes))
    else:
        bits = questions.kernel_bits(sentences)
        _limit((bits + 2) * sum(a.bit_count() for s in sentences for a in s.values()))
        legend = [f"{entry}, plus 2^{bits}" for entry in legend]
        yield from _dimacs(questions.kernel(sentences, corpus.morphemes, bits), legend, deadline)


def _script(logic: str, legend: list[str], commands: Iterable[str]) -> Iterator[str]:
    yield from (f"; x{j} = {entry}" for j, entry in enumerate(legend))
    yield f"(set-logic {logic})"
    yield from commands
    yield "(check-sat)"


def _dimacs(problem: Problem, legend: list[str], deadline: Deadline) -> Iterator[str]:
    clauses: list[str] = []
    circuit = Circuit(problem, lambda c: clauses.append(" ".join(map(str, [*c, 0]))), deadline)
    for j, entry in enumerate(legend):
        yield f"c bits {circuit.bits[j]}, lowest first = {entry}"
    yield f"p cnf {circuit.variables} {len(clauses)}"
    yield from clauses


def _limit(bits: int) -> None:
    if bits > MAX_BITS:
        raise InputError(
            f"as DIMACS this would add up {bits:,} bits, and the limit is {MAX_BITS:,}; "
            "export it as SMT-LIB"
        )


def _quoted(symbol: str) -> str:
    """Return a symbol in ASCII on one line, so that it cannot leave its comment."""
    return json.dumps(symbol)
