"""How far values are from prices."""

import numpy as np

from hedona.core.arrays import Floats

# A miss of exactly 10% counts as within 10%, whatever the logarithms did to its last digit.
_ROUNDING = 1e-9


def log_errors(log_prices: Floats, log_values: Floats) -> dict[str, float]:
    """MAE, RMSE, MSE and R² in log price. R² is NaN where the prices do not vary."""
    errors = log_values - log_prices
    mse = float(np.square(errors).mean())
    r2 = 1 - mse / float(log_prices.var()) if np.ptp(log_prices) else np.nan
    return {"log_mae": float(np.abs(errors).mean()), "log_rmse": mse**0.5, "log_mse": mse, "log_r2": r2}


def percentage_errors(prices: Floats, values: Floats) -> dict[str, float]:
    """Shares of the price. `bias` is the median error with its sign, positive where values are too high."""
    errors = values / prices - 1
    sizes = np.abs(errors)
    return {
        "mdape": float(np.median(sizes)),
        "ppe10": float((sizes <= 0.1 + _ROUNDING).mean()),
        "ppe20": float((sizes <= 0.2 + _ROUNDING).mean()),
        "bias": float(np.median(errors)),
    }


def range_quality(prices: Floats, values: Floats, low: Floats, high: Floats) -> dict[str, float]:
    """The share of prices inside their range, and the median range as a share of its value. NaN without ranges."""
    coverage = np.nan if np.isnan(low).any() else float(((low <= prices) & (prices <= high)).mean())
    return {"coverage": coverage, "width": float(np.median((high - low) / values))}
