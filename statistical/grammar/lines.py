"""A corpus as the commands of syntax need it: the tokens of each line, with its tree."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lexground.formal.corpus import Corpus
from lexground.formal.notations import read_term, unclosed_brackets
from lexground.formal.terms import Term
from lexground.runtime.errors import InputError


class TrainingLine(NamedTuple):
    """A sentence with its tree."""

    number: int
    tokens: tuple[str, ...]
    tree: Term


def require_terms(corpus: Corpus, command: str, most_tokens: int) -> None:
    """Refuse a corpus whose meanings, if it has any, are not terms, or whose lines are too long."""
    if corpus.has_meanings:
        corpus.require_meanings(command, certain=True)
        if corpus.forms is None:
            raise InputError(
                f"{corpus.name} has bags of sememes, and {command} needs terms; write each "
                "meaning as in see(agent = ann, theme = bob) or see(ann, bob), "
                "or use --format terms"
            )
    if any(w.split() != [w] for w in corpus.morphemes):
        raise InputError(f"{command} needs tokens without spaces; leave out --ngrams")
    if (large := corpus.A.sum(axis=1) > most_tokens).any():
        raise InputError(
            f"{corpus.name}, line {corpus.lines[large.argmax()]}: more than the limit of "
            f"{most_tokens:,} tokens for {command}; split the sentence"
        )


def sentences_of(corpus: Corpus) -> list[tuple[str, ...]]:
    """Return every sentence's tokens, faster than one at a time."""
    side = corpus.sentences
    tokens = map(side.symbols.__getitem__, side.codes.repeat(side.counts).tolist())
    return [tuple(islice(tokens, length)) for length in corpus.A.sum(axis=1).tolist()]


def terms_of(corpus: Corpus, spellings: dict[str, str]) -> Iterator[Term | None]:
    """Yield each datum's term, or None if its brackets do not balance."""
    notation = corpus.source.format if corpus.source else ""
    return (
        None if unclosed_brackets(form) else read_term(form, notation, spellings)
        for form in corpus.forms or ()
    )
