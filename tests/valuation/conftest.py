"""A generated city with blocks of flats and resales, and one model of it that the tests of behaviour share."""

from datetime import timedelta

import polars as pl
import pytest
from markets.checks import QUICK
from markets.city import LAST_DATE, generate_city

import hedona


@pytest.fixture(scope="session")
def city():
    return generate_city(2400, seed=2, flat_share=0.25, resale_share=0.4)


@pytest.fixture(scope="session")
def city_valuer(city):
    return hedona.Valuer(settings=QUICK).fit(city.sales)


@pytest.fixture(scope="session")
def roll(city):
    """Every home, to be valued shortly before the last sales."""
    return city.roll.with_columns(sale_date=pl.lit(LAST_DATE - timedelta(30)))


@pytest.fixture(scope="session")
def unsold(city, roll):
    return roll.join(city.sales, on="parcel_id", how="anti", maintain_order="left")


@pytest.fixture(scope="session")
def sold(city, roll):
    earlier = city.sales.filter(pl.col("sale_date") < roll["sale_date"][0])
    return roll.join(earlier, on="parcel_id", how="semi", maintain_order="left")
