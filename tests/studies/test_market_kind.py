import polars as pl
import pytest
from markets.city import generate_city

from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline
from hedona.studies.market_kind import market_kind

NEW_AND_ALIKE = [2005 + pl.col("year_built") % 10, 90 + pl.col("floor_area_m2") % 30]
SPREAD_OUT = [52.5 + 40 * (pl.col("latitude") - 52.5), -2 + 40 * (pl.col("longitude") + 2)]


@pytest.mark.parametrize(("changes", "kind"), [([], "mixed"), (NEW_AND_ALIKE, "uniform"), (SPREAD_OUT, "rural")])
def test_the_kind_follows_the_homes(changes, kind):
    sales = generate_city(500, flat_share=0, resale_share=0).sales
    sales = sales.with_columns(change.alias(change.meta.root_names()[0]) for change in changes)
    assert market_kind(InputPipeline.infer(sales, None, Inputs(), priced=True)[1]) == kind


def test_a_few_sales_across_a_large_city_do_not_make_it_rural():
    sales = generate_city(3000, flat_share=0, resale_share=0, sold_share=1).sales
    sales = sales.select("price", latitude=52.5 + 6 * (pl.col("latitude") - 52.5), longitude=6 * pl.col("longitude"))
    homes = InputPipeline.infer(sales, None, Inputs(), priced=True)[1]
    few = homes.take(slice(210))
    assert market_kind(few) == "rural"
    assert market_kind(few, [homes]) == "mixed"
