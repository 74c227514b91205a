"""Generated sales as a registry would publish them, and what the reader makes of a table."""

import numpy as np
import polars as pl

from hedona.core.options import Inputs
from hedona.extractors.pipeline import InputPipeline
from hedona.valuation.screening.exclusion import reasons_to_exclude

# The headers of the deed, date, price, kind, floor area and plot. Then the words for a house, a garage and a shop.
LANGUAGES = {
    "en": ("deed_no sale_date price property_type living_area lot_size", "House Garage Shop"),
    "fr": ("id_mutation date_mutation valeur_fonciere type_local surface surface_terrain", "Maison Dépendance Bureau"),
    "de": ("Urkundennummer Kaufdatum Kaufpreis Objektart Wohnfläche Grundstücksfläche", "Reihenhaus Stellplatz Laden"),
    "it": ("numero_atto data prezzo tipologia superficie superficie_terreno", "Abitazione Cantina Negozio"),
    "es": ("numero_escritura fecha precio tipo superficie superficie_parcela", "Vivienda Trastero Oficina"),
    "zh": ("合同编号 成交日期 总价 类型 面积 土地面积", "住宅 车位 商铺"),
}
OUTBUILDING_PREMIUM = 0.1


def registry_of(sales, language="en"):
    """A row for each part of a town's sales, all at the deed's price.

    Every second house has a garage, in the row before its own, and every fifth a second plot. The `home` column is
    the truth: the sale's place in `sales` for a house's row, and else null.
    """
    headers, kinds = (text.split() for text in LANGUAGES[language])
    place = pl.int_range(pl.len())
    has_garage = place % 2 == 0
    houses = sales.select(
        deed=pl.format("2024-{}", place + 1001),
        date="date",
        price=(pl.col("price") * (1 + OUTBUILDING_PREMIUM * has_garage)).round(),
        kind=pl.lit(kinds[0]),
        area="area_m2",
        lot=200.0 + place % 97,
        latitude="latitude",
        longitude="longitude",
        home=place,
    )
    garages = houses.filter(has_garage).with_columns(kind=pl.lit(kinds[1]), area=None, home=None)
    plots = houses.filter(place % 5 == 0).with_columns(kind=None, area=None, lot=50.0, home=None)
    records = pl.concat([garages, houses, plots], how="vertical_relaxed").sort("deed", maintain_order=True)
    return records.rename(dict(zip(records.columns, headers, strict=False)))


def read(table, screen=True, keep=(), **options):
    """The pipeline, the sales that are kept, and the reasons of the others by their rows from 0."""
    pipeline, records = InputPipeline.fit(table, Inputs.of(**options))
    reasons = reasons_to_exclude(records, 0, screen, keep)
    is_kept = np.equal(reasons, None)
    return pipeline, records.take(is_kept), dict(zip(records.rows[~is_kept].tolist(), reasons[~is_kept], strict=True))


def left_out(table, **options):
    return read(table, **options)[2]
