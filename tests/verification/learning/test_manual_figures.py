"""The manual's examples on people's real answers, which are marked `console shared`."""

import re
from pathlib import Path

import pytest

from tests.test_docs import run_console

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.figures
@pytest.mark.parametrize("page", ["compare.md", "guides/model.md"])
def test_examples_on_real_data_print_what_the_page_shows(page, shared, monkeypatch):
    monkeypatch.chdir(shared)
    text = (DOCS / page).read_text(encoding="utf-8")
    (block,) = re.findall(r"^```console shared\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
    run_console(block)
