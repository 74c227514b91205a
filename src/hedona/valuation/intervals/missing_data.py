"""What it costs when a home lacks something that the sales had, measured by hiding it from held-out sales."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hedona.core.arrays import Bools, Floats, Ints
from hedona.core.homes import POSITION, Homes, Tag

# Coordinates, districts and surroundings stand in for each other, so lacking them all is a gap of its own.
WHEREABOUTS = "location"
MIN_PROBES = 100
MAX_PROBES = 1500
MIN_FOR_COMMON = 30
# A blank in an attribute that many sales leave blank is a fact about the home, not a gap.
USUALLY_KNOWN = 0.95


@dataclass(frozen=True)
class Gap:
    """`excess` is the growth in error variance when all of `columns` are missing, beyond that of smaller gaps."""

    name: str
    columns: list[str]
    is_attribute: bool
    excess: float


def _possible_gaps(sales: Homes) -> list[Gap]:
    attributes, others = defaultdict(list), defaultdict(list)
    for name, column in sales.columns.items():
        if name == POSITION:
            others["coordinates"].append(name)
        elif column.modality not in ("attributes", "location", "time"):
            others[column.modality].append(name)
        elif column.modality != "time" and Tag.DEAL not in column.tags and column.missing.mean() < 1 - USUALLY_KNOWN:
            attributes[sales.source_of(name)].append(name)
    gaps = [Gap(name, names, kind is attributes, 0) for kind in (attributes, others) for name, names in kind.items()]
    if len(whereabouts := list(sales.of_modality("location", "surroundings"))) > 1:
        gaps.append(Gap(WHEREABOUTS, whereabouts, False, 0))
    return gaps


def _is_common(sales: Homes, gap: Gap) -> bool:
    return bool(sales.lacking(gap.columns).sum() >= max(MIN_FOR_COMMON, (1 - USUALLY_KNOWN) * len(sales)))


def common_gaps(sales: Homes) -> list[Gap]:
    """So many sales have these gaps that their own errors show the cost. Hiding columns would count it again."""
    return [gap for gap in _possible_gaps(sales) if _is_common(sales, gap)]


def hiding(homes: Homes, names: list[str], rows: Bools) -> Homes:
    """The homes with some columns made missing in some rows."""
    columns = {}
    for name in names:
        values = homes.columns[name].values.copy()
        values[rows] = homes.columns[name].blank(1).values
        columns[name] = homes.columns[name].holding(values)
    return homes.with_columns(columns)


@dataclass(frozen=True)
class MissingDataPenalty:
    """Attributes stand in for each other, so lacking them all costs `joint_excess` more than their sum."""

    gaps: list[Gap]
    joint_excess: float

    @classmethod
    def measure(cls, sales: Homes, score: Callable[[Homes, Ints], Floats], budget: int, seed: int) -> Self:
        """`score` gives the held-out errors, over their expected size, of altered copies of some rows of the sales."""
        gaps = [gap for gap in _possible_gaps(sales) if not _is_common(sales, gap)]
        gaps.append(Gap("attributes", [name for gap in gaps if gap.is_attribute for name in gap.columns], False, 0))
        order = np.random.default_rng(seed).permutation(len(sales))[:MAX_PROBES]
        few = max(budget // (2 * len(gaps)), MIN_PROBES)
        samples = [order[: few if gap.is_attribute else max(few, budget // 8)] for gap in gaps]
        rows = np.concatenate([order, *samples])
        trial = np.repeat(np.arange(-1, len(gaps)), [len(order), *map(len, samples)])
        probes = sales.take(rows)
        for number, gap in enumerate(gaps):
            probes = hiding(probes, gap.columns, trial == number)
        scores = np.abs(score(probes, rows))
        excesses = []
        for number, (gap, sample) in enumerate(zip(gaps, samples, strict=True)):
            had = ~sales.take(sample).lacking(gap.columns)
            hidden, whole = scores[trial == number][had], scores[: len(sample)][had]
            excesses.append(max((hidden.sum() / max(whole.sum(), 1e-9)) ** 2 - 1, 0))
        measured: list[Gap] = []
        for gap, excess in zip(gaps[:-1], excesses, strict=False):
            counted = sum(part.excess for part in measured if set(part.columns) <= set(gap.columns))
            measured.append(replace(gap, excess=max(excess - counted, 0)))
        return cls(measured, max(excesses[-1] - sum(gap.excess for gap in measured if gap.is_attribute), 0))

    def found_in(self, homes: Homes) -> list[tuple[Gap, Bools]]:
        return [(gap, lacking) for gap in self.gaps if (lacking := homes.lacking(gap.columns)).any()]

    def excess(self, found: list[tuple[Gap, Bools]]) -> Floats | float:
        total = sum(gap.excess + 0.02 for gap in self.gaps if gap.is_attribute) or 1
        share = sum((gap.excess + 0.02) * lacking for gap, lacking in found if gap.is_attribute) / total
        return sum(gap.excess * lacking for gap, lacking in found) + share**2 * self.joint_excess
