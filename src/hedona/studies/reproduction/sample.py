"""The sales that a protocol runs on."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from hedona.core.arrays import Bools
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes
from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline
from hedona.metrics.splits import Fold
from hedona.valuation.point_model import MIN_SALES


@dataclass(frozen=True)
class Sample:
    """Sales with prices. `is_test` marks those of a given test file."""

    homes: Homes
    is_test: Bools

    @classmethod
    def read(cls, sales: Any, test: Any, inputs: Inputs) -> Self:
        pipeline, homes = InputPipeline.fit(sales, inputs)
        size = len(homes)
        if test is not None:
            homes = homes.followed_by(pipeline.read(test, inputs, priced=True))
            homes = replace(homes, rows=np.arange(len(homes)))
        sample = cls(homes, np.arange(len(homes)) >= size)
        return sample.passing(homes.are_sales, "a usable price")

    def passing(self, passes: Bools, rule: str) -> Self:
        if (passes & ~self.is_test).sum() <= MIN_SALES or (self.is_test.any() and not passes[self.is_test].any()):
            raise HedonaError(f"Too few of the sales, or none of the test sales, have {rule}.")
        return replace(self, homes=self.homes.take(passes), is_test=self.is_test[passes])

    @property
    def given_folds(self) -> list[Fold] | None:
        parts = np.flatnonzero(~self.is_test), np.flatnonzero(self.is_test)
        return [Fold("test", *parts)] if self.is_test.any() else None
