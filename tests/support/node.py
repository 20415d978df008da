"""The editor's scripts under Node.js, for what needs no browser."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

ENVIRONMENT = os.environ | {"LC_ALL": "C"}
"""The editor speaks the system's language."""


def node():
    path = shutil.which("node")
    if path is None and not os.environ.get("CI"):
        pytest.skip("needs Node.js")
    return path


@contextmanager
def javascript(module):
    """Gives a function that calls one of the module's exports, with arguments that JSON holds."""
    command = [node(), Path(__file__).with_name("calls.js"), Path(module).resolve().as_uri()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", env=ENVIRONMENT, **pipes) as process:

        def call(name, *arguments):
            print(json.dumps([name, arguments]), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
            assert "error" not in answer, answer["error"]
            return answer.get("result")

        yield call
