"""The green value paper's split (its section 4.1): whole cells of a 1 km grid, dealt by stratified sampling."""

import numpy as np

from hedona.core.arrays import Array, Ints
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.properties import property_keys
from hedona.metrics.splits import Fold

CELL_M = 1000
# The paper names no strata. These are thirds of a city's cells by price, as its own tiers are thirds.
PRICE_STRATA = 3


def _cells(homes: Homes) -> Ints:
    """A number a cell. A property lies where its first sale does, and without a position is a cell of its own."""
    _, first_sales, properties = np.unique(property_keys(homes), return_index=True, return_inverse=True)
    plane = homes.plane()
    if plane is None:
        return properties
    corners = np.floor(plane[first_sales] / CELL_M)
    unplaced = np.where(np.isnan(corners[:, 0]), np.arange(len(corners)), -1)
    keys = np.column_stack([np.nan_to_num(corners), unplaced])
    return np.unique(keys, axis=0, return_inverse=True)[1].ravel()[properties]


def _strata(homes: Homes, cells: Ints, cities: Array | None) -> Ints:
    """A number for each cell's city and price band."""
    first_sales = np.unique(cells, return_index=True)[1]
    names = np.zeros(len(homes)) if cities is None else cities.astype(str)
    city_of_cell = np.unique(names[first_sales], return_inverse=True)[1]
    mean_prices = np.bincount(cells, homes.log_prices) / np.bincount(cells)
    order = np.lexsort((mean_prices, city_of_cell))
    cell_counts = np.bincount(city_of_cell)
    city_starts = np.cumsum(cell_counts) - cell_counts
    rank_in_city = np.argsort(order) - city_starts[city_of_cell]
    bands = PRICE_STRATA * rank_in_city // cell_counts[city_of_cell]
    return np.asarray(PRICE_STRATA * city_of_cell + bands)


def stratified_grid_split(homes: Homes, ratios: tuple[int, int, int], seed: int, cities: Array | None = None) -> Fold:
    """Training, validation and test sales in these ratios, each with its share of every stratum."""
    cells = _cells(homes)
    sizes = np.bincount(cells)
    if len(sizes) < len(ratios):
        raise HedonaError(f"The split needs sales in {len(ratios)} cells of {CELL_M:,} m, and these have {len(sizes)}.")
    lots = np.random.default_rng(seed).random(len(sizes))
    dealt = np.zeros(len(ratios))
    part_of_cell = np.empty(len(sizes), int)
    # Stratum by stratum, each cell goes to the part that is furthest behind its share.
    for cell in np.lexsort((lots, _strata(homes, cells, cities))):
        part = np.argmin(dealt / ratios)
        part_of_cell[cell] = part
        dealt[part] += sizes[cell]
    train, validation, test = (np.flatnonzero(part_of_cell[cells] == part) for part in range(len(ratios)))
    return Fold(f"split {seed}", train, test, validation)
