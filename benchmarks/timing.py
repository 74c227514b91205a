"""Timing calls and whole commands."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

HEDONA = Path(sys.executable).with_name("hedona")


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_of(repeats: int, work: Callable[[], object]) -> float:
    return min(seconds(work) for _ in range(repeats))


def run_command(*words: object) -> tuple[float, float]:
    """Seconds from start to exit, and the peak gigabytes of its largest process (on Linux)."""
    # A child's peak starts from its parent's, so a small launcher stands between.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6)"
    )
    run = subprocess.run([sys.executable, "-c", launcher, *map(str, words)], capture_output=True, text=True)
    if run.returncode:
        sys.exit(run.stderr)
    elapsed, gigabytes = map(float, run.stdout.split())
    return elapsed, gigabytes
