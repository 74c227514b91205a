"""Timeouts for connections. Uvicorn has none before a request, or while one is being sent or answered."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from hedona.service import limits


class TimedProtocol(HttpToolsProtocol):
    """Drops a connection whose client keeps the service waiting. The time that an answer takes never counts."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._checked_cycle: RequestResponseCycle | None = None
        self._stalled_checks = 0
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._received_bytes += len(data)
        super().data_received(data)

    def _watch(self) -> None:
        self._received_bytes = 0
        self._unsent_bytes = self.transport.get_write_buffer_size()
        self._timer = self.loop.call_later(limits.IDLE_SECONDS, self._check)

    def _check(self) -> None:
        has_new_request = self.cycle is not self._checked_cycle
        self._checked_cycle = self.cycle
        self._stalled_checks = self._stalled_checks + 1 if self._is_stalled() and not has_new_request else 0
        if (self._is_idle() and not has_new_request) or self._stalled_checks >= limits.MAX_STALLED_CHECKS:
            # Closing would wait for the client to read what is left.
            self.transport.abort()
        else:
            self._watch()

    def _is_idle(self) -> bool:
        """Whether there is no request to work on. One whose headers have not all come is none yet."""
        is_answered = self.cycle is None or self.cycle.response_complete
        return is_answered and not self.transport.get_write_buffer_size()

    def _is_stalled(self) -> bool:
        """Whether an answer is not being read, or a request's body has all but stopped coming."""
        if self._unsent_bytes:
            return self.transport.get_write_buffer_size() >= self._unsent_bytes
        awaits_body = self.cycle is not None and self.cycle.more_body
        return awaits_body and self._received_bytes < limits.MIN_BYTES_A_CHECK
