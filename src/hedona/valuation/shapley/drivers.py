"""Why a home has its value: Shapley values that lead from the typical home to the value delivered."""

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
from hedona.valuation.results import money, number_column, text_column
from hedona.valuation.shapley.coalitions import sample_coalitions
from hedona.valuation.shapley.typical import typical_home

DEFAULT_EVALUATIONS = 256
EVALUATIONS_A_PLAYER = 16
MAX_EVALUATIONS = 2048
ROWS_AT_ONCE = 16_384


@dataclass(frozen=True)
class Drivers:
    """Shapley values of some homes' log values.

    `log` has a row a home and a column a source. Each row adds up to `log_value` less `log_typical`.
    """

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


def _default_evaluations(players: int) -> int:
    return min(max(DEFAULT_EVALUATIONS, EVALUATIONS_A_PLAYER * players), MAX_EVALUATIONS)


def _shapley_values(
    model: PriceModel, homes: Homes, folds: Ints, groups: list[list[str]], evaluations: int | None
) -> tuple[Floats, Floats]:
    """Each home's log value, and the Shapley value of each group of columns."""
    typical = typical_home(model)
    playing = players(homes, typical, groups)
    # The typical home itself still needs one player, to be valued at all.
    playing[~playing.any(axis=1), 0] = True
    player_counts = playing.sum(axis=1).tolist()
    samples = [sample_coalitions(count, evaluations or _default_evaluations(count)) for count in player_counts]

    # One prediction values every coalition of every home.
    sizes = [len(sample.coalitions) for sample in samples]
    rows = np.repeat(np.arange(len(homes)), sizes)
    own = playing[rows]
    own[playing[rows]] = np.concatenate([sample.coalitions.ravel() for sample in samples])
    worth = model.predict(mixed_homes(homes, typical, groups, rows, own), folds[rows])
    worth_by_home = np.split(worth, np.cumsum(sizes)[:-1])

    log_values = np.empty(len(homes))
    log_effects = np.zeros(playing.shape)
    for row, (sample, own_worth) in enumerate(zip(samples, worth_by_home, strict=True)):
        log_values[row] = own_worth[sample.full_coalition]
        log_effects[row, playing[row]] = sample.shapley_values(own_worth)
    return log_values, log_effects


def explain_homes(
    model: PriceModel,
    homes: Homes,
    evaluations: int | None = None,
    sources: Mapping[str, str] | None = None,
    *,
    delivered: bool = True,
) -> Drivers:
    """The drivers of each home's value.

    They are exact where `evaluations` predictions a home cover every coalition. `sources` regroups some columns.
    Unless `delivered`, a home that is among the sales is explained by the fit that has seen it.
    """
    groups = model.sales.by_source(sources)
    if evaluations is not None and not 0 < evaluations <= MAX_EVALUATIONS:
        raise HedonaError(f"A home can have from 1 to {MAX_EVALUATIONS:,} evaluations, not {evaluations:,}.")
    log_value = np.empty(len(homes))
    log = np.empty((len(homes), len(groups)))
    folds = delivering_folds(model, homes) if delivered else np.full(len(homes), NO_FOLD)
    parts = slices(len(homes), ROWS_AT_ONCE // max(evaluations or 0, _default_evaluations(len(groups))))
    for part in track(parts, "Explaining values") if len(parts) > 1 else parts:
        log_value[part], log[part] = _shapley_values(
            model, homes.take(part), folds[part], list(groups.values()), evaluations
        )
    modalities = [model.sales.columns[names[0]].modality for names in groups.values()]
    return Drivers(list(groups), modalities, log_value - log.sum(axis=1), log_value, log)


def driver_columns(drivers: Drivers, count: int, unvalued: Bools) -> dict[str, pl.Series]:
    """Each home's `count` largest drivers. With `typical_value` and the other drivers, they add up to its value."""
    rows = np.arange(len(unvalued))
    typical = money(drivers.typical)
    rest = money(drivers.value) - typical
    columns = {"typical_value": number_column(typical, unvalued)}
    for rank in range(min(count, len(drivers.sources))):
        source = drivers.ranked[:, rank]
        amount = money(drivers.money[rows, source])
        absent = unvalued | (amount == 0)
        names = np.array(drivers.sources, object)[source]
        names[absent] = None
        columns[f"driver_{rank + 1}"] = text_column(names)
        columns[f"driver_{rank + 1}_amount"] = number_column(amount, absent)
        columns[f"driver_{rank + 1}_pct"] = number_column(drivers.percent[rows, source].round(2), absent)
        rest -= amount
    columns["other_drivers_amount"] = number_column(money(rest.round(6)), unvalued)
    return columns
