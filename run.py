"""Runs Maillon from this checkout, first installing what the command needs into `.venv`.

python run.py serve      or any other maillon command
python run.py test       the tests; further arguments go to pytest
python run.py install learning      or an extra, such as spacy, without running anything

Versions come from requirements.lock. What only learning needs is large, so most commands do without
it, and `serve` and `review` have it installed in the background, with the first corrections.
"""

from __future__ import annotations

import hashlib
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).absolute().parent
ENVIRONMENT = Path(os.environ.get("MAILLON_VENV") or ROOT / ".venv").absolute()
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
LOCK = ROOT / "requirements.lock"
PYTHONS = [(3, 11), (3, 12), (3, 13), (3, 14)]
"""Those for which every dependency has wheels."""
BASE, LEARNING = "base", "learning"
LEARNING_PACKAGES = ("torch", "transformers", "wordfreq")
ON_SEVERAL_CORES = "--numprocesses=logical", "--maxprocesses=4", "--dist=worksteal"
CUDA_NOTE = (
    "note: torch's CPU build could not be had from download.pytorch.org, so its CUDA build will "
    "be downloaded instead. That takes over 5 GB of disk, and Maillon needs no GPU. To stop, press "
    "Ctrl-C where Maillon runs. To avoid it, try again when that site can be reached, or run "
    "serve and review with --no-learning"
)
"""A server that installs in the background shows the lines that begin with "note: "."""


def check_python() -> None:
    machine = platform.machine().lower()
    if os.name == "nt" and machine == "arm64" and "AMD64" not in sys.version:
        sys.exit("Some of Maillon's libraries do not exist for Windows on ARM. Use an x64 Python.")
    usable = PYTHONS[:-1] if sys.platform == "darwin" and machine == "x86_64" else PYTHONS
    if sys.version_info[:2] not in usable:
        names = ", ".join(f"{major}.{minor}" for major, minor in usable)
        sys.exit(
            f"This is Python {platform.python_version()}, for which some of Maillon's libraries do "
            f"not exist. Run run.py with one of these versions: {names}."
        )


def parts_for(command: str) -> list[str]:
    """`base`, `learning`, or the name of an extra in pyproject.toml."""
    needed = {"train": [LEARNING], "retrain": [LEARNING], "test": [LEARNING, "test"]}
    extras = filter(None, os.environ.get("MAILLON_EXTRAS", "").split(","))
    return [BASE, *needed.get(command, []), *extras]


def requirements(part: str) -> list[str]:
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    if part not in (BASE, LEARNING):
        return list(project["optional-dependencies"][part])
    listed = project["dependencies"]
    return [line for line in listed if line.startswith(LEARNING_PACKAGES) == (part == LEARNING)]


def stamp(part: str) -> tuple[Path, str]:
    """A file, and what it says once that part is installed."""
    settings = (ROOT / "pyproject.toml").read_bytes() + LOCK.read_bytes()
    place = str(ROOT) if part == BASE else ""
    return ENVIRONMENT / f"installed-{part}", f"{place} {hashlib.sha256(settings).hexdigest()}"


def is_installed(part: str) -> bool:
    path, wanted = stamp(part)
    return path.is_file() and path.read_text("utf-8") == wanted


def install(part: str) -> None:
    print(f"Installing Maillon's {part} libraries into {ENVIRONMENT}.", file=sys.stderr)
    uv = [find_uv(), "pip", "install", "--quiet", "--python", str(ENVIRONMENT)]
    # A relative path, since uv cuts that of a constraint at its first space.
    pinned = [*uv, "--constraint", LOCK.name, *requirements(part)]
    has_cpu_build = part == LEARNING and succeeds([*pinned, "--torch-backend", "cpu"], quiet=True)
    if part == LEARNING and not has_cpu_build and would_get_cuda_build():
        print(CUDA_NOTE, file=sys.stderr, flush=True)
    is_done = has_cpu_build or succeeds(pinned)
    if is_done and part == BASE:
        is_done = succeeds([*uv, "--no-deps", "--editable", "."])
    if not is_done:
        sys.exit("Maillon could not be installed. The lines above say why.")
    path, wanted = stamp(part)
    path.write_text(wanted, "utf-8")


def would_get_cuda_build() -> bool:
    """Only on Linux is that the ordinary build. Any build of the locked version stays."""
    version = re.findall(r"^torch==([\w.]+)", LOCK.read_text("utf-8"), re.MULTILINE)[0]
    present = ENVIRONMENT.glob(f"lib/*/site-packages/torch-{version}[.+]*")
    return sys.platform == "linux" and not any(present)


def find_uv() -> str:
    """The machine's own, or else one that pip puts in the environment."""
    import venv

    uv = shutil.which("uv", path=PROGRAMS) or shutil.which("uv")
    if not (ENVIRONMENT / "pyvenv.cfg").is_file():
        venv.create(ENVIRONMENT, symlinks=os.name != "nt")
    if not uv:
        python = str(PROGRAMS / "python")
        if not succeeds(
            [sys.executable, "-m", "pip", "--python", python, "install", "-q", "uv"], quiet=True
        ):
            succeeds([python, "-m", "ensurepip"], quiet=True)
            succeeds([python, "-m", "pip", "install", "--quiet", "uv"])
        uv = shutil.which("uv", path=PROGRAMS)
    return uv or sys.exit("Maillon installs itself with uv, which pip could not get. Install uv.")


def succeeds(command: list[str], quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else sys.stderr
    return not subprocess.call(command, cwd=ROOT, stdout=output, stderr=output)


def main(arguments: list[str]) -> None:
    check_python()
    name = arguments[0] if arguments else ""
    for part in [BASE, *arguments[1:]] if name == "install" else parts_for(name):
        if not is_installed(part):
            install(part)
    if name == "install":
        return
    if name in ("serve", "review") and not is_installed(LEARNING):
        installer = [sys.executable, str(ROOT / "run.py"), "install", LEARNING]
        os.environ["MAILLON_LEARNING_INSTALLER"] = json.dumps(installer)
    command = [str(PROGRAMS / "maillon"), *arguments]
    if name == "test":
        os.chdir(ROOT)
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # each core has a process of its own
        command = [str(PROGRAMS / "python"), "-m", "pytest", *ON_SEVERAL_CORES, *arguments[1:]]
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows cannot replace a process. Ctrl-C reaches the command too, which ends in its own time.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("The installation was stopped. The same command takes it up again.")
