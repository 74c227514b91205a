"""Adding the columns of another file to a table. A join never adds a row."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from hedona.core.arrays import Bools, Floats
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.core.spelling import spell
from hedona.records.join_keys import JoinKey, find_key, named_key
from hedona.records.vocabulary import header_says
from hedona.tables.parsing.dates import day_from_parts, read_dates
from hedona.tables.parsing.numbers import read_numbers
from hedona.tables.roles.column_profile import ColumnProfile
from hedona.tables.roles.headers import header_key, hints, is_floor_area, meaning_of
from hedona.tables.roles.inference import coordinate_headers
from hedona.tables.roles.matching import find_column
from hedona.tables.roles.overrides import read_overrides
from hedona.tables.roles.single_roles import best_header
from hedona.tables.schema import Role

logger = logging.getLogger(__name__)

# The join's own columns.
_KEY = "@key"
_DAY = "@day"
_ROW = "@row"
_FOUND = "@found"

MIN_KEYS_PER_ROW = 0.5  # a parcel may have a second building, but a postcode has many


@dataclass(frozen=True)
class JoinSpec:
    """What the user asked for: a file, and the names of the key's columns if any were given."""

    path: Path
    on: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str | Path) -> Self:
        """From "FILE" or "FILE,on=COL". A key of several columns repeats ",on=COL"."""
        path, *names = str(text).split(",on=")
        return cls(Path(path), tuple(names))


def joined_paths(inputs: Inputs) -> list[Path]:
    """The files that are joined, which no output may replace."""
    return [JoinSpec.parse(text).path for text in inputs.join]


@dataclass(frozen=True)
class Join:
    """A file that is ready to be looked up, with a row for each key, or for each key and day if it has `dates`.

    A file `describes_homes` if the table says next to nothing of them, so that a sale without a match is of no use.
    """

    name: str
    key: JoinKey
    lookup: pl.DataFrame
    dates: str | None
    describes_homes: bool
    inputs: Inputs

    @classmethod
    def plan(cls, table: pl.DataFrame, file: pl.DataFrame, spec: JoinSpec, inputs: Inputs) -> Self | None:
        """How to join `file` to tables like this one. None if the table has all its columns already."""
        name = spec.path.name
        own_headers = {header_key(header) for header in table.columns}
        new_headers = [header for header in file.columns if header_key(header) not in own_headers]
        if not new_headers or table.is_empty():
            logger.info("%s is not joined: it has nothing to add to the table.", name)
            return None
        key = named_key(table, file, spec.on, name) if spec.on else find_key(table, file)
        advice = f"Name the key with {spell('join', f'{spec.path},on=COL')}."
        if key is None:
            raise HedonaError(f"No id, address or postcode of the table matches one in {name}. {advice}")

        keys = key.in_file(file).alias(_KEY)
        dates = _date_header(file, has_repeats=bool(keys.drop_nulls().is_duplicated().any()))
        spent = {other for _, other in key.pairs} | {dates}
        added = [header for header in new_headers if header not in spent]
        names_homes = keys.n_unique() >= MIN_KEYS_PER_ROW * keys.count()
        if not spec.on and dates is None and _describe_homes(added) and not names_homes:
            raise HedonaError(f"{name} describes homes, but {key.label} does not tell them apart. {advice}")

        lookup = file.select(added).with_columns(keys) if added else keys.to_frame()
        if dates is not None:
            lookup = lookup.with_columns(pl.Series(_DAY, _days(file[dates], None), nan_to_null=True))
        lookup = _one_row_each(lookup, [_KEY] if dates is None else [_KEY, _DAY], name)
        describes_homes = dates is None and _describe_homes(added) and not any(map(is_floor_area, table.columns))
        return cls(name, key, lookup.with_columns(pl.lit(True).alias(_FOUND)), dates, describes_homes, inputs)

    @property
    def description(self) -> str:
        latest = "" if self.dates is None else f", the latest by '{self.dates}' up to the row's date"
        return f"{self.name} (on {self.key.label}{latest})"

    def look_up(self, table: pl.DataFrame) -> tuple[pl.DataFrame, Bools]:
        """The file's columns for each row of the table, and whether the row has a match."""
        sought = self.key.in_table(table).alias(_KEY).to_frame()
        if self.dates is None:
            found = sought.join(self.lookup, on=_KEY, how="left", maintain_order="left")
        else:
            # A home without a date is valued today, and takes the latest.
            days = np.nan_to_num(self._days_of(table), nan=np.finfo(float).max)
            sought = sought.with_columns(pl.Series(_DAY, days)).with_row_index(_ROW).sort(_DAY)
            found = sought.join_asof(self.lookup.sort(_DAY), on=_DAY, by=_KEY, check_sortedness=False).sort(_ROW)
        return found.drop(_KEY, _DAY, _ROW, _FOUND, strict=False), found[_FOUND].is_not_null().to_numpy()

    def _days_of(self, table: pl.DataFrame) -> Floats:
        overrides = read_overrides(self.inputs)
        for role in (Role.DATE, Role.YEAR):
            named = [find_column(name, table.columns) for name, given in overrides.roles.items() if given is role]
            header = named[0] if named else best_header(role, table.columns)
            if header is not None:
                return _days(table[header], overrides.date_order)
        dated = next((cells for cells in table if _is_date_of_record(cells)), None)
        return np.full(len(table), np.nan) if dated is None else _days(dated, overrides.date_order)


def _days(cells: pl.Series, order: str | None) -> Floats:
    """Whole days since 1970. A year alone stands for its first day."""
    if ColumnProfile(cells).is_spelt_date or not hints(cells.name, "year"):
        return np.floor(read_dates(cells, order))
    years, places = np.unique(read_numbers(cells), return_inverse=True)
    days = np.array([day_from_parts(year, 1, 1) for year in years], float)[places]
    return np.where(np.isfinite(days), days, np.nan)


def _is_date_of_record(cells: pl.Series) -> bool:
    return not header_says(cells.name, "other date") and ColumnProfile(cells).is_spelt_date


def _date_header(file: pl.DataFrame, has_repeats: bool) -> str | None:
    """The column that says from when each row holds, as a certificate's date or a roll's year does."""
    dates = [cells.name for cells in file if _is_date_of_record(cells)]
    named = [header for header in dates if header_says(header, "date of issue")]
    if not has_repeats:
        # With one row a home, a date may only say when the file was drawn up.
        return next(iter(named), None)
    years = [header for header in file.columns if header_says(header, "year of roll")]
    return next(iter([*named, *dates, *years]), None)


def _describe_homes(headers: list[str]) -> bool:
    concepts = {meaning_of(header).concept for header in headers}
    return any(map(is_floor_area, headers)) or not concepts.isdisjoint({"rooms", "bedrooms", "built"})


def _one_row_each(lookup: pl.DataFrame, keys: list[str], name: str) -> pl.DataFrame:
    """One row for each key. Where its rows disagree, a position is their middle and anything else is unknown."""
    lookup = lookup.drop_nulls(keys).unique(maintain_order=True)
    is_repeated = lookup.select(keys).is_duplicated()
    if not is_repeated.any():
        return lookup

    axes = coordinate_headers(lookup.columns, Inputs()) or ()
    lookup = lookup.with_columns(pl.Series(axis, read_numbers(lookup[axis]), nan_to_null=True) for axis in axes)
    others = pl.exclude(*keys, *axes)
    agreed = pl.when(others.drop_nulls().n_unique() == 1).then(others.drop_nulls().first())
    merged = lookup.filter(is_repeated).group_by(keys).agg(agreed, *(pl.col(axis).median() for axis in axes))
    logger.warning(
        "%s keys have several different rows in %s. What those rows disagree on counts as unknown%s.",
        f"{len(merged):,}",
        name,
        ", and their position is their middle" if axes else "",
    )
    return pl.concat([lookup.filter(~is_repeated), merged.select(lookup.columns)])
