"""`Valuer` as a scikit-learn regressor."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from hedona.core.arrays import Floats
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.tables.io.reading import read_table
from hedona.valuation.valuer import Valuer

_PRICE = "target"


def _table(features: Any) -> pl.DataFrame:
    if not hasattr(features, "columns"):
        matrix = features.toarray() if hasattr(features, "toarray") else np.asarray(features)
        if matrix.ndim != 2:
            raise HedonaError("The features must be a frame or a matrix with a row for each home.")
        features = [{f"feature_{place}": cell for place, cell in enumerate(row)} for row in matrix.tolist()]
    return read_table(features, Inputs())


class HedonaRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Takes a frame of homes, with any kinds of column, and prices in money. `inputs` are `Valuer.fit`'s keywords."""

    def __init__(
        self,
        model: str = "default",
        *,
        seed: int = 0,
        settings: Mapping[str, Any] | None = None,
        screen: bool = True,
        inputs: Mapping[str, Any] | None = None,
    ) -> None:
        self.model, self.seed, self.settings, self.screen, self.inputs = model, seed, settings, screen, inputs

    def fit(self, X: Any, y: Any) -> Self:  # noqa: N803
        table, prices = _table(X), np.asarray(y, float).ravel()
        if len(prices) != len(table):
            raise HedonaError(f"There are {len(table)} homes and {len(prices)} prices.")
        if _PRICE in table.columns:
            raise HedonaError(f"Rename the column '{_PRICE}': that name is kept for the prices.")
        if (prices < 0).any():
            raise HedonaError("Some prices are negative. Pass them in money: Hedona takes the logarithm itself.")
        valuer = Valuer(self.model, seed=self.seed, settings=self.settings)
        sales = table.with_columns(pl.Series(_PRICE, prices))
        self.valuer_ = valuer.fit(sales, screen=self.screen, price=_PRICE, **(self.inputs or {}))
        self.n_features_in_ = table.width
        return self

    def predict(self, X: Any) -> Floats:  # noqa: N803
        check_is_fitted(self)
        return np.asarray(self.valuer_.value(_table(X), **(self.inputs or {}))["value"].to_numpy())
