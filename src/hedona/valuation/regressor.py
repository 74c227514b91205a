"""`Valuer` as a scikit-learn regressor."""

from collections.abc import Mapping
from typing import Any, Self, cast

import numpy as np
import polars as pl
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from hedona.core.arrays import Array, Floats
from hedona.core.errors import HedonaError
from hedona.core.options import Inputs
from hedona.core.options.keywords import FitOptions, ValueOptions
from hedona.tables.io.reading import read_table
from hedona.valuation.valuer import Valuer

_PRICE = "target"


class FeatureError(HedonaError, ValueError):
    """Features that the regressor cannot take. scikit-learn expects a ValueError."""


class HedonaRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn regressor that takes a frame of homes, with any kinds of column, and prices in money.

    Parameters
    ----------
    model, seed, settings
        As for `Valuer`.
    screen
        Whether to leave out duplicates and faulty prices.
    inputs
        Keywords of `Valuer.fit`, such as `{"category": ["zone"]}`.

    Attributes
    ----------
    valuer_
        The fitted `Valuer`, which also gives ranges and comparables.
    n_features_in_, feature_names_in_
        The number of columns in `fit`, and their names if they had any.

    Examples
    --------
    >>> import hedona
    >>> from hedona.demo.town import generate_town
    >>> sales = generate_town(103, seed=1).sales
    >>> homes = sales.select("area_m2", "type")
    >>> regressor = hedona.HedonaRegressor("hedonic").fit(homes[:100], sales["price"][:100])
    >>> regressor.predict(homes[100:]).shape
    (3,)
    """

    def __init__(
        self,
        model: str = "default",
        *,
        seed: int = 0,
        settings: Mapping[str, Any] | None = None,
        screen: bool = True,
        inputs: FitOptions | None = None,
    ) -> None:
        self.model = model
        self.seed = seed
        self.settings = settings
        self.screen = screen
        self.inputs = inputs

    def fit(self, X: Any, y: ArrayLike) -> Self:  # noqa: N803
        """Learn from a frame or matrix `X` with a row for each home, and the prices `y`. Returns the regressor."""
        features = _frame_or_matrix(X)
        names = _names_of(features)
        self._headers = names or [f"feature_{place}" for place in range(features.shape[1])]
        table = self._table(features)
        prices = np.asarray(y, float).ravel()
        if len(prices) != len(table):
            raise FeatureError(f"There are {len(table)} homes and {len(prices)} prices.")
        if _PRICE in table.columns:
            raise FeatureError(f"Rename the column '{_PRICE}': that name is kept for the prices.")
        if (prices < 0).any():
            raise FeatureError("Some prices are negative. Pass them in money: Hedona takes the logarithm itself.")

        sales = table.with_columns(pl.Series(_PRICE, prices))
        options: FitOptions = {**(self.inputs or {}), "price": _PRICE}
        valuer = Valuer(self.model, seed=self.seed, settings=self.settings)
        self.valuer_ = valuer.fit(sales, screen=self.screen, **options)
        self.n_features_in_ = len(self._headers)
        if names:
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def predict(self, X: Any) -> Floats:  # noqa: N803
        """Each home's value in money. A frame has the columns of `fit` in any order, and a matrix in their order."""
        check_is_fitted(self)
        features = _frame_or_matrix(X)
        self._check_columns(features)
        options = {name: value for name, value in (self.inputs or {}).items() if name in ValueOptions.__annotations__}
        values = self.valuer_.value(self._table(features), **cast(ValueOptions, options))
        return np.asarray(values["value"].to_numpy())

    def _check_columns(self, features: Any) -> None:
        names = _names_of(features)
        if names and set(names) != set(self._headers):
            missing = ", ".join(sorted(set(self._headers) - set(names))) or "none"
            unseen = ", ".join(sorted(set(names) - set(self._headers))) or "none"
            raise FeatureError(f"The columns are not those of the fit. Missing: {missing}. Unseen: {unseen}.")
        if not names and features.shape[1] != self.n_features_in_:
            raise FeatureError(
                f"X has {features.shape[1]} features, but HedonaRegressor is expecting {self.n_features_in_} "
                "features as input."
            )

    def _table(self, features: Any) -> pl.DataFrame:
        if not _names_of(features):
            features = [dict(zip(self._headers, row, strict=True)) for row in features.tolist()]
        return read_table(features, Inputs())


def _names_of(features: Any) -> list[str]:
    """A frame's column names. A matrix has none."""
    return [str(name) for name in getattr(features, "columns", ())]


def _frame_or_matrix(features: Any) -> Any:
    if hasattr(features, "columns"):
        return features
    matrix: Array = features.toarray() if hasattr(features, "toarray") else np.asarray(features)
    if matrix.ndim != 2:
        raise FeatureError("The features must be a frame or a matrix with a row for each home.")
    return matrix
