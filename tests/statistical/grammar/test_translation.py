from collections import Counter
from random import Random

import pytest

from lexground.formal.notations import read_term
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.translation import learn_translation


def lines_of(rows):
    return [TrainingLine(n, tuple(s.split()), read_term(t)) for n, (s, t) in enumerate(rows)]


def test_the_counts_are_those_of_plain_em():
    rng = Random(0)
    rows = [
        (" ".join(rng.choices("abcde", k=3)), "{}({})".format(*rng.choices("FGH", k=2)))
        for _ in range(20)
    ]
    lines, chances = lines_of(rows), None
    for _ in range(6):
        counts, totals = Counter(), Counter()
        for _, tokens, term in lines:
            for word in tokens:
                weights = [(z, chances[word, z] if chances else 1) for z in ("", *term.labels)]
                for label, weight in weights:
                    share = weight / sum(w for _, w in weights)
                    counts[word, label] += share
                    totals[label] += share
        chances = {(word, z): count / (totals[z] + 0.3) for (word, z), count in counts.items()}
    learned = learn_translation(lines).counts
    for (word, label), count in counts.items():
        assert learned[word].get(label, 0) == pytest.approx(count, abs=0.011)


def test_a_label_without_a_word_costs_and_so_does_the_converse():
    rows = [("hund", "DOG"), ("katze", "CAT"), ("kein hund", "NO(DOG)"), ("kein maus", "NO(MOUSE)")]
    translation = learn_translation(lines_of(3 * rows))
    terms = [read_term("CAT"), read_term("NO(CAT)")]
    plain, negated = translation.costs(["katze"], terms)
    assert plain < negated
    plain, negated = translation.costs(["Kein", "katze"], terms)
    assert negated < plain
