"""Attributes that never lower a value, such as floor area and an energy rating.

They stay out of the kernel's distances, and act through a piecewise linear function whose slopes are not negative.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hedona.core.arrays import Floats

# The function bends at these scores, of which nearly all lie between -3 and 3.
KNOTS = (-1.5, -0.6, 0.2, 1.0, 1.8)


@dataclass(frozen=True)
class RisingColumn:
    """A dense column that raises the value as `sign` times its score rises.

    Attributes:
        place: Where it is among the dense columns.
        sign: 1, or -1 for a scale on which a lower number is better.
        knots: The signed scores at which the slope changes.
        bend_variance: The prior variance of each stretch's slope around the column's one linear slope.
    """

    place: int
    sign: int
    knots: list[float]
    bend_variance: float = 0.0

    def ramps(self, dense: Floats) -> Floats:
        """How far the way from 0 to each home's signed score runs through each stretch. A row adds up to that score."""
        starts, ends, at_zero = self._stretches
        scores = self.sign * dense[:, self.place, None]
        return np.asarray(np.minimum(np.maximum(scores, starts), ends) - at_zero)

    @cached_property
    def _stretches(self) -> tuple[Floats, Floats, Floats]:
        """Where each stretch starts and ends, and its point that is nearest to 0."""
        edges = np.array([-np.inf, *self.knots, np.inf], np.float32)
        return edges[:-1], edges[1:], np.zeros_like(edges[1:]).clip(edges[:-1], edges[1:])
