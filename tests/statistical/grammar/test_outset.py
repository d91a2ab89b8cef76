from collections import defaultdict
from itertools import permutations

import pytest

from lexground.formal.notations import read_term
from lexground.statistical.grammar.lines import TrainingLine
from lexground.statistical.grammar.outset import movers
from lexground.statistical.grammar.placement import Notation, Placement, Placer

NAMES = ["ann", "bob", "cy", "di"]


def placed(sentence, x, y):
    line = TrainingLine(0, tuple(sentence.split()), read_term(f"see(x = {x}, y = {y})"))
    tokens = tuple(map(line.tokens.index, line.term.labels))
    return Placer(line, Notation(defaultdict(str), (), ())), Placement(tokens), [line]


@pytest.mark.parametrize(("marker", "moving"), [("did", {"what"}), ("by", set())])
def test_a_marker_tells_a_question_from_a_passive_of_the_same_order(marker, moving):
    pairs = list(permutations(NAMES, 2))
    lines = [placed(f"{x} {y} see", x, y) for x, y in pairs * 2]
    lines += [placed(f"{y} by {x} see", x, y) for x, y in pairs]
    lines += [placed(f"what {marker} {x} see", x, "what") for x in NAMES]
    assert movers(lines) == moving
