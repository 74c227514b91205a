"""The real server on a loopback port, with its timeouts made short."""

import socket
import threading
import time
from http.client import HTTPConnection

import pytest

pytest.importorskip("fastapi")
import anyio

from hedona.service import limits, server

LARGE = 32 << 20


async def app(scope, receive, send):
    if scope["type"] != "http":
        return
    while (await receive()).get("more_body"):
        pass
    if scope["path"] == "/slow":
        await anyio.sleep(2 * limits.MAX_STALLED_CHECKS * limits.IDLE_SECONDS)
    body = bytes(LARGE if scope["path"] == "/large" else 2)
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"%d" % len(body))]})
    await send({"type": "http.response.body", "body": body})


@pytest.fixture
def running(monkeypatch):
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0.5)
    listener = server.listen("127.0.0.1", 0, None)
    address, running = listener.getsockname(), server.server_for(app)
    thread = threading.Thread(target=running.run, args=([listener],), daemon=True)
    thread.start()
    yield address, running.server_state.connections
    running.should_exit = True
    thread.join()


def wait_until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def status_of(address, path):
    connection = HTTPConnection(*address, timeout=30)
    connection.request("GET", path)
    status = connection.getresponse().status
    connection.close()
    return status


def test_idle_connections_do_not_block_the_service_for_good(running):
    address, _ = running
    idle = [socket.create_connection(address, timeout=30) for _ in range(limits.MAX_CONNECTIONS)]
    for connection in idle:
        with connection:
            assert connection.recv(1) == b""
    assert status_of(address, "/") == 200


@pytest.mark.parametrize(
    "sent",
    [
        b"GET / HTTP/1.1\r\nHost: loc",
        b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\nGET / HT",
        b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{",
        b"GET /large HTTP/1.1\r\nHost: localhost\r\n\r\n",
    ],
    ids=["half a head", "half a second head", "half a body", "an answer that is never read"],
)
def test_a_client_that_stalls_is_dropped(running, sent):
    address, connections = running
    with socket.create_connection(address) as connection:
        connection.sendall(sent)
        wait_until(lambda: connections)
        wait_until(lambda: not connections)


def test_a_slow_answer_is_waited_for(running):
    assert status_of(running[0], "/slow") == 200
