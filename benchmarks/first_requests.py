"""A text's first /predict, in the server's processor time: new, and after a restart.

Give the folder of another checkout to set its first requests beside these.
"""

from __future__ import annotations

import os
import sys
import tempfile
from contextlib import ExitStack
from statistics import median
from unittest.mock import patch

from common import Server, interviews, request, serving, xmi

OPTIONS = "--reading-seconds", "1e9", "--learn-after", "1e9"


def processor_seconds(server: Server, body: bytes) -> float:
    before = sum(server.process.cpu_times()[:2])
    server.post("predict", body)
    return sum(server.process.cpu_times()[:2]) - before


def medians(servers: list[Server], bodies: list[bytes]) -> list[float]:
    """The servers take turns. The first text only warms them up."""
    times = [[processor_seconds(server, body) for server in servers] for body in bodies]
    return [median(own) for own in zip(*times[1:], strict=True)]


def main() -> None:
    bodies = [request({document.id: xmi(document)}) for document in interviews(4)]
    with tempfile.TemporaryDirectory() as data:
        with ExitStack() as stack:
            servers = [stack.enter_context(serving(*OPTIONS, "--data-dir", data))]
            for checkout in sys.argv[1:]:
                with patch.dict(os.environ, PYTHONPATH=checkout):
                    servers.append(stack.enter_context(serving(*OPTIONS)))
            new, *others = medians(servers, bodies)
        with serving(*OPTIONS, "--data-dir", data) as restarted:
            (again,) = medians([restarted], bodies)
    print(f"New: {new:.2f} s. After a restart: {again:.2f} s, or 1/{new / again:.1f}")
    for checkout, other in zip(sys.argv[1:], others, strict=True):
        print(f"New, in {checkout}: {other:.2f} s. This one takes {new / other:.2f} times that")


if __name__ == "__main__":
    main()
