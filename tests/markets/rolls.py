"""Generated assessment rolls of the generated city: an honest one, and others with one planted fault each."""

from datetime import date, timedelta

import numpy as np
import polars as pl
from markets.city import City

VALUES_DATE = date(2023, 1, 1)
GROUPS = ("A", "B", "C")
ASSESSORS_NOISE = 0.07
# An honest assessor is also a little off in whole postcodes.
POSTCODE_NOISE = 0.02


def generate_roll(
    city: City,
    seed: int = 0,
    *,
    chased_share: float = 0.0,
    tilt: float = 0.0,
    group_bias: float = 0.0,
    unsold_lag: float = 0.0,
    noise: float = ASSESSORS_NOISE,
) -> pl.DataFrame:
    """The city's roll with `assessed`, each home's value on `VALUES_DATE`, and a `group` that follows place and value.

    Args:
        city: The homes and their true values.
        seed: The same seed gives the same errors and groups, whatever is planted.
        chased_share: The share of the homes sold in the year before the date whose value is set near their price.
        tilt: The slope of the log ratio on log value. Below 0 the roll is regressive.
        group_bias: How much higher the homes of the last group are valued.
        unsold_lag: How much lower the homes that did not sell in that year are valued.
        noise: The standard deviation of the assessor's error.
    """
    rng = np.random.default_rng([seed, 1])
    roll = city.roll
    log_values = city.true_log_value(roll["parcel_id"], VALUES_DATE)
    postcodes = roll["postcode"].rank("dense").to_numpy() - 1
    errors = noise * rng.normal(size=len(roll)) + POSTCODE_NOISE * rng.normal(size=postcodes.max() + 1)[postcodes]

    # The last group lives more in the north and in cheaper homes.
    def scores(numbers):
        return (numbers - numbers.mean()) / numbers.std()

    leaning = 0.6 * scores(roll["latitude"].to_numpy()) - 0.6 * scores(log_values) + rng.normal(size=len(roll))
    groups = np.searchsorted(np.quantile(leaning, [0.4, 0.75]), leaning)
    planted = tilt * (log_values - log_values.mean()) + np.log1p(group_bias) * (groups == len(GROUPS) - 1)
    assessed = np.exp(log_values + errors + planted)

    last_year = city.sales.filter(pl.col("sale_date").is_between(VALUES_DATE - timedelta(365), VALUES_DATE, "left"))
    latest = last_year.unique("parcel_id", keep="last").select("parcel_id", "price")
    prices = roll.join(latest, on="parcel_id", how="left", maintain_order="left")["price"].to_numpy()
    is_chased = ~np.isnan(prices) & (rng.random(len(roll)) < chased_share)
    assessed = np.where(is_chased, prices * np.exp(0.015 * rng.normal(size=len(roll))), assessed)
    assessed = np.where(np.isnan(prices), (1 - unsold_lag) * assessed, assessed)
    return roll.with_columns(group=pl.Series(np.array(GROUPS)[groups]), assessed=pl.Series(assessed.round(-2)))


def sales_with(city: City, roll: pl.DataFrame) -> pl.DataFrame:
    """The city's sales with the roll's two columns."""
    return city.sales.join(roll.select("parcel_id", "group", "assessed"), on="parcel_id", maintain_order="left")
