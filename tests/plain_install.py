"""Check what only an install with no extras can show, and so needs no pytest.

    python tests/plain_install.py

The workers of a sweep must be killed at its timeout, on a system that has no `pgrep`.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

HANGING = """
import time

class Hanging:
    def observe(self, datum):
        time.sleep(600)

    def belief(self):
        raise NotImplementedError
"""


def problems():
    """Yield what is wrong with a sweep that runs out of time."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hanging.py").write_text(HANGING)
        Path(folder, "corpus.tsv").write_text("a b\tX Y\nb\tY\n")
        sweep = "learn corpus.tsv --learner hanging.py:Hanging --orders 3 --timeout 8"
        run = subprocess.run(
            [sys.executable, "-m", "lexground", *sweep.split()],
            cwd=folder,
            env=os.environ | {"PATH": folder},
            capture_output=True,
            text=True,
            # A worker that outlives the command keeps these pipes open.
            timeout=120,
            check=False,
        )
    if run.returncode != 3 or not run.stdout.startswith("Undecided"):
        yield f"the sweep ended with code {run.returncode} and said: {run.stdout}"
    if run.stderr:
        yield f"the sweep wrote to standard error: {run.stderr}"


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
