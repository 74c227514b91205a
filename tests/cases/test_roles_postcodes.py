"""Sales with postcodes and no coordinates, whose prices follow the district and the sector."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hedona

QUICK = {"kernel_steps": 10, "trees": 60}
DISTRICTS = {"E1": -0.3, "E14": 0.3, "SW19": 0.1, "N7": -0.1}


def british_market(size, units, seed):
    """Homes in the full codes that end in `units`, and their true values."""
    random = np.random.default_rng(seed)
    districts = random.choice(list(DISTRICTS), size)
    sectors = random.integers(1, 4, size)
    areas = random.integers(40, 160, size)
    truth = 5000 * areas * np.exp([DISTRICTS[district] for district in districts] + 0.08 * (sectors - 2))
    codes = [f"{district} {sector}{random.choice(units)}" for district, sector in zip(districts, sectors, strict=True)]
    prices = (truth * np.exp(random.normal(0, 0.04, size))).round()
    return pl.DataFrame({"postcode": codes, "area_m2": areas, "price": prices}), truth


@pytest.fixture(scope="module")
def british():
    sales, _ = british_market(400, [f"A{letter}" for letter in "ABDEFGHJLN"], seed=0)
    return hedona.Valuer(settings=QUICK).fit(sales)


def test_a_british_postcode_is_no_text(british):
    assert british.pipeline.schema.roles["postcode"] == "postcode"


def test_an_unseen_postcode_keeps_its_district_and_sector(british):
    homes, truth = british_market(100, ["XY", "ZZ"], seed=1)
    values = british.value(homes.drop("price"))["value"].to_numpy()
    assert np.abs(np.log(values / truth)).mean() < 0.05  # without its district, a home is off by 0.2


def test_a_zip_that_a_spreadsheet_formatted_gives_the_same_values(town):
    zips = pl.Series(60_601 + np.arange(150) % 6)
    sales = town.sales[:150].drop("latitude", "longitude", "description", "id").with_columns(zip=zips)
    valuer = hedona.Valuer("ridge").fit(sales[:120])
    homes = sales[120:].drop("price")
    formatted = homes.with_columns(zip=pl.Series([f"{code:,}" for code in homes["zip"]]))
    assert_frame_equal(valuer.value(formatted), valuer.value(homes))
