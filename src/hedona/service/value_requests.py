"""The homes of one request with its terms, checked against the model's fields."""

from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError, WithJsonSchema, with_config
from pydantic_core import ErrorDetails
from typing_extensions import TypedDict

from hedona.service.fields import RequestField
from hedona.service.limits import MAX_EXPLAINED, MAX_HOMES
from hedona.service.request_errors import MAX_PROBLEMS, Place, RequestError
from hedona.valuation.comparables import MAX_COMPARABLES
from hedona.valuation.terms import ALL_DRIVERS, Terms

MAX_DRIVERS = 50
EXPLAINED_COMPARABLES = 5
NO_PATHS = "names files, which a request may not do. Send the pictures themselves, as multipart/form-data."
OPTIONS = {
    "as_of": Annotated[date | None, Field(description="Value every home at this date.")],
    "level": Annotated[float, Field(gt=0, lt=1, description="The share of prices that ranges hold: 0.9 unless given.")],
    "comparables": Annotated[int, Field(ge=0, le=MAX_COMPARABLES, description="How many comparables to add.")],
    "drivers": Annotated[int, Field(ge=0, le=MAX_DRIVERS, description="How many drivers to add, in /v1/value.")],
    "blind": Annotated[bool, Field(description="Leave each home's own earlier prices out.")],
}


@dataclass(frozen=True)
class ValueRequest:
    homes: list[dict[str, Any]]
    terms: Terms


def _closed(name: str, fields: dict[str, Any]) -> Any:
    """Users' headers can be any text, so they are the keys of a TypedDict and not the attributes of a model."""
    return with_config(ConfigDict(extra="forbid", strict=True))(TypedDict(name, fields, total=False))  # type: ignore[operator]


class ValueRequestReader:
    def __init__(self, fields: list[RequestField], picture_columns: list[str]) -> None:
        self._names, self._picture_columns = [field.name for field in fields], picture_columns
        cells = {f.name: Annotated[Any, AfterValidator(f.check), WithJsonSchema(f.json_schema)] for f in fields}
        home = _closed("Home", cells)
        homes = Annotated[list[home], Field(max_length=MAX_HOMES, fail_fast=True)]  # type: ignore[valid-type]
        self.adapter: TypeAdapter[dict[str, Any]] = TypeAdapter(_closed("Order", {"homes": homes, **OPTIONS}))

    def _problem(self, error: ErrorDetails) -> tuple[Place, str]:
        place, kind = error["loc"], error["type"]
        name = str(place[-1])[:200] if place else "body"
        if kind == "extra_forbidden" and len(place) > 1 and name in self._picture_columns:
            return place, f"'{name}' {NO_PATHS}"
        if kind == "extra_forbidden":
            known = self._names if len(place) > 1 else ["homes", *OPTIONS]
            hint = "".join(f" Did you mean '{match}'?" for match in get_close_matches(name, known, 1))
            return place, f"There is no field '{name}'.{hint or ' See /openapi.json for the fields.'}"
        if kind == "value_error":
            return place, f"'{name}' {error['ctx']['error']}."
        if kind == "too_long":
            return place, f"'homes' may hold {MAX_HOMES:,} homes at most. Send them in parts."
        return place, f"'{'.'.join(map(str, place)) or name}': {error['msg']}."

    def read(self, body: bytes | str, explained: bool) -> ValueRequest:
        try:
            given = self.adapter.validate_json(body)
        except ValidationError as error:
            errors = error.errors(include_url=False, include_input=False)[:MAX_PROBLEMS]
            raise RequestError([self._problem(each) for each in errors]) from None
        if "homes" not in given:
            raise RequestError.of("'homes' is missing. Send {\"homes\": [...]}.", "homes")
        homes = given.pop("homes")
        if explained:
            given = {"comparables": EXPLAINED_COMPARABLES, **given, "drivers": ALL_DRIVERS}
        terms = Terms(**given)
        if terms.drivers and len(homes) > MAX_EXPLAINED:
            raise RequestError.of(
                f"With drivers, 'homes' may hold {MAX_EXPLAINED} at most. Send them in parts.", "homes"
            )
        return ValueRequest(homes, terms)
