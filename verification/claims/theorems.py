"""The theorems of Kobele et al. 2003, and the soundness of Siskind's rules, for every size.

`heard` is the text so far, which is any sequence of sentences with the meanings that μ gives them.
A `SentenceSet` may be infinite here.
"""

from functools import reduce
from operator import and_

from lexground.formal.learners.algorithm2 import Algorithm2Literal
from lexground.formal.learners.bounds import BoundsLearner
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.verification.claims.decorators import theorem
from lexground.verification.claims.quantifiers import assume, maps, meanings
from lexground.verification.claims.things import Sentence, SentenceList, SentenceSet

MeaningBounds = tuple[Multiset, Multiset]


class Algorithm1Rule(BoundsLearner):
    """Algorithm 1's rule, which the tests compare with the learner algorithm1."""

    def update(self, w: str, sentence: Multiset, meaning: Multiset) -> MeaningBounds:
        return self.necessary[w], self.possible[w] & meaning


def narrowed(
    w: str, s: Sentence, least: Multiset, most: Multiset, N: MeaningMap, P: MeaningMap
) -> MeaningBounds:
    """Return w's bounds by Siskind's rules 2 to 4, if s means at least and at most so much."""
    necessary = N[w] | (P[w] - (P(s) - least) // s[w])
    possible = P[w] & (N[w] + (most - N(s)) // s[w])
    return necessary, possible


class SiskindRules(BoundsLearner):
    """Siskind's rules, which the tests compare with the learner siskind."""

    def update(self, w: str, sentence: Multiset, meaning: Multiset) -> MeaningBounds:
        return narrowed(w, sentence, meaning, meaning, self.necessary, self.possible)


def is_what_cooccurs(mu: MeaningMap, S: SentenceSet | SentenceList) -> bool:
    """Say whether each μ(w) is the intersection of the meanings of the sentences with w."""
    return all(mu[w] == reduce(and_, (mu(s) for s in S if w in s)) for w in S.morphemes)


def p_is_the_intersection(learner: Algorithm1Rule, heard: SentenceList, mu: MeaningMap) -> bool:
    """P(w) is the intersection of the meanings that were heard with w."""
    P = learner.possible
    return all(P[w] == reduce(and_, (mu(s) for s in heard if w in s)) for w in P)


@theorem(invariant=p_is_the_intersection)
def theorem_1(learner: Algorithm1Rule, heard: SentenceList, mu: MeaningMap) -> bool:
    """Once it has heard all of a finite S, Algorithm 1 has μ iff μ is what co-occurs in S."""
    return (learner.possible == mu) == is_what_cooccurs(mu, heard)


@theorem(
    invariant=p_is_the_intersection,
    left="if μ is what co-occurs in an infinite S, it is so in a finite T within S, "
    "since morphemes and sememes are finitely many",
)
def theorem_1_if(
    learner: Algorithm1Rule, heard: SentenceList, T: SentenceSet, mu: MeaningMap
) -> bool:
    """If μ is what co-occurs in T, Algorithm 1 has μ on T's morphemes ever after it hears T."""
    assume(is_what_cooccurs(mu, T) and all(s in heard for s in T))
    return all(learner.possible[w] == mu[w] for w in T.morphemes)


@theorem(invariant=p_is_the_intersection)
def theorem_1_only_if(
    learner: Algorithm1Rule, heard: SentenceList, S: SentenceSet, mu: MeaningMap
) -> bool:
    """If Algorithm 1 ever has μ on a text of any S, even an infinite one, μ is what co-occurs."""
    assume(all(s in S for s in heard) and learner.possible == mu)
    return is_what_cooccurs(mu, S)


@theorem
def theorem_2(S: SentenceSet) -> bool:
    """If every map is what co-occurs in S, then no morpheme always occurs with another."""
    assume(all(is_what_cooccurs(mu, S) for mu in maps(S.morphemes)))
    return all(
        any(w in s and v not in s for s in S) for w in S.morphemes for v in S.morphemes if v != w
    )


@theorem
def theorem_3(
    learner: Algorithm2Literal, heard: SentenceList, mu: MeaningMap, nu: MeaningMap
) -> bool:
    """After any text, Algorithm 2 keeps just the maps that are equivalent to μ on what it heard."""
    return (nu in learner.belief()) == mu.equivalent(nu, heard)


@theorem(
    invariant=theorem_3,
    left="for an infinite S, finitely many of its sentences rule out all the other maps, "
    "since Lex is finite once each morpheme has been heard",
)
def theorem_3_in_the_limit(
    learner: Algorithm2Literal, heard: SentenceList, S: SentenceSet, mu: MeaningMap, nu: MeaningMap
) -> bool:
    """On a text of any S, Algorithm 2 never drops an S-equivalent map. Any other goes for good
    once a sentence that tells it from μ is heard.
    """
    assume(all(s in S for s in heard))
    if mu.equivalent(nu, S):
        return nu in learner.belief()
    return all(nu not in learner.belief() for s in S if mu(s) != nu(s) and s in heard)


@theorem(invariant=theorem_3, left="an infinite S needs the last step of Theorem 3")
def corollary_1(
    learner: Algorithm2Literal, heard: SentenceList, mu: MeaningMap, nu: MeaningMap
) -> bool:
    """If no other map is S-equivalent to μ, Algorithm 2 has μ alone once it has heard all of S."""
    assume(all(other == mu for other in maps(mu) if mu.equivalent(other, heard)))
    return (nu in learner.belief()) == (nu == mu)


@theorem(
    invariant=theorem_3,
    left="no other learner can do better, since S-equivalent maps have the same texts",
)
def corollary_1_only_if(
    learner: Algorithm2Literal, heard: SentenceList, S: SentenceSet, mu: MeaningMap, nu: MeaningMap
) -> bool:
    """If Algorithm 2 ever drops a map on a text of any S, that map is not S-equivalent to μ."""
    assume(all(s in S for s in heard) and nu not in learner.belief())
    return any(mu(s) != nu(s) for s in S)


@theorem
def siskind_is_sound(learner: SiskindRules, mu: MeaningMap) -> bool:
    """After any text, the bounds that Siskind's rules give still allow every map that fits."""
    return mu in learner.belief()


@theorem
def siskind_rule_1_is_sound(s: Sentence, mu: MeaningMap, N: MeaningMap, P: MeaningMap) -> bool:
    """Among candidate meanings, rule 1 never drops the true one."""
    assume(all(N[w] <= mu[w] <= P[w] for w in s))
    return N(s) <= mu(s) <= P(s)


@theorem
def siskind_rules_2_to_4_are_sound(
    s: Sentence, mu: MeaningMap, N: MeaningMap, P: MeaningMap
) -> bool:
    """Rules 2 to 4 keep μ, given any bounds on the meaning, as from the candidates left."""
    assume(all(N[w] <= mu[w] <= P[w] for w in s))
    return all(
        allows(narrowed(w, s, least, most, N, P), mu[w])
        for least in meanings()
        for most in meanings()
        if least <= mu(s) <= most
        for w in s
    )


def allows(bounds: MeaningBounds, meaning: Multiset) -> bool:
    necessary, possible = bounds
    return necessary <= meaning <= possible
