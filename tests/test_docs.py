"""Every `console` and `pycon` block in the README and the manual runs, and prints what it shows.

A page's blocks run in order, in one folder that holds a copy of `examples/`. In expected output,
`...` stands for any text. A command that does not exit 0 is followed by a line `[exit N]`.
Blocks marked `console shared` run beside the real corpora, with the other figures.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SHARED_BLOCK = re.compile(r"^```console shared\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def pages_with(block):
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    return [page for page in pages if block.search(page.read_text(encoding="utf-8"))]


def run_console(block):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        done = subprocess.run(
            command,
            shell=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            env={**os.environ, "PATH": path, "PYTHONUTF8": "1"},
        )
        printed = done.stdout + (f"[exit {done.returncode}]\n" if done.returncode else "")
        status = re.search(r"^\[exit (\d+)\]$", expected, flags=re.MULTILINE)
        assert done.returncode == (int(status[1]) if status else 0), f"$ {command}\n{printed}"
        matches = doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS)
        assert matches, f"$ {command}\n{printed}"


@pytest.mark.parametrize("page", pages_with(BLOCK), ids=lambda page: page.name)
def test_examples_print_what_the_page_shows(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for kind, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if kind == "console":
            run_console(block)
        else:
            test = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
            assert runner.run(test, clear_globs=False).failed == 0
            names = test.globs


@pytest.mark.figures
@pytest.mark.parametrize("page", pages_with(SHARED_BLOCK), ids=lambda page: page.name)
def test_examples_on_real_data_print_what_the_page_shows(page, shared, tmp_path, monkeypatch):
    for corpus in shared.iterdir():
        (tmp_path / corpus.name).symlink_to(corpus)
    monkeypatch.chdir(tmp_path)
    for block in SHARED_BLOCK.findall(page.read_text(encoding="utf-8")):
        run_console(block)
