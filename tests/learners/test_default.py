import numpy as np

from hedona.core.homes import Column, Kind
from hedona.core.inputs import Inputs
from hedona.valuer.gaps import hiding
from hedona.valuer.model import PriceModel


def test_pictures_help_and_a_home_without_them_does_as_well_as_in_a_model_without_them(valuer, town):
    table = valuer.intake.read(town.sales[:700], Inputs(), priced=True)
    shown = np.column_stack(
        [town.truth["condition"][:700], town.truth["plot"][:700], np.log(town.sales["area_m2"][:700])]
    )
    embedding = (shown @ np.random.default_rng(0).normal(size=(3, 12))).astype(np.float32)
    homes = table.with_columns({"@photos_embedding": Column(Kind.EMBEDDING, embedding, "photos")})
    sales, unsold, quick = slice(400), slice(400, 700), {"kernel_steps": 30, "trees": 60}
    model = PriceModel.fit(homes.take(sales), settings=quick)
    prices, plain = (
        homes.log_prices[unsold],
        PriceModel.fit(table.take(sales), settings=quick).predict(table.take(unsold)),
    )
    assert np.abs(model.predict(homes.take(unsold)) - prices).mean() < 0.92 * np.abs(plain - prices).mean()
    without = model.appraise(hiding(homes.take(unsold), ["@photos_embedding"], np.ones(300, bool)))
    assert np.abs(without.log_value - prices).mean() < 1.02 * np.abs(plain - prices).mean()
    assert ((without.log_low <= prices) & (prices <= without.log_high)).mean() > 0.86
