"""A generated city with the awkward features of a real register of sales, and the truth behind its prices.

A home's log value is the sum of its attributes' effects, its location, its block's effect, its own lasting effect,
its district's index and, until it is renovated, a discount. A price is that value with noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from string import ascii_uppercase

import numpy as np
import polars as pl
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Dates = date | Sequence[date] | pl.Series

FIRST_DATE = date(2019, 1, 1)
TURN_DATE = date(2023, 1, 1)
LAST_DATE = date(2024, 12, 31)
DAYS_PER_YEAR = 365.25
LAST_DAY = (LAST_DATE - FIRST_DATE).days
TURN_DAY = (TURN_DATE - FIRST_DATE).days
MIN_DAYS_BETWEEN_SALES = 180

# Districts are squares. Each is a grid of postcodes, whose rows are its streets.
SOUTH_WEST_CORNER = (52.5, -2.0)
METRES_PER_DEGREE = 111_195
DISTRICT_WIDTH_M = 1200
HOMES_PER_DISTRICT = 500
STREETS_PER_DISTRICT = 6
DISTRICTS_PER_POSTCODE_AREA = 20
STREET_NAMES = ("Mill", "Church", "Station", "Park", "Orchard", "Bridge", "Castle", "Meadow", "Quarry", "Chapel", "Elm")
STREET_KINDS = ("Road", "Lane", "Street", "Avenue", "Close", "Way", "Drive")

# Location is a smooth random surface: a sum of waves.
LOCATION_WAVES = 24
LOCATION_SCALE_M = 900

MIN_FLATS_PER_BLOCK, MAX_FLATS_PER_BLOCK = 4, 24
RATINGS = ("G", "F", "E", "D", "C", "B", "A")
MIN_GRADE, TYPICAL_GRADE, MAX_GRADE = 1, 5, 9
OLDEST_YEAR, TYPICAL_YEAR, NEWEST_YEAR = 1880, 1965, 2018
YEAR_DEVIATION = 28
LOG_AREA_DEVIATION = 0.25
LOG_LOT_DEVIATION = 0.3
GRADE_DEVIATION = 1.4
M2_PER_BEDROOM = 32

# By type. A flat has no lot.
TYPES = ("flat", "terraced", "semi-detached", "detached")
HOUSE_TYPE_SHARES = (0.4, 0.35, 0.25)
TYPICAL_AREAS_M2 = np.array([60, 85, 100, 140])
TYPICAL_LOTS_M2 = np.array([np.nan, 140, 260, 520])
TYPE_EFFECTS = np.array([-0.08, 0.0, 0.05, 0.14])

# What the attributes add to the log value of a typical terraced house.
TYPICAL_PRICE = 250_000
TYPICAL_AREA_M2 = 85
AREA_ELASTICITY = 0.7
LOT_ELASTICITY = 0.08
EFFECT_PER_GRADE = 0.05
EFFECT_PER_RATING = 0.015
EFFECT_PER_YEAR_NEWER = 0.001

NOISE = 0.05
TAIL_DEGREES = 3.0
# Far beyond this a price would be a slip of the pen, and not a sale.
MAX_LOG_NOISE = 1.5


@dataclass(frozen=True)
class Market:
    """The true price index of each district: steady growth, which changes once, at `TURN_DATE`."""

    districts: pl.Series
    yearly_growths: Floats
    turn: float

    def log_index(self, district_numbers: Ints, days: Ints) -> Floats:
        years = days / DAYS_PER_YEAR
        years_since_turn = np.maximum(days - TURN_DAY, 0) / DAYS_PER_YEAR
        return self.yearly_growths[district_numbers] * years - self.turn * years_since_turn

    def log_values(self, truth: pl.DataFrame, days: Ints) -> Floats:
        """The log value of each row of `truth` on its day."""
        log_index = self.log_index(truth["district_number"].to_numpy(), days)
        is_run_down = days < _days_of(truth["renovation_date"].fill_null(FIRST_DATE))
        discount = is_run_down * truth["renovation_gain"].to_numpy()
        return truth["base_log_value"].to_numpy() + log_index - discount


@dataclass(frozen=True)
class City:
    """What a user would have, and what they would not.

    Attributes:
        sales: A row for each sale, in order of date, with the columns of `roll`, `sale_date` and `price`.
        roll: A row for each home, sold or not.
        truth: Row for row with `roll`: `parcel_id`, `building`, `district_number`, `location_effect`, `block_effect`,
            `home_effect`, `renovation_date` (null for most), `renovation_gain`, and `base_log_value`, which is the
            log value in good repair on `FIRST_DATE`.
        market: The districts' true indices.
    """

    sales: pl.DataFrame
    roll: pl.DataFrame
    truth: pl.DataFrame
    market: Market

    def true_log_value(self, parcel_ids: Sequence[str] | pl.Series, dates: Dates) -> Floats:
        """The log value of these homes, at one date or at a date each."""
        rows = _places_in(self.truth["parcel_id"], parcel_ids)
        return self.market.log_values(self.truth[rows], _days_of(dates))

    def true_log_index(self, districts: str | Sequence[str] | pl.Series, dates: Dates) -> Floats:
        """The log index, 0 on `FIRST_DATE`. One district or one date is paired with each of the others."""
        names = [districts] if isinstance(districts, str) else districts
        return self.market.log_index(_places_in(self.market.districts, names), _days_of(dates))


def generate_city(
    homes: int = 4000,
    seed: int = 0,
    *,
    sold_share: float = 0.6,
    flat_share: float = 0.4,
    resale_share: float = 0.3,
    renovation_share: float = 0.15,
    renovation_gain: float = 0.25,
    location_effect: float = 0.15,
    block_effect: float = 0.1,
    home_effect: float = 0.07,
    yearly_growth: float = 0.06,
    local_trend: float = 0.02,
    turn: float = 0.12,
    noise: float = NOISE,
    tail_degrees: float | None = TAIL_DEGREES,
    attribute_correlation: float = 0.7,
) -> City:
    """Generate a city and six years of its sales.

    Effects are in log price, and 0 switches one off. With one seed, scaling an effect leaves the homes, the dates of
    their sales and the other effects as they were.

    Args:
        homes: The number of homes on the roll.
        seed: The same seed gives the same city.
        sold_share: The share of the homes that sell at least once.
        flat_share: The share of the homes that are flats. A block's flats have one point and the same attributes.
        resale_share: The share of the sold homes that sell twice.
        renovation_share: The share of the resold homes that are run down at first, and renovated between the sales.
        renovation_gain: What a renovation adds. No attribute shows it.
        location_effect: The standard deviation of the smooth surface of location.
        block_effect: The standard deviation of what a block's flats share, and their neighbours do not.
        home_effect: The standard deviation of what a home keeps from sale to sale, and no attribute shows.
        yearly_growth: The city's growth until `TURN_DATE`.
        local_trend: The standard deviation of the districts' yearly growth around the city's.
        turn: How much lower the yearly growth is after `TURN_DATE`. By default a rise becomes a fall.
        noise: The scale of a price's error around the value.
        tail_degrees: The degrees of freedom of that error, which is Student's t. None makes it normal.
        attribute_correlation: How closely the grade follows size and newness, and the rating newness, from 0 to 1.
    """
    streams = np.random.default_rng(seed).spawn(7)
    layout_rng, attribute_rng, effect_rng, market_rng, date_rng, renovation_rng, noise_rng = streams

    districts_across = int(np.ceil(np.sqrt(homes / HOMES_PER_DISTRICT)))
    buildings = _draw_buildings(layout_rng, homes, flat_share, districts_across)
    buildings = _with_addresses(buildings, districts_across)
    buildings = _with_attributes(attribute_rng, buildings, attribute_correlation)
    buildings = buildings.with_columns(
        location_effect=location_effect * _draw_surface(effect_rng, buildings),
        block_effect=block_effect * effect_rng.normal(size=len(buildings)) * buildings["is_block"].to_numpy(),
    )
    parcels = _parcels_of(buildings).with_columns(home_effect=home_effect * effect_rng.normal(size=homes))

    district_count = districts_across**2
    yearly_growths = yearly_growth + local_trend * market_rng.normal(size=district_count)
    market = Market(_district_names(district_count), yearly_growths, turn)

    is_sold = date_rng.random(homes) < sold_share
    is_resold = is_sold & (date_rng.random(homes) < resale_share)
    first_days, second_days = _draw_sale_days(date_rng, is_resold)
    is_renovated = is_resold & (renovation_rng.random(homes) < renovation_share)
    renovation_days = (first_days + second_days) // 2

    hidden_effects = pl.sum_horizontal("location_effect", "block_effect", "home_effect")
    truth = parcels.select(
        "parcel_id",
        "building",
        "district_number",
        "location_effect",
        "block_effect",
        "home_effect",
        renovation_date=pl.when(pl.Series(is_renovated)).then(_dates_of(renovation_days)),
        renovation_gain=renovation_gain * is_renovated,
        base_log_value=hidden_effects + _log_value_of_attributes(parcels),
    )

    sold_rows = np.concatenate([np.flatnonzero(is_sold), np.flatnonzero(is_resold)])
    sale_days = np.concatenate([first_days[is_sold], second_days[is_resold]])
    errors = _draw_errors(noise_rng, len(sold_rows), noise, tail_degrees)
    prices = np.exp(market.log_values(truth[sold_rows], sale_days) + errors)

    roll = _roll_of(parcels, market)
    sales = roll[sold_rows].select(
        "parcel_id",
        _dates_of(sale_days).alias("sale_date"),
        pl.Series("price", prices.round(-2)),
        pl.exclude("parcel_id"),
    )
    return City(sales.sort("sale_date", "parcel_id"), roll, truth, market)


def _days_of(dates: Dates) -> Ints:
    """Days since `FIRST_DATE`."""
    series = pl.Series([dates] if isinstance(dates, date) else dates, dtype=pl.Date)
    return (series.to_numpy() - np.datetime64(FIRST_DATE)).astype(int)


def _dates_of(days: Ints) -> pl.Series:
    return pl.Series(np.datetime64(FIRST_DATE) + days)


def _places_in(names: pl.Series, wanted: Sequence[str] | pl.Series) -> Ints:
    """Where each of `wanted` is among `names`. An unknown one is an error."""
    places = pl.Series(wanted, dtype=pl.String).replace_strict(names, np.arange(len(names)), return_dtype=pl.Int64)
    return places.to_numpy()


def _pick(choices: Sequence[str], numbers: Ints) -> pl.Series:
    """The choices that the numbers name, starting again after the last."""
    return pl.Series(list(choices)).gather(numbers % len(choices))


def _draw_buildings(rng: np.random.Generator, homes: int, flat_share: float, districts_across: int) -> pl.DataFrame:
    """A row for each house and each block, with its number of homes and its place in metres."""
    flats = round(flat_share * homes)
    sizes = rng.integers(MIN_FLATS_PER_BLOCK, MAX_FLATS_PER_BLOCK + 1, size=flats // MIN_FLATS_PER_BLOCK)
    block_sizes = sizes[np.cumsum(sizes) <= flats]
    houses = homes - block_sizes.sum()
    home_counts = rng.permutation(np.concatenate([block_sizes, np.ones(houses, int)]))
    east, north = rng.uniform(0, districts_across * DISTRICT_WIDTH_M, size=(2, len(home_counts)))
    buildings = pl.DataFrame({"homes": home_counts, "is_block": home_counts > 1, "east": east, "north": north})
    return buildings.with_row_index("building")


def _district_names(count: int) -> pl.Series:
    """The first halves of the postcodes: ZA1 to ZA20, then ZB1 and so on."""
    areas, numbers = np.divmod(np.arange(count), DISTRICTS_PER_POSTCODE_AREA)
    first_letters = _pick(ascii_uppercase[::-1], areas // len(ascii_uppercase))
    second_letters = _pick(ascii_uppercase, areas)
    return first_letters + second_letters + pl.Series(numbers + 1).cast(pl.String)


def _with_addresses(buildings: pl.DataFrame, districts_across: int) -> pl.DataFrame:
    """Add the district, street, house number and postcode. Postcodes that share a longer start are nearer."""
    cell_width_m = DISTRICT_WIDTH_M / STREETS_PER_DISTRICT
    cells = (buildings.select("east", "north").to_numpy() // cell_width_m).astype(int)
    (district_column, district_row), (column, row) = np.divmod(cells.T, STREETS_PER_DISTRICT)
    district_numbers = district_row * districts_across + district_column
    street_numbers = district_numbers * STREETS_PER_DISTRICT + row

    # A sector is a square of four postcodes.
    sectors_across = STREETS_PER_DISTRICT // 2
    sectors = pl.Series(1 + (row // 2) * sectors_across + column // 2).cast(pl.String)
    districts = _district_names(districts_across**2).gather(district_numbers)
    addressed = buildings.with_columns(
        district_number=district_numbers,
        street_number=street_numbers,
        street=_pick(STREET_NAMES, street_numbers) + " " + _pick(STREET_KINDS, street_numbers),
        postcode=districts + " " + sectors + _pick("AB", row) + _pick("DE", column),
    )
    house_numbers = pl.col("east").rank("ordinal").over("street_number")
    return addressed.with_columns(house_number=house_numbers.cast(pl.Int64))


def _correlated(rng: np.random.Generator, scores: Floats, correlation: float) -> Floats:
    """Standard normal scores with this correlation to the given ones."""
    return correlation * scores + np.sqrt(1 - correlation**2) * rng.normal(size=len(scores))


def _with_attributes(rng: np.random.Generator, buildings: pl.DataFrame, correlation: float) -> pl.DataFrame:
    """Add the attributes of each building's homes."""
    count = len(buildings)
    house_types = 1 + rng.choice(len(HOUSE_TYPE_SHARES), size=count, p=HOUSE_TYPE_SHARES)
    types = np.where(buildings["is_block"].to_numpy(), 0, house_types)

    largeness, newness, lot_scores, bedroom_scores = rng.normal(size=(4, count))
    grade_scores = _correlated(rng, (largeness + newness) / np.sqrt(2), correlation)
    rating_scores = _correlated(rng, newness, correlation)

    areas = TYPICAL_AREAS_M2[types] * np.exp(LOG_AREA_DEVIATION * largeness)
    lots = TYPICAL_LOTS_M2[types] * np.exp(LOG_LOT_DEVIATION * lot_scores)
    bedrooms = np.maximum(areas / M2_PER_BEDROOM + bedroom_scores / 2, 1)
    years = np.clip(TYPICAL_YEAR + YEAR_DEVIATION * newness, OLDEST_YEAR, NEWEST_YEAR)
    grades = np.clip(TYPICAL_GRADE + GRADE_DEVIATION * grade_scores, MIN_GRADE, MAX_GRADE)
    ratings = np.clip(RATINGS.index("D") + rating_scores, 0, len(RATINGS) - 1)
    return buildings.with_columns(
        type_number=types,
        floor_area_m2=areas.round(),
        lot_m2=pl.Series(lots.round(), nan_to_null=True),
        bedrooms=bedrooms.round().astype(int),
        year_built=years.round().astype(int),
        grade=grades.round().astype(int),
        rating_number=ratings.round().astype(int),
    )


def _draw_surface(rng: np.random.Generator, buildings: pl.DataFrame) -> Floats:
    """A smooth random surface at the buildings, with a standard deviation of about 1."""
    places = buildings.select("east", "north").to_numpy()
    frequencies = rng.normal(0, 1 / LOCATION_SCALE_M, size=(LOCATION_WAVES, 2))
    phases = rng.uniform(0, 2 * np.pi, size=LOCATION_WAVES)
    waves = (np.cos(places @ frequency + phase) for frequency, phase in zip(frequencies, phases, strict=True))
    return sum(waves) * np.sqrt(2 / LOCATION_WAVES)


def _parcels_of(buildings: pl.DataFrame) -> pl.DataFrame:
    """A row for each home, with its building's columns, a parcel id and, in a block, a flat number."""
    parcels = buildings[np.repeat(np.arange(len(buildings)), buildings["homes"].to_numpy())]
    numbers = pl.int_range(1, pl.len() + 1)
    return parcels.with_columns(
        parcel_id="P" + numbers.cast(pl.String).str.zfill(7),
        flat=pl.when("is_block").then(pl.col("building").cum_count().over("building").cast(pl.Int64)),
    )


def _log_value_of_attributes(parcels: pl.DataFrame) -> pl.Series:
    """The part of each home's log value that its columns explain. Bedrooms add nothing beyond the floor area."""
    types = parcels["type_number"].to_numpy()
    relative_lots = np.nan_to_num(parcels["lot_m2"].to_numpy() / TYPICAL_LOTS_M2[types], nan=1.0)
    return pl.Series(
        np.log(TYPICAL_PRICE)
        + TYPE_EFFECTS[types]
        + AREA_ELASTICITY * np.log(parcels["floor_area_m2"].to_numpy() / TYPICAL_AREA_M2)
        + LOT_ELASTICITY * np.log(relative_lots)
        + EFFECT_PER_GRADE * (parcels["grade"].to_numpy() - TYPICAL_GRADE)
        + EFFECT_PER_RATING * (parcels["rating_number"].to_numpy() - RATINGS.index("D"))
        + EFFECT_PER_YEAR_NEWER * (parcels["year_built"].to_numpy() - TYPICAL_YEAR)
    )


def _draw_sale_days(rng: np.random.Generator, is_resold: NDArray[np.bool_]) -> tuple[Ints, Ints]:
    """The day of each home's first sale, and that of its second, which counts only if it is resold."""
    only_days = rng.integers(LAST_DAY + 1, size=len(is_resold))
    pairs = rng.integers(LAST_DAY + 1 - MIN_DAYS_BETWEEN_SALES, size=(2, len(is_resold)))
    first_days = np.where(is_resold, pairs.min(axis=0), only_days)
    second_days = pairs.max(axis=0) + MIN_DAYS_BETWEEN_SALES
    return first_days, second_days


def _draw_errors(rng: np.random.Generator, count: int, scale: float, degrees: float | None) -> Floats:
    """How far each log price lies from the log value."""
    scores = rng.normal(size=count) if degrees is None else rng.standard_t(degrees, size=count)
    return np.clip(scale * scores, -MAX_LOG_NOISE, MAX_LOG_NOISE)


def sale_noise(seed: int, count: int) -> Floats:
    """How far the log prices of so many more sales would lie from their values, in a city with the usual noise."""
    return _draw_errors(np.random.default_rng([seed, 2]), count, NOISE, TAIL_DEGREES)


def _roll_of(parcels: pl.DataFrame, market: Market) -> pl.DataFrame:
    """The columns that a user would have."""
    south, west = SOUTH_WEST_CORNER
    metres_per_degree_east = METRES_PER_DEGREE * np.cos(np.radians(south))
    return parcels.select(
        "parcel_id",
        "floor_area_m2",
        "bedrooms",
        "year_built",
        _pick(TYPES, parcels["type_number"].to_numpy()).alias("type"),
        "grade",
        _pick(RATINGS, parcels["rating_number"].to_numpy()).alias("energy_rating"),
        "lot_m2",
        "street",
        "house_number",
        "flat",
        "postcode",
        district=market.districts.gather(parcels["district_number"]),
        latitude=(south + pl.col("north") / METRES_PER_DEGREE).round(6),
        longitude=(west + pl.col("east") / metres_per_degree_east).round(6),
    )
