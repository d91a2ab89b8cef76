"""What people write, and a regular language lacks: scope, inflection, synonyms and disagreement."""

from itertools import permutations, product
from random import Random

import pytest

import lexground
from lexground.statistical.grammar import confidence
from lexground.statistical.grammar.parser import Signs
from lexground.statistical.grammar.words import Words

KINDS, VERBS, NAMES = ["cats", "dogs", "hens"], ["see", "hear", "like"], ["ann", "bob", "cy", "di"]


def grammar_of(corpus, rows):
    return lexground.parse(corpus(rows, format="terms")).grammar


@pytest.mark.parametrize("step", [1, -1], ids=["as written", "mirrored"])
def test_an_operator_of_two_places_is_spoken_inside_the_second(corpus, tmp_path, step):
    def spoken(sentence):
        return " ".join(sentence.split()[::step])

    rows = []
    for kind, verb, name in product(KINDS, VERBS, NAMES):
        rows.append((spoken(f"{kind} {verb} {name}"), f"both({kind}, {verb}({name}))"))
        if verb != "like":
            rows.append((spoken(f"{kind} {verb} not {name}"), f"except({kind}, {verb}({name}))"))
    grammar = grammar_of(corpus, rows)
    found = grammar.parse(spoken("hens like not di"))
    assert found.term == "except ( hens , like ( di ) )"
    phrases = found.readings[0].derivation.phrases
    assert [(p.word, p.scope) for p in phrases if p.head.label == "except"] == [("not", 1)]
    lexground.write_grammar(tmp_path / "grammar.json", grammar)
    assert lexground.read_grammar(tmp_path / "grammar.json") == grammar


def test_no_reading_has_a_variable_without_its_binder(corpus):
    rows = [(f"{a} {v} {b}", f"{v}({a}, {b})") for a, b in permutations(NAMES, 2) for v in VERBS]
    for name, verb, kind in product(NAMES, VERBS, KINDS):
        rows.append((f"{name} {verb} some {kind}", f"{verb}({name}, some($0, {kind}($0)))"))
    grammar = grammar_of(corpus, rows)
    assert grammar.parse("ann see some hens").term == "see ( ann , some ( $0 , hens ( $0 ) ) )"
    # Only `some` binds the variable of a noun, and it is never silent.
    found = grammar.parse("ann see hens")
    assert (found.status, found.terms) == ("unparsed", ())


def test_a_new_form_of_a_rare_word_speaks_its_label(corpus):
    rows = [(f"{a} {v} {b}", f"{v}({a}, {b})") for a, b in permutations(NAMES, 2) for v in VERBS]
    for word, label in [("verfolgt", "p1"), ("beobachtet", "p2")]:
        rows += [(f"{a} {word} bob", f"{label}({a}, bob)") for a in ("ann", "di")]
    grammar = grammar_of(corpus, rows)
    assert grammar.parse("cy verfolgte ann").term == "p1 ( cy , ann )"
    assert grammar.parse("cy beobachten ann").term == "p2 ( cy , ann )"


def test_a_word_may_speak_a_label_of_its_synonym(corpus):
    rows = [(f"{size} {kind}", f"max({kind})") for size in ("top", "best") for kind in KINDS]
    rows += [(f"{kind} best {name}", f"argmax({kind}, {name})") for kind in KINDS for name in NAMES]
    rows += [(f"{a} {v} {b}", f"{v}({a}, {b})") for a, b in permutations(NAMES, 2) for v in VERBS]
    words = Words(grammar_of(corpus, rows).counts)
    assert [label for label, _, _ in words.senses("top")] == ["max", "argmax"]
    assert [label for label, _, _ in words.senses("see")] == ["see"]


@pytest.mark.parametrize("noise", [0, 0.1, 0.25])
def test_no_confidence_passes_the_share_of_terms_that_follow_from_their_words(noise):
    rng, outcomes = Random(0), []
    for _ in range(600):
        margin = rng.uniform(0, 9)
        signs = Signs(margin, margin, False, 0, 0, 0, 0, rng.uniform(0, 4))
        chance = confidence.Calibration.usual(regular=False).confidence(signs)
        outcomes.append((signs, rng.random() < (1 - noise) * chance))
    fitted = confidence._fitted(outcomes, regular=False)
    best = Signs(9, 9, False, 0, 0, 0, 0, 0)
    assert fitted.confidence(best) == pytest.approx(1 - noise, abs=0.05)
