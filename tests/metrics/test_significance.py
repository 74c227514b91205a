import numpy as np
import pytest
from scipy import stats

from hedona.metrics.significance import block_interval, describe_runs, paired_tests


def test_paired_tests_agree_with_scipy():
    first, second = np.random.default_rng(0).normal([[0], [0.5]], size=(2, 10))
    student, ranks = stats.ttest_rel(first, second), stats.wilcoxon(first, second)
    assert list(paired_tests(first - second).values()) == pytest.approx([*student, *ranks])


@pytest.mark.parametrize("differences", [[0.1], [0.1, 0.1, 0.1]])
def test_runs_that_do_not_vary_prove_nothing(differences):
    assert np.isnan(paired_tests(np.array(differences))["t_p"])


def test_the_interval_of_runs_is_students():
    figures = np.array([0.11, 0.12, 0.10, 0.15, 0.13])
    found = describe_runs(figures)
    assert (found["low"], found["high"]) == pytest.approx(stats.t.interval(0.95, 4, figures.mean(), stats.sem(figures)))
    assert found["median"] == 0.12


def test_blocks_keep_the_interval_honest_when_neighbours_err_together():
    rng, blocks = np.random.default_rng(0), np.repeat(np.arange(30), 20)
    by_block = by_home = 0
    for _ in range(20):
        errors = rng.normal(size=30)[blocks] + rng.normal(size=600)
        by_block += np.prod(block_interval(errors, blocks)) < 0
        by_home += np.prod(block_interval(errors, np.arange(600))) < 0
    assert by_block >= 18
    assert by_home <= 14
