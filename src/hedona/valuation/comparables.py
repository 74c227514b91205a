"""The sales that need least adjusting to each home, one a property, with their adjusted prices."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from hedona.core.arrays import Floats, Ints
from hedona.core.coordinates import distance_m
from hedona.core.homes import Homes, Kind
from hedona.core.parallel import slices
from hedona.core.properties import UNKNOWN
from hedona.preprocessing.attributes import UNSEEN, Levels, common_levels
from hedona.preprocessing.neighbours import NeighbourIndex
from hedona.preprocessing.placement import fit_placement
from hedona.tables.parsing.units import words_of
from hedona.tables.places.ladder import rungs
from hedona.valuation.adjustments.grid import Adjuster, Grid, Standing
from hedona.valuation.market_index.index import YEAR
from hedona.valuation.point_model import Subjects
from hedona.valuation.price_model import Appraisal, PriceModel

MAX_COMPARABLES = 20
CANDIDATES = 100
# A home's rates are set by its best few comparables, so they are the same however many are asked for.
RATE_SETTING_COMPARABLES = 5
# Candidates are searched for by so many of the facts that move values most.
LEADING_FACTS = 4
# A sale is judged by its gross adjustment, in log price. These add what no adjustment makes good: each neighbourhood
# away, each year apart, being in none of the home's named places, and being of another type of home.
COST_OF_A_NEIGHBOURHOOD = 0.07
COST_OF_A_YEAR = 0.04
COST_OF_OTHER_PLACES = 0.15
COST_OF_ANOTHER_KIND = 0.1
# A price outside this range of its own held-out value had a reason that the table does not record, such as a ruin.
ORDINARY_PRICE_LEVEL = 0.9
COST_OF_AN_ODD_PRICE = 0.2
# A neighbourhood is as wide as the usual distance to the 30th nearest sale, measured on a sample of the sales.
NEIGHBOURHOOD_SALES = 30
NEIGHBOURHOOD_SAMPLE = 2000
MIN_NEIGHBOURHOOD_M = 100
_NAMES_A_KIND = (
    r"^(?:(?:property|prop|building|bldg|home|house|dwelling|room|unit) ?)?(?:type|kind)$|^type (?:local|de bien)"
    r"|^(?:objekt|haus|wohnungs)(?:art|typ)$|^tipo(?:logia)?\b|(?:房屋|建筑|物业)类型"
)
ROWS_AT_ONCE = 2000


@dataclass(frozen=True)
class Comparables:
    """The comparables of some homes: a row a home, best first.

    `sales` holds rows of the model's sales, and `UNKNOWN` where there are too few. `grid_of` gives the lines of the
    home in one row, which would take too much room to keep for all.
    """

    sales: Ints
    distances_m: Floats
    adjusted_prices: Floats
    gross_shares: Floats
    grid_of: Callable[[int], Grid]


class _Ground:
    """Homes on a plane whose unit is a neighbourhood. Without positions or postcodes, named places lie in a row."""

    def __init__(self, sales: Homes, place_codes: Ints) -> None:
        self._placement = fit_placement(sales)
        self._width_m = 1.0
        self._along = np.full(place_codes.max(initial=0) + 2, np.nan)
        if self._placement is not None:
            plane = self._placement.transform(sales)
            sample = plane[:: len(plane) // NEIGHBOURHOOD_SAMPLE + 1]
            reach = NeighbourIndex(plane).nearest(sample, NEIGHBOURHOOD_SALES).distance_to(NEIGHBOURHOOD_SALES)
            self._width_m = max(float(np.nanmedian(np.append(reach, MIN_NEIGHBOURHOOD_M))), MIN_NEIGHBOURHOOD_M)
        elif place_codes.size:
            # Sorted from the coarsest rung down, the places of one district lie together.
            finest = place_codes[np.lexsort(place_codes.T), 0]
            self._along[finest] = np.arange(len(sales)) / NEIGHBOURHOOD_SALES
            self._along[UNSEEN] = np.nan

    def of(self, homes: Homes, place_codes: Ints) -> Floats:
        if self._placement is not None:
            return self._placement.transform(homes) / self._width_m
        along = self._along[place_codes[:, 0]] if place_codes.size else np.full(len(homes), np.nan)
        return np.column_stack([along, 0 * along])


@dataclass(frozen=True)
class _Traits:
    """What homes and sales are matched on. `log_values` are at the date of the latest sale."""

    standing: Standing
    log_values: Floats
    ground: Floats
    years: Floats
    log_index: Floats
    place_codes: Ints
    kinds: Ints


def kind_columns(sales: Homes) -> list[str]:
    """The categories that name a home's type, such as flat or house."""
    categories = sales.of_kind(Kind.CATEGORY)
    return [name for name in categories if re.search(_NAMES_A_KIND, words_of(name))]


class ComparableSearch:
    """Finds candidates by place, date, value and the leading facts, and ranks them by how much they need adjusting."""

    def __init__(self, model: PriceModel) -> None:
        self._model = model
        self._adjuster = Adjuster(model)
        sales = model.sales
        log_values = self._adjuster.sales_log_values
        self._rungs = {name: Levels(filter(None, common_levels(sales.columns[name].values))) for name in rungs(sales)}
        self._kinds = {name: Levels(common_levels(sales.columns[name].values)) for name in kind_columns(sales)}
        self._ground = _Ground(sales, _codes(sales, self._rungs))
        self._sales = self._traits(sales, self._adjuster.sales, log_values)
        low, high = model.held_out_ranges(ORDINARY_PRICE_LEVEL)
        self._has_odd_price = (sales.log_prices < low) | (sales.log_prices > high)

        self._leading = np.argsort(-self._adjuster.sales.effects.std(axis=0), kind="stable")[:LEADING_FACTS]
        points = self._points(self._sales)
        self._by_place = NeighbourIndex(points)
        self._anywhere = NeighbourIndex(points[:, 2:])

    def _traits(self, homes: Homes, standing: Standing, log_values: Floats) -> _Traits:
        place_codes = _codes(homes, self._rungs)
        index = self._model.index
        years = np.zeros(len(homes))
        if index is not None and homes.days is not None:
            years = np.nan_to_num(homes.days, nan=index.middle_day).clip(index.first_day, index.last_day) / YEAR
        ground = self._ground.of(homes, place_codes)
        log_index = self._adjuster.log_index(standing.districts, homes.days)
        return _Traits(standing, log_values, ground, years, log_index, place_codes, _codes(homes, self._kinds))

    def _points(self, traits: _Traits) -> Floats:
        """Homes in a space whose unit is log price: two axes of place, the date, the value, then the leading facts."""
        place = COST_OF_A_NEIGHBOURHOOD * traits.ground
        leading = traits.standing.effects[:, self._leading]
        return np.column_stack([place, COST_OF_A_YEAR * traits.years, traits.log_values, leading])

    def _candidates(self, homes: _Traits) -> tuple[Ints, Floats]:
        """The nearest sales in that space, and their distances. A home without a place is matched on the rest."""
        points = self._points(homes)
        nearest = self._by_place.nearest(points, CANDIDATES)
        unplaced = np.isnan(points[:, 0])
        anywhere = self._anywhere.nearest(points[unplaced, 2:], CANDIDATES)
        nearest.rows[unplaced] = anywhere.rows
        nearest.metres[unplaced] = anywhere.metres
        return nearest.rows, nearest.metres

    def _costs(self, homes: _Traits, candidates: Ints) -> Floats:
        """How poor a comparable each candidate is. Its price counts only if it is odd, never by suiting the value."""
        sales = self._sales
        for_facts = homes.standing.effects[:, None] - sales.standing.effects[candidates]
        for_place = homes.standing.places.above(sales.standing.places.take(candidates))
        costs = np.abs(for_facts).sum(axis=2) + np.abs(for_place)
        costs += np.abs(homes.log_index[:, None] - sales.log_index[candidates])
        # What the model sees between the two and the grid has no line for, such as their descriptions and pictures.
        unpriced = homes.log_values[:, None] - sales.log_values[candidates] - for_facts.sum(axis=2) - for_place
        costs += np.abs(unpriced)

        apart = np.nan_to_num(np.linalg.norm(homes.ground[:, None] - sales.ground[candidates], axis=2))
        costs += COST_OF_A_NEIGHBOURHOOD * np.sqrt(apart * (1 + apart))
        costs += COST_OF_A_YEAR * np.abs(homes.years[:, None] - sales.years[candidates])
        costs += COST_OF_ANOTHER_KIND * (homes.kinds[:, None] != sales.kinds[candidates]).any(axis=2)
        costs += COST_OF_AN_ODD_PRICE * self._has_odd_price[candidates]
        if self._rungs:
            costs += COST_OF_OTHER_PLACES * (homes.place_codes[:, None] != sales.place_codes[candidates]).mean(axis=2)
        return np.asarray(costs)

    def _best(self, homes: _Traits, own_sale: Ints, count: int) -> Ints:
        """The best candidates, one a property and never the home's own, nor a sale that is under review."""
        candidates, gaps = self._candidates(homes)
        costs = self._costs(homes, candidates)
        costs[np.isinf(gaps) | self._model.calibrated.under_review[candidates]] = np.inf
        properties = self._model.fitted.properties
        candidate_properties = properties[candidates]
        was_sold = own_sale[:, None] != UNKNOWN
        costs[was_sold & (candidate_properties == properties[own_sale, None])] = np.inf

        best = np.empty((len(candidates), count), int)
        rows = np.arange(len(candidates))
        for rank in range(count):
            nearest = costs.argmin(axis=1)
            is_left = np.isfinite(costs[rows, nearest])
            best[:, rank] = np.where(is_left, candidates[rows, nearest], UNKNOWN)
            costs[candidate_properties == candidate_properties[rows, nearest, None]] = np.inf
        return best

    def _compare(self, appraisal: Appraisal, rows: slice, count: int) -> tuple[Ints, Grid]:
        """The comparables of some of the appraised homes, and their grid.

        A home is matched with its inferred facts, so one without a pin gets sales of its own street or district.
        """
        subjects: Subjects = appraisal.subjects.take(rows)
        completed = appraisal.completed.take(rows)
        standing = self._adjuster.standing(subjects, completed)
        # Sales are known by values that rest on no price of their own, so the home is too.
        log_values = appraisal.log_value[rows] - appraisal.from_history[rows]
        latest_log_values = log_values - self._adjuster.log_index(standing.districts, subjects.homes.days)
        traits = self._traits(completed, standing, latest_log_values)
        best = self._best(traits, subjects.sale, max(count, RATE_SETTING_COMPARABLES))

        found = np.where(best == UNKNOWN, best[:, :1], best)
        usual = found[:, :RATE_SETTING_COMPARABLES]
        return best[:, :count], self._adjuster.grid(subjects, standing, np.exp(log_values), found[:, :count], usual)

    def _grid_of(self, appraisal: Appraisal, count: int, row: int) -> Grid:
        return self._compare(appraisal, slice(row, row + 1), count)[1]

    def find(self, homes: Homes, appraisal: Appraisal, count: int) -> Comparables:
        """Each home's comparables."""
        best = np.empty((len(homes), count), int)
        adjusted = np.empty(best.shape)
        gross_shares = np.empty(best.shape)
        for some in slices(len(homes), ROWS_AT_ONCE):
            best[some], grid = self._compare(appraisal, some, count)
            adjusted[some] = grid.adjusted_prices
            gross_shares[some] = grid.gross_shares

        sold_at = self._model.sales.position
        metres = np.full(best.shape, np.nan)
        if homes.position is not None and sold_at is not None:
            metres = distance_m(homes.position[:, None], sold_at[best])
        for figures in (metres, adjusted, gross_shares):
            figures[best == UNKNOWN] = np.nan
        # Where a sale is so unlike the home that the lines take away its whole price, it indicates nothing.
        adjusted[adjusted <= 0] = np.nan
        return Comparables(best, metres, adjusted, gross_shares, partial(self._grid_of, appraisal, count))


def _codes(homes: Homes, levels: dict[str, Levels]) -> Ints:
    codes = np.empty((len(homes), len(levels)), np.int32)
    for place, (name, numbered) in enumerate(levels.items()):
        codes[:, place] = numbered.codes(homes.columns[name].values)
    return codes
