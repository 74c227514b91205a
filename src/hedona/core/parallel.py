"""Running NumPy and LightGBM work on every core."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import current_thread
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")

# Each thread holds a tile or a fold in memory.
MAX_THREADS = 8
MAX_KEPT_BLOCK_BYTES = 30 << 20
_PREFIX = "hedona-task"


def core_count() -> int:
    """Ray, joblib and cluster schedulers say through OMP_NUM_THREADS how many cores a process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    return max(min(cores, MAX_THREADS, int(allowed) if allowed.isdecimal() else cores), 1)


@cache
def _keep_freed_memory() -> None:
    """Have glibc reuse freed arrays, and not fetch their pages anew, which can take as long as the arithmetic on them.

    It keeps blocks up to the size of the largest that it has seen freed (mallopt(3), M_MMAP_THRESHOLD).
    """
    np.empty(MAX_KEPT_BLOCK_BYTES, np.uint8)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_map(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """Whole tasks go to threads, and BLAS gets none of its own: results then do not depend on the cores.

    A call from within a task runs in that task's thread.
    """
    _keep_freed_memory()
    pending = list(tasks)
    if len(pending) < 2 or current_thread().name.startswith(_PREFIX):
        return [work(task) for task in pending]
    pool = ThreadPoolExecutor(core_count(), _PREFIX)
    try:
        with _blas().limit(limits=1):
            return list(pool.map(work, pending))
    finally:
        pool.shutdown(cancel_futures=True)


def slices(size: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]
