"""The caller's side: one worker that starts when first needed, stays warm, and serves one thread at a time."""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from hedona.core.arrays import Array
from hedona.core.errors import HedonaError
from hedona.encoders.worker.wire import receive, send


class _Worker:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            # Unlike multiprocessing, this never imports the user's script again, so that needs no main guard.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "hedona.encoders.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            )
        return self._process

    def call(self, task: str, settings: Mapping[str, Any], arrays: Mapping[str, Array]) -> dict[str, Array]:
        """Run one of `worker.tasks`."""
        with self._lock:
            process = self._running()
            assert process.stdin
            assert process.stdout
            answer = None
            try:
                send(process.stdin, {"task": task, "settings": settings}, arrays)
                answer, results = receive(process.stdout)
            except (EOFError, OSError) as error:
                raise HedonaError(
                    "The encoder's process stopped, perhaps for lack of memory. Run again: finished work is cached."
                ) from error
            finally:
                # After an interruption, its late answer would be taken for the next question's.
                if answer is None:
                    self.stop()
        if "error" in answer:
            raise HedonaError(answer["error"])
        return results

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(OSError), process:
                process.kill()


WORKER = _Worker()
atexit.register(WORKER.stop)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=WORKER.forget)
