"""Fitting each fact's effect: an additive regression of the model's values among neighbours, with signs held."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Bools, Floats
from hedona.core.homes import Column, Homes, Kind, Tag
from hedona.preprocessing.attributes import category_codes, common_levels
from hedona.tables.parsing.units import measures, words_of
from hedona.valuation.adjustments.distinct_facts import number_facts, restated_facts
from hedona.valuation.adjustments.effects import CategoryEffect, Effect, NumberEffect, steps_among
from hedona.valuation.facts.surrogate import less_local_means

# A curve has a corner at each of these quantiles. The outer ones keep a mistyped figure from setting a rate.
KNOT_QUANTILES = (0.001, 0.05, 0.25, 0.5, 0.75, 0.95, 0.999)
# A rate is averaged over this share of the column's standard deviation to each side, or over one step of a scale.
WINDOW_DEVIATIONS = 0.5
MAX_LEVELS = 30
MIN_SALES_A_LEVEL = 3
# Each slope and level is drawn towards 0 as if by this many sales.
PRIOR_SALES = 3.0
# A fact that goes this clearly with value among neighbours, as bedrooms do, is never adjusted the other way.
CLEAR_CORRELATION = 0.2
# A fact matters by its usual effect or, if it is as rare as a waterfront, by this share of its largest effect.
SHARE_OF_LARGEST_EFFECT = 0.1
MIN_IMPORTANCE = 0.004
# A grid with more lines is no longer read, and its many small lines only swell the gross adjustment.
MAX_EFFECTS = 16
_NAMES_AN_AREA = r"\b(?:area|size|surface)\b|flache|superfic|面积"


@dataclass(frozen=True)
class _Term:
    """One column of the sales as regressors: a ramp between each two `knots`, or else a mark for each of `levels`."""

    name: str
    column: Column
    regressors: Floats
    knots: Floats | None = None
    levels: list[str | None] | None = None
    grades: Floats | None = None


def fit_effects(sales: Homes, log_values: Floats, blank_is_none: Collection[str], elasticity: float) -> list[Effect]:
    """The effects that are worth a line. `log_values` are those of the sales, all at one date.

    In the columns of `blank_is_none` a blank is a level, such as no garage. `elasticity` carries the floor area's
    curve past the sales.
    """
    restated = restated_facts(sales, log_values)
    terms = [_number_term(name, sales.columns[name]) for name in number_facts(sales) if name not in restated]
    for name, column in sales.of_modality("attributes").items():
        if column.kind is Kind.CATEGORY:
            terms.append(_category_term(name, column, name in blank_is_none))
    if not terms:
        return []
    local = less_local_means(sales, np.column_stack([*(term.regressors for term in terms), log_values]))
    products = local.T @ local
    owners = np.repeat(np.arange(len(terms)), [term.regressors.shape[1] for term in terms])

    free = _solve(products, np.zeros(len(owners)), np.ones(len(owners), bool))
    directions = np.array([_direction(term, owners == place, products, free) for place, term in enumerate(terms)])
    slopes = _solve(products, directions[owners], np.ones(len(owners), bool))
    importances = np.array([_importance(term, slopes[owners == place]) for place, term in enumerate(terms)])
    is_kept = importances >= max(MIN_IMPORTANCE, np.sort(importances)[-MAX_EFFECTS:][0])
    slopes = _solve(products, directions[owners], is_kept[owners])
    return [_effect(term, slopes[owners == place], elasticity) for place, term in enumerate(terms) if is_kept[place]]


def _number_term(name: str, column: Column) -> _Term:
    grades = np.unique(column.values[~column.missing]) if Tag.GRADE in column.tags and column.levels else None
    column = column.holding(steps_among(grades, column.values))
    known = column.values[~column.missing]
    knots = np.unique(np.quantile(known, KNOT_QUANTILES, method="nearest"))
    if len(knots) == 1:
        knots = np.array([known.min(), known.max()])
    ramps = np.clip((column.values[:, None] - knots[:-1]) / np.diff(knots), 0, 1)
    ramps = np.where(column.missing[:, None], np.nanmean(ramps, axis=0), ramps)
    return _Term(name, column, ramps, knots=knots, grades=grades)


def _category_term(name: str, column: Column, blank_is_none: bool) -> _Term:
    levels = common_levels(column.values, MAX_LEVELS, MIN_SALES_A_LEVEL)
    levels = [level for level in levels if level is not None or blank_is_none]
    marks = category_codes(column.values, levels)[:, None] == np.arange(len(levels))
    return _Term(name, column, marks.astype(float), levels=levels)


def _solve(products: Floats, directions: Floats, is_used: Bools) -> Floats:
    """Ridge slopes from the cross-products of the regressors and, last, the target. None goes against its direction.

    A slope that would is set to 0, and the others are fitted again.
    """
    is_used = is_used.copy()
    while True:
        used = np.flatnonzero(is_used)
        slopes = np.zeros(len(is_used))
        normal_matrix = products[np.ix_(used, used)] + PRIOR_SALES * np.eye(len(used))
        slopes[used] = np.linalg.solve(normal_matrix, products[used, -1])
        is_backwards = slopes * directions < 0
        if not is_backwards.any():
            return slopes
        is_used &= ~is_backwards


def _is_area(term: _Term) -> bool:
    is_named = re.search(_NAMES_AN_AREA, words_of(term.name)) is not None
    return Tag.AREA in term.column.tags or measures(term.column.unit) == "area" or is_named


def _direction(term: _Term, is_own: Bools, products: Floats, free_slopes: Floats) -> int:
    """1 if more of a number may only raise a value, -1 if it may only lower it, and 0 if it may do either.

    Old homes can be prized and so can new ones. On a scale of bare numbers, 1 may be the best grade or the worst.
    """
    if term.knots is None or Tag.BUILT in term.column.tags:
        return 0
    if term.column.levels or _is_area(term):
        return 1
    own = np.flatnonzero(is_own)
    among_own = products[np.ix_(own, own)]
    alone = products[own, -1].sum() / np.sqrt(max(among_own.sum() * products[-1, -1], np.finfo(float).tiny))
    if abs(alone) >= CLEAR_CORRELATION and Tag.GRADE not in term.column.tags:
        return 1 if alone > 0 else -1
    all_else_equal = (among_own @ free_slopes[own]).sum()
    return 1 if all_else_equal >= 0 else -1


def _importance(term: _Term, slopes: Floats) -> float:
    """The floor area and a rating always get a line."""
    if not term.column.tags.isdisjoint({Tag.AREA, Tag.CERTIFICATE}):
        return np.inf
    effects = term.regressors @ slopes
    return float(max(effects.std(), SHARE_OF_LARGEST_EFFECT * np.ptp(effects)))


def _effect(term: _Term, slopes: Floats, elasticity: float) -> Effect:
    mean = (term.regressors @ slopes).mean()
    if term.knots is None:
        assert term.levels is not None
        return CategoryEffect(term.name, term.levels, slopes - mean)
    known = term.column.values[~term.column.missing].clip(term.knots[0], term.knots[-1])
    window = max(WINDOW_DEVIATIONS * float(known.std()), float(np.diff(np.unique(known)).min()))
    is_floor_area = Tag.AREA in term.column.tags and term.knots[0] > 0
    effects = np.cumsum([0, *slopes]) - mean
    return NumberEffect(term.name, term.knots, effects, window, elasticity if is_floor_area else 0.0, term.grades)
