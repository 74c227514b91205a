"""A linear stand-in for the model, which says what unknown facts are likely to add to a value.

Each fact is one score, and a value is the sum of the scores' effects and of the place's. Among neighbours, the effect
of the unknown facts is regressed on the known ones.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.coordinates import to_cartesian
from hedona.core.homes import Homes, Kind
from hedona.preprocessing.attributes import category_codes, common_levels
from hedona.preprocessing.linear import solve_ridge
from hedona.preprocessing.neighbours import NeighbourIndex
from hedona.preprocessing.scaling import RankScaler
from hedona.tables.places.ladder import rungs

MAX_SALES_USED = 40_000
NEIGHBOURS = 20
# A district for this purpose is the finest rung whose places have this many sales on average.
MIN_SALES_A_DISTRICT = 15
# A level's mean is drawn towards the market's as if by this many sales.
LEVEL_PRIOR_SALES = 5
RIDGE_PENALTY = 10.0
# Levels whose means differ by less than this, in log value, differ only by rounding.
MIN_DEVIATION = 1e-6


@dataclass(frozen=True)
class LevelScores:
    """A category as one score: its level's mean value, standardised. The last score is for an unseen level."""

    levels: list[str | None]
    scores: Floats

    @classmethod
    def fit(cls, values: Array, log_values: Floats) -> Self:
        levels = common_levels(values)
        codes = category_codes(values, levels)
        means = np.bincount(codes, log_values - log_values.mean()) / (np.bincount(codes) + LEVEL_PRIOR_SALES)
        return cls(levels, np.append(means / max(means[codes].std(), MIN_DEVIATION), 0))

    def transform(self, values: Array) -> Floats:
        return np.asarray(self.scores[category_codes(values, self.levels)])


@dataclass(frozen=True)
class Regression:
    """For one set of unknown facts: how their joint effect is made, and how it goes with the known facts.

    Attributes:
        effects: The slope of each unknown score, and 0 for a known one.
        slopes: The slope of the joint effect on each known score, and 0 for an unknown one.
        deviation: The standard deviation of the joint effect around that regression.
        gains: For each score, how much of that variance would go if it were known too.
    """

    effects: Floats
    slopes: Floats
    deviation: float
    gains: Floats


@dataclass(frozen=True)
class Surrogate:
    """The scores are those of `scalers`, and last the place's effect, whose slope is 1.

    Attributes:
        scalers: What turns each attribute into a score.
        slopes: The effect of each score on log value.
        near_covariance: The scores' covariance among neighbours.
        district_covariance: The same within districts.
        market_covariance: The same over the whole market.
        penalty: The ridge penalty of a regression on the known scores, as a share of their unit variance.
    """

    scalers: dict[str, RankScaler | LevelScores]
    slopes: Floats
    near_covariance: Floats
    district_covariance: Floats
    market_covariance: Floats
    penalty: float

    @classmethod
    def fit(cls, sales: Homes, facts: list[str], log_values: Floats) -> Self:
        """`log_values` are the model's held-out values of the sales, at one date."""
        sample = slice(None, None, len(sales) // MAX_SALES_USED + 1)
        sales = sales.take(sample)
        log_values = log_values[sample]
        local_values = less_local_means(sales, log_values[:, None])[:, 0]
        scalers: dict[str, RankScaler | LevelScores] = {}
        for name in facts:
            column = sales.columns[name]
            if column.modality == "attributes":
                is_number = column.kind is Kind.NUMBER
                scalers[name] = (
                    RankScaler.fit(column.values) if is_number else LevelScores.fit(column.values, local_values)
                )
        attributes = _attribute_scores(sales, scalers)
        slopes = solve_ridge(less_local_means(sales, attributes), local_values, RIDGE_PENALTY)
        scores = np.column_stack([attributes, log_values - attributes @ slopes])
        return cls(
            scalers=scalers,
            slopes=np.append(slopes, 1),
            near_covariance=_covariance(less_local_means(sales, scores)),
            district_covariance=_covariance(_less_group_means(scores, _district_codes(sales))),
            market_covariance=_covariance(scores - scores.mean(axis=0)),
            penalty=RIDGE_PENALTY / len(sales),
        )

    def scores(self, homes: Homes, log_values: Floats | None = None) -> Floats:
        """Each home's scores. The place's effect is known only where the value is, and is 0 otherwise."""
        attributes = _attribute_scores(homes, self.scalers)
        place = np.zeros(len(homes)) if log_values is None else log_values - attributes @ self.slopes[:-1]
        return np.column_stack([attributes, place]).astype(np.float32)

    def regression(self, is_unknown: Bools, covariance: Floats, directions: Floats) -> Regression:
        """`is_unknown` has an item for each score. The place's effect is never a predictor.

        Where `directions` is 1 or -1, the unknown facts may only go that way with a known score.
        """
        effects = np.where(is_unknown, self.slopes, 0)
        known = np.flatnonzero(~is_unknown[:-1])
        among_known = covariance[np.ix_(known, known)] + self.penalty * np.eye(len(known))
        on_known = np.linalg.solve(among_known, covariance[known])
        slopes = np.zeros(len(effects))
        slopes[known] = on_known @ effects
        slopes[slopes * directions < 0] = 0
        left = covariance - covariance[:, known] @ on_known
        with_joint_effect = left @ effects
        gains = np.where(is_unknown, with_joint_effect**2 / (left.diagonal() + 1e-6), 0)
        variance = max(float(effects @ with_joint_effect), 0.0)
        return Regression(effects, slopes, variance**0.5, gains)


def _attribute_scores(homes: Homes, scalers: dict[str, RankScaler | LevelScores]) -> Floats:
    scores = np.empty((len(homes), len(scalers)))
    for place, (name, scaler) in enumerate(scalers.items()):
        scores[:, place] = scaler.transform(homes.columns[name].values)
    return np.nan_to_num(scores, copy=False)


def _covariance(centred: Floats) -> Floats:
    return centred.T @ centred / len(centred)


def _district_codes(sales: Homes) -> Ints:
    for name in rungs(sales):
        levels = common_levels(sales.columns[name].values)
        if len(levels) * MIN_SALES_A_DISTRICT <= len(sales):
            return category_codes(sales.columns[name].values, levels)
    return np.zeros(len(sales), int)


def less_local_means(sales: Homes, values: Floats) -> Floats:
    """Columns of figures less their means over each sale's nearest sales, or without positions over its district."""
    if sales.position is None or sales.centre() is None:
        return _less_group_means(values, _district_codes(sales))
    points = to_cartesian(sales.position)
    nearest = NeighbourIndex(points).nearest(points, min(NEIGHBOURS, len(sales)))
    # A sale without a position is compared with itself, and so plays no part.
    neighbours = np.where(np.isfinite(nearest.metres), nearest.rows, np.arange(len(sales))[:, None])
    total = np.zeros(values.shape)
    for rows in neighbours.T:
        total += values[rows]
    return np.asarray(values - total / neighbours.shape[1])


def _less_group_means(values: Floats, groups: Ints) -> Floats:
    totals = np.zeros((groups.max() + 1, values.shape[1]))
    np.add.at(totals, groups, values)
    return np.asarray(values - (totals / np.bincount(groups)[:, None])[groups])
