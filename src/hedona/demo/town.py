"""A generated town. Its prices follow known effects, so tests can check that a method finds them."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Floats
from hedona.core.coordinates import EARTH_RADIUS_M

CENTRE = (47.0, 8.0)
FIRST_DAY = date(2022, 1, 1)
YEARS = 3
RATINGS = ("G", "F", "E", "D", "C", "B", "A")
SALES_PER_KM2 = 80


@dataclass(frozen=True)
class Effects:
    """What each thing adds to log price. `condition`, `plot` and `street_trees` show only in pictures."""

    area_elasticity: float = 0.75
    per_decade_newer: float = 0.015
    house: float = 0.10
    location: float = 0.18  # per standard deviation of the hidden desirability
    yearly_growth: float = 0.06
    rating_step: float = 0.02
    ndvi: float = 0.25  # per whole unit
    lake_view: float = 0.12  # told only in the description
    condition: float = 0.05
    plot: float = 0.03
    street_trees: float = 0.02
    noise: float = 0.06


@dataclass(frozen=True)
class Field:
    """A smooth random surface with a standard deviation of about 1."""

    frequencies: Floats
    phases: Floats

    @classmethod
    def draw(cls, rng: np.random.Generator, scale_m: float, waves: int = 48) -> "Field":
        return cls(rng.normal(0, 1 / scale_m, (waves, 2)), rng.uniform(0, 2 * np.pi, waves))

    def at(self, east: Floats, north: Floats) -> Floats:
        waves = zip(self.frequencies, self.phases, strict=True)
        total = sum(np.cos(east * across + north * up + phase) for (across, up), phase in waves)
        return np.asarray(total * np.sqrt(2 / len(self.phases)))


@dataclass(frozen=True)
class Landscape:
    """The town's hidden surfaces, over metres east and north of `CENTRE`."""

    half_width_m: float
    districts: Field
    blocks: Field
    greenery: Field

    def desirability(self, east: Floats, north: Floats) -> Floats:
        return 0.97 * self.districts.at(east, north) + 0.25 * self.blocks.at(east, north)

    def ndvi(self, east: Floats, north: Floats) -> Floats:
        """Better districts are greener too, which confounds a naive estimate of the premium."""
        greenness = 0.42 + 0.07 * self.districts.at(east, north) + 0.12 * self.greenery.at(east, north)
        return np.asarray(np.clip(greenness, 0, 0.9))


@dataclass(frozen=True)
class Town:
    """`sales` is what a user would have. `truth` holds, row for row, what they would not."""

    sales: pl.DataFrame
    truth: pl.DataFrame
    effects: Effects
    landscape: Landscape


def to_degrees(east: Floats, north: Floats) -> tuple[Floats, Floats]:
    """The latitude and longitude of points in the town."""
    across = EARTH_RADIUS_M * np.cos(np.radians(CENTRE[0]))
    return CENTRE[0] + np.degrees(north / EARTH_RADIUS_M), CENTRE[1] + np.degrees(east / across)


def _describe(rng: np.random.Generator, lake_view: Floats, rating: Floats) -> pl.Series:
    def one_of(*phrases: str) -> pl.Series:
        return pl.Series(phrases).gather(rng.integers(len(phrases), size=len(rating)))

    def where(applies: Array, phrase: str) -> pl.Series:
        return pl.Series(["", phrase]).gather(applies.astype(int))

    claims_green = rng.random(len(rating)) < np.where(rating >= 5, 0.6, 0.05)
    return (
        one_of("A bright home", "A quiet home", "A practical home", "A family home", "A well-kept home")
        + one_of(" close to shops.", " near the school.", " on a side street.", " by the bus stop.")
        + where(lake_view, " Wide lake view from the terrace.")
        + where(claims_green, " Solar panels and a heat pump keep bills low.")
        + one_of(" Viewings on request.", " Free from next month.", " Cellar included.", " Parking nearby.", "")
    )


def generate_town(size: int = 2000, seed: int = 0, effects: Effects | None = None) -> Town:
    """Generate `size` sales. Green homes are also newer and better placed, as real ones are."""
    effects = effects or Effects()
    rng = np.random.default_rng(seed)
    half_width = 500 * np.sqrt(max(size, 500) / SALES_PER_KM2)
    landscape = Landscape(half_width, Field.draw(rng, 1800), Field.draw(rng, 350), Field.draw(rng, 150))
    east, north = rng.uniform(-half_width, half_width, (2, size))
    desirability = landscape.desirability(east, north)
    ndvi = landscape.ndvi(east, north)
    is_house = rng.random(size) < 0.4
    area = np.round(np.exp(rng.normal(4.4 + 0.4 * is_house, 0.3)))
    built = np.clip(np.round(rng.normal(1980, 24, size)), 1880, 2021)
    rating = np.clip(np.round(3 + (built - 1980) / 28 + 0.5 * desirability + rng.normal(0, 1, size)), 0, 6)
    days = rng.integers(365 * YEARS, size=size)
    lake_view = (rng.random(size) < 0.12).astype(float)
    condition, plot, street_trees = rng.normal(size=(3, size))
    log_value = (
        np.log(480_000)
        + effects.area_elasticity * np.log(area / 100)
        + effects.per_decade_newer * (built - 1980) / 10
        + effects.house * is_house
        + effects.location * desirability
        + effects.yearly_growth * days / 365.25
        + effects.rating_step * (rating - 3)
        + effects.ndvi * (ndvi - 0.42)
        + effects.lake_view * lake_view
        + effects.condition * condition
        + effects.plot * plot
        + effects.street_trees * street_trees
    )
    # Old homes sell less predictably, so honest ranges are not one width for all.
    noise = effects.noise * np.exp((1980 - built) / 60) * rng.normal(size=size)
    latitude, longitude = to_degrees(east, north)
    sales = pl.DataFrame(
        {
            "id": "G" + pl.Series(np.arange(1, size + 1)).cast(pl.String).str.zfill(5),
            "date": np.datetime64(FIRST_DAY) + days,
            "price": np.round(np.exp(log_value + noise), -2),
            "latitude": latitude.round(6),
            "longitude": longitude.round(6),
            "area_m2": area,
            "rooms": np.maximum(np.round(area / 28 + rng.normal(0, 0.5, size)), 1),
            "year_built": built.astype(int),
            "type": pl.Series(["flat", "house"]).gather(is_house.astype(int)),
            "energy_rating": pl.Series(RATINGS).gather(rating.astype(int)),
            "description": _describe(rng, lake_view, rating),
        }
    )
    hidden = {"east": east, "north": north, "desirability": desirability, "ndvi": ndvi, "lake_view": lake_view}
    seen_in_pictures = {"condition": condition, "plot": plot, "street_trees": street_trees}
    truth = pl.DataFrame({"value": np.exp(log_value), **hidden, **seen_in_pictures})
    return Town(sales, truth, effects, landscape)
