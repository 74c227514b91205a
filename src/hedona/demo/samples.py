"""The manual's sample files: a generated town's sales, and the tables that each kind of user would bring."""

from datetime import date

import numpy as np
import polars as pl

from hedona.demo.town import FIRST_DAY, Town, generate_town

SOLD = 600
UNSOLD = 200
LOANS = 60
# Later sales are kept apart, as those that arrive after a model was fitted.
LAST_DAY_OF_SALES = date(2024, 8, 31)
ASSESSMENT_DAY = date(2024, 1, 1)
# An assessment rises by this much for each 1% of true value, so the roll is regressive.
ASSESSMENT_ELASTICITY = 0.8
ASSESSMENT_ERROR = 0.05
LOAN_SHARES = (0.55, 0.95)
WORKS_PER_M2 = 250


def _records(town: Town) -> pl.DataFrame:
    """The town's sales, with a district, and with whole numbers written as such."""
    is_east = town.truth["east"].to_numpy() > 0
    is_north = town.truth["north"].to_numpy() > 0
    district = pl.Series("district", ["Mill", "Harbour", "Old Town", "Hillside"]).gather(is_east + 2 * is_north)
    return town.sales.with_columns(pl.col("price", "area_m2", "rooms").cast(pl.Int64)).insert_column(3, district)


def _with_slips(sales: pl.DataFrame) -> pl.DataFrame:
    """With a gift, and a sale that was entered twice."""
    gift = sales[10].with_columns(price=pl.lit(1, pl.Int64))
    return pl.concat([sales[:10], gift, sales[11:21], sales[20:]])


def _homes(sold: pl.DataFrame, unsold: pl.DataFrame) -> pl.DataFrame:
    """Two ordinary homes, one that sold before, one with few facts, and one with a slip in its floor area."""
    house = unsold.filter(type="house", energy_rating="D")[0]
    flat = unsold.filter(type="flat")[0]
    few_facts = unsold.filter(type="flat")[1].select("id", "district", "area_m2", "rooms")
    mistyped = unsold.filter(type="house")[-1].with_columns(pl.col("area_m2") * 10)
    return pl.concat([house, flat, sold[0], few_facts, mistyped], how="diagonal").drop("date", "price")


def _roll(town: Town, records: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    years_on = (ASSESSMENT_DAY - records["date"]).dt.total_days().to_numpy() / 365.25
    log_value = np.log(town.truth["value"].to_numpy()) + town.effects.yearly_growth * years_on
    middle = np.median(log_value)
    log_assessed = middle + ASSESSMENT_ELASTICITY * (log_value - middle) + rng.normal(0, ASSESSMENT_ERROR, len(records))
    return records.drop("date", "price").with_columns(assessed=np.exp(log_assessed).round(-3).astype(int))


def _book(sold: pl.DataFrame, rng: np.random.Generator) -> pl.DataFrame:
    """Loans on homes that sold in the town's first two years, with the cost of a retrofit."""
    bought = sold.filter(pl.col("date").dt.year() < FIRST_DAY.year + 2)[-LOANS:]
    balance = bought["price"].to_numpy() * rng.uniform(*LOAN_SHARES, LOANS)
    book = bought.rename({"price": "origination_price", "date": "origination_date"})
    return book.with_columns(balance=balance.round(-3).astype(int), works=pl.col("area_m2") * WORKS_PER_M2)


def sample_tables() -> dict[str, pl.DataFrame]:
    """Each file's name, and its table. They are the same on every run."""
    rng = np.random.default_rng(0)
    town = generate_town(SOLD + UNSOLD)
    records = _records(town)
    is_recorded = pl.col("date") <= LAST_DAY_OF_SALES
    sold = records[:SOLD].filter(is_recorded)
    return {
        "sales.csv": _with_slips(sold),
        "new-sales.csv": records.filter(~is_recorded),
        "homes.csv": _homes(sold, records[SOLD:].filter(is_recorded)),
        "roll.csv": _roll(town, records, rng),
        "book.csv": _book(sold, rng),
    }
