"""`PointModel`: screening, the market index and a learner. `Homes` go in, and log values come out."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hedona.core.arrays import Array, Bools, Floats, Ints
from hedona.core.errors import HedonaError
from hedona.core.homes import Homes, names_of
from hedona.core.properties import (
    UNKNOWN,
    connected,
    deal_stable_folds,
    fingerprints,
    first_with_print,
    property_keys,
    strict_properties,
)
from hedona.learners.base import NO_FOLD, Learner
from hedona.valuation.beyond_sales import AreaExtrapolation
from hedona.valuation.market_index.index import MarketIndex
from hedona.valuation.suspect_prices import untrusted_parts

MIN_SALES = 20
# A block with up to this many sales stays in one fold, which shows how well a block without sales is valued.
MAX_SALES_A_BLOCK_IN_ONE_FOLD = 40
# With fewer blocks and houses than this, whole blocks would make the folds too unlike.
MIN_GROUPS_TO_KEEP_BLOCKS = 100


@dataclass(frozen=True)
class Fitted:
    """A model's sales, and all that was found from them before its learner was fitted.

    Attributes:
        name: The learner.
        seed: Its seed.
        settings: The settings that the user gave it. They are only provenance.
        screen: Whether the sales were screened.
        keep: The ids of the sales that were kept despite screening.
        sales: The sales that were learned from.
        excluded: Those that were left out.
        reasons: Why each of those was.
        properties: A number for the home of each sale.
        folds: Each sale's fold.
        index: The market index, if the sales have dates.
        extrapolation: What carries a value past the floor areas that were sold, if anything does.
    """

    name: str
    seed: int
    settings: dict[str, Any]
    screen: bool
    keep: tuple[str, ...]
    sales: Homes
    excluded: Homes
    reasons: Array
    properties: Ints
    folds: Ints
    index: MarketIndex | None
    extrapolation: AreaExtrapolation | None

    def log_index(self, homes: Homes) -> Floats | float:
        return 0.0 if self.index is None or homes.days is None else self.index.at(homes.days)


@dataclass(frozen=True)
class Subjects:
    """Homes as a model takes them up.

    Attributes:
        homes: The homes, checked, and with the facts that their own sales record.
        sale: The row of one of each home's own sales, or `UNKNOWN`.
        folds: The fold that holds those sales, or `NO_FOLD`.
        untold: Which of the model's `facts` each home was not told, a column each.
    """

    homes: Homes
    sale: Ints
    folds: Ints
    untold: Bools

    def take(self, rows: Array | slice) -> "Subjects":
        return Subjects(self.homes.take(rows), self.sale[rows], self.folds[rows], self.untold[rows])


class PointModel:
    """Values without ranges. It is quick to fit, but infers no missing facts and knows nothing of earlier sales."""

    def __init__(self, fitted: Fitted, learner: Learner) -> None:
        self.fitted = fitted
        self.learner = learner
        self.sales = fitted.sales
        self.index = fitted.index

    @property
    def facts(self) -> list[str]:
        """The columns that it infers where they are not told."""
        return []

    def from_own_fold(self, sale: Ints) -> Floats:
        """What the other homes in the fold of each sale's home add to that home's log value."""
        return np.zeros(len(sale))

    def subjects(self, homes: Homes) -> Subjects:
        size = len(homes)
        return Subjects(homes, np.full(size, UNKNOWN), np.full(size, NO_FOLD), np.zeros((size, 0), bool))

    def own_folds(self, homes: Homes) -> Ints:
        """For each home, the fold that its value is found without."""
        return self.subjects(homes).folds

    def predict(self, homes: Homes, without: Ints | None = None, untold: Bools | None = None) -> Floats:
        """Log values at the homes' dates, each from the sales outside its fold in `without`."""
        folds = np.full(len(homes), NO_FOLD) if without is None else without
        return self.learner.predict(homes, folds).log_prices + self._beyond_learner(homes)

    def _beyond_learner(self, homes: Homes) -> Floats | float:
        """What the date, and an area outside the sales, add to the learner's prediction."""
        extrapolation = self.fitted.extrapolation
        if extrapolation is None:
            return self.fitted.log_index(homes)
        return self.fitted.log_index(homes) + extrapolation.elasticity * extrapolation.log_excess(homes)


def prepare_sales(
    offered: Homes,
    learner: Learner,
    name: str,
    seed: int,
    settings: Mapping[str, Any],
    screen: bool,
    keep: Collection[str],
) -> tuple[Fitted, Floats]:
    """Screen the sales, deal them into folds and index them. Also gives the log prices that the learner is taught."""
    from hedona.valuation.screening.exclusion import reasons_to_exclude

    reasons = reasons_to_exclude(offered, seed, screen, keep)
    is_usable = np.array([reason is None for reason in reasons], bool)
    sales = offered.take(is_usable)
    if len(sales) < MIN_SALES:
        raise HedonaError(f"A model needs at least {MIN_SALES} usable sales, and there are {len(sales)}.")
    if not sales.columns:
        raise HedonaError("The sales have prices and nothing else to value a home by, such as an area or a place.")
    groups = _fold_groups(sales, learner)
    index = MarketIndex.fit(sales)
    log_prices = sales.log_prices - (0 if index is None or sales.days is None else index.at(sales.days))
    fitted = Fitted(
        name=name,
        seed=seed,
        settings=dict(settings),
        screen=screen,
        keep=tuple(keep),
        sales=sales,
        excluded=offered.take(~is_usable),
        reasons=reasons[~is_usable],
        properties=strict_properties(sales),
        folds=deal_stable_folds(sales, groups, learner.fold_count, seed),
        index=index,
        extrapolation=AreaExtrapolation.fit(sales, log_prices),
    )
    if screen:
        log_prices = log_prices - untrusted_parts(sales, seed) * ~np.isin(names_of(sales), list(keep))
    return fitted, log_prices


def _fold_groups(sales: Homes, learner: Learner) -> Ints:
    """The sales that must share a fold. A learner that can correct for a fold gets whole blocks in one, too."""
    keys = property_keys(sales)
    count = int(keys.max()) + 1
    if count < learner.fold_count:
        raise HedonaError(f"These sales are of only {count} different properties, too few to check a model on.")
    if not learner.gives_fold_corrections:
        return keys
    first_of_key = np.unique(keys, return_index=True)[1][keys]
    first_on_point = first_with_print(fingerprints.of_position(sales), MAX_SALES_A_BLOCK_IN_ONE_FOLD)
    with_blocks = connected([first_of_key, first_on_point])
    return with_blocks if with_blocks.max() + 1 >= MIN_GROUPS_TO_KEEP_BLOCKS else keys
