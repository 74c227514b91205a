import numpy as np
import pytest
from saving import saved_and_loaded

from hedona.core.errors import HedonaError
from hedona.core.homes import DATE, Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.extractors.series import STALE, TOO_EARLY, Series

MONTHLY = "month,rate\n2024-01-01,1\n2024-02-01,2\n2024-03-01,3\n"
REVISED = "period,published,rate\n2024-01,2024-02-10,1\n2024-02,2024-03-10,2\n2024-01,2024-03-20,9\n"


def sold(*dates):
    days = np.array(dates, "datetime64[D]").astype(float)
    return Homes(np.arange(len(days)), {DATE: Column(Kind.DATE, days, "time")})


@pytest.fixture
def fit(tmp_path):
    def run(text, *dates, settings=""):
        (tmp_path / "rates.csv").write_text(text)
        return Series.fit(sold(*dates), Inputs.of(series=f"{tmp_path / 'rates.csv'}{settings}"))

    return run


@pytest.mark.parametrize(
    ("text", "settings", "last_day_of_1"),
    [
        ("date,rate\n2024-03-20,2\n2024-01-05,1\n2024-06-02,3\n", "", "2024-03-20"),
        (MONTHLY, "", "2024-03-31"),
        (MONTHLY, ",lag=0", "2024-01-31"),
        ("date,rate\n2024-01-31,1\n2024-02-29,2\n2024-03-31,3\n", "", "2024-03-31"),
        ("Year;Month;rate\n2024;Jan;1,0%\n2024;Feb;2,0%\n2024;Mar;3,0%\n", "", "2024-03-31"),
        ("quarter,rate\n2023-Q4,1\n2024-Q1,2\n2024-Q2,3\n", "", "2024-05-01"),
        ("year,rate\n2022,1\n2023,2\n2024,3\n", "", "2024-01-31"),
        (REVISED, "", "2024-03-09"),
    ],
)
def test_a_sale_gets_only_what_was_known(fit, text, settings, last_day_of_1):
    day = np.datetime64(last_day_of_1)
    homes = fit(text, day, day + 1, day + 15, settings=settings)[1]
    assert list(homes.of_modality("time")) == [DATE, "rate"]
    assert homes.columns["rate"].values.tolist() == [1, 2, 2]


def test_dates_beyond_the_series_are_flagged_and_a_newer_file_mends_that(fit, tmp_path):
    series, homes = fit(MONTHLY, "2023-01-01", "2025-03-01")
    np.testing.assert_equal(homes.columns["rate"].values, [np.nan, 3])
    assert (homes.flags[TOO_EARLY].tolist(), homes.flags[STALE].tolist()) == ([True, False], [False, True])
    (tmp_path / "newer.csv").write_text(MONTHLY + "2025-01-01,7\n")
    loaded = saved_and_loaded(series)
    assert loaded.add(sold("2025-03-05"), Inputs()).columns["rate"].values == [3]
    assert loaded.add(sold("2025-03-05"), Inputs.of(series=tmp_path / "newer.csv")).columns["rate"].values == [7]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (MONTHLY + "2024-03-01,4\n", "", "several values for 2024-03-01"),
        (MONTHLY, ",lag=-5", "future"),
        ("bank,rate\nA,1\n", "", "needs dates"),
        ("date,note\n2024-01-01,cut\n", "", "column of numbers"),
    ],
)
def test_a_mistake_in_a_series_is_named(fit, text, settings, message):
    with pytest.raises(HedonaError, match=message):
        fit(text, "2024-05-01", settings=settings)
