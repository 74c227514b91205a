"""The fields that a request may hold, made from the model's own columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hedona.core.homes import Column, Kind
from hedona.preprocessing.attributes import common_levels
from hedona.report.formatting import label, unit_of
from hedona.tables.io.limits import MAX_CELL_CHARACTERS
from hedona.tables.schema import Field, Role
from hedona.valuation.shapley.typical import typical_home
from hedona.valuation.valuer import Valuer

MAX_CHOICES = 300
LARGEST_NUMBER = 1e15
_ANGLES = {Role.LATITUDE: (-90, 90), Role.LONGITUDE: (-180, 360)}
_UNREAD = (Role.PRICE, Role.IGNORE)


@dataclass(frozen=True)
class RequestField:
    """`kind` is number, yes_no, choice, text, words or unread. `low` and `high` span most of the sales."""

    name: str
    label: str
    role: str
    kind: str
    unit: str = ""
    choices: tuple[str, ...] = ()
    typical: float | str | None = None
    low: float | None = None
    high: float | None = None
    limits: tuple[float, float] = (-LARGEST_NUMBER, LARGEST_NUMBER)

    def check(self, cell: Any) -> Any:
        """Text is left for the table reader, which knows such things as 77 m² and 1,250."""
        if cell is None or self.kind == "unread":
            return cell
        if isinstance(cell, str):
            if len(cell) > MAX_CELL_CHARACTERS:
                raise ValueError(f"has over {MAX_CELL_CHARACTERS:,} characters")
        elif not isinstance(cell, int | float) or (isinstance(cell, bool) and self.kind == "number"):
            raise ValueError("should be a number" if self.kind == "number" else "should be text or a number")
        elif self.kind in ("number", "yes_no") and not self.limits[0] <= cell <= self.limits[1]:
            raise ValueError("should be a number from {:g} to {:g}".format(*self.limits))
        elif cell - cell != 0:
            raise ValueError("should be finite")
        return cell

    @property
    def json_schema(self) -> dict[str, Any]:
        if self.kind == "unread":
            return {"title": self.label, "description": "Accepted, and never read."}
        schema: dict[str, Any] = {"title": self.label, "maxLength": MAX_CELL_CHARACTERS}
        schema["type"] = ["number", "string", "null", *["boolean"] * (self.kind != "number")]
        schema["description"] = f"Read as {self.role}" + (f", in {self.unit}." if self.unit else ".")
        if self.kind in ("number", "yes_no"):
            schema |= {"minimum": self.limits[0], "maximum": self.limits[1]}
        examples = self.choices[:20] or ([] if self.typical is None else [self.typical])
        return schema | ({"examples": list(examples)} if examples else {})


_EARLIER_SALE = (
    RequestField("last_sale_price", "Earlier price", Role.PRIOR_PRICE.value, "number"),
    RequestField("last_sale_date", "Date of that price", Role.PRIOR_DATE.value, "words"),
)


def _number(field: Field, column: Column, names: tuple[str, str, str], typical: float | None) -> RequestField:
    if not len(known := column.values[~column.missing]):
        return RequestField(*names, "number", unit_of(column))
    low, high = (float(f"{end:.6g}") for end in np.quantile(known, [0.01, 0.99], method="lower"))
    if field.as_year:
        return RequestField(*names, "words")
    if np.isin(known, (0, 1)).all():
        return RequestField(*names, "yes_no", typical=typical)
    return RequestField(*names, "number", unit_of(column), (), typical, low, high)


def _describe(field: Field, valuer: Valuer) -> RequestField:
    sales, names = (
        valuer.model.sales,
        (field.header, label(field.role if field.role in _ANGLES else field.header), field.role.value),
    )
    column = sales.columns.get(field.header)
    if field.role in _UNREAD:
        return RequestField(*names, "unread")
    if field.role in _ANGLES:
        limits = (-LARGEST_NUMBER, LARGEST_NUMBER) if valuer.pipeline.crs else _ANGLES[field.role]
        return RequestField(*names, "number", limits=limits)
    if column is None:
        return RequestField(*names, "words")
    usual = typical_home(valuer.model).columns[field.header]
    typical = None if usual.missing[0] else usual.values.tolist()[0]
    if column.levels:
        rating = None if typical is None else column.levels[round(typical)]
        return RequestField(*names, "choice", choices=column.levels[::-1], typical=rating)
    if column.kind is Kind.NUMBER:
        return _number(field, column, names, typical)
    if column.kind is Kind.CATEGORY:
        choices = tuple(sorted(filter(None, common_levels(column.values, MAX_CHOICES))))
        return RequestField(*names, "choice", choices=choices, typical=typical)
    return RequestField(*names, "text")


def request_fields(valuer: Valuer) -> list[RequestField]:
    """Columns of picture paths are not among them. Any home may have an id and an earlier sale."""
    schema = valuer.pipeline.schema
    fields = [_describe(field, valuer) for field in schema.fields if field.role is not Role.PICTURE]
    if schema.id_column is None and "id" not in schema.roles:
        fields.insert(0, RequestField("id", "ID", Role.ID.value, "words"))
    if valuer.model.index is not None and Role.PRIOR_PRICE not in schema.singles:
        fields += [field for field in _EARLIER_SALE if field.name not in schema.roles]
    return fields
