"""Entries that cannot be true, and pins that are too rough to trust."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hedona.core.arrays import Bools, Floats
from hedona.core.coordinates import to_cartesian
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import Homes, Kind, Tag
from hedona.preprocessing.attributes import UNSEEN, Levels, category_codes, common_levels

# A column with so many entries, none negative, is a count or a size.
MIN_SALES_TO_RULE_OUT_NEGATIVES = 50
# A pin contradicts its postcode beyond this multiple of the distance that holds nine in ten of the code's sales.
POSTCODE_REACH_QUANTILE = 0.9
POSTCODE_REACH_MULTIPLE = 3.0
MIN_POSTCODE_REACH_M = 2000.0
MIN_SALES_TO_SIZE_A_POSTCODE = 10
# Two decimals of a degree are about a kilometre. Pins that end there are rough, unless many of the sales' do.
ROUGH_DECIMALS = 2
MAX_SHARE_OF_ROUGH_SALES = 0.05


@dataclass(frozen=True)
class PostcodeAreas:
    """The middle of each postcode's sales, as a point in space, and how far from it a home with that code can lie."""

    column: str
    codes: list[str]
    centres: Floats
    reaches_m: Floats

    @classmethod
    def fit(cls, sales: Homes, column: str) -> Self | None:
        import polars as pl

        assert sales.position is not None
        usable = ~sales.columns[column].missing & ~np.isnan(sales.position[:, 0])
        if not usable.any():
            return None
        levels = common_levels(sales.columns[column].values[usable])
        codes = category_codes(sales.columns[column].values[usable], levels)
        points = to_cartesian(sales.position[usable])
        by_code = pl.DataFrame(points, orient="row").with_columns(code=codes).group_by("code")
        centres = by_code.median().sort("code").drop("code").to_numpy()
        distances = pl.DataFrame({"code": codes, "metres": np.linalg.norm(points - centres[codes], axis=1)})
        radii = distances.group_by("code").quantile(POSTCODE_REACH_QUANTILE).sort("code")["metres"].to_numpy()
        # A few sales understate how far their code reaches, so it is taken to reach as far as the larger codes do.
        is_sized = np.bincount(codes) >= MIN_SALES_TO_SIZE_A_POSTCODE
        large_radius = np.quantile(radii[is_sized] if is_sized.any() else radii, POSTCODE_REACH_QUANTILE)
        radii = np.where(is_sized, radii, np.maximum(radii, large_radius))
        reaches_m = np.maximum(POSTCODE_REACH_MULTIPLE * radii, MIN_POSTCODE_REACH_M)
        return cls(column, [str(level) for level in levels], centres, reaches_m)

    @cached_property
    def _levels(self) -> Levels:
        return Levels(self.codes)

    def contradict(self, homes: Homes) -> Bools:
        assert homes.position is not None
        places = self._levels.codes(homes.columns[self.column].values)
        metres = np.linalg.norm(to_cartesian(homes.position) - self.centres[places], axis=1)
        return np.asarray((places != UNSEEN) & (metres > self.reaches_m[places]))


@dataclass(frozen=True)
class Plausibility:
    """What the sales show to be impossible. A pin with no more than `rough_decimals` is rough, if that is not None."""

    never_negative: list[str]
    postcodes: PostcodeAreas | None
    rough_decimals: int | None

    @classmethod
    def fit(cls, sales: Homes) -> Self:
        never_negative = [
            name
            for name, column in sales.of_kind(Kind.NUMBER).items()
            if column.modality == "attributes"
            and not (column.values < 0).any()
            and (~column.missing).sum() >= MIN_SALES_TO_RULE_OUT_NEGATIVES
        ]
        if sales.position is None:
            return cls(never_negative, None, None)
        postcodes = next((PostcodeAreas.fit(sales, name) for name in sales.tagged(Tag.POSTCODE)), None)
        are_exact = _are_rounded(sales.position, ROUGH_DECIMALS).mean() <= MAX_SHARE_OF_ROUGH_SALES
        return cls(never_negative, postcodes, ROUGH_DECIMALS if are_exact else None)

    def checked(self, homes: Homes) -> Homes:
        """The homes with a flag for each impossible entry. A negative count or size becomes unknown."""
        are_negative = np.array([homes.columns[name].values for name in self.never_negative], ndmin=2) < 0
        for place in np.flatnonzero(are_negative.any(axis=1)):
            name = self.never_negative[place]
            column = homes.columns[name]
            homes = homes.with_columns({name: column.holding(np.where(are_negative[place], np.nan, column.values))})
            homes = homes.flagged(Flag(FlagCode.IMPOSSIBLE_ENTRY, homes.source_of(name)), are_negative[place])
        if homes.days is not None:
            for name, built in homes.tagged(Tag.BUILT).items():
                years = 1970 + homes.days / 365.2425
                homes = homes.flagged(Flag(FlagCode.BUILT_AFTER_DATE, homes.source_of(name)), built.values > years)
        if self.postcodes is not None:
            flag = Flag(FlagCode.POSTCODE_CONTRADICTS_PIN, homes.source_of(self.postcodes.column))
            homes = homes.flagged(flag, self.postcodes.contradict(homes))
        return homes

    def have_rough_pins(self, homes: Homes) -> Bools:
        if self.rough_decimals is None or homes.position is None:
            return np.zeros(len(homes), bool)
        return _are_rounded(homes.position, self.rough_decimals)


def _are_rounded(position: Floats, decimals: int) -> Bools:
    return np.asarray((np.abs(position - position.round(decimals)) < 1e-9).all(axis=1))
