"""The whole of `hedona green`."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.options import Inputs
from hedona.core.options.keywords import FitOptions, OneOrMore, Table
from hedona.core.progress import track
from hedona.core.spelling import spell
from hedona.extractors.pipeline import InputPipeline, open_records
from hedona.studies.about_data import about_data
from hedona.studies.evaluation.segments import Segments
from hedona.studies.green import screens, tables, what_if
from hedona.studies.green.attributes import Attribute, describe_any, green_columns, resolve, with_ordered
from hedona.studies.green.controls import with_topics
from hedona.studies.green.groups import groups_by
from hedona.studies.green.partially_linear import PartiallyLinearModel
from hedona.studies.green.portfolio import Portfolio
from hedona.studies.green.resales import Resales, from_resales
from hedona.studies.green.user_table import UserTable
from hedona.studies.green.what_if import Retrofit, read_target
from hedona.studies.result import StudyResult, csv_files
from hedona.studies.tiers import tiers_without_green
from hedona.tables.roles.headers import header_key
from hedona.text.certificates import scheme_of
from hedona.valuation.price_model import PriceModel
from hedona.valuation.results import unvalued

log = logging.getLogger(__name__)

ASSUMPTIONS = (
    "Each premium compares homes that are alike in all that is recorded of them: place, attributes, date, description "
    "and photos. Its interval covers several reasonable ways of doing so. It is what the attribute is worth only if "
    "nothing unrecorded both goes with it and moves the price: if better-rated homes also have newer kitchens that no "
    "column, text or photo shows, the kitchens are in the premium. Attributes overlap, so their premiums do not add "
    "up. A what-if is what buyers have paid on average. Asking prices show only what sellers hope for."
)
ASSUMPTIONS_FILE = "assumptions.txt"


class GreenStudy(StudyResult):
    """What each green attribute is worth, with what-ifs and screens of listings."""

    KIND = what_if.STUDY_KIND
    FILES = csv_files(
        *("premiums", "methods", "specifications", "levels", "steps", "tiers", "groups"),
        *("what_if", "what_if_total", "what_if_by_label", "greenwashing", "bargains"),
    )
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


def _several(names: OneOrMore) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _columns(names: OneOrMore, pipeline: InputPipeline, sales: Homes) -> list[str]:
    names = _several(names)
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
            f"with {spell('attribute')}, give the order of its grades with {spell('scale')}, "
            f"or measure some with {spell('places', 'park=FILE')}, {spell('osm')}, "
            f"{spell('raster')} or {spell('street')}."
        )
    return [describe_any(name, sales.columns[name]) for name in names]


def compare(
    sales: Homes, attributes: Sequence[Attribute], controls: Sequence[str] = (), seed: int = 0
) -> list[PartiallyLinearModel]:
    """`controls` stay among the controls even if they seem to restate an attribute."""
    prepared = with_topics(with_ordered(sales, attributes))
    return [PartiallyLinearModel(prepared, attribute, controls, seed) for attribute in attributes]


def _read_sales(source: Table, inputs: Inputs, set_aside: Sequence[str]) -> tuple[InputPipeline, Homes, UserTable]:
    """The columns `set_aside` are no attributes. A loan would give the price away, and a cost the rating."""
    opened = open_records(source, inputs)
    present = [name for name in set_aside if header_key(name) in map(header_key, opened.table.columns)]
    inputs = replace(inputs, ignore=(*inputs.ignore, *present))
    pipeline, offered = InputPipeline.infer(opened, source, inputs, priced=True)
    pipeline, offered = pipeline.fit_extractors(offered, inputs)
    return pipeline.dated_by(offered), offered, UserTable(opened, pipeline.schema, inputs)


def _read_listings(pipeline: InputPipeline, source: Table, inputs: Inputs) -> tuple[Homes, UserTable]:
    table = UserTable(open_records(source, inputs), pipeline.schema, inputs)
    priced = pipeline.schema.price_column in table.matches
    return pipeline.homes_in(table.opened, source, inputs, priced=priced), table


def _scale_of(attribute: Attribute, sales: Homes, table: UserTable) -> dict[str, Any]:
    """How an attribute's grades were read, and the cells that gave none."""
    column = with_ordered(sales, [attribute]).columns[attribute.name]
    ranks = column.values[~column.missing]
    order = attribute.levels[int(ranks.min()) : int(ranks.max()) + 1] if attribute.levels and len(ranks) else ()
    field = next((field for field in table.schema.fields if field.header == attribute.name), None)
    scheme = field.scheme if field and field.scheme else scheme_of(attribute.levels) if order else None
    return {
        "scale": scheme.name if scheme else None,
        "order": " < ".join(order) or None,
        "unrated": int(column.missing.sum()),
        "unrated_cells": table.unread(attribute.name, sales.with_columns({attribute.name: column})),
    }


def _estimates(
    model: PriceModel, comparisons: list[PartiallyLinearModel], groups: Mapping[str, Segments]
) -> tuple[dict[str, pl.DataFrame], list[Retrofit | None]]:
    also_green = [name for each in comparisons for name in (each.attribute.name, *each.kept_out)]
    tier_of_sales = tiers_without_green(model, model.sales, also_green)
    sales = with_ordered(model.sales, [each.attribute for each in comparisons])
    parts: dict[str, list[pl.DataFrame]] = defaultdict(list)
    retrofits = []
    parts["premiums"].append(tables.premiums(comparisons))
    p_values = tables.adjusted_p_values(comparisons)
    for each, p_value in zip(track(comparisons, "Estimating premiums"), p_values, strict=True):
        retrofit = Retrofit.from_comparison(each, p_value)
        retrofits.append(retrofit)
        if each.can_be_fitted:
            resales = from_resales(sales, each.attribute.steps(sales)) if each.attribute.levels else Resales(0)
            parts["methods"].append(tables.methods(each, resales))
        if retrofit is None or each.premium is None:
            continue
        parts["specifications"].append(tables.specifications(each.attribute.name, each.premium))
        parts["tiers"].append(tables.tiers(each, tier_of_sales))
        for column, segments in groups.items():
            parts["groups"].append(tables.by_group(each, column, segments))
        if retrofit.levels:
            parts["levels"].append(tables.levels(each, retrofit))
            parts["steps"].append(tables.steps(each, retrofit))
    return {stem: pl.concat(frames) for stem, frames in parts.items()}, retrofits


def green_premiums(
    sales: Table,
    attribute: OneOrMore = (),
    homes: "Table | None" = None,
    to: str | float | None = None,
    *,
    start: str | float | None = None,
    control: OneOrMore = (),
    by: OneOrMore = (),
    cost: str | None = None,
    loan: str | None = None,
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
        A home that is better than `to` gets the discount of falling to it.
    control
        Columns to control for even if they seem to restate an attribute.
    by
        Columns whose groups each get a premium, with a test of their difference. The date or "year" gives years.
    cost, loan
        The homes' columns of the cost of the work, for the net gain, and of the loan, for the LTV before and after.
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
    if given.scale and not given.certificate:
        given = replace(given, certificate=tuple(_several(attribute)[:1]))
    money_columns = {role: name for role, name in {"costs": cost, "loans": loan}.items() if name}
    pipeline, offered, sales_table = _read_sales(sales, given, list(money_columns.values()))
    attributes = choose_attributes(offered, _columns(attribute, pipeline, offered))
    controls = _columns(control, pipeline, offered)
    listings, listings_table = (offered, sales_table) if homes is None else _read_listings(pipeline, homes, given)

    # Mistakes are named before the long work starts.
    for level in {to, start} - {None}:
        read_target(attributes[0], str(level))
    for name in money_columns.values():
        listings_table.amounts(name, listings)
    for name in _several(by):
        groups_by(name, offered, sales_table)

    model = PriceModel.fit(offered, seed=seed)
    screened_out = len(offered) - len(model.sales)
    if screened_out:
        log.info("Left out %s duplicated or faulty sales.", f"{screened_out:,}")
    groups = dict(groups_by(name, model.sales, sales_table) for name in _several(by))
    found, retrofits = _estimates(model, compare(model.sales, attributes, controls, seed), groups)
    scales = [_scale_of(each, model.sales, sales_table) for each in attributes]
    texts = dict.fromkeys(("scale", "order", "unrated_cells"), pl.String)
    found["premiums"] = found["premiums"].hstack(pl.DataFrame(scales, schema_overrides=texts))

    listings = model.sales if homes is None else listings
    names = listings_table.names(listings)
    appraisal = model.appraise(listings)
    standing = screens.GreenStanding(model.sales, listings)
    screened = {
        "greenwashing": screens.greenwashing(listings, names, standing),
        "bargains": screens.bargains(listings, names, appraisal, standing),
    }
    found |= {stem: table for stem, table in screened.items() if table is not None}

    retrofit = retrofits[0]
    if retrofit:
        values = np.where(unvalued(listings), np.nan, np.exp(appraisal.log_value))
        amounts = {role: listings_table.amounts(name, listings) for role, name in money_columns.items()}
        portfolio = Portfolio.of(retrofit, listings, values, to, start, **amounts)
        found["what_if"] = portfolio.by_home(names)
        found["what_if_total"] = portfolio.total()
        found["what_if_by_label"] = portfolio.by_label()
    elif to is not None or homes is not None:
        log.warning("There is no what-if, since '%s' has too little variation to tell.", attributes[0].name)
    facts = {
        **about_data(pipeline, offered),
        "retrofit": retrofit.to_record() if retrofit else None,
        "screened_out": screened_out,
        "unrated_homes": None if homes is None else listings_table.unread(attributes[0].name, listings),
    }
    return GreenStudy(found, facts)
