"""Running the service on Uvicorn."""

import gc
import logging
import socket

import uvicorn
from starlette.types import ASGIApp

from hedona.core.errors import HedonaError
from hedona.service.connections import TimedProtocol
from hedona.service.guard import is_loopback
from hedona.service.limits import MAX_CONNECTIONS

logger = logging.getLogger(__name__)
SHORTEST_GOOD_TOKEN = 16


def listen(host: str, port: int, token: str | None) -> socket.socket:
    """Take the port before the model is loaded, so that a mistake shows at once. Port 0 takes any free one."""
    if not is_loopback(host):
        if not token:
            raise HedonaError(
                f"Listening on {host} needs a token, since comparables reveal sales. Set HEDONA_TOKEN to a long "
                "random text, or pass --token."
            )
        logger.warning("The service speaks plain HTTP. Beyond a network that you trust, put it behind HTTPS.")
        if len(token) < SHORTEST_GOOD_TOKEN:
            logger.warning("A token of under %s characters can be guessed.", SHORTEST_GOOD_TOKEN)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise HedonaError(f"Cannot listen on {host}, port {port}: {cause}. Check --host and --port.") from error
    # Otherwise a response's body can wait 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def server_for(app: ASGIApp) -> uvicorn.Server:
    settings = uvicorn.Config(
        app,
        log_level="warning",
        http=TimedProtocol,
        ws="none",
        server_header=False,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(settings)


def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Answer until interrupted."""
    host, port = listener.getsockname()[:2]
    # The model lasts as long as the process, so the collector need not walk it again and again.
    gc.freeze()
    logger.info("Serving at http://%s:%s/ (Ctrl+C stops it).", f"[{host}]" if ":" in host else host, port)
    # A line for every request's pictures would fill the terminal.
    logging.getLogger("hedona").setLevel(logging.WARNING)
    server_for(app).run([listener])
