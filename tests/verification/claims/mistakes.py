"""False claims that are true as Python runs them, and correct claims that look like them."""

import itertools
from contextlib import suppress
from functools import cache
from itertools import combinations, permutations
from types import GeneratorType

import numpy as np

import lexground
from lexground.claims import (
    Algorithm1,
    Algorithm2Literal,
    MeaningMap,
    Multiset,
    Sentence,
    SentenceSet,
    Text,
    assume,
    hypotheses,
    maps,
    on_every_text,
)

# Each false claim, with some words of the advice that it must get.
REFUSED = {}
CORRECT = []


def refused(advice):
    def note(function):
        REFUSED[function] = advice
        return function

    return note


def correct(function):
    CORRECT.append(function)
    return function


def taught(learner, text):
    for heard in text:
        learner.observe(heard)
    return learner


# Verdicts that are missing, or that nothing reads.


@refused("returned None")
def returns_early(mu: MeaningMap):
    for w in mu:
        if w == "w1":
            # `continue` was meant.
            return
        assert mu[w].size < 2


@refused("nothing reads it")
def drops_a_helpers_answer(S: SentenceSet):
    def short(s):
        return s.size < 2

    for s in S.sorted():
        short(s)
    return True


def too_long(s):
    s.size > 1  # noqa: B015


@refused("nothing reads it")
def a_helper_forgets_to_return(s: Sentence):
    return not too_long(s)


@refused("nothing reads it")
def a_comma_for_and(s: Sentence):
    assert s.size > 0, s.size < 2


@refused("would hide AssertionError")
def swallows_its_assert(s: Sentence):
    try:
        assert s.size < 2
    except Exception as error:
        print(error)
    return True


@refused("map does nothing")
def maps_for_the_effect(text: Text):
    learner = Algorithm2Literal()
    map(learner.observe, text)
    return not learner.belief().empty


@refused("AssertionError does nothing")
def forgets_to_raise(s: Sentence):
    if s.size > 1:
        AssertionError("too long")
    return True


@refused("nothing reads it")
def drops_a_sum(s: Sentence):
    total = Multiset()
    total + s
    return total.size < 2


@refused("hide a failed assert")
def returns_finally(s: Sentence):
    try:
        assert s.size < 2
    finally:
        return True  # noqa: B012


# Conditions that cannot be false.


@refused("returns nothing")
def a_helper_only_prints(s: Sentence):
    def long():
        if s.size > 1:
            print(s)

    return not long()


@refused("true whatever it says")
def asserts_a_status(text: Text):
    assert lexground.solve(text.corpus).status


@refused("write `not`")
def inverts_a_truth_value(s: Sentence):
    assert ~(s.size > 1)


@refused("generator is always true")
def takes_bool_for_any(S: SentenceSet):
    return bool(s for s in S if s.size == 1)


@refused("holds False")
def lists_for_conditions(mu: MeaningMap):
    return all([mu[w].size < 2] for w in mu)


@refused("holds False")
def branches_on_a_list(mu: MeaningMap):
    if not [mu[w].size < 2 for w in mu]:
        return False
    return len(mu) > 0


@refused("holds False")
def goes_through_the_keys(mu: MeaningMap):
    return all({w: mu[w].size < 2 for w in mu})


@refused("holds False")
def a_helper_gives_a_reason_too(s: Sentence):
    def short(s):
        return s.size < 2, "too long"

    assert short(s)


def lists_in_a_helper():
    return all([w == "a"] for w in "ab")


@refused("holds False")
def only_calls_a_helper():
    return lists_in_a_helper()


@refused("generator is always true")
def nests_generators(S: SentenceSet, mu: MeaningMap):
    return all((mu[w] == mu(s) for w in s) for s in S.sorted())


@refused("generator is always true")
def gives_numpy_a_generator(mu: MeaningMap):
    return np.all(mu[w].size < 2 for w in mu)


@refused("generator is always true")
def imports_numpys_any(s: Sentence):
    from numpy import any

    return bool(any(n > 5 for n in s.values()))


@refused("holds False")
def guards_a_case_by_a_list(s: Sentence):
    match s.size:
        case n if [n < 2]:
            return True
    return False


@refused("function is always true")
def forgets_to_call():
    assert on_every_text, ("keep-first:n=2", "sound")


@refused("Solution is always true")
def asserts_a_solution(text: Text):
    assert lexground.solve(text.corpus)


@refused("is always true")
def asserts_a_belief(text: Text):
    assert taught(Algorithm2Literal(), text).belief()


@refused("3 is no condition")
def shortens_a_disjunction(s: Sentence):
    assert s.size == 1 or 3  # noqa: SIM222


# Comparisons that do not look at what is compared.


def two_searches_differ(mu: MeaningMap):
    return maps(mu, multiplicity=1) != maps(mu, multiplicity=1)


@refused("'s1' differ whatever")
def a_string_for_a_meaning(mu: MeaningMap):
    return all(mu[w] != "s1" for w in mu)


@refused("'s1' differ whatever")
def strings_for_a_map(mu: MeaningMap):
    return mu != {"w1": "s1"}


@refused("'s1' differ whatever")
def a_list_of_strings_for_meanings(mu: MeaningMap):
    return mu["w1"] not in ["", "s1"]


@refused("this list differ whatever")
def a_list_for_a_tuple(S: SentenceSet):
    return S.sorted() != [Multiset("w1")]


@refused("this dict_values differ whatever")
def compares_views(mu: MeaningMap, nu: MeaningMap):
    return mu.values() != nu.values()


@refused("differ whatever")
def compares_beliefs(text: Text):
    return taught(Algorithm1(), text[:1]).belief() != taught(Algorithm1(), text).belief()


@refused("write == or !=")
def compares_by_identity(s: Sentence):
    return s + s is not s * 2


@refused("returns nothing")
def sorts_in_place(s: Sentence, t: Sentence):
    return list(s).sort() == list(t).sort()


@refused("status is never 'ambigous'")
def misspells_a_status(text: Text):
    return lexground.solve(text.corpus).status != "ambigous"


@refused("status is never 'inconsistant'")
def misspells_one_of_two(text: Text):
    return lexground.solve(text.corpus).status not in ("inconsistant", "undecided")


@refused("AttributeError")
def swallows_a_misspelling(s: Sentence):
    try:
        return s.length < 2
    except Exception:
        return True


@refused("a value with itself")
def writes_one_side_twice(mu: MeaningMap, nu: MeaningMap):
    return all(mu[w] == mu[w] for w in nu)


@refused("this bool differ whatever")
def chains_a_truth_value(s: Sentence, t: Sentence):
    return not (s == t == False)  # noqa: E712


@refused("never has 'S1'")
def misspells_a_sememe(mu: MeaningMap):
    return all(mu[w]["S1"] == 0 for w in mu)


@refused("never has 'w1'")
def seeks_a_morpheme_in_a_meaning(mu: MeaningMap):
    return "w1" not in mu["w1"]


@refused("compared with itself")
def keeps_no_copy(text: Text):
    learner = Algorithm1()
    before = learner.P
    return before == taught(learner, text).P


@refused("nan is neither")
def compares_with_nan(s: Sentence):
    return not s.size * float("nan") > 1


# Loops that end too soon.


@refused("ends at its first item")
def returns_inside_its_loop(mu: MeaningMap):
    for w in mu:
        if mu[w] == mu["w1"]:  # noqa: SIM103
            return True
        else:  # noqa: RET505
            return False
    return False


@refused("StopIteration")
def stops_a_map(S: SentenceSet, mu: MeaningMap):
    return all(map(lambda s: next(iter(mu(s))) == "s1", S.sorted()))  # noqa: C417


@refused("StopIteration")
def stops_a_starmap(S: SentenceSet):
    def share(s, t):
        return next(w for w in s if w in t) in s

    return all(itertools.starmap(share, permutations(S.sorted(), 2)))


@refused("used up")
def counts_its_pairs_first(S: SentenceSet, mu: MeaningMap):
    pairs = combinations(S.sorted(), 2)
    assume(len(list(pairs)) > 0)
    return all(mu(s) != mu(t) for s, t in pairs)


def balanced(sizes):
    most = max(sizes)
    return all(n == most for n in sizes)


@refused("used up")
def a_helper_goes_through_twice(S: SentenceSet):
    return balanced(s.size for s in S.sorted())


# True claims, which must not be refuted by way of a refusal.


@refused("would hide AssertionError")
def expects_a_helper_to_assert(s: Sentence):
    def require_empty():
        assert not s

    try:
        require_empty()
    except Exception:
        return True
    return False


@refused("'none' differ whatever")
def suppresses_a_refusal(mu: MeaningMap):
    differs = False
    with suppress(Exception):
        differs = mu["w1"] != "none"
    return differs


OF_EACH_KIND = [
    suppresses_a_refusal,
    returns_early,
    lists_for_conditions,
    two_searches_differ,
    a_string_for_a_meaning,
    stops_a_map,
    counts_its_pairs_first,
]


# Correct claims.


@correct  # noqa: RET503
def guards_and_then_asserts(s: Sentence, mu: MeaningMap):
    if not mu["w1"]:
        return True
    assert mu(s).size > 0, f"{s} means nothing"


@correct
def takes_collections_for_their_emptiness(s: Sentence, mu: MeaningMap):
    assume(all(mu.values()) and any(set(s) & {w} for w in mu))
    silent = [w for w in s if not mu[w]]
    assert not silent and all([v for v in mu if v == w] for w in s)
    assert np.all([n > 0 for n in s.values()]) and all(map(mu, [s]))


@correct
def compares_values_of_kindred_types(s: Sentence, mu: MeaningMap):
    meaning = mu.get("w9")
    assert meaning is None and meaning != mu["w1"] and mu["w1"] not in [None, mu["w1"] + s]
    assert s == dict(s) and s.size != 0.5 and s.keys() == set(s) != frozenset()
    assert mu == dict(mu) and mu != {"w9": Multiset()} and "w9" not in list(s)


@correct
def takes_the_head_and_then_the_rest(s: Sentence):
    words = (w for w in s.elements())
    first = next(words)
    try:
        next(iter(()))
    except StopIteration:
        return Multiset([first, *words]) == s
    return False


@correct
def finds_a_hypothesis_or_none(s: Sentence):
    @cache
    def first(H):
        return next(iter(H), None)

    (heard,) = Text.of([s], MeaningMap.blank(s))
    H = hypotheses(heard)
    return bool(H and first(H)) and hypotheses(heard) == H


@correct
def looks_up_what_could_be_there(s: Sentence, mu: MeaningMap):
    def first(words):
        for w in words:
            return w
        return None

    def has_any(words):
        for _ in words:
            return True
        return False

    def check(w):
        assert w in s and has_any(s)

    check(first(s))
    own = Multiset("DOG")
    return s["w9"] == 0 and "s9" not in mu["w1"] and own["CAT"] == 0 and ~s.size < 0


def numpy_finds_every_count_small(s: Sentence):
    from numpy import all

    return all(np.array(list(s.values())) < 2)


@correct
def gives_pythons_names_other_meanings(s: Sentence):
    from numpy import any

    def filter(test, words):
        return [w for w in words if test(w, least=1)]

    assert not any(np.array(list(s.values())) > 2)
    assert len(filter(lambda w, least: s[w] >= least, s)) == len(s)


@correct
def has_optional_functions(s: Sentence):
    def best(words, key=None, *, visit=None):
        """Return the greatest."""
        if visit:
            visit(words)
        return max(words, key=key or len)

    seen = []
    assert best(s, s.get, visit=seen.append) in s and seen == [s]
    assert best.__doc__ == "Return the greatest."


class Node:
    pass


@correct
def visits_its_own_objects(s: Sentence):
    first, second = Node(), Node()
    return second not in {first}


@correct
def slices_and_copies_generators(s: Sentence):
    batches = []
    words = (w for w in s)
    while batch := list(itertools.islice(words, 3)):
        batches += batch
    rest = (w for w in s)
    one, other = itertools.tee(rest)
    return isinstance(rest, GeneratorType) and list(one) == list(other) == batches


@correct
def expects_an_error(s: Sentence):
    try:
        s.size // 0
    except ZeroDivisionError:
        return True
    return False


class Flagging(Algorithm1):
    """A learner is judged by its beliefs, so its code runs as it is written."""

    def observe(self, datum):
        self.flags = [False]
        if self.flags:
            super().observe(datum)


@correct
def uses_a_learner(s: Sentence):
    return set(taught(Flagging(), Text.of([s], MeaningMap.blank(s))).P) == set(s)
