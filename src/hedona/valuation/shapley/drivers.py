"""Why a home has its value: Shapley values that lead from the typical home to the value delivered."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.errors import HedonaError
from hedona.core.homes import Column, Homes
from hedona.core.parallel import slices
from hedona.core.progress import track
from hedona.learners.base import NO_FOLD
from hedona.valuation.price_model import PriceModel
from hedona.valuation.results import money, unvalued
from hedona.valuation.shapley.coalitions import plan_for
from hedona.valuation.shapley.typical import typical_home

DEFAULT_EVALUATIONS = 256
EVALUATIONS_A_PLAYER = 16
MAX_EVALUATIONS = 2048
ROWS_AT_ONCE = 16_384


@dataclass(frozen=True)
class Drivers:
    """`log` has a row a home and a column a source. Each row adds up to `log_value` less `log_typical`."""

    sources: list[str]
    modalities: list[str]
    log_typical: Floats
    log_value: Floats
    log: Floats

    @property
    def typical(self) -> Floats:
        return np.exp(self.log_typical)

    @property
    def value(self) -> Floats:
        return np.exp(self.log_value)

    @property
    def percent(self) -> Floats:
        return 100 * np.expm1(self.log)

    @cached_property
    def money(self) -> Floats:
        """The gap between the two values, shared out in proportion to `log`."""
        gap = self.log_value - self.log_typical
        rate = self.typical * np.divide(np.expm1(gap), gap, out=np.ones(len(gap)), where=gap != 0)
        return np.asarray(self.log * rate[:, None])

    @cached_property
    def ranked(self) -> Ints:
        return np.argsort(-np.abs(self.log), axis=1, kind="stable")


def group_columns(homes: Homes, sources: Mapping[str, str] | None = None) -> dict[str, list[str]]:
    """The columns of each source. Coordinates and districts move as one, since no home has one without the other."""
    groups = defaultdict(list)
    for name, column in homes.columns.items():
        usual = "location" if column.modality == "location" else homes.source_of(name)
        groups[(sources or {}).get(name, usual)].append(name)
    return dict(groups)


def delivering_folds(model: PriceModel, homes: Homes) -> Ints:
    """The fold that each home's value is delivered without."""
    return np.full(len(homes), NO_FOLD) if model.fitted.held_out is None else model.own_folds(homes)


def _differs(own: Column, typical: Column) -> Bools:
    unequal = (own.values != typical.values).reshape(len(own.values), -1).any(axis=1)
    return np.asarray(unequal & ~(own.missing & typical.missing))


def players(homes: Homes, typical: Homes, groups: list[list[str]]) -> Bools:
    """For each home, the groups in which it differs from the typical home. The others cannot move its value."""
    differences = [[_differs(homes.columns[name], typical.columns[name]) for name in names] for names in groups]
    return np.column_stack([np.any(each, axis=0) for each in differences])


def mixed_homes(homes: Homes, typical: Homes, groups: list[list[str]], rows: Ints, own: Bools) -> Homes:
    """For each of `rows`, that home in the groups that `own` marks, and the typical home in the others."""
    columns = {}
    for names, is_own in zip(groups, own.T, strict=True):
        places = np.where(is_own, rows, -1)
        for name in names:
            column = homes.columns[name]
            columns[name] = column.holding(np.concatenate([column.values, typical.columns[name].values])[places])
    return Homes(homes.rows[rows], columns)


def _usual_evaluations(players: int) -> int:
    return min(max(DEFAULT_EVALUATIONS, EVALUATIONS_A_PLAYER * players), MAX_EVALUATIONS)


def _play(
    model: PriceModel, homes: Homes, folds: Ints, groups: list[list[str]], evaluations: int | None
) -> tuple[Floats, Floats]:
    """Each home's log value and Shapley values."""
    typical = typical_home(model)
    playing = players(homes, typical, groups)
    playing[~playing.any(axis=1), 0] = True
    plans = [plan_for(count, evaluations or _usual_evaluations(count)) for count in playing.sum(axis=1).tolist()]
    counts = [len(plan.coalitions) for plan in plans]
    rows = np.repeat(np.arange(len(homes)), counts)
    own = playing[rows]
    own[playing[rows]] = np.concatenate([plan.coalitions.ravel() for plan in plans])
    worth = model.predict(mixed_homes(homes, typical, groups, rows, own), folds[rows])
    log_value, log = np.empty(len(homes)), np.zeros(playing.shape)
    for row, (plan, part) in enumerate(zip(plans, np.split(worth, np.cumsum(counts)[:-1]), strict=True)):
        log_value[row], log[row, playing[row]] = part[len(part) // 2], plan.shapley_values(part)
    return log_value, log


def explain_homes(
    model: PriceModel,
    homes: Homes,
    evaluations: int | None = None,
    sources: Mapping[str, str] | None = None,
    *,
    delivered: bool = True,
) -> Drivers:
    """Exact where `evaluations` predictions a home cover every coalition. `sources` regroups some columns.

    Unless `delivered`, a home that is among the sales is explained by the fit that has seen it.
    """
    groups = group_columns(model.sales, sources)
    if evaluations is not None and not 0 < evaluations <= MAX_EVALUATIONS:
        raise HedonaError(f"A home can have from 1 to {MAX_EVALUATIONS:,} evaluations, not {evaluations:,}.")
    log_value, log = np.empty(len(homes)), np.empty((len(homes), len(groups)))
    folds = delivering_folds(model, homes) if delivered else np.full(len(homes), NO_FOLD)
    parts = slices(len(homes), ROWS_AT_ONCE // max(evaluations or 0, _usual_evaluations(len(groups))))
    for part in track(parts, "Explaining values") if len(parts) > 1 else parts:
        log_value[part], log[part] = _play(model, homes.take(part), folds[part], list(groups.values()), evaluations)
    modalities = [model.sales.columns[names[0]].modality for names in groups.values()]
    return Drivers(list(groups), modalities, log_value - log.sum(axis=1), log_value, log)


def driver_columns(model: PriceModel, homes: Homes, count: int) -> dict[str, pl.Series]:
    """Each home's `count` largest drivers. With `typical_value` and the other drivers, they add up to its value."""
    drivers, blank = explain_homes(model, homes), np.where(unvalued(homes), np.nan, 0)
    rows, rest = np.arange(len(homes)), money(drivers.value) - money(drivers.typical)
    columns = {"typical_value": pl.Series(money(drivers.typical) + blank, nan_to_null=True)}
    for rank in range(min(count, len(drivers.sources))):
        source = drivers.ranked[:, rank]
        amount = money(drivers.money[rows, source])
        absent = np.where(amount == 0, np.nan, blank)
        names = np.array([*drivers.sources, None], object)[np.where(np.isnan(absent), -1, source)]
        columns[f"driver_{rank + 1}"] = pl.Series(names.tolist(), dtype=pl.String)
        columns[f"driver_{rank + 1}_amount"] = pl.Series(amount + absent, nan_to_null=True)
        columns[f"driver_{rank + 1}_pct"] = pl.Series(drivers.percent[rows, source].round(2) + absent, nan_to_null=True)
        rest -= amount
    return columns | {"other_drivers_amount": pl.Series(money(rest.round(6)) + blank, nan_to_null=True)}
