"""A premium under several specifications, with an interval that covers them all, and its verdict."""

from dataclasses import dataclass

import numpy as np

from hedona.core.arrays import Floats
from hedona.studies.green.clustered_ols import LEVEL, ClusteredOls

FOUND = ("premium", "discount")
NOT_FOUND = "not distinguishable from zero"
CANNOT_TELL = "too little variation to tell"
NO_PLACE = "no verdict: place is not controlled"


@dataclass(frozen=True)
class Premium:
    """The effect of one step on log price, by specification. The first is the main one, and gives the figure."""

    specifications: dict[str, ClusteredOls]

    @property
    def main(self) -> ClusteredOls:
        return next(iter(self.specifications.values()))

    @property
    def slope(self) -> float:
        return float(self.main.slopes[0])

    def interval(self) -> Floats:
        """Three rows: the main estimate, and the lowest and the highest end of any specification's interval."""
        _, lows, highs = np.hstack([each.interval() for each in self.specifications.values()])
        return np.array([[self.slope], [lows.min()], [highs.max()]])

    def widening(self) -> Floats:
        """How far the other specifications move the low and the high end of the main one's interval."""
        return np.asarray((self.interval() - self.main.interval())[1:, 0])

    def p_value(self) -> float:
        """The largest of any specification, since all must agree. It is 1 if their signs differ."""
        if any(each.slopes[0] * self.slope <= 0 for each in self.specifications.values()):
            return 1.0
        return max(each.p_value() for each in self.specifications.values())


def verdict(premium: Premium | None, p_value: float, is_place_controlled: bool) -> str:
    if premium is None:
        return CANNOT_TELL
    if not is_place_controlled:
        return NO_PLACE
    if p_value >= 1 - LEVEL:
        return NOT_FOUND
    return "premium" if premium.slope > 0 else "discount"
