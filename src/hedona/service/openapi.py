"""The OpenAPI document, whose homes have the model's own columns."""

from typing import Any

import polars as pl
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from hedona.core.flags import FlagCode
from hedona.service.search_requests import Search
from hedona.service.value_requests import Readers, ValueRequestReader
from hedona.valuation.valuations import CONFIDENCES, Valuations

WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
TALLY = "Hedona-Tally"
_NUMBER = {"type": ["number", "null"]}
_TEXT = {"type": ["string", "null"]}
_DATE = _TEXT | {"format": "date"}
_FILE = {"type": "string", "format": "binary"}
_STATUSES = {"400": "Malformed", "403": "Not from this machine", "413": "Too large", "422": "A field is wrong"}


def _ref(name: str) -> dict[str, str]:
    return {"$ref": f"#/components/schemas/{name}"}


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _list(items: Any) -> dict[str, Any]:
    return {"type": "array", "items": items}


def _json(description: str, schema: Any) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}


def _properties(columns: dict[str, pl.Series]) -> dict[str, Any]:
    """Result columns by their types, so that a new column needs no line here."""
    by_type = {pl.String: _TEXT, pl.Date: _DATE, pl.Boolean: {"type": ["boolean", "null"]}}
    return {name: by_type.get(type(column.dtype), _NUMBER) for name, column in columns.items()}


def _order(name: str, reader: ValueRequestReader) -> dict[str, Any]:
    """The schema of a route's request under `name`, with that of a home."""
    order = reader.adapter.json_schema(ref_template="#/components/schemas/{model}")
    return {**order.pop("$defs"), name: order | {"title": name, "required": ["homes"]}}


def _bodies(order: str, pictures: list[str]) -> dict[str, Any]:
    form = _object(request=_ref(order))
    form["properties"] |= {
        kind: _list(_FILE) | {"description": f"Among several homes: {kind}.0, {kind}.1…"} for kind in pictures
    }
    multipart = {"schema": form, "encoding": {"request": {"contentType": "application/json"}}}
    return {"application/json": {"schema": _ref(order)}, "multipart/form-data": multipart}


def _schemas(readers: Readers, example: Valuations) -> dict[str, Any]:
    flag = _object(code={"enum": [code.value for code in FlagCode]}, column=_TEXT)
    figures = _properties(example.figures) | {"confidence": {"enum": [*CONFIDENCES, None]}}
    value = _object(**figures, flag_codes=_list(flag))
    comparable = _object(**_properties(example.comparables_by_rank[0]), latitude=_NUMBER, longitude=_NUMBER)
    reasons = _object(
        notes=_list(_TEXT),
        typical_value=_NUMBER,
        drivers=_list(_object(source=_TEXT, label=_TEXT, entry=_TEXT, amount=_NUMBER, pct=_NUMBER)),
        comparables=_list(comparable),
    )
    problem = _object(loc=_list({"type": ["string", "integer"]}), msg=_TEXT, type=_TEXT)
    return {
        **_order("Order", readers.value),
        **_order("SummaryOrder", readers.summary),
        **_order("ReportOrder", readers.report),
        "KnownHome": _object(key=_TEXT, name=_TEXT, detail=_TEXT, source=_TEXT, home=_ref("Home")),
        "Value": value | {"description": "The columns of `hedona value`, with the home's id if it has one."},
        "Explanation": {"allOf": [_ref("Value"), reasons]},
        "Refusal": _object(detail=_list(problem)),
    }


def describe(
    app: FastAPI, readers: Readers, example: Valuations, pictures: list[str], has_token: bool
) -> dict[str, Any]:
    """FastAPI lists the routes. Their bodies are added here, since one route takes both JSON and multipart."""
    document = get_openapi(title=app.title, version=app.version, routes=app.routes)
    document["components"] = {"schemas": _schemas(readers, example)}
    workbook = {"description": "A workbook", "content": {WORKBOOK: {}}}
    document["paths"]["/v1/template"]["get"]["responses"] = {"200": workbook}
    tally = {"description": "JSON: homes, unvalued, flagged, to_check and unused_columns", "schema": {"type": "string"}}
    orders = _bodies("Order", pictures)
    table = _object(file=_FILE)
    table["properties"]["as_of"] = {"type": "string", "format": "date"}
    posts = {
        "/v1/value": (orders, _json("A row a home, in order", _object(values=_list(_ref("Value"))))),
        "/v1/explain": (orders, _json("One a home, in order", _object(explanations=_list(_ref("Explanation"))))),
        "/v1/table": (
            {"multipart/form-data": {"schema": table}},
            workbook | {"headers": {TALLY: tally}},
        ),
        "/v1/summary": (_bodies("SummaryOrder", pictures), _json("It changes with the page", {"type": "object"})),
        "/v1/report": (_bodies("ReportOrder", pictures), {"description": "The report", "content": {"text/html": {}}}),
        "/v1/find": (
            {"application/json": {"schema": Search.model_json_schema()}},
            _json("The best matches first", _object(homes=_list(_ref("KnownHome")))),
        ),
    }
    statuses = _STATUSES | ({"401": "No token, or a wrong one"} if has_token else {})
    refusals = {status: _json(meaning, _ref("Refusal")) for status, meaning in statuses.items()}
    for path, (content, answer) in posts.items():
        operation = document["paths"][path]["post"]
        operation |= {"requestBody": {"required": True, "content": content}, "responses": {"200": answer, **refusals}}
    if has_token:
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"], document["paths"]["/healthz"]["get"]["security"] = [{"token": []}], []
    return document
