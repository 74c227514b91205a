"""Fitting today's learner on a model's own sales, and on any new ones."""

import logging
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from hedona.core.arrays import Bools
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, Kind, Tag
from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline, file_names, open_records
from hedona.learners import learner_class
from hedona.tables.parsing.categories import infer_levels, level_key
from hedona.tables.parsing.cells import count_texts
from hedona.tables.roles.matching import match_columns
from hedona.tables.roles.overrides import as_presented
from hedona.tables.schema import Role, Schema
from hedona.tables.written import SavedCells
from hedona.valuation.engine import Engine
from hedona.valuation.point_model import PointModel
from hedona.valuation.price_model import PriceModel
from hedona.valuation.results import days_or_nan, number_column, text_column

logger = logging.getLogger(__name__)


def refit(
    engine: Engine, new_sales: Any, inputs: Inputs, *, screen: bool | None = None, keep: Collection[str] = ()
) -> Engine:
    """A new fit with the model's roles, seed, settings and screening choices. `keep` adds to the sales it kept."""
    fitted = engine.model.fitted
    settings = _current_settings(fitted.name, fitted.settings)
    if lacks_picture_files(engine.model, settings):
        raise HedonaError(
            f"'{fitted.name}' learns from the picture files themselves, and a saved model does not hold them. "
            "Fit a new model on all the sales, with their pictures."
        )
    pipeline = replace(engine.pipeline, schema=as_presented(engine.pipeline.schema, inputs))

    sales = fitted.sales.followed_by(fitted.excluded)
    sales = sales.take(np.argsort(sales.rows, kind="stable"))
    if new_sales is not None:
        rows_before = int(sales.rows.max()) + 1
        pipeline, added = _read_new_sales(pipeline, new_sales, inputs, rows_before)
        sales = _with_new_sales(sales, added, rows_before)
    elif replace(inputs, currency=None, price_per=None) != Inputs():
        raise HedonaError("Those options say how to read new sales. Name a table of new sales, or leave them out.")

    model = PriceModel.fit(
        sales,
        fitted.name,
        seed=fitted.seed,
        settings=settings,
        screen=fitted.screen if screen is None else screen,
        keep=list(dict.fromkeys([*fitted.keep, *keep])),
    )
    return Engine(pipeline.dated_by(model.sales), model)


def lacks_picture_files(model: PointModel, settings: Mapping[str, Any]) -> bool:
    """Whether another fit with these settings would need picture files, which a saved model does not keep."""
    pictures = model.sales.of_kind(Kind.PICTURES)
    if not pictures or not model.sales.lacking(pictures).all():
        return False
    return learner_class(model.fitted.name)(model.fitted.seed, settings).reads_picture_files


def _current_settings(learner: str, settings: dict[str, Any]) -> dict[str, Any]:
    """The settings that today's learner has."""
    known = learner_class(learner).defaults
    for name in sorted(settings.keys() - known.keys()):
        logger.warning("'%s' no longer has the setting '%s', so it is left out.", learner, name)
    return {name: value for name, value in settings.items() if name in known}


def _read_new_sales(
    pipeline: InputPipeline, source: Any, inputs: Inputs, rows_before: int
) -> tuple[InputPipeline, Homes]:
    """The pipeline with the levels and the cells that only the new sales have, and those sales."""
    opened = open_records(source, inputs)
    schema = _with_new_levels(pipeline.schema, opened.table, inputs)
    matches = match_columns(schema, opened.table.columns, inputs)
    written = pipeline.written.followed_by(SavedCells.of_table(opened.table, opened.rows, schema, matches), rows_before)
    files = tuple(dict.fromkeys(pipeline.files + file_names(source))) if pipeline.files else ()
    # A sale without a date stays undated, as in a first fit. Only a home to be valued takes the latest day.
    pipeline = replace(pipeline, schema=schema, latest_day=None, written=written, files=files)
    return pipeline, pipeline.homes_in(opened, source, inputs, priced=True)


def _with_new_levels(schema: Schema, table: pl.DataFrame, inputs: Inputs) -> Schema:
    """New levels come after the old ones, whose spellings the old sales hold."""
    headers = match_columns(schema, table.columns, inputs)
    fields = []
    for field in schema.fields:
        new_levels: list[str] = []
        if field.levels and field.role is not Role.COMPOUND and field.header in headers:
            levels = infer_levels(count_texts(table[headers[field.header]]))
            new_levels = [level for level in levels if level_key(level) not in field.spellings]
        fields.append(replace(field, levels=(*field.levels, *new_levels)))
    return replace(schema, fields=tuple(fields))


def _with_new_sales(old: Homes, new: Homes, rows_before: int) -> Homes:
    """The old sales, then the new ones that repeat none of them. The new table's rows are numbered on from the old."""
    repeats = _repeats(old, new)
    if repeats.any():
        logger.info("%s of the new sales are in the model already, and count once.", f"{repeats.sum():,}")
    added = replace(new, rows=new.rows + rows_before).take(~repeats)
    if len(added):
        logger.info("Adding %s sales. Row 1 of their table is the model's row %s.", f"{len(added):,}", rows_before + 1)
    if old.ids is None:
        added = replace(added, ids=None)  # the old sales go by their row numbers, so all do
    return old.followed_by(added)


def _repeats(old: Homes, new: Homes) -> Bools:
    """The new sales that are old ones again."""
    by_id = old.ids is not None and new.ids is not None
    old_keys = _sale_keys(old, by_id)
    new_keys = _sale_keys(new, by_id)
    found = new_keys.with_row_index("row").join(old_keys, on=old_keys.columns, how="semi", nulls_equal=True)
    return np.isin(np.arange(len(new)), found["row"].to_numpy())


def _sale_keys(sales: Homes, by_id: bool) -> pl.DataFrame:
    """What tells sales apart: the price, date and floor area, with the id or else all that the table says of the home.

    Like units can agree in all of that, so sales with one key are numbered, and an old one answers for one new one.
    """
    assert sales.prices is not None
    ids = sales.ids if by_id and sales.ids is not None else np.full(len(sales), None)
    has_id = np.not_equal(ids, np.array(None))
    keys = [text_column(ids), number_column(sales.prices), number_column(days_or_nan(sales))]
    for _, column in sorted(sales.of_modality("attributes", "location").items()):
        unused = has_id & (Tag.AREA not in column.tags)
        if column.kind is Kind.CATEGORY:
            keys.append(text_column(np.where(unused, np.array(None), column.values)))
        elif column.kind is Kind.NUMBER:
            keys.append(number_column(column.values, unused))
        elif column.kind is Kind.POSITION:
            keys += [number_column(angles, unused) for angles in column.values.T]
    frame = pl.DataFrame({f"key_{place}": key for place, key in enumerate(keys)})
    return frame.with_columns(occurrence=pl.int_range(pl.len()).over(frame.columns))
