"""Why a home has its value: Shapley values that lead from the typical home to the value delivered."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import polars as pl

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.parallel import slices
from hedona.core.progress import track
from hedona.core.properties import UNKNOWN
from hedona.learners.base import NO_FOLD
from hedona.valuation.point_model import PointModel, Subjects
from hedona.valuation.price_model import Appraisal, PriceModel
from hedona.valuation.results import money, number_column, text_column
from hedona.valuation.shapley.coalitions import sample_coalitions
from hedona.valuation.shapley.game import Game
from hedona.valuation.shapley.second_order import second_order_values

DEFAULT_EVALUATIONS = 256
EVALUATIONS_A_PLAYER = 16
MAX_EVALUATIONS = 2048
ROWS_AT_ONCE = 32_768
HISTORY = "earlier sales"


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


def _default_evaluations(players: int) -> int:
    return min(max(DEFAULT_EVALUATIONS, EVALUATIONS_A_PLAYER * players), MAX_EVALUATIONS)


def _shapley_values(game: Game, evaluations: int | None) -> tuple[Floats, Floats]:
    """Each home's log value, and the Shapley value of each group of columns."""
    playing = game.playing.copy()
    # A home with no player still needs one, to be valued at all. It is the same on both sides.
    playing[~playing.any(axis=1), 0] = True
    player_counts = playing.sum(axis=1).tolist()
    samples = [sample_coalitions(count, evaluations or _default_evaluations(count)) for count in player_counts]

    # One prediction values every coalition of every home.
    sizes = [len(sample.coalitions) for sample in samples]
    rows = np.repeat(np.arange(len(playing)), sizes)
    members = np.zeros((len(rows), playing.shape[1]), bool)
    members[playing[rows]] = np.concatenate([sample.coalitions.ravel() for sample in samples])
    worth_by_home = np.split(game.worth(rows, members), np.cumsum(sizes)[:-1])

    log_values = np.empty(len(playing))
    log_effects = np.zeros(playing.shape)
    for row, (sample, own_worth) in enumerate(zip(samples, worth_by_home, strict=True)):
        log_values[row] = own_worth[sample.full_coalition]
        log_effects[row, playing[row]] = sample.shapley_values(own_worth)
    return log_values, log_effects


def _explain(
    model: PointModel,
    subjects: Subjects,
    groups: dict[str, list[str]],
    solve: Callable[[Game], tuple[Floats, Floats]],
    predictions_a_home: int,
) -> Drivers:
    size = len(subjects.homes)
    log_value = np.empty(size)
    log = np.empty((size, len(groups)))
    # A large model predicts tile by tile and fold by fold, so a part should touch few of either.
    homes = subjects.homes
    latitudes = np.zeros(size) if homes.position is None else homes.position[:, 0]
    order = np.lexsort((latitudes, subjects.folds))
    parts = [order[some] for some in slices(size, ROWS_AT_ONCE // predictions_a_home)]
    for part in track(parts, "Explaining values") if len(parts) > 1 else parts:
        log_value[part], log[part] = solve(Game(model, subjects.take(part), list(groups.values())))
    modalities = [model.sales.columns[names[0]].modality for names in groups.values()]
    drivers = Drivers(list(groups), modalities, log_value - log.sum(axis=1), log_value, log)
    return _with_own_fold(drivers, model.from_own_fold(subjects.sale))


def _with_own_fold(drivers: Drivers, from_own_fold: Floats) -> Drivers:
    """What the other homes of a sold home's fold add is evidence of its place, or of the market if there is none."""
    log = drivers.log.copy()
    log_typical = drivers.log_typical
    if "location" in drivers.modalities:
        log[:, drivers.modalities.index("location")] += from_own_fold
    else:
        log_typical = log_typical + from_own_fold
    return replace(drivers, log_typical=log_typical, log_value=drivers.log_value + from_own_fold, log=log)


def explain_homes(
    model: PointModel,
    homes: Homes,
    evaluations: int | None = None,
    sources: Mapping[str, str] | None = None,
    *,
    delivered: bool = True,
) -> Drivers:
    """The drivers of each home's blind value.

    They are exact where `evaluations` predictions a home cover every coalition. `sources` regroups some columns.
    Unless `delivered`, a home that is among the sales is explained by the fit that has seen it.
    """
    if evaluations is not None and not 0 < evaluations <= MAX_EVALUATIONS:
        raise HedonaError(f"A home can have from 1 to {MAX_EVALUATIONS:,} evaluations, not {evaluations:,}.")
    subjects = model.subjects(homes)
    if not delivered:
        subjects = replace(subjects, sale=np.full(len(homes), UNKNOWN), folds=np.full(len(homes), NO_FOLD))
    return _explain_by_sampling(model, subjects, model.sales.by_source(sources), evaluations)


def _explain_by_sampling(
    model: PointModel, subjects: Subjects, groups: dict[str, list[str]], evaluations: int | None
) -> Drivers:
    most_evaluations = max(evaluations or 0, _default_evaluations(len(groups)))
    return _explain(model, subjects, groups, partial(_shapley_values, evaluations=evaluations), most_evaluations)


def explain_appraisal(model: PriceModel, appraisal: Appraisal) -> Drivers:
    """The drivers of the values that were delivered. A home's earlier sales are one, wherever sales have dates."""
    groups = model.sales.by_source()
    if model.calibrated.second_order_drivers:
        drivers = _explain(model, appraisal.subjects, groups, second_order_values, len(groups) + 1)
    else:
        drivers = _explain_by_sampling(model, appraisal.subjects, groups, None)
    return drivers if model.index is None else with_history(drivers, appraisal.from_history)


def with_history(drivers: Drivers, from_history: Floats) -> Drivers:
    """The drivers of blind values, and as one more what the homes' earlier prices add."""
    return Drivers(
        sources=[*drivers.sources, HISTORY],
        modalities=[*drivers.modalities, "history"],
        log_typical=drivers.log_typical,
        log_value=drivers.log_value + from_history,
        log=np.column_stack([drivers.log, from_history]),
    )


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
