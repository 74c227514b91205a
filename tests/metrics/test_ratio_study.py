import numpy as np
import pytest
from scipy import stats

from hedona.metrics.ratio_study import ratio_statistics, ratio_study


def sample(size, seed=0, tilt=0.0):
    rng = np.random.default_rng(seed)
    worth = np.exp(rng.normal(12, 0.5, size))
    prices, values = worth * np.exp(rng.normal(0, 0.08, (2, size)))
    return prices, values * (worth / np.exp(12)) ** tilt


def test_a_case_worked_by_hand():
    found = ratio_statistics(np.array([100, 200, 400.0]), np.array([120, 200, 360.0]))
    assert found["median_ratio"] == 1
    assert found["cod"] == pytest.approx(10)
    assert found["prd"] == pytest.approx((3.1 / 3) / (680 / 700))


def test_prb_is_scipys_slope():
    prices, values = sample(200, tilt=-0.1)
    median = np.median(values / prices)
    line = stats.linregress(np.log2((values / median + prices) / 2), (values / prices - median) / median)
    assert ratio_statistics(prices, values)["prb"] == pytest.approx(line.slope)


@pytest.mark.parametrize("size", [300, 4000])
def test_intervals_agree_with_scipys_bootstrap(size):
    prices, values = sample(size)
    study = ratio_study(prices, values)
    for name in ("cod", "prd", "prb"):
        low, high = stats.bootstrap(
            (prices, values),
            lambda *pair, axis, name=name: ratio_statistics(*pair)[name],
            paired=True,
            n_resamples=500,
            method="percentile",
            random_state=1,
        ).confidence_interval
        assert (study[f"{name}_low"], study[f"{name}_high"]) == pytest.approx((low, high), abs=0.15 * (high - low))


def test_repeats_of_the_same_sales_do_not_narrow_the_interval():
    prices, values = sample(150)
    once, repeated = ratio_study(prices, values), ratio_study(np.tile(prices, 5), np.tile(values, 5), sales=150)
    assert repeated["cod_high"] - repeated["cod_low"] == pytest.approx(once["cod_high"] - once["cod_low"], rel=0.2)


def test_regressive_values_fail_and_fair_ones_pass():
    fair, regressive = ratio_study(*sample(1000)), ratio_study(*sample(1000, tilt=-0.2))
    assert all(fair[f"{name}_pass"] for name in ("median_ratio", "cod", "prd", "prb"))
    assert (regressive["median_ratio_pass"], regressive["prd_pass"], regressive["prb_pass"]) == (True, False, False)


def test_a_handful_of_sales_gets_no_mark():
    study = ratio_study(*sample(3))
    assert study["cod"] > 0
    assert (study["cod_low"], study["cod_pass"]) == (None, None)


def test_fair_values_in_small_groups_seldom_fail_though_their_figure_is_often_outside():
    studies = [ratio_study(*sample(30, seed)) for seed in range(100)]
    assert sum(abs(study["prb"]) > 0.05 for study in studies) >= 5
    assert sum(not study["prb_pass"] for study in studies) <= 2


def test_the_vei_compares_the_dearest_group_with_the_cheapest():
    prices = np.arange(100.0, 1300, 100)
    ratios = np.repeat([1.1, 0.9], 6)
    assert ratio_statistics(prices, prices * ratios)["vei"] == pytest.approx(-20)
