"""The examples in docstrings run, and print what they show."""

import doctest
import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
MODULES = [
    ".".join(
        ["lexground"] * (top != "lexground") + list(path.relative_to(ROOT).with_suffix("").parts)
    )
    for top in ("lexground", "runtime", "formal", "solvers", "nets", "statistical", "verification")
    for path in sorted((ROOT / top).rglob("*.py"))
    if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", list(dict.fromkeys(MODULES)))
def test_docstring_examples(name):
    module = importlib.import_module(name.removesuffix(".__init__"))
    failed, attempted = doctest.testmod(module, optionflags=doctest.ELLIPSIS)
    assert attempted and not failed
