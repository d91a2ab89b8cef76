"""Sections in a terminal, and what every command's module promises."""

import argparse
import importlib
import inspect
import re

import pytest

from lexground.cli import COMMANDS
from lexground.commands.answer import Answer
from lexground.reports.cells import Glossed
from lexground.reports.sections import Card, Cards, Prose, Table, Verdict
from lexground.reports.text import lines
from lexground.runtime.result import Result


def test_only_the_rows_that_are_shown_are_described():
    described = []
    table = Table("Numbers", range(10**9), lambda n: described.append(n) or {"n": n}, most=2)
    assert list(lines([table])) == [
        "Numbers:",
        "  n",
        "  0",
        "  1",
        "  … and 999,999,998 more (--json has them all)",
    ]
    assert described == [0, 1]


def test_what_is_empty_or_for_the_page_leaves_no_gap():
    empty = [Table("None", []), Prose([""]), Table("Page", [{"a": 1}], most=0)]
    report = [Verdict("Yes.", [""]), *empty, Prose(["Joined."], joined=True), Prose(["Apart."])]
    assert list(lines(report)) == ["Yes.", "Joined.", "", "Apart."]


def test_a_piece_with_an_empty_cell_is_left_out_and_a_cell_cannot_break_a_line():
    rows = ({"w": w, "bits": bits} for w, bits in [("{a}\n", 0), ("b", None)])
    table = Table("", rows, line=["{w}", "\n  {bits} bits"])
    assert list(lines([table])) == list(lines([table])) == ["  {a}\\n", "    0 bits", "  b"]


def test_glosses_stand_under_their_morphemes_inside_a_card():
    row = {"line": 1, "text": Glossed([[("ev", "house"), ("ler", "PL")]], lambda *_: False)}
    body = Table("", [row], line=["line {line}:", "{text}"])
    cards = Cards("Texts", ["first"], lambda name: Card(name, [body]), layout="nested")
    assert list(lines([cards])) == [
        "Texts:",
        "  first",
        "    line 1:  ev     ler",
        "             house  PL",
    ]


def test_caveats_join_the_first_line():
    answer = Answer(Result(), iter([Verdict("Yes.", ["More."])]), caveats=["One line is skipped."])
    assert list(lines(answer.report())) == ["Yes. One line is skipped.", "More."]


@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "srn"])
def test_help_offers_a_seed_and_a_timeout_only_if_they_are_read(name):
    module, parser = (
        importlib.import_module(f"lexground.commands.{name}"),
        argparse.ArgumentParser(),
    )
    module.configure(parser)
    source = re.sub(r"unread=\[.*?\]", "", inspect.getsource(module))
    for option in "seed", "timeout":
        offered = bool(re.search(rf"^  --{option}\b", parser.format_help(), re.MULTILINE))
        assert not offered or f"arguments.{option}" in source or f'"{option}"' in source


def test_an_option_that_is_not_offered_is_still_accepted(cli):
    assert "--timeout" not in cli("generate", "--help").out
    assert cli("generate", "--sentences", 2, "--output", "a.tsv", "--timeout", 5).exit == 0
