"""`make lint` proves from the imports that the exact commands cannot load `statistical`.

`predict` and `design` guess only under one option each, so their other uses are watched here.
"""

import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
SCRIPT = """
import sys
from lexground.cli import main

def guessing():
    return [name for name in sys.modules if name.startswith("lexground.statistical")]

assert main(["predict", "noisy.tsv", "noisy.tsv"]) == 0
assert main(["predict", "noisy.tsv", "noisy.tsv", "--slack", "1"]) == 0
assert main(["predict", "interlinear.txt", "interlinear.txt"]) in (0, 3)
assert main(["design", "pets.tsv", "--repair"]) == 0
assert not guessing(), guessing()
main(["predict", "noisy.tsv", "noisy.tsv", "--fit"])
assert guessing()
"""


def test_a_command_loads_what_guesses_only_when_it_is_asked_to_guess():
    done = subprocess.run([sys.executable, "-c", SCRIPT], cwd=EXAMPLES, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
