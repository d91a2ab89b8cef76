"""Small corpora, each of which stands for a kind of language or of notation."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import lexground

FOLDER = Path(__file__).with_name("faults")


def files(name):
    if "." in name:
        return FOLDER / name, FOLDER / name
    return FOLDER / f"{name}-train.tsv", FOLDER / f"{name}-test.tsv"


def parsed(name, **options):
    return lexground.parse(*(lexground.read(f, format="terms") for f in files(name)), **options)


@pytest.mark.parametrize(
    "name",
    [
        "like",
        "definite.tsv",
        "type",
        "question",
        "fragment",
        "list",
        "newword",
        "reflexive.tsv",
        "child.txt",
        "lambda.tsv",
        "typed-lambda.tsv",
        "quoted-paren.tsv",
    ],
)
def test_every_reading_is_right(name):
    result = parsed(name)
    assert (result.accuracy, result.summary.set_aside) == (1, ())


@pytest.mark.parametrize("name", ["particle", "v2"])
def test_no_wrong_reading_is_parsed(name):
    result = parsed(name)
    assert result.precision == 1
    assert result.accuracy >= 0.75


def test_a_new_word_is_marked():
    items = parsed("newword").items
    assert [(i.status, i.unseen) for i in items] == [("unseen", ("eve",)), ("unseen", ("run",))]


def test_unordered_is_an_option(cli):
    arguments = "parse", *files("and"), "--json"
    assert cli(*arguments).json["accuracy"] == 0
    assert cli(*arguments, "--unordered", "and").json["accuracy"] == 1
    assert "no label 'und'" in cli(*arguments, "--unordered", "und").err


def test_a_sem_file_is_told_by_its_lines(tmp_path):
    assert [datum.line for datum in lexground.read(FOLDER / "child.txt")] == [1, 5, 9]
    named = lexground.read(FOLDER / "child.txt", format="terms")
    assert named.forms == lexground.read(FOLDER / "child.txt").forms
    (tmp_path / "cut.txt").write_text("Sent: a\nSem: f(a)\nexample_end\nSent: b\nexample_end\n")
    with pytest.raises(lexground.InputError, match="line 4"):
        lexground.read(tmp_path / "cut.txt")


def test_the_answer_does_not_depend_on_the_hash_seed():
    command = [sys.executable, "-m", "lexground", "parse", *files("like"), "--json"]
    outputs = {
        subprocess.check_output(command, env={**os.environ, "PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1
