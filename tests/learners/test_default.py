import numpy as np

from hedona.core.homes import DATE, Column, Kind
from hedona.core.options import Inputs
from hedona.valuation.intervals.missing_data import hiding
from hedona.valuation.price_model import PriceModel


def test_pictures_help_and_a_home_without_them_does_as_well_as_in_a_model_without_them(valuer, town):
    table = valuer.pipeline.read(town.sales[:700], Inputs(), priced=True)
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


def test_ranges_hold_with_and_without_pictures_when_few_sales_have_them(valuer, town):
    homes, rng = valuer.pipeline.read(town.sales, Inputs(), priced=True), np.random.default_rng(0)
    for kind, shown in {"photos": "condition", "aerial": "plot", "street": "street_trees"}.items():
        embedding = np.column_stack([town.truth[shown], rng.normal(size=(1200, 2))]).astype(np.float32)
        embedding[40:600] = np.nan
        homes = homes.with_columns({f"@{kind}_embedding": Column(Kind.EMBEDDING, embedding, kind)})
    model = PriceModel.fit(homes.take(slice(600)), settings={"kernel_steps": 30, "trees": 60})
    unsold, pictures = homes.take(slice(600, None)), list(homes.of_kind(Kind.EMBEDDING))
    for hidden in ([], pictures, [name for name in homes.columns if name not in ("area_m2", DATE)]):
        found = model.appraise(hiding(unsold, hidden, np.ones(600, bool)))
        assert 0.85 < ((found.log_low <= unsold.log_prices) & (unsold.log_prices <= found.log_high)).mean() < 0.98
