"""The lanes that keep a slow request from holding up the others."""

import tempfile
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TypeVar

from anyio import CapacityLimiter, to_thread
from starlette.datastructures import FormData
from starlette.requests import Request

from hedona.service import limits
from hedona.service.guard import is_multipart
from hedona.service.request_errors import RequestError
from hedona.service.uploads import NO_PICTURES, UploadedPictures, UploadedTable, uploaded_pictures, uploaded_table
from hedona.service.value_requests import ValueRequest, ValueRequestReader

Result = TypeVar("Result")
Answer = Callable[[ValueRequest, UploadedPictures], bytes]
_MAX_FIELDS = 8


def _date_in(form: FormData) -> date | None:
    try:
        return date.fromisoformat(str(form["as_of"])) if form.get("as_of") else None
    except ValueError:
        raise RequestError.of("'as_of' should be a date such as 2024-03-31.", "as_of") from None


class Lanes:
    """Each lane works on one request at a time, in a thread, and the others of its kind wait their turn."""

    def __init__(self, picture_kinds: list[str]) -> None:
        self._kinds = picture_kinds
        self._quick, self._explained, self._pictures, self._bulk = (CapacityLimiter(1) for _ in range(4))
        # Matplotlib draws for one thread at a time, so every report takes this lane, with pictures or without.
        self.reports = CapacityLimiter(1)
        self.searches = CapacityLimiter(1)

    def _lane_for(self, order: ValueRequest | None) -> CapacityLimiter:
        if order is None:
            return self._bulk
        if order.terms.drivers:
            return self._explained if len(order.homes) == 1 else self._bulk
        return self._quick if len(order.homes) <= limits.QUICK_HOMES else self._bulk

    def _answer_form(self, form: FormData, reader: ValueRequestReader, answer: Answer) -> bytes:
        part = form.get("request")
        if part is None:
            raise RequestError.of("The part 'request' is missing. It holds the JSON: {\"homes\": [...]}.", "request")
        body = part.encode(errors="replace") if isinstance(part, str) else part.file.read(limits.MAX_JSON_BYTES)
        order = reader.read(body)
        with tempfile.TemporaryDirectory(prefix="hedona-") as folder:
            return answer(order, uploaded_pictures(form, len(order.homes), self._kinds, Path(folder)))

    async def homes(
        self, request: Request, reader: ValueRequestReader, answer: Answer, lane: CapacityLimiter | None = None
    ) -> bytes:
        """Answer a request about homes. Unless a `lane` is named, its size and its pictures choose one."""
        if is_multipart(request.headers):
            async with request.form(
                max_files=limits.MAX_PICTURES, max_fields=_MAX_FIELDS, max_part_size=limits.MAX_JSON_BYTES
            ) as form:
                return await to_thread.run_sync(self._answer_form, form, reader, answer, limiter=lane or self._pictures)
        body = await request.body()
        order = reader.read(body) if len(body) <= limits.QUICK_BYTES else None

        def work() -> bytes:
            return answer(order or reader.read(body), NO_PICTURES)

        return await to_thread.run_sync(work, limiter=lane or self._lane_for(order))

    async def table(self, request: Request, answer: Callable[[UploadedTable, date | None, Path], Result]) -> Result:
        """Answer a request with an uploaded table. `answer` gets it, the valuation date, and a folder to work in."""

        def work(form: FormData) -> Result:
            as_of = _date_in(form)
            with tempfile.TemporaryDirectory(prefix="hedona-") as folder:
                return answer(uploaded_table(form, Path(folder)), as_of, Path(folder))

        async with request.form(max_files=1, max_fields=_MAX_FIELDS) as form:
            return await to_thread.run_sync(work, form, limiter=self._bulk)
