"""No claim passes by a mistake that Python has an answer for, and no correct claim is refused."""

import linecache
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from lexground.claims import UNBOUNDED, claim, datum, hypotheses, maps, prove
from tests.verification.claims import mistakes

SMALL = {"morphemes": 2, "sentences": 2, "length": 2, "sememes": 1}


def finding(function, **options):
    return prove(claim(function, **SMALL | options)).claims[0]


def name_of(value):
    return getattr(value, "__name__", "")


@pytest.mark.parametrize(("function", "advice"), mistakes.REFUSED.items(), ids=name_of)
def test_a_mistake_is_undecided_at_its_line(function, advice):
    found = finding(function)
    assert found.outcome == "undecided"
    assert advice in found.reason and "mistakes.py, line" in found.reason


@pytest.mark.parametrize("function", mistakes.OF_EACH_KIND, ids=name_of)
def test_so_it_is_with_unbounded_counts(function):
    found = finding(function, multiplicity=UNBOUNDED)
    assert found.engine == "symbolic" and not found.as_expected


@pytest.mark.parametrize("multiplicity", [2, UNBOUNDED])
@pytest.mark.parametrize("function", mistakes.CORRECT, ids=name_of)
def test_a_correct_claim_passes(function, multiplicity):
    found = finding(function, multiplicity=multiplicity, sentences=1)
    assert found.as_expected, found.reason


def test_numpys_all_is_given_its_array():
    assert finding(mistakes.numpy_finds_every_count_small).outcome == "refuted"


def test_inner_searches_are_compared_as_sets():
    assert finding(mistakes.two_searches_differ).outcome == "refuted"
    assert maps(["a", "b"]) == maps(["b", "a"]) == set(maps(["a", "b"])) != maps(["a"])
    assert len({hypotheses(datum("a", "X")), hypotheses(datum("a a", "X X"))}) == 1
    with pytest.raises(TypeError, match="make it a list"):
        assert hypotheses(datum("a a", "X")) != []


def test_the_users_own_process_keeps_its_code():
    code = mistakes.lists_for_conditions.__code__
    finding(mistakes.lists_for_conditions)
    assert mistakes.lists_for_conditions.__code__ is code and "@strict" not in vars(mistakes)


SCRIPT = """
from lexground.claims import *
def small(mu: MeaningMap): return all(mu[w].size < 2 for w in mu)
@claim(morphemes=1, sememes=1, expect="refuted")
def asserts(mu: MeaningMap):
    assert small(mu)
"""


def test_a_file_that_has_changed_is_not_taken_for_the_code_that_was_loaded(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    loaded = runpy.run_path(str(script))
    script.write_text(SCRIPT.replace("< 2", "< 9"))
    assert finding(loaded["small"]).outcome == "refuted"


def test_an_assert_that_was_never_loaded_gives_no_pass(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT.replace("assert small", "small"))
    loaded = runpy.run_path(str(script))
    script.write_text(SCRIPT)
    assert prove(loaded["asserts"]).claims[0].outcome == "undecided"


def test_a_file_that_is_loaded_again_is_checked_again(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    linecache.getlines(str(script))
    script.write_text(SCRIPT.replace("mu[w].size < 2", "[mu[w].size < 2]"))
    assert "holds False" in finding(runpy.run_path(str(script))["small"]).reason


@pytest.mark.slow
def test_asserts_count_under_optimisation(tmp_path):
    Path(tmp_path, "script.py").write_text(SCRIPT)
    command = [sys.executable, "-O", "-m", "lexground", "prove", "script.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "asserts: refuted" in done.stdout


def test_the_headline_counts_the_claims_that_hold(cli):
    Path("script.py").write_text(
        "from lexground.claims import *\n@claim\ndef one(): return True\ntwo = one.within()\n"
    )
    assert ": 2 hold." in cli("prove", "script.py").out
    assert ": 1 holds." in cli("prove", "script.py", "--only", "one").out
