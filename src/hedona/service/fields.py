"""The fields that a request may hold, made from the model's own columns."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hedona.core.homes import Column, Kind
from hedona.preprocessing.attributes import common_levels
from hedona.report.formatting import unit_of
from hedona.report.labels import header_words
from hedona.report.language import Language, plain_text
from hedona.service.home_cells import cell_of, compound_cell
from hedona.tables.io.limits import MAX_CELL_CHARACTERS
from hedona.tables.schema import ADDRESS_ROLES, PLACE_ROLES, Field, Role
from hedona.valuation.results import dates_of, days_or_nan
from hedona.valuation.shapley.typical import typical_home
from hedona.valuation.valuer import Valuer

MAX_CHOICES = 300
MAX_EXAMPLE_CHARACTERS = 16
MAX_TEXT_EXAMPLE_CHARACTERS = 60
SALES_SAMPLED = 400
LARGEST_NUMBER = 1e15
_ANGLES = {Role.LATITUDE: (-90, 90), Role.LONGITUDE: (-180, 360)}
_UNREAD = (Role.PRICE, Role.IGNORE)


@dataclass(frozen=True)
class RequestField:
    """`kind` is number, yes_no, choice, text, words or unread. `low` and `high` span most of the sales.

    `example` is an entry that the field accepts. The `choices` of a field of words are only suggestions.
    """

    name: str
    label: str
    role: str
    kind: str
    unit: str = ""
    choices: tuple[str, ...] = ()
    typical: float | str | None = None
    low: float | None = None
    high: float | None = None
    example: str = ""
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


class _Describer:
    """Describes a model's fields by its sales."""

    def __init__(self, valuer: Valuer, language: Language) -> None:
        self._valuer = valuer
        self._language = language
        self._sales = valuer.model.sales
        self._typical = typical_home(valuer.model)

    def describe(self, field: Field) -> RequestField:
        plain = RequestField(field.header, self._language.label(field.header), field.role.value, "words")
        column = self._sales.columns.get(field.header)
        if field.role in _UNREAD:
            return replace(plain, kind="unread")
        if field.role in PLACE_ROLES:
            return self._position(plain, field)
        if field.role is Role.PRIOR_PRICE:
            return replace(plain, example=self.usual_price)
        if field.role is Role.PRIOR_DATE:
            return replace(plain, example=self.usual_date)
        if column is None or field.role is Role.COMPOUND:
            return self._words(plain, field)
        if column.levels:
            return self._ranks(plain, field, column)
        if column.kind is Kind.NUMBER:
            return self._number(plain, field, column)
        if column.kind is Kind.CATEGORY:
            levels = list(filter(None, common_levels(column.values, MAX_CHOICES)))
            typical = self._typical_entry(field)
            return replace(
                plain, kind="choice", choices=tuple(sorted(levels)), typical=typical, example="".join(levels[:1])
            )
        texts = sorted(map(plain_text, filter(None, column.values[:SALES_SAMPLED])), key=len)
        example = "".join(texts[len(texts) // 2 :][:1])
        return replace(plain, kind="text", example=_shortened(example))

    @property
    def usual_price(self) -> str:
        assert self._sales.prices is not None
        return np.format_float_positional(np.median(self._sales.prices), 2, fractional=False, trim="-")

    @property
    def usual_date(self) -> str:
        days = days_or_nan(self._sales)
        return "" if np.isnan(days).all() else str(dates_of(np.nanmedian(days, keepdims=True))[0])

    def _typical_entry(self, field: Field) -> Any:
        usual = self._typical.columns[field.header]
        return None if usual.missing[0] else usual.values.tolist()[0]

    def _position(self, plain: RequestField, field: Field) -> RequestField:
        angles = cell_of(field, self._typical, {}).split(", ")
        example = ", ".join(f"{float(angle):.4f}" for angle in angles if angle)
        if field.role not in _ANGLES:
            return replace(plain, example=example)
        limits = plain.limits if self._valuer.pipeline.crs else _ANGLES[field.role]
        return replace(plain, kind="number", example=example, limits=limits)

    def _ranks(self, plain: RequestField, field: Field, column: Column) -> RequestField:
        """A certificate offers its whole scale. A grade's scale has steps that this market may never use."""
        ranks = column.values[~column.missing].round().astype(int)
        offered = range(len(column.levels)) if field.scheme else np.unique(ranks)
        usual = self._typical_entry(field)
        return replace(
            plain,
            kind="choice",
            choices=tuple(column.levels[rank] for rank in reversed(offered)),
            typical=None if usual is None else column.levels[round(usual)],
            example=column.levels[np.bincount(ranks).argmax()] if len(ranks) else "",
        )

    def _number(self, plain: RequestField, field: Field, column: Column) -> RequestField:
        known = column.values[~column.missing]
        unit = unit_of(column) or header_words(field.header)[1]
        typical = self._typical_entry(field)
        if not len(known):
            return replace(plain, kind="number", unit=unit)
        if self._language.is_yes_or_no(field.header):
            return replace(plain, kind="yes_no", typical=typical, example="Yes")
        # Most homes may have none of a thing, but "0" shows nothing of how it is written.
        usual = np.quantile(known[known != 0], 0.5, method="lower")
        example = np.format_float_positional(usual, precision=2, trim="-")
        if field.as_year:
            return replace(plain, example=example)
        low, high = (float(f"{end:.6g}") for end in np.quantile(known, [0.01, 0.99], method="lower"))
        return replace(plain, kind="number", unit=unit, typical=typical, low=low, high=high, example=example)

    def _words(self, plain: RequestField, field: Field) -> RequestField:
        """An address or a compound. Its example is the sales' commonest cell, and cells that recur are suggested."""
        if field.role not in ADDRESS_ROLES | {Role.COMPOUND}:
            return plain
        own = self._sales.without(name for name in self._sales.columns if self._sales.source_of(name) != field.header)
        sample = range(0, len(own), len(own) // SALES_SAMPLED + 1)
        homes = {row: own.take(slice(row, row + 1)) for row in sample}
        cells = {row: cell_of(field, home, self._language.cells_of_sale(row)) for row, home in homes.items()}
        counts = Counter(filter(None, cells.values()))
        if not counts:
            return plain
        example = counts.most_common(1)[0][0]
        if field.role is Role.COMPOUND and len(example) > MAX_EXAMPLE_CHARACTERS:
            example = compound_cell(field, next(homes[row] for row in sample if cells[row] == example))
        do_recur = 2 * len(counts) < counts.total() and field.role not in (Role.HOUSE, Role.FLAT)
        return replace(plain, example=example, choices=tuple(sorted(counts)) if do_recur else ())


def _shortened(text: str) -> str:
    return text if len(text) <= MAX_TEXT_EXAMPLE_CHARACTERS else text[:MAX_TEXT_EXAMPLE_CHARACTERS].rstrip() + "…"


def request_fields(valuer: Valuer, language: Language) -> list[RequestField]:
    """Columns of picture paths are not among them. Any home may have an id and an earlier sale."""
    schema = valuer.pipeline.schema
    describer = _Describer(valuer, language)
    fields = [describer.describe(field) for field in schema.fields if field.role is not Role.PICTURE]
    if schema.id_column is None and "id" not in schema.roles:
        fields.insert(0, RequestField("id", "ID", Role.ID.value, "words"))
    if valuer.model.index is not None and Role.PRIOR_PRICE not in schema.singles:
        price = RequestField("last_sale_price", language.say("Earlier {price}"), Role.PRIOR_PRICE.value, "number")
        date = RequestField("last_sale_date", language.say("Date of that {price}"), Role.PRIOR_DATE.value, "words")
        earlier_sale = (
            replace(price, unit=language.money.unit, example=describer.usual_price),
            replace(date, example=describer.usual_date),
        )
        fields += [field for field in earlier_sale if field.name not in schema.roles]
    return fields
