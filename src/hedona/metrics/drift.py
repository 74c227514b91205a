"""Whether an input's distribution has changed: the population stability index (PSI)."""

import numpy as np
from scipy.special import chdtrc

from hedona.core.arrays import Ints

# Half a home in every bin keeps the logarithm finite.
_PRIOR_COUNT = 0.5


def population_stability(earlier: Ints, later: Ints) -> tuple[float, float]:
    """The PSI of two samples of bins, and the chance of one so large if both came from one distribution."""
    bins = np.unique(np.concatenate([earlier, later]))
    shares = []
    for sample in (earlier, later):
        counts = np.bincount(np.searchsorted(bins, sample), minlength=len(bins)) + _PRIOR_COUNT
        shares.append(counts / counts.sum())
    psi = float((shares[1] - shares[0]) @ np.log(shares[1] / shares[0]))
    # Scaled by the samples' sizes, the PSI of one distribution with itself is chi-squared.
    scaled = psi / (1 / len(earlier) + 1 / len(later))
    return psi, float(chdtrc(max(len(bins) - 1, 1), scaled))
