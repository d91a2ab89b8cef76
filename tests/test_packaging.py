"""An editable install hides a package that a wheel would leave out, and a link that is dead."""

import ast
import re
import tomllib
from collections import Counter
from pathlib import Path

import lexground

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ("lexground", "runtime", "formal", "solvers", "nets", "statistical", "verification")


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = (
        marker.parent.relative_to(ROOT).parts
        for top in FOLDERS
        for marker in (ROOT / top).rglob("__init__.py")
    )
    found = {".".join(p if p[0] == "lexground" else ("lexground", *p)) for p in folders}
    assert found == set(listed)


def test_every_public_name_imports():
    assert all(getattr(lexground, name) is not None for name in lexground.__all__)


def test_the_manual_has_no_dead_link():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            path = page.parent / target if target else page
            assert path.exists(), f"{page.name}: {target}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
                assert anchor in anchors, f"{page.name}: {target}#{anchor}"


def test_no_two_types_share_a_name():
    names = Counter(
        node.name
        for top in FOLDERS
        for path in (ROOT / top).rglob("*.py")
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_")
    )
    assert [name for name, count in names.items() if count > 1] == []
