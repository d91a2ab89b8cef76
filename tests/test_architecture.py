"""Following the page on architecture is enough to add a command, a learner and a format."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
FOLDERS = ("verification", "statistical", "solvers", "nets", "formal", "runtime")
# Each file that the page says to edit, the place in it, and the line that the page gives.
EDITS = [
    ("lexground/cli.py", r"^TASKS = .*\n.*\n", r'`("frequencies": .*,)`'),
    ("lexground/commands/figures.py", r"^_DESCRIBED_IN\b.*\n", r'`("Frequencies": .*,)`'),
    ("lexground/__init__.pyi", r"\Z", r"`(from \.verification.*)`"),
    ("verification/learning/lookup.py", r"^LEARNERS\b.*\n", r'`("first-heard": .*?,)`'),
    ("lexground/formats/published.py", r"^READERS\b.*?\{", r'`("arrows": \w+,)`'),
    ("lexground/formats/published.py", r"^import re\n", r"`(from \S+arrows .*?)`"),
]
USE = """
import lexground
from lexground.cli import main

assert not main("frequencies c.txt --format arrows --csv c.csv --report c.html".split())
assert not main("learn c.txt --format arrows --learner first-heard".split())
print(lexground.frequencies(lexground.read("c.txt", format="arrows")).tokens)
"""


def test_a_command_a_learner_and_a_format_can_be_added(tmp_path):
    def copy_of(name):
        return tmp_path / "lexground" / name.removeprefix("lexground/")

    shutil.copytree(
        ROOT / "lexground",
        copy_of(""),
        ignore=lambda folder, _: FOLDERS if Path(folder).name == "lexground" else (),
    )
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, copy_of(folder))
    for name, code in re.findall(r"^```python\n# (\S+)\n(.*?)^```$", PAGE, re.M | re.S):
        copy_of(name).write_text(code, encoding="utf-8")
    for name, place, shown in EDITS:
        text, line = copy_of(name).read_text(encoding="utf-8"), re.search(shown, PAGE)[1]
        at = re.search(place, text, re.M).end()
        copy_of(name).write_text(f"{text[:at]}{line}\n{text[at:]}", encoding="utf-8")
    (tmp_path / "c.txt").write_text("the dog => DOG\ndog => DOG\n")
    run = subprocess.run(
        [sys.executable, "-c", USE],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.startswith("There are 3 tokens.") and "  first-heard  " in run.stdout
    assert run.stdout.endswith("{'the': 1, 'dog': 2}\n")
    assert "data:image/" in (tmp_path / "c.html").read_text(encoding="utf-8")
