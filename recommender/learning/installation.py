"""Getting torch when the first corrections arrive, for a server that `./run` started without it."""

from __future__ import annotations

import importlib
import json
import logging
import os
import re
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import psutil

from model.errors import has_torch

INSTALLER = "MAILLON_LEARNING_INSTALLER"
"""The variable in which `run.py` leaves its command, as JSON, while torch is still to be had."""
_DOWNLOADING = "What learning needs is being downloaded. Corrections are stored meanwhile"
_log = logging.getLogger("maillon")


class Installation:
    """What learning needs, and how far it has got. Corrections are stored meanwhile."""

    def __init__(self) -> None:
        self._command: list[str] = json.loads(os.environ.get(INSTALLER) or "[]")
        self.is_possible = bool(self._command) or has_torch()
        self.status = ""
        """For the status page. Empty once there is nothing to say."""
        if self._command:
            self.status = "What learning needs will be downloaded when the first corrections arrive"

    def complete(self, stopping: threading.Event) -> bool:
        """Waits for it, and says whether learning can start."""
        if not self._command:
            return True
        self._tell(_DOWNLOADING)
        if cause := self._run(stopping):
            self._tell(
                f"What learning needs could not be downloaded ({cause}). "
                "Maillon will try again, and stores corrections meanwhile"
            )
            return False
        self._command = []
        self.status = ""
        return True

    def _run(self, stopping: threading.Event) -> str:
        """Returns what went wrong."""
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            output = Path(folder, "output")
            with output.open("wb") as file:
                installer = psutil.Popen(
                    self._command, stdin=subprocess.DEVNULL, stdout=file, stderr=file
                )
            while True:
                code = installer.poll()
                said = output.read_text("utf-8", "replace")
                self._pass_on_note(said)
                if code is not None:
                    break
                if stopping.wait(0.5):
                    with suppress(psutil.Error):
                        for process in (*installer.children(recursive=True), installer):
                            process.kill()
                    return "the server was stopped"
        if code:
            _log.error("%s", said)
            return "the server's log says why"
        importlib.invalidate_caches()
        return "" if has_torch() else "torch has no release for this machine"

    def _pass_on_note(self, said: str) -> None:
        """Such as that the download is far larger than usual, while it can still be stopped."""
        notes = re.findall(r"^note: (.+)\n", said, re.MULTILINE)
        if notes and (status := f"{_DOWNLOADING}. Note: {notes[-1]}") != self.status:
            self._tell(status)

    def _tell(self, status: str) -> None:
        self.status = status
        _log.info("%s", status)
