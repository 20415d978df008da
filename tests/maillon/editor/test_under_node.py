"""The editor's unit tests, which are written for `node --test`."""

import subprocess
from pathlib import Path

import pytest
from node import ENVIRONMENT, node

FILES = sorted(Path(__file__).parent.glob("*.test.js"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_unit_tests_pass(path):
    command = [node(), "--test", path]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", env=ENVIRONMENT)
    assert result.returncode == 0, result.stdout + result.stderr
