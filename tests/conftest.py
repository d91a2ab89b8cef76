import json
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from lexground.cli import main

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's corpora, which is not part of the project."""
    if not SHARED.is_dir():
        pytest.skip("the real corpora are absent: expected ../shared/data beside the checkout")
    return SHARED


@pytest.fixture(autouse=True)
def without_earlier_scripts(tmp_path_factory):
    """Unload the modules that a test wrote, which a later checkpoint would take for edited code."""
    before = set(sys.modules)
    yield
    scratch = str(tmp_path_factory.getbasetemp())
    for name in sys.modules.keys() - before:
        if str(getattr(sys.modules[name], "__dict__", {}).get("__file__")).startswith(scratch):
            del sys.modules[name]


@dataclass
class Run:
    exit: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Run the command line in this process, inside an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
        return Run(code, *capsys.readouterr())

    return run
