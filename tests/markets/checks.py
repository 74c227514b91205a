"""Judging values against the planted truth of the generated city."""

import numpy as np

QUICK = {"kernel_steps": 40, "trees": 120}
# The city's default noise: Student's t with 3 degrees of freedom, at this scale.
NOISE = 0.05


def errors(city, homes, values):
    """Each log value less the true one."""
    return np.log(values["value"].to_numpy()) - city.true_log_value(homes["parcel_id"], homes["sale_date"])


def mean_error(city, homes, values):
    return np.abs(errors(city, homes, values)).mean()


def coverage(city, homes, values):
    """The share of new prices of these homes, twenty for each, that lie inside the ranges."""
    noise = NOISE * np.random.default_rng(0).standard_t(3, (20, len(homes)))
    prices = np.exp(city.true_log_value(homes["parcel_id"], homes["sale_date"]) + noise)
    return ((values["low"].to_numpy() <= prices) & (prices <= values["high"].to_numpy())).mean()


def widths(values):
    return np.log(values["high"] / values["low"]).to_numpy()


def shifts(before, after):
    return np.log(after["value"] / before["value"]).to_numpy()
