"""Answer the caller's questions until it goes away."""

import os
import signal
import sys
from contextlib import suppress

from hedona.encoders.worker.wire import receive, send


def serve() -> None:
    # Ctrl-C is the caller's to handle, and what a library prints must not get among the answers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    from safetensors import SafetensorError

    from hedona.encoders.worker.tasks import run

    with suppress(EOFError, BrokenPipeError), answers:
        while True:
            question, arrays = receive(sys.stdin.buffer)
            try:
                header, results = {}, run(question["task"], question["settings"], arrays)
            except (OSError, ValueError, KeyError, RuntimeError, ImportError, SafetensorError) as error:
                model = question["settings"].get("folder", "the encoder")
                header, results = {"error": f"Could not run {model}: {str(error).strip()[:300]}"}, {}
            send(answers, header, results)


if __name__ == "__main__":
    serve()
