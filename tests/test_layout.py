import ast
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGES = ("glozz_io", "model", "recommender")


def imported_by(package):
    found = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                found.add(node.module)
            elif isinstance(node, ast.Import):
                found.update(alias.name for alias in node.names)
    return {name for name in found if name.partition(".")[0] in set(PACKAGES) - {package}}


def test_imports_run_one_way():
    assert imported_by("glozz_io") == set()
    assert not any(
        name.startswith(("recommender", "glozz_io.formats")) for name in imported_by("model")
    )


@pytest.mark.parametrize("package", PACKAGES)
def test_no_folder_is_crowded(package):
    modules = (path for path in (ROOT / package).rglob("*.py") if path.stem != "__init__")
    assert max(Counter(path.parent for path in modules).values()) <= 14
