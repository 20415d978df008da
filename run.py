"""Runs Maillon from this checkout, installing it into a virtual environment first if need be.

python run.py serve      or any other maillon command
python run.py test       the tests; further arguments go to pytest
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).absolute().parent
ENVIRONMENT = Path(os.environ.get("MAILLON_VENV") or ROOT / ".venv").absolute()
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def install() -> None:
    extras = ",".join(filter(None, ("test", os.environ.get("MAILLON_EXTRAS"))))
    settings = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamp, wanted = ENVIRONMENT / "installed", f"{ROOT} {extras} {settings}"
    if stamp.is_file() and stamp.read_text("utf-8") == wanted:
        return
    print(f"Installing Maillon into {ENVIRONMENT}. The first time takes minutes.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    pip = [
        PROGRAMS / "python",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--editable",
        f"{ROOT}[{extras}]",
    ]
    if subprocess.call(pip, stdout=sys.stderr):
        sys.exit("Maillon could not be installed. The lines above say why.")
    stamp.write_text(wanted, "utf-8")


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Maillon needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    install()
    command = [str(PROGRAMS / "maillon"), *arguments]
    if arguments[:1] == ["test"]:
        os.chdir(ROOT)
        command = [str(PROGRAMS / "python"), "-m", "pytest", *arguments[1:]]
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows cannot replace a process. Ctrl-C reaches the command too, which ends in its own time.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    main(sys.argv[1:])
