"""Interest rates and other figures by date. A sale gets the latest one that was known on its day."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hedona.core.errors import HedonaError
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Column, Homes, Kind
from hedona.core.options import Inputs
from hedona.core.spelling import spell
from hedona.extractors.base import Extractor
from hedona.extractors.series_files import DEFAULT_DELAYS, Figures, PublicationDelays, read_series
from hedona.geo.specs import Spec

TOO_EARLY = Flag(FlagCode.BEFORE_SERIES)
STALE = Flag(FlagCode.STALE_SERIES)


@dataclass(frozen=True)
class Series(Extractor):
    """A column for each series. Files that are given when valuing replace the saved figures of the same name."""

    figures: dict[str, Figures]
    delays: PublicationDelays

    @cached_property
    def _figures_of_files(self) -> dict[tuple[tuple[str, int], ...], dict[str, Figures]]:
        """What newer files held, by their names and times, so that each batch of homes need not read them again."""
        return {}

    @classmethod
    def fit(cls, homes: Homes, inputs: Inputs) -> tuple[Self, Homes] | None:
        if not inputs.series:
            return None
        if homes.days is None:
            raise HedonaError(f"{spell('series')} joins by date, and the homes have no column of dates.")
        series = cls(read_series(inputs, DEFAULT_DELAYS), DEFAULT_DELAYS)
        in_both = series.figures.keys() & homes.columns.keys()
        if in_both:
            name = min(in_both)
            raise HedonaError(
                f"Both the homes and a series have a column '{name}'. Rename one, or pass {spell('ignore', name)}."
            )
        return series, series.add(homes, Inputs())

    def add(self, homes: Homes, inputs: Inputs) -> Homes:
        days = np.full(len(homes), np.nan) if homes.days is None else np.floor(homes.days)
        columns = {}
        for name, figures in (self.figures | self._newer_figures(inputs)).items():
            latest = np.searchsorted(figures.known, days, side="right") - 1
            values = np.where((latest >= 0) & np.isfinite(days), figures.values[latest], np.nan)
            columns[name] = Column(Kind.NUMBER, values, "time")
            homes = homes.flagged(TOO_EARLY, latest < 0)
            homes = homes.flagged(STALE, days > figures.fresh_until)
        return homes.with_columns(columns)

    def options_used(self, inputs: Inputs) -> set[str]:
        return {"series"}

    def _newer_figures(self, inputs: Inputs) -> dict[str, Figures]:
        if not inputs.series:
            return {}
        files = tuple((given, Spec.parse(given).path.stat().st_mtime_ns) for given in inputs.series)
        if files not in self._figures_of_files:
            figures = read_series(inputs, self.delays)
            unknown = sorted(figures.keys() - self.figures.keys())
            if unknown:
                raise HedonaError(
                    f"The model knows the series {', '.join(self.figures)}, and not {', '.join(unknown)}."
                )
            self._figures_of_files[files] = figures
        return self._figures_of_files[files]
