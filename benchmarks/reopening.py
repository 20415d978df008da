"""How long `maillon review` takes to show the home page of a corpus that it has opened before.

Without its index, it has to read every input and every file of work again.
`python benchmarks/reopening.py CLONE` also times the code of that other clone, on its own folder.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

import psutil
from common import corpus

_MAIN = "from maillon.cli.main import main; main()"
_HERE = Path(__file__).parents[1]
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def seconds_to_open(inputs: Path, folder: Path, code: Path = _HERE) -> float:
    """Processor time, from the start of the process to the home page."""
    options = ["-o", folder / "work", "--data-dir", folder / "data", "--port", "0", "--no-browser"]
    command = [sys.executable, "-P", "-c", _MAIN, "review", inputs, *options, "--learn-after=1e9"]
    environment = os.environ | {"PYTHONPATH": str(code)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            found = (re.search(r"ready at (\S+)", line) for line in server.stderr)
            _DIRECT.open(next(filter(None, found))[1]).read()
            return sum(psutil.Process(server.pid).cpu_times()[:2])
        finally:
            server.terminate()


def main() -> None:
    whole = corpus("ancor-tei")
    with tempfile.TemporaryDirectory() as place:
        home = Path(place)
        (tenth := home / "texts").mkdir()
        files = sorted(whole.glob("*/*.tei"), key=lambda path: path.stat().st_size)
        for path in files[5::10]:
            shutil.copy(path, tenth)
        again = {}
        for name, inputs in {"a tenth": tenth, "all": whole}.items():
            first = seconds_to_open(inputs, home / name)
            again[name] = min(seconds_to_open(inputs, home / name) for _ in range(3))
            print(f"{name}: {first:.2f} s the first time, and {again[name]:.2f} s again")
        print(f"ten times the corpus costs {again['all'] / again['a tenth']:.2f} times as much")
        if sys.argv[1:]:
            slow = [seconds_to_open(whole, home / "other", Path(sys.argv[1])) for _ in range(2)][1]
        else:
            shutil.rmtree(home / "all" / "data" / "index")
            slow = seconds_to_open(whole, home / "all")
        print(f"reading everything again: {slow:.2f} s, of which that is {again['all'] / slow:.3f}")


if __name__ == "__main__":
    main()
