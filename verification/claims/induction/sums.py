"""The theory of sentences and their meanings, with the lemmas about sums that proofs draw on.

Nothing bounds the number of morphemes or sememes. A sentence is a bag that is built by adding one
token at a time, so a lemma that holds of the empty sentence and survives each addition is true.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lexground.verification.claims.induction.smt import Obligation, call, conjunction

SIGNATURE = """\
(declare-sort Morpheme 0)
(declare-sort Sememe 0)
(declare-sort Sentence 0)
(declare-sort Map 0)
(declare-const a_morpheme Morpheme)
(declare-const a_sememe Sememe)
; The sentence with no token, and a sentence with one token more.
(declare-const silence Sentence)
(declare-fun add (Morpheme Sentence) Sentence)
; The copies of a morpheme in a sentence, of a sememe in its meaning, and in a sentence's meaning.
(declare-fun copies (Sentence Morpheme) Int)
(declare-fun at (Map Morpheme Sememe) Int)
(declare-fun total (Map Sentence Sememe) Int)
; The map that gives each morpheme one copy of each sememe.
(declare-const ones Map)
; Division has a name of its own, so that lemmas can stand in for nonlinear reasoning.
(declare-fun quotient (Int Int) Int)
; These are always true. They show a solver the maps and the sememes that are worth trying.
(declare-fun is_map (Map) Bool)
(declare-fun is_sememe (Sememe) Bool)"""

ARITHMETIC = """\
(define-fun least ((a Int) (b Int)) Int (ite (<= a b) a b))
(define-fun most ((a Int) (b Int)) Int (ite (<= a b) b a))"""

AXIOMS = {
    "meanings_count_from_zero": "(forall ((f Map) (w Morpheme) (z Sememe)) (>= (at f w z) 0))",
    "ones_has_one_of_each": "(forall ((w Morpheme) (z Sememe)) (= (at ones w z) 1))",
    "all_are_marked": "(and (is_map ones) (is_sememe a_sememe)\n"
    "  (forall ((f Map)) (is_map f)) (forall ((z Sememe)) (is_sememe z)))",
    "quotient_is_division": "(forall ((a Int) (b Int))\n"
    "  (! (=> (> b 0) (= (quotient a b) (div a b))) :pattern ((quotient a b))))",
    "copies_count_tokens": "(and (forall ((w Morpheme)) (= (copies silence w) 0))\n"
    "  (forall ((v Morpheme) (s Sentence) (w Morpheme))\n"
    "    (= (copies (add v s) w) (+ (copies s w) (ite (= v w) 1 0)))))",
    "meanings_add_up": "(and (forall ((f Map) (z Sememe)) (= (total f silence z) 0))\n"
    "  (forall ((f Map) (v Morpheme) (s Sentence) (z Sememe))\n"
    "    (= (total f (add v s) z) (+ (total f s z) (at f v z)))))",
}

# The same names, defined outright over two morphemes and two sememes.
_MODEL = """\
(define-sort Morpheme () Bool)
(define-sort Sememe () Bool)
(declare-datatype Sentence ((pair (first Int) (second Int))))
(declare-datatype Map ((pairs (one Sentence) (other Sentence))))
(define-fun a_sememe () Sememe true)
(define-fun silence () Sentence (pair 0 0))
(define-fun copies ((s Sentence) (w Morpheme)) Int (abs (ite w (first s) (second s))))
(define-fun add ((w Morpheme) (s Sentence)) Sentence
  (pair (+ (copies s true) (ite w 1 0)) (+ (copies s false) (ite w 0 1))))
(define-fun at ((f Map) (w Morpheme) (z Sememe)) Int (copies (ite z (one f) (other f)) w))
(define-fun total ((f Map) (s Sentence) (z Sememe)) Int
  (+ (* (copies s true) (at f true z)) (* (copies s false) (at f false z))))
(define-fun ones () Map (pairs (pair 1 1) (pair 1 1)))
(define-fun quotient ((a Int) (b Int)) Int (div a b))
(define-fun is_map ((f Map)) Bool true)
(define-fun is_sememe ((z Sememe)) Bool true)"""

HAS_A_MODEL = Obligation("the axioms have a model", (_MODEL,), conjunction(AXIOMS.values()))
_RECURSION = ("meanings_count_from_zero", "copies_count_tokens", "meanings_add_up")


class Lemma(NamedTuple):
    """A formula about the sentence `{s}`, for all values of some variables.

    `pattern` has the terms at whose sight a solver should use it. Its proof `uses` some earlier
    facts, and is by induction on the sentence unless it is a `corollary` of those.
    """

    name: str
    variables: str
    formula: str
    pattern: str
    uses: tuple[str, ...] = ()
    corollary: bool = False

    def statement(self) -> str:
        variables = " ".join(call(v, _SORTS[v]) for v in self.variables)
        body = f"(! {self.formula}\n  :pattern ({self.pattern}))".format(s="s")
        return f"(forall ((s Sentence) {variables})\n  {body})"

    def obligations(self) -> Iterator[Obligation]:
        given = [f"(declare-const {v} {_SORTS[v]})" for v in "s" + self.variables]
        given += using(self.uses if self.corollary else (*_RECURSION, *self.uses))
        name, shorter = self.name.replace("_", " "), self.formula.format(s="s")
        if self.corollary:
            yield Obligation(name, tuple(given), shorter)
            return
        yield Obligation(f"{name}, in silence", tuple(given), self.formula.format(s="silence"))
        given += ["(declare-const token Morpheme)", call("assert", shorter)]
        longer = self.formula.format(s="(add token s)")
        yield Obligation(f"{name}, with one token more", tuple(given), longer)


def using(facts: Iterable[str]) -> list[str]:
    """Return the commands that assume some axioms and lemmas."""
    return [call("assert", name) for name in facts]


_SORTS = {"s": "Sentence", "y": "Int", "z": "Sememe"}
_SORTS |= dict.fromkeys("fg", "Map") | dict.fromkeys("vw", "Morpheme")
_NATURAL = ("no_count_is_negative", "no_sum_is_negative")
_BELOW = "(forall ((u Morpheme)) (=> (> (copies {s} u) 0) (<= (at f u z) (at g u z))))"
_GAP = "(- (total g {s} z) (total f {s} z))"

LEMMAS = (
    Lemma("no_count_is_negative", "w", "(>= (copies {s} w) 0)", "(copies {s} w)"),
    Lemma("no_sum_is_negative", "fz", "(>= (total f {s} z) 0)", "(total f {s} z)"),
    Lemma(
        "a_part_is_within_the_whole",
        "fzw",
        "(=> (> (copies {s} w) 0) (<= (at f w z) (total f {s} z)))",
        "(total f {s} z) (copies {s} w)",
        _NATURAL,
    ),
    Lemma(
        "two_parts_are_within_the_whole",
        "fzvw",
        "(=> (and (distinct v w) (> (copies {s} v) 0) (> (copies {s} w) 0))\n"
        "  (<= (+ (at f v z) (at f w z)) (total f {s} z)))",
        "(total f {s} z) (copies {s} v) (copies {s} w)",
        (*_NATURAL, "a_part_is_within_the_whole"),
    ),
    Lemma(
        "all_copies_are_within_the_whole",
        "fzw",
        "(<= (* (copies {s} w) (at f w z)) (total f {s} z))",
        "(total f {s} z) (copies {s} w)",
    ),
    Lemma(
        "greater_parts_make_a_greater_whole",
        "fgz",
        f"(=> {_BELOW}\n  (>= {_GAP} 0))",
        "(total f {s} z) (total g {s} z)",
        _NATURAL,
    ),
    Lemma(
        "all_gaps_are_within_the_whole_gap",
        "fgzw",
        f"(=> {_BELOW}\n  (<= (* (copies {{s}} w) (- (at g w z) (at f w z))) {_GAP}))",
        "(total f {s} z) (total g {s} z) (copies {s} w)",
        _NATURAL,
    ),
    Lemma(
        "a_gap_is_within_the_whole_gap",
        "fgzw",
        f"(=> (and (> (copies {{s}} w) 0) {_BELOW})\n  (<= (- (at g w z) (at f w z)) {_GAP}))",
        "(total f {s} z) (total g {s} z) (copies {s} w)",
        (*_NATURAL, "greater_parts_make_a_greater_whole"),
    ),
    Lemma(
        "a_part_is_within_its_share",
        "fzwy",
        "(=> (and (> (copies {s} w) 0) (<= (total f {s} z) y))\n"
        "  (<= (at f w z) (quotient y (copies {s} w))))",
        "(total f {s} z) (quotient y (copies {s} w))",
        ("quotient_is_division", "all_copies_are_within_the_whole"),
        corollary=True,
    ),
    Lemma(
        "a_gap_is_within_its_share",
        "fgzwy",
        f"(=> (and (> (copies {{s}} w) 0) (<= {_GAP} y) {_BELOW})\n"
        "  (<= (- (at g w z) (at f w z)) (quotient y (copies {s} w))))",
        "(total f {s} z) (total g {s} z) (quotient y (copies {s} w))",
        ("quotient_is_division", "all_gaps_are_within_the_whole_gap"),
        corollary=True,
    ),
    Lemma(
        "the_other_parts_bound_the_rest",
        "fgzw",
        "(=> (forall ((u Morpheme))\n"
        "    (=> (and (distinct u w) (> (copies {s} u) 0)) (<= (at f u z) (at g u z))))\n"
        "  (<= (- (total f {s} z) (* (copies {s} w) (at f w z)))\n"
        "    (- (total g {s} z) (* (copies {s} w) (at g w z)))))",
        "(total f {s} z) (total g {s} z) (copies {s} w)",
        _NATURAL,
    ),
    Lemma(
        "nothing_comes_from_nothing",
        "fz",
        "(=> (forall ((u Morpheme)) (=> (> (copies {s} u) 0) (= (at f u z) 0)))\n"
        "  (= (total f {s} z) 0))",
        "(total f {s} z)",
        _NATURAL,
    ),
    Lemma(
        "a_lone_part_is_the_whole",
        "fzw",
        "(=> (forall ((u Morpheme))\n"
        "    (=> (and (distinct u w) (> (copies {s} u) 0)) (= (at f u z) 0)))\n"
        "  (= (total f {s} z) (* (copies {s} w) (at f w z))))",
        "(total f {s} z) (copies {s} w)",
        _NATURAL,
    ),
)

# Each lemma that a solver is given may lead it astray, so a proof tries few of them first.
_BASIC = (
    *("meanings_count_from_zero", "ones_has_one_of_each", "all_are_marked"),
    *(*_NATURAL, "a_part_is_within_the_whole", "greater_parts_make_a_greater_whole"),
)
_GAPS = ("a_gap_is_within_the_whole_gap", "a_part_is_within_its_share", "a_gap_is_within_its_share")
_PRODUCTS = (
    "quotient_is_division",
    "all_copies_are_within_the_whole",
    "all_gaps_are_within_the_whole_gap",
)
_SOURCES = (
    "two_parts_are_within_the_whole",
    "nothing_comes_from_nothing",
    "a_lone_part_is_the_whole",
)
_REST = ("quotient_is_division", "the_other_parts_bound_the_rest")
SELECTIONS = tuple(
    _BASIC + more for more in ((), _GAPS, _SOURCES, _REST, _GAPS + _PRODUCTS, _PRODUCTS + _SOURCES)
)


def _named(name: str, formula: str) -> str:
    return f"(define-fun {name} () Bool {formula})"


_AXIOMS = "\n".join([SIGNATURE, ARITHMETIC, *map(_named, AXIOMS, AXIOMS.values())])
THEORY = "\n".join([_AXIOMS, *(_named(lemma.name, lemma.statement()) for lemma in LEMMAS)])


def script(remarks: Iterable[str], obligations: Iterable[Obligation]) -> str:
    """Return a whole proof as one file for a solver, whose every answer must be `unsat`.

    A step assumes only axioms, and lemmas that come before it.
    """

    def step(obligation: Obligation) -> str:
        return (
            f"\n; Step: {obligation.name}.\n(push 1)\n{obligation.commands()}\n(check-sat)\n(pop 1)"
        )

    lines = [f"; {' '.join(remark.split())}" for remark in remarks]
    lines += ["(set-logic ALL)", step(HAS_A_MODEL), "", _AXIOMS]
    for lemma in LEMMAS:
        lines += map(step, lemma.obligations())
        lines.append("; So:" if lemma.corollary else "; So, by induction on the sentence:")
        lines.append(_named(lemma.name, lemma.statement()))
    return "\n".join([*lines, *map(step, obligations), ""])
