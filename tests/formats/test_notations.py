"""Lambda terms, quoted brackets, and the notations that are refused by name."""

import pytest

import lexground
from lexground import InputError, Multiset
from lexground.formal.notations import read_term

LAMBDA_TERMS = [
    "lambda $A_{ev}.Q(v|want(pro|you,det|a($B,n|spoon($B)),$A),$A)",
    "lambda $A_{e}.lambda $B_{ev}.aux|do(v|drop(n:prop|Tam,$A,$B),$B)",
    "lambda $A_{ev}.v|go(lambda $B_{e}.n|hen-PL($B),$A)",
    "( lambda $A e ( and ( mip $A ) ( exists $B ( dax $A $B ) ) ) )",
    "(lambda $A:e (and:<t*,t> (mip:<e,t> $A) (dax:<e,<e,t>> $A tov)))",
]


def named(form, a, b):
    return read_term(form.replace("$A", a).replace("$B", b))


@pytest.mark.parametrize("form", LAMBDA_TERMS)
def test_the_names_of_bound_variables_do_not_count(form):
    term = named(form, "$0", "$1")
    assert term.same_as(named(form, "$7", "$x"))
    assert read_term(term.written({}, lists=form[0] == "(")) == term
    assert not any("$" in sememe for sememe in term.sememes())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("lambda $0.lambda $1.see($0,$1)", "lambda $0.lambda $1.see($1,$0)"),
        ("lambda $0.see($0,$1)", "lambda $1.see($1,$1)"),
        ("lambda $0_{e}.dog($0)", "lambda $0_{ev}.dog($0)"),
        ("pay($5, ann)", "pay($6, ann)"),
    ],
)
def test_binding_types_and_free_variables_count(first, second):
    assert not read_term(first).same_as(read_term(second))


def test_a_free_variable_is_not_captured_when_written():
    term = read_term("lambda $1.see($1,$0)")
    assert read_term(term.written({})) == term


def test_a_bracket_in_quotes_is_text(load):
    assert load("dax tov\tdax(name('tov :)'))\n")[0].meaning == Multiset("dax name tov_:)")


@pytest.mark.parametrize("format", [None, "terms"])
@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("[IN:DAX [SL:WHO mip ] dax [SL:WHAT tov ] ]", "TOP"),
        ("(d / dax-01 :ARG0 (m / mip) :ARG1 (t / tov))", "PENMAN"),
        ("answer(A,(mip(A),dax(A,B),const(B,tov)))", "Prolog"),
        ("exists x.(mip(x) & dax(x,tov))", "NLTK"),
        (r"\x.dax(x,tov)", "NLTK"),
    ],
)
def test_other_notations_are_refused_by_name(load, form, name, format):
    with pytest.raises(InputError, match=name):
        load(f"mip dax tov\t{form}\n" * 3, format=format)


def test_capital_letters_are_no_sign_of_prolog(load):
    assert load("a b\tf(A, g(B))\n")[0].meaning == Multiset("f A g B")


def test_unordered_arguments(load):
    names = ["mip", "tov", "zun"]
    train = load("".join(f"{a} dax {b}\tdax(and({a},{b}))\n" for a in names for b in names))
    test = load("mip dax tov\tdax(and(tov,mip))\n")
    assert lexground.parse(train, test).accuracy == 0
    assert lexground.parse(train, test, unordered=["and"]).accuracy == 1
