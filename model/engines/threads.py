"""The threads that every fast engine of this process shares."""

from __future__ import annotations

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import loky


def usable_cores() -> int:
    """Those that a cluster, a container or `taskset` grants, and at most OMP_NUM_THREADS."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    cores: int = loky.cpu_count()
    return max(1, min(cores, int(limit))) if limit.isdecimal() else cores


@cache
def pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(usable_cores(), "engine")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=pool.cache_clear)  # threads do not survive a fork
