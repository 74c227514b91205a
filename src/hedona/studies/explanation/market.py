"""The tables of `hedona explain`."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import DATE, Column, Homes, Kind, names_of
from hedona.core.options import Inputs
from hedona.core.options.keywords import Table, ValueOptions
from hedona.core.progress import track
from hedona.core.spelling import spell
from hedona.extractors.pipeline import InputPipeline
from hedona.learners import LEARNERS
from hedona.studies.about_data import about_data
from hedona.studies.explanation import shares
from hedona.studies.explanation.omissions import photo_effects, phrase_effects
from hedona.studies.phases import PHASES, market_phases
from hedona.studies.result import StudyResult, csv_files
from hedona.studies.tiers import TIERS, tiers_without_green
from hedona.valuation.point_model import PointModel
from hedona.valuation.price_model import PriceModel
from hedona.valuation.refit import lacks_picture_files
from hedona.valuation.results import dates_of, money, unvalued
from hedona.valuation.shapley.drivers import Drivers, explain_homes, with_history
from hedona.valuation.valuer import AsOf, Valuer

log = logging.getLogger(__name__)

MIN_IN_A_MARKET = 30
HOMES_IN_DETAIL = 200
HOMES_A_SEED = 150
DEFAULT_SEEDS = 3


class Explanation(StudyResult):
    """Shapley values of some homes (`drivers`), and their shares across the market (`shares`)."""

    KIND = "explanation"
    FILES = csv_files(
        *("shares", "modalities", "explained", "drivers"),
        *("shares_by_tier", "shares_by_phase", "stability", "phrases", "photos"),
    )


def _detail(columns: list[Column]) -> list[str | None]:
    """What each home has in a source, where that is short enough to show."""
    column = columns[0]
    if len(columns) > 1 or column.kind not in (Kind.NUMBER, Kind.CATEGORY, Kind.DATE):
        return [None] * len(column.values)
    if column.kind is Kind.DATE:
        return dates_of(column.values).cast(pl.String).to_list()
    if column.kind is Kind.CATEGORY:
        return list(column.values)
    return [_number_detail(number, column.levels) for number in column.values]


def _number_detail(number: float, levels: Sequence[str]) -> str | None:
    if np.isnan(number):
        return None
    return levels[int(number)] if levels else f"{number:.7g}"


def _long_table(drivers: Drivers, homes: Homes, columns: list[list[Column]]) -> pl.DataFrame:
    """A row for each home and source, each home's largest driver first."""
    rows = np.repeat(np.arange(len(homes)), len(drivers.sources))
    sources = drivers.ranked.ravel()
    texts = {
        "home": names_of(homes)[rows],
        "source": np.array(drivers.sources, object)[sources],
        "modality": np.array(drivers.modalities, object)[sources],
        "detail": np.array([_detail(each) for each in columns], object)[sources, rows],
    }
    figures = {"log": drivers.log.round(7), "pct": drivers.percent.round(2), "amount": money(drivers.money)}
    return pl.DataFrame(
        [pl.Series(name, values.tolist(), pl.String) for name, values in texts.items()]
        + [pl.Series(name, values[rows, sources]) for name, values in figures.items()]
    )


def _refit(model: PointModel, seeds: int) -> list[PointModel]:
    fitted = model.fitted
    if seeds > 1 and lacks_picture_files(model, fitted.settings):
        raise HedonaError(
            f"A saved network keeps none of its sales' pictures, so it cannot be refitted. Use {spell('seeds', 1)}."
        )
    return [
        PriceModel.fit(model.sales, fitted.name, seed=seed, settings=fitted.settings, screen=False, ranges=False)
        for seed in track([(fitted.seed + step) % 2**31 for step in range(1, seeds)], "Refitting with other seeds")
    ]


def _is_network(model: PointModel) -> bool:
    return LEARNERS[model.fitted.name].startswith("networks.")


def explain_market(
    model: PointModel,
    homes: Homes,
    *,
    pipeline: InputPipeline | None = None,
    inputs: Inputs | None = None,
    seeds: int = 1,
    refits: Sequence[PointModel] | None = None,
    sources: Mapping[str, str] | None = None,
    modalities: Mapping[str, str] | None = None,
    evaluations: int | None = None,
    details: int = HOMES_IN_DETAIL,
    blind: bool = True,
    source: Any = None,
) -> Explanation:
    """Explain homes that have been read.

    `sources` moves columns to other sources, and `modalities` moves sources to other modalities.
    The first `details` homes also get their phrases and photos weighed. `source` is what the homes were read from.
    """

    def drivers_of(fit: PointModel, some: Homes, *, delivered: bool = True) -> Drivers:
        found = explain_homes(fit, some, evaluations, sources, delivered=delivered)
        pairs = zip(found.sources, found.modalities, strict=True)
        return replace(found, modalities=[(modalities or {}).get(source, usual) for source, usual in pairs])

    refits = _refit(model, seeds) if refits is None else refits
    drivers = drivers_of(model, homes)
    columns = [[homes.columns[name] for name in names] for names in model.sales.by_source(sources).values()]
    if isinstance(model, PriceModel) and not blind:
        from_history = model.appraise(homes).from_history
        if from_history.any():
            drivers = with_history(drivers, from_history)
            # No column holds the earlier sales.
            columns.append([homes.columns[DATE].holding(np.full(len(homes), np.nan))])
    directions = dict(zip(drivers.sources, map(shares.direction, columns, drivers.log.T), strict=True))
    tiers = tiers_without_green(model, homes) if len(homes) >= MIN_IN_A_MARKET else np.full(len(homes), None)
    phases = market_phases(model.index, homes)
    detailed = homes.take(slice(0, details))
    tables: dict[str, pl.DataFrame | None] = {
        "shares": shares.source_shares(drivers).with_columns(
            direction=pl.col("source").replace_strict(directions, return_dtype=pl.String)
        ),
        "modalities": shares.modality_shares(drivers),
        "explained": pl.DataFrame(
            {"home": names_of(homes).tolist(), "typical_value": money(drivers.typical), "value": money(drivers.value)}
            | {"tier": tiers.tolist(), "phase": phases.tolist()},
            schema_overrides=dict.fromkeys(("home", "tier", "phase"), pl.String),
        ),
        "drivers": _long_table(drivers, homes, columns),
        "shares_by_tier": shares.shares_by(drivers, "tier", tiers, TIERS) if any(tiers) else None,
        "shares_by_phase": shares.shares_by(drivers, "phase", phases, PHASES) if any(phases) else None,
        "phrases": phrase_effects(model, detailed, pipeline, inputs or Inputs()),
        "photos": photo_effects(model, detailed, pipeline),
    }
    if len(homes) > details and (tables["phrases"] is not None or tables["photos"] is not None):
        log.info(
            "Phrases and photos were weighed for the first %s homes. Raise %s for more.", details, spell("details")
        )
    if refits:
        sample = homes.take(np.random.default_rng(0).permutation(len(homes))[:HOMES_A_SEED])
        tables["stability"] = shares.stability([drivers_of(fit, sample, delivered=False) for fit in (model, *refits)])
    present = {name: table for name, table in tables.items() if table is not None}
    return Explanation(present, about_data(pipeline, model.sales, source) if pipeline else {})


def explain(
    valuer: Valuer,
    homes: Table,
    *,
    as_of: AsOf = None,
    seeds: int | None = None,
    evaluations: int | None = None,
    details: int = HOMES_IN_DETAIL,
    blind: bool = False,
    **inputs: Unpack[ValueOptions],
) -> Explanation:
    """Explain the values that `valuer.value(homes)` gives, by Shapley values against a typical home.

    Parameters
    ----------
    valuer
        A fitted or loaded model.
    homes
        A table of homes: a path, a Polars or pandas frame, or a list of rows.
    as_of
        A date to value every home at.
    seeds
        How many fits show how stable the shares are: three by default, but one for a network or a handful of homes.
    evaluations
        How many predictions to spend on a home.
    details
        How many of the first homes get their phrases and photos weighed.
    blind
        Leave each home's own earlier prices out.
    **inputs
        Column roles and pictures, as `Valuer.value` takes them.

    Returns
    -------
    Explanation
        Polars frames in `tables`, such as "shares" and "drivers", with `save` and `load`.

    Examples
    --------
    >>> from hedona.demo.town import generate_town
    >>> sales = generate_town(205).sales.drop("description")
    >>> valuer = Valuer(model="hedonic").fit(sales[:200])
    >>> found = explain(valuer, sales[200:], evaluations=32)
    >>> "area_m2" in found.tables["shares"]["source"].head(3)
    True
    """
    read = valuer.read(homes, as_of=as_of, **inputs)
    unreadable = unvalued(read)
    if unreadable.all():
        raise HedonaError("No row has anything readable, so there is no value to explain.")
    if unreadable.any():
        log.warning("Left out %s rows with nothing readable.", f"{unreadable.sum():,}")
    if seeds is None:
        seeds = 1 if _is_network(valuer.model) or len(read) < MIN_IN_A_MARKET else DEFAULT_SEEDS
    return explain_market(
        valuer.model,
        read.take(~unreadable),
        pipeline=valuer.pipeline,
        inputs=Inputs.of(**inputs),
        seeds=seeds,
        evaluations=evaluations,
        details=details,
        blind=blind,
        source=homes,
    )
