"""Running the installed command as a real server on loopback."""

import json
import re
import shutil
import subprocess
import sysconfig
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

MAILLON = shutil.which("maillon", path=sysconfig.get_path("scripts"))
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


class Server:
    def __init__(self, process, log):
        self.process, self.log = process, log

        def ready():
            assert process.poll() is None, log.read_text("utf-8", "replace")
            return re.search(r"ready at http://127.0.0.1:(\d+)/", log.read_text("utf-8", "replace"))

        self.port = int(wait_for(ready)[1])

    def call(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}{path}", data)
        try:
            with _DIRECT.open(request, timeout=300) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read().decode()


def serving(folder, *options, command=MAILLON):
    data = str(folder / "data")
    return running(folder, "serve", "--port", "0", "--data-dir", data, *options, command=command)


@contextmanager
def running(folder, *options, command=MAILLON):
    arguments = [command, *options]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(arguments, stderr=log, stdout=log, cwd=folder)
    try:
        yield Server(process, folder / "log")
    finally:
        process.kill()
        process.wait()
