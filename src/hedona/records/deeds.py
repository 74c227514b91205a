"""Tying records into deeds, and finding the row that stands for each deed's sale."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.homes import Homes, Tag
from hedona.records import reasons
from hedona.records.grouping import first_alike, same_price_day_and_place
from hedona.records.layout import RecordLayout
from hedona.records.parts import Part, parts_of
from hedona.records.vocabulary import header_says
from hedona.tables.parsing.numbers import read_numbers

MAX_DAYS_OF_ONE_ID = 30  # an id on more days than this stands for "not recorded"
# Outbuildings and plots have rows of their own where so many rows share a deed with a dwelling...
MIN_SHARE_OF_PARTS = 0.02
MIN_PARTS = 3
# ...and, where deeds are only inferred, so many of those that are no dwelling: more than chance would bring together.
MIN_SHARE_ATTACHED = 0.3


@dataclass(frozen=True)
class Deeds:
    """What the deeds say of each record.

    `numbers` is the first row of its deed, and `prices` the deed's price. `left_out` is None for the row that stands
    for a sale. `outbuildings` and `other_land` are what the deed conveys besides that row.
    """

    numbers: Ints
    prices: Floats
    left_out: Array
    outbuildings: Floats
    other_land: Floats


def has_rows_per_part(table: pl.DataFrame, records: Homes, layout: RecordLayout) -> bool:
    """Whether outbuildings and plots have rows of their own, beside the dwelling's."""
    parts = _parts(table, records, layout)
    is_part = (parts != Part.DWELLING) & (parts != Part.PREMISES)
    if is_part.sum() < MIN_PARTS:
        return False
    numbers, _ = _number_deeds(table, records, layout, infer=True)
    attached = (is_part & (_count_in_deed(numbers, parts == Part.DWELLING) > 0)).sum()
    if not layout.deed and attached < MIN_SHARE_ATTACHED * is_part.sum():
        return False
    return bool(attached >= max(MIN_PARTS, MIN_SHARE_OF_PARTS * len(records)))


def find_deeds(table: pl.DataFrame, records: Homes, layout: RecordLayout, undescribed: Bools) -> Deeds:
    """The deeds of a table's records. The `undescribed` rows are of a property of which nothing is known."""
    numbers, prices = _number_deeds(table, records, layout, infer=layout.rows_per_part)
    parts = _parts(table, records, layout)
    is_alone = np.bincount(numbers)[numbers] == 1
    if not layout.rows_per_part:
        # Here a blank is only a blank. Without deeds, a site or a shop is one more kind of listing, and is learned.
        is_taken_for_dwelling = (parts == Part.UNNAMED) if layout.deed else np.ones(len(parts), bool)
        parts = np.where(is_taken_for_dwelling, Part.DWELLING, parts)
    parts = np.where(undescribed & ~is_alone, Part.PREMISES, parts)

    rows = np.arange(len(records))
    things = rows.copy()
    shared = np.flatnonzero(~is_alone)
    things[shared] = shared[_same_things(table[shared], records.take(shared), layout, numbers[shared], parts[shared])]
    is_dwelling = (parts == Part.DWELLING) & (things == rows)
    dwellings = _count_in_deed(numbers, is_dwelling)

    left_out = np.full(len(records), reasons.ANOTHER_ROW, object)
    left_out[(dwellings == 0) & (numbers == rows)] = reasons.NO_HOME
    left_out[is_dwelling] = None
    left_out[is_dwelling & (_count_in_deed(numbers, parts == Part.PREMISES) > 0)] = reasons.OTHER_PREMISES
    left_out[is_dwelling & (dwellings > 1)] = reasons.SEVERAL_HOMES

    land = np.zeros(len(records)) if layout.land is None else np.nan_to_num(read_numbers(table[layout.land]))
    is_first_of_plot = first_alike(numbers, land) == rows
    other_land = np.bincount(numbers, land * is_first_of_plot)[numbers] - land
    outbuildings = _count_outbuildings(numbers, things, parts == Part.OUTBUILDING, land)
    return Deeds(numbers, prices, left_out, outbuildings, other_land)


def _count_in_deed(numbers: Ints, counted: Bools) -> Floats:
    """For each row, how many rows of its deed are `counted`."""
    counts: Floats = np.bincount(numbers, counted)[numbers].astype(float)
    return counts


def _floor_areas(records: Homes) -> Floats | None:
    return next((column.values for column in records.tagged(Tag.AREA).values()), None)


def _parts(table: pl.DataFrame, records: Homes, layout: RecordLayout) -> Ints:
    areas = _floor_areas(records)
    kinds = None if layout.kind is None else table[layout.kind]
    return parts_of(kinds, None if areas is None else areas > 0, len(records))


def _number_deeds(table: pl.DataFrame, records: Homes, layout: RecordLayout, *, infer: bool) -> tuple[Ints, Floats]:
    """Each record's deed and price. Without an id, a deed is one price, day and place if `infer`, and else one row.

    Rows of one id at different prices are priced apart, and so are different sales. Where only one of them has a
    price, it is for all.
    """
    assert records.prices is not None
    rows = np.arange(len(records))
    numbers = rows
    if infer and records.days is not None:
        numbers = np.where(np.isnan(records.prices + records.days), rows, same_price_day_and_place(records))
    if not layout.deed:
        return numbers, records.prices

    parts_of_id = [pl.col(header).cast(pl.String).str.strip_chars() for header in layout.deed]
    frame = table.select(id=pl.concat_str(parts_of_id, separator=":")).with_columns(
        day=pl.Series(np.zeros(len(records)) if records.days is None else records.days),
        price=pl.Series(records.prices, nan_to_null=True),
    )
    is_real_id = pl.col("id").str.contains("[1-9]") & (pl.col("day").n_unique().over("id") <= MAX_DAYS_OF_ONE_ID)
    frame = frame.with_columns(
        has_id=is_real_id.fill_null(False),
        lowest=pl.col("price").min().over("id", "day"),
        highest=pl.col("price").max().over("id", "day"),
    )
    has_one_price = pl.col("has_id") & (pl.col("lowest") == pl.col("highest"))
    frame = frame.with_columns(price=pl.when(has_one_price).then("lowest").otherwise("price"))
    has_id = frame["has_id"].to_numpy()
    by_id = first_alike(frame["id"], frame["day"], frame["price"])
    return first_alike(has_id, np.where(has_id, by_id, numbers)), frame["price"].to_numpy()


def _same_things(table: pl.DataFrame, records: Homes, layout: RecordLayout, numbers: Ints, parts: Ints) -> Ints:
    """For each row, the first of its deed that is about the same thing. A join or a second plot repeats a row."""
    keys: list[Array | pl.Series] = [numbers, parts]
    keys += [table[header].cast(pl.String) for header in (*layout.units, layout.kind) if header]
    keys += [values for values in (records.property_ids, _floor_areas(records)) if values is not None]
    if records.property_ids is None and not any(header_says(header, "parcel") for header in layout.units):
        # Nothing names the home, so all that describes it must agree.
        described = records.without([layout.land or ""]).of_modality("attributes", "location").values()
        keys += [values for column in described for values in np.atleast_2d(column.values.T)]
    return first_alike(*keys)


def _count_outbuildings(numbers: Ints, things: Ints, is_outbuilding: Bools, land: Floats) -> Floats:
    """Two cellars can have rows that are just alike. But a row that recurs for each plot of the deed is one cellar."""
    on_plot = first_alike(things, land)
    plots = np.bincount(things, on_plot == np.arange(len(things)))[things]
    counts: Floats = np.round(np.bincount(numbers, is_outbuilding / plots)[numbers])
    return counts
