"""The examples and remarks of Kobele et al. 2003, and claims that it invites, within bounds.

The paper's sememes 0, 1 and 2 are s1, s2 and s3 here.
"""

from collections.abc import Iterable
from functools import reduce
from itertools import islice, pairwise
from operator import and_, or_

from lexground.formal.corpus import Datum
from lexground.formal.learners.algorithm1 import Algorithm1
from lexground.formal.learners.algorithm2 import Algorithm2Literal, hypotheses, joins
from lexground.formal.learners.partitions import count_hypotheses
from lexground.formal.meaning_map import MeaningMap
from lexground.formal.multiset import Multiset
from lexground.verification.claims.decorators import claim
from lexground.verification.claims.quantifiers import (
    assume,
    identifies,
    maps,
    meanings,
    on_every_text,
)
from lexground.verification.claims.scope import UNBOUNDED, ScopeOptions, exactly
from lexground.verification.claims.things import (
    CandidateText,
    SceneText,
    SentenceList,
    SentenceSet,
    Text,
    datum,
)
from lexground.verification.identifiability.check import check

EXAMPLE_1 = SentenceSet(["w1 w2", "w1 w3", "w1 w4", "w3 w4"])
EXAMPLE_2 = datum("w1 w1 w2", "s1 s1 s3 s3")
EXAMPLE_3 = datum("w2 w2 w3", "s1 s1 s1 s1 s2")

# Section 5's three resource bounds, each tight enough to bite in so small a scope.
SKIP_LARGE, KEEP_FIRST, SKIP_UNKNOWN = "skip-large:n=2", "keep-first:n=2", "skip-unknown:n=1"
# The languages on whose endless texts a learner is followed.
ON_LANGUAGES = ScopeOptions(sentences=3, length=2, sememes=1, multiplicity=1, expect="proved")


def algorithm_1(text: Iterable[Datum]) -> MeaningMap:
    """Return P at the end of a text."""
    learner = Algorithm1()
    for heard in text:
        learner.observe(heard)
    return MeaningMap(learner.P)


def algorithm_2(text: Iterable[Datum]) -> list[list[MeaningMap]]:
    """Return Lex after each datum."""
    learner, history = Algorithm2Literal(), []
    for heard in text:
        learner.observe(heard)
        history.append(learner.lex)
    return history


def learns(S: SentenceSet, mu: MeaningMap) -> bool:
    return algorithm_1(Text.of(S.sorted(), mu)) == mu


def fixed_by(data: list[Datum]) -> dict[str, Multiset]:
    """Return the meanings on which all the maps that fit these data agree."""
    lex = algorithm_2(data)[-1] if data else [MeaningMap({})]
    return {w: m for w, m in lex[0].items() if all(h[w] == m for h in lex)}


def within_reach(language: Text, n: int) -> list[Datum]:
    """Return the data that can be put in an order in which each has at most n new morphemes."""
    reached: list[Datum] = []
    for _ in language:
        known = {w for heard in reached for w in heard.bag}
        reached = [heard for heard in language if len(heard.bag.keys() - known) <= n]
    return reached


def is_what_cooccurs(mu: MeaningMap, pairs: list[tuple[Multiset, Multiset]]) -> bool:
    """Say whether each μ(w) is the intersection of the meanings that come with w."""
    return all(mu[w] == reduce(and_, (m for s, m in pairs if w in s)) for w in mu)


def all_occur_alone(S: SentenceSet) -> bool:
    return all(Multiset([w]) in S for w in S.morphemes)


def has_constant_companion(S: SentenceSet) -> bool:
    return any(len(reduce(and_, (s for s in S.sorted() if w in s))) > 1 for w in S.morphemes)


@claim(repeats=False, expect="refuted")
def converse_of_theorem_2(S: SentenceSet, mu: MeaningMap) -> bool:
    """If no morpheme always occurs with another, then Algorithm 1 learns every map."""
    assume(not has_constant_companion(S))
    return learns(S, mu)


@claim(morphemes=4, sentences=5, length=2, sememes=1, multiplicity=1)
def algorithm_1_needs_lone_morphemes(S: SentenceSet) -> bool:
    """Algorithm 1 identifies every map over S iff each morpheme is a sentence of S by itself."""
    return all(learns(S, mu) for mu in maps(S.morphemes)) == all_occur_alone(S)


@claim(sentences=4, length=2, multiplicity=UNBOUNDED, expect="proved")
def lone_morphemes_suffice(S: SentenceSet, mu: MeaningMap) -> bool:
    """If each morpheme is a sentence of S by itself, then Algorithm 1 learns μ."""
    assume(all_occur_alone(S))
    return learns(S, mu)


@claim(sentences=3, length=2, multiplicity=UNBOUNDED, expect="proved")
def full_rank_identifies(S: SentenceSet, mu: MeaningMap, nu: MeaningMap) -> bool:
    """If S passes the rank test, then S-equivalent maps are equal."""
    assume(mu.equivalent(nu, S.sorted()) and mu != nu)
    return not check(S.sorted().corpus).identifiable


@claim(sentences=3, length=3)
def deficient_rank_confuses(S: SentenceSet) -> bool:
    """If S fails the rank test, then two different maps are S-equivalent."""
    result = check(S.sorted().corpus)
    assume(not result.identifiable)
    pair = result.witness
    return (
        pair is not None
        and pair.first != pair.second
        and pair.first.equivalent(pair.second, S.sorted())
    )


@claim(morphemes=exactly(4), multiplicity=UNBOUNDED, expect="proved")
def example_1_is_identifiable(mu: MeaningMap, nu: MeaningMap) -> bool:
    """No two maps are equivalent over {w1 w2, w1 w3, w1 w4, w3 w4}."""
    assume(mu.equivalent(nu, EXAMPLE_1))
    return mu == nu


@claim(morphemes=exactly(4), multiplicity=UNBOUNDED, expect="proved")
def example_1_defeats_algorithm_1(mu: MeaningMap) -> bool:
    """Over that set Algorithm 1 misses every map in which w1 means anything."""
    assume(mu["w1"].size > 0)
    return not learns(EXAMPLE_1, mu)


@claim
def example_2() -> bool:
    """The first datum leaves exactly h1, h2, h3 and h4."""
    listed = [("s1 s3", ""), ("s1", "s3 s3"), ("s3", "s1 s1"), ("", "s1 s1 s3 s3")]
    return set(algorithm_2([EXAMPLE_2])[-1]) == {MeaningMap({"w1": a, "w2": b}) for a, b in listed}


@claim
def example_3() -> bool:
    """The second datum leaves exactly h1 ∨ h6 and h3 ∨ h5."""
    return set(algorithm_2([EXAMPLE_2, EXAMPLE_3])[-1]) == {
        MeaningMap({"w1": "s1 s3", "w2": "", "w3": "s1 s1 s1 s1 s2"}),
        MeaningMap({"w1": "s3", "w2": "s1 s1", "w3": "s2"}),
    }


@claim(morphemes=exactly(3), multiplicity=UNBOUNDED, expect="refuted")
def example_3_only_h5_and_h6(h: MeaningMap) -> bool:
    """Only h5 and h6 are consistent with the second datum."""
    assume(h(EXAMPLE_3.sentence) == EXAMPLE_3.meaning)
    return h["w2"] in (Multiset("s1 s1"), Multiset())


@claim(length=2, multiplicity=1, expect="refuted")
def lex_decreases_monotonically(order: SentenceList, mu: MeaningMap) -> bool:
    """After the first datum, Lex never grows."""
    return all(len(a) >= len(b) for a, b in pairwise(algorithm_2(Text.of(order, mu))))


@claim(length=2, multiplicity=1)
def lex_grows_only_with_new_morphemes(order: SentenceList, mu: MeaningMap) -> bool:
    """Lex does not grow on a datum whose morphemes have all been heard."""
    assume(len(order) > 1 and SentenceList(order[:-1]).morphemes == order.morphemes)
    *_, before, after = algorithm_2(Text.of(order, mu))
    return len(after) <= len(before)


@claim(expect="refuted")
def printed_algorithm_2_stays_consistent(text: Text) -> bool:
    """As printed, Algorithm 2 keeps only maps that fit the text, even if none does."""
    lex: list[MeaningMap] = []
    for heard in text:
        H = list(hypotheses(heard))
        lex = list(joins(lex, H)) if lex else H
    return all(text.corpus.fits(h) for h in lex)


@claim(sentences=2, length=2, sememes=1, multiplicity=1)
def section_4_every_meaning(S: SentenceSet, mu: MeaningMap) -> bool:
    """If every possible meaning comes with each sentence, then no map is ever ruled out."""
    possible = meanings(sememes=1, multiplicity=2)
    return mu in algorithm_2(datum(s, *possible) for s in S)[-1]


@claim(morphemes=2, sentences=2, length=2, sememes=1, multiplicity=UNBOUNDED, expect="proved")
def section_4_harmless_meanings(text: CandidateText, mu: MeaningMap) -> bool:
    """Algorithm 1 learns μ despite wrong candidates, if only μ(w) constantly co-occurs with w."""
    assume(text.allows(mu))
    assume(is_what_cooccurs(mu, [(d.bag, reduce(or_, d.meanings)) for d in text]))
    return algorithm_1(text) == mu


@claim(morphemes=2, sentences=2, length=2, sememes=1)
def section_4_algorithm_2_keeps_what_fits(text: CandidateText, mu: MeaningMap) -> bool:
    """With candidate meanings, Algorithm 2 ends with μ iff μ gives each sentence one of them."""
    return (mu in algorithm_2(text)[-1]) == text.allows(mu)


@claim(sentences=2, length=2, multiplicity=UNBOUNDED, expect="proved")
def section_4_scenes_lose_nothing(text: SceneText, mu: MeaningMap) -> bool:
    """If each morpheme means part of its scene, Algorithm 1 never drops a sememe of μ."""
    assume(text.allows(mu))
    learnt = algorithm_1(text)
    return all(mu[w] <= learnt[w] for w in mu)


@claim(**ON_LANGUAGES)
def algorithm_1_in_the_limit(S: SentenceSet, mu: MeaningMap) -> bool:
    """Algorithm 1 converges on μ on every text iff μ is what constantly co-occurs."""
    cooccurs = is_what_cooccurs(mu, [(s, mu(s)) for s in S.sorted()])
    return identifies(Algorithm1, Text.of(S.sorted(), mu), mu) == cooccurs


@claim(expect="refuted")
def algorithm_1_identifies_example_1() -> bool:
    """Algorithm 1 converges on every text of Example 1's sentences, where only w1 has a meaning."""
    mu = MeaningMap({"w1": "s1", "w2": "", "w3": "", "w4": ""})
    return identifies(Algorithm1, Text.of(EXAMPLE_1, mu), mu)


@claim(sememes=1, expect="proved")
def algorithm_2_on_every_text() -> bool:
    """After each datum of any text Algorithm 2 has just the maps that fit, and so it converges."""
    exact = on_every_text(Algorithm2Literal, "exact")
    return exact and on_every_text(Algorithm2Literal, "convergent", recurring=False)


@claim(sememes=1, expect="proved")
def section_5_skipping_is_sound() -> bool:
    """A learner that skips data, as too large or too new, never rules out a map that fits."""
    return on_every_text(SKIP_LARGE, "sound") and on_every_text(SKIP_UNKNOWN, "sound")


@claim(sememes=1, expect="refuted")
def section_5_keeping_the_first_is_sound() -> bool:
    """A learner that keeps the first 2 hypotheses of each datum never rules out a map that fits."""
    return on_every_text(KEEP_FIRST, "sound")


@claim(**ON_LANGUAGES)
def section_5_skip_large_loses(S: SentenceSet, mu: MeaningMap) -> bool:
    """Skipping data with over 2 hypotheses identifies a language iff the rest fix just as much."""
    language = Text.of(S.sorted(), mu)
    small = [heard for heard in language if count_hypotheses(heard, 3) <= 2]
    enough = fixed_by(small) == fixed_by(list(language))
    return identifies(SKIP_LARGE, language) == enough


@claim(**ON_LANGUAGES)
def section_5_skip_unknown_loses(S: SentenceSet, mu: MeaningMap) -> bool:
    """Skipping data with over 1 new morpheme identifies iff the data within reach fix as much."""
    language = Text.of(S.sorted(), mu)
    enough = fixed_by(within_reach(language, 1)) == fixed_by(list(language))
    return identifies(SKIP_UNKNOWN, language) == enough


# With one copy of a sememe to a morpheme, μ is always among the first 2.
@claim(morphemes=2, sentences=3, length=2, sememes=1, multiplicity=2, expect="proved")
def section_5_keep_first_loses(S: SentenceSet, mu: MeaningMap) -> bool:
    """Keeping 2 hypotheses a datum identifies a fixed μ iff μ is among those of each datum."""
    language = Text.of(S.sorted(), mu)
    assume(fixed_by(list(language)) == mu)
    kept = all(
        any(all(h[w] == mu[w] for w in h) for h in islice(hypotheses(heard), 2))
        for heard in language
    )
    return identifies(KEEP_FIRST, language) == kept
