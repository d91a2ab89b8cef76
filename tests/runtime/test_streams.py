import os
import subprocess
import sys

import pytest

from tests import plain_install


@pytest.mark.skipif(os.name != "posix", reason="it needs a shell")
def test_learn_works_with_standard_error_closed(tmp_path):
    (tmp_path / "c.tsv").write_text("a b\tX Y\nb\tY\n")
    command = ["sh", "-c", '"$0" -m lexground learn c.tsv --orders 2 --timeout 300 2>&-']
    run = subprocess.run([*command, sys.executable], cwd=tmp_path, capture_output=True, check=False)
    assert (run.returncode, run.stdout[:18]) == (0, b"Logic fixes 2 of 2")


@pytest.mark.slow
def test_a_sweep_is_stopped_without_pgrep():
    assert list(plain_install.problems()) == []
