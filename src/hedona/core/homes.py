"""`Homes`: typed columns that can be sliced by row. It is the one value that flows through the package."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import repeat
from operator import is_
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.coordinates import centre_of, to_plane
from hedona.core.flags import Flag

# Columns that Hedona names itself start with "@", so that they cannot clash with a user's.
POSITION = "@position"
DATE = "@date"


class Kind(StrEnum):
    """How a column's values are held, and what stands for a missing one."""

    NUMBER = "number"  # float64, NaN
    CATEGORY = "category"  # objects: str in one spelling, None
    TEXT = "text"  # objects: str, None
    DATE = "date"  # float64 days since 1970-01-01, NaN
    POSITION = "position"  # float64 (n, 2): WGS 84 latitude and longitude, NaN
    PICTURES = "pictures"  # objects: a tuple of file paths as str, None
    EMBEDDING = "embedding"  # float32 (n, d), a row of NaN


class Tag(StrEnum):
    """What else is known of a column."""

    AREA = "area"  # the floor area
    POSTCODE = "postcode"  # a category that names a district
    CERTIFICATE = "certificate"  # a number that indexes `Column.levels`; higher is greener
    DEAL = "deal"  # only a sale has it, such as the kind of deed
    GREEN = "green"  # a measure of greenness whose premium can be estimated
    GRADE = "grade"  # a number on an ordered scale of quality or condition, which may run either way
    BUILT = "built"  # the year of building
    STREET = "street"  # a category that names a street
    BUILDING = "building"  # a category that names one building, such as a street and a house number


# More of an attribute with one of these tags, or a better one, never lowers a value.
RISING_TAGS = frozenset({Tag.AREA, Tag.CERTIFICATE, Tag.GRADE})


@dataclass(frozen=True)
class Column:
    """One fact about every home.

    `modality` is the unit of ablation: attributes, location, time, text, photos, aerial, street or surroundings.
    `source` is the user's name for what the column came from, where that is not the column's own name.
    """

    kind: Kind
    values: Array
    modality: str = "attributes"
    source: str = ""
    tags: frozenset[Tag] = frozenset()
    unit: str = ""
    levels: tuple[str, ...] = ()

    @property
    def missing(self) -> Bools:
        if self.values.dtype == object:
            return np.fromiter(map(is_, self.values, repeat(None)), bool, len(self.values))
        absent: Bools = np.isnan(self.values if self.values.ndim == 1 else self.values[:, 0])
        return absent

    def holding(self, values: Array) -> Self:
        return type(self)(self.kind, values, self.modality, self.source, self.tags, self.unit, self.levels)

    def take(self, rows: Array | slice) -> Self:
        return self.holding(self.values[rows])

    def blank(self, size: int) -> Self:
        """The same column for `size` homes that all lack it."""
        filler = None if self.values.dtype == object else np.nan
        return self.holding(np.full((size, *self.values.shape[1:]), filler, self.values.dtype))


@dataclass(frozen=True)
class Homes:
    """Homes or sales, a row each.

    `rows` is each one's place in the user's table, from 0. `prices` is NaN where there is none.
    `flags` maps each flag to the homes that it applies to.

    `ids` name the rows, and may be a deed's or a listing's number. `property_ids` say which home a row is about, so
    that rows with different ones are different homes. `prior_prices` and `prior_days` are an earlier sale that the
    table gives with the home. Each is None if the table has no such column.

    `left_out` says why a record is not a sale of one home, as far as its table shows, and is None for one that is.
    """

    rows: Array
    columns: Mapping[str, Column]
    ids: Array | None = None
    prices: Floats | None = None
    flags: Mapping[Flag, Bools] = field(default_factory=dict)
    property_ids: Array | None = None
    prior_prices: Floats | None = None
    prior_days: Floats | None = None
    left_out: Array | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def position(self) -> Floats | None:
        return self.columns[POSITION].values if POSITION in self.columns else None

    @property
    def days(self) -> Floats | None:
        return self.columns[DATE].values if DATE in self.columns else None

    @property
    def log_prices(self) -> Floats:
        if self.prices is None:
            raise ValueError("these homes have no prices")
        return np.log(self.prices)

    @property
    def are_sales(self) -> Bools:
        """The records that have a price, and that their table shows to be a sale of one home."""
        if self.prices is None:
            return np.zeros(len(self), bool)
        is_priced: Bools = np.isfinite(self.prices) & (self.prices > 0)
        return is_priced if self.left_out is None else is_priced & np.equal(self.left_out, np.array(None))

    @property
    def modalities(self) -> list[str]:
        return list(dict.fromkeys(column.modality for column in self.columns.values()))

    def source_of(self, name: str) -> str:
        return self.columns[name].source or name

    def of_kind(self, kind: Kind) -> dict[str, Column]:
        return {name: column for name, column in self.columns.items() if column.kind is kind}

    def tagged(self, tag: Tag) -> dict[str, Column]:
        return {name: column for name, column in self.columns.items() if tag in column.tags}

    def of_modality(self, *modalities: str) -> dict[str, Column]:
        return {name: column for name, column in self.columns.items() if column.modality in modalities}

    @property
    def districts(self) -> dict[str, Column]:
        """The categories that name a place, such as a postcode or a neighbourhood."""
        return {name: column for name, column in self.of_modality("location").items() if column.kind is Kind.CATEGORY}

    def centre(self) -> Floats | None:
        """The middle of the homes' positions, or None if no home has one."""
        if self.position is None or np.isnan(self.position[:, 0]).all():
            return None
        return centre_of(self.position)

    def plane(self) -> Floats | None:
        """Metres east and north of `centre`, NaN for a home without a position. None if no home has one."""
        centre = self.centre()
        if self.position is None or centre is None:
            return None
        return to_plane(self.position, centre)

    def by_source(self, sources: Mapping[str, str] | None = None) -> dict[str, list[str]]:
        """The columns that each of the user's inputs gave. `sources` assigns some columns otherwise.

        Coordinates and districts are one input, since no home has one without the other.
        """
        groups: dict[str, list[str]] = {}
        for name, column in self.columns.items():
            source = "location" if column.modality == "location" else self.source_of(name)
            groups.setdefault((sources or {}).get(name, source), []).append(name)
        return groups

    def digest(self) -> str:
        """A SHA-256 of the prices and the columns. Paths of pictures play no part."""
        digest = hashlib.sha256(b"" if self.prices is None else self.log_prices.tobytes())
        for name, column in self.columns.items():
            if column.kind is Kind.PICTURES:
                continue
            values = column.values
            digest.update(name.encode())
            digest.update(ascii(values.tolist()).encode() if values.dtype == object else values.tobytes())
        return digest.hexdigest()

    def lacking(self, names: Iterable[str]) -> Bools:
        """The homes that have none of these columns."""
        lacking = np.ones(len(self), bool)
        for name in names:
            lacking &= self.columns[name].missing
        return lacking

    def take(self, rows: Array | slice) -> Self:
        return type(self)(
            rows=self.rows[rows],
            columns={name: column.take(rows) for name, column in self.columns.items()},
            flags={flag: applies[rows] for flag, applies in self.flags.items()},
            **{name: values[rows] for name, values in self._row_facts().items()},
        )

    def followed_by(self, others: "Homes") -> Self:
        """These homes and then the others, with the columns of the first. What one side lacks is missing there."""
        sides = (self, others)
        facts = {}
        for name, values in (others._row_facts() | self._row_facts()).items():
            filler = None if values.dtype == object else np.nan
            parts = [side._row_facts().get(name, np.full(len(side), filler)) for side in sides]
            facts[name] = np.concatenate(parts)
        return type(self)(
            rows=np.concatenate([self.rows, others.rows]),
            columns={
                name: column.holding(np.concatenate([column.values, others.columns[name].values]))
                for name, column in self.columns.items()
            },
            flags={
                flag: np.concatenate([side.flags.get(flag, np.zeros(len(side), bool)) for side in sides])
                for flag in {**self.flags, **others.flags}
            },
            **facts,
        )

    def _row_facts(self) -> dict[str, Array]:
        """Those of the optional arrays with an item for each row that these homes have."""
        names = ("ids", "prices", "property_ids", "prior_prices", "prior_days", "left_out")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def with_columns(self, columns: Mapping[str, Column]) -> Self:
        return replace(self, columns={**self.columns, **columns})

    def without(self, names: Iterable[str]) -> Self:
        dropped = set(names)
        return replace(self, columns={name: c for name, c in self.columns.items() if name not in dropped})

    def flagged(self, flag: Flag, applies: Bools) -> Self:
        if not applies.any():
            return self
        return replace(self, flags={**self.flags, flag: applies | self.flags.get(flag, False)})


def names_of(homes: Homes) -> Array:
    """Ids, or else row numbers from 1."""
    return (homes.rows + 1).astype(str).astype(object) if homes.ids is None else homes.ids
