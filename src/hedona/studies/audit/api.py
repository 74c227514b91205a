"""`audit`: from a user's table and loose keywords to an `Audit`."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.core.options.keywords import FitOptions, PathLike, Table
from hedona.core.spelling import spell
from hedona.extractors.pipeline import file_names
from hedona.metrics.ratio_study import MIN_SALES
from hedona.records.joins import JoinSpec
from hedona.studies.about_data import about_data
from hedona.studies.audit.chasing import just_before
from hedona.studies.audit.checks import UNKNOWN, Check
from hedona.studies.audit.monitoring import Baseline
from hedona.studies.audit.reading import EstimateColumns, Records
from hedona.studies.audit.result import Audit
from hedona.studies.audit.review import model_estimates, review_list
from hedona.studies.audit.sample import Roll, Sample, brought_to
from hedona.studies.audit.selection import DEFAULT_YEARS, LEARNED_FROM, Selection, select_sales
from hedona.studies.audit.study import AuditPlan, audit_tables, checks_table
from hedona.studies.market_kind import check_market, market_kind
from hedona.valuation.engine import Engine
from hedona.valuation.terms import AsOf, Terms
from hedona.valuation.valuer import Valuer, engine_of, load

CHECKS_ON_SALES = ("sales_chasing", "level", "uniformity", "vertical_equity", "horizontal_equity", "disparity")


def _roll(records: Records, selection: Selection, day: float | None) -> Roll | None:
    table = records.roll()
    if table is None:
        return None
    days = records.homes.days
    had_price = selection.in_period
    just_sold = np.flatnonzero(selection.counts)
    if day is not None and days is not None:
        had_price = had_price & (days < day)
        just_sold = just_sold[just_before(days[just_sold], day)]
    estimates = records.columns.read(table.opened.table)
    given = estimates.is_given
    homes = records.homes_at(day, table.opened.filter(given), table.source)
    return Roll(homes, estimates.values[given], table.has_any(just_sold)[given], ~table.has_any(had_price)[given])


def _sample(records: Records, selection: Selection, engine: Engine | None, terms: Terms, by: Iterable[str]) -> Sample:
    """The sales that count, at the prices that were paid."""
    counts = selection.counts
    sales = records.homes.take(counts)
    if records.columns.value is not None:
        estimates = records.columns.read(records.opened.table).take(counts)
    else:
        assert engine is not None
        homes = (
            sales if terms.day is None else records.homes_at(terms.day, records.opened.filter(counts), records.source)
        )
        estimates = model_estimates(engine, homes, terms)
    assert sales.prices is not None
    return Sample(sales, estimates, sales.prices, {name: records.column(name).take(counts) for name in by})


def _too_few_sales(selection: Selection, valued: int, day: float | None, years: float) -> HedonaError:
    if (selection.left_out["reason"] == LEARNED_FROM).any():
        return HedonaError("The model learned from these sales. Audit it on later ones, or test it with evaluate.")
    period = "" if day is None else f" within {years:g} years of {spell('as_of')}"
    return HedonaError(
        f"An audit needs at least {MIN_SALES} market sales with a value{period}, and there are {valued}."
    )


def _at_values_date(sample: Sample, day: float | None) -> tuple[Sample, str]:
    """The sample with its prices brought to the day, and a sentence on what was done."""
    if sample.sales.days is None:
        return sample, "The sales have no dates, so prices are as they were paid."
    if day is None:
        return sample, "Prices are as they were paid, since no one date was given for the values."
    adjusted = brought_to(day, sample)
    if adjusted is None:
        return sample, "The sales are too few or too close in time for an index, so prices are as they were paid."
    return adjusted, f"Prices are brought to {np.datetime64(int(day), 'D')} by the local index."


def audit(
    table: Table,
    output: PathLike | None = None,
    *,
    estimate: str | None = None,
    model: Valuer | PathLike | None = None,
    as_of: AsOf = None,
    by: str | Iterable[str] = (),
    market: str | None = None,
    years: float = DEFAULT_YEARS,
    low: str | None = None,
    high: str | None = None,
    confidence: str | None = None,
    level: float = 0.9,
    screen: bool = True,
    seed: int = 0,
    **inputs: Unpack[FitOptions],
) -> Audit:
    """Judge values against sales, with no fit: an office's assessments, a vendor's AVM, or a saved model.

    Parameters
    ----------
    table
        Sales, or a roll with the prices of the homes that sold: a path, a Polars or pandas frame, or a list of rows.
    output
        A folder to save the tables in.
    estimate
        The column of the values, in the table or in a file that `join` names.
    model
        A model or its folder. Alone it is what is judged. With `estimate`, it lists the estimates to review.
    as_of, years
        The date that the values are for, to which prices are brought, and how far from it a sale may be.
    by
        Columns to break the results down by, and to test for disparity.
    market
        "uniform", "mixed" or "rural", which sets the accepted COD. Unless given, it is judged from the homes.
    low, high, confidence, level
        The columns of an AVM's range and confidence, and the share of prices that ranges should hold.
    screen
        Whether to leave out duplicates and prices that are not the market's.
    seed
        The same seed gives the same intervals.
    **inputs
        Column roles, joins and a condition, as `Valuer.fit` takes them.

    Returns
    -------
    Audit
        Polars frames such as `summary` and `checks`, a `verdict` in words, and `save` and `load`.

    Examples
    --------
    >>> import hedona
    >>> sales = [{"price": price, "assessed": 0.7 * price} for price in range(200_000, 400_000, 5000)]
    >>> found = hedona.audit(sales, estimate="assessed")
    >>> found.summary.select("stratum", "n", "median_ratio").row(0)
    ('all', 40, 0.7)
    >>> found.verdict
    'The values fail 1 of 3 checks: level.'
    """
    if estimate is None and model is None:
        raise HedonaError(f"Say which values to judge, with {spell('estimate', 'COL')} or {spell('model', 'MODEL')}.")
    check_market(market)
    # At a fixed date, a sale that is being judged could be its own home's earlier sale.
    terms = Terms(as_of=as_of, level=level, blind=as_of is not None or estimate is not None)
    given = Inputs.of(**inputs)
    columns = EstimateColumns(estimate, low, high, confidence)
    if output is not None:
        Audit.check_folder(output, table, *(JoinSpec.parse(text).path for text in given.join))
    engine = None if model is None else engine_of(model if isinstance(model, Valuer) else load(model))
    judged_model = engine.model if engine is not None and estimate is None else None

    records = Records.read(table, given, columns, engine)
    learned_from = None if judged_model is None else judged_model.sales
    selection = select_sales(records.homes, terms.day, years, screen, seed, learned_from)
    offered = _sample(records, selection, engine, terms, [by] if isinstance(by, str) else by)
    valued = int(offered.estimates.is_given.sum())
    roll = _roll(records, selection, terms.day)
    facts: dict[str, Any] = {
        "values": records.columns.value or "the model",
        "day": terms.day,
        "level": level,
        **about_data(replace(records.pipeline, files=file_names(table)), records.homes),
        "sales": valued,
        "unvalued": len(offered) - valued,
        "outside_period": int((~selection.in_period).sum()),
    }

    if valued >= MIN_SALES:
        offered, facts["prices"] = _at_values_date(offered, terms.day)
        known_homes = [
            records.homes,
            None if roll is None else roll.homes,
            None if engine is None else engine.model.sales,
        ]
        kind = market or market_kind(offered.sales, (homes for homes in known_homes if homes is not None))
        plan = AuditPlan(terms.day, kind, level, seed)
        baseline = None if judged_model is None else Baseline.of_model(judged_model)
        tables, facts["judged"] = audit_tables(offered, roll, baseline, plan)
    elif engine is not None and roll is not None:
        tables = {
            "checks": checks_table([Check(name, UNKNOWN, "There are too few sales.") for name in CHECKS_ON_SALES])
        }
    else:
        raise _too_few_sales(selection, valued, terms.day, years)
    if len(selection.left_out):
        tables["left_out"] = selection.left_out
    if engine is not None and roll is not None:
        tables["review"] = review_list(engine, roll, terms)
        facts["roll"] = len(roll.homes)

    found = Audit(tables, facts)
    if output is not None:
        found.save(output)
    return found
