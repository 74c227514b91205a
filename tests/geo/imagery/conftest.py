import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from hedona.files import download


@dataclass
class Server:
    """`answer` maps a path to a body, or to a status, headers and a body."""

    url: str = ""
    answer: object = None
    seen: list = field(default_factory=list)


@pytest.fixture
def server(monkeypatch):
    pytest.importorskip("httpx")
    monkeypatch.setattr(download, "FIRST_WAIT_S", 0.001)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    state = Server()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.seen.append((self.path, self.headers, time.monotonic()))
            answer = state.answer(self.path)
            status, headers, body = (200, {}, answer) if isinstance(answer, bytes) else answer
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        state.url = f"http://127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        listener.shutdown()


@pytest.fixture
def table(tmp_path):
    def write(*homes):
        lines = [f"{home},{latitude},{longitude}" for home, latitude, longitude in homes]
        (tmp_path / "homes.csv").write_text("\n".join(["id,latitude,longitude", *lines]))
        return tmp_path / "homes.csv"

    return write
