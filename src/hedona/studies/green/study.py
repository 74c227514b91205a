"""The whole of `hedona green`."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.options import Inputs
from hedona.core.progress import track
from hedona.extractors.pipeline import InputPipeline, open_table
from hedona.files.atomic import atomic_file
from hedona.studies.findings import Findings
from hedona.studies.green import screens, tables, what_if
from hedona.studies.green.attributes import Attribute, describe_any, green_columns, resolve, with_ordered
from hedona.studies.green.controls import with_topics
from hedona.studies.green.partially_linear import PartiallyLinearModel
from hedona.studies.green.what_if import Retrofit, read_target
from hedona.studies.tiers import value_tiers
from hedona.tables.roles.matching import match_columns
from hedona.valuation.price_model import PriceModel
from hedona.valuation.results import unvalued

log = logging.getLogger(__name__)

ASSUMPTIONS = (
    "Each premium compares homes that lie in the same small area and are alike in their recorded attributes, date, "
    "description and, where there are photos, condition. It is what the attribute is worth only if nothing unrecorded "
    "both goes with it and moves the price: if better-rated homes also have newer kitchens that no column, text or "
    "photo shows, the kitchens are in the premium. Attributes overlap, so their premiums do not add up. A what-if is "
    "what buyers have paid on average, before the cost of the work. Asking prices show only what sellers hope for."
)
Names = str | Sequence[str]


@dataclass(frozen=True)
class GreenStudy(Findings):
    """`retrofit` answers what-ifs for the first attribute."""

    STEMS = ("premiums", "methods", "levels", "tiers", "what_if", "what_if_total", "greenwashing", "bargains")
    retrofit: Retrofit | None
    price_unit: str

    @property
    def premiums(self) -> pl.DataFrame:
        return self.tables["premiums"]

    def write(self, folder: str | os.PathLike[str]) -> None:
        super().write(folder)
        with atomic_file(Path(folder, "assumptions.txt")) as draft:
            draft.write_text(ASSUMPTIONS + "\n", encoding="utf-8")
        for suffix in (".json", ".npz"):
            Path(folder, what_if.STEM + suffix).unlink(missing_ok=True)
        if self.retrofit:
            self.retrofit.save(Path(folder))


def _columns(names: Names, pipeline: InputPipeline, sales: Homes) -> list[str]:
    names = [names] if isinstance(names, str) else names
    for field in pipeline.schema.fields:
        if field.header in names and field.header not in sales.columns:
            why = f"it was left out ({field.note})" if field.note else f"its role is {field.role.value}"
            raise HedonaError(f"'{field.header}' cannot be used, since {why}. To read it as numbers, pass --number.")
    return resolve(names, sales)


def choose_attributes(sales: Homes, named: Sequence[str] = ()) -> list[Attribute]:
    if not (names := named or green_columns(sales)):
        raise HedonaError(
            "The sales have no green attribute that varies: no certificate, greenery or green claims. Name a column "
            "with --attribute, or measure some with --places park=FILE, --osm, --raster or --street."
        )
    return [describe_any(name, sales.columns[name]) for name in names]


def compare(
    sales: Homes, attributes: Sequence[Attribute], controls: Sequence[str] = (), seed: int = 0
) -> list[PartiallyLinearModel]:
    """`controls` stay among the controls even if they seem to restate an attribute."""
    prepared = with_topics(with_ordered(sales, attributes))
    return [PartiallyLinearModel(prepared, attribute, controls, seed) for attribute in attributes]


def _listings(pipeline: InputPipeline, source: Any, inputs: Inputs) -> Homes:
    table = open_table(source, inputs)
    priced = pipeline.schema.price_column in match_columns(pipeline.schema, table.columns, inputs)
    return pipeline.homes_in(table, source, inputs, priced=priced)


def _estimates(
    model: PriceModel, comparisons: list[PartiallyLinearModel]
) -> tuple[dict[str, list[pl.DataFrame]], list[Retrofit | None]]:
    also_green = [name for each in comparisons for name in (each.attribute.name, *each.kept_out)]
    tier_of_sales = value_tiers(model, model.sales, also_green)
    parts: dict[str, list[pl.DataFrame]] = {
        "premiums": [tables.premiums(comparisons)],
        "methods": [],
        "levels": [],
        "tiers": [],
    }
    retrofits = []
    for each, p_value in zip(
        track(comparisons, "Estimating premiums"), tables.adjusted_p_values(comparisons), strict=True
    ):
        retrofits.append(retrofit := Retrofit.from_comparison(each, p_value))
        if each.can_be_fitted:
            parts["methods"].append(tables.methods(each))
        if retrofit:
            parts["tiers"].append(tables.tiers(each, tier_of_sales))
        if retrofit and retrofit.by_level:
            parts["levels"].append(tables.levels(each, retrofit.by_level))
    return parts, retrofits


def green_premiums(
    sales: Any,
    attribute: Names = (),
    homes: Any = None,
    to: str | float | None = None,
    *,
    start: str | float | None = None,
    control: Names = (),
    seed: int = 0,
    **inputs: Any,
) -> GreenStudy:
    """Estimate what each green attribute is worth: those named, or else all that are found.

    The what-if and the screens are of `homes`, or else of the sales. The what-if takes the first attribute from
    each home's own level, or from `start`, to the level `to`, or else one step up.
    """
    given = Inputs.of(**inputs)
    pipeline, offered = InputPipeline.fit(sales, given)
    attributes = choose_attributes(offered, _columns(attribute, pipeline, offered))
    controls = _columns(control, pipeline, offered)
    for level in {to, start} - {None}:
        read_target(attributes[0], str(level))
    listings = None if homes is None else _listings(pipeline, homes, given)
    model = PriceModel.fit(offered, seed=seed)
    if left_out := len(offered) - len(model.sales):
        log.info("Left out %s duplicated or faulty sales.", f"{left_out:,}")
    parts, (retrofit, *_) = _estimates(model, compare(model.sales, attributes, controls, seed))
    listings = model.sales if listings is None else listings
    evidence = screens.Evidence(model.sales, listings)
    found = {stem: pl.concat(frames) if frames else None for stem, frames in parts.items()}
    found |= {
        "greenwashing": screens.greenwashing(listings, evidence),
        "bargains": screens.bargains(model, listings, evidence),
    }
    if retrofit:
        values = np.where(unvalued(listings), np.nan, np.exp(model.predict(listings, model.own_folds(listings))))
        found["what_if"] = retrofit.what_if(listings, values, to, start)
        found["what_if_total"] = retrofit.total(listings, values, to, start)
    elif to is not None:
        log.warning("There is no what-if, since '%s' has too little variation to tell.", attributes[0].name)
    present = {stem: table for stem, table in found.items() if table is not None}
    return GreenStudy(present, retrofit, pipeline.schema.price_unit)
