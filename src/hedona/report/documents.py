"""The calls that write a model's report and a report on homes."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl

from hedona.core.errors import HedonaError
from hedona.core.homes import names_of
from hedona.core.options import Inputs
from hedona.core.options.keywords import Ids, PathLike, Table, ValueOptions, id_texts
from hedona.core.progress import track
from hedona.core.spelling import spell
from hedona.files.atomic import check_writable
from hedona.report.home import home_chapter
from hedona.report.language import Language
from hedona.report.model import model_chapter
from hedona.report.page import write_page
from hedona.report.review import TO_CHECK
from hedona.report.studies import study_chapter, study_chapters
from hedona.report.summary import summary_chapter
from hedona.studies.green.what_if import Retrofit
from hedona.studies.portfolio.study import Book, Falls, shares_of
from hedona.tables.roles.overrides import as_presented
from hedona.valuation.engine import Batch, Engine
from hedona.valuation.results import text_column
from hedona.valuation.terms import ALL_DRIVERS, AsOf, Terms
from hedona.valuation.valuations import Valuation, Valuations
from hedona.valuation.valuer import Valuer, engine_of, valuer_of

logger = logging.getLogger(__name__)

PAGES = 10
MAX_PAGES = 500
MAX_COMPARABLES = 8


def _checked(path: PathLike) -> Path:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise HedonaError(f"A report is an HTML file, so the name {Path(path).name} should end in .html.")
    check_writable(Path(path))
    return Path(path)


def _folders(studies: PathLike | Iterable[PathLike]) -> list[Path]:
    return [Path(folder) for folder in ([studies] if isinstance(studies, str | os.PathLike) else studies)]


def write_model_report(
    valuer: Valuer, path: PathLike, *, studies: PathLike | Iterable[PathLike] = (), title: str = "", notice: str = ""
) -> Path:
    """Write an HTML report on a model: its data, its accuracy out of fold, and what it is built on.

    Parameters
    ----------
    valuer
        A fitted model.
    path
        The file to write, which ends in `.html`.
    studies
        Folders that `evaluate`, `explain` or `green_premiums` wrote. Each adds a chapter.
    title
        The heading, such as the market's name.
    notice
        A line that stands at the head of each chapter.

    Returns
    -------
    Path
        The report.

    Examples
    --------
    >>> import hedona
    >>> from hedona.demo.town import generate_town
    >>> valuer = hedona.Valuer("hedonic").fit(generate_town(100, seed=1).sales.select("price", "area_m2"))
    >>> hedona.write_model_report(valuer, "model.html", title="A generated town").name
    'model.html'
    """
    target = _checked(path)
    language = Language.of(valuer)
    found = [chapter for folder in _folders(studies) for chapter in study_chapters(folder, language.money.unit)]
    return write_page([model_chapter(valuer, language, title or "Valuation model"), *found], target, notice)


def _retrofit(valuer: Valuer, folders: list[Path]) -> Retrofit | None:
    """From a green study if one is given, and otherwise from the model's own sales."""
    sales = valuer.model.sales
    for folder in folders:
        if (found := Retrofit.load(folder)) and found.levels and found.attribute in sales.columns:
            return found
    return Retrofit.estimate(sales)


def _chosen(batches: Iterable[Batch], ids: Collection[str]) -> Iterator[Batch]:
    """The homes with these ids, or all of them if there are no ids."""
    absent = set(ids)
    for batch in batches:
        chosen = batch.take(np.array([name in ids for name in names_of(batch.homes)], bool)) if ids else batch
        absent -= set(names_of(chosen.homes))
        if len(chosen.homes):
            yield chosen
    if absent:
        raise HedonaError(
            f"No home has the id '{min(absent)}'. In a table without ids, name a home by its row, from 1."
        )


def _valued(engine: Engine, batches: Iterable[Batch], terms: Terms, pages: int) -> Iterator[Valuations]:
    """The first `pages` homes with their comparables and drivers, and the others without."""
    pages_left = pages
    for batch in batches:
        in_full = batch.take(slice(pages_left))
        others = batch.take(slice(pages_left, None))
        pages_left -= len(in_full.homes)
        if len(in_full.homes):
            yield engine.value(in_full, replace(terms, drivers=ALL_DRIVERS))
        if len(others.homes):
            yield from engine.value_in_parts(others, replace(terms, comparables=0, drivers=0))


def _as_presented(valuer: Valuer, inputs: Inputs) -> Valuer:
    """The same model, with any currency, period or labels that come with the homes."""
    schema = as_presented(valuer.pipeline.schema, inputs)
    if (schema.quotation, schema.labels) == (valuer.pipeline.schema.quotation, valuer.pipeline.schema.labels):
        return valuer
    return valuer_of(Engine(replace(valuer.pipeline, schema=schema), valuer.model))


def _names(part: Valuations, language: Language) -> pl.Series:
    """Each home's address, where the market has them, and its id or row."""
    names = text_column(names_of(part.homes))
    if part.table is None or not language.has_addresses:
        return names
    cells = map(part.table.of, part.homes.rows.tolist())
    lines = ["\n".join(filter(None, [language.address(own), language.reference(own)])) for own in cells]
    return pl.Series([own or name for own, name in zip(lines, names, strict=True)], dtype=pl.String)


def write_home_report(
    valuer: Valuer,
    homes: Table,
    path: PathLike,
    *,
    ids: Ids = (),
    pages: int | None = None,
    as_of: AsOf = None,
    level: float = 0.9,
    comparables: int = 5,
    blind: bool = False,
    loan: str | None = None,
    fall: Falls = (),
    studies: PathLike | Iterable[PathLike] = (),
    title: str = "",
    notice: str = "",
    **options: Unpack[ValueOptions],
) -> Path:
    """Write an HTML report on homes: each one's value, drivers and comparables. Several get a summary first.

    Parameters
    ----------
    valuer
        A fitted model.
    homes, as_of, level, blind, loan, **options
        As for `Valuer.value`.
    path
        The file to write, which ends in `.html`.
    ids
        Report only these homes. In a table without ids, a home is named by its row, from 1.
    pages
        How many homes to report in full: all of `ids`, or else the first 10, unless given.
    fall
        A fall in prices, such as 0.2 for 20%, or several. This or `loan` adds a chapter on the book as a whole.
    comparables
        How many comparables a home gets, up to 8.
    studies, title, notice
        As for `write_model_report`.

    Returns
    -------
    Path
        The report.

    Examples
    --------
    >>> import hedona
    >>> from hedona.demo.town import generate_town
    >>> town = generate_town(101, seed=1).sales.select("price", "area_m2")
    >>> valuer = hedona.Valuer("hedonic").fit(town[:100])
    >>> hedona.write_home_report(valuer, town[100:], "home.html", title="12 Mill Lane").name
    'home.html'
    """
    terms = Terms(as_of=as_of, level=level, comparables=comparables, blind=blind, loan=loan)
    inputs = Inputs.of(**options)
    return report_homes(
        valuer, homes, path, inputs, terms, ids=ids, pages=pages, fall=fall, studies=studies, title=title, notice=notice
    )


def report_homes(
    valuer: Valuer,
    homes: Table,
    path: PathLike,
    inputs: Inputs,
    terms: Terms,
    *,
    ids: Ids,
    pages: int | None,
    fall: Falls = (),
    studies: PathLike | Iterable[PathLike],
    title: str,
    notice: str = "",
) -> Path:
    """`write_home_report`, for inputs and terms that have been gathered."""
    target = _checked(path)
    valuer = _as_presented(valuer, inputs)
    language = Language.of(valuer)
    folders = _folders(studies)
    wanted = set(id_texts(ids))
    falls = shares_of(fall)
    if pages is None:
        pages = MAX_PAGES if wanted else PAGES
    if pages < 1 or max(pages, len(wanted)) > MAX_PAGES:
        raise HedonaError(f"A report holds 1 to {MAX_PAGES} homes in full. For more, use `hedona value`.")
    if terms.comparables > MAX_COMPARABLES:
        raise HedonaError(f"The adjustment grid has room for {MAX_COMPARABLES} comparables, not {terms.comparables}.")
    found = [chapter for folder in folders for chapter in study_chapters(folder, language.money.unit)]

    engine = engine_of(valuer)
    book = Book(engine, terms, homes)
    frames = []
    in_full: list[Valuation] = []
    for part in _valued(engine, _chosen(engine.batches(homes, inputs, terms), wanted), terms, pages):
        is_new = book.add(part)
        frames.append(pl.DataFrame({"home": _names(part, language), **part.figures}).filter(is_new))
        if part.drivers is not None:
            in_full += compress(part.by_home(), is_new)
    if not frames:
        raise HedonaError("The table has no homes to report.")
    values = pl.concat(frames)
    if len(values) > pages:
        logger.info(
            "The first %s of %s homes are reported in full. Change that with %s.",
            pages,
            f"{len(values):,}",
            spell("pages"),
        )

    retrofit = _retrofit(valuer, folders)
    is_book = terms.loan is not None or bool(falls)
    portfolio = book.portfolio(falls) if is_book or values["value"].count() > 1 else None
    chapters = [summary_chapter(values, len(in_full), language, portfolio)] if len(values) > 1 else []
    if portfolio is not None and is_book:
        book_chapter = study_chapter(portfolio, language.money.unit)
        # The summary lists the homes to check, with their addresses.
        sections = [each for each in book_chapter.sections if not chapters or each.title != TO_CHECK]
        chapters.append(replace(book_chapter, sections=sections))
    chapters += [home_chapter(valuer, language, each, terms, retrofit) for each in track(in_full, "Reporting")]
    if title:
        chapters[0] = replace(chapters[0], title=title)
    return write_page([*chapters, *found], target, notice)


class HomeReporter:
    """Writes one home's report after another, as the service does. What they share is worked out once."""

    def __init__(self, valuer: Valuer) -> None:
        self._valuer = valuer
        self._language = Language.of(valuer)

    @cached_property
    def _retrofit(self) -> Retrofit | None:
        return _retrofit(self._valuer, [])

    def write(self, valuations: Valuations, path: Path, title: str) -> Path:
        """`valuations` is of one home, with its drivers and comparables."""
        [valuation] = valuations.by_home()
        chapter = home_chapter(self._valuer, self._language, valuation, valuations.terms, self._retrofit)
        return write_page([replace(chapter, title=title or chapter.title)], path)
