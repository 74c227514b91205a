"""Points on the map that several homes share: blocks of flats, and coarse geocodes.

The first flat to sell in a block is harder to value than the next, and a geocode that many different homes share says
little about where each of them is. Both widen a range.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.homes import Homes, Kind, Tag
from hedona.core.properties import fingerprints, point_numbers
from hedona.preprocessing.attributes import category_codes, common_levels

MIN_HOMES_ON_A_COARSE_POINT = 5
# The homes of one building share something, such as a year or a type: this many of them do, and chance would seldom.
MIN_SHARE_AGREEING = 0.85
MAX_CHANCE_OF_AGREEING = 0.01
MAX_SALES_COUNTED = 50_000
LEVEL_PRIOR_SALES = 3
SAME_POINT_M = 5.0


@dataclass(frozen=True)
class BlockRates:
    """The share of the sales that are in a block, by the category `column` that tells it best, if there is one.

    The last rate is for an unseen level.
    """

    column: str | None
    levels: list[str | None]
    rates: Floats

    @classmethod
    def fit(cls, sales: Homes, in_block: Bools) -> Self:
        overall = float(in_block.mean())
        best = cls(None, [], np.array([overall]))
        best_variance = 0.0
        for name, column in sales.of_modality("attributes").items():
            if column.kind is not Kind.CATEGORY:
                continue
            levels = common_levels(column.values)
            codes = category_codes(column.values, levels)
            rates = (np.bincount(codes, in_block) + LEVEL_PRIOR_SALES * overall) / (
                np.bincount(codes) + LEVEL_PRIOR_SALES
            )
            if rates[codes].var() > best_variance:
                best = cls(name, levels, np.append(rates, overall))
                best_variance = float(rates[codes].var())
        return best

    def transform(self, homes: Homes) -> Floats:
        if self.column is None:
            return np.full(len(homes), self.rates[-1])
        return np.asarray(self.rates[category_codes(homes.columns[self.column].values, self.levels)])


@dataclass(frozen=True)
class SharedPoints:
    """What shared points add to the variance of an error, as a share of the usual.

    Attributes:
        coarse_points: The fingerprints of the coarse geocodes.
        coarse_excess: What a home on one of them adds.
        block_rates: How likely a home is to be in a block.
        unsold_block_excess: What a flat adds if no other home on its point has sold.
        same_point_m: A sale within this distance is on the same point.
    """

    coarse_points: Array
    coarse_excess: float
    block_rates: BlockRates
    unsold_block_excess: float
    same_point_m: float

    @classmethod
    def find(cls, sales: Homes, properties: Ints) -> tuple[Self, Bools] | None:
        """The points, as yet with no excess, and which sales are in blocks. None if no point is shared."""
        if sales.position is None:
            return None
        points = point_numbers(sales)
        one_sale_a_home = np.unique(properties, return_index=True)[1]
        homes_on_point = np.bincount(points[one_sale_a_home], minlength=len(sales))[points]
        if homes_on_point.max() < 2:
            return None
        crowded = one_sale_a_home[homes_on_point[one_sale_a_home] >= MIN_HOMES_ON_A_COARSE_POINT]
        coarse = np.setdiff1d(points[crowded], _buildings(sales, crowded, points[crowded]))
        in_block = (homes_on_point > 1) & ~np.isin(points, coarse)
        coarse_points = fingerprints.of_position(sales.take(coarse))
        return cls(coarse_points, 0.0, BlockRates.fit(sales, in_block), 0.0, SAME_POINT_M), in_block

    def are_coarse(self, homes: Homes) -> Bools:
        if not len(self.coarse_points):
            return np.zeros(len(homes), bool)
        prints = fingerprints.of_position(homes)
        places = np.searchsorted(self._ordered_points, prints, "right") - 1
        return np.asarray(self._ordered_points[places] == prints)

    @cached_property
    def _ordered_points(self) -> Array:
        return np.sort(self.coarse_points)

    def excess(self, homes: Homes, nearest_m: Floats) -> Floats:
        """`nearest_m` is the distance to the nearest sale of another home."""
        excess = self.coarse_excess * self.are_coarse(homes)
        if self.unsold_block_excess:
            is_alone = nearest_m > self.same_point_m
            excess = excess + self.unsold_block_excess * is_alone * self.block_rates.transform(homes)
        return np.asarray(excess)


def _buildings(sales: Homes, rows: Ints, points: Ints) -> Ints:
    """Those of `points`, one for each of `rows`, whose homes agree on something as the homes of one building do."""
    columns = sales.of_modality("attributes") | sales.tagged(Tag.BUILDING)
    counted = slice(None, None, len(sales) // MAX_SALES_COUNTED + 1)
    buildings = [np.empty(0, int)]
    for column in columns.values():
        known = ~column.missing[rows]
        if Tag.DEAL in column.tags or not known.any():
            continue
        entries = column.values[rows[known]].tolist()
        in_market = Counter(column.values[counted].tolist())
        market_shares = np.array([in_market[entry] for entry in entries]) / in_market.total()
        frame = pl.DataFrame({"point": points[known], "entry": entries, "market_share": market_shares})
        agreeing = pl.len().over("point", "entry")
        is_building = (agreeing >= MIN_SHARE_AGREEING * pl.len().over("point")) & (
            pl.col("market_share") ** (agreeing - 1).cast(pl.Float64) <= MAX_CHANCE_OF_AGREEING
        )
        buildings.append(frame.filter(is_building)["point"].to_numpy())
    return np.concatenate(buildings)
