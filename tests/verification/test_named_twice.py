"""In a scene, a sentence may name one object twice."""

import json
from pathlib import Path

import pytest

import lexground
from lexground import Corpus, MeaningMap

FILES = Path(__file__).parents[1] / "formats" / "files"
STORED = Path(__file__).parent / "certificates" / "stored"
TWICE = Corpus.from_pairs([("dog dog", "DOG"), ("dog pup", "DOG")], scene=True)


@pytest.mark.parametrize("backend", ["default", "z3", "sat"])
def test_the_exact_answer(backend):
    assert lexground.solve(TWICE, backend=backend).count == 4
    assert lexground.solve(TWICE, backend=backend, assume="nonempty").status == "unique"
    assert lexground.solve(TWICE, backend=backend, assume="one-to-one").status == "inconsistent"
    assert TWICE.fits(MeaningMap({"dog": "DOG", "pup": "DOG"}))
    assert not TWICE.fits(MeaningMap({"dog": "DOG DOG", "pup": ""}))


def test_learn_does_not_dispute_the_gold(cli):
    arguments = FILES / "repeated.tsv", "--scene", "--gold", FILES / "repeated.gold.tsv"
    assert cli("learn", *arguments, "--json").json["disputed"] == []


def test_fit_and_predict_see_no_error():
    known = {"dog": "DOG", "pup": "DOG"}
    assert lexground.fit(TWICE, known=known).cost == 0
    assert not lexground.predict(TWICE, TWICE, known=known).mismatches
    elsewhere = Corpus.from_pairs([("dog dog", "CAT")], scene=True)
    assert lexground.predict(TWICE, elsewhere, known=known).mismatches
    assert lexground.fit(elsewhere, known=known).cost == 1


def test_a_certificate_says_which_rule_it_rests_on(tmp_path):
    corpus = lexground.read(STORED / "twice.tsv", scene=True)
    old = lexground.verify(STORED / "twice.json", corpus)
    assert (old.verdict, "no object is named twice" in old.premises[0]) == ("unique", True)
    new = lexground.certify(lexground.solve(corpus), corpus)
    assert (new.verdict, json.loads(new.text)["version"]) == ("ambiguous", 2)
    relabelled = (STORED / "twice.json").read_text().replace('"version":1', '"version":2')
    (tmp_path / "proof.json").write_text(relabelled)
    assert lexground.verify(tmp_path / "proof.json", corpus).verified is False
