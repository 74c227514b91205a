"""How sure a measured figure is: 95% intervals and paired tests."""

import numpy as np
from scipy.special import stdtrit

from hedona.core.arrays import Floats, Ints

RESAMPLES = 2000


def block_interval(numbers: Floats, blocks: Ints, seed: int = 0) -> tuple[float, float]:
    """The interval of the mean of a number a home, by resampling whole blocks of homes."""
    places = np.unique(blocks, return_inverse=True)[1]
    sums = np.bincount(places, numbers)
    sizes = np.bincount(places)
    count = len(sizes)
    if count < 2:
        return np.nan, np.nan
    rng = np.random.default_rng(seed)
    draws = (rng.integers(count, size=count) for _ in range(RESAMPLES))
    ends = np.quantile([sums[drawn].sum() / sizes[drawn].sum() for drawn in draws], [0.025, 0.975])
    # A bootstrap of few blocks is too narrow by what Student's t adds to the normal.
    widening = stdtrit(count - 1, 0.975) / 1.96 * np.sqrt(count / (count - 1))
    low, high = numbers.mean() + widening * (ends - numbers.mean())
    return float(low), float(high)


def describe_runs(figures: Floats) -> dict[str, float]:
    """The mean of some runs' figures with Student's interval, and their median and standard deviation."""
    count = len(figures)
    mean = float(figures.mean())
    deviation = float(figures.std(ddof=1)) if count > 1 else np.nan
    reach = float(stdtrit(max(count - 1, 1), 0.975)) * deviation / count**0.5
    return {
        "mean": mean,
        "median": float(np.median(figures)),
        "sd": deviation,
        "low": mean - reach,
        "high": mean + reach,
    }


def paired_tests(differences: Floats) -> dict[str, float]:
    """The two-sided paired t and Wilcoxon signed-rank tests. NaN unless the runs' differences vary."""
    if len(differences) < 2 or np.ptp(differences) < 1e-12:
        return dict.fromkeys(("t", "t_p", "wilcoxon", "wilcoxon_p"), np.nan)
    from scipy import stats

    student = stats.ttest_1samp(differences, 0)
    ranks = stats.wilcoxon(differences)
    figures = {"t": student.statistic, "t_p": student.pvalue, "wilcoxon": ranks.statistic, "wilcoxon_p": ranks.pvalue}
    return {name: float(figure) for name, figure in figures.items()}
