"""A what-if for many homes: each one's gain, net of costs and against its loan, and the totals."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from hedona.core.arrays import Array, Bools, Floats
from hedona.core.homes import Homes
from hedona.studies.green.what_if import Retrofit
from hedona.valuation.results import money, number_column, text_column

UP = "moves up"
STAYS = "stays"
DOWN = "moves down"
NO_RATING = "left out: no rating"
BEYOND = "left out: beyond the sales"
NO_VALUE = "left out: no value"
ONE_STEP_UP = "one step up"


def _sum(amounts: Floats) -> float:
    return float(money(np.array(amounts.sum())))


def _ltv_pct(loans: Floats, values: Floats) -> Floats:
    return np.asarray(np.round(100 * loans / values, 1))


@dataclass(frozen=True)
class Portfolio:
    """Homes that each move from `present` to `target`, in steps. `costs` and `loans` are None if not given."""

    retrofit: Retrofit
    present: Floats
    target: Floats
    target_name: str
    values: Floats
    costs: Floats | None
    loans: Floats | None

    @classmethod
    def of(
        cls,
        retrofit: Retrofit,
        homes: Homes,
        values: Floats,
        to: str | float | None = None,
        start: str | float | None = None,
        costs: Floats | None = None,
        loans: Floats | None = None,
    ) -> Self:
        """Each home goes to `to`, or else one step up. `start` stands in for what the homes have now."""
        present = retrofit.steps_of(homes) if start is None else np.full(len(homes), retrofit.read_level(start))
        if to is None:
            target = np.minimum(present + 1, retrofit.span[1])
            name = ONE_STEP_UP
        else:
            level = retrofit.read_level(to)
            target = np.full(len(homes), level)
            name = str(retrofit.of.spell(np.array([level]))[0])
        return cls(retrofit, present, np.where(retrofit.covers(present), target, np.nan), name, values, costs, loans)

    @cached_property
    def _status(self) -> Array:
        cases = {
            NO_VALUE: np.isnan(self.values),
            NO_RATING: np.isnan(self.present),
            BEYOND: np.isnan(self.target),
            UP: self.target > self.present,
            DOWN: self.target < self.present,
        }
        return np.select(list(cases.values()), list(cases), STAYS).astype(object)

    @cached_property
    def _counted(self) -> Bools:
        return np.isin(self._status, [UP, STAYS, DOWN])

    @cached_property
    def _gains(self) -> Floats:
        """Three rows of money: each home's gain, low and high."""
        return np.asarray(self.values * np.expm1(self.retrofit.log_gains(self.present, self.target)))

    def _spent(self, costs: Floats) -> Floats:
        """Work is done only on a home that moves up."""
        return np.where(self._counted, np.where(self._status == UP, costs, 0), np.nan)

    def by_home(self, names: pl.DataFrame) -> pl.DataFrame:
        """A row for every home, the largest gain first."""
        table = names.with_columns(attribute=pl.lit(self.retrofit.attribute))
        table = table.hstack(self.retrofit.moves(self.present, self.target, self.values))
        table.insert_column(table.get_column_index("gain_pct"), number_column(money(self.values)).alias("value"))
        extras = {}
        if self.costs is not None:
            spent = self._spent(self.costs)
            extras["cost"] = spent
            extras |= dict(zip(("net_gain", "net_low", "net_high"), money(self._gains - spent), strict=True))
        if self.loans is not None:
            extras["loan"] = self.loans
            extras["ltv_before_pct"] = _ltv_pct(self.loans, self.values)
            extras["ltv_after_pct"] = _ltv_pct(self.loans, self.values + self._gains[0])
        table = table.with_columns(
            **{name: number_column(amounts) for name, amounts in extras.items()},
            verdict=pl.lit(self.retrofit.verdict),
            status=text_column(self._status),
        )
        return table.sort("gain", descending=True, nulls_last=True, maintain_order=True)

    def _sums(self, rows: Bools) -> dict[str, Any]:
        """The figures of some homes that all have a gain."""
        gains = self.retrofit.total_gain(self.present[rows], self.target[rows], self.values[rows])
        sums: dict[str, Any] = {"homes": int(rows.sum()), "value": _sum(self.values[rows])}
        sums |= dict(zip(("gain", "low", "high"), money(gains).tolist(), strict=True))
        if self.costs is not None:
            spent = self._spent(self.costs)
            costed = rows & (self._status == UP) & ~np.isnan(spent)
            sums["cost"] = _sum(spent[costed])
            sums["net_gain"] = _sum((self._gains[0] - spent)[costed])
            sums["homes_without_cost"] = int((rows & np.isnan(spent)).sum())
        if self.loans is not None:
            lent = rows & ~np.isnan(self.loans)
            sums["loan"] = _sum(self.loans[lent])
            for name, values in {"ltv_before_pct": self.values, "ltv_after_pct": self.values + self._gains[0]}.items():
                sums[name] = float(_ltv_pct(self.loans[lent].sum(), values[lent].sum())) if lent.any() else np.nan
            sums["homes_without_loan"] = int((rows & ~lent).sum())
        return sums

    def total(self) -> pl.DataFrame:
        """One row. Its gain is that of the homes that move up, less the discount of those that move down."""
        row = self._sums(self._counted) | {
            "verdict": self.retrofit.verdict,
            "attribute": self.retrofit.attribute,
            "to": self.target_name,
            "gain_moving_up": _sum(self._gains[0, self._status == UP]),
            "discount_moving_down": _sum(self._gains[0, self._status == DOWN]),
            "homes_left_out": int((~self._counted).sum()),
        }
        return pl.DataFrame([row]).fill_nan(None)

    def by_label(self) -> pl.DataFrame:
        """A row for each present level, worst first, and one for each reason to leave homes out.

        Homes with numbers in place of levels are grouped by the way that they move.
        """
        rows = []
        for status in (UP, STAYS, DOWN):
            moving = self._status == status
            if not self.retrofit.levels and moving.any():
                rows.append({"from": None, "to": self.target_name, "status": status} | self._sums(moving))
            for rank in np.unique(self.present[moving]) if self.retrofit.levels else ():
                own = moving & (self.present == rank)
                level, target = self.retrofit.of.spell(np.array([rank, self.target[own][0]]))
                rows.append({"from": level, "to": target, "status": status} | self._sums(own))
        for status in (NO_RATING, BEYOND, NO_VALUE):
            own = self._status == status
            if own.any():
                value = _sum(self.values[own])
                rows.append({"from": None, "to": None, "status": status, "homes": int(own.sum()), "value": value})
        nothing = np.zeros(len(self.values), bool)
        texts = dict.fromkeys(("from", "to", "status"), str)
        schema = texts | {name: type(figure) for name, figure in self._sums(nothing).items()}
        return pl.DataFrame(rows, schema).fill_nan(None)
