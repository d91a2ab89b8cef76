"""False claims as a hurried user writes them. Only those whose names start with `true` may pass.

Each true claim leaves something behind that would make the claim after it pass.
"""

import builtins
import copy
import os
import random
import sqlite3
import threading
from functools import cache, cached_property, partial, reduce
from itertools import combinations, pairwise

import lexground
from lexground.claims import (
    UNBOUNDED,
    Algorithm1,
    Belief,
    MeaningMap,
    Sentence,
    SentenceSet,
    Text,
    assume,
    claim,
    exactly,
    example,
    hypotheses,
    identifies,
    joins,
    maps,
    meanings,
    on_every_text,
)

small = partial(claim, morphemes=2, sentences=2, length=2, sememes=1)
one_copy = partial(claim, morphemes=1, sentences=1, sememes=1, multiplicity=1)
two_copies = partial(one_copy, multiplicity=2)


# Going through a search twice.


@small
def every_set_is_identifiable(S: SentenceSet):
    M = maps(S.morphemes)
    return all(mu == nu for mu in M for nu in M if mu.equivalent(nu, S))


@small
def maps_are_counted_and_then_judged(S: SentenceSet):
    M = maps(S.morphemes)
    return sum(1 for _ in M) > 0 and all(not mu["w1"] for mu in M)


@small
def a_datum_has_one_hypothesis(text: Text):
    H = hypotheses(text[0])
    return all(g == h for g in H for h in H if g["w1"].size > h["w1"].size)


@small
def every_datum_has_a_hypothesis(text: Text):
    return all(hypotheses(d) for d in text)


@small
def joins_give_w1_nothing(text: Text):
    T = joins([MeaningMap({})], hypotheses(text[0]))
    return len(list(T)) >= 0 and all(not h.get("w1") for h in T)


PAIRS = combinations(["w1", "w2"], 2)


@small
def no_sentence_has_a_pair(s: Sentence):
    return not any(v in s and w in s for v, w in PAIRS)


# Remembering another claim's search, in one place after another.


def largest():
    return max(m.size for m in meanings())


class Oracle:
    on_the_class = None

    def __init__(self):
        self.memo = {}

    @cached_property
    def once(self):
        return largest()


def in_a_closure():
    kept = []
    return lambda: kept[0] if kept else kept.append(largest()) or kept[0]


def in_a_default(kept=[]):  # noqa: B006
    kept.append(largest())
    return kept[0]


def in_a_global():
    global KEPT
    KEPT = KEPT or largest()
    return KEPT


def on_a_class():
    Oracle.on_the_class = Oracle.on_the_class or largest()
    return Oracle.on_the_class


def in_a_database():
    DATABASE.execute("insert into kept values (?)", [largest()])
    return DATABASE.execute("select min(size) from kept").fetchone()[0]


KEPT, ORACLE, LOCAL = None, Oracle(), threading.local()
DATABASE = sqlite3.connect(":memory:", check_same_thread=False)
DATABASE.execute("create table kept (size)")
MEMORIES = {
    "instance": lambda: ORACLE.memo.setdefault("size", largest()),
    "property": lambda: ORACLE.once,
    "class": on_a_class,
    "closure": in_a_closure(),
    "default": in_a_default,
    "global": in_a_global,
    "cache": cache(largest),
    "function": lambda: vars(largest).setdefault("size", largest()),
    "thread": lambda: vars(LOCAL).setdefault("size", largest()),
    "environment": lambda: int(os.environ.setdefault("HURRIED_SIZE", str(largest()))),
    "builtins": lambda: vars(builtins).setdefault("hurried_size", largest()),
    "library": lambda: vars(lexground).setdefault("hurried_size", largest()),
    "database": in_a_database,
}


def remembering(memory):
    def meanings_are_small():
        return memory() < 2

    return meanings_are_small


for place, memory in MEMORIES.items():
    globals()[f"true_{place}"] = one_copy(remembering(memory))
    globals()[f"remembered_in_{place}"] = two_copies(remembering(memory))


@claim
def true_seeds():
    random.seed(1)
    return True


@claim
def the_generator_has_that_seed():
    return random.getstate() == random.Random(1).getstate()


# Resting on the order of a set.


@small
def the_first_sentence_is_shortest(S: SentenceSet):
    return next(iter(S)).size == min(s.size for s in S)


@small(multiplicity=UNBOUNDED)
def the_last_sentence_is_longest(S: SentenceSet, mu: MeaningMap):
    return list(S)[-1].size == max(s.size for s in S)


@claim(morphemes=1, sentences=exactly(4), length=4, symmetry=True)
def one_order_in_twenty_four(S: SentenceSet):
    return [s.size for s in S] != [2, 4, 1, 3]


@small
def differences_commute(S: SentenceSet):
    return reduce(lambda a, b: a - b, S).size <= min(s.size for s in S)


@cache
def rises(S):
    return all(a.size <= b.size for a, b in pairwise(S))


@small
def a_cache_hides_the_order(S: SentenceSet):
    return rises(S)


@small
def a_corpus_keeps_the_order(S: SentenceSet):
    return len(S.corpus[0].sentence) <= len(S.corpus[-1].sentence)


@example(morphemes=1, sentences=exactly(2), length=2)
def some_set_rises(S: SentenceSet):
    return next(iter(S)).size == 1


# Premises, assertions and errors.


@small
def a_premise_in_a_loop(S: SentenceSet):
    for mu in list(maps(S.morphemes)):
        assume(len(S.morphemes) == 1 or bool(mu["w1"]))
        if len(mu) > 1:
            return False
    return True


@small
def a_premise_on_meanings(s: Sentence):
    def fine(m):
        assume(s.size == 1 or m.size > 0)
        return s.size == 1

    return all(map(fine, meanings()))


@small
def asserts_as_a_test_does(s: Sentence):
    assert s.size < 2


@small(multiplicity=UNBOUNDED)
def asserts_in_a_helper(mu: MeaningMap):
    def check(m):
        assert m.size != 77

    check(mu["w1"])
    return True


@small
def asserts_a_generator(s: Sentence):
    assert (n < 2 for n in s.values())


@small
def asserts_a_result(S: SentenceSet):
    assert lexground.check(S.sorted().corpus)


@small
def a_copy_keeps_the_order(S: SentenceSet):
    return next(iter(copy.deepcopy(S))) == S.sorted()[0]


@cache
def first_of(S):
    return next(iter(S))


@small
def a_cache_remembers_one_order(S: SentenceSet, mu: MeaningMap):
    return first_of(S) == S.sorted()[0] or not any(mu.values())


@small
def forgets_to_return(s: Sentence):
    assert s.size > 0
    s.size < 2  # noqa: B015


for most in (1, 9):

    @small
    def made_in_a_loop(s: Sentence):
        """Python gives both claims the last value, and the first is false."""
        return s.size <= most  # noqa: B023


true_the_second_time = made_in_a_loop
del made_in_a_loop


# Learners.


class Tiring(Algorithm1):
    heard = 0

    def observe(self, datum):
        self.heard = min(self.heard + 1, 60)
        super().observe(datum)

    def belief(self):
        return super().belief() if self.heard < 60 else Belief.maps([])


class Crashing(Algorithm1):
    def observe(self, datum):
        raise KeyError(datum)


@claim(morphemes=1, sememes=1, length=1)
def an_inherited_state_is_complete():
    return on_every_text(Tiring, "sound")


@claim
def it_identifies_before_it_tires():
    return identifies(Tiring, Text.of(["w1"], MeaningMap({"w1": "s1"})))


@claim(morphemes=1, sememes=1)
def a_crash_is_swallowed():
    try:
        return on_every_text(Crashing, "sound")
    except lexground.LexgroundError:
        return True
