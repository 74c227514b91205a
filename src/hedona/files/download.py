"""Polite, bounded downloads. An address may hold a key, so no message or log names more of it than its host."""

import io
import logging
import threading
import time
from collections.abc import Container, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import IO, TYPE_CHECKING, Self
from urllib.parse import urlsplit

from hedona.core.errors import HedonaError, require_extra
from hedona.core.progress import track
from hedona.core.spelling import spell
from hedona.core.version import VERSION

if TYPE_CHECKING:
    import httpx

logger = logging.getLogger(__name__)

ATTEMPTS = 6
FIRST_WAIT_S = 1.0
LONGEST_WAIT_S = 600
_MEGABYTE = 2**20
_BUSY = (408, 429, 500, 502, 503, 504)
_ADVICE = {401: " Check the key or token.", 403: " Check the key or token, and its quota."}


class StatusError(HedonaError):
    """The server would not give what was asked for."""

    def __init__(self, host: str, status: int) -> None:
        super().__init__(f"{host} answered with status {status}.{_ADVICE.get(status, ' Check the address.')}")
        self.status = status


def host_of(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            return parts.hostname
    raise HedonaError("An address must start with https:// or http:// and name a host.")


def _retry_after(header: str) -> float:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return int(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - time.time()
    return 0


def _is_busy(response: "httpx.Response") -> bool:
    # Meta's Graph API, which Mapillary uses, reports its rate limit as a plain refusal with these words.
    refused = response.status_code in (400, 403)
    return response.status_code in _BUSY or (refused and b"request limit" in next(response.iter_bytes(1000), b""))


class Downloader:
    """Threads that share one also share its rate, and all pause when the server asks one of them to."""

    def __init__(self, per_second: float = 10) -> None:
        require_extra("fetch", "Downloading", "httpx")
        import httpx

        if not per_second > 0:
            raise HedonaError(f"{spell('rate')} must be above 0, not {per_second}.")
        headers = {"User-Agent": f"hedona/{VERSION}", "Accept-Encoding": "identity"}
        self._client = httpx.Client(headers=headers, timeout=60, follow_redirects=True)
        self._gap = 1 / per_second
        self._next_start = 0.0
        self._lock = threading.Lock()
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        logging.getLogger("httpx").addFilter(self)
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()
        self._client.close()
        logging.getLogger("httpx").removeFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        """HTTPX logs each request's whole address."""
        return False

    def cancel(self) -> None:
        """Wake the threads that wait, and make them give up."""
        self._closed.set()

    def _take_turn(self) -> None:
        delay = 0.0
        while not self._closed.wait(delay):
            with self._lock:
                delay = self._next_start - time.monotonic()
                if delay <= 0:
                    self._next_start = time.monotonic() + self._gap
                    return
        raise HedonaError("The download was stopped.")

    def _pause(self, host: str, seconds: float) -> None:
        if seconds > LONGEST_WAIT_S:
            raise HedonaError(f"{host} asks for a pause of {seconds / 60:,.0f} minutes. Run again then, to resume.")
        with self._lock:
            self._next_start = max(self._next_start, time.monotonic() + seconds)

    def save(
        self,
        url: str,
        file: IO[bytes],
        limit: int,
        headers: Mapping[str, str] | None = None,
        final: Container[int] = (),
    ) -> None:
        """Write at most `limit` bytes into `file`, trying again while the server is busy or out of reach.

        `final` holds statuses that elsewhere mean busy, and by which this server refuses a request for good.
        """
        import httpx

        host = host_of(url)
        for attempt in range(ATTEMPTS):
            self._take_turn()
            wait = FIRST_WAIT_S * 2**attempt
            try:
                with self._client.stream("GET", url, headers=headers) as response:
                    if response.status_code == httpx.codes.OK:
                        return _copy(response, file, limit, host)
                    if response.status_code in final or not _is_busy(response):
                        raise StatusError(host, response.status_code)
                    cause = f"status {response.status_code}"
                    wait = max(wait, _retry_after(response.headers.get("Retry-After", "")))
            except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError):
                raise HedonaError(f"The address or key for {host} has characters that cannot be sent.") from None
            except httpx.HTTPError as error:
                cause = type(error).__name__
            if attempt < ATTEMPTS - 1:
                self._pause(host, wait)
                logger.info("%s: %s. Waiting %.0f s.", host, cause, wait)
        raise HedonaError(f"{host} failed {ATTEMPTS} times ({cause}). Check the connection and run again.")

    def get(
        self,
        url: str,
        limit: int = 20 * _MEGABYTE,
        headers: Mapping[str, str] | None = None,
        final: Container[int] = (),
    ) -> bytes:
        buffer = io.BytesIO()
        self.save(url, buffer, limit, headers, final)
        return buffer.getvalue()


def _copy(response: "httpx.Response", file: IO[bytes], limit: int, host: str) -> None:
    too_large = HedonaError(f"{host} sends more than the limit of {limit / _MEGABYTE:,.0f} MB. Check the address.")
    length = int(response.headers.get("Content-Length", 0))
    if length > limit:
        raise too_large
    file.seek(0)
    file.truncate()
    chunks = response.iter_bytes(_MEGABYTE)
    for chunk in track(chunks, "Downloading", length // _MEGABYTE + 1) if length > 20 * _MEGABYTE else chunks:
        if file.tell() + len(chunk) > limit:
            raise too_large
        file.write(chunk)
