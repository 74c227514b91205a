"""The calls that write a model's report and a report on homes."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, names_of
from hedona.core.progress import track
from hedona.report.formatting import Money
from hedona.report.home import home_chapter, summary_chapter
from hedona.report.model import model_chapter
from hedona.report.page import write_page
from hedona.report.studies import study_chapters
from hedona.report.valuation import Valuation, value_in_full
from hedona.studies.green.what_if import Retrofit
from hedona.valuation.valuer import AsOf, Valuer

logger = logging.getLogger(__name__)

PAGES = 10
MAX_PAGES = 500
MAX_COMPARABLES = 8
Location = str | os.PathLike[str]


def money_of(valuer: Valuer) -> Money:
    return Money.of(valuer.model.sales.prices, valuer.pipeline.schema.price_unit)


def _checked(path: Location) -> Path:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise HedonaError(f"A report is an HTML file, so the name {Path(path).name} should end in .html.")
    return Path(path)


def _folders(studies: Location | Iterable[Location]) -> list[Path]:
    return [Path(folder) for folder in ([studies] if isinstance(studies, str | os.PathLike) else studies)]


def write_model_report(
    valuer: Valuer, path: Location, *, studies: Location | Iterable[Location] = (), title: str = "", notice: str = ""
) -> Path:
    """`studies` are folders that evaluate, explain or green wrote. `notice` stands at the head of each chapter."""
    target, money = _checked(path), money_of(valuer)
    found = [chapter for folder in _folders(studies) for chapter in study_chapters(folder, money.unit)]
    return write_page([model_chapter(valuer, title or "Valuation model", money), *found], target, notice)


def _retrofit(valuer: Valuer, folders: list[Path]) -> Retrofit | None:
    """From a green study if one is given, and otherwise from the model's own sales."""
    sales = valuer.model.sales
    for folder in folders:
        if (found := Retrofit.load(folder)) and found.levels and found.attribute in sales.columns:
            return found
    return Retrofit.estimate(sales)


def _chosen(batches: Iterable[tuple[Homes, str | None]], ids: Collection[str]) -> Iterator[tuple[Homes, str | None]]:
    absent = set(ids)
    for batch, header in batches:
        homes = batch.take(np.array([name in ids for name in names_of(batch)], bool)) if ids else batch
        absent -= set(names_of(homes))
        if len(homes):
            yield homes, header
    for name in sorted(absent):
        raise HedonaError(f"No home has the id '{name}'. In a table without ids, name a home by its row, from 1.")


def write_home_report(
    valuer: Valuer,
    homes: Any,
    path: Location,
    *,
    ids: Collection[str] = (),
    pages: int | None = None,
    as_of: AsOf = None,
    level: float = 0.9,
    comparables: int = 5,
    studies: Location | Iterable[Location] = (),
    title: str = "",
    notice: str = "",
    **inputs: Any,
) -> Path:
    """Report the homes with these `ids`, or else the first `pages`. Several homes get a summary of them all first."""
    target, money, folders = _checked(path), money_of(valuer), _folders(studies)
    wanted = {ids} if isinstance(ids, str) else set(map(str, ids))
    pages = (MAX_PAGES if wanted else PAGES) if pages is None else pages
    if not 1 <= max(pages, len(wanted)) <= MAX_PAGES:
        raise HedonaError(f"A report holds 1 to {MAX_PAGES} homes in full. For more, use `hedona value`.")
    if not 0 <= comparables <= MAX_COMPARABLES:
        raise HedonaError(f"The adjustment grid has room for {MAX_COMPARABLES} comparables, not {comparables}.")
    found = [chapter for folder in folders for chapter in study_chapters(folder, money.unit)]
    frames, valuations = [], list[Valuation]()
    for batch, header in _chosen(valuer.batches(homes, as_of=as_of, **inputs), wanted):
        frames.append(
            valuer.tabulate(batch, None, level).with_columns(home=pl.Series(names_of(batch).tolist(), dtype=pl.String))
        )
        if room := pages - len(valuations):
            valuations += value_in_full(valuer, batch.take(slice(room)), header, level, comparables)
    if not frames:
        raise HedonaError("The table has no homes to report.")
    values, retrofit = pl.concat(frames), _retrofit(valuer, folders)
    if len(values) > pages:
        logger.info("The first %s of %s homes are reported in full. See --pages and --home.", pages, f"{len(values):,}")
    chapters = [summary_chapter(values, len(valuations), money)] if len(values) > 1 else []
    chapters += [home_chapter(valuer, each, level, retrofit, money) for each in track(valuations, "Reporting")]
    if title:
        chapters[0] = replace(chapters[0], title=title)
    return write_page([*chapters, *found], target, notice)
