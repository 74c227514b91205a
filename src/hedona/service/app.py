"""The HTTP service: routes, and the lanes that keep a slow request from holding up the others."""

import tempfile
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path
from typing import Any, Unpack

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic_core import to_json
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from hedona.core.errors import HedonaError
from hedona.core.homes import Column
from hedona.core.options import Inputs
from hedona.core.options.keywords import ServiceOptions
from hedona.core.version import VERSION
from hedona.service import limits, openapi
from hedona.service.fields import request_fields
from hedona.service.guard import Guard, is_multipart
from hedona.service.handlers import Handlers
from hedona.service.overview import Tiles, map_of, model_facts, picture_kinds
from hedona.service.request_errors import RequestError
from hedona.service.uploads import picture_columns, uploaded_table
from hedona.service.value_requests import ValueRequest, ValueRequestReader
from hedona.valuation.valuer import Valuer, engine_of

STATIC = Path(__file__).with_name("static")
Answer = Callable[[ValueRequest, Mapping[str, Column]], dict[str, Any]]


def _encoded(answer: Any) -> bytes:
    return to_json(answer, inf_nan_mode="null")


def _json(body: bytes) -> Response:
    return Response(body, media_type="application/json")


def _refused(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = RequestError.of(error.detail, status=error.status_code).response
        response.headers.update(error.headers or {})
        return response
    return (error if isinstance(error, RequestError) else RequestError.of(str(error))).response


class _Lanes:
    """Each lane works on one request at a time, in a thread, and the others of its kind wait their turn."""

    def __init__(self, valuer: Valuer, handlers: Handlers, reader: ValueRequestReader) -> None:
        self._handlers = handlers
        self._reader = reader
        self._kinds = picture_kinds(valuer)
        self._quick, self._explained, self._pictures, self._bulk = (CapacityLimiter(1) for _ in range(4))

    def _lane_for(self, order: ValueRequest) -> CapacityLimiter:
        if order.terms.drivers:
            return self._explained if len(order.homes) == 1 else self._bulk
        return self._quick if len(order.homes) <= limits.QUICK_HOMES else self._bulk

    def _answer_form(self, form: FormData, answer: Answer, explained: bool) -> bytes:
        part = form.get("request")
        if part is None:
            raise RequestError.of("The part 'request' is missing. It holds the JSON: {\"homes\": [...]}.", "request")
        body = part.encode(errors="replace") if isinstance(part, str) else part.file.read(limits.MAX_JSON_BYTES)
        order = self._reader.read(body, explained)
        with tempfile.TemporaryDirectory(prefix="hedona-") as folder:
            return _encoded(answer(order, picture_columns(form, len(order.homes), self._kinds, Path(folder))))

    async def answer(self, request: Request, explained: bool) -> Response:
        answer = self._handlers.explanations if explained else self._handlers.values
        if is_multipart(request.headers):
            async with request.form(
                max_files=limits.MAX_PICTURES, max_fields=8, max_part_size=limits.MAX_JSON_BYTES
            ) as form:
                return _json(
                    await to_thread.run_sync(self._answer_form, form, answer, explained, limiter=self._pictures)
                )
        body = await request.body()
        order = self._reader.read(body, explained) if len(body) <= limits.QUICK_BYTES else None

        def work() -> bytes:
            return _encoded(answer(order or self._reader.read(body, explained), {}))

        return _json(await to_thread.run_sync(work, limiter=self._lane_for(order) if order else self._bulk))

    def _workbook(self, form: FormData) -> bytes:
        try:
            as_of = date.fromisoformat(str(form["as_of"])) if form.get("as_of") else None
        except ValueError:
            raise RequestError.of("'as_of' should be a date such as 2024-03-31.", "as_of") from None
        with tempfile.TemporaryDirectory(prefix="hedona-") as folder:
            return self._handlers.workbook(uploaded_table(form, Path(folder)), as_of, Path(folder))

    async def workbook(self, request: Request) -> Response:
        async with request.form(max_files=1, max_fields=8) as form:
            content = await to_thread.run_sync(self._workbook, form, limiter=self._bulk)
        headers = {"Content-Disposition": 'attachment; filename="values.xlsx"'}
        return Response(content, headers=headers, media_type=openapi.WORKBOOK)


def create_app(
    valuer: Valuer,
    *,
    token: str | None = None,
    tiles: str | None = None,
    tiles_credit: str = "",
    **options: Unpack[ServiceOptions],
) -> FastAPI:
    """The web page and HTTP service of `hedona serve`, as an ASGI app.

    Parameters
    ----------
    valuer
        A fitted model.
    token
        What clients must present. Without one, only this machine is answered.
    tiles, tiles_credit
        An XYZ address of tiles for the page's map, and the credit that their owner asks for.
    **options
        Where the model's rasters, series and encoders are, if they have moved since the fit.

    Returns
    -------
    FastAPI
        The app, ready to answer.

    Examples
    --------
    >>> import hedona
    >>> from hedona.demo.town import generate_town
    >>> app = hedona.create_app(hedona.Valuer("hedonic").fit(generate_town(100, seed=1).sales))
    >>> "/v1/value" in app.openapi()["paths"]
    True
    """
    known = ServiceOptions.__annotations__
    unknown = options.keys() - known.keys()
    if unknown:
        raise HedonaError(f"The service takes no '{min(unknown)}'. It takes: {', '.join(known)}.")
    if token is not None and not (token.isascii() and token.isprintable() and token.strip() == token != ""):
        raise HedonaError("A token is made of letters, digits and punctuation, and cannot be empty.")
    tile_server = Tiles.named(tiles, tiles_credit) if tiles else None
    fields = request_fields(valuer)
    handlers = Handlers(engine_of(valuer), Inputs.of(**options))
    reader = ValueRequestReader(fields, handlers.picture_columns)
    lanes = _Lanes(valuer, handlers, reader)
    example = handlers.warm_up({field.name: field.typical for field in fields})
    facts = _encoded(model_facts(valuer, fields, tile_server))
    dots = _encoded(map_of(valuer.model.sales))

    # FastAPI's own documentation pages would load scripts from another host.
    app = FastAPI(title="Hedona", version=VERSION, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.add_middleware(Guard, token=token, tile_origin=tile_server.origin if tile_server else "")
    for kind in (RequestError, HedonaError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _refused)

    @app.post("/v1/value", summary="Value homes")
    async def value(request: Request) -> Response:
        return await lanes.answer(request, explained=False)

    @app.post("/v1/explain", summary="Value homes, with all their drivers and their comparables")
    async def explain(request: Request) -> Response:
        return await lanes.answer(request, explained=True)

    @app.post("/v1/table", summary="Value a spreadsheet")
    async def table(request: Request) -> Response:
        return await lanes.workbook(request)

    @app.get("/v1/model", summary="The model's fields, accuracy and limits")
    async def model() -> Response:
        return _json(facts)

    @app.get("/v1/map", summary="Where the sales are")
    async def sales_map() -> Response:
        return _json(dots)

    @app.get("/healthz", summary="Whether the service is up")
    async def health() -> Response:
        return _json(_encoded({"status": "ok", "needs_token": token is not None}))

    app.add_route("/", lambda _request: FileResponse(STATIC / "index.html"))
    app.mount("/static", StaticFiles(directory=STATIC))
    document = openapi.describe(app, reader, example, picture_kinds(valuer), token is not None)
    app.openapi = lambda: document  # type: ignore[method-assign]
    return app
