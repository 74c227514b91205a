"""The HTTP service: its routes, and the page."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, Unpack

from anyio import to_thread
from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.core.options.keywords import ServiceOptions, Table
from hedona.core.version import VERSION
from hedona.report.language import Language
from hedona.service import openapi
from hedona.service.fields import request_fields
from hedona.service.form_layout import FormLayout
from hedona.service.guard import Guard
from hedona.service.handlers import Handlers
from hedona.service.known_homes import KnownHomes
from hedona.service.lanes import Answer, Lanes
from hedona.service.overview import map_of, model_facts, picture_kinds
from hedona.service.request_errors import RequestError, visitors_words
from hedona.service.search_requests import read_search
from hedona.service.template import blank_workbook
from hedona.service.tiles import Tiles
from hedona.service.uploads import UploadedPictures
from hedona.service.value_requests import Readers, ValueRequest
from hedona.valuation.valuer import Valuer

STATIC = Path(__file__).with_name("static")


def _encoded(answer: Any) -> bytes:
    return to_json(answer, inf_nan_mode="null")


def _in_json(handler: Callable[[ValueRequest, UploadedPictures], dict[str, Any]]) -> Answer:
    """A large answer takes a while to encode, so that happens in its lane too."""
    return lambda request, pictures: _encoded(handler(request, pictures))


def _json(body: bytes) -> Response:
    return Response(body, media_type="application/json")


def _file(content: bytes, name: str, media_type: str) -> Response:
    return Response(content, headers={"Content-Disposition": f'attachment; filename="{name}"'}, media_type=media_type)


def _refused(_request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = RequestError.of(error.detail, status=error.status_code).response
        response.headers.update(error.headers or {})
        return response
    return (error if isinstance(error, RequestError) else RequestError.of(visitors_words(error))).response


def _add_valuing_routes(app: FastAPI, lanes: Lanes, readers: Readers, handlers: Handlers, known: KnownHomes) -> None:
    @app.post("/v1/value", summary="Value homes")
    async def value(request: Request) -> Response:
        return _json(await lanes.homes(request, readers.value, _in_json(handlers.values)))

    @app.post("/v1/explain", summary="Value homes, with all their drivers and their comparables")
    async def explain(request: Request) -> Response:
        return _json(await lanes.homes(request, readers.explain, _in_json(handlers.explanations)))

    @app.post("/v1/summary", summary="Value one home, in the words of the page")
    async def summary(request: Request) -> Response:
        return _json(await lanes.homes(request, readers.summary, _in_json(handlers.summary)))

    @app.post("/v1/report", summary="Write one home's report")
    async def report(request: Request) -> Response:
        content = await lanes.homes(request, readers.report, handlers.report, lanes.reports)
        return _file(content, "report.html", "text/html")

    @app.post("/v1/table", summary="Value a spreadsheet")
    async def table(request: Request) -> Response:
        content, tally = await lanes.table(request, handlers.workbook)
        response = _file(content, "values.xlsx", openapi.WORKBOOK)
        response.headers[openapi.TALLY] = json.dumps(asdict(tally))
        return response

    # A search is posted, since an address in a URL would end up in logs.
    @app.post("/v1/find", summary="Find known homes by address or id")
    async def find(request: Request) -> Response:
        search = read_search(await request.body())
        look_up, text = (known.with_key, search.key) if search.key else (known.find, search.query or "")
        return _json(_encoded({"homes": await to_thread.run_sync(look_up, text, limiter=lanes.searches)}))


def create_app(
    valuer: Valuer,
    *,
    token: str | None = None,
    roll: "Table | None" = None,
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
    roll
        A table of homes that visitors can find by address or id, besides the sales.
    tiles, tiles_credit
        Streets for the page's map: "openstreetmap", or an XYZ address and the credit that its owner asks for.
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
    language = Language.of(valuer)
    fields = request_fields(valuer, language)
    layout = FormLayout.of(valuer.model, fields)
    known_homes = KnownHomes(valuer.model, language, fields, layout, roll)
    handlers = Handlers(valuer, Inputs.of(**options), language, layout)
    readers = Readers.of(fields, handlers.picture_columns)
    example = handlers.warm_up({each.name: each.example if each.kind == "text" else each.typical for each in fields})
    facts = _encoded(model_facts(valuer, language, fields, layout, known_homes.prompt, tile_server))
    dots = _encoded(map_of(valuer.model.sales))

    # FastAPI's own documentation pages would load scripts from another host.
    app = FastAPI(title="Hedona", version=VERSION, docs_url=None, redoc_url=None, redirect_slashes=False)
    app.add_middleware(Guard, token=token, tile_origin=tile_server.origin if tile_server else "")
    for kind in (RequestError, HedonaError, HTTPException, ClientDisconnect):
        app.add_exception_handler(kind, _refused)
    _add_valuing_routes(app, Lanes(picture_kinds(valuer)), readers, handlers, known_homes)

    @app.get("/v1/template", summary="A blank workbook with the model's columns", response_class=Response)
    def template() -> Response:
        return _file(blank_workbook(fields, layout), "homes-template.xlsx", openapi.WORKBOOK)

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
    document = openapi.describe(app, readers, example, picture_kinds(valuer), token is not None)
    app.openapi = lambda: document  # type: ignore[method-assign]
    return app
