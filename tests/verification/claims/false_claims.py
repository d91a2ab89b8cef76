"""Three false claims: by their naming, by an inner bound, and beyond the sizes that are met."""

import itertools

import lexground
from lexground.claims import UNBOUNDED, MeaningMap, SentenceSet, assume, claim, exactly, maps


@claim(morphemes=exactly(5), sentences=exactly(5), repeats=False)
def no_zigzag(S: SentenceSet):
    """The morphemes never occur in 3, 1, 5, 2 and 4 sentences, in that order."""
    code, sentences = 0, S.sorted()
    for w in S.morphemes:
        code = 10 * code + sum(w in s for s in sentences)
    return code != 31524


@claim(morphemes=2, sentences=1, sememes=1, multiplicity=UNBOUNDED)
def inner(S: SentenceSet, mu: MeaningMap):
    """If each morpheme has two sememe tokens or more, no other map agrees."""
    assume(all(mu[w].size >= 2 for w in mu))
    return all(nu == mu for nu in maps(S.morphemes) if mu.equivalent(nu, S))


@claim(morphemes=5, length=exactly(2), repeats=False)
def triangle(S: SentenceSet):
    """Every identifiable set of pairs has a triangle. Try the cycle of five."""
    assume(lexground.check(S.sorted().corpus).identifiable)
    pairs = {frozenset(s) for s in S.sorted()}
    triples = itertools.combinations(S.morphemes, 3)
    return any({frozenset(p) for p in itertools.combinations(t, 2)} <= pairs for t in triples)
