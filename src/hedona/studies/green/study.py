"""The whole of `hedona green`."""

import logging
from collections.abc import Sequence
from typing import Unpack

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.options import Inputs
from hedona.core.options.keywords import FitOptions, OneOrMore, Table
from hedona.core.progress import track
from hedona.core.spelling import spell
from hedona.extractors.pipeline import InputPipeline, open_table
from hedona.studies.green import screens, tables, what_if
from hedona.studies.green.attributes import Attribute, describe_any, green_columns, resolve, with_ordered
from hedona.studies.green.controls import with_topics
from hedona.studies.green.partially_linear import PartiallyLinearModel
from hedona.studies.green.what_if import Retrofit, read_target
from hedona.studies.result import StudyResult, csv_files
from hedona.studies.tiers import tiers_without_green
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
ASSUMPTIONS_FILE = "assumptions.txt"


class GreenStudy(StudyResult):
    """What each green attribute is worth, with what-ifs and screens of listings."""

    KIND = what_if.STUDY_KIND
    FILES = csv_files("premiums", "methods", "levels", "tiers", "what_if", "what_if_total", "greenwashing", "bargains")
    DOCUMENTS = (ASSUMPTIONS_FILE,)

    @property
    def premiums(self) -> pl.DataFrame:
        """A row an attribute: its premium, interval, verdict and checks."""
        return self.tables["premiums"]

    @property
    def retrofit(self) -> Retrofit | None:
        """What answers what-ifs for the first attribute, if its premium could be estimated."""
        return Retrofit.from_facts(self.facts)

    def _documents(self) -> dict[str, str]:
        return {ASSUMPTIONS_FILE: ASSUMPTIONS + "\n"}


def _columns(names: OneOrMore, pipeline: InputPipeline, sales: Homes) -> list[str]:
    names = [names] if isinstance(names, str) else names
    for field in pipeline.schema.fields:
        if field.header in names and field.header not in sales.columns:
            why = f"it was left out ({field.note})" if field.note else f"its role is {field.role.value}"
            raise HedonaError(
                f"'{field.header}' cannot be used, since {why}. To read it as numbers, pass {spell('number')}."
            )
    return resolve(names, sales)


def choose_attributes(sales: Homes, named: Sequence[str] = ()) -> list[Attribute]:
    """Those that are named, or else every green column that varies."""
    names = named or green_columns(sales)
    if not names:
        raise HedonaError(
            "The sales have no green attribute that varies: no certificate, greenery or green claims. Name a column "
            f"with {spell('attribute')}, or measure some with {spell('places', 'park=FILE')}, {spell('osm')}, "
            f"{spell('raster')} or {spell('street')}."
        )
    return [describe_any(name, sales.columns[name]) for name in names]


def compare(
    sales: Homes, attributes: Sequence[Attribute], controls: Sequence[str] = (), seed: int = 0
) -> list[PartiallyLinearModel]:
    """`controls` stay among the controls even if they seem to restate an attribute."""
    prepared = with_topics(with_ordered(sales, attributes))
    return [PartiallyLinearModel(prepared, attribute, controls, seed) for attribute in attributes]


def _listings(pipeline: InputPipeline, source: Table, inputs: Inputs) -> Homes:
    table = open_table(source, inputs)
    priced = pipeline.schema.price_column in match_columns(pipeline.schema, table.columns, inputs)
    return pipeline.homes_in(table, source, inputs, priced=priced)


def _estimates(
    model: PriceModel, comparisons: list[PartiallyLinearModel]
) -> tuple[dict[str, list[pl.DataFrame]], list[Retrofit | None]]:
    also_green = [name for each in comparisons for name in (each.attribute.name, *each.kept_out)]
    tier_of_sales = tiers_without_green(model, model.sales, also_green)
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
        retrofit = Retrofit.from_comparison(each, p_value)
        retrofits.append(retrofit)
        if each.can_be_fitted:
            parts["methods"].append(tables.methods(each))
        if retrofit:
            parts["tiers"].append(tables.tiers(each, tier_of_sales))
        if retrofit and retrofit.by_level:
            parts["levels"].append(tables.levels(each, retrofit.by_level))
    return parts, retrofits


def green_premiums(
    sales: Table,
    attribute: OneOrMore = (),
    homes: "Table | None" = None,
    to: str | float | None = None,
    *,
    start: str | float | None = None,
    control: OneOrMore = (),
    seed: int = 0,
    **inputs: Unpack[FitOptions],
) -> GreenStudy:
    """Estimate what each green attribute is worth, by double machine learning.

    Parameters
    ----------
    sales
        A table of sales or rents: a path, a Polars or pandas frame, or a list of rows.
    attribute
        The columns to estimate. By default, every green one that is found.
    homes
        The homes for the what-if and the screens. By default, the sales.
    to, start
        The what-if takes the first attribute from `start`, or else each home's own level, to `to`, or else one step up.
    control
        Columns to control for even if they seem to restate an attribute.
    seed
        The same seed gives the same result.
    **inputs
        Column roles, pictures and surroundings, as `Valuer.fit` takes them.

    Returns
    -------
    GreenStudy
        `premiums` and the other Polars frames in `tables`, with `save` and `load`.

    Examples
    --------
    >>> from hedona.demo.town import generate_town
    >>> sales = generate_town(150).sales.drop("description")
    >>> study = green_premiums(sales, "energy_rating")
    >>> study.premiums["attribute"].to_list()
    ['energy_rating']
    """
    given = Inputs.of(**inputs)
    pipeline, offered = InputPipeline.fit(sales, given)
    attributes = choose_attributes(offered, _columns(attribute, pipeline, offered))
    controls = _columns(control, pipeline, offered)
    for level in {to, start} - {None}:
        read_target(attributes[0], str(level))
    listings = None if homes is None else _listings(pipeline, homes, given)
    model = PriceModel.fit(offered, seed=seed)
    left_out = len(offered) - len(model.sales)
    if left_out:
        log.info("Left out %s duplicated or faulty sales.", f"{left_out:,}")
    parts, retrofits = _estimates(model, compare(model.sales, attributes, controls, seed))
    retrofit = retrofits[0]

    listings = model.sales if listings is None else listings
    standing = screens.GreenStanding(model.sales, listings)
    found = {stem: pl.concat(frames) if frames else None for stem, frames in parts.items()}
    found |= {
        "greenwashing": screens.greenwashing(listings, standing),
        "bargains": screens.bargains(model, listings, standing),
    }
    if retrofit:
        values = np.where(unvalued(listings), np.nan, np.exp(model.predict(listings, model.own_folds(listings))))
        found["what_if"] = retrofit.what_if(listings, values, to, start)
        found["what_if_total"] = retrofit.total(listings, values, to, start)
    elif to is not None:
        log.warning("There is no what-if, since '%s' has too little variation to tell.", attributes[0].name)
    present = {stem: table for stem, table in found.items() if table is not None}
    facts = {"price_unit": pipeline.schema.price_unit, "retrofit": retrofit.to_record() if retrofit else None}
    return GreenStudy(present, facts)
