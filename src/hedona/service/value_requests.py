"""The homes of one request with its terms, checked against the model's fields."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError, WithJsonSchema, with_config
from pydantic_core import ErrorDetails
from typing_extensions import TypedDict

from hedona.service.fields import LARGEST_NUMBER, RequestField
from hedona.service.limits import MAX_EXPLAINED, MAX_HOMES
from hedona.service.request_errors import MAX_PROBLEMS, Place, RequestError
from hedona.valuation.comparables import MAX_COMPARABLES
from hedona.valuation.terms import ALL_DRIVERS, Terms

MAX_DRIVERS = 50
EXPLAINED_COMPARABLES = 5
NO_PATHS = "names files, which a request may not do. Send the pictures themselves, as multipart/form-data."
MAX_TITLE_CHARACTERS = 200


def _option(kind: Any, description: str, **bounds: Any) -> Any:
    """Null is accepted for any option, and means that it is not given."""
    return Annotated[Annotated[kind, Field(**bounds)] | None, Field(description=description)]


TERMS = {
    "as_of": _option(date, "Value every home at this date."),
    "level": _option(float, "The share of prices that ranges hold: 0.9 unless given.", gt=0, lt=1),
    "comparables": _option(int, "How many comparables to add.", ge=0, le=MAX_COMPARABLES),
    "drivers": _option(int, "How many drivers to add, in /v1/value.", ge=0, le=MAX_DRIVERS),
    "blind": _option(bool, "Leave each home's own earlier prices out."),
}
SUMMARY_OPTIONS = {
    "as_of": TERMS["as_of"],
    "blind": TERMS["blind"],
    "against": _option(
        float, "An earlier value, to give the difference from.", ge=1 / LARGEST_NUMBER, le=LARGEST_NUMBER
    ),
}
REPORT_OPTIONS = {
    "as_of": TERMS["as_of"],
    "level": TERMS["level"],
    "blind": TERMS["blind"],
    "title": _option(str, "The report's heading, such as an address.", max_length=MAX_TITLE_CHARACTERS),
}


@dataclass(frozen=True)
class ValueRequest:
    """The homes and the terms of a request. Only a summary is `against` a value, and only a report has a `title`."""

    homes: list[dict[str, Any]]
    terms: Terms
    against: float | None = None
    title: str = ""


def _closed(name: str, fields: dict[str, Any]) -> Any:
    """Users' headers can be any text, so they are the keys of a TypedDict and not the attributes of a model."""
    return with_config(ConfigDict(extra="forbid", strict=True))(TypedDict(name, fields, total=False))  # type: ignore[operator]


def without_bom(body: bytes) -> bytes:
    """Windows' tools begin a UTF-8 file with a byte order mark, which RFC 8259 lets a parser ignore."""
    return body.removeprefix(codecs.BOM_UTF8)


class ValueRequestReader:
    """Reads one route's requests, which hold homes of the type `home` and any of `options`.

    If `explained`, each home gets all its drivers and some comparables. If `one_home`, there must be just one.
    """

    def __init__(
        self,
        home: Any,
        picture_columns: list[str],
        options: Mapping[str, Any] = TERMS,
        *,
        explained: bool = False,
        one_home: bool = False,
    ) -> None:
        self._names = list(home.__annotations__)
        self._picture_columns = picture_columns
        self._options = options
        self._explained = explained
        self._one_home = one_home
        homes = Annotated[list[home], Field(max_length=MAX_HOMES, fail_fast=True)]
        self.adapter: TypeAdapter[dict[str, Any]] = TypeAdapter(_closed("Order", {"homes": homes, **options}))

    def _problem(self, error: ErrorDetails) -> tuple[Place, str]:
        place, kind = error["loc"], error["type"]
        name = str(place[-1])[:200] if place else "body"
        if kind == "extra_forbidden" and len(place) > 1 and name in self._picture_columns:
            return place, f"'{name}' {NO_PATHS}"
        if kind == "extra_forbidden":
            known = self._names if len(place) > 1 else ["homes", *self._options]
            hint = "".join(f" Did you mean '{match}'?" for match in get_close_matches(name, known, 1))
            return place, f"There is no field '{name}'.{hint or ' See /openapi.json for the fields.'}"
        if kind == "value_error":
            return place, f"'{name}' {error['ctx']['error']}."
        if kind == "too_long":
            return place, f"'homes' may hold {MAX_HOMES:,} homes at most. Send them in parts."
        return place, f"'{'.'.join(map(str, place)) or name}': {error['msg']}."

    def read(self, body: bytes) -> ValueRequest:
        try:
            given = self.adapter.validate_json(without_bom(body))
        except ValidationError as error:
            errors = error.errors(include_url=False, include_input=False)[:MAX_PROBLEMS]
            raise RequestError([self._problem(each) for each in errors]) from None
        if "homes" not in given:
            raise RequestError.of("'homes' is missing. Send {\"homes\": [...]}.", "homes")
        homes = given.pop("homes")
        if self._one_home and len(homes) != 1:
            raise RequestError.of("'homes' should hold just one home.", "homes")
        given = {name: option for name, option in given.items() if option is not None}
        against, title = given.pop("against", None), given.pop("title", "")
        if self._explained:
            given = {"comparables": EXPLAINED_COMPARABLES, **given, "drivers": ALL_DRIVERS}
        terms = Terms(**given)
        if terms.drivers and len(homes) > MAX_EXPLAINED:
            raise RequestError.of(
                f"With drivers, 'homes' may hold {MAX_EXPLAINED} at most. Send them in parts.", "homes"
            )
        return ValueRequest(homes, terms, against, title)


@dataclass(frozen=True)
class Readers:
    """A reader for each route that takes homes."""

    value: ValueRequestReader
    explain: ValueRequestReader
    summary: ValueRequestReader
    report: ValueRequestReader

    @classmethod
    def of(cls, fields: list[RequestField], picture_columns: list[str]) -> Self:
        cells = {f.name: Annotated[Any, AfterValidator(f.check), WithJsonSchema(f.json_schema)] for f in fields}
        home = _closed("Home", cells)
        return cls(
            value=ValueRequestReader(home, picture_columns),
            explain=ValueRequestReader(home, picture_columns, explained=True),
            summary=ValueRequestReader(home, picture_columns, SUMMARY_OPTIONS, explained=True, one_home=True),
            report=ValueRequestReader(home, picture_columns, REPORT_OPTIONS, explained=True, one_home=True),
        )
