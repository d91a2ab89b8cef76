"""A corpus as the commands of syntax need it: the tokens of each line, with its term."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lexground.formal.corpus import Corpus
from lexground.formal.notations import read_term, unclosed_brackets
from lexground.formal.terms import Term, depths
from lexground.runtime.errors import InputError

_DEEPEST, _WIDEST = 150, 50


class TrainingLine(NamedTuple):
    """A sentence with its term."""

    number: int
    tokens: tuple[str, ...]
    term: Term

    def flaw(self) -> str | None:
        """Return why no grammar can be learned from this line, if that is so."""
        labels, _, parents = self.term[:3]
        if not self.term.is_whole:
            return "its meaning is not one whole term" if labels else "it has no whole term"
        if len(labels) > _DEEPEST and max(depths(parents)) >= _DEEPEST:
            return f"its term is nested more than {_DEEPEST} deep"
        if len(labels) > _WIDEST and max(Counter(parents).values()) > _WIDEST:
            return f"a label has more than {_WIDEST} arguments"
        return None if self.tokens else "it has no words"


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


def has_lists(corpus: Corpus) -> bool:
    """Say whether a corpus writes its terms as s-expressions."""
    return any(form.lstrip().startswith("(") for form in corpus.forms or ())
