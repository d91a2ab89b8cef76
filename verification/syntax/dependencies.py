"""Head-dependent relations, read off terms once the morphemes are grounded (section 3)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from lexground.formal.cogs import with_copies
from lexground.formal.corpus import Corpus
from lexground.formal.lexicon import Known, Prior
from lexground.formal.terms import Term, is_named
from lexground.runtime.deadline import DEFAULT_TIMEOUT, Cause, Deadline, Undecided
from lexground.runtime.errors import InputError
from lexground.runtime.result import Result, Row
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.system import Goal, without_collection
from lexground.statistical.grammar.learning import learn
from lexground.statistical.grammar.lines import TrainingLine, require_terms, sentences_of, terms_of
from lexground.verification.syntax.control import control_verbs, with_sharing
from lexground.verification.syntax.relations import Analyses, Analysis, Tokens

# The longest sentence and the largest meaning. A relation lists the tokens that its ends can be.
MAX_SIZE = 1000


@dataclass(frozen=True)
class Dependencies(Result):
    """The relations of each sentence, and how many have each status.

    `displaced` counts the determined relations that are evidence of MOVE. `ignored_sememes` are
    not additive, or were left out. `control_verbs` were found from the data. The forms on
    `skipped_lines` miscount a bracket, so that their bags are known and their structure is not.
    `cause` says why the work stopped early, if it did; the last `unread` lines were not reached.
    """

    determined: int
    inferred: int
    ambiguous: int
    ungrounded: int
    undecided: int
    displaced: int
    cause: Cause | None
    unread: int
    ignored_sememes: tuple[str, ...]
    control_verbs: tuple[str, ...]
    skipped_lines: tuple[int, ...]
    sentences: tuple[Analysis, ...]

    def rows(self) -> list[Row]:
        """Return a row for each relation."""
        return [
            {
                "line": sentence.line,
                "role": relation.role,
                "status": relation.status,
                "head": relation.head,
                "dependent": relation.dependent,
                "head_token": relation.head and sentence.tokens[relation.head - 1],
                "dependent_token": relation.dependent and sentence.tokens[relation.dependent - 1],
                "displaced": relation.displaced,
            }
            for sentence in self.sentences
            for relation in sentence.relations
        ]


@without_collection()
def dependencies(
    corpus: Corpus,
    *,
    known: Known | None = None,
    assume: Iterable[str] = (),
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Dependencies:
    """Return the relations between tokens that hold in every analysis of a corpus of terms.

    Word order has no part in what is `determined`. Where a word is repeated, the grammar that
    `parse` would learn chooses among its tokens, and those relations are `inferred`.
    """
    deadline, prior = Deadline.after(timeout), Prior.of(known, assume)
    corpus.require_meanings("dependencies", certain=True)
    require_terms(corpus, "dependencies", MAX_SIZE)
    if (large := corpus.B.sum(axis=1) > MAX_SIZE).any():
        raise InputError(
            f"{corpus.name}, line {corpus.lines[large.argmax()]}: more than the limit of "
            f"{MAX_SIZE:,} sememes for dependencies; split the sentence"
        )
    # Listing what is undecided takes time too, so it may run a little past the deadline.
    overtime = deadline.with_grace()
    parsed: list[Term | None] = []
    with suppress(Undecided):
        parsed.extend(overtime.checking(terms_of(corpus, {})))
    terms = [term or Term() for term in parsed]
    verbs: tuple[str, ...] = ()
    cause = None
    try:
        deadline.check()
        corpus, terms, verbs = _with_control(corpus, terms, deadline)
        labels = {label for term in terms for label in term.labels}
        can_mean, ignored, cause = _ground(corpus, labels, prior, deadline)
    except Undecided as stop:
        can_mean, ignored, cause = {}, corpus.ignored, stop.cause
    candidates: list[Analyses] = []
    sentences: list[Analysis] = []
    try:
        rows = zip(terms, sentences_of(corpus), corpus.lines.tolist(), strict=False)
        for term, tokens, line in overtime.checking(rows):
            candidates.append(Analyses(term, tokens, _suppliers(tokens, can_mean), not cause))
            sentences.append(candidates[-1].analysis(line))
        for row, inferred in _inferred(candidates, deadline) if not cause else ():
            sentences[row] = replace(candidates[row], inferred=inferred).analysis(
                sentences[row].line
            )
    except Undecided as stop:
        cause = cause or stop.cause
    unread = len(corpus) - len(sentences)
    relations = [relation for sentence in sentences for relation in sentence.relations]
    tally = Counter(relation.status for relation in relations)
    return Dependencies(
        determined=tally["determined"],
        inferred=tally["inferred"],
        ambiguous=tally["ambiguous"],
        ungrounded=tally["ungrounded"],
        undecided=tally["undecided"],
        displaced=sum(relation.displaced for relation in relations),
        cause=cause if unread or tally["undecided"] or tally["ambiguous"] else None,
        unread=unread,
        ignored_sememes=ignored,
        control_verbs=verbs,
        skipped_lines=tuple(s.line for s, t in zip(sentences, parsed, strict=False) if t is None),
        sentences=tuple(sentences),
    )


def _with_control(
    corpus: Corpus, terms: list[Term], deadline: Deadline
) -> tuple[Corpus, list[Term], tuple[str, ...]]:
    """Find the control verbs that no role marks, and count the subjects that they repeat once."""
    if all(is_named(role) for term in deadline.checking(terms) for role in term.roles):
        return corpus, terms, ()
    verbs = control_verbs(corpus, terms, deadline)
    shared = [with_copies(term, verbs) for term in deadline.checking(terms)] if verbs else terms
    return with_sharing(corpus, terms, verbs), shared, verbs


def _inferred(
    candidates: list[Analyses], deadline: Deadline
) -> Iterator[tuple[int, dict[int, int]]]:
    """Yield each row that the exact analyses leave open, with the grammar's token for each node."""
    open_rows = {
        row for row, c in enumerate(candidates) if any(len(p) > 1 for p in c.places.values())
    }
    every = (TrainingLine(row, c.tokens, c.term) for row, c in enumerate(candidates))
    lines = [line for line in every if not line.flaw()]
    for line, _, tokens, _ in learn(lines, (), deadline) if lines and open_rows else ():
        spoken = {node: tokens[node] + 1 for node in candidates[line.number].places}
        if line.number in open_rows:
            yield line.number, spoken


def _ground(
    corpus: Corpus, labels: set[str], prior: Prior, deadline: Deadline
) -> tuple[dict[str, set[str]], tuple[str, ...], Cause | None]:
    """Return the additive sememes that each morpheme can mean, the others, and why any is open."""
    # Roles are the hardest sememes to solve. Unless an assumption ties them to the labels, they
    # have no bearing on where a node is placed.
    spare = set() if prior.assume else set(corpus.sememes) - labels
    found = equivalence_class(
        corpus.ignoring(spare), deadline, prior=prior, goal=Goal.BOUNDS, explain=False
    )
    additive = set(found.additive)
    can_mean = {w: additive.intersection(entry.possible) for w, entry in found.lexicon.items()}
    cause = None if found.tight else found.cause or Cause.TIME
    return can_mean, tuple(z for z in found.set_aside if z not in spare), cause


def _suppliers(tokens: tuple[str, ...], can_mean: Mapping[str, set[str]]) -> dict[str, Tokens]:
    suppliers: dict[str, Tokens] = {}
    for number, token in enumerate(tokens, 1):
        for sememe in can_mean.get(token, ()):
            suppliers[sememe] = (*suppliers.get(sememe, ()), number)
    return suppliers
