"""Finding control verbs in terms that have no role to mark them."""

from collections.abc import Sequence
from dataclasses import replace

from lexground.formal.cogs import with_copies
from lexground.formal.corpus import Corpus
from lexground.formal.multiset import Multiset
from lexground.formal.sequences import Sequences
from lexground.formal.terms import Term, is_named, repeated_arguments
from lexground.runtime.deadline import Cause, Deadline, Undecided
from lexground.solvers.oracle import equivalence_class
from lexground.solvers.system import Goal


def control_verbs(corpus: Corpus, trees: Sequence[Term], deadline: Deadline) -> tuple[str, ...]:
    """Return the labels under which the data show a repeated subterm to be spoken once.

    `want(john, run(john))` and `say(john, run(john))` look alike. The first is control because
    counting its subject once makes a sememe additive, and makes none cease to be. Each verb is
    judged without the sentences of the others. May raise `Undecided`.
    """
    repeating = list(map(_repeating_verbs, trees))
    verbs = []
    for verb in sorted(set().union(*repeating)):
        rows = [row for row, found in enumerate(repeating) if found <= {verb}]
        part, its_trees = corpus.take(rows), [trees[row] for row in rows]
        copied = {z for tree in its_trees for z in _copies(tree, [verb])}
        readings = (part, with_sharing(part, its_trees, [verb]))
        twice, once = (_additive(reading, copied, deadline) for reading in readings)
        if twice < once:
            verbs.append(verb)
    return tuple(verbs)


def with_sharing(corpus: Corpus, trees: Sequence[Term], verbs: Sequence[str]) -> Corpus:
    """Return the corpus with the controlled subjects of these verbs counted once."""
    if not verbs:
        return corpus
    bags = (corpus.meanings.bag(row) - _copies(tree, verbs) for row, tree in enumerate(trees))
    return replace(corpus, meanings=Sequences.of(bags))


def _repeating_verbs(tree: Term) -> set[str]:
    """Return the labels with an unnamed complement that repeats another of their arguments."""
    if len(set(tree.labels)) == len(tree.labels):
        return set()
    return {
        tree.labels[tree.parents[original]]
        for copy, original in repeated_arguments(tree)
        if not is_named(tree.roles[tree.parents[copy]])
    }


def _copies(tree: Term, verbs: Sequence[str]) -> Multiset:
    if set(verbs).isdisjoint(tree.labels):
        return Multiset()
    return Multiset(tree.sememes()) - Multiset(with_copies(tree, verbs).sememes())


def _additive(corpus: Corpus, sememes: set[str], deadline: Deadline) -> set[str]:
    deadline.check()
    narrowed = corpus.over(sorted(sememes))
    found = equivalence_class(narrowed, deadline, goal=Goal.FEASIBILITY, explain=False)
    if found.undecided:
        raise Undecided("the control verbs were not found", found.cause or Cause.TIME)
    return set(found.additive)
