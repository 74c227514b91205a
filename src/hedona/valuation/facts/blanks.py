"""Telling a blank that means "none", as for no garage, from one that means "not told"."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hedona.core.arrays import Bools, Floats
from hedona.core.flags import Flag, FlagCode
from hedona.core.homes import POSITION, Homes, Kind, Tag

# Once this many sales, and this share of them, leave a column blank, the learner knows what its blank means.
MIN_BLANK_SALES = 15
MIN_BLANK_SHARE = 0.01
# A home whose blanks are more surprising than those of this share of the sales is described only in part.
ORDINARY_SHARE = 0.99
# About what two blanks in columns that are nearly always filled would add.
SURPRISE_MARGIN = 10.0


def fact_columns(sales: Homes) -> list[str]:
    """The columns that a user could be asked for, or that follow from a home's position."""
    columns = sales.of_modality("attributes", "location", "surroundings")
    kinds = (Kind.NUMBER, Kind.CATEGORY, Kind.POSITION)
    return [
        name
        for name, column in columns.items()
        if column.kind in kinds and Tag.DEAL not in column.tags and not column.missing.all()
    ]


@dataclass(frozen=True)
class BlankRule:
    """Says which of a home's blanks are facts that were not told.

    Attributes:
        columns: The facts.
        has_meaning: For each, whether so many sales leave it blank that the learner knows what that means.
        surprises: For each, minus the log of the share of the sales that leave it blank.
        max_surprise: If the surprises of a home's blanks add up to more, none of them means anything.
    """

    columns: list[str]
    has_meaning: Bools
    surprises: Floats
    max_surprise: float

    @classmethod
    def fit(cls, sales: Homes) -> Self:
        columns = fact_columns(sales)
        blanks = _blanks(sales, columns)
        counts = blanks.sum(axis=0)
        has_meaning = counts >= max(MIN_BLANK_SALES, MIN_BLANK_SHARE * len(sales))
        surprises = -np.log((counts + 1) / (len(sales) + 1))
        # A failed geocode says nothing of how well the home itself is described.
        surprises[[sales.columns[name].modality != "attributes" for name in columns]] = 0
        has_meaning[[name == POSITION for name in columns]] = False
        max_surprise = float(np.quantile(blanks @ surprises, ORDINARY_SHARE)) + SURPRISE_MARGIN
        return cls(columns, has_meaning, surprises, max_surprise)

    def untold(self, homes: Homes) -> Bools:
        """A row for each home and a column for each fact. A column that a home's table lacks was not told."""
        blanks = _blanks(homes, self.columns)
        if not blanks.any():
            return blanks
        is_partial = np.vecdot(blanks, self.surprises) > self.max_surprise
        untold: Bools = blanks & (~self.has_meaning | is_partial[:, None])
        is_unplaced = homes.lacking([POSITION]) if POSITION in self.columns else np.zeros(len(homes), bool)
        for place in np.flatnonzero(blanks.any(axis=0)):
            name = self.columns[place]
            modality = homes.columns[name].modality
            is_absent = homes.flags.get(Flag(FlagCode.NOT_GIVEN, homes.source_of(name)), False)
            if modality == "surroundings":
                # They come with an inferred position. At a known one that no map reaches, no other place's will do.
                untold[:, place] = blanks[:, place] & is_unplaced
            elif modality == "location":
                untold[:, place] |= blanks[:, place] & (is_absent | is_unplaced)
            else:
                untold[:, place] |= blanks[:, place] & is_absent
        return untold


def _blanks(homes: Homes, columns: list[str]) -> Bools:
    blanks = np.empty((len(homes), len(columns)), bool)
    for place, name in enumerate(columns):
        blanks[:, place] = homes.columns[name].missing
    return blanks
