"""Value tiers. Cutting on the price, or on a value that green has raised, would bias what is measured within them."""

from collections.abc import Iterable

import numpy as np

from hedona.core.arrays import Array, Floats
from hedona.core.homes import Homes, Kind, Tag
from hedona.text.sentence_splitting import without_green_sentences
from hedona.valuation.point_model import PointModel
from hedona.valuation.shapley.typical import made_typical

TIERS = ("low", "middle", "high")


def tier_edges(values: Floats) -> Floats:
    """The two values that part the thirds."""
    return np.asarray(np.nanquantile(values, [1 / 3, 2 / 3]))


def tiers_without_green(model: PointModel, homes: Homes, also_green: Iterable[str] = ()) -> Array:
    """Each home's third, by its value with the typical home's green attributes and no green claims."""
    texts = {name: c.holding(without_green_sentences(c.values)) for name, c in homes.of_kind(Kind.TEXT).items()}
    green = {*homes.tagged(Tag.GREEN), *homes.tagged(Tag.CERTIFICATE), *also_green}
    values = model.predict(made_typical(model, homes.with_columns(texts), green), model.own_folds(homes))
    return np.array(TIERS, object)[np.searchsorted(tier_edges(values), values)]
