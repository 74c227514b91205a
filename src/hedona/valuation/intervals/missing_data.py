"""What it costs when a home lacks text or pictures that the sales had, measured by hiding them from held-out sales."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.homes import POSITION, Homes

# These are inferred where they are missing, and the date is always known.
FACT_MODALITIES = ("attributes", "location", "time")
# If this many sales lack a modality, their own errors show the cost. Hiding it would count that again.
MIN_SALES_TO_BE_COMMON = 30
MIN_SHARE_TO_BE_COMMON = 0.05
MIN_PROBES = 100
MAX_PROBES = 1500


@dataclass(frozen=True)
class Gap:
    """`excess` is the growth in error variance, as a share of the usual, when all of `columns` are missing."""

    name: str
    columns: list[str]
    excess: float


@dataclass(frozen=True)
class MissingDataPenalty:
    """The gaps that a home can have, and that few sales had."""

    gaps: list[Gap]

    @classmethod
    def measure(cls, sales: Homes, score: Callable[[Homes, Ints], Floats], budget: int, lots: Ints) -> Self:
        """`score` gives the held-out errors, over their expected size, of altered copies of some rows of the sales.

        It is asked for about `budget` rows, those with the lowest `lots`.
        """
        rare = {name: columns for name, columns in _modalities(sales).items() if not _is_common(sales, columns)}
        if not rare:
            return cls([])
        count = int(np.clip(budget // (len(rare) + 1), MIN_PROBES, MAX_PROBES))
        rows = np.argsort(lots, kind="stable")[:count]
        probes = sales.take(rows)
        whole = np.abs(score(probes, rows))
        gaps = []
        for name, columns in rare.items():
            had_it = ~probes.lacking(columns)
            hidden = np.abs(score(hiding(probes, columns, had_it), rows))
            growth = hidden[had_it].sum() / max(whole[had_it].sum(), 1e-9)
            gaps.append(Gap(name, columns, max(float(growth) ** 2 - 1, 0)))
        return cls(gaps)

    def found_in(self, homes: Homes) -> list[tuple[Gap, Bools]]:
        """Each gap that some of the homes have, with those homes."""
        found = [(gap, homes.lacking(gap.columns)) for gap in self.gaps]
        return [(gap, lacking) for gap, lacking in found if lacking.any()]


def commonly_missing(sales: Homes) -> list[list[str]]:
    """The columns of each modality that many sales lack, the position among them."""
    groups = list(_modalities(sales).values())
    if sales.position is not None:
        groups.append([POSITION])
    return [columns for columns in groups if _is_common(sales, columns)]


def hiding(homes: Homes, names: list[str], rows: Bools) -> Homes:
    """The homes with some columns made missing in some rows."""
    columns = {}
    for name in names:
        values = homes.columns[name].values.copy()
        values[rows] = homes.columns[name].blank(1).values
        columns[name] = homes.columns[name].holding(values)
    return homes.with_columns(columns)


def _modalities(sales: Homes) -> dict[str, list[str]]:
    return {name: list(sales.of_modality(name)) for name in sales.modalities if name not in FACT_MODALITIES}


def _is_common(sales: Homes, columns: list[str]) -> bool:
    return bool(sales.lacking(columns).sum() >= max(MIN_SALES_TO_BE_COMMON, MIN_SHARE_TO_BE_COMMON * len(sales)))
