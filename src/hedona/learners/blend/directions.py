"""Which attributes may never lower a value, and which way each of them runs."""

import numpy as np

from hedona.core.arrays import Floats
from hedona.core.homes import RISING_TAGS, Homes, Tag
from hedona.learners.blend.gaussian_process.rising import KNOTS, RisingColumn
from hedona.learners.blend.neighbourhoods import Neighbourhoods
from hedona.learners.blend.tree_features import OwnAttributes, ProcessPrediction, TreeFeature
from hedona.preprocessing.design_matrix import Design, DesignEncoder
from hedona.preprocessing.linear import solve_ridge

RIDGE_PENALTY = 10.0
MAX_SALES_USED = 50_000


def rising_columns(sales: Homes, encoder: DesignEncoder, design: Design, log_prices: Floats) -> list[RisingColumn]:
    """The floor area, the certificates and the grades.

    On some scales 1 is the best grade, so a bare number runs the way that prices do when all else is equal.
    """
    columns = []
    slopes = None
    for name, place in encoder.places.items():
        column = sales.columns[name]
        if column.modality != "attributes" or not column.tags & RISING_TAGS:
            continue
        sign = 1
        if Tag.GRADE in column.tags and not column.levels:
            slopes = _linear_slopes(design, log_prices) if slopes is None else slopes
            sign = 1 if slopes[place] >= 0 else -1
        columns.append(RisingColumn(place, sign, list(KNOTS)))
    return columns


def tree_directions(
    design: Design, rising: list[RisingColumn], features: list[TreeFeature], neighbourhoods: Neighbourhoods
) -> dict[str, list[int]]:
    """LightGBM's monotone constraints, by feature. The process rises with those columns, so the trees rise with it."""
    by_score = [0] * design.scores.shape[1]
    for column in rising:
        by_score[column.place] = column.sign
    own_directions = {feature.name: feature.directions(neighbourhoods) for feature in features}
    return {
        OwnAttributes.name: [0] * design.codes.shape[1] + by_score,
        ProcessPrediction.name: [1 if rising else 0],
        **{name: directions for name, directions in own_directions.items() if directions is not None},
    }


def _linear_slopes(design: Design, log_prices: Floats) -> Floats:
    sample = slice(None, None, len(design) // MAX_SALES_USED + 1)
    dense = design.dense[sample].astype(np.float64)
    return solve_ridge(dense - dense.mean(axis=0), log_prices[sample], RIDGE_PENALTY)
